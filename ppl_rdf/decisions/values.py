"""The values of decisions: to and from Python, as text, and their types."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, TypeAlias

from ppl_rdf.decisions.syntax import OpaqueError
from ppl_rdf.model.io import MAX_NESTING

WHOLE_TYPES = ("integer", "long")  # Camunda's


@dataclass(frozen=True, order=True)
class Months:
    """A duration in years and months, which no number of days equals."""

    count: int

    def __str__(self) -> str:
        years, months = divmod(abs(self.count), 12)
        return f"{'-' * (self.count < 0)}P{years}Y{months}M"


Value: TypeAlias = Any
"""None, bool, Decimal, str, date, time, datetime, timedelta, Months, or a list or dict of them."""

_TYPES = {
    type(None): "null",
    bool: "boolean",
    Decimal: "number",
    str: "string",
    date: "date",
    time: "time",
    datetime: "date and time",
    timedelta: "days and time duration",
    Months: "years and months duration",
    list: "list",
    dict: "context",
}
_DECLARED = {name: name for name in _TYPES.values()} | {
    **dict.fromkeys((*WHOLE_TYPES, "double"), "number"),
    "dayTimeDuration": "days and time duration",
    "yearMonthDuration": "years and months duration",
    "function": "function",
}


def type_of(value: Value) -> str:
    """FEEL's name for the type of a value."""
    return _TYPES[type(value)]


def declared_type(name: str) -> str:
    """FEEL's name for a type that a file names, or "" if any value will do."""
    return _DECLARED.get(name, "")


def from_python(given: object, depth: int = 0) -> Value:
    """The value for a plain Python one."""
    match given:
        case None | bool() | Months():
            return given
        case str():
            return str(given)
        case int() | float() | Decimal() if (number := _decimal(given)).is_finite():
            return number
        case date() | time() | timedelta() if type(given) in _TYPES:
            return given
        case list() | tuple() if depth < MAX_NESTING:
            return [from_python(each, depth + 1) for each in given]
        case Mapping() if depth < MAX_NESTING:
            return {str(key): from_python(each, depth + 1) for key, each in given.items()}
    raise OpaqueError(f"a {type(given).__name__} like this is no value that a decision takes")


def _decimal(number: float | Decimal) -> Decimal:
    return Decimal(repr(number) if isinstance(number, float) else number)


def to_python(value: Value) -> Any:
    """A plain value: a whole number is an int, and any other a float if one is near it."""
    match value:
        case Decimal() if value == value.to_integral_value() and value.adjusted() < 300:
            return int(value)
        case Decimal():
            near = float(value)
            return near if near and math.isfinite(near) else value
        case list():
            return [to_python(each) for each in value]
        case dict():
            return {key: to_python(each) for key, each in value.items()}
        case Months():
            return str(value)
    return value


def to_json(value: Value) -> object:
    """A value, ours or plain, as JSON holds it. Dates and durations are as in ISO 8601."""
    match plain := to_python(value):
        case list():
            return [to_json(each) for each in plain]
        case dict():
            return {key: to_json(each) for key, each in plain.items()}
        case date() | time():
            return plain.isoformat()
        case timedelta():
            length = abs(plain)
            seconds = to_python(Decimal(length.seconds) + Decimal(length.microseconds) / 10**6)
            return f"{'-' * (plain != length)}P{length.days}DT{seconds:f}S".replace(".000000", "")
        case Decimal():
            return str(plain)
    return plain


def value_text(value: Value) -> str:
    """A value as a message shows it."""
    return json.dumps(to_json(value), ensure_ascii=False)
