"""Which handlers a failure, an escalation or a cancellation reaches."""

from collections.abc import Container
from typing import NamedTuple

from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import End, Handler, Scope, Start, Step, Trigger, TriggerKind
from ppl_rdf.model.terms import Variable

RAISED = (TriggerKind.FAILURE, TriggerKind.CANCEL, TriggerKind.ESCALATION)


class Catchers(NamedTuple):
    """The handlers that may catch something, nearest first, and whether it may pass them all."""

    handlers: tuple[Handler | Start, ...]
    escapes: bool


UNCAUGHT = Catchers((), escapes=True)


def failure_of(end: End) -> Trigger:
    """What a failing end throws."""
    raised = (trigger for trigger in end.triggers if trigger.kind in RAISED)
    return next(raised, None) or Trigger(TriggerKind.FAILURE)


def catchers(
    chart: Chart,
    step: Step,
    kind: TriggerKind,
    name: str | None = None,
    passing: Container[str] = (),
) -> Catchers:
    """What may catch something that `step` throws. A `name` of None could be any name.

    On one host, a handler that names what is thrown goes before one that catches all. Those whose
    ids are in `passing` do not listen.
    """
    found: list[Handler | Start] = []
    taken: set[str] = set()  # the codes that get no further, whatever is thrown
    name = None if name and is_expression(name) else name
    for level in _levels(chart, step):
        offers = [
            (h, t) for h in level for t in h.triggers if t.kind is kind and h.id not in passing
        ]
        if len(offers) > 1:
            offers.sort(key=lambda offer: _is_general(offer[0], offer[1], name))
        for handler, trigger in offers:
            certain = _catches(trigger, name)
            if handler.catches_any_code and name is not None:
                certain = True
            if certain is not False and handler not in found and trigger.name not in taken:
                found.append(handler)
            if trigger.name and not is_expression(trigger.name) and trigger.pattern is None:
                taken.add(trigger.name)
            if certain:
                return Catchers(tuple(found), escapes=False)
    return Catchers(tuple(found), escapes=True) if found else UNCAUGHT


def _levels(chart: Chart, step: Step) -> list[list[Handler | Start]]:
    """The handlers around a step, in groups that are equally near."""
    levels: list[list[Handler | Start]] = []
    inner, host = step, step.id
    while True:
        if handlers := chart.handlers.get(host):
            # What a triggered scope throws passes its siblings by, and itself.
            if not (isinstance(inner, Scope) and inner.triggered):
                levels.append([handler for handler in handlers if isinstance(handler, Start)])
            levels.append([handler for handler in handlers if isinstance(handler, Handler)])
        if not host:
            return levels
        inner = chart.by_id[host]
        host = inner.scope


def is_expression(code: str) -> bool:
    """Whether the code of an error or escalation is worked out as the process runs."""
    return code.startswith("=") or "${" in code or "#{" in code


def _is_general(handler: Handler | Start, trigger: Trigger, name: str | None) -> bool:
    return not trigger.name or (handler.catches_any_code and trigger.name != name)


def _catches(trigger: Trigger, name: str | None) -> bool | None:
    if trigger.name:
        return None if name is None or is_expression(trigger.name) else trigger.name == name
    return True if trigger.pattern is None or isinstance(trigger.pattern, Variable) else None
