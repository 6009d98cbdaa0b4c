"""The meaning of atoms on data: comparing, membership, emptiness and arithmetic, by `Coercion`.

Values are Python's: None, truth values, numbers, strings and lists, and `Symbol`s for names.
"""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from decimal import Context, Decimal, localcontext
from typing import Any

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.model.conditions import And, Atom, Coercion, Condition, Not, Or
from ppl_rdf.model.terms import LIST, NULL, Compound, Constant, Symbol, Term, Variable, term_text

Call = Callable[[str, Sequence[Any]], Any]
"""Gives the value of a function that is not known here, on the values of its arguments."""

ORDERS: Mapping[str, Callable[[Any, Any], bool]] = {
    **{"=": operator.eq, "!=": operator.ne, "<": operator.lt},
    **{"<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
_DECIMAL_128 = Context(prec=34)
_NUMERAL = lazy_pattern(r"[-+]?[0-9]{1,300}(\.[0-9]+)?")


class NoValueError(ValueError):
    """A term or an atom that has no value: a variable is not set, or the types do not suit."""


def is_number(value: object) -> bool:
    """Whether a value is a number. A truth value is none."""
    return type(value) in (int, float, Decimal)


def exact(number: int | float | Decimal) -> Decimal:
    """A number as it is written: 0.1 is a tenth."""
    return Decimal(repr(number) if isinstance(number, float) else number)


def numeral_value(text: str) -> int | float | None:
    """The number that a string spells, if it spells one."""
    found = _NUMERAL.fullmatch(text)
    return (float(text) if found[1] else int(text)) if found else None


def holds(condition: Condition, values: Mapping[str, Any]) -> bool | None:
    """Whether a condition is true of values. None if that rests on a part that has no value."""
    match condition:
        case And(parts) | Or(parts):
            deciding = isinstance(condition, Or)
            found = {holds(part, values) for part in parts}
            return deciding if deciding in found else None if None in found else not deciding
        case Not(operand):
            inner = holds(operand, values)
            return None if inner is None else not inner
        case Atom():
            try:
                return atom_holds(condition, values)
            except NoValueError:
                return None
    return None


def atom_holds(atom: Atom, values: Mapping[str, Any], call: Call | None = None) -> bool:
    """Whether an atom is true of values. Raises `NoValueError`."""
    value = evaluate(Compound(atom.predicate, atom.arguments), values, atom.coercion, call)
    return value is True


def evaluate(
    term: Term, values: Mapping[str, Any], coercion: Coercion, call: Call | None = None
) -> Any:
    """The value of a term. Raises `NoValueError`."""
    match term:
        case Constant(value):
            return value
        case Variable(name) if name in values:
            return values[name]
        case Symbol():
            return None if term == NULL else term
        case Compound(functor, arguments):
            inner = Coercion.NUMERIC if coercion is Coercion.TRUTH else coercion
            given = [evaluate(each, values, inner, call) for each in arguments]
            value = _apply(functor, given, coercion)
            if value is not NotImplemented:
                return value
            if call:
                return call(functor, given)
    raise NoValueError(f"{term_text(term).removeprefix('$')} has no value")


def _apply(functor: str, given: list[Any], coercion: Coercion) -> Any:
    match functor, given:
        case _ if functor == LIST:
            return given
        case _, [left, right] if functor in ORDERS:
            value = compare(functor, left, right, coercion)
            is_null = coercion is Coercion.STRICT and not value
            return None if is_null and not _is_comparable(functor, left, right) else value
        case "-", [operand]:
            return _arithmetic("-", 0, operand, coercion)
        case _, [left, right] if functor in _OPERATIONS:
            return _arithmetic(functor, left, right, coercion)
        case _ if not coercion:  # these names may be a model's own
            return NotImplemented
        case "number", [str(digits)] if _NUMERAL.fullmatch(digits):
            return Decimal(digits)
        case "empty", [operand]:
            return operand is None or operand in ("", [])
        case "in", [item, items]:
            return _is_member(item, items, coercion)
    return NotImplemented


def compare(comparison: str, left: Any, right: Any, coercion: Coercion) -> bool:
    """Whether two values compare so. Raises `NoValueError` where comparing them is an error."""
    if coercion is Coercion.TRUTH:
        left, right = bool(left), bool(right)
    elif coercion is Coercion.NUMERIC:
        left, right = _counted(left), _counted(right)
    elif coercion is Coercion.TEXT:  # Jakarta EL 4.0, 1.9.1 and 1.9.2
        if left is None or right is None:
            return ORDERS[comparison](0, 0) if left is right else comparison == "!="
        left, right = _like(left, right), _like(right, left)
    if coercion is Coercion.STRICT and not _is_comparable(comparison, left, right):
        return False
    if comparison in ("=", "!="):
        return _equal(left, right) == (comparison == "=")
    if not _is_comparable(comparison, left, right):
        raise NoValueError(f"{left!r} {comparison} {right!r} cannot be evaluated")
    if is_number(left) and type(left) is not type(right):
        left, right = exact(left), exact(right)
    return ORDERS[comparison](left, right)


def _is_comparable(comparison: str, left: Any, right: Any) -> bool:
    if is_number(left) and is_number(right):
        return True
    if comparison in ("=", "!="):
        return left is None or right is None or type(left) is type(right)
    return isinstance(left, str) and isinstance(right, str)


def _equal(left: Any, right: Any) -> bool:
    if type(left) is not type(right):
        return is_number(left) and is_number(right) and exact(left) == exact(right)
    if isinstance(left, list):
        return len(left) == len(right) and all(map(_equal, left, right))
    return bool(left == right)


def _counted(value: Any) -> Any:
    if isinstance(value, list):
        return [_counted(item) for item in value]
    return int(value) if isinstance(value, bool) else value


def _like(value: Any, other: Any) -> Any:
    """A value as the number or the truth value that the other is, if that is one."""
    if is_number(other) and not is_number(value):
        number = numeral_value(value or "0") if isinstance(value, str) else None
        if number is None:
            raise NoValueError(f"{value!r} is not a number")
        return number
    return value.lower() == "true" if isinstance(value, str) and isinstance(other, bool) else value


def _is_member(item: Any, items: Any, coercion: Coercion) -> bool | None:
    if isinstance(items, list):
        if coercion in (Coercion.NUMERIC, Coercion.TRUTH):
            item, items = _counted(item), _counted(items)
        return any(_equal(item, each) for each in items)
    if coercion is Coercion.STRICT:
        return None if items is None else _equal(item, items)
    if isinstance(item, str) and isinstance(items, str):
        return item in items
    raise NoValueError(f"{items!r} is not a list")


def _remainder(left: Any, right: Any) -> Any:
    """What is left of a division, with the sign of the dividend."""
    return abs(left) % abs(right) * (-1 if left < 0 else 1)


_OPERATIONS: Mapping[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv},
    **{"//": operator.floordiv, "%": operator.mod, "remainder": _remainder},
}


def _arithmetic(functor: str, left: Any, right: Any, coercion: Coercion) -> Any:
    """Where strict, this is in decimals, and what would be an error is null."""
    is_strict = coercion is Coercion.STRICT
    if coercion is Coercion.TEXT:  # Jakarta EL 4.0, 1.7
        left, right = (_like(0 if each is None else each, 0) for each in (left, right))
    elif functor == "+" and type(left) is type(right) and isinstance(left, str | list):
        return None if is_strict and isinstance(left, list) else left + right
    elif coercion in (Coercion.NUMERIC, Coercion.TRUTH):
        left, right = _counted(left), _counted(right)
    try:
        if not (is_number(left) and is_number(right)):
            raise ArithmeticError
        if is_strict or Decimal in (type(left), type(right)):
            with localcontext(_DECIMAL_128):
                return _OPERATIONS[functor](exact(left), exact(right))
        value = _OPERATIONS[functor](left, right)
        if not math.isfinite(value):
            raise ArithmeticError
    except ArithmeticError:
        if is_strict:
            return None
        raise NoValueError(f"{left!r} {functor} {right!r} cannot be evaluated") from None
    return value
