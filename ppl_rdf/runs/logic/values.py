"""Terms as the values of a run: to and from Python, compared, and bounded in size."""

import math
from typing import Any

from ppl_rdf.model.io import MAX_NESTING
from ppl_rdf.model.terms import LIST, Compound, Constant, Symbol, Term, Variable, Verbatim

MAX_VALUE_SIZE = 1_000_000
"""The most parts and characters in one value, so that a loop cannot double it for ever."""
MAX_INTEGER_BITS = 1024


class UndecidedError(Exception):
    """Something that a run cannot evaluate, with the cause. The step that needs it waits."""


def from_python(value: object, depth: int = 0) -> Term:
    """A term for a string, number, truth value, None or list. A term stays as it is."""
    match value:
        case Symbol() | Constant() | Compound() | Verbatim() | Variable():
            return value
        case float() if not math.isfinite(value):
            raise UndecidedError("a number is not finite")
        case int() if value.bit_length() > MAX_INTEGER_BITS:
            raise UndecidedError(f"a number has over {MAX_INTEGER_BITS} bits")
        case str() | int() | float():
            return Constant(value)
        case None:
            return Symbol("null")
        case list() | tuple() if depth <= MAX_NESTING:
            return Compound(LIST, tuple(from_python(each, depth + 1) for each in value))
    raise UndecidedError(f"a {type(value).__name__} is not a string, number, truth value or list")


def to_python(term: Term) -> Any:
    """A constant's value or a list of such. Other terms stay as they are."""
    match term:
        case Constant(value):
            return value
        case Compound(functor, items) if functor == LIST:
            return [to_python(item) for item in items]
        case _:
            return term


def same(one: Term, other: Term) -> bool:
    """Whether two values are equal. Unlike in Python, true is not 1."""
    if isinstance(one, Constant) and isinstance(other, Constant):
        alike = isinstance(one.value, bool) == isinstance(other.value, bool)
        return alike and one.value == other.value
    if isinstance(one, Compound) and isinstance(other, Compound):
        return one == other and all(map(same, one.arguments, other.arguments))
    return one == other


def bounded(term: Term) -> Term:
    """The value itself, if it is within the limits of size and nesting."""
    room, level = MAX_VALUE_SIZE, [term]
    for _ in range(MAX_NESTING):
        texts = (t.value for t in level if isinstance(t, Constant) and isinstance(t.value, str))
        compounds = [each for each in level if isinstance(each, Compound)]
        room -= sum(map(len, texts)) + sum(len(each.arguments) for each in compounds)
        if room < 0:
            raise UndecidedError(f"a value has over {MAX_VALUE_SIZE:,} parts and characters")
        if not compounds:
            return term
        level = [item for each in compounds for item in each.arguments]
    raise UndecidedError(f"a value nests more than {MAX_NESTING} deep")
