"""Recovering the blocks of a flow chart: sequence, choice, parallel, loop and try.

Each scope is traced into a net of splits and merges. Folding replaces a part of the net that
has one way in and one way out by its block, until one path is left. Where folding stops short,
untangling redraws the net without changing its behaviour, and folding goes on.
"""

from ppl_rdf.model.blocks import Block, Unstructured
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.recovery.folding import fold
from ppl_rdf.model.recovery.net import NoStructureError, Path
from ppl_rdf.model.recovery.tracing import trace
from ppl_rdf.model.recovery.untangling import untangle
from ppl_rdf.model.steps import End, Outcome, Scope

__all__ = ["Unstructured", "recover"]


def recover(chart: Chart) -> Block | Unstructured:
    """A block that behaves exactly as the chart does, or else why there is none.

    Each task, update, wait, send and scope is in the block once, as it is in the chart. Gateways
    that only merge are left out, and so are starts and successful ends, but one with triggers
    stands as a `Wait` or a `Send` with its id. A split with no gateway gets one with no id.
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
    """Terminating ends come last in the block if they can, since few languages can leave early."""
    try:
        return _reduce(chart, scope, bodies, leave_early=False)
    except NoStructureError:
        ends = (step for step in chart.children[scope] if isinstance(step, End))
        if not any(end.outcome is Outcome.TERMINATE for end in ends):
            raise
    return _reduce(chart, scope, bodies, leave_early=True)


def _reduce(chart: Chart, scope: str, bodies: dict[str, Path], leave_early: bool) -> Path:
    net = trace(chart, scope, bodies, leave_early)
    fold(net)
    while net.junctions:
        if not untangle(net):
            steps = [junction.step for junction in net.junctions if junction.step]
            raise NoStructureError("these splits and merges do not pair up into blocks", steps)
        fold(net)
    return net.entry.paths_out()[0]
