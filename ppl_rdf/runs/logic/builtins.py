"""The functions and predicates that need no declaration: SPARK's, and a few of FEEL's.

They work on Python values. A TypeError, ValueError, LookupError or ArithmeticError means that
the arguments do not suit.
"""

import operator
import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any

from ppl_rdf.model.terms import Compound, term_text
from ppl_rdf.runs.logic.values import from_python

UNSUITED = (TypeError, ValueError, LookupError, ArithmeticError, AttributeError)


def text(value: object) -> str:
    """A string as it is, and any other value as it is written."""
    return value if isinstance(value, str) else term_text(from_python(value))


def formatted(template: str, values: Iterable[object]) -> str:
    """The template with each `%s`, `%r`, `%d` or `%03d` replaced by the next value."""
    remaining = deque(values)

    def filled(directive: re.Match[str]) -> str:
        if directive[0] == "%%" or not remaining:
            return directive[0].replace("%%", "%")
        value = remaining.popleft()
        if directive[0] == "%r":
            return term_text(from_python(value))
        is_number = directive[0].endswith("d") and type(value) in (int, float)
        return directive[0] % value if is_number else text(value)

    return re.sub("%(?:[%sr]|[0-9]{0,3}d)", filled, template)


def _arithmetic(operation: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def apply(*numbers: Any) -> Any:
        if not all(type(each) in (int, float) for each in numbers):
            raise TypeError
        return reduce(operation, numbers)

    return apply


def _concat(*parts: Any) -> Any:
    if not all(isinstance(part, str | list) for part in parts):
        raise TypeError
    return reduce(operator.add, parts)


def _add(*parts: Any) -> Any:
    return (
        _concat(*parts) if isinstance(parts[0], str | list) else _arithmetic(operator.add)(*parts)
    )


def _subtract(first: Any, *others: Any) -> Any:
    return _arithmetic(operator.sub)(*((first, *others) if others else (0, first)))


def _distinct(items: list[Any]) -> list[Any]:
    return list({from_python(item): item for item in items}.values())


FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "+": _add,
    "-": _subtract,
    "*": _arithmetic(operator.mul),
    "/": _arithmetic(operator.truediv),
    "//": _arithmetic(operator.floordiv),
    "mod": _arithmetic(operator.mod),
    "%": _arithmetic(operator.mod),
    "min": min,
    "max": max,
    "concat": _concat,
    "length": len,
    "count": len,
    "index": lambda index, items: items[index],
    "sub": lambda items, start, end: items[start:end],
    "first": operator.itemgetter(0),
    "second": operator.itemgetter(1),
    "third": operator.itemgetter(2),
    "last": operator.itemgetter(-1),
    "rest": lambda items: items[1:],
    "sort": sorted,
    "makeList": lambda *items: list(items),
    "listify": lambda item: item if isinstance(item, list) else [item],
    "removeDuplicates": _distinct,
    "union": lambda one, other: _distinct(one + other),
    "intersection": lambda one, other: [item for item in one if item in other],
    "string": text,
    "formatString": formatted,
    "lowercase": str.lower,
    "uppercase": str.upper,
    "join": lambda items, between: between.join(map(text, items)),
    "split": str.split,
    "functorString": lambda structure: structure.functor,
    "args": lambda structure: list(structure.arguments),
    "@@": lambda functor, *items: Compound(text(functor), tuple(map(from_python, items))),
}

TESTS: Mapping[str, Callable[..., bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "Empty": lambda items: len(items) == 0,
    "empty": lambda items: items in ("", [], from_python(None)),
    "HasSubset": lambda superset, subset: all(item in superset for item in subset),
    "StringStartsWith": str.startswith,
    "StringEndsWith": str.endswith,
    "starts with": str.startswith,
    "ends with": str.endswith,
    "Contains": operator.contains,
    "contains": operator.contains,
    "IntBetween": lambda low, number, high: type(number) is int and low <= number < high,
    "Print": lambda *_: True,
}
"""Predicates that need values for all their arguments, unless they are also `GENERATORS`."""

GENERATORS: Mapping[str, tuple[str, Callable[..., Iterable[tuple[Any, ...]]]]] = {
    "Member": ("-+", zip),
    "in": ("-+", zip),
    "Index": ("--+", enumerate),
    "Length": ("+-", lambda items: [(len(items),)]),
    "Concat": ("++-", lambda one, other: [(_concat(one, other),)]),
    "IntBetween": ("+-+", lambda low, high: zip(range(low, high))),
}
"""Predicates that, given the arguments marked +, list the values of those marked -."""
