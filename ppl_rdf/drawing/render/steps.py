"""A step in SVG: its shape and signs, and the marks that a caller puts on it."""

from collections.abc import Iterable, Iterator, Sequence

from ppl_rdf._util.xml_text import xml_text
from ppl_rdf.drawing.captions import description
from ppl_rdf.drawing.layout.figures import EVENT_SIZE, GATEWAY_SIZE
from ppl_rdf.drawing.layout.geometry import Box, Point, Text, text_width
from ppl_rdf.drawing.marks import Marks
from ppl_rdf.drawing.render import symbols
from ppl_rdf.drawing.render.svg_elements import lines, rectangle, sign, tooltip
from ppl_rdf.model import iris
from ppl_rdf.model.charts import Arc, Chart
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


class Pen:
    """What groups each step's elements. Only the steps of `charts` get ids and marks."""

    def __init__(self, charts: Iterable[Chart], marks: Marks, id_prefix: str) -> None:
        charts = list(charts)
        steps = tuple(step for chart in charts for step in chart.steps)
        whole = Chart(steps, tuple(arc for chart in charts for arc in chart.arcs))
        self.marks, self.prefix = marks, id_prefix
        self.own = set(map(id, (*whole.steps, *whole.arcs)))
        self.lit_steps, self.lit_arcs = marks.trail(whole)
        self.ordinals = marks.ordinals(whole)
        self.unnamed = set(whole.by_id)  # a step may be on two sheets

    def adopt(self, steps: Iterable[Step]) -> None:
        """Takes these copies of its steps as its own."""
        self.own.update(map(id, steps))

    def step_mark(self, step: Step) -> str:
        """The class, after a space, that the marks give a step. Else ""."""
        if id(step) not in self.own:
            return ""
        if step.id in self.marks.faults:
            return " highlight fault"
        return " highlight" if step.id in self.lit_steps else self.marks.change(step.id)

    def arc_mark(self, arc: Arc) -> str:
        if id(arc) not in self.own:
            return ""
        if self.lit_arcs and arc in self.lit_arcs:
            return " highlight"
        return self.marks.change(arc.id, (arc.source, arc.target))

    def count(self, arc: Arc) -> str:
        return self.marks.count(arc) if id(arc) in self.own else ""

    def step(self, step: Step, box: Box, body: str, paint: tuple[str, str] = ("", "")) -> str:
        """A step's group. `paint` has the classes and attributes of the author's colours."""
        name, title = "", tooltip(description(step))
        is_own = id(step) in self.own
        if is_own and step.id in self.unnamed:
            self.unnamed.remove(step.id)
            name = f' id="{xml_text(self.prefix + iris.escape(step.id))}"'
        if is_own and step.id in self.ordinals:
            body += _badge(self.ordinals[step.id], box)
        classes = f"step {_classes(step)}{self.step_mark(step)}{paint[0]}"
        group = f'<g{name} class="{classes}"{paint[1]}>{title}{body}</g>'
        href = self.marks.links.get(step.id) if is_own else None
        return group if href is None else f'<a href="{xml_text(href)}">{title}{group}</a>'


def step_shape(step: Step, box: Box, *, collapsed: bool = False, unmarked: bool = False) -> str:
    """The outline of a step, and the signs in it."""
    side = min(box.width, box.height)
    if isinstance(step, Gateway):
        return "".join(_gateway(step, box.centre, side / GATEWAY_SIZE, unmarked))
    if isinstance(step, Event):
        return "".join(_event(step, box.centre, side / EVENT_SIZE))
    return "".join(_activity(step, box, collapsed))


def _classes(step: Step) -> str:
    kind = type(step).__name__.lower()
    match step:
        case Task():
            return f"{kind} call" if step.is_call else kind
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


def _gateway(step: Gateway, centre: Point, scale: float, unmarked: bool) -> Iterator[str]:
    yield sign(symbols.DIAMOND, centre, "shape", scale)
    if not unmarked:
        inner = symbols.COMPLEX if step.is_complex else symbols.GATEWAYS[step.mode]
        yield sign(symbols.ALL_EVENTS if step.awaits_all else inner, centre, scale=scale)


def _event(step: Event, centre: Point, scale: float) -> Iterator[str]:
    yield sign(symbols.CIRCLE, centre, "shape", scale)
    if not isinstance(step, (Start, End)):
        yield sign(symbols.RIM, centre, "sign rim", scale)
    signs = [symbols.TRIGGERS[trigger.kind] for trigger in step.triggers]
    if isinstance(step, End) and step.outcome is Outcome.TERMINATE:
        signs = [symbols.TERMINATE]
    elif isinstance(step, End) and step.outcome is Outcome.FAILURE and not signs:
        signs = [symbols.TRIGGERS[TriggerKind.FAILURE]]
    if signs:
        several = symbols.ALL_TRIGGERS if step.awaits_all else symbols.SEVERAL_TRIGGERS
        kind = "thrown" if isinstance(step, End | Send) else "sign"
        yield sign(signs[0] if len(signs) == 1 else several, centre, kind, scale)


def _activity(step: Step, box: Box, collapsed: bool) -> Iterator[str]:
    yield rectangle(box)
    if step.is_transaction and min(box.width, box.height) > 6:
        yield rectangle(Box(box.x + 3, box.y + 3, box.width - 6, box.height - 6), 7, "sign")
    if step.task_type in symbols.TASKS:
        yield sign(symbols.TASKS[step.task_type], Point(box.x + 13, box.y + 12), scale=0.7)
    if isinstance(step, (Task, Scope)):
        signs = [symbols.REPEATS[step.repeat.repetition]] if step.repeat else []
        if step.compensates:
            signs.append(symbols.TRIGGERS[TriggerKind.COMPENSATION])
        if collapsed:
            signs.append(symbols.CALL)
        if step.ad_hoc:
            signs.append(symbols.AD_HOC)
        for index, each in enumerate(signs):
            x = box.centre.x + 16 * index - 8 * (len(signs) - 1)
            yield sign(each, Point(x, box.bottom - 10), scale=0.9)
