"""Layout and pictures: a procedure's chart and a library's call graph, as SVG, PNG and DOT."""

from ppl_rdf.drawing.calls import call_graph_dot, call_graph_svg
from ppl_rdf.drawing.canvas import stylesheet
from ppl_rdf.drawing.dot import procedure_dot
from ppl_rdf.drawing.marks import Marks
from ppl_rdf.drawing.raster import png
from ppl_rdf.drawing.svg import procedure_svg

__all__ = [
    "Marks",
    "call_graph_dot",
    "call_graph_svg",
    "png",
    "procedure_dot",
    "procedure_svg",
    "stylesheet",
]
