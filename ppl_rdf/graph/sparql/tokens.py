"""The tokens of a SPARQL query."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ppl_rdf.model.diagnostics import Position

_LOCAL = r"(?:[\w:%·-]|\\.)"
_TOKEN = re.compile(  # SPARQL 1.1, section 19.8
    rf"""(?s)\#[^\r\n]*
    |(?P<iri><(?:[^\x00-\x20<>"{{}}|^`\\]|\\[uU])*>)
    |(?P<string>(?P<quote>"{{3}}|'{{3}}|"|')(?P<text>(?:\\.|[^\\])*?)(?:(?P=quote)|\Z)
        (?:\s*@(?P<language>[\w-]+))?)
    |(?P<variable>[?$]\w+|_:\w(?:\.*[\w-])*)
    |(?P<name>(?:[^\W\d_](?:\.*+[\w·-]){{0,200}}+)?:(?:{_LOCAL}(?:\.*+{_LOCAL})*+)?)
    |(?P<number>[+-]?\d*\.?\d+(?:[eE][+-]?\d+)?)
    |(?P<word>\w+)
    |(?P<mark>\^\^|\S)""",
    re.VERBOSE,
)


class Token(NamedTuple):
    """`kind` is a group of the pattern above. A word's `text` is in lower case."""

    kind: str
    text: str
    match: re.Match[str] | None = None

    @property
    def start(self) -> int:
        return self.match.start() if self.match else 0

    @property
    def end(self) -> int:
        return self.match.end() if self.match else 0


END = Token("end", "")


def tokens(query: str) -> Iterator[Token]:
    """The tokens of a query, without its comments."""
    for match in _TOKEN.finditer(query):
        if kind := match.lastgroup:
            yield Token(kind, match[0].lower() if kind == "word" else match[0], match)


def position_at(query: str, offset: int) -> Position:
    """The line and column of an offset in a query."""
    return Position(query.count("\n", 0, offset) + 1, offset - query.rfind("\n", 0, offset))
