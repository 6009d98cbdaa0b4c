"""The classes and properties that a file of shapes asks about."""

from collections.abc import Iterator

import pyoxigraph as ox

from ppl_rdf.graph.entailment.graphs import check_terms
from ppl_rdf.graph.sparql.outline import TYPE, Outline, outline
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import OWL, RDF, RDFS, SH

_CLASS_CLASSES = {ox.NamedNode(f"{RDFS}Class"), ox.NamedNode(f"{OWL}Class")}
_SHAPE_CLASSES = {ox.NamedNode(SH + name) for name in ("NodeShape", "PropertyShape")}
_TAKE_CLASSES = {SH + name for name in ("targetClass", "class")}
_TAKE_PROPERTIES = {
    SH + name
    for names in (
        "path targetSubjectsOf targetObjectsOf",
        "equals disjoint lessThan lessThanOrEquals",
    )
    for name in names.split()
}
_TAKE_QUERIES = (f"{SH}select", f"{SH}ask")


def shapes_outline(turtle: str) -> Outline:
    """The terms of some shapes. Raises an error for a `ppl:` term that the ontology lacks."""
    shapes, found = Triples(ox.parse(turtle, ox.RdfFormat.TURTLE, lenient=True)), Outline()
    declared = (each for node in shapes.about for each in shapes.objects(node, f"{SH}parameter"))
    parameters = {shapes.text(each, f"{SH}path") for each in declared}
    for shape, about in shapes.about.items():
        if is_class_shape(shapes, shape):
            found.classes.update(_iris_in(shapes, shape))
        for predicate, value in ((p, value) for p in about for value in about[p]):
            if predicate in _TAKE_CLASSES:
                found.classes.update(_iris_in(shapes, value))
            elif predicate in _TAKE_PROPERTIES:
                found.properties.update(_iris_in(shapes, value))
            elif predicate in _TAKE_QUERIES and isinstance(value, ox.Literal):
                query = outline(prologue(shapes, shape) + value.value)
                found.classes |= query.classes
                found.properties |= query.properties
                found.iris |= query.iris
            elif predicate == f"{SH}hasValue" and TYPE in shapes.objects(shape, f"{SH}path"):
                found.classes.update(_iris_in(shapes, value))
            elif predicate in parameters:  # of the user's own component, so it may be either
                found.classes.update(_iris_in(shapes, value))
                found.properties.update(_iris_in(shapes, value))
    check_terms(found.iris | found.classes | found.properties)
    # A shape for every owl:Class is about the user's graph, and not about our ontology.
    found.classes = {each for each in found.classes if not each.value.startswith((OWL, RDFS, RDF))}
    found.properties.discard(TYPE)
    found.indirect = found.properties
    return found


def is_class_shape(shapes: Triples, node: Node) -> bool:
    """Whether a shape is also a class, and so targets its instances (SHACL, section 2.1.3.3)."""
    kinds = shapes.objects(node, TYPE.value)
    for kind in kinds:
        kinds += [each for each in shapes.objects(kind, f"{RDFS}subClassOf") if each not in kinds]
    has_parameters = any(predicate.startswith(SH) for predicate in shapes.about.get(node, ()))
    is_shape = has_parameters or not _SHAPE_CLASSES.isdisjoint(kinds)
    return isinstance(node, ox.NamedNode) and is_shape and not _CLASS_CLASSES.isdisjoint(kinds)


def prologue(shapes: Triples, node: Node) -> str:
    """The prefixes that a query declares by `sh:prefixes` (SHACL, section 5.2.1), on one line."""
    holders = shapes.objects(node, f"{SH}prefixes")
    for holder in holders:
        holders += [each for each in shapes.objects(holder, f"{OWL}imports") if each not in holders]
    return "".join(
        f"PREFIX {shapes.text(each, f'{SH}prefix')}: <{shapes.text(each, f'{SH}namespace')}> "
        for holder in holders
        for each in shapes.objects(holder, f"{SH}declare")
    )


def _iris_in(shapes: Triples, value: Node) -> Iterator[ox.NamedNode]:
    """A value that is an IRI, or the IRIs in one that is a path or a list."""
    nodes = [value]
    for node in nodes:
        if isinstance(node, ox.BlankNode):
            parts = (each for values in shapes.about.get(node, {}).values() for each in values)
            nodes += [each for each in parts if each not in nodes]
        elif isinstance(node, ox.NamedNode) and node.value != f"{RDF}nil":
            yield node
