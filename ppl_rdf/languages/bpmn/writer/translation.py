"""Turning a source of any language into one that BPMN can hold, and saying what is lost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.drawing.captions import arc_caption, step_caption, step_detail
from ppl_rdf.drawing.layout.geometry import ELLIPSIS
from ppl_rdf.flow.from_blocks import build_chart
from ppl_rdf.languages.bpmn.vocabulary import GATEWAYS
from ppl_rdf.languages.bpmn.writer.lowering import lower
from ppl_rdf.languages.registry import BPMN
from ppl_rdf.model.blocks import Block, Branch, Choice, Series
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import Atom, Condition, condition_text, conjunction, truth
from ppl_rdf.model.diagnostics import Diagnostic, Severity, warning
from ppl_rdf.model.names import Name, unused
from ppl_rdf.model.sources import Cue, DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import (
    CueKind,
    Gateway,
    Mode,
    OpaqueStep,
    ProcedureRef,
    Scope,
    Start,
    Step,
    Task,
    Trigger,
    TriggerKind,
    Wait,
)

_NOT_KEPT = (
    "what an engine needs beyond names (scripts, values, vendors' settings) is not written,"
    " nor what no step uses, such as a global task;"
    " read the BPMN with `extensions` to have it back as it came"
)
_LONGEST_LABEL = 60
_Goal = tuple[CueKind, Name]


class Translation:
    """A catalog in BPMN's terms.

    A call activity names one process and has no precondition. So where an action has several
    procedures or a guarded one, its tasks call a new process, which chooses among them.
    """

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.diagnostics: list[Diagnostic] = []
        self.callees: dict[_Goal, ProcedureRef] = {}
        self.choosers: defaultdict[str, list[Procedure]] = defaultdict(list)
        for procedure in catalog.procedures.values():
            for task in procedure.chart.tasks:
                if task.goal and not task.callee and (callees := catalog.callees(task)):
                    goal = (task.goal, task.event_type)
                    self.callees[goal] = self.callees.get(goal) or self.callee(goal, callees)
        self.sources = [self.source(source) for source in catalog.sources if source.language]
        if any(each.language == BPMN.name and not each.original for each in self.sources):
            self.diagnostics.append(Diagnostic(Severity.NOTE, _NOT_KEPT, options=("extensions",)))

    def callee(self, goal: _Goal, callees: Sequence[Procedure]) -> ProcedureRef:
        kind, action = goal
        first = callees[0]
        if len(callees) == 1 and _guard(first) is None and kind is not CueKind.ACHIEVE:
            return first.ref
        branches = [Branch(_guard(callee), _call(callee)) for callee in callees]
        if kind is CueKind.ACHIEVE and first.cue:
            branches.insert(0, Branch(_cue_atom(first.cue), Series()))
            others = Choice(Gateway(), tuple(branches[1:]), ranked=False)
            branches[1:] = [Branch(None, others, otherwise=True)]
        siblings = (*self.catalog.by_path[first.source].procedures, *self.choosers[first.source])
        chooser = Procedure(
            source=first.source,
            id=unused(f"{kind}-{action.key}", {sibling.id for sibling in siblings}),
            name=f"{kind} {action}",
            chart=build_chart(Choice(Gateway(label="Which way?"), tuple(branches), ranked=False)),
        )
        self.choosers[first.source].append(chooser)
        return chooser.ref

    def source(self, source: Source) -> Source:
        procedures = []
        for procedure in (*source.procedures, *self.choosers[source.path]):
            chart = self.with_start(procedure, lower(procedure.chart))
            if source.language != BPMN.name or any(task.goal for task in chart.tasks):
                steps = tuple(self.labelled(step, procedure) for step in chart.steps)
                chart = Chart(steps, tuple(map(_labelled_arc, chart.arcs)))
            self.diagnostics += _step_losses(procedure, chart, source.place)
            procedures.append(replace(procedure, chart=chart, comment=_comment(procedure)))
        if lost := list(_source_losses(source)):
            message = f"BPMN has no place for {'; '.join(lost)}"
            self.diagnostics.append(warning(message, file=source.place))
        return replace(source, procedures=tuple(procedures))

    def with_start(self, procedure: Procedure, chart: Chart) -> Chart:
        """A procedure that nothing calls starts on its precondition, and on its new fact."""
        cue = procedure.cue
        if cue and (cue.kind, cue.event_type) in self.callees:
            return chart
        reacts = cue and cue.kind in (CueKind.NEW_FACT, CueKind.SYNCHRONOUS)
        tests = [
            test for test in (_cue_atom(cue) if cue and reacts else None, _guard(procedure)) if test
        ]
        if not tests:
            return chart
        triggers = (Trigger(TriggerKind.CONDITION, condition=conjunction(tests)),)
        steps = (
            replace(step, triggers=triggers)
            if isinstance(step, Start) and not (step.scope or step.triggers)
            else step
            for step in chart.steps
        )
        return Chart(tuple(steps), chart.arcs)

    def labelled(self, step: Step, procedure: Procedure) -> Step:
        """A step with the words that a diagram needs, and its arguments as documentation."""
        is_start = isinstance(step, Start) and not step.scope
        words = step.label or (procedure.name if is_start else step_caption(step))
        label = words if isinstance(step, Task) and step.label else _short(words)
        notes = [step.comment, words if label != words else ""]
        if isinstance(step, Task) and step.arguments:
            notes.append(f"({step.event_type} {step_detail(step)})")
        if isinstance(step, Task) and step.goal:
            step = replace(
                step, callee=step.callee or self.callees.get((step.goal, step.event_type))
            )
        return replace(step, label=label, comment="\n\n".join(filter(None, notes)))


def _guard(procedure: Procedure) -> Condition | None:
    test = procedure.precondition
    return None if test is None or truth(test) else test


def _cue_atom(cue: Cue) -> Atom:
    return Atom(str(cue.event_type), tuple(argument.value for argument in cue.arguments))


def _call(callee: Procedure) -> Block:
    return Task(label=callee.name, event_type=Name(callee.id), callee=callee.ref)


def _short(text: str) -> str:
    """A label that a modeller can show in full."""
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + ELLIPSIS


def _labelled_arc(arc: Arc) -> Arc:
    return (
        arc
        if arc.otherwise
        else replace(arc, label=arc.label or _short(arc_caption(replace(arc, rank=None))))
    )


def _comment(procedure: Procedure) -> str:
    notes = [procedure.comment]
    if procedure.cue:
        notes.append(f"Cue: {procedure.cue.kind} {condition_text(_cue_atom(procedure.cue))}")
    if guard := _guard(procedure):
        notes.append(f"Precondition: {condition_text(guard)}")
    return "\n\n".join(filter(None, notes))


def _step_losses(procedure: Procedure, written: Chart, file: str) -> Iterator[Diagnostic]:
    for step in procedure.chart.steps:
        if step.id not in written.by_id and step.kind and step.kind != "catch":
            yield warning(f"{str(step)!r} can never be reached; left out", step.position, file)
        elif isinstance(step, OpaqueStep):
            message = f"{step.text!r} has no known meaning; it is written as a script task"
            yield warning(message, step.position, file)
        elif _defers_to_work(procedure.chart, step):
            message = (
                f"{str(step)!r} waits for whichever step begins first; it is written as an"
                " event-based gateway, after which BPMN engines accept only events"
            )
            yield warning(message, step.position, file)
        elif step.performers and not isinstance(written.by_id.get(step.id), Task | Scope):
            message = (
                f"only an activity has performers in BPMN; those of {str(step)!r} are left out"
            )
            yield warning(message, step.position, file)


def _defers_to_work(chart: Chart, step: Step) -> bool:
    if not isinstance(step, Gateway) or step.mode is not Mode.DEFERRED or step.kind in GATEWAYS:
        return False
    return not all(isinstance(chart[arc.target], Wait) for arc in chart.exits(step))


def _source_losses(source: Source) -> Iterator[str]:
    procedures = source.procedures
    steps = [step for procedure in procedures for step in procedure.chart.steps]
    if source.language != BPMN.name:
        if any(procedure.parameters for procedure in procedures) or any(s.arguments for s in steps):
            yield "variables and arguments, which are kept only as text"
        if keys := {
            note.key for owner in (source, *procedures, *steps) for note in owner.annotations
        }:
            yield f"the annotations {', '.join(sorted(keys))}"
    counts = {
        "declarations": sum(
            each.declares is not DeclarationKind.AGENT for each in source.declarations
        ),
        "facts": len(source.facts),
        "declared kinds of wait": sum(bool(step.wait_kind) for step in steps),
        "triples in other vocabularies": source.triples.count("\n"),
    }
    yield from (f"{what} ({count})" for what, count in counts.items() if count)
    if source.problem:
        yield "the goal of a planning problem"
