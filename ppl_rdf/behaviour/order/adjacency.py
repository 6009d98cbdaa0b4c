"""What a run can come to from some point before any of some tasks occurs.

`RegionAdjacency` reads that off a properly nested chart, and `SearchAdjacency` off its states.
Only the search also meets the steps that run beside the point.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.engines.search import occurring_steps
from ppl_rdf.behaviour.game import Ending
from ppl_rdf.behaviour.game.moves import Move, PlaceKind
from ppl_rdf.behaviour.order.selection import Selection
from ppl_rdf.behaviour.statespace import StateSpace
from ppl_rdf.behaviour.structured.regions import Node, Region
from ppl_rdf.behaviour.structured.traversal import StructuralAnalysis


class Origin(NamedTuple):
    """A point of a run: just after a selection, or as a token comes to it. None is the start."""

    selection: Selection | None = None
    arriving: bool = False


class Horizon(NamedTuple):
    """What some run can come to from an origin, up to and with the first task that stops it."""

    occurs: bool  # whether any run comes to the origin
    steps: frozenset[str]
    succeeds: bool
    fails: bool
    stuck: tuple[str, ...] = ()  # the steps at which tokens can be left for ever
    finished: frozenset[str] = frozenset()  # those that it sees through; only a search tells


class Adjacency(Protocol):
    def horizon(self, origin: Origin, stops: Container[str]) -> Horizon:
        """What can follow an origin, until one of the steps with these ids has occurred."""

    def between(self, early: Selection, late: Selection) -> frozenset[str]:
        """The steps that some run has after `early` and before `late`, with neither between."""


class RegionAdjacency:
    """The `Adjacency` of a sound nested chart in which no branch of a fork cancels another."""

    def __init__(self, structure: StructuralAnalysis) -> None:
        self._structure = structure
        self._failing = {node for node, _ in structure.tree.failures}
        self._nodes: defaultdict[str, list[Node]] = defaultdict(list)
        for node in structure.live:
            if node.step:
                self._nodes[node.step.id].append(node)

    @staticmethod
    def fits(structure: StructuralAnalysis) -> bool:
        return not any(region.throws and region.fork for region in structure.regions)

    def horizon(self, origin: Origin, stops: Container[str]) -> Horizon:
        top, selection = self._structure.tree.top, origin.selection
        own = [n for step in selection.steps for n in self._nodes[step]] if selection else []
        starts = own if selection else [top.start]
        is_past = selection is not None and not origin.arriving
        if selection and is_past:
            starts = [target for node in own for target in self._taken(node, selection)]
        # The branches beside the origin can all have come to their ends before it.
        around = reachable((region for node in starts for region in _entered(node)), _outer)
        starts = [*starts, *(handler for region in around for handler in region.interruptions)]
        met = self._walk(starts, around, stops)
        passed = {node for node in met if not (node.step and node.step.id in stops)}
        return Horizon(
            occurs=bool(own) or selection is None,
            steps=frozenset(node.step.id for node in met if node.step),
            succeeds=top.end in met,
            fails=not self._failing.isdisjoint([*passed, *(own if is_past else ())]),
        )

    def between(self, early: Selection, late: Selection) -> frozenset[str]:
        stops = {*early.steps, *late.steps}

        def leads_on(step: str) -> bool:
            origin = Origin(Selection(early.procedure, (step,)))
            return not self.horizon(origin, stops).steps.isdisjoint(late.steps)

        return frozenset(filter(leads_on, self.horizon(Origin(early), stops).steps - stops))

    def _taken(self, node: Node, selection: Selection) -> Sequence[Node]:
        if not selection.ways:
            return node.onward
        exits = (self._structure.tree.chart.outgoing[step] for step in selection.steps)
        untaken = {arc.target for arcs in exits for arc in arcs}
        untaken -= {arc.target for way in selection.ways for arc in way}
        return [each for each in node.onward if not (each.step and each.step.id in untaken)]

    def _walk(
        self, starts: Iterable[Node], around: Container[Region], stops: Container[str]
    ) -> set[Node]:
        pending = [node for node in dict.fromkeys(starts) if node in self._structure.live]
        met, ended = set(pending), defaultdict[Node, int](int)
        for node in pending:
            for target in () if node.step and node.step.id in stops else node.onward:
                if target.awaits and node.region not in around:
                    ended[target] += 1
                    if ended[target] < len(target.awaits):
                        continue
                if target not in met and target in self._structure.live:
                    met.add(target)
                    pending.append(target)
        return met


def _entered(node: Node) -> list[Region]:
    """The innermost region that a token was in before it came to a node."""
    return _outer(node.region) if node is node.region.start else [node.region]


def _outer(region: Region) -> list[Region]:
    return [region.outer] if region.outer else []


class SearchAdjacency:
    """The `Adjacency` of any procedure. It misses some runs if the search is reduced or cut."""

    def __init__(self, space: StateSpace) -> None:
        self.space = space

    def horizon(self, origin: Origin, stops: Container[str]) -> Horizon:
        space, selection = self.space, origin.selection
        opening = list(self._edges(selection)) if selection and not origin.arriving else []
        # A deferred choice is made by the move of a step after it.
        settling = [m for m, _ in opening if selection and m.step.id not in selection.steps]
        stopped = {move for move in settling if _stops(move, stops)}
        starts = [target for move, target in opening if move not in stopped]
        if selection is None or origin.arriving:
            starts = self._holding(selection) if selection else [0]
        states = self._reach(starts, stops)
        moves = {*settling, *(move for number in states for move in space.moves[number])}
        ends = {number: space.ends[number] for number in states if number in space.ends}
        return Horizon(
            occurs=bool(starts or opening),
            steps=frozenset(step.id for move in moves for step in occurring_steps(move)),
            succeeds=Ending.SUCCESS in ends.values(),
            fails=Ending.FAILURE in ends.values(),
            stuck=self._waiting(number for number in ends if ends[number] is Ending.STUCK),
            finished=frozenset(move.step.id for move in moves if move.completes),
        )

    def between(self, early: Selection, late: Selection) -> frozenset[str]:
        space = self.space
        bounds = {move for move in space.fired if early.has(move) or late.has(move)}

        def inner(number: int) -> list[tuple[Move, int]]:
            return [edge for edge in space.edges(number) if edge[0] not in bounds]

        opening = list(self._edges(early))
        states = reachable((n for _, n in opening), lambda n: (target for _, target in inner(n)))
        earlier = defaultdict(list)
        for number in states:
            for _, target in inner(number):
                earlier[target].append(number)
        closing = set(filter(late.has, bounds))
        goals = (number for number in states if not closing.isdisjoint(space.moves[number]))
        leading = reachable(goals, earlier.__getitem__)
        edges = (*opening, *(edge for number in leading for edge in inner(number)))
        moves = {move for move, target in edges if target in leading}
        found = {step.id for move in moves for step in occurring_steps(move)}
        return frozenset(found.difference(early.steps, late.steps))

    def _reach(self, starts: Iterable[int], stops: Container[str]) -> Iterable[int]:
        edges = self.space.edges
        return reachable(starts, lambda n: (t for move, t in edges(n) if not _stops(move, stops)))

    def _edges(self, selection: Selection) -> Iterator[tuple[Move, int]]:
        for move in filter(selection.has, self._targets):
            yield from ((move, target) for target in self._targets[move])

    @cached_property
    def _targets(self) -> Mapping[Move, Sequence[int]]:
        found = defaultdict(list)
        for number in range(len(self.space.moves)):
            for move, target in self.space.edges(number):
                found[move].append(target)
        return found

    def _holding(self, selection: Selection) -> list[int]:
        """The states in which a token has come to one of some steps."""
        places = {
            number
            for number, (kind, _, step) in enumerate(self.space.game.places)
            if kind is PlaceKind.BEFORE and step and step.id in selection.steps
        }
        return [n for n, state in enumerate(self.space.states) if not places.isdisjoint(state)]

    def _waiting(self, numbers: Iterable[int]) -> tuple[str, ...]:
        """The steps that hold tokens in some states, but for scopes that only wait for those."""
        found: dict[str, None] = {}
        for number in numbers:
            held = [self.space.game.places[place] for place in self.space.states[number]]
            before = [place for place in held if place.kind is PlaceKind.BEFORE]
            active = [place for place in held if place.kind is PlaceKind.ACTIVE]
            found.update((place.step.id, None) for place in before or active if place.step)
        return tuple(found)


def _stops(move: Move, stops: Container[str]) -> bool:
    return move.occurs and move.step.id in stops
