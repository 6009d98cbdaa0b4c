"""A procedure in Graphviz's DOT, for those who lay out and style pictures themselves."""

from collections.abc import Iterator, Sequence

from ppl_rdf.drawing.captions import step_caption, step_detail
from ppl_rdf.drawing.layout.geometry import wrap
from ppl_rdf.drawing.marks import Marks
from ppl_rdf.drawing.render.stubs import without_stubs
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Event, Gateway, Handler, Mode, Outcome, Scope, Start, Step

PREAMBLE = (
    'graph [rankdir=LR, fontname="Helvetica", fontsize=12, color="#d3dae4", labeljust=l];',
    'node [fontname="Helvetica", fontsize=12, shape=box, style="rounded,filled",'
    ' color="#4a76c9", fillcolor="#edf3fe"];',
    'edge [fontname="Helvetica", fontsize=11, color="#64728a", arrowsize=0.8];',
)
_HIGHLIGHT = 'color="#c2255c", penwidth=2.5'
_SIGNS = {Mode.EXCLUSIVE: "×", Mode.PARALLEL: "+", Mode.INCLUSIVE: "○", Mode.DEFERRED: "◎"}
# Graphviz reads entities and backslashes even inside quotes.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n", "\0": ""})


def quoted(text: str) -> str:
    """The text as a quoted DOT string."""
    return f'"{text.translate(_ESCAPES)}"'


def procedure_dot(procedure: Procedure, marks: Marks | None = None) -> str:
    """The chart as a digraph, with a cluster for each lane and scope."""
    marks = marks or Marks()
    chart = without_stubs(procedure).chart
    lit, trail = marks.trail(chart)

    def nodes(steps: Sequence[Step]) -> Iterator[str]:
        for step in steps:
            attributes = [_appearance(step)]
            if step.id in lit:
                attributes.append(_HIGHLIGHT)
            if step.id in marks.links:
                attributes.append(f"URL={quoted(marks.links[step.id])}")
            yield f"{quoted(step.id)} [{', '.join(attributes)}];"
            if isinstance(step, Scope):
                inside = nodes(chart.children[step.id])
                yield from _cluster(f"scope {step.id}", step_caption(step), inside)

    lines = [*PREAMBLE, f"label={quoted(procedure.name)}; labelloc=t;"]
    for lane in dict.fromkeys(step.lane for step in chart.children[""]):
        inside = nodes([step for step in chart.children[""] if step.lane == lane])
        lines += _cluster(f"lane {lane.key}", str(lane), inside) if lane else inside
    for step in chart.steps:
        ties = [(step.host, step.id)] if isinstance(step, Handler) else []
        if isinstance(step, Scope):
            ties = [(step.id, entry.id) for entry in chart.entries(step.id)]
        lines += (f"{quoted(a)} -> {quoted(b)} [style=dotted, arrowhead=none];" for a, b in ties)
        for arc in chart.exits(step):
            attributes = [f"label={_label(marks.caption(arc))}"]
            if arc in trail:
                attributes.append(_HIGHLIGHT)
            if arc.is_link or arc.is_association:
                attributes.append("style=dashed")
            lines.append(f"{quoted(arc.source)} -> {quoted(arc.target)} [{', '.join(attributes)}];")
    return digraph(procedure.name, lines)


def digraph(name: str, lines: Sequence[str]) -> str:
    """A DOT file with these statements."""
    return "\n".join([f"digraph {quoted(name)} {{", *(f"  {line}" for line in lines), "}\n"])


def _cluster(name: str, label: str, lines: Iterator[str]) -> list[str]:
    opening = f"subgraph {quoted(f'cluster {name}')} {{"
    return [opening, f"  label={quoted(label)};", *(f"  {line}" for line in lines), "}"]


def _label(*texts: str) -> str:
    return quoted("\n".join(line for text in texts for line in wrap(text, 160).lines))


def _appearance(step: Step) -> str:
    caption = step_caption(step)
    if isinstance(step, Gateway):
        colours = 'color="#b3820f", fillcolor="#fff6dd"'
        return (
            f"label={_label(caption or _SIGNS[step.mode])}, shape=diamond, style=filled, {colours}"
        )
    if not isinstance(step, Event):
        return f"label={_label(caption, step_detail(step))}"
    colours = 'color="#64728a", fillcolor=white'
    if isinstance(step, Start):
        colours = 'color="#2f8f57", fillcolor="#e6f6ec"'
    elif isinstance(step, End) and step.outcome is Outcome.FAILURE:
        colours = 'color="#c9423f", fillcolor="#fdecec"'
    rings = 1 if isinstance(step, Start) else 2
    rim = "penwidth=3" if isinstance(step, End) else f"peripheries={rings}"
    shape = "ellipse" if caption else "circle, width=0.35"
    return f"label={_label(caption)}, shape={shape}, {rim}, {colours}"
