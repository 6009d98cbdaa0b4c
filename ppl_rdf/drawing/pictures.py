"""Choosing what to draw, and in which format."""

from collections.abc import Iterable, Sequence

from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.drawing.marks import Marks
from ppl_rdf.drawing.render.call_graph import call_graph_dot, call_graph_svg
from ppl_rdf.drawing.render.dot import procedure_dot
from ppl_rdf.drawing.render.raster import png
from ppl_rdf.drawing.render.svg import procedure_svg
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import AmbiguousNameError, InputError, UnknownNameError
from ppl_rdf.model.names import fold
from ppl_rdf.model.sources import Procedure

FORMATS = ("svg", "png", "dot")
LAYOUTS = ("author", "auto")  # the source's diagram if it has one, or always our own


def draw(
    catalog: Catalog,
    procedure: Procedure | None,
    to: str = "svg",
    marks: Marks | None = None,
    layout: str = "author",
) -> bytes:
    """The chart of a procedure, or with None the call graph, as a file in one of `FORMATS`."""
    if to not in FORMATS:
        raise UnknownNameError("picture format", to, FORMATS)
    if layout not in LAYOUTS:
        raise UnknownNameError("layout", layout, LAYOUTS)
    if to == "dot":
        return (procedure_dot(procedure, marks) if procedure else call_graph_dot(catalog)).encode()
    source = catalog.by_path.get(procedure.source) if procedure and layout == "author" else None
    svg = procedure_svg(procedure, marks, source=source) if procedure else call_graph_svg(catalog)
    return png(svg) if to == "png" else svg.encode()


def draw_named(
    catalog: Catalog, name: str | None, to: str, highlight: Sequence[str], layout: str
) -> bytes:
    """What `draw` gives for a procedure and the steps to highlight in it, all by name."""
    if name:
        procedure = catalog.find(name)
        return draw(catalog, procedure, to, Marks(step_ids(procedure, highlight)), layout)
    if highlight:
        raise InputError.at("the call graph has no steps to highlight; name a procedure")
    return draw(catalog, None, to, layout=layout)


def step_ids(procedure: Procedure, names: Iterable[str]) -> list[str]:
    """The steps with these ids or, failing that, these labels in any letter case."""
    chart = procedure.chart

    def find(name: str) -> str:
        fitting = [step.id for step in chart.steps if step.label and fold(step.label) == fold(name)]
        if len(fitting) > 1:
            raise AmbiguousNameError("step", name, fitting)
        if not fitting:
            raise UnknownNameError("step", name, map(str, chart.steps))
        return fitting[0]

    return [name if name in chart.by_id else find(name) for name in names]


def witness(analysis: Analysis, procedure: Procedure) -> list[str]:
    """A procedure's steps in the run to its first problem, and those at fault. Empty if none."""
    (result,) = analysis.check([procedure]).results
    for problem in result.problems:
        run = [each.step.id for each in problem.witness.steps if each.procedure is procedure]
        at_fault = [each.step.id for each in problem.steps if each.procedure is procedure]
        if run or at_fault:
            return run + [step for step in at_fault if step not in run]
    return []
