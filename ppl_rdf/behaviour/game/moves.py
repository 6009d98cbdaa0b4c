"""The pieces of the token game: places, states, moves, and what a game is told of the world."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Protocol

from ppl_rdf.model.charts import Arc
from ppl_rdf.model.conditions import Condition, truth
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Handler, Start, Step, Task

State = tuple[int, ...]
"""The numbers of the places that hold a token, in order, each as often as it has tokens."""

NO_PLACES: frozenset[int] = frozenset()

EVERYTHING = -1
"""As a set of bits, what all runs have where there are no runs."""


class PlaceKind(Enum):
    """What a token on a place means."""

    BEFORE = auto()  # it has arrived at the step, or at one arc of a join
    ACTIVE = auto()  # the task or scope has begun and not finished
    ROUND = auto()  # the repeating step is in a round, or between two
    ARMED = auto()  # the handler may still fire
    QUEUE = auto()  # a message for the step has been sent and not taken
    DONE = auto()  # the activity has succeeded, and has not been compensated
    FAILED = auto()  # the procedure has failed; this place has no step


class Place(NamedTuple):
    """Where a token can be."""

    kind: PlaceKind
    procedure: Procedure
    step: Step | None


class Phase(Enum):
    """Which part of its step a move performs."""

    PASS = auto()  # all of it
    BEGIN = auto()  # the beginning of a scope, or of a task that repeats, waits or has handlers
    ROUND = auto()  # one round of a repeating task, or the beginning of one of a scope
    ROUND_END = auto()  # the end of a round of a scope
    FINISH = auto()  # the end of what BEGIN began, or of the compensation that a PASS began
    FAIL = auto()  # its failure, which reaches `handler`, or with none ends the procedure
    TRIGGER = auto()  # a handler or a message start fires; a PASS of that step follows
    LAPSE = auto()  # the procedure is over, so its handlers can no longer fire
    COMMIT = auto()  # a deferred choice takes an arc to a step that cannot compete for the token
    BRANCH = auto()  # a wide inclusive split takes one of its later arcs, or does without it
    UNDO = auto()  # a throw sets off this compensation handler; a PASS of that step follows
    SKIP = auto()  # the token passes the step by


class Gap(Enum):
    """What it means that no arc out of a split is true."""

    FAULT = auto()  # numbers, truth values or declared values fall through
    DOUBTFUL = auto()  # it takes values that may never come, or the language lets the step fail


class Guard(Protocol):
    """What a move asks and tells of variables, in a game whose states know of them."""

    restricts: bool  # whether there are values for which the move cannot be made
    outcomes: frozenset[Condition]  # those that a rule asks about, and that hold after the move

    def permits(self, state: State) -> bool: ...

    def after(self, state: State, tokens: State) -> State:
        """The state that has these tokens after the move."""


# Never changed, but freezing would double the cost of a game.
@dataclass(slots=True, eq=False, repr=False)
class Move:
    """One indivisible change of state. Moves are equal only if they are the same object.

    It is enabled when each of `takes` holds a token and none of `forbids` does. It removes a
    token from each of `takes` and all from `clears`, and then adds one to each of `puts`.

    An inclusive join has `upstream`: for each place, which of `takes` a token there can reach.
    It needs only one of `takes`, and waits for each token that can reach only empty ones.
    """

    procedure: Procedure
    step: Step
    phase: Phase
    takes: State
    puts: State
    arcs: tuple[Arc, ...] = ()  # those taken: out of the step, and into it from a deferred choice
    occurs: bool = True  # whether this move counts as an occurrence of the step
    clears: frozenset[int] = NO_PLACES
    forbids: frozenset[int] = NO_PLACES
    upstream: Mapping[int, frozenset[int]] | None = None
    handler: Handler | Start | None = None  # what catches its failure or escalation
    failure: str | None = None  # in a FAIL, the error's name; None if it could have any
    gap: Gap | None = None  # in a FAIL, that the step is done and has no arc to take
    guard: Guard | None = None

    def __repr__(self) -> str:
        return f"<{self.phase.name} {self.step.id} {self.takes} -> {self.puts}>"

    def with_places(
        self,
        *,
        takes: State | None = None,
        puts: State | None = None,
        clears: frozenset[int] | None = None,
        forbids: frozenset[int] | None = None,
    ) -> "Move":
        """A copy with other places, in a fifth of the time of `dataclasses.replace`."""
        return Move(
            self.procedure,
            self.step,
            self.phase,
            self.takes if takes is None else takes,
            self.puts if puts is None else puts,
            self.arcs,
            self.occurs,
            self.clears if clears is None else clears,
            self.forbids if forbids is None else forbids,
            self.upstream,
            self.handler,
            self.failure,
            self.gap,
            self.guard,
        )

    @property
    def fatal(self) -> bool:
        """Whether its procedure fails with this move."""
        return self.phase is Phase.FAIL and self.handler is None

    @property
    def origin(self) -> int:
        """The highest place from which it can take the lowest of its tokens."""
        return self.takes[0 if self.upstream is None else -1]

    @property
    def rises(self) -> bool:
        """Whether it puts tokens only above its origin. No cycle of states is all such moves."""
        return not self.puts or self.puts[0] > self.origin

    @property
    def completes(self) -> bool:
        """Whether it sees its step through: of a task, that a call has succeeded with it."""
        if isinstance(self.step, Task) and self.step.repeat:
            return self.phase is Phase.ROUND and bool(self.puts)
        return self.phase in (Phase.PASS, Phase.FINISH)


class Endings(NamedTuple):
    """How a procedure or a task can end: all that a caller needs to know of it.

    `failures` holds the names of the errors that come out of it; None stands for any name.
    Whatever it holds, a task can also fail wherever a handler would catch that.
    """

    succeeds: bool = True
    failures: frozenset[str | None] = frozenset()
    exact: bool = True  # if not, some of these endings may be impossible
    may_hang: bool = False  # whether all of them may be

    @property
    def ends(self) -> bool:
        """Whether it can come to an end at all."""
        return self.succeeds or bool(self.failures)

    def either(self, other: "Endings") -> "Endings":
        """The endings of a choice between the two."""
        if self == other:
            return self
        succeeds, exact = self.succeeds or other.succeeds, self.exact and other.exact
        hangs = [each.may_hang for each in (self, other) if each.ends]
        return Endings(succeeds, self.failures | other.failures, exact, bool(hangs) and all(hangs))


PRIMITIVE = Endings()
FAILING = Endings(False, frozenset({""}))

Decide = Callable[[Condition], bool | None]
"""Whether a condition holds. None leaves it open, so that it can go either way each time."""


ESCALATED = "escalation: "
"""Begins the name of the failure by which an escalation ends a callee."""


def escalation_code(failure: str | None) -> str | None:
    """The code of the escalation that a failure stands for, if it does."""
    return failure.removeprefix(ESCALATED) if failure and failure.startswith(ESCALATED) else None


class Entry(NamedTuple):
    """How a procedure is called, where that bears on its runs."""

    plain_start: bool = False  # it has starts for events too, and a call enters at none of those
    stopped_by: frozenset[str] = frozenset()  # the escalations on which a caller cancels it


class Interface(NamedTuple):
    """All that callers need to know of a procedure, so that they can do without its chart."""

    endings: Endings
    entered: Sequence[tuple[Entry, Endings]] = ()  # those of each call that has other runs
    escalations: Sequence[str | None] = ()
    needs_chart: bool = False  # they cannot: it tests what it is given, or settles what it returns


UNKNOWN_CODES: frozenset[str | None] = frozenset({None})


class Use(Enum):
    """What a game is played for. Each has the same runs, in the form that suits it."""

    SEARCH = auto()
    REPLAY = auto()  # a handler's firing may be put off until the log shows it
    RUN = auto()  # the executor settles tests and counts rounds, and tokens queue at a busy step


class Narrowed(NamedTuple):
    """What conditions leave of a step's ways out. With no `ways`, each test goes its own way."""

    ways: Sequence[tuple[Arc, ...]] | None
    smallest: (
        Sequence[tuple[Arc, ...]] | None
    )  # if each way is a union of these, and each union one
    gap: Gap | None = None


class Environment(NamedTuple):
    """What a game takes as given."""

    decide: Decide = truth
    endings: Callable[[Task], Endings] = lambda _: PRIMITIVE
    narrowed: Callable[[Step], Narrowed | None] = lambda _: None
    escalations: Callable[[Task], frozenset[str | None]] = lambda _: UNKNOWN_CODES
    """The codes that may come out of a task while it goes on; None stands for any."""
    entry: Entry = Entry()
    use: Use = Use.SEARCH
    threads: int = 2  # how many firings of a handler, or rounds of a scope, can overlap
