"""What answering looks up in a whole library: who calls whom, and where actions are used."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.call_summaries import Call, Context
from ppl_rdf.dialog.answer import StepRef
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Task
from ppl_rdf.text.index import TextIndex


class Atlas:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.index = TextIndex(catalog)
        self._uses: defaultdict[Name | ProcedureRef, list[StepRef]] = defaultdict(list)
        for ref, procedure in catalog.procedures.items():
            for task in procedure.chart.tasks:
                if called := task.callee or (task.goal and task.event_type):
                    self._uses[called].append(StepRef(catalog, ref, task.id))

    def spot(self, procedure: Procedure | ProcedureRef, step: str = "") -> StepRef:
        ref = procedure.ref if isinstance(procedure, Procedure) else procedure
        return StepRef(self.catalog, ref, step)

    def uses(self, action: Name) -> Sequence[StepRef]:
        """The tasks that ask for an action to be done or achieved."""
        return self._uses.get(action, ())

    def callers(self, whole: StepRef) -> Sequence[StepRef]:
        """The tasks that may run a procedure."""
        cue = whole.procedure.cue
        cued = self.uses(cue.event_type) if cue else ()
        fitting = (s for s in cued if cue and getattr(s.step, "goal", None) is cue.kind)
        return [*self._uses.get(whole.ref, ()), *fitting]

    def callees(self, spot: StepRef) -> Sequence[StepRef]:
        step = spot.step
        return [*map(self.spot, self.catalog.callees(step))] if isinstance(step, Task) else ()

    def alternatives(self, whole: StepRef) -> Sequence[StepRef]:
        """A procedure, and the others that have its cue, in source order."""
        cue = whole.procedure.cue
        return [*map(self.spot, self.catalog.cued[cue.kind, cue.event_type])] if cue else [whole]

    def tasks(self, whole: StepRef) -> Iterator[StepRef]:
        return (whole.beside(task.id) for task in whole.procedure.chart.tasks)

    def below(self, wholes: Iterable[StepRef]) -> Mapping[ProcedureRef, StepRef | None]:
        """These procedures and all that they call, nearest first, each with a task calling it."""
        found: dict[ProcedureRef, StepRef | None] = dict.fromkeys(whole.ref for whole in wholes)
        pending = list(found)
        for ref in pending:
            for task in self.tasks(self.spot(ref)):
                for callee in self.callees(task):
                    if callee.ref not in found:
                        found[callee.ref] = task
                        pending.append(callee.ref)
        return found

    def above(self, wholes: Iterable[StepRef]) -> Sequence[StepRef]:
        """These procedures and all that call them, nearest first."""
        return list(reachable(wholes, lambda whole: (c.whole for c in self.callers(whole))))

    def tops(self, wholes: Iterable[StepRef]) -> Sequence[Sequence[StepRef]]:
        """The outermost jobs that lead to some procedures: the alternative procedures of each."""
        jobs = dict.fromkeys(tuple(self.alternatives(whole)) for whole in self.above(wholes))
        return [job for job in jobs if all(c.whole in job for c in self.callers(job[0]))]

    def stand_ins(self, steps: Sequence[StepRef]) -> Mapping[StepRef, Sequence[StepRef]]:
        """For each procedure that leads to some steps, nearest first: those, or calls that do."""
        above = self.above(step.whole for step in steps)
        found: dict[StepRef, list[StepRef]] = {whole: [] for whole in above}
        for spot in dict.fromkeys((*steps, *(c for whole in above for c in self.callers(whole)))):
            found[spot.whole].append(spot)
        return found

    @cached_property
    def duties(self) -> Mapping[Name, Sequence[StepRef]]:
        """The tasks of each agent. A pool has those of all its lanes."""
        found: defaultdict[Name, list[StepRef]] = defaultdict(list)
        for procedure in self.catalog.procedures.values():
            for task in procedure.chart.tasks:
                for agent in dict.fromkeys((*procedure.agents(task), procedure.pool)):
                    if agent:
                        found[agent].append(self.spot(procedure, task.id))
        return found


def call_of(job: Sequence[StepRef]) -> Call:
    """A call that may run any one of some procedures."""
    return Call(tuple(Context(whole.ref) for whole in job), needless=False)


def job_name(wholes: Sequence[StepRef]) -> str:
    """A procedure's name, or the action's where there are several procedures for it."""
    cue = wholes[0].procedure.cue
    return f"“{cue.event_type}”" if cue and len(wholes) > 1 else str(wholes[0])
