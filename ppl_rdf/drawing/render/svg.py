"""A procedure, or all that a source draws, as SVG: to stand alone or inside a page."""

from collections.abc import Iterator, Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.drawing.layout.geometry import Box, Point, wrap
from ppl_rdf.drawing.marks import Marks
from ppl_rdf.drawing.render.drawn import drawn
from ppl_rdf.drawing.render.laid_out import laid_out
from ppl_rdf.drawing.render.steps import Pen
from ppl_rdf.drawing.render.stubs import without_stubs
from ppl_rdf.drawing.render.svg_elements import lines, picture
from ppl_rdf.drawing.sheets import Sheets
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import Step

_MARGIN, _GAP = 10, 30
_CAPTION_WIDTH = 600


def procedure_svg(
    procedure: Procedure,
    marks: Marks | None = None,
    *,
    source: Source | None = None,
    id_prefix: str = "",
    styled: bool = True,
) -> str:
    """The chart as one `<svg>` element. Each step's id is `id_prefix` and its IRI's fragment.

    Given its `source`, it is drawn as its author drew it, with the pools beside it. A page that
    has `stylesheet()` among its own styles can leave it out with `styled=False`.
    """
    marks = marks or Marks()
    if source and source.diagram and (sheets := Sheets(source, procedure)).show([procedure]):
        parts, size = _stacked(sheets, [procedure], Pen([procedure.chart], marks, id_prefix))
    else:
        procedure = without_stubs(procedure)
        parts, size = laid_out(procedure, Pen([procedure.chart], marks, id_prefix))
    name = procedure.name
    return picture(parts, size, f"Flow chart of {name}", styled=styled, title=name)


def source_svg(
    source: Source, marks: Marks | None = None, *, id_prefix: str = "", styled: bool = True
) -> str | None:
    """A source's diagram, and below it each procedure that this lacks. None if it lacks all."""
    sheets, procedures = Sheets(source), source.procedures
    if not any(sheets.show([each]) for each in procedures):
        return None
    pen = Pen((each.chart for each in procedures), marks or Marks(), id_prefix)
    parts, size = _stacked(sheets, procedures, pen)
    return picture(parts, size, f"Diagram of {source.path}", styled=styled, title=source.path)


def _stacked(sheets: Sheets, procedures: Sequence[Procedure], pen: Pen) -> tuple[list[str], Point]:
    """The sheets of some procedures, one below the other."""
    parts, width, top = list[str](), 0, _MARGIN
    for caption, elements, box in _pieces(sheets, procedures, pen):
        if parts and caption:
            text = wrap(caption, _CAPTION_WIDTH, 1).moved(Point(_MARGIN, top))
            parts.append(lines(text, "caption", centred=False))
            width, top = max(width, text.box.width * 11 // 10), text.box.bottom + _MARGIN
        parts += [f'<g transform="translate({_MARGIN - box.x} {top - box.y})">', *elements, "</g>"]
        width, top = max(width, box.width), top + box.height + _GAP
    return parts, Point(width + 2 * _MARGIN, top - _GAP + _MARGIN)


def _pieces(
    sheets: Sheets, procedures: Sequence[Procedure], pen: Pen
) -> Iterator[tuple[str, list[str], Box]]:
    for sheet in sheets.of([each for each in procedures if sheets.show([each])]):
        yield sheet.caption, *drawn(sheet, pen)
    for procedure in procedures:
        if (scopes := sheets.undrawn_scopes(procedure)) is None:
            elements, size = laid_out(procedure, pen)
            yield procedure.name, elements, Box(0, 0, *size)
        for scope in scopes or ():
            inner = _contents(procedure, scope)
            pen.adopt(inner.chart.steps)
            elements, size = laid_out(inner, pen)
            yield str(scope), elements, Box(0, 0, *size)


def _contents(procedure: Procedure, scope: Step) -> Procedure:
    """The steps inside a scope as a procedure of their own."""
    chart = procedure.chart
    steps = {
        step.id: replace(step, lane=None, scope="" if step.scope == scope.id else step.scope)
        for step in chart.steps
        if scope.id in chart.enclosing(step)
    }
    arcs = tuple(arc for arc in chart.arcs if arc.source in steps)
    return replace(procedure, chart=Chart(tuple(steps.values()), arcs))
