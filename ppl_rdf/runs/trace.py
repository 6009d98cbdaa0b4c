"""What happened in one run, as plain values. An occurrence is referred to by its number."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.steps import ProcedureRef, TriggerKind
from ppl_rdf.model.terms import Argument, Term


class Status(StrEnum):
    """How far a run or an occurrence has come."""

    ACTIVE = "active"  # begun and not over; of a run, that it could go on at once
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"  # an occurrence that something else cut short
    SKIPPED = "skipped"  # a repeating task that had no round
    WAITING = "waiting"  # a run that needs something from outside
    STUCK = "stuck"  # a run that nothing can move
    DEPARTED = "departed"  # a logged case that does not fit the model
    UNKNOWN = "unknown"  # a logged case whose search ran out of budget


class Binding(NamedTuple):
    """The value of a variable, and where it came from."""

    variable: str
    value: Term
    by: int | None = None  # the occurrence that bound it; None if it was given


class ConditionResult(NamedTuple):
    """A condition that was tested. `holds` is None where the run could not tell."""

    condition: str
    holds: bool | None
    saw: tuple[Binding, ...] = ()  # its variables that had values
    target: str = ""  # for the test of an arc, the step that the arc leads to
    remark: str = ""  # why the run could not tell


class PassedOver(NamedTuple):
    """A procedure that was cued and not used. `test` is its precondition, if that was tested."""

    procedure: ProcedureRef
    reason: str
    test: ConditionResult | None = None


class Occurrence(NamedTuple):
    """One performance of a step or, where `step` is "", of a whole procedure.

    The parent of a step's occurrence is that of its procedure. The parent of a procedure's is
    the task that called it; an intention has none.
    """

    number: int
    procedure: ProcedureRef
    step: str = ""
    parent: int | None = None
    status: Status = Status.ACTIVE
    took: tuple[str, ...] = ()  # the steps that it passed tokens to along arcs, sorted
    tests: tuple[ConditionResult, ...] = ()
    arguments: tuple[Argument, ...] = ()  # with their values
    bindings: tuple[Binding, ...] = ()  # those that it made
    passed_over: tuple[PassedOver, ...] = ()
    chosen: bool = False  # its branch was chosen from outside, and not settled by tests
    reason: Term | None = None  # why it failed
    error: str = ""  # the name of that failure, if it has one
    cause: int | None = None  # what concluded the fact that started this intention
    event: int | None = None  # which event of a logged case it is, from 1
    time: str = ""  # when a log says that it ended, as an xsd:dateTime
    agent: str = ""  # who a log says did it


class WaitReason(StrEnum):
    """What a step can wait for."""

    CONDITION = "condition"
    EVENT = "event"  # a message, timer or signal
    CHOICE = "choice"
    RESULT = "result"  # of a primitive action
    VALUE = "value"  # of something that cannot be evaluated
    PRECONDITION = "precondition"  # of an action, which fails once nothing else can move


class Waiting(NamedTuple):
    """A step that holds a token and cannot go on, or a handler that could still fire."""

    procedure: ProcedureRef
    step: str
    parent: int  # the occurrence of its procedure
    need: WaitReason
    what: str
    tests: tuple[ConditionResult, ...] = ()
    options: tuple[str, ...] = ()  # what a choice can be


class Message(NamedTuple):
    """A message, signal, timer or escalation. One with no `step` fits any step of its name."""

    name: str
    kind: TriggerKind = TriggerKind.MESSAGE
    sender: int | None = None
    procedure: ProcedureRef | None = None  # the receiver's
    step: str = ""


class Instruction(NamedTuple):
    """An order that, from now on, a step's argument in this role has this value."""

    procedure: ProcedureRef
    step: str
    role: str
    value: Term


class Token(NamedTuple):
    """A token, by its step and its stage there.

    `stage` is "before", "active", "armed", "heard", "due", "between", "round" or "arc N".
    """

    step: str
    stage: str


class Work(NamedTuple):
    """A task or scope that has begun, and the token that stands for it."""

    occurrence: int
    token: Token


class Round(NamedTuple):
    """A round of a loop, with the bindings that it begins with."""

    bindings: tuple[Binding, ...] = ()


class LoopState(NamedTuple):
    """A repeating step that has begun. `occurrence` is its latest."""

    occurrence: int
    done: int = 0  # how many rounds have begun
    rounds: tuple[Round, ...] = ()  # all of them, if it has one for each solution
    collected: tuple[Term, ...] = ()  # for each round, a list of the values that it gave


class Activation(NamedTuple):
    """A procedure that has begun and is not over: all that it takes to go on with it."""

    occurrence: int
    outline: str  # a digest of the chart's steps and arcs
    tokens: tuple[Token, ...] = ()
    variables: tuple[Binding, ...] = ()  # a later one hides an earlier one of its name
    work: tuple[Work, ...] = ()
    loops: tuple[LoopState, ...] = ()


class Departure(NamedTuple):
    """The first point at which a logged case is no run of the model."""

    event: int  # from 1; one past the last if the case ends too soon
    activity: str  # "" if the case ends too soon
    expected: tuple[str, ...] = ()  # the labels of the tasks that could have come there
    could_end: bool = False


class Service(NamedTuple):
    """What an actor took on for another, whose request or implicit wait is `step`."""

    asker: str
    service: Term
    procedure: ProcedureRef
    step: str
    occurrence: int  # the intention that carried it out
    during: int | None = None  # the wait, or the end of its own plan, at which that began
    expected: bool = False  # it began at a wait for this very request


class Trace(NamedTuple):
    """A run so far, or a logged case. `occurrences[n].number` is `n`, in order of beginning."""

    name: str
    status: Status
    occurrences: tuple[Occurrence, ...] = ()
    waiting: tuple[Waiting, ...] = ()
    activations: tuple[Activation, ...] = ()
    beliefs: tuple[Atom, ...] = ()
    sent: tuple[Message, ...] = ()
    inbox: tuple[Message, ...] = ()
    instructions: tuple[Instruction, ...] = ()
    departure: Departure | None = None
    logged: bool = False  # a case of a log, and not an execution
    actor: str = ""  # whose run it is, where several ran together
    services: tuple[Service, ...] = ()

    def of(self, procedure: ProcedureRef, step: str = "") -> Sequence[Occurrence]:
        """The occurrences of a step, or of the procedure itself."""
        return [o for o in self.occurrences if o.step == step and o.procedure == procedure]

    def above(self, occurrence: Occurrence) -> Iterator[Occurrence]:
        """Its parent, that one's parent, and so on up to the intention."""
        while occurrence.parent is not None:
            occurrence = self.occurrences[occurrence.parent]
            yield occurrence

    def steps(self, procedure: ProcedureRef) -> Sequence[str]:
        """The ids of a procedure's steps in the order that they occurred."""
        own = (o for o in self.occurrences if o.step and o.procedure == procedure)
        return [o.step for o in own if o.status is not Status.SKIPPED]

    def counts(self, procedure: ProcedureRef) -> Counter[tuple[str, str]]:
        """How often each arc of a procedure was taken, by the ids of its two ends."""
        own = (o for o in self.occurrences if o.procedure == procedure)
        return Counter((o.step, target) for o in own for target in o.took)
