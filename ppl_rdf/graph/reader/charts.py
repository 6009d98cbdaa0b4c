"""Steps and arcs from their facts."""

from collections.abc import Callable, Mapping
from typing import Any

from ppl_rdf.graph.reader.bindings import read_step_bindings
from ppl_rdf.graph.reader.decisions import read_decision_call
from ppl_rdf.graph.reader.descriptions import (
    COMMENT,
    NodeDescription,
    in_order,
    iri_of,
    local_name,
    minted_id,
    shown,
)
from ppl_rdf.graph.reader.formulas import FormulaReader, read_annotations
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.writer.stated import STEP_CLASSES
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import MAX_NESTING
from ppl_rdf.model.iris import Namespace
from ppl_rdf.model.names import unused
from ppl_rdf.model.simplifications import Bias, Simplification
from ppl_rdf.model.steps import (
    CueKind,
    End,
    Gateway,
    Handler,
    Mode,
    OpaqueStep,
    Operation,
    Outcome,
    ProcedureRef,
    Repeat,
    Repetition,
    Scope,
    Send,
    Start,
    Step,
    Task,
    Trigger,
    TriggerKind,
    Update,
    Wait,
    WaitKind,
)
from ppl_rdf.model.terms import term_variables

STEP_KINDS = frozenset(STEP_CLASSES.values())

# The procedure that a node stands for, which may be in another source.
Callees = Callable[[Node], ProcedureRef]


def assign_ids(
    nodes: list[NodeDescription], prefix: str, fallback: str
) -> dict[Node, tuple[str, str]]:
    """For each node an id of its own, and its IRI unless that is minted from the id."""
    minted = {about.node: minted_id(iri_of(about.node), prefix) for about in nodes}
    taken = set(minted.values())
    found = {}
    for about in nodes:
        if name := minted[about.node]:
            found[about.node] = (name, "")
        else:
            taken.add(name := unused(local_name(about.node) or about.label or fallback, taken))
            found[about.node] = (name, iri_of(about.node))
    return found


class ChartReader:
    """Reads the steps that are `ppl:inProcedure` one procedure, and the arcs that leave them."""

    def __init__(
        self, formulas: FormulaReader, procedure: Node, prefix: str, callees: Callees
    ) -> None:
        self.formulas, self._prefix, self._callees = formulas, prefix, callees
        graph = formulas.graph
        self.step_nodes = in_order(graph.having("inProcedure", procedure))
        self.arc_nodes = in_order(
            [arc for step in self.step_nodes for arc in graph.having("from", step.node)]
        )
        self.ids = assign_ids(self.step_nodes, prefix, "step")

    def steps(self) -> tuple[Step, ...]:
        steps = tuple(map(self._step, self.step_nodes))
        _check_nesting(dict(zip(self.ids, steps, strict=True)))
        return steps

    def arcs(self, steps: tuple[Step, ...]) -> tuple[Arc, ...]:
        scopes = {step.id: step.scope for step in steps}
        arcs = tuple(map(self._arc, self.arc_nodes))
        for about, arc in zip(self.arc_nodes, arcs, strict=True):
            if scopes[arc.source] != scopes[arc.target]:
                raise about.fault("leaves its scope. Lead it to or from the scope itself")
        return arcs

    def id_of(self, about: NodeDescription, node: Node, kinds: tuple[str, ...] = ()) -> str:
        """The id of a step that `about` refers to, which must be of one of any `kinds`."""
        if node not in self.ids:
            raise about.fault(f"refers to {shown(node)}, which is no step of its procedure")
        if kinds and not any(kind in kinds for kind in self.formulas.graph[node].classes):
            raise about.fault(f"refers to {shown(node)}, which is no ppl:{' or ppl:'.join(kinds)}")
        return self.ids[node][0]

    def _step(self, about: NodeDescription) -> Step:
        formulas, names = self.formulas, self.formulas.names
        kinds = STEP_KINDS.intersection(about.classes)
        if len(kinds) != 1:
            raise about.fault(f"must be just one of ppl:{', ppl:'.join(STEP_CLASSES.values())}")
        about.one("inProcedure")
        step_id, iri = self.ids[about.node]
        scope = about.optional("inScope")
        common: dict[str, Any] = {
            "id": step_id,
            "iri": iri,
            "label": about.label,
            "comment": about.wording(COMMENT),
            "kind": about.text("kind"),
            "source_id": about.text("sourceId"),
            "scope": "" if scope is None else self.id_of(about, scope, ("Scope",)),
            "arguments": formulas.arguments(about),
            "lane": names.optional(Namespace.AGENT, about.optional("lane")),
            "simplifications": _simplifications(about),
            "wait_kind": about.choice("declaredWait", WaitKind),
            "annotations": read_annotations(formulas.graph, about),
            "position": about.position(),
            **read_step_bindings(formulas, about),
        }
        if bound := about.all("binds"):
            common["fresh"] = tuple(v for n in bound for v in term_variables(formulas.term(n)))
        if performers := about.all("performer"):
            agents = (names.name(Namespace.AGENT, node) for node in performers)
            common["performers"] = tuple(sorted(agents, key=lambda agent: agent.key))
        return self._particular(about, min(kinds), common)

    def _particular(self, about: NodeDescription, kind: str, common: dict[str, Any]) -> Step:
        match kind:
            case "Task":
                callee = about.optional("callee")
                return Task(
                    event_type=self.formulas.names.name(
                        Namespace.EVENT_TYPE, about.one("eventType")
                    ),
                    goal=about.choice("cueKind", CueKind),
                    called_element=about.text("calledElement"),
                    callee=None if callee is None else self._callees(callee),
                    other_callees=tuple(sorted(map(self._callees, about.all("otherCallee")))),
                    decision=read_decision_call(about),
                    repeat=self._repeat(about),
                    compensates=about.flag("compensates"),
                    **common,
                )
            case "Gateway":
                return Gateway(mode=about.required("mode", Mode), **common)
            case "Update":
                operation = about.required("operation", Operation)
                condition = self.formulas.attached(about, "condition")
                return Update(operation=operation, condition=condition, **common)
            case "Scope":
                triggered, compensates = about.flag("triggered"), about.flag("compensates")
                repeat = self._repeat(about)
                return Scope(repeat=repeat, triggered=triggered, compensates=compensates, **common)
            case "OpaqueStep":
                return OpaqueStep(text=about.text("text"), **common)
        triggers = self.formulas.graph.in_order(about.all("trigger"))
        if len(triggers) > 1:  # the first of them is written with no index
            triggers.sort(key=lambda trigger: trigger.index or 0)
        return self._event(about, kind, common | {"triggers": tuple(map(self._trigger, triggers))})

    def _event(self, about: NodeDescription, kind: str, common: dict[str, Any]) -> Step:
        match kind:
            case "Start":
                return Start(interrupting=about.flag("interrupting", default=True), **common)
            case "End":
                return End(outcome=about.required("outcome", Outcome), **common)
            case "Handler":
                host = self.id_of(about, about.one("host"), ("Task", "Scope"))
                interrupting = about.flag("interrupting", default=True)
                return Handler(host=host, interrupting=interrupting, **common)
            case _:
                return Wait(**common) if kind == "Wait" else Send(**common)

    def _repeat(self, about: NodeDescription) -> Repeat | None:
        repetition = about.choice("repetition", Repetition)
        if repetition is None:
            return None
        return Repeat(repetition, self.formulas.attached(about, "condition"))

    def _trigger(self, about: NodeDescription) -> Trigger:
        pattern = about.optional("pattern")
        return Trigger(
            about.required("triggerKind", TriggerKind),
            about.text("text"),
            self.formulas.attached(about, "condition"),
            None if pattern is None else self.formulas.term(pattern),
        )

    def _arc(self, about: NodeDescription) -> Arc:
        iri, prefix = iri_of(about.node), f"{self._prefix}arc:"
        return Arc(
            self.id_of(about, about.one("from")),
            self.id_of(about, about.one("to")),
            self.formulas.attached(about, "condition"),
            about.integer("rank"),
            about.flag("otherwise"),
            minted_id(iri, prefix),
            about.label,
            about.text("kind"),
            "" if iri.startswith(prefix) else iri,
            about.position(),
        )


def _check_nesting(steps: Mapping[Node, Step]) -> None:
    scopes = {step.id: step.scope for step in steps.values()}
    for node, step in steps.items():
        if isinstance(step, Handler) and scopes[step.host] != step.scope:
            raise InputError.at(f"{shown(node)} must have the same ppl:inScope as its host")
        around, depth = step.scope, 0
        while around:
            around, depth = scopes[around], depth + 1
            if depth > 4 * MAX_NESTING:
                raise InputError.at(f"{shown(node)} is in scopes that hold each other, or too many")


def _simplifications(about: NodeDescription) -> tuple[Simplification, ...]:
    """A step's marks. One whose direction is not given, as in older exports, may go both ways."""
    if not (reasons := about.texts("approximation")):
        return ()
    biases = dict.fromkeys(about.texts("onlyAddsRuns"), Bias.ADDS)
    biases |= dict.fromkeys(about.texts("onlyRemovesRuns"), Bias.REMOVES)
    return tuple(Simplification(reason, biases.get(reason, Bias.BOTH)) for reason in reasons)
