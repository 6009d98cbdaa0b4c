"""The steps of a flow chart.

`kind` and `annotations` keep the source's own words, which is how exports store them. What those
words mean for a run or a picture is given by the properties here, so nothing else compares them.
"""

from __future__ import annotations

from dataclasses import field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf._util.frozen import value
from ppl_rdf.model.bindings import Assignment, Binding, BindingKind, CallMappings, Usage, Withheld
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.diagnostics import NOWHERE, Position
from ppl_rdf.model.names import Name
from ppl_rdf.model.simplifications import Simplification
from ppl_rdf.model.terms import Argument, Direction, Term, term_variables

if TYPE_CHECKING:
    from ppl_rdf.model.decisions import DecisionCall

ANYONE = "${…}"
"""An assignee that is computed when the step runs, by more than a variable."""


class Annotation(NamedTuple):
    """Something that only the source's language gives a meaning, kept as text: `imp:`, say."""

    key: str
    text: str


class ProcedureRef(NamedTuple):
    """A procedure, by the path of its source and its id there."""

    source: str
    id: str


class CueKind(StrEnum):
    """What sets a procedure off: a task, a goal or a change of belief."""

    DO = "do"
    ACHIEVE = "achieve"
    NEW_FACT = "newfact"
    SYNCHRONOUS = "synchronous"


class TriggerKind(StrEnum):
    """What sort of thing an event catches or throws."""

    CONDITION = "condition"
    MESSAGE = "message"
    TIMER = "timer"
    SIGNAL = "signal"
    FAILURE = "failure"
    ESCALATION = "escalation"
    CANCEL = "cancel"
    COMPENSATION = "compensation"
    LINK = "link"


class Outcome(StrEnum):
    """How a path ends."""

    SUCCESS = "success"
    FAILURE = "failure"
    TERMINATE = "terminate"


class Operation(StrEnum):
    """What an update does to variables or beliefs."""

    SET = "set"  # arguments: the pattern, then the value
    CONTEXT = "context"  # arguments: the message to fail with
    CONCLUDE = "conclude"
    RETRACT = "retract"
    RETRACT_ALL = "retractall"


class Mode(StrEnum):
    """How a gateway splits or joins its branches."""

    EXCLUSIVE = "exclusive"
    PARALLEL = "parallel"
    INCLUSIVE = "inclusive"
    DEFERRED = "deferred"


class TaskType(StrEnum):
    """Who or what does a task. The values are the stored `ppl:kind`."""

    USER = "userTask"
    MANUAL = "manualTask"
    SERVICE = "serviceTask"
    SCRIPT = "scriptTask"
    BUSINESS_RULE = "businessRuleTask"
    SEND = "sendTask"
    RECEIVE = "receiveTask"


_TASK_TYPES = {each.value: each for each in TaskType}


class Repetition(StrEnum):
    """The kind of loop of a task or scope."""

    WHILE = "while"  # tests first, so there may be no round
    DO_WHILE = "do-while"  # tests after each round
    EACH = "each"  # a round for each item or solution, in turn; there may be none
    EACH_AT_ONCE = "each-at-once"


class WaitKind(StrEnum):
    """Why one actor waits for another."""

    AGREED = "wait"  # for a request of its own to be met
    FOR_REQUEST = "wait-for-request"  # for a request that it expects
    IMPLICIT = "wait-implicit"  # for a service that it never asked for


@value()
class Trigger:
    """What an event catches or throws.

    `name` is that of the message, signal, error or link, or a timer's expression. A handler
    with no name and no `pattern` catches everything of its kind.
    """

    kind: TriggerKind
    name: str = ""
    condition: Condition | None = None
    pattern: Term | None = None


@value()
class Repeat:
    """How a task or scope repeats, and the condition that keeps it going or gives its items."""

    repetition: Repetition
    condition: Condition | None = None


@value(kw_only=True)
class _Step:
    """What all steps have. Equality ignores positions."""

    id: str = ""  # unique in the procedure; `build_chart` gives one to a step that has none
    label: str = ""
    kind: str = ""  # the source's word for it: "do", "userTask", "select"
    source_id: str = ""
    scope: str = ""  # the id of the scope that holds it, or "" at the top
    arguments: tuple[Argument, ...] = ()
    fresh: tuple[str, ...] = ()  # variables that are local to this loop or update
    lane: Name | None = None
    performers: tuple[Name, ...] = ()
    comment: str = ""
    simplifications: tuple[Simplification, ...] = ()  # what its source says and it does not hold
    wait_kind: WaitKind | None = None  # only if the source declares it of this very step
    bindings: tuple[Binding, ...] = ()  # sorted; with those of the flows that leave it
    mappings: CallMappings | None = None  # of a call, where an engine says how variables pass
    assignments: tuple[Assignment, ...] = ()  # sorted; a call's sources are its callee's
    has_listener: bool = False  # code runs beside its own work, or on a flow that leaves it
    writes_listed: bool = False  # its engine lets it write nothing but `writes`
    withheld: tuple[Withheld, ...] = field(default=(), compare=False, repr=False)
    annotations: tuple[Annotation, ...] = ()
    iri: str = ""
    position: Position = field(default=NOWHERE, compare=False)

    def __str__(self) -> str:
        return self.label or self.id

    @property
    def reads(self) -> frozenset[str]:
        """The variables that the source says it reads: `order`, for `order.total`."""
        return self._variables(Usage.READS, Direction.IN)

    @property
    def writes(self) -> frozenset[str]:
        """The variables that the source says it writes. It may write others."""
        return self._variables(Usage.WRITES, Direction.OUT)

    def _variables(self, usage: Usage, direction: Direction) -> frozenset[str]:
        bound = (
            b.name for b in self.bindings if (b.kind, b.usage) == (BindingKind.VARIABLE, usage)
        )
        passed = (each.value for each in self.arguments if each.direction is direction)
        return frozenset(bound).union(*map(term_variables, passed))

    @property
    def task_type(self) -> TaskType | None:
        """Who or what does the step, if the source says."""
        return _TASK_TYPES.get(self.kind)

    @property
    def message_names(self) -> list[str]:
        """The messages that the step sends or receives other than by a trigger."""
        return [note.text for note in self.annotations if note.key == "message"]

    @property
    def assignee(self) -> str:
        """The expression that says who does the step, if one does: `${initiator}`, or `ANYONE`."""
        return dict(self.annotations).get("assignee", "")

    @property
    def assignee_variable(self) -> str:
        """The variable that holds who does the step, if its assignee is no more than that."""
        return "" if self.assignee == ANYONE else self.assignee[2:-1]

    @property
    def contiguous(self) -> bool:
        """Whether no other procedure gets a turn while the loops in this step go round."""
        return self.kind == "contiguous"

    @property
    def collects(self) -> bool:
        """Whether the arguments are pairs: a value of each round, and a pattern for their list."""
        return self.kind == "forin"

    @property
    def has_maximum(self) -> bool:
        """Whether a loop can stop while its condition is still true, after so many rounds."""
        return "loopMaximum" in dict(self.annotations)

    @property
    def max_rounds(self) -> float | None:
        """The most rounds that a repeating step has, if the source gives a number."""
        most = dict(self.annotations).get("loopMaximum", "")
        return float(most) if most.isdecimal() else None

    @property
    def fixed_rounds(self) -> float | None:
        """The number of rounds, if the source gives one and nothing can end them sooner."""
        return None if self.completes_early else self.cardinality

    @property
    def cardinality(self) -> float | None:
        """The number of instances of a multi-instance step, if the source gives a number."""
        stated = self._note("loopCardinality").strip("$#{}= ")
        return float(stated) if stated.isdecimal() else None

    @property
    def completes_early(self) -> bool:
        """Whether a completion condition can end a multi-instance step before its last round."""
        return bool(self._note("loopCompletion"))

    @property
    def ad_hoc(self) -> bool:
        """Whether the steps in this scope are done in any order, any number of times."""
        return self.kind == "adHocSubProcess"

    @property
    def is_transaction(self) -> bool:
        """Whether this is a sub-process that can be cancelled."""
        return self.kind == "transaction"

    @property
    def is_complex(self) -> bool:
        """Whether this is a gateway that has a rule of its own."""
        return self.kind == "complexGateway"

    @property
    def awaits_all(self) -> bool:
        """Whether an event, or a deferred choice, is said to need all its triggers."""
        return bool(self._note("parallelMultiple")) or self._note("eventGatewayType") == "Parallel"

    @property
    def one_at_a_time(self) -> bool:
        """Whether the steps of an ad-hoc scope never overlap."""
        return self._note("ordering") == "Sequential"

    @property
    def cancels_remaining(self) -> bool:
        """Whether an ad-hoc scope can end while steps in it are under way."""
        return self.has_completion and self._note("cancelRemainingInstances") != "false"

    @property
    def has_completion(self) -> bool:
        """Whether an ad-hoc scope has a condition that can end it after any of its steps."""
        return bool(self._note("completionCondition"))

    @property
    def skip_condition(self) -> str:
        """The expression on which an engine passes the step by, if there is one."""
        return self._note("skipExpression")

    @property
    def terminates_all(self) -> bool:
        """Whether a terminate end stops its whole procedure, and not just its scope."""
        return bool(self._note("terminateAll"))

    @property
    def awaits_compensation(self) -> bool:
        """Whether an event that throws compensation goes on only once that is done."""
        return self._note("waitForCompletion") != "false"

    @property
    def catches_any_code(self) -> bool:
        """Whether a handler names an error or escalation that has no code, and so catches all."""
        return bool(self._note("anyCode"))

    @property
    def instantiating(self) -> bool:
        """Whether the source says that this task or gateway can begin its procedure."""
        return bool(self._note("instantiate"))

    def is_cycle(self, expression: str) -> bool:
        """Whether the step's timer with this expression comes again and again."""
        return self._note("timer") == "timeCycle" if self._note("timer") else expression[:1] == "R"

    def _note(self, key: str) -> str:
        return dict(self.annotations).get(key, "") if self.annotations else ""


@value(kw_only=True)
class Task(_Step):
    """Work to do. It calls `callee`, or with a `goal` the procedures cued by its event type."""

    event_type: Name
    goal: CueKind | None = None
    called_element: str = ""  # the call as written; linking finds the callee
    callee: ProcedureRef | None = None
    other_callees: tuple[ProcedureRef, ...] = ()  # those that share its id, and may run instead
    decision: DecisionCall | None = None
    repeat: Repeat | None = None
    compensates: bool = False

    @property
    def candidates(self) -> tuple[ProcedureRef, ...]:
        """The procedures that the task names, of which it runs one."""
        return (self.callee, *self.other_callees) if self.callee else ()

    @property
    def is_call(self) -> bool:
        """Whether the source makes the task a call, even one that names nothing."""
        return bool(self.callee or self.called_element) or self.kind == "callActivity"

    @property
    def misses_callee(self) -> bool:
        """Whether the task names a procedure that has not been found."""
        is_open = bool(self.called_element) and self.callee is None
        return is_open and all(note.key != "globalTask" for note in self.annotations)

    @property
    def collapsed(self) -> bool:
        """Whether the task is a subprocess whose steps the source does not give."""
        return self.kind == "subProcess"


@value(kw_only=True)
class Update(_Step):
    """A change to variables or beliefs. `set` and `context` can fail."""

    operation: Operation
    condition: Condition | None = None

    @property
    def overwrites(self) -> bool:
        """Whether a `set` replaces the values of its variables. Otherwise it must match them."""
        return self.kind in ("Set", "Produce")


@value(kw_only=True)
class Start(_Step):
    """A start event: where a procedure or scope begins, and on what triggers."""

    triggers: tuple[Trigger, ...] = ()
    interrupting: bool = True  # matters only in a triggered scope


@value(kw_only=True)
class End(_Step):
    """The end of a path. It throws its triggers; a failure's reason is its argument."""

    outcome: Outcome = Outcome.SUCCESS
    triggers: tuple[Trigger, ...] = ()

    @property
    def out_of_alternatives(self) -> bool:
        """Whether this is where a choice fails when none of its alternatives applies."""
        return self.kind in ("select", "or", "try")


@value(kw_only=True)
class Wait(_Step):
    """A catching event, which waits for any one of its triggers."""

    triggers: tuple[Trigger, ...] = ()


@value(kw_only=True)
class Send(_Step):
    """A throwing event, which throws its triggers and goes on. With none it is a milestone."""

    triggers: tuple[Trigger, ...] = ()


@value(kw_only=True)
class Handler(_Step):
    """A boundary event. Catches a trigger while its host, a task or scope beside it, is active."""

    host: str = ""
    triggers: tuple[Trigger, ...] = ()
    interrupting: bool = True


@value(kw_only=True)
class Gateway(_Step):
    """The paper's null task. It joins the arcs that come in and splits among those that leave."""

    mode: Mode = Mode.EXCLUSIVE

    @property
    def takes_first(self) -> bool:
        """Whether this is a free choice of which the source's own engine runs the first branch."""
        return self.kind == "or" or bool(self._note("takesFirst"))

    @property
    def tests_loop(self) -> bool:
        """Whether this is the test of a while loop, whose rounds each have variables anew."""
        return bool(self.fresh) or self.kind == "while"


@value(kw_only=True)
class Scope(_Step):
    """A nested chart. A `triggered` one has no arcs: its starts are handlers on its parent."""

    repeat: Repeat | None = None
    triggered: bool = False
    compensates: bool = False


@value(kw_only=True)
class OpaqueStep(_Step):
    """A construct that the reader does not know, kept as text."""

    text: str


Event = Start | End | Wait | Send | Handler
Step = Task | Update | Event | Gateway | Scope | OpaqueStep


def written(step: Step) -> bool:
    """Whether a step is in the source, and not just there to hold the chart together."""
    return bool(step.kind or step.label) or not isinstance(step, Gateway | Start | End)
