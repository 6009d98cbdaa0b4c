"""Writing our own layout, in BPMN's diagram interchange."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf.drawing.layout.figures import Captions
from ppl_rdf.drawing.layout.geometry import Box, Point, Text
from ppl_rdf.drawing.layout.placement import Band, Layout, lay_out
from ppl_rdf.drawing.layout.pools import leaves_downward, pool_order, stack
from ppl_rdf.languages.bpmn.vocabulary import SCOPES
from ppl_rdf.languages.bpmn.writer.document import BpmnDocument, add
from ppl_rdf.languages.bpmn.writer.elements import Pool
from ppl_rdf.languages.bpmn.writer.lanes import Lane
from ppl_rdf.languages.bpmn.writer.processes import ProcessWriter
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.sources import MessageFlow
from ppl_rdf.model.steps import Gateway, Handler, Mode, Scope, Task
from ppl_rdf.model.terms import Direction

_LEFT, _TOP = 160, 80
_HEADING = 30  # the strip that names a pool or lane
_LEAST_POOL = 400


def add_diagram(
    document: BpmnDocument, subject: str, pools: Sequence[Pool], messages: Mapping[MessageFlow, str]
) -> None:
    """Draws the collaboration or lone process whose id is `subject`."""
    named = {pool.process.procedure.id: pool for pool in pools}
    order = {name: index for index, name in enumerate(pool_order([*named], [*messages]))}
    downward = [
        end
        for message in messages
        for end, other in ((message.sender, message.receiver), (message.receiver, message.sender))
        if leaves_downward(order, end, other)
    ]
    layouts = {
        name: _lay_out(named[name], {end.step for end in downward if end.procedure == name})
        for name in order
    }
    tops, routes = stack(layouts, list(messages), _LEFT, _TOP)
    diagram = add(document.root, "bpmndi:BPMNDiagram", id=document.ids.new("diagram"))
    plane = add(diagram, "bpmndi:BPMNPlane", id=document.ids.new("plane"), bpmnElement=subject)
    widest = max([_LEFT + _LEAST_POOL, *(layout.box.right for layout in layouts.values())])
    widest = max([widest, *(point.x + _HEADING for route in routes for point in route.points)])
    for name, layout in layouts.items():
        right = widest if messages else max(layout.box.right, _LEFT + _LEAST_POOL)
        _Plane(document, plane, Point(0, tops[name])).pool(named[name], layout, right)
    for route in routes:
        _Plane(document, plane, Point(0, 0)).edge(
            messages[route.message], route.points, route.label
        )


def _banded(pool: Pool) -> list[Lane]:
    """The lanes that have a band: the innermost, and those with steps of their own."""
    used = {step.lane for step in pool.process.chart.children[""]}
    lanes = (lane for root in pool.lanes for lane in root.walk())
    return [lane for lane in lanes if not lane.inner or lane.name in used]


def _lay_out(pool: Pool, raised: set[str]) -> Layout:
    steps = [step for step in pool.process.chart.children[""] if not isinstance(step, Handler)]
    lanes = [lane.name for lane in _banded(pool)]
    laneless = [None] if lanes and any(step.lane is None for step in steps) else []
    depth = bool(pool.id) + max((lane.depth for lane in pool.lanes), default=0)
    captions = Captions(lambda step: step.label, lambda arc: arc.label, raised=raised)
    corner = Point(_LEFT + _HEADING * depth, 0)
    return lay_out(pool.process.procedure, captions, [*lanes, *laneless], corner)


class _Plane(NamedTuple):
    document: BpmnDocument
    element: Element
    offset: Point

    def pool(self, pool: Pool, layout: Layout, right: int) -> None:
        process = pool.process
        if pool.id:
            self.shape(
                pool.id, Box(_LEFT, 0, right - _LEFT, layout.box.height), isHorizontal="true"
            )
        bands = dict(zip(_banded(pool), layout.bands, strict=False))
        self.lanes(process, pool.lanes, bands, _LEFT + _HEADING, right)
        for step_id, box in layout.shapes.items():
            step, marks = process.chart[step_id], {}
            if isinstance(step, Scope) or step.kind in SCOPES:
                marks["isExpanded"] = str(isinstance(step, Scope)).lower()
            elif isinstance(step, Gateway) and step.mode is Mode.EXCLUSIVE:
                marks["isMarkerVisible"] = "true"
            label = None if isinstance(step, Task | Scope) else layout.labels.get(step_id)
            self.shape(process.step_ids[step_id], box, label, **marks)
        for route in layout.routes:
            self.edge(process.arc_ids[id(route.arc)], route.points, route.label)
        for datum in layout.data:
            reference, association = process.datum_ids[datum.step, datum.argument]
            self.shape(reference, datum.box, datum.label)
            writes = datum.argument.direction is Direction.OUT
            self.edge(association, datum.line[::-1] if writes else datum.line, None)

    def lanes(
        self,
        process: ProcessWriter,
        lanes: Sequence[Lane],
        bands: Mapping[Lane, Band],
        left: int,
        right: int,
    ) -> None:
        for lane in lanes:
            own = [bands[each] for each in lane.walk() if each in bands]
            box = Box.between(Point(left, own[0].top), Point(right, own[-1].bottom))
            self.shape(process.lane_ids[lane], box, isHorizontal="true")
            self.lanes(process, lane.inner, bands, left + _HEADING, right)

    def shape(self, subject: str, box: Box, label: Text | None = None, /, **marks: str) -> None:
        shape = self.figure("bpmndi:BPMNShape", subject, **marks)
        add(shape, "dc:Bounds", **box.moved(self.offset)._asdict())
        self.label(shape, label)

    def edge(self, subject: str, points: Iterable[Point], label: Text | None) -> None:
        edge = self.figure("bpmndi:BPMNEdge", subject)
        for x, y in points:
            add(edge, "di:waypoint", x=x + self.offset.x, y=y + self.offset.y)
        self.label(edge, label)

    def figure(self, tag: str, subject: str, /, **marks: str) -> Element:
        new_id = self.document.ids.new(f"{subject}_di")
        return add(self.element, tag, id=new_id, bpmnElement=subject, **marks)

    def label(self, owner: Element, label: Text | None) -> None:
        if label and label.lines:
            add(
                add(owner, "bpmndi:BPMNLabel"),
                "dc:Bounds",
                **label.box.moved(self.offset)._asdict(),
            )
