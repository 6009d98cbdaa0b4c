"""The value of a term, by our own evaluator. Nothing in a decision is ever run as code."""

from collections.abc import Callable, Container, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from ppl_rdf.decisions.operators import (
    ARITHMETIC,
    TEMPORAL,
    calculate,
    compare,
    connective,
    temporal,
)
from ppl_rdf.decisions.syntax import OpaqueError
from ppl_rdf.decisions.values import Value, from_python, type_of
from ppl_rdf.model.conditions import COMPARISONS
from ppl_rdf.model.decisions import Dialect
from ppl_rdf.model.terms import LIST, NULL, Compound, Constant, Term, Variable

Function = Callable[[Sequence[Value]], Value]


class MissingValueError(OpaqueError):
    """An input for which no value was given."""

    def __init__(self, name: str) -> None:
        super().__init__(f"it needs a value for {name}")
        self.name = name


class Scope(NamedTuple):
    """The values and the business knowledge that an expression can name."""

    values: Mapping[str, Value] = {}
    functions: Mapping[str, Function] = {}


def constant(term: Term, dialect: str) -> Value:
    """The value of a term with no variable. Raises `OpaqueError` for any other."""
    return evaluate(term, Scope(), dialect)


def evaluate(term: Term, scope: Scope, dialect: str) -> Value:
    """The value of a term. Raises `OpaqueError` where that takes more than DMN's level 2."""
    match term:
        case Constant(value):
            return from_python(value)
        case Variable(name):
            return _look_up(name, scope, dialect)
        case Compound("and" | "or" as word, parts) if dialect == Dialect.FEEL:
            return connective(word, (_single(evaluate(each, scope, dialect)) for each in parts))
        case Compound("and" | "or" as word, parts):
            for part in parts:
                value = evaluate(part, scope, dialect)
                if is_true(value, dialect) == (word == "or"):
                    break
            return value if dialect == Dialect.PYTHON else is_true(value, dialect)
        case Compound("if", (test, then, otherwise)):
            passes = is_true(evaluate(test, scope, dialect), dialect)
            return evaluate(then if passes else otherwise, scope, dialect)
        case Compound(functor, arguments):
            if not (functor in scope.functions or functor in _OPERATORS):
                raise _beyond(functor)
            values = [evaluate(each, scope, dialect) for each in arguments]
            if functor in scope.functions:
                return scope.functions[functor](values)
            return _apply(functor, values, dialect)
    if term != NULL:
        raise OpaqueError("it is opaque")
    return None


_OPERATORS = frozenset({*COMPARISONS, *ARITHMETIC, *TEMPORAL, LIST, "not", "in", ".", "number"})


def check_level(term: Term, functions: Container[str]) -> None:
    """Raises `OpaqueError` if a term has a function that we do not evaluate, and is not given."""
    if isinstance(term, Compound):
        if term.functor not in (*_OPERATORS, "and", "or", "if") and term.functor not in functions:
            raise _beyond(term.functor)
        for argument in term.arguments:
            check_level(argument, functions)


def _beyond(functor: str) -> OpaqueError:
    name = {"[ ]": "a filter or an index", "index": "an index"}.get(functor, f"`{functor}`")
    return OpaqueError(f"{name} is opaque: it is beyond DMN's level 2")


def is_true(value: Value, dialect: str) -> bool:
    """Whether a value passes as a test."""
    if dialect == Dialect.FEEL:
        return _single(value) is True
    if dialect != Dialect.PYTHON and not isinstance(value, bool | None):
        raise OpaqueError(f"a {type_of(value)} is taken for a truth value")
    return bool(value)


def _single(value: Value) -> Value:
    if isinstance(value, list) and len(value) == 1:
        raise OpaqueError("a list of one stands for its item, which is beyond DMN's level 2")
    return value


def _apply(functor: str, values: list[Value], dialect: str) -> Value:
    is_feel = dialect == Dialect.FEEL
    match functor, values:
        case _, (left, right) if functor in COMPARISONS:
            return compare(functor, left, right, dialect)
        case _, (left, right) if functor in ARITHMETIC:
            return calculate(functor, left, right, dialect)
        case "-", (operand,):
            return calculate("-", Decimal(0), operand, dialect)
        case "not", (operand,):
            is_unknown = is_feel and not isinstance(_single(operand), bool)
            return None if is_unknown else not is_true(operand, dialect)
        case "in", (item, list(items)):
            return any(compare("=", item, each, dialect) for each in items)
        case "in", (str(part), str(text)) if dialect == Dialect.PYTHON:
            return part in text
        case "in", (item, other) if is_feel:
            return compare("=", item, other, dialect)
        case ".", (owner, str(name)):
            return _property(owner, name, dialect)
        case "number", (str(digits),) if is_feel and _is_numeral(digits):
            return Decimal(digits)
        case _, (str(text),) if is_feel and functor in TEMPORAL:
            return temporal(functor, text)
        case "[]", _:
            return values
    types = " and a ".join(map(type_of, values))
    raise OpaqueError(f"`{functor}` of {f'a {types}' if types else 'nothing'} is opaque")


def _is_numeral(text: str) -> bool:
    return text.isascii() and text.replace(".", "", 1).isdecimal()


def _look_up(path: str, scope: Scope, dialect: str) -> Value:
    """The value of a path, of which the longest start that has a value is a name."""
    name, fields = path, list[str]()
    while name not in scope.values:
        name, dot, field = name.rpartition(".")
        if not dot:
            if field in scope.functions:
                raise OpaqueError(f"the function {field} is a value, which is beyond DMN's level 2")
            raise MissingValueError(path)
        fields.append(field)
    value = scope.values[name]
    for field in reversed(fields):
        value = _property(value, field, dialect)
    return value


def _property(owner: Value, name: str, dialect: str) -> Value:
    if isinstance(owner, dict) and (name in owner or dialect != Dialect.PYTHON):
        return owner.get(name)
    if owner is None and dialect != Dialect.PYTHON:
        return None
    raise OpaqueError(f"the property {name} of a {type_of(owner)} is opaque")
