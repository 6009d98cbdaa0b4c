"""How large a problem's numbers may grow before its arithmetic could leave 32 bits."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import prod

from ppl_rdf.languages.hddl.formulas import COMPARISONS, NUMERIC_EFFECTS
from ppl_rdf.model.conditions import Atom, Condition, operands
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.terms import Compound, Constant, Term, term_text
from ppl_rdf.planning.instances import ARITHMETIC, Instance

LARGEST = 2**31 - 1
OPERATORS = {"increase": "+", "decrease": "-", "scale-up": "*"}


def limits(instance: Instance) -> dict[str, int]:
    """For each function that changes, a magnitude within which no expression overflows.

    Raises `InputError` if one can overflow on the first values.
    """
    first: defaultdict[str, int] = defaultdict(int)
    for fluent, value in instance.values.items():
        first[fluent.symbol] = max(first[fluent.symbol], abs(int(value)))
    formulas = [f for action in instance.actions for f in (action.precondition, action.effect) if f]
    computed = (term for each in (instance.goal, *formulas) for term in _computed(instance, each))
    terms = [each for term in (instance.metric, *computed) for each in _operations(term)]

    def grown(size: int) -> dict[str, int]:
        return {name: max(first[name], size) for name in instance.changing_functions}

    def overflowing(size: int) -> list[Term]:
        sizes = {**first, **grown(size)}
        return [term for term in terms if _magnitude(term, sizes) > LARGEST]

    if found := overflowing(0):
        message = "the model checkers have only 32-bit whole numbers, which {} may not fit"
        raise InputError.at(message.format(term_text(found[0])))
    return grown(bisect_left(range(LARGEST + 1), True, key=lambda n: bool(overflowing(n))) - 1)


def _computed(instance: Instance, formula: Condition) -> Iterator[Term]:
    """The expressions that a condition or an effect works out."""
    if not isinstance(formula, Atom):
        for operand in operands(formula):
            yield from _computed(instance, operand)
    elif formula.predicate in COMPARISONS or formula.predicate in NUMERIC_EFFECTS:
        sides = tuple(map(instance.numeric, formula.arguments))
        operator = OPERATORS.get(formula.predicate)
        yield from [Compound(operator, sides)] if operator else sides


def _operations(term: Term) -> Iterator[Term]:
    if isinstance(term, Compound) and term.functor in ARITHMETIC:
        for part in term.arguments:
            yield from _operations(part)
        yield term


def _magnitude(term: Term, sizes: Mapping[str, int]) -> int:
    """A bound on the absolute value of an expression, and of each result on the way to it."""
    match term:
        case Constant(int(value) | float(value)):
            return abs(int(value))
        case Compound("*", parts):
            return prod(max(1, _magnitude(part, sizes)) for part in parts)
        case Compound(operator, parts) if operator in ARITHMETIC:
            return sum(_magnitude(part, sizes) for part in parts)
        case Compound(function):
            return sizes.get(function, 0)
        case _:
            raise AssertionError(term)  # refused when the instance was checked
