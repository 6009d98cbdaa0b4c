"""What the panel of a step says: all that the graph has on it, but for values."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppl_rdf.drawing.captions import arc_tooltip, description
from ppl_rdf.model.bindings import BindingKind, Usage
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import Namespace
from ppl_rdf.model.sources import MessageEnd, Procedure
from ppl_rdf.model.steps import ProcedureRef, Scope, Step, Task, TaskType, written
from ppl_rdf.text.html_text import prose
from ppl_rdf.web.site.references import References
from ppl_rdf.web.site.renderer import caption
from ppl_rdf.web.site.uses import bindings

_TASK_TYPES = {
    TaskType.USER: "user task",
    TaskType.MANUAL: "manual task",
    TaskType.SERVICE: "service task",
    TaskType.SCRIPT: "script task",
    TaskType.BUSINESS_RULE: "business rule task",
    TaskType.SEND: "send task",
    TaskType.RECEIVE: "receive task",
}


class Value(NamedTuple):
    """Some text, the IRI that it links to if it has one, and a remark to go after it."""

    text: str
    iri: str = ""
    remark: str = ""


class Panel(NamedTuple):
    step: Step
    kind: str
    documentation: str
    facts: Sequence[tuple[str, Sequence[Value]]]  # by heading


def panels(catalog: Catalog, references: References, procedure: Procedure) -> Iterator[Panel]:
    """A panel for each step that is in the source."""
    messages = defaultdict(list)
    for flow in catalog.by_path[procedure.source].messages:
        ends = (
            (flow.sender, "Message to", flow.receiver),
            (flow.receiver, "Message from", flow.sender),
        )
        for own, heading, other in ends:
            if own.procedure == procedure.id:
                messages[own.step].append((heading, _end(catalog, procedure, other, flow.label)))
    for step in filter(written, procedure.chart.steps):
        facts: defaultdict[str, list[Value]] = defaultdict(list)
        for heading, value in (
            *_work(catalog, references, procedure, step),
            *_bindings(references, procedure, step),
            *messages[step.id],
            *_flow(catalog, procedure, step),
        ):
            facts[heading].append(value)
        yield Panel(step, _kind(step), prose(step.comment), list(facts.items()))


def _kind(step: Step) -> str:
    if isinstance(step, Scope):
        return "sub-process" if step.source_id else "block"
    if isinstance(step, Task) and step.is_call:
        return "call"
    if step.task_type:
        return _TASK_TYPES[step.task_type]
    return description(step).partition(":")[0]


def _end(catalog: Catalog, beside: Procedure, end: MessageEnd, label: str) -> Value:
    pool = catalog.procedures[ProcedureRef(beside.source, end.procedure)]
    step = pool.chart[end.step] if end.step else None
    name = f"{pool.name}: {caption(step)}" if step else pool.name
    return Value(name, catalog.iri(pool, step), label)


def _work(
    catalog: Catalog, references: References, procedure: Procedure, step: Step
) -> Iterator[tuple[str, Value]]:
    """Who does a step, what it stands for, and what does its work."""
    path = procedure.source
    for agent in procedure.agents(step) if isinstance(step, Task | Scope) else ():
        yield "Done by", Value(str(agent), references.iri(path, Namespace.AGENT, agent))
    if step.assignee:
        yield "Assigned to", Value(step.assignee)
    for iri in references.kinds_of(procedure, step):
        yield "Classified as", Value(references.classification.label(iri), iri)
    if not isinstance(step, Task):
        return
    for callee in catalog.callees(step):
        yield "Calls", Value(callee.name, catalog.iri(callee))
    if step.misses_callee:
        yield "Calls", Value(step.called_element, remark="not in this library")
    if step.decision and step.decision.ref and step.decision.ref in catalog.decisions:
        decision = catalog.decisions[step.decision.ref]
        yield "Decided by", Value(decision.name, catalog.decision_iri(decision.ref))
    event_type = references.iri(path, Namespace.EVENT_TYPE, step.event_type)
    yield "Event type", Value(str(step.event_type), event_type)


def _bindings(
    references: References, procedure: Procedure, step: Step
) -> Iterator[tuple[str, Value]]:
    found = bindings(procedure, step)
    for binding in found:
        iri = references.iri(procedure.source, Namespace.BINDING, binding.shared)
        if binding.usage in (Usage.INVOKES, Usage.SUPPLIES):
            yield binding.kind.capitalize(), Value(binding.name, iri)
        else:
            kind = "" if binding.kind is BindingKind.VARIABLE else binding.kind.value
            yield binding.usage.capitalize(), Value(binding.name, iri, kind)
    shared = {each.name for each in found if each.kind is BindingKind.VARIABLE}
    for heading, names in (("Reads", step.reads), ("Writes", step.writes)):
        yield from ((heading, Value(name)) for name in sorted(names - shared))
    if passed := step.mappings:
        for heading, mappings, everything in (
            ("Passes in", passed.inputs, passed.passes_all),
            ("Takes back", passed.outputs, passed.returns_all),
        ):
            for target, source in mappings:
                yield heading, Value(target, remark=f"from {source}" if source else "computed")
            if everything:
                yield heading, Value("every variable, by name")


def _flow(catalog: Catalog, procedure: Procedure, step: Step) -> Iterator[tuple[str, Value]]:
    chart = procedure.chart
    for arc in chart.exits(step):
        if written(target := chart[arc.target]):
            test = arc_tooltip(arc) or ("otherwise" if arc.otherwise else "")
            yield "Leads to", Value(caption(target), catalog.iri(procedure, target), test)
    yield from (("Simplified", Value(each.reason)) for each in step.simplifications)
