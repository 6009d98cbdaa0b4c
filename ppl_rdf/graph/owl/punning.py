"""Giving each meaning of a punned IRI a name of its own, for tools that allow only one.

OWL 2 reads a class, a property and an individual with one IRI as three unrelated things (Direct
Semantics, section 2.2), so renaming them changes no entailment.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum

import pyoxigraph as ox

from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import OWL, RDF, RDFS, XSD


class _Use(IntEnum):
    """What a place in a triple takes. The first use that an IRI has keeps it."""

    CLASS = 1
    PROPERTY = 2
    INDIVIDUAL = 3


_Uses = tuple[_Use | None, _Use | None]  # of a subject and an object

_C, _P, _I = _Use
_BUILT_IN = (OWL, RDF, RDFS, XSD)
_AXIOMS: dict[str, _Uses] = {
    **dict.fromkeys(("subClassOf", "equivalentClass", "disjointWith", "complementOf"), (_C, _C)),
    **dict.fromkeys(("subPropertyOf", "equivalentProperty"), (_P, _P)),
    **dict.fromkeys(("inverseOf", "propertyDisjointWith"), (_P, _P)),
    **dict.fromkeys(("domain", "range"), (_P, _C)),
    **dict.fromkeys(("someValuesFrom", "allValuesFrom", "onClass"), (None, _C)),
    **dict.fromkeys(("onProperty", "assertionProperty"), (None, _P)),
    **dict.fromkeys(("hasValue", "sourceIndividual", "targetIndividual"), (None, _I)),
    **dict.fromkeys(("sameAs", "differentFrom"), (_I, _I)),
    "propertyChainAxiom": (_P, None),
}
_LISTS = {"propertyChainAxiom": _P, "hasKey": _P, "oneOf": _I, "distinctMembers": _I}
_MEMBERS = {f"{OWL}AllDifferent": _I, f"{OWL}AllDisjointProperties": _P}


def without_puns(triples: Sequence[ox.Triple]) -> Iterator[ox.Triple]:
    """The triples, with `-property` or `-individual` after an IRI that is first something else.

    Each new name has an `rdfs:seeAlso` to the old one.
    """
    places = _Places(Triples(triples))
    uses: defaultdict[Node, set[_Use | None]] = defaultdict(set)
    for triple in triples:
        for node, use in zip(_terms(triple), places.uses(triple), strict=True):
            uses[node].add(use)
    names = {
        (node, use): ox.NamedNode(f"{node.value}-{use.name.lower()}")
        for node, found in uses.items()
        if isinstance(node, ox.NamedNode) and not node.value.startswith(_BUILT_IN)
        for use in sorted(filter(None, found))[1:]
    }
    for triple in triples:
        placed = zip(_terms(triple), places.uses(triple), strict=True)
        yield ox.Triple(*(names.get(each, each[0]) for each in placed))  # type: ignore[arg-type]
    for (node, _), name in names.items():
        yield ox.Triple(name, ox.NamedNode(f"{RDFS}seeAlso"), node)


def _terms(triple: ox.Triple) -> tuple[Node, Node, Node]:
    return triple.subject, triple.predicate, triple.object


class _Places:
    """What each place of a triple takes, by the mapping from RDF graphs to OWL 2."""

    def __init__(self, triples: Triples) -> None:
        self._relations = {
            node
            for kind in ("Object", "Datatype")
            for node in triples.subjects(f"{RDF}type", ox.NamedNode(f"{OWL}{kind}Property"))
        }
        self._cells: dict[Node, _Use] = {}
        for node in triples.about:
            members = _MEMBERS.get(triples.text(node, f"{RDF}type"))
            for name, use in {**_LISTS, "members": members}.items():
                cell = triples.object(node, OWL + name)
                while use and cell is not None and cell not in self._cells:
                    self._cells[cell] = use
                    cell = triples.object(cell, f"{RDF}rest")

    def uses(self, triple: ox.Triple) -> tuple[_Use | None, _Use | None, _Use | None]:
        predicate = triple.predicate.value
        if triple.predicate in self._relations:
            return _I, _P, _I
        if predicate == f"{RDF}type":
            return _instance(getattr(triple.object, "value", "")), None, _C
        if predicate == f"{RDF}first":
            return None, None, self._cells.get(triple.subject)
        name = predicate.removeprefix(OWL).removeprefix(RDFS)
        subject, value = _AXIOMS.get(name, (None, None))
        return subject, None, value


def _instance(kind: str) -> _Use | None:
    """What the subject of an `rdf:type` is."""
    if not kind.startswith(_BUILT_IN) or kind in (f"{OWL}NamedIndividual", f"{OWL}Thing"):
        return _I
    return _C if kind.endswith("#Class") else _P if kind.endswith("Property") else None
