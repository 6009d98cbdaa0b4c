"""A BPMN file that is being written: its elements, its ids and its shared definitions."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from lxml import etree

from ppl_rdf._util.xml_text import xml_characters
from ppl_rdf.languages.bpmn.reader.original import DECLARATION
from ppl_rdf.languages.bpmn.vocabulary import FLOWABLE, MODEL, OURS, PLATFORM
from ppl_rdf.languages.expressions import Dialect, dialect_of, expression_text, is_bare_words
from ppl_rdf.languages.xml import Element, parse_xml
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.steps import Annotation

NAMESPACES = {
    "bpmn": MODEL,
    "bpmndi": "http://www.omg.org/spec/BPMN/20100524/DI",
    "dc": "http://www.omg.org/spec/DD/20100524/DC",
    "di": "http://www.omg.org/spec/DD/20100524/DI",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
}
VENDORS = {
    "ppl": OURS[1:-1],
    "camunda": "http://camunda.org/schema/1.0/bpmn",
    "flowable": FLOWABLE[1:-1],
    "modeler": PLATFORM[1:].partition("}")[0],
    "color": "http://www.omg.org/spec/BPMN/non-normative/color/1.0",
}
_ID = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)
_EXTENSIONS = re.compile("<bpmn:extensionElements>[^<]*")


def xml_id(name: str) -> str:
    """The nearest thing to a name that every tool takes as an id: an NCName in ASCII."""
    if _ID.fullmatch(name):
        return name
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    plain = re.sub(r"[^\w.-]+", "_", letters)
    return plain if _ID.match(plain) else f"_{plain}"


class IdAllocator:
    """The ids of one file, each handed out once."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self.taken = set(reserved)
        self.asked: Counter[str] = Counter()

    def new(self, name: str) -> str:
        candidate = stem = xml_id(name)
        while candidate in self.taken:
            self.asked[stem] += 1
            candidate = f"{stem}-{self.asked[stem] + 1}"
        self.taken.add(candidate)
        return candidate


def add(parent: Element, tag: str, text: str = "", /, **attributes: str | int) -> Element:
    """Appends an element, by default one of BPMN's, leaving out the attributes that are ""."""
    element = etree.SubElement(parent, _qualified(tag))
    for name, value in attributes.items():
        if value != "":
            element.set(name, xml_characters(value) if isinstance(value, str) else str(value))
    if text:
        element.text = xml_characters(text)
    return element


@cache
def _qualified(tag: str) -> str:
    prefix, _, name = tag.rpartition(":")
    return f"{{{NAMESPACES[prefix or 'bpmn']}}}{name}"


def add_expression(parent: Element, tag: str, text: str, language: str = "") -> None:
    """Appends an element that holds a formal expression."""
    element = add(parent, tag, text, language=language)
    element.set(f"{{{NAMESPACES['xsi']}}}type", "bpmn:tFormalExpression")


def add_condition(parent: Element, tag: str, condition: Condition, is_formal: bool = True) -> None:
    """Appends a condition, with its language if its syntax does not tell that.

    Where bare words would be read as a label, `is_formal` is false, and they get a language too.
    """
    text, dialect = expression_text(condition), dialect_of(condition)
    if not (dialect or is_formal) and is_bare_words(text):
        dialect = Dialect.OTHER
    add_expression(parent, tag, text, dialect.value if dialect else "")


def describe(element: Element, comment: str, annotations: Iterable[Annotation] = ()) -> None:
    """Gives an element its documentation, and its vendor's attributes and elements."""
    if comment:
        add(element, "documentation", comment)
    extensions = []
    for key, text in annotations:
        with suppress(InputError, ValueError):  # what is not XML was not a vendor's
            if key.startswith("{"):
                element.set(key, text)
            elif key == "extensionElements":
                extensions.append(etree.tostring(parse_xml(text.encode()).root, encoding="unicode"))
    if extensions:
        # As text until the file is written: as elements, lxml would change their prefixes.
        add(element, "extensionElements", "".join(extensions))


class BpmnDocument:
    """A BPMN file that is being written, with its ids and shared definitions."""

    def __init__(self, namespace: str, reserved: Iterable[str]) -> None:
        self.ids = IdAllocator(reserved)
        self.root = etree.Element(f"{{{MODEL}}}definitions", nsmap=NAMESPACES)
        self.root.attrib.update({"targetNamespace": namespace, "exporter": "ppl-rdf"})
        self._shared: dict[tuple[str, ...], str] = {}

    def shared(self, tag: str, wanted_id: str = "", /, **attributes: str) -> str:
        """The id of a message, resource or the like at the top of the file, added on first use."""
        key = (tag, wanted_id, *attributes.values())
        if key not in self._shared:
            stem = f"{tag}_{next(iter(attributes.values()), '')[:40]}"
            self._shared[key] = self.ids.new(wanted_id or stem)
            add(self.root, tag, id=self._shared[key], **attributes)
        return self._shared[key]

    def text(self) -> str:
        etree.cleanup_namespaces(self.root, top_nsmap=VENDORS, keep_ns_prefixes=[*NAMESPACES])
        etree.indent(self.root)
        body = etree.tostring(self.root, encoding="unicode")
        body = _EXTENSIONS.sub(lambda escaped: html.unescape(escaped[0]), body)
        return f"{DECLARATION}{body}\n"
