"""Reading one flow node as a step."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Required, TypeVar

from ppl_rdf.languages.bpmn.reader.agents import (
    PERFORMERS,
    Assignment,
    assignee,
    assignee_names,
    performers,
    role_assignments,
)
from ppl_rdf.languages.bpmn.reader.artifacts import Artifacts, Data
from ppl_rdf.languages.bpmn.reader.bindings import BindingReader, Bound
from ppl_rdf.languages.bpmn.reader.conditions import read_condition
from ppl_rdf.languages.bpmn.reader.contents import (
    ASSIGNING_OR_CALLING,
    Attributes,
    Part,
    attributes_of,
    parts_of,
)
from ppl_rdf.languages.bpmn.reader.control import event_settings, node_settings
from ppl_rdf.languages.bpmn.reader.decisions import decision_call
from ppl_rdf.languages.bpmn.reader.definitions import is_true, label_of, text_of
from ppl_rdf.languages.bpmn.reader.marks import (
    UNATTACHED,
    flow_marks,
    loop_marks,
    node_marks,
    termination_marks,
)
from ppl_rdf.languages.bpmn.vocabulary import (
    ACTIVITIES,
    ASSIGNMENTS,
    EVENTS,
    FAILURES,
    GATEWAYS,
    GLOBAL_TASKS,
    KEPT_ATTRIBUTES,
    KEPT_LOOP_TEXTS,
    KEPT_TEXTS,
    NAMED_TRIGGERS,
    SCOPES,
    SOLUTIONS,
    TRIGGERS,
    look_up,
    referred_id,
    timer_tag,
)
from ppl_rdf.languages.expressions import parse_expression
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.diagnostics import Position
from ppl_rdf.model.names import Name, collapse, shared_by_label
from ppl_rdf.model.simplifications import Simplification, in_order
from ppl_rdf.model.sources import ProcessEngine
from ppl_rdf.model.steps import (
    Annotation,
    End,
    Gateway,
    Handler,
    Outcome,
    Repeat,
    Repetition,
    Scope,
    Send,
    Start,
    Step,
    Task,
    Trigger,
    TriggerKind,
    Wait,
)
from ppl_rdf.model.terms import Argument, Direction

_T = TypeVar("_T")

_ASSOCIATIONS = {
    "dataInputAssociation": ("sourceRef", Direction.IN),
    "dataOutputAssociation": ("targetRef", Direction.OUT),
}
_TESTING = ("exclusiveGateway", "inclusiveGateway")


class FlowNode:
    """A flow node's place in its process, which is settled before any step is made."""

    def __init__(self, element: Element, kind: str, scope: str) -> None:
        self.element, self.kind, self.scope = element, kind, scope
        self.id = self.source_id = element.get("id", "")
        self.lane: Name | None = None
        self.host = ""
        self.has_steps = False
        self.exits = 0


class _Common(Bound, total=False):
    """The arguments that every kind of step takes."""

    id: str
    label: Required[str]
    kind: str
    source_id: str
    scope: str
    lane: Name | None
    position: Position
    arguments: tuple[Argument, ...]
    performers: tuple[Name, ...]
    comment: str
    simplifications: tuple[Simplification, ...]
    annotations: tuple[Annotation, ...]


class _Details:
    """What a node's attributes and parts say."""

    repeat: Repeat | None = None
    called_element = ""
    label = ""  # for a step that has none of its own
    terminates = False

    def __init__(self) -> None:
        self.arguments: list[Argument] = []
        self.assignments: list[Assignment] = []
        self.performers: list[Name] = []
        self.comments: list[str] = []
        self.annotations: list[Annotation] = []
        self.marks: list[Simplification] = []
        self.triggers: list[Trigger] = []

    def assign(self, role: str, text: str) -> None:
        if text := text.strip():
            self.assignments.append((role, text))
            self.performers += assignee_names(text)

    def fill(self, common: _Common) -> None:
        """Adds what every kind of step holds, where there is any."""
        if self.label and not common["label"]:
            common["label"] = self.label
        if self.arguments:
            common["arguments"] = _in_order(self.arguments, "role")
        if self.performers:
            common["performers"] = _in_order(self.performers, "key")
        if self.comments:
            common["comment"] = "\n\n".join(self.comments)
        if self.marks:
            common["simplifications"] = in_order(self.marks)
        if self.annotations:
            common["annotations"] = tuple(sorted(self.annotations))


_NO_DETAILS = _Details()


class NodeReader:
    """A reader of the flow nodes of one process as steps.

    `space` is where its unlabelled tasks have their types.
    """

    def __init__(
        self, bindings: BindingReader, artifacts: Artifacts, data: Data, space: str
    ) -> None:
        self.definitions = bindings.definitions
        self.bindings, self.artifacts, self.data, self.space = bindings, artifacts, data, space
        self.has_links = False
        self.heeds_skips = self.definitions.engine is ProcessEngine.FLOWABLE

    def step(self, node: FlowNode, flows: Sequence[Element]) -> Step:
        """The step of a node. `flows` are those that leave it and say more than where they go."""
        element, kind, definitions = node.element, node.kind, self.definitions
        common: _Common = {
            "id": node.id,
            "label": label_of(element),
            "kind": kind,
            "source_id": node.source_id,
            "scope": node.scope,
            "lane": node.lane,
            "position": definitions.position(element),
        }
        attributes, parts = attributes_of(element), parts_of(element, definitions.tags)
        details = _NO_DETAILS
        if attributes or parts or flows or kind == "callActivity":
            common.update(self.bindings.of_node(element, kind, attributes, parts, flows))  # type: ignore[typeddict-item]
        if attributes or parts or flows or self.has_more(node):
            details = self.details(node, attributes, parts, flows)
            details.fill(common)
        if kind in GATEWAYS:
            return Gateway(mode=GATEWAYS[kind], **common)
        if kind in EVENTS:
            return _event(node, details, common)
        compensates = is_true(element.get("isForCompensation"))
        triggered = kind in SCOPES and is_true(element.get("triggeredByEvent"))
        if node.has_steps or triggered:
            return Scope(
                repeat=details.repeat, triggered=triggered, compensates=compensates, **common
            )
        label, called = common["label"], details.called_element
        may_decide = attributes or kind == "businessRuleTask"
        return Task(
            event_type=shared_by_label(label) if label else Name(node.id, self.space),
            decision=decision_call(element, kind) if may_decide else None,
            called_element=called and definitions.public(called),
            repeat=details.repeat,
            compensates=compensates,
            **common,
        )

    def has_more(self, node: FlowNode) -> bool:
        """Whether there may be details to a node that has only an id, a name and plain flows."""
        is_tied = node.source_id in self.artifacts.ties
        return is_tied or node.kind == "complexGateway" or self.definitions.file.extensions

    def details(
        self, node: FlowNode, attributes: Attributes, parts: list[Part], flows: Sequence[Element]
    ) -> _Details:
        element, kind, details = node.element, node.kind, _Details()
        for name, value in attributes:
            self.attribute(name, value.strip(), details)
        for family, name, part in parts:
            if not family:
                self.child(name, part, node, details)
            elif name in ASSIGNING_OR_CALLING:
                _read_extension(part, details)
        if attributes:
            details.annotations += node_settings(element, attributes)
        if attributes or kind == "complexGateway":
            details.marks += node_marks(element, kind, details.annotations)
        if flows and self.heeds_skips and kind in _TESTING:
            details.marks += flow_marks(flows)
        if details.assignments and kind in ACTIVITIES:
            details.annotations += assignee(details.assignments)
        details.annotations += self.definitions.extensions(element)
        if node.source_id in self.artifacts.ties:
            details.comments += self.artifacts.notes_on(node.source_id)
            for other, direction, _ in self.artifacts.ties[node.source_id]:
                if argument := self.data.argument(other, direction):
                    details.arguments.append(argument)
        return details

    def attribute(self, name: str, value: str, details: _Details) -> None:
        if not value:
            return
        if name in KEPT_ATTRIBUTES:
            default = KEPT_ATTRIBUTES[name]
            if is_true(value) if default == "false" else value != default:
                details.annotations.append(Annotation(name, value))
        elif name == "messageRef":
            details.annotations.append(Annotation("message", self.definitions.name_of(value)))
        elif name == "calledElement":
            details.called_element = value
            called = look_up(self.definitions.by_id, value)
            if called is not None and (tag := self.definitions.tags[called.tag]) in GLOBAL_TASKS:
                details.called_element, details.label = "", label_of(called)  # it is a plain task
                details.annotations.append(Annotation("globalTask", tag))
                details.annotations.append(Annotation("globalTaskRef", referred_id(value)))
        elif (role := name.rpartition("}")[2]) in ASSIGNMENTS:
            details.assign(role, value)

    def child(self, tag: str, child: Element, node: FlowNode, details: _Details) -> None:
        definitions = self.definitions
        if tag.endswith("EventDefinition"):
            self.trigger(child, node, details)
        elif tag in _ASSOCIATIONS:
            end, direction = _ASSOCIATIONS[tag]
            for reference in definitions.texts(child, end):
                if argument := self.data.argument(reference, direction):
                    details.arguments.append(argument)
                else:
                    message = f"data association names {reference!r}, which is not data; left out"
                    definitions.warn(message, child)
        elif tag == "documentation":
            details.comments += filter(None, [definitions.text(child)])
        elif tag in PERFORMERS:
            details.performers += performers(definitions, child)
            for role, text in role_assignments(definitions, child):
                details.assign(role, text)
        elif tag.endswith("LoopCharacteristics"):
            details.repeat = self.repeat(tag, child, details.annotations)
            details.marks += loop_marks(definitions, tag, child)
        elif tag in KEPT_TEXTS and (text := definitions.text(child)):
            details.annotations.append(Annotation(tag, text))
        elif tag == "eventDefinitionRef":
            definition = look_up(definitions.by_id, text_of(child))
            if definition is None:
                definitions.warn(f"no event definition has the id {text_of(child)!r}", child)
            else:
                self.trigger(definition, node, details)

    def repeat(self, tag: str, loop: Element, annotations: list[Annotation]) -> Repeat:
        if tag == "standardLoopCharacteristics":
            if maximum := loop.get("loopMaximum"):
                annotations.append(Annotation("loopMaximum", maximum))
            before = is_true(loop.get("testBefore"))
            repetition = Repetition.WHILE if before else Repetition.DO_WHILE
            return Repeat(repetition, self.condition(loop, "loopCondition"))
        items, (opening, closing) = None, SOLUTIONS
        for part, key in KEPT_LOOP_TEXTS.items():
            for text in self.definitions.texts(loop, part):
                if text.startswith(opening):
                    items = parse_expression(text.removeprefix(opening).removesuffix(closing))
                else:
                    annotations.append(Annotation(key, text))
        in_turn = is_true(loop.get("isSequential"))
        return Repeat(Repetition.EACH if in_turn else Repetition.EACH_AT_ONCE, items)

    def condition(self, holder: Element, tag: str) -> Condition | None:
        for written in filter(text_of, self.definitions.children(holder, tag)):
            return read_condition(self.definitions, written)
        return None

    def trigger(self, definition: Element, node: FlowNode, details: _Details) -> None:
        definitions = self.definitions
        tag = definitions.tags[definition.tag]
        name, condition = "", None
        if node.kind in EVENTS:
            details.annotations += event_settings(definitions, definition, node.kind)
        match kind := TRIGGERS.get(tag):
            case None if tag == "terminateEventDefinition":
                details.terminates = True
                details.marks += termination_marks(definition)
                return
            case None:
                definitions.warn(f"{definition.tag} is not a kind of event; left out", definition)
                return
            case TriggerKind.CONDITION:
                condition = self.condition(definition, "condition")
            case TriggerKind.TIMER:
                name = self.time(definition, details.annotations)
            case TriggerKind.LINK:
                self.has_links = True
                name = label_of(definition) or self.link_name(definition, node)
            case TriggerKind.COMPENSATION:
                name = referred_id(definition.get("activityRef", ""))
            case _ if referred := NAMED_TRIGGERS.get(kind):
                name = definitions.name_of(definition.get(f"{referred}Ref"), f"{referred}Code")
        details.triggers.append(Trigger(kind, name, condition))

    def time(self, timer: Element, annotations: list[Annotation]) -> str:
        """A timer's expression. Its element is noted where the expression does not tell it."""
        for time in self.definitions.children(timer, "timeDate", "timeDuration", "timeCycle"):
            if text := self.definitions.text(time):
                if (tag := self.definitions.tags[time.tag]) != timer_tag(text):
                    annotations.append(Annotation("timer", tag))
                return text
        return ""

    def link_name(self, definition: Element, node: FlowNode) -> str:
        """What pairs a link that has no name: the id of its target, else its event's label."""
        if targets := self.definitions.texts(definition, "target"):
            return referred_id(targets[0])
        if self.definitions.texts(definition, "source"):
            return definition.get("id", "")
        return label_of(node.element)


def _in_order(items: list[_T], by: str) -> tuple[_T, ...]:
    return tuple(sorted(dict.fromkeys(items), key=attrgetter(by)))


def _read_extension(extension: Element, details: _Details) -> None:
    """Takes the two things that Zeebe says only in extensions: who is assigned, what is called."""
    for role in ASSIGNMENTS:
        details.assign(role, extension.get(role, ""))
    details.called_element = details.called_element or collapse(extension.get("processId", ""))


def _event(node: FlowNode, details: _Details, common: _Common) -> Step:
    triggers = tuple(details.triggers)
    # An error or a cancellation always interrupts, whatever the file says (BPMN 2.0, table 10.91).
    fails = bool(triggers) and any(trigger.kind in FAILURES for trigger in triggers)
    match node.kind:
        case "startEvent":
            declared = is_true(node.element.get("isInterrupting") or "true")
            return Start(
                triggers=triggers, interrupting=declared or fails or not node.scope, **common
            )
        case "endEvent":
            outcome = Outcome.TERMINATE if details.terminates else Outcome.SUCCESS
            return End(triggers=triggers, outcome=Outcome.FAILURE if fails else outcome, **common)
        case "intermediateThrowEvent":
            return Send(triggers=triggers, **common)
        case "boundaryEvent" if node.host:
            interrupting = fails or is_true(node.element.get("cancelActivity") or "true")
            return Handler(host=node.host, triggers=triggers, interrupting=interrupting, **common)
        case "boundaryEvent":
            common["simplifications"] = in_order([*details.marks, UNATTACHED])
    return Wait(triggers=triggers, **common)
