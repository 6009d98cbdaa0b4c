"""The classes and properties that someone has defined by ours, and so are read as ours."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf._util.digraph import reachable
from ppl_rdf.graph.reader.descriptions import TYPE
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import OWL, PPL, RDFS

_BELOW = (f"{RDFS}subClassOf", f"{RDFS}subPropertyOf")
_EQUAL = (f"{OWL}equivalentClass", f"{OWL}equivalentProperty")
_INVERSE = f"{OWL}inverseOf"
_AXIOMS = frozenset((*_BELOW, *_EQUAL, _INVERSE))
# Every type and role of an export is below one of these, which says nothing about a chart.
_GENERAL = frozenset(ox.NamedNode(PPL + name) for name in ("Step", "Variable", "involves"))
_MEMBERSHIP = frozenset(
    PPL + name for name in ("possibleTask", "mandatoryTask", "mayStartWith", "inProcedure")
)


class Synonym(NamedTuple):
    """What is stated with `term` also holds with `ours`, the other way round if `inverse`."""

    term: str
    ours: str
    inverse: bool


def synonyms(triples: Triples) -> list[Synonym]:
    """The terms that are below, equivalent or inverse to one of ours, through any others."""
    narrower: defaultdict[Node, list[tuple[Node, bool]]] = defaultdict(list)
    for wide, narrow, inverse in _axioms(triples):
        if not _is_ours(narrow) and wide not in _GENERAL:
            narrower[wide].append((narrow, inverse))

    def below(term: tuple[Node, bool]) -> list[tuple[Node, bool]]:
        return [(narrow, term[1] != inverse) for narrow, inverse in narrower.get(term[0], ())]

    return sorted(
        Synonym(term.value, ours.value, inverse)
        for ours in narrower
        if isinstance(ours, ox.NamedNode) and _is_ours(ours)
        for term, inverse in reachable(narrower[ours], below)
        if isinstance(term, ox.NamedNode)
    )


def _axioms(triples: Triples) -> Iterator[tuple[Node, Node, bool]]:
    for subject, about in triples.about.items():
        for predicate in () if _AXIOMS.isdisjoint(about) else _AXIOMS.intersection(about):
            for other in about[predicate]:
                yield other, subject, predicate == _INVERSE
                if predicate not in _BELOW:
                    yield subject, other, predicate == _INVERSE


def _is_ours(node: Node) -> bool:
    return isinstance(node, ox.NamedNode) and node.value.startswith(PPL)


def in_our_terms(triples: Triples, defined: Iterable[Synonym]) -> Triples:
    """The triples, and what those with a defined term say in ours.

    What we wrote has a `ppl:index`, and keeps the classes that it was written with. A graph
    that puts no step in a procedure only speaks of those of other files, and stays as it is.
    """
    meanings = defaultdict(list)
    for each in defined:
        meanings[each.term].append(each)
    if not meanings:
        return triples
    added: list[tuple[Node, str, Node]] = []
    for subject, about in triples.about.items():
        for kind in () if f"{PPL}index" in about else about.get(TYPE, ()):
            above = meanings.get(getattr(kind, "value", ""), ())
            added += ((subject, TYPE, ox.NamedNode(each.ours)) for each in above)
        for predicate, objects in about.items():
            for _, ours, inverse in meanings.get(predicate, ()):
                added += ((o, ours, subject) if inverse else (subject, ours, o) for o in objects)
    whole = triples.plus(added) if added else triples
    has_charts = any(not _MEMBERSHIP.isdisjoint(about) for about in whole.about.values())
    return whole if has_charts else triples
