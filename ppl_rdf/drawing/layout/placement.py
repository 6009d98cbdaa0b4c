"""Laying a procedure out from left to right, in lanes, with arcs that pass through no step."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from ppl_rdf._util.digraph import reachable
from ppl_rdf.drawing.layout.figures import Captions, DataShape, Figure, SmallStep, plain_figure
from ppl_rdf.drawing.layout.geometry import Box, Point, Text, text_width, wrap
from ppl_rdf.drawing.layout.grid import GridEdge, GridRow, arrange
from ppl_rdf.drawing.layout.turns import Turn, Turns, VerticalSide
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Gateway, Handler, Scope, Step
from ppl_rdf.model.terms import Parameter

_GAP = 36  # between columns
_ROW_GAP = 22
_MARGIN = 20
_SLOT = 12  # between upright pieces of arcs
_LEAST_LANE = 70


class Route(NamedTuple):
    """The polyline of an arc, and its label."""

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
    data: list[DataShape] = field(default_factory=list)


def lanes_in_order(chart: Chart) -> list[Name | None]:
    """The lanes in the order in which the flow reaches them, or none if no step has one."""
    if not any(step.lane for step in chart.children[""]):
        return []
    steps = list(chart.entries())
    seen = {step.id for step in steps}
    for step in steps:
        for arc in chart.outgoing[step.id]:
            if arc.target not in seen:
                seen.add(arc.target)
                steps.append(chart[arc.target])
    steps += (step for step in chart.children[""] if not isinstance(step, Handler))
    lanes = list(dict.fromkeys([step.lane for step in steps]))
    return lanes if any(lanes) else []


def lay_out(
    procedure: Procedure, captions: Captions, lanes: Sequence[Name | None], corner: Point
) -> Layout:
    """Lays out a procedure, with a band for each of `lanes`, which must hold those of its steps.

    Links between events are not routed, and nor are arcs that leave an end.
    """
    parameters = {parameter.name: parameter for parameter in procedure.parameters}
    area = _Area(procedure.chart, parameters, captions, "", lanes)
    layout = Layout(Box(*corner, area.width, area.height))
    area.draw(layout, corner)
    limits = area.sheets[0].limits if len(lanes) > 1 else [0, area.height]
    for index, lane in enumerate(lanes):
        layout.bands.append(Band(lane, corner.y + limits[index], corner.y + limits[index + 1]))
    return layout


class _Area:
    """The inside of a scope: its unconnected parts one under another, or all across the lanes."""

    def __init__(
        self,
        chart: Chart,
        parameters: Mapping[str, Parameter],
        captions: Captions,
        scope: str,
        lanes: Sequence[Name | None] = (),
    ) -> None:
        self.chart, self.parameters, self.captions = chart, parameters, captions
        self.insides: dict[str, _Area] = {}
        steps: list[Step] = [
            step for step in chart.children[scope] if not isinstance(step, Handler)
        ]
        edges = [
            GridEdge(arc, step.id, arc.target, source is not step)
            for step in steps
            for source in (step, *self.handlers(step))
            for arc in chart.outgoing[source.id]
            if not arc.is_link and not isinstance(chart[arc.target], Handler)
        ]
        self.figures = {step.id: self.figure(step) for step in steps}
        places = {lane: place for place, lane in enumerate(lanes)}
        bands = {step.id: places[step.lane] if len(lanes) > 1 else 0 for step in steps}
        parts = [(steps, edges)] if len(lanes) > 1 else _connected(steps, edges)
        self.sheets = [_Sheet(self, part, ties, bands, len(lanes) or 1) for part, ties in parts]
        self.width = max((sheet.width for sheet in self.sheets), default=_LEAST_LANE)
        self.tops = [0, *accumulate(sheet.limits[-1] - _MARGIN for sheet in self.sheets)]
        self.height = self.tops[-1] + _MARGIN if self.sheets else _LEAST_LANE

    def handlers(self, step: Step) -> list[Handler]:
        found = self.chart.handlers.get(step.id)
        return [each for each in found if isinstance(each, Handler)] if found else []

    def figure(self, step: Step) -> Figure:
        handlers = self.handlers(step)
        if isinstance(step, Scope):
            inside = _Area(self.chart, self.parameters, self.captions, step.id)
            self.insides[step.id] = inside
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
        if step.arguments:
            figure.show_data(self.parameters)
        return figure

    def draw(self, layout: Layout, corner: Point) -> None:
        for sheet, top in zip(self.sheets, self.tops, strict=False):
            sheet.draw(layout, Point(corner.x, corner.y + top))


def _connected(steps: list[Step], edges: list[GridEdge]) -> list[tuple[list[Step], list[GridEdge]]]:
    """The connected parts, with single steps last."""
    neighbours = defaultdict(list)
    for edge in edges:
        neighbours[edge.source].append(edge.target)
        neighbours[edge.target].append(edge.source)
    part_of: dict[str, str] = {}
    parts: defaultdict[str, tuple[list[Step], list[GridEdge]]] = defaultdict(lambda: ([], []))
    for step in steps:
        if step.id not in part_of:
            part_of |= dict.fromkeys(reachable([step.id], neighbours.__getitem__), step.id)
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
        edges: list[GridEdge],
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
            if isinstance(figure.step, SmallStep):
                figure.label_outside(captions, self.turns.sides[figure.step.id])
        self.extents = {step: figure.extent() for step, figure in self.figures.items()}
        self.x: dict[int, int] = {}
        self.label_x: dict[int, int] = {}
        self.turn_x: dict[Turn, int] = {}
        self.width = self.measure_columns()
        self.y: dict[GridRow, int] = {}
        self.limits = self.measure_rows(lanes)
        self.axis = self.y.get(GridRow(0, 0), _MARGIN)

    def allows(self, edge: GridEdge, turn: Turn) -> bool:
        figure = self.figures[turn.step]
        if turn.leaves and edge.from_handler:
            return turn.side is VerticalSide.BOTTOM
        if edge.source == edge.target and turn.leaves:
            return False
        if isinstance(figure.step, SmallStep):
            return isinstance(figure.step, Gateway) and not figure.data
        return not (figure.data if turn.side is VerticalSide.TOP else figure.handlers)

    def measure_columns(self) -> int:
        columns = self.grid.columns
        before: defaultdict[int, int] = defaultdict(int)  # how far things reach from the middle
        after: defaultdict[int, int] = defaultdict(int)
        for step, extent in self.extents.items():
            column = columns[step]
            before[column] = max(before[column], -extent.x)
            after[column] = max(after[column], extent.right)
        uprights = defaultdict(list)
        for turn in dict.fromkeys((*self.turns.out.values(), *self.turns.into.values())):
            if turn.side is None:
                uprights[columns[turn.step], turn.leaves].append(turn)
        label_widths: defaultdict[int, int] = defaultdict(int)
        for edge, label in self.labels.items():
            column = columns[edge.source]
            label_widths[column] = max(label_widths[column], label.box.width)
        x = _MARGIN
        for column in sorted(before):
            for turn in uprights[column, False]:
                self.turn_x[turn] = x
                x += _SLOT
            if uprights[column, False]:
                x += _SLOT
            self.x[column] = x + before[column]
            x = self.x[column] + after[column]
            for turn in uprights[column, True]:
                x += _SLOT
                self.turn_x[turn] = x
            self.label_x[column] = x + 7
            x += max(_GAP, label_widths[column] + 24)
        return max(x - _GAP, 0) + _MARGIN

    def measure_rows(self, lanes: int) -> list[int]:
        """Finds the middle of each row. Gives the heights at which lanes meet."""
        above: defaultdict[GridRow, int] = defaultdict(int)  # how far things reach from the middle
        below: defaultdict[GridRow, int] = defaultdict(int)
        for step, row in self.grid.rows.items():
            extent = self.extents[step]
            above[row], below[row] = max(above[row], -extent.y), max(below[row], extent.bottom)
        for edge, label in self.labels.items():
            row = self.grid.tracks[edge].row
            above[row] = max(above[row], label.box.height)
        limits = [0]
        rows = sorted(above)
        for lane in range(lanes):
            y = limits[-1] + _MARGIN
            for row in (row for row in rows if row.lane == lane):
                self.y[row] = y + above[row]
                y = self.y[row] + below[row] + _ROW_GAP
            limits.append(max(y - _ROW_GAP + _MARGIN, limits[-1] + _LEAST_LANE))
        return limits

    def draw(self, layout: Layout, corner: Point) -> None:
        origins = {}
        for step, figure in self.figures.items():
            x, y = self.x[self.grid.columns[step]], self.y[self.grid.rows[step]]
            at = origins[step] = Point(corner.x + x, corner.y + y)
            box = layout.shapes[step] = figure.box.moved(at)
            for owner, text in figure.labels.items():
                layout.labels[owner] = text.moved(at)
            for datum in figure.data:
                layout.data.append(datum.moved(at))
            if figure.detail:
                layout.details[step] = figure.detail.moved(at)
            if inside := self.area.insides.get(step):
                left = box.x + (box.width - inside.width) // 2
                inside.draw(layout, Point(left, box.y + figure.labels[step].box.height))
            for handler, on_border in figure.handlers.items():
                layout.shapes[handler] = on_border.moved(at)
        for edge in self.edges:
            track = corner.y + self.y[self.grid.tracks[edge].row]
            out = self.end(edge, origins[edge.source], track, leaves=True)
            into = self.end(edge, origins[edge.target], track, leaves=False)
            label = self.label(edge, corner.x, track)
            layout.routes.append(Route(edge.arc, (*out, *reversed(into)), label))

    def end(self, edge: GridEdge, origin: Point, track: int, leaves: bool) -> list[Point]:
        """The points from one end of an edge, whose step is at `origin`, to its track."""
        step = edge.source if leaves else edge.target
        figure, (x, y) = self.figures[step], origin
        box = figure.box
        turn = (self.turns.out if leaves else self.turns.into).get(edge)
        if leaves and edge.from_handler:
            box = figure.handlers[edge.arc.source].moved(origin)
            x, y = box.centre.x, y + self.extents[step].bottom + 8
            points = [Point(x, box.bottom)]
            if turn and not turn.side:
                points.append(Point(x, y))
        elif turn and turn.side:
            points = [Point(x, y + (box.y if turn.side is VerticalSide.TOP else box.bottom))]
        else:
            points = [Point(x + (box.right if leaves else box.x), y)]
        if turn and not turn.side:
            x = origin.x + self.turn_x[turn] - self.x[self.grid.columns[step]]
            points.append(Point(x, y))
        if turn:
            points.append(Point(x, track))
        return points

    def label(self, edge: GridEdge, left: int, track: int) -> Text | None:
        text = self.labels[edge]
        if not text.lines:
            return None
        column = self.grid.columns[edge.source]
        x = self.label_x[column]
        if self.grid.columns[edge.target] <= column:  # a loop runs the other way, so label its turn
            x = self.turn_x.get(self.turns.out[edge], self.x[column]) + 7
        return text.moved(Point(left + x, track - text.box.height - 2))
