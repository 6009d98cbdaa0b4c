"""Reading one flow node as a step."""

from collections.abc import Mapping
from operator import attrgetter
from typing import NamedTuple, TypeVar

from ppl_rdf.languages.bpmn.reader.agents import (
    ASSIGNMENTS,
    PERFORMERS,
    assignee,
    assignee_names,
    performers,
)
from ppl_rdf.languages.bpmn.reader.artifacts import Artifacts, Data
from ppl_rdf.languages.bpmn.reader.bindings import BindingReader, Bound
from ppl_rdf.languages.bpmn.reader.conditions import read_condition
from ppl_rdf.languages.bpmn.reader.control import settings
from ppl_rdf.languages.bpmn.reader.decisions import decision_call
from ppl_rdf.languages.bpmn.reader.definitions import Definitions, is_true, label_of, text_of
from ppl_rdf.languages.bpmn.reader.marks import UNATTACHED, marks
from ppl_rdf.languages.bpmn.vocabulary import (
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
_BARE = frozenset({"id", "name"})
_FLOWS = frozenset({"incoming", "outgoing"})
_IGNORED = frozenset({"incoming", "outgoing", "sequenceFlow", "ioSpecification", ""})


class FlowNode:
    """A flow node's place in its process, which is settled before any step is made."""

    def __init__(self, element: Element, kind: str, scope: str) -> None:
        self.element, self.kind, self.scope = element, kind, scope
        self.id = self.source_id = element.get("id", "")
        self.lane: Name | None = None
        self.host = ""
        self.has_steps = False

    def is_bare(self, tags: Mapping[str, str]) -> bool:
        """Whether it has only an id, a name and its flows, as many nodes do."""
        element = self.element
        return _BARE.issuperset(element.keys()) and _FLOWS.issuperset(
            [tags[child.tag] for child in element]
        )


class _Common(Bound):
    """The arguments that every kind of step takes."""

    id: str
    label: str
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
    """What a node's attributes and children say."""

    def __init__(self) -> None:
        self.arguments: list[Argument] = []
        self.performers: list[Name] = []
        self.comments: list[str] = []
        self.annotations: list[Annotation] = []
        self.triggers: list[Trigger] = []
        self.repeat: Repeat | None = None
        self.called_element = ""
        self.label = ""  # for a step that has none of its own
        self.terminates = False


class NodeReader(NamedTuple):
    """A reader of flow nodes as steps.

    Reads the nodes of one process. `space` is where its unlabelled tasks have their types.
    """

    definitions: Definitions
    artifacts: Artifacts
    data: Data
    bindings: BindingReader
    space: str

    def step(self, node: FlowNode) -> Step:
        element, kind = node.element, node.kind
        is_bare = node.is_bare(self.definitions.tags)
        details = _Details() if is_bare else self.details(node)
        self.add_artifacts(node, details)
        annotations = sorted(details.annotations)
        reasons = [kind, *[key for key, _ in annotations]]
        common: _Common = {
            "id": node.id,
            "label": label_of(element) or details.label,
            "kind": kind,
            "source_id": node.source_id,
            "scope": node.scope,
            "lane": node.lane,
            "position": self.definitions.position(element),
            "arguments": _in_order(details.arguments, "role"),
            "performers": _in_order(details.performers, "key"),
            "comment": "\n\n".join(details.comments),
            "simplifications": marks(self.definitions, element, reasons),
            "annotations": tuple(annotations),
            **self.bindings.of_node(element, kind, is_bare=is_bare),
        }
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
        label = common["label"]
        return Task(
            event_type=shared_by_label(label) if label else Name(node.id, self.space),
            decision=decision_call(element, kind),
            called_element=self.definitions.public(details.called_element),
            repeat=details.repeat,
            compensates=compensates,
            **common,
        )

    def details(self, node: FlowNode) -> _Details:
        definitions, details = self.definitions, _Details()
        for name in node.element.keys():  # noqa: SIM118 - an element iterates over its children
            if name not in ("id", "name"):
                self.attribute(str(name), node.element.get(name, "").strip(), details)
        for child in node.element:
            if (tag := definitions.tags[child.tag]) not in _IGNORED:
                self.child(tag, child, node, details)
        if node.kind not in EVENTS and node.kind not in GATEWAYS:
            details.annotations += assignee(definitions, node.element)
        details.annotations += settings(definitions, node.element, node.kind)
        details.annotations += definitions.extensions(node.element)
        return details

    def add_artifacts(self, node: FlowNode, details: _Details) -> None:
        if node.source_id in self.artifacts.ties:
            details.comments += self.artifacts.notes_on(node.source_id)
            for other, direction, _ in self.artifacts.ties[node.source_id]:
                if argument := self.data.argument(other, direction):
                    details.arguments.append(argument)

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
        elif name.rpartition("}")[2] in ASSIGNMENTS:
            details.performers += assignee_names(value)

    def child(self, tag: str, child: Element, node: FlowNode, details: _Details) -> None:
        definitions = self.definitions
        if tag == "extensionElements":
            _read_extensions(child, details)
        elif tag.endswith("EventDefinition"):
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
        elif tag.endswith("LoopCharacteristics"):
            details.repeat = self.repeat(tag, child, details.annotations)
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
        written = filter(text_of, self.definitions.children(holder, tag))
        return next((read_condition(self.definitions, each) for each in written), None)

    def trigger(self, definition: Element, node: FlowNode, details: _Details) -> None:
        definitions = self.definitions
        tag = definitions.tags[definition.tag]
        name, condition = "", None
        match kind := TRIGGERS.get(tag):
            case None if tag == "terminateEventDefinition":
                details.terminates = True
                return
            case None:
                definitions.warn(f"{definition.tag} is not a kind of event; left out", definition)
                return
            case TriggerKind.CONDITION:
                condition = self.condition(definition, "condition")
            case TriggerKind.TIMER:
                name = self.time(definition, details.annotations)
            case TriggerKind.LINK:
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
    return tuple(sorted(dict.fromkeys(items), key=attrgetter(by))) if items else ()


def _read_extensions(holder: Element, details: _Details) -> None:
    """Takes the two things that Zeebe says only in extensions: who is assigned, what is called."""
    for extension in holder.iterchildren("{*}assignmentDefinition", "{*}calledElement"):
        for name in ASSIGNMENTS:
            details.performers += assignee_names(extension.get(name, ""))
        details.called_element = details.called_element or collapse(extension.get("processId", ""))


def _event(node: FlowNode, details: _Details, common: _Common) -> Step:
    triggers = tuple(details.triggers)
    # An error or a cancellation always interrupts, whatever the file says (BPMN 2.0, table 10.91).
    fails = any(trigger.kind in FAILURES for trigger in triggers)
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
            common["simplifications"] = in_order([*common["simplifications"], UNATTACHED])
    return Wait(triggers=triggers, **common)
