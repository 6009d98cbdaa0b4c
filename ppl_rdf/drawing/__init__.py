"""Layout and pictures: a procedure's chart and a library's call graph, as SVG, PNG and DOT.

`layout` places the steps, unless `sheets` finds them in the author's diagram, and `render` writes
the files. `pictures` chooses what to draw, `captions` has the words for steps and arcs, and
`marks` is what a caller adds.
"""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.drawing.marks import Marks
    from ppl_rdf.drawing.render.call_graph import call_graph_dot, call_graph_svg
    from ppl_rdf.drawing.render.dot import procedure_dot
    from ppl_rdf.drawing.render.raster import png
    from ppl_rdf.drawing.render.svg import procedure_svg, source_svg
    from ppl_rdf.drawing.render.svg_elements import stylesheet
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = [
    "Marks",
    "call_graph_dot",
    "call_graph_svg",
    "png",
    "procedure_dot",
    "procedure_svg",
    "source_svg",
    "stylesheet",
]
