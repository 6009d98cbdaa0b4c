"""Operators and literals of S-FEEL (DMN 1.5, chapters 9 and 10.3.2), and their kin elsewhere.

Each raises `OpaqueError` where it does not know the answer, and never guesses.
"""

import decimal
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from ppl_rdf.decisions.syntax import OpaqueError, quoted
from ppl_rdf.decisions.values import Months, Value, from_python, to_python, type_of
from ppl_rdf.model.decisions import Dialect

MAX_STRING = 1_000_000

ORDERINGS: Mapping[str, Callable[[Value, Value], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ARITHMETIC: Mapping[str, Callable[[Value, Value], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}
TEMPORAL = ("date", "time", "date and time", "duration")

_DECIMAL_128 = decimal.Context(prec=34, Emin=-6143, Emax=6144)
_DATE, _TIME = r"[1-9]\d{3}-\d\d-\d\d", r"\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[-+](0\d|1[0-4]):[0-5]\d)?"
_MOMENTS: Mapping[str, tuple[str, Callable[[str], Value]]] = {
    "date": (_DATE, date.fromisoformat),
    "time": (_TIME, time.fromisoformat),
    "date and time": (f"{_DATE}(T{_TIME})?", datetime.fromisoformat),
}
_MONTHS = re.compile(r"(-?)P(?=.)(?:(\d{1,9})Y)?(?:(\d{1,9})M)?")
_DAYS = re.compile(
    r"(-?)P(?=.)(?:(\d{1,8})D)?(?:T(?=.)(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9}(?:\.\d{1,6})?)S)?)?"
)


def temporal(kind: str, text: str) -> Value:
    """The date, time or duration that a text in ISO 8601 stands for."""
    if kind in _MOMENTS:
        pattern, parse = _MOMENTS[kind]
        try:
            if re.fullmatch(pattern, text, re.ASCII):
                return parse(text)
        except ValueError:
            pass
    elif found := _MONTHS.fullmatch(text):
        return Months((int(found[2] or 0) * 12 + int(found[3] or 0)) * (-1 if found[1] else 1))
    elif found := _DAYS.fullmatch(text):
        days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
        return timedelta(days, seconds, hours=hours, minutes=minutes) * (-1 if found[1] else 1)
    raise OpaqueError(f"{quoted(text)} is no {kind} that we read")


def connective(word: str, operands: Iterable[Value]) -> bool | None:
    """FEEL's `and` or `or`, in which all that is not a truth value counts as null (table 50)."""
    deciding, result = word == "or", True
    for each in operands:
        if each is deciding:
            return word == "or"
        result = result and isinstance(each, bool)
    return (not deciding) if result else None


def compare(sign: str, left: Value, right: Value, dialect: str) -> bool | None:
    """A comparison. Values of different types are refused, as engines differ on them."""
    if sign == "!=":
        equal = compare("=", left, right, dialect)
        return None if equal is None else not equal
    if sign == "=" and (left is None or right is None):
        return left is right
    if type(left) is not type(right):
        return _compare_unlike(sign, left, right, dialect)
    if isinstance(left, datetime | time) and (left.tzinfo is None) != (right.tzinfo is None):
        raise OpaqueError("a time with a zone is compared with one that has none")
    if isinstance(left, datetime | time) and (left.microsecond or right.microsecond) % 1000:
        raise OpaqueError("engines compare times to the millisecond, or more finely")
    if sign == "=" and isinstance(left, list | dict):
        return _equal_parts(left, right, dialect)
    if sign == "=":
        return bool(left == right)
    if isinstance(left, bool | list | dict | None):
        return _compare_unlike(sign, left, right, dialect)
    return ORDERINGS[sign](left, right)


def _compare_unlike(sign: str, left: Value, right: Value, dialect: str) -> bool | None:
    types = {type_of(left), type_of(right)}
    if dialect == Dialect.FEEL and "null" in types:
        return None
    if dialect == Dialect.PYTHON and sign == "=":
        return bool(left == right)
    if dialect != Dialect.PYTHON and "null" in types and "list" not in types:
        return left is right and "=" in sign  # JUEL
    raise OpaqueError(f"a {type_of(left)} is compared with a {type_of(right)}")


def _equal_parts(left: Value, right: Value, dialect: str) -> bool | None:
    if len(left) != len(right) or (isinstance(left, dict) and left.keys() != right.keys()):
        return False
    keys = left if isinstance(left, dict) else range(len(left))
    return connective("and", (compare("=", left[key], right[key], dialect) for key in keys))


def calculate(sign: str, left: Value, right: Value, dialect: str) -> Value:
    """Arithmetic: in FEEL on 34 decimal digits, and elsewhere as on ints and floats."""
    is_feel = dialect == Dialect.FEEL
    if is_feel and (left is None or right is None):
        return None
    if isinstance(left, Decimal) and isinstance(right, Decimal):
        return _decimals(sign, left, right) if is_feel else _floats(sign, left, right)
    joins = sign == "+" and (is_feel or dialect == Dialect.PYTHON)
    if joins and isinstance(left, str) and isinstance(right, str):
        if len(left) + len(right) > MAX_STRING:
            raise OpaqueError(f"a string has over {MAX_STRING:,} characters")
        return left + right
    if is_feel and sign in ("+", "-") and _is_on_times(sign, left, right):
        try:
            return ARITHMETIC[sign](left, right)
        except (OverflowError, TypeError):
            pass
    raise OpaqueError(f"`{sign}` on a {type_of(left)} and a {type_of(right)} is opaque")


def _is_on_times(sign: str, left: Value, right: Value) -> bool:
    if isinstance(right, timedelta):
        is_days = right == timedelta(right.days)
        return isinstance(left, datetime | timedelta) or (isinstance(left, date) and is_days)
    return sign == "-" and isinstance(left, date) and type(left) is type(right)


def _decimals(sign: str, left: Decimal, right: Decimal) -> Decimal | None:
    if sign == "/" and not right:
        return None
    try:
        with decimal.localcontext(_DECIMAL_128):
            result: Decimal = ARITHMETIC[sign](left, right)
    except decimal.DecimalException:
        result = Decimal("NaN")
    if not result.is_finite():
        raise OpaqueError(f"{left} {sign} {right} is no number")
    return result


def _floats(sign: str, left: Decimal, right: Decimal) -> Value:
    try:
        first = float(left) if sign == "**" else to_python(left)  # a power of ints is unbounded
        result = from_python(ARITHMETIC[sign](first, to_python(right)))
        if result.adjusted() < (15 if sign == "**" else 18):
            return result
    except (ArithmeticError, TypeError):
        pass
    raise OpaqueError(f"{left} {sign} {right} is no number, or too large")
