"""`/completions`: the terms and names that fit what has been typed in the editor so far."""

from __future__ import annotations

import heapq
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

import pyoxigraph as ox

from ppl_rdf.graph.ontology import SKOS, ontology
from ppl_rdf.graph.sparql.named import NameResolver, run_named
from ppl_rdf.graph.sparql.results import Table
from ppl_rdf.graph.vocabulary import PPL, resource_text
from ppl_rdf.model.diagnostics import PplError
from ppl_rdf.model.names import fold
from ppl_rdf.web.server.messages import Reply, Request
from ppl_rdf.web.server.sparql_protocol import form_fields

if TYPE_CHECKING:
    from ppl_rdf.library import Library

_MOST = 30
_STANDARD_TERMS = (
    *("rdf:type", "rdf:first", "rdf:rest", "rdfs:label", "rdfs:comment", "rdfs:subClassOf"),
    *("rdfs:subPropertyOf", "rdfs:domain", "rdfs:range", "owl:Class", "owl:sameAs"),
    *("xsd:string", "xsd:integer", "xsd:decimal", "xsd:double", "xsd:boolean", "xsd:dateTime"),
)


class Completion(NamedTuple):
    """What is inserted, what is offered for it, and a few words on what that is."""

    text: str
    label: str
    detail: str = ""


class Completions:
    """Completes a `term`, a `label` or an `iri` in a query, or a variable of a named query."""

    def __init__(self, library: Library, names: NameResolver) -> None:
        self._library, self._names = library, names
        self._known = lru_cache(maxsize=16)(self._folded)

    def reply(self, request: Request) -> Reply:
        """The best of those `of` a kind that hold `q`, as JSON. A `procedure` narrows tasks."""
        fields = {name: values[0] for name, values in form_fields(request).items()}
        known = self._known(fields.get("of", "term"), fields.get("procedure", ""))
        prefix, typed = "", fields.get("q", "")
        if fields.get("of", "term") == "term" and ":" in typed:
            prefix, _, typed = typed.partition(":")
        sought = fold(typed)
        fitting = (
            (not key.startswith(sought), key, each)
            for key, each in known
            if sought in key and each.text.startswith(f"{prefix}:" if prefix else "")
        )
        best = [each._asdict() for _, _, each in heapq.nsmallest(_MOST, fitting)]
        return Reply(json.dumps(best).encode(), "application/json")

    def _folded(self, kind: str, procedure: str) -> Sequence[tuple[str, Completion]]:
        if kind == "term":
            return [(fold(each.text.partition(":")[2]), each) for each in _terms()]
        found = self._labelled(kind) if kind in ("label", "iri") else self._values(kind, procedure)
        return [(fold(each.label), each) for each in dict.fromkeys(found)]

    def _labelled(self, kind: str) -> Iterator[Completion]:
        table = self._library.query(resource_text("graph.sparql", "queries/names/labels.rq"))
        for row in table if isinstance(table, Table) else ():
            iri, label = str(row["thing"]), str(row["name"])
            if kind == "label":
                yield Completion(str(row.terms[1]), label)
            else:
                yield Completion(f"<{iri}>", label, unquote(iri.removeprefix(self._library.base)))

    def _values(self, variable: str, procedure: str) -> Iterator[Completion]:
        names = None
        if procedure and variable in ("task", "other"):
            with suppress(PplError):  # the procedure's name may be half typed
                held = run_named(
                    "tasks", {"procedure": procedure}, self._library.query, self._names
                )
                names = held.column("taskLabel") if isinstance(held, Table) else None
        for name in filter(None, self._names.names(variable) if names is None else names):
            yield Completion(str(name), str(name))


def _terms() -> Iterator[Completion]:
    for node in ontology().about:
        if isinstance(node, ox.NamedNode) and node.value.startswith(PPL) and node.value != PPL:
            name = f"ppl:{node.value.removeprefix(PPL)}"
            yield Completion(name, name, ontology().text(node, f"{SKOS}definition"))
    yield from (Completion(name, name) for name in _STANDARD_TERMS)
