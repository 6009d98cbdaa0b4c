"""Running SPARQL over a graph, with no way out to the network unless the caller asks for one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from threading import RLock
from typing import Any

import pyoxigraph as ox

from ppl_rdf.graph.entailment.graphs import load_keeping_labels
from ppl_rdf.graph.sparql.outline import Outline, outline
from ppl_rdf.graph.sparql.overlay import Overlay, PairWriter
from ppl_rdf.graph.sparql.tokens import position_at
from ppl_rdf.graph.sparql.updates import update_store
from ppl_rdf.graph.syntaxes import lines
from ppl_rdf.graph.vocabulary import PREFIXES
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.graph.writer.turtle import Section
from ppl_rdf.model.diagnostics import NOWHERE, InputError, Position
from ppl_rdf.model.iris import DEFAULT_BASE

Results = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples

_NO_DATASET = Outline()
_SERVICE = re.compile(r"service(\s+silent)?", re.IGNORECASE)
_BEYOND_GRAMMAR = {  # what pyoxigraph says of a query whose grammar is right, in plain words
    "variable that is unbound": "with GROUP BY or an aggregate, select only what is grouped by",
    "SELECT * is not authorized": "with GROUP BY, name the variables in place of *",
    "SELECT overrides": "AS gives a value to a variable that already has one",
    "Duplicated variable": "a variable is selected twice",
    "IRI parsing failed": "the IRI before this place is not valid",
}
# An escape in a name; or an IRI, a string or a comment (SPARQL 1.1, section 19.8).
_NOT_CODE = r"""(?s)(\\.)|<[^\s<>"{}|^`\\]*>|("{3}|'{3}|"|')(?:\\.|[^\\])*?(?:\2|\Z)|#[^\r\n]*"""


class Dataset:
    """A graph in a SPARQL store. The default graph is the union of all, without duplicates.

    A query also sees what follows for the terms that it names.
    """

    def __init__(
        self, facts: TurtleGraph, ontologies: Sequence[str] = (), pairs: PairWriter | None = None
    ) -> None:
        """`ontologies` are the user's, each as Turtle."""
        self.facts = facts
        self._ontologies, self._pairs = ontologies, pairs
        self._lock = RLock()  # a query keeps the view that it began with, so only that is locked

    @property
    def store(self) -> ox.Store:
        """The stated facts, until the next query."""
        with self._lock:
            return self._overlay.clear()

    @cached_property
    def _overlay(self) -> Overlay:
        load_keeping_labels(store := ox.Store(), self.facts.turtle())
        return Overlay(store, self.facts.base, self._ontologies, self._pairs)

    def take_over(self, earlier: "Dataset") -> None:
        """Makes the store of an earlier version its own, which only the changes are loaded into."""
        if earlier.facts.base == self.facts.base:
            earlier.load(with_graphs=True)
            update_store(store := earlier.store, earlier.facts, self.facts)
            self._overlay = Overlay(store, self.facts.base, self._ontologies, self._pairs)
            self._overlay.has_graphs = True
            del earlier._overlay

    @contextmanager
    def for_shapes(self, shapes: Outline) -> Iterator[tuple[ox.Store, Section]]:
        """The store with what follows for some shapes' terms, and that much as text.

        Domains and ranges are not applied, since that would make true what a shape is to check.
        """
        with self._lock:
            base, store = self.facts.base, self.store
            overlay = Overlay(store, base, self._ontologies, self._pairs, domains=False)
            try:
                yield overlay.show(shapes), Section(base, "Entailed", "", lines(overlay.triples()))
            finally:
                overlay.clear()

    def load(self, query: str = "", *, with_graphs: bool = False) -> None:
        """Loads the stated facts that a query reads. Nothing is derived, and it is not run."""
        with self._lock:
            overlay = self._overlay
            # Few queries need the graph of each source, and those double the store.
            if not overlay.has_graphs and (with_graphs or _reads_graphs(query, self.facts.base)):
                load_keeping_labels(overlay.clear(), "".join(self.facts.chunks(graphs=True)))
                overlay.has_graphs = True

    def run(
        self,
        query: str,
        *,
        allow_service: bool = False,
        default_graphs: Sequence[str] = (),
        named_graphs: Sequence[str] = (),
    ) -> Results:
        """Runs a query, in which `ppl:`, `rdf:`, `rdfs:`, `owl:` and `xsd:` are predefined.

        Graphs that are given override the query's FROM clauses, as in the SPARQL Protocol.
        """
        if not allow_service:
            refuse_service(query)
        graphs = (default_graphs, named_graphs) if default_graphs or named_graphs else None
        asked = outline(query, self.facts.base)
        with self._lock:
            self.load(query, with_graphs=bool(graphs))
            return run_query(self._overlay.show(asked), query, self.facts.base, graphs)


def _reads_graphs(query: str, base: str) -> bool:
    words = {word for word in ("graph", "from") if word in query.lower()}
    return bool(words and words & outline(query, base).keywords)


def refuse_service(query: str) -> None:
    """Raises an error if a query calls another endpoint, or cannot be parsed.

    pyoxigraph has no switch for this and cannot parse without running. So we run a copy in which
    the word is misspelt: that still parses if the word is only in names, strings and comments.
    """
    if "service" not in query.lower():
        return
    try:
        run_query(ox.Store(), re.sub("(?i)(?<=servic)e", "x", query))
    except InputError:
        run_query(ox.Store(), _SERVICE.sub(lambda word: "GRAPH".ljust(len(word[0])), query))
        message = "SERVICE sends data to another host, so it is refused unless you allow it"
        raise InputError.at(message) from None


def run_query(
    store: ox.Store,
    query: str,
    base: str = DEFAULT_BASE,
    graphs: tuple[Sequence[str], Sequence[str]] | None = None,
    *,
    union: bool = False,
) -> Results:
    """Runs a query unguarded. With `union`, a query with no FROM sees all the named graphs."""
    asked = outline(query, base) if "from" in query.lower() else _NO_DATASET
    for start, end in asked.repeats:  # pyoxigraph would match such a graph twice
        query = query[:start] + re.sub(".", " ", query[start:end]) + query[end:]
    try:
        chosen: dict[str, Any] = {}
        if graphs:
            chosen["default_graph"], chosen["named_graphs"] = (
                [*map(ox.NamedNode, dict.fromkeys(iris))] for iris in graphs
            )
        elif union and "from" not in asked.keywords:
            chosen["use_default_graph_as_union"] = True
        return store.query(query, prefixes=PREFIXES, base_iri=base, **chosen)
    except SyntaxError as fault:
        raise _explained(fault, query) from None
    except (OSError, RuntimeError, ValueError) as fault:
        raise InputError.at(f"the query failed: {fault}", file="query") from None


def _explained(fault: SyntaxError, query: str) -> InputError:
    """The parser lists every token that it would accept, which seldom names the mistake."""
    from ppl_rdf.graph.sparql.syntax import first_mistake

    if mistake := first_mistake(query):
        position, cause = position_at(query, mistake.offset), mistake.reason
    else:
        place = re.match(r"error at (\d+):(\d+): ", str(fault))
        position = Position(int(place[1]), int(place[2])) if place else NOWHERE
        cause = str(fault)[place.end() if place else 0 :]
        known = (plain for sign, plain in _BEYOND_GRAMMAR.items() if sign in cause)
        cause = next(known, "the query cannot be read up to here" if place else cause)
    return InputError.at(f"not a SPARQL query: {cause}", position, "query")


def declared_prefixes(query: str) -> list[str]:
    """The prefixes that a query declares."""
    return re.findall(r"(?i)\bprefix\s+([\w.-]*):", _code(query))


def _code(query: str) -> str:
    """A query without its IRIs, strings, comments and variables."""
    return re.sub(rf"{_NOT_CODE}|[?$]\w+", lambda part: "_" if part[1] else " ", query)
