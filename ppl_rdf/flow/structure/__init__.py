"""Recovering the blocks of a flow chart: sequence, choice, parallel, loop and try.

Each scope is traced into a net of splits and merges. Folding replaces a part of the net that
has one way in and one way out by its block, until one path is left. Where folding stops short,
untangling redraws the net without changing its behaviour, and folding goes on.
"""

from ppl_rdf.flow.structure.from_chart import junction_graph
from ppl_rdf.flow.structure.junctions import JunctionGraph, NoStructureError, Path
from ppl_rdf.flow.structure.reduction import reduce_graph
from ppl_rdf.flow.structure.restructure import restructure
from ppl_rdf.model.blocks import Block, Unstructured
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import End, Scope

__all__ = ["Unstructured", "recover"]


def recover(chart: Chart) -> Block | Unstructured:
    """A block that behaves exactly as the chart does, or else why there is none.

    Each task, update, wait, send and scope is in the block once, as it is in the chart. Gateways
    that only merge are left out, and so are starts and successful ends, but one with triggers
    stands as a `Wait` or a `Send` with its id. A successful end that leaves from the middle of a
    loop or of nested choices stands as a terminating one. A split with no gateway gets one with
    no id.

    For a chart that `build_chart` made, `build_chart(recover(chart))` has the same steps and arcs.
    """
    scopes = [""]
    for scope in scopes:
        scopes += [step.id for step in chart.children[scope] if isinstance(step, Scope)]
    bodies: dict[str, Path] = {}
    try:
        for scope in reversed(scopes):
            bodies[scope] = _recover_scope(chart, scope, bodies)
    except NoStructureError as fault:
        return fault.unstructured
    return bodies[""].block()


def _recover_scope(chart: Chart, scope: str, bodies: dict[str, Path]) -> Path:
    """Ends come last in the block if they can, since few languages can leave early."""
    net = _reduce(junction_graph(chart, scope, bodies, leave_early=False))
    if not net.junctions:
        return net.take_body()
    retry = _reduce(junction_graph(chart, scope, bodies, leave_early=True))
    if retry.junctions:
        left = min(net.junctions, retry.junctions, key=len)
        steps = [junction.step for junction in left if junction.step]
        raise NoStructureError("these splits and merges do not pair up into blocks", steps)
    body = retry.take_body()
    if isinstance(last := body.items[-1], End) and last != chart[last.id]:
        body.items.pop()
    return body


def _reduce(net: JunctionGraph) -> JunctionGraph:
    reduce_graph(net)
    while net.junctions and restructure(net):
        reduce_graph(net)
    return net
