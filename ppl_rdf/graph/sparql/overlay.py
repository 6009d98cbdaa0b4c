"""What a query sees beyond the stated facts: pair relations, ontologies and what those entail.

Each is a layer of triples that is put into the store when a query asks for it, and taken out when
another could see it unasked. So no answer depends on which queries came before.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import pyoxigraph as ox

from ppl_rdf.graph.entailment.closure import Reasoner, goals_of
from ppl_rdf.graph.entailment.export import ontologies_graph, placed
from ppl_rdf.graph.entailment.graphs import Graph, ontology_graph
from ppl_rdf.graph.entailment.rules import TYPE, Goal
from ppl_rdf.graph.sparql.outline import Outline, Pattern
from ppl_rdf.graph.sparql.reach import (
    IN_PROCEDURE,
    LINK_TERMS,
    LINKS_DEFERRED,
    PAIRS,
    PAIRS_EXACT,
    PRECEDES,
    reached_procedures,
)
from ppl_rdf.graph.syntaxes import quads
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.vocabulary import PPL
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.graph.writer.pairs import LINKS
from ppl_rdf.graph.writer.turtle import Section

PairWriter = Callable[[Collection[str], Collection[str]], Iterable[Section]]
"""Gives the pair relations of the procedures with some IRIs, for the properties of some names."""

_DEFAULT = ox.DefaultGraph()
_PROCEDURE = ox.NamedNode(f"{PPL}Procedure")
_TRUE = ox.Literal(True)
_ORDER = Goal(PRECEDES, is_class=False)


class Needs(NamedTuple):
    """What one query is to see. `procedures` are those with pairs, and None stands for all."""

    goals: Sequence[Goal]
    ontologies: Sequence[Graph]
    pairs: frozenset[ox.NamedNode]
    procedures: Collection[Node] | None
    ordered: Collection[Node] = ()  # those with `ppl:precedes`, where that is no goal for all
    linked: Collection[Node] = ()  # those whose deferred links it asks for


class Overlay:
    """The layers over one store."""

    def __init__(
        self,
        store: ox.Store,
        base: str,
        ontologies: Sequence[str] = (),
        pairs: PairWriter | None = None,
        *,
        union: bool = False,
        domains: bool = True,
        writable: Callable[[], ox.Store] | None = None,
    ) -> None:
        """With `union` the store has only named graphs. `writable` gives a copy to put layers in,
        where the store itself may not change."""
        self.store = store
        self.has_graphs = union
        self._base, self._union, self._writable = base, union, writable
        self._models = Graph(store, union=union)
        self._pairs = None if self._models.has(None, PAIRS_EXACT, None) else pairs
        self._shows_links = domains and self._pairs is not None
        self._reasoner = Reasoner(self._models, ontology_graph(ontologies), domains=domains)
        self._layers: dict[Goal | Graph | ox.NamedNode, list[ox.Quad]] = {}
        self._derived: dict[Goal | Graph, list[ox.Quad]] = {}
        self._paired: dict[ox.NamedNode, set[Node]] = {}
        self._known: WeakKeyDictionary[Outline, Needs] = WeakKeyDictionary()

    def needs(self, query: Outline) -> Needs:
        if (needs := self._known.get(query)) is None:
            needs = self._known[query] = self._needs(query)
        return needs

    def _needs(self, query: Outline) -> Needs:
        reasoner, named = self._reasoner, goals_of(query.classes, query.properties)
        goals = [goal for goal in named if reasoner.program(goal)[goal]]
        ontologies = list(reasoner.ontologies(named, query.described))
        premises = PAIRS.intersection(node for goal in goals for node, _ in reasoner.program(goal))
        pairs = premises | PAIRS & query.properties if self._pairs else frozenset()

        def is_stated(pattern: Pattern) -> bool:
            if pattern.predicate == TYPE:
                return not any(goal.is_class for goal in goals)
            return pattern.predicate not in pairs and Goal(pattern.predicate, False) not in goals

        ordered = None
        if _ORDER in goals and not ontologies and reasoner.is_ours(reasoner.program(_ORDER)):
            ordered = reached_procedures(query, {PRECEDES}, self._models, is_stated)
        is_plain = pairs and not premises and not ontologies
        reached = reached_procedures(query, pairs, self._models, is_stated) if is_plain else None
        goals = [goal for goal in goals if ordered is None or goal != _ORDER]
        pairs = PAIRS if pairs and query.any_property else pairs
        has_links = self._shows_links and not LINK_TERMS.isdisjoint(query.iris)
        linked = list(self._models.subjects(LINKS_DEFERRED, _TRUE)) if has_links else []
        return Needs(goals, ontologies, pairs, reached, ordered or (), linked)

    def show(self, query: Outline) -> ox.Store:
        """The store, as a query is to see it."""
        needs = self.needs(query)
        self._show_links(needs.linked)
        if not (self._layers or needs.goals or needs.ontologies or needs.pairs or needs.ordered):
            return self.store
        wanted = {*needs.goals, *needs.ontologies, *needs.pairs, LINKS_DEFERRED}
        stale = self._layers.keys() - wanted
        if any(isinstance(key, Graph) for key in stale):
            self._remove_ontologies()
        sees_all = query.any_property or "graph" in query.keywords  # a layer may add a graph
        for key in stale & self._layers.keys():
            if sees_all or (query.any_class and isinstance(key, Goal) and key.is_class):
                self._remove(key)
        self._add_pairs(needs)
        self._add_order(needs)
        for graph in needs.ontologies:
            if graph not in self._derived:
                self._derived[graph] = list(self._unstated(graph))
        fresh = [goal for goal in needs.goals if goal not in self._derived]
        self._derived.update(self._reasoner.derive(fresh).items())
        derived: list[Goal | Graph] = [*needs.ontologies, *needs.goals]
        for each in derived:
            if each not in self._layers:
                self._add(each, self._derived[each])
        return self.store

    def triples(self) -> Iterable[ox.Quad]:
        """The triples of the layers that are in the store."""
        return (q for layer in self._layers.values() for q in layer if q.graph_name == _DEFAULT)

    def clear(self) -> ox.Store:
        """The store with only the stated facts."""
        for key in list(self._layers):
            self._remove(key)
        return self.store

    def _unstated(self, graph: Graph) -> Iterable[ox.Quad]:
        self._remove_ontologies()
        return (q for q in graph.match(None, None, None) if not self._models.has(*q.triple))

    def _remove_ontologies(self) -> None:
        """Removes them all, since they may have triples in common."""
        for key in [key for key in self._layers if isinstance(key, Graph)]:
            self._remove(key)

    def _show_links(self, procedures: Collection[Node]) -> None:
        """Links come with conditions, which many terms would show, so they go unless asked for."""
        if LINKS_DEFERRED in self._layers:
            if not procedures:
                self._remove(LINKS_DEFERRED)
        elif procedures and self._pairs:
            iris = {each.value for each in procedures if isinstance(each, ox.NamedNode)}
            sections = list(self._pairs(iris, [LINKS]))
            self._add(LINKS_DEFERRED, list(quads(TurtleGraph(self._base, sections))))

    def _add_pairs(self, needs: Needs) -> None:
        if not needs.pairs or not self._pairs:
            return
        procedures = needs.procedures
        if procedures is None:
            procedures = self._models.subjects(TYPE, _PROCEDURE)
        for predicate in needs.pairs:
            if missing := set(procedures) - self._paired.get(predicate, set()):
                iris = {each.value for each in missing if isinstance(each, ox.NamedNode)}
                sections = self._pairs(iris, [predicate.value.removeprefix(PPL)])
                self._add(predicate, list(quads(TurtleGraph(self._base, list(sections)))))
                self._paired.setdefault(predicate, set()).update(missing)

    def _add_order(self, needs: Needs) -> None:
        """`ppl:precedes` grows with the square too. A layer for some yields to that for all."""
        if _ORDER in needs.goals and PRECEDES in self._layers:
            self._remove(PRECEDES)
        missing = set(needs.ordered) - self._paired.get(PRECEDES, set())
        if missing and _ORDER not in self._layers:
            steps = {step for each in missing for step in self._models.subjects(IN_PROCEDURE, each)}
            self._add(PRECEDES, self._reasoner.derive([_ORDER], steps)[_ORDER])
            self._paired.setdefault(PRECEDES, set()).update(missing)

    def _add(self, key: Goal | Graph | ox.NamedNode, triples: list[ox.Quad]) -> None:
        added = [] if self._union else list(triples)
        if self.has_graphs:
            added += placed(triples, self.store, self._base)
        if added and self._writable:
            self.store, self._writable = self._writable(), None
            self._models.stores = (self.store,)
        if added:
            self.store.extend(added)
        self._layers.setdefault(key, []).extend(added)

    def _remove(self, key: Goal | Graph | ox.NamedNode) -> None:
        for quad in self._layers.pop(key):
            self.store.remove(quad)
        if isinstance(key, ox.NamedNode):
            self._paired.pop(key, None)
        name = ontologies_graph(self._base)  # `GRAPH ?g {}` would list it even when empty
        is_empty = next(self.store.quads_for_pattern(None, None, None, name), None) is None
        if is_empty and self.store.contains_named_graph(name):
            self.store.remove_graph(name)
