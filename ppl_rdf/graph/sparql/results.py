"""The results of a query, as Python values and as text."""

from __future__ import annotations

import csv
import io
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import unquote

import pyoxigraph as ox

from ppl_rdf.graph.curies import compact
from ppl_rdf.graph.sparql.dataset import Results
from ppl_rdf.graph.syntaxes import json_ld, to_rdflib
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.vocabulary import PREFIXES, XSD
from ppl_rdf.graph.writer.turtle import literal_value
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.names import collapse

if TYPE_CHECKING:
    import rdflib


class Iri(str):
    """An IRI in a result: a string that can be told from a literal."""

    __slots__ = ()


Value = Iri | str | int | float | bool | None


@dataclass(frozen=True, slots=True)
class Row:
    """One solution. Take a value as `row[0]`, `row["name"]` or `row.name`; unbound is None."""

    variables: Sequence[str]
    terms: Sequence[Node | None]

    def __getitem__(self, key: int | str) -> Value:
        if isinstance(key, str) and key not in self.variables:
            raise KeyError(key)
        return _value(self.terms[self.variables.index(key) if isinstance(key, str) else key])

    def __getattr__(self, name: str) -> Value:
        if name in self.__slots__ or name not in self.variables:
            raise AttributeError(name)
        return self[name]

    def __iter__(self) -> Iterator[Value]:
        return map(_value, self.terms)

    def __len__(self) -> int:
        return len(self.terms)

    def keys(self) -> Sequence[str]:
        return self.variables

    def __repr__(self) -> str:
        return f"Row({', '.join(f'{name}={self[name]!r}' for name in self.variables)})"


@dataclass(frozen=True)
class Table:
    """The rows of a SELECT query. As text it leaves out the `hidden` columns."""

    variables: Sequence[str]
    rows: Sequence[Row]
    hidden: frozenset[str] = frozenset()

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Row:
        return self.rows[index]

    def column(self, variable: str) -> list[Value]:
        return [row[variable] for row in self.rows]

    @property
    def shown(self) -> list[int]:
        """The numbers of the columns that people are shown."""
        return [n for n, name in enumerate(self.variables) if name not in self.hidden]

    @property
    def header(self) -> list[str]:
        """The titles of the columns that are shown."""
        names = [self.variables[n] for n in self.shown]
        return [name.removesuffix("Label") for name in names] if self.hidden else names

    def __repr__(self) -> str:
        header = self.header
        body = list(zip(*map(self.cells, self.shown), strict=True))
        widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
        lines = [header, ["-" * width for width in widths], *body]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def cells(self, column: int) -> list[str]:
        """A column as text. Where labels stand for hidden things, namesakes are told apart."""
        cells = [_cell(row.terms[column]) for row in self.rows]
        thing = self.variables[column].removesuffix("Label")
        return _told_apart(cells, self.column(thing)) if thing in self.hidden else cells

    def csv(self, *, raw: bool = False) -> str:
        """W3C CSV. Unless `raw`, text that a spreadsheet would run gets an apostrophe before it."""
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(self.variables)
        for row in self.rows:
            writer.writerow(_lexical(term) if raw else _inert(term) for term in row.terms)
        return text.getvalue()

    def json(self) -> str:
        """The W3C SPARQL results format."""
        bindings = [
            {
                v: _json_term(t)
                for v, t in zip(self.variables, row.terms, strict=True)
                if t is not None
            }
            for row in self.rows
        ]
        results = {"head": {"vars": list(self.variables)}, "results": {"bindings": bindings}}
        return json.dumps(results, ensure_ascii=False)


@dataclass(frozen=True)
class Constructed:
    """The triples of a CONSTRUCT or DESCRIBE query."""

    triples: Sequence[ox.Triple]

    def __len__(self) -> int:
        return len(self.triples)

    def to_rdflib(self) -> rdflib.Graph:
        return to_rdflib(self.triples)

    def __repr__(self) -> str:
        data = ox.serialize(self.triples, format=ox.RdfFormat.TURTLE, prefixes=PREFIXES)
        return (data or b"").decode().rstrip()


Result = Table | Constructed | bool


def collect(results: Results, most_rows: int | None = None) -> Result:
    """The result of a query, as a table of at most so many rows, all triples, or a truth value."""
    try:
        if isinstance(results, ox.QueryBoolean):
            return bool(results)
        if isinstance(results, ox.QueryTriples):
            return Constructed(sorted(set(results), key=str))
        variables = tuple(variable.value for variable in results.variables)
        solutions = islice(results, most_rows)
        return Table(variables, [Row(variables, tuple(solution)) for solution in solutions])
    except (OSError, RuntimeError) as fault:
        raise InputError.at(f"the query failed: {fault}", file="query") from None


def json_text(result: Result) -> str:
    """A result in the W3C's JSON format for results, or as JSON-LD if it is triples."""
    match result:
        case Table():
            return result.json()
        case Constructed(triples):
            return json.dumps(json_ld(triples), ensure_ascii=False)
    return json.dumps({"head": {}, "boolean": result})


def _value(term: Node | None) -> Value:
    if isinstance(term, ox.NamedNode):
        return Iri(term.value)
    if not isinstance(term, ox.Literal):
        return None if term is None else str(term)
    try:
        return literal_value(term.value, term.datatype.value)
    except ValueError:
        return term.value  # RDF allows a literal that does not fit its datatype


def _lexical(term: Node | None) -> str:
    if isinstance(term, ox.NamedNode | ox.Literal):
        return term.value
    return "" if term is None else str(term)


def _inert(term: Node | None) -> str:
    text = _lexical(term)
    return inert_cell(text) if isinstance(_value(term), str) else text


def inert_cell(text: str) -> str:
    """Text for a spreadsheet's cell that cannot be taken for a formula."""
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@") or text[:1] in ("\t", "\r") else text


def _cell(term: Node | None) -> str:
    text = compact(term.value) if isinstance(term, ox.NamedNode) else collapse(_lexical(term))
    return _printable(text)


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _told_apart(labels: list[str], things: list[Value]) -> list[str]:
    """Labels, with the end of the IRI where there is none, or where namesakes stand together.

    Steps of different procedures need none, and nor do the parts of a step, such as its values.
    """
    named = [(label, str(thing or "")) for label, thing in zip(labels, things, strict=True)]
    namesakes: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for label, iri in named:
        owner, _, part = iri.partition("#")
        if iri and ":" not in part:
            namesakes[label, owner if part else ""].add(iri)
    marked: dict[str, str] = {}
    for (label, _), iris in namesakes.items():
        if len(iris) > 1 or not label:
            shared = os.path.commonprefix(list(iris))  # noqa: RUF071
            start = max(shared.rfind("/"), shared.rfind("#")) + 1
            marked |= {
                iri: f"{label} ({_printable(unquote(iri[start:]))})".lstrip() for iri in iris
            }
    return [marked.get(iri, label) for label, iri in named]


def _json_term(term: Node) -> dict[str, object]:
    match term:
        case ox.NamedNode():
            return {"type": "uri", "value": term.value}
        case ox.BlankNode():
            return {"type": "bnode", "value": term.value}
        case ox.Triple():
            parts = zip(("subject", "predicate", "object"), map(_json_term, term), strict=True)
            return {"type": "triple", "value": dict(parts)}
        case _ if term.language:
            return {"type": "literal", "value": term.value, "xml:lang": term.language}
        case _ if term.datatype.value == f"{XSD}string":
            return {"type": "literal", "value": term.value}
        case _:
            return {"type": "literal", "value": term.value, "datatype": term.datatype.value}
