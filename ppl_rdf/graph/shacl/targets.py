"""The targets of a user's shapes, worked out here so that every engine has the same ones."""

from collections.abc import Iterator
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.shacl.terms import is_class_shape, prologue
from ppl_rdf.graph.sparql.dataset import Dataset, refuse_service
from ppl_rdf.graph.syntaxes import lines
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import RDFS, SH
from ppl_rdf.model.diagnostics import InputError

_PATTERNS = {
    "targetClass": f"?this a/<{RDFS}subClassOf>* {{}}",
    "targetSubjectsOf": "?this {} []",
    "targetObjectsOf": "[] {} ?this",
    "targetNode": "{{ {0} ?p [] }} UNION {{ [] ?p {0} }}",
}


class ResolvedTargets(NamedTuple):
    """Shapes with each SPARQL target replaced by its nodes, and those that have no focus node."""

    turtle: str
    idle: list[str]


def resolve_targets(turtle: str, dataset: Dataset) -> ResolvedTargets:
    """Shapes in Turtle, with their SPARQL targets run on a dataset."""
    quads = list(ox.parse(turtle, ox.RdfFormat.TURTLE, lenient=True))
    shapes = Triples(quads)
    kept = [quad.triple for quad in quads if quad.predicate.value != f"{SH}target"]
    hits: dict[Node, bool] = {}
    for shape, about in shapes.about.items():
        for query in (*about.get(f"{SH}select", ()), *about.get(f"{SH}ask", ())):
            refuse_service(prologue(shapes, shape) + str(getattr(query, "value", "")))
        if is_class_shape(shapes, shape) and isinstance(shape, ox.NamedNode):
            kept.append(ox.Triple(shape, ox.NamedNode(f"{SH}targetClass"), shape))
        if shapes.text(shape, f"{SH}deactivated") == "true":
            continue
        for pattern in _patterns(shapes, shape):
            hits[shape] = hits.get(shape) or bool(dataset.run(f"ASK {{ {pattern} }}"))
        for target in about.get(f"{SH}target", ()):
            nodes = list(_selected(shapes, target, dataset))
            hits[shape] = hits.get(shape) or bool(nodes)
            if isinstance(shape, ox.NamedNode | ox.BlankNode):
                kept += [ox.Triple(shape, ox.NamedNode(f"{SH}targetNode"), node) for node in nodes]
    if not hits:
        raise InputError.at("no shape here has a target, so nothing would be checked")
    idle = [shape for shape, hit in hits.items() if not hit]
    names = [s.value if isinstance(s, ox.NamedNode) else shapes.text(s, f"{SH}name") for s in idle]
    return ResolvedTargets(lines(kept), names)


def _patterns(shapes: Triples, shape: Node) -> Iterator[str]:
    for name, pattern in _PATTERNS.items():
        targets = shapes.objects(shape, SH + name)
        yield from (pattern.format(t) for t in targets if isinstance(t, ox.NamedNode | ox.Literal))
    if is_class_shape(shapes, shape):
        yield _PATTERNS["targetClass"].format(shape)


def _selected(shapes: Triples, target: Node, dataset: Dataset) -> Iterator[Node]:
    select = shapes.text(target, f"{SH}select")
    results = dataset.run(prologue(shapes, target) + select) if select else None
    if not isinstance(results, ox.QuerySolutions) or ox.Variable("this") not in results.variables:
        raise InputError.at("each sh:target must have an sh:select that selects ?this")
    for solution in results:
        if isinstance(solution["this"], ox.BlankNode):
            raise InputError.at("an sh:target selects a blank node; give that node an IRI")
        if solution["this"] is not None:
            yield solution["this"]
