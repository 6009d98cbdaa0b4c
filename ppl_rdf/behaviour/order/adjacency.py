"""What a run can come to from some point before any of some tasks occurs.

`SearchAdjacency` reads that off a game's states, and `from_regions` off a properly nested chart.
Only the search also meets the steps that run beside the point.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.game import Ending
from ppl_rdf.behaviour.game.moves import Move, PlaceKind
from ppl_rdf.behaviour.game.step_kinds import occurring_steps
from ppl_rdf.behaviour.order.selection import Selection
from ppl_rdf.behaviour.statespace import StateSpace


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
