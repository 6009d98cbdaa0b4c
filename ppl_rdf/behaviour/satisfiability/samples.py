"""A value from each class of values that some constraints tell apart.

A subject is taken to be set, and of the types that it is compared with.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from decimal import MAX_PREC, Context, Decimal
from itertools import combinations, count, islice, pairwise
from typing import Any

from ppl_rdf.behaviour.satisfiability.constraints import Constraint
from ppl_rdf.model.comparisons import exact, holds, is_number, numeral_value
from ppl_rdf.model.conditions import Coercion
from ppl_rdf.model.terms import Symbol

_EXACT = Context(prec=MAX_PREC)
_OTHER = "other"


class Samples:
    """The sample values of a subject: numbers in order, strings in order, then the rest.

    Sets of them are bit sets. `spread` is how many subjects are compared with each other, and so
    how many values are needed between two bounds.
    """

    def __init__(
        self, constraints: Sequence[Constraint], spread: int, nullable: bool, counts: bool
    ) -> None:
        bounds = _bounds(constraints)
        numbers = sorted({exact(each) for each in bounds if is_number(each)})
        self.numbers = [each for each in _numbers(numbers, spread) if not counts or _counts(each)]
        self.strings = _strings(constraints, bounds, spread, self.numbers)
        rest: list[Any] = [False, True] if any(isinstance(each, bool) for each in bounds) else []
        if symbols := list(dict.fromkeys(each for each in bounds if isinstance(each, Symbol))):
            rest += [*symbols, *map(Symbol, _unused({each.name for each in symbols}, spread))]
        rest += _lists(constraints, bounds, spread)
        self.values = [*map(_plain, self.numbers), *self.strings, *rest, *[None] * nullable]
        self.all = (1 << len(self.values)) - 1
        self.null = nullable << len(self.values) - 1
        self.whole = sum(1 << n for n, each in enumerate(self.numbers) if each == int(each))
        self.fractions = _span(0, len(self.numbers)) & ~self.whole
        self._negative = _span(0, bisect_left(self.numbers, 0))

    def passing(self, constraint: Constraint, name: str, others: dict[str, Any]) -> int:
        """The samples for which a constraint is true, where its other subject has a value."""
        found = 0
        for start, end in pairwise(self._classes(constraint)):
            if start < end and holds(constraint.atom, {**others, name: self.values[start]}):
                found |= _span(start, end)
        return found

    def _classes(self, constraint: Constraint) -> list[int]:
        """Where each stretch of samples starts that a constraint treats alike, and the end."""
        bound = constraint.bounds[0] if constraint.bounds else None
        runs = [self._run(bound)]
        if isinstance(bound, str):  # it may be coerced to a number
            runs.insert(0, self._run(numeral_value(bound) or 0))
        starts = [start for run in runs if run for start in run] or [0]
        return [*starts, *range(starts[-1] + 1, len(self.values) + 1)]

    def _run(self, bound: Any) -> tuple[int, int, int, int] | None:
        """Where the samples of a bound's type start, reach it, pass it and end."""
        run: Sequence[Any]
        if is_number(bound):
            start, run, bound = 0, self.numbers, exact(bound)
        elif isinstance(bound, str):
            start, run = len(self.numbers), self.strings
        else:
            return None
        low, high = bisect_left(run, bound), bisect_right(run, bound)
        return start, start + low, start + high, start + len(run)

    def named(self, constraint: Constraint) -> int:
        """The samples that a constraint speaks of: its string, whole numbers, or truth values."""
        bound = constraint.bounds[0] if constraint.bounds else None
        if constraint.members or isinstance(bound, list):
            return sum(1 << n for n, each in enumerate(self.values) if isinstance(each, list))
        if bound is None or constraint.atom.coercion is Coercion.TRUTH:
            return 0
        if is_number(bound):
            low = bisect_left(self.numbers, math.floor(bound))
            return self.whole | _span(low, bisect_left(self.numbers, math.ceil(bound)))
        if run := self._run(bound):
            return _span(run[1], run[2])
        if isinstance(bound, bool):
            return 3 << len(self.numbers) + len(self.strings)
        return 1 << self.values.index(bound)

    def example(self, samples: int) -> Any:
        """The plainest value of a set."""
        for unwanted in (self.null, self.fractions, self._negative):
            samples = samples & ~unwanted or samples
        return self.values[(samples & -samples).bit_length() - 1]


def _span(start: int, end: int) -> int:
    return (1 << end) - (1 << start)


def _counts(number: Decimal) -> bool:
    return number >= 0 and number == int(number)


def _plain(number: Decimal) -> int | float | Decimal:
    if number == int(number):
        return int(number)
    return float(number) if exact(float(number)) == number else number


def _bounds(constraints: Sequence[Constraint]) -> list[Any]:
    """The values that the constraints name, and those at which a coercion changes its result."""
    by_truth = [each for each in constraints if each.atom.coercion is Coercion.TRUTH]
    typed = [each for each in constraints if each.atom.coercion is not Coercion.TRUTH]
    bounds = [bound for each in typed for bound in each.bounds if bound is not None]
    has_numbers = any(map(is_number, bounds))
    texts = [each for each in bounds if isinstance(each, str)]
    has_truths = any(isinstance(each, bool) for each in bounds)
    coercions = {each.atom.coercion for each in constraints}
    tests_empty = any(each.atom.predicate == "empty" for each in constraints)
    if not (bounds or any(each.members for each in constraints)):
        is_ordered = any(each.orders for each in constraints)
        return [""] if tests_empty else [0] if is_ordered or not by_truth else [True]
    if has_numbers:
        bounds += [0] * bool(by_truth) + [0, 1] * (has_truths and Coercion.NUMERIC in coercions)
    if texts and (by_truth or tests_empty):
        bounds.append("")
    if texts and Coercion.TEXT in coercions:
        if has_numbers:
            bounds += [numeral_value(text or "0") for text in texts]
        bounds += ["true"] * has_truths
    return bounds


def _numbers(bounds: list[Decimal], spread: int) -> Iterator[Decimal]:
    """The bounds, with numbers around and between them: whole ones where there is room."""
    if not bounds:
        return
    yield from (Decimal(math.ceil(bounds[0]) - n) for n in range(spread, 0, -1))
    for low, high in pairwise(bounds):
        first = math.floor(low) + 1
        inner = set(map(Decimal, range(first, min(first + spread, math.ceil(high)))))
        above = high
        while len(inner) < spread:
            inner.add(above := _EXACT.multiply(_EXACT.add(low, above), Decimal("0.5")))
        yield from (low, *sorted(inner))
    yield bounds[-1]
    yield from (Decimal(math.floor(bounds[-1]) + n) for n in range(1, spread + 1))


def _unused(taken: set[str], wanted: int) -> Iterator[str]:
    names = (f"{_OTHER}{n}" if n > 1 else _OTHER for n in count(1))
    return islice((name for name in names if name not in taken), wanted)


def _strings(
    constraints: Sequence[Constraint], bounds: list[Any], spread: int, numbers: list[Decimal]
) -> list[str]:
    texts = {each for each in bounds if isinstance(each, str)}
    if not texts:
        return []
    if any(each.atom.coercion is Coercion.TEXT for each in constraints):
        spelt = {str(_plain(number)) for number in numbers}
        # '01' is the number that '1' is, and another string.
        texts |= spelt | {re.sub(r"^-?", r"\g<0>0", each) for each in spelt & texts}
    if not any(each.orders for each in constraints):
        return sorted([*texts, *_unused(texts, spread)])
    ordered = sorted({"", *texts})
    for low, high in zip(ordered, [*ordered[1:], None], strict=True):
        letter = "a" if high is None or low + "a" * spread < high else "\0"
        texts.update(low + letter * n for n in range(spread + 1))
    return sorted(texts)


def sought(constraints: Sequence[Constraint]) -> list[Any]:
    """The distinct values that the constraints seek in a list."""
    return list({repr(item): item for each in constraints for item in each.members}.values())


def _lists(constraints: Sequence[Constraint], bounds: list[Any], spread: int) -> list[list[Any]]:
    """The lists that are named, and one for each set of the members that are sought."""
    named = list({repr(each): each for each in bounds if isinstance(each, list)}.values())
    members = sought(constraints)
    if not (named or members):
        return []
    subsets = [list(s) for n in range(len(members) + 1) for s in combinations(members, n)]
    taken = {item for each in (members, *named) for item in each if isinstance(item, str)}
    padded = [[*each, other] for each in subsets for other in _unused(taken, spread)]
    return [*subsets, *named, *padded]
