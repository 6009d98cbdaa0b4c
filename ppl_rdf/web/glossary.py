"""The ontology, as its page lists it: in the sections and the order of its file."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import OWL, PPL, RDF, RDFS, shipped

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_KINDS = {"Class": "class", "ObjectProperty": "property", "DatatypeProperty": "data property"}
_AXIOMS = {
    "subClassOf": "Kind of",
    "subPropertyOf": "Kind of",
    "domain": "Said of",
    "range": "Value",
}


class Term(NamedTuple):
    name: str
    kind: str
    definition: str
    example: str
    axioms: Sequence[tuple[str, Sequence[str]]]  # a heading, and IRIs


def ontology_turtle() -> str:
    return shipped("ontology", "ppl.ttl")


@cache
def ontology_statements() -> Sequence[ox.Quad]:
    """With its blank nodes numbered, so that the same input gives the same bytes."""
    numbered: dict[Node, ox.BlankNode] = {}

    def steady(node: Node) -> Node:
        blank = isinstance(node, ox.BlankNode)
        return numbered.setdefault(node, ox.BlankNode(f"b{len(numbered)}")) if blank else node

    parsed = ox.parse(ontology_turtle(), ox.RdfFormat.TURTLE)
    return [ox.Quad(steady(q.subject), q.predicate, steady(q.object)) for q in parsed]  # type: ignore[arg-type]


def glossary() -> list[tuple[str, list[Term]]]:
    triples = Triples(ontology_statements())
    _, *parts = re.split(r"^#\n# (.+)\n(?:#.*\n)+", ontology_turtle(), flags=re.MULTILINE)
    sections = [
        (title, [_term(triples, name) for name in re.findall(r"^ppl:(\w+) a ", text, re.MULTILINE)])
        for title, text in zip(parts[::2], parts[1::2], strict=True)
    ]
    return [section for section in sections if section[1]]


def _term(triples: Triples, name: str) -> Term:
    node = ox.NamedNode(PPL + name)
    axioms = [
        (heading, [n.value for n in triples.objects(node, RDFS + p) if isinstance(n, ox.NamedNode)])
        for p, heading in _AXIOMS.items()
    ]
    return Term(
        name,
        _KINDS.get(triples.text(node, f"{RDF}type").removeprefix(OWL), "term"),
        triples.text(node, f"{_SKOS}definition"),
        triples.text(node, f"{_SKOS}example"),
        [axiom for axiom in axioms if axiom[1]],
    )
