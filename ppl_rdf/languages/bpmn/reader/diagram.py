"""Reading BPMN's diagram interchange (BPMN 2.0.2, chapter 12) as the text of a `Diagram`.

Only coordinates, colours, ids and the visible words are taken, so the text holds no secret.
"""

import re
from collections.abc import Iterator
from functools import cached_property, partial

from ppl_rdf.languages.bpmn.reader.definitions import Definitions, is_true, label_of, text_of
from ppl_rdf.languages.bpmn.reader.privacy import visible_text
from ppl_rdf.languages.bpmn.vocabulary import NODES, SCOPES, look_up, referred_id
from ppl_rdf.languages.xml import Element, local_name, parse_xml
from ppl_rdf.model.diagrams import Diagram, FigureKind, coordinates, word

_SHAPES = {
    **dict.fromkeys(NODES, FigureKind.NODE),
    "participant": FigureKind.POOL,
    "lane": FigureKind.LANE,
    "textAnnotation": FigureKind.NOTE,
    "group": FigureKind.GROUP,
    **dict.fromkeys(("dataObject", "dataObjectReference"), FigureKind.DATA),
    **dict.fromkeys(("dataStore", "dataStoreReference"), FigureKind.STORE),
    "dataInput": FigureKind.INPUT,
    "dataOutput": FigureKind.OUTPUT,
    "message": FigureKind.ENVELOPE,
    **dict.fromkeys(("conversation", "subConversation", "callConversation"), FigureKind.OTHER),
    **dict.fromkeys(("choreographyTask", "subChoreography", "callChoreography"), FigureKind.OTHER),
}
_EDGES = {
    "sequenceFlow": FigureKind.FLOW,
    "messageFlow": FigureKind.MESSAGE,
    **dict.fromkeys(("association", "conversationLink"), FigureKind.ASSOCIATION),
    **dict.fromkeys(("dataInputAssociation", "dataOutputAssociation"), FigureKind.ASSOCIATION),
}
_DATA = (FigureKind.DATA, FigureKind.STORE, FigureKind.INPUT, FigureKind.OUTPUT)
_MODELLED = (FigureKind.NODE, FigureKind.FLOW, FigureKind.MESSAGE)
_FLAGGED = (
    *(*SCOPES, "callActivity", "exclusiveGateway", "participant", "lane", "messageFlow"),
    *(tag for tag, kind in _SHAPES.items() if kind in _DATA),
)
# "BPMN in Color", and the older words of bpmn.io.
_PAINTS = {
    **dict.fromkeys(("background-color", "fill"), "fill"),
    **dict.fromkeys(("border-color", "stroke"), "stroke"),
    "color": "ink",
}
_UNPAINTED = {"fill": "#ffffff", "stroke": "#000000", "ink": "#000000"}
_HEX = re.compile(r"#([0-9a-f]{6}|[0-9a-f]{3})")
_RGB = re.compile(r"rgba?\(\s*(\d{1,3})\s*,\s*(\d{1,3})\s*,\s*(\d{1,3})\s*[,)]", re.ASCII)
_NAMED_COLOURS = {
    **{"red": "#ff0000", "green": "#008000", "blue": "#0000ff", "yellow": "#ffff00"},
    **{"orange": "#ffa500", "purple": "#800080", "gray": "#808080", "grey": "#808080"},
}


def read_diagram(definitions: Definitions) -> Diagram | None:
    """The diagram of a file, if it has one. Until it is wanted it keeps the bytes, not the tree."""
    root, file = definitions.root, definitions.file
    if next(root.iterchildren("{*}BPMNDiagram"), None) is None:
        return None
    if file.wants_diagram and not definitions.is_rearranged:
        return Diagram(_text_of_tree(root))
    return Diagram(partial(diagram_text, file.data))


def diagram_text(data: bytes) -> str:
    """The stored text of a file's diagram, which is empty if it has none."""
    return _text_of_tree(parse_xml(data).root)


def _text_of_tree(root: Element) -> str:
    """The records of all planes. A figure that has no element, or no valid place, is left out."""
    return "; ".join(filter(None, _DiagramReader(root).records()))


class _DiagramReader:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.prefix = root.tag.removesuffix(local_name(root))
        self.by_id: dict[str, Element] = {}
        for element in root.iter(*[self.prefix + tag for tag in (*_SHAPES, *_EDGES)]):
            self.by_id.setdefault(element.get("id", ""), element)
        self.by_id.pop("", None)

    @cached_property
    def categories(self) -> dict[str, str]:
        values = self.root.iter(f"{self.prefix}categoryValue")
        return {each.get("id", ""): each.get("value", "") for each in values}

    def records(self) -> Iterator[str]:
        cut = len(self.prefix)
        for plane in self.root.iterfind("{*}BPMNDiagram/{*}BPMNPlane"):
            yield f"plane {word(referred_id(plane.get('bpmnElement', '')))}"
            for tag, kinds in (("{*}BPMNShape", _SHAPES), ("{*}BPMNEdge", _EDGES)):
                for figure in plane.iterchildren(tag):
                    element = look_up(self.by_id, figure.get("bpmnElement"))
                    if element is not None and (kind := kinds.get(element.tag[cut:])):
                        yield self.record(figure, element, kind, is_shape=kinds is _SHAPES)

    def record(self, figure: Element, element: Element, kind: FigureKind, *, is_shape: bool) -> str:
        place, points, words = "", list[str](), _paints(figure)
        for child in figure:
            tag = child.tag
            if tag.endswith("waypoint"):
                points += child.get("x", ""), child.get("y", "")
            elif tag.endswith("Bounds"):
                place = _bounds(child)
            elif tag.endswith("BPMNLabel"):
                words += _paints(child)
                if len(child) and (label := _bounds(child[-1])):
                    words.append(f"label={label}")
        if not is_shape:
            place = coordinates(points) if len(points) > 2 else ""
        if element.tag.endswith(_FLAGGED):
            words += self.flags(figure, element, kind)
        if kind not in _MODELLED:
            words += self.settings(element, kind)
        return " ".join([kind, word(element.get("id", "")), place, *words]) if place else ""

    def flags(self, figure: Element, element: Element, kind: FigureKind) -> Iterator[str]:
        tag = local_name(element)
        if (tag in SCOPES or tag == "callActivity") and is_true(figure.get("isExpanded")):
            yield "expanded"
        elif tag == "exclusiveGateway" and not is_true(figure.get("isMarkerVisible")):
            yield "unmarked"
        elif kind in (FigureKind.POOL, FigureKind.LANE):
            if not is_true(figure.get("isHorizontal") or "true"):
                yield "vertical"
            if element.find(f"{self.prefix}participantMultiplicity") is not None:
                yield "several"
        elif kind is FigureKind.MESSAGE and element.get("messageRef"):
            yield "envelope"
        elif kind in _DATA and is_true(self.referred(element).get("isCollection")):
            yield "several"

    def referred(self, element: Element) -> Element:
        data = look_up(self.by_id, element.get("dataObjectRef") or element.get("dataStoreRef"))
        return element if data is None else data

    def datum(self, element: Element) -> tuple[str, list[str]]:
        """The label of data, with its state, and the name of its parameter."""
        data = self.referred(element)
        text = label_of(element) or label_of(data)
        name = label_of(data) or text or data.get("id", "")
        for state in element.iterchildren(f"{self.prefix}dataState"):
            text += f" [{label_of(state)}]" if label_of(state) not in text else ""
        return text, [name]

    def settings(self, element: Element, kind: FigureKind) -> Iterator[str]:
        tag, text, refers = local_name(element), "", []
        if kind in (FigureKind.POOL, FigureKind.LANE):
            text, refers = label_of(element), [referred_id(element.get("processRef", ""))]
        elif kind is FigureKind.NOTE:
            parts = element.iterchildren(f"{self.prefix}text")
            text = "\n".join(visible_text(text_of(part)) for part in parts)
        elif kind is FigureKind.GROUP:
            text = look_up(self.categories, element.get("categoryValueRef")) or ""
        elif kind in _DATA:
            text, refers = self.datum(element)
        elif kind is FigureKind.ASSOCIATION:
            refers, arrows = self.association(element, tag)
            if arrows:
                yield f"arrows={arrows}"
        else:
            text = label_of(element)
        if text:
            yield f"text={word(text)}"
        if any(refers):
            yield f"of={','.join(map(word, refers))}"

    def association(self, element: Element, tag: str) -> tuple[list[str], int]:
        """The ids at its ends, and how many of those have an arrow."""
        if not tag.startswith("data"):
            ends = [referred_id(element.get(end, "")) for end in ("sourceRef", "targetRef")]
            return ends, {"One": 1, "Both": 2}.get(element.get("associationDirection", ""), 0)
        step = next(element.iterancestors()).get("id", "")
        is_input = tag == "dataInputAssociation"
        data = element.findtext(self.prefix + ("sourceRef" if is_input else "targetRef")) or ""
        data = referred_id(data) if referred_id(data) in self.by_id else ""
        return [data, step] if is_input else [step, data], 1


def _bounds(element: Element) -> str:
    get = element.get
    place = coordinates((get("x", ""), get("y", ""), get("width", ""), get("height", "")))
    return "" if "-" in place and "-" in place.split(",", 2)[-1] else place


def _paints(element: Element) -> list[str]:
    """The colours of a figure or label. Black on white is no choice, and follows the theme."""
    found = {}
    for name in element.keys():  # noqa: SIM118 - an element iterates over its children
        if name[0] == "{" and (paint := _PAINTS.get(str(name).rpartition("}")[2])):
            found[paint] = _colour(element.get(name, ""))
    if not found:
        return []
    return [f"{key}={held}" for key, held in found.items() if held not in ("", _UNPAINTED[key])]


def _colour(text: str) -> str:
    text = text.strip().lower()
    if found := _HEX.fullmatch(text):
        return text if len(text) == 7 else "#" + "".join(2 * digit for digit in found[1])
    if found := _RGB.match(text):
        return "#" + "".join(f"{min(int(part), 255):02x}" for part in found.groups())
    return _NAMED_COLOURS.get(text, "")
