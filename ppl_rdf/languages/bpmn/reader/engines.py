"""Telling the engine that a BPMN file is made for."""

from lxml import etree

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
    declared = {uri for _, (_, uri) in etree.iterwalk(root, events=("start-ns",))}
    for part, engine in _NAMESPACES.items():
        for uri in declared:
            if part in uri and _uses(root, uri):
                return engine
    return ProcessEngine.NONE


def _uses(root: Element, uri: str) -> bool:
    """Whether an element or an attribute is in a namespace."""
    if next(root.iter(f"{{{uri}}}*"), None) is not None:
        return True
    return bool(root.xpath("boolean(/descendant::*/@v:*)", namespaces={"v": uri}))
