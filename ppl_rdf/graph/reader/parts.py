"""Reading a large export in parts, each in a fork, where that gives just what the whole does.

A part describes only its own sources, but for the last, which has the shared names too. Any sign
that a part bears on another, or that the export was edited, leaves the graph to be read as a whole.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

import pyoxigraph as ox

from ppl_rdf._util.processes import forked_calls
from ppl_rdf.graph.reader import check_version, intact_reader, is_ours, with_unread
from ppl_rdf.graph.reader.descriptions import iri_of
from ppl_rdf.graph.reader.edits import mistyped_tasks
from ppl_rdf.graph.reader.foreign import About, Statement, in_text_order, unread_statements
from ppl_rdf.graph.reader.formulas import Notation
from ppl_rdf.graph.reader.sources import SourceReader
from ppl_rdf.graph.reader.synonyms import synonyms
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import Input
from ppl_rdf.model.iris import parts_prefix
from ppl_rdf.model.sources import Source


class EntangledError(Exception):
    """The parts of a graph cannot be read each by itself."""


class _Read(NamedTuple):
    """What a part gave, and what reading it did to the last."""

    sources: Sequence[Source]
    prefixes: Collection[str]
    unread: list[Statement]
    adopted: Collection[Node]  # its own nodes, of which the last part says more
    consulted: dict[Node, About]  # the nodes of others, each with what it left unread
    named: Collection[Node]


class _Over(dict[Node, About]):
    """The subjects of one part. Those of another can be looked up, but are not listed."""

    def __init__(self, own: dict[Node, About], below: dict[Node, About]) -> None:
        super().__init__(own)
        self._below = below

    def get(self, node: Node, default: Any = None) -> Any:
        return super().get(node) or self._below.get(node, default)


def read_parts(
    parts: Sequence[Callable[[], Triples]], file: Input, notation: Notation
) -> Sequence[Source]:
    """What `read_graph` gives for all the parts' triples in order. Raises `EntangledError`."""
    try:
        last = parts[-1]()
        _require(not synonyms(last))
        calls = [partial(_read, part, last, file, notation) for part in parts[:-1]]
        return _joined(list(forked_calls(calls, file.jobs)), last, file, notation)
    except InputError:  # the whole may not have this fault, or may have an earlier one
        raise EntangledError from None


def _read(part: Callable[[], Triples], last: Triples, file: Input, notation: Notation) -> _Read:
    triples = part()
    own = triples.about
    adopted = own.keys() & last.about.keys()
    for node in adopted:
        for predicate, objects in last.about[node].items():
            own[node][predicate] = own[node].get(predicate, {}) | objects
    triples.about = _Over(own, last.about)
    reader = _reader(triples, file, notation)
    unread = unread_statements(reader)
    _require(all(_is_within(node, reader.prefixes) for node in own))
    _require(all(isinstance(node, ox.NamedNode | ox.Literal) for _, _, node in unread))
    consulted = {node: about.unread for node, about in reader.graph.items() if node not in own}
    return _Read(reader.sources, reader.prefixes, unread, adopted, consulted, reader.named)


def _reader(triples: Triples, file: Input, notation: Notation) -> SourceReader:
    """The reader of a part whose procedures are as they were exported, under minted IRIs."""
    check_version(triples)
    reader = intact_reader(triples, file, notation)
    if reader is None or any(each.procedure.iri for each in reader.procedures):
        raise EntangledError
    _require(not synonyms(triples) and not any(mistyped_tasks(reader)))
    _require(all(_is_within(node, reader.prefixes) for node in reader.graph.holders))
    return reader


def _joined(
    parts: Sequence[_Read], last: Triples, file: Input, notation: Notation
) -> Sequence[Source]:
    for node in {node for part in parts for node in part.adopted}:
        del last.about[node]
    reader = _reader(last, file, notation)
    graph, theirs = reader.graph, {prefix for part in parts for prefix in part.prefixes}
    _require(not any(_is_within(node, theirs) for node in {*last.about, *graph}))
    every = theirs | reader.prefixes
    _require(len(every) == len(reader.prefixes) + sum(len(part.prefixes) for part in parts))
    for part in parts:
        for node, left in part.consulted.items():
            _require(not _is_within(node, every))
            unread = graph[node].unread
            graph[node].unread = {
                p: {each: None for each in unread[p] if each in left[p]}
                for p in unread
                if p in left
            }
        reader.named.update(part.named)
        reader.sources += part.sources
    reader.sources.sort(key=lambda source: source.path)
    base, *others = {source.base for source in reader.sources} or {""}
    _require(bool(base) and not others)
    _require(len({source.path for source in reader.sources}) == len(reader.sources))
    rest = [*(each for part in parts for each in part.unread), *unread_statements(reader)]
    used = {term for _, predicate, node in rest for term in (predicate, iri_of(node))}
    _require(not any(map(is_ours, rest)))
    _require(not any(term in used or term.startswith(base) for term, *_ in file.synonyms))
    return with_unread(reader, in_text_order(rest), file.path, [])


def _is_within(node: Node, prefixes: Collection[str]) -> bool:
    """Whether a node is a source or procedure with one of these prefixes, or a part of one."""
    iri = iri_of(node)
    return (
        iri[: max(iri.rfind("#"), iri.rfind("/")) + 1] in prefixes or parts_prefix(iri) in prefixes
    )


def _require(condition: bool) -> None:
    if not condition:
        raise EntangledError
