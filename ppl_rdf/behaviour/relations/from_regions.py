"""How the tasks of a properly nested chart are related, read off its regions."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce
from operator import and_, or_

from ppl_rdf._util.bitsets import members
from ppl_rdf._util.digraph import components
from ppl_rdf.behaviour.game.moves import EVERYTHING
from ppl_rdf.behaviour.relations.relation_sets import RelationSets
from ppl_rdf.behaviour.structured.regions import Node, Region
from ppl_rdf.behaviour.structured.traversal import StructuralAnalysis, node_marks

_Event = Node | Region
"""A region stands for its being cancelled from outside."""


class StructuralRelations(RelationSets):
    """The relations in a sound, properly nested chart, which are always exact."""

    def __init__(self, structure: StructuralAnalysis) -> None:
        tasks = structure.tree.chart.tasks
        self._structure = structure
        self._marks = node_marks(tasks)
        self._count = len(tasks)
        self._nodes = {
            mark.bit_length() - 1: node for node in structure.live if (mark := self._marks(node))
        }

    @property
    def succeeds(self) -> bool:
        return self._structure.endings.succeeds

    @cached_property
    def live(self) -> int:
        return sum(1 << position for position in self._nodes)

    @cached_property
    def occurrence(self) -> tuple[int, int, int]:
        always = self._passed.get(self._structure.tree.top.end, 0)
        return always, self.live & ~always, ~self.live

    @cached_property
    def concurrent(self) -> Sequence[int]:
        both = map(and_, *self._sparing)
        return [tasks & ~(1 << position) for position, tasks in enumerate(both)]

    @cached_property
    def preceding(self) -> Sequence[int]:
        return list(map(or_, self.causes, self._sparing[1]))

    @cached_property
    def following(self) -> Sequence[int]:
        return list(map(or_, self._gather(self._next, self._mark, or_), self._sparing[0]))

    @cached_property
    def causes(self) -> Sequence[int]:
        earlier: dict[_Event, list[_Event]] = {event: [] for event in self._next}
        for event, targets in self._next.items():
            for target in targets:
                earlier[target].append(event)
        return self._gather(earlier, self._mark, or_)

    @cached_property
    def required(self) -> Sequence[int]:
        passed = self._passed
        later = self._gather(self._next, lambda e: passed[e] if isinstance(e, Node) else 0, and_)
        return [
            0 if mask == EVERYTHING else mask | passed[self._nodes[position]]
            for position, mask in enumerate(later)
        ]

    def _mark(self, event: _Event) -> int:
        return self._marks(event) if isinstance(event, Node) else 0

    @cached_property
    def _passed(self) -> Mapping[Node, int]:
        return self._structure.passed(self._marks)

    @cached_property
    def _next(self) -> Mapping[_Event, Sequence[_Event]]:
        """What can come next: the token goes on, or its region is cancelled before it does."""
        live = self._structure.live
        found: dict[_Event, Sequence[_Event]] = {}
        for node in live:
            targets = [target for target in node.onward if target in live]
            found[node] = [*targets, *{target.region for target in targets}]
        for region in self._structure.regions:
            throws = (t for other in region.siblings() for t in other.throws if t in live)
            outer = [region.outer] if region.outer else []
            found[region] = [*outer, *region.interruptions, *throws]
        return found

    def _gather(
        self,
        graph: Mapping[_Event, Sequence[_Event]],
        marks: Callable[[_Event], int],
        combine: Callable[[int, int], int],
    ) -> Sequence[int]:
        """For each task, the marks on some path from it, or on all that lead to success."""
        nothing = EVERYTHING if combine is and_ else 0
        values = dict.fromkeys(graph, nothing)

        def beyond(event: _Event) -> int:
            ends = event is self._structure.tree.top.end
            return reduce(combine, map(values.__getitem__, graph[event]), 0 if ends else nothing)

        for component in components(graph, graph.__getitem__):
            changed = True
            while changed:
                changed = False
                for event in reversed(component):
                    old, values[event] = values[event], marks(event) | beyond(event)
                    changed = changed or (len(component) > 1 and old != values[event])
        nodes = map(self._nodes.get, range(self._count))
        return [beyond(node) if node else nothing for node in nodes]

    @cached_property
    def _sparing(self) -> tuple[Sequence[int], Sequence[int]]:
        """For each task, those beside it that it need not cancel, and that need not cancel it."""
        within: defaultdict[Region | None, int] = defaultdict(int)
        for position, node in self._nodes.items():
            within[node.region] |= 1 << position
        for region in reversed(self._structure.regions):
            within[region.outer] |= within[region]
        beside: dict[Region | None, int] = {None: 0}
        for region in self._structure.regions:
            others = (within[other] for other in region.siblings())
            beside[region] = reduce(or_, others, beside[region.outer])
        spared, sparing = [0] * self._count, [0] * self._count
        for position, node in self._nodes.items():
            sparing[position] = beside[node.region]
            survivors = reduce(or_, (beside[target.region] for target in node.onward), 0)
            spared[position] = beside[node.region] & survivors
        for position, node in self._nodes.items():
            for other in members(beside[node.region] & ~spared[position]):
                sparing[other] &= ~(1 << position)
        return spared, sparing
