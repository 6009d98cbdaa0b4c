"""From IRIs back to the names and ids that they were minted from."""

from urllib.parse import unquote

from ppl_rdf.graph.reader.descriptions import Descriptions, iri_of, local_name, shown
from ppl_rdf.graph.triples import Node
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.iris import Namespace, escape, name_iri
from ppl_rdf.model.names import Name, fold


def minted_id(iri: str, prefix: str) -> str:
    """The id from which this IRI is minted under a prefix, or "" if someone chose the IRI."""
    if not iri.startswith(prefix):
        return ""
    rest = iri[len(prefix) :]
    text = unquote(rest) if "%" in rest else rest
    return text if escape(text) == rest else ""


class Names:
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
        return Name(label, label=label, iri=iri)
