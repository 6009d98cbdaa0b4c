"""The parts of a procedure's picture in our own layout."""

from ppl_rdf.drawing.captions import arc_tooltip, step_caption, step_detail
from ppl_rdf.drawing.layout.figures import Captions, DataShape
from ppl_rdf.drawing.layout.geometry import Box, Point, wrap
from ppl_rdf.drawing.layout.placement import Band, Route, lanes_in_order, lay_out
from ppl_rdf.drawing.render import symbols
from ppl_rdf.drawing.render.steps import Pen, step_shape
from ppl_rdf.drawing.render.svg_elements import arrow_head, lines, sign, tooltip
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Handler, Scope, Task
from ppl_rdf.model.terms import Direction

_HEADING = 36  # the width of the strip that names a lane
_CORNER = 7
_LABEL_WIDTH = 130


def laid_out(procedure: Procedure, pen: Pen) -> tuple[list[str], Point]:
    """The elements of a chart, and the size that they take from the origin."""
    chart = procedure.chart
    captions = Captions(step_caption, pen.marks.caption, step_detail, _LABEL_WIDTH)
    lanes = lanes_in_order(chart)
    layout = lay_out(procedure, captions, lanes, Point(1 + _HEADING if lanes else 1, 1))
    parts = [_lane(band, layout.box) for band in layout.bands]
    drawn = {}
    for name, box in layout.shapes.items():
        step = chart[name]
        label = lines(layout.labels.get(name), centred=not isinstance(step, (Scope, Handler)))
        detail = lines(layout.details.get(name), "detail")
        shape = step_shape(step, box, collapsed=isinstance(step, Task) and step.collapsed)
        drawn[name] = pen.step(step, box, shape + label + detail)
    parts += [drawn.pop(step) for step in layout.shapes if isinstance(chart[step], Scope)]
    marked = sorted(((pen.arc_mark(r.arc), r) for r in layout.routes), key=lambda m: bool(m[0]))
    parts += [_arc(route, mark) for mark, route in marked]
    parts += (*map(_datum, layout.data), *drawn.values())
    return parts, Point(layout.box.right + 1, layout.box.bottom + 1)


def _lane(band: Band, area: Box) -> str:
    height = band.bottom - band.top
    name = str(band.lane or "")
    text = wrap(name, (height - 4) * 9 // 10, 2)
    turned = f"translate({1 + _HEADING // 2} {band.top + height // 2}) rotate(-90)"
    label = lines(text.moved(Point(-text.box.width // 2, -text.box.height // 2)))
    return (
        f'<g class="lane">{tooltip(name)}'
        f'<rect class="heading" x="1" y="{band.top}" width="{_HEADING}" height="{height}"/>'
        f'<rect x="{area.x}" y="{band.top}" width="{area.width}" height="{height}"/>'
        f'<g transform="{turned}">{label}</g></g>'
    )


def _towards(start: Point, end: Point, distance: int) -> str:
    """The point at a distance along a level or upright piece, and at most half way."""
    x, y = start
    length = end.x - x + end.y - y
    stride = min(distance, abs(length) // 2) * (1 if length > 0 else -1)
    return f"{x + stride} {y}" if end.y == y else f"{x} {y + stride}"


def _arc(route: Route, mark: str) -> str:
    arc, points, label = route
    before, corner = points[:2]
    path = f"M{before.x} {before.y}"
    for after in points[2:]:
        path += f"L{_towards(corner, before, _CORNER)}"
        path += f"Q{corner.x} {corner.y} {_towards(corner, after, _CORNER)}"
        before, corner = corner, after
    classes = "arc association" if arc.is_association else "arc"
    return (
        f'<g class="{classes}{mark}">'
        f'{tooltip(arc_tooltip(arc))}<path class="line" d="{path}L{_towards(corner, before, 6)}"/>'
        f"{arrow_head(before, corner)}{lines(label, centred=False)}</g>"
    )


def _datum(datum: DataShape) -> str:
    reads = datum.argument.direction is not Direction.OUT
    start, end = datum.line if reads else datum.line[::-1]
    title = tooltip(f"{'reads' if reads else 'writes'} {datum.parameter.name}")
    return (
        f'<g class="datum">{title}'
        f"{sign(symbols.DATA[datum.parameter.kind], datum.box.centre, 'shape')}"
        f'<path class="line" d="M{start.x} {start.y}L{end.x} {end.y}"/>'
        f"{arrow_head(start, end)}{lines(datum.label)}</g>"
    )
