"""The author's diagram matched with the model: which sheets there are, and what each shows.

The model has the last word. A figure whose step or arc is gone is left out, and an arc that has
no line, or one that leads elsewhere, gets a new one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ppl_rdf.drawing.layout.geometry import Box, Point
from ppl_rdf.drawing.layout.lines import reaches, route
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.diagrams import Figure, FigureKind, Plane
from ppl_rdf.model.sources import MessageEnd, MessageFlow, Procedure, Source
from ppl_rdf.model.steps import Scope, Step


@dataclass
class Sheet:
    """Figures that are seen together, each with what it stands for in the model."""

    caption: str
    shapes: dict[str, Figure] = field(default_factory=dict)
    steps: dict[str, Step] = field(default_factory=dict)  # by the id of the shape
    arcs: list[tuple[Figure, Arc]] = field(default_factory=list)
    messages: list[tuple[Figure, MessageFlow]] = field(default_factory=list)
    associations: list[Figure] = field(default_factory=list)
    procedures: set[str] = field(default_factory=set)

    def box(self, name: str) -> Box:
        return Box(*self.shapes[name].bounds or (0, 0, 0, 0))


def figure_id(step: Step) -> str:
    """The id by which a diagram knows a step."""
    return step.source_id or step.id


class Sheets:
    """The sheets of a source. Where ids clash, the steps of `preferred` take the figures."""

    def __init__(self, source: Source, preferred: Procedure | None = None) -> None:
        self.source = source
        self.procedures = {each.id: each for each in source.procedures}
        self.owners: dict[str, tuple[Procedure, Step]] = {}
        if preferred:
            self.procedures[preferred.id] = preferred
        for procedure in sorted(self.procedures.values(), key=lambda p: p is not preferred):
            for step in procedure.chart.steps:
                self.owners.setdefault(figure_id(step), (procedure, step))
        planes = source.diagram.planes if source.diagram else ()
        self.sheets = [sheet for plane in planes for sheet in self._sheets(plane) if sheet.shapes]
        self._shown = {id(step) for sheet in self.sheets for step in sheet.steps.values()}
        self._open = {
            name for sheet in self.sheets for name, shape in sheet.shapes.items() if shape.expanded
        }

    def of(self, procedures: Sequence[Procedure]) -> list[Sheet]:
        """The sheets that show some of these procedures, those with the outermost steps first."""
        wanted = {each.id for each in procedures}
        sheets = (sheet for sheet in self.sheets if sheet.procedures & wanted)
        return sorted(
            sheets, key=lambda s: bool(s.steps) and all(e.scope for e in s.steps.values())
        )

    def show(self, procedures: Sequence[Procedure]) -> bool:
        """Whether each step is drawn, or lies in a collapsed scope that is."""
        is_whole = all(self.undrawn_scopes(each) is not None for each in procedures)
        return is_whole and bool(self.of(procedures))

    def show_together(self, procedures: Sequence[Procedure]) -> bool:
        """Whether one sheet shows all these procedures."""
        wanted = {each.id for each in procedures}
        return self.show(procedures) and any(wanted <= each.procedures for each in self.sheets)

    def undrawn_scopes(self, procedure: Procedure) -> list[Step] | None:
        """The collapsed scopes that have steps with no shape. None if some other step has none."""
        chart, found = procedure.chart, {}
        for step in chart.steps:
            if id(step) not in self._shown:
                around = (chart[name] for name in chart.enclosing(step) if name)
                scope = next((each for each in around if id(each) in self._shown), None)
                if scope is None or figure_id(scope) in self._open:
                    return None
                found[scope.id] = scope
        return list(found.values())

    def _sheets(self, plane: Plane) -> Iterator[Sheet]:
        """A plane, and apart from it the contents of each collapsed scope that lie on it."""
        shapes: dict[str, Figure] = {}
        for figure in plane.figures:
            if figure.bounds and (figure.kind is not FigureKind.NODE or figure.id in self.owners):
                shapes.setdefault(figure.id, figure)
        lines = {figure.id: figure for figure in reversed(plane.figures) if figure.points}
        self._settle_scopes(shapes, plane.subject)
        homes = {name: self._home(name, shapes) for name in shapes if name in self.owners}
        ties = [each for each in reversed(lines.values()) if each.kind is FigureKind.ASSOCIATION]
        for tie in ties:
            for near, far in zip(tie.refers, reversed(tie.refers), strict=True):
                if near in self.owners and near in homes and far not in self.owners:
                    homes[far] = min(homes.get(far, homes[near]), homes[near])
        sheets = {"": Sheet(self._caption(plane.subject))}
        for name, shape in shapes.items():
            if (home := homes.get(name, "")) not in sheets:
                sheets[home] = Sheet(self._caption(home))
            self._add_shape(sheets[home], shape)
        for sheet in sheets.values():
            self._add_arcs(sheet, lines)
            self._add_messages(sheet, lines, is_main=sheet is sheets[""])
            taken = {figure.id for figure, _ in sheet.arcs}
            known = {*sheet.shapes, *taken, *(figure.id for figure, _ in sheet.messages)}
            sheet.associations += (
                tie for tie in ties if tie.id not in taken and known >= set(tie.refers) - {""}
            )
            yield sheet

    def _settle_scopes(self, shapes: dict[str, Figure], subject: str) -> None:
        """Makes a scope expanded just if its steps are drawn in it: tools differ in saying so."""
        inner: defaultdict[str, list[Figure]] = defaultdict(list)
        for name, shape in shapes.items():
            if name in self.owners and (step := self.owners[name][1]).scope:
                inner[figure_id(self.owners[name][0].chart[step.scope])].append(shape)
        for name, shape in list(shapes.items()):
            if shape.bounds and name in self.owners and isinstance(self.owners[name][1], Scope):
                held = [shape.bounds.holds_centre(e.bounds) for e in inner[name] if e.bounds]
                is_open = bool(held) and (shape.expanded or name == subject or all(held))
                shapes[name] = shape._replace(expanded=is_open)

    def _home(self, name: str, shapes: dict[str, Figure]) -> str:
        """The nearest scope around a step that is collapsed on this plane, if one is."""
        procedure, step = self.owners[name]
        chart = procedure.chart
        around = (figure_id(chart[scope]) for scope in chart.enclosing(step) if scope)
        return next((each for each in around if each in shapes and not shapes[each].expanded), "")

    def _caption(self, subject: str) -> str:
        if subject in self.owners:
            return str(self.owners[subject][1])
        return self.procedures[subject].name if subject in self.procedures else ""

    def _add_shape(self, sheet: Sheet, shape: Figure) -> None:
        sheet.shapes[shape.id] = shape
        if shape.kind is FigureKind.NODE:
            procedure, sheet.steps[shape.id] = self.owners[shape.id]
            sheet.procedures.add(procedure.id)
        elif shape.kind is FigureKind.POOL:
            sheet.procedures.update(self.procedures.keys() & {shape.id, *shape.refers})

    def _add_arcs(self, sheet: Sheet, lines: dict[str, Figure]) -> None:
        for name, step in sheet.steps.items():
            chart = self.owners[name][0].chart
            for arc in chart.outgoing[step.id]:
                target = figure_id(chart[arc.target])
                if not arc.is_link and target in sheet.steps:
                    line = lines.get(arc.id) or Figure(FigureKind.FLOW, arc.id)
                    sheet.arcs.append((_between(line, sheet, name, target), arc))

    def _add_messages(self, sheet: Sheet, lines: dict[str, Figure], *, is_main: bool) -> None:
        pools = {
            name: shape.id
            for shape in sheet.shapes.values()
            if shape.kind is FigureKind.POOL
            for name in (shape.id, *shape.refers)
        }

        def shape_of(end: MessageEnd) -> str:
            """The step, else the nearest thing around it that this sheet shows."""
            if not end.step or end.procedure not in self.procedures:
                return pools.get(end.procedure, "")
            chart = self.procedures[end.procedure].chart
            names = (end.step, *chart.enclosing(chart[end.step])) if end.step in chart.by_id else ()
            shapes = (figure_id(chart[name]) for name in names if name)
            return next((s for s in shapes if s in sheet.steps), pools.get(end.procedure, ""))

        for message in self.source.messages if is_main else ():
            sender, receiver = shape_of(message.sender), shape_of(message.receiver)
            if sender and receiver:
                line = lines.get(message.id) or Figure(FigureKind.MESSAGE, message.id)
                sheet.messages.append((_between(line, sheet, sender, receiver), message))


def _between(line: Figure, sheet: Sheet, source: str, target: str) -> Figure:
    """A line that joins two shapes: the author's if it does, else a new one."""
    start, end = sheet.box(source), sheet.box(target)
    points = [Point(*each) for each in line.points]
    for way in (points, points[::-1]) if points else ():
        if reaches(way[0], start) and reaches(way[-1], end):
            return line._replace(points=tuple(way), refers=(source, target))
    return line._replace(points=tuple(route(start, end)), label=None, refers=(source, target))
