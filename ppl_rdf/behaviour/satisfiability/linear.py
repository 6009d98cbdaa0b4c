"""Solving a linear equation in one variable, exactly."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

from ppl_rdf._util.frozen import replace
from ppl_rdf.model.comparisons import exact, holds, is_number
from ppl_rdf.model.conditions import Atom, Coercion, condition_variables
from ppl_rdf.model.terms import Compound, Constant, Term, Variable


def linear_root(left: Term, right: Term, coercion: Coercion) -> Any:
    """The one value of a variable at which two linear terms are equal, if they really are."""
    line = _line(Compound("-", (left, right)))
    if not line or not line[0]:
        return None
    fraction = -line[1] / line[0]
    decimal = Decimal(fraction.numerator) / fraction.denominator
    root = int(fraction) if fraction.denominator == 1 else float(decimal)
    if not exact(root).is_finite() or Fraction(exact(root)) != fraction:
        return None
    equation = Atom("=", (left, right), coercion=coercion)
    values = dict.fromkeys(condition_variables(equation), root)
    return root if holds(equation, values) else None


def _line(term: Term) -> tuple[Fraction, Fraction] | None:
    """The slope and the intercept of a term in one variable, if it is linear."""
    match term:
        case Variable():
            return Fraction(1), Fraction(0)
        case Constant(int(number) | float(number)) if is_number(number):
            return Fraction(0), Fraction(exact(number))
        case Compound("-", (operand,)):
            return _line(replace(term, arguments=(Constant(0), operand)))
        case Compound("+" | "-" | "*" | "/" as functor, (left, right)):
            if (first := _line(left)) and (second := _line(right)):
                return _combined(functor, first, second)
    return None


def _combined(
    functor: str, first: tuple[Fraction, Fraction], second: tuple[Fraction, Fraction]
) -> tuple[Fraction, Fraction] | None:
    (a, b), (c, d) = first, second
    if functor in ("+", "-"):
        return (a + c, b + d) if functor == "+" else (a - c, b - d)
    if functor == "*":
        return None if a and c else (a * d + b * c, b * d)
    return None if c or not d else (a / d, b / d)
