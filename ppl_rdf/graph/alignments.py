"""The triples that follow from the alignments, written out for a store with no reasoner."""

from collections.abc import Iterable, Iterator

import pyoxigraph as ox

from ppl_rdf.graph.ontology import ontology_turtle
from ppl_rdf.graph.sparql.dataset import Dataset
from ppl_rdf.graph.syntaxes import lines
from ppl_rdf.graph.vocabulary import resource_text
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.graph.writer.turtle import Section
from ppl_rdf.model.diagnostics import UnknownNameError

ALIGNMENTS = ("owl-s", "p-plan", "pko", "prov-o", "schema-org")


def aligned(facts: TurtleGraph, names: Iterable[str] = ALIGNMENTS) -> TurtleGraph:
    """The graph, plus a named graph for each alignment with the triples that it gives."""
    names = list(dict.fromkeys(name.lower() for name in names))
    if unknown := [name for name in names if name not in ALIGNMENTS]:
        raise UnknownNameError("alignment", unknown[0], ALIGNMENTS)
    store = Dataset(facts).store
    sections = []
    for name in names:
        results = map(store.query, _queries(name))
        made = "".join(lines(each) for each in results if isinstance(each, ox.QueryTriples))
        text = "".join(f"{line}\n" for line in sorted(set(made.split("\n")) - {""}))
        sections.append(Section(f"{facts.base}alignment/{name}", f"Aligned to {name}", "", text))
    return facts.plus(sections)


def _queries(name: str) -> Iterator[str]:
    """A CONSTRUCT query for each axiom and rule of an alignment."""
    axioms = ox.Store()
    axioms.load(resource_text("ontology", f"alignments/{name}.ttl"), ox.RdfFormat.TURTLE)
    ontology = ox.NamedNode("urn:ontology")
    axioms.load(ontology_turtle(), ox.RdfFormat.TURTLE, to_graph=ontology)
    rules = axioms.query(resource_text("graph", "alignments.rq"))
    assert isinstance(rules, ox.QuerySolutions)
    for narrow, broad_class, broad_property, inverse, query in rules:
        if query:
            yield query.value
        elif broad_class:
            yield f"CONSTRUCT {{ ?x a {broad_class} }} WHERE {{ ?x a {narrow} }}"
        else:
            conclusion = f"?y {inverse} ?x" if inverse else f"?x {broad_property} ?y"
            yield f"CONSTRUCT {{ {conclusion} }} WHERE {{ ?x {narrow} ?y }}"
