"""Where a query first departs from the grammar of SPARQL 1.1 (section 19.8), and how.

pyoxigraph decides whether a query is valid. But it backtracks, so it reports the furthest place
that any rule reached, and the last keyword that it tried there. This runs only on a query that it
has refused, and reads straight on, so it stops at the mistake.
"""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple, NoReturn

from ppl_rdf._util.spelling import did_you_mean, nearest
from ppl_rdf.graph.sparql.tokens import END, Token, tokens
from ppl_rdf.graph.vocabulary import PREFIXES


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FORMS = _words("select ask construct describe")
_UPDATES = _words("insert delete load clear drop create copy move add with")
_IN_GROUP = _words("optional minus graph service filter bind values lateral")
_MODIFIERS = _words("group having order limit offset values")
_AGGREGATES = _words("count sum min max avg sample group_concat")
_FUNCTIONS = _AGGREGATES | _words(
    """str lang langmatches datatype bound iri uri bnode rand abs ceil floor round concat substr
    strlen replace ucase lcase encode_for_uri contains strstarts strends strbefore strafter year
    month day hours minutes seconds timezone tz now uuid struuid md5 sha1 sha256 sha384 sha512
    coalesce if strlang strdt sameterm isiri isuri isblank isliteral isnumeric regex adjust
    triple subject predicate object istriple langdir haslang haslangdir strlangdir"""
)
_OPERATORS = _words("|| && = != < > <= >= + - * /")
_FOREIGN_OPERATORS = {"==": "=", "===": "=", "<>": "!=", "!==": "!=", "=>": ">=", "=<": "<="}
_FOREIGN_OPERATORS |= {"and": "&&", "or": "||", "&": "&&", "|": "||"}
_CLOSERS = {"{": "}", "(": ")", "[": "]"}
_IRIS = ("iri", "name")
_TERMS = (*_IRIS, "variable", "string", "number")
_NEWER = re.compile(r"<<|\{\||~|(?i:\bversion\b)")  # of SPARQL 1.2, which this does not read


class Mistake(NamedTuple):
    """A reason in plain words, and the offset in the query of what it is about."""

    offset: int
    reason: str


class _MistakeError(Exception):
    def __init__(self, offset: int, reason: str) -> None:
        self.mistake = Mistake(offset, reason)


def first_mistake(query: str) -> Mistake | None:
    """The first mistake in a query's syntax, or None if this finds none."""
    try:
        with suppress(RecursionError):
            _Checker(query).query()
    except _MistakeError as found:
        marks = (each for each in tokens(query) if each.kind in ("mark", "word"))
        is_newer = any(_NEWER.match(query, each.start) for each in marks)
        return None if is_newer else found.mistake
    return None


class _Checker:
    def __init__(self, query: str) -> None:
        self._query, self._tokens, self._at = query, [*tokens(query), END, END], 0
        self._prefixes = {*PREFIXES}
        self._open: list[Token] = []  # the brackets
        self._matched: list[set[str]] = []  # the variables in each open group's own patterns

    # Queries

    def query(self) -> None:
        while self._next.text in ("prefix", "base"):
            if self._take().text == "prefix":
                self._prefixes.add(self._next.text.removesuffix(":"))
                self._term(["name"], "a prefix, such as ex:")
            self._term(["iri"], "an IRI in <>, with no space in it")
        if self._next.text in _UPDATES:
            self._fail("updates are not run; use SELECT, ASK, CONSTRUCT or DESCRIBE")
        if self._next.text not in _FORMS:
            self._expected("SELECT, ASK, CONSTRUCT or DESCRIBE", _FORMS | {"prefix"})
        self._form()
        if self._next is not END:
            if self._next.text in _MODIFIERS:
                self._fail("the order is GROUP BY, HAVING, ORDER BY, LIMIT and OFFSET, each once")
            self._expected("the end of the query", _MODIFIERS)

    def _form(self) -> None:
        form = self._take().text
        if form == "select":
            self._projection()
        elif form == "construct" and self._next.text == "{":
            self._group()
        elif form == "describe" and not self._skip("*"):
            self._some(lambda: self._next.kind in (*_IRIS, "variable"), self._take)
        while self._skip("from"):
            self._skip("named")
            self._term(_IRIS, "the IRI of a graph")
        if self._skip("where") or form != "describe" or self._next.text == "{":
            self._group()
        self._modifiers()

    def _projection(self) -> None:
        self._skip("distinct", "reduced")
        if self._skip("*"):
            return
        if self._next.text not in ("(", *_FUNCTIONS) and self._next.kind != "variable":
            self._expected("a variable such as ?x, or *", ["distinct"])
        while self._next.text == "(" or self._next.kind == "variable":
            self._binding() if self._next.text == "(" else self._take()
        if self._next.text == ",":
            self._fail("selected variables have no commas between them")
        if self._next.text in _FUNCTIONS:
            self._fail(f"a selected value needs a name: ({self._next.text.upper()}(…) AS ?name)")

    def _binding(self, *, may_be_bare: bool = False) -> None:
        self._enter("(")
        self._expression()
        if not (may_be_bare and self._next.text == ")"):
            self._need("as")
            self._term(["variable"], "a variable such as ?x")
        self._leave()

    def _modifiers(self) -> None:
        if self._skip("group"):
            self._need("by")
            self._some(self._at_key, self._grouping_key)
        if self._skip("having"):
            self._some(self._at_key, self._operand)
        if self._skip("order"):
            self._need("by")
            self._some(self._at_key, self._sorting_key)
        for _ in range(2):
            if self._skip("limit", "offset"):
                self._term(["number"], "a whole number")
        if self._skip("values"):
            self._values()

    def _at_key(self) -> bool:
        is_word = self._next.text in _FUNCTIONS or self._next.text in (
            "asc",
            "desc",
            "not",
            "exists",
        )
        return is_word or self._next.text == "(" or self._next.kind in (*_IRIS, "variable")

    def _grouping_key(self) -> None:
        self._binding(may_be_bare=True) if self._next.text == "(" else self._operand()

    def _sorting_key(self) -> None:
        if self._next.text in ("asc", "desc") and self._tokens[self._at + 1].text != "(":
            self._fail("a direction has its value in brackets, as in DESC(?x)")
        self._skip("asc", "desc")
        self._operand()

    def _some(self, is_there: Callable[[], bool], read: Callable[[], object]) -> None:
        if not is_there():
            self._expected("a variable or an expression", _FUNCTIONS)
        while is_there():
            read()

    # Patterns

    def _group(self) -> None:
        self._enter("{", ["where"])
        self._matched.append(set())
        if self._next.text == "select":
            self._form()
        while self._at_node() or self._next.text in _IN_GROUP or self._next.text == "{":
            if self._at_node():
                self._triples()
            else:
                self._clause()
            self._skip(".")
        if self._next.text in _MODIFIERS:
            self._fail(f"{self._next.text.upper()} comes after the closing }}")
        if self._next is not END and self._next.text != "}":
            self._expected("a pattern or }", _IN_GROUP | {"union", "select"})
        self._matched.pop()
        self._leave()

    def _clause(self) -> None:
        if self._next.text == "{":
            self._group()
            while self._skip("union"):
                self._group()
            return
        match self._take().text:
            case "filter":
                if not self._at_key() or self._next.kind == "variable":
                    self._expected("a condition in brackets, as in FILTER (?n > 1)", _FUNCTIONS)
                self._operand()
            case "bind":
                self._binding()
                if (target := self._tokens[self._at - 2]).text in self._matched[-1]:
                    self._fail(
                        f"BIND needs a new variable, and {target.text} is used", target.start
                    )
            case "values":
                self._values()
            case "graph" | "service":
                self._skip("silent")
                self._term([*_IRIS, "variable"], "an IRI or a variable")
                self._group()
            case _:
                self._group()

    def _values(self) -> None:
        if self._next.text != "(":
            self._term(["variable"], "a variable such as ?x")
            self._list("{", self._value)
            return
        width = self._list("(", lambda: self._term(["variable"], "a variable such as ?x"))

        def row() -> None:
            start = self._next.start
            if self._list("(", self._value) != width:
                self._fail("a row of VALUES needs one value for each variable", start)

        self._list("{", row)

    def _value(self) -> None:
        if not self._skip("undef", "true", "false"):
            self._term([*_IRIS, "string", "number"], "an IRI, a literal or UNDEF")

    def _list(self, bracket: str, read: Callable[[], None]) -> int:
        """Reads what is in a pair of brackets, and gives its length."""
        self._enter(bracket)
        length = 0
        while self._next is not END and self._next.text not in _CLOSERS.values():
            read()
            length += 1
        self._leave()
        return length

    def _triples(self) -> None:
        is_compound = self._next.text in ("[", "(")
        self._node("a subject")
        if not is_compound or self._at_verb():
            self._properties()
        if self._at_node():
            self._fail("a dot is missing after this pattern", self._tokens[self._at - 1].end)

    def _properties(self) -> None:
        while True:
            separator, verb = self._tokens[self._at - 1], self._next
            self._path()
            self._node("an object")
            while self._skip(","):
                self._node("an object")
            is_subject = separator.text == ";" and verb.kind == "variable"
            if is_subject and self._at_node() and not self._starts_line():
                self._fail("a new subject follows, so write a dot for this ;", separator.start)
            if self._at_verb() and self._has_two_terms_left():
                self._fail("a ; is missing before the next property", self._last_end)
            if self._next.text != ";":
                return
            while self._skip(";"):
                pass
            if not self._at_verb():
                return

    def _has_two_terms_left(self) -> bool:
        """Whether what comes before the next punctuation is a property and a value."""
        _, value, *rest = self._tokens[self._at : self._at + 3]
        return value.kind in _TERMS and rest[0].text in (".", ";", ",", "}", "]", *_IN_GROUP)

    def _path(self) -> None:
        while True:
            while self._skip("^", "!"):
                pass
            if self._next.text == "(":
                self._enter("(")
                if self._next.text != ")":
                    self._path()
                self._leave()
            elif not self._skip("a"):
                self._term([*_IRIS, "variable"], "a property, such as rdfs:label")
            self._skip("*", "+", "?")
            if not self._skip("/", "|"):
                return

    def _node(self, part: str) -> None:
        if (bracket := self._next.text) in ("[", "("):
            self._enter(bracket)
            if bracket == "[" and self._at_verb():
                self._properties()
            while bracket == "(" and self._at_node():
                self._node("a member")
            self._leave()
        elif not self._skip("true", "false"):
            self._matched[-1].add(self._next.text)
            self._term(_TERMS, f'{part} (a ?variable, an IRI or a "text")')

    def _at_node(self) -> bool:
        return self._next.kind in _TERMS or self._next.text in ("[", "(", "true", "false")

    def _at_verb(self) -> bool:
        return self._next.kind in (*_IRIS, "variable") or self._next.text in ("a", "^", "!", "(")

    # Expressions

    def _expression(self) -> None:
        self._operand()
        while True:
            written = self._operator()
            if written in _FOREIGN_OPERATORS:
                self._fail(
                    f"write {_FOREIGN_OPERATORS[written]} in place of {self._spelt(written)}"
                )
            if written in _OPERATORS:
                self._at += len(written)
                self._operand()
            elif written in ("not", "in"):
                self._skip("not")
                self._need("in")
                self._arguments()
            elif self._next.kind == "number" and written[0] in "+-":
                self._take()
            else:
                return

    def _operator(self) -> str:
        """What comes next, with the marks of an operator put together."""
        marks = r"===?|!==?|<>|[<>]=|=[<>]|&&|\|\|"
        found = re.compile(marks).match(self._query, self._next.start)
        return found[0] if found and self._next is not END else self._next.text

    def _operand(self) -> None:
        while self._skip("!", "+", "-"):
            pass
        if self._next.text == "(":
            self._enter("(")
            self._expression()
            self._leave()
        elif self._next.text in ("not", "exists"):
            if self._skip("not") and self._next.text != "exists":
                self._fail("write ! in place of NOT", self._tokens[self._at - 1].start)
            self._take()
            self._group()
        elif self._next.text in _FUNCTIONS:
            self._take()
            self._arguments()
        elif self._next.kind == "word" and self._tokens[self._at + 1].text == "(":
            hint = did_you_mean(map(str.upper, nearest(self._next.text, _FUNCTIONS, most=1)))
            self._fail(f"there is no function {self._spelt(self._next.text)}{hint}")
        elif not self._skip("true", "false"):
            is_iri = self._next.kind in _IRIS
            self._term(_TERMS, 'a value (a ?variable, a number or a "text")')
            if is_iri and self._next.text == "(":
                self._arguments()

    def _arguments(self) -> None:
        self._enter("(")
        self._skip("distinct")
        if not self._skip("*") and self._next.text != ")":
            self._expression()
            while self._skip(","):
                self._expression()
        if self._skip(";"):
            self._need("separator")
            self._need("=")
            self._term(["string"], "a text in quotes")
        self._leave()

    # Tokens

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    @property
    def _last_end(self) -> int:
        return self._tokens[self._at - 1].end if self._at else 0

    def _starts_line(self) -> bool:
        return "\n" in self._query[self._last_end : self._next.start]

    def _take(self) -> Token:
        token = self._next
        self._at += token is not END
        return token

    def _skip(self, *texts: str) -> bool:
        return self._next.text in texts and bool(self._take())

    def _need(self, text: str, likely: Collection[str] = ()) -> None:
        if not self._skip(text):
            self._expected(text.upper(), [text, *likely])

    def _enter(self, bracket: str, likely: Collection[str] = ()) -> None:
        opening = self._next
        self._need(bracket, likely)
        self._open.append(opening)

    def _leave(self) -> None:
        opening = self._open.pop()
        closer = _CLOSERS[opening.text]
        if self._next is END or (self._next.text != closer and self._next.text in "})]"):
            self._fail(f"this {opening.text} is never closed", opening.start)
        self._need(closer)

    def _term(self, kinds: Collection[str], what: str) -> None:
        token = self._next
        if token.kind not in kinds:
            self._expected(what)
        if token.kind == "name" and (prefix := token.text.partition(":")[0]) not in self._prefixes:
            self._fail(f"undeclared prefix '{prefix}:'; add a PREFIX line for it")
        if token.kind == "string" and token.match:
            quote, text = token.match["quote"], token.match["text"]
            is_closed = self._query.startswith(quote, token.match.end("text"))
            if not is_closed or (len(quote) == 1 and "\n" in text):
                self._fail(f"this text has no closing {quote}")
            escapes = re.finditer(r"(?s)\\(.)", token.text)
            if wrong := next((each for each in escapes if each[1] not in "tbnrf\\\"'uU"), None):
                self._fail("in a text, write \\\\ for a backslash", token.start + wrong.start())
        self._take()
        if token.kind == "string" and self._skip("^^"):
            self._term(_IRIS, "a datatype, such as xsd:integer")

    def _spelt(self, text: str) -> str:
        return self._query[self._next.start :][: min(len(text), 40)]

    def _expected(self, what: str, keywords: Collection[str] = ()) -> NoReturn:
        if self._next is END:
            self._fail(f"the query ends where {what} should come", self._last_end)
        near = nearest(self._next.text, keywords, most=1) if self._next.kind == "word" else ()
        hint = did_you_mean(each.upper() for each in near if each != self._next.text)
        self._fail(f"expected {what}, but found {self._spelt(self._next.text)!r}{hint}")

    def _fail(self, reason: str, offset: int | None = None) -> NoReturn:
        raise _MistakeError(self._next.start if offset is None else offset, reason)
