"""One BPMN file, with the elements that others refer to found by their ids."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from lxml import etree

from ppl_rdf.languages.bpmn.reader.engines import engine_of
from ppl_rdf.languages.bpmn.reader.privacy import public_name, visible_text, without_arguments
from ppl_rdf.languages.bpmn.vocabulary import ACTIVITIES, MODEL, OURS, look_up
from ppl_rdf.languages.xml import Element, children_of, local_name, parse_xml
from ppl_rdf.model.diagnostics import Diagnostic, InputError, warning
from ppl_rdf.model.io import Input
from ppl_rdf.model.names import collapse
from ppl_rdf.model.steps import Annotation

_SCATTERED = (
    *("dataObject", "dataObjectReference", "dataStoreReference", "dataInput", "dataOutput"),
    *("property", "textAnnotation", "association", "lane"),
)
_MOST_TAGS = 4096  # that are remembered
_PUBLIC_PARTS: dict[str, Callable[[str], str]] = {
    "script": lambda _: "",
    **dict.fromkeys(("documentation", "text"), visible_text),
    **dict.fromkeys(("timeDate", "timeDuration", "timeCycle"), without_arguments),
    "loopCardinality": without_arguments,
}


def label_of(element: Element) -> str:
    """An element's name, with its spacing collapsed."""
    return collapse(name) if (name := element.get("name")) else ""


def text_of(element: Element) -> str:
    """An element's own text, without that of its children."""
    if len(element):
        return "".join([element.text or "", *(child.tail or "" for child in element)]).strip()
    return (element.text or "").strip()


def is_true(value: str | None) -> bool:
    """Whether an attribute holds a true boolean."""
    return value is not None and value.strip().lower() in ("true", "1")


class _Tags(dict[str, str]):
    """BPMN's name for each tag, and "" for a tag of another namespace."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.scattered = [prefix + tag for tag in _SCATTERED]

    def __missing__(self, tag: str) -> str:
        name = tag.rpartition("}")[2]
        if tag != self.prefix + name:
            name = ""
        if len(self) < _MOST_TAGS:
            self[tag] = name
        return name


tags_under = lru_cache(maxsize=8)(_Tags)
"""BPMN's name for each tag, in a file whose root has this `{namespace}`."""


class Definitions:
    """The root of a file, an index of it, and the warnings that reading it has given."""

    def __init__(self, file: Input) -> None:
        document = parse_xml(file.data, blanks=file.extensions)
        self.file = file
        self.root = document.root
        self.position = document.position
        self.prefix = self.root.tag.removesuffix(name := local_name(self.root))
        is_bpmn = "/bpmn" in self.prefix.lower() and self.prefix.count("}") == 1
        if name != "definitions" or (self.prefix and not is_bpmn):
            message = f"not BPMN 2.0: the root element is {self.root.tag}, not BPMN's definitions"
            raise InputError.at(message, self.position(self.root))
        self.engine = engine_of(self.root, file.data)
        self.tags = tags = tags_under(self.prefix)
        self.diagnostics: list[Diagnostic] = []
        self.by_id: dict[str, Element] = {}
        self.tops: defaultdict[str, list[Element]] = defaultdict(list)  # the root's children
        self._scattered: dict[Element, dict[str, list[Element]]] = {}
        tops = children_of(self.root)
        for top in tops:
            self.tops[tags[top.tag]].append(top)
        if len(self.tops["process"]) > 1:
            self._move_strays(self.tops["process"])
        for top in tops:
            tag, name = tags[top.tag], top.get("id", "")
            # Some tools give a process's id to a global task too, as a stand-in for calls to it.
            if name not in self.by_id or tag == "process":
                self.by_id[name] = top
            if tag in ("process", "collaboration"):
                inside = self._scattered[top] = {}
                for element in top.iter(tags.scattered):
                    self.by_id.setdefault(element.get("id", ""), element)
                    inside.setdefault(tags[element.tag], []).append(element)

    def _move_strays(self, processes: list[Element]) -> None:
        """Moves each boundary event into its host's process: some tools write it into another."""
        tag = f"{self.prefix}boundaryEvent"
        events = [(process, event) for process in processes for event in process.iter(tag)]
        homes = defaultdict(list)
        for process in processes if events else ():
            for activity in process.iter(*[self.prefix + tag for tag in ACTIVITIES]):
                homes[activity.get("id", "")].append(process)
        for process, event in events:
            found = look_up(homes, event.get("attachedToRef")) or []
            if len(found) == 1 and found[0] is not process:
                found[0].append(event)

    def warn(self, message: str, element: Element) -> None:
        self.diagnostics.append(warning(message, self.position(element)))

    def children(self, element: Element, *tags: str) -> list[Element]:
        names = self.tags
        return [child for child in children_of(element) if names[child.tag] in tags]

    def texts(self, element: Element, tag: str) -> list[str]:
        """The texts of an element's children with this tag, but for empty ones."""
        names, text = self.tags, self.text if tag in _PUBLIC_PARTS else text_of
        return [
            each
            for child in children_of(element)
            if names[child.tag] == tag and (each := text(child))
        ]

    def text(self, element: Element) -> str:
        """An element's text. Unless values were asked for, only what is no secret of it."""
        text = text_of(element)
        public = None if self.file.extensions else _PUBLIC_PARTS.get(self.tags[element.tag])
        return public(text) if public else text

    def public(self, name: str) -> str:
        """A name, expression or address, with its values only if they were asked for."""
        return name if self.file.extensions else public_name(name)

    def within(self, top: Element) -> Mapping[str, Sequence[Element]]:
        """The data, lanes and artifacts at any depth of a process or collaboration, by tag."""
        return self._scattered.get(top, {})

    def name_of(self, reference: str | None, attribute: str = "name") -> str:
        """An attribute of what a reference names; else its name; else its id."""
        element = look_up(self.by_id, reference)
        if element is None:
            return (reference or "").strip()
        name = collapse(element.get(attribute, "")) or label_of(element) or element.get("id", "")
        return name if self.file.extensions else without_arguments(name)

    def extensions(self, element: Element) -> list[Annotation]:
        """A vendor's attributes and elements, if they were asked for."""
        if not self.file.extensions:
            return []
        found = [
            Annotation(str(name), str(value))
            for name, value in sorted(element.items())
            if str(name).startswith("{") and not str(name).startswith(("{http://www.w3.org/", OURS))
        ]
        for holder in self.children(element, "extensionElements"):
            vendors = (each for each in holder if not each.tag.startswith(OURS))
            found += (Annotation("extensionElements", _standalone(each)) for each in vendors)
        return found


def _standalone(element: Element) -> str:
    """An element as XML that declares what it uses, whatever prefix its file gives BPMN."""
    from copy import deepcopy

    frame = etree.Element("frame", nsmap={"bpmn": MODEL})
    frame.append(deepcopy(element))
    return etree.tostring(deepcopy(frame[0]), encoding="unicode", with_tail=False)
