"""Python's expressions, as SpiffWorkflow has them. They are parsed by `ast`, and never run."""

import ast
import math
import warnings
from collections.abc import Callable
from itertools import pairwise

from ppl_rdf.languages.expressions import truths
from ppl_rdf.languages.expressions.syntax import (
    MAX_DEPTH,
    applied,
    check_size,
    member,
    minus,
    within_length,
)
from ppl_rdf.model.conditions import Coercion, Condition
from ppl_rdf.model.terms import LIST, NULL, Compound, Constant, Term, Variable

_OPERATORS: dict[type, str] = {
    **{ast.And: "and", ast.Or: "or", ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"},
    **{ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**", ast.Eq: "=", ast.NotEq: "!="},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}
_MAX_BITS = 1024


def parse(text: str) -> Term:
    """The term of an expression. Raises `ValueError` for what is not read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(within_length(text), mode="eval").body
    except (SyntaxError, RecursionError, MemoryError) as fault:
        raise ValueError("it is no Python expression") from fault
    term = _term(node, 0)
    check_size(term)
    return term


def condition(term: Term) -> Condition:
    """The condition that a term is truthy."""
    return truths.condition(term, Coercion.NUMERIC, Coercion.TRUTH)


def _term(node: ast.expr, depth: int) -> Term:
    if depth > MAX_DEPTH:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")

    def terms(*nodes: ast.expr) -> tuple[Term, ...]:
        return tuple(_term(each, depth + 1) for each in nodes)

    match node:
        case ast.Constant(value):
            return _constant(value)
        case ast.Name(name) if name not in ("true", "false", "null"):
            return Variable(name)
        case ast.Attribute(owner, name):
            return member(terms(owner)[0], Constant(name))
        case ast.Subscript(owner, key):
            return member(*terms(owner, key))
        case ast.List(items):
            return Compound(LIST, terms(*items))
        case ast.Call(ast.Name(name), arguments, []):
            return Compound("length" if name == "len" else name, terms(*arguments))
        case ast.Call(ast.Attribute(owner, name), arguments, []):
            return truths.method(terms(owner)[0], name, terms(*arguments))
    return _operation(node, terms)


def _operation(node: ast.expr, terms: Callable[..., tuple[Term, ...]]) -> Term:
    match node:
        case ast.BoolOp(operator, parts):
            return Compound(_OPERATORS[type(operator)], terms(*parts))
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return Compound(_OPERATORS[type(operator)], terms(left, right))
        case ast.UnaryOp(ast.Not(), operand):
            return Compound("not", terms(operand))
        case ast.UnaryOp(ast.USub(), operand):
            return minus(*terms(operand))
        case ast.IfExp(test, then, otherwise):
            return Compound("if", terms(test, then, otherwise))
        case ast.Compare(first, operators, others):
            links = zip(operators, pairwise(terms(first, *_listed(operators, others))), strict=True)
            return applied("and", *(_compared(each, *pair) for each, pair in links))
    raise ValueError(f"a Python {type(node).__name__} is not read")


def _listed(operators: list[ast.cmpop], operands: list[ast.expr]) -> list[ast.expr]:
    """The operands of a chain, where a last tuple or set that is only searched is a list."""
    last = operands[-1]
    if isinstance(operators[-1], ast.In | ast.NotIn) and isinstance(last, ast.Tuple | ast.Set):
        return [*operands[:-1], ast.List(last.elts)]
    return operands


def _constant(value: object) -> Term:
    match value:
        case None:
            return NULL
        case int() if value.bit_length() <= _MAX_BITS:
            return Constant(value)
        case float() if math.isfinite(value):
            return Constant(value)
        case str() if "".join(value.split()).isprintable():
            return Constant(value)
    raise ValueError("a constant is no text, truth value or finite number")


def _compared(operator: ast.cmpop, left: Term, right: Term) -> Term:
    match operator, right:
        case ast.NotIn(), _:
            return applied("not", _compared(ast.In(), left, right))
        case ast.IsNot(), _:
            return applied("not", _compared(ast.Is(), left, right))
        case ast.In(), Compound("[]", items):
            return applied("or", *(applied("=", left, item) for item in items))
        case ast.In(), _:
            return applied("in", left, right)
        case ast.Is(), Constant(bool()):
            return applied(truths.SAME, left, right)
        case ast.Is(), _ if right == NULL:
            return applied("=", left, right)
        case ast.Is(), _:
            raise ValueError("`is` is read only before None, True or False")
    return applied(_OPERATORS[type(operator)], left, right)
