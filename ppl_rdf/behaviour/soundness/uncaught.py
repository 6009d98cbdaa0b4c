"""The codes of errors and escalations that pass every handler around them by."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ppl_rdf.behaviour.game.moves import Endings, escalation_code
from ppl_rdf.behaviour.game.triggers import thrown
from ppl_rdf.flow.handlers import catchers, is_expression
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import Start, Step, Task, TriggerKind

_WORDS = {TriggerKind.FAILURE: "error", TriggerKind.ESCALATION: "escalation"}


class Uncaught(NamedTuple):
    """A step that throws a code in vain, and a sentence on it."""

    step: Step
    cause: str


def uncaught_codes(chart: Chart, endings: Callable[[Task], Endings]) -> Iterator[Uncaught]:
    """Each code that handlers for other codes surround, or that no caller is there to catch.

    A procedure that has no handler near the throw, and that can be called, leaves it to its caller.
    """
    callable_ = not all(isinstance(step, Start) and step.triggers for step in chart.entries())
    for step in chart.steps if chart.handlers or not callable_ else ():
        codes = [(t.kind, t.name) for t in thrown(step) if t.kind in _WORDS]
        if isinstance(step, Task) and step.callee and chart.handlers:
            names = (n for n in endings(step).failures if n and escalation_code(n) is None)
            codes += [(TriggerKind.FAILURE, name) for name in sorted(names)]
        for kind, code in codes:
            if not code or is_expression(code) or catchers(chart, step, kind, code).handlers:
                continue
            near = catchers(chart, step, kind).handlers
            others = dict.fromkeys(repr(t.name) for h in near for t in h.triggers if t.kind is kind)
            if others or not callable_:
                around = f"; the handlers around it catch {', '.join(others)}" if others else ""
                yield Uncaught(step, f"it throws the {_WORDS[kind]} {code!r}{around}")
