"""The stated layer of a procedure: enough to rebuild it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from ppl_rdf.graph.writer.bindings import state_bindings, state_step_bindings
from ppl_rdf.graph.writer.decisions import state_decision_call
from ppl_rdf.graph.writer.formulas import FormulaWriter, state_annotations
from ppl_rdf.graph.writer.turtle import TurtleWriter, literal, step_stem, worded
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import Namespace, escape, procedure_iri, source_iri
from ppl_rdf.model.names import unused
from ppl_rdf.model.simplifications import Bias
from ppl_rdf.model.sources import Cue, Procedure
from ppl_rdf.model.steps import (
    End,
    Event,
    Gateway,
    Handler,
    OpaqueStep,
    Repeat,
    Scope,
    Send,
    Start,
    Step,
    Task,
    Trigger,
    Update,
    Wait,
)
from ppl_rdf.model.terms import Argument

STEP_CLASSES: Mapping[type[Step], str] = {
    Task: "Task",
    Update: "Update",
    Start: "Start",
    End: "End",
    Wait: "Wait",
    Send: "Send",
    Handler: "Handler",
    Gateway: "Gateway",
    Scope: "Scope",
    OpaqueStep: "OpaqueStep",
}
_AGENT, _EVENT_TYPE, _STEP_TYPE = Namespace.AGENT, Namespace.EVENT_TYPE, Namespace.STEP_TYPE
_TYPINGS = {
    cls: f"a ppl:{name}, {'ppl:Event, ' if issubclass(cls, Event) else ''}ppl:Step"
    for cls, name in STEP_CLASSES.items()
}


class ProcedureWriter:
    """A procedure that is being written, with the nodes that stand for it and its steps."""

    def __init__(self, out: TurtleWriter, procedure: Procedure, catalog: Catalog) -> None:
        self.out = out
        self.procedure = procedure
        self.catalog = catalog
        self.formulas = FormulaWriter(out)
        self.node = out.reference(catalog.iri(procedure))
        self.nodes = {
            step.id: out.reference(step.iri) if step.iri else f":{escape(step.id)}"
            for step in procedure.chart.steps
        }


def state_procedure(proc: ProcedureWriter, index: int) -> None:
    """States a procedure, which has this index among those of its source."""
    out, procedure, node = proc.out, proc.procedure, proc.node
    cue = procedure.cue
    about = out.about[node]
    step_type = f", {out.shared(_STEP_TYPE, cue.event_type)}" if cue else ""
    about.append(f"a ppl:Procedure, ppl:Step, :own:step-type{step_type}")
    out.describe(node, procedure.name, procedure.comment)
    about.append(f"ppl:source {out.reference(source_iri(out.base, procedure.source))}")
    out.state(
        node,
        index=index,
        kind=procedure.kind,
        sourceId=procedure.source_id,
        engine=procedure.engine,
        executable=procedure.executable,
        line=procedure.position.line or None,
    )
    if procedure.pool:
        out.link(node, "ppl:pool", out.shared(_AGENT, procedure.pool))
    if procedure.bindings:
        state_bindings(out, node, procedure.bindings)
    if procedure.parameters:
        classes = "ppl:Parameter, ppl:Variable"
        parameters = [
            proc.formulas.parameter(f":var:{escape(parameter.name)}", parameter, n, classes)
            for n, parameter in enumerate(procedure.parameters)
        ]
        out.link(node, "ppl:parameter", *parameters)
    if cue:
        _state_cue(proc, cue)
    proc.formulas.attach(node, "ppl:precondition", ":own:precondition", procedure.precondition)
    state_annotations(out, node, ":own", procedure.annotations)
    _state_steps(proc)
    _state_arcs(proc)


def _state_cue(proc: ProcedureWriter, cue: Cue) -> None:
    out, node = proc.out, ":own:cue"
    out.link(proc.node, "ppl:cue", node)
    event_type = out.shared(_EVENT_TYPE, cue.event_type)
    out.about[node] += ("a ppl:Cue", f'ppl:cueKind "{cue.kind}"', f"ppl:eventType {event_type}")
    _fill_roles(out, proc.node, cue.arguments, proc.formulas.arguments(node, node, cue.arguments))


def _fill_roles(
    out: TurtleWriter, node: str, arguments: Sequence[Argument], values: list[str]
) -> None:
    """The paper's role facts, such as `(agent enter1 person1)`."""
    filled = set()
    for argument, value in zip(arguments, values, strict=True):
        if argument.role and (fact := f"{out.role(argument.role)} {value}") not in filled:
            filled.add(fact)
            out.derive(node, fact)


def _state_steps(proc: ProcedureWriter) -> None:
    """Spelled out, not through `TurtleWriter.state`: these lines are most of any graph."""
    out, nodes = proc.out, proc.nodes
    place = f"ppl:inProcedure {proc.node} ; ppl:index"
    for index, step in enumerate(proc.procedure.chart.steps):
        node = nodes[step.id]
        about = out.about[node]
        about.append(_TYPINGS[type(step)])
        if step.label:
            about.append(f"rdfs:label {worded(step.label)}")
        if step.comment:
            about.append(f"rdfs:comment {worded(step.comment)}")
        about.append(f"{place} {index}")
        if step.scope:
            about.append(f"ppl:inScope {nodes[step.scope]}")
        if step.kind:
            about.append(_kind(step.kind))
        if step.source_id:
            about.append(f"ppl:sourceId {literal(step.source_id)}")
        if line := step.position.line:
            about.append(f"ppl:line {line}")
        if step.lane:
            about.append(f"ppl:lane {out.shared(_AGENT, step.lane)}")
        if step.performers:
            out.link(node, "ppl:performer", *[out.shared(_AGENT, p) for p in step.performers])
        if step.simplifications or step.wait_kind:
            _state_marks(out, step, node)
        _state_particulars(proc, step, node, about)
        state_step_bindings(out, step, node)
        if step.arguments or step.fresh or step.annotations:
            _state_data(proc, step, node)


@lru_cache
def _kind(kind: str) -> str:
    return f"ppl:kind {literal(kind)}"


def _state_marks(out: TurtleWriter, step: Step, node: str) -> None:
    for reason, bias in step.simplifications:
        out.state(
            node,
            approximation=reason,
            onlyAddsRuns=bias is Bias.ADDS and reason,
            onlyRemovesRuns=bias is Bias.REMOVES and reason,
        )
    out.state(node, declaredWait=step.wait_kind)


def _state_data(proc: ProcedureWriter, step: Step, node: str) -> None:
    out, stem = proc.out, step_stem(step)
    if step.arguments:
        _fill_roles(out, node, step.arguments, proc.formulas.arguments(node, stem, step.arguments))
    if step.fresh:
        out.link(node, "ppl:binds", *map(proc.formulas.variable, dict.fromkeys(step.fresh)))
    state_annotations(out, node, stem, step.annotations)


def _state_particulars(proc: ProcedureWriter, step: Step, node: str, about: list[str]) -> None:
    out = proc.out
    if isinstance(step, Task):
        about[0] += f", {out.shared(_STEP_TYPE, step.event_type)}"
        about.append(f"ppl:eventType {out.shared(_EVENT_TYPE, step.event_type)}")
        if step.goal:
            about.append(f'ppl:cueKind "{step.goal}"')
        if step.called_element or step.compensates or step.decision or step.callee:
            _state_call(proc, step, node)
        if step.repeat:
            _state_repeat(proc, step, node, step.repeat)
    elif isinstance(step, Event):
        _state_event(proc, step, node, about)
    elif isinstance(step, Gateway):
        about.append(f'ppl:mode "{step.mode}"')
    elif isinstance(step, Update):
        about.append(f'ppl:operation "{step.operation}"')
        proc.formulas.attach(node, "ppl:condition", f"{step_stem(step)}:condition", step.condition)
    elif isinstance(step, Scope):
        out.state(node, triggered=step.triggered, compensates=step.compensates)
        if step.repeat:
            _state_repeat(proc, step, node, step.repeat)
    else:
        out.state(node, text=step.text)


def _state_call(proc: ProcedureWriter, task: Task, node: str) -> None:
    out = proc.out
    out.state(node, calledElement=task.called_element, compensates=task.compensates)
    if task.decision:
        state_decision_call(out, node, task.decision, proc.catalog)
    for callee in task.candidates:
        known = proc.catalog.procedures.get(callee)
        iri = proc.catalog.iri(known) if known else procedure_iri(out.base, callee)
        relation = "ppl:callee" if callee == task.callee else "ppl:otherCallee"
        out.link(node, relation, out.reference(iri))


def _state_repeat(proc: ProcedureWriter, step: Step, node: str, repeat: Repeat) -> None:
    proc.out.state(node, repetition=repeat.repetition)
    proc.formulas.attach(node, "ppl:condition", f"{step_stem(step)}:condition", repeat.condition)


def _state_event(proc: ProcedureWriter, event: Event, node: str, about: list[str]) -> None:
    if isinstance(event, End):
        about.append(f'ppl:outcome "{event.outcome}"')
    elif isinstance(event, (Start, Handler)):
        if isinstance(event, Handler):
            about.append(f"ppl:host {proc.nodes[event.host]}")
        if not event.interrupting:
            about.append("ppl:interrupting false")
    for index, trigger in enumerate(event.triggers):
        about.append(f"ppl:trigger {(part := f'{step_stem(event)}:trigger{index}')}")
        _state_trigger(proc, trigger, part, index)


def _state_trigger(proc: ProcedureWriter, trigger: Trigger, node: str, index: int) -> None:
    proc.out.about[node] += ("a ppl:Trigger", f'ppl:triggerKind "{trigger.kind}"')
    if trigger.name or index:
        proc.out.state(node, text=trigger.name, index=index or None)
    if trigger.condition is not None:
        proc.formulas.attach(node, "ppl:condition", f"{node}:condition", trigger.condition)
    if trigger.pattern is not None:
        proc.out.link(node, "ppl:pattern", proc.formulas.term(f"{node}:pattern", trigger.pattern))


def _state_arcs(proc: ProcedureWriter) -> None:
    out, nodes = proc.out, proc.nodes
    stems: set[str] = set()
    for index, arc in enumerate(proc.procedure.chart.arcs):
        source, target = arc.source, arc.target
        stem = f":arc:{escape(arc.id)}" if arc.id else f":arc:{escape(source)}:{escape(target)}"
        if stem in stems:
            stem = unused(stem, stems)
        stems.add(stem)
        node = out.reference(arc.iri) if arc.iri else stem
        fact = f"a ppl:Arc ; ppl:from {nodes[source]} ; ppl:to {nodes[target]} ; ppl:index {index}"
        line = arc.position.line
        out.about[node].append(f"{fact} ; ppl:line {line}" if line else fact)
        if arc.label:
            out.describe(node, arc.label)
        if arc.rank is not None or arc.otherwise or arc.kind:
            out.state(node, rank=arc.rank, otherwise=arc.otherwise, kind=arc.kind)
        if arc.condition is not None:
            proc.formulas.attach(node, "ppl:condition", f"{stem}:condition", arc.condition)
