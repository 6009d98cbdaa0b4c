"""The part of our ontology that is in OWL 2 RL, for stores that reason by rules."""

import pyoxigraph as ox

from ppl_rdf._util.digraph import reachable
from ppl_rdf.graph.ontology import ONTOLOGY, SKOS, ontology_turtle
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import DCTERMS, OWL, PREFIXES, RDFS, XSD

_BEYOND = (f"{OWL}someValuesFrom", f"{OWL}unionOf")  # RL has neither as a superclass
_THING = ox.NamedNode(f"{OWL}Thing")  # nor this, which says nothing


def rl_ontology() -> str:
    """The ontology as Turtle, less the axioms that OWL 2 RL cannot hold.

    Those say that something has some value, or that a domain or range is one of several classes.
    A closed set of strings becomes `xsd:string`.
    """
    graph = Triples(ox.parse(ontology_turtle(), ox.RdfFormat.TURTLE))
    dropped = reachable(
        (node for node, about in graph.about.items() if any(each in about for each in _BEYOND)),
        lambda node: _blank_objects(graph, node),
    )
    strings = {node for node, about in graph.about.items() if f"{OWL}oneOf" in about}
    gone = {*dropped, *reachable(strings, lambda node: _blank_objects(graph, node))}
    numbered: dict[Node, ox.BlankNode] = {}

    def written(node: Node) -> Node:
        if node in strings:
            return ox.NamedNode(f"{XSD}string")
        blank = isinstance(node, ox.BlankNode)
        return numbered.setdefault(node, ox.BlankNode(f"b{len(numbered)}")) if blank else node

    kept = [
        (subject, predicate, node)
        for subject, about in sorted(graph.about.items(), key=lambda each: each[0] != ONTOLOGY)
        for predicate, objects in about.items()
        for node in objects
        if subject not in gone and node not in dropped and node != _THING
        if predicate != f"{OWL}versionIRI"
    ]
    kept.append((ONTOLOGY, f"{RDFS}comment", ox.Literal("The subset in OWL 2 RL.", language="en")))
    triples = (ox.Triple(written(s), ox.NamedNode(p), written(o)) for s, p, o in kept)  # type: ignore[arg-type]
    prefixes = PREFIXES | {"dcterms": DCTERMS, "skos": SKOS}
    return (ox.serialize(triples, format=ox.RdfFormat.TURTLE, prefixes=prefixes) or b"").decode()


def _blank_objects(graph: Triples, node: Node) -> list[Node]:
    objects = (each for values in graph.about.get(node, {}).values() for each in values)
    return [each for each in objects if isinstance(each, ox.BlankNode)]
