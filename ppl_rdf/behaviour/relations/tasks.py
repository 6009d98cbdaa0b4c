"""What may, must and cannot happen among the tasks of one procedure.

What can happen ranges over all runs, and what must happen over the successful ones. An answer
is None where a budget or a simplification leaves it open.
"""

from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.engines import Engine, Need
from ppl_rdf.behaviour.game.moves import EVERYTHING, Move
from ppl_rdf.behaviour.pools import pool_engine
from ppl_rdf.behaviour.relations.bounds import Bounds
from ppl_rdf.behaviour.relations.concurrency import side_by_side
from ppl_rdf.behaviour.relations.from_state_space import StateSpaceRelations
from ppl_rdf.behaviour.relations.relation_sets import RelationSets
from ppl_rdf.behaviour.statespace import StateSpace
from ppl_rdf.behaviour.statespace.dataflow import avoiding, task_marks
from ppl_rdf.behaviour.witnesses import Run
from ppl_rdf.model.diagnostics import AmbiguousNameError, UnknownNameError
from ppl_rdf.model.names import fold
from ppl_rdf.model.steps import Task

if TYPE_CHECKING:
    from ppl_rdf.behaviour.relations.method_orders import MethodOrders

TaskName = Task | str
"""A task, or its id, label or IRI."""


_UNMET = "no way was found to meet the preconditions of some orders of its steps"


class Occurs(StrEnum):
    """In which runs a task occurs."""

    ALWAYS = "always"  # in every successful run, of which there is one
    SOMETIMES = "sometimes"
    NEVER = "never"
    UNKNOWN = "unknown"


class Relation(StrEnum):
    """How one task, A, can be related to another, B."""

    MAY_PRECEDE = "mayPrecede"  # some run has an A before a B
    ALWAYS_PRECEDES = "alwaysPrecedes"  # that is so, and no run has a B before an A
    REQUIRES = "requires"  # some successful run has A, and each one that does has B
    EXCLUDES = "excludes"  # each can occur, and no run has both
    CONCURRENT = "concurrent"  # some state enables both, and neither disables the other

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise UnknownNameError("relation", str(value), map(str, cls))


class Relations:
    """The answers for one procedure, each worked out when it is first asked for."""

    def __init__(self, calls: CallSummaries, context: Context) -> None:
        self.calls = calls
        self.context = context
        self.procedure = calls.catalog.procedures[context.ref]
        self.tasks = self.procedure.chart.tasks
        self._positions = {task.id: position for position, task in enumerate(self.tasks)}
        self._marks = task_marks(self.tasks)

    def named(self, name: str) -> Sequence[Task]:
        """The task with this id or IRI, else those with this label in any case and spacing."""
        iri = self.calls.catalog.iri
        fitting = [task for task in self.tasks if name in (task.id, iri(self.procedure, task))]
        return fitting or [task for task in self.tasks if fold(task.label) == fold(name)]

    def task(self, name: TaskName) -> Task:
        if isinstance(name, Task):
            return name
        fitting = self.named(name)
        if len(fitting) > 1:
            raise AmbiguousNameError("task", name, (task.id for task in fitting))
        if not fitting:
            raise UnknownNameError("task", name, map(str, self.tasks))
        return fitting[0]

    @property
    def succeeds(self) -> bool | None:
        """Whether any run succeeds. If none does, no task occurs always or requires another."""
        return (self._bounds or self._found).succeeds

    def occurs(self, task: TaskName) -> Occurs:
        mark = self._mark(task)
        answers = zip(Occurs, (self._bounds or self._found).occurrence, strict=False)
        found = next((answer for answer, tasks in answers if tasks & mark), Occurs.UNKNOWN)
        is_shown = found is Occurs.NEVER or not self._orders or self._orders.live & mark
        return found if is_shown else Occurs.UNKNOWN

    def is_mandatory(self, task: TaskName) -> bool:
        """Whether no run succeeds without a task, even if none was found to meet preconditions."""
        always, *_ = (self._bounds or self._found).occurrence
        return bool(always & self._mark(task))

    def can_succeed_with(self, task: TaskName) -> bool | None:
        """Whether some successful run has the task."""
        found, position = self._found, self._position(task)
        if self._bounds:
            return self._bounds.can_succeed_with(position)
        return bool(found.required[position]) if found.complete else None

    def repeats(self, task: TaskName) -> bool | None:
        """Whether some run has the task twice."""
        return self.holds(task, Relation.MAY_PRECEDE, task)

    def holds(self, first: TaskName, relation: Relation, second: TaskName) -> bool | None:
        """Of the relations, only `MAY_PRECEDE` can hold between a task and itself."""
        row, column = self._position(first), self._position(second)
        if self._proved(Relation(relation), row) >> column & 1:
            return True
        return False if self._refuted(Relation(relation), row) >> column & 1 else None

    def unordered(self, first: TaskName, second: TaskName) -> bool | None:
        """Whether in every run with both, no occurrence of one has to wait for one of the other.

        That is TotalConcurrent in the Process Query Language. It holds if no run has both.
        """
        causes, one, other = self._found.causes, self._position(first), self._position(second)
        if causes is None or self._bounds:
            return None
        return not (causes[one] >> other & 1 or causes[other] >> one & 1)

    def related(self, task: TaskName, relation: Relation) -> Sequence[Task]:
        """The tasks to which this one is known to have a relation."""
        known = self._proved(Relation(relation), self._position(task))
        return [self.tasks[other] for other in members(known)]

    def run_with(self, task: TaskName) -> Run | None:
        """A run as far as the task, if it can occur."""
        mark = self._mark(task)
        return self._run(self._watch(self._showing(task).broad, mark, lambda _, seen: seen == mark))

    def run_without(self, task: TaskName) -> Run | None:
        """A successful run that does not have the task, if there is one."""
        space = avoiding(self._showing(task).broad, self._marks, self._mark(task))
        return self._run(space.path(set(space.successes).__contains__))

    def evidence(self, first: TaskName, relation: Relation, second: TaskName) -> Run | None:
        """An example of a relation about some run, or a counter-example to one about all runs."""
        if relation == Relation.CONCURRENT and self._bounds and self._bounds.overlapping:
            return None
        one, other = self._mark(first), self._mark(second)
        space = self._showing(first, second).space
        match Relation(relation):
            case Relation.MAY_PRECEDE:
                return self._run(self._in_order(space, one, other))
            case Relation.ALWAYS_PRECEDES:
                return self._run(self._in_order(space, other, one))
            case Relation.CONCURRENT:
                return self._run(side_by_side(space, self._marks, one, other))
            case Relation.EXCLUDES:
                both = one | other
                return self._run(self._watch(space, both, lambda _, seen: seen == both))
            case Relation.REQUIRES:
                space = avoiding(space, self._marks, other)
                ends = set(space.successes)
                return self._run(self._watch(space, one, lambda n, seen: seen == one and n in ends))

    @cached_property
    def notes(self) -> Sequence[str]:
        """A sentence for each budget that ran out, and each rule that only approximates."""
        orders = self._orders
        unmet = orders and (any(orders.doubted) or self._found.live & ~orders.live)
        return [*self._found.notes, *self._engine.approximations, *([_UNMET] if unmet else [])]

    @property
    def exact(self) -> bool:
        return not self.notes

    def _position(self, task: TaskName) -> int:
        return self._positions[self.task(task).id]

    def _mark(self, task: TaskName) -> int:
        return 1 << self._position(task)

    def _run(self, moves: tuple[Move, ...] | None) -> Run | None:
        return None if moves is None else Run(self.calls.catalog, moves)

    def _watch(
        self, space: StateSpace, mask: int, goal: Callable[[int, int], bool]
    ) -> tuple[Move, ...] | None:
        return space.watch(0, lambda seen, move: seen | self._marks(move) & mask, goal)

    def _in_order(self, space: StateSpace, one: int, other: int) -> tuple[Move, ...] | None:
        def advance(count: int, move: Move) -> int:
            return count + (self._marks(move) == (other if count else one))

        moves = space.watch(0, advance, lambda _, count: count == 2)
        return moves or side_by_side(space, self._marks, one, other)

    @cached_property
    def _engine(self) -> Engine:
        return pool_engine(self.calls, self.context, Need.ORDER)

    @cached_property
    def _found(self) -> RelationSets:
        return self._engine.relation_sets

    @cached_property
    def _bounds(self) -> Bounds | None:
        doubts = self._engine.doubts
        return Bounds(doubts, self._found, self.calls.budget) if doubts else None

    @cached_property
    def _orders(self) -> "MethodOrders | None":
        """What the atoms of a planning domain leave of the orders that were found."""
        catalog, tasks = self.calls.catalog, self.tasks
        if not any(task.event_type in catalog.signatures for task in tasks):
            return None
        from ppl_rdf.behaviour.data.atoms import is_planned
        from ppl_rdf.behaviour.relations.method_orders import MethodOrders

        def run(first: int, second: int | None) -> tuple[Move, ...] | None:
            one, other = 1 << first, 1 << (first if second is None else second)
            space = self._showing(tasks[first], tasks[other.bit_length() - 1]).space
            if second is None:
                return self._watch(space, one, lambda _, seen: seen == one)
            return self._in_order(space, one, other)

        if not is_planned(catalog, self.procedure):
            return None
        return MethodOrders(catalog, self._found.following, run, self._marks)

    def _showing(self, *tasks: TaskName) -> StateSpaceRelations:
        """A search that has a run for each answer about these tasks."""
        if self._bounds:
            return self._bounds.sure
        return self._engine.examples(frozenset(self.task(task).id for task in tasks))

    def _proved(self, relation: Relation, position: int) -> int:
        """The tasks to which one has a relation in the source."""
        found, orders = self._proved_in_any_state(relation, position), self._orders
        if orders is None:
            return found
        if relation is Relation.MAY_PRECEDE:
            return found & orders.shown[position]
        return found & orders.live & ~orders.doubted[position] if orders.live >> position & 1 else 0

    def _proved_in_any_state(self, relation: Relation, position: int) -> int:
        bounds, found = self._bounds, self._known(self._found, relation, position)
        if bounds is None:
            return found
        if relation is Relation.CONCURRENT and bounds.overlapping:
            return 0
        if relation in (Relation.MAY_PRECEDE, Relation.CONCURRENT):
            return self._known(bounds.sure, relation, position)
        return found & (bounds.first if relation is Relation.REQUIRES else self._settled(position))

    def _refuted(self, relation: Relation, position: int) -> int:
        """The tasks to which one does not have a relation in the source."""
        bounds, found = self._bounds, self._found
        absent = ~self._known(found, relation, position) if found.complete else 0
        if self._orders and relation in (Relation.ALWAYS_PRECEDES, Relation.EXCLUDES):
            ordered = found.following[position] if relation is Relation.ALWAYS_PRECEDES else -1
            absent &= ~(self._orders.doubted[position] & ordered)
        if bounds is None:
            return absent
        sure, settled = bounds.sure, self._settled(position) if found.complete else 0
        own = 0 if relation is Relation.MAY_PRECEDE else 1 << position
        match relation:
            case Relation.MAY_PRECEDE | Relation.CONCURRENT:
                return own | absent & settled
            case Relation.ALWAYS_PRECEDES:
                return own | sure.preceding[position] | settled & ~found.following[position]
            case Relation.EXCLUDES:
                dead = ~found.live if found.live >> position & 1 else EVERYTHING
                return own | sure.preceding[position] | sure.following[position] | settled & dead
            case Relation.REQUIRES:
                if bounds.can_succeed_with(position) is False:
                    return EVERYTHING
                required = sure.required[position] if sure.complete else 0
                return own | (~required if required else 0)

    def _settled(self, position: int) -> int:
        """The tasks whose order with one is the same in the runs that the game lacks."""
        affected = self._bounds.affected if self._bounds else 0
        return 0 if affected >> position & 1 else ~affected

    def _known(self, found: RelationSets, relation: Relation, position: int) -> int:
        own = 1 << position
        if not (found.complete or relation in (Relation.MAY_PRECEDE, Relation.CONCURRENT)):
            return 0
        match relation:
            case Relation.MAY_PRECEDE:
                return found.following[position]
            case Relation.ALWAYS_PRECEDES:
                return found.following[position] & ~found.preceding[position]
            case Relation.REQUIRES:
                return found.required[position] & ~own
            case Relation.EXCLUDES:
                together = found.preceding[position] | found.following[position] | own
                return found.live & ~together if found.live & own else 0
            case Relation.CONCURRENT:
                return found.concurrent[position] & ~own
