"""Which task may follow which, and under what condition: the paper's order relations."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppl_rdf._util.digraph import depth_first
from ppl_rdf.flow.control_flow import BEGINNING, OVER, WORKING, Edge, FlowGraph, Node, flow_graph
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import TRUE, Condition, OpaqueCondition, conjunction, disjunction
from ppl_rdf.model.steps import Outcome

_WIDEST = 8  # a longer conjunction nests, so that paths share their beginnings
_UNSAID = OpaqueCondition("")
_ORIGIN: Node = (OVER, "")  # stands for where a search begins, which a loop may come back to


class Link(NamedTuple):
    """From a task, or the procedure's start (""), to the next task or to an end.

    The condition is None where some way between them passes no test.
    """

    before: str
    after: str | None
    outcome: Outcome | None
    condition: Condition | None


def links(chart: Chart, graph: FlowGraph | None = None, *, brief: bool = False) -> Iterator[Link]:
    """One link for each pair, however many ways join them. `graph` is the chart's `flow_graph`.

    A `brief` link tells only whether it has a condition: any that it has is left opaque.
    """
    graph = graph or flow_graph(chart)
    for origin in (BEGINNING, *((WORKING, task.id) for task in chart.tasks)):
        for (stage, name), condition in _arrivals(graph, origin, brief):
            if stage == OVER:
                yield Link(origin[1], None, Outcome(name), condition)
            else:
                yield Link(origin[1], name, None, condition)


class _Path:
    """The tests passed on the way to a node, as a list that shares its beginning with others."""

    __slots__ = ("among", "choice", "depth", "parent", "parts", "test", "whole")

    def __init__(
        self,
        parent: "_Path | None",
        test: Condition = TRUE,
        choice: Node | None = None,
        among: int = 0,
    ) -> None:
        self.parent, self.test, self.choice, self.among = parent, test, choice, among
        self.depth: int = parent.depth + 1 if parent else 0
        self.whole: Condition | None = None
        self.parts: tuple[Condition, ...] = ()
        if parent:
            earlier = parent.parts if len(parent.parts) < _WIDEST else (parent.condition(),)
            self.parts = (*earlier, test)

    def condition(self) -> Condition:
        if self.whole is None:
            self.whole = conjunction(self.parts)
        return self.whole


def _arrivals(graph: FlowGraph, origin: Node, brief: bool) -> list[tuple[Node, Condition | None]]:
    """The tasks and ends that a node leads to with no task between."""
    onward = graph[origin]
    for _ in range(len(graph)):  # most tasks have one way on, and need no search
        if len(onward) != 1 or onward[0].test is not None:
            break
        if _stops(onward[0].target):
            return [(onward[0].target, None)]
        onward = graph[onward[0].target]
    order, back_edges = _region(graph, onward)
    plain = set(_region(graph, onward, untested=True)[0])
    if brief:
        return [(node, None if node in plain else _UNSAID) for node in order if _stops(node)]
    # A cycle adds nothing unless it can be entered in two places. Each such needs one more pass.
    detours = {edge for edge in back_edges if edge[0] in _region(graph, onward, edge[1])[0]}
    late: list[tuple[Node, _Path]] = []
    start = _Path(None)
    for _ in range(len(detours) + 1):
        reached, late = _spread(graph, onward, start, order, detours, late)
    return [
        (node, None if node in plain else reached[node].condition())
        for node in order
        if _stops(node)
    ]


def _stops(node: Node) -> bool:
    return node[0] in (WORKING, OVER)


def _region(
    graph: FlowGraph, first: Sequence[Edge], avoided: Node | None = None, *, untested: bool = False
) -> tuple[list[Node], list[tuple[Node, Node]]]:
    """The nodes up to the next tasks, in reverse postorder, and the edges that close a cycle."""

    def successors(node: Node) -> list[Node]:
        onward = first if node == _ORIGIN else () if _stops(node) else graph[node]
        return [
            target
            for target, test, _ in reversed(onward)
            if target != avoided and (test is None or not untested)
        ]

    order, back_edges = depth_first([_ORIGIN], successors)
    return order[-2::-1], back_edges


def _spread(
    graph: FlowGraph,
    first: Sequence[Edge],
    start: _Path,
    order: list[Node],
    detours: set[tuple[Node, Node]],
    late: list[tuple[Node, _Path]],
) -> tuple[dict[Node, _Path], list[tuple[Node, _Path]]]:
    """The path to each node, and the paths along `detours`, which come too late for this pass."""
    arriving: defaultdict[Node, list[_Path]] = defaultdict(list)
    for target, path in late:
        arriving[target].append(path)
    late = []

    def leave(node: Node, path: _Path, onward: Sequence[Edge]) -> None:
        for target, test, among in onward:
            extended = path if test is None else _Path(path, test, node, among)
            arriving[target].append(extended)
            if (node, target) in detours:
                late.append((target, extended))

    leave(_ORIGIN, start, first)
    reached = {}
    for node in order:
        reached[node] = _merge(arriving[node])
        if not _stops(node):
            leave(node, reached[node], graph[node])
    return reached, late


def _merge(paths: list[_Path]) -> _Path:
    """One path that holds when any of these does: their common beginning, and one disjunction.

    Paths are folded into their parents, deepest first. A choice whose every way arrives drops out.
    """
    if len(paths) == 1:
        return paths[0]
    arrived = set(paths)
    branches: dict[_Path, list[tuple[_Path, Condition | None]]] = {path: [] for path in paths}
    pending = [(-path.depth, n, path) for n, path in enumerate(branches)]
    heapq.heapify(pending)
    while True:
        _, ordinal, path = heapq.heappop(pending)
        rest = None if path in arrived else _any_of(branches[path])
        if not pending or path.parent is None:
            return path if rest is None else _Path(path, rest)
        if path.parent not in branches:
            branches[path.parent] = []
            heapq.heappush(pending, (-path.parent.depth, ordinal, path.parent))
        branches[path.parent].append((path, rest))


def _any_of(branches: list[tuple[_Path, Condition | None]]) -> Condition | None:
    whole = {(path.choice, id(path.test)): path.among for path, rest in branches if rest is None}
    taken = Counter(choice for (choice, _), among in whole.items() if among)
    if any(among and taken[choice] == among for (choice, _), among in whole.items()):
        return None
    return disjunction(
        [path.test if rest is None else conjunction([path.test, rest]) for path, rest in branches]
    )
