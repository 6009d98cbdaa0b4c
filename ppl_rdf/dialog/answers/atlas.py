"""What answering looks up in a whole library: its words, calls, runs and performers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from ppl_rdf.behaviour import Analysis, CallSite, Runs
from ppl_rdf.dialog.answer import StepRef
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Task
from ppl_rdf.search.uses import UseIndex
from ppl_rdf.text.index import TextIndex


class Atlas:
    """A library's index and `Analysis`, in terms of `StepRef`s."""

    def __init__(self, catalog: Catalog, analysis: Analysis | None = None) -> None:
        self.catalog = catalog
        self.index = TextIndex(catalog)
        self.analysis = analysis or Analysis(catalog)
        self._calls = self.analysis.call_graph

    def runs(self, spot: StepRef) -> Runs:
        """The runs of a procedure, or of the one that has a step."""
        return self.analysis.of(spot.ref)

    def spot(self, procedure: Procedure | ProcedureRef, step: str = "") -> StepRef:
        ref = procedure.ref if isinstance(procedure, Procedure) else procedure
        return StepRef(self.catalog, ref, step)

    def uses(self, action: Name) -> Sequence[StepRef]:
        """The tasks that ask for an action to be done or achieved."""
        return [*map(self._site, self._calls.uses(action))]

    def callers(self, whole: StepRef) -> Sequence[StepRef]:
        """The tasks that may run a procedure."""
        return [*map(self._site, self._calls.callers(whole.ref))]

    def _site(self, site: CallSite) -> StepRef:
        return self.spot(site.procedure, site.task.id)

    def callees(self, spot: StepRef) -> Sequence[StepRef]:
        step = spot.step
        return [*map(self.spot, self.catalog.callees(step))] if isinstance(step, Task) else ()

    def alternatives(self, whole: StepRef) -> Sequence[StepRef]:
        """A procedure, and the others that have its cue, in source order."""
        return [*map(self.spot, self._calls.alternatives(whole.ref))]

    def tasks(self, whole: StepRef) -> Iterator[StepRef]:
        return (whole.sibling(task.id) for task in whole.procedure.chart.tasks)

    def below(self, wholes: Iterable[StepRef]) -> Mapping[ProcedureRef, StepRef | None]:
        """These procedures and all that they call, nearest first, each with a task calling it."""
        found = self._calls.below(whole.ref for whole in wholes)
        return {ref: site and self._site(site) for ref, site in found.items()}

    def above(self, wholes: Iterable[StepRef]) -> Sequence[StepRef]:
        """These procedures and all that call them, nearest first."""
        return [*map(self.spot, self._calls.above(whole.ref for whole in wholes))]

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
    def use_index(self) -> UseIndex:
        return UseIndex(self.catalog)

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


def job_name(wholes: Sequence[StepRef]) -> str:
    """A procedure's name, or the action's where there are several procedures for it."""
    cue = wholes[0].procedure.cue
    return f"“{cue.event_type}”" if cue and len(wholes) > 1 else str(wholes[0])
