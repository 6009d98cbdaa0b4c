"""FEEL (DMN 1.5, chapter 10): expressions and unary tests as terms, and terms as conditions.

A path is a variable with dots in its name. `between`, ranges and `in` with tests become
comparisons. Beside the operators, `and`, `or`, `not`, `if` and calls by name, the functions are:

| Function | For |
|---|---|
| `in(x, e)` | A test that is no literal: `x` is in the list `e`, or equals `e` |
| `.(e, name)`, `[ ](e, i)` | A property, and an item or a filter |
| `some(v, list, test)`, `every(...)` | Quantifiers |
| `number(digits)` | A decimal with more digits than a float keeps |
"""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.languages.expressions.syntax import (
    DECIMAL,
    DOUBLE_QUOTED,
    NO,
    YES,
    Tokens,
    applied,
    check_size,
    is_number,
    is_string,
    member,
    minus,
    number,
    string,
)
from ppl_rdf.model.conditions import (
    COMPARISONS,
    FALSE,
    TRUE,
    And,
    Atom,
    Coercion,
    Condition,
    Exists,
    ForAll,
    Not,
    Or,
)
from ppl_rdf.model.terms import LIST, NULL, Compound, Constant, Parameter, Term, Variable

ITEM = "[ ]"

_WORD = lazy_pattern(r"(?:[^\W\d]|\?)[\w?\u0300-\u036f]*")  # with combining accents
_KEYWORDS = frozenset(
    {"and", "or", "true", "false", "null", "some", "every", "in", "satisfies", "between"}
    | {"if", "then", "else", "for", "return", "function", "instance"}
)
_BUILT_IN_NAMES = ("date and time", "years and months duration", "get or else")
_LITERALS: dict[str, Term] = {"true": YES, "false": NO, "null": NULL}
_CONNECTIVES = ({"or": "or"}, {"and": "and"})
_ARITHMETIC = ({"+": "+", "-": "-"}, {"*": "*", "/": "/"}, {"**": "**"})
_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_TEMPORAL = frozenset({"date", "time", "date and time", "duration"})


def parse(text: str, names: Collection[str] = ()) -> Term:
    """The term of an expression. `names` are those in scope, which may hold `-`, `/` or keywords.

    Raises `ValueError`, with the reason, for what is not read.
    """
    parser = _FeelParser(text, names)
    return parser.whole(parser.expression())


def parse_tests(text: str, subject: Term, names: Collection[str] = ()) -> Term:
    """The term that is true where a subject passes the unary tests of a table's cell."""
    if text.strip() in ("", "-"):
        return YES
    parser = _FeelParser(text, names, subject)
    if parser.accept("not", "("):
        tests = parser.listed(lambda: parser.test(subject), ")")
        if not parser.next:
            return parser.whole(applied("not", applied("or", *tests)))
        parser.index = 0
    passed = [parser.test(subject)]
    while parser.accept(","):
        passed.append(parser.test(subject))
    return parser.whole(applied("or", *passed))


@lru_cache(maxsize=64)
def _token_pattern(names: frozenset[str]) -> re.Pattern[str]:
    """A name that is known is one token, and the longest wins (10.3.1.6)."""
    odd = [
        name
        for name in (*names, *_BUILT_IN_NAMES)
        if _WORD.match(name) and not _WORD.fullmatch(name)
        if any(word in _KEYWORDS or not _WORD.fullmatch(word) for word in name.split())
    ]
    known = "|".join(
        r"\s+".join(map(re.escape, name.split())) for name in sorted(odd, key=len, reverse=True)
    )
    return re.compile(
        rf"""//[^\n]* | /\*.*?(?:\*/|\Z) | (?:{known})(?![\w?]) | \.\. | {DECIMAL}
        | {_WORD.pattern} | `[^`]+` | {DOUBLE_QUOTED} | [<>!]= | \*\* | \S""",
        re.VERBOSE | re.DOTALL,
    )


class _FeelParser(Tokens):
    def __init__(self, text: str, names: Collection[str], subject: Term | None = None) -> None:
        super().__init__(_token_pattern(frozenset(names)), text)
        self.tokens = [token for token in self.tokens if not _is_comment(token)]
        self.subject = subject  # what `?` stands for
        self.subject_uses = 0

    def expression(self) -> Term:
        with self.nested():
            return self.operation(_CONNECTIVES, self.comparison)

    def comparison(self) -> Term:
        left = self.arithmetic()
        if self.next in COMPARISONS:
            return applied(self.take(), left, self.arithmetic())
        if self.accept("between"):
            low = self.arithmetic()
            self.expect("and")
            return applied("and", applied(">=", left, low), applied("<=", left, self.arithmetic()))
        if not self.accept("in"):
            return left
        with self.nested():
            if not self.opens_range() and self.accept("("):
                return applied("or", *self.listed(lambda: self.test(left), ")"))
            return self.test(left, is_bare=True)

    def test(self, subject: Term, is_bare: bool = False) -> Term:
        """One positive unary test. A bare one, after `in`, ends before an `and` or an `or`."""
        if self.next in COMPARISONS:
            return applied(self.take(), subject, self.arithmetic())
        if self.opens_range():
            above = ">=" if self.take() == "[" else ">"
            low = self.arithmetic()
            self.expect("..")
            high = self.arithmetic()
            if self.next not in ("]", ")", "["):
                raise self.unexpected()
            below = "<=" if self.take() == "]" else "<"
            return applied("and", applied(above, subject, low), applied(below, subject, high))
        uses = self.subject_uses
        term = self.arithmetic() if is_bare else self.expression()
        if self.subject_uses > uses and subject is self.subject and not is_bare:
            return term
        match term:
            case Compound("[]", items) if all(map(_is_literal, items)):
                return applied("or", *(applied("=", subject, item) for item in items))
        return applied("=" if _is_literal(term) else "in", subject, term)

    def opens_range(self) -> bool:
        if self.next not in ("[", "("):
            return self.next == "]"
        level = 0
        for index in range(self.index, len(self.tokens)):
            token = self.tokens[index]
            level += (token in ("[", "(")) - (token in ("]", ")"))
            if token == ".." or not level or (token == "," and level == 1):
                return token == ".." and level == 1
        return False

    def arithmetic(self) -> Term:
        return self.operation(_ARITHMETIC, self.operand)

    def operand(self) -> Term:
        if self.accept("-"):
            with self.nested():
                return minus(self.operand())
        term = self.primary()
        while True:
            if self.accept("."):
                term = member(term, Constant(self.name()))
            elif self.next == "[" and self.ahead(2)[1] not in ("", ",", ")", "and", "or", "then"):
                self.take()  # else it closes a range
                term = applied(ITEM, term, self.expression())
                self.expect("]")
            else:
                return term

    def primary(self) -> Term:
        token = self.next
        if token in _LITERALS:
            return _LITERALS[self.take()]
        if is_number(token):
            return _decimal(self.take())
        if is_string(token):
            return string(self.take(), "nrtu\"'\\")
        if self.accept("["):
            return Compound(LIST, self.listed(self.expression, "]"))
        if self.accept("("):
            term = self.expression()
            self.expect(")")
            return term
        if self.accept("if"):
            test = self.expression()
            self.expect("then")
            then = self.expression()
            self.expect("else")
            return applied("if", test, then, self.expression())
        if token in ("some", "every"):
            return self.quantified(self.take())
        if self.subject is not None and self.accept("?"):
            self.subject_uses += 1
            return self.subject
        name = self.name()
        if self.accept("("):
            return Compound(name, self.listed(self.expression, ")"))
        return Variable(name)

    def quantified(self, word: str) -> Term:
        with self.nested():
            variable = Variable(self.name())
            self.expect("in")
            items = self.expression()
            if self.accept(","):
                return applied(word, variable, items, self.quantified(word))
            self.expect("satisfies")
            return applied(word, variable, items, self.expression())

    def name(self) -> str:
        if len(self.next) > 1 and self.next[0] == "`":
            return self.take().strip("`")
        words: list[str] = []
        while (_WORD.match(self.next) and self.next not in _KEYWORDS) or (
            words and self.next.isdecimal()
        ):
            words += self.take().split()
        if not words or words[0][0].isnumeric():
            raise self.unexpected()
        if len(words) > 1 and words[0] == "not":
            raise ValueError("`not` needs brackets")
        return " ".join(words)


def _is_comment(token: str) -> bool:
    return token[:2] == "//" or (token[:2] == "/*" and token[2:].endswith("*/"))


def _decimal(token: str) -> Term:
    constant = number(token)
    is_exact = isinstance(constant.value, int) or _are_equal(repr(constant.value), token)
    return constant if is_exact else applied("number", Constant(token))


def _is_literal(term: Term) -> bool:
    if isinstance(term, Compound):
        return term.functor in _TEMPORAL or term.functor == "number"
    return not isinstance(term, Variable)


def condition(term: Term) -> Condition:
    """The condition that a term is true. Where the term is null, the condition is false."""
    tree = _has_value(term, True)
    check_size(tree)
    return tree


def _has_value(term: Term, wanted: bool) -> Condition:
    """That a term is true, or that it is false. With null it is neither (table 50)."""
    match term:
        case Constant(value):
            return TRUE if value is wanted else FALSE
        case Compound("not", (operand,)):
            return _has_value(operand, not wanted)
        case Compound("and" | "or" as word, parts):
            kind = And if (word == "and") == wanted else Or
            return kind(tuple(_has_value(part, wanted) for part in parts))
        case Compound("if", (test, then, otherwise)):
            passes = _has_value(test, True)
            first, second = _has_value(then, wanted), _has_value(otherwise, wanted)
            return Or((And((passes, first)), And((Not(passes), second))))
        case Compound("some" | "every" as word, (Variable(name) as each, items, test)):
            among, bound = Atom("in", (each, items)), (Parameter(name),)
            if (word == "some") == wanted:
                return Exists(bound, And((among, _has_value(test, wanted))))
            return ForAll(bound, Or((Not(among), _has_value(test, wanted))))
        case Compound("is defined", (operand,)):
            return _atom("!=" if wanted else "=", (operand, NULL))
        case Compound("list contains", (Compound("[]", items), item)) if all(
            map(_is_literal, items)
        ):
            listed = Or(tuple(_atom("=", (item, each)) for each in items))
            return listed if wanted else Not(listed)
        case Compound("list contains", (items, item)):
            return _has_value(applied("in", item, items), wanted)
        case Compound(comparison, arguments) if comparison in COMPARISONS:
            return _atom(comparison if wanted else _OPPOSITES[comparison], arguments)
        case Compound(functor, arguments) if wanted and _WORD.match(functor):
            return _atom(functor, arguments)
    return FALSE if term == NULL else _atom("=", (term, Constant(wanted)))


def _atom(predicate: str, arguments: Sequence[Term]) -> Atom:
    return Atom(predicate, tuple(arguments), coercion=Coercion.STRICT)


def _are_equal(one: str, other: str) -> bool:
    """Whether two decimal numerals have one value."""
    from decimal import Decimal

    return Decimal(one) == Decimal(other)
