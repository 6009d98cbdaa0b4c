"""Writing one procedure, already in BPMN's terms, as a process."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ppl_rdf.drawing.layout.figures import DRAWN_DATA
from ppl_rdf.languages.bpmn.vocabulary import (
    ACTIVITIES,
    FLOWABLE,
    GATEWAYS,
    GLOBAL_TASKS,
    KEPT_ATTRIBUTES,
    KEPT_LOOP_TEXTS,
    KEPT_TEXTS,
    NODES,
    PLATFORM,
    PLATFORMS,
    SCOPES,
    SOLUTIONS,
    referred_id,
)
from ppl_rdf.languages.bpmn.writer.bindings import of_process, of_step
from ppl_rdf.languages.bpmn.writer.decisions import decision_extensions
from ppl_rdf.languages.bpmn.writer.document import (
    BpmnDocument,
    add,
    add_condition,
    add_expression,
    describe,
    xml_id,
)
from ppl_rdf.languages.bpmn.writer.events import add_definitions, event_tag
from ppl_rdf.languages.bpmn.writer.lanes import Lane
from ppl_rdf.languages.expressions import expression_text
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.conditions import Answer
from ppl_rdf.model.names import fold
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import (
    End,
    Event,
    Gateway,
    Handler,
    ProcedureRef,
    Repeat,
    Repetition,
    Scope,
    Send,
    Start,
    Step,
    Task,
    TaskType,
)
from ppl_rdf.model.terms import Argument, Direction, Parameter, Variable

_INTERFACE = {"dataInput": "inputSet", "dataOutput": "outputSet"}
_DATA = (*DRAWN_DATA, *_INTERFACE, "property")


class ProcessWriter:
    """A writer of one procedure as a process.

    Claims the ids that a procedure has at once, so that no made-up id can take them.
    """

    def __init__(
        self, document: BpmnDocument, procedure: Procedure, processes: Mapping[ProcedureRef, str]
    ) -> None:
        self.document, self.procedure, self.chart = document, procedure, procedure.chart
        self.processes = processes
        self.id = processes[procedure.ref]
        new = document.ids.new
        self.step_ids = {
            step.id: new(step.id if step.source_id else f"{self.id}_{step.id}")
            for step in self.chart.steps
        }
        self.arc_ids = {id(arc): new(arc.id) for arc in self.chart.arcs if arc.id}
        self.data = {each.name: each for each in procedure.parameters if each.kind in _DATA}
        self.data_ids: dict[str, str] = {}
        self.lane_ids: dict[Lane, str] = {}
        self.datum_ids: dict[tuple[str, Argument], tuple[str, str]] = {}  # reference, association
        self.artifacts: defaultdict[str, list[Element]] = defaultdict(list)  # by scope

    def write(self, lanes: Sequence[Lane], comments: Mapping[str, str]) -> None:
        procedure = self.procedure
        for arc in self.chart.arcs:
            if not arc.id:
                self.arc_ids[id(arc)] = self.document.ids.new(f"{self.step_ids[arc.source]}_flow")
        process = add(self.document.root, "process", id=self.id, name=procedure.name)
        if procedure.executable:
            process.set("isExecutable", "true")
        if procedure.engine:
            self.document.root.set(PLATFORM, PLATFORMS[procedure.engine])
        describe(process, procedure.comment, (*procedure.annotations, *of_process(procedure)))
        self.add_interface(process)
        self.add_data(process, "property")
        self.add_lanes(process, "laneSet", lanes, comments)
        self.add_data(process, "dataObject")
        self.add_data(process, "dataStore")
        self.add_contents(process, "")

    def add_interface(self, process: Element) -> None:
        if any(parameter.kind in _INTERFACE for parameter in self.data.values()):
            specification = add(process, "ioSpecification")
            members = {kind: self.add_data(specification, kind) for kind in _INTERFACE}
            for kind, tag in _INTERFACE.items():
                group = add(specification, tag)
                for member in members[kind]:
                    add(group, f"{kind}Refs", member)

    def add_data(self, parent: Element, kind: str) -> list[str]:
        chosen = sorted(name for name, parameter in self.data.items() if parameter.kind == kind)
        used = {argument.value for step in self.chart.steps for argument in step.arguments}
        for name in chosen:
            wanted_id, attributes = self.identify(self.data[name])
            if kind == "dataStore":
                self.data_ids[name] = self.document.shared(kind, wanted_id, **attributes)
                if Variable(name) not in used:
                    self.add_reference(parent, self.data[name])
            else:
                self.data_ids[name] = self.document.ids.new(wanted_id or f"{kind}_{name}")
                add(parent, kind, id=self.data_ids[name], **attributes)
        return [self.data_ids[name] for name in chosen]

    def identify(self, parameter: Parameter) -> tuple[str, dict[str, str]]:
        """The id that data must have, if its name is only an id, and its attributes."""
        name, object_type = parameter.name, parameter.object_type
        if object_type is None and xml_id(name) == name:
            return name, {}
        if object_type is None or object_type.key == fold(name):
            return "", {"name": name}
        item = self.document.shared("itemDefinition", structureRef=str(object_type))
        return "", {"name": name, "itemSubjectRef": item}

    def add_reference(self, parent: Element, parameter: Parameter) -> str:
        referred = self.data_ids[parameter.name]
        reference = self.document.ids.new(f"{referred}_reference")
        name = parameter.name if parameter.object_type else ""
        attributes = {"id": reference, "name": name, f"{parameter.kind}Ref": referred}
        add(parent, f"{parameter.kind}Reference", **attributes)
        return reference

    def add_lanes(
        self, parent: Element, tag: str, lanes: Sequence[Lane], comments: Mapping[str, str]
    ) -> None:
        holder = add(parent, tag, id=self.document.ids.new(f"{self.id}_lanes")) if lanes else parent
        for lane in lanes:
            repeated = any(lane.name == other.name for other in self.lane_ids)
            self.lane_ids[lane] = self.document.ids.new(f"lane_{lane.name}")
            element = add(holder, "lane", id=self.lane_ids[lane], name=str(lane.name))
            describe(element, comments.get(lane.name.key, ""))
            names = {each.name for each in lane.walk()}
            for step in () if repeated else self.chart.steps:
                if step.lane in names and not (
                    step.scope and self.chart[step.scope].lane == step.lane
                ):
                    add(element, "flowNodeRef", self.step_ids[step.id])
            self.add_lanes(element, "childLaneSet", lane.inner, comments)

    def add_contents(self, container: Element, scope: str) -> None:
        steps = self.chart.children[scope]
        for step in steps:
            self.add_step(container, step)
        for arc in (arc for step in steps for arc in self.chart.outgoing[step.id]):
            ends = {"sourceRef": self.step_ids[arc.source], "targetRef": self.step_ids[arc.target]}
            if arc.kind == "association":
                self.associate(container, scope, self.arc_ids[id(arc)], *ends.values())
            elif arc.kind != "link":
                flow = add(
                    container, "sequenceFlow", id=self.arc_ids[id(arc)], name=arc.label, **ends
                )
                self.add_condition(flow, arc)
        container.extend(self.artifacts[scope])  # the schema puts them last

    def add_condition(self, flow: Element, arc: Arc) -> None:
        if arc.condition is None or arc.otherwise:
            return
        if not isinstance(arc.condition, Answer):
            add_condition(flow, "conditionExpression", arc.condition, self.procedure.executable)
            return
        flow.set("name", arc.label or arc.condition.answer)
        if not isinstance(self.chart[arc.source], Gateway):
            add_expression(flow, "conditionExpression", "")

    def associate(
        self, container: Element, scope: str, new_id: str, source: str, target: str
    ) -> None:
        ends = {"sourceRef": source, "targetRef": target}
        association = add(container, "association", id=new_id, associationDirection="One", **ends)
        self.artifacts[scope].append(association)

    def add_step(self, container: Element, step: Step) -> None:
        notes = dict(step.annotations) if step.kind in NODES else {}
        element = add(container, _tag(step), id=self.step_ids[step.id], name=step.label)
        for name, value in self.attributes(step, notes).items():
            element.set(name, value)
        bound = (*decision_extensions(step), *of_step(step, self.procedure.engine))
        describe(element, step.comment, (*step.annotations, *bound))
        for tag, arcs in (("incoming", self.chart.incoming), ("outgoing", self.chart.outgoing)):
            for arc in arcs[step.id]:
                if arc.kind not in ("link", "association"):
                    add(element, tag, self.arc_ids[id(arc)])
        self.add_arguments(container, element, step)
        if isinstance(step, Event):
            add_definitions(self.document, element, step, self.step_ids)
        if isinstance(step, Task | Scope):
            for performer in step.performers:
                role = add(element, "potentialOwner" if step.kind == "userTask" else "performer")
                add(role, "resourceRef", self.document.shared("resource", name=str(performer)))
            if step.assignee:
                assignment = add(add(element, "humanPerformer"), "resourceAssignmentExpression")
                add(assignment, "formalExpression", step.assignee)
            if step.repeat:
                _add_loop(element, step.repeat, notes)
        if isinstance(step, Scope):
            self.add_contents(element, step.id)
        for tag in KEPT_TEXTS:
            if tag in notes:
                (add if tag == "script" else add_expression)(element, tag, notes[tag])

    def attributes(self, step: Step, notes: Mapping[str, str]) -> dict[str, str]:
        found = {name: notes[name] for name in KEPT_ATTRIBUTES if name in notes}
        for arc in self.chart.outgoing[step.id]:
            if arc.otherwise and not isinstance(step, Event):
                found["default"] = self.arc_ids[id(arc)]
        if step.skip_condition:
            found[f"{FLOWABLE}skipExpression"] = step.skip_condition
        if "cancelRemainingInstances" in notes:
            found["cancelRemainingInstances"] = "false"
        if "message" in notes and step.task_type in (TaskType.SEND, TaskType.RECEIVE):
            found["messageRef"] = self.document.shared("message", name=notes["message"])
        if isinstance(step, Task | Scope) and step.compensates:
            found["isForCompensation"] = "true"
        match step:
            case Handler():
                found["attachedToRef"] = self.step_ids[step.host]
                found["cancelActivity"] = str(step.interrupting).lower()
            case Start(interrupting=False):
                found["isInterrupting"] = "false"
            case Scope(triggered=True):
                found["triggeredByEvent"] = "true"
            case Task() if step.callee or step.called_element or "globalTask" in notes:
                found["calledElement"] = self.called(step, notes)
        return found

    def called(self, task: Task, notes: Mapping[str, str]) -> str:
        if (tag := notes.get("globalTask", "")) in GLOBAL_TASKS:
            called = notes.get("globalTaskRef", task.called_element)
            return self.document.shared(tag, referred_id(called))
        if task.callee is None:
            return task.called_element
        return self.processes.get(task.callee) or task.called_element or xml_id(task.callee.id)

    def add_arguments(self, container: Element, element: Element, step: Step) -> None:
        new, target = self.document.ids.new, ""
        for argument in sorted(step.arguments, key=lambda each: each.direction is Direction.OUT):
            if not isinstance(argument.value, Variable) or argument.value.name not in self.data:
                continue
            parameter = self.data[argument.value.name]
            data = self.data_ids[parameter.name]
            if parameter.kind in DRAWN_DATA:
                data = self.add_reference(container, parameter)
            own, link = self.step_ids[step.id], new(f"{data}_association")
            self.datum_ids[step.id, argument] = (data, link)
            reads = argument.direction is not Direction.OUT
            if not isinstance(step, Task | Scope) and (
                isinstance(step, Gateway) or reads != isinstance(step, End | Send)
            ):
                self.associate(
                    container, step.scope, link, *((data, own) if reads else (own, data))
                )
            elif reads:
                if not target:  # the schema wants an input to lead somewhere inside the step
                    add(element, "property", id=(target := new(f"{own}_input")))
                association = add(element, "dataInputAssociation", id=link)
                add(association, "sourceRef", data)
                add(association, "targetRef", target)
            else:
                add(add(element, "dataOutputAssociation", id=link), "targetRef", data)


def _tag(step: Step) -> str:
    match step:
        case Gateway():
            fitting = [tag for tag, mode in GATEWAYS.items() if mode is step.mode]
            return step.kind if step.kind in fitting else fitting[0]
        case Scope():
            return step.kind if step.kind in SCOPES else "subProcess"
        case Task() if step.callee or step.called_element:
            return "callActivity"
        case _ if isinstance(step, Event):
            return event_tag(step)
        case _:
            return step.kind if step.kind in ACTIVITIES else "task"


def _add_loop(activity: Element, repeat: Repeat, notes: Mapping[str, str]) -> None:
    if repeat.repetition in (Repetition.WHILE, Repetition.DO_WHILE):
        before = str(repeat.repetition is Repetition.WHILE).lower()
        maximum = notes.get("loopMaximum", "")
        loop = add(activity, "standardLoopCharacteristics", testBefore=before, loopMaximum=maximum)
        if repeat.condition is not None:
            add_condition(loop, "loopCondition", repeat.condition)
        return
    in_turn = str(repeat.repetition is Repetition.EACH).lower()
    loop = add(activity, "multiInstanceLoopCharacteristics", isSequential=in_turn)
    if repeat.condition is not None:
        notes = {**notes, "loopCardinality": expression_text(repeat.condition).join(SOLUTIONS)}
    for tag, key in KEPT_LOOP_TEXTS.items():
        if key in notes:
            add_expression(loop, tag, notes[key])
