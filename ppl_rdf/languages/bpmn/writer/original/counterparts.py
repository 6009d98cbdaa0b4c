"""Finding, for each element that we write, the original's element that it was read from."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from lxml import etree

from ppl_rdf.languages.bpmn.reader.definitions import label_of
from ppl_rdf.languages.bpmn.vocabulary import NODES, look_up, referred_id
from ppl_rdf.languages.bpmn.writer.elements import Pool, Written
from ppl_rdf.languages.xml import Element, local_name, parse_xml
from ppl_rdf.model.names import fold
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Step
from ppl_rdf.model.terms import Direction, Variable

_REFERENCES = ("dataObjectReference", "dataStoreReference")
_DATA = ("dataObject", "dataInput", "dataOutput", "property")


def identified(root: Element) -> dict[str, Element]:
    """The elements that have an id, in document order, but for those inside extensions."""
    foreign = {each for holder in root.iter("{*}extensionElements") for each in holder.iter()}
    found: dict[str, Element] = {}
    for element in root.iterdescendants(etree.Element):
        if element not in foreign and (name := element.get("id")):
            found.setdefault(name, element)
    return found


class Original:
    """The tree of the file as it came."""

    def __init__(self, root: Element) -> None:
        self.root, self.prefix = root, root.tag.removesuffix(local_name(root))
        self.by_id = identified(root)

    def all(self, *tags: str, within: Element | None = None) -> Iterator[Element]:
        return (self.root if within is None else within).iter(*[self.prefix + t for t in tags])

    def top(self, procedure: Procedure) -> Element | None:
        """A procedure's process, or its pool if it has none."""
        kind = "participant" if procedure.kind == "participant" else "process"
        name = procedure.source_id
        alike = [each for each in self.all(kind) if each.get("id", "") == name]
        return alike[0] if alike and (procedure.id == name or len(alike) == 1) else None

    @cached_property
    def _nodes(self) -> dict[str, list[Element]]:
        nodes = defaultdict(list)
        for node in self.all(*NODES):
            nodes[node.get("id", "")].append(node)
        return nodes

    def node(self, procedure: Procedure, step: Step) -> Element | None:
        """A step's element. Of several with one id, it is the one in its process and its place."""
        alike = self._nodes.get(step.source_id, []) if step.source_id else []
        if len(alike) > 1:
            top = self.top(procedure)
            alike = [each for each in alike if any(top is e for e in each.iterancestors())]
            twins = [each for each in procedure.chart.steps if each.source_id == step.source_id]
            alike = alike[twins.index(step) :] if len(twins) == len(alike) else []
        return alike[0] if alike else None

    def data_name(self, element: Element) -> str:
        """The name of the parameter that data, or a reference to it, is read as."""
        data = look_up(self.by_id, element.get("dataObjectRef") or element.get("dataStoreRef"))
        data = element if data is None else data
        return label_of(data) or label_of(element) or data.get("id", "")


class Counterparts:
    """A written file, with the original's element for each id in it that has one.

    `aliases` are things that several written elements stand for, so none of them may change it.
    """

    def __init__(self, original: Original, written: Written | None) -> None:
        self.original = original
        text = written.document.text() if written else "<definitions/>"
        self.root = parse_xml(text.encode()).root
        self.by_id = identified(self.root)
        self.parts: dict[str, Element] = {}
        self.aliases: dict[str, Element] = {}
        if written:
            self._put(written.subject, next(original.all("collaboration"), None))
            flows = {each.get("id", ""): each for each in original.all("messageFlow")}
            for message, name in written.messages.items():
                self._put(name, flows.get(message.id))
            for pool in written.pools:
                if (top := original.top(pool.process.procedure)) is not None:
                    self._process(pool, top)
            self._shared()

    def _put(self, name: str, element: Element | None) -> None:
        if element is not None:
            self.parts[name] = element

    def _process(self, pool: Pool, top: Element) -> None:
        original, process = self.original, pool.process
        for participant in reversed(list(original.all("participant"))):
            if referred_id(participant.get("processRef", "")) == top.get("id"):
                self._put(pool.id, participant)
        self._put(process.id, top)
        for step in process.chart.steps:
            self._put(process.step_ids[step.id], original.node(process.procedure, step))
        flows = list(original.all("sequenceFlow", "association", within=top))
        by_id = {each.get("id", ""): each for each in reversed(flows)}
        unnamed = {(f.get("sourceRef"), f.get("targetRef")): f for f in flows if not f.get("id")}
        for arc in process.chart.arcs:
            found = by_id.get(arc.id) if arc.id else unnamed.get((arc.source, arc.target))
            self._put(process.arc_ids[id(arc)], found)
        lanes = {fold(label_of(e)): e for e in reversed(list(original.all("lane", within=top)))}
        for lane, name in process.lane_ids.items():
            if (found := lanes.pop(lane.name.key, None)) is not None:
                self._put(name, found)
                holder = next(self.by_id[name].iterancestors()).get("id", "")
                self.aliases.setdefault(holder, next(found.iterancestors()))
        self._data(pool, top)

    def _data(self, pool: Pool, top: Element) -> None:
        original, process = self.original, pool.process
        references = {original.data_name(e): e for e in original.all(*_REFERENCES, within=top)}
        declared = {original.data_name(each): each for each in original.all(*_DATA, within=top)}
        for name, written in process.data_ids.items():
            if process.data[name].kind != "dataStore":
                referred = references[name].get("dataObjectRef") if name in references else None
                self._put(written, declared.get(name, look_up(original.by_id, referred)))
        for (step, argument), (reference, link) in process.datum_ids.items():
            name = argument.value.name if isinstance(argument.value, Variable) else ""
            if name in references and reference not in self.parts:
                self.aliases[reference] = references[name]
            if (node := self.parts.get(process.step_ids[step])) is not None:
                self._put(link, self._association(node, name, argument.direction is Direction.OUT))

    def _association(self, node: Element, name: str, writes: bool) -> Element | None:
        original = self.original
        tag, end = ("Output", "targetRef") if writes else ("Input", "sourceRef")
        for association in node.iterchildren(f"{original.prefix}data{tag}Association"):
            data = look_up(original.by_id, association.findtext(original.prefix + end))
            if data is not None and original.data_name(data) == name:
                return association
        return None

    def _shared(self) -> None:
        """Messages, errors and the like are known by their code, else by their name."""
        for written in self.root:
            tag = local_name(written)
            for each in self.original.all(tag) if tag not in ("process", "collaboration") else ():
                words = (each.get(f"{tag}Code") or label_of(each), each.get("id"))
                if (written.get("name") or written.get("id")) in words:
                    self.aliases.setdefault(written.get("id", ""), each)
