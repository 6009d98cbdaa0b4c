"""Where runs begin: the procedures that can start without being called."""

from collections.abc import Iterable

from ppl_rdf.behaviour.calls import Call, Calls, Context
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Start


def entry_points(calls: Calls, among: Iterable[ProcedureRef]) -> list[ProcedureRef]:
    """Those procedures that none of the others calls, or that an event can start as well.

    Of procedures that only call each other, any could be the first, so all are entry points.
    """
    chosen = list(among)
    groups = calls.groups(map(Context, chosen))
    group_of = {node: number for number, group in enumerate(groups) for node in group}
    called = {
        group_of[callee]
        for node, number in group_of.items()
        for callee in (node.options if isinstance(node, Call) else calls.of(node).values())
        if group_of[callee] != number
    }
    procedures = calls.catalog.procedures
    return [r for r in chosen if group_of[Context(r)] not in called or _triggered(procedures[r])]


def _triggered(procedure: Procedure) -> bool:
    return any(isinstance(step, Start) and step.triggers for step in procedure.chart.entries())
