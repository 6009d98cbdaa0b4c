"""Turning the store of one graph into that of another, at the cost of where the two differ."""

from collections import defaultdict

import pyoxigraph as ox

from ppl_rdf.graph.syntaxes import quads
from ppl_rdf.graph.writer.export import TurtleGraph, shared_graph, shared_section
from ppl_rdf.graph.writer.turtle import Section

_DEFAULT = ox.DefaultGraph()


def update_store(store: ox.Store, old: TurtleGraph, new: TurtleGraph) -> None:
    """The store has each named graph, and their union as its default one. The bases are equal."""
    before, after = _by_graph(old), _by_graph(new)
    gone: set[ox.Quad] = set()
    added: list[ox.Quad] = []
    changed = [name for name in before | after if before[name] != after[name]]
    for name in changed:
        was, now = before[name], after[name]
        if name == shared_graph(new.base) and len(was) == len(now) == 1:
            was, now = _only_in(was[0], now[0], old.base), _only_in(now[0], was[0], old.base)
        gone.update(quads(TurtleGraph(old.base, was), graphs=True))
        added += quads(TurtleGraph(new.base, now), graphs=True)
    removed = gone.difference(added)
    for quad in removed:
        store.remove(quad)
    for triple in {quad.triple for quad in removed}:
        if all(each.graph_name == _DEFAULT for each in store.quads_for_pattern(*triple)):
            store.remove(ox.Quad(*triple))
    added = [quad for quad in added if quad not in gone]
    store.extend([*added, *(ox.Quad(*quad.triple) for quad in added)])
    for graph in map(ox.NamedNode, changed):
        if next(store.quads_for_pattern(None, None, None, graph), None) is None:
            store.remove_graph(graph)


def _by_graph(facts: TurtleGraph) -> defaultdict[str, list[Section]]:
    sections = defaultdict(list)
    for section in facts.sections:
        sections[section.graph].append(section)
    return sections


def _only_in(one: Section, other: Section, base: str) -> list[Section]:
    """The shared names that one section describes otherwise. Each has a paragraph to itself."""
    same = set(other.text.split("\n\n"))
    return [shared_section(base, "\n".join(p for p in one.text.split("\n\n") if p not in same))]
