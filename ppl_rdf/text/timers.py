"""A timer's ISO 8601 expression in words: `R6/P1D` is "every 1 day, 6 times"."""

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.behaviour.report_format import counted
from ppl_rdf.model.steps import Event, Step, Trigger, TriggerKind

_UNITS = ("year", "month", "week", "day", "hour", "minute", "second")
_PART = r"(?:(\d{{1,9}}){})?"
_EXPRESSION = lazy_pattern(
    rf"(?:R(\d{{0,9}})/)?P{''.join(map(_PART.format, 'YMWD'))}T?{''.join(map(_PART.format, 'HMS'))}"
)


def timers(step: Step) -> list[Trigger]:
    """A step's timer triggers."""
    triggers = step.triggers if isinstance(step, Event) else ()
    return [trigger for trigger in triggers if trigger.kind is TriggerKind.TIMER]


def period(expression: str) -> str:
    """How long a timer runs for, or "" if its expression is no duration or cycle."""
    found = _EXPRESSION.fullmatch(expression.strip())
    parts = zip(found.groups()[1:], _UNITS, strict=True) if found else ()
    return " ".join(counted(int(number), unit) for number, unit in parts if number)


def is_cycle(expression: str) -> bool:
    """Whether a timer fires more than once."""
    return expression.startswith("R") and not expression.startswith("R1/")


def timing(expression: str) -> str:
    """When a timer fires, or "" as for `period`."""
    length = period(expression)
    if not (length and is_cycle(expression)):
        return length and f"after {length}"
    times = expression[1:].partition("/")[0]
    return f"every {length}, at most {times} times" if times else f"every {length}"
