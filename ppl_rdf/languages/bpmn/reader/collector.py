"""What one element has been found to be bound to: its names, and apart its values."""

from collections.abc import Iterable

from ppl_rdf.languages.bpmn.reader.privacy import public_name
from ppl_rdf.languages.bpmn.reader.variables import (
    Access,
    accessor_calls,
    copied_path,
    feel_reads,
    juel_access,
    juel_delegates,
    python_access,
    root_of,
)
from ppl_rdf.languages.bpmn.vocabulary import default_mappings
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
from ppl_rdf.model.sources import ProcessEngine

# Inputs and fields whose value is a name.
_NAMING_INPUTS = {
    "decisionTableReferenceKey": BindingKind.DECISION,
    "decision": BindingKind.DECISION,
    "TaskName": BindingKind.FORM,
}


def whole_text(element: Element) -> str:
    """An element's text and those of its descendants, each on a line."""
    if not len(element):
        return (element.text or "").strip()
    return "\n".join(filter(None, (str(text).strip() for text in element.itertext())))


class Collector:
    """The bindings, values and mappings of one step or process of this `kind`, so far."""

    lists_outputs = False
    runs_code = False  # beside the step's own work, which can write any variable
    passes_all = returns_all = False
    assignments: tuple[Assignment, ...] = ()  # as our own writer states them

    def __init__(self, engine: ProcessEngine, kind: str) -> None:
        self.engine, self.kind = engine, kind
        self.bindings: set[Binding] = set()
        self.withheld: list[Withheld] = []
        self.inputs: list[VariableMapping] = []
        self.outputs: list[VariableMapping] = []
        self.local: set[str] = set()  # input parameters, which hide variables from a call
        if kind == "callActivity" and (unstated := default_mappings(engine)):
            self.passes_all, self.returns_all = unstated.passes_all, unstated.returns_all

    def mappings(self) -> CallMappings | None:
        if self.engine is ProcessEngine.NONE:
            return None
        # In Camunda 8, output mappings take the place of returning all.
        returns_all = self.returns_all and not self.lists_outputs
        given = [
            VariableMapping(each.target) if each.source.partition(".")[0] in self.local else each
            for each in self.inputs
        ]
        given += map(VariableMapping, self.local if self.passes_all else ())
        inputs, outputs = (tuple(sorted(set(each))) for each in (given, self.outputs))
        return CallMappings(inputs, outputs, self.passes_all, returns_all)

    def bind(self, kind: BindingKind, text: str | None, usage: Usage = Usage.INVOKES) -> None:
        if text and (name := public_name(text)):
            self.bindings.add(Binding(kind, name, usage))
            self.spelling(str(kind), text, str(usage))

    def spelling(self, kind: str, text: str, how: str) -> None:
        """Takes the variables of a name, and the whole of it if the model has only a part."""
        self.expression(text)
        if public_name(text) != text.strip():
            self.withheld.append(Withheld(kind, text.strip(), how))

    def access(self, reads: Iterable[str] = (), writes: Iterable[str | None] = ()) -> None:
        for path in reads:
            self.variable(path, Usage.READS)
        for target in writes:
            self.variable(target, Usage.WRITES)

    def variable(self, path: str | None, usage: Usage) -> None:
        if path and (name := public_name(path) if "{" in path else root_of(path)):
            self.bindings.add(Binding(BindingKind.VARIABLE, name, usage))

    def expression(self, text: str | None) -> None:
        """Takes the variables of a text that is a constant unless it is marked as FEEL or JUEL."""
        if not text:
            return
        if text.lstrip().startswith("="):
            if self.engine is not ProcessEngine.CAMUNDA_7:
                self.access(feel_reads(text))
        elif "{" in text:
            self.access(*juel_access(text))

    def code(self, element: Element, usage: Usage, prefix: str = "") -> None:
        """Takes the class, delegate or expression that does the work of a step or listener."""
        self.bind(BindingKind.CLASS, element.get(f"{prefix}class"), usage)
        for attribute in ("delegateExpression", "variableMappingDelegateExpression", "expression"):
            if text := element.get(prefix + attribute, "").strip():
                beans = juel_delegates(text)
                if attribute != "expression" and not beans:
                    beans = [copied_path(text) or public_name(text)]
                self.bindings.update(Binding(BindingKind.CLASS, bean, usage) for bean in beans)
                reads, writes = juel_access(text)
                self.access((name for name in reads if name not in beans), writes)
                self.withheld.append(Withheld("script", attribute, text))

    def script(self, name: str, text: str, *, is_python: bool = False) -> None:
        if text:
            self.withheld.append(Withheld("script", name, text))
            self.withheld += [] if is_python else [Withheld("unparsed", name, text)]
            self.hidden(python_access(text) if is_python else accessor_calls(text))

    def hidden(self, access: Access) -> None:
        """Takes the variables of a value. A bare word there may be a password, and is withheld."""
        self.access(writes=access.writes)
        if access.reads:
            self.withheld += [Withheld("variable", name) for name in sorted(set(access.reads))]

    def supply(self, name: str | None, text: str) -> None:
        if name := public_name(name or ""):
            self.bindings.add(Binding(BindingKind.INPUT, name, Usage.SUPPLIES))
            self.withheld.append(Withheld("input", name, text))

    def named_input(self, name: str, text: str, engine: ProcessEngine) -> None:
        """Takes an input, which may be how this engine names a form or a decision."""
        self.supply(name, text)
        kind = _NAMING_INPUTS.get(name)
        holders = ("userTask",) if kind is BindingKind.FORM else ("businessRuleTask", "serviceTask")
        if kind and self.engine is engine and self.kind in holders:
            self.bind(kind, text)
