"""Rules, once their names are resolved: what each demands, of which tasks, and where."""

from enum import StrEnum
from typing import NamedTuple

from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.witnesses import Mention
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.diagnostics import NOWHERE, Position
from ppl_rdf.model.steps import ProcedureRef


class TaskRef(NamedTuple):
    """A task, by its procedure and its id there."""

    procedure: ProcedureRef
    id: str

    @classmethod
    def of(cls, part: Move | Mention) -> "TaskRef":
        return cls(part.procedure.ref, part.step.id)


Tasks = frozenset[TaskRef]


class TaskClass(NamedTuple):
    """The tasks that are in a class for `certain`, and with those all that `possibly` are."""

    text: str
    certain: Tasks
    possible: Tasks
    lost: tuple[str, ...] = ()  # the subjects of the map's rows for it that name nothing
    outcomes: frozenset[tuple[TaskRef, Condition]] = frozenset()
    """The tasks that count only as they finish, each with what must then be true."""


class Pattern(StrEnum):
    """What a rule demands of its subject, and of the other class where it has one."""

    MUST = "must-occur"
    NEVER = "must-not-occur"
    ONCE = "at-most-once"
    PRECEDED = "preceded"
    FOLLOWED = "followed"
    APART = "never-together"  # with an `Agency`, together only if their agents are so


class Agency(StrEnum):
    """How the agents of two tasks must compare."""

    DIFFERENT = "a different agent"
    SAME = "the same agent"


class Rule(NamedTuple):
    """Runs are followed from each procedure of `starts`, under the assumptions."""

    name: str
    text: str
    pattern: Pattern
    starts: tuple[ProcedureRef, ...]
    subject: TaskClass
    other: TaskClass | None = None
    agency: Agency | None = None
    assumptions: tuple[Condition, ...] = ()
    file: str = ""
    position: Position = NOWHERE
    unread: Tasks = frozenset()  # the calls of missing procedures, which could hold any task
    unmapped: Tasks = frozenset()  # if it is over a map's classes, the tasks that are in none
    scope: TaskClass | None = None  # with no tasks: the kinds of procedure that it is limited to
