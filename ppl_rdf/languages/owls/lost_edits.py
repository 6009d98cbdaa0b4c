"""Edits to the parts of our OWL-S that reading passes over, since it makes them again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pyoxigraph as ox

from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import RDF
from ppl_rdf.languages.owls.terms import SUFFIX, ServiceGraph, iri_of, is_ours, short_name
from ppl_rdf.languages.owls.writer import constructed, queries
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, warning
from ppl_rdf.model.iris import DEFAULT_BASE
from ppl_rdf.model.sources import Source

_Fact = tuple[Node, str, Node]
# The queries that make what is never read, but for these properties of a procedure's process.
_MADE_AGAIN = ("services", "parameters", "actions", "formals", "effects", "alternatives", "cues")
_READ = frozenset({"name", "hasPrecondition", "composedOf"})
_NOISE = frozenset({"owl:NamedIndividual", "owl:Thing"})
_LISTED = 10


def lost_edits(
    graph: ServiceGraph, stated: Sequence[Source], edited: Sequence[Source]
) -> Iterator[Diagnostic]:
    """A warning for each node that differs from what we write, before the edits read and after."""
    lost = _differences(graph.triples, stated)
    if lost and list(edited) != list(stated):
        lost &= _differences(graph.triples, edited)
    names = defaultdict(set)
    for node, predicate, _ in lost:
        names[node].add(local_name(predicate))
    nodes = sorted(names, key=str)
    for node in nodes[:_LISTED]:
        yield warning(
            f"{graph.title(node)} differs from the stated layer in {', '.join(sorted(names[node]))}"
            "; only the stated layer is read here, so make the change in PPL's terms"
        )
    if len(nodes) > _LISTED:
        yield warning(f"so do {len(nodes) - _LISTED} more nodes")


def _differences(found: Triples, sources: Sequence[Source]) -> set[_Fact]:
    catalog = Catalog(tuple(sources), sources[0].base or DEFAULT_BASE)
    texts = {name.removesuffix(".rq"): text for name, text in queries().items()}
    del texts["stated"]
    expected: set[_Fact] = set()
    unread: set[Node] = set()
    for name, triples in zip(texts, constructed(catalog, texts.values()), strict=True):
        facts = [(each.subject, each.predicate.value, each.object) for each in triples]
        expected.update(facts)
        unread.update(node for node, _, _ in facts if name in _MADE_AGAIN and is_ours(node))
    processes = {ox.NamedNode(catalog.iri(each) + SUFFIX) for each in catalog.procedures.values()}
    unread -= {o for s, p, o in expected if s in processes and short_name(p) in _READ}
    actual = {(s, p, o) for s in unread for p, each in found.about.get(s, {}).items() for o in each}
    return {
        (node, predicate, value)
        for node, predicate, value in actual ^ expected
        if node in unread
        and not (node in processes and short_name(predicate) in _READ)
        and not (predicate == f"{RDF}type" and short_name(iri_of(value)) in _NOISE)
    }
