"""Where runs begin: the procedures that can start without being called."""

from collections.abc import Iterable, Sequence
from functools import cache

from ppl_rdf._util.digraph import components
from ppl_rdf.behaviour.call_summaries import Call, CallSummaries, Context
from ppl_rdf.behaviour.game import possibly_enabled
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Start


def entry_points(calls: CallSummaries, among: Iterable[ProcedureRef]) -> list[ProcedureRef]:
    """Those procedures that none of the others calls, or that an event can start as well.

    Of procedures that only call each other, any could be the first, so all are entry points.
    A call that no token can reach is no call.
    """
    chosen = list(among)
    procedures = calls.catalog.procedures

    @cache
    def callees(node: Context | Call) -> Sequence[Context | Call]:
        if isinstance(node, Call):
            return [Context(each.ref) for each in node.options]
        if not (made := calls.of(node)):
            return ()
        live = {move.step.id for move in possibly_enabled(calls.game(node))}
        return [call for task, call in made.items() if task in live]

    roots: list[Context | Call] = [Context(ref) for ref in chosen]
    group_of = {node: n for n, group in enumerate(components(roots, callees)) for node in group}
    called = {
        group_of[callee]
        for node, number in group_of.items()
        for callee in callees(node)
        if group_of[callee] != number
    }
    return [r for r in chosen if group_of[Context(r)] not in called or _triggered(procedures[r])]


def _triggered(procedure: Procedure) -> bool:
    return any(isinstance(step, Start) and step.triggers for step in procedure.chart.entries())
