"""What a run can come to next, read off a properly nested chart with no search."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.order.adjacency import Horizon, Origin
from ppl_rdf.behaviour.order.selection import Selection
from ppl_rdf.behaviour.structured.regions import Node, Region
from ppl_rdf.behaviour.structured.traversal import StructuralAnalysis


class RegionAdjacency:
    """The `Adjacency` of a sound nested chart in which no branch of a fork cancels another."""

    def __init__(self, structure: StructuralAnalysis) -> None:
        self._structure = structure
        self._failing = {node for node, _ in structure.tree.failures}
        self._nodes: defaultdict[str, list[Node]] = defaultdict(list)
        for node in structure.live:
            if node.step:
                self._nodes[node.step.id].append(node)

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
