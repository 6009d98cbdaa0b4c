"""Reading BPMN's diagram interchange (BPMN 2.0.2, chapter 12) as the text of a `Diagram`.

Only coordinates, colours, ids and the visible words are taken, so the text holds no secret.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.languages.bpmn.reader.definitions import is_true, label_of, tags_under, text_of
from ppl_rdf.languages.bpmn.reader.privacy import visible_text
from ppl_rdf.languages.bpmn.vocabulary import NODES, SCOPES, look_up, referred_id
from ppl_rdf.languages.xml import Element, children_of, local_name, parse_xml
from ppl_rdf.model.diagrams import FigureKind, coordinate, word

_SHAPES = {
    **dict.fromkeys(NODES, FigureKind.NODE),
    "participant": FigureKind.POOL,
    "process": FigureKind.POOL,  # as Bonita draws one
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
_DRAWN = frozenset({*_SHAPES, *_EDGES})
_MODELLED = frozenset({FigureKind.NODE, FigureKind.FLOW, FigureKind.MESSAGE})
_FLAGGED = {
    *(*SCOPES, "callActivity", "exclusiveGateway", "participant", "lane", "messageFlow"),
    "process",
    *(tag for tag, kind in _SHAPES.items() if kind in _DATA),
}
# "BPMN in Color", and the older words of bpmn.io.
_PAINTS = {
    **dict.fromkeys(("background-color", "fill"), "fill"),
    **dict.fromkeys(("border-color", "stroke"), "stroke"),
    "color": "ink",
}
_UNPAINTING = frozenset(
    {"id", "bpmnElement", "labelStyle", "sourceElement", "targetElement"}
    | {"isExpanded", "isHorizontal", "isMarkerVisible"}
)
_UNPAINTED = {"fill": "#ffffff", "stroke": "#000000", "ink": "#000000"}
_HEX = lazy_pattern(r"#([0-9a-f]{6}|[0-9a-f]{3})")
_RGB = lazy_pattern(r"rgba?\(\s*(\d{1,3})\s*,\s*(\d{1,3})\s*,\s*(\d{1,3})\s*[,)]", re.ASCII)
_NAMED_COLOURS = {
    **{"red": "#ff0000", "green": "#008000", "blue": "#0000ff", "yellow": "#ffff00"},
    **{"orange": "#ffa500", "purple": "#800080", "gray": "#808080", "grey": "#808080"},
}


def diagram_text(file: Element | bytes) -> str:
    """The stored text of the diagram in a file or under its root, which is empty if it has none.

    A figure that has no element, or no valid place, is left out.
    """
    root = parse_xml(file, blanks=False).root if isinstance(file, bytes) else file
    return "; ".join(_DiagramReader(root).records())


class _DiagramReader:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.prefix = root.tag.removesuffix(local_name(root))
        self.tags = tags = tags_under(self.prefix)
        self.by_id: dict[str, Element] = {}
        self.planes: list[Element] = []
        for top in children_of(root):
            if tags[top.tag] not in ("", "BPMNDiagram"):
                for element in top.iter():
                    if tags[element.tag] in _DRAWN:
                        self.by_id.setdefault(element.get("id", ""), element)
            elif local_name(top) == "BPMNDiagram":
                self.planes += top.iterchildren("{*}BPMNPlane")
        self.by_id.pop("", None)

    @cached_property
    def categories(self) -> dict[str, str]:
        values = self.root.iter(f"{self.prefix}categoryValue")
        return {each.get("id", ""): each.get("value", "") for each in values}

    def records(self) -> list[str]:
        records, by_id, tags = [], self.by_id, self.tags
        for plane in self.planes:
            records.append(f"plane {word(referred_id(plane.get('bpmnElement', '')))}")
            for figures, kinds in (("{*}BPMNShape", _SHAPES), ("{*}BPMNEdge", _EDGES)):
                for figure in plane.iterchildren(figures):
                    name = figure.get("bpmnElement", "")
                    if (element := by_id.get(name)) is None:
                        element = by_id.get(name := referred_id(name))
                    if element is None or not (kind := kinds.get(tag := tags[element.tag])):
                        continue
                    if drawing := _drawing(figure, is_shape=kinds is _SHAPES):
                        words = [kind, word(name), drawing]
                        if tag in _FLAGGED:
                            words += self.flags(figure, element, kind)
                        if kind not in _MODELLED:
                            words += self.settings(element, kind)
                        records.append(" ".join(words))
        return records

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


def _drawing(figure: Element, *, is_shape: bool) -> str:
    """The words for a figure's place, colours and label, or "" if it has no valid place."""
    places: list[str] = []
    words = "" if _UNPAINTING.issuperset(figure.keys()) else _paints(figure)
    for child in children_of(figure):
        x = child.get("x")
        if x is not None and is_shape:
            places.append(_bounds(child, x))
        elif x is not None:
            places += coordinate(x), coordinate(child.get("y", ""))
        elif child.tag.endswith("BPMNLabel"):
            if not _UNPAINTING.issuperset(child.keys()):
                words += _paints(child)
            if len(child) and (label := _bounds(box := child[-1], box.get("x", ""))):
                words += f" label={label}"
        elif child.tag.endswith("waypoint"):
            return ""
    if not places or "" in places:
        return ""
    if is_shape:
        return places[-1] + words
    return ",".join(places) + words if len(places) > 2 else ""


def _bounds(box: Element, x: str) -> str:
    x, y = coordinate(x), coordinate(box.get("y", ""))
    width, height = coordinate(box.get("width", "")), coordinate(box.get("height", ""))
    is_valid = x and y and width and height and width[0] != "-" and height[0] != "-"
    return f"{x},{y},{width},{height}" if is_valid else ""


def _paints(element: Element) -> str:
    """The colours of a figure or label. Black on white is no choice, and follows the theme."""
    found = {}
    for name in element.keys():  # noqa: SIM118 - an element iterates over its children
        if name[0] == "{" and (paint := _PAINTS.get(str(name).rpartition("}")[2])):
            found[paint] = _colour(element.get(name, ""))
    chosen = [f" {key}={held}" for key, held in found.items() if held not in ("", _UNPAINTED[key])]
    return "".join(chosen)


@lru_cache(maxsize=256)
def _colour(text: str) -> str:
    text = text.strip().lower()
    if found := _HEX.fullmatch(text):
        return text if len(text) == 7 else "#" + "".join(2 * digit for digit in found[1])
    if found := _RGB.match(text):
        return "#" + "".join(f"{min(int(part), 255):02x}" for part in found.groups())
    return _NAMED_COLOURS.get(text, "")
