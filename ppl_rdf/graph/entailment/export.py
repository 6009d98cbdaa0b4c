"""A graph with all that the ontologies entail written out, for a store that does not reason."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import pyoxigraph as ox

from ppl_rdf.graph.entailment.closure import Reasoner, goals_of
from ppl_rdf.graph.entailment.graphs import Graph, load_keeping_labels
from ppl_rdf.graph.entailment.rules import SUBCLASS, SUBPROPERTY, TYPE
from ppl_rdf.graph.ontology import ontology_turtle, parse_fresh_bnodes
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.vocabulary import OWL, RDF, RDFS
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.graph.writer.turtle import Section

_AXIOMS = tuple(f"<{namespace}" for namespace in (OWL, f"{RDF}first", f"{RDFS}sub"))
_TYPING = (TYPE, ox.NamedNode(f"{RDFS}domain"), ox.NamedNode(f"{RDFS}range"))


def ontologies_graph(base: str) -> ox.NamedNode:
    """The name of the graph that holds the ontologies."""
    return ox.NamedNode(f"{base}~ontologies")


def placed(quads: Iterable[ox.Quad], store: ox.Store, base: str) -> Iterator[ox.Quad]:
    """The triples, each in the named graph of a store that describes its subject."""

    @cache
    def home(subject: ox.NamedNode | ox.BlankNode) -> ox.NamedNode:
        for predicate in (TYPE, None):
            graphs = {quad.graph_name for quad in store.quads_for_pattern(subject, predicate, None)}
            if named := [graph for graph in graphs if isinstance(graph, ox.NamedNode)]:
                return min(named, key=lambda graph: (graph == ontologies_graph(base), graph.value))
        return ontologies_graph(base)

    return (ox.Quad(s, p, o, home(s)) for s, p, o, _ in quads)


def entailed(facts: TurtleGraph, ontologies: Sequence[str]) -> TurtleGraph:
    """The graph, plus our ontology and these, and what follows for every term that they have."""
    store, theirs = ox.Store(), ox.Store()
    load_keeping_labels(store, "".join(facts.chunks(graphs=True)))
    models, ours = Graph(store, union=True), [*_numbered([ontology_turtle()], "ppl")]
    theirs.extend(_numbered(ontologies, "own"))
    terms: set[Node] = {SUBCLASS, SUBPROPERTY}
    for subject, predicate, value, _ in (*ours, *theirs, *store):
        if predicate in _TYPING[1:] or str(predicate).startswith(_AXIOMS):
            terms.update((subject, value))
        elif predicate == TYPE and str(value).endswith("Property>"):
            terms.add(subject)
    named = [term for term in terms if isinstance(term, ox.NamedNode) and term != TYPE]
    derived = Reasoner(models, Graph(theirs)).derive(goals_of(named, named))
    stated = [quad for quad in (*ours, *theirs) if not models.has(*quad.triple)]
    lines: defaultdict[str, set[str]] = defaultdict(set)
    lines[ontologies_graph(facts.base).value] = {f"{quad.triple} .\n" for quad in stated}
    for quad in placed((quad for each in derived.values() for quad in each), store, facts.base):
        lines[str(quad.graph_name)[1:-1]].add(f"{quad.triple} .\n")
    return facts.plus(
        Section(graph, f"Entailed in {graph}", "", "".join(sorted(lines[graph])))
        for graph in sorted(lines)
    )


def _numbered(texts: Sequence[str], stem: str) -> Iterator[ox.Quad]:
    """The triples of some Turtle, with blank nodes that are the same in every export."""
    labels: dict[Node, ox.BlankNode] = {}

    def label(node: ox.BlankNode) -> ox.BlankNode:
        return labels.setdefault(node, ox.BlankNode(f"{stem}{len(labels)}"))

    for subject, predicate, value, _ in (q for text in texts for q in parse_fresh_bnodes(text)):
        ends = [label(end) if isinstance(end, ox.BlankNode) else end for end in (subject, value)]
        yield ox.Quad(ends[0], predicate, ends[1])
