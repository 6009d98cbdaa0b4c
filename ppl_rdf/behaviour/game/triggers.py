"""What steps throw and catch, and which triggers come with no thrower."""

from collections.abc import Iterator, Sequence

from ppl_rdf.behaviour.game.moves import Environment
from ppl_rdf.flow.handlers import catchers
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.simplifications import Bias, Simplification
from ppl_rdf.model.steps import (
    End,
    Handler,
    Repetition,
    Send,
    Start,
    Step,
    Task,
    Trigger,
    TriggerKind,
    Wait,
)


def thrown(step: Step) -> Sequence[Trigger]:
    """The messages, signals, errors and other triggers that a step throws."""
    return step.triggers if isinstance(step, (Send, End)) else ()


def listens(step: Step, signal: str) -> bool:
    """Whether a step catches this signal in a running procedure."""
    return signal in signals_awaited(step)


def signals_awaited(step: Step) -> set[str]:
    """The names of the signals that a step catches in a running procedure."""
    if not isinstance(step, (Wait, Handler, Start)) or (isinstance(step, Start) and not step.scope):
        return set()
    return {trigger.name for trigger in step.triggers if trigger.kind is TriggerKind.SIGNAL}


def undoes(step: Step) -> bool:
    """Whether this is a handler for compensation."""
    if not (isinstance(step, (Handler, Start)) and step.triggers):
        return False
    return any(trigger.kind is TriggerKind.COMPENSATION for trigger in step.triggers)


def catches_failures(chart: Chart) -> bool:
    """Whether a chart has a handler for any failure."""
    return any(
        trigger.kind is TriggerKind.FAILURE
        for handlers in chart.handlers.values()
        for handler in handlers
        for trigger in handler.triggers
    )


def comes_freely(chart: Chart, step: Step, trigger: Trigger, environment: Environment) -> bool:
    """Whether a trigger can come from outside at any time, as a signal of another instance can."""
    match trigger.kind:
        case TriggerKind.CONDITION if trigger.condition is not None:
            return environment.decide(trigger.condition) is not False
        case TriggerKind.CANCEL if isinstance(step, Handler | Start):
            # A cancel end stops the transaction that it is in, so none comes out of a known callee.
            return any(not task.callee for task in _hidden_work(chart, step))
        case TriggerKind.ESCALATION if isinstance(step, Handler | Start):
            codes = environment.escalations
            return any(
                None in codes(task)
                or any(step in catchers(chart, task, trigger.kind, c).handlers for c in codes(task))
                for task in _hidden_work(chart, step)
            )
        case TriggerKind.FAILURE | TriggerKind.COMPENSATION:
            return isinstance(step, Wait)
        case _:
            return True


def call_simplifications(
    chart: Chart, step: Step, environment: Environment
) -> Iterator[Simplification]:
    """Where what a known callee throws, or its never succeeding, is not played exactly."""
    if (
        isinstance(step, Task)
        and step.repeat
        and step.repeat.repetition is Repetition.EACH_AT_ONCE
        and step.cardinality not in (0, 1)
        and not environment.endings(step).succeeds
    ):
        reason = "of parallel calls that cannot succeed, only one is taken to begin"
        yield Simplification(reason, Bias.REMOVES)
    if isinstance(step, Task) and step.callee and chart.handlers:
        codes = environment.escalations(step)
        if any(catchers(chart, step, TriggerKind.ESCALATION, code).handlers for code in codes):
            reason = "an escalation from the call is taken to come any number of times, or never"
            yield Simplification(reason, Bias.ADDS)


def _hidden_work(chart: Chart, handler: Handler | Start) -> list[Task]:
    """The host of a handler if that is a task, else the calls in it: their insides could throw."""
    host = handler.host if isinstance(handler, Handler) else chart[handler.scope].scope
    return [
        task
        for task in chart.tasks
        if task.id == host
        or ((task.callee or task.called_element) and host in chart.enclosing(task))
    ]
