"""All that a reasoner is told, as triples or as an owlready2 world. Nothing is fetched."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyoxigraph as ox

from ppl_rdf.graph.ontology import ontology_turtle, parse_fresh_bnodes
from ppl_rdf.graph.owl.declarations import declarations
from ppl_rdf.graph.owl.imports import HEADER, IMPORTS
from ppl_rdf.graph.owl.punning import without_puns
from ppl_rdf.graph.sparql.dataset import Dataset
from ppl_rdf.graph.syntaxes import lines, quads
from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import PPL, resource_text
from ppl_rdf.model.diagnostics import InputError, MissingExtraError

World = Any  # owlready2 has no type annotations
Statement = ox.Quad | ox.Triple


def bridges(dataset: Dataset) -> Iterator[ox.Triple]:
    """The axioms by which each step and variable `ppl:denotes` something of its type."""
    for name in ("bridge.rq", "expectations.rq"):
        constructed = dataset.run(resource_text("graph.owl", name))
        yield from constructed if isinstance(constructed, ox.QueryTriples) else ()


def whole_graph(dataset: Dataset, ontologies: Sequence[str]) -> list[ox.Triple]:
    """Our ontology, the user's, the graph, and its bridges."""
    facts = list(quads(dataset.facts))
    theirs = [quad for text in ontologies for quad in parse_fresh_bnodes(text)]
    declared = declarations(Triples(facts), Triples(theirs))
    return with_ontology(facts, declared, bridges(dataset), theirs)


def with_ontology(*graphs: Iterable[Statement]) -> list[ox.Triple]:
    """One ontology of all these triples and ours."""
    return merged(parse_fresh_bnodes(ontology_turtle()), *graphs)


def merged(*graphs: Iterable[Statement]) -> list[ox.Triple]:
    """The triples of some graphs. Headers go, lest their imports be fetched."""
    triples = [ox.Triple(t.subject, t.predicate, t.object) for graph in graphs for t in graph]
    headers = {each.subject for each in triples if each.object == HEADER}

    def is_of_header(triple: ox.Triple) -> bool:
        is_version = triple.subject in headers and "/owl#version" in triple.predicate.value
        return triple.object == HEADER or triple.predicate.value == IMPORTS or is_version

    return [each for each in triples if not is_of_header(each)]


def whole_world(dataset: Dataset, ontologies: Sequence[str]) -> World:
    """The `whole_graph` in owlready2, which has one Python object for each IRI."""
    try:
        import owlready2
    except ImportError:
        raise MissingExtraError("reasoning", "owl") from None
    world = owlready2.World()
    data = io.BytesIO(lines(without_puns(whole_graph(dataset, ontologies))).encode())
    try:
        world.get_ontology(PPL).load(fileobj=data, format="ntriples")
    except (owlready2.OwlReadyError, TypeError) as fault:
        raise InputError.at(f"owlready2 cannot load this ontology: {fault}") from None
    return world
