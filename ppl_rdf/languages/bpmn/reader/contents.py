"""What an element says, gathered in one pass over its attributes and children.

Most of a file is flows' ids, defaults and modellers' own notes, which no reader sees.
"""

from collections.abc import Mapping
from functools import lru_cache

from ppl_rdf.languages.bpmn.vocabulary import ASSIGNMENTS, KEPT_ATTRIBUTES, NODES, OURS, REFERENCES
from ppl_rdf.languages.xml import Element, children_of

Attributes = list[tuple[str, str]]
Part = tuple[str, str, Element]
"""A child or an extension: its family of engines ("" for BPMN's own), its local name, and it."""

# Engines that share their words, by a part of their namespace.
_FAMILIES = {
    "/zeebe/": "zeebe",
    "spiffworkflow": "spiff",
    OURS[1:-1]: "ours",
    **dict.fromkeys(("camunda.org/schema/1", "activiti", "flowable", "operaton"), "activiti"),
    **dict.fromkeys(("jboss.org/drools", "jbpm"), "jbpm"),
}
ASSIGNING_OR_CALLING = ("assignmentDefinition", "calledElement")
"""Zeebe's extensions that are read in any namespace."""
_TELLING = frozenset({*KEPT_ATTRIBUTES, *ASSIGNMENTS, *REFERENCES, "cancelRemainingInstances"})
_UNTELLING = frozenset({"incoming", "outgoing", "sequenceFlow", "ioSpecification", "", *NODES})


@lru_cache(maxsize=4096)
def vendor_word(qualified: str) -> tuple[str, str]:
    """The family of engines that an attribute or tag is from, if any, and its local name."""
    namespace, _, name = qualified.rpartition("}")
    for part, family in _FAMILIES.items():
        if part in namespace:
            return family, name
    return "other" if name in ASSIGNING_OR_CALLING else "", name


def attributes_of(element: Element) -> Attributes:
    """The attributes that have a namespace, and those of BPMN's that bear on execution."""
    found = []
    names: list[str] = element.keys()  # type: ignore[assignment]
    for name in names:
        if name in _TELLING or name[0] == "{":
            value = element.get(name, "")
            if value != KEPT_ATTRIBUTES.get(name):
                found.append((name, value))
    return found


def parts_of(element: Element, tags: Mapping[str, str]) -> list[Part]:
    """The children that describe an element, with engines' extensions in place of their holder."""
    found = []
    for child in children_of(element):
        if (tag := tags[child.tag]) in _UNTELLING:
            continue
        if tag == "extensionElements":
            found += extensions_in(child)
        else:
            found.append(("", tag, child))
    return found


def extensions_in(holder: Element) -> list[Part]:
    """The children that are in some engine's words."""
    found = []
    for child in children_of(holder):
        family, name = vendor_word(child.tag)
        if family:
            found.append((family, name, child))
    return found
