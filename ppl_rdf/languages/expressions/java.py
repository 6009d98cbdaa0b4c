"""The expressions of Java and MVEL, as in jBPM's `return amount > 5;`."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from ppl_rdf.languages.expressions import truths
from ppl_rdf.languages.expressions.syntax import (
    DECIMAL,
    DOUBLE_QUOTED,
    NO,
    SINGLE_QUOTED,
    WORD,
    YES,
    Tokens,
    applied,
    is_number,
    is_string,
    member,
    minus,
    number,
    string,
)
from ppl_rdf.model.conditions import Coercion, Condition
from ppl_rdf.model.terms import NULL, Compound, Constant, Term, Variable

_LITERALS: Mapping[str, Term] = {"true": YES, "false": NO, "null": NULL}
_CASTS = frozenset({"Boolean", "Integer", "Long", "Double", "Number", "String"})
_KIE_COMPARISONS = {
    **{"equalsTo": "=", "greaterThan": ">", "greaterOrEqualThan": ">="},
    **{"lessThan": "<", "lessOrEqualThan": "<="},
}
_KIE_VALUES: Mapping[str, Term] = {"isTrue": YES, "isFalse": NO, "isNull": NULL}


def parse_mvel(text: str) -> Condition:
    """The condition of an MVEL expression, with or without `return`. MVEL coerces strings."""
    return _parse(text, {"+"})


def parse_java(text: str) -> Condition:
    """The condition of a Java expression. In Java, equal strings need not be `==`."""
    return _parse(text, {"+", "==", "!="})


def _parse(text: str, not_on_strings: set[str]) -> Condition:
    parser = JavaParser(re.sub(r"\Areturn\b", "", text).removesuffix(";"))
    for pair in pairwise(parser.tokens):
        if not_on_strings.intersection(pair) and any(map(is_string, pair)):
            raise ValueError(f"{' '.join(pair)} is not read")
    return truths.condition(parser.parse(), Coercion.TEXT, Coercion.TEXT)


class JavaParser(Tokens):
    """Operators, properties and method calls as in Java. JUEL has the same with other tables."""

    pattern = re.compile(
        rf"{DECIMAL}[lLdD]?|{WORD}|{DOUBLE_QUOTED}|{SINGLE_QUOTED}|[=!<>]=|&&|\|\||\+\+|--|\S"
    )
    levels: Sequence[Mapping[str, str]] = (
        {"||": "or"},
        {"&&": "and"},
        {"==": "=", "!=": "!="},
        {"<": "<", "<=": "<=", ">": ">", ">=": ">="},
        {"+": "+", "-": "-"},
        {"*": "*", "/": "quotient", "%": "remainder"},  # `/` drops the fraction of integers
    )
    prefixes: Mapping[str, str] = {"!": "not", "-": "-"}
    reserved = frozenset({"new", "instanceof", "return", "empty", "nil"})
    escapes = "nrtu\"'\\"

    def __init__(self, text: str) -> None:
        super().__init__(self.pattern, text)

    def parse(self) -> Term:
        return self.whole(self.expression())

    def expression(self) -> Term:
        with self.nested():
            term = self.operation(self.levels, self.operand)
            if not self.accept("?"):
                return term
            then = self.expression()
            self.expect(":")
            return applied("if", term, then, self.expression())

    def operand(self) -> Term:
        if self.next in self.prefixes:
            functor = self.prefixes[self.take()]
            with self.nested():
                operand = self.operand()
            return minus(operand) if functor == "-" else applied(functor, operand)
        if self.next == "(" and self.ahead(2)[1] in _CASTS and self.ahead(3)[2:] == [")"]:
            self.index += 3
        term = self.primary()
        while True:
            if self.accept("["):
                term = member(term, self.expression())
                self.expect("]")
            elif not self.accept("."):
                return term
            elif (name := self.name()) and self.accept("("):
                term = _call(term, name, self.listed(self.expression, ")"))
            elif term == Variable("Boolean") and name in ("TRUE", "FALSE"):
                term = _LITERALS[name.lower()]
            else:
                term = member(term, Constant(name))

    def primary(self) -> Term:
        token = self.next
        if token in _LITERALS:
            return _LITERALS[self.take()]
        if is_number(token) and not re.match("0[0-9]", token):  # which may be octal
            return number(self.take().rstrip("lLdD"))
        if is_string(token):
            return string(self.take(), self.escapes)
        if self.accept("("):
            term = self.expression()
            self.expect(")")
            return term
        name = self.name()
        if self.accept("("):
            return Compound(name, self.listed(self.expression, ")"))
        return Variable(name)

    def name(self) -> str:
        if not re.match(WORD, self.next) or self.next in self.reserved:
            raise self.unexpected()
        return self.take()


def _call(owner: Term, name: str, arguments: tuple[Term, ...]) -> Term:
    """A call of a method. Those of Java's own types, and of the engines, have their meaning."""
    match owner, name, arguments:
        case Variable("execution" | "kcontext" | "task"), "getVariable", (Constant(str(key)),):
            return Variable(key) if key else truths.method(owner, name, arguments)
        case Variable("KieFunctions"), _, (subject,) if name in _KIE_VALUES:
            return applied(truths.SAME, subject, _KIE_VALUES[name])
        case Variable("KieFunctions"), _, (subject, Constant(str(text))) if (
            name in _KIE_COMPARISONS
        ):
            is_numeral = name != "equalsTo" and re.fullmatch(f"-?{DECIMAL}", text)
            bound = number(text) if is_numeral else Constant(text)
            return applied(_KIE_COMPARISONS[name], subject, bound)
        case Constant(), "equals", (other,):
            return applied(truths.SAME, other, owner)
        case _, "equals", (Constant() as other,):
            return applied(truths.SAME, owner, other)
        case _, "contains", (item,):
            return applied("in", item, owner)
        case _, "size" | "length", ():
            return applied("length", owner)
        case _, "isEmpty", ():
            return applied("=", applied("length", owner), Constant(0))
        case _, "booleanValue", ():
            return owner
    return truths.method(owner, name, arguments)
