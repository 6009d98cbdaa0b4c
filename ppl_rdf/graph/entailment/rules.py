"""The rules that conclude something about a class or a property, found by reading axioms backwards.

Their names are those of OWL 2 Profiles, section 4.3.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache, partial, reduce
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.entailment.graphs import Graph, our_ontology
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.vocabulary import OWL, RDF, RDFS

Facts = Set[tuple[Node, ...]]
"""The members of a class, each as a tuple of one, or the subjects and objects of a property."""

TYPE = ox.NamedNode(f"{RDF}type")
SUBCLASS, SUBPROPERTY = ox.NamedNode(f"{RDFS}subClassOf"), ox.NamedNode(f"{RDFS}subPropertyOf")


@cache
def _owl(name: str) -> ox.NamedNode:
    return ox.NamedNode(OWL + name)


class Goal(NamedTuple):
    """A class or a property. A blank node is an expression, such as a restriction."""

    node: Node
    is_class: bool


class Rule(NamedTuple):
    """What follows for a goal from the facts of its premises."""

    premises: tuple[Goal, ...]
    conclude: Callable[..., Facts]
    is_idempotent: bool = False  # whether it can add nothing to its own conclusions


def class_rules(node: Node, axioms: Graph) -> Iterator[Rule]:
    """The rules that make something a member of a class, but for domains and ranges."""
    narrower = _narrower(node, axioms, SUBCLASS, _owl("equivalentClass"))  # cax-sco, cax-eqc
    narrower |= axioms.holders(_owl("intersectionOf"), node)  # cls-int2
    narrower.update(*axioms.lists(node, _owl("unionOf")))  # cls-uni
    yield from (Rule((Goal(each, True),), _same) for each in narrower)
    for parts in axioms.lists(node, _owl("intersectionOf")):  # cls-int1
        yield Rule(tuple(Goal(each, True) for each in parts), _common)
    for members in axioms.lists(node, _owl("oneOf")):  # cls-oo
        yield Rule((), partial(_same, {(each,) for each in members}))
    for on in _restricted(node, axioms):
        for value in axioms.objects(node, _owl("hasValue")):  # cls-hv2
            yield Rule((on,), partial(_having, values={(value,)}))
        for filler in axioms.objects(node, _owl("someValuesFrom")):  # cls-svf1, cls-svf2
            is_any = filler == _owl("Thing")
            yield Rule((on,), _subjects) if is_any else Rule((on, Goal(filler, True)), _having)
    for restriction in axioms.subjects(_owl("allValuesFrom"), node):  # cls-avf
        for on in _restricted(restriction, axioms):
            yield Rule((on, Goal(restriction, True)), _values_of)


def domain_rules(node: Node, axioms: Graph) -> Iterator[Rule]:
    """prp-dom and prp-rng, for the user's axioms. Ours add nothing to a graph that we write."""
    for name, conclude in (("domain", _subjects), ("range", _objects)):
        predicate = ox.NamedNode(RDFS + name)
        for each in axioms.subjects(predicate, node):
            if not our_ontology().has(each, predicate, node):
                yield Rule((Goal(each, False),), conclude)


def property_rules(node: Node, axioms: Graph) -> Iterator[Rule]:
    """The rules that relate two things by a property."""
    itself = Goal(node, False)
    for each in _narrower(node, axioms, SUBPROPERTY, _owl("equivalentProperty")):  # prp-spo1, -eqp
        yield Rule((Goal(each, False),), _same)
    inverses = axioms.subjects(_owl("inverseOf"), node) | axioms.objects(node, _owl("inverseOf"))
    yield from (Rule((Goal(each, False),), _inverse) for each in inverses)  # prp-inv
    kinds = axioms.objects(node, TYPE)
    if _owl("SymmetricProperty") in kinds:  # prp-symp
        yield Rule((itself,), _inverse)
    if _owl("TransitiveProperty") in kinds or node in (SUBCLASS, SUBPROPERTY):  # prp-trp, scm-sco
        yield Rule((itself,), _transitive, is_idempotent=True)
    if node in (SUBCLASS, SUBPROPERTY):  # scm-eqc1, scm-eqp1
        equal = Goal(_owl("equivalentClass" if node == SUBCLASS else "equivalentProperty"), False)
        yield from (Rule((equal,), _same), Rule((equal,), _inverse))
    for links in axioms.lists(node, _owl("propertyChainAxiom")):  # prp-spo2
        yield Rule(tuple(Goal(each, False) for each in links), _chain)
    for restriction in axioms.subjects(_owl("onProperty"), node):  # cls-hv1
        for value in axioms.objects(restriction, _owl("hasValue")):
            yield Rule((Goal(restriction, True),), partial(_with_value, value))


def _narrower(node: Node, axioms: Graph, below: ox.NamedNode, equal: ox.NamedNode) -> set[Node]:
    return axioms.subjects(below, node) | axioms.subjects(equal, node) | axioms.objects(node, equal)


def _restricted(restriction: Node, axioms: Graph) -> list[Goal]:
    return [Goal(each, False) for each in axioms.objects(restriction, _owl("onProperty"))]


def _same(facts: Facts) -> Facts:
    return facts


def _common(*classes: Facts) -> Facts:
    return reduce(lambda first, second: first & second, classes)


def _subjects(pairs: Facts) -> Facts:
    return {pair[:1] for pair in pairs}


def _objects(pairs: Facts) -> Facts:
    return {pair[1:] for pair in pairs}


def _having(pairs: Facts, values: Facts) -> Facts:
    return {pair[:1] for pair in pairs if pair[1:] in values}


def _values_of(pairs: Facts, members: Facts) -> Facts:
    return {pair[1:] for pair in pairs if pair[:1] in members}


def _with_value(value: Node, members: Facts) -> Facts:
    return {(*member, value) for member in members}


def _inverse(pairs: Facts) -> Facts:
    return {pair[::-1] for pair in pairs}


def _successors(pairs: Iterable[tuple[Node, ...]]) -> defaultdict[Node, set[Node]]:
    found = defaultdict(set)
    for subject, value in pairs:
        found[subject].add(value)
    return found


def _chain(first: Facts, *others: Facts) -> Facts:
    for after in map(_successors, others):
        first = {(start, end) for start, middle in first for end in after[middle]}
    return first


def _transitive(pairs: Facts) -> Facts:
    after, closed = _successors(pairs), dict[Node, set[Node]]()
    for start in list(after):
        reached, pending = set(after[start]), list(after[start])
        while pending:
            if (node := pending.pop()) in closed:
                reached |= closed[node]
            else:
                pending += (fresh := after[node] - reached)
                reached |= fresh
        closed[start] = reached
    return {(start, end) for start, ends in closed.items() for end in ends}
