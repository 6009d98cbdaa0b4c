"""Leaving out the gateways and ends that only close a block whose every branch has failed."""

from dataclasses import replace

from ppl_rdf.model.charts import Chart
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Outcome, Step, written


def without_stubs(procedure: Procedure) -> Procedure:
    """The procedure without those steps: no token reaches them, and no author wrote them."""
    chart = procedure.chart
    pending = [arc for arc in chart.arcs if isinstance(chart[arc.source], End)]
    ways_in = {step: len(arcs) for step, arcs in chart.incoming.items()}
    stubs: set[str] = set()
    while pending:
        step = chart[pending.pop().target]
        ways_in[step.id] -= 1
        if not ways_in[step.id] and _only_closes(step):
            stubs.add(step.id)
            pending += chart.exits(step)
    if not stubs:
        return procedure
    steps = tuple(step for step in chart.steps if step.id not in stubs)
    arcs = tuple(arc for arc in chart.arcs if arc.source not in stubs and arc.target not in stubs)
    return replace(procedure, chart=Chart(steps, arcs))


def _only_closes(step: Step) -> bool:
    stops_scope = isinstance(step, End) and step.outcome is not Outcome.SUCCESS
    return not (written(step) or stops_scope)
