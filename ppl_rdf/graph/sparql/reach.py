"""The procedures whose pairs of tasks can bear on a query's answer."""

from collections.abc import Callable, Iterable, Set

import pyoxigraph as ox

from ppl_rdf.graph.entailment.graphs import Graph
from ppl_rdf.graph.sparql.outline import TYPE, Group, Outline, Pattern, Term
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.vocabulary import PPL
from ppl_rdf.graph.writer.pairs import LINKS, PAIR_PROPERTIES

PAIRS = frozenset(ox.NamedNode(PPL + name) for name in PAIR_PROPERTIES)
PAIRS_EXACT = ox.NamedNode(f"{PPL}pairsExact")
PRECEDES = ox.NamedNode(f"{PPL}precedes")
LINKS_DEFERRED = ox.NamedNode(PPL + LINKS)
LINK_TERMS = frozenset(ox.NamedNode(PPL + name) for name in ("Link", "before", "after"))
IN_PROCEDURE = ox.NamedNode(f"{PPL}inProcedure")

Domains = dict[Term, Set[Node | Term]]


def reached_procedures(
    query: Outline, pairs: Set[ox.NamedNode], graph: Graph, is_stated: Callable[[Pattern], bool]
) -> set[Node] | None:
    """The procedures that patterns on the properties `pairs` can match in, or None if any can be.

    A solution satisfies all the patterns of its group, and a pair lies within one procedure.
    `is_stated` says whether the graph has all the matches of a pattern.
    """
    if query.any_property or query.indirect & pairs:
        return None
    reached: set[Node] = set()
    for group in query.groups:
        if asked := [each for each in group.patterns if each.predicate in pairs]:
            domains = _domains(group, pairs, graph, is_stated)
            for subject, predicate, _ in asked:
                if subject not in domains:
                    return None
                nodes = _nodes(domains[subject])
                reached |= nodes if predicate == PAIRS_EXACT else _owners(nodes, graph)
    return reached


def _domains(
    group: Group, pairs: Set[ox.NamedNode], graph: Graph, is_stated: Callable[[Pattern], bool]
) -> Domains:
    """For each variable that a group's constants limit, all the values that it can have."""
    domains: Domains = {}

    def limit(term: Term, values: Set[Node | Term]) -> bool:
        before = domains.get(term)
        domains[term] = values if before is None else before & values
        return domains[term] != before

    patterns = [p for p in group.patterns if p.predicate in pairs or is_stated(p)]
    patterns = [each for each in patterns if each.predicate != PAIRS_EXACT]
    for term in (end for each in group.patterns for end in (each.subject, each.object)):
        if not isinstance(term, str):
            limit(term, {term})
    for variable, values in group.values:
        limit(variable, values)
    is_changing = True
    while is_changing:
        is_changing = False
        for pattern in patterns:
            ends = [end for end in (pattern.subject, pattern.object) if end in domains]
            if pattern.predicate == TYPE and str(pattern.object).startswith(f"<{PPL}"):
                continue  # every procedure has some
            for known in ends:
                is_forward = known == pattern.subject
                other = pattern.object if is_forward else pattern.subject
                if isinstance(other, str):
                    nodes = _nodes(domains[known])
                    if pattern.predicate in pairs:
                        found = _across(_owners(nodes, graph), IN_PROCEDURE, False, graph)
                    else:
                        found = _across(nodes, pattern.predicate, is_forward, graph)
                    is_changing |= limit(other, found)
    return domains


def _across(nodes: set[Node], predicate: ox.NamedNode, is_forward: bool, graph: Graph) -> set[Node]:
    """What a property leads to from these nodes, or comes from."""
    if is_forward:
        return {each for node in nodes for each in graph.objects(node, predicate)}
    return {each for node in nodes for each in graph.subjects(predicate, node)}


def _owners(tasks: set[Node], graph: Graph) -> set[Node]:
    return _across(tasks, IN_PROCEDURE, True, graph)


def _nodes(values: Iterable[Node | Term]) -> set[Node]:
    return {each for each in values if not isinstance(each, str)}
