"""Carrying what differs between two written files into the original."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from copy import deepcopy

from lxml import etree

from ppl_rdf.languages.bpmn.vocabulary import MODEL, OURS, look_up, referred_id
from ppl_rdf.languages.bpmn.writer.document import NAMESPACES
from ppl_rdf.languages.bpmn.writer.elements import Written
from ppl_rdf.languages.bpmn.writer.order import indent, insert, remove
from ppl_rdf.languages.bpmn.writer.original.comments import set_comment
from ppl_rdf.languages.bpmn.writer.original.counterparts import Counterparts, Original
from ppl_rdf.languages.xml import Element, local_name
from ppl_rdf.model.names import unused

_BPMN = f"{{{MODEL}}}"
_TYPE = f"{{{NAMESPACES['xsi']}}}type"
_LISTS = ("incoming", "outgoing", "flowNodeRef")
_SINGLE = (
    *("conditionExpression", "condition", "loopCondition", "loopCardinality", "script"),
    *("completionCondition", "activationCondition", "timeDate", "timeDuration", "timeCycle"),
)
_DEPENDENT = ("sourceRef", "targetRef", "dataObjectRef", "bpmnElement")


class Merge:
    """A three-way merge. Afterwards, `added` and `moved` tell what may need drawing."""

    def __init__(self, original: Original, before: Written | None, after: Written | None) -> None:
        self.original = original
        self.old, self.new = Counterparts(original, before), Counterparts(original, after)
        self.added: list[Element] = []
        self.moved: list[Element] = []  # lines with another end, steps in another lane or scope

    def run(self) -> None:
        old, new = self.old, self.new
        self.pair_renamed_lanes()
        earlier = {part: old.by_id[name] for name, part in old.parts.items() if name in old.by_id}
        kept = dict(new.parts)
        self.attributes(self.original.root, old.root, new.root)
        for name, element in new.by_id.items():
            if (part := kept.get(name)) is not None and part in earlier:
                # References with different labels make one data object several parameters.
                was = old.by_id[name] if old.parts.get(name) is part else earlier[part]
                self.element(part, was, element)
                self.follow_parent(part, was, element)
            elif name not in old.by_id or self.own_form(old.by_id[name]) != self.own_form(element):
                self.place(element)
        self.order_flows()
        self.delete(earlier.keys() - kept.values())

    def pair_renamed_lanes(self) -> None:
        """A lane that is gone and a new one with the same steps are one lane."""
        old, new = self.old, self.new
        gone = {
            tuple(each.text for each in lane.iterchildren("{*}flowNodeRef")): old.parts[name]
            for name, lane in old.by_id.items()
            if local_name(lane) == "lane" and name in old.parts and name not in new.parts
        }
        for name, lane in new.by_id.items():
            members = tuple(each.text for each in lane.iterchildren("{*}flowNodeRef"))
            if local_name(lane) == "lane" and name not in new.parts and members in gone:
                new.parts[name] = part = gone.pop(members)
                holder = next(lane.iterancestors()).get("id", "")
                new.aliases.setdefault(holder, next(part.iterancestors()))

    # What an element says

    def loose(self, element: Element) -> list[Element]:
        """The children that are a part of an element, and not things with ids of their own."""
        return [each for each in element if not self.is_thing(each)]

    def is_thing(self, element: Element) -> bool:
        name = element.get("id", "")
        return element in (self.old.by_id.get(name), self.new.by_id.get(name))

    def own_form(self, element: Element) -> Hashable:
        parts = tuple(map(self.own_form, self.loose(element)))
        return element.tag, frozenset(element.items()), self.meaning(element), parts

    def meaning(self, element: Element) -> Hashable:
        """An element's text, or the data that it names: a reference's id depends on the others."""
        text = (element.text or "").strip()
        if local_name(element) not in ("sourceRef", "targetRef"):
            return text
        written = self.old if element.getroottree().getroot() is self.old.root else self.new
        return written.aliases.get(text, text)

    def element(self, part: Element, old: Element, new: Element) -> None:
        if self.own_form(old) == self.own_form(new):
            return
        if old.tag != new.tag:
            part.tag = self.tag(new)
        self.attributes(part, old, new)
        if self.meaning(old) != self.meaning(new):
            part.text = self.text(new)
        comments = [each.findtext(f"{_BPMN}documentation", "") for each in (old, new)]
        if comments[0] != comments[1]:
            self.delete(set(set_comment(self.original, part, *comments)))
        self.children(part, old, new)

    def attributes(self, part: Element, old: Element, new: Element) -> None:
        for name in map(str, dict.fromkeys([*old.keys(), *new.keys()])):
            if old.get(name) == new.get(name) or name.startswith(OURS):
                continue
            if name == "id" and self.is_thing(new):
                continue
            if new.get(name) is None:
                part.attrib.pop(name, "")
            else:
                self.copy_attribute(part, new, name)
        if any(old.get(end) != new.get(end) for end in ("sourceRef", "targetRef", "attachedToRef")):
            self.moved.append(part)

    def copy_attribute(self, part: Element, written: Element, name: str) -> None:
        text = written.get(name, "")
        if name == _TYPE and written.tag.startswith(_BPMN):
            text = ":".join(filter(None, [part.prefix, referred_id(text)]))
        elif text in self.new.by_id and (
            name.endswith("Ref") or name in ("default", "calledElement")
        ):
            replaced = look_up(self.original.by_id, part.get(name))
            referred = self.place(self.new.by_id[text])
            if name == "messageRef" and referred in self.added:
                _inherit_extensions(referred, replaced)
            text = self.id_of(text)
        part.set(name, text)

    def children(self, part: Element, old: Element, new: Element) -> None:
        gone, come = self.only_in(old, new), self.only_in(new, old)
        for child in gone:
            found = self.match(part, child)
            successor = next((each for each in come if each.tag == child.tag), None)
            if found is not None and successor is not None and local_name(child) not in _LISTS:
                come.remove(successor)
                self.element(found, child, successor)
            elif found is not None:
                remove(found)
        for child in come:
            tag = local_name(child)
            if tag in ("incoming", "outgoing") and next(self.original.all(tag), None) is None:
                continue  # they are optional, and this file does without
            if tag in _SINGLE and (empty := part.find(self.tag(child))) is not None:
                remove(empty)  # it said nothing, or the model would have had it
            if tag == "extensionElements" and (holder := part.find(self.tag(child))) is not None:
                for extension in child:
                    self.copy(holder, extension)
            elif tag != "extensionElements" or len(child):
                self.copy(part, child)
            if tag == "flowNodeRef" and child.text in self.new.parts:
                self.moved.append(self.new.parts[child.text])

    def only_in(self, one: Element, other: Element) -> list[Element]:
        others, found = Counter(map(self.own_form, self.loose(other))), []
        for child in self.loose(one):
            others[form := self.own_form(child)] -= 1
            if others[form] < 0 and child.tag != f"{_BPMN}documentation":
                found.append(child)
        return found

    def match(self, part: Element, child: Element) -> Element | None:
        """The original's child for a written one: the same, else that of its kind and place."""
        alike = part.findall(self.tag(child))
        if local_name(child) in _LISTS:
            member = self.old.parts.get(child.text or "")
            name = None if member is None else member.get("id")
            return next((each for each in alike if referred_id(each.text or "") == name), None)
        for each in alike:
            if _content(each) == _content(child):
                return each
        siblings = next(child.iterancestors()).findall(child.tag)
        return alike[siblings.index(child)] if len(alike) == len(siblings) else None

    # New elements

    def tag(self, written: Element) -> str:
        return written.tag.replace(_BPMN, self.original.prefix)

    def text(self, written: Element) -> str | None:
        tag = local_name(written)
        refers = written.tag.startswith(_BPMN) and (tag in _LISTS or tag.endswith(("Ref", "Refs")))
        return self.id_of(written.text) if refers and written.text else written.text

    def id_of(self, name: str) -> str:
        """The id in the original of a written element, which is added if it is not there."""
        if name not in self.new.by_id or (part := self.place(self.new.by_id[name])) is None:
            return name
        if not part.get("id"):
            self.identify(part, name)
        return part.get("id", "")

    def identify(self, part: Element, name: str) -> None:
        part.set("id", name := unused(name, self.original.by_id))
        self.original.by_id[name] = part

    def place(self, written: Element) -> Element | None:
        """The counterpart of a written element, made if need be. A collaboration never is."""
        if (parent := written.getparent()) is None:
            return self.original.root
        name, new = written.get("id", ""), self.new
        if name in new.parts or name in new.aliases:
            return new.parts.get(name, new.aliases.get(name))
        if local_name(written) == "collaboration" or (holder := self.place(parent)) is None:
            return None
        if not name and (found := holder.find(self.tag(written))) is not None:
            return found
        return self.copy(holder, written)

    def copy(self, holder: Element, written: Element) -> Element:
        if not written.tag.startswith(_BPMN) or local_name(holder) == "extensionElements":
            return insert(holder, deepcopy(written))
        part = insert(holder, etree.SubElement(holder, self.tag(written)))
        if self.is_thing(written):
            self.new.parts[written.get("id", "")] = part
            self.identify(part, written.get("id", ""))
            self.added.append(part)
        for name in map(str, written.keys()):
            if name != "id" and not name.startswith(OURS):
                self.copy_attribute(part, written, name)
        part.text = self.text(written) if not len(written) else None
        for child in self.loose(written):
            self.copy(part, child)
        indent(part)
        return part

    # Structure

    def follow_parent(self, part: Element, old: Element, new: Element) -> None:
        """Moves a step or flow that is now in another scope."""
        was, now = (next(each.iterancestors()) for each in (old, new))
        if was.get("id") == now.get("id") or local_name(new) == "lane":
            return
        if (holder := self.place(now)) is not None and part not in holder.iterancestors():
            self.moved.append(insert(holder, part))

    def order_flows(self) -> None:
        """Puts the flows out of a step in their new order, in which an engine tests them."""
        before = _flows_by_source(self.old)
        for source, flows in _flows_by_source(self.new).items():
            if flows != [each for each in before.get(source, ()) if each in flows]:
                holder = next(flows[0].iterancestors())
                if all(each.getparent() is holder for each in flows):
                    _rearrange(holder, flows)

    def delete(self, parts: set[Element]) -> None:
        """Removes elements, and all that cannot be without them."""
        while parts:
            gone = {each.get("id") for part in parts for each in part.iter(etree.Element)} - {None}
            for part in parts:
                remove(part)
            parts = set(self.dependents(gone, parts))

    def dependents(self, gone: set[str | None], removed: set[Element]) -> Iterator[Element]:
        original = self.original
        gone = gone - {each.get("id") for each in original.root.iter(etree.Element)}
        for element in original.root.iter(etree.Element):
            tag, parent = local_name(element), element.getparent()
            if any(referred_id(element.get(name, "")) in gone for name in _DEPENDENT):
                yield parent if tag == "BPMNPlane" and parent is not None else element
            elif tag in (*_LISTS, *_DEPENDENT) and referred_id(element.text or "") in gone:
                yield parent if tag in _DEPENDENT and parent is not None else element
        tied = {end for each in original.all("association") for end in _ends(each)}
        for name in {end for each in removed for end in _ends(each)} - tied:
            note = original.by_id.get(name)
            if note is not None and local_name(note) == "textAnnotation":
                yield from [note] * (note.getparent() is not None)


def _ends(line: Element) -> list[str]:
    return [referred_id(line.get(end, "")) for end in ("sourceRef", "targetRef")]


def _content(element: Element) -> Hashable:
    inner = tuple(map(_content, element.iterchildren(etree.Element)))
    return element.tag, frozenset(element.items()), (element.text or "").strip(), inner


def _inherit_extensions(message: Element | None, replaced: Element | None) -> None:
    """A message that takes another's place is correlated as that was."""
    extensions = None if replaced is None else replaced.find("{*}extensionElements")
    if message is not None and extensions is not None and not len(message):
        insert(message, deepcopy(extensions))


def _flows_by_source(written: Counterparts) -> dict[str, list[Element]]:
    flows = defaultdict(list)
    for flow in written.root.iter(f"{_BPMN}sequenceFlow"):
        if flow.get("id") in written.parts:
            flows[flow.get("sourceRef", "")].append(written.parts[flow.get("id", "")])
    return flows


def _rearrange(holder: Element, flows: list[Element]) -> None:
    """Gives the places that these children have to them in this order."""
    children, waiting = list(holder), iter(flows)
    tails = [each.tail for each in children]
    holder[:] = [next(waiting) if each in flows else each for each in children]
    for child, tail in zip(holder, tails, strict=True):
        child.tail = tail
