"""How the tasks of any chart are related, read off reduced searches of its game."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import EVERYTHING
from ppl_rdf.behaviour.relations.concurrency import concurrency
from ppl_rdf.behaviour.relations.relation_sets import RelationSets
from ppl_rdf.behaviour.statespace import PersistentSets, Preserve, StateSpace
from ppl_rdf.behaviour.statespace.dataflow import (
    after,
    avoiding,
    before,
    causes,
    doubtful,
    on_the_way,
    task_marks,
    unavoidable,
)


class StateSpaceRelations(RelationSets):
    """The findings for the game of one procedure, each worked out when it is first asked for."""

    def __init__(self, game: Game, budget: int, safe: bool = False) -> None:
        tasks = game.procedures[0].chart.tasks
        self._count = len(tasks)
        self._marks = task_marks(tasks)
        self.space = StateSpace(game, PersistentSets(game, Preserve.ORDER, safe=safe), budget)

    @cached_property
    def broad(self) -> StateSpace:
        """A search that is enough to say what occurs, even where pairs are beyond the budget."""
        if self.space.complete:
            return self.space
        game = self.space.game
        return StateSpace(game, PersistentSets(game, Preserve.OCCURRENCE), self.space.budget)

    @property
    def complete(self) -> bool:
        return self._concurrency[1] and self._required[1]

    @property
    def notes(self) -> Sequence[str]:
        space = self.space
        notes = [*space.limits]
        if space.complete and not self.complete:
            notes.append("a search for pairs of tasks ran out of budget")
        if any(move.forbids and move.occurs for move in space.fired) and space.crowded:
            notes.append("a token that reaches an active step is taken to wait for it to finish")
        return notes

    @property
    def succeeds(self) -> bool | None:
        return bool(self.broad.successes) or (False if self.broad.complete else None)

    @cached_property
    def live(self) -> int:
        return sum(set(map(self._marks, self.space.fired)))

    @cached_property
    def occurrence(self) -> tuple[int, int, int]:
        space = self.broad
        seen = sum(set(map(self._marks, space.fired)))
        possible = sum(set(map(self._marks, space.possible)))
        must, exact = unavoidable(space, self._marks)
        # Even a search that was cut short shows that some tasks can be done without.
        unskipped = must if exact else after(space, self._marks, always=True)[0]
        return must, seen & ~must & ~unskipped, ~possible

    @property
    def concurrent(self) -> Sequence[int]:
        return self._concurrency[0]

    @cached_property
    def preceding(self) -> Sequence[int]:
        earlier, found = before(self.space, self._marks, always=False), list(self.concurrent)
        for position, source, _ in self._edges():
            found[position] |= earlier[source]
        return found

    @cached_property
    def following(self) -> Sequence[int]:
        later, found = after(self.space, self._marks, always=False), list(self.concurrent)
        for position, _, target in self._edges():
            found[position] |= later[target]
        return found

    @property
    def required(self) -> Sequence[int]:
        return self._required[0]

    @cached_property
    def causes(self) -> Sequence[int] | None:
        if not self.space.complete or self.space.crowded:
            return None
        found = causes(self.space, self._marks)
        return [found.get(1 << position, 0) for position in range(self._count)]

    @cached_property
    def _concurrency(self) -> tuple[list[int], bool]:
        return concurrency(self.space, self._marks, self._count)

    def _edges(self) -> Iterator[tuple[int, int, int]]:
        """Each occurrence of a task in the search: its position, and the states around it."""
        for source in range(len(self.space.states)):
            for move, target in self.space.edges(source):
                if mark := self._marks(move):
                    yield mark.bit_length() - 1, source, target

    @cached_property
    def _required(self) -> tuple[Sequence[int], bool]:
        """For each task those that it requires, and whether that is certain."""
        if not self.space.complete:
            return [], False
        earlier = before(self.space, self._marks, always=True)
        later = after(self.space, self._marks, always=True)
        required = [EVERYTHING] * self._count
        for position, source, target in self._edges():
            required[position] &= earlier[source] | 1 << position | later[target]
        required = [0 if mask == EVERYTHING else mask for mask in required]
        for position in members(doubtful(self.space, self._marks)):
            without = avoiding(self.space, self._marks, 1 << position)
            if not without.complete:
                return [], False
            for other in members(on_the_way(without, self._marks)):
                required[other] &= ~(1 << position)
        return required, True
