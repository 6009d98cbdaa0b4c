"""Loading triples into owlready2, and running HermiT on them. Nothing is fetched."""

import io
import shutil
from collections.abc import Iterable, Sequence
from typing import Any

import pyoxigraph as ox

from ppl_rdf.graph.ontology import ontology_turtle, parse_fresh_bnodes
from ppl_rdf.graph.sparql.dataset import Dataset
from ppl_rdf.graph.syntaxes import lines, quads
from ppl_rdf.graph.vocabulary import OWL, PPL, resource_text
from ppl_rdf.model.diagnostics import InputError, MissingExtraError

World = Any  # owlready2 has no type annotations
Statement = ox.Quad | ox.Triple

_ONTOLOGY = ox.NamedNode(f"{OWL}Ontology")


def whole_world(dataset: Dataset, ontologies: Sequence[str]) -> World:
    """Our ontology, the user's, the graph, and the axioms that tie steps to what they stand for."""
    bridges: list[Statement] = []
    for name in ("bridge.rq", "expectations.rq"):
        constructed = dataset.run(resource_text("graph.owl", name))
        bridges += constructed if isinstance(constructed, ox.QueryTriples) else ()
    return load_world(quads(dataset.facts), bridges, *map(parse_fresh_bnodes, ontologies))


def load_world(*graphs: Iterable[Statement]) -> World:
    """One ontology of all these triples and ours. Headers go, lest their imports be fetched."""
    try:
        import owlready2
    except ImportError:
        raise MissingExtraError("reasoning", "owl") from None
    everything = (parse_fresh_bnodes(ontology_turtle()), *graphs)
    triples = [
        ox.Triple(each.subject, each.predicate, each.object)
        for graph in everything
        for each in graph
        if each.object != _ONTOLOGY and each.predicate.value != f"{OWL}imports"
    ]
    world = owlready2.World()
    data = io.BytesIO(lines(triples).encode())
    try:
        world.get_ontology(PPL).load(fileobj=data, format="ntriples")
    except (owlready2.OwlReadyError, TypeError) as fault:
        raise InputError.at(f"owlready2 cannot load this ontology: {fault}") from None
    return world


def is_consistent(world: World) -> bool:
    """Whether HermiT finds the world consistent. It leaves what it inferred in the world."""
    import owlready2

    if not shutil.which(owlready2.JAVA_EXE):
        raise InputError.at("HermiT needs Java; install a Java runtime, such as OpenJDK 17")
    try:
        owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
    except owlready2.OwlReadyInconsistentOntologyError:
        return False
    except owlready2.OwlReadyJavaError as fault:
        cause = next((line for line in str(fault).splitlines() if "Exception" in line), fault)
        raise InputError.at(f"HermiT refused this ontology: {cause}") from None
    return True
