"""The RDF beside a page, in each syntax."""

from contextlib import suppress
from functools import cache, cached_property

import pyoxigraph as ox

from ppl_rdf.graph.syntaxes import json_ld, lines, rdf_xml
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.vocabulary import resource_text
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.web.site.renderer import script_json

RDF_FILES = {
    "text/turtle": "index.ttl",
    "application/ld+json": "index.jsonld",
    "application/rdf+xml": "index.rdf",
}


class Document:
    """Some Turtle, which is empty for a page that has no facts."""

    def __init__(self, turtle: str) -> None:
        self.turtle = turtle

    @cached_property
    def statements(self) -> list[ox.Quad]:
        return list(ox.parse(self.turtle, ox.RdfFormat.TURTLE, lenient=True))

    def file(self, name: str) -> bytes:
        """One of `RDF_FILES`, or `index.nt`. The JSON-LD can also stand in a script element."""
        match name:
            case "index.jsonld":
                return script_json(json_ld(self.statements)).encode()
            case "index.rdf":
                return rdf_xml(self.statements).encode()
            case "index.nt":
                return lines(self.statements).encode()
            case _:
                return self.turtle.encode()

    def files(self) -> dict[str, bytes]:
        made = {}
        for name in RDF_FILES.values() if self.statements else ():
            with suppress(InputError):  # XML cannot hold some control characters
                made[name] = self.file(name)
        return made


@cache
def ontology_document(file: str = "ppl.ttl") -> Document:
    """With its blank nodes numbered, so that the same input gives the same bytes."""
    document, numbered = Document(resource_text("ontology", file)), dict[Node, ox.BlankNode]()

    def steady(node: Node) -> Node:
        blank = isinstance(node, ox.BlankNode)
        return numbered.setdefault(node, ox.BlankNode(f"b{len(numbered)}")) if blank else node

    document.statements = [
        ox.Quad(steady(quad.subject), quad.predicate, steady(quad.object))  # type: ignore[arg-type]
        for quad in document.statements
    ]
    return document
