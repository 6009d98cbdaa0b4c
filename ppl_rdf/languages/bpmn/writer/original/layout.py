"""Mending the original's diagram after a merge. What no edit touches stays where it is."""

from collections import defaultdict
from collections.abc import Iterator

from lxml import etree

from ppl_rdf.drawing.layout.geometry import Box, Point
from ppl_rdf.drawing.layout.lines import route
from ppl_rdf.languages.bpmn.reader.diagram import diagram_text
from ppl_rdf.languages.bpmn.vocabulary import ACTIVITIES, EVENTS, GATEWAYS, referred_id
from ppl_rdf.languages.bpmn.writer.figures import add_figure, paint, place
from ppl_rdf.languages.bpmn.writer.order import indent, insert
from ppl_rdf.languages.bpmn.writer.original.merge import Merge
from ppl_rdf.languages.xml import Element, local_name
from ppl_rdf.model.diagrams import Bounds, Diagram, Figure, FigureKind
from ppl_rdf.model.names import unused
from ppl_rdf.model.sources import Source

_SIZES = {
    **dict.fromkeys(ACTIVITIES, (100, 80)),
    **dict.fromkeys(EVENTS, (36, 36)),
    **dict.fromkeys(GATEWAYS, (50, 50)),
    "dataObjectReference": (36, 50),
    "dataStoreReference": (50, 50),
}
_LINES = ("sequenceFlow", "messageFlow", "association")
_DATA_LINES = ("dataInputAssociation", "dataOutputAssociation")
_GAP = 40


def mend_layout(merge: Merge, before: Source, after: Source) -> list[str]:
    """Follows edits of the stored diagram, and draws what is new. Returns what found no place."""
    if before.diagram is None or after.diagram is None:
        return []
    is_redrawn = before.diagram.text != after.diagram.text
    if not (is_redrawn or merge.added or merge.moved):
        return []
    layout = _Layout(merge)
    if is_redrawn:
        old = _figures(before.diagram)
        for name, figure in _figures(after.diagram).items():
            if figure != old.get(name) and name in layout.elements:
                layout.redraw(figure, old.get(name))
    layout.draw_changes()
    wanted = (e for e in merge.added if local_name(e) in (*_SIZES, "lane", "participant"))
    return [e.get("name") or e.get("id", "") for e in wanted if e.get("id") not in layout.figures]


def _figures(diagram: Diagram) -> dict[str, Figure]:
    return {each.id: each for plane in diagram.planes[::-1] for each in plane.figures[::-1]}


class _Layout:
    def __init__(self, merge: Merge) -> None:
        self.merge, self.original = merge, merge.original
        root = self.original.root
        self.figures = _figures(Diagram(diagram_text(etree.tostring(root))))
        drawn = reversed(list(root.iter("{*}BPMNShape", "{*}BPMNEdge")))
        self.elements = {referred_id(each.get("bpmnElement", "")): each for each in drawn}
        self.lines = {line: _ends(line) for line in self.original.all(*_LINES, *_DATA_LINES)}
        self.neighbours: defaultdict[str, list[str]] = defaultdict(list)
        for source, target in self.lines.values():
            self.neighbours[target].insert(0, source)
            self.neighbours[source].append(target)

    def box(self, name: str) -> Box | None:
        bounds = self.figures[name].bounds if name in self.figures else None
        return Box(*bounds) if bounds else None

    def redraw(self, figure: Figure, old: Figure | None) -> None:
        element = self.elements[figure.id]
        place(element, figure)
        if not old or (old.fill, old.stroke, old.ink) != (figure.fill, figure.stroke, figure.ink):
            paint(element, figure)
        self.figures[figure.id] = figure

    def draw(self, figure: Figure, beside: str) -> None:
        """Moves a figure, or adds it to the plane of another."""
        if figure.id in self.elements:
            self.redraw(figure, figure)
            return
        plane = next(self.elements[beside].iterancestors())
        own_id = unused(f"{figure.id}_di", self.original.by_id)
        self.elements[figure.id] = insert(plane, add_figure(plane, figure, own_id, figure.id))
        indent(self.elements[figure.id])
        self.figures[figure.id] = figure

    def draw_changes(self) -> None:
        changed = dict.fromkeys([*self.merge.added, *self.merge.moved])
        waiting = [each for each in changed if local_name(each) in _SIZES]
        shifted: set[str] = set()
        while placed := [each for each in waiting if self.settle(each, shifted)]:
            waiting = [each for each in waiting if each not in placed]
        for line, ends in self.lines.items():
            start, end = map(self.box, ends)
            name = line.get("id", "")
            if name and start and end and (line in changed or not shifted.isdisjoint(ends)):
                figure = self.figures.get(name, Figure(FigureKind.FLOW, name))
                self.draw(figure._replace(points=tuple(route(start, end)), label=None), ends[0])

    def settle(self, node: Element, shifted: set[str]) -> bool:
        """Puts a step beside its neighbours and in its lane, if one of those is drawn."""
        name, host = node.get("id", ""), referred_id(node.get("attachedToRef", ""))
        anchor = next(filter(self.box, [host] if host else [name, *self.neighbours[name]]), "")
        if not (near := self.box(anchor)):
            return False
        width, height = old[2:] if (old := self.box(name)) else _SIZES[local_name(node)]
        if host:
            box = Box(near.right - width, near.bottom - height // 2, width, height)
        else:
            box = self.free_place(node, old or self.beside(name, near, width, height), anchor)
        if box != old:
            figure = self.figures.get(name, Figure(FigureKind.NODE, name))
            self.draw(figure._replace(bounds=Bounds(*box), label=None), anchor)
            shifted.add(name)
            if old:
                shifted.update(self.carry_events(name, Point(box.x - old.x, box.y - old.y)))
        return True

    def carry_events(self, host: str, by: Point) -> Iterator[str]:
        """Moves the boundary events of a step with it, and yields their ids."""
        for event in self.original.all("boundaryEvent"):
            name = event.get("id", "")
            if referred_id(event.get("attachedToRef", "")) == host and (box := self.box(name)):
                moved = Bounds(*box.moved(by))
                self.draw(self.figures[name]._replace(bounds=moved, label=None), host)
                yield name

    def beside(self, name: str, near: Box, width: int, height: int) -> Box:
        """Half way between a step's neighbours, or to the right of the only one."""
        boxes = list(filter(None, map(self.box, self.neighbours[name])))
        x = sum(each.centre.x for each in boxes) // len(boxes) - width // 2
        x = x if len(boxes) > 1 else near.right + _GAP
        return Box(x, near.centre.y - height // 2, width, height)

    def free_place(self, node: Element, box: Box, anchor: str) -> Box:
        """The nearest place, at or below a box and in the step's lane, that no other step has."""
        name = node.get("id", "")
        for lane in self.original.all("lane"):
            members = (each.text for each in lane.iterchildren("{*}flowNodeRef"))
            area = self.box(lane.get("id", "")) if name in members else None
            if area and not Bounds(*area).holds_centre(Bounds(*box)):
                if self.figures[lane.get("id", "")].vertical:
                    box = box._replace(x=area.centre.x - box.width // 2)
                else:
                    box = box._replace(y=area.centre.y - box.height // 2)
        if box == self.box(name):
            return box
        plane = self.elements[anchor].getparent()
        others = [
            Box(*figure.bounds)
            for figure in self.figures.values()
            if figure.bounds and figure.kind is FigureKind.NODE and not figure.expanded
            if figure.id != name and self.elements[figure.id].getparent() is plane
        ]
        while obstacle := next((each for each in others if each.overlaps(box)), None):
            box = box._replace(y=obstacle.bottom + _GAP // 2)
        return box


def _ends(line: Element) -> tuple[str, str]:
    if local_name(line) in _LINES:
        return referred_id(line.get("sourceRef", "")), referred_id(line.get("targetRef", ""))
    step = next(line.iterancestors()).get("id", "")
    if local_name(line) == "dataInputAssociation":
        return referred_id(line.findtext("{*}sourceRef") or ""), step
    return step, referred_id(line.findtext("{*}targetRef") or "")
