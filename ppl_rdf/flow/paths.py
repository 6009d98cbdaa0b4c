"""Paths through a control-flow graph, and the conditions on them.

A path need not be one that a run takes: `behaviour.Runs` says which are.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from itertools import takewhile

from ppl_rdf._util.digraph import reachable
from ppl_rdf.flow.control_flow import (
    ARRIVING,
    BEGINNING,
    LEAVING,
    WORKING,
    Edge,
    FlowGraph,
    Node,
    flow_graph,
)
from ppl_rdf.flow.links import Link, links
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.steps import Step, Task, Wait


def onward(chart: Chart, graph: FlowGraph, starts: Sequence[Edge]) -> Sequence[Link]:
    """The links to the tasks and ends that some edges lead to, with no task between."""
    return list(takewhile(lambda link: not link.before, links(chart, {**graph, BEGINNING: starts})))


def without_waits(chart: Chart) -> dict[Node, list[Edge]]:
    """A chart's graph in which a wait is no test, since it decides when and not whether."""
    graph = flow_graph(chart)
    for step in chart.steps:
        if isinstance(step, Wait):
            passing = (LEAVING, step.id)
            here = graph[ARRIVING, step.id]
            graph[ARRIVING, step.id] = [Edge(passing) if e.target == passing else e for e in here]
    return graph


def stopping_at(graph: FlowGraph, step: Step) -> FlowGraph:
    """The graph in which a step of any kind is arrived at as a task is."""
    if isinstance(step, Task):
        return graph
    stop = [Edge((WORKING, step.id))]
    return {**graph, (ARRIVING, step.id): stop, (LEAVING, step.id): stop, (WORKING, step.id): []}


def stopping_only_at(graph: FlowGraph, steps: Container[str]) -> FlowGraph:
    """The graph in which all tasks but these are passed as events are."""
    passed = (step for stage, step in graph if stage == WORKING and step not in steps)
    return {**graph, **{(ARRIVING, step): graph[WORKING, step] for step in passed}}


def path_condition(chart: Chart, step: Step) -> Condition | None:
    """What must be so for control to get to a step from the start, if anything."""
    graph = stopping_only_at(stopping_at(without_waits(chart), step), {step.id})
    arrivals = onward(chart, graph, graph[BEGINNING])
    return next((link.condition for link in arrivals if link.after == step.id), None)


def reach(graph: FlowGraph, starts: Iterable[Node], *, past_tasks: bool = True) -> Collection[Node]:
    """Some nodes and those that they lead to, nearest first."""

    def successors(node: Node) -> Iterable[Node]:
        passes = past_tasks or node[0] != WORKING
        return (edge.target for edge in graph.get(node, ())) if passes else ()

    return reachable(starts, successors)


def steps_at(nodes: Iterable[Node]) -> Sequence[str]:
    """The ids of the steps that are arrived at or left at some nodes."""
    return list(dict.fromkeys(step for stage, step in nodes if stage in (ARRIVING, LEAVING)))


def steps_ahead(graph: FlowGraph, nodes: Sequence[Node]) -> Sequence[str]:
    """The ids of the steps that are still to begin from some nodes, nearest first."""
    begun = {step for stage, step in nodes if stage != ARRIVING}
    reached = reach(graph, nodes)
    return [s for s in steps_at(reached) if s and (s not in begun or (ARRIVING, s) in reached)]


def steps_just_before(chart: Chart, step: str) -> Sequence[str]:
    """The ids of the steps that control may have passed since the task before a step."""
    nodes = reach(backward(flow_graph(chart)), [(ARRIVING, step)], past_tasks=False)
    return [each for each in steps_at(nodes) if each and each != step]


def upstream(chart: Chart, step: str) -> Collection[str]:
    """The ids of a step and of those from which arcs and the openings of scopes lead to it."""

    def earlier(each: str) -> Iterable[str]:
        return filter(None, [arc.source for arc in chart.incoming[each]] or [chart[each].scope])

    return reachable([step], earlier)


def backward(graph: FlowGraph, avoiding: str = "") -> FlowGraph:
    """The graph with each edge turned round, but for those that leave one step."""
    turned: defaultdict[Node, list[Edge]] = defaultdict(list)
    for node, leaving in graph.items():
        if not avoiding or node[1] != avoiding:
            for edge in leaving:
                turned[edge.target].append(Edge(node))
    return turned


def leading_to(graph: FlowGraph, step: str, avoiding: str = "") -> Mapping[Node, int]:
    """The nodes from which control can get to a step, ranked from the nearest."""
    nodes = reach(backward(graph, avoiding), [(ARRIVING, step), (LEAVING, step)])
    return {node: rank for rank, node in enumerate(nodes)}
