"""Laying a procedure out from left to right, in lanes, with arcs that pass through no step."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from ppl_rdf.drawing.figures import Captions, Datum, Figure, plain_figure
from ppl_rdf.drawing.geometry import Box, Point, Text, text_width, wrap
from ppl_rdf.drawing.grid import Edge, Row, arrange
from ppl_rdf.drawing.turns import Side, Turn, Turns
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Event, Gateway, Handler, Scope, Step

_GAP = 36  # between columns
_ROW_GAP = 22
_MARGIN = 20
_SLOT = 12  # between upright pieces of arcs
_LEAST_LANE = 70


class Route(NamedTuple):
    arc: Arc
    points: tuple[Point, ...]
    label: Text | None


class Band(NamedTuple):
    """The height that a lane takes. The steps that have no lane are in that of None."""

    lane: Name | None
    top: int
    bottom: int


@dataclass
class Layout:
    """Where everything is, in pixels. Shapes and labels are by step id, scopes before contents."""

    box: Box
    bands: list[Band] = field(default_factory=list)
    shapes: dict[str, Box] = field(default_factory=dict)
    labels: dict[str, Text] = field(default_factory=dict)
    details: dict[str, Text] = field(default_factory=dict)
    routes: list[Route] = field(default_factory=list)
    data: list[Datum] = field(default_factory=list)


def lay_out(
    procedure: Procedure, captions: Captions, lanes: Sequence[Name | None], corner: Point
) -> Layout:
    """Lays out a procedure, with a band for each of `lanes`, which must hold those of its steps.

    Links between events are not routed, and nor are arcs that leave an end.
    """
    area = _Area(procedure, captions, "", lanes)
    layout = Layout(Box(*corner, area.width, area.height))
    area.draw(layout, corner)
    limits = area.sheets[0].limits if len(lanes) > 1 else [0, area.height]
    for index, lane in enumerate(lanes):
        layout.bands.append(Band(lane, corner.y + limits[index], corner.y + limits[index + 1]))
    return layout


class _Area:
    """The inside of a scope: its unconnected parts one under another, or all across the lanes."""

    def __init__(
        self, procedure: Procedure, captions: Captions, scope: str, lanes: Sequence[Name | None]
    ) -> None:
        self.procedure, self.captions = procedure, captions
        self.insides: dict[str, _Area] = {}
        chart = procedure.chart
        steps: list[Step] = [
            step for step in chart.children[scope] if not isinstance(step, Handler)
        ]
        edges = [
            Edge(arc, step.id, arc.target)
            for step in steps
            for source in (step, *self.handlers(step))
            for arc in chart.outgoing[source.id]
            if arc.kind != "link" and not isinstance(chart[arc.target], Handler)
        ]
        parameters = {parameter.name: parameter for parameter in procedure.parameters}
        self.figures = {step.id: self.figure(step) for step in steps}
        for figure in self.figures.values():
            figure.show_data(parameters)
        bands = {s.id: lanes.index(s.lane) if len(lanes) > 1 else 0 for s in steps}
        parts = [(steps, edges)] if len(lanes) > 1 else _connected(steps, edges)
        self.sheets = [_Sheet(self, part, ties, bands, len(lanes) or 1) for part, ties in parts]
        self.width = max((sheet.width for sheet in self.sheets), default=_LEAST_LANE)
        self.tops = [0, *accumulate(sheet.limits[-1] - _MARGIN for sheet in self.sheets)]
        self.height = self.tops[-1] + _MARGIN if self.sheets else _LEAST_LANE

    def handlers(self, step: Step) -> list[Handler]:
        return [h for h in self.procedure.chart.handlers.get(step.id, ()) if isinstance(h, Handler)]

    def figure(self, step: Step) -> Figure:
        handlers = self.handlers(step)
        if isinstance(step, Scope):
            inside = self.insides[step.id] = _Area(self.procedure, self.captions, step.id, ())
            caption = self.captions.step(step)
            width = max(inside.width, min(text_width(caption) + 30, 260), 120)
            title = wrap(caption, width - 24, 3)
            top = (inside.sheets[0].axis if inside.sheets else _MARGIN) + title.box.height
            height = inside.height + title.box.height + (10 if handlers or step.repeat else 0)
            figure = Figure(step, Box(-width // 2, -top, width, height))
            figure.labels[step.id] = title.moved(Point(-width // 2 + 12, 8 - top))
        else:
            figure = plain_figure(step, self.captions)
        if handlers:
            figure.attach(handlers, self.captions)
        return figure

    def draw(self, layout: Layout, corner: Point) -> None:
        for sheet, top in zip(self.sheets, self.tops, strict=False):
            sheet.draw(layout, Point(corner.x, corner.y + top))


def _connected(steps: list[Step], edges: list[Edge]) -> list[tuple[list[Step], list[Edge]]]:
    """The connected parts, with single steps last."""
    neighbours = defaultdict(list)
    for edge in edges:
        neighbours[edge.source].append(edge.target)
        neighbours[edge.target].append(edge.source)
    part_of: dict[str, str] = {}
    parts: defaultdict[str, tuple[list[Step], list[Edge]]] = defaultdict(lambda: ([], []))
    for step in steps:
        pending = [step.id]
        while pending:
            if (reached := pending.pop()) not in part_of:
                part_of[reached] = step.id
                pending += neighbours[reached]
        parts[part_of[step.id]][0].append(step)
    for edge in edges:
        parts[part_of[edge.source]][1].append(edge)
    return sorted(parts.values(), key=lambda part: not part[1])


class _Sheet:
    """One grid in pixels. A gap holds arcs that turn out, then labels, then arcs turning in."""

    def __init__(
        self,
        area: _Area,
        steps: list[Step],
        edges: list[Edge],
        bands: Mapping[str, int],
        lanes: int,
    ) -> None:
        self.area = area
        self.figures = {step.id: area.figures[step.id] for step in steps}
        self.grid = arrange(steps, edges, bands)
        # An arc that leaves an end is not drawn, but keeps what follows to the right of that end.
        self.edges = edges = [e for e in edges if not isinstance(self.figures[e.source].step, End)]
        self.turns = Turns(self.grid, edges, self.allows)
        captions = area.captions
        self.labels = {edge: captions.label(captions.arc(edge.arc)) for edge in edges}
        for figure in self.figures.values():
            if isinstance(figure.step, Gateway | Event):
                figure.label_outside(captions, self.turns.sides[figure.step.id])
        self.extents = {step: figure.extent() for step, figure in self.figures.items()}
        self.x: dict[int, int] = {}
        self.label_x: dict[int, int] = {}
        self.turn_x: dict[Turn, int] = {}
        self.width = self.measure_columns()
        self.y: dict[Row, int] = {}
        self.limits = self.measure_rows(lanes)
        self.axis = self.y.get(Row(0, 0), _MARGIN)

    def allows(self, edge: Edge, turn: Turn) -> bool:
        figure = self.figures[turn.step]
        if turn.leaves and edge.from_handler:
            return turn.side is Side.BOTTOM
        if edge.source == edge.target and turn.leaves:
            return False
        if isinstance(figure.step, Event | Gateway):
            return isinstance(figure.step, Gateway) and not figure.data
        return not (figure.data if turn.side is Side.TOP else figure.handlers)

    def measure_columns(self) -> int:
        columns = self.grid.columns
        extents, uprights = defaultdict(list), defaultdict(list)
        for step, extent in self.extents.items():
            extents[columns[step]].append(extent)
        for turn in dict.fromkeys((*self.turns.out.values(), *self.turns.into.values())):
            if turn.side is None:
                uprights[columns[turn.step], turn.leaves].append(turn)
        label_widths: defaultdict[int, int] = defaultdict(int)
        for edge, label in self.labels.items():
            column = columns[edge.source]
            label_widths[column] = max(label_widths[column], label.box.width)
        x = _MARGIN
        for column in sorted(extents):
            for turn in uprights[column, False]:
                self.turn_x[turn] = x
                x += _SLOT
            x += _SLOT * bool(uprights[column, False])
            self.x[column] = x - min(extent.x for extent in extents[column])
            x = self.x[column] + max(extent.right for extent in extents[column])
            for turn in uprights[column, True]:
                x += _SLOT
                self.turn_x[turn] = x
            self.label_x[column] = x + 7
            x += max(_GAP, label_widths[column] + 24)
        return max(x - _GAP, 0) + _MARGIN

    def measure_rows(self, lanes: int) -> list[int]:
        """Finds the middle of each row. Gives the heights at which lanes meet."""
        extents = defaultdict(list)
        for step, row in self.grid.rows.items():
            extents[row].append(self.extents[step])
        for edge, label in self.labels.items():
            extents[self.grid.tracks[edge].row].append(
                Box(0, -label.box.height, 0, label.box.height)
            )
        limits = [0]
        rows = sorted(extents)
        for lane in range(lanes):
            y = limits[-1] + _MARGIN
            for row in (row for row in rows if row.lane == lane):
                self.y[row] = y - min(extent.y for extent in extents[row])
                y = self.y[row] + max(extent.bottom for extent in extents[row]) + _ROW_GAP
            limits.append(max(y - _ROW_GAP + _MARGIN, limits[-1] + _LEAST_LANE))
        return limits

    def origin(self, step: str) -> Point:
        return Point(self.x[self.grid.columns[step]], self.y[self.grid.rows[step]])

    def draw(self, layout: Layout, corner: Point) -> None:
        for step, figure in self.figures.items():
            x, y = self.origin(step)
            at = Point(corner.x + x, corner.y + y)
            box = layout.shapes[step] = figure.box.moved(at)
            layout.labels.update((owner, text.moved(at)) for owner, text in figure.labels.items())
            layout.data += (datum.moved(at) for datum in figure.data)
            if figure.detail:
                layout.details[step] = figure.detail.moved(at)
            if inside := self.area.insides.get(step):
                left = box.x + (box.width - inside.width) // 2
                inside.draw(layout, Point(left, box.y + figure.labels[step].box.height))
            layout.shapes.update(
                (owner, at_edge.moved(at)) for owner, at_edge in figure.handlers.items()
            )
        for edge in self.edges:
            y = self.y[self.grid.tracks[edge].row]
            ends = [*self.end(edge, y, leaves=True), *reversed(list(self.end(edge, y, False)))]
            points = tuple(Point(corner.x + x, corner.y + y) for x, y in ends)
            layout.routes.append(Route(edge.arc, points, self.label(edge, y, corner)))

    def end(self, edge: Edge, track: int, leaves: bool) -> Iterator[Point]:
        """The points from one end of an edge to its track."""
        step = edge.source if leaves else edge.target
        origin, figure = self.origin(step), self.figures[step]
        box, (x, y) = figure.box.moved(origin), origin
        turn = (self.turns.out if leaves else self.turns.into).get(edge)
        if leaves and edge.from_handler:
            box = figure.handlers[edge.arc.source].moved(origin)
            x, y = box.centre.x, y + self.extents[step].bottom + 8
            yield Point(x, box.bottom)
            if turn and not turn.side:
                yield Point(x, y)
        elif turn and turn.side:
            yield Point(x, box.y if turn.side is Side.TOP else box.bottom)
        else:
            yield Point(box.right if leaves else box.x, y)
        if turn and not turn.side:
            x = self.turn_x[turn]
            yield Point(x, y)
        if turn:
            yield Point(x, track)

    def label(self, edge: Edge, track: int, corner: Point) -> Text | None:
        text = self.labels[edge]
        if not text.lines:
            return None
        x = self.label_x[self.grid.columns[edge.source]]
        if self.grid.columns[edge.target] <= self.grid.columns[edge.source]:
            turn = self.turns.out[edge]  # a loop runs the other way, so label its turn
            x = self.turn_x.get(turn, self.origin(edge.source).x) + 7
        return text.moved(Point(corner.x + x, corner.y + track - text.box.height - 2))
