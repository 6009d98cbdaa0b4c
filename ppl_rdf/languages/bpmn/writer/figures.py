"""A figure of the author's diagram as an element of BPMN's diagram interchange."""

from collections.abc import Iterable

from lxml import etree

from ppl_rdf.languages.bpmn.writer.document import VENDORS, add
from ppl_rdf.languages.bpmn.writer.order import remove
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.diagrams import Bounds, Figure, FigureKind

_COLOUR = f"{{{VENDORS['color']}}}"


def add_figure(plane: Element, figure: Figure, own_id: str, subject: str) -> Element:
    """Appends a shape or edge for the element whose id is `subject`."""
    tag = "bpmndi:BPMNShape" if figure.bounds else "bpmndi:BPMNEdge"
    element = add(plane, tag, id=own_id, bpmnElement=subject)
    if figure.kind in (FigureKind.POOL, FigureKind.LANE):
        element.set("isHorizontal", str(not figure.vertical).lower())
    if figure.expanded:
        element.set("isExpanded", "true")
    place(element, figure)
    paint(element, figure)
    return element


def place(element: Element, figure: Figure) -> None:
    """Gives a shape or edge the coordinates of a figure, in place of any that it has."""
    if figure.bounds:
        _set_bounds(element, figure.bounds)
    else:
        _set_points(element, figure.points)
    label = element.find("{*}BPMNLabel")
    if figure.label:
        _set_bounds(add(element, "bpmndi:BPMNLabel") if label is None else label, figure.label)
    elif label is not None:
        etree.strip_elements(label, "{*}Bounds")


def paint(element: Element, figure: Figure) -> None:
    """Gives a shape or edge the colours of a figure, in place of any that it has."""
    for name in element.keys():  # noqa: SIM118 - an element iterates over its children
        if str(name).endswith(("}fill", "}stroke", "-color")):
            del element.attrib[name]
    for name, colour in (("background-color", figure.fill), ("border-color", figure.stroke)):
        if colour:
            element.set(_COLOUR + name, colour)
    if figure.ink:
        label = element.find("{*}BPMNLabel")
        label = add(element, "bpmndi:BPMNLabel") if label is None else label
        label.set(f"{_COLOUR}color", figure.ink)


def _set_bounds(holder: Element, bounds: Bounds) -> None:
    if (element := holder.find("{*}Bounds")) is None:
        element = add(holder, "dc:Bounds")
    element.attrib.update({side: str(number) for side, number in bounds._asdict().items()})


def _set_points(edge: Element, points: Iterable[tuple[int, int]]) -> None:
    old = edge.findall("{*}waypoint")
    for x, y in points:
        point = add(edge, "di:waypoint", x=x, y=y)
        if old:
            point.tail = edge.text
            old[0].addprevious(point)
    for each in old:
        remove(each)
