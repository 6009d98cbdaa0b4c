"""The facts that a `conclude:` or an action's effect adds and removes."""

from collections.abc import Iterator
from typing import NamedTuple

from ppl_rdf.model.conditions import And, Atom, Condition, ForAll, Not, When, condition_text
from ppl_rdf.model.terms import Compound, Term
from ppl_rdf.runs.logic.solver import Solver, Values, without
from ppl_rdf.runs.logic.values import UndecidedError

_ARITHMETIC = {"assign": "", "increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/"}


class Change(NamedTuple):
    fact: Atom
    holds: bool


def changes(solver: Solver, effect: Condition, values: Values) -> list[Change]:
    """All that an effect does, in its order, judged by the beliefs before any of it is done."""
    return list(_changes(solver, effect, values, {}))


def _changes(
    solver: Solver, effect: Condition, values: Values, totals: dict[Term, Term]
) -> Iterator[Change]:
    match effect:
        case And(parts):
            for part in parts:
                yield from _changes(solver, part, values, totals)
        case Atom(name, (Compound(functor, terms), amount)) if name in _ARITHMETIC:
            fluent = Compound(functor, tuple(solver.evaluate(term, values) for term in terms))
            if operator := _ARITHMETIC[name]:  # several increases of one number add up
                amount = Compound(operator, (totals.get(fluent, fluent), amount))
            totals[fluent] = solver.evaluate(amount, values)
            yield Change(Atom("=", (fluent, totals[fluent])), holds=True)
        case Atom(name, terms) | Not(Atom(name, terms)):
            fact = Atom(name, tuple(solver.evaluate(term, values) for term in terms))
            yield Change(fact, holds=isinstance(effect, Atom))
        case When(test, consequence):
            if solver.first(test, values) is not None:
                yield from _changes(solver, consequence, values, totals)
        case ForAll(bound, consequence):
            inner, names = solver.within(bound), [parameter.name for parameter in bound]
            for each in inner.grounded(names, without(values, names)):
                yield from _changes(inner, consequence, each, totals)
        case _:
            raise UndecidedError(f"{condition_text(effect)} cannot be made true")
