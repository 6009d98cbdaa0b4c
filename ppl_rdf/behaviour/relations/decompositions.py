"""Whether what runs of a planning domain come to rests on atoms that contradict each other."""

from collections.abc import Collection, Iterable
from functools import cache, partial

from ppl_rdf.behaviour.call_summaries import CallSummaries, Context
from ppl_rdf.behaviour.data.atoms import is_planned, unmet_preconditions
from ppl_rdf.behaviour.rules.cases import RuleCase
from ppl_rdf.behaviour.rules.monitors import Monitor
from ppl_rdf.behaviour.rules.policy import Pattern, TaskRef
from ppl_rdf.behaviour.rules.rule_game import RuleGame
from ppl_rdf.behaviour.rules.search import RuleSearch


def has_atoms(calls: CallSummaries, starts: Iterable[Context]) -> bool:
    """Whether some procedures are of a planning domain, whose tasks are declared."""
    catalog = calls.catalog
    return any(is_planned(catalog, catalog.procedures[each.ref]) for each in starts)


class Decompositions:
    """Finds a run through calls as a rule's search does, and checks its preconditions."""

    def __init__(self, calls: CallSummaries) -> None:
        self._catalog = calls.catalog
        games = cache(partial(RuleGame, calls))
        self._search = cache(
            lambda case: RuleSearch(calls, games, Monitor(case.pattern), case.marks, case.outcomes)
        )

    def doubts_reaching(self, starts: Iterable[Context], tasks: Collection[TaskRef]) -> bool:
        """Whether no state may allow the runs that were found to come to one of some tasks."""
        return self._doubts(starts, RuleCase(Pattern.NEVER, frozenset(tasks)))

    def doubts_avoiding(self, starts: Iterable[Context], tasks: Collection[TaskRef]) -> bool:
        """The same of the successful runs that were found to do without them all."""
        return self._doubts(starts, RuleCase(Pattern.MUST, frozenset(tasks)))

    def _doubts(self, starts: Iterable[Context], case: RuleCase) -> bool:
        doubted = False
        for start in starts:
            if run := self._search(case).watch((start,)).counterexample:
                if not unmet_preconditions(self._catalog, run.parts):
                    return False
                doubted = True
        return doubted
