"""What is drawn around the flow: data, text annotations, and the associations that tie them on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.bpmn.reader.definitions import Definitions, label_of
from ppl_rdf.languages.bpmn.vocabulary import OURS, look_up, referred_id
from ppl_rdf.languages.xml import Element, children_of
from ppl_rdf.model.names import shared_by_label
from ppl_rdf.model.terms import Argument, Direction, Parameter, Variable

_REFERENCES = {"dataObjectReference": "dataObject", "dataStoreReference": "dataStore"}
_DIRECTIONS = {"dataInput": Direction.IN, "dataOutput": Direction.OUT}
_DATA = frozenset({*_REFERENCES, *_REFERENCES.values(), *_DIRECTIONS, "property"})
_ROLES = {Direction.IN: "input", Direction.OUT: "output"}


class Artifacts:
    """The associations of a file, by the id at either end, and the notes not yet given a place."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.ties: defaultdict[str, list[tuple[str, Direction, Element]]] = defaultdict(list)
        self.placed: set[Element] = set()
        for top in children_of(definitions.root):
            for association in definitions.within(top).get("association", ()):
                source = referred_id(association.get("sourceRef", ""))
                target = referred_id(association.get("targetRef", ""))
                self.ties[source].append((target, Direction.OUT, association))
                self.ties[target].append((source, Direction.IN, association))

    def notes_on(self, element_id: str) -> list[str]:
        """The texts of the annotations tied to an element."""
        ends = (self.definitions.by_id.get(other) for other, _, _ in self.ties.get(element_id, ()))
        notes = [end for end in ends if end is not None and end.tag.endswith("textAnnotation")]
        self.placed.update(notes)
        return [text for note in notes for text in self.definitions.texts(note, "text")]

    def notes_left_in(self, top: Element) -> list[str]:
        """The texts of the annotations that no step has taken."""
        if not (notes := self.definitions.within(top).get("textAnnotation")):
            return []
        left = [note for note in notes if note not in self.placed]
        return [text for note in left for text in self.definitions.texts(note, "text")]


class Data:
    """The parameters of one process. Data with one name is one parameter, however often drawn."""

    def __init__(self, definitions: Definitions, process: Element) -> None:
        self.definitions, self.process = definitions, process
        self.found: dict[str, Parameter] = {}
        if not _DATA.isdisjoint(inside := definitions.within(process)):
            self.declare_all(inside)

    def declare_all(self, inside: Mapping[str, Sequence[Element]]) -> None:
        for tag in _DIRECTIONS:
            for element in inside.get(tag, ()):
                if self.is_interface(element):
                    self.declare(element)
        drawn = set()
        for tag, kind in _REFERENCES.items():
            for element in inside.get(tag, ()):
                drawn.add(look_up(self.definitions.by_id, element.get(f"{kind}Ref")))
                self.declare(element)
        for element in inside.get("dataObject", ()):
            if element not in drawn:
                self.declare(element)
        for element in inside.get("property", ()):
            if element.getparent() is self.process:
                self.declare(element)

    def is_interface(self, element: Element) -> bool:
        """Whether an input or output is the process's own, and not one of its steps'."""
        holder = element.getparent()
        if holder is None or self.definitions.tags[holder.tag] != "ioSpecification":
            return False
        return holder.getparent() is self.process

    def declare(self, element: Element) -> Variable:
        by_id = self.definitions.by_id
        kind, label = self.definitions.tags[element.tag], label_of(element)
        if kind in _REFERENCES:
            kind = _REFERENCES[kind]
            referred = look_up(by_id, element.get(f"{kind}Ref"))
            if referred is not None:
                element, label = referred, label_of(referred) or label
        elif kind in _DIRECTIONS and not self.is_interface(element):
            kind = "dataObject"
        item = look_up(by_id, element.get("itemSubjectRef"))
        structure = "" if item is None else item.get("structureRef", "").rpartition(":")[2].strip()
        object_type = shared_by_label(structure or label) if structure or label else None
        name = label or element.get("id") or kind
        parameter = Parameter(name, object_type, _DIRECTIONS.get(kind), kind=kind)
        known = self.found.setdefault(name, parameter)
        if known.direction is Direction.IN and kind == "dataOutput":
            self.found[name] = replace(known, direction=None, kind="dataObject")
        return Variable(name)

    def argument(self, reference: str, direction: Direction) -> Argument | None:
        """The argument that a reference stands for, if it names data."""
        element = look_up(self.definitions.by_id, reference)
        if element is None or self.definitions.tags[element.tag] not in _DATA:
            return None
        return Argument(self.declare(element), _ROLES[direction], direction)

    def parameters(self, variables: Iterable[str]) -> tuple[Parameter, ...]:
        """The data, and the variables that conditions mention, by name."""
        if not (tested := set(variables)) and not self.found:
            return ()
        parameters = {name: Parameter(name) for name in tested} | self.found
        for field in (
            self.process.iter("{*}formField", "{*}formProperty", f"{OURS}choices") if tested else ()
        ):
            name = field.get("variable") or field.get("id", "")
            if name in tested and field.get("type") == "enum":
                offered = {each.get("id", "") for each in field.iterchildren("{*}value")} - {""}
                choices = tuple(sorted(offered.union(parameters[name].choices)))
                parameters[name] = replace(parameters[name], choices=choices)
        return tuple(parameters[name] for name in sorted(parameters))
