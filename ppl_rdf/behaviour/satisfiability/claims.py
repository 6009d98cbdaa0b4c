"""What a condition speaks of: its comparisons, in a normal form."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ppl_rdf.model.conditions import And, Answer, Atom, Condition, Not, Or
from ppl_rdf.model.names import fold
from ppl_rdf.model.terms import LIST, NULL, Compound, Constant, Symbol, Term

MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Claim(NamedTuple):
    """That a subject compares so with a value. A plain atom is a call that is true."""

    subject: Hashable
    comparison: str
    value: Hashable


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
        case Atom(comparison, (left, right)) if comparison in MIRRORED:
            return _compared(left, comparison, right)
        case Atom("empty", (subject,)) if condition.coercion:
            return Claim(subject, "=", NULL)
        case Atom(predicate, arguments):
            return _compared(Compound(predicate, arguments), "=", Constant(True))
        case _:
            return Claim(condition, "=", "true")


def _compared(left: Term, comparison: str, right: Term) -> Claim:
    if _is_constant(left) == _is_constant(right):
        swap = repr(left) > repr(right)
    else:
        swap = _is_constant(left)
    if swap:
        left, comparison, right = right, MIRRORED[comparison], left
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
