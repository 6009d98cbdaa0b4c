"""The lints on how a process is drawn. They read the source's diagram, so only they pay for it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from ppl_rdf.gate.lints.process import Hits, Part, Process
from ppl_rdf.model.diagrams import Bounds, Figure, FigureKind
from ppl_rdf.model.steps import Handler


def _undrawn(process: Process) -> Hits:
    if not process.planes:
        yield process.procedure, f"{process.name(process.procedure)} has no diagram"
        return
    drawn = {figure.id for plane in process.planes for figure in plane.figures}
    missing = (
        *(step for step in process.steps if step.source_id not in drawn),
        *(arc for arc in process.chart.arcs if not arc.is_link and arc.id not in drawn),
    )
    for element in missing:
        yield element, f"{process.name(element)} is not in the diagram"
    for flow in process.source.messages:
        if flow.sender.procedure == process.procedure.id and flow.id not in drawn:
            said = f"the message flow {flow.label or flow.id!r} is not in the diagram"
            yield Part(flow.id, flow.position), said


def unnamed_pools_and_lanes(process: Process) -> Hits:
    """Those that are drawn with no name. The first process of a file answers for all of them."""
    first = next(each for each in process.source.procedures if each.kind == "process")
    figures = (figure for plane in process.planes for figure in plane.figures)
    for each in {f.id: f for f in figures}.values() if process.procedure is first else ():
        if each.kind in (FigureKind.POOL, FigureKind.LANE) and not each.text:
            yield Part(each.id, first.position), f"the {each.kind} {each.id!r} has no label"


def _misplaced(process: Process) -> Hits:
    for plane in process.planes:
        shapes = {f.id: f for f in plane.figures if f.bounds}
        pools = [f for f in shapes.values() if f.kind is FigureKind.POOL]
        own = next((f for f in pools if process.procedure.source_id in f.refers), None)
        if own and any(own in pair for pair in _overlapping(pools)):
            said = f"the pool of {process.name(process.procedure)} overlaps another"
            yield Part(own.id, process.procedure.position), said
        for scope, inside in process.chart.children.items():
            steps = {step.source_id: step for step in inside if step.source_id in shapes}
            faults = {}
            frame = shapes.get(process.chart[scope].source_id) if scope else own
            for name in steps if frame and (frame.expanded or not scope) else ():
                if not _holds(frame and frame.bounds, shapes[name].bounds):
                    faults[name] = f"lies outside its {'sub-process' if scope else 'pool'}"
            for one, other in _overlapping([shapes[name] for name in steps]):
                pairs = (steps[one.id], steps[other.id]), (steps[other.id], steps[one.id])
                is_attached = any(isinstance(a, Handler) and a.host == b.id for a, b in pairs)
                for step, beside in () if is_attached else pairs:
                    if step.source_id not in faults:
                        faults[step.source_id] = f"overlaps {process.name(beside)}"
            for name, fault in faults.items():
                yield steps[name], f"{process.name(steps[name])} {fault}"


def _holds(outer: Bounds | None, inner: Bounds | None) -> bool:
    if outer is None or inner is None:
        return True
    fits_across = outer.x <= inner.x and inner.x + inner.width <= outer.x + outer.width
    return fits_across and outer.y <= inner.y and inner.y + inner.height <= outer.y + outer.height


def _overlapping(figures: Sequence[Figure]) -> Iterator[tuple[Figure, Figure]]:
    """The pairs of shapes that overlap or touch, by a sweep from the left."""
    placed = sorted(((f.bounds, f) for f in figures if f.bounds), key=lambda each: each[0])
    for n, (one, figure) in enumerate(placed, 1):
        for other, beside in islice(placed, n, None):
            if other.x > one.x + one.width:
                break
            if other.y <= one.y + one.height and one.y <= other.y + other.height:
                yield figure, beside


LINTS: Mapping[str, Callable[[Process], Hits]] = {
    "no-bpmndi": _undrawn,
    "no-overlapping-elements": _misplaced,
}
