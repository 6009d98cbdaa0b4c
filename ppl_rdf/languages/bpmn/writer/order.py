"""Putting an element where BPMN's schema wants it among its siblings, and taking one out."""

from lxml import etree

from ppl_rdf.languages.bpmn.vocabulary import GLOBAL_TASKS, NODES, TRIGGERS
from ppl_rdf.languages.xml import Element, local_name

# One order that fits the sequences of all the schema's types. Words on a line may mix.
_ORDER = f"""
    import
    extension
    documentation
    extensionElements
    auditing
    monitoring
    categoryValueRef
    incoming
    outgoing
    supportedInterfaceRef
    ioSpecification
    ioBinding
    property
    dataInput
    dataOutput
    dataInputAssociation
    dataOutputAssociation
    inputSet
    outputSet
    terminateEventDefinition {" ".join(TRIGGERS)}
    eventDefinitionRef
    performer humanPerformer potentialOwner resourceRole
    standardLoopCharacteristics multiInstanceLoopCharacteristics
    laneSet
    participant
    messageFlow
    sequenceFlow dataObject dataObjectReference dataStoreReference {" ".join(NODES)}
    association textAnnotation group
    flowNodeRef
    childLaneSet
    loopCardinality
    loopDataInputRef loopDataOutputRef inputDataItem outputDataItem complexBehaviorDefinition
    collaboration process message signal error escalation resource itemDefinition dataStore
    category {" ".join(GLOBAL_TASKS)}
    BPMNDiagram
"""
_RANKS = {tag: rank for rank, line in enumerate(_ORDER.splitlines()) for tag in line.split()}


def insert(parent: Element, element: Element) -> Element:
    """Puts an element after the last of its kind, else before what must follow it.

    It is indented as its siblings are.
    """
    remove(element)
    rank = _rank(element)
    children = list(parent.iterchildren(etree.Element))
    peer = next((each for each in reversed(children) if _rank(each) == rank), None)
    follower = next((each for each in children if _rank(each) > rank), None)
    if peer is None and follower is not None:
        element.tail = _space_before(follower)
        follower.addprevious(element)
    elif (last := peer if peer is not None else next(reversed(parent), None)) is not None:
        element.tail, last.tail = last.tail, _space_before(last)
        last.addnext(element)
    else:
        element.tail = _space_before(parent)
        parent.text = f"{element.tail}  " if element.tail else parent.text
        parent.append(element)
    return element


def indent(element: Element) -> None:
    """Indents what is inside a new element."""
    if space := _space_before(element):
        etree.indent(element, level=len(space.rpartition("\n")[2].expandtabs(2)) // 2)


def remove(element: Element) -> None:
    """Takes an element out with its line."""
    if (parent := element.getparent()) is None:
        return
    if (previous := element.getprevious()) is not None:
        previous.tail = element.tail or previous.tail
    elif not (parent.text or "").strip():
        parent.text = element.tail if len(parent) > 1 else None
    parent.remove(element)


def _rank(element: Element) -> int:
    return _RANKS.get(local_name(element), len(_RANKS))


def _space_before(element: Element) -> str:
    previous, parent = element.getprevious(), element.getparent()
    text = previous.tail if previous is not None else None if parent is None else parent.text
    return "\n" + text.rpartition("\n")[2] if text and text.isspace() and "\n" in text else ""
