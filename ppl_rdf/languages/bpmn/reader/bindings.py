"""What a flow node or a process is bound to, by BPMN's own words and by its engine's."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from ppl_rdf.languages.bpmn.reader.collector import Collector, whole_text
from ppl_rdf.languages.bpmn.reader.contents import Attributes, Part, attributes_of, parts_of
from ppl_rdf.languages.bpmn.reader.definitions import Definitions, label_of, text_of
from ppl_rdf.languages.bpmn.reader.variables import juel_access, python_access
from ppl_rdf.languages.bpmn.reader.vendors import read_attribute, read_extension, read_extensions
from ppl_rdf.languages.bpmn.reader.written import lists_writes, written_mappings
from ppl_rdf.languages.bpmn.vocabulary import OMITS, REFERENCES, SCOPES, look_up
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.bindings import (
    Assignment,
    Binding,
    BindingKind,
    CallMappings,
    Usage,
    VariableMapping,
    Withheld,
)
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.sources import ProcessEngine

_EXPRESSIONS = (
    *("condition", "conditionExpression", "completionCondition", "loopCondition"),
    *("loopCardinality", "timeDate", "timeDuration", "timeCycle"),
)


class Bound(TypedDict, total=False):
    """The fields of a step that say what it is bound to."""

    bindings: tuple[Binding, ...]
    withheld: tuple[Withheld, ...]
    assignments: tuple[Assignment, ...]
    has_listener: bool
    writes_listed: bool
    mappings: CallMappings | None


class BindingReader:
    """A reader of the bindings in one file."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions

    def of_process(self, parts: Sequence[Part], chart: Chart) -> tuple[Binding, ...]:
        """The listeners of a process itself."""
        found = Collector(self.definitions.engine, "process")
        for family, name, element in parts:
            read_extension(found, family, name, element)
        if any(each.kind == "script" for each in found.withheld):
            from ppl_rdf.languages.bpmn.reader.assignments import first_presets, public_variables

            public = public_variables(chart.steps, chart.arcs, found.bindings)
            found.bindings.update(first_presets([e for _, _, e in parts], found.engine, public))
        return tuple(sorted(found.bindings))

    def of_node(
        self,
        element: Element,
        kind: str,
        attributes: Attributes,
        parts: Sequence[Part],
        flows: Iterable[Element],
    ) -> Bound:
        """What a node is bound to. The conditions and listeners of its flows count as its own."""
        found = Collector(self.definitions.engine, kind)
        omitted = element.get(OMITS, "").split() if attributes else ()
        found.runs_code = "listeners" in omitted
        self.contents(found, element, attributes, parts)
        for flow in filter(len, flows):
            self.element(found, flow)
        if not (found.bindings or found.withheld or found.runs_code or kind == "callActivity"):
            return {}
        mappings = (
            found.mappings() if kind == "callActivity" and "mappings" not in omitted else None
        )
        mappings = mappings and written_mappings(element, mappings)
        listed = (
            not mappings.returns_all if mappings else found.lists_outputs or lists_writes(element)
        )
        return {
            "bindings": tuple(sorted(found.bindings)),
            "withheld": tuple(dict.fromkeys(found.withheld)),
            "assignments": tuple(sorted(found.assignments)) if found.assignments else (),
            "has_listener": found.runs_code,
            "writes_listed": listed and not found.runs_code and kind not in SCOPES,
            "mappings": mappings,
        }

    def element(self, found: Collector, element: Element) -> None:
        """Takes a flow, event definition or loop that belongs to a node."""
        parts = parts_of(element, self.definitions.tags)
        self.contents(found, element, attributes_of(element), parts)

    def contents(
        self, found: Collector, element: Element, attributes: Attributes, parts: Sequence[Part]
    ) -> None:
        for name, text in attributes:
            if name[0] == "{":
                read_attribute(found, element, name, text)
            elif name in REFERENCES:
                self.reference(found, name, text)
        for family, name, part in parts:
            if family:
                read_extension(found, family, name, part)
            else:
                self.child(found, name, part, element)

    def reference(self, found: Collector, attribute: str, text: str) -> None:
        definitions = self.definitions
        if attribute == "calledElement":
            found.spelling("call", text, "calls")
        elif attribute == "operationRef":
            for interface in definitions.tops["interface"]:
                if look_up({each.get("id", ""): True for each in interface}, text):
                    found.bind(BindingKind.CLASS, interface.get("implementationRef"))
        elif (referred := look_up(definitions.by_id, text)) is not None:
            found.expression(referred.get("name"))
            if attribute == "errorRef" and label_of(referred):
                how = Usage.SENDS if found.kind == "endEvent" else Usage.RECEIVES
                found.withheld.append(Withheld("error", label_of(referred), how.value))
            for holder in definitions.children(referred, "extensionElements"):
                read_extensions(found, holder)

    def child(self, found: Collector, tag: str, child: Element, parent: Element) -> None:
        if tag.endswith(("EventDefinition", "LoopCharacteristics")):
            self.element(found, child)
        elif tag == "eventDefinitionRef" and self.definitions.tags[parent.tag] == found.kind:
            shared = look_up(self.definitions.by_id, text_of(child))
            if shared is not None and shared.tag.endswith("EventDefinition"):
                self.element(found, shared)
        elif tag in _EXPRESSIONS:
            if found.engine is ProcessEngine.SPIFF and not tag.startswith("time"):
                found.access(python_access(text_of(child)).reads)
            else:
                found.expression(text_of(child))
        elif tag == "script":
            language = parent.get("scriptFormat", "").lower()
            is_python = "python" in language or (
                not language and found.engine is not ProcessEngine.JBPM
            )
            found.script(tag, text_of(child), is_python=is_python)
        elif tag in ("loopDataInputRef", "loopDataOutputRef"):
            names = [self.data_name(text_of(child))]
            found.access(names) if tag == "loopDataInputRef" else found.access(writes=names)
        elif tag in ("inputDataItem", "outputDataItem"):
            names = [label_of(child) or child.get("id", "")]
            found.access(writes=names) if tag == "inputDataItem" else found.access(names)
        elif tag in ("dataInputAssociation", "dataOutputAssociation"):
            self.association(found, child, is_input=tag == "dataInputAssociation")

    def data_name(self, reference: str) -> str:
        data = look_up(self.definitions.by_id, reference)
        return reference if data is None else label_of(data) or reference

    def association(self, found: Collector, association: Element, *, is_input: bool) -> None:
        texts = self.definitions.texts
        sources = [self.data_name(each) for each in texts(association, "sourceRef")]
        target = self.data_name("".join(texts(association, "targetRef")[:1]))
        for assignment in self.definitions.children(association, "assignment"):
            text = "".join(map(whole_text, self.definitions.children(assignment, "from")))
            if is_input:
                found.named_input(target, text, ProcessEngine.JBPM)
            elif found.engine is ProcessEngine.JBPM and not juel_access(text).reads:
                found.variable(target, Usage.PRESETS)
        if found.engine is ProcessEngine.JBPM and target:
            computed = len(sources) != 1 or bool(texts(association, "transformation"))
            mapping = VariableMapping(target, "" if computed else sources[0])
            (found.inputs if is_input else found.outputs).append(mapping)
            found.access(sources) if is_input else found.access(writes=[target])
