"""What a condition with no connectives asks, and of which subjects.

A subject is a variable, or a stand-in for what is not looked into: a label, a call, a product.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

from ppl_rdf.behaviour.satisfiability.claims import MIRRORED, claim
from ppl_rdf.model.comparisons import NoValueError, evaluate, holds, is_number
from ppl_rdf.model.conditions import (
    Answer,
    Atom,
    Chosen,
    Coercion,
    Condition,
    condition_variables,
)
from ppl_rdf.model.terms import Compound, Constant, Term, Variable, term_variables

_STAND_IN = Variable("_")
_YES = Constant(True)


class Constraint(NamedTuple):
    """An atom on at most two subjects, with the values at which its truth can change."""

    atom: Atom
    subjects: dict[str, Hashable]  # by their names in the atom
    bounds: tuple[Any, ...] = ()
    is_opaque: bool = False  # the source may not let its stand-in have every value
    members: tuple[Any, ...] = ()  # what it seeks in a list

    @property
    def orders(self) -> bool:
        return self.atom.predicate in ("<", "<=", ">", ">=")


def constraint(leaf: Condition) -> Constraint:
    """The most exact constraint that a leaf makes."""
    if not isinstance(leaf, Atom):
        return rough(leaf)
    names = {name: Variable(name) for name in condition_variables(leaf)}
    subjects: dict[str, Hashable] = dict(names)
    if not names and holds(leaf, {}) is not None:
        return Constraint(leaf, {})
    match _comparison(leaf):
        case "=", Compound("empty", (Variable(),)), Constant(True) if leaf.coercion:
            return Constraint(leaf, subjects, (None,))
        case "=", Compound("in", (item, Variable())), Constant(bool()) if leaf.coercion:
            if sought := _constant(item, leaf.coercion):
                return Constraint(leaf, subjects, members=sought)
        case _, Variable(), Variable():
            return Constraint(leaf, subjects)
        case comparison, Variable() as left, right if bound := _constant(right, leaf.coercion):
            if comparison in ("=", "!=") or is_number(bound[0]) or isinstance(bound[0], str):
                atom = Atom(comparison, (left, right), coercion=leaf.coercion)
                return Constraint(atom, subjects, bound)
        case _, left, right if len(names) == 1 and leaf.coercion is not Coercion.TRUTH:
            from ppl_rdf.behaviour.satisfiability.linear import linear_root

            if (root := linear_root(left, right, leaf.coercion)) is not None:
                return Constraint(leaf, subjects, (root,))
    return rough(leaf)


def rough(leaf: Condition) -> Constraint:
    """A leaf as a constraint on one stand-in, which is taken to be free of all other subjects."""
    if not isinstance(leaf, Atom):
        is_free = isinstance(leaf, Answer | Chosen)
        return _on(claim(leaf).subject, Atom("=", (_STAND_IN, _YES)), True, not is_free)
    comparison, left, right = _comparison(leaf)
    bound = _constant(right, leaf.coercion)
    if bound and (comparison in ("=", "!=") or is_number(bound[0]) or isinstance(bound[0], str)):
        is_belief = leaf.predicate not in MIRRORED and not leaf.coercion
        atom = Atom(comparison, (_STAND_IN, right), coercion=leaf.coercion)
        return _on(left, atom, bound[0], not is_belief)
    if repr(left) > repr(right):
        left, comparison, right = right, MIRRORED[comparison], left
    difference = Atom(comparison, (_STAND_IN, Constant(0)), coercion=Coercion.STRICT)
    return _on((left, right), difference, 0, True)


def _on(subject: Hashable, atom: Atom, bound: Any, is_opaque: bool) -> Constraint:
    return Constraint(atom, {_STAND_IN.name: subject}, (bound,), is_opaque)


def _comparison(atom: Atom) -> tuple[str, Term, Term]:
    """An atom as a comparison whose constant, if it has one, is on the right."""
    if atom.predicate not in MIRRORED or len(atom.arguments) != 2:
        return "=", Compound(atom.predicate, atom.arguments), _YES
    left, right = atom.arguments
    if _constant(left, atom.coercion):
        return MIRRORED[atom.predicate], right, left
    return atom.predicate, left, right


def _constant(term: Term, coercion: Coercion) -> tuple[Any, ...]:
    """The term's value alone, or nothing if it is no constant."""
    if any(term_variables(term)):
        return ()
    try:
        return (evaluate(term, {}, coercion),)
    except NoValueError:
        return ()
