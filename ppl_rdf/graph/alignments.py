"""The triples that follow from the alignments, written out for a store with no reasoner."""

from collections.abc import Iterable, Iterator

import pyoxigraph as ox

from ppl_rdf.graph.ontology import ontology_turtle
from ppl_rdf.graph.sparql.dataset import Dataset
from ppl_rdf.graph.syntaxes import lines
from ppl_rdf.graph.vocabulary import DCTERMS, RDF, SCHEMA, resource_text
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.graph.writer.turtle import Section
from ppl_rdf.model.diagnostics import UnknownNameError

ALIGNMENTS = ("owl-s", "p-plan", "pko", "prov-o", "schema-org")
_WORDINGS = (
    f"<{DCTERMS}title>",
    f"<{DCTERMS}description>",
    f"<{SCHEMA}name>",
    f"<{SCHEMA}description>",
)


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
    fresh = {line for section in sections for line in section.text.split("\n") if line}
    return TurtleGraph(facts.base, [*_without_earlier(facts.sections, fresh), *sections])


def _without_earlier(sections: Iterable[Section], fresh: set[str]) -> Iterator[Section]:
    """The sections, less what an export that was aligned before passes on of that alignment.

    That is what is made again, and the names that its steps had then.
    """
    renamed = {(s, p) for s, p, _ in _parts(fresh) if p in _WORDINGS}
    for section in sections:
        if not section.prefix and not fresh.isdisjoint(old := section.text.split("\n")[:-1]):
            again = {s for s, p, _ in _parts(fresh.intersection(old)) if p == f"<{RDF}type>"}
            gone = {line for s, p, line in _parts(old) if s in again and (s, p) in renamed}
            kept = (line for line in old if line not in fresh and line not in gone)
            section = section._replace(text="".join(f"{line}\n" for line in kept))
        yield section


def _parts(statements: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Each line of N-Triples, after its subject and predicate."""
    for line in statements:
        subject, predicate, *_ = *line.split(" ", 2), ""
        yield subject, predicate, line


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
