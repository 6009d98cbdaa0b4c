"""The graphs that entailment reads: the models' facts, our ontology and the user's."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

import pyoxigraph as ox

from ppl_rdf._util.spelling import did_you_mean, nearest
from ppl_rdf.graph.ontology import ontology, ontology_turtle
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.vocabulary import PPL, RDF
from ppl_rdf.model.diagnostics import InputError, error

_FIRST, _REST = ox.NamedNode(f"{RDF}first"), ox.NamedNode(f"{RDF}rest")


class Graph:
    """The default graphs of some stores as one graph, or with `union` all their graphs."""

    def __init__(self, *stores: ox.Store, union: bool = False) -> None:
        self.stores = stores
        self._name = None if union else ox.DefaultGraph()

    def match(
        self, subject: Node | None, predicate: ox.NamedNode | None, value: Node | None
    ) -> Iterator[ox.Quad]:
        if subject is None or isinstance(subject, ox.NamedNode | ox.BlankNode):
            for store in self.stores:
                yield from store.quads_for_pattern(subject, predicate, value, self._name)

    def has(self, subject: Node | None, predicate: ox.NamedNode | None, value: Node | None) -> bool:
        return next(self.match(subject, predicate, value), None) is not None

    def objects(self, subject: Node, predicate: ox.NamedNode) -> set[Node]:
        return {quad.object for quad in self.match(subject, predicate, None)}

    def subjects(self, predicate: ox.NamedNode, value: Node) -> set[Node]:
        return {quad.subject for quad in self.match(None, predicate, value)}

    def lists(self, subject: Node, predicate: ox.NamedNode) -> Iterator[list[Node]]:
        """The members of each list that is an object, unless it has none."""
        for head in self.objects(subject, predicate):
            cells, seen = [head], {head}
            for cell in cells:
                cells += self.objects(cell, _REST) - seen
                seen.update(cells[-1:])
            if members := [each for cell in cells for each in self.objects(cell, _FIRST)]:
                yield members

    def holders(self, predicate: ox.NamedNode, member: Node) -> set[Node]:
        """The subjects whose object is a list that has this member."""
        cells = [*self.subjects(_FIRST, member)]
        seen = set(cells)
        for cell in cells:
            cells += (earlier := self.subjects(_REST, cell) - seen)
            seen |= earlier
        return {each for cell in cells for each in self.subjects(predicate, cell)}


def ontology_graph(texts: Sequence[str]) -> Graph:
    """The graph of some ontologies in Turtle, none of which shares a blank node with another."""
    store = ox.Store()
    for text in texts:
        store.load(text, ox.RdfFormat.TURTLE, lenient=True)
    return Graph(store) if texts else Graph()


@cache
def our_ontology() -> Graph:
    return ontology_graph([ontology_turtle()])


@lru_cache(maxsize=1024)
def _is_defined(term: ox.NamedNode) -> bool:
    return our_ontology().has(term, None, None)


def check_terms(iris: Iterable[ox.NamedNode], file: str = "") -> None:
    """Raises an error for each IRI in our namespace that is no term, and so matches nothing."""
    ours = (iri for iri in iris if iri.value.startswith(PPL) and iri.value != PPL)
    if unknown := sorted(iri.value for iri in ours if not _is_defined(iri)):
        terms = (term.value for term in ontology().about if isinstance(term, ox.NamedNode))
        known = [term.removeprefix(PPL) for term in terms if term.startswith(PPL)]
        errors = []
        for name in (iri.removeprefix(PPL) for iri in unknown):
            hint = did_you_mean(f"ppl:{near}" for near in nearest(name, known, most=1))
            errors.append(error(f"the ontology has no term ppl:{name}{hint}", file=file))
        raise InputError(*errors)


def load_keeping_labels(store: ox.Store, text: str) -> None:
    """Adds Turtle or TriG to a store, so that what is derived fits the text's blank nodes."""
    if "_:" in text:
        store.extend(ox.parse(text, ox.RdfFormat.TRIG, lenient=True))
    else:
        store.load(text, ox.RdfFormat.TRIG, lenient=True)
