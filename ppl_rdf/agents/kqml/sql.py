"""The simplified SQL of the Task Description Language: `SELECT ... FROM ... WHERE ...`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.search.query import Criterion, Field, criterion, field_named

COLUMNS = ("name", "iri", "source", "language", "score", "steps", "agents")
_TOKENS = re.compile(r"""'(?:[^']|'')*+'|"[^"]*"|<=|>=|<>|!=|[^\s'"(),;=<>!]+|\S""")
_COMPARISONS = {"=": "=", "!=": "!=", "<>": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}


class Query(NamedTuple):
    columns: Sequence[str] = COLUMNS
    criteria: Sequence[Criterion] = ()
    limit: str = ""


def read_query(text: str) -> Query:
    tokens = _Tokens(text.strip().removesuffix(";"))
    tokens.expect("select")
    columns = COLUMNS if tokens.take("*") else [_column(name) for name in tokens.values()]
    tokens.expect("from")
    if (table := tokens.value()).lower() not in ("procedures", "library"):
        raise InputError.at(f"the only table is procedures, not {table!r}")
    criteria = list(_condition(tokens)) if tokens.take("where") else []
    while criteria and tokens.take("and"):
        further = list(_condition(tokens))
        if further[0].field is Field.LANGUAGE and any(c.field is Field.LANGUAGE for c in criteria):
            raise InputError.at("a procedure has one language; for any of several, use language IN")
        criteria += further
    limit = tokens.value() if tokens.take("limit") else ""
    if tokens.rest:
        raise tokens.fault("AND, LIMIT or the end" if criteria else "WHERE, LIMIT or the end")
    return Query(columns, criteria, limit)


class _Tokens:
    def __init__(self, text: str) -> None:
        self.rest: list[str] = _TOKENS.findall(text)[::-1]

    def take(self, *words: str) -> str:
        """The next token in lower case, if it is one of these."""
        return self.rest.pop().lower() if self.rest and self.rest[-1].lower() in words else ""

    def expect(self, word: str) -> None:
        if not self.take(word):
            raise self.fault(word.upper())

    def value(self) -> str:
        token = self.rest[-1] if self.rest else ""
        if not token or token in _COMPARISONS or token in tuple("(),;!'\""):
            raise self.fault("a name or a value")
        self.rest.pop()
        return token[1:-1].replace(token[0] * 2, token[0]) if token[0] in "'\"" else token

    def values(self) -> list[str]:
        found = [self.value()]
        while self.take(","):
            found.append(self.value())
        return found

    def fault(self, wanted: str) -> InputError:
        found = repr(self.rest[-1][:40]) if self.rest else "its end"
        return InputError.at(f"the query should have {wanted} at {found}")


def _column(name: str) -> str:
    column = {"label": "name", "agent": "agents"}.get(name.lower(), name.lower())
    if column not in COLUMNS:
        raise InputError.at(f"{name!r} is none of the columns {', '.join(COLUMNS)}")
    return column


def _contained(pattern: str) -> str:
    if not re.fullmatch("%[^%]+%", pattern):
        raise InputError.at(f"LIKE takes only the form '%text%', not {pattern!r}")
    return pattern[1:-1]


def _condition(tokens: _Tokens) -> Iterator[Criterion]:
    """A name that is no field is the key of an annotation."""
    name = tokens.value()
    field = Field.TASK if name.lower() in ("name", "label") else field_named(name)
    if field is Field.LANGUAGE and tokens.take("in"):
        tokens.expect("(")
        yield from (criterion(field, value) for value in tokens.values())
        tokens.expect(")")
    elif field:
        if not (sign := tokens.take("=", "like")):
            raise tokens.fault(f"= or LIKE after {name}")
        yield criterion(field, tokens.value() if sign == "=" else _contained(tokens.value()))
    elif tokens.take("between"):
        yield Criterion(Field.ANNOTATION, tokens.value(), name, ">=")
        tokens.expect("and")
        yield Criterion(Field.ANNOTATION, tokens.value(), name, "<=")
    elif tokens.take("like"):
        yield Criterion(Field.ANNOTATION, _contained(tokens.value()), name, "~")
    elif sign := tokens.take(*_COMPARISONS):
        yield Criterion(Field.ANNOTATION, tokens.value(), name, _COMPARISONS[sign])
    else:
        raise tokens.fault(f"a comparison after {name}")
