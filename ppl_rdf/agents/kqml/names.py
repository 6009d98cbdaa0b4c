"""What the things and relations of a library's graph are called in KIF, both ways."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyoxigraph as ox

from ppl_rdf.agents.kqml.messages import Expression
from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.syntaxes import quads
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import PPL, RDFS
from ppl_rdf.languages.kif.reader import constant, our_relations, relation_key, written_term
from ppl_rdf.languages.kif.vocabulary import RELATIONS, SCHEME
from ppl_rdf.languages.kif.writer import spellings, spelt
from ppl_rdf.model.diagnostics import PplError, UnknownNameError
from ppl_rdf.model.iris import escape

if TYPE_CHECKING:
    from ppl_rdf.library import Library

# Short names are numbered across a whole export, which for more tasks takes too long to make.
MAX_NAMED_TASKS = 3000
_LABEL = ox.NamedNode(f"{RDFS}label")


class NoSuchThingError(PplError):
    """A pattern names something that the library does not have."""


class KifNames:
    """The KIF names of the things and relations in a library's graph, both ways.

    A small library has the short names of `ppl convert --to kif`. Any has labels and IRIs.
    """

    def __init__(self, library: Library) -> None:
        self._dataset = library.dataset
        self._words: dict[Node, str] = {}
        self._relations = {iri: word for word, iri in RELATIONS.items()}
        roles = self._dataset.store.quads_for_pattern(
            None, ox.NamedNode(f"{RDFS}subPropertyOf"), ox.NamedNode(f"{PPL}involves")
        )
        for role in (quad.subject for quad in roles if isinstance(quad.subject, ox.NamedNode)):
            self._relations[role.value] = escape(local_name(role.value)).rstrip("_")
        procedures = library.catalog.procedures.values()
        if sum(1 + len(each.chart.tasks) for each in procedures) <= MAX_NAMED_TASKS:
            self._words, exported = spellings(Triples(quads(library.facts)), library.catalog.base)
            self._relations |= exported
        self._nodes = {word.casefold(): node for node, word in self._words.items()}
        self._predicates: defaultdict[str, set[str]] = defaultdict(set)
        self._known = {iri.removeprefix(PPL): iri for iri in our_relations().values() if PPL in iri}
        for word, iri in (*self._known.items(), *((w, i) for i, w in self._relations.items())):
            self._predicates[relation_key(word)].add(iri)

    def word(self, node: Node) -> str:
        return self._words.get(node) or spelt(node)

    def relation(self, predicate: ox.NamedNode) -> str:
        iri = predicate.value
        unlisted = iri.removeprefix(PPL) if iri.startswith(PPL) else spelt(predicate)
        return self._relations.get(iri, unlisted)

    def predicates(self, relation: Expression) -> Sequence[str]:
        """The IRIs that a relation stands for: `agent` is both a role and a property of ours."""
        if iris := self._predicates.get(relation_key(relation.word)):
            return sorted(iris)
        if isinstance(node := constant(written_term(relation.form)), ox.NamedNode):
            return [node.value]
        known = {*self._known, *self._relations.values()}
        raise relation.fault(str(UnknownNameError("relation", relation.written, known)))

    def nodes(self, term: Expression) -> Sequence[Node]:
        """All that a term may mean. A string is a text, and also whatever it is the label of."""
        node = constant(written_term(term.form))
        if node is None:
            named = self._nodes.get(term.text.casefold())
            if found := [named] if named else self._labelled(term.text) or self._ours(term.text):
                return found
            raise NoSuchThingError(f"Nothing in this library is called {term.text}.")
        return [node, *self._labelled(term.text)] if term.written.startswith('"') else [node]

    def _labelled(self, text: str) -> list[Node]:
        labelled = self._dataset.store.quads_for_pattern(
            None, _LABEL, ox.Literal(text), ox.DefaultGraph()
        )
        found: list[Node] = [quad.subject for quad in labelled]
        return [*found, *_iri(text)] if SCHEME.match(text) else found

    def _ours(self, word: str) -> list[Node]:
        """The class of ours that has this name, if anything is in it."""
        classes = _iri(PPL + word[:1].upper() + word[1:])
        return [
            c for c in classes if next(self._dataset.store.quads_for_pattern(None, None, c), None)
        ]


def _iri(text: str) -> list[Node]:
    try:
        return [ox.NamedNode(text)]
    except ValueError:
        return []
