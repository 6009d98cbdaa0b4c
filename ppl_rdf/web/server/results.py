"""The results of queries for people: as a table with links, and as files to download."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

import pyoxigraph as ox

from ppl_rdf._util.processes import Limits
from ppl_rdf.graph.curies import compact
from ppl_rdf.graph.ontology import SKOS, ontology
from ppl_rdf.graph.sparql.named import NameResolver, bind, find_query, run_named
from ppl_rdf.graph.sparql.results import Constructed, Result, Row, Table, collect, json_text
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.vocabulary import PPL
from ppl_rdf.model.diagnostics import NOWHERE, InputError, PplError
from ppl_rdf.web.server.frame import framed_page, plain, way_to_top
from ppl_rdf.web.server.messages import RefusedError, Reply, Request, check_result_size
from ppl_rdf.web.server.sparql_protocol import form_fields, run_asked
from ppl_rdf.web.site.pages import Site
from ppl_rdf.web.site.renderer import counted, render

if TYPE_CHECKING:
    from ppl_rdf.library import Library

MOST_ROWS = 1000

_Fields = Mapping[str, list[str]]
_TRIPLE = ("subject", "predicate", "object")


class Cell(NamedTuple):
    """A value in a table. `title` is what a pointer over it reveals."""

    text: str
    href: str = ""
    title: str = ""


@dataclass(frozen=True)
class ShownResult:
    """The start of a result, and the `fields` that ask for it again in one of the `formats`."""

    summary: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    formats: Mapping[str, str]
    fields: _Fields
    sparql: str  # of a named query: as it was run, with its variables bound


class Results:
    """Runs the queries of the editor. A request has a `query`, or a `name` and its variables."""

    def __init__(self, library: Library, site: Site, names: NameResolver, limits: Limits) -> None:
        self._library, self._site, self._names, self._limits = library, site, names, limits

    def reply(self, request: Request) -> Reply:
        """The whole result in the `format` asked for. With none, a page or a part of one."""
        fields = dict(form_fields(request))
        if wanted := fields.pop("format", None):
            return self._download(fields, wanted[0])
        if request.wants_page:
            return self.page(request)
        top = fields.pop("top", [way_to_top(request)])[0]
        if top.strip("./") or top.startswith("/"):
            raise RefusedError(400, "top is the way from the page to the site's top, such as ../")
        try:
            shown = self._shown(fields, top)
        except PplError as fault:
            return _placed(fault)
        body = render("result.html", shown=shown, top=top, notice=request.notice)
        return self._limited(Reply(body, "text/html"))

    def page(self, request: Request) -> Reply:
        """A page with the query and its result, or with what is wrong with it."""
        fields, shown, fault, status = form_fields(request), None, "", 200
        try:
            shown = self._shown(fields, way_to_top(request))
        except PplError as refusal:
            fault = plain(str(refusal))
            status = refusal.status if isinstance(refusal, RefusedError) else 400
        asked = {name: values[0] for name, values in fields.items()}
        told = {"asked": asked, "shown": shown, "fault": fault, "notice": ()}
        return self._limited(framed_page(self._site, request, "results", "Results", status, **told))

    def _limited(self, reply: Reply) -> Reply:
        check_result_size(len(reply.body), self._limits)
        return reply

    def _run(self, fields: _Fields, most_rows: int | None = None) -> tuple[Result, int]:
        """The result, and how many rows were left off it."""
        if "name" in fields:
            name, values = _named(fields)
            return run_named(name, values, self._library.query, self._names), 0
        solutions = run_asked(self._library, fields)
        result = collect(solutions, most_rows)
        return result, sum(1 for _ in solutions) if isinstance(solutions, ox.QuerySolutions) else 0

    def _download(self, fields: _Fields, wanted: str) -> Reply:
        result, _ = self._run(fields)
        match result, wanted:
            case Table() as table, "csv":
                # Without the mark, Excel takes UTF-8 for a local code page.
                text, media_type, extension = f"\ufeff{table.csv()}", "text/csv", "csv"
            case Constructed(), "turtle":
                text, media_type, extension = f"{result}\n", "text/turtle", "ttl"
            case Constructed(), "json":
                text, media_type, extension = json_text(result), "application/ld+json", "jsonld"
            case _, "json":
                text, media_type = json_text(result), "application/sparql-results+json"
                extension = "json"
            case _:
                raise RefusedError(400, f"this result comes as {' or '.join(_formats(result))}")
        name = find_query(fields["name"][0]).name if "name" in fields else "result"
        saved_as = ("Content-Disposition", f'attachment; filename="{name}.{extension}"')
        return self._limited(Reply(text.encode(), media_type, headers=(saved_as,)))

    def _shown(self, fields: _Fields, top: str) -> ShownResult:
        result, left_off = self._run(fields, MOST_ROWS)
        sparql = ""
        if "name" in fields:
            name, values = _named(fields)
            sparql = bind(find_query(name), values, self._names)
        shown = ShownResult("", (), (), _formats(result), fields, sparql)
        if isinstance(result, bool):
            return replace(shown, summary="Yes" if result else "No")
        count = len(result) + left_off
        if isinstance(result, Table):
            table, summary = result, counted(count, "row")
        else:
            rows = [Row(_TRIPLE, tuple(triple)) for triple in result.triples[:MOST_ROWS]]
            table, summary = Table(_TRIPLE, rows), counted(count, "triple")
        if count > MOST_ROWS:
            summary += f". The first {MOST_ROWS:,} are shown, and a download has all"
        columns = [self._cells(table, number, top) for number in table.shown]
        cells = list(zip(*columns, strict=True))
        return replace(shown, summary=summary, header=table.header, rows=cells)

    def _cells(self, table: Table, column: int, top: str) -> Iterator[Cell]:
        """A column's first cells. A label in place of a thing leads where the thing would."""
        thing = table.variables[column].removesuffix("Label")
        if thing not in table.hidden:
            yield from (self._cell(row.terms[column], top) for row in table.rows[:MOST_ROWS])
            return
        held = table.variables.index(thing)
        for row, label in zip(table.rows[:MOST_ROWS], table.cells(column), strict=False):
            yield self._cell(row.terms[held], top)._replace(text=label)

    def _cell(self, term: Node | None, top: str) -> Cell:
        if isinstance(term, ox.Literal):
            return Cell(term.value)
        if not isinstance(term, ox.NamedNode):
            return Cell("" if term is None else str(term))
        iri, base = term.value, self._site.catalog.base
        href = self._site.link(top, iri)
        if iri.startswith(PPL):
            return Cell(compact(iri), href, ontology().text(term, f"{SKOS}definition"))
        if iri.startswith(base):
            return Cell(unquote(iri.removeprefix(base)) or iri, href, iri)
        return Cell(compact(iri), href or (iri if iri.startswith(("http:", "https:")) else ""), iri)


def _named(fields: _Fields) -> tuple[str, dict[str, str]]:
    """The name of a named query, and the values that are given for its variables."""
    values = {variable: given[0].strip() for variable, given in fields.items()}
    return values.pop("name"), {variable: text for variable, text in values.items() if text}


def _formats(result: Result) -> dict[str, str]:
    """The values of `format` that fit a result, with their titles."""
    if isinstance(result, Constructed):
        return {"turtle": "Turtle", "json": "JSON-LD"}
    return {"csv": "CSV", "json": "JSON"} if isinstance(result, Table) else {"json": "JSON"}


def _placed(fault: PplError) -> Reply:
    """A refusal as JSON, with the place in the query that it is about, if any."""
    position, message = NOWHERE, str(fault)
    if isinstance(fault, InputError):
        position = fault.diagnostics[0].position
        message = "\n".join(each.message for each in fault.diagnostics)
    told = {"message": plain(message), **position._asdict()}
    status = fault.status if isinstance(fault, RefusedError) else 400
    return Reply(json.dumps(told).encode(), "application/json", status)
