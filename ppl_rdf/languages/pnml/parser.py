"""The places, transitions and markings of a net, as its file states them."""

from collections import defaultdict
from functools import lru_cache

from ppl_rdf.languages.xml import Element, XmlDocument, children_of
from ppl_rdf.model.diagnostics import InputError, Position
from ppl_rdf.model.names import collapse

SILENT = "$invisible$"
MAX_MARKING = 100

_ORDINARY_ARCS = ("normal", "regular")
_COLOURED = ("hlinscription", "hlinitialMarking", "condition")


class NetNode:
    """A place or a transition, with the ids of its neighbours."""

    def __init__(self, node_id: str, position: Position) -> None:
        self.id, self.position = node_id, position
        self.name, self.tokens, self.silent = "", 0, False
        self.inputs: list[str] = []
        self.outputs: list[str] = []


class StatedNet:
    """A net with its pages flattened and its references followed."""

    def __init__(self, document: XmlDocument, element: Element) -> None:
        self.document = document
        self.position = document.position(element)
        self.name = _name(element)
        self.places: dict[str, NetNode] = {}
        self.transitions: dict[str, NetNode] = {}
        self.references: dict[str, str] = {}
        parts = _parts(element)
        for place in parts["place"]:
            self._add(place, self.places)
        for transition in parts["transition"]:
            self._add(transition, self.transitions)
        for reference in (*parts["referencePlace"], *parts["referenceTransition"]):
            self.references[reference.get("id", "")] = reference.get("ref", "")
        for arc in parts["arc"]:
            self._connect(arc)
        holders = parts["finalmarkings"] or element.itersiblings("{*}finalmarkings")
        markings = (self._marking(each) for holder in holders for each in holder.iter("{*}marking"))
        self.final_markings = [marking for marking in markings if marking]

    def _refusal(self, message: str, element: Element) -> InputError:
        return InputError.at(message, self.document.position(element))

    def _add(self, element: Element, nodes: dict[str, NetNode]) -> None:
        node_id = element.get("id")
        if not node_id or node_id in self.places or node_id in self.transitions:
            fault = f"the id {node_id!r} is used twice" if node_id else "a node has no id"
            raise self._refusal(fault, element)
        node = nodes[node_id] = NetNode(node_id, self.document.position(element))
        for child in children_of(element):
            match self._annotation(child):
                case "name":
                    node.name = _content(child)
                case "initialMarking":
                    node.tokens = self._count(child, unstated=0)
                case "capacity" if _content(child) not in ("", "0"):  # PIPE's 0 is no bound
                    raise self._refusal("a place with a capacity has no flow chart", child)
                case "toolspecific":
                    node.silent = node.silent or child.get("activity") == SILENT

    def _annotation(self, element: Element) -> str:
        name = _local(element.tag)
        if name in _COLOURED:
            raise self._refusal(f"<{name}> is for coloured nets, which are not read", element)
        return name

    def _count(self, element: Element, unstated: int) -> int:
        """The number in a label. Some editors write a label that has only its graphics."""
        text = _content(element).removeprefix("Default,")  # as PIPE writes it
        if not text:
            return unstated
        if not (text.isdecimal() and len(text) < 10 and int(text) <= MAX_MARKING):
            raise self._refusal(f"{text!r} is not a number from 0 to {MAX_MARKING}", element)
        return int(text)

    def _follow(self, node_id: str) -> str:
        for _ in self.references:
            if node_id not in self.references:
                break
            node_id = self.references[node_id]
        return node_id

    def _connect(self, arc: Element) -> None:
        source, target = arc.get("source", ""), arc.get("target", "")
        if self.references:
            source, target = self._follow(source), self._follow(target)
        if source in self.places and target in self.transitions:
            tail, head = self.places[source], self.transitions[target]
        elif source in self.transitions and target in self.places:
            tail, head = self.transitions[source], self.places[target]
        else:
            message = (
                f"the arc from {source!r} to {target!r} does not join a place and a transition"
            )
            raise self._refusal(message, arc)
        weight = self._weight(arc)
        if tail.id in self.places and (weight > 1 or source in head.inputs):
            raise self._refusal("an arc that takes several tokens has no flow chart", arc)
        tail.outputs += [head.id] * weight
        head.inputs += [tail.id] * weight

    def _weight(self, arc: Element) -> int:
        weight, kind = 1, arc.get("type")
        for child in children_of(arc):
            name = self._annotation(child)
            if name == "inscription":
                weight = self._count(child, unstated=1)
            elif name in ("type", "arctype"):
                kind = child.get("value") or _content(child)
        if kind and kind.lower() not in _ORDINARY_ARCS:
            raise self._refusal(f"an arc of type {kind!r} has no flow chart", arc)
        return weight

    def _marking(self, marking: Element) -> list[str]:
        marked = []
        for place in marking.iter("{*}place"):
            place_id = self._follow(place.get("idref", ""))
            if place_id not in self.places:
                raise self._refusal(f"a final marking names {place_id!r}, which is no place", place)
            marked += [place_id] * self._count(place, unstated=1)
        return marked


def _parts(net: Element) -> defaultdict[str, list[Element]]:
    """The children of a net and of its pages, by name."""
    parts: defaultdict[str, list[Element]] = defaultdict(list, page=[net])
    for holder in parts["page"]:
        for child in children_of(holder):
            parts[_local(child.tag)].append(child)
    return parts


@lru_cache(maxsize=256)
def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def _name(element: Element) -> str:
    child = element.find("{*}name")
    return "" if child is None else _content(child)


def _content(label: Element) -> str:
    """The text of a label, which the standard has in <text> and older tools in <value>."""
    for child in children_of(label):
        if _local(child.tag) in ("text", "value"):
            return collapse(child.text or "")
    return collapse(label.text or "")
