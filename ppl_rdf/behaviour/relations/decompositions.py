"""What the runs of a planning domain come to, once preconditions and effects are followed."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.data.atoms import is_planned
from ppl_rdf.behaviour.data.landmarks import is_out_of_reach
from ppl_rdf.behaviour.data.plan_search import Plan, PlanSearch, tasks_of
from ppl_rdf.behaviour.game.moves import Move, Phase
from ppl_rdf.behaviour.rules.cases import RuleCase
from ppl_rdf.behaviour.rules.counterexample import CallStep, Counterexample
from ppl_rdf.behaviour.rules.policy import Pattern, TaskRef, Tasks
from ppl_rdf.model.steps import ProcedureRef

_NONE: Tasks = frozenset()


def has_atoms(calls: CallSummaries, starts: Iterable[Context]) -> bool:
    """Whether some procedures are of a planning domain, whose tasks are declared."""
    catalog = calls.catalog
    return any(is_planned(catalog, catalog.procedures[each.ref]) for each in starts)


class Decompositions:
    """Finds runs whose preconditions hold. Each is kept, as it answers for all its tasks."""

    def __init__(self, calls: CallSummaries) -> None:
        self._catalog = catalog = calls.catalog
        self._search = cache(lambda ref: PlanSearch(catalog, catalog.procedures[ref]))
        self._reached = defaultdict[ProcedureRef, set[TaskRef]](set)
        self._successes = defaultdict[ProcedureRef, list[Tasks]](list)

    def doubts_reaching(self, starts: Collection[Context], tasks: Collection[TaskRef]) -> bool:
        """Whether no run was found to come to one of some tasks."""
        if not tasks or any(not self._reached[each.ref].isdisjoint(tasks) for each in starts):
            return False
        for start in starts:
            if plan := self._search(start.ref).reaching(frozenset(tasks), _NONE):
                self._reached[start.ref] |= tasks_of(plan)
                return False
        return True

    def doubts_avoiding(self, starts: Collection[Context], tasks: Collection[TaskRef]) -> bool:
        """Whether no successful run was found to do without them all."""
        if any(run.isdisjoint(tasks) for each in starts for run in self._successes[each.ref]):
            return False
        for start in starts:
            if (plan := self._search(start.ref).completing(frozenset(tasks))) is not None:
                self._successes[start.ref].append(done := tasks_of(plan))
                self._reached[start.ref] |= done
                return False
        return True

    def needs(self, starts: Collection[Context], tasks: Collection[TaskRef]) -> bool:
        """Whether some problems have a plan, and it is proved that each has one of some tasks."""
        is_needed = all(self._needs(each.ref, frozenset(tasks)) for each in starts)
        return is_needed and not self.doubts_avoiding(starts, ())

    def upholds(self, start: Context, case: RuleCase) -> bool:
        """Whether a problem's goal proves a rule that some tasks must occur."""
        is_plain = case.pattern is Pattern.MUST and not case.outcomes
        return is_plain and self.needs((start,), case.subject)

    def breaking(self, start: Context, case: RuleCase) -> Counterexample | None:
        """A run that breaks a rule that some tasks must occur, must not, or must be preceded."""
        if case.outcomes or start != Context(start.ref):
            return None
        search = self._search(start.ref)
        if case.pattern is Pattern.MUST:
            plan = search.completing(case.subject)
            return None if plan is None else Counterexample(_parts(plan))
        is_reaching = case.pattern in (Pattern.NEVER, Pattern.PRECEDED)
        if not (is_reaching and (plan := search.reaching(case.subject, case.other))):
            return None
        refs = (TaskRef(method.ref, task.id) for _, method, task in plan)
        end, culprit = next(each for each in enumerate(refs, 1) if each[1] in case.subject)
        return Counterexample(_parts(plan[:end]), culprit)

    def _needs(self, ref: ProcedureRef, tasks: Tasks) -> bool:
        search, signatures = self._search(ref), self._catalog.signatures
        if not (search.problem and search.is_modelled) or any(
            method.annotations for method in search.methods
        ):
            return False
        others = {
            task.event_type
            for method in search.methods
            for task in method.chart.tasks
            if TaskRef(method.ref, task.id) not in tasks
        }
        if any(name not in signatures or signatures[name].annotations for name in others):
            return False
        names = sorted(others, key=str)
        actions = [(each.precondition, each.effect) for each in map(signatures.__getitem__, names)]
        source = self._catalog.by_path[self._catalog.procedures[ref].source]
        return is_out_of_reach(source, search.problem.goal, actions)


def _parts(plan: Plan) -> list[Move | CallStep]:
    """A plan as the parts of a counterexample."""
    levels: list[list[Move | CallStep]] = [[]]
    for position, (depth, method, task) in enumerate(plan, 1):
        del levels[depth + 1 :]
        if position < len(plan) and plan[position][0] > depth:
            levels.append([])
            call = CallStep(method, task, Counterexample(levels[-1]), begins=True, matters=True)
            levels[depth].append(call)
        else:
            levels[depth].append(Move(method, task, Phase.PASS, (), ()))
    return levels[0]
