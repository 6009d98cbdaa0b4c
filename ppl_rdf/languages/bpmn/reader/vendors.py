"""The attributes and extensions in which each engine says what a step is bound to."""

from ppl_rdf.languages.bpmn.reader.collector import Collector, whole_text
from ppl_rdf.languages.bpmn.reader.contents import extensions_in, vendor_word
from ppl_rdf.languages.bpmn.reader.definitions import is_true, text_of
from ppl_rdf.languages.bpmn.reader.privacy import public_name
from ppl_rdf.languages.bpmn.reader.variables import accessor_calls, copied_path, python_access
from ppl_rdf.languages.bpmn.reader.written import written_assignment, written_binding
from ppl_rdf.languages.bpmn.vocabulary import SCOPES
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.bindings import BindingKind, Usage, VariableMapping, Withheld
from ppl_rdf.model.sources import ProcessEngine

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


def read_attribute(found: Collector, element: Element, qualified: str, text: str) -> None:
    """Takes an attribute, if it is in some engine's words."""
    family, name = vendor_word(qualified)
    if family not in ("activiti", "jbpm") or not text.strip():
        return
    found.runs_code |= name.startswith("variableMapping")
    if name in _NAMING_ATTRIBUTES:
        found.bind(_NAMING_ATTRIBUTES[name], text)
        found.lists_outputs |= name == "decisionRef"
    elif name.lower().endswith("expression") and name != "skipExpression":
        found.code(element, Usage.INVOKES, qualified.removesuffix(name))
    elif name in _WRITING_ATTRIBUTES:
        found.access(writes=[text])
    elif name == "collection" and "{" not in text:
        found.access([text])
    elif name == "inheritVariables":
        found.passes_all = is_true(text)
    else:
        found.expression(text)


def read_extension(found: Collector, family: str, name: str, element: Element) -> None:
    """Takes an element in the words of a family of engines."""
    match family, name:
        case "zeebe", _:
            _zeebe(found, name, element)
        case "activiti", _:
            _activiti(found, name, element)
        case "spiff", _:
            _spiff(found, name, element)
        case "ours", "binding":
            found.bindings.update(written_binding(element))
        case "ours", "assignment":
            found.assignments += (written_assignment(element),)
        case "jbpm", "onEntry-script" | "onExit-script":
            found.runs_code = True
            found.script(name, whole_text(element))


def read_extensions(found: Collector, holder: Element) -> None:
    """Takes each child that is in some engine's words."""
    for family, name, element in extensions_in(holder):
        read_extension(found, family, name, element)


def _zeebe(found: Collector, name: str, element: Element) -> None:
    get = element.get
    match name:
        case "ioMapping" | "taskHeaders" | "executionListeners" | "taskListeners" | "properties":
            read_extensions(found, element)
        case "taskDefinition":
            found.bind(BindingKind.TOPIC, get("type"))
            found.expression(get("retries"))
        case "executionListener" | "taskListener":
            found.runs_code = True
            found.bind(BindingKind.TOPIC, get("type"), Usage.NOTIFIES)
        case "formDefinition":
            for attribute in ("formId", "formKey", "externalReference"):
                found.bind(BindingKind.FORM, get(attribute))
        case "calledDecision" | "script":
            found.bind(BindingKind.DECISION, get("decisionId"))
            found.expression(get("expression"))
            found.script(name, get("expression", ""))
            found.access(writes=[get("resultVariable")])
            found.lists_outputs = True
        case "input" | "output":
            mappings = found.inputs if name == "input" else found.outputs
            _mapped(found, mappings, get("target", ""), get("source", ""))
            found.lists_outputs |= name == "output"
        case "header" | "property":
            key = get("key") or get("name")
            found.supply(key, get("value", ""))
            if key == "resultVariable":  # where a connector puts its answer
                found.access(writes=[get("value")])
        case "loopCharacteristics":
            found.expression(get("inputCollection"))
            found.expression(get("outputElement"))
            found.access(writes=[get("inputElement"), get("outputCollection")])
        case "calledElement":
            found.spelling("call", get("processId", ""), "calls")
            found.passes_all = is_true(get("propagateAllParentVariables", "true"))
            found.returns_all = is_true(get("propagateAllChildVariables", "true"))
        case "subscription" | "assignmentDefinition" | "taskSchedule" | "priorityDefinition":
            for text in element.values():
                found.expression(str(text))


def _mapped(found: Collector, mappings: list[VariableMapping], target: str, source: str) -> None:
    """Takes an input or output mapping of a step."""
    if not (target := public_name(target)):
        return
    mappings.append(VariableMapping(target, copied_path(source)))
    if mappings is found.inputs:
        found.supply(target, source)
    else:
        found.withheld.append(Withheld("output", target, source))
    if mappings is found.outputs or found.kind in SCOPES:
        found.access(writes=[target])
    if mappings is found.inputs or found.kind != "callActivity":  # else they are the callee's
        found.expression(source)


def _activiti(found: Collector, name: str, element: Element) -> None:
    get = element.get
    match name:
        case "inputOutput" | "formData" | "connector" | "properties":
            read_extensions(found, element)
        case "connectorId":
            found.bind(BindingKind.TOPIC, text_of(element))
        case "executionListener" | "taskListener" | "eventListener":
            found.runs_code = True
            found.code(element, Usage.NOTIFIES)
            read_extensions(found, element)
        case "script":
            found.script(name, whole_text(element))
        case "field":
            text = get("stringValue") or get("expression") or whole_text(element)
            found.named_input(get("name", ""), text, ProcessEngine.FLOWABLE)
            found.expression(text)
        case "property":
            found.supply(get("name"), get("value", ""))
        case "inputParameter" | "outputParameter":
            _parameter(found, element, is_input=name == "inputParameter")
        case "formField" | "formProperty":
            found.access(writes=[get("variable") or get("id")])
            found.expression(get("defaultValue") or get("expression"))
        case "in" | "out":
            _call_mapping(found, element, is_input=name == "in")


def _parameter(found: Collector, element: Element, *, is_input: bool) -> None:
    name, text = element.get("name", ""), whole_text(element)
    found.local.update([public_name(name)] if is_input and name else [])
    has_script = len(element) > 0 and element.find("{*}script") is not None
    if has_script:
        found.runs_code = True
        found.hidden(accessor_calls(text))
    elif "(" in text and "{" in text:
        found.runs_code = True
    if not is_input:
        found.access(writes=[name])
        found.withheld.append(Withheld("output", name, text))
        found.outputs.append(VariableMapping(public_name(name)))
    else:
        found.supply(name, text)
        found.access(writes=[name] if found.kind in SCOPES else ())
    if not has_script:
        found.expression(text)


def _call_mapping(found: Collector, element: Element, *, is_input: bool) -> None:
    if element.get("variables") == "all":
        found.passes_all |= is_input
        found.returns_all |= not is_input
    source, computed = element.get("source", ""), element.get("sourceExpression", "")
    found.runs_code |= "(" in computed
    if is_input:
        found.access([source])
        found.expression(computed or element.get("businessKey"))
    if target := public_name(element.get("target", "")):
        mapping = VariableMapping(target, public_name(source) or copied_path(computed))
        (found.inputs if is_input else found.outputs).append(mapping)
        found.supply(target, computed) if is_input else found.access(writes=[target])
        if computed and not (is_input or source):
            found.withheld.append(Withheld("output", target, computed))


def _spiff(found: Collector, name: str, element: Element) -> None:
    get, text = element.get, text_of(element)
    match name:
        case "properties" | "parameters":
            read_extensions(found, element)
        case "property" if get("name") in ("formJsonSchemaFilename", "formUiSchemaFilename"):
            found.bind(BindingKind.FORM, get("value"))
        case "serviceTaskOperator":
            found.bind(BindingKind.TOPIC, get("id"))
            found.access(writes=[get("resultVariable")])
            read_extensions(found, element)
        case "parameter" if get("value"):
            found.supply(get("id"), get("value", ""))
            found.hidden(python_access(get("value", "")))
        case "calledDecisionId" | "calledDecision":
            found.bind(BindingKind.DECISION, text or get("decisionId"))
        case "preScript" | "postScript" if text:
            found.runs_code = True
            found.script(name, text, is_python=True)
        case "messagePayload":
            found.script(name, text, is_python=True)
        case "messageVariable" | "variableName":
            found.access(writes=[text])
