"""The call graph of a library: which procedure can call which."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from ppl_rdf._util.xml_text import xml_text
from ppl_rdf.behaviour.call_graph import CallGraph
from ppl_rdf.drawing.layout.geometry import Box, Point, Text, wrap
from ppl_rdf.drawing.render.dot import PREAMBLE, digraph, quoted
from ppl_rdf.drawing.render.svg_elements import arrow_head, lines, picture, rectangle, tooltip
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import MissingExtraError
from ppl_rdf.model.steps import ProcedureRef

_MARGIN = 16
_POINTS_PER_INCH = 72


def _calls(catalog: Catalog) -> Iterator[tuple[ProcedureRef, ProcedureRef]]:
    graph = CallGraph(catalog)
    return ((ref, callee) for ref in catalog.procedures for callee in graph.callees(ref))


def _titles(catalog: Catalog) -> dict[ProcedureRef, str]:
    """Each procedure's name, with its place where another has that name too."""
    count = Counter(procedure.name for procedure in catalog.procedures.values())
    return {
        ref: each.name if count[each.name] == 1 else f"{each.name} ({'/'.join(ref)})"
        for ref, each in catalog.procedures.items()
    }


def call_graph_dot(catalog: Catalog) -> str:
    """Each procedure as a node named `path/id`, with an edge to each one that it can call."""
    names = {ref: quoted("/".join(ref)) for ref in catalog.procedures}
    nodes = [f"{names[ref]} [label={quoted(title)}];" for ref, title in _titles(catalog).items()]
    edges = [f"{names[caller]} -> {names[callee]};" for caller, callee in _calls(catalog)]
    return digraph("Calls", [*PREAMBLE, *nodes, *edges])


def call_graph_svg(
    catalog: Catalog,
    links: Mapping[ProcedureRef, str] | None = None,
    *,
    calls: Iterable[tuple[ProcedureRef, ProcedureRef]] = (),
    styled: bool = True,
) -> str:
    """The call graph as one `<svg>` element. Graphviz places it, and sees none of its text.

    With the `calls` given, the catalog needs no charts.
    """
    try:
        import pygraphviz
    except ImportError:
        raise MissingExtraError("drawing a call graph", "draw") from None

    graph = pygraphviz.AGraph(directed=True, strict=False, rankdir="LR", nodesep=0.2, ranksep=0.7)
    graph.graph_attr.update(pack=24, packmode="array_t", nslimit=4, mclimit=0.5)
    graph.node_attr.update(shape="box", fixedsize=True, label="")
    numbers = {ref: str(number) for number, ref in enumerate(catalog.procedures)}
    texts = {ref: wrap(title, 220, 6) for ref, title in _titles(catalog).items()}
    sizes = {ref: Point(text.box.width + 28, text.box.height + 20) for ref, text in texts.items()}
    for ref, (width, height) in sizes.items():
        graph.add_node(
            numbers[ref], width=width / _POINTS_PER_INCH, height=height / _POINTS_PER_INCH
        )
    graph.add_edges_from([(numbers[a], numbers[b]) for a, b in calls or _calls(catalog)])
    graph.layout("dot")
    left, low, right, high = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(",")[-2:])
        return Point(round(x - left) + _MARGIN, round(high - y) + _MARGIN)

    parts = [_curve([*map(point, edge.attr["pos"].split())]) for edge in graph.edges()]
    for ref, number in numbers.items():
        centre, size = point(graph.get_node(number).attr["pos"]), sizes[ref]
        node = _node(ref, texts[ref], Box(centre.x - size.x // 2, centre.y - size.y // 2, *size))
        href = links and links.get(ref)
        parts.append(f'<a href="{xml_text(href)}">{node}</a>' if href else node)
    whole = Point(round(right - left) + 2 * _MARGIN, round(high - low) + 2 * _MARGIN)
    return picture(parts, whole, "Call graph", styled=styled)


def _curve(points: list[Point]) -> str:
    """An edge from Graphviz's spline, which begins with the tip of its arrow."""
    tip, start, *controls = points
    path = f"M{start.x} {start.y}C{' '.join(f'{x} {y}' for x, y in controls)}"
    return f'<g class="arc"><path class="line" d="{path}"/>{arrow_head(controls[-1], tip)}</g>'


def _node(ref: ProcedureRef, text: Text, box: Box) -> str:
    label = lines(text.moved(Point(box.x + 14, box.y + 9)))
    title = tooltip("/".join(ref))
    return f'<g class="procedure task">{title}{rectangle(box, 8)}{label}</g>'
