"""The events around a step: what sets it off, what can cut it short, and whom it writes to."""

from collections.abc import Iterator, Sequence

from ppl_rdf.behaviour import Neighbours
from ppl_rdf.dialog.answer import Evidence, StepRef
from ppl_rdf.flow.paths import steps_just_before, upstream
from ppl_rdf.model.sources import MessageEnd
from ppl_rdf.model.steps import (
    Event,
    Gateway,
    Handler,
    Mode,
    ProcedureRef,
    Start,
    TriggerKind,
    Wait,
)
from ppl_rdf.text.outline import sentence, trigger_text
from ppl_rdf.text.timers import is_cycle, timers, timing

_RECURRING = (TriggerKind.TIMER, TriggerKind.MESSAGE, TriggerKind.SIGNAL, TriggerKind.CONDITION)


def told(spot: StepRef) -> str:
    """A step in words. For an event, with when it fires and what it is attached to."""
    step = spot.step
    text = ", ".join(filter(None, (sentence(step), *(timing(t.name) for t in timers(step)))))
    return f"{text}, during {spot.sibling(step.host)}" if isinstance(step, Handler) else text


def coming(spot: StepRef, *, absent: bool) -> str:
    """That an event comes, or does not. One with no name goes by its trigger and its host."""
    step, verb = spot.step, "does not come" if absent else "comes"
    if step.label or not isinstance(step, Event) or not step.triggers:
        return f"{spot} {verb}"
    cause = " or ".join(map(trigger_text, step.triggers))
    if not isinstance(step, Handler):
        return f"{cause} {verb}"
    if any(trigger.kind is not TriggerKind.FAILURE for trigger in step.triggers):
        return f"{cause} {verb} during {spot.sibling(step.host)}"
    named = f" with {cause}" if any(trigger.name for trigger in step.triggers) else ""
    return f"{spot.sibling(step.host)} {'does not fail' if absent else 'fails'}{named}"


def prompts(spot: StepRef) -> Sequence[StepRef]:
    """The events that control may have waited for since the task before a step."""
    passed = map(spot.sibling, steps_just_before(spot.procedure.chart, spot.id))
    return [s for s in passed if isinstance(s.step, Start | Wait | Handler) and _is_named(s)]


def recurring_prompts(spot: StepRef) -> Iterator[StepRef]:
    """The handlers that lead to a step and can fire again. The token game fires each just once."""
    chart = spot.procedure.chart
    for step in upstream(chart, spot.id):
        event = chart[step]
        fires_once = any(not is_cycle(timer.name) for timer in timers(event))
        if (
            isinstance(event, Handler | Start)
            and not (event.interrupting or fires_once)
            and any(trigger.kind in _RECURRING for trigger in event.triggers)
        ):
            yield spot.sibling(step)


def sequels(spot: StepRef, following: Neighbours) -> Sequence[StepRef]:
    """The named events that some run passes between a step and the next task."""
    passed = (spot.sibling(step) for step in following.passed if step != spot.id)
    return [each for each in passed if isinstance(each.step, Event) and _is_named(each)]


def _is_named(event: StepRef) -> bool:
    return bool(event.step.label or getattr(event.step, "triggers", ()))


def undone_by(spot: StepRef) -> Sequence[StepRef]:
    """The steps that a step compensates for."""
    chart = spot.procedure.chart
    earlier = (chart[arc.source] for arc in chart.incoming[spot.id]) if spot.id else ()
    handlers = (step for step in earlier if isinstance(step, Handler))
    return [
        spot.sibling(step.host) for step in handlers if getattr(spot.step, "compensates", False)
    ]


def surroundings(spot: StepRef) -> Iterator[StepRef]:
    """A step's handlers, and the events that race it. One that only starts other work is none."""
    chart = spot.procedure.chart
    for host in (spot.id, *chart.enclosing(spot.step)):
        for handler in chart.handlers.get(host, ()):
            is_aside = isinstance(handler, Start) and not handler.interrupting and host != spot.id
            if not (
                is_aside
                or (isinstance(handler, Start) and handler.scope in chart.enclosing(spot.step))
            ):
                yield spot.sibling(handler.id)
    for arc in chart.incoming[spot.id]:
        if isinstance(choice := chart[arc.source], Gateway) and choice.mode is Mode.DEFERRED:
            yield from (spot.sibling(rival.target) for rival in chart.exits(choice))


def correspondents(spot: StepRef, *, sending: bool) -> Iterator[Evidence]:
    """The other end of each message that a step sends, or else receives."""
    source, own = spot.catalog.by_path[spot.ref.source], MessageEnd(spot.ref.id, spot.id)
    for flow in source.messages:
        near, far = (flow.sender, flow.receiver) if sending else (flow.receiver, flow.sender)
        ref = ProcedureRef(source.path, far.procedure)
        if near == own and ref in spot.catalog.procedures:
            other = StepRef(spot.catalog, ref, far.step)
            message = f"“{flow.label}”" if flow.label else "a message"
            verb = f"sends {message} to" if sending else f"gets {message} from"
            party = f"{other.procedure.pool or other.whole}{f', at {other}' if other.id else ''}"
            yield Evidence(f"{spot} {verb} {party}", other)
