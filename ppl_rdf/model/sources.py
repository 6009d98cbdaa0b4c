"""Procedures, and everything else that one source file holds."""

from __future__ import annotations

import re
from dataclasses import field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf._util.frozen import replace, value
from ppl_rdf.model.bindings import Binding
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import Atom, Condition
from ppl_rdf.model.diagnostics import NOWHERE, Diagnostic, Position
from ppl_rdf.model.diagrams import Diagram
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import Annotation, CueKind, ProcedureRef, Step
from ppl_rdf.model.terms import Argument, Parameter, Term

if TYPE_CHECKING:
    from ppl_rdf.model.decisions import Decision, DecisionCall


@value()
class Cue:
    """The event that a procedure is a way of responding to."""

    kind: CueKind
    event_type: Name
    arguments: tuple[Argument, ...] = ()


class ProcessEngine(StrEnum):
    """The engine that a process is made for. With none, the standard of its language applies."""

    NONE = ""
    CAMUNDA_7 = "camunda7"
    CAMUNDA_8 = "camunda8"
    FLOWABLE = "flowable"  # and Activiti
    JBPM = "jbpm"
    SPIFF = "spiffworkflow"


@value(kw_only=True)
class Procedure:
    """A flow chart with a name. One with no cue is called by reference, or not at all."""

    source: str  # the path of its source
    id: str  # unique in that source: the source's id, else its name
    name: str
    kind: str = ""  # the source's word for it: "defprocedure", "process", "method"
    source_id: str = ""
    cue: Cue | None = None
    precondition: Condition | None = None
    parameters: tuple[Parameter, ...] = ()  # every variable that it mentions
    chart: Chart = field(default_factory=Chart)
    pool: Name | None = None
    bindings: tuple[Binding, ...] = ()  # of its own listeners, sorted
    engine: ProcessEngine = ProcessEngine.NONE
    executable: bool = False  # its source says that an engine is to run it
    comment: str = ""
    annotations: tuple[Annotation, ...] = ()
    iri: str = ""
    position: Position = field(default=NOWHERE, compare=False)

    @property
    def ref(self) -> ProcedureRef:
        return ProcedureRef(self.source, self.id)

    @property
    def orders_flows(self) -> bool:
        """Whether a choice takes the first of its arcs that is true, and must have one (BPMN)."""
        return self.kind in ("process", "choreography")

    @property
    def binds_once(self) -> bool:
        """Whether a variable keeps its value once it is bound, so that no task can change it."""
        return self.kind in ("defprocedure", "method", "htn")

    def agents(self, step: Step) -> tuple[Name, ...]:
        """Who does a step: its performers and its lane, else the pool. Empty if unknown."""
        named = (*step.performers, step.lane) if step.lane else step.performers
        return tuple(dict.fromkeys(named)) or ((self.pool,) if self.pool else ())


class DeclarationKind(StrEnum):
    """What sort of thing a declaration names."""

    ACTION = "action"
    PREDICATE = "predicate"
    FUNCTION = "function"
    CONSTANT = "constant"
    OBJECT_TYPE = "object type"
    AGENT = "agent"
    OTHER = "other"  # all in its annotations, as for `defadvice`


@value(kw_only=True)
class Declaration:
    """What a source says about a name.

    `parents` are a type's supertypes, a constant's types, or what an agent is part of.
    """

    declares: DeclarationKind
    name: Name
    kind: str = ""  # the source's word for it: "defaction", "task", "lane"
    parameters: tuple[Parameter, ...] = ()
    parents: tuple[Name, ...] = ()
    precondition: Condition | None = None
    effect: Condition | None = None
    comment: str = ""
    annotations: tuple[Annotation, ...] = ()
    position: Position = field(default=NOWHERE, compare=False)

    @property
    def compound(self) -> bool:
        """Whether this is an action that only a procedure can do, so that with none it fails."""
        return self.declares is DeclarationKind.ACTION and self.kind == "task"

    @property
    def primitive(self) -> bool:
        """Whether this is an action of a planning domain, done by its effect alone."""
        return self.kind == "action"

    @property
    def key_modes(self) -> str:
        """For a predicate whose `+` arguments determine its `-` ones, a sign for each. Else ""."""
        modes = re.match(r'\(determined\s+"([-+]+)"', self._implementation)
        return modes[1] if modes else ""

    @property
    def external(self) -> bool:
        """Whether only code outside the model defines the name. That code is never run."""
        return self._implementation not in ("", "(dynamic)") and not self.key_modes

    @property
    def _implementation(self) -> str:
        return dict(self.annotations).get("imp", "")


def formal_at(declaration: Declaration | None, index: int) -> Parameter | None:
    """The declared parameter that takes the argument at this place, if there is one."""
    formals = declaration.parameters if declaration else ()
    if index < len(formals):
        return formals[index]
    return formals[-1] if formals and formals[-1].rest else None


class MessageEnd(NamedTuple):
    """A step of a procedure in the same source, or with no step the procedure as a whole."""

    procedure: str
    step: str = ""


@value()
class MessageFlow:
    """A message from one pool or step to another."""

    id: str  # unique in its source
    sender: MessageEnd
    receiver: MessageEnd
    label: str = ""
    position: Position = field(default=NOWHERE, compare=False)


@value(kw_only=True)
class PlanningProblem:
    """What a planning problem adds to the objects and facts of its source."""

    name: str
    domain: str
    goal: Condition | None = None
    metric: Term | None = None  # `(minimize (total-cost))`, as a compound
    # Where each of its sections begins, by keyword.
    positions: tuple[tuple[str, Position], ...] = field(default=(), compare=False)


@value(kw_only=True)
class Source:
    """One file, as read. `path` is below the root and names things; `file` is for messages.

    A source with no language holds nothing but `triples`.
    """

    path: str
    language: str
    package: str = ""  # the space of the names that it declares
    procedures: tuple[Procedure, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    facts: tuple[Atom, ...] = ()
    messages: tuple[MessageFlow, ...] = ()
    problem: PlanningProblem | None = None
    decisions: tuple[Decision, ...] = ()
    outlined_calls: tuple[DecisionCall, ...] = field(default=(), compare=False)  # of an outline
    comment: str = ""
    annotations: tuple[Annotation, ...] = ()  # imports and exports too
    base: str = ""  # set where a graph has fixed the base of its IRIs
    triples: str = ""  # N-Triples that the model has no place for, passed on as they are
    outdated: bool = False  # it is an export whose reader left out control flow without a mark
    diagram: Diagram | None = field(default=None, compare=False, repr=False)
    original: str = field(default="", compare=False, repr=False)  # its text, if values are kept
    file: str = field(default="", compare=False)
    # A BPMN file as it was read, for comparing versions. It holds values: no writer puts it out.
    data: bytes = field(default=b"", compare=False, repr=False)
    fingerprint: str = field(default="", compare=False)  # equal for copies of one file, if given
    diagnostics: tuple[Diagnostic, ...] = field(default=(), compare=False)

    @property
    def place(self) -> str:
        """The file whose lines its positions count. For an export that is the original's path."""
        is_export = self.base and not self.file.replace("\\", "/").endswith(self.path)
        return self.path if is_export or not self.file else self.file

    @property
    def decision_calls(self) -> tuple[DecisionCall, ...]:
        """How its tasks ask for decisions, which an outline remembers."""
        tasks = (task for procedure in self.procedures for task in procedure.chart.tasks)
        asked = (task.decision for task in tasks if task.decision)
        calls = (type(call)(call.name, call.form) for call in asked)
        return self.outlined_calls or tuple(dict.fromkeys(calls))

    def outline(self) -> Source:
        """The small part of this source that linking other sources needs."""
        heads = tuple(replace(procedure, chart=Chart()) for procedure in self.procedures)
        small = replace(
            self, data=b"", diagram=None, original="", outlined_calls=self.decision_calls
        )
        return replace(small, procedures=heads, facts=(), messages=(), triples="", diagnostics=())
