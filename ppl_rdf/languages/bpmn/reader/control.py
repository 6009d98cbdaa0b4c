"""The settings of a flow node that bear on how tokens move, as annotations of its step."""

from collections.abc import Iterator

from ppl_rdf.languages.bpmn.reader.contents import Attributes, attributes_of
from ppl_rdf.languages.bpmn.reader.definitions import Definitions, is_true
from ppl_rdf.languages.bpmn.vocabulary import CODED_EVENTS, OMITS, look_up
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.steps import Annotation

_CATCHING = ("boundaryEvent", "startEvent")


def node_settings(node: Element, attributes: Attributes) -> Iterator[Annotation]:
    """What a node's own attributes say."""
    if skip := vendor_attribute(attributes, "skipExpression"):
        yield Annotation("skipExpression", skip)
    if "preference" in node.get(OMITS, "").split():
        yield Annotation("takesFirst", "true")
    if not is_true(node.get("cancelRemainingInstances") or "true"):
        yield Annotation("cancelRemainingInstances", "false")


def event_settings(definitions: Definitions, event: Element, kind: str) -> Iterator[Annotation]:
    """What an event definition says, in a node of this kind."""
    if is_true(vendor_attribute(attributes_of(event), "terminateAll")):
        yield Annotation("terminateAll", "true")
    if not is_true(event.get("waitForCompletion") or "true"):
        yield Annotation("waitForCompletion", "false")
    if kind in _CATCHING and (word := CODED_EVENTS.get(definitions.tags[event.tag])):
        caught = look_up(definitions.by_id, event.get(f"{word}Ref"))
        if caught is not None and not caught.get(f"{word}Code", "").strip():
            yield Annotation("anyCode", "true")  # BPMN 2.0.2, tables 10.84 and 10.90


def vendor_attribute(attributes: Attributes, name: str) -> str | None:
    """An attribute in any namespace: Flowable also reads those of Activiti."""
    for key, value in attributes:
        if key.endswith(f"}}{name}"):
            return value.strip()
    return None
