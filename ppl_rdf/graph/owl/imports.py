"""What an ontology's header says: its names, and the ontologies that it imports."""

from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.ontology import ONTOLOGY, parse_fresh_bnodes
from ppl_rdf.graph.vocabulary import OWL, RDF, RDFS, XSD

HEADER = ox.NamedNode(f"{OWL}Ontology")
IMPORTS, VERSION = f"{OWL}imports", f"{OWL}versionIRI"


class Header(NamedTuple):
    """The IRIs and version IRIs of an ontology, with no `#` or `/` at the end, and its imports."""

    names: list[str]
    imports: list[str]


def header(triples: str) -> Header:
    """The header among some N-Triples."""
    marks = (str(HEADER), IMPORTS, VERSION)
    lines = (line for line in triples.split("\n") if any(mark in line for mark in marks))
    found = Header([], [])
    for subject, predicate, node, _ in parse_fresh_bnodes("\n".join(lines)):
        if node == HEADER and predicate.value == f"{RDF}type" and isinstance(subject, ox.NamedNode):
            found.names.append(subject.value.rstrip("#/"))
        elif predicate.value == VERSION and isinstance(node, ox.NamedNode):
            found.names.append(node.value.rstrip("#/"))
        elif predicate.value == IMPORTS and isinstance(node, ox.NamedNode):
            found.imports.append(node.value)
    return found


def is_built_in(iri: str) -> bool:
    """Whether an import needs no file: it is our ontology, in any version, or part of OWL."""
    name = iri.rstrip("#/")
    return f"{name}/".startswith(f"{ONTOLOGY.value}/") or f"{name}#" in (OWL, RDF, RDFS, XSD)
