"""Which task may follow which, and under what condition: the paper's order relations."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from ppl_rdf._util.digraph import depth_first
from ppl_rdf.flow.control_flow import BEGINNING, OVER, WORKING, Edge, FlowGraph, Node, flow_graph
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import TRUE, Condition, OpaqueCondition, conjunction, disjunction
from ppl_rdf.model.steps import Outcome

_WIDEST = 8  # a longer conjunction nests, so that paths share their beginnings
_UNSAID = OpaqueCondition("")
_TARGET = itemgetter(0)
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}
_STOPS = (WORKING, OVER)  # the stages at which a link ends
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
    for origin in (BEGINNING, *[(WORKING, task.id) for task in chart.tasks]):
        for (stage, name), condition in _arrivals(graph, origin, brief):
            if stage == OVER:
                yield Link(origin[1], None, _OUTCOMES[name], condition)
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
    for _ in graph:  # most tasks have one way on, and need no search
        if len(onward) != 1:
            break
        target, test, _among = onward[0]
        if test is not None:
            break
        if target[0] in _STOPS:
            return [(target, None)]
        onward = graph[target]
    order, back_edges = _region(graph, onward)
    stops = [node for node in order if node[0] in _STOPS]
    plain = _untested(graph, onward)
    if brief or plain.issuperset(stops):
        return [(node, None if node in plain else _UNSAID) for node in stops]
    # A cycle adds nothing unless it can be entered in two places. Each such needs one more pass.
    detours = {edge for edge in back_edges if edge[0] in _region(graph, onward, edge[1])[0]}
    late: list[tuple[Node, _Path]] = []
    start = _Path(None)
    for _pass in range(len(detours) + 1):
        reached, late = _spread(graph, onward, start, order, detours, late)
    return [(node, None if node in plain else reached[node].condition()) for node in stops]


def _region(
    graph: FlowGraph, first: Sequence[Edge], avoided: Node | None = None
) -> tuple[list[Node], list[tuple[Node, Node]]]:
    """The nodes up to the next tasks, in reverse postorder, and the edges that close a cycle."""

    def successors(node: Node) -> Iterable[Node]:
        if node[0] not in _STOPS:
            return map(_TARGET, graph[node][::-1]) if node != avoided else ()
        return map(_TARGET, first[::-1]) if node is _ORIGIN else ()

    order, back_edges = depth_first([_ORIGIN], successors)
    return [node for node in order[-2::-1] if node != avoided], back_edges


def _untested(graph: FlowGraph, first: Sequence[Edge]) -> set[Node]:
    """The nodes up to the next tasks to which some way passes no test."""
    found: set[Node] = set()
    pending = list(first)
    for target, test, _ in pending:
        if test is None and target not in found:
            found.add(target)
            if target[0] not in _STOPS:
                pending += graph[target]
    return found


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
            if detours and (node, target) in detours:
                late.append((target, extended))

    leave(_ORIGIN, start, first)
    reached = {}
    for node in order:
        paths = arriving[node]
        reached[node] = path = paths[0] if len(paths) == 1 else _merge(paths)
        if node[0] not in _STOPS:
            leave(node, path, graph[node])
    return reached, late


def _merge(paths: list[_Path]) -> _Path:
    """One path that holds when any of these does: their common beginning, and one disjunction.

    Paths are folded into their parents, deepest first. A choice whose every way arrives drops out.
    """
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
