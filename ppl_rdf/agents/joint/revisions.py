"""Revisions of a procedure's chart, and making them in a catalog."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ppl_rdf.languages.signatures import apply_declarations
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.names import Name, unused
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import CueKind, Gateway, Mode, ProcedureRef, Step, Task, WaitKind
from ppl_rdf.model.terms import Argument, Term, term_text


class Revision(NamedTuple):
    """A new wait: in place of `removed`, which begin with `at`; else `beside` or before `at`."""

    procedure: Procedure
    at: Step
    kind: WaitKind
    action: Name
    arguments: tuple[Term, ...]
    reason: str
    removed: tuple[Task, ...] = ()
    beside: bool = False

    @property
    def call(self) -> str:
        return _call(self.action, self.arguments)

    @property
    def diff(self) -> list[str]:
        """The lines that go and come, in the notation of SPARK-L."""
        if self.removed:
            return [*(f"- {_written(task)}" for task in self.removed), f"+ {self.call}"]
        old = _written(self.at) if isinstance(self.at, Task) else "(the end)"
        if self.beside:
            return [f"+ [parallel: {self.call}", f"             {old}", "+ ]"]
        return [f"+ {self.call}", f"  {old}"]


def _written(task: Task) -> str:
    return _call(task.event_type, (each.value for each in task.arguments))


def _call(action: Name, arguments: Iterable[Term]) -> str:
    return f"[do: ({' '.join([str(action), *map(term_text, arguments)])})]"


def revised(catalog: Catalog, revisions: Sequence[Revision]) -> Catalog:
    """A new catalog. The waits that go before one step keep their order."""
    charts = {revision.procedure.ref: revision.procedure.chart for revision in revisions}
    successors: dict[tuple[ProcedureRef, str], str] = {}  # of the steps that are removed
    for revision in sorted(revisions, key=lambda each: not each.removed):
        ref = revision.procedure.ref
        chart = charts[ref]
        at = chart[successors.get((ref, revision.at.id), revision.at.id)]
        taken = {*chart.by_id, *revision.procedure.chart.by_id}
        wait = _wait(revision, unused(revision.action.key, taken))
        charts[ref] = _beside(chart, at, wait) if revision.beside else _before(chart, at, wait)
        for task in revision.removed:
            charts[ref] = _without(charts[ref], task)
            successors[ref, task.id] = wait.id

    def updated(procedure: Procedure) -> Procedure:
        if procedure.ref not in charts:
            return procedure
        changed = replace(procedure, chart=charts[procedure.ref])
        return apply_declarations(changed, catalog.signatures.get)

    sources = (replace(s, procedures=tuple(map(updated, s.procedures))) for s in catalog.sources)
    return replace(catalog, sources=tuple(sources))


def _wait(revision: Revision, step_id: str) -> Task:
    return Task(
        id=step_id,
        label=revision.action.key,
        kind=CueKind.DO.value,
        scope=revision.at.scope,
        event_type=revision.action,
        goal=CueKind.DO,
        arguments=tuple(map(Argument, revision.arguments)),
        position=revision.at.position,
    )


def _before(chart: Chart, at: Step, new: Step) -> Chart:
    place = chart.steps.index(at)
    arcs = (replace(arc, target=new.id) if arc.target == at.id else arc for arc in chart.arcs)
    return Chart((*chart.steps[:place], new, *chart.steps[place:]), (*arcs, Arc(new.id, at.id)))


def _beside(chart: Chart, at: Step, new: Step) -> Chart:
    join = Gateway(id=f"{new.id}-join", mode=Mode.PARALLEL, scope=at.scope, position=at.position)
    fork = replace(join, id=f"{new.id}-fork", kind="parallel")
    forked = _before(chart, at, fork)
    *arcs, own = (replace(a, source=join.id) if a.source == at.id else a for a in forked.arcs)
    arcs += [Arc(fork.id, new.id, rank=0), replace(own, rank=1)]
    arcs += [Arc(new.id, join.id), Arc(at.id, join.id)]
    return Chart((*forked.steps, new, join), tuple(arcs))


def _without(chart: Chart, task: Task) -> Chart:
    """The chart without a task that has one way in."""
    (entry,) = chart.incoming[task.id]
    arcs = (replace(a, source=entry.source) if a.source == task.id else a for a in chart.arcs)
    steps = tuple(step for step in chart.steps if step.id != task.id)
    return Chart(steps, tuple(arc for arc in arcs if arc.target != task.id))
