"""What may, must and cannot happen among the tasks of one procedure.

What can happen ranges over all runs, and what must happen over the successful ones. An answer
is None where a search that ran out of budget leaves it open.
"""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property

from ppl_rdf.behaviour.calls import Calls, Context
from ppl_rdf.behaviour.concurrency import concurrency, side_by_side
from ppl_rdf.behaviour.flow import (
    EVERYTHING,
    after,
    avoiding,
    before,
    doubtful,
    on_the_way,
    unavoidable,
)
from ppl_rdf.behaviour.moves import Move
from ppl_rdf.behaviour.reduction import Reducer, conceivable
from ppl_rdf.behaviour.runs import Run
from ppl_rdf.behaviour.space import Space
from ppl_rdf.behaviour.summary import task_marks
from ppl_rdf.model.bitsets import members
from ppl_rdf.model.diagnostics import AmbiguousNameError, UnknownNameError
from ppl_rdf.model.names import fold
from ppl_rdf.model.steps import Repetition, Scope, Task

TaskName = Task | str
"""A task, or its id, label or IRI."""


class Occurs(StrEnum):
    ALWAYS = "always"  # in every successful run, of which there is one
    SOMETIMES = "sometimes"
    NEVER = "never"
    UNKNOWN = "unknown"


class Relation(StrEnum):
    MAY_PRECEDE = "mayPrecede"  # some run has an A before a B
    ALWAYS_PRECEDES = "alwaysPrecedes"  # that is so, and no run has a B before an A
    REQUIRES = "requires"  # some successful run has A, and each one that does has B
    EXCLUDES = "excludes"  # each can occur, and no run has both
    CONCURRENT = "concurrent"  # some state enables both, and neither disables the other


class Relations:
    """The answers for one procedure, each worked out when it is first asked for."""

    def __init__(self, calls: Calls, context: Context) -> None:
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
        return bool(self._broad.successes) or (False if self._broad.complete else None)

    def occurs(self, task: TaskName) -> Occurs:
        return self._occurrences[self._position(task)]

    def repeats(self, task: TaskName) -> bool | None:
        """Whether some run has the task twice."""
        return self.holds(task, Relation.MAY_PRECEDE, task)

    def holds(self, first: TaskName, relation: Relation, second: TaskName) -> bool | None:
        """Of the relations, only `MAY_PRECEDE` can hold between a task and itself."""
        row, column = self._position(first), self._position(second)
        if self._known(Relation(relation), row) >> column & 1:
            return True
        return False if self._complete else None

    def related(self, task: TaskName, relation: Relation) -> Sequence[Task]:
        """The tasks to which this one is known to have a relation."""
        known = self._known(Relation(relation), self._position(task))
        return [self.tasks[other] for other in members(known)]

    def run_with(self, task: TaskName) -> Run | None:
        """A run as far as the task, if it can occur."""
        mark = self._mark(task)
        return self._run(self._watch(self._broad, mark, lambda _, seen: seen == mark))

    def run_without(self, task: TaskName) -> Run | None:
        """A successful run that does not have the task, if there is one."""
        space = avoiding(self._broad, self._marks, self._mark(task))
        return self._run(space.path(set(space.successes).__contains__))

    def evidence(self, first: TaskName, relation: Relation, second: TaskName) -> Run | None:
        """An example of a relation about some run, or a counter-example to one about all runs."""
        one, other = self._mark(first), self._mark(second)
        match Relation(relation):
            case Relation.MAY_PRECEDE:
                return self._run(self._in_order(one, other))
            case Relation.ALWAYS_PRECEDES:
                return self._run(self._in_order(other, one))
            case Relation.CONCURRENT:
                return self._run(side_by_side(self._space, self._marks, one, other))
            case Relation.EXCLUDES:
                both = one | other
                return self._run(self._watch(self._space, both, lambda _, seen: seen == both))
            case Relation.REQUIRES:
                space = avoiding(self._space, self._marks, other)
                ends = set(space.successes)
                return self._run(self._watch(space, one, lambda n, seen: seen == one and n in ends))

    @cached_property
    def notes(self) -> Sequence[str]:
        """A sentence for each budget that ran out, and each rule that only approximates."""
        space = self._space
        notes = [*space.limits, *space.game.approximations]
        if space.complete and not self._complete:
            notes.append("a search for pairs of tasks ran out of budget")
        notes += [
            f"{scope}: rounds that run at once are searched in turn" for scope in self._simultaneous
        ]
        if any(move.forbids and move.occurs for move in space.fired) and space.crowded:
            notes.append("a token that reaches an active step is taken to wait for it to finish")
        return notes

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
        self, space: Space, mask: int, goal: Callable[[int, int], bool]
    ) -> tuple[Move, ...] | None:
        return space.watch(0, lambda seen, move: seen | self._marks(move) & mask, goal)

    def _in_order(self, one: int, other: int) -> tuple[Move, ...] | None:
        def advance(count: int, move: Move) -> int:
            return count + (self._marks(move) == (other if count else one))

        moves = self._space.watch(0, advance, lambda _, count: count == 2)
        return moves or side_by_side(self._space, self._marks, one, other)

    @cached_property
    def _space(self) -> Space:
        game = self.calls.game(self.context)
        return Space(game, Reducer(game, generous=True), self.calls.budget)

    @cached_property
    def _broad(self) -> Space:
        """A search that is enough to say what occurs, even where pairs are beyond the budget."""
        if self._space.complete:
            return self._space
        game = self._space.game
        return Space(game, Reducer(game, lenient=True), self.calls.budget)

    @property
    def _complete(self) -> bool:
        return self._concurrency[1] and self._required[1]

    @cached_property
    def _occurrences(self) -> Sequence[Occurs]:
        space = self._broad
        seen = set(map(self._marks, space.fired))
        possible = seen if space.complete else set(map(self._marks, conceivable(space.game)))
        must, exact = unavoidable(space, self._marks)
        # Even a search that was cut short shows that some tasks can be done without.
        unskipped = EVERYTHING if exact else after(space, self._marks, always=True)[0]

        def occurs(mark: int) -> Occurs:
            if mark & must:
                return Occurs.ALWAYS
            if mark not in possible:
                return Occurs.NEVER
            known = mark in seen and (exact or not mark & unskipped)
            return Occurs.SOMETIMES if known else Occurs.UNKNOWN

        return [occurs(1 << position) for position in range(len(self.tasks))]

    @cached_property
    def _simultaneous(self) -> Sequence[Scope]:
        return [
            step
            for step in self.procedure.chart.steps
            if isinstance(step, Scope)
            and step.repeat
            and step.repeat.repetition is Repetition.EACH_AT_ONCE
        ]

    @cached_property
    def _concurrency(self) -> tuple[list[int], bool]:
        found, complete = concurrency(self._space, self._marks, len(self.tasks))
        chart = self.procedure.chart
        for scope in self._simultaneous:
            inside = [t for t in self.tasks if scope.id in chart.enclosing(t)]
            mask = sum(map(self._mark, inside)) & self._live
            for position in members(mask):
                found[position] |= mask
        return found, complete

    @cached_property
    def _live(self) -> int:
        return sum(set(map(self._marks, self._space.fired)))

    def _edges(self) -> Iterator[tuple[int, int, int]]:
        """Each occurrence of a task in the search: its position, and the states around it."""
        for source in range(len(self._space.states)):
            for move, target in self._space.edges(source):
                if mark := self._marks(move):
                    yield mark.bit_length() - 1, source, target

    @cached_property
    def _order(self) -> Sequence[tuple[int, int]]:
        """For each task, those that may precede it and those that may follow it."""
        earlier = before(self._space, self._marks, always=False)
        later = after(self._space, self._marks, always=False)
        preceding, following = list(self._concurrency[0]), list(self._concurrency[0])
        for position, source, target in self._edges():
            preceding[position] |= earlier[source]
            following[position] |= later[target]
        return list(zip(preceding, following, strict=True))

    @cached_property
    def _required(self) -> tuple[Sequence[int], bool]:
        """For each task those that it requires, and whether that is certain."""
        if not self._space.complete:
            return [], False
        earlier = before(self._space, self._marks, always=True)
        later = after(self._space, self._marks, always=True)
        required = [EVERYTHING] * len(self.tasks)
        for position, source, target in self._edges():
            required[position] &= earlier[source] | later[target]
        required = [0 if mask == EVERYTHING else mask for mask in required]
        for position in members(doubtful(self._space, self._marks)):
            without = avoiding(self._space, self._marks, 1 << position)
            if not without.complete:
                return [], False
            for other in members(on_the_way(without, self._marks)):
                required[other] &= ~(1 << position)
        return required, True

    def _known(self, relation: Relation, position: int) -> int:
        if not (self._complete or relation in (Relation.MAY_PRECEDE, Relation.CONCURRENT)):
            return 0
        own = 1 << position
        preceding, following = self._order[position]
        match relation:
            case Relation.MAY_PRECEDE:
                return following
            case Relation.ALWAYS_PRECEDES:
                return following & ~preceding
            case Relation.REQUIRES:
                return self._required[0][position] & ~own
            case Relation.EXCLUDES:
                return self._live & ~(preceding | following | own) if self._live & own else 0
            case Relation.CONCURRENT:
                return self._concurrency[0][position] & ~own
