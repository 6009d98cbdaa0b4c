"""The nodes that a graph puts in two classes that our ontology holds apart."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import pyoxigraph as ox

from ppl_rdf._util.digraph import reachable
from ppl_rdf.graph.entailment.graphs import our_ontology
from ppl_rdf.graph.entailment.rules import SUBCLASS, TYPE
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import OWL, PPL

_MEMBERS = ox.NamedNode(f"{OWL}members")


def clashes(triples: Triples) -> Iterator[tuple[Node, Node, Node]]:
    """Each such node, with the first two of its stated classes that are disjoint (cax-adc)."""
    for node, about in triples.about.items():
        kinds = sorted((k for k in about.get(TYPE.value, ()) if PPL in str(k)), key=str)
        if pair := next((each for each in combinations(kinds, 2) if _are_disjoint(*each)), None):
            yield node, *pair


@cache
def _are_disjoint(first: Node, second: Node) -> bool:
    ours = our_ontology()
    above = [
        {kind, *reachable([kind], lambda each: ours.objects(each, SUBCLASS))}
        for kind in (first, second)
    ]
    return any(
        ours.holders(_MEMBERS, one) & ours.holders(_MEMBERS, other)
        for one in above[0] - above[1]
        for other in above[1] - above[0]
    )
