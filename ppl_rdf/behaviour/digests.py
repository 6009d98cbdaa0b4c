"""Digests of control flow, which are equal for models that differ in labels, layout and order.

A finding that may hide others is known to a baseline only as long as its digest stays the same.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

from ppl_rdf._util.digest import digest
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Call, Context
from ppl_rdf.behaviour.game.repeats import stated_firings
from ppl_rdf.behaviour.game.step_kinds import is_deferred
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import Answer, Condition, condition_text
from ppl_rdf.model.sources import MessageFlow, Procedure
from ppl_rdf.model.steps import (
    End,
    Event,
    Gateway,
    Handler,
    Scope,
    Start,
    Step,
    Task,
    Trigger,
    TriggerKind,
    Update,
)
from ppl_rdf.model.terms import term_text

_SETTINGS = (
    *("max_rounds", "has_maximum", "cardinality", "completes_early", "awaits_all", "one_at_a_time"),
    *("cancels_remaining", "has_completion", "skip_condition", "terminates_all", "instantiating"),
    *("awaits_compensation", "catches_any_code", "message_names"),
)
_CODED = (TriggerKind.FAILURE, TriggerKind.ESCALATION)
_PLAIN = Gateway()
_NAMELESS = (TriggerKind.TIMER, TriggerKind.LINK)  # their names change no run


def flow_digest(
    calls: CallSummaries, procedure: Procedure, tasks: Container[str] | None = None
) -> str:
    """The digest of a procedure's steps, arcs and messages, and of how its calls can end.

    If only some `tasks` matter, the others are left out where they are mere links in a chain.
    """
    chart, context = procedure.chart, Context(procedure.ref)
    flows = calls.catalog.by_path[procedure.source].messages
    messages = [f for f in flows if procedure.id in (f.sender.procedure, f.receiver.procedure)]
    made, cases = calls.of(context), calls.cases(context)
    skipped = set() if tasks is None else set(_chain_links(chart, messages, tasks, made))
    lines: list[object] = [(procedure.id, procedure.kind, _text(procedure.precondition))]
    lines.append((procedure.engine.value, procedure.executable))
    lines += ((*flow.sender, *flow.receiver) for flow in messages)
    lines += (_step(step) for step in chart.steps if step.id not in skipped)
    lines += _rival_handlers(chart)
    lines += _arcs(chart, skipped, _ordered(calls, procedure))
    lines += ((task, _call(calls, call)) for task, call in made.items())
    for task, own in cases.items():
        lines += ((task, *map(_text, values), _call(calls, call)) for values, call in own)
    return digest(lines)


def _text(condition: Condition | None) -> str:
    """A condition as it is written. A mere label is none."""
    return "" if condition is None or isinstance(condition, Answer) else condition_text(condition)


def _step(step: Step) -> list[object]:
    said: list[object] = [step.id, step.scope, type(step).__name__]
    if step.simplifications:
        said += (mark.bias.value for mark in step.simplifications)
    if step.annotations:
        stated = ((name, getattr(step, name)) for name in _SETTINGS)
        said += (each for each in stated if each[1] != getattr(_PLAIN, each[0]))
    if step.arguments or step.bindings:
        said += (*(term_text(argument.value) for argument in step.arguments), *sorted(step.writes))
    if step.has_listener or step.writes_listed or step.mappings or step.assignments:
        said += (step.has_listener, step.writes_listed, step.mappings, *step.assignments)
    if isinstance(step, Event):
        said += sorted(map(_trigger, step.triggers))
    if isinstance(step, Task | Scope):
        repeat = step.repeat and (step.repeat.repetition.value, _text(step.repeat.condition))
        said += [step.compensates, repeat]
    match step:
        case Gateway():
            said += (str(step.mode), step.kind, step.takes_first)
        case Handler():
            said += [step.host, step.interrupting, stated_firings(step)]
        case Start():
            said += [step.interrupting, stated_firings(step)]
        case End():
            said.append(step.outcome.value)
        case Scope():
            said += (step.kind, step.triggered)
        case Update():
            said += [step.kind, step.operation.value, _text(step.condition)]
        case Task(decision=decision) if decision:
            said += sorted(
                str((_text(a.condition), a.writes, a.fails)) for a in decision.alternatives
            )
    return said


def _trigger(trigger: Trigger) -> tuple[str, ...]:
    name = "" if trigger.kind in _NAMELESS else trigger.name
    pattern = term_text(trigger.pattern) if trigger.pattern else ""
    return trigger.kind.value, name, _text(trigger.condition), pattern


def _rival_handlers(chart: Chart) -> Iterator[Sequence[str]]:
    """The handlers of a host that catch the same code, in their order, since the first wins."""
    for handlers in chart.handlers.values():
        catching = defaultdict(list)
        for handler in handlers:
            for trigger in (each for each in handler.triggers if each.kind in _CODED):
                catching[type(handler), trigger.kind, trigger.name].append(handler.id)
        yield from (rivals for rivals in catching.values() if len(rivals) > 1)


def _call(calls: CallSummaries, call: Call) -> tuple[object, ...]:
    endings, options = calls.endings(call), sorted(each.ref.id for each in call.options)
    return options, endings.succeeds, sorted(map(repr, endings.failures)), endings.exact


def _ordered(calls: CallSummaries, procedure: Procedure) -> Container[str]:
    """The steps at which it matters in what order the arcs are tested."""
    if not procedure.orders_flows:
        return procedure.chart.by_id
    if (data := calls.data(Context(procedure.ref))) is None:
        return ()
    from ppl_rdf.behaviour.data.warnings import WarningKind, oddities

    found = oddities(data, calls.catalog.by_path[procedure.source], lambda _: False)
    return {each.step.id for each in found if each.kind is not WarningKind.MISSPELT}


def _arcs(chart: Chart, skipped: Container[str], ordered: Container[str]) -> Iterator[object]:
    """The arcs, led past the skipped tasks. Those may write, so with data it shows that one was."""
    has_data = skipped and (
        any(_text(arc.condition) for arc in chart.arcs)
        or any(s.assignments or (isinstance(s, Task) and s.decision) for s in chart.steps)
    )
    for source, arcs in chart.outgoing.items():
        for rank, arc in enumerate(() if source in skipped else arcs):
            target = arc.target
            while target in skipped:
                target = chart.outgoing[target][0].target
            said: list[object] = [source, target]
            if arc.otherwise or _text(arc.condition) or _is_split(chart, arc):
                said += (_text(arc.condition), arc.otherwise)
            if arc.rank is not None and source in ordered:
                said.append(rank)
            yield [*said, "past a task"] if has_data and target != arc.target else said


def _is_split(chart: Chart, arc: Arc) -> bool:
    """Whether an arc out of an activity may be left out, be it only for its label."""
    return arc.condition is not None and not isinstance(chart[arc.source], Gateway)


def _chain_links(
    chart: Chart, messages: Sequence[MessageFlow], *kept: Container[str]
) -> Iterator[str]:
    """The tasks that only pass a token on: one arc in, one out, and nothing that they can do."""
    ends = {end.step for flow in messages for end in (flow.sender, flow.receiver)}
    for task in chart.tasks:
        before, after = chart.incoming[task.id], chart.outgoing[task.id]
        if len(before) != 1 or len(after) != 1 or any(task.id in each for each in (ends, *kept)):
            continue
        is_watched = any(host in chart.handlers for host in (task.id, *chart.enclosing(task)))
        is_raced = is_deferred(chart[before[0].source])
        does_more = task.repeat or task.decision or task.assignments or task.simplifications
        says_more = task.skip_condition or task.message_names or after[0].condition is not None
        if not (is_watched or is_raced or does_more or says_more or task.is_call):
            yield task.id
