"""The query operation of the SPARQL 1.1 Protocol. There is no update operation."""

from __future__ import annotations

import io
from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import unquote_to_bytes

import pyoxigraph as ox

from ppl_rdf._util.processes import Limits
from ppl_rdf.graph.sparql.dataset import Results
from ppl_rdf.graph.vocabulary import PREFIXES
from ppl_rdf.web.server.messages import RefusedError, Reply, Request, check_result_size, negotiate

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

    from ppl_rdf.library import Library

FORM = "application/x-www-form-urlencoded"
_SOLUTION_FORMATS = {
    "application/sparql-results+json": ox.QueryResultsFormat.JSON,
    "application/sparql-results+xml": ox.QueryResultsFormat.XML,
    "text/csv": ox.QueryResultsFormat.CSV,
    "text/tab-separated-values": ox.QueryResultsFormat.TSV,
    "application/json": ox.QueryResultsFormat.JSON,
    "application/xml": ox.QueryResultsFormat.XML,
}
_GRAPH_FORMATS = {
    "text/turtle": ox.RdfFormat.TURTLE,
    "application/n-triples": ox.RdfFormat.N_TRIPLES,
    "application/rdf+xml": ox.RdfFormat.RDF_XML,
    "application/ld+json": ox.RdfFormat.JSON_LD,
    "application/json": ox.RdfFormat.JSON_LD,
}
_RDFLIB_DEFAULT = "urn:x-rdflib:default"  # what its client sends for the default graph
_READ_ONLY = "this endpoint is read-only: updates are refused"


class _CappedBuffer(io.BytesIO):
    """Holds a result until it is whole, so that a part is never sent as if it were."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    def write(self, data: ReadableBuffer, /) -> int:
        written = super().write(data)
        check_result_size(self.tell(), self._limits)
        return written


def answer_query(library: Library, request: Request, limits: Limits) -> Reply:
    """The result of a request's query, in the format that the client likes best."""
    results = run_asked(library, form_fields(request))
    try:
        return _written(results, request.accept, limits)
    except (OSError, RuntimeError) as fault:
        raise RefusedError(500, f"the query failed: {fault}") from None


def run_asked(library: Library, fields: Mapping[str, list[str]]) -> Results:
    """The results of the query that the protocol's parameters ask for."""
    if "update" in fields:
        raise RefusedError(403, _READ_ONLY)
    if len(fields.get("query", ())) != 1:
        raise RefusedError(400, "give exactly one query")
    return library.dataset.run(
        fields["query"][0],
        default_graphs=[g for g in fields.get("default-graph-uri", ()) if g != _RDFLIB_DEFAULT],
        named_graphs=fields.get("named-graph-uri", ()),
    )


def form_fields(request: Request) -> Mapping[str, list[str]]:
    """The parameters, from wherever section 2.1 lets a client put them."""
    if request.method == "POST" and request.content_type not in (FORM, "application/sparql-query"):
        if request.content_type == "application/sparql-update":
            raise RefusedError(403, _READ_ONLY)
        raise RefusedError(415, f"send a query as application/sparql-query or {FORM}")
    form = request.body if request.content_type == FORM else b""
    fields: dict[str, list[str]] = {}
    try:
        # Not `parse_qs`, which takes half as long as a small query.
        for field in b"&".join((request.query, form)).replace(b"+", b" ").split(b"&"):
            name, _, value = field.partition(b"=")
            if value:
                text = unquote_to_bytes(value).decode()
                fields.setdefault(unquote_to_bytes(name).decode(), []).append(text)
        if request.method == "POST" and request.content_type != FORM:
            fields.setdefault("query", []).append(request.body.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise RefusedError(400, "the request is not valid UTF-8") from None
    return fields


def _written(results: Results, accept: str, limits: Limits) -> Reply:
    if isinstance(results, ox.QueryTriples):
        media_type, buffer = negotiate(accept, tuple(_GRAPH_FORMATS)), _CappedBuffer(limits)
        ox.serialize(results, buffer, _GRAPH_FORMATS[media_type], prefixes=PREFIXES)
        return Reply(buffer.getvalue(), media_type)
    media_type = negotiate(accept, tuple(_SOLUTION_FORMATS))
    if isinstance(results, ox.QueryBoolean):
        return Reply(results.serialize(format=_SOLUTION_FORMATS[media_type]) or b"", media_type)
    results.serialize(buffer := _CappedBuffer(limits), _SOLUTION_FORMATS[media_type])
    return Reply(buffer.getvalue(), media_type)
