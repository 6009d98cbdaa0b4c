"""The stated layer of a procedure: enough to rebuild it."""

from collections.abc import Mapping, Sequence

from ppl_rdf.graph.writer.formulas import Formulas, state_annotations
from ppl_rdf.graph.writer.turtle import TurtleWriter, literal
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.iris import Namespace, escape, procedure_iri, source_iri
from ppl_rdf.model.names import unused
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
    """A procedure's page, with the nodes that stand for it and for its steps."""

    def __init__(self, page: TurtleWriter, procedure: Procedure, catalog: Catalog) -> None:
        self.page = page
        self.procedure = procedure
        self.catalog = catalog
        self.formulas = Formulas(page)
        self.node = page.reference(catalog.iri(procedure))
        self.nodes = {
            step.id: page.reference(step.iri) if step.iri else f":{escape(step.id)}"
            for step in procedure.chart.steps
        }


def state_procedure(on: ProcedureWriter, index: int) -> None:
    """States a procedure, which has this index among those of its source."""
    page, procedure, node = on.page, on.procedure, on.node
    cue = procedure.cue
    step_types = [page.shared(Namespace.STEP_TYPE, cue.event_type)] if cue else []
    page.link(node, "a", ", ".join(["ppl:Procedure", "ppl:Step", ":own:step-type", *step_types]))
    page.describe(node, procedure.name, procedure.comment)
    page.link(node, "ppl:source", page.reference(source_iri(page.base, procedure.source)))
    page.state(
        node,
        index=index,
        kind=procedure.kind,
        sourceId=procedure.source_id,
        line=procedure.position.line or None,
    )
    if procedure.pool:
        page.link(node, "ppl:pool", page.shared(Namespace.AGENT, procedure.pool))
    classes = "ppl:Parameter, ppl:Variable"
    parameters = [
        on.formulas.parameter(f":var:{escape(parameter.name)}", parameter, n, classes)
        for n, parameter in enumerate(procedure.parameters)
    ]
    page.link(node, "ppl:parameter", *parameters)
    if cue:
        _state_cue(on, cue)
    on.formulas.attach(node, "ppl:precondition", ":own:precondition", procedure.precondition)
    state_annotations(page, node, ":own", procedure.annotations)
    for place, step in enumerate(procedure.chart.steps):
        _state_step(on, step, place)
    named: set[str] = set()
    for place, arc in enumerate(procedure.chart.arcs):
        name = escape(arc.id) if arc.id else f"{escape(arc.source)}:{escape(arc.target)}"
        named.add(name := unused(name, named))
        _state_arc(on, arc, f":arc:{name}", place)


def _state_cue(on: ProcedureWriter, cue: Cue) -> None:
    page, node = on.page, ":own:cue"
    page.link(on.node, "ppl:cue", node)
    page.link(node, "a", "ppl:Cue")
    page.state(node, cueKind=cue.kind)
    page.link(node, "ppl:eventType", page.shared(Namespace.EVENT_TYPE, cue.event_type))
    _fill_roles(page, on.node, cue.arguments, on.formulas.arguments(node, node, cue.arguments))


def _fill_roles(
    page: TurtleWriter, node: str, arguments: Sequence[Argument], values: list[str]
) -> None:
    """The paper's role facts, such as `(agent enter1 person1)`."""
    filled = zip((argument.role for argument in arguments), values, strict=True)
    for role, value in dict.fromkeys(filled):
        if role:
            page.derive(node, page.role(role), value)


def _state_step(on: ProcedureWriter, step: Step, index: int) -> None:
    page, node = on.page, on.nodes[step.id]
    about = page.about[node]
    about.append(_TYPINGS[type(step)])
    page.describe(node, step.label, step.comment)
    about.append(f"ppl:inProcedure {on.node} ; ppl:index {index}")
    # Spelled out, not through `TurtleWriter.state`: these lines are most of any graph.
    if step.scope:
        about.append(f"ppl:inScope {on.nodes[step.scope]}")
    if step.kind:
        about.append(f"ppl:kind {literal(step.kind)}")
    if step.source_id:
        about.append(f"ppl:sourceId {literal(step.source_id)}")
    if step.position.line:
        about.append(f"ppl:line {step.position.line}")
    if step.lane:
        about.append(f"ppl:lane {page.shared(Namespace.AGENT, step.lane)}")
    if step.performers:
        page.link(
            node, "ppl:performer", *(page.shared(Namespace.AGENT, p) for p in step.performers)
        )
    if step.inexact:
        page.state(node, approximation=step.inexact)
    if step.wait_kind:
        page.state(node, declaredWait=step.wait_kind)
    stem = f":step:{escape(step.id)}"
    _state_particulars(on, step, node, stem)
    if step.arguments:
        _fill_roles(page, node, step.arguments, on.formulas.arguments(node, stem, step.arguments))
    if step.fresh:
        page.link(node, "ppl:binds", *map(on.formulas.variable, dict.fromkeys(step.fresh)))
    if step.annotations:
        state_annotations(page, node, stem, step.annotations)


def _state_particulars(on: ProcedureWriter, step: Step, node: str, stem: str) -> None:
    page = on.page
    match step:
        case Task():
            page.about[node][0] += f", {page.shared(Namespace.STEP_TYPE, step.event_type)}"
            page.link(node, "ppl:eventType", page.shared(Namespace.EVENT_TYPE, step.event_type))
            page.state(
                node,
                cueKind=step.goal,
                calledElement=step.called_element,
                compensates=step.compensates,
            )
            if step.callee:
                known = on.catalog.procedures.get(step.callee)
                iri = on.catalog.iri(known) if known else procedure_iri(page.base, step.callee)
                page.link(node, "ppl:callee", page.reference(iri))
            _state_repeat(on, node, stem, step.repeat)
        case Gateway():
            page.about[node].append(f'ppl:mode "{step.mode}"')
        case Update():
            page.state(node, operation=step.operation)
            on.formulas.attach(node, "ppl:condition", f"{stem}:condition", step.condition)
        case Scope():
            page.state(node, triggered=step.triggered, compensates=step.compensates)
            _state_repeat(on, node, stem, step.repeat)
        case OpaqueStep():
            page.state(node, text=step.text)
        case _:
            _state_event(on, step, node, stem)


def _state_repeat(on: ProcedureWriter, node: str, stem: str, repeat: Repeat | None) -> None:
    if repeat:
        on.page.state(node, repetition=repeat.repetition)
        on.formulas.attach(node, "ppl:condition", f"{stem}:condition", repeat.condition)


def _state_event(on: ProcedureWriter, event: Event, node: str, stem: str) -> None:
    page = on.page
    if isinstance(event, End):
        page.about[node].append(f'ppl:outcome "{event.outcome}"')
    if isinstance(event, Handler):
        page.link(node, "ppl:host", on.nodes[event.host])
    if isinstance(event, Start | Handler) and not event.interrupting:
        page.link(node, "ppl:interrupting", "false")
    for index, trigger in enumerate(event.triggers):
        page.link(node, "ppl:trigger", f"{stem}:trigger{index}")
        _state_trigger(on, trigger, f"{stem}:trigger{index}", index)


def _state_trigger(on: ProcedureWriter, trigger: Trigger, node: str, index: int) -> None:
    on.page.link(node, "a", "ppl:Trigger")
    on.page.state(node, triggerKind=trigger.kind, text=trigger.name, index=index or None)
    on.formulas.attach(node, "ppl:condition", f"{node}:condition", trigger.condition)
    if trigger.pattern is not None:
        on.page.link(node, "ppl:pattern", on.formulas.term(f"{node}:pattern", trigger.pattern))


def _state_arc(on: ProcedureWriter, arc: Arc, stem: str, index: int) -> None:
    page = on.page
    node = page.reference(arc.iri) if arc.iri else stem
    about = page.about[node]
    about.append(f"a ppl:Arc ; ppl:from {on.nodes[arc.source]} ; ppl:to {on.nodes[arc.target]}")
    line = f" ; ppl:line {arc.position.line}" if arc.position.line else ""
    about[0] += f" ; ppl:index {index}{line}"
    if arc.label or arc.rank is not None or arc.otherwise or arc.kind:
        page.describe(node, arc.label)
        page.state(node, rank=arc.rank, otherwise=arc.otherwise, kind=arc.kind)
    on.formulas.attach(node, "ppl:condition", f"{stem}:condition", arc.condition)
