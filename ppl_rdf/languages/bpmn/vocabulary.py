"""BPMN's words for the parts of a flow chart, and how one part refers to another."""

from collections.abc import Mapping
from typing import TypeVar

from ppl_rdf.model.bindings import CallMappings
from ppl_rdf.model.simplifications import Bias, Simplification
from ppl_rdf.model.sources import ProcessEngine
from ppl_rdf.model.steps import Mode, TriggerKind

_T = TypeVar("_T")

MODEL = "http://www.omg.org/spec/BPMN/20100524/MODEL"

SCOPES = frozenset({"subProcess", "transaction", "adHocSubProcess"})
TASKS = frozenset(
    {"task", "userTask", "manualTask", "serviceTask", "scriptTask", "businessRuleTask"}
    | {"sendTask", "receiveTask", "callActivity"}
)
GLOBAL_TASKS = frozenset(
    {"globalTask", "globalUserTask", "globalManualTask"}
    | {"globalScriptTask", "globalBusinessRuleTask"}
)
EVENTS = frozenset(
    {"startEvent", "endEvent", "intermediateCatchEvent", "intermediateThrowEvent", "boundaryEvent"}
)
GATEWAYS = {
    "exclusiveGateway": Mode.EXCLUSIVE,
    "parallelGateway": Mode.PARALLEL,
    "inclusiveGateway": Mode.INCLUSIVE,
    "eventBasedGateway": Mode.DEFERRED,
    "complexGateway": Mode.INCLUSIVE,
}
ACTIVITIES = SCOPES | TASKS
NODES = ACTIVITIES | EVENTS | GATEWAYS.keys()

TRIGGERS = {
    "messageEventDefinition": TriggerKind.MESSAGE,
    "signalEventDefinition": TriggerKind.SIGNAL,
    "errorEventDefinition": TriggerKind.FAILURE,
    "escalationEventDefinition": TriggerKind.ESCALATION,
    "timerEventDefinition": TriggerKind.TIMER,
    "conditionalEventDefinition": TriggerKind.CONDITION,
    "cancelEventDefinition": TriggerKind.CANCEL,
    "compensateEventDefinition": TriggerKind.COMPENSATION,
    "linkEventDefinition": TriggerKind.LINK,
}
# These end a scope in failure, and always interrupt.
FAILURES = frozenset({TriggerKind.FAILURE, TriggerKind.CANCEL})
# The triggers that refer to an element at the top of the file, and that element's tag.
NAMED_TRIGGERS = {
    TriggerKind.MESSAGE: "message",
    TriggerKind.SIGNAL: "signal",
    TriggerKind.FAILURE: "error",
    TriggerKind.ESCALATION: "escalation",
}
CODED_EVENTS = {"errorEventDefinition": "error", "escalationEventDefinition": "escalation"}
FLOWABLE = "{http://flowable.org/bpmn}"
REFERENCES = ("calledElement", "messageRef", "signalRef", "errorRef", "operationRef")
ASSIGNMENTS = ("assignee", "candidateUsers", "candidateGroups")

# What bears on execution and has no place in the model becomes an annotation of the same name:
# attributes where they differ from these defaults, and the texts of these elements.
KEPT_ATTRIBUTES = {
    "instantiate": "false",
    "eventGatewayType": "Exclusive",
    "parallelMultiple": "false",
    "startQuantity": "1",
    "completionQuantity": "1",
    "ordering": "Parallel",
    "scriptFormat": "",
}
KEPT_TEXTS = ("script", "activationCondition", "completionCondition")
KEPT_LOOP_TEXTS = {"loopCardinality": "loopCardinality", "completionCondition": "loopCompletion"}

# How a cardinality says that there is an instance for each solution of a condition.
SOLUTIONS = ("count(solutions(", "))")

PLATFORMS = {
    ProcessEngine.CAMUNDA_7: "Camunda Platform",
    ProcessEngine.CAMUNDA_8: "Camunda Cloud",
    ProcessEngine.FLOWABLE: "Flowable",
    ProcessEngine.JBPM: "jBPM",
    ProcessEngine.SPIFF: "SpiffWorkflow",
}
"""The `executionPlatform` of each engine."""
PLATFORM = "{http://camunda.org/schema/modeler/1.0}executionPlatform"

OURS = "{https://w3id.org/ppl-rdf/bpmn}"
"""The namespace for what a written step is bound to, where an engine's words would need values."""
OMITS = f"{OURS}omits"
"""Marks a written step whose `listeners` or `mappings` are left out, lest it seem to have none.

`preference` is that of a choice for its first branch, and `rules` are others that BPMN lacks.
Those that only rule runs out are `limits`.
"""
_LACKED = "the source that this was written from has {} that BPMN lacks"
OMITTED_RULES = {
    "rules": Simplification(_LACKED.format("rules")),
    "limits": Simplification(_LACKED.format("limits"), Bias.ADDS),
}


def default_mappings(engine: ProcessEngine) -> CallMappings | None:
    """How variables pass through a call that says nothing of them."""
    by_name = engine in (ProcessEngine.CAMUNDA_8, ProcessEngine.SPIFF)
    return CallMappings(passes_all=by_name, returns_all=by_name) if engine else None


def referred_id(reference: str) -> str:
    """The id in a reference. That may be a QName, whose prefix is no part of the id."""
    return reference.strip().rpartition(":")[2]


def look_up(table: Mapping[str, _T], reference: str | None) -> _T | None:
    """What a reference names."""
    if not reference:
        return None
    found = table.get(reference)
    return table.get(referred_id(reference)) if found is None else found


def timer_tag(expression: str) -> str:
    """The element that a timer's expression belongs in, going by ISO 8601."""
    return {"P": "timeDuration", "R": "timeCycle"}.get(expression[:1], "timeDate")
