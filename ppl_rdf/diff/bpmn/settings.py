"""All that the XML says of one part, less layout and what a tool writes anew at each save."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from ppl_rdf.diff.bpmn.elements import LANE_SETS, Document, Pairing, Part
from ppl_rdf.languages.bpmn.reader.definitions import text_of
from ppl_rdf.languages.bpmn.vocabulary import KEPT_ATTRIBUTES, look_up
from ppl_rdf.languages.xml import Element, local_name

Value = str | Part
"""A text, or the part that it refers to, as the new version has that."""

_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}"
_STAMPS = frozenset({"id", "exporter", "exporterVersion", "diagramRelationId"})  # of the file
_FALSE = (
    *("isExecutable", "isClosed", "isForCompensation", "triggeredByEvent", "isSequential"),
    *("testBefore", "isCollection", "mustUnderstand"),
)
_DEFAULTS = {
    **KEPT_ATTRIBUTES,
    **dict.fromkeys(_FALSE, "false"),
    **dict.fromkeys(("isInterrupting", "cancelActivity", "cancelRemainingInstances"), "true"),
    "waitForCompletion": "true",
    "associationDirection": "None",
    "processType": "None",
    "behavior": "All",
    "itemKind": "Information",
    "textFormat": "text/plain",
    "expressionLanguage": "http://www.w3.org/1999/XPath",
    "typeLanguage": "http://www.w3.org/2001/XMLSchema",
}
_ENGINES = ("camunda.org/schema/", "operaton.org/", "activiti.org/", "flowable.org/", "spiffwork")
_ENGINE_DEFAULTS = {
    **dict.fromkeys(("async", "asyncBefore", "asyncAfter", "local"), "false"),
    **dict.fromkeys(("exclusive", "isStartableInTasklist", "propagateAllParentVariables"), "true"),
    **dict.fromkeys(("calledElementBinding", "decisionRefBinding", "caseBinding"), "latest"),
    "bindingType": "latest",
    "mapDecisionResult": "resultList",
}
# With no attribute, these only hold a list, and tools leave them behind empty.
_WRAPPERS = frozenset(
    {"ioMapping", "taskHeaders", "executionListeners", "taskListeners", "properties"}
    | {"inputOutput", "formData", "parameters"}
)
_IDLE_IF_EMPTY = ("documentation", "text", "targetRef")
_REPEATED = frozenset({"incoming", "outgoing", "flowNodeRef"})  # what flows and lanes say already
_PLACEHOLDER = "__targetRef_placeholder"  # what bpmn-js gives a data association to end at
_LAYOUT = frozenset({"BPMNDiagram", "signavioLabel", "signavioDiagramMetaData"})
_STYLE_KEYS = ("metaKey", "name")


class Setting(NamedTuple):
    """An XML element. The `space` of BPMN's own is "", as is that of their own attributes."""

    space: str
    tag: str
    attributes: tuple[tuple[str, Value], ...] = ()
    text: Value = ""
    children: tuple["Setting", ...] = ()

    def get(self, name: str) -> Value:
        return next((held for key, held in self.attributes if key == name), "")

    def references(self) -> Iterator[Part]:
        """The parts that it refers to, at any depth."""
        for held in (self.text, *(held for _, held in self.attributes)):
            if isinstance(held, Part):
                yield held
        for child in self.children:
            yield from child.references()


def is_engine(name: str) -> bool:
    """Whether a namespace, or a name in one, is that of an engine whose words are known."""
    return any(each in name for each in _ENGINES)


def default_of(space: str, attribute: str) -> str:
    """What an attribute of an element in a namespace is when it is left out, if known."""
    space = attribute if attribute.startswith("{") else space
    table = _DEFAULTS if not space else _ENGINE_DEFAULTS if is_engine(space) else {}
    return table.get(attribute.rpartition("}")[2], "")


class SettingReader:
    """A reader of the settings of one version's parts."""

    def __init__(self, document: Document, pairing: Pairing) -> None:
        self.document, self.pairing = document, pairing
        self._placeholders = {
            each.get("id")
            for each in document.root.xml.iter(f"{document.prefix}property")
            if each.get("name") == _PLACEHOLDER
        }

    def of(self, part: Part) -> Setting:
        """A part's settings, but for its id, name and place in the diagram."""
        if part.owner is None:
            stamps = (str(name) for name in part.xml.attrib)
            return self._setting(part.xml, {n for n in stamps if n.rpartition("}")[2] in _STAMPS})
        ends = ("sourceRef" if part.source else "", "targetRef" if part.target else "")
        return self._setting(part.xml, ("id", "name", *ends))

    def _setting(self, xml: Element, told: Container[str] = ()) -> Setting:
        own = self.document.tag(xml)
        tag = "expression" if own == "formalExpression" else local_name(xml)  # or by `xsi:type`
        space = "" if own else xml.tag.rpartition("}")[0][1:]
        attributes: list[tuple[str, Value]] = []
        for name, text in sorted([(str(k), str(held)) for k, held in xml.items() if k not in told]):
            is_own = bool(own) and not name.startswith("{")
            default = default_of(space, name)
            if default in ("true", "false"):
                text = {"1": "true", "0": "false"}.get(text.strip(), text.strip().lower())
            is_idle = (default or is_own) and text in (default, "")
            if not (is_idle or name.startswith(_SCHEMA) or name == "gatewayDirection"):
                refers = name.endswith("Ref") and name[0] != "{"
                refers = refers or (is_own and name == "default")
                attributes.append((name, self._referred(text) if refers else text))
        said = _text(xml)
        children = sorted(self._children(xml), key=lambda child: child[:2]) if len(xml) else ()
        content = self._referred(said.strip()) if own.endswith(("Ref", "Refs")) else said
        return Setting(space, tag, tuple(attributes), content, tuple(children))

    def _referred(self, text: str) -> Value:
        part = self.pairing.now(look_up(self.document.by_id, text))
        return part or ("" if text in self._placeholders else text)

    def _children(self, holder: Element) -> Iterator[Setting]:
        document = self.document
        for xml in holder:
            own = document.tag(xml)
            if xml in document.by_xml or own in _REPEATED or _is_layout(xml):
                continue
            if own == "property" and xml.get("name") == _PLACEHOLDER:
                continue
            child = self._setting(xml)
            says = child.text or any(name != "id" for name, _ in child.attributes)
            wraps = child.tag in _WRAPPERS and is_engine(child.space) and not child.attributes
            if not says and (own == "extensionElements" or own in LANE_SETS):
                yield from child.children
            elif says or child.children or not (wraps or own in _IDLE_IF_EMPTY):
                yield child


def _text(xml: Element) -> str:
    """An element's text, without the indentation of a formatter that gave it lines of its own."""
    text = (xml.text or "").replace("\r\n", "\n").replace("\r", "\n")
    if len(xml):
        return text_of(xml)
    return text.strip() if text.startswith(("\n ", "\n\t")) or text.isspace() else text


def _is_layout(xml: Element) -> bool:
    """Whether an element is the diagram, or the place, font or colour that a tool keeps beside."""
    tag = local_name(xml)
    if tag in ("signavioMetaData", "BizagiProperty"):
        return any("color" in xml.get(key, "").lower() for key in _STYLE_KEYS)
    return tag in _LAYOUT
