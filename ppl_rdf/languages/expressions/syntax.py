"""What the parsers of expressions share: limits, a cursor over tokens, and literals.

A parser makes a term, in which `and`, `or`, `not`, `if` and the comparisons are functions. It
raises `ValueError`, with the reason, for what it does not read.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from ppl_rdf.model.conditions import Atom, Condition, operands
from ppl_rdf.model.terms import Compound, Constant, Term, Variable

MAX_LENGTH = 20_000
MAX_DEPTH = 40
MAX_PARTS = 20_000
"""The most parts of a tree, in which `between`, `in` and `?:` repeat an operand."""

WORD = r"[^\W\d]\w*"
DECIMAL = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
DOUBLE_QUOTED = r'"(?:[^"\\]|\\.)*"'
SINGLE_QUOTED = r"'(?:[^'\\]|\\.)*'"
YES, NO = Constant(True), Constant(False)


class Tokens:
    """A cursor over the tokens of a text. At the end, `next` is ""."""

    def __init__(self, pattern: re.Pattern[str], text: str) -> None:
        self.tokens: list[str] = [*pattern.findall(within_length(text)), ""]
        self.index = 0
        self._depth = 0

    @property
    def next(self) -> str:
        return self.tokens[self.index]

    def ahead(self, count: int) -> list[str]:
        return self.tokens[self.index : self.index + count]

    def take(self) -> str:
        if not self.next:
            raise ValueError("the expression ends too soon")
        self.index += 1
        return self.tokens[self.index - 1]

    def accept(self, *tokens: str) -> bool:
        """Whether these tokens come next. If so they are taken."""
        if found := self.ahead(len(tokens)) == list(tokens):
            self.index += len(tokens)
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected()

    def unexpected(self) -> ValueError:
        return ValueError(f"{self.next!r} is not read here" if self.next else "it ends too soon")

    def whole(self, term: Term) -> Term:
        """The term, if no token is left and it is within the limits."""
        if self.next:
            raise self.unexpected()
        check_size(term)
        return term

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
        yield
        self._depth -= 1

    def listed(self, item: Callable[[], Term], closing: str) -> tuple[Term, ...]:
        """Items between commas, up to and with a closing bracket."""
        items: list[Term] = []
        while not self.accept(closing):
            if items:
                self.expect(",")
            items.append(item())
        return tuple(items)

    def operation(
        self, levels: Sequence[Mapping[str, str]], operand: Callable[[], Term], least: int = 0
    ) -> Term:
        """Operands joined from the left. Each level maps operators to functions, loosest first."""
        term = operand()
        while True:
            level = next((n for n, row in enumerate(levels) if self.next in row), -1)
            if level < least:
                return term
            functor = levels[level][self.take()]
            right = self.operation(levels, operand, level + 1)
            if functor in ("and", "or") and isinstance(term, Compound) and term.functor == functor:
                term = Compound(functor, (*term.arguments, right))
            else:
                term = Compound(functor, (term, right))


def within_length(text: str) -> str:
    """The text, if it is not too long to read."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"it has over {MAX_LENGTH:,} characters")
    return text


def check_size(tree: Term | Condition) -> None:
    """Raises `ValueError` if a tree, written out in full, is too large or too deep."""
    level, room = [tree], MAX_PARTS
    for _ in range(MAX_DEPTH):
        room -= len(level)
        if room < 0:
            raise ValueError(f"it has over {MAX_PARTS:,} parts")
        if not (level := [part for each in level for part in _parts(each)]):
            return
    raise ValueError(f"it is nested more than {MAX_DEPTH} deep")


def _parts(tree: Term | Condition) -> Sequence[Term | Condition]:
    if isinstance(tree, Atom | Compound):
        return tree.arguments
    return () if isinstance(tree, Term) else operands(tree)


def applied(functor: str, *arguments: Term) -> Term:
    """A function on its arguments. A conjunction or disjunction of one part is that part."""
    if functor in ("and", "or") and len(arguments) < 2:
        return arguments[0] if arguments else Constant(functor == "and")
    return Compound(functor, arguments)


def minus(term: Term) -> Term:
    """The negative of a term, which for a number is a number."""
    if isinstance(term, Constant) and not isinstance(term.value, str | bool):
        return Constant(-term.value)
    return Compound("-", (term,))


def member(owner: Term, key: Term) -> Term:
    """A property, or an item counted from 0. A property of a variable is a variable, `a.b`."""
    match owner, key:
        case Variable(name), Constant(str(field)) if field and "." not in field:
            return Variable(f"{name}.{field}")
        case _, Constant(str()):
            return Compound(".", (owner, key))
    return Compound("index", (key, owner))


def is_number(token: str) -> bool:
    """Whether a token is a numeral."""
    return re.match(r"\.?[0-9]", token) is not None


def is_string(token: str) -> bool:
    """Whether a token is a text in quotes."""
    return len(token) > 1 and token[0] in "'\""


def number(token: str) -> Constant:
    """The number that a numeral stands for."""
    value = int(token) if token.isdecimal() else float(token)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{token} is too large")
    return Constant(value)


def string(token: str, escapes: str) -> Constant:
    """The text in quotes. `escapes` are the characters that the language lets follow a `\\`."""

    def unescaped(found: re.Match[str]) -> str:
        code = found[1]
        if code[0] not in escapes or code == "u":
            raise ValueError(f"the escape \\{code} is not read")
        if code[0] != "u":
            return {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)
        if not (character := chr(int(code[1:], 16))).isprintable():
            raise ValueError(f"the escape \\{code} is not read")
        return character

    return Constant(re.sub(r"\\(u[0-9a-fA-F]{4}|.)", unescaped, token[1:-1], flags=re.DOTALL))
