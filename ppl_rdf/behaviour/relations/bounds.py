"""The relations that are true of a source, between the bounds that its `Doubts` give."""

from collections.abc import Sequence
from functools import cached_property, partial

from ppl_rdf.behaviour.doubts import Doubts
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.relations.from_state_space import StateSpaceRelations
from ppl_rdf.behaviour.relations.relation_sets import RelationSets
from ppl_rdf.model.steps import Task


class Bounds:
    """What is `found` in a game with marks, and what is in the runs that are `sure`."""

    def __init__(self, doubts: Doubts, found: RelationSets, budget: int) -> None:
        self._doubts, self._found = doubts, found
        self.sure = StateSpaceRelations(doubts.sure, budget)
        self.overlapping = doubts.overlapping
        procedure = doubts.game.procedures[0]
        self._tasks: Sequence[Task] = procedure.chart.tasks
        self.affected = sum(
            1 << position
            for position, task in enumerate(self._tasks)
            if (procedure.id, task.id) in doubts.affected
        )
        """The tasks that may occur in ways that were not found."""

    @cached_property
    def first(self) -> int:
        """The tasks that no run which was not found can do without."""
        tests = (self._doubts.comes_first(partial(_occurs, task)) for task in self._tasks)
        return sum(test << position for position, test in enumerate(tests))

    @property
    def succeeds(self) -> bool | None:
        if self.sure.succeeds:
            return True
        return False if self._found.succeeds is False and not self._doubts.removing else None

    @cached_property
    def occurrence(self) -> tuple[int, int, int]:
        always, _, never = self._found.occurrence
        sometimes = self.sure.occurrence[1] if self.succeeds is not None else 0
        return always & self.first, sometimes, never & ~self.affected

    def can_succeed_with(self, position: int) -> bool | None:
        if self.sure.complete and self.sure.required[position]:
            return True
        lost = self._found.complete and not self._found.required[position]
        never = self.occurrence[2] >> position & 1
        return False if never or (lost and not self._doubts.removing) else None


def _occurs(task: Task, move: Move) -> bool:
    return move.occurs and move.step is task
