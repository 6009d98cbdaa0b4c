"""Terms as conditions, for the languages in which a test is true or false and never null."""

from ppl_rdf.languages.expressions.syntax import YES, check_size
from ppl_rdf.model.conditions import (
    COMPARISONS,
    FALSE,
    TRUE,
    And,
    Atom,
    Coercion,
    Condition,
    Not,
    Or,
)
from ppl_rdf.model.terms import Compound, Constant, Term, Variable

SAME = "same"
"""The function that is true of equal values of one type."""
AS_TRUE = "as true"
"""The function that is true of two values that are both true, or both false, as truth values."""


def condition(term: Term, comparing: Coercion, testing: Coercion) -> Condition:
    """The condition that a term is true, given the coercions of comparisons and of bare values."""

    def tree(part: Term) -> Condition:
        match part:
            case Constant(bool(value)):
                return TRUE if value else FALSE
            case Compound("not", (operand,)):
                return Not(tree(operand))
            case Compound("and", parts):
                return And(tuple(map(tree, parts)))
            case Compound("or", parts):
                return Or(tuple(map(tree, parts)))
            case Compound("if", (test, then, otherwise)):
                passes = tree(test)
                return Or((And((passes, tree(then))), And((Not(passes), tree(otherwise)))))
            case Compound(functor, (_, _) as pair) if functor in (SAME, AS_TRUE):
                return Atom(
                    "=", pair, coercion=Coercion.NONE if functor == SAME else Coercion.TRUTH
                )
            case Compound(functor, arguments) if functor in (*COMPARISONS, "in", "empty"):
                return Atom(functor, arguments, coercion=comparing)
            case Compound(functor, arguments) if _is_call(functor) and testing is comparing:
                return Atom(functor, arguments, coercion=comparing)
        return Atom("=", (part, YES), coercion=testing)

    whole = tree(term)
    check_size(whole)
    return whole


def _is_call(functor: str) -> bool:
    return functor[:1].isalpha() and functor != "index"


def method(owner: Term, name: str, arguments: tuple[Term, ...]) -> Term:
    """A call of a method, which on a variable is a function with a dotted name."""
    if isinstance(owner, Variable):
        return Compound(f"{owner.name}.{name}", arguments)
    return Compound(f".{name}", (owner, *arguments))
