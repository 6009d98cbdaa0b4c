"""Conditions and effects, as trees that keep their source text."""

from collections.abc import Iterator, Sequence
from dataclasses import field
from enum import StrEnum

from ppl_rdf._util.frozen import value
from ppl_rdf.model.terms import Compound, Parameter, Term, term_text, term_variables


@value()
class _Worded:
    text: str = field(default="", compare=False, kw_only=True)


class Coercion(StrEnum):
    """How an atom treats values of unlike types. `model.comparisons` gives each its meaning."""

    NONE = ""  # they are unequal, and it is an error to order them
    STRICT = "strict"  # no comparison of them holds, not even `!=`, unless one is null
    TEXT = "text"  # a string becomes the number or truth value that it is compared with
    NUMERIC = "numeric"  # a truth value counts as 0 or 1
    TRUTH = "truth"  # each is a truth value: false if it is null, zero or empty


@value()
class Atom(_Worded):
    """A predicate on terms. Every language spells its comparisons as in `COMPARISONS`.

    In an effect an atom is made true, unless it changes a number: `(increase (cost) 1)`.
    A belief turns on the state of the world, even if it is named as a built-in is: `(in ?x ?y)`.
    """

    predicate: str
    arguments: tuple[Term, ...] = ()
    coercion: Coercion = field(default=Coercion.NONE, kw_only=True)
    is_belief: bool = field(default=False, compare=False, repr=False, kw_only=True)


def is_belief(predicate: str, arguments: Sequence[Term], language: str) -> bool:
    """Whether an atom of a language asks about the world. In planning, so does any function."""
    if language in ("hddl", "pddl"):
        return predicate not in COMPARISONS or Compound in map(type, arguments)
    return language == "spark" and predicate not in COMPARISONS


@value()
class And(_Worded):
    """A conjunction. With no operands it is true."""

    operands: tuple["Condition", ...] = ()


@value()
class Or(_Worded):
    """A disjunction. With no operands it is false."""

    operands: tuple["Condition", ...] = ()


@value()
class Not(_Worded):
    """A negation."""

    operand: "Condition"


@value()
class Exists(_Worded):
    """A condition that holds for some values of its variables."""

    variables: tuple[Parameter, ...]
    operand: "Condition"


@value()
class ForAll(_Worded):
    """A condition that holds for all values of its variables."""

    variables: tuple[Parameter, ...]
    operand: "Condition"


@value()
class When(_Worded):
    """An effect that takes place only if `test` held beforehand."""

    test: "Condition"
    effect: "Condition"


@value()
class Answer(_Worded):
    """A flow's label ("yes") under a gateway's question ("Approved?"), which may be empty."""

    question: str
    answer: str


@value()
class OpaqueCondition(_Worded):
    """A condition that could not be parsed. It can go either way."""

    source: str


@value()
class Chosen(_Worded):
    """That a branch or handler with no test of its own is taken. Derived, never read."""

    key: str


Condition = Atom | And | Or | Not | Exists | ForAll | When | Answer | OpaqueCondition | Chosen

TRUE = And()
FALSE = Or()
COMPARISONS = frozenset({"=", "!=", "<", "<=", ">", ">="})
_MAX_WORDING = 1000
_ELIDED = "…"


def operands(condition: Condition) -> tuple[Condition, ...]:
    """The conditions directly inside this one."""
    match condition:
        case And(parts) | Or(parts):
            return parts
        case Not(operand) | Exists(_, operand) | ForAll(_, operand):
            return (operand,)
        case When(test, effect):
            return (test, effect)
        case _:
            return ()


def truth(condition: Condition) -> bool | None:
    """The value of a condition that `(True)` and `(False)` settle, else None."""
    match condition:
        case And(parts) | Or(parts):
            deciding = isinstance(condition, Or)
            values = {truth(part) for part in parts}
            return deciding if deciding in values else None if None in values else not deciding
        case Not(operand):
            inner = truth(operand)
            return None if inner is None else not inner
        case _:
            return None


def condition_variables(condition: Condition) -> Iterator[str]:
    """The names of the variables that no quantifier binds, left to right, with repeats."""
    match condition:
        case Atom(_, arguments):
            for argument in arguments:
                yield from term_variables(argument)
        case Exists(bound, operand) | ForAll(bound, operand):
            local = {variable.name for variable in bound}
            yield from (name for name in condition_variables(operand) if name not in local)
        case _:
            for operand in operands(condition):
                yield from condition_variables(operand)


def condition_text(condition: Condition) -> str:
    """The source's wording, or else the condition in the notation of the paper's examples."""
    if condition.text:
        return condition.text
    parts = [condition_text(operand) for operand in operands(condition)]
    match condition:
        case Atom(predicate, arguments):
            parts = [predicate, *map(term_text, arguments)]
        case Answer(question, answer):
            return f"{question} = {answer}" if question else answer
        case OpaqueCondition(text) | Chosen(text):
            return text
        case And(()):
            parts = ["True"]
        case Or(()):
            parts = ["False"]
        case Exists(bound) | ForAll(bound):
            names = " ".join(f"${variable.name}" for variable in bound)
            parts = [type(condition).__name__.lower(), f"[{names}]", *parts]
        case _:
            parts = [type(condition).__name__.lower(), *parts]
    return f"({' '.join(parts)})"


def negation(condition: Condition) -> Condition:
    """The opposite of a condition, worded in the notation that it has."""
    text = condition_text(condition)
    return Not(condition, text=f"(not {text})" if _is_prefix(text) else f"not ({text})")


def conjunction(parts: Sequence[Condition]) -> Condition:
    """The condition that all parts hold, with a wording of bounded length."""
    return parts[0] if len(parts) == 1 else And(tuple(parts), text=_join("and", parts))


def disjunction(parts: Sequence[Condition]) -> Condition:
    """The condition that some part holds, with a wording of bounded length."""
    return parts[0] if len(parts) == 1 else Or(tuple(parts), text=_join("or", parts))


def _join(word: str, parts: Sequence[Condition]) -> str:
    """The wording of joined parts: in the paper's prefix notation if all have it, else in words.

    Joined conditions share their parts, so they can be far larger as text than as trees.
    """
    if not parts:
        return "(True)" if word == "and" else "(False)"
    texts = [condition_text(part) for part in parts]
    prefix = all(map(_is_prefix, texts))
    if not prefix:
        texts = [
            f"({text})" if isinstance(part, And | Or) and not _is_prefix(text) else text
            for part, text in zip(parts, texts, strict=True)
        ]
    kept: list[str] = []
    room = _MAX_WORDING
    for text in reversed(texts):  # the last test passed says most about a way
        room -= len(text) + len(word)
        if room < 0:
            kept.append(_ELIDED)
            break
        kept.append(text)
    kept.reverse()
    return f"({word} {' '.join(kept)})" if prefix else f" {word} ".join(kept)


def _is_prefix(text: str) -> bool:
    """Whether a text is one bracketed form, and not `(a) and (b)`."""
    return text[:1] == "(" and text[-1] == ")" and ") and " not in text and ") or " not in text
