"""A procedure as SVG, to stand alone or inside a page."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

from ppl_rdf.drawing import symbols
from ppl_rdf.drawing.captions import description, step_caption, step_detail
from ppl_rdf.drawing.figures import Captions, Datum
from ppl_rdf.drawing.geometry import LINE_HEIGHT, Box, Point, Text, text_width, wrap
from ppl_rdf.drawing.layout import Band, Layout, Route, lay_out
from ppl_rdf.drawing.marks import Marks
from ppl_rdf.drawing.markup import xml_text
from ppl_rdf.drawing.stubs import without_stubs
from ppl_rdf.model import identity
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import condition_text
from ppl_rdf.model.names import Name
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


@cache
def stylesheet() -> str:
    """The CSS of every picture, light and dark."""
    return files(__package__).joinpath("chart.css").read_text(encoding="utf-8")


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
    layout = lay_out(procedure, captions, lanes, Point(1 + _HEADING * bool(lanes), 1))
    steps, arcs = marks.trail(chart)
    ordinals = marks.ordinals(chart)
    parts = [f"<title>{xml_text(procedure.name)}</title>"]
    parts += [f"<style>{stylesheet()}</style>"] * styled
    width, height = layout.box.right + 1, layout.box.bottom + 1
    parts.append(f'<rect class="paper" width="{width}" height="{height}"/>')
    parts += (_lane(band, layout.box) for band in layout.bands)
    drawn = {
        step: _step(chart[step], layout, id_prefix, step in steps, ordinals.get(step, ()))
        for step in layout.shapes
    }
    for step, href in marks.links.items():
        if step in drawn:
            name = xml_text(description(chart[step]))
            drawn[step] = f'<a href="{xml_text(href)}"><title>{name}</title>{drawn[step]}</a>'
    parts += [drawn.pop(step) for step in layout.shapes if isinstance(chart[step], Scope)]
    routes = sorted(layout.routes, key=lambda route: route.arc in arcs)
    parts += (_arc(route, route.arc in arcs) for route in routes)
    parts += (*map(_datum, layout.data), *drawn.values())
    return framed("\n".join(parts), width, height, f"Flow chart of {procedure.name}")


def framed(content: str, width: int, height: int, name: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="ppl-chart" width="{width}"'
        f' height="{height}" viewBox="0 0 {width} {height}" role="group"'
        f' aria-label="{xml_text(name)}">\n{content}\n</svg>\n'
    )


def lanes_in_order(chart: Chart) -> list[Name | None]:
    """The lanes in the order in which the flow reaches them, or none if no step has one."""
    steps = list(chart.entries())
    seen = {step.id for step in steps}
    for step in steps:
        for arc in chart.outgoing[step.id]:
            if arc.target not in seen:
                seen.add(arc.target)
                steps.append(chart[arc.target])
    steps += (step for step in chart.children[""] if not isinstance(step, Handler))
    lanes = list(dict.fromkeys(step.lane for step in steps))
    return lanes if any(lanes) else []


def _lane(band: Band, area: Box) -> str:
    height = band.bottom - band.top
    name = str(band.lane or "")
    text = wrap(name, (height - 4) * 9 // 10, 2)
    turned = f"translate({1 + _HEADING // 2} {band.top + height // 2}) rotate(-90)"
    label = lines(text.moved(Point(-text.box.width // 2, -text.box.height // 2)))
    return (
        f'<g class="lane"><title>{xml_text(name)}</title>'
        f'<rect class="heading" x="1" y="{band.top}" width="{_HEADING}" height="{height}"/>'
        f'<rect x="{area.x}" y="{band.top}" width="{area.width}" height="{height}"/>'
        f'<g transform="{turned}">{label}</g></g>'
    )


def lines(text: Text | None, kind: str = "", centred: bool = True) -> str:
    if text is None:
        return ""
    x = text.box.centre.x if centred else text.box.x
    opening = f'<text class="{kind}"' if kind else "<text"
    return "\n".join(
        f'{opening} x="{x}" y="{text.box.y + 12 + LINE_HEIGHT * index}">{xml_text(line)}</text>'
        for index, line in enumerate(text.lines)
    )


def rectangle(box: Box, radius: int = 10, kind: str = "shape") -> str:
    size = f'width="{box.width}" height="{box.height}"'
    return f'<rect class="{kind}" x="{box.x}" y="{box.y}" {size} rx="{radius}"/>'


def _sign(path: str, at: Point, kind: str = "sign", scale: float = 1) -> str:
    scaled = f" scale({scale})" if scale != 1 else ""
    return f'<path class="{kind}" transform="translate({at.x} {at.y}){scaled}" d="{path}"/>'


def _step(step: Step, layout: Layout, prefix: str, lit: bool, turns: Sequence[int]) -> str:
    box = layout.shapes[step.id]
    classes = ["step", type(step).__name__.lower(), *_classes(step), *["highlight"] * lit]
    parts = [f"<title>{xml_text(description(step))}</title>"]
    if isinstance(step, Gateway):
        parts.append(_sign("M0-25L25 0L0 25L-25 0Z", box.centre, "shape"))
        parts.append(_sign(symbols.GATEWAYS[step.mode], box.centre))
    else:
        parts += _event(step, box.centre) if isinstance(step, Event) else _activity(step, box)
    parts.append(lines(layout.labels.get(step.id), centred=not isinstance(step, Scope | Handler)))
    parts.append(lines(layout.details.get(step.id), "detail"))
    if turns:
        listed = ", ".join(map(str, turns[:3])) + ", …" * (len(turns) > 3)
        width = max(18, text_width(listed) + 8)
        badge = Box(box.right - width + 6, box.y - 8, width, 18)
        number = lines(Text((listed,), badge.moved(Point(0, 1))))
        parts.append(f'<g class="badge">{rectangle(badge, 9, "turn")}{number}</g>')
    element_id = xml_text(prefix + identity.escape(step.id))
    return f'<g id="{element_id}" class="{" ".join(classes)}">{"".join(parts)}</g>'


def _classes(step: Step) -> Iterator[str]:
    match step:
        case Gateway(mode=word) | End(outcome=word):
            yield word
        case Start(interrupting=False) | Handler(interrupting=False) | Scope(triggered=True):
            yield "dashed"
        case Task() if step.callee or step.called_element:
            yield "call"


def _event(step: Event, centre: Point) -> Iterator[str]:
    yield _sign(symbols.ring(17), centre, "shape")
    if not isinstance(step, Start | End):
        yield _sign(symbols.ring(14), centre, "sign rim")
    signs = [symbols.TRIGGERS[trigger.kind] for trigger in step.triggers]
    if isinstance(step, End) and step.outcome is Outcome.TERMINATE:
        signs = [symbols.ring(11)]
    elif isinstance(step, End) and step.outcome is Outcome.FAILURE and not signs:
        signs = [symbols.TRIGGERS[TriggerKind.FAILURE]]
    if signs:
        sign = signs[0] if len(signs) == 1 else symbols.SEVERAL_TRIGGERS
        yield _sign(sign, centre, "thrown" if isinstance(step, End | Send) else "sign")


def _activity(step: Step, box: Box) -> Iterator[str]:
    yield rectangle(box)
    if step.kind in symbols.TASKS:
        yield _sign(symbols.TASKS[step.kind], Point(box.x + 13, box.y + 12), scale=0.7)
    if isinstance(step, Task | Scope):
        signs = [symbols.REPEATS[step.repeat.repetition]] if step.repeat else []
        signs += [symbols.TRIGGERS[TriggerKind.COMPENSATION]] * step.compensates
        signs += [symbols.CALL] * (isinstance(step, Task) and step.kind == "subProcess")
        for index, sign in enumerate(signs):
            x = box.centre.x + 16 * index - 8 * (len(signs) - 1)
            yield _sign(sign, Point(x, box.bottom - 10), scale=0.9)


def arrow_head(before: Point, tip: Point) -> str:
    length = max(1.0, abs(complex(tip.x - before.x, tip.y - before.y)))
    along = complex(tip.x - before.x, tip.y - before.y) / length
    corners = (complex(*tip) + along * offset for offset in (0, -9 + 4j, -9 - 4j))
    path = "L".join(f"{corner.real:.1f} {corner.imag:.1f}" for corner in corners)
    return f'<path class="head" d="M{path}Z"/>'


def _towards(start: Point, end: Point, distance: int) -> str:
    """The point at a distance along a level or upright piece, and at most half way."""
    x, y = (
        a + max(-distance, min(distance, int((b - a) / 2))) for a, b in zip(start, end, strict=True)
    )
    return f"{x} {y}"


def _arc(route: Route, lit: bool) -> str:
    points, arc = route.points, route.arc
    path = [f"M{points[0].x} {points[0].y}"]
    for (before, corner), after in zip(pairwise(points), points[2:], strict=False):
        path.append(f"L{_towards(corner, before, _CORNER)}")
        path.append(f"Q{corner.x} {corner.y} {_towards(corner, after, _CORNER)}")
    path.append(f"L{_towards(points[-1], points[-2], 6)}")
    classes = " ".join(
        ["arc", *["association"] * (arc.kind == "association"), *["highlight"] * lit]
    )
    test = "" if arc.condition is None else condition_text(arc.condition)
    title = f"<title>{xml_text(test)}</title>" if test else ""
    return (
        f'<g class="{classes}">{title}<path class="line" d="{"".join(path)}"/>'
        f"{arrow_head(*points[-2:])}{lines(route.label, centred=False)}</g>"
    )


def _datum(datum: Datum) -> str:
    reads = datum.argument.direction is not Direction.OUT
    start, end = datum.line if reads else datum.line[::-1]
    return (
        f'<g class="datum"><title>{"reads" if reads else "writes"} {xml_text(datum.parameter.name)}'
        f"</title>{_sign(symbols.DATA[datum.parameter.kind], datum.box.centre, 'shape')}"
        f'<path class="line" d="M{start.x} {start.y}L{end.x} {end.y}"/>'
        f"{arrow_head(start, end)}{lines(datum.label)}</g>"
    )
