"""A table as geometry: each input's values fall into classes, and each row is a box of them.

The values of a class pass the same cells. A set of classes, or of rows, is the bits of an int.
"""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf.decisions.expressions import constant
from ppl_rdf.decisions.operators import ORDERINGS
from ppl_rdf.decisions.syntax import ANYTHING, SUBJECT, OpaqueError, Syntax, substituted
from ppl_rdf.decisions.values import WHOLE_TYPES, Months, Value, type_of
from ppl_rdf.model.conditions import COMPARISONS
from ppl_rdf.model.decisions import DataItem, DecisionTable, Dialect, Expression
from ppl_rdf.model.names import unused
from ppl_rdf.model.terms import Compound, Term, Variable

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
_TICKS: dict[type, timedelta] = {
    date: timedelta(days=1),
    datetime: timedelta(seconds=1),
    timedelta: timedelta(seconds=1),
}


class Comparison(NamedTuple):
    """The input, compared with a constant."""

    sign: str
    value: Value


class Connective(NamedTuple):
    """`and`, `or` or `not` of some tests."""

    word: str
    parts: tuple["Comparison | Connective", ...]


Test = Comparison | Connective


def simple_test(term: Term, dialect: str) -> Test:
    """A cell's term as comparisons of its input with constants. Else raises `OpaqueError`."""
    match term:
        case Compound("and" | "or" | "not" as word, parts):
            return Connective(word, tuple(simple_test(part, dialect) for part in parts))
        case Compound(sign, (left, right)) if sign in COMPARISONS and SUBJECT in (left, right):
            sign, other = (sign, right) if left == SUBJECT else (_MIRRORED[sign], left)
            value = constant(other, dialect)
            is_equality = sign not in ORDERINGS and isinstance(value, str | bool | None)
            is_zoned = isinstance(value, datetime) and value.tzinfo
            if is_equality or (type(value) in (Decimal, Months, *_TICKS) and not is_zoned):
                return Comparison(sign, value)
        case Compound("in", (item, Compound("[]", items))) if item == SUBJECT:
            equalities = (Compound("=", (item, each)) for each in items)
            return simple_test(Compound("or", tuple(equalities)), dialect)
        case Compound("in", (item, other)) if item == SUBJECT and dialect == Dialect.FEEL:
            return simple_test(Compound("=", (item, other)), dialect)
    if term != ANYTHING:
        raise OpaqueError("it is no comparison of its input with constants")
    return Connective("and", ())


def _constants(test: Test) -> Iterator[Value]:
    if isinstance(test, Comparison):
        yield test.value
    else:
        for part in test.parts:
            yield from _constants(part)


class Axis:
    """The classes of one input's values, with a sample of each. Null's is the last."""

    def __init__(self, name: str, tests: Iterable[Test], item: DataItem) -> None:
        self.name = name
        by_type: dict[str, set[Value]] = {}
        for value in (value for test in tests for value in _constants(test)):
            by_type.setdefault(type_of(value), set()).add(value)
        self.tests_null = by_type.pop("null", None) is not None
        self.is_mixed = len(by_type) > 1
        self.samples: list[Value] = []
        self.fractions = 0  # the classes with no whole number, between whole bounds
        self.unlisted = 0  # the class of the strings that no cell names
        self._blocks: dict[str, int] = {}
        self._places: dict[tuple[str, Value], int] = {}
        for kind, values in sorted(by_type.items()):
            start = len(self.samples)
            self._add(sorted(values), is_whole=item.type in WHOLE_TYPES)
            self._blocks[kind] = (1 << len(self.samples)) - (1 << start)
            self._places |= {(kind, v): at for at, v in enumerate(self.samples[start:], start)}
        self.is_tested = bool(by_type) or self.tests_null
        self.samples = self.samples or ["anything"]
        self.null = 1 << len(self.samples)
        self.samples.append(None)
        self.everything = (self.null << 1) - 1
        self.allowed = self.everything

    def _add(self, values: list[Value], *, is_whole: bool) -> None:
        if isinstance(values[0], bool):
            self.samples += (False, True)
        elif isinstance(values[0], str):
            self.unlisted = 1 << (len(self.samples) + len(values))
            self.samples += (*values, unused("other", values))
        else:
            for low, high in pairwise([None, *values, None]):
                if (sample := _between(low, high)) is not None:
                    is_fraction = isinstance(sample, Decimal) and not _is_whole(sample)
                    if is_fraction and _is_whole(low) and _is_whole(high) and not is_whole:
                        self.fractions |= 1 << len(self.samples)
                    self.samples += [] if is_fraction and is_whole else [sample]
                self.samples += [] if high is None else [high]

    def passing(self, test: Test, dialect: str) -> int:
        """The classes that pass a test. Raises `OpaqueError` where its dialect would coerce."""
        if self.is_mixed and dialect != Dialect.FEEL and any(True for _ in _constants(test)):
            raise OpaqueError("its column has values of several types")
        return self._truth(test, dialect)[0]

    def _truth(self, test: Test, dialect: str) -> tuple[int, int]:
        """The classes for which a test is true, and those for which it is false."""
        if isinstance(test, Connective):
            truths = [self._truth(part, dialect) for part in test.parts]
            if test.word == "not":
                return truths[0][::-1]
            side = test.word == "or"
            in_all = reduce(operator.and_, (each[side] for each in truths), self.everything)
            in_any = reduce(operator.or_, (each[not side] for each in truths), 0)
            return (in_any, in_all) if side else (in_all, in_any)
        sign, value = test
        if value is None:
            equal, comparable = self.null, self.everything
        else:
            kind = type_of(value)
            equal, comparable = 1 << self._places[kind, value], self._blocks[kind] | self.null
        if sign not in ORDERINGS:
            return (equal, comparable ^ equal) if sign == "=" else (comparable ^ equal, equal)
        block = comparable ^ self.null
        below = block & (equal - 1)
        true = (below if "<" in sign else block ^ below ^ equal) | (equal if "=" in sign else 0)
        return true, (block if dialect == Dialect.FEEL else comparable) ^ true


def _is_whole(number: Value) -> bool:
    return bool(number == number.to_integral_value())


def _between(low: Value, high: Value) -> Value:
    """A plain value strictly between two, of which one may be None; or None if there is none."""
    bound = high if low is None else low
    if isinstance(bound, Decimal):
        whole = Decimal(math.ceil(high) - 1 if low is None else math.floor(low) + 1)
        return whole if high is None or whole < high else (low + high) / 2
    if isinstance(bound, Months):
        sample: Value = Months(bound.count + (-1 if low is None else 1))
    else:
        tick = _TICKS[type(bound)]
        if low is not None and high is not None and type(bound) is not date:
            tick = min(tick, (high - low) / 2)
        try:
            sample = bound - tick if low is None else bound + tick
        except OverflowError:
            return None
    return sample if sample != bound and (high is None or sample < high) else None


class RowIndex:
    """For one axis, the rows that match some, or all, of a set of classes."""

    def __init__(self, masks: Sequence[int], size: int) -> None:
        by_mask: dict[int, int] = {}
        for row, mask in enumerate(masks):
            by_mask[mask] = by_mask.get(mask, 0) | 1 << row
        flips = [0] * (size + 1)
        for mask, rows in by_mask.items():
            for edge in members(mask ^ mask << 1):
                flips[edge] ^= rows
        self.at: list[int] = []  # the rows that match each class
        for flip in flips[:size]:
            self.at.append(flip ^ (self.at[-1] if self.at else 0))
        self.meeting = _range_fold(self.at, operator.or_, 0)
        self.holding = _range_fold(self.at, operator.and_, (1 << len(masks)) - 1)


def _range_fold(
    leaves: list[int], combine: Callable[[int, int], int], unit: int
) -> Callable[[int], int]:
    """What combines the leaves in a set, a run at a time, by a segment tree."""
    size = len(leaves)
    tree = [unit] * size + leaves
    for node in range(size - 1, 0, -1):
        tree[node] = combine(tree[2 * node], tree[2 * node + 1])

    @lru_cache(maxsize=4096)
    def fold(mask: int) -> int:
        total, edges = unit, members(mask ^ mask << 1)
        for start, stop in zip(edges, edges, strict=True):
            low, high = start + size, stop + size
            while low < high:
                total = combine(total, tree[low]) if low & 1 else total
                total = combine(total, tree[high - 1]) if high & 1 else total
                low, high = (low + 1) >> 1, high >> 1
        return total

    return fold


class Regions:
    """The box of each row. Columns with one input share an axis.

    A cell that is no `simple_test` is taken to pass everything, and puts its row in `unsure`.
    `items` say what is declared of each column.
    """

    def __init__(self, table: DecisionTable, syntax: Syntax, items: Sequence[DataItem]) -> None:
        self._table, self._syntax = table, syntax
        self.unsure = 0
        self.rows = (1 << len(table.rows)) - 1
        self.inputs: list[Term | None] = []  # of each axis; None if opaque
        self.axes: list[Axis] = []
        places: dict[Term | Expression, list[int]] = {}
        for place, column in enumerate(table.inputs):
            expression = column.expression or Expression("")
            try:
                places.setdefault(syntax.value(expression), []).append(place)
            except OpaqueError:
                places.setdefault(expression, []).append(place)
        self._masks = [self._add_axis(key, each, items) for key, each in places.items()]
        self.boxes: list[tuple[int, ...]] = (
            [*zip(*self._masks, strict=True)] if self._masks else [()] * len(table.rows)
        )

    def _add_axis(
        self, key: Term | Expression, places: list[int], items: Sequence[DataItem]
    ) -> list[int]:
        table = self._table
        tests = {
            (place, cell): self._test(cell, table.inputs[place].item.name)
            for place in places
            for cell in {row.tests[place] for row in table.rows}
        }
        declared = [self._test(Expression(items[place].allowed), "") for place in places]
        heading = table.inputs[places[0]]
        name = (heading.expression and heading.expression.text) or heading.label
        axis = Axis(name, filter(None, (*tests.values(), *declared)), items[places[0]])
        for test in filter(None, declared):
            axis.allowed &= axis.passing(test, Dialect.FEEL) | axis.null
        self.axes.append(axis)
        self.inputs.append(None if isinstance(key, Expression) or None in declared else key)
        passing: dict[tuple[int, Expression], int] = {}
        for (place, cell), each in tests.items():
            try:
                passing |= {(place, cell): axis.passing(each, cell.dialect)} if each else {}
            except OpaqueError:
                continue
        masks = [axis.everything] * len(table.rows)
        for place in places:
            for number, row in enumerate(table.rows):
                if (mask := passing.get((place, row.tests[place]))) is None:
                    self.unsure |= 1 << number
                else:
                    masks[number] &= mask
        return masks

    def _test(self, cell: Expression, alias: str) -> Test | None:
        try:
            term = self._syntax.test(cell)
            return simple_test(substituted(term, {alias: SUBJECT}) if alias else term, cell.dialect)
        except OpaqueError:
            return None

    @cached_property
    def indexes(self) -> list[RowIndex]:
        return [RowIndex(m, len(a.samples)) for m, a in zip(self._masks, self.axes, strict=True)]

    def meeting(self, box: Sequence[int]) -> int:
        """The rows whose boxes share a point with this one."""
        rows = self.rows
        for index, mask in zip(self.indexes, box, strict=True):
            rows &= index.meeting(mask)
        return rows

    def holding(self, box: Sequence[int]) -> int:
        """The rows whose boxes hold all of this one."""
        rows = self.rows
        for index, mask in zip(self.indexes, box, strict=True):
            rows &= index.holding(mask)
        return rows

    def variables(self) -> list[str] | None:
        """The variable of each axis, if each is one, and none is a part of another."""
        names = [each.name for each in self.inputs if isinstance(each, Variable)]
        nests = any(one.startswith(f"{other}.") for one in names for other in names)
        return names if len(names) == len(self.inputs) and not nests else None
