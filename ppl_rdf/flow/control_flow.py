"""The control-flow graph of a chart (along arcs, through scopes, to handlers), and its loops.

This flattens a chart into one directed graph, whose edges carry the tests that they pass. It
says nothing of what happens side by side; the token game in `behaviour` does.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ppl_rdf._util.digraph import cycles
from ppl_rdf.flow.handlers import RAISED, catchers, failure_of
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import Answer, Chosen, Condition, conjunction, negation, truth
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Handler,
    Mode,
    OpaqueStep,
    Operation,
    Outcome,
    Repetition,
    Scope,
    Send,
    Start,
    Step,
    Task,
    TriggerKind,
    Update,
    Wait,
)

# A node is a stage of a step, and that step's id; "" is the procedure. Stages from 0 up are
# the tests of a ranked choice.
Node = tuple[int, str]
ARRIVING, WORKING, LEAVING, ROUND_BEGINS, ROUND_ENDS, OVER = range(-6, 0)
BEGINNING: Node = (ROUND_BEGINS, "")

_FROM_OUTSIDE = {TriggerKind.CONDITION, TriggerKind.MESSAGE, TriggerKind.TIMER, TriggerKind.SIGNAL}


class Edge(NamedTuple):
    """A step of control to a node, if `test` holds.

    If `among` is n, then one of the n such edges from its node is always open.
    """

    target: Node
    test: Condition | None = None
    among: int = 0


FlowGraph = Mapping[Node, Sequence[Edge]]


def ending(outcome: Outcome) -> Node:
    """The node at which the procedure ends with this outcome."""
    return (OVER, outcome)


def flow_graph(chart: Chart) -> dict[Node, list[Edge]]:
    """The edges from each node. A task is `ARRIVING`, then `WORKING`, then `LEAVING`."""
    found = {BEGINNING: _entering(chart, ""), (ROUND_ENDS, ""): [Edge(ending(Outcome.SUCCESS))]}
    outgoing = chart.outgoing
    for step in chart.steps:
        name = step.id
        leaving, exits = (LEAVING, name), outgoing[name]
        if isinstance(step, Task):
            found[ARRIVING, name] = [Edge(working := (WORKING, name))]
            found[working] = [Edge(leaving), *_interruptions(chart, step)]
        elif isinstance(step, Scope):
            found[ARRIVING, name] = _round(step, first=True)
            found[ROUND_BEGINS, name] = _entering(chart, name)
            found[ROUND_ENDS, name] = _round(step, first=False)
        else:
            found[ARRIVING, name], exits = _arriving(chart, step, leaving), chart.exits(step)
        if not exits:
            found[leaving] = [Edge((ROUND_ENDS, step.scope))]
        elif len(exits) == 1 and exits[0].condition is None:
            found[leaving] = [Edge((ARRIVING, exits[0].target))]
        else:
            found.update(_splitting(chart, step, exits))
    return found


def _entering(chart: Chart, scope: str) -> list[Edge]:
    entries = chart.entries(scope)
    if len(entries) > 1 and chart.starts_at(entries[0]):
        return [Edge((ARRIVING, s.id), _chosen(s.id, s), len(entries)) for s in entries]
    return [Edge((ARRIVING, step.id)) for step in entries] or [Edge((ROUND_ENDS, scope))]


def _arriving(chart: Chart, step: Step, onward: Node) -> list[Edge]:
    """The edges from the arrival at a step that takes no work. `onward` is where it is left."""
    match step:
        case Gateway() | Start() | Handler():
            return [Edge(onward)]
        case End() if step.outcome is Outcome.FAILURE:
            failure = failure_of(step)
            return _thrown(chart, step, failure.kind, failure.name)
        case End() if step.terminates_all and step.outcome is Outcome.TERMINATE:
            return [Edge((ROUND_ENDS, ""))]
        case End() | Send() if step.triggers:
            escalations = [t for t in step.triggers if t.kind is TriggerKind.ESCALATION]
            reached = [catchers(chart, step, t.kind, t.name) for t in escalations]
            alerted = [handler for each in reached for handler in each.handlers]
            cut_short = any(handler.interrupting for handler in alerted)
            return [Edge((LEAVING, h.id)) for h in alerted] + ([] if cut_short else [Edge(onward)])
        case Update(operation=Operation.CONTEXT, condition=test) if test is not None:
            failing = _thrown(chart, step, TriggerKind.FAILURE, "")
            stopped = [_under(negation(test), edge) for edge in failing]
            return _possible([Edge(onward, test), *stopped])
        case Update(operation=Operation.SET) | OpaqueStep():
            handlers = catchers(chart, step, TriggerKind.FAILURE, "").handlers
            return [Edge(onward), *map(_caught, handlers)]
        case Wait():
            return _possible([Edge(onward, _awaited(step)), *_interruptions(chart, step)])
        case _:
            return [Edge(onward)]


def _round(scope: Scope, *, first: bool) -> list[Edge]:
    """The edges into a scope's next round, and past it."""
    again, onward = (ROUND_BEGINS, scope.id), (LEAVING, scope.id)
    repetition = scope.repeat and scope.repeat.repetition
    if first and repetition in (None, Repetition.DO_WHILE):
        return [Edge(again)]
    if not scope.repeat or (not first and repetition is Repetition.EACH_AT_ONCE):
        return [Edge(onward)]
    test = scope.repeat.condition
    if test is None or (not first and repetition is Repetition.EACH):
        rounds = "a round" if first else "another round"
        test = Chosen(f"{scope.id} {rounds}", text=f'"{scope}" has {rounds}')
    return _possible([Edge(again, test, 2), Edge(onward, negation(test), 2)])


def _splitting(chart: Chart, step: Step, exits: Sequence[Arc]) -> Iterator[tuple[Node, list[Edge]]]:
    mode = chart.split(step)
    here = (LEAVING, step.id)
    if mode is Mode.PARALLEL and (isinstance(step, Gateway) or not exits[-1].otherwise):
        yield here, [Edge((ARRIVING, arc.target)) for arc in exits]
        return
    options = [_option(chart, arc, mode) for arc in exits]
    waiting = _interruptions(chart, step) if mode is Mode.DEFERRED else []
    if exits[0].rank is None or mode is Mode.INCLUSIVE or all(o.test is None for o in options):
        yield here, _unranked(chart, step, exits, options) + waiting
        return
    # Each test of a ranked choice is a choice of two, so later ones share the negations.
    for stage, (arc, option) in enumerate(zip(exits, options, strict=True)):
        test = option.test
        if stage == len(exits) - 1:
            yield here, _possible([option]) + waiting
        else:
            test = test or _chosen(f"{arc.source} {stage}", chart[arc.target], arc.label)
            later = Edge((stage, step.id), negation(test), 2)
            yield here, _possible([Edge(option.target, test, 2), later]) + waiting
            here, waiting = later.target, []


def _option(chart: Chart, arc: Arc, mode: Mode) -> Edge:
    """The edge along an arc. In a deferred choice the awaited condition is the arc's test."""
    target = chart[arc.target]
    if mode is Mode.DEFERRED and (awaited := _awaited(target)) is not None:
        return Edge((LEAVING, target.id), awaited)
    return Edge((ARRIVING, target.id), None if arc.otherwise else arc.condition)


def _unranked(chart: Chart, step: Step, exits: Sequence[Arc], options: list[Edge]) -> list[Edge]:
    tests: list[Condition | None] = []
    for n, (arc, option) in enumerate(zip(exits, options, strict=True)):
        if option.test is not None or len(exits) == 1:
            tests.append(option.test)
        elif arc.otherwise and not any(isinstance(test, Chosen) for test in tests):
            tests.append(conjunction([negation(test) for test in tests if test is not None]))
        elif isinstance(step, Gateway) or arc.otherwise:
            tests.append(_chosen(f"{arc.source} {n}", chart[arc.target], arc.label))
        else:
            tests.append(None)  # an untested flow out of an activity is always taken
    complete = exits[-1].otherwise or any(isinstance(test, Chosen | Answer) for test in tests)
    among = len(exits) if complete else 0
    return _possible([Edge(o.target, t, among) for o, t in zip(options, tests, strict=True)])


def _interruptions(chart: Chart, step: Step) -> list[Edge]:
    """The edges to each handler that can fire while a task works or an event waits."""
    if not chart.handlers:
        return []
    hosts = (step.id, *chart.enclosing(step))
    if chart.handlers.keys().isdisjoint(hosts):
        return []
    around = [h for host in hosts for h in chart.handlers.get(host, ())]
    begun = [h for h in around if isinstance(h, Start) and h.scope in hosts]
    # A triggered scope that interrupts has disarmed the others of its parent.
    taken_over = {chart[start.scope].scope for start in begun if start.interrupting}
    fired = [
        handler
        for handler in around
        if handler not in begun
        and not (isinstance(handler, Start) and chart[handler.scope].scope in taken_over)
        and (not handler.triggers or any(t.kind in _FROM_OUTSIDE for t in handler.triggers))
    ]
    if isinstance(step, Task):
        awaited = {trigger.kind for handler in around for trigger in handler.triggers}
        for kind in filter(awaited.__contains__, RAISED):
            anywhere = kind is TriggerKind.FAILURE or step.called_element
            handlers = catchers(chart, step, kind).handlers
            fired += [h for h in handlers if anywhere or h in chart.handlers.get(step.id, ())]
    return [_caught(handler) for handler in {h.id: h for h in fired}.values()]


def _thrown(chart: Chart, step: Step, kind: TriggerKind, name: str) -> list[Edge]:
    handlers, escapes = catchers(chart, step, kind, name)
    if len(handlers) == 1 and not escapes:
        return [Edge((LEAVING, handlers[0].id))]
    found = [_caught(handler) for handler in handlers]
    if escapes:
        unhandled = Chosen(f"{step.id} escapes", text="no handler matches") if handlers else None
        found.append(Edge(ending(Outcome.FAILURE), unhandled))
    return found


def _caught(handler: Handler | Start) -> Edge:
    test = _awaited(handler)
    if test is None:
        causes = " or ".join(f"{t.kind} {t.name}".strip() for t in handler.triggers) or "an event"
        text = f'"{handler.label}" occurs' if handler.label else f"{handler.id} catches {causes}"
        test = Chosen(handler.id, text=text)
    return Edge((LEAVING, handler.id), test)


def _awaited(step: Step) -> Condition | None:
    """The condition that an event waits for, if that is all that it waits for."""
    if isinstance(step, Wait | Handler | Start) and len(step.triggers) == 1:
        return step.triggers[0].condition
    return None


def _chosen(key: str, target: Step, label: str = "") -> Chosen:
    return Chosen(key, text=f'"{label or target}" is chosen')


def _under(test: Condition, edge: Edge) -> Edge:
    return Edge(edge.target, test if edge.test is None else conjunction([test, edge.test]))


def _possible(candidates: list[Edge]) -> list[Edge]:
    """The edges whose test is not constantly false, with no test where it is constantly true."""
    found = []
    for edge in candidates:
        if edge.test is None or (value := truth(edge.test)) is None:
            found.append(edge)
        elif value:
            found.append(Edge(edge.target))
    return found


def loops(chart: Chart) -> dict[str, list[str]]:
    """For each step on a cycle of arcs or in a repeating step, the steps that head those loops."""
    heads = {step: [cycle[0]] for cycle in _cycles(chart) for step in cycle}
    for step in chart.steps:
        if isinstance(step, Task | Scope) and step.repeat:
            heads[step.id] = list(dict.fromkeys([step.id, *heads.get(step.id, ())]))
    found = {}
    for step in chart.steps if heads else ():
        around = heads.get(step.id, [])
        if step.scope:
            around = around + [h for each in chart.enclosing(step) for h in heads.get(each, ())]
        if around:
            found[step.id] = around
    return found


def _cycles(chart: Chart) -> Iterable[list[str]]:
    """The sets of steps that lead to each other, each beginning with where it is entered."""
    if not _may_cycle(chart):
        return ()
    following = {step.id: [arc.target for arc in chart.exits(step)] for step in chart.steps}
    for host in chart.handlers.keys() & following.keys():
        following[host] += [handler.id for handler in chart.attached(host)]
    return cycles([step.id for step in (*chart.entries(), *chart.steps)], following.__getitem__)


def _may_cycle(chart: Chart) -> bool:
    """Whether some steps are left when those that nothing leads to are taken away, in turn."""
    outgoing, handlers = chart.outgoing, chart.handlers
    ways_in = {step: len(arcs) for step, arcs in chart.incoming.items()}
    attached = {host: chart.attached(host) for host in handlers}
    for handler in chain.from_iterable(attached.values()):
        ways_in[handler.id] += 1
    taken = [step for step, count in ways_in.items() if not count]
    for step in taken:
        for arc in outgoing[step]:
            ways_in[arc.target] -= 1
            if not ways_in[arc.target]:
                taken.append(arc.target)
        for handler in attached.get(step, ()):
            ways_in[handler.id] -= 1
            if not ways_in[handler.id]:
                taken.append(handler.id)
    return len(taken) < len(ways_in)
