"""Whether a metric can only get worse as a plan grows, so that a search may stop at a bound."""

from collections.abc import Container

from ppl_rdf.languages.hddl.formulas import NUMERIC_EFFECTS
from ppl_rdf.model.conditions import TRUE
from ppl_rdf.model.terms import Compound, Constant, Term
from ppl_rdf.planning.instances import Instance, changes, fluents


def only_worsens(instance: Instance) -> bool:
    """True for a minimised sum or product of numbers that are never negative and never fall."""
    updates = [
        (atom.predicate, instance.target(atom).functor, instance.numeric(atom.arguments[1]))
        for action in instance.actions
        for atom in changes(action.effect or TRUE)
        if atom.predicate in NUMERIC_EFFECTS
    ]
    signed = {fluent.symbol for fluent, value in instance.values.items() if value < 0}
    signed |= {function for operation, function, _ in updates if operation == "decrease"}
    while more := {f for _, f, amount in updates if _signed(amount, signed)} - signed:
        signed |= more
    falling = {function for operation, function, _ in updates if operation != "increase"}
    used = {fluent.functor for fluent in fluents(instance.metric)}
    return not (instance.maximises or used & falling or _signed(instance.metric, signed))


def _signed(term: Term, functions: Container[str]) -> bool:
    """Whether an expression may be negative, or fall as its parts rise, if these functions may."""
    match term:
        case Constant(int(value) | float(value)):
            return value < 0
        case Compound("+" | "*", parts):
            return any(_signed(part, functions) for part in parts)
        case Compound(function) if function not in ("-", "/"):
            return function in functions
        case _:
            return True
