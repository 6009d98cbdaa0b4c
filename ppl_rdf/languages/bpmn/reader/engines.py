"""Telling the engine that a BPMN file is made for."""

from functools import lru_cache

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
_BY_PLATFORM = {name.lower(): engine for engine, name in PLATFORMS.items()}


def engine_of(root: Element, data: bytes) -> ProcessEngine:
    """The engine that `executionPlatform` names, else the one whose extensions the file uses."""
    if engine := _BY_PLATFORM.get(root.get(PLATFORM, "").strip().lower()):
        return engine
    at_root = root.nsmap
    declared = set(at_root.values())
    if data.count(b"xmlns") != len(at_root):  # the walk costs a third as much as parsing
        declared = {uri for _, (_, uri) in etree.iterwalk(root, events=("start-ns",))}
    for _, engine, uri in sorted(filter(None, map(_ranked, declared))):
        if _uses(root, uri):
            return engine
    return ProcessEngine.NONE


@lru_cache(maxsize=256)
def _ranked(uri: str) -> tuple[int, ProcessEngine, str] | None:
    """A namespace of an engine, after its precedence and that engine."""
    ranks = enumerate(_NAMESPACES.items())
    return next(((rank, engine, uri) for rank, (part, engine) in ranks if part in uri), None)


def _uses(root: Element, uri: str) -> bool:
    """Whether an element or an attribute is in a namespace."""
    if next(root.iter(f"{{{uri}}}*"), None) is not None:
        return True
    return bool(_attribute_test(uri)(root))


@lru_cache(maxsize=16)
def _attribute_test(uri: str) -> etree.XPath:
    return etree.XPath("boolean(/descendant::*/@v:*)", namespaces={"v": uri}, regexp=False)
