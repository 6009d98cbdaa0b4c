"""Declarations for a graph's terms. OWL tools take an undeclared property for an annotation."""

from collections import defaultdict
from collections.abc import Iterator

import pyoxigraph as ox

from ppl_rdf.graph.ontology import ontology
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import OWL, PREFIXES, RDF, RDFS

_TYPE = f"{RDF}type"
_BUILT_IN = tuple(PREFIXES.values())
_KINDS_OF_PROPERTY = {
    ox.NamedNode(f"{OWL}{k}Property") for k in ("Object", "Datatype", "Annotation")
}
_BETWEEN_CLASSES = (f"{RDFS}subClassOf", f"{OWL}equivalentClass", f"{OWL}disjointWith")


def declarations(data: Triples, theirs: Triples) -> Iterator[ox.Triple]:
    """Declares each term of the data that neither it nor an ontology does, as it is used."""
    has_literals: defaultdict[str, set[bool]] = defaultdict(set)
    classes: set[Node] = set()
    datatypes: set[Node] = set()
    for subject, about in data.about.items():
        for predicate, objects in about.items():
            if predicate == _TYPE:
                classes.update(objects)
            elif predicate in _BETWEEN_CLASSES:
                classes.update((subject, *objects))
            elif not predicate.startswith(_BUILT_IN):
                has_literals[predicate].update(isinstance(node, ox.Literal) for node in objects)
                datatypes.update(n.datatype for n in objects if isinstance(n, ox.Literal))

    def kinds(term: ox.NamedNode) -> set[Node]:
        return {kind for graph in (data, theirs, ontology()) for kind in graph.objects(term, _TYPE)}

    def declared(term: ox.NamedNode, kind: str) -> ox.Triple:
        return ox.Triple(term, ox.NamedNode(_TYPE), ox.NamedNode(kind))

    for predicate, found in sorted(has_literals.items()):
        if kinds(term := ox.NamedNode(predicate)).isdisjoint(_KINDS_OF_PROPERTY):
            # In OWL 2 DL only an annotation can have both literals and things as its values.
            kind = "Annotation" if len(found) > 1 else "Datatype" if True in found else "Object"
            yield declared(term, f"{OWL}{kind}Property")
    for terms, kind in ((classes, f"{OWL}Class"), (datatypes, f"{RDFS}Datatype")):
        for term in sorted((t for t in terms if isinstance(t, ox.NamedNode)), key=str):
            if ox.NamedNode(kind) not in kinds(term) and not term.value.startswith(_BUILT_IN):
                yield declared(term, kind)
