"""The ontology, as its page lists it: in the sections and the order of its file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.ontology import SKOS, ontology, ontology_turtle
from ppl_rdf.graph.vocabulary import OWL, PPL, RDF, RDFS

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


def glossary() -> list[tuple[str, list[Term]]]:
    _, *parts = re.split(r"^#\n# (.+)\n(?:#.*\n)+", ontology_turtle(), flags=re.MULTILINE)
    sections = [
        (title, [_term(name) for name in re.findall(r"^ppl:(\w+) a ", text, re.MULTILINE)])
        for title, text in zip(parts[::2], parts[1::2], strict=True)
    ]
    return [section for section in sections if section[1]]


def _term(name: str) -> Term:
    triples, node = ontology(), ox.NamedNode(PPL + name)
    axioms = [
        (heading, [n.value for n in triples.objects(node, RDFS + p) if isinstance(n, ox.NamedNode)])
        for p, heading in _AXIOMS.items()
    ]
    return Term(
        name,
        _KINDS.get(triples.text(node, f"{RDF}type").removeprefix(OWL), "term"),
        triples.text(node, f"{SKOS}definition"),
        triples.text(node, f"{SKOS}example"),
        [axiom for axiom in axioms if axiom[1]],
    )
