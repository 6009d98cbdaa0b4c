"""Reading back what we wrote: constructs whose marks tie them to the steps of a stated chart.

The constructs decide the order, so an edit to them counts. The marks supply all that OWL-S lacks.
"""

import re
from collections.abc import Mapping
from functools import cached_property

import pyoxigraph as ox

from ppl_rdf._util.frozen import replace
from ppl_rdf.flow.control_flow import flow_graph
from ppl_rdf.flow.data_flow import StepData, data_flow
from ppl_rdf.flow.structure import recover
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.writer.blocks import BlockTreeWriter
from ppl_rdf.graph.writer.turtle import TurtleWriter
from ppl_rdf.languages.owls.constructs import ConstructReader, chart_of
from ppl_rdf.languages.owls.names import ProcessIndex, ProcessVariables
from ppl_rdf.languages.owls.terms import OWN, SUFFIX, iri_of
from ppl_rdf.model.blocks import (
    Block,
    Branch,
    Catch,
    Choice,
    Loop,
    Nested,
    Try,
    Unstructured,
    items_of,
    series,
)
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Condition, condition_text
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.iris import Namespace, name_iri, procedure_iri
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Gateway, Handler, Mode, Scope, Step, Task
from ppl_rdf.model.terms import Argument, Direction, Term, Variable, Verbatim, term_text

_BLOCK = re.compile(rf"block:\d+{SUFFIX}\Z")
_PART = re.compile(rf"block:\d+:\d+{SUFFIX}\Z")
_FORMAL = re.compile(rf"{SUFFIX}.*-(?:in|out)(\d{{1,9}})\Z")


class Originals:
    """The stated procedures of a file, and the actions that its processes were written from."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.actions: dict[str, Task] = {}
        for procedure in catalog.procedures.values():
            for task in procedure.chart.tasks:
                self.actions.setdefault(self.performed(procedure, task), task)

    def performed(self, procedure: Procedure, task: Task) -> str:
        """The IRI of the process that we write for a task to perform."""
        base = self.catalog.base_of(procedure.source)
        if task.callee:
            callee = self.catalog.procedures.get(task.callee)
            iri = self.catalog.iri(callee) if callee else procedure_iri(base, task.callee)
            return iri + SUFFIX
        return (
            f"{name_iri(base, Namespace.EVENT_TYPE, task.event_type)}{SUFFIX}-{task.goal or 'task'}"
        )


class RoundTripReader(ConstructReader):
    """Reads the process that stands for a procedure."""

    def __init__(
        self, index: ProcessIndex, process: Node, procedure: Procedure, originals: Originals
    ):
        super().__init__(ProcessVariables(index, process))
        self.process, self.procedure, self.originals = process, procedure, originals
        self.ids = {
            originals.catalog.iri(procedure, step): step.id for step in procedure.chart.steps
        }
        self.steps: dict[str, dict[type, Step]] = {}  # as they stand in blocks, by their ids
        self.retouched = False

    def edited(self) -> Procedure:
        """The procedure as its process now has it: the very same one, if that was not edited."""
        procedure, graph = self.procedure, self.graph
        if procedure.precondition is not None:
            self._remember_test(procedure.precondition)
        name = graph.text(self.process, "name") or procedure.name
        precondition = self.variables.all_of(self.process, "hasPrecondition")
        if (name, precondition) != (procedure.name, procedure.precondition):
            procedure = replace(procedure, name=name, precondition=precondition)
        construct = graph.one(self.process, "composedOf")
        if construct is None:
            return procedure
        stated = recover(procedure.chart)
        before = None if isinstance(stated, Unstructured) else self._outline(stated)
        body = self.block(construct)
        if self.retouched or self._outline(body) != before:
            return replace(procedure, chart=chart_of(body))
        return procedure

    def _outline(self, block: Block) -> list[str]:
        out = TurtleWriter("", "", "", {})
        BlockTreeWriter(out, self._remember_step, self._remember_test).node(block)
        return out.derived

    def _remember_step(self, step: Step) -> str:
        self.steps.setdefault(step.id, {}).setdefault(type(step), step)
        return step.id

    def _remember_test(self, test: Condition) -> str:
        text = condition_text(test)
        self.expressions.known.setdefault(text, test)
        return text

    def _step(self, node: Node | None) -> Block | None:
        """What a node stands for. It repeats only if a loop around it still says so."""
        step_id = self.ids.get(self.graph.text(node, "ppl:standsFor"))
        if step_id is None:
            return None
        step = self.procedure.chart[step_id]
        if isinstance(step, Task | Scope):
            return replace(step, repeat=None) if step.repeat else step
        return series(self.steps[step_id].values()) if step_id in self.steps else step

    def read(self, node: Node, kind: str) -> Block:
        step = self._step(node)
        match kind, self.graph.text(node, "ppl:standIn"), step:
            case "Perform", _, Task():
                return self._task(node, step)
            case "Perform", stand_in, _ if stand_in and step is not None:
                self.graph.all(node, "process")
                return step
            case "Sequence", "scope", Scope():
                return Nested(step, series(list(map(self.block, self.components(node)))))
            case "Sequence", "try", _:
                return self._try(node)
            case ("Split-Join", "inclusive" as mode, _) | ("Choice", "deferred" as mode, _):
                branches = tuple(map(self.branch, self.components(node)))
                return Choice(self.gateway(node, Mode(mode)), branches, ranked=False)
            case _:
                block = super().read(node, kind)
                arcs = self.procedure.chart.outgoing[step.id] if isinstance(step, Gateway) else ()
                if arcs and isinstance(block, Choice):
                    return replace(block, ranked=any(arc.rank is not None for arc in arcs))
                return block

    def gateway(self, node: Node, mode: Mode = Mode.EXCLUSIVE) -> Gateway:
        iri = iri_of(node).replace(f"{SUFFIX}-while", SUFFIX)
        step = self._step(ox.NamedNode(iri)) if iri else None
        if isinstance(step, Gateway):
            return step if step.mode is mode else replace(step, mode=mode)
        return Gateway(mode=mode) if SUFFIX in iri else super().gateway(node, mode)

    def branch(self, node: Node) -> Branch:
        if _PART.search(iri_of(node)) and self.kind(node) == "If-Then-Else":
            rest = self.graph.one(node, "else")
            if rest is None or self._is_no_branch(rest):
                return self.tested(node)
        return super().branch(node)

    def continues(self, node: Node) -> bool:
        return super().continues(node) and not _BLOCK.search(iri_of(node))

    def default(self, node: Node | None) -> list[Branch]:
        return [] if self._is_no_branch(node) else super().default(node)

    def _is_no_branch(self, node: Node | None) -> bool:
        return self.graph.text(node, "process") == f"{OWN}no-branch"

    def loop(self, node: Node, body: Block, before: Block) -> Block:
        loop = super().loop(node, body, before)
        inner = series([before, body])
        step = inner.scope if isinstance(inner, Nested) else inner
        head = self.ids.get(self.graph.text(node, "ppl:standsFor"))
        if not (isinstance(step, Task | Scope) and isinstance(loop, Loop) and step.id == head):
            return loop
        stated = self.procedure.chart[head]
        if not isinstance(stated, Task | Scope) or stated.repeat is None:
            return loop
        step = replace(step, repeat=replace(stated.repeat, condition=loop.condition))
        return (
            Nested(step, inner.body)
            if isinstance(step, Scope) and isinstance(inner, Nested)
            else step
        )

    def perform(self, node: Node | None, process: Node) -> Task:
        """A Perform that was added, or pointed elsewhere, may perform a process of ours."""
        task = super().perform(node, process)
        if (like := self.originals.actions.get(iri_of(process))) is None:
            return task
        bindings = sorted(
            self.graph.all(node, "hasDataFrom"), key=lambda b: self._place(b, "toParam")
        )
        arguments = tuple(Argument(self._value(each), direction=Direction.IN) for each in bindings)
        return replace(
            task,
            label=like.label,
            kind=like.kind,
            event_type=like.event_type,
            goal=like.goal,
            callee=like.callee,
            arguments=arguments,
        )

    def _task(self, node: Node, task: Task) -> Task:
        process = self.graph.required(node, "process")
        if iri_of(process) != self.originals.performed(self.procedure, task):
            self.retouched = True
            return self.perform(node, process)
        arguments = list(task.arguments)
        unbound = {n for n, each in enumerate(arguments) if each.direction is not Direction.OUT}
        for binding in self.graph.all(node, "hasDataFrom"):
            place, value = self._place(binding, "toParam"), self._value(binding)
            unbound.discard(place)
            if not 0 <= place < len(task.arguments):
                arguments.append(Argument(value, self.variables.target(binding), Direction.IN))
            elif not _same(value, arguments[place].value):
                arguments[place] = replace(arguments[place], value=value)
        for place in sorted(unbound):
            if not self._is_produced(task, arguments[place].value):
                self.remarks.append(
                    f"{task} has lost the binding of its argument {place}, which stays"
                )
        if tuple(arguments) == task.arguments:
            return task
        self.retouched = True
        return replace(task, arguments=tuple(arguments))

    def _is_produced(self, task: Task, value: Term) -> bool:
        return isinstance(value, Variable) and value.name in self._flow[task.id].produces

    @cached_property
    def _flow(self) -> Mapping[str, StepData]:
        return data_flow(self.procedure, flow_graph(self.procedure.chart))

    def _place(self, node: Node | None, name: str) -> int:
        formal = _FORMAL.search(self.graph.text(node, name))
        return int(formal[1]) if formal else -1

    def _value(self, binding: Node) -> Term:
        source = self.graph.one(binding, "valueSource")
        producer = self._step(self.graph.one(source, "fromProcess"))
        place = self._place(source, "theVar")
        if isinstance(producer, Task) and 0 <= place < len(producer.arguments):
            return producer.arguments[place].value
        return self.variables.value(binding)

    def _try(self, node: Node) -> Block:
        members = self.components(node)
        guard = self.block(members[0]) if len(members) == 2 else None
        outcomes = (
            [items_of(self.block(each)) for each in self.components(members[-1])] if guard else []
        )
        catches = [
            Catch(items[0], series(items[1:]))
            for items in outcomes
            if items and isinstance(items[0], Handler)
        ]
        others = [items for items in outcomes if not items or not isinstance(items[0], Handler)]
        if not isinstance(guard, Task | Nested) or len(others) != 1:
            shape = "one step and a Choice, in which all components but one begin with a handler"
            raise InputError.at(
                f"{self.graph.title(node)} stands in for a try, so it needs {shape}"
            )
        return Try(guard, series(others[0]), tuple(catches))


def _same(read: Term, stated: Term) -> bool:
    """Terms that are neither constants nor variables are written as text."""
    if isinstance(read, Verbatim) and not isinstance(stated, Variable):
        return read.text.split() == term_text(stated).split() or not term_text(stated).strip()
    return read == stated or term_text(read) == term_text(stated)
