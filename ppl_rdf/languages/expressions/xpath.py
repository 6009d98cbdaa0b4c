"""XPath 1.0, BPMN's default language, as far as it tests variables: `$order-total > 5`.

A path or a predicate selects a set of nodes, and is not read.
"""

import re

from ppl_rdf.languages.expressions import truths
from ppl_rdf.languages.expressions.syntax import (
    DECIMAL,
    NO,
    WORD,
    YES,
    Tokens,
    applied,
    is_number,
    is_string,
    minus,
    number,
)
from ppl_rdf.model.comparisons import numeral_value
from ppl_rdf.model.conditions import Coercion, Condition
from ppl_rdf.model.terms import Compound, Constant, Term, Variable

_NAME = rf"{WORD}(?:[-.]\w*)*"
_TOKEN = re.compile(rf"""{DECIMAL}|\$?{_NAME}(?::{_NAME})?|"[^"]*"|'[^']*'|[!<>]=|\S""")
_LEVELS = (
    {"or": "or"},
    {"and": "and"},
    {"=": "=", "!=": "!=", "eq": "=", "ne": "!="},
    {"<": "<", "lt": "<", "<=": "<=", "le": "<=", ">": ">", "gt": ">", ">=": ">=", "ge": ">="},
    {"+": "+", "-": "-"},
    {"*": "*", "div": "/", "mod": "remainder"},
)


def parse(text: str) -> Condition:
    """The condition of an expression. A name with no `$` is taken for a variable too."""
    parser = _XPathParser(_TOKEN, text)
    term = _converted(parser.whole(parser.expression()))
    return truths.condition(term, Coercion.TEXT, Coercion.TRUTH)


class _XPathParser(Tokens):
    def expression(self) -> Term:
        with self.nested():
            return self.operation(_LEVELS, self.operand)

    def operand(self) -> Term:
        token = self.take()
        if token == "-":
            with self.nested():
                return minus(self.operand())
        if is_number(token):
            return number(token)
        if is_string(token):
            return Constant(token[1:-1])
        if token == "(":
            term = self.expression()
            self.expect(")")
            return term
        if not re.match(rf"\$?{WORD}", token):
            raise ValueError(f"{token!r} is not read here")
        if token[0] != "$" and self.accept("("):
            return _call(token, self.listed(self.expression, ")"))
        if token.lower() in ("true", "false", "null", "none"):
            raise ValueError(f"in XPath, {token} is the name of an element")
        return Variable(token.removeprefix("$"))


def _call(name: str, arguments: tuple[Term, ...]) -> Term:
    match name.rpartition(":")[2], arguments:
        case "getDataObject", (Constant(str(variable)),) if variable:
            return Variable(variable)
        case "true" | "false", ():
            return YES if name.endswith("true") else NO
        case "boolean", (operand,):
            return applied("and", YES, operand)
        case "empty" | "number" | "if", _:  # these names mean something else in a term
            return Compound(f"fn:{name}", arguments)
    return Compound(name, arguments)


def _converted(term: Term) -> Term:
    """The tests of a term, with their operands converted as section 3.4 has it."""
    match term:
        case Compound("and" | "or" | "not" as word, parts):
            return Compound(word, tuple(map(_converted, parts)))
        case Compound("=" | "!=" as comparison, pair) if YES in pair or NO in pair:
            alike = Compound(truths.AS_TRUE, pair)
            return alike if comparison == "=" else applied("not", alike)
        case Compound("<" | "<=" | ">" | ">=" as comparison, pair):
            return Compound(comparison, tuple(map(_as_number, pair)))
    return term


def _as_number(term: Term) -> Term:
    if not (isinstance(term, Constant) and isinstance(term.value, str)):
        return term
    if (value := numeral_value(term.value.strip())) is None:
        raise ValueError("XPath 1.0 orders only numbers, and XPath 2.0 strings too")
    return Constant(value)
