"""The relations in a game whose tokens never wait for or cancel each other, told with no search.

That is a communication-free net: branches that fork and then merge with no join, say. Its states
can be beyond any budget, but what a token can do depends on its place alone.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, reduce
from itertools import permutations
from operator import or_

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.game import Game, possibly_enabled
from ppl_rdf.behaviour.game.moves import EVERYTHING, Move
from ppl_rdf.behaviour.relations.relation_sets import RelationSets
from ppl_rdf.behaviour.statespace.dataflow import Marks, task_marks


def has_independent_tokens(game: Game) -> bool:
    """Whether each move takes one token, and looks at nothing else."""
    return type(game) is Game and not any(
        len(move.takes) > 1 or move.clears or move.forbids for move in game.moves
    )


class IndependentRelations(RelationSets):
    """The relations in a game that `has_independent_tokens`, which are exact."""

    def __init__(self, game: Game, marks: Marks | None = None) -> None:
        """With other `marks` than one for each task, ask only for the `occurrence`."""
        tasks = game.procedures[0].chart.tasks
        self._game, self._count, self._marks = game, len(tasks), marks or task_marks(tasks)
        self._moves = possibly_enabled(game)
        self._ahead = self._settle(
            0, lambda move, ahead: ahead[move.takes[0]] | self._with(move, ahead)
        )
        # For each place, the tasks on every way from there to an end; everything if there is none.
        self._must = self._settle(
            EVERYTHING, lambda move, must: must[move.takes[0]] & self._with(move, must)
        )

    @property
    def succeeds(self) -> bool:
        return _union(self._must, self._game.start) != EVERYTHING

    @cached_property
    def live(self) -> int:
        return _union(self._ahead, self._game.start)

    @property
    def occurrence(self) -> tuple[int, int, int]:
        always = _union(self._must, self._game.start) if self.succeeds else 0
        return always, self.live & ~always, ~self.live

    @cached_property
    def concurrent(self) -> Sequence[int]:
        return [tasks & ~(1 << position) for position, tasks in enumerate(self._beside)]

    @cached_property
    def following(self) -> Sequence[int]:
        found = list(self._beside)
        for move in self._moves:
            for position in members(self._marks(move)):
                found[position] |= _union(self._ahead, move.puts)
        return found

    @cached_property
    def preceding(self) -> Sequence[int]:
        found = [0] * self._count
        for position, later in enumerate(self.following):
            for other in members(later):
                found[other] |= 1 << position
        return found

    @cached_property
    def required(self) -> Sequence[int]:
        found = (self._required_with(1 << position) for position in range(self._count))
        return [0 if tasks == EVERYTHING else tasks for tasks in found]

    @property
    def causes(self) -> None:
        return None

    @cached_property
    def _beside(self) -> Sequence[int]:
        """For each task, those that another token can come to, which may be the task itself."""
        found = [0] * self._count
        for puts in {self._game.start, *(move.puts for move in self._moves)}:
            for one, other in permutations(puts, 2):
                for position in members(self._ahead[one]):
                    found[position] |= self._ahead[other]
        return found

    def _required_with(self, task: int) -> int:
        """The tasks in every successful run in which some token comes to this one."""

        def one_of(places: Sequence[int], having: Sequence[int]) -> int:
            found = EVERYTHING
            for place in places:  # what a token must do with the task includes what it must anyway
                found &= having[place]
            return found | _union(self._must, places)

        def improved(move: Move, having: Sequence[int]) -> int:
            mark = self._marks(move)
            rest = _union(self._must, move.puts) if mark == task else one_of(move.puts, having)
            return having[move.takes[0]] & (mark | rest)

        return one_of(self._game.start, self._settle(EVERYTHING, improved))

    def _with(self, move: Move, values: Sequence[int]) -> int:
        return self._marks(move) | _union(values, move.puts)

    def _settle(self, first: int, improved: Callable[[Move, Sequence[int]], int]) -> Sequence[int]:
        """The fixpoint of a value for each place, which each move improves for its own place."""
        values = [first] * len(self._game.places)
        changed = True
        while changed:
            changed = False
            for move in reversed(self._moves):
                if (value := improved(move, values)) != values[move.takes[0]]:
                    values[move.takes[0]], changed = value, True
        return values


def _union(values: Sequence[int], places: Iterable[int]) -> int:
    return reduce(or_, map(values.__getitem__, places), 0)
