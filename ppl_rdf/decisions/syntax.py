"""The expressions of decisions as terms, each by the parser of its dialect."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.expressions import feel, juel, python
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.decisions import DataItem, Decision, DecisionTable, Dialect, Expression
from ppl_rdf.model.terms import NULL, Compound, Constant, Term, Variable

SUBJECT = Variable("cellInput")
"""What a cell tests: the value of its column. The name is Camunda's."""

ANYTHING = Constant(True)

_OPERATOR = re.compile(r"[=!<>]=|[<>]|(?:not\s+)?in\b|is\b")
_STRING_OR_MARK = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\?""")
_WRAPPED = re.compile(r"[$#]\{(.*)\}", re.DOTALL)


class OpaqueError(Exception):
    """Something in a decision that we do not evaluate, with the reason."""


class Syntax:
    """Parses the expressions of one source, whose names FEEL has to know. Raises `OpaqueError`."""

    def __init__(self, decisions: Iterable[Decision]) -> None:
        self._names = frozenset(name for each in decisions for name in _names(each))

    def value(self, expression: Expression) -> Term:
        """The term of an expression. An empty one is null."""
        return _term(expression, self._names, is_test=False) if expression.text else NULL

    def test(self, cell: Expression) -> Term:
        """The term that is true where `SUBJECT` passes a cell."""
        return ANYTHING if cell.text in ("", "-") else _term(cell, self._names, is_test=True)


def _names(decision: Decision) -> Iterator[str]:
    pending: list[DataItem] = [decision.variable, *decision.parameters]
    if isinstance(decision.logic, DecisionTable):
        pending += (column.item for column in decision.logic.outputs)
    while pending:
        item = pending.pop()
        pending += item.parts
        if not item.name.isidentifier():
            yield item.name


@lru_cache(maxsize=4096)
def _term(expression: Expression, names: Collection[str], *, is_test: bool) -> Term:
    text, dialect = expression
    try:
        match dialect:
            case Dialect.FEEL:
                return (
                    feel.parse_tests(text, SUBJECT, names) if is_test else feel.parse(text, names)
                )
            case Dialect.PYTHON:
                return python.parse(_python_test(text) if is_test else text)
            case Dialect.JUEL | Dialect.FLOWABLE if wrapped := _WRAPPED.fullmatch(text):
                return juel.parse(wrapped[1])
            case Dialect.JUEL | Dialect.FLOWABLE:
                is_short = is_test and dialect == Dialect.FLOWABLE
                operator = "" if _OPERATOR.match(text) else "=="
                return juel.parse(f"{SUBJECT.name} {operator} {text}" if is_short else text)
    except ValueError as fault:
        raise OpaqueError(f"{quoted(text)} is opaque: {fault}") from None
    if dialect == Dialect.BOXED:
        raise OpaqueError(f"its {text.partition('(')[0]} is opaque: it is beyond DMN's level 2")
    raise OpaqueError(f"it is in {dialect}, and scripts are never run")


def _python_test(text: str) -> str:
    """A cell as SpiffWorkflow completes it: `?` is the input, which else goes first."""
    marked = _STRING_OR_MARK.sub(lambda found: SUBJECT.name if found[0] == "?" else found[0], text)
    if marked != text:
        return marked
    return f"{SUBJECT.name} {text}" if _OPERATOR.match(text) else f"{SUBJECT.name} == ({text})"


def quoted(text: str) -> str:
    """An expression as a message shows it."""
    text = " ".join(text.split())
    return f"`{text if len(text) <= 60 else text[:59] + '…'}`"


def condition(term: Term, dialect: str) -> Condition:
    """The condition that a term is true, by the rules of its dialect. Raises `OpaqueError`."""
    try:
        if dialect == Dialect.FEEL:
            return feel.condition(term)
        return python.condition(term) if dialect == Dialect.PYTHON else juel.condition(term)
    except ValueError as fault:
        raise OpaqueError(str(fault)) from None


def in_python(table: DecisionTable) -> DecisionTable:
    """A table as SpiffWorkflow reads it, which takes every expression for Python."""

    def cells(expressions: Iterable[Expression]) -> tuple[Expression, ...]:
        return tuple(Expression(each.text, Dialect.PYTHON.value) for each in expressions)

    inputs = (c._replace(expression=cells([c.expression])[0]) for c in table.inputs if c.expression)
    rows = (replace(row, tests=cells(row.tests), outputs=cells(row.outputs)) for row in table.rows)
    return replace(table, inputs=tuple(inputs), rows=tuple(rows))


def is_python(table: DecisionTable) -> bool:
    """Whether a table is SpiffWorkflow's."""
    return bool(table.rows) and table.rows[0].outputs[0].dialect == Dialect.PYTHON


def substituted(term: Term, values: dict[str, Term]) -> Term:
    """A term with others in place of some variables, or of the start of their paths."""
    match term:
        case Variable(name) if name in values:
            return values[name]
        case Variable(name) if (root := name.partition(".")[0]) in values:
            if not isinstance(owner := values[root], Variable):
                raise OpaqueError(f"the value of {name} is not known")
            return Variable(owner.name + name[len(root) :])
        case Compound("some" | "every", (Variable(name), *_)) if name in values:
            raise OpaqueError(f"{name} has two meanings")
        case Compound(functor, arguments):
            return Compound(functor, tuple(substituted(each, values) for each in arguments))
    return term
