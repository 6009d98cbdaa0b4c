"""What a graph says about each node, crossed off as it is read, so that nothing is lost unseen.

Also the way back from IRIs to the names and ids that they were minted from.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import StrEnum
from functools import cache
from sys import intern
from typing import TypeVar
from urllib.parse import unquote

import pyoxigraph as ox

from ppl_rdf.graph import curies
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import OWL, PPL, RDF, RDFS
from ppl_rdf.graph.wordings import preference, wording
from ppl_rdf.model.diagnostics import NOWHERE, InputError, Position
from ppl_rdf.model.iris import Namespace, escape, name_iri
from ppl_rdf.model.names import Name, fold

TYPE, LABEL, COMMENT = f"{RDF}type", f"{RDFS}label", f"{RDFS}comment"
# Names that hold only within one file, as KIF's do. What has one gets a minted IRI.
LOCAL = "urn:ppl-rdf:local:"
# The classes that an editor puts everything in.
SAYING_NOTHING = frozenset({f"{OWL}NamedIndividual", f"{OWL}Thing"})

_LAST = 1 << 62
_E = TypeVar("_E", bound=StrEnum)


@cache
def _property(name: str) -> str:
    """The very string that `Triples` has as a key, which is then found with no hashing."""
    return intern(PPL + name)


def ppl_term(name: str) -> ox.NamedNode:
    """The term of our ontology that has this name."""
    return ox.NamedNode(PPL + name)


def iri_of(node: Node) -> str:
    """The IRI that should survive reading, or "" for a blank node or a local name."""
    iri = node.value if isinstance(node, ox.NamedNode) else ""
    return "" if iri.startswith(LOCAL) else iri


def local_name(node: Node) -> str:
    """The last part of an IRI, or "" for anything else."""
    return curies.local_name(node.value) if isinstance(node, ox.NamedNode) else ""


def shown(node: Node) -> str:
    """A node as a message names it."""
    if isinstance(node, ox.BlankNode):
        return "a blank node"
    text = str(node)
    if text.startswith((f"<{PPL}", f"<{LOCAL}")):
        return ("ppl:" if PPL in text else "") + local_name(node)
    return text


class NodeDescription:
    """What a graph says about one node.

    `classes` are those of our ontology; `unread` is what nobody has asked for yet.

    Methods take the local name of one of our properties, and raise where it does not fit.
    """

    __slots__ = ("_about", "_label", "_lang", "classes", "index", "node", "unread")

    def __init__(self, node: Node, about: dict[str, dict[Node, None]], lang: str = "") -> None:
        self.node, self._about, self._lang = node, about, lang
        self.unread = unread = about.copy()
        self.classes: list[str] = []
        for kind in unread.pop(TYPE, ()):
            iri = getattr(kind, "value", "")
            if iri.startswith(PPL):
                self.classes.append(iri[len(PPL) :])
            elif iri not in SAYING_NOTHING:
                unread.setdefault(TYPE, {})[kind] = None
        self.index = self.integer("index")
        self._label: str | None = None

    @property
    def label(self) -> str:
        if self._label is None:
            self._label = self.wording(LABEL)
        return self._label

    def fault(self, message: str) -> InputError:
        return InputError.at(f"{shown(self.node)} {message}")

    def all(self, name: str) -> Collection[Node]:
        if found := self._about.get(predicate := _property(name)):
            self.unread.pop(predicate, None)
        return found or ()

    def optional(self, name: str) -> Node | None:
        if not (found := self._about.get(predicate := _property(name))):
            return None
        self.unread.pop(predicate, None)
        if len(found) > 1:
            raise self.fault(f"has more than one ppl:{name}; keep one")
        (node,) = found
        return node

    def one(self, name: str) -> Node:
        if (node := self.optional(name)) is None:
            raise self.fault(f"needs a ppl:{name}")
        return node

    def text(self, name: str) -> str:
        if not self._about.get(_property(name)):
            return ""
        if not isinstance(node := self.optional(name), ox.Literal):
            raise self.fault(f"needs a literal as its ppl:{name}")
        return node.value

    def texts(self, name: str) -> list[str]:
        """The values of a property that may have several, sorted."""
        nodes = self.all(name)
        if len(texts := [n.value for n in nodes if isinstance(n, ox.Literal)]) < len(nodes):
            raise self.fault(f"needs literals as its ppl:{name}")
        return sorted(set(texts))

    def integer(self, name: str) -> int | None:
        text = self.text(name)
        try:
            return int(text) if text else None
        except ValueError:
            raise self.fault(f"needs an integer as its ppl:{name}, not {text[:40]!r}") from None

    def flag(self, name: str, *, default: bool = False) -> bool:
        text = self.text(name)
        if text not in ("", "true", "false", "1", "0"):
            raise self.fault(f"needs true or false as its ppl:{name}, not {text!r}")
        return text in ("true", "1") if text else default

    def choice(self, name: str, among: type[_E]) -> _E | None:
        text = self.text(name)
        try:
            return among(text) if text else None
        except ValueError:
            raise self.fault(f"needs one of {', '.join(among)} as its ppl:{name}") from None

    def required(self, name: str, among: type[_E]) -> _E:
        if (chosen := self.choice(name, among)) is None:
            raise self.fault(f"needs a ppl:{name}, one of {', '.join(among)}")
        return chosen

    def position(self) -> Position:
        line = self.integer("line")
        return Position(line) if line else NOWHERE

    def wording(self, predicate: str) -> str:
        """A label or comment: the best for the language asked for. Any others stay unread."""
        found = self.unread.pop(predicate, None)
        if not found:
            return ""
        best = next(iter(found))
        if len(found) > 1:
            # Conditions spell a variable's name, so that is the same in every language.
            lang = "" if "Variable" in self.classes else self._lang
            best = min(found, key=lambda each: preference(each, lang))
        if not isinstance(best, ox.Literal):
            self.unread[predicate] = found
            return ""
        if len(found) > 1:
            self.unread[predicate] = {node: None for node in found if node != best}
        return wording(best) if best.language else best.value

    def cross_off(self, predicate: str, nodes: Collection[Node]) -> None:
        rest = {node: None for node in self.unread.pop(predicate, ()) if node not in nodes}
        if rest:
            self.unread[predicate] = rest


class Descriptions(dict[Node, NodeDescription]):
    """A graph as descriptions of its nodes, each made when it is first looked at."""

    def __init__(self, triples: Triples, lang: str = "") -> None:
        self.triples, self._lang = triples, lang
        self.owners: dict[Node, object] = {}  # what first read each variable, and so has its IRI
        self._typed: defaultdict[Node, list[Node]] = defaultdict(list)
        self._members: defaultdict[tuple[str, Node], list[Node]] = defaultdict(list)
        membership = (f"{PPL}inProcedure", f"{PPL}from", f"{PPL}source", f"{PPL}before")
        roots = {ppl_term("Procedure"), ppl_term("Source")}
        for node, about in triples.about.items():
            for predicate in membership:
                if predicate in about:
                    for owner in about[predicate]:
                        self._members[predicate, owner].append(node)
            if TYPE in about and not roots.isdisjoint(about[TYPE]):
                for kind in roots.intersection(about[TYPE]):
                    self._typed[kind].append(node)

    def __missing__(self, node: Node) -> NodeDescription:
        if isinstance(node, ox.Literal | ox.Triple):
            raise InputError.at(f"{node} stands where an IRI or a blank node is needed")
        about = self.triples.about.get(node, {})
        description = self[node] = NodeDescription(node, about, self._lang)
        return description

    def typed(self, name: str) -> list[Node]:
        """Each `Procedure`, or each `Source`."""
        return self._typed[ppl_term(name)]

    @property
    def holders(self) -> set[Node]:
        """The nodes for which `having` finds any."""
        return {owner for _, owner in self._members}

    def having(self, name: str, owner: Node) -> list[NodeDescription]:
        """The nodes that are `inProcedure`, `from`, `before` or have as `source` this one."""
        return [self[node] for node in self._members.get((PPL + name, owner), ())]

    def in_order(self, nodes: Iterable[Node]) -> list[NodeDescription]:
        return in_order([self[node] for node in nodes])


def in_order(descriptions: list[NodeDescription]) -> list[NodeDescription]:
    """The descriptions sorted by index.

    Those with none come last, by IRI, so the order of triples does not count.
    """
    if len(descriptions) > 1:
        descriptions.sort(key=_place)
    return descriptions


def _place(each: NodeDescription) -> tuple[int, str]:
    return (each.index, "") if each.index is not None else (_LAST, local_name(each.node))


def has_gap(descriptions: list[NodeDescription]) -> bool:
    """Whether some of these, which were numbered from 0, have been deleted."""
    places = {each.index for each in descriptions if each.index is not None}
    return max(places, default=-1) >= len(places)


def minted_id(iri: str, prefix: str) -> str:
    """The id from which this IRI is minted under a prefix, or "" if someone chose the IRI."""
    if not iri.startswith(prefix):
        return ""
    rest = iri[len(prefix) :]
    text = unquote(rest) if "%" in rest else rest
    return text if escape(text) == rest else ""


class NameReader:
    """The event types, object types, agents and symbols of the sources under one base."""

    def __init__(self, graph: Descriptions, base: str) -> None:
        self.base = base
        self.read: dict[tuple[Namespace, Node], Name] = {}
        self._graph = graph

    def name(self, space: Namespace, node: Node) -> Name:
        if (name := self.read.get((space, node))) is None:
            name = self.read[space, node] = self._name(space, node)
        return name

    def optional(self, space: Namespace, node: Node | None) -> Name | None:
        return None if node is None else self.name(space, node)

    def _name(self, space: Namespace, node: Node) -> Name:
        if not local_name(node):
            raise InputError.at(f"{shown(node)} cannot be an {space.replace('-', ' ')}; use an IRI")
        label, iri, prefix = self._graph[node].label, iri_of(node), f"{self.base}{space}/"
        if iri.startswith(prefix):
            folder, _, key = iri[len(prefix) :].rpartition("/")
            # A long key is cut short in its IRI, and only the label still has all of it.
            spelled = unquote(key.replace("+", " ").replace("~", "/"))
            for candidate in (label, label.lower(), fold(label), spelled):
                name = Name(candidate, unquote(folder), label)
                if name_iri(self.base, space, name) == iri:
                    return name
        label = label or local_name(node)
        # The key is the same whichever language is shown, so that files agree on it.
        labels = self._graph.triples.objects(node, LABEL)
        key = getattr(min(labels, key=preference, default=None), "value", "") or label
        return Name(key, label=label, iri=iri)
