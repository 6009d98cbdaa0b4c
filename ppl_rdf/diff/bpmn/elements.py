"""The elements of a BPMN file that a modeller adds and removes, and which is which in another."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ppl_rdf.diff.correspondence import Correspondence
from ppl_rdf.languages.bpmn.reader.definitions import label_of, text_of
from ppl_rdf.languages.bpmn.reader.privacy import visible_text, without_arguments
from ppl_rdf.languages.bpmn.vocabulary import NODES, look_up
from ppl_rdf.languages.xml import Element, local_name, parse_xml
from ppl_rdf.model.names import collapse, fold
from ppl_rdf.model.sources import Source

FLOW = "sequenceFlow"
CONNECTIONS = frozenset({FLOW, "messageFlow", "association"})
LANE_SETS = frozenset({"laneSet", "childLaneSet"})

_NESTED = (
    NODES
    | CONNECTIONS
    | {"participant", "lane", "textAnnotation", "group"}
    | {"dataObject", "dataObjectReference", "dataStoreReference"}
)
_NOT_ELEMENTS = frozenset({"", "documentation", "extensionElements"})
_ONE_OF_A_KIND = frozenset({"definitions", "collaboration", "process"})
_NOUNS = {
    FLOW: "flow",
    "definitions": "file",
    "participant": "pool",
    "subProcess": "sub-process",
    "textAnnotation": "annotation",
    "dataObjectReference": "data object",
    "dataStoreReference": "data store",
}
_LONGEST_NOTE = 40
_MOST_ROUNDS = 50  # of pairing by neighbours, each of which passes one more nameless step


@dataclass(eq=False)
class Part:
    """An element that stands by itself, such as a step, flow, lane or message."""

    xml: Element
    tag: str
    owner: "Part | None"
    line: int
    id: str
    name: str
    procedure: str = ""
    source: "Part | None" = None  # of a connection
    target: "Part | None" = None
    host: "Part | None" = None  # of a boundary event
    lane: "Part | None" = None
    parts: list["Part"] = field(default_factory=list)
    incoming: list["Part"] = field(default_factory=list)  # connections of any kind
    outgoing: list["Part"] = field(default_factory=list)

    @property
    def family(self) -> str:
        """What it stays when a modeller changes its type."""
        return "step" if self.tag in NODES else self.tag

    @property
    def noun(self) -> str:
        return _NOUNS.get(self.tag) or re.sub("(?=[A-Z])", " ", self.tag).lower()

    @property
    def title(self) -> str:
        """Its kind and its name: `user task "Sign"`, `flow from "Sign" to "File"`."""
        if self.tag in CONNECTIONS:
            name = f' "{self.name}"' if self.name else ""
            return f"{self.noun}{name} from {mention(self.source)} to {mention(self.target)}"
        if self.owner is None:
            return ""
        return f'{self.noun} "{self.name}"' if self.name else f"{self.noun} {self.id}".rstrip()

    def contents(self) -> Iterator["Part"]:
        """The parts inside it, at any depth."""
        for part in self.parts:
            yield part
            yield from part.contents()


def mention(part: Part | None) -> str:
    """A part in few words: its name, else its kind and id."""
    if part is None:
        return "nothing"
    if part.tag in CONNECTIONS:  # without its ends, which can be connections in turn
        onward = part.target and part.target.tag not in CONNECTIONS
        return f"the {part.noun} to {mention(part.target)}" if onward else f"{part.noun} {part.id}"
    return f'"{part.name}"' if part.name else part.title


class Document:
    """One version of a file, as its parts in the order of the text."""

    def __init__(self, source: Source) -> None:
        self._parsed = parse_xml(source.data)
        root = self._parsed.root
        self.file = source.place
        self.prefix = root.tag.removesuffix(local_name(root))
        self.root = Part(root, "definitions", None, self._parsed.position(root).line, "", "")
        self.parts = [self.root]
        self.by_xml: dict[Element, Part] = {}
        self._procedures = {each.source_id: each.name for each in source.procedures}
        self._collect(root, self.root)
        self.by_id = {part.id: part for part in reversed(self.parts) if part.id}
        for part in self.parts:
            self._link(part)
        self._place_by_position(source)

    def tag(self, element: Element) -> str:
        """BPMN's name for an element, and "" for one of another namespace."""
        name = local_name(element)
        return name if element.tag == self.prefix + name else ""

    def _collect(self, holder: Element, owner: Part) -> None:
        for xml in holder:
            tag = self.tag(xml)
            if tag in LANE_SETS:
                self._collect(xml, owner)
            elif tag in _NESTED or (owner is self.root and tag not in _NOT_ELEMENTS):
                line, identifier = self._parsed.position(xml).line, xml.get("id", "")
                part = Part(xml, tag, owner, line, identifier, self._name(xml, tag))
                own = self._procedures.get(identifier) if tag == "process" else None
                part.procedure = own or owner.procedure
                self.by_xml[xml] = part
                self.parts.append(part)
                owner.parts.append(part)
                self._collect(xml, part)

    def _name(self, xml: Element, tag: str) -> str:
        if tag == "textAnnotation":
            text = collapse(visible_text(xml.findtext(f"{self.prefix}text", "")))
            return text if len(text) <= _LONGEST_NOTE else f"{text[:_LONGEST_NOTE]}…"
        return label_of(xml) if tag in _NESTED else without_arguments(label_of(xml))

    def _link(self, part: Part) -> None:
        if part.tag in CONNECTIONS:
            part.source = look_up(self.by_id, part.xml.get("sourceRef"))
            part.target = look_up(self.by_id, part.xml.get("targetRef"))
            if part.source:
                part.source.outgoing.append(part)
            if part.target:
                part.target.incoming.append(part)
        elif part.tag == "boundaryEvent":
            part.host = look_up(self.by_id, part.xml.get("attachedToRef"))
        elif part.tag == "lane":  # an inner lane comes later, and so wins
            for member in part.xml.iterchildren(f"{self.prefix}flowNodeRef"):
                if step := look_up(self.by_id, text_of(member)):
                    step.lane = part

    def _place_by_position(self, source: Source) -> None:
        """Takes the lanes that hold their steps only in the diagram, as the reader found them."""
        lanes = {(p.procedure, fold(p.name)): p for p in self.parts if p.tag == "lane"}
        for procedure in source.procedures if lanes else ():
            for step in procedure.chart.steps:
                part = self.by_id.get(step.source_id)
                if part and step.lane and not (part.lane or step.scope or part.host):
                    part.lane = lanes.get((procedure.name, fold(str(step.lane))))


class Pairing:
    """Which part of the new version each of the old one has become."""

    def __init__(self, old: Document, new: Document) -> None:
        self.partner: dict[Part, Part] = {}  # both ways
        self._new = set(new.parts)
        things = Correspondence(
            *([p for p in each.parts if p.tag not in CONNECTIONS] for each in (old, new))
        )
        things.by(lambda p: p.id and (p.family, p.id), unique=False)
        things.by(lambda p: p.name and (p.tag, p.procedure, p.name))
        things.by(lambda p: p.name and (p.family, p.name))
        things.by(lambda p: p.tag in _ONE_OF_A_KIND and p.tag)
        self._pair_by_neighbours(things)
        things.by(lambda p: not p.id and (p.tag, p.name, *sorted(p.xml.items())), unique=False)
        things.by(lambda p: not p.id and p.tag)
        self._note(things)
        lines = Correspondence(
            *([p for p in each.parts if p.tag in CONNECTIONS] for each in (old, new))
        )
        lines.by(lambda p: (p.id, *self._ends(p)), unique=False)
        lines.by(lambda p: p.id and (p.tag, p.id), unique=False)
        lines.by(lambda p: (p.name, *self._ends(p)), unique=False).by(self._ends, unique=False)
        self._note(lines)

    def now(self, part: Part | None) -> Part | None:
        """A part as the new version has it. One that was removed stays itself."""
        return part if part is None or part in self._new else self.partner.get(part, part)

    def is_lone(self, part: Part | None) -> bool:
        """Whether just one version has a part."""
        return part is not None and part not in self.partner

    def _note(self, found: Correspondence[Part]) -> None:
        for was, now in found.pairs:
            self.partner[was], self.partner[now] = now, was

    def _ends(self, part: Part) -> tuple[object, ...]:
        return part.tag, self.now(part.source), self.now(part.target)

    def _pair_by_neighbours(self, things: Correspondence[Part]) -> None:
        """Pairs what has a new id and no name of its own, where it stands in the same place."""

        def beside(part: Part, *, onward: bool) -> object:
            lines = part.outgoing if onward else part.incoming
            others = [line.target if onward else line.source for line in lines] or [part.host]
            known = frozenset(self.now(other) for other in others if other in self.partner)
            return known and (part.tag, part.name, known)

        for _ in range(_MOST_ROUNDS):
            self._note(things)
            if not (count := len(things.removed)) or not things.added:
                return
            things.by(lambda p: beside(p, onward=False)).by(lambda p: beside(p, onward=True))
            if len(things.removed) == count:
                return


def boundary_events(document: Document) -> dict[Part, list[Part]]:
    """The boundary events on each activity that has any."""
    found = defaultdict(list)
    for part in document.parts:
        if part.host:
            found[part.host].append(part)
    return dict(found)
