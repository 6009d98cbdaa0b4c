"""What an element is bound to, in the words of each engine: its names, and apart its values."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import TypedDict

from lxml import etree

from ppl_rdf.languages.bpmn.reader.definitions import Definitions, is_true, label_of, text_of
from ppl_rdf.languages.bpmn.reader.privacy import public_name
from ppl_rdf.languages.bpmn.reader.variables import (
    Access,
    accessor_calls,
    copied_path,
    feel_reads,
    juel_access,
    juel_delegates,
    python_access,
    root_of,
)
from ppl_rdf.languages.bpmn.reader.written import lists_writes, written_binding, written_mappings
from ppl_rdf.languages.bpmn.vocabulary import OMITS, OURS, SCOPES, default_mappings, look_up
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.bindings import (
    Binding,
    BindingKind,
    CallMappings,
    Usage,
    VariableMapping,
    Withheld,
)
from ppl_rdf.model.sources import ProcessEngine

# Engines that share their words, by a part of their namespace.
_FAMILIES = {
    "/zeebe/": "zeebe",
    "spiffworkflow": "spiff",
    OURS[1:-1]: "ours",
    **dict.fromkeys(("camunda.org/schema/1", "activiti", "flowable", "operaton"), "activiti"),
    **dict.fromkeys(("jboss.org/drools", "jbpm"), "jbpm"),
}
_NAMING_ATTRIBUTES = {
    **dict.fromkeys(("topic", "taskName"), BindingKind.TOPIC),
    **dict.fromkeys(
        ("class", "serviceinterface", "variableMappingClass", "formHandlerClass"), BindingKind.CLASS
    ),
    **dict.fromkeys(("formKey", "formRef"), BindingKind.FORM),
    **dict.fromkeys(("decisionRef", "ruleFlowGroup"), BindingKind.DECISION),
}
_WRITING_ATTRIBUTES = frozenset(
    {"resultVariable", "resultVariableName", "elementVariable", "elementIndexVariable", "initiator"}
    | {"errorCodeVariable", "errorMessageVariable", "escalationCodeVariable", "errorVariableName"}
)
# Inputs and fields whose value is a name.
_NAMING_INPUTS = {
    "decisionTableReferenceKey": BindingKind.DECISION,
    "decision": BindingKind.DECISION,
    "TaskName": BindingKind.FORM,
}
_EXPRESSIONS = (
    *("condition", "conditionExpression", "completionCondition", "loopCondition"),
    *("loopCardinality", "timeDate", "timeDuration", "timeCycle"),
)


class Bound(TypedDict, total=False):
    """The fields of a step that say what it is bound to."""

    bindings: tuple[Binding, ...]
    withheld: tuple[Withheld, ...]
    has_listener: bool
    writes_listed: bool
    mappings: CallMappings | None


@cache
def _vendor_word(qualified: str) -> tuple[str, str]:
    """The family of engines that an attribute or tag is from, if any, and its local name."""
    namespace, _, name = qualified.rpartition("}")
    return next((each for part, each in _FAMILIES.items() if part in namespace), ""), name


def _whole_text(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False).strip()


class BindingReader:
    """A reader of the bindings of one process and its flow nodes."""

    def __init__(self, definitions: Definitions, process: Element) -> None:
        self.definitions = definitions
        self.flows: defaultdict[str, list[Element]] = defaultdict(list)
        for flow in process.iter(f"{definitions.prefix}sequenceFlow"):
            if len(flow):
                self.flows[flow.get("sourceRef", "")].append(flow)

    def of_process(self, process: Element) -> tuple[Binding, ...]:
        """The listeners of a process itself."""
        found = _Findings(self.definitions, "process")
        for holder in self.definitions.children(process, "extensionElements"):
            found.extensions(holder)
        return tuple(sorted(found.bindings))

    def of_node(self, element: Element, kind: str, *, is_bare: bool) -> Bound:
        """What a node is bound to. The conditions and listeners of its flows count as its own."""
        flows = self.flows.get(element.get("id", ""), ())
        if is_bare and not flows and kind != "callActivity":
            return {}
        found = _Findings(self.definitions, kind)
        omitted = element.get(OMITS, "").split()
        found.runs_code = "listeners" in omitted
        found.element(element)
        for flow in flows:
            found.element(flow)
        if not (found.bindings or found.withheld or found.runs_code or kind == "callActivity"):
            return {}
        mappings = (
            found.mappings() if kind == "callActivity" and "mappings" not in omitted else None
        )
        mappings = mappings and written_mappings(element, mappings)
        listed = (
            not mappings.returns_all if mappings else found.lists_outputs or lists_writes(element)
        )
        return {
            "bindings": tuple(sorted(found.bindings)),
            "withheld": tuple(dict.fromkeys(found.withheld)),
            "has_listener": found.runs_code,
            "writes_listed": listed and not found.runs_code and kind not in SCOPES,
            "mappings": mappings,
        }


class _Findings:
    """What has been found so far in one element."""

    def __init__(self, definitions: Definitions, kind: str) -> None:
        self.definitions, self.kind = definitions, kind
        self.bindings: set[Binding] = set()
        self.withheld: list[Withheld] = []
        self.inputs: list[VariableMapping] = []
        self.outputs: list[VariableMapping] = []
        self.local: set[str] = set()  # input parameters, which hide variables from a call
        self.engine = definitions.engine
        unstated = default_mappings(self.engine) or CallMappings()
        self.passes_all, self.returns_all = unstated.passes_all, unstated.returns_all
        self.lists_outputs = False
        self.runs_code = False  # beside the step's own work, which can write any variable

    def mappings(self) -> CallMappings | None:
        if self.engine is ProcessEngine.NONE:
            return None
        # In Camunda 8, output mappings take the place of returning all.
        returns_all = self.returns_all and not self.lists_outputs
        given = [
            VariableMapping(each.target) if each.source.partition(".")[0] in self.local else each
            for each in self.inputs
        ]
        given += map(VariableMapping, self.local if self.passes_all else ())
        inputs, outputs = (tuple(sorted(set(each))) for each in (given, self.outputs))
        return CallMappings(inputs, outputs, self.passes_all, returns_all)

    # Names and values

    def bind(self, kind: BindingKind, text: str | None, usage: Usage = Usage.INVOKES) -> None:
        if text and (name := public_name(text)):
            self.bindings.add(Binding(kind, name, usage))
            self.spelling(kind.value, text, usage.value)

    def spelling(self, kind: str, text: str, how: str) -> None:
        """Takes the variables of a name, and the whole of it if the model has only a part."""
        self.expression(text)
        if public_name(text) != text.strip():
            self.withheld.append(Withheld(kind, text.strip(), how))

    def access(self, reads: Iterable[str] = (), writes: Iterable[str | None] = ()) -> None:
        for usage, paths in ((Usage.READS, reads), (Usage.WRITES, writes)):
            for path in paths:
                if path and (name := public_name(path) if "{" in path else root_of(path)):
                    self.bindings.add(Binding(BindingKind.VARIABLE, name, usage))

    def expression(self, text: str | None) -> None:
        """Takes the variables of a text that is a constant unless it is marked as FEEL or JUEL."""
        if text and "{" in text and not text.lstrip().startswith("="):
            self.access(*juel_access(text))
        elif text and self.engine is not ProcessEngine.CAMUNDA_7:
            self.access(feel_reads(text))

    def output(self, target: str | None, text: str | None) -> None:
        """Takes a variable that gets the value of a text, which is a constant if it reads none."""
        self.access(writes=[target])
        if target is None or text is None:
            return
        is_feel = text.lstrip().startswith("=")
        reads = feel_reads(text) if is_feel else juel_access(text).reads
        if not reads and (name := root_of(public_name(target))):
            self.bindings.add(Binding(BindingKind.VARIABLE, name, Usage.PRESETS))

    def code(self, element: Element, usage: Usage, prefix: str = "") -> None:
        """Takes the class, delegate or expression that does the work of a step or listener."""
        self.bind(BindingKind.CLASS, element.get(f"{prefix}class"), usage)
        for attribute in ("delegateExpression", "variableMappingDelegateExpression", "expression"):
            if text := element.get(prefix + attribute, "").strip():
                beans = juel_delegates(text)
                if attribute != "expression" and not beans:
                    beans = [copied_path(text) or public_name(text)]
                self.bindings.update(Binding(BindingKind.CLASS, bean, usage) for bean in beans)
                reads, writes = juel_access(text)
                self.access((name for name in reads if name not in beans), writes)
                self.withheld.append(Withheld("script", attribute, text))

    def script(self, name: str, text: str, *, is_python: bool = False) -> None:
        if text:
            self.withheld.append(Withheld("script", name, text))
            self.hidden(python_access(text) if is_python else accessor_calls(text))

    def hidden(self, access: Access) -> None:
        """Takes the variables of a value. A bare word there may be a password, and is withheld."""
        self.access(writes=access.writes)
        self.withheld += (Withheld("variable", name) for name in sorted(set(access.reads)))

    def supply(self, name: str | None, text: str) -> None:
        if name := public_name(name or ""):
            self.bindings.add(Binding(BindingKind.INPUT, name, Usage.SUPPLIES))
            self.withheld.append(Withheld("input", name, text))

    # BPMN's own words

    def element(self, element: Element) -> None:
        """Takes a node, or a flow, event definition or loop that belongs to it."""
        for name, text in element.items():
            if name[0] == "{":
                self.attribute(element, str(name), str(text))
            elif name in ("calledElement", "messageRef", "signalRef", "errorRef", "operationRef"):
                self.reference(str(name), str(text))
        tags = self.definitions.tags
        for child in element:
            if (tag := tags[child.tag]) not in ("incoming", "outgoing", ""):
                self.child(tag, child, element)

    def reference(self, attribute: str, text: str) -> None:
        definitions = self.definitions
        if attribute == "calledElement":
            self.spelling("call", text, "calls")
        elif attribute == "operationRef":
            for interface in definitions.children(definitions.root, "interface"):
                if look_up({each.get("id", ""): True for each in interface}, text):
                    self.bind(BindingKind.CLASS, interface.get("implementationRef"))
        elif (referred := look_up(definitions.by_id, text)) is not None:
            self.expression(referred.get("name"))
            if attribute == "errorRef" and label_of(referred):
                how = Usage.SENDS if self.kind == "endEvent" else Usage.RECEIVES
                self.withheld.append(Withheld("error", label_of(referred), how.value))
            for holder in definitions.children(referred, "extensionElements"):
                self.extensions(holder)

    def child(self, tag: str, child: Element, parent: Element) -> None:
        if tag == "extensionElements":
            self.extensions(child)
        elif tag.endswith(("EventDefinition", "LoopCharacteristics")):
            self.element(child)
        elif tag == "eventDefinitionRef" and self.definitions.tags[parent.tag] == self.kind:
            shared = look_up(self.definitions.by_id, text_of(child))
            if shared is not None and shared.tag.endswith("EventDefinition"):
                self.element(shared)
        elif tag in _EXPRESSIONS:
            if self.engine is ProcessEngine.SPIFF and not tag.startswith("time"):
                self.access(python_access(text_of(child)).reads)
            else:
                self.expression(text_of(child))
        elif tag == "script":
            language = parent.get("scriptFormat", "").lower()
            is_python = "python" in language or (
                not language and self.engine is not ProcessEngine.JBPM
            )
            self.script(tag, text_of(child), is_python=is_python)
        elif tag in ("loopDataInputRef", "loopDataOutputRef"):
            names = [self.data_name(text_of(child))]
            self.access(names) if tag == "loopDataInputRef" else self.access(writes=names)
        elif tag in ("inputDataItem", "outputDataItem"):
            names = [label_of(child) or child.get("id", "")]
            self.access(writes=names) if tag == "inputDataItem" else self.access(names)
        elif tag in ("dataInputAssociation", "dataOutputAssociation"):
            self.association(child, is_input=tag == "dataInputAssociation")

    def data_name(self, reference: str) -> str:
        data = look_up(self.definitions.by_id, reference)
        return reference if data is None else label_of(data) or reference

    def association(self, association: Element, *, is_input: bool) -> None:
        texts = self.definitions.texts
        sources = [self.data_name(each) for each in texts(association, "sourceRef")]
        target = self.data_name("".join(texts(association, "targetRef")[:1]))
        for assignment in self.definitions.children(association, "assignment"):
            text = "".join(map(_whole_text, self.definitions.children(assignment, "from")))
            if is_input:
                self.named_input(target, text, ProcessEngine.JBPM)
            elif self.engine is ProcessEngine.JBPM:
                self.output(target, text)
        if self.engine is ProcessEngine.JBPM and target:
            computed = len(sources) != 1 or bool(texts(association, "transformation"))
            mapping = VariableMapping(target, "" if computed else sources[0])
            (self.inputs if is_input else self.outputs).append(mapping)
            self.access(sources) if is_input else self.access(writes=[target])

    def named_input(self, name: str, text: str, engine: ProcessEngine) -> None:
        """Takes an input, which may be how this engine names a form or a decision."""
        self.supply(name, text)
        kind = _NAMING_INPUTS.get(name)
        holders = ("userTask",) if kind is BindingKind.FORM else ("businessRuleTask", "serviceTask")
        if kind and self.engine is engine and self.kind in holders:
            self.bind(kind, text)

    # Vendors' words

    def attribute(self, element: Element, qualified: str, text: str) -> None:
        family, name = _vendor_word(qualified)
        if family not in ("activiti", "jbpm") or not text.strip():
            return
        self.runs_code |= name.startswith("variableMapping")
        if name in _NAMING_ATTRIBUTES:
            self.bind(_NAMING_ATTRIBUTES[name], text)
            self.lists_outputs |= name == "decisionRef"
        elif name.lower().endswith("expression") and name != "skipExpression":
            self.code(element, Usage.INVOKES, qualified.removesuffix(name))
        elif name in _WRITING_ATTRIBUTES:
            result = element.get(qualified.removesuffix(name) + "expression")
            self.output(text, result if name.startswith("resultVariable") else None)
        elif name == "collection" and "{" not in text:
            self.access([text])
        elif name == "inheritVariables":
            self.passes_all = is_true(text)
        else:
            self.expression(text)

    def extensions(self, holder: Element) -> None:
        for each in holder.iterchildren(etree.Element):
            match _vendor_word(each.tag):
                case "zeebe", name:
                    self.zeebe(name, each)
                case "activiti", name:
                    self.activiti(name, each)
                case "ours", "binding":
                    self.bindings.update(written_binding(each))
                case "spiff", name:
                    self.spiff(name, each)
                case "jbpm", ("onEntry-script" | "onExit-script") as name:
                    self.runs_code = True
                    self.script(name, _whole_text(each))

    def zeebe(self, name: str, element: Element) -> None:
        get = element.get
        match name:
            case (
                "ioMapping" | "taskHeaders" | "executionListeners" | "taskListeners" | "properties"
            ):
                self.extensions(element)
            case "taskDefinition":
                self.bind(BindingKind.TOPIC, get("type"))
                self.expression(get("retries"))
            case "executionListener" | "taskListener":
                self.runs_code = True
                self.bind(BindingKind.TOPIC, get("type"), Usage.NOTIFIES)
            case "formDefinition":
                for attribute in ("formId", "formKey", "externalReference"):
                    self.bind(BindingKind.FORM, get(attribute))
            case "calledDecision" | "script":
                self.bind(BindingKind.DECISION, get("decisionId"))
                self.expression(get("expression"))
                self.script(name, get("expression", ""))
                self.output(get("resultVariable"), get("expression"))
                self.lists_outputs = True
            case "input" | "output":
                mappings = self.inputs if name == "input" else self.outputs
                self.mapped(mappings, get("target", ""), get("source", ""))
                self.lists_outputs |= name == "output"
            case "header" | "property":
                key = get("key") or get("name")
                self.supply(key, get("value", ""))
                if key == "resultVariable":  # where a connector puts its answer
                    self.access(writes=[get("value")])
            case "loopCharacteristics":
                self.expression(get("inputCollection"))
                self.expression(get("outputElement"))
                self.access(writes=[get("inputElement"), get("outputCollection")])
            case "calledElement":
                self.spelling("call", get("processId", ""), "calls")
                self.passes_all = is_true(get("propagateAllParentVariables", "true"))
                self.returns_all = is_true(get("propagateAllChildVariables", "true"))
            case "subscription" | "assignmentDefinition" | "taskSchedule" | "priorityDefinition":
                for text in element.values():
                    self.expression(str(text))

    def mapped(self, mappings: list[VariableMapping], target: str, source: str) -> None:
        """Takes an input or output mapping of a step."""
        if not (target := public_name(target)):
            return
        mappings.append(VariableMapping(target, copied_path(source)))
        if mappings is self.inputs:
            self.supply(target, source)
        else:
            self.withheld.append(Withheld("output", target, source))
        if mappings is self.outputs or self.kind in SCOPES:
            self.output(target, source)
        if mappings is self.inputs or self.kind != "callActivity":  # else they are the callee's
            self.expression(source)

    def activiti(self, name: str, element: Element) -> None:
        get = element.get
        match name:
            case "inputOutput" | "formData" | "connector" | "properties":
                self.extensions(element)
            case "connectorId":
                self.bind(BindingKind.TOPIC, text_of(element))
            case "executionListener" | "taskListener" | "eventListener":
                self.runs_code = True
                self.code(element, Usage.NOTIFIES)
                self.extensions(element)
            case "script":
                self.script(name, _whole_text(element))
            case "field":
                text = get("stringValue") or get("expression") or _whole_text(element)
                self.named_input(get("name", ""), text, ProcessEngine.FLOWABLE)
                self.expression(text)
            case "property":
                self.supply(get("name"), get("value", ""))
            case "inputParameter" | "outputParameter":
                self.parameter(element, is_input=name == "inputParameter")
            case "formField" | "formProperty":
                self.access(writes=[get("variable") or get("id")])
                self.expression(get("defaultValue") or get("expression"))
            case "in" | "out":
                self.call_mapping(element, is_input=name == "in")

    def parameter(self, element: Element, *, is_input: bool) -> None:
        name, text = element.get("name", ""), _whole_text(element)
        self.local.update([public_name(name)] if is_input and name else [])
        if element.find("{*}script") is not None:
            self.runs_code = True
            self.hidden(accessor_calls(text))
        elif "(" in text and "{" in text:
            self.runs_code = True
        if not is_input:
            self.access(writes=[name])
            self.withheld.append(Withheld("output", name, text))
            self.outputs.append(VariableMapping(public_name(name)))
        else:
            self.supply(name, text)
            self.access(writes=[name] if self.kind in SCOPES else ())
        if element.find("{*}script") is None:
            self.expression(text)
            if not is_input or self.kind in SCOPES:
                self.output(name, text)

    def call_mapping(self, element: Element, *, is_input: bool) -> None:
        if element.get("variables") == "all":
            self.passes_all |= is_input
            self.returns_all |= not is_input
        source, computed = element.get("source", ""), element.get("sourceExpression", "")
        self.runs_code |= "(" in computed
        if is_input:
            self.access([source])
            self.expression(computed or element.get("businessKey"))
        if target := public_name(element.get("target", "")):
            mapping = VariableMapping(target, public_name(source) or copied_path(computed))
            (self.inputs if is_input else self.outputs).append(mapping)
            self.supply(target, computed) if is_input else self.access(writes=[target])
            if computed and not (is_input or source):
                self.output(target, computed)

    def spiff(self, name: str, element: Element) -> None:
        get, text = element.get, text_of(element)
        match name:
            case "properties" | "parameters":
                self.extensions(element)
            case "property" if get("name") in ("formJsonSchemaFilename", "formUiSchemaFilename"):
                self.bind(BindingKind.FORM, get("value"))
            case "serviceTaskOperator":
                self.bind(BindingKind.TOPIC, get("id"))
                self.access(writes=[get("resultVariable")])
                self.extensions(element)
            case "parameter" if get("value"):
                self.supply(get("id"), get("value", ""))
                self.hidden(python_access(get("value", "")))
            case "calledDecisionId" | "calledDecision":
                self.bind(BindingKind.DECISION, text or get("decisionId"))
            case "preScript" | "postScript" if text:
                self.runs_code = True
                self.script(name, text, is_python=True)
            case "messagePayload":
                self.script(name, text, is_python=True)
            case "messageVariable" | "variableName":
                self.access(writes=[text])
