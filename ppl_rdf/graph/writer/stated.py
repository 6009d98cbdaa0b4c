"""The stated layer of a procedure: enough to rebuild it."""

from collections.abc import Mapping, Sequence

from ppl_rdf.graph.writer.bindings import state_bindings, state_step_bindings
from ppl_rdf.graph.writer.decisions import state_decision_call
from ppl_rdf.graph.writer.formulas import FormulaWriter, state_annotations
from ppl_rdf.graph.writer.turtle import TurtleWriter, literal
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Arc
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
    step_types = [out.shared(Namespace.STEP_TYPE, cue.event_type)] if cue else []
    out.link(node, "a", ", ".join(["ppl:Procedure", "ppl:Step", ":own:step-type", *step_types]))
    out.describe(node, procedure.name, procedure.comment)
    out.link(node, "ppl:source", out.reference(source_iri(out.base, procedure.source)))
    out.state(
        node,
        index=index,
        kind=procedure.kind,
        sourceId=procedure.source_id,
        engine=procedure.engine.value,
        executable=procedure.executable,
        line=procedure.position.line or None,
    )
    if procedure.pool:
        out.link(node, "ppl:pool", out.shared(Namespace.AGENT, procedure.pool))
    state_bindings(out, node, procedure.bindings)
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
    for place, step in enumerate(procedure.chart.steps):
        _state_step(proc, step, place)
    named: set[str] = set()
    for place, arc in enumerate(procedure.chart.arcs):
        name = escape(arc.id) if arc.id else f"{escape(arc.source)}:{escape(arc.target)}"
        named.add(name := unused(name, named))
        _state_arc(proc, arc, f":arc:{name}", place)


def _state_cue(proc: ProcedureWriter, cue: Cue) -> None:
    out, node = proc.out, ":own:cue"
    out.link(proc.node, "ppl:cue", node)
    out.link(node, "a", "ppl:Cue")
    out.state(node, cueKind=cue.kind)
    out.link(node, "ppl:eventType", out.shared(Namespace.EVENT_TYPE, cue.event_type))
    _fill_roles(out, proc.node, cue.arguments, proc.formulas.arguments(node, node, cue.arguments))


def _fill_roles(
    out: TurtleWriter, node: str, arguments: Sequence[Argument], values: list[str]
) -> None:
    """The paper's role facts, such as `(agent enter1 person1)`."""
    filled = zip((argument.role for argument in arguments), values, strict=True)
    for role, value in dict.fromkeys(filled):
        if role:
            out.derive(node, out.role(role), value)


def _state_step(proc: ProcedureWriter, step: Step, index: int) -> None:
    out, node = proc.out, proc.nodes[step.id]
    about = out.about[node]
    about.append(_TYPINGS[type(step)])
    out.describe(node, step.label, step.comment)
    about.append(f"ppl:inProcedure {proc.node} ; ppl:index {index}")
    # Spelled out, not through `TurtleWriter.state`: these lines are most of any graph.
    if step.scope:
        about.append(f"ppl:inScope {proc.nodes[step.scope]}")
    if step.kind:
        about.append(f"ppl:kind {literal(step.kind)}")
    if step.source_id:
        about.append(f"ppl:sourceId {literal(step.source_id)}")
    if step.position.line:
        about.append(f"ppl:line {step.position.line}")
    if step.lane:
        about.append(f"ppl:lane {out.shared(Namespace.AGENT, step.lane)}")
    if step.performers:
        out.link(node, "ppl:performer", *(out.shared(Namespace.AGENT, p) for p in step.performers))
    for reason, bias in step.simplifications:
        out.state(
            node,
            approximation=reason,
            onlyAddsRuns=bias is Bias.ADDS and reason,
            onlyRemovesRuns=bias is Bias.REMOVES and reason,
        )
    if step.wait_kind:
        out.state(node, declaredWait=step.wait_kind)
    stem = f":step:{escape(step.id)}"
    _state_particulars(proc, step, node, stem)
    state_step_bindings(out, step, node, stem)
    if step.arguments:
        _fill_roles(out, node, step.arguments, proc.formulas.arguments(node, stem, step.arguments))
    if step.fresh:
        out.link(node, "ppl:binds", *map(proc.formulas.variable, dict.fromkeys(step.fresh)))
    if step.annotations:
        state_annotations(out, node, stem, step.annotations)


def _state_particulars(proc: ProcedureWriter, step: Step, node: str, stem: str) -> None:
    out = proc.out
    match step:
        case Task():
            out.about[node][0] += f", {out.shared(Namespace.STEP_TYPE, step.event_type)}"
            out.link(node, "ppl:eventType", out.shared(Namespace.EVENT_TYPE, step.event_type))
            out.state(
                node,
                cueKind=step.goal,
                calledElement=step.called_element,
                compensates=step.compensates,
            )
            if step.decision:
                state_decision_call(out, node, step.decision, proc.catalog)
            for callee in step.candidates:
                known = proc.catalog.procedures.get(callee)
                iri = proc.catalog.iri(known) if known else procedure_iri(out.base, callee)
                relation = "ppl:callee" if callee == step.callee else "ppl:otherCallee"
                out.link(node, relation, out.reference(iri))
            _state_repeat(proc, node, stem, step.repeat)
        case Gateway():
            out.about[node].append(f'ppl:mode "{step.mode}"')
        case Update():
            out.state(node, operation=step.operation)
            proc.formulas.attach(node, "ppl:condition", f"{stem}:condition", step.condition)
        case Scope():
            out.state(node, triggered=step.triggered, compensates=step.compensates)
            _state_repeat(proc, node, stem, step.repeat)
        case OpaqueStep():
            out.state(node, text=step.text)
        case _:
            _state_event(proc, step, node, stem)


def _state_repeat(proc: ProcedureWriter, node: str, stem: str, repeat: Repeat | None) -> None:
    if repeat:
        proc.out.state(node, repetition=repeat.repetition)
        proc.formulas.attach(node, "ppl:condition", f"{stem}:condition", repeat.condition)


def _state_event(proc: ProcedureWriter, event: Event, node: str, stem: str) -> None:
    out = proc.out
    if isinstance(event, End):
        out.about[node].append(f'ppl:outcome "{event.outcome}"')
    if isinstance(event, Handler):
        out.link(node, "ppl:host", proc.nodes[event.host])
    if isinstance(event, Start | Handler) and not event.interrupting:
        out.link(node, "ppl:interrupting", "false")
    for index, trigger in enumerate(event.triggers):
        out.link(node, "ppl:trigger", f"{stem}:trigger{index}")
        _state_trigger(proc, trigger, f"{stem}:trigger{index}", index)


def _state_trigger(proc: ProcedureWriter, trigger: Trigger, node: str, index: int) -> None:
    proc.out.link(node, "a", "ppl:Trigger")
    proc.out.state(node, triggerKind=trigger.kind, text=trigger.name, index=index or None)
    proc.formulas.attach(node, "ppl:condition", f"{node}:condition", trigger.condition)
    if trigger.pattern is not None:
        proc.out.link(node, "ppl:pattern", proc.formulas.term(f"{node}:pattern", trigger.pattern))


def _state_arc(proc: ProcedureWriter, arc: Arc, stem: str, index: int) -> None:
    out = proc.out
    node = out.reference(arc.iri) if arc.iri else stem
    about = out.about[node]
    about.append(f"a ppl:Arc ; ppl:from {proc.nodes[arc.source]} ; ppl:to {proc.nodes[arc.target]}")
    line = f" ; ppl:line {arc.position.line}" if arc.position.line else ""
    about[0] += f" ; ppl:index {index}{line}"
    if arc.label or arc.rank is not None or arc.otherwise or arc.kind:
        out.describe(node, arc.label)
        out.state(node, rank=arc.rank, otherwise=arc.otherwise, kind=arc.kind)
    proc.formulas.attach(node, "ppl:condition", f"{stem}:condition", arc.condition)
