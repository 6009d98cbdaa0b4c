"""Reading the chart of one process."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from itertools import count

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.bpmn.reader.conditions import is_label, read_condition
from ppl_rdf.languages.bpmn.reader.contents import attributes_of
from ppl_rdf.languages.bpmn.reader.definitions import label_of, text_of
from ppl_rdf.languages.bpmn.reader.marks import with_rivals_marked
from ppl_rdf.languages.bpmn.reader.nodes import FlowNode, NodeReader
from ppl_rdf.languages.bpmn.vocabulary import ACTIVITIES, NODES, SCOPES, look_up
from ppl_rdf.languages.xml import Element, children_of
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import Answer, Condition, OpaqueCondition
from ppl_rdf.model.diagnostics import InputError, warning
from ppl_rdf.model.io import MAX_NESTING
from ppl_rdf.model.names import Name, collapse, fold, unused
from ppl_rdf.model.steps import (
    Gateway,
    Handler,
    Mode,
    Scope,
    Send,
    Step,
    Task,
    TriggerKind,
    Wait,
)

_UNREAD = frozenset(
    {"choreographyTask", "subChoreography", "callChoreography", "implicitThrowEvent"}
)


class ProcessReader:
    """A reader of one process as a chart.

    Makes a chart in which every arc joins two steps of one scope, and warns of the rest.
    """

    def __init__(self, reader: NodeReader, lanes: Mapping[str, Name]) -> None:
        self.reader = reader
        self.definitions = reader.definitions
        self.lanes = lanes
        self.nodes: dict[str, FlowNode] = {}
        self.flows: list[tuple[Element, str]] = []
        self.detailed: defaultdict[str, list[Element]] = defaultdict(list)  # flows, by source
        self.first: dict[str, FlowNode] = {}  # by the id in the file
        self.repeated: dict[tuple[str, str], FlowNode] = {}  # by scope and such an id
        self.copies: defaultdict[str, int] = defaultdict(int)
        self.steps: dict[str, Step] = {}
        self.arc_ids: set[str] = set()

    def chart(self, process: Element) -> Chart:
        self.collect(process, None, 0)
        for node in self.nodes.values():
            if node.kind == "boundaryEvent":
                self.attach(node)
        read, flows = self.reader.step, self.detailed.get
        self.steps = {name: read(n, flows(n.source_id, ())) for name, n in self.nodes.items()}
        arcs = [*self.sequence_flows(), *self.links(), *self.compensations()]
        # Step by step, as the writer has them, so that a model's order of flows does not count.
        places = dict(zip(self.steps, count(0, 2)))
        arcs.sort(key=lambda arc: places[arc.source] + arc.otherwise)
        if computing := [name for name, step in self.steps.items() if _computes(step)]:
            self.read_assignments(computing, arcs)
        chart = Chart(tuple(self.steps.values()), tuple(arcs))
        return with_rivals_marked(chart, self.definitions.engine)

    def read_assignments(self, names: list[str], arcs: list[Arc]) -> None:
        from ppl_rdf.languages.bpmn.reader.assignments import public_variables, with_assignments

        public, engine = public_variables(self.steps.values(), arcs), self.definitions.engine
        for node in map(self.nodes.__getitem__, names):
            flows = self.detailed.get(node.source_id, ())
            step = with_assignments(self.steps[node.id], node.element, flows, engine, public)
            self.steps[node.id] = step

    def collect(self, container: Element, around: FlowNode | None, depth: int) -> None:
        if depth > MAX_NESTING:
            message = f"sub-processes are nested more than {MAX_NESTING} deep"
            raise InputError.at(message, self.definitions.position(container))
        tags, heeds_skips = self.definitions.tags, self.reader.heeds_skips
        scope, lane = (around.id, around.lane) if around else ("", None)
        for element in children_of(container):
            kind = tags[element.tag]
            if kind == "sequenceFlow":
                self.flows.append((element, scope))
                if len(element) or (heeds_skips and attributes_of(element)):
                    self.detailed[element.get("sourceRef", "")].append(element)
            elif kind in NODES:
                node = FlowNode(element, kind, scope)
                node.lane = self.lanes.get(node.source_id, lane)
                self.add(node)
                if around:
                    around.has_steps = around.has_steps or kind != "boundaryEvent"
                if kind in SCOPES:
                    self.collect(element, node, depth + 1)
            elif kind in _UNREAD:
                self.definitions.warn(f"a {kind} is not part of a process; left out", element)

    def add(self, node: FlowNode) -> None:
        if not node.id or node.id in self.nodes:
            node.id = self.renamed(node.id or node.kind, self.nodes)
        self.nodes[node.id] = node
        if self.first.setdefault(node.source_id, node) is not node and node.source_id:
            if self.first[node.source_id].scope != node.scope:
                self.repeated.setdefault((node.scope, node.source_id), node)
            message = f"the id {node.source_id!r} is used again; this step is {node.id!r}"
            self.definitions.warn(message, node.element)

    def renamed(self, name: str, taken: Container[str]) -> str:
        self.copies[name] += 1
        return unused(f"{name}-{self.copies[name] + (name in taken)}", taken)

    def find(self, reference: str | None, scope: str) -> FlowNode | None:
        if not reference:
            return None
        node = self.first.get(reference) or look_up(self.first, reference)
        return self.repeated.get((scope, node.source_id), node) if self.repeated and node else node

    def attach(self, event: FlowNode) -> None:
        """Puts a boundary event beside its host: some tools write it inside."""
        host = self.find(event.element.get("attachedToRef"), event.scope)
        if host and host.kind in ACTIVITIES:
            event.host, event.scope, event.lane = host.id, host.scope, event.lane or host.lane
        else:
            if event.scope:  # it stays there, as a wait
                self.nodes[event.scope].has_steps = True
            name = label_of(event.element) or event.id
            self.definitions.warn(f"boundary event {name!r} is on no activity", event.element)

    def arc_id(self, name: str) -> str:
        if name and name in self.arc_ids:
            name = self.renamed(name, self.arc_ids)
        self.arc_ids.add(name)
        return name

    def sequence_flows(self) -> list[Arc]:
        definitions, steps = self.definitions, self.steps
        joined: list[tuple[Element, FlowNode, FlowNode]] = []
        for flow, scope in self.flows:
            source = self.find(flow.get("sourceRef"), scope)
            target = self.find(flow.get("targetRef"), scope)
            fault = _fault(
                steps[source.id] if source else None, steps[target.id] if target else None
            )
            if fault:
                name = label_of(flow) or flow.get("id", "")
                definitions.warn(f"sequence flow {name!r} {fault}; left out", flow)
            elif source and target:
                joined.append((flow, source, target))
                source.exits += 1
        arcs = []
        for flow, source, target in joined:
            step, label, name = steps[source.id], label_of(flow), flow.get("id", "")
            otherwise = name != "" and name == source.element.get("default")
            condition = None
            if not otherwise and (label or len(flow)):
                condition = self.condition(flow, label, step, source.exits > 1)
            if source.kind == "endEvent":
                definitions.warn(f"a flow leaves the end {str(step)!r}; it is never taken", flow)
            arc = Arc(
                source.id,
                target.id,
                condition,
                otherwise=otherwise,
                id=self.arc_id(name),
                label=label,
                position=definitions.position(flow),
            )
            arcs.append(arc)
        return arcs

    def condition(self, flow: Element, label: str, source: Step, splits: bool) -> Condition | None:
        written = self.definitions.children(flow, "conditionExpression") if len(flow) else ()
        expression = written[0] if written else None
        text = "" if expression is None else text_of(expression)
        if text and expression is not None and is_label(self.definitions, expression):
            label, text = label or collapse(text), ""
        if isinstance(source, Gateway):
            if source.mode in (Mode.PARALLEL, Mode.DEFERRED):
                if text:
                    self.definitions.warn(f"a condition after a {source.kind} has no effect", flow)
                return None
            if not text:
                return Answer(source.label, label) if splits and label else None
        if text and expression is not None:
            return read_condition(self.definitions, expression)
        if expression is not None and splits and isinstance(source, Task | Scope):
            # Drawn as a conditional flow, with the condition left to its label or unsaid.
            return Answer(source.label, label) if label else OpaqueCondition("")
        return None

    def links(self) -> Iterator[Arc]:
        catches: defaultdict[tuple[str, str], list[Step]] = defaultdict(list)
        throws: list[tuple[Step, str]] = []
        for step in self.steps.values() if self.reader.has_links else ():
            for trigger in step.triggers if isinstance(step, (Wait, Send)) else ():
                if trigger.kind is TriggerKind.LINK and isinstance(step, Wait):
                    catches[step.scope, fold(trigger.name)].append(step)
                elif trigger.kind is TriggerKind.LINK:
                    throws.append((step, trigger.name))
        for step, name in throws:
            targets = catches[step.scope, fold(name)]
            if len(targets) == 1:
                yield Arc(step.id, targets[0].id, kind="link", position=step.position)
            else:
                message = f"link {name!r} has {len(targets) or 'no'} targets in its scope; left out"
                self.definitions.diagnostics.append(warning(message, step.position))

    def compensations(self) -> Iterator[Arc]:
        ties = self.reader.artifacts.ties
        for step in list(self.steps.values()) if ties else ():
            if not isinstance(step, Handler):
                continue
            if all(trigger.kind is not TriggerKind.COMPENSATION for trigger in step.triggers):
                continue
            for other, _, association in ties.get(step.source_id, ()):
                node = self.find(other, step.scope)
                target = node and self.steps[node.id]
                if isinstance(target, Task | Scope) and target.scope == step.scope:
                    self.steps[target.id] = replace(target, compensates=True)
                    arc_id = self.arc_id(association.get("id", ""))
                    position = self.definitions.position(association)
                    yield Arc(step.id, target.id, id=arc_id, kind="association", position=position)


def _fault(source: Step | None, target: Step | None) -> str:
    """Why a flow between these steps cannot be an arc, if it cannot."""
    if source is None:
        return f"has no source in its process{f' and leads to {str(target)!r}' if target else ''}"
    if target is None:
        return f"from {str(source)!r} has no target in its process"
    if source.scope != target.scope:
        return f"from {str(source)!r} to {str(target)!r} crosses the border of a sub-process"
    if type(target) is Handler:
        return f"leads into the boundary event {str(target)!r}"
    if type(source) is Scope and source.triggered:
        return f"is joined to the event sub-process {str(source)!r}"
    if type(target) is Scope and target.triggered:
        return f"is joined to the event sub-process {str(target)!r}"
    return ""


def _computes(step: Step) -> bool:
    """Whether a step has a script or a mapping that may set a variable."""
    if not step.withheld:
        return False
    kinds = ("script", "output", "input") if isinstance(step, Scope) else ("script", "output")
    return any(each.kind in kinds for each in step.withheld)
