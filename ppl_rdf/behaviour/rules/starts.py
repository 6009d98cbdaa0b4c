"""Where runs begin: the procedures that can start without being called."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache

from ppl_rdf._util.digraph import components
from ppl_rdf._util.team import Team
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Call, Context
from ppl_rdf.behaviour.game import possibly_enabled
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Start


class EntryPoints:
    """Finds entry points, and remembers which calls a token can reach. No other is a call."""

    def __init__(self, calls: CallSummaries) -> None:
        self._calls = calls
        self._live: dict[ProcedureRef, Collection[str]] = {}

    def share(self, team: Team) -> None:
        """Has each member of a team look at its own procedures, and tell the others."""
        own = filter(team.owns, self._calls.catalog.procedures)
        for part in team.gather({ref: self._live_calls(ref) for ref in own}):
            self._live.update(part)

    def among(self, refs: Iterable[ProcedureRef]) -> list[ProcedureRef]:
        """Those procedures that none of the others calls, or that an event can start as well.

        Of procedures that only call each other, any could be the first, so all are entry points.
        """
        chosen, procedures = list(refs), self._calls.catalog.procedures

        @cache
        def callees(node: Context | Call) -> Sequence[Context | Call]:
            if isinstance(node, Call):
                return [Context(each.ref) for each in node.options]
            return [self._calls.of(node)[task] for task in self._live_calls(node.ref)]

        roots: list[Context | Call] = [Context(ref) for ref in chosen]
        groups = enumerate(components(roots, callees))
        group_of = {node: number for number, group in groups for node in group}
        called = {
            group_of[callee]
            for node, number in group_of.items()
            for callee in callees(node)
            if group_of[callee] != number
        }
        return [
            ref
            for ref in chosen
            if group_of[Context(ref)] not in called or _triggered(procedures[ref])
        ]

    def _live_calls(self, ref: ProcedureRef) -> Collection[str]:
        """The ids of the tasks of a procedure that call, and that a token can reach."""
        if ref not in self._live:
            made = self._calls.of(Context(ref))
            moves = possibly_enabled(self._calls.game(Context(ref))) if made else ()
            live = {move.step.id for move in moves}
            self._live[ref] = [task for task in made if task in live]
        return self._live[ref]


def _triggered(procedure: Procedure) -> bool:
    return any(isinstance(step, Start) and step.triggers for step in procedure.chart.entries())
