"""Writing an event's triggers as event definitions."""

from collections.abc import Mapping

from ppl_rdf.languages.bpmn.vocabulary import (
    CODED_EVENTS,
    FAILURES,
    FLOWABLE,
    NAMED_TRIGGERS,
    TRIGGERS,
    timer_tag,
)
from ppl_rdf.languages.bpmn.writer.document import BpmnDocument, add, add_condition, add_expression
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.steps import (
    End,
    Event,
    Handler,
    Outcome,
    Send,
    Start,
    Trigger,
    TriggerKind,
    Wait,
)

_TAGS = {
    Start: "startEvent",
    End: "endEvent",
    Wait: "intermediateCatchEvent",
    Send: "intermediateThrowEvent",
    Handler: "boundaryEvent",
}
_DEFINITIONS = {kind: tag for tag, kind in TRIGGERS.items()}


def event_tag(event: Event) -> str:
    """The name of the BPMN element for an event."""
    return _TAGS[type(event)]


def add_definitions(
    document: BpmnDocument, element: Element, event: Event, step_ids: Mapping[str, str]
) -> None:
    """Appends the event definitions that stand for an event's triggers and outcome."""
    triggers = event.triggers
    outcome = event.outcome if isinstance(event, End) else None
    if outcome is Outcome.FAILURE and all(trigger.kind not in FAILURES for trigger in triggers):
        triggers += (Trigger(TriggerKind.FAILURE),)
    for trigger in triggers:
        kind, name = trigger.kind, trigger.name
        definition = add(element, _DEFINITIONS[kind])
        if kind is TriggerKind.COMPENSATION and not event.awaits_compensation:
            definition.set("waitForCompletion", "false")
        if kind is TriggerKind.CONDITION and trigger.condition is not None:
            add_condition(definition, "condition", trigger.condition)
        elif kind is TriggerKind.CONDITION:
            add_expression(definition, "condition", "")
        elif kind is TriggerKind.TIMER and name:
            add_expression(definition, dict(event.annotations).get("timer", timer_tag(name)), name)
        elif kind is TriggerKind.LINK:
            definition.set("name", name)
        elif kind is TriggerKind.COMPENSATION and name in step_ids:
            definition.set("activityRef", step_ids[name])
        elif kind in NAMED_TRIGGERS and name:
            tag = NAMED_TRIGGERS[kind]
            coded = tag in CODED_EVENTS.values() and not event.catches_any_code
            code = {f"{tag}Code": name} if coded else {}
            definition.set(f"{tag}Ref", document.shared(tag, name=name, **code))
    if outcome is Outcome.TERMINATE:
        definition = add(element, "terminateEventDefinition")
        if event.terminates_all:
            definition.set(f"{FLOWABLE}terminateAll", "true")
