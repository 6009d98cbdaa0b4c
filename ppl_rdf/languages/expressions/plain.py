"""Infix conditions, as process engines write them: `${a > 1 && b}`, FEEL and simple XPath."""

import json
import math
import re
from collections.abc import Callable
from functools import lru_cache

from ppl_rdf._util.frozen import replace
from ppl_rdf.model.conditions import (
    COMPARISONS,
    FALSE,
    TRUE,
    And,
    Atom,
    Condition,
    Exists,
    ForAll,
    Not,
    OpaqueCondition,
    Or,
    condition_text,
)
from ppl_rdf.model.terms import (
    LIST,
    Compound,
    Constant,
    Parameter,
    Symbol,
    Term,
    Variable,
    Verbatim,
)

_MAX_DEPTH = 40
_NAME = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_TOKEN = re.compile(
    rf"""\s*( \d+(?:\.\d+)?(?:[eE][-+]?\d+)? | (?:\w+:(?=getDataObject)|\$)?{_NAME} | `[^`]+`
    | "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' | [=!]==? | [<>]= | <> | && | \|\| | \S )""",
    re.VERBOSE,
)
_WRAPPED = re.compile(r"[$#]\{(.*)\}|=(.*)", re.DOTALL)
_SPELLINGS = {
    **dict.fromkeys(("==", "===", "eq"), "="),
    **dict.fromkeys(("!==", "<>", "ne"), "!="),
    **{"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "&&": "and", "||": "or", "!": "not"},
    **{"AND": "and", "OR": "or", "NOT": "not", "True": "true", "False": "false"},
}
_KEYWORDS = frozenset(
    {"and", "or", "not", "true", "false", "null", "some", "every", "in", "satisfies", "empty"}
    | {"between", "instance", "if", "then", "else", "is", "div", "mod"}
)
_ARITHMETIC = (("+", "-"), ("*", "/", "%"))
_YES = Constant(True)


@lru_cache(maxsize=1024)
def parse_expression(text: str) -> Condition:
    """The condition that a text states, or an opaque one. Nothing is evaluated.

    A variable that stands alone, `approved`, is the atom `approved = true`.
    """
    text = text.strip()
    wrapped = _WRAPPED.fullmatch(text)
    try:
        parser = _InfixParser((wrapped[1] or wrapped[2] or "") if wrapped else text)
        condition = parser.condition()
        parser.expect("")
    except ValueError:
        condition = OpaqueCondition(text)
    return replace(condition, text=text)


class _InfixParser:
    """Recursive descent. Raises ValueError for what it does not understand."""

    def __init__(self, text: str) -> None:
        self.tokens = [_SPELLINGS.get(token, token) for token in _TOKEN.findall(text.strip())]
        self.tokens.append("")
        self.index = 0
        self.depth = 0

    @property
    def next(self) -> str:
        return self.tokens[self.index]

    def take(self) -> str:
        if not self.next:
            raise ValueError("the expression ends too soon")
        self.index += 1
        return self.tokens[self.index - 1]

    def accept(self, token: str) -> bool:
        return self.next == token and (not token or bool(self.take()))

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise ValueError(f"expected {token!r}")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise ValueError("nested too deeply")

    def condition(self) -> Condition:
        return self.joined("or", Or, lambda: self.joined("and", And, self.test))

    def joined(self, word: str, kind: type[And | Or], part: Callable[[], Condition]) -> Condition:
        parts = [part()]
        while self.accept(word):
            parts.append(part())
        return kind(tuple(parts)) if len(parts) > 1 else parts[0]

    def test(self, negated: bool = False) -> Condition:
        depth = self.depth
        self.descend()
        condition: Condition
        if self.accept("not"):
            condition = Not(self.test(negated=True))
        elif self.next in ("some", "every"):
            condition = self.quantified()
        elif self.next == "(" and not self.opens_term():
            self.take()
            condition = self.condition()
            self.expect(")")
        elif self.accept("empty"):
            condition = Atom("empty", (self.operand(),))
        else:
            condition = self.comparison(negated)
        self.depth = depth
        return condition

    def opens_term(self) -> bool:
        """Whether an operator on terms follows the bracket that opens here."""
        level = 0
        for index in range(self.index, len(self.tokens)):
            level += (self.tokens[index] == "(") - (self.tokens[index] == ")")
            if not level:
                after = self.tokens[index + 1]
                return after in COMPARISONS or any(after in row for row in _ARITHMETIC)
        return False

    def quantified(self) -> Condition:
        universal = self.take() == "every"
        variables: list[Parameter] = []
        members: list[Condition] = []
        while not variables or self.accept(","):
            variables.append(Parameter(self.name()))
            if self.accept("in"):
                members.append(Atom("in", (Variable(variables[-1].name), self.term())))
        self.expect("satisfies")
        body = self.condition()
        if universal:
            return ForAll(tuple(variables), Or((*map(Not, members), body)) if members else body)
        return Exists(tuple(variables), And((*members, body)) if members else body)

    def comparison(self, negated: bool) -> Condition:
        first = self.index
        left = self.term()
        if self.next in COMPARISONS:
            if negated:
                raise ValueError("languages differ on whether `not a = b` negates a or the test")
            return Atom(self.take(), (left, self.term()))
        match left:
            case Constant(bool(value)):
                return TRUE if value else FALSE
            # Several words that are compared with nothing are prose, not a name.
            case Variable(name) if (
                self.tokens[first : self.index] != name.split() or " " not in name
            ):
                return Atom("=", (left, _YES))
            case Compound(functor, arguments) if self.tokens[first].strip("`") == functor:
                return Atom(functor, arguments)
        raise ValueError("not a truth value")

    def term(self, level: int = 0) -> Term:
        if level == len(_ARITHMETIC):
            return self.operand()
        depth = self.depth
        term = self.term(level + 1)
        while self.next in _ARITHMETIC[level]:
            self.descend()
            term = Compound(self.take(), (term, self.term(level + 1)))
        self.depth = depth
        return term

    def operand(self) -> Term:
        token = self.next
        if token in ("true", "false"):
            self.take()
            if self.accept("("):
                self.expect(")")
            return Constant(token == "true")
        if self.accept("null"):
            return Symbol("null")
        if self.accept("-"):
            return Constant(-_number(self.take()))
        if token[:1].isdigit():
            return Constant(_number(self.take()))
        if len(token) > 1 and token[0] in "'\"":
            return Constant(_unquote(self.take()))
        if self.accept("["):
            return Compound(LIST, self.terms("]"))
        if self.accept("("):
            (term,) = self.terms(")")
            return term
        name = self.name()
        return _call(name, self.terms(")")) if self.accept("(") else Variable(name)

    def terms(self, closing: str) -> tuple[Term, ...]:
        self.descend()
        terms: list[Term] = []
        while not self.accept(closing):
            if terms:
                self.expect(",")
            terms.append(self.term())
        self.depth -= 1
        return tuple(terms)

    def name(self) -> str:
        """A name, which FEEL lets have spaces in it."""
        if len(self.next) > 1 and self.next[0] in "`$":
            return self.take().strip("`").removeprefix("$")
        words = []
        while re.match(_NAME, self.next) and self.next not in _KEYWORDS:
            words.append(self.take())
        if not words:
            raise ValueError("expected a name")
        return " ".join(words)


def _number(token: str) -> int | float:
    number = int(token) if token.isdecimal() else float(token)
    if isinstance(number, float) and not math.isfinite(number):
        raise ValueError("not a finite number")
    return number


def _unquote(token: str) -> str:
    controls = {"n": "\n", "r": "\r", "t": "\t"}
    return re.sub(r"""\\([nrt"'\\])""", lambda match: controls.get(match[1], match[1]), token[1:-1])


def _call(name: str, arguments: tuple[Term, ...]) -> Term:
    match name.rpartition(":")[2], arguments:
        case "getDataObject", (Constant(str(variable)),) if variable:
            return Variable(variable)
        case _:
            return Compound(name, arguments)


def expression_text(condition: Condition) -> str:
    """A condition in infix: as its source has it if that says the same, else in FEEL's style."""
    if condition.text and parse_expression(condition.text) == condition:
        return condition.text
    return _infix(condition)


def _infix(condition: Condition) -> str:
    match condition:
        case And(()) | Or(()):
            return "true" if isinstance(condition, And) else "false"
        case And(parts) | Or(parts):
            word = " and " if isinstance(condition, And) else " or "
            return word.join(
                _infix(part) if isinstance(part, Atom | Not) else f"({_infix(part)})"
                for part in parts
            )
        case Not(operand):
            return f"not({_infix(operand)})"
        case Atom(predicate, (left, right)) if predicate in COMPARISONS:
            return f"{_term(left)} {predicate} {_term(right)}"
        case Atom(predicate, arguments):
            return _term(Compound(predicate, arguments))
        case Exists((), operand) | ForAll((), operand):
            return _infix(operand)
        case Exists(bound, operand) | ForAll(bound, operand):
            word = "some" if isinstance(condition, Exists) else "every"
            names = ", ".join(_quoted(variable.name) for variable in bound)
            return f"{word} {names} satisfies {_infix(operand)}"
        case _:
            return condition_text(condition)


def _term(term: Term) -> str:
    match term:
        case Variable(name):
            return _quoted(name)
        case Symbol("null"):
            return "null"
        case Symbol(value) | Verbatim(value) | Constant(value):
            return json.dumps(value, ensure_ascii=False)
        case Compound(functor, (left, right)) if any(functor in row for row in _ARITHMETIC):
            return f"({_term(left)} {functor} {_term(right)})"
        case Compound(functor, arguments):
            listed = ", ".join(map(_term, arguments))
            return f"[{listed}]" if functor == LIST else f"{_quoted(functor)}({listed})"


def _quoted(name: str) -> str:
    plain = re.fullmatch(_NAME, name) and name not in _KEYWORDS and name not in _SPELLINGS
    return name if plain else f"`{name}`"
