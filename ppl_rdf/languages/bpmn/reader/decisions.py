"""The decision that a task asks for, as each engine writes it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ppl_rdf.languages.bpmn.reader.privacy import public_name
from ppl_rdf.languages.xml import Element, local_name

if TYPE_CHECKING:
    from ppl_rdf.model.decisions import DecisionCall, ResultForm

CAMUNDA = "{http://camunda.org/schema/1.0/bpmn}"
FLOWABLE = "{http://flowable.org/bpmn}"
MAPPED = "{https://w3id.org/ppl-rdf/bpmn}mapped"  # our mark for mappings that were left out

_FLOWABLE_TYPES = (f"{FLOWABLE}type", "{http://activiti.org/bpmn}type")
_FLOWABLE_KEYS = ("decisionTableReferenceKey", "decisionServiceReferenceKey")
# What can change a variable just before the decision reads it, or just after it is written.
_BETWEEN = frozenset(
    {"inputOutput", "ioMapping", "executionListener", "executionListeners"}
    | {"preScript", "postScript"}
)


def decision_call(task: Element, kind: str) -> DecisionCall | None:
    """The call of a business rule task, or of Flowable's service task of the type `dmn`."""
    is_flowable = kind == "serviceTask" and "dmn" in map(task.get, _FLOWABLE_TYPES)
    if kind != "businessRuleTask" and not is_flowable:
        return None
    from ppl_rdf.model.decisions import DecisionCall

    extensions = [each for holder in task.iterchildren("{*}extensionElements") for each in holder]
    name, form, variable = _called(task, extensions)
    repeats = any(local_name(each).endswith("LoopCharacteristics") for each in task)
    mapped = (
        repeats
        or MAPPED in task.attrib
        or any(
            local_name(each) in _BETWEEN and (len(each) or each.attrib or (each.text or "").strip())
            for each in extensions
        )
    )
    name = public_name(name)
    return DecisionCall(name, form, variable.strip(), mapped) if name else None


def _called(task: Element, extensions: list[Element]) -> tuple[str, ResultForm, str]:
    from ppl_rdf.model.decisions import ResultForm

    if name := task.get(f"{CAMUNDA}decisionRef"):
        mapper = task.get(f"{CAMUNDA}mapDecisionResult")
        forms = ResultForm.SINGLE_ENTRY, ResultForm.SINGLE_RESULT, ResultForm.COLLECT_ENTRIES
        form = next((each for each in forms if each == mapper), ResultForm.RESULT_LIST)
        return name, form, task.get(f"{CAMUNDA}resultVariable", "")
    for each in extensions:
        tag = local_name(each)
        if tag in ("calledDecision", "calledDecisionId") and "spiffworkflow" in each.tag:
            return each.get("decisionId") or each.text or "", ResultForm.PYTHON_OUTPUTS, ""
        if tag == "calledDecision":
            return each.get("decisionId", ""), ResultForm.VALUE, each.get("resultVariable", "")
        if tag == "field" and each.get("name") in _FLOWABLE_KEYS:
            given = each.get("stringValue") or each.get("expression")
            return given or "".join(child.text or "" for child in each), ResultForm.OUTPUTS, ""
    return "", ResultForm.VALUE, ""
