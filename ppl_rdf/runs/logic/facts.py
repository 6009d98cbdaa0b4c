"""Facts and goals that are given as text, in the notation of SPARK-L: `(Region "Ann" "south")`."""

from ppl_rdf.languages.spark import parse_condition
from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.diagnostics import InputError, error
from ppl_rdf.model.terms import Compound, Symbol, Term
from ppl_rdf.runs.logic.solver import Solver
from ppl_rdf.runs.logic.values import UndecidedError
from ppl_rdf.runs.logic.world import World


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


def read_fact(world: World, given: Atom | str) -> Atom:
    """A ground atom, with its arguments evaluated."""
    atom, solver = read_atom(world, given), Solver(world)
    fluent = atom.predicate == "=" and atom.arguments and isinstance(atom.arguments[0], Compound)
    kept = 1 if fluent else 0
    try:
        values = tuple(solver.evaluate(term, {}) for term in atom.arguments[kept:])
    except UndecidedError as fault:
        raise AtomError(given, f"{given} is not a fact: {fault}") from None
    return Atom(atom.predicate, atom.arguments[:kept] + values)
