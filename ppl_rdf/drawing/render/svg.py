"""A procedure as SVG, to stand alone or inside a page."""

from collections.abc import Iterator, Sequence

from ppl_rdf._util.xml_text import xml_text
from ppl_rdf.drawing.captions import arc_tooltip, description, step_caption, step_detail
from ppl_rdf.drawing.layout.figures import Captions, DataShape
from ppl_rdf.drawing.layout.geometry import Box, Point, Text, text_width, wrap
from ppl_rdf.drawing.layout.placement import Band, Layout, Route, lanes_in_order, lay_out
from ppl_rdf.drawing.marks import Marks
from ppl_rdf.drawing.render import symbols
from ppl_rdf.drawing.render.stubs import without_stubs
from ppl_rdf.drawing.render.svg_elements import arrow_head, lines, picture, rectangle, tooltip
from ppl_rdf.model import iris
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import (
    End,
    Event,
    Gateway,
    Handler,
    Outcome,
    Scope,
    Send,
    Start,
    Step,
    Task,
    TriggerKind,
)
from ppl_rdf.model.terms import Direction

_HEADING = 36  # the width of the strip that names a lane
_CORNER = 7
_LABEL_WIDTH = 130


def procedure_svg(
    procedure: Procedure, marks: Marks | None = None, *, id_prefix: str = "", styled: bool = True
) -> str:
    """The chart as one `<svg>` element. Each step's id is `id_prefix` and its IRI's fragment.

    A page that has `stylesheet()` among its own styles can leave it out with `styled=False`.
    """
    marks = marks or Marks()
    procedure = without_stubs(procedure)
    chart = procedure.chart
    captions = Captions(step_caption, marks.caption, step_detail, _LABEL_WIDTH)
    lanes = lanes_in_order(chart)
    layout = lay_out(procedure, captions, lanes, Point(1 + _HEADING if lanes else 1, 1))
    steps, arcs = marks.trail(chart)
    ordinals = marks.ordinals(chart)
    parts = [_lane(band, layout.box) for band in layout.bands]
    drawn = {
        step: _step(chart[step], layout, id_prefix, step in steps, ordinals.get(step, ()))
        for step in layout.shapes
    }
    for step, href in marks.links.items():
        if step in drawn:
            name = tooltip(description(chart[step]))
            drawn[step] = f'<a href="{xml_text(href)}">{name}{drawn[step]}</a>'
    parts += [drawn.pop(step) for step in layout.shapes if isinstance(chart[step], Scope)]
    lit = [route for route in layout.routes if route.arc in arcs] if arcs else []
    parts += [_arc(route) for route in layout.routes if not arcs or route.arc not in arcs]
    parts += [_arc(route, lit=True) for route in lit]
    parts += (*map(_datum, layout.data), *drawn.values())
    size = Point(layout.box.right + 1, layout.box.bottom + 1)
    name = procedure.name
    return picture(parts, size, f"Flow chart of {name}", styled=styled, title=name)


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


def _sign(path: str, at: Point, kind: str = "sign", scale: float = 1) -> str:
    scaled = f" scale({scale})" if scale != 1 else ""
    return f'<path class="{kind}" transform="translate({at.x} {at.y}){scaled}" d="{path}"/>'


def _step(step: Step, layout: Layout, prefix: str, lit: bool, turns: Sequence[int]) -> str:
    box = layout.shapes[step.id]
    if isinstance(step, Gateway):
        shape = _gateway(step, box.centre)
    else:
        shape = _event(step, box.centre) if isinstance(step, Event) else _activity(step, box)
    label = lines(layout.labels.get(step.id), centred=not isinstance(step, (Scope, Handler)))
    return (
        f'<g id="{xml_text(prefix + iris.escape(step.id))}"'
        f' class="step {_classes(step)}{" highlight" if lit else ""}">'
        f"{tooltip(description(step))}{''.join(shape)}{label}"
        f"{lines(layout.details.get(step.id), 'detail')}{_badge(turns, box) if turns else ''}</g>"
    )


def _classes(step: Step) -> str:
    kind = type(step).__name__.lower()
    match step:
        case Task():
            return f"{kind} call" if step.callee or step.called_element else kind
        case Gateway(mode=word) | End(outcome=word):
            return f"{kind} {word}"
        case Start(interrupting=False) | Handler(interrupting=False) | Scope(triggered=True):
            return f"{kind} dashed"
        case _:
            return kind


def _badge(turns: Sequence[int], box: Box) -> str:
    """The numbers of a task's turns in a run, on its upper right corner."""
    listed = ", ".join(map(str, turns[:3])) + (", …" if len(turns) > 3 else "")
    width = max(18, text_width(listed) + 8)
    badge = Box(box.right - width + 6, box.y - 8, width, 18)
    number = lines(Text((listed,), badge.moved(Point(0, 1))))
    return f'<g class="badge">{rectangle(badge, 9, "turn")}{number}</g>'


def _gateway(step: Gateway, centre: Point) -> Iterator[str]:
    yield _sign(symbols.DIAMOND, centre, "shape")
    yield _sign(symbols.GATEWAYS[step.mode], centre)


def _event(step: Event, centre: Point) -> Iterator[str]:
    yield _sign(symbols.CIRCLE, centre, "shape")
    if not isinstance(step, (Start, End)):
        yield _sign(symbols.RIM, centre, "sign rim")
    signs = [symbols.TRIGGERS[trigger.kind] for trigger in step.triggers]
    if isinstance(step, End) and step.outcome is Outcome.TERMINATE:
        signs = [symbols.TERMINATE]
    elif isinstance(step, End) and step.outcome is Outcome.FAILURE and not signs:
        signs = [symbols.TRIGGERS[TriggerKind.FAILURE]]
    if signs:
        sign = signs[0] if len(signs) == 1 else symbols.SEVERAL_TRIGGERS
        yield _sign(sign, centre, "thrown" if isinstance(step, End | Send) else "sign")


def _activity(step: Step, box: Box) -> Iterator[str]:
    yield rectangle(box)
    if step.task_type in symbols.TASKS:
        yield _sign(symbols.TASKS[step.task_type], Point(box.x + 13, box.y + 12), scale=0.7)
    if isinstance(step, (Task, Scope)):
        signs = [symbols.REPEATS[step.repeat.repetition]] if step.repeat else []
        if step.compensates:
            signs.append(symbols.TRIGGERS[TriggerKind.COMPENSATION])
        if isinstance(step, Task) and step.collapsed:
            signs.append(symbols.CALL)
        for index, sign in enumerate(signs):
            x = box.centre.x + 16 * index - 8 * (len(signs) - 1)
            yield _sign(sign, Point(x, box.bottom - 10), scale=0.9)


def _towards(start: Point, end: Point, distance: int) -> str:
    """The point at a distance along a level or upright piece, and at most half way."""
    x, y = start
    length = end.x - x + end.y - y
    stride = min(distance, abs(length) // 2) * (1 if length > 0 else -1)
    return f"{x + stride} {y}" if end.y == y else f"{x} {y + stride}"


def _arc(route: Route, lit: bool = False) -> str:
    arc, points, label = route
    before, corner = points[:2]
    path = f"M{before.x} {before.y}"
    for after in points[2:]:
        path += f"L{_towards(corner, before, _CORNER)}"
        path += f"Q{corner.x} {corner.y} {_towards(corner, after, _CORNER)}"
        before, corner = corner, after
    classes = "arc association" if arc.is_association else "arc"
    return (
        f'<g class="{classes}{" highlight" if lit else ""}">'
        f'{tooltip(arc_tooltip(arc))}<path class="line" d="{path}L{_towards(corner, before, 6)}"/>'
        f"{arrow_head(before, corner)}{lines(label, centred=False)}</g>"
    )


def _datum(datum: DataShape) -> str:
    reads = datum.argument.direction is not Direction.OUT
    start, end = datum.line if reads else datum.line[::-1]
    title = tooltip(f"{'reads' if reads else 'writes'} {datum.parameter.name}")
    return (
        f'<g class="datum">{title}'
        f"{_sign(symbols.DATA[datum.parameter.kind], datum.box.centre, 'shape')}"
        f'<path class="line" d="M{start.x} {start.y}L{end.x} {end.y}"/>'
        f"{arrow_head(start, end)}{lines(datum.label)}</g>"
    )
