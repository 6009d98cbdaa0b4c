"""Telling the engine that a BPMN file is made for."""

from ppl_rdf.languages.bpmn.vocabulary import PLATFORM, PLATFORMS
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.sources import ProcessEngine

# In order of precedence: SpiffWorkflow and Camunda 8 files keep `camunda:` attributes.
_NAMESPACES = {
    "spiffworkflow.org/": ProcessEngine.SPIFF,
    "camunda.org/schema/zeebe/": ProcessEngine.CAMUNDA_8,
    "flowable.org/bpmn": ProcessEngine.FLOWABLE,
    "camunda.org/schema/1.0/bpmn": ProcessEngine.CAMUNDA_7,
    "operaton.org/schema/1.0/bpmn": ProcessEngine.CAMUNDA_7,
    "activiti.org/bpmn": ProcessEngine.FLOWABLE,
    "jboss.org/drools": ProcessEngine.JBPM,
}


def engine_of(root: Element) -> ProcessEngine:
    """The engine that `executionPlatform` names, else the one whose extensions the file uses."""
    platform = root.get(PLATFORM, "").strip().lower()
    for engine, name in PLATFORMS.items():
        if platform == name.lower():
            return engine
    names = {name for element in root.iter("{*}*") for name in (element.tag, *element.keys())}
    used = " ".join({str(name).rpartition("}")[0] for name in names})
    return next((each for part, each in _NAMESPACES.items() if part in used), ProcessEngine.NONE)
