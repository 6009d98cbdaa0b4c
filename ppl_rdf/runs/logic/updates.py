"""Changes to the beliefs: the effects of steps, and facts given as text, such as `(Paid 7)`."""

from collections.abc import Iterator
from typing import NamedTuple

from ppl_rdf.languages.spark import parse_condition
from ppl_rdf.model.conditions import And, Atom, Condition, ForAll, Not, When, condition_text
from ppl_rdf.model.diagnostics import InputError, error
from ppl_rdf.model.terms import Compound, Symbol, Term
from ppl_rdf.runs.logic.solver import Solver, Values, without
from ppl_rdf.runs.logic.values import UndecidedError
from ppl_rdf.runs.logic.world import World

_ARITHMETIC = {"assign": "", "increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/"}


class BeliefChange(NamedTuple):
    """A fact that is to be added, if it `holds`, or else removed."""

    fact: Atom
    holds: bool


def changes(solver: Solver, effect: Condition, values: Values) -> list[BeliefChange]:
    """All that an effect does, in its order, judged by the beliefs before any of it is done."""
    return list(_changes(solver, effect, values, {}))


def _changes(
    solver: Solver, effect: Condition, values: Values, totals: dict[Term, Term]
) -> Iterator[BeliefChange]:
    match effect:
        case And(parts):
            for part in parts:
                yield from _changes(solver, part, values, totals)
        case Atom(name, (Compound(functor, terms), amount)) if name in _ARITHMETIC:
            fluent = Compound(functor, tuple(solver.evaluate(term, values) for term in terms))
            if operator := _ARITHMETIC[name]:  # several increases of one number add up
                amount = Compound(operator, (totals.get(fluent, fluent), amount))
            totals[fluent] = solver.evaluate(amount, values)
            yield BeliefChange(Atom("=", (fluent, totals[fluent])), holds=True)
        case Atom(name, terms) | Not(Atom(name, terms)):
            fact = Atom(
                solver.spelling(name), tuple(solver.evaluate(term, values) for term in terms)
            )
            yield BeliefChange(fact, holds=isinstance(effect, Atom))
        case When(test, consequence):
            if solver.first(test, values) is not None:
                yield from _changes(solver, consequence, values, totals)
        case ForAll(bound, consequence):
            inner, names = solver.within(bound), [parameter.name for parameter in bound]
            for each in inner.grounded(names, without(values, names)):
                yield from _changes(inner, consequence, each, totals)
        case _:
            raise UndecidedError(f"{condition_text(effect)} cannot be made true")


class AtomError(InputError):
    """A fact or goal that cannot be used. `text` is how it was given, by which to find its line."""

    def __init__(self, given: Atom | str, message: str) -> None:
        super().__init__(error(message))
        self.text = str(given)


def read_atom(world: World, given: Atom | str) -> Atom:
    """An atom that may have variables. Planning ignores letter case, and so does this for it."""
    try:
        atom = parse_condition(given) if isinstance(given, str) else given
    except InputError as fault:
        raise AtomError(given, f"in {given}: {fault.diagnostics[0].message}") from None
    if not isinstance(atom, Atom):
        raise AtomError(given, f"{given} is not a name with its arguments, such as (Paid 7)")
    if not world.typed_sources or atom.predicate in world.declared - world.planned:
        return atom
    name = atom.predicate.lower() if atom.predicate.lower() in world.planned else atom.predicate
    return Atom(name, tuple(_object(world, term) for term in atom.arguments))


def _object(world: World, term: Term) -> Term:
    folded = Symbol(term.name.lower()) if isinstance(term, Symbol) else term
    return folded if folded in world.objects[None] else term


def read_fact(world: World, given: Atom | str, path: str = "") -> Atom:
    """A ground atom, with its arguments evaluated. `path` is the source that states it, if any."""
    atom, solver = read_atom(world, given), Solver(world, path=path)
    names = [solver.spelling(atom.predicate)] if path else world.spellings.meanings(atom.predicate)
    if len(names) > 1:
        raise AtomError(given, f"{atom.predicate} in {given} could be {' or '.join(names)}")
    fluent = atom.predicate == "=" and atom.arguments and isinstance(atom.arguments[0], Compound)
    kept = 1 if fluent else 0
    try:
        values = tuple(solver.evaluate(term, {}) for term in atom.arguments[kept:])
    except UndecidedError as fault:
        raise AtomError(given, f"{given} is not a fact: {fault}") from None
    return Atom(names[0], atom.arguments[:kept] + values)
