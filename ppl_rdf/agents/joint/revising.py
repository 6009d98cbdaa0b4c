"""Revisions of a procedure's chart, and making them in a catalog."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.names import Name, unused
from ppl_rdf.model.signatures import apply_declarations
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import CueKind, Step, Task, WaitKind
from ppl_rdf.model.terms import Argument, Term, term_text


class Revision(NamedTuple):
    """A new wait at the step `at`: in place of `removed`, which begin with that, or before it."""

    procedure: Procedure
    at: Step
    kind: WaitKind
    action: Name
    arguments: tuple[Term, ...]
    reason: str
    removed: tuple[Task, ...] = ()

    @property
    def diff(self) -> list[str]:
        """The lines that go and come, in the notation of SPARK-L."""
        lines = [f"- {_written(task)}" for task in self.removed]
        lines.append(f"+ {_call(self.action, self.arguments)}")
        if not self.removed:
            lines.append(f"  {_written(self.at)}" if isinstance(self.at, Task) else "  (the end)")
        return lines


def _written(task: Task) -> str:
    return _call(task.event_type, (each.value for each in task.arguments))


def _call(action: Name, arguments: Iterable[Term]) -> str:
    return f"[do: ({' '.join([str(action), *map(term_text, arguments)])})]"


def revised(catalog: Catalog, revisions: Sequence[Revision]) -> Catalog:
    """A new catalog. The waits that go before one step keep their order."""
    charts = {revision.procedure.ref: revision.procedure.chart for revision in revisions}
    for revision in sorted(revisions, key=lambda each: bool(each.removed)):
        charts[revision.procedure.ref] = _revise(charts[revision.procedure.ref], revision)

    def updated(procedure: Procedure) -> Procedure:
        if procedure.ref not in charts:
            return procedure
        changed = replace(procedure, chart=charts[procedure.ref])
        return apply_declarations(changed, catalog.signatures.get)

    sources = (replace(s, procedures=tuple(map(updated, s.procedures))) for s in catalog.sources)
    return replace(catalog, sources=tuple(sources))


def _revise(chart: Chart, revision: Revision) -> Chart:
    at, action = revision.at, revision.action
    wait = Task(
        id=unused(action.key, chart.by_id),
        label=action.key,
        kind=CueKind.DO.value,
        scope=at.scope,
        event_type=action,
        goal=CueKind.DO,
        arguments=tuple(map(Argument, revision.arguments)),
        position=at.position,
    )
    gone = [task.id for task in revision.removed]
    place = [step.id for step in chart.steps].index(at.id)
    steps = [*chart.steps[:place], wait, *(s for s in chart.steps[place:] if s.id not in gone)]
    arcs = [
        replace(
            arc,
            source=wait.id if arc.source in gone else arc.source,
            target=wait.id if arc.target == at.id else arc.target,
        )
        for arc in chart.arcs
        if arc.source not in gone[:-1]
    ]
    return Chart(tuple(steps), tuple(arcs if gone else [*arcs, Arc(wait.id, at.id)]))
