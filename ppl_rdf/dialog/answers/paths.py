"""Where control can go from a step, and under what conditions it gets to one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import TypeGuard

from ppl_rdf.dialog.answer import StepRef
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
from ppl_rdf.model.conditions import Condition, condition_text, truth
from ppl_rdf.model.names import collapse
from ppl_rdf.model.steps import Task, Wait


def worded(condition: Condition) -> str:
    return collapse(condition_text(condition)).removeprefix("= ")  # with which FEEL may begin


def is_open(condition: Condition | None) -> TypeGuard[Condition]:
    """Whether there is a condition, and it is not just `(True)`."""
    return condition is not None and truth(condition) is not True


def provided(condition: Condition | None) -> str:
    """The words to put after a step that is done only under a condition, if it is."""
    return f", if {worded(condition)}" if is_open(condition) else ""


def onward(chart: Chart, graph: FlowGraph, starts: Sequence[Edge]) -> Sequence[Link]:
    """The tasks and ends that some ways lead to, with no task between."""
    return list(takewhile(lambda link: not link.before, links(chart, {**graph, BEGINNING: starts})))


def unwaiting(chart: Chart) -> dict[Node, list[Edge]]:
    """A chart's ways, in which a wait is no test, since it decides when and not whether."""
    graph = flow_graph(chart)
    for step in chart.steps:
        if isinstance(step, Wait):
            passing = (LEAVING, step.id)
            here = graph[ARRIVING, step.id]
            graph[ARRIVING, step.id] = [Edge(passing) if w.target == passing else w for w in here]
    return graph


def stopping_at(graph: dict[Node, list[Edge]], spot: StepRef) -> dict[Node, list[Edge]]:
    """The graph in which a step of any kind is arrived at as a task is."""
    if not isinstance(spot.step, Task):
        stop = [Edge((WORKING, spot.id))]
        graph |= {(ARRIVING, spot.id): stop, (LEAVING, spot.id): stop, (WORKING, spot.id): []}
    return graph


def guard(spot: StepRef) -> Condition | None:
    """What must be so for control to get to a step from the start of its procedure."""
    chart = spot.procedure.chart
    graph = stopping_at(unwaiting(chart), spot)
    for task in chart.tasks:
        if task.id != spot.id:
            graph[ARRIVING, task.id] = graph[WORKING, task.id]
    arrivals = onward(chart, graph, graph[BEGINNING])
    test = next((link.condition for link in arrivals if link.after == spot.id), None)
    return test if is_open(test) else None


def reach(
    graph: FlowGraph, starts: Iterable[Node], *, through_tasks: bool = True
) -> Sequence[Node]:
    """The points that some lead to, and themselves, nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for point in found:
        if through_tasks or point[0] != WORKING:
            fresh = dict.fromkeys(w.target for w in graph.get(point, ()) if w.target not in seen)
            seen.update(fresh)
            found += fresh
    return found


def steps_at(points: Iterable[Node]) -> Sequence[str]:
    """The steps that are arrived at or left at some points."""
    return list(dict.fromkeys(step for stage, step in points if stage in (ARRIVING, LEAVING)))


def backward(graph: FlowGraph, avoiding: str = "") -> FlowGraph:
    """The graph with each way turned round, but for those that leave one step."""
    turned: defaultdict[Node, list[Edge]] = defaultdict(list)
    for point, leaving in graph.items():
        if not avoiding or point[1] != avoiding:
            for way in leaving:
                turned[way.target].append(Edge(point))
    return turned


def leading_to(graph: FlowGraph, step: str, avoiding: str = "") -> Mapping[Node, int]:
    """The points from which control can get to a step, ranked from the nearest."""
    points = reach(backward(graph, avoiding), [(ARRIVING, step), (LEAVING, step)])
    return {point: rank for rank, point in enumerate(points)}
