"""The decision that a task asks for, in the words of its engine."""

import re
from xml.sax.saxutils import escape, quoteattr

from ppl_rdf.languages.bpmn.reader.decisions import CAMUNDA, FLOWABLE, MAPPED
from ppl_rdf.languages.bpmn.vocabulary import OURS
from ppl_rdf.model.decisions import ResultForm
from ppl_rdf.model.steps import Annotation, Step, Task

_KEPT = re.compile(r"\}decisionRef|:calledDecision|ReferenceKey")
_ZEEBE = 'xmlns:zeebe="http://camunda.org/schema/zeebe/1.0"'
_SPIFF = 'xmlns:spiffworkflow="http://spiffworkflow.org/bpmn/schema/1.0/core"'


def decision_extensions(step: Step) -> list[Annotation]:
    """The vendor's attributes and elements for a task's decision, unless it has kept its own."""
    call = step.decision if isinstance(step, Task) else None
    if call is None or any(_KEPT.search(key + text) for key, text in step.annotations):
        return []
    name, attributes, element = quoteattr(call.name), {MAPPED: "true" * call.mapped}, ""
    match call.form:
        case ResultForm.VALUE:
            result = f"resultVariable={quoteattr(call.variable)}"
            element = f"<zeebe:calledDecision {_ZEEBE} decisionId={name} {result}/>"
        case ResultForm.PYTHON_OUTPUTS:
            tag = "spiffworkflow:calledDecisionId"
            element = f"<{tag} {_SPIFF}>{escape(call.name)}</{tag}>"
        case ResultForm.OUTPUTS:
            attributes[f"{FLOWABLE}type"] = "dmn"
            field = f'name="decisionTableReferenceKey" stringValue={name}'
            # Flowable's own field is an input too, which another vendor's was not.
            is_input = not step.bindings or any(
                b.name.endswith("ReferenceKey") for b in step.bindings
            )
            prefix, space = ("flowable", FLOWABLE) if is_input else ("ppl", OURS)
            element = f'<{prefix}:field xmlns:{prefix}="{space[1:-1]}" {field}/>'
        case _:
            attributes[f"{CAMUNDA}decisionRef"] = call.name
            attributes[f"{CAMUNDA}resultVariable"] = call.variable
            attributes[f"{CAMUNDA}mapDecisionResult"] = call.form.value
    said = {**attributes, "extensionElements": element}
    return [Annotation(key, text) for key, text in said.items() if text]
