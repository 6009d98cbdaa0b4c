"""The settings of a flow node that bear on how tokens move, as annotations of its step."""

from collections.abc import Iterator

from ppl_rdf.languages.bpmn.reader.definitions import Definitions, is_true
from ppl_rdf.languages.bpmn.vocabulary import CODED_EVENTS, OMITS, look_up
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.steps import Annotation

_CATCHING = ("boundaryEvent", "startEvent")


def settings(definitions: Definitions, node: Element, kind: str) -> Iterator[Annotation]:
    """What a node's own attributes say, and those of its event definitions."""
    if skip := _vendor_attribute(node, "skipExpression"):
        yield Annotation("skipExpression", skip)
    if "preference" in node.get(OMITS, "").split():
        yield Annotation("takesFirst", "true")
    if not is_true(node.get("cancelRemainingInstances") or "true"):
        yield Annotation("cancelRemainingInstances", "false")
    for definition in _event_definitions(definitions, node) if kind.endswith("Event") else ():
        if is_true(_vendor_attribute(definition, "terminateAll")):
            yield Annotation("terminateAll", "true")
        if not is_true(definition.get("waitForCompletion") or "true"):
            yield Annotation("waitForCompletion", "false")
        if kind in _CATCHING and (word := CODED_EVENTS.get(definitions.tags[definition.tag])):
            caught = look_up(definitions.by_id, definition.get(f"{word}Ref"))
            if caught is not None and not caught.get(f"{word}Code", "").strip():
                yield Annotation("anyCode", "true")  # BPMN 2.0.2, tables 10.84 and 10.90


def _event_definitions(definitions: Definitions, event: Element) -> Iterator[Element]:
    yield from (child for child in event if definitions.tags[child.tag].endswith("EventDefinition"))
    for reference in definitions.texts(event, "eventDefinitionRef"):
        if (definition := look_up(definitions.by_id, reference)) is not None:
            yield definition


def _vendor_attribute(element: Element, name: str) -> str:
    """An attribute in any namespace: Flowable also reads those of Activiti."""
    values = (value for key, value in element.items() if str(key).endswith(f"}}{name}"))
    return str(next(values, "")).strip()
