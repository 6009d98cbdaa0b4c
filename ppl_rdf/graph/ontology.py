"""Our own ontology as triples, and parsing anyone's."""

from collections.abc import Iterator
from functools import cache

import pyoxigraph as ox

from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import PPL, resource_text

ONTOLOGY = ox.NamedNode(PPL.rstrip("#"))
SKOS = "http://www.w3.org/2004/02/skos/core#"


def ontology_turtle() -> str:
    """The text of `ppl.ttl`."""
    return resource_text("ontology", "ppl.ttl")


@cache
def ontology() -> Triples:
    """The triples of `ppl.ttl`."""
    return Triples(parse_fresh_bnodes(ontology_turtle()))


def term_names() -> list[str]:
    """The local name of each term of `ppl.ttl`."""
    iris = (node.value for node in ontology().about if isinstance(node, ox.NamedNode))
    return [iri.removeprefix(PPL) for iri in iris if iri.startswith(PPL)]


def parse_fresh_bnodes(turtle: str) -> Iterator[ox.Quad]:
    """The triples of Turtle known to be valid, with blank nodes that no other text shares."""
    return ox.parse(turtle, ox.RdfFormat.TURTLE, rename_blank_nodes=True, lenient=True)
