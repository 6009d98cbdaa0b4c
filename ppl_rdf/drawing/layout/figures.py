"""How much room one step takes, with its label, its handlers and its data."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ppl_rdf.drawing.layout.geometry import NO_TEXT, Box, Point, Text, text_width, wrap
from ppl_rdf.drawing.layout.turns import VerticalSide
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.steps import Event, Gateway, Handler, Step
from ppl_rdf.model.terms import Argument, DataKind, Parameter, Variable

EVENT_SIZE = 36
GATEWAY_SIZE = 50
DRAWN_DATA: dict[str, tuple[int, int]] = {DataKind.OBJECT: (30, 40), DataKind.STORE: (40, 40)}
_TASK_WIDTH, _TASK_HEIGHT, _WIDEST_TASK = 110, 70, 230
_TASK_PADDING = 48  # room for a sign above the text, and for markers and handlers below it
_DATA_REACH = 26  # from a step up to its data

SmallStep = Gateway | Event  # of one size, with its label outside its shape


@dataclass(frozen=True)
class Captions:
    """The functions that give the words of a picture.

    A `detail` goes in smaller type under an activity's caption.
    """

    step: Callable[[Step], str]
    arc: Callable[[Arc], str]
    detail: Callable[[Step], str] = lambda _: ""
    width: int = 90  # of a label outside its shape
    raised: Container[str] = ()  # the events and gateways that must keep their undersides clear

    def label(self, text: str) -> Text:
        """A label outside its shape, which grows wider to keep a long word whole."""
        if not text:
            return NO_TEXT
        widest = max([self.width, *map(text_width, text.split())])
        return wrap(text, min(widest, _WIDEST_TASK))


class DataShape(NamedTuple):
    """A data object or store, drawn above the step that reads or writes it."""

    step: str
    argument: Argument
    parameter: Parameter
    box: Box
    label: Text
    line: tuple[Point, Point]  # from the datum to the step

    def moved(self, by: Point) -> "DataShape":
        start, end = (Point(point.x + by.x, point.y + by.y) for point in self.line)
        return self._replace(box=self.box.moved(by), label=self.label.moved(by), line=(start, end))


@dataclass
class Figure:
    """A step and what hangs on it, around the point where its column and row meet."""

    step: Step
    box: Box
    handlers: dict[str, Box] = field(default_factory=dict)
    labels: dict[str, Text] = field(default_factory=dict)
    detail: Text | None = None
    data: list[DataShape] = field(default_factory=list)

    def extent(self) -> Box:
        boxes = [*self.handlers.values()]
        for text in self.labels.values():
            boxes.append(text.box)
        for datum in self.data:
            boxes += (datum.box, datum.label.box)
        return self.box.around(boxes)

    def label_outside(self, captions: Captions, taken: Container[VerticalSide]) -> None:
        """Labels an event below and a gateway above, unless something else is there."""
        text = captions.label(captions.step(self.step))
        if not text.lines:
            return
        _, _, width, height = text.box
        top_taken = VerticalSide.TOP in taken or bool(self.data)
        if isinstance(self.step, Gateway) and top_taken and VerticalSide.BOTTOM in taken:
            corner = Point(-width - 14, -height - 16)
        elif not top_taken and (isinstance(self.step, Gateway) or self.step.id in captions.raised):
            corner = Point(-width // 2, self.box.y - height - 5)
        else:
            corner = Point(-width // 2, self.box.bottom + 5)
        self.labels[self.step.id] = text.moved(corner)

    def attach(self, handlers: Sequence[Handler], captions: Captions) -> None:
        """Lines handlers up on the lower edge, from the right, so that their arcs do not cross."""
        texts = [captions.label(captions.step(handler)) for handler in handlers]
        strides = [max(EVENT_SIZE + 8, text.box.width + 16) for text in texts[1:]]
        width = max(self.box.width, sum(strides) + 56)
        self.box = self.box._replace(x=-width // 2, width=width)
        x, radius = self.box.right - 28, EVENT_SIZE // 2
        for handler, text, stride in zip(handlers, texts, [0, *strides], strict=True):
            x -= stride
            y = self.box.bottom - radius
            self.handlers[handler.id] = Box(x - radius, y, EVENT_SIZE, EVENT_SIZE)
            if text.lines:
                self.labels[handler.id] = text.moved(Point(x + 7, y + EVENT_SIZE + 1))

    def show_data(self, parameters: Mapping[str, Parameter]) -> None:
        shown = [
            (argument, parameter, wrap(parameter.name if parameter.object_type else "", 90))
            for argument in self.step.arguments
            if isinstance(argument.value, Variable)
            and (parameter := parameters.get(argument.value.name))
            and parameter.data_kind
        ]
        strides = [max(48, text.box.width + 12) for _, _, text in shown]
        left, reach = -sum(strides) // 2, max(0, self.box.width // 2 - 18)
        for (argument, parameter, text), stride in zip(shown, strides, strict=True):
            x, (width, height) = left + stride // 2, DRAWN_DATA[parameter.kind]
            box = Box(x - width // 2, self.box.y - _DATA_REACH - height, width, height)
            label = text.moved(Point(x - text.box.width // 2, box.y - text.box.height - 3))
            line = (Point(x, box.bottom), Point(max(-reach, min(reach, x)), self.box.y))
            self.data.append(DataShape(self.step.id, argument, parameter, box, label, line))
            left += stride


def plain_figure(step: Step, captions: Captions) -> Figure:
    """The figure of any step but a scope."""
    if isinstance(step, SmallStep):
        size = GATEWAY_SIZE if isinstance(step, Gateway) else EVENT_SIZE
        return Figure(step, Box(-size // 2, -size // 2, size, size))
    caption, detail = captions.step(step), captions.detail(step)
    words = f"{caption} {detail}".split()
    wanted = max([text_width(caption) // 3, text_width(detail) // 2, *map(text_width, words)]) + 24
    width = min(max(_TASK_WIDTH, wanted + wanted % 2), _WIDEST_TASK)
    text, small = wrap(caption, width - 16), wrap(detail, width - 8, 3)
    filled = text.box.height + small.box.height
    height = max(_TASK_HEIGHT, filled + filled % 2 + _TASK_PADDING)
    figure = Figure(step, Box(-width // 2, -height // 2, width, height))
    figure.labels[step.id] = text.moved(Point(-text.box.width // 2, -filled // 2))
    if small.lines:
        figure.detail = small.moved(Point(-small.box.width // 2, text.box.height - filled // 2))
    return figure
