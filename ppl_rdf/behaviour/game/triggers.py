"""What steps throw and catch, and which triggers come with no thrower."""

from collections.abc import Sequence

from ppl_rdf.behaviour.game.moves import Decide
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import End, Handler, Send, Start, Step, Trigger, TriggerKind, Wait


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


def comes_freely(chart: Chart, step: Step, trigger: Trigger, decide: Decide) -> bool:
    """Whether a trigger can come from outside at any time, as a signal of another instance can."""
    match trigger.kind:
        case TriggerKind.CONDITION if trigger.condition is not None:
            return decide(trigger.condition) is not False
        case TriggerKind.ESCALATION | TriggerKind.CANCEL if isinstance(step, Handler | Start):
            return _hides_work(chart, step)
        case TriggerKind.FAILURE | TriggerKind.COMPENSATION:
            return isinstance(step, Wait)
        case _:
            return True


def _hides_work(chart: Chart, handler: Handler | Start) -> bool:
    """Whether a handler's host is a task or holds a call, whose insides could throw."""
    host = handler.host if isinstance(handler, Handler) else chart[handler.scope].scope
    return any(
        task.id == host or ((task.callee or task.called_element) and host in chart.enclosing(task))
        for task in chart.tasks
    )
