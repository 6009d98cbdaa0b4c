"""The loops of a chart."""

from ppl_rdf._util.digraph import cycles
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import Scope, Task


def loops(chart: Chart) -> dict[str, list[str]]:
    """For each step on a cycle of arcs or in a repeating step, the steps that head those loops."""

    def successors(step_id: str) -> list[str]:
        targets = [arc.target for arc in chart.exits(chart[step_id])]
        return targets + [handler.id for handler in chart.attached(step_id)]

    heads: dict[str, list[str]] = {}
    for component in cycles([s.id for s in (*chart.entries(), *chart.steps)], successors):
        heads |= {step: [component[0]] for step in component}
    for step in chart.steps:
        if isinstance(step, Task | Scope) and step.repeat:
            heads[step.id] = list(dict.fromkeys([step.id, *heads.get(step.id, ())]))
    if not heads:
        return {}
    around = {
        step.id: [
            head for each in (step.id, *chart.enclosing(step)) for head in heads.get(each, ())
        ]
        for step in chart.steps
    }
    return {step: found for step, found in around.items() if found}
