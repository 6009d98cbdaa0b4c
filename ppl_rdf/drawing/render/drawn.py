"""The parts of a picture of one sheet of the author's diagram."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

from ppl_rdf.drawing.captions import arc_tooltip
from ppl_rdf.drawing.layout.geometry import LINE_HEIGHT, Box, Point, Text, text_width, wrap
from ppl_rdf.drawing.layout.lines import cropped, distance, middle
from ppl_rdf.drawing.render import symbols
from ppl_rdf.drawing.render.steps import Pen, step_shape
from ppl_rdf.drawing.render.svg_elements import arrow_head, lines, rectangle, sign, tooltip
from ppl_rdf.drawing.sheets import Sheet
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.diagrams import Figure, FigureKind
from ppl_rdf.model.steps import Event, Gateway, Handler, Repetition, Scope, Step, Task

_HEADING = 30  # the strip that names a pool or lane
_LABEL_WIDTH = 100
_FARTHEST_LABEL = 200
_CORNER = 6
_SCALES = (1, 0.9, 0.8, 0.7, 0.6)  # at which a text is tried, until it fits its shape
_MOST_LINES = 40
_AREAS = (FigureKind.POOL, FigureKind.LANE)
_SEVERAL = symbols.REPEATS[Repetition.EACH_AT_ONCE]


def drawn(sheet: Sheet, pen: Pen) -> tuple[list[str], Box]:
    """The elements of a sheet, from back to front, and the box that holds them."""
    painter = _Painter(sheet, pen)
    shapes = sorted(sheet.shapes.values(), key=painter.depth)
    behind = [painter.shape(each) for each in shapes if painter.depth(each)[0] < 0]
    arcs = sorted(sheet.arcs, key=lambda each: bool(pen.arc_mark(each[1])))
    between = [
        *map(painter.association, sheet.associations),
        *(painter.arc(line, arc) for line, arc in arcs),
    ]
    before = [painter.shape(each) for each in shapes if painter.depth(each)[0] >= 0]
    before += (painter.message(line, flow.label, flow.id) for line, flow in sheet.messages)
    first, *others = painter.extents
    return ['<g class="drawn">', *behind, *between, *before, "</g>"], first.around(others)


class _Painter:
    def __init__(self, sheet: Sheet, pen: Pen) -> None:
        self.sheet, self.pen = sheet, pen
        self.extents = [sheet.box(name) for name in sheet.shapes]

    def depth(self, shape: Figure) -> tuple[int, int]:
        """What is below 0 lies behind the lines. In one layer, the larger lies behind."""
        box = self.sheet.box(shape.id)
        if shape.kind in _AREAS or shape.kind is FigureKind.GROUP or shape.expanded:
            return -2 if shape.kind in _AREAS else -1, -box.width * box.height
        return isinstance(self.sheet.steps.get(shape.id), Handler), 0

    # Words

    def label(self, figure: Figure, text: str, near: Box, usual: Callable[[Box], Point]) -> str:
        """Words outside a figure: where the author put them, else where `usual` has their top."""
        given, width = _label_box(figure, near), _LABEL_WIDTH
        if given:  # one that is tall had line breaks, and so says how wide the words may be
            is_tall = given.height > 1.5 * LINE_HEIGHT and given.width > given.height / 2
            width = max(given.width * 11 // 10 + 2, _longest_word(text) if is_tall else width)
        words = wrap(text, width, _MOST_LINES)
        if not words.lines:
            return ""
        top = Point(given.centre.x, given.y - 1) if given else usual(words.box)
        words = words.moved(Point(top.x - words.box.width // 2, top.y))
        self.extents.append(words.box)
        return lines(words)

    def below(self, shape: Figure, text: str) -> str:
        box = self.sheet.box(shape.id)
        return self.label(shape, text, box, lambda _: Point(box.centre.x, box.bottom + 5))

    def clear_of_host(self, handler: Handler, box: Box, words: Box) -> Point:
        """A place for a handler's label, away from its host and from the line that leaves it."""
        is_above = handler.host in self.sheet.shapes and box.y < self.sheet.box(handler.host).y
        top = box.y - words.height if is_above else box.bottom
        return Point(box.centre.x - words.width // 2 - 5, top)

    def beside(self, line: Figure, text: str) -> str:
        points = [Point(*each) for each in line.points]
        near = Box(*points[0], 0, 0).around(Box(*each, 0, 0) for each in points)
        self.extents.append(near)

        def usual(words: Box) -> Point:
            (x, y), is_level = middle(points)
            if is_level:
                return Point(x, y - words.height - 3 - 6 * line.envelope)
            return Point(x + words.width // 2 + 6 + 8 * line.envelope, y - words.height // 2)

        return self.label(line, text, near, usual)

    # Shapes

    def shape(self, shape: Figure) -> str:
        box = self.sheet.box(shape.id)
        if shape.id in self.sheet.steps:
            return self.step(shape, self.sheet.steps[shape.id], box)
        match shape.kind:
            case FigureKind.POOL | FigureKind.LANE:
                kind = "pool" if shape.kind is FigureKind.POOL else "band"
                body = self.area(shape, box)
            case FigureKind.NOTE:
                kind, body = "note", self.note(shape, box)
            case FigureKind.GROUP:
                top = Point(box.centre.x, box.y + 5)
                words = self.label(shape, shape.text, box, lambda _: top)
                kind, body, shape = "group", rectangle(box) + words, shape._replace(fill="")
            case FigureKind.OTHER:
                kind, body = "opaquestep", rectangle(box) + _fitted(shape, shape.text, box)
            case _:
                kind, body = "datum", _datum(shape, box) + self.below(shape, shape.text)
        classes, attributes = _paint(shape)
        return f'<g class="{kind}{classes}"{attributes}>{tooltip(shape.text)}{body}</g>'

    def step(self, shape: Figure, step: Step, box: Box) -> str:
        if self.pen.step_mark(step):
            shape = shape._replace(stroke="")
        elif shape.fill and not (shape.stroke or shape.expanded):
            shape = shape._replace(stroke=_contrast(shape.fill))  # or its signs might not show
        hides = isinstance(step, Scope) or (isinstance(step, Task) and step.collapsed)
        collapsed = not shape.expanded and (hides or (isinstance(step, Task) and step.is_call))
        body = step_shape(step, box, collapsed=collapsed, unmarked=shape.unmarked)
        if isinstance(step, Handler):
            body += self.label(shape, step.label, box, partial(self.clear_of_host, step, box))
        elif isinstance(step, Event | Gateway):
            body += self.below(shape, step.label)
        elif shape.expanded:
            words = wrap(step.label, max(box.width - 10, _LABEL_WIDTH), 2)
            body += lines(words.moved(Point(box.centre.x - words.box.width // 2, box.y + 4)))
        else:
            body += _fitted(shape, step.label, box)
        return self.pen.step(step, box, body, _paint(shape))

    def area(self, shape: Figure, box: Box) -> str:
        """A pool or lane. A pool that holds nothing has its name in the middle."""
        outline = rectangle(box, 0)
        if shape.several:
            outline += sign(_SEVERAL, Point(box.centre.x, box.bottom - 10))
        plain = shape._replace(fill="", ink="")
        if shape.kind is FigureKind.POOL and not (shape.refers or shape.vertical):
            return outline + _fitted(plain, shape.text, box)
        side = "height" if shape.vertical else "width"
        strip = box._replace(**{side: min(_HEADING, getattr(box, side))})
        if shape.kind is FigureKind.POOL:
            outline += rectangle(strip, 0, "heading")
        if shape.vertical:
            return outline + _fitted(plain, shape.text, strip)
        room = Box(-strip.height // 2, -strip.width // 2, strip.height, strip.width)
        turned = f"translate({strip.centre.x} {strip.centre.y}) rotate(-90)"
        return f'{outline}<g transform="{turned}">{_fitted(plain, shape.text, room)}</g>'

    def note(self, shape: Figure, box: Box) -> str:
        width = max(box.width - 8, _longest_word(shape.text), 20)
        parts = (wrap(part, width, _MOST_LINES).lines for part in shape.text.splitlines())
        said = tuple(line for part in parts for line in part or ("",))[:_MOST_LINES]
        words = Text(said, Box(box.x + 6, box.y + 5, width, LINE_HEIGHT * len(said)))
        self.extents.append(words.box)
        bracket = f'<path class="sign" d="M{box.x + 10} {box.y}h-10v{box.height}h10"/>'
        if shape.fill:
            bracket = rectangle(box, 0) + bracket
        return bracket + _inked(shape, lines(words, centred=False))

    # Lines

    def points(self, line: Figure) -> list[Point]:
        points = [Point(*point) for point, _ in groupby(line.points)]
        points *= 2 if len(points) == 1 else 1
        for name in line.refers[::-1] if len(line.refers) == 2 else ():
            shape = self.sheet.shapes.get(name)
            if shape and self.depth(shape)[0] >= 0:
                points = cropped(points, _inside(self.sheet.steps.get(name), self.sheet.box(name)))
            points.reverse()
        return points

    def line(self, figure: Figure, kind: str, body: str, title: str = "") -> str:
        classes, attributes = _paint(figure._replace(fill=""))
        return f'<g class="arc{kind}{classes}"{attributes}>{tooltip(title)}{body}</g>'

    def arc(self, line: Figure, arc: Arc) -> str:
        points, mark = self.points(line), self.pen.arc_mark(arc)
        body = _path(points) + arrow_head(*points[-2:])
        if arc.otherwise:
            body += _at_start(points, "sign", "M7 4L13-4")
        elif arc.condition and isinstance(self.sheet.steps[line.refers[0]], Task | Scope):
            body += _at_start(points, "hollow", "M0 0L7-4L14 0L7 4Z")
        body += self.beside(line, arc.label + self.pen.count(arc))
        kind = " association" if arc.is_association else ""
        return self.line(_unless(mark, line), kind + mark, body, arc_tooltip(arc))

    def message(self, line: Figure, label: str, name: str) -> str:
        points, mark = self.points(line), self.pen.marks.change(name)
        head = _at_start(points[::-1], "hollow", "M0 0L10-4.5V4.5Z")
        tail = _at_start(points, "hollow", "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0")
        envelope = sign(symbols.ENVELOPE, middle(points)[0], "hollow") * line.envelope
        body = _path(points) + head + tail + envelope + self.beside(line, label)
        return self.line(_unless(mark, line), f" message{mark}", body, label)

    def association(self, line: Figure) -> str:
        points = self.points(line)
        ends = (points[::-1], points)[: max(line.arrows, 0)]
        heads = "".join(_at_start(end, "sign", "M9-4L0 0L9 4") for end in ends)
        return self.line(line, " association", _path(points) + heads + self.beside(line, ""))


def _label_box(figure: Figure, near: Box) -> Box | None:
    """Where the author put a label. Some tools write a place that means nothing."""
    if not figure.label or min(figure.label[2:]) <= 1 or figure.label[:2] == (0, 0):
        return None
    box = Box(*figure.label)
    return box if distance(box.centre, near) <= _FARTHEST_LABEL + box.width // 2 else None


def _longest_word(text: str) -> int:
    return min(max(map(text_width, text.split()), default=1), 2 * _LABEL_WIDTH)


def _unless(mark: str, figure: Figure) -> Figure:
    """A mark wins over the author's colour."""
    return figure._replace(stroke="") if mark else figure


def _paint(figure: Figure) -> tuple[str, str]:
    """The classes and attributes of a figure's colours. A page's policy may forbid `style`."""
    classes = attributes = ""
    if figure.fill:
        classes, attributes = " filled", f' fill="{figure.fill}"'
    if figure.stroke:
        classes += " stroked"
        attributes += f' stroke="{figure.stroke}" color="{figure.stroke}"'
    return classes, attributes


def _inked(shape: Figure, text: str) -> str:
    """Text inside a shape. On the author's fill, the theme's colour might not be legible."""
    if not (shape.fill and text) or shape.expanded:
        return text
    return f'<g class="inked" fill="{shape.ink or _contrast(shape.fill)}">{text}</g>'


def _contrast(fill: str) -> str:
    red, green, blue = bytes.fromhex(fill[1:])
    return "#1c2533" if 0.3 * red + 0.59 * green + 0.11 * blue > 60 else "#c8cfdb"


def _fitted(shape: Figure, text: str, box: Box) -> str:
    """Text in the middle of a box, made smaller if it would not fit or a word would be broken."""
    for scale in _SCALES:
        rows = min(max(int(box.height / scale) // LINE_HEIGHT, 1), _MOST_LINES)
        words = wrap(text, max(int((box.width - 8) / scale), 20), rows)
        is_whole = "".join(words.lines).replace(" ", "") == "".join(text.split())
        if is_whole and (scale <= 0.8 or " ".join(words.lines).split() == text.split()):
            break
    if not words.lines:
        return ""
    corner = Point(-words.box.width // 2, -words.box.height // 2)
    if scale == 1:
        return _inked(shape, lines(words.moved(corner).moved(box.centre)))
    placed = f"translate({box.centre.x} {box.centre.y}) scale({scale})"
    return f'<g transform="{placed}">{_inked(shape, lines(words.moved(corner)))}</g>'


def _datum(shape: Figure, box: Box) -> str:
    x, y, width, height = box
    if shape.kind is FigureKind.ENVELOPE:
        return sign(symbols.ENVELOPE, box.centre, "shape", max(width / 18, 0.5))
    if shape.kind is FigureKind.STORE:
        arc = f"a{width / 2} 7 0 0"
        top = f"M{x} {y + 7}{arc} 1 {width} 0v{height - 14}{arc} 1 {-width} 0Z"
        rim = f"M{x} {y + 7}{arc} 0 {width} 0"
        return f'<path class="shape" d="{top}"/><path class="sign" d="{rim}"/>'
    page = f"M{x} {y}h{width - 10}l10 10v{height - 10}h{-width}Zm{width - 10} 0v10h10"
    signs = sign(_SEVERAL, Point(box.centre.x, box.bottom - 8), scale=0.9) * shape.several
    if shape.kind is not FigureKind.DATA:
        kind = "sign" if shape.kind is FigureKind.INPUT else "thrown"
        signs += sign(symbols.ARROW, Point(x + 11, y + 10), kind, 0.8)
    return f'<path class="shape" d="{page}"/>{signs}'


def _inside(step: Step | None, box: Box) -> Callable[[float, float], bool]:
    """Whether a point is well within a shape's outline."""
    across, down = max(box.width / 2 - 1.5, 0.1), max(box.height / 2 - 1.5, 0.1)

    def inside(x: float, y: float) -> bool:
        dx, dy = abs(x - box.x - box.width / 2) / across, abs(y - box.y - box.height / 2) / down
        if isinstance(step, Gateway):
            return dx + dy < 1
        return dx * dx + dy * dy < 1 if isinstance(step, Event) else max(dx, dy) < 1

    return inside


def _path(points: Sequence[Point]) -> str:
    """A line with rounded corners."""

    def towards(start: Point, end: Point) -> str:
        way = complex(*end) - complex(*start)
        point = complex(*start) + way * min(_CORNER / max(abs(way), 1), 0.5)
        return f"{point.real:.0f} {point.imag:.0f}"

    path = f"M{points[0].x} {points[0].y}"
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        path += f"L{towards(corner, before)}Q{corner.x} {corner.y} {towards(corner, after)}"
    return f'<path class="line" d="{path}L{points[-1].x} {points[-1].y}"/>'


def _at_start(points: Sequence[Point], kind: str, path: str) -> str:
    """A symbol whose origin is the start of a line, and whose x axis runs along it."""
    way = complex(*points[1]) - complex(*points[0])
    way = way / abs(way) if way else 1
    turned = f"{way.real:z.2f} {way.imag:z.2f} {-way.imag:z.2f} {way.real:z.2f}"
    placed = f"matrix({turned} {points[0].x} {points[0].y})"
    return f'<path class="{kind}" transform="{placed}" d="{path}"/>'
