"""Infix conditions in no language of their own: `amount > 1 && approved`.

This is what users type, and what we write. It takes the spellings that the languages share, with
no coercion, and refuses what they would read differently.
"""

import re
from collections.abc import Callable

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.languages.expressions.syntax import MAX_DEPTH, YES, minus, number, within_length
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
    Or,
    condition_text,
)
from ppl_rdf.model.terms import (
    LIST,
    NULL,
    Compound,
    Constant,
    Parameter,
    Symbol,
    Term,
    Variable,
    Verbatim,
)

_NAME = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_TOKEN = lazy_pattern(
    rf"""\s*( \d+(?:\.\d+)?(?:[eE][-+]?\d+)? | (?:\w+:(?=getDataObject)|\$)?{_NAME} | `[^`]+`
    | "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' | [=!]==? | [<>]= | <> | && | \|\| | \S )""",
    re.VERBOSE,
)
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


def parse(text: str) -> Condition:
    """The condition that a text states. Raises `ValueError` for what is not read."""
    parser = _InfixParser(within_length(text))
    condition = parser.condition()
    parser.expect("")
    return condition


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
        if self.depth > MAX_DEPTH:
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
                return Atom("=", (left, YES))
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
            return NULL
        if self.accept("-"):
            return minus(number(self.take()))
        if token[:1].isdigit():
            return number(self.take())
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


def _unquote(token: str) -> str:
    controls = {"n": "\n", "r": "\r", "t": "\t"}
    return re.sub(r"""\\([nrt"'\\])""", lambda match: controls.get(match[1], match[1]), token[1:-1])


def _call(name: str, arguments: tuple[Term, ...]) -> Term:
    match name.rpartition(":")[2], arguments:
        case "getDataObject", (Constant(str(variable)),) if variable:
            return Variable(variable)
        case _:
            return Compound(name, arguments)


def text_of(condition: Condition) -> str:
    """A condition in this notation."""
    match condition:
        case And(()) | Or(()):
            return "true" if isinstance(condition, And) else "false"
        case And(parts) | Or(parts):
            word = " and " if isinstance(condition, And) else " or "
            return word.join(
                text_of(part) if isinstance(part, Atom | Not) else f"({text_of(part)})"
                for part in parts
            )
        case Not(operand):
            return f"not({text_of(operand)})"
        case Atom(predicate, (left, right)) if predicate in COMPARISONS:
            return f"{_term(left)} {predicate} {_term(right)}"
        case Atom(predicate, arguments):
            return _term(Compound(predicate, arguments))
        case Exists((), operand) | ForAll((), operand):
            return text_of(operand)
        case Exists(bound, operand) | ForAll(bound, operand):
            word = "some" if isinstance(condition, Exists) else "every"
            names = ", ".join(_quoted(variable.name) for variable in bound)
            return f"{word} {names} satisfies {text_of(operand)}"
        case _:
            return condition_text(condition)


def _term(term: Term) -> str:
    match term:
        case Variable(name):
            return _quoted(name)
        case Symbol("null"):
            return "null"
        case Symbol(value) | Verbatim(value) | Constant(value):
            import json

            return json.dumps(value, ensure_ascii=False)
        case Compound(functor, (left, right)) if any(functor in row for row in _ARITHMETIC):
            return f"({_term(left)} {functor} {_term(right)})"
        case Compound(functor, arguments):
            listed = ", ".join(map(_term, arguments))
            return f"[{listed}]" if functor == LIST else f"{_quoted(functor)}({listed})"


def _quoted(name: str) -> str:
    plain = re.fullmatch(_NAME, name) and name not in _KEYWORDS and name not in _SPELLINGS
    return name if plain else f"`{name}`"
