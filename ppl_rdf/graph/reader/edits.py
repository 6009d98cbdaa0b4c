"""Telling whether derived facts were edited, since reading makes them again and would lose that."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import pyoxigraph as ox

from ppl_rdf.graph.reader.descriptions import LABEL, TYPE, NodeDescription, shown
from ppl_rdf.graph.reader.formulas import Notation
from ppl_rdf.graph.reader.sources import RebuiltProcedure, SourceReader
from ppl_rdf.graph.syntaxes import quads
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import PPL, XSD
from ppl_rdf.graph.writer.derived import DEFERRED_NODES, DERIVED_NODES, DERIVED_PROPERTIES
from ppl_rdf.graph.writer.export import export
from ppl_rdf.graph.writer.pairs import PAIR_PROPERTIES
from ppl_rdf.graph.writer.turtle import TurtleWriter, digest, literal
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, Severity, error, warning
from ppl_rdf.model.iris import DEFAULT_BASE, Namespace, escape

# What is derived on request, or by a reasoner, and so is in no digest.
_UNDIGESTED = frozenset(PPL + name for name in (*PAIR_PROPERTIES, "precedes", "involves"))
_UNDIGESTED_CLASSES = ("Block", "Term")
# The derived facts that a person might take for stated ones, apart from roles.
_INVITING = frozenset(
    f"ppl:{name}"
    for name in ("followedBy", "conditionalFollowedBy", "mayBeFollowedBy", "mayStartWith", "agent")
)
_DERIVED = frozenset(PPL + name for name in DERIVED_PROPERTIES)
_DERIVED_NODE = re.compile(f"(?<=[#/])(?:{'|'.join(DERIVED_NODES)})[^#/]*\\Z")
_EVENT_TYPE, _STANDS_FOR = f"{PPL}eventType", f"{PPL}eventTypeFor"
_STRING = ox.NamedNode(f"{XSD}string")

Fact = tuple[Node, str, Node]


def derived_nodes(triples: Triples) -> dict[str, list[Node]]:
    """The links, blocks and their conditions, by the prefix of their procedure's parts."""
    found = defaultdict(list)
    for node in triples.about:
        iri = getattr(node, "value", "")
        if iri.count(":") > 1 and (match := _DERIVED_NODE.search(iri, iri.rfind("/"))):
            found[iri[: match.start()]].append(node)
    return found


class DerivedFacts:
    """The derived facts that a graph holds for each procedure, which this crosses off."""

    def __init__(self, reader: SourceReader) -> None:
        self._rebuilding = reader
        nodes = derived_nodes(reader.graph.triples)
        self._facts = [
            list(self._take(each, nodes.get(each.prefix, ()))) for each in reader.procedures
        ]
        # References are relative to the base of the document, which is usually the source's.
        self._bases = {*(source.base for source in reader.sources), DEFAULT_BASE, ""}
        self.unverified = [
            (each, facts)
            for each, facts in zip(reader.procedures, self._facts, strict=True)
            if not self._is_intact(each, facts)
        ]

    def _take(self, rebuilt: RebuiltProcedure, nodes: Sequence[Node]) -> Iterator[Fact]:
        graph, roles = self._rebuilding.graph, f"{rebuilt.base or ' '}{Namespace.ROLE}/"
        for about in (rebuilt.about, *map(graph.__getitem__, rebuilt.steps)):
            for predicate in list(about.unread):
                if predicate in _DERIVED or predicate.startswith(roles):
                    yield from _facts(about, predicate)
                elif predicate in _UNDIGESTED:
                    del about.unread[predicate]
        for node in nodes:
            about = graph[node]
            is_digested = not str(node).startswith(f"<{rebuilt.prefix}{DEFERRED_NODES}")
            for predicate, objects in graph.triples.about[node].items():
                if predicate.startswith(PPL) or predicate == LABEL:
                    about.unread.pop(predicate, None)
                    yield from ((node, predicate, each) for each in objects if is_digested)
            kinds = (kind for kind in about.classes if kind not in _UNDIGESTED_CLASSES)
            yield from ((node, TYPE, ox.NamedNode(PPL + kind)) for kind in kinds if is_digested)

    def _is_intact(self, rebuilt: RebuiltProcedure, facts: list[Fact]) -> bool:
        spellings = (_spelled(rebuilt, facts, base) for base in (rebuilt.base, *self._bases))
        return bool(rebuilt.digest) and rebuilt.digest in map(digest, spellings)

    def diagnostics(self, path: str) -> Iterator[Diagnostic]:
        """What would be lost, found by deriving the facts again from what was read."""
        doubtful = [(each, facts) for each, facts in self.unverified if facts]
        if not doubtful:
            return
        facts = export(Catalog(tuple(self._rebuilding.sources)))
        again = DerivedFacts(SourceReader(Triples(quads(facts)), path, Notation()))
        fresh = {
            each.procedure.ref: _spelled(each, facts, each.base)
            for each, facts in zip(again._rebuilding.procedures, again._facts, strict=True)
        }
        for each, found in doubtful:
            spelled = _spelled(each, found, each.base or DEFAULT_BASE)
            yield from _compare(each, spelled, fresh[each.procedure.ref])


def mistyped_tasks(reader: SourceReader) -> Iterator[Diagnostic]:
    """Diagnostics for the tasks whose step type and event type disagree.

    A task's step type follows from its event type, so a change to only one of them shows.
    """
    about = reader.graph.triples.about
    for each in reader.procedures:
        for task in each.steps:
            stated = about[task].get(_EVENT_TYPE, {}).keys()
            for kind in about[task][TYPE] if stated else ():
                if (implied := about.get(kind, {}).get(_STANDS_FOR)) and stated.isdisjoint(implied):
                    message = f"{shown(task)} is a {shown(kind)}, but has another ppl:eventType"
                    yield warning(f"{message}, which is what counts")


def _facts(about: NodeDescription, predicate: str) -> list[Fact]:
    return [(about.node, predicate, each) for each in about.unread.pop(predicate)]


class _Spelling(dict[Node | str, str]):
    """Nodes and predicates as `TurtleWriter` wrote them, which is how a digest has them."""

    def __init__(self, rebuilt: RebuiltProcedure, base: str) -> None:
        self._prefix, self._reference = rebuilt.prefix, TurtleWriter(base, base, "", {}).reference
        self[TYPE], self[LABEL] = "a", "rdfs:label"
        self[rebuilt.about.node] = self._reference(rebuilt.prefix[:-1])
        for node, (step, iri) in rebuilt.steps.items():
            self[node] = self._reference(iri) if iri else f":{escape(step)}"
        for parameter in rebuilt.procedure.parameters:
            if parameter.iri:
                self[ox.NamedNode(parameter.iri)] = self._reference(parameter.iri)

    def __missing__(self, node: Node | str) -> str:
        text = node if isinstance(node, str) else getattr(node, "value", "")
        if isinstance(node, ox.Literal):
            text = literal(text) if node.datatype == _STRING else text
        elif text.startswith(self._prefix):
            text = f":{text[len(self._prefix) :]}"
        else:
            text = f"ppl:{text[len(PPL) :]}" if text.startswith(PPL) else self._reference(text)
        self[node] = text
        return text


def _spelled(rebuilt: RebuiltProcedure, facts: list[Fact], base: str) -> set[str]:
    word: Mapping[Node | str, str] = _Spelling(rebuilt, base)
    return {f"{word[subject]} {word[predicate]} {word[node]}" for subject, predicate, node in facts}


def _compare(rebuilt: RebuiltProcedure, found: set[str], fresh: set[str]) -> Iterator[Diagnostic]:
    name, extra = rebuilt.procedure.name, sorted(found - fresh)
    inviting = [fact for fact in extra if _is_inviting(fact)]
    if not rebuilt.digest:
        claims = [fact for fact in extra if fact.split()[1] == "ppl:mandatoryTask"]
        if dropped := claims + (inviting if rebuilt.has_arcs else []):
            yield warning(f"in {name}, left out what the chart does not bear out: {_some(dropped)}")
        return
    if rebuilt.has_deletions and not inviting:
        message = f"{name} has lost a step, an arc or a parameter; its derived facts are made again"
        yield Diagnostic(Severity.NOTE, message)
    elif extra or fresh - found:
        missing = sorted(fresh - found, key=lambda fact: (not _is_inviting(fact), fact))
        what = f"has {_some(inviting or extra)}" if inviting or not missing else ""
        yield error(
            f"the derived facts of {name} were edited, and the edit would be lost: it "
            f"{what or f'lacks {_some(missing)}'}, unlike its chart. Edit what is stated instead "
            "(a ppl:Arc for order, a ppl:Argument for a role, ppl:performer for an agent), and "
            "remove the procedure's ppl:digest to have the derived facts made again"
        )


def _is_inviting(fact: str) -> bool:
    predicate = fact.split()[1]
    return predicate in _INVITING or not predicate.startswith(("ppl:", "rdfs:", "a"))


def _some(facts: Sequence[str]) -> str:
    more = f" and {len(facts) - 3} more" if len(facts) > 3 else ""
    return ", ".join(f"`{fact}`" for fact in facts[:3]) + more
