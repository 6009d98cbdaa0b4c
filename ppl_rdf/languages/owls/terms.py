"""The terms of OWL-S, and a view of a graph in which their version and host do not matter."""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache

import pyoxigraph as ox

from ppl_rdf.graph import vocabulary
from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import RDF
from ppl_rdf.model.diagnostics import InputError

_HOME = "http://www.daml.org/services/owl-s/1.1/"
OWN = "https://w3id.org/ppl-rdf/owl-s#"  # our stand-in processes, and the language of our tests
SUFFIX = "~owl-s"  # joins the IRI of what a node was written from to the rest of its own
SWRL = "http://www.w3.org/2003/11/swrl#"
PREFIXES = vocabulary.PREFIXES | {
    "service": f"{_HOME}Service.owl#",
    "profile": f"{_HOME}Profile.owl#",
    "process": f"{_HOME}Process.owl#",
    "list": f"{_HOME}generic/ObjectList.owl#",
    "expr": f"{_HOME}generic/Expression.owl#",
}
PROCESS_CLASSES = frozenset({"AtomicProcess", "CompositeProcess", "SimpleProcess"})

_OWL_S = re.compile(
    r".*/(?:Process|Service|Profile|ObjectList|Expression)(?:DeprecatedElements)?\.owl#(.+)"
)
_OTHERS = {iri: prefix for prefix, iri in (vocabulary.PREFIXES | {"swrl": SWRL}).items()}
_SYNONYMS = {
    "toVar": "toParam",
    "theParam": "theVar",
    "ThisPerform": "TheParentPerform",
    "Unordered": "Any-Order",
    "expressionData": "expressionBody",
    "withProcess": "process",
    "AsProcess": "Perform",
    "expand": "expandsTo",
    "collapse": "collapsesTo",
    "isDescribedBy": "describedBy",
    "isPresentedBy": "presentedBy",
    "rdf:first": "first",
    "rdf:rest": "rest",
    "rdf:nil": "nil",
}


@lru_cache(maxsize=4096)
def short_name(iri: str) -> str:
    """The short name of an IRI, whatever the version of OWL-S.

    `then` for a term of OWL-S, by its name in 1.1; `swrl:builtin` and the like; else the IRI.
    """
    namespace, mark, name = iri.partition("#")
    if prefix := _OTHERS.get(namespace + mark):
        iri = f"{prefix}:{name}"
    elif ("owl-s" in iri.lower() or "owls" in iri.lower()) and (term := _OWL_S.fullmatch(iri)):
        iri = term[1]
    return _SYNONYMS.get(iri, iri)


def iri_of(node: Node | None) -> str:
    """A node's IRI, or "" if it has none."""
    return node.value if isinstance(node, ox.NamedNode) else ""


def is_ours(node: Node) -> bool:
    """Whether we wrote this node."""
    iri = iri_of(node)
    return SUFFIX in iri or iri.startswith(OWN)


def checksum_line(document: bytes) -> str:
    """The last line of a file of ours. While it fits, there is no edit to look for."""
    return f"<!-- {zlib.crc32(document):08x} -->\n"


def has_valid_checksum(data: bytes) -> bool:
    """Whether a file ends with the checksum of the rest, as it does until it is edited."""
    length = len(checksum_line(b""))
    return data[-length:] == checksum_line(data[:-length]).encode()


def holds_services(triples: Triples) -> bool:
    """Whether a graph describes a process in OWL-S."""
    classes = {each for about in triples.about.values() for each in about.get(f"{RDF}type", ())}
    return any(short_name(iri_of(each)) in PROCESS_CLASSES for each in classes)


class ServiceGraph:
    """A graph, asked by short names. It remembers what was asked, to tell what never was."""

    def __init__(self, triples: Triples) -> None:
        self.triples = triples
        self.asked: dict[Node, set[str]] = {}
        self._about: dict[Node | None, dict[str, list[Node]]] = {None: {}}

    def about(self, node: Node | None) -> dict[str, list[Node]]:
        about = self._about.get(node)
        if about is None and node is not None:
            about = self._about[node] = {}
            for predicate, objects in self.triples.about.get(node, {}).items():
                about.setdefault(short_name(predicate), []).extend(objects)
        return about or {}

    def all(self, node: Node | None, name: str) -> Sequence[Node]:
        found = self.about(node).get(name, ())
        if found and node is not None:
            self.asked.setdefault(node, set()).add(name)
        return found

    def one(self, node: Node | None, name: str) -> Node | None:
        """The value of a property that OWL-S allows only once."""
        found = self.all(node, name)
        if len(found) > 1 and len(set(found)) > 1:
            raise InputError.at(f"{self.title(node)} has more than one {name}; keep just one")
        return found[0] if found else None

    def required(self, node: Node, name: str) -> Node:
        found = self.one(node, name)
        if found is None:
            raise InputError.at(f"{self.title(node)} has no {name}; give it one")
        return found

    def text(self, node: Node | None, name: str) -> str:
        """A value as text, the least if there are several, or "" if there is none."""
        return min((str(getattr(each, "value", "")) for each in self.all(node, name)), default="")

    def classes(self, node: Node | None) -> set[str]:
        return {short_name(iri_of(each)) for each in self.about(node).get("rdf:type", ())}

    def members(self, cell: Node | None) -> Iterator[Node]:
        """The members of a list or a bag, be it OWL-S's own or RDF's."""
        seen = set()
        while cell is not None and short_name(iri_of(cell)) != "nil":
            if cell in seen:
                raise InputError.at(f"the list at {self.title(cell)} runs in a circle")
            seen.add(cell)
            yield self.required(cell, "first")
            cell = self.one(cell, "rest")

    def title(self, node: Node | None) -> str:
        """How a message names a node."""
        kind = local_name(min(self.classes(node), default="node"))
        return f"the {kind} <{iri}>" if (iri := iri_of(node)) else f"a nameless {kind}"
