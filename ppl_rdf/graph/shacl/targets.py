"""The targets of a user's shapes, worked out here so that every engine has the same ones."""

from collections.abc import Iterator
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.shacl.terms import is_class_shape, prologue
from ppl_rdf.graph.sparql.dataset import Dataset, refuse_service
from ppl_rdf.graph.sparql.outline import TYPE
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


def split_targets(turtle: str, store: ox.Store, count: int) -> list[str]:
    """Up to `count` copies of shapes with resolved targets, among which focus nodes are shared.

    Each copy has every constraint, so on the graph in the store they find together what the
    shapes do. Only IRIs can be listed safely: a shape with other focus nodes stays with the first.
    """
    if count == 1 or "shapesGraph" in turtle:  # a query that reads the shapes would see the change
        return [turtle]
    quads = list(ox.parse(turtle, ox.RdfFormat.TURTLE, lenient=True))
    shapes = Triples(quads)
    focus = {shape: _focus_nodes(shapes, shape, store) for shape in shapes.about}
    listed = {s: nodes for s, nodes in focus.items() if all(map(_is_iri, nodes))}
    # Neighbours go together, so that each copy's findings are traced in few sources.
    nodes = sorted(set[Node]().union(*listed.values()), key=str)
    if len(nodes) < count:
        return [turtle]

    def is_target(quad: ox.Quad) -> bool:
        """A class that is a shape has an explicit target by now, so it need be a class no more."""
        if quad.predicate == TYPE and is_class_shape(shapes, quad.subject):
            return not str(quad.object).startswith(f"<{SH}")
        return quad.predicate.value.removeprefix(SH) in _PATTERNS

    common = lines([quad for quad in quads if not is_target(quad)])
    parts = [[common] for _ in range(count)]
    parts[0].append(lines([q for q in quads if q.subject not in listed and is_target(q)]))
    places = {node: n * count // len(nodes) for n, node in enumerate(nodes)}
    for shape, own in listed.items():
        for node in own:
            parts[places[node]].append(f"{shape} <{SH}targetNode> {node} .\n")
    return ["".join(part) for part in parts]


def _is_iri(node: Node | None) -> bool:
    return isinstance(node, ox.NamedNode)


def _focus_nodes(shapes: Triples, shape: Node, store: ox.Store) -> list[Node]:
    """The focus nodes of a shape. A target that is no IRI stands for its own."""
    found = shapes.objects(shape, f"{SH}targetNode")
    for name in ("targetClass", "targetSubjectsOf", "targetObjectsOf"):
        for target in shapes.objects(shape, SH + name):
            query = f"SELECT DISTINCT ?this {{ {_PATTERNS[name].format(target)} }}"
            rows = store.query(query) if _is_iri(target) else None
            found += (row[0] for row in rows) if isinstance(rows, ox.QuerySolutions) else [target]
    return list(dict.fromkeys(found))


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
