"""The tasks next to a point of a run, with the conditions on the way.

The control-flow graph gives the links and their conditions. Only those that some run has are kept.
"""

from collections.abc import Callable, Collection, Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.game.step_kinds import is_deferred, is_triggered
from ppl_rdf.behaviour.game.triggers import undoes
from ppl_rdf.behaviour.order.adjacency import Horizon, Origin
from ppl_rdf.behaviour.order.selection import Selection
from ppl_rdf.behaviour.satisfiability import decide
from ppl_rdf.flow import paths
from ppl_rdf.flow.control_flow import (
    ARRIVING,
    BEGINNING,
    LEAVING,
    ROUND_BEGINS,
    ROUND_ENDS,
    WORKING,
    Edge,
    FlowGraph,
    ending,
    flow_graph,
)
from ppl_rdf.flow.links import Link, links
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Handler, Outcome, Start, Task

Look = Callable[[Origin, Container[str]], Horizon]
"""What can follow an origin, until one of the steps with these ids has occurred."""


class Neighbours(NamedTuple):
    """The tasks and ends that some run has next to a point, with no task between. All are ids."""

    links: Sequence[Link]
    occurs: bool = True  # whether any run comes to that point
    passed: Sequence[str] = ()  # the steps on the way, nearest first
    stuck: Sequence[str] = ()  # the steps at which a run can get stuck instead
    unlinked: Sequence[str] = ()  # tasks that no link leads to: after an event, or beside it
    reached: Container[str] = ()  # every step that can occur, up to the next tasks
    adjacent: bool = True  # if not, a budget ran out, and other tasks may have to come between


class Neighbourhood:
    """Finds the `Neighbours` in one procedure. With `among`, all other tasks are passed over."""

    def __init__(self, procedure: Procedure, look: Look, among: Collection[str] | None) -> None:
        self._ref, self._chart, self._look = procedure.ref, procedure.chart, look
        self._among = among
        self._tasks = {t.id for t in self._chart.tasks if among is None or t.id in among}

    def after(self, selection: Selection) -> Neighbours:
        (step,) = selection.steps
        graph = self._graph
        starts = self._ways(selection) or graph.get((WORKING, step), [Edge((LEAVING, step))])
        stops = self._tasks - self._inside(step)
        return self._confirmed(graph, starts, self._next(self._past(selection), stops))

    def supposing(self, selection: Selection, assumed: Sequence[Condition]) -> Neighbours:
        """From a branch, from an event that has fired, or else from a token's coming to a step."""
        (step,) = selection.steps
        graph, origin = _pruned(self._unwaiting, assumed), self._past(selection)
        if selection.ways:
            starts = self._ways(selection) or [Edge((LEAVING, step))]
        elif isinstance(self._chart[step], Handler | Start):
            starts = [Edge((LEAVING, step))]
        else:
            starts, origin = [Edge((ARRIVING, step))], self._arrival(step)
        return self._confirmed(graph, starts, self._next(origin, self._tasks))

    def instead_of(self, wait: str, assumed: Sequence[Condition]) -> Neighbours | None:
        """From a wait whose event does not come. None if nothing else can end the wait."""
        graph = _pruned(self._unwaiting, assumed)
        starts = [edge for edge in graph[ARRIVING, wait] if edge.target != (LEAVING, wait)]
        for choice in self._choices(wait):
            starts += [edge for edge in graph[LEAVING, choice] if edge.target[1] != wait]
        if not starts:
            return None
        return self._confirmed(graph, starts, self._next(self._arrival(wait), self._tasks))

    def before(self, step: str) -> Neighbours:
        chart = self._chart
        graph = paths.stopping_at(flow_graph(chart), chart[step])
        goals = [(ARRIVING, step)] if isinstance(chart[step], Task) else [(WORKING, step)]
        if self._among is not None:
            graph = paths.stopping_only_at(graph, {*self._tasks, step})
        turned = paths.backward(graph)
        starts = [edge.target for goal in goals for edge in turned.get(goal, ())]
        wanted = self._past(Selection(self._ref, (step,))).selection
        marks = set(wanted.steps if wanted else ())
        found: list[Link] = []
        for node in paths.reach(turned, starts, past_tasks=False):
            if node == BEGINNING or (node[0] == WORKING and node[1] in self._tasks):
                origin = Origin(Selection(self._ref, (node[1],)) if node[1] else None)
                if not marks.isdisjoint(self._next(origin, self._tasks).steps):
                    onward = paths.onward(chart, graph, graph[node])
                    found += (k._replace(before=node[1]) for k in onward if k.after == step)
        occurs = bool(found) or self._look(Origin(wanted), self._tasks).occurs
        return Neighbours(found, occurs)

    def first(self, scope: str) -> Neighbours:
        graph = self._closed(scope)
        origin = self._past(Selection(self._ref, (scope,))) if scope else Origin()
        horizon = self._look(origin, self._tasks)
        if scope:  # whose end is not that of the run
            horizon = horizon._replace(succeeds=horizon.occurs)
        found = self._confirmed(graph, graph[ROUND_BEGINS, scope], horizon)
        inside = self._inside(scope)
        return found._replace(unlinked=[task for task in found.unlinked if task in inside])

    def last(self, scope: str) -> Neighbours:
        """The tasks with which some run of a scope, or of the procedure, comes to succeed."""
        tasks = self._tasks & self._inside(scope)

        def is_last(task: str) -> bool:
            horizon = self._look(Origin(Selection(self._ref, (task,))), tasks)
            return scope in horizon.finished if scope else horizon.succeeds

        real = [task.id for task in self._chart.tasks if task.id in tasks and is_last(task.id)]
        closing = (k for k in links(self._chart, self._closed(scope)) if k.outcome is not None)
        found = [k for k in closing if k.before in real and k.outcome is not Outcome.FAILURE]
        linked = {link.before for link in found}
        return Neighbours(found, unlinked=[task for task in real if task not in linked])

    def on_paths(self, early: str, late: str) -> Sequence[str]:
        """The steps on some path from one step to another, whether or not a run takes it."""
        graph = self._graph
        leading = paths.leading_to(graph, late, avoiding=early)
        ahead = paths.reach({**graph, (ARRIVING, late): []}, [(WORKING, early), (LEAVING, early)])
        return paths.steps_at(node for node in ahead if node in leading)

    def _confirmed(self, graph: FlowGraph, starts: Sequence[Edge], horizon: Horizon) -> Neighbours:
        def is_real(link: Link) -> bool:
            if link.after:
                return link.after in horizon.steps
            return horizon.fails if link.outcome is Outcome.FAILURE else horizon.succeeds

        found = list(filter(is_real, paths.onward(self._chart, graph, starts)))
        if horizon.fails and not found:  # as a call does that can only fail
            found = [Link("", None, Outcome.FAILURE, None)]
        nodes = paths.reach(graph, (edge.target for edge in starts), past_tasks=False)
        linked = {link.after for link in found}
        passed = [step for step in paths.steps_at(nodes) if step in horizon.steps]
        passed += (
            t.id
            for t in self._chart.tasks
            if t.id in self._undoing & horizon.steps and t.id not in linked
        )
        unlinked = self._tasks.intersection(horizon.steps) - linked
        others = [task.id for task in self._chart.tasks if task.id in unlinked] if unlinked else []
        return Neighbours(found, horizon.occurs, passed, horizon.stuck, others, horizon.steps)

    def _next(self, origin: Origin, stops: set[str]) -> Horizon:
        """What can follow an origin. A throw waits for compensation, which is only on its way."""
        is_inside = origin.selection and not self._undoing.isdisjoint(origin.selection.steps)
        return self._look(origin, stops if is_inside else stops - self._undoing)

    @cached_property
    def _undoing(self) -> frozenset[str]:
        """The handlers for compensation, and their steps."""
        chart = self._chart

        def onward(step: str) -> list[str]:
            inner = (each.id for each in chart.children.get(step, ()))
            return [*(arc.target for arc in chart.outgoing[step]), *inner]

        return frozenset(reachable((step.id for step in chart.steps if undoes(step)), onward))

    def _ways(self, selection: Selection) -> list[Edge]:
        """The edges of a branch, if it is just one way out of its choice."""
        if len(selection.ways) != 1:
            return []
        (way,), (step,) = selection.ways, selection.steps
        return [Edge((ARRIVING, arc.target)) for arc in self._chart.outgoing[step] if arc in way]

    def _past(self, selection: Selection) -> Origin:
        """A scope that an event sets off occurs with its start."""
        (step,) = selection.steps
        if is_triggered(self._chart, step):
            selection = Selection(self._ref, tuple(each.id for each in self._chart.entries(step)))
        return Origin(selection)

    def _arrival(self, step: str) -> Origin:
        return Origin(Selection(self._ref, (step, *self._choices(step))), arriving=True)

    def _choices(self, step: str) -> list[str]:
        """The deferred choices that hold the token for which a step competes."""
        sources = (arc.source for arc in self._chart.incoming[step])
        return [source for source in sources if is_deferred(self._chart[source])]

    def _inside(self, scope: str) -> set[str]:
        chart = self._chart
        if scope and scope not in chart.children:
            return set()
        return {task.id for task in chart.tasks if not scope or scope in chart.enclosing(task)}

    def _closed(self, scope: str) -> FlowGraph:
        return {**self._unwaiting, (ROUND_ENDS, scope): [Edge(ending(Outcome.SUCCESS))]}

    @cached_property
    def _graph(self) -> FlowGraph:
        return self._narrowed(flow_graph(self._chart))

    @cached_property
    def _unwaiting(self) -> FlowGraph:
        return self._narrowed(paths.without_waits(self._chart))

    def _narrowed(self, graph: FlowGraph) -> FlowGraph:
        return graph if self._among is None else paths.stopping_only_at(graph, self._tasks)


def _pruned(graph: FlowGraph, assumed: Sequence[Condition]) -> FlowGraph:
    """The graph without the edges and tests that some assumptions settle."""

    def settled(edges: Sequence[Edge]) -> Iterator[Edge]:
        for edge in edges:
            holds = None if edge.test is None else decide(assumed, edge.test)
            if holds is not False:
                yield Edge(edge.target) if holds else edge

    return {node: list(settled(edges)) for node, edges in graph.items()} if assumed else graph
