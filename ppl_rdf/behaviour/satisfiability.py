"""Deciding conditions under assumptions: a price over 3000 is over 2000.

A condition is settled when the assumptions leave it, or its negation, no way to be true. That
is decided for comparisons of a term with constants, for comparisons of two terms, and for plain
atoms and answers. All else can go either way.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from math import inf
from numbers import Real
from operator import eq, ge, gt, le, lt, ne
from typing import NamedTuple

from ppl_rdf.model.conditions import And, Answer, Atom, Condition, Not, Or, truth
from ppl_rdf.model.names import fold
from ppl_rdf.model.terms import LIST, Compound, Constant, Symbol, Term

_MAX_CASES = 10_000  # beyond this many, a condition is left open
_MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_ORDERS = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


class Claim(NamedTuple):
    """That a subject compares so with a value. A plain atom is its own subject, equal to "true"."""

    subject: Hashable
    comparison: str
    value: Hashable

    def holds_of(self, value: Hashable) -> bool:
        if isinstance(value, Real) and isinstance(self.value, Real):
            return bool(_ORDERS[self.comparison](value, self.value))
        return (self.comparison == "=") == (value == self.value) and self.comparison in ("=", "!=")


def decide(assumed: Sequence[Condition], condition: Condition) -> bool | None:
    """Whether the assumptions make a condition true, false, or neither."""
    value = truth(condition)
    if value is not None:
        return value
    if not satisfiable([*assumed, condition]):
        return False
    return None if satisfiable([*assumed, Not(condition)]) else True


def satisfiable(conditions: Sequence[Condition]) -> bool:
    """Whether the conditions might all hold, as far as we can tell."""
    cases: list[tuple[list[tuple[Condition, bool]], list[tuple[Claim, bool]]]]
    cases = [([(condition, True) for condition in conditions], [])]
    for _ in range(_MAX_CASES):
        if not cases:
            return False
        pending, made = cases.pop()
        while pending:
            condition, wanted = pending.pop()
            match condition:
                case Not(operand):
                    pending.append((operand, not wanted))
                case And(parts) | Or(parts) if isinstance(condition, And) == wanted:
                    pending += [(part, wanted) for part in parts]
                case And(parts) | Or(parts):
                    cases += [([*pending, (part, wanted)], list(made)) for part in parts]
                    break
                case _:
                    made.append((claim(condition), wanted))
        else:
            if _consistent(made):
                return True
    return True


def claims(condition: Condition) -> Iterator[Claim]:
    """What a condition says, with its `and`, `or` and `not` taken away."""
    return map(claim, leaves(condition))


def leaves(condition: Condition) -> Iterator[Condition]:
    """The conditions that `and`, `or` and `not` join."""
    match condition:
        case And(parts) | Or(parts):
            for part in parts:
                yield from leaves(part)
        case Not(operand):
            yield from leaves(operand)
        case _:
            yield condition


def claim(condition: Condition) -> Claim:
    """A condition with no connectives, as a comparison in normal form."""
    match condition:
        case Answer(question, answer):
            return Claim((fold(question).rstrip("? "), fold(answer)), "=", "true")
        case Atom(comparison, (left, right)) if comparison in _MIRRORED:
            return _compared(left, comparison, right)
        case _:
            return Claim(condition, "=", "true")


def _compared(left: Term, comparison: str, right: Term) -> Claim:
    if _is_constant(left) == _is_constant(right):
        swap = repr(left) > repr(right)
    else:
        swap = _is_constant(left)
    if swap:
        left, comparison, right = right, _MIRRORED[comparison], left
    match right:
        case Constant(bool(value)) if comparison in ("=", "!="):
            return Claim(left, "=" if value == (comparison == "=") else "!=", ("true",))
        case Constant(int(number) | float(number)):
            return Claim(left, comparison, number)
        case _ if _is_constant(right) and comparison in ("=", "!="):
            return Claim(left, comparison, right)
        case _:
            return Claim((left, right), comparison, 0)  # their difference


def _is_constant(term: Term) -> bool:
    if isinstance(term, Compound):
        return term.functor == LIST and all(map(_is_constant, term.arguments))
    return isinstance(term, Constant | Symbol)


def _consistent(made: Sequence[tuple[Claim, bool]]) -> bool:
    by_subject = defaultdict(list)
    for each, wanted in made:
        by_subject[each.subject].append((each, wanted))
    return all(
        any(
            all(each.holds_of(value) == wanted for each, wanted in about)
            for value in _samples([each for each, _ in about])
        )
        for about in by_subject.values()
    )


def _samples(about: Sequence[Claim]) -> Iterator[Hashable]:
    """A value from each range that the claims tell apart."""
    from fractions import Fraction

    given = (each.value for each in about if isinstance(each.value, int | float))
    numbers = sorted({Fraction(number) for number in given if abs(number) < inf})
    yield from (each.value for each in about)
    yield from (-inf, inf, *((low + high) / 2 for low, high in pairwise(numbers)))
