"""Keeping out of the mappings' graph what that of the shared types states already.

A store that takes the union of its graphs may give a row for each graph that has a triple.
"""

from collections.abc import Iterable

from ppl_rdf.graph.ontology import parse_apart
from ppl_rdf.graph.syntaxes import lines, quads
from ppl_rdf.graph.writer.export import TurtleGraph, shared_graph
from ppl_rdf.model.iris import MAPPINGS, source_iri


def beyond(triples: str, shared: Iterable[TurtleGraph]) -> str:
    """Those of some N-Triples that none of the facts has."""
    left = dict.fromkeys(quad.triple for quad in parse_apart(triples))
    for quad in (quad for facts in shared for quad in quads(facts)):
        left.pop(quad.triple, None)
    return lines(left)


def without_repeats(facts: TurtleGraph) -> TurtleGraph:
    base, sections = facts.base, facts.sections
    shared = [TurtleGraph(base, [each for each in sections if each.graph == shared_graph(base)])]
    mappings = source_iri(base, MAPPINGS)
    cut = (s._replace(text=beyond(s.text, shared)) if s.graph == mappings else s for s in sections)
    return TurtleGraph(base, [each for each in cut if each.text])
