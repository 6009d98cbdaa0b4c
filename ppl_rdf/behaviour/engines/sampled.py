"""The engine for a nested chart with correlated tests, where the states are many and alike.

With each split going its own way the chart has more runs than it really does. If it is sound
even so, and has no loop that its tests could close, it is sound. What those runs have is then
exact as far as a few plays of the real game show it too. Only the rest takes a search.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial, reduce
from operator import and_, or_
from random import Random

from ppl_rdf.behaviour.engines import Engine, Need, StepMarks
from ppl_rdf.behaviour.engines.search import SearchEngine, move_marks
from ppl_rdf.behaviour.game import Ending, Game, fire
from ppl_rdf.behaviour.game.moves import Endings, Move
from ppl_rdf.behaviour.game.step_kinds import occurring_steps
from ppl_rdf.behaviour.soundness.faults import Fault
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Step

_PATIENCE = 12  # after so many plays in a row with no new move, no more are made


class SampledEngine(SearchEngine):
    """A `SearchEngine` that is told by `outline`, which has all its runs, that it is sound."""

    def __init__(self, game: Game, budget: int, need: Need, outline: Engine) -> None:
        super().__init__(game, budget, need)
        self._outline = outline

    @property
    def verdict(self) -> Verdict:
        return Verdict.SOUND

    @property
    def endings(self) -> Endings:
        failures = frozenset(move.failure for run, _ in self._plays for move in run if move.fatal)
        shown = Endings(any(succeeds for _, succeeds in self._plays), failures)
        return shown if shown == self._outline.endings else super().endings

    @property
    def limits(self) -> Sequence[str]:
        return () if self._shows_every_step else super().limits

    def faults(self) -> Iterator[Fault]:
        return iter(())

    def repeated_ends(self, procedure: Procedure) -> Iterator[Fault]:
        return iter(())

    def dead_steps(self, procedure: Procedure) -> Sequence[Step]:
        if self._shows_every_step:
            return self._outline.dead_steps(procedure)
        return super().dead_steps(procedure)

    def occurring(self) -> tuple[Sequence[Step], Sequence[Step]]:
        return self._outline.occurring() if self._shows_every_step else super().occurring()

    def unavoidable(self, marks: StepMarks) -> tuple[int, bool]:
        of_move = cache(partial(move_marks, marks))
        runs = [reduce(or_, map(of_move, run), 0) for run, succeeds in self._plays if succeeds]
        surely, _ = self._outline.unavoidable(marks)
        if runs and reduce(and_, runs) == surely:
            return surely, True
        found, exact = super().unavoidable(marks)
        return found | (surely if runs else 0), exact

    @cached_property
    def _shows_every_step(self) -> bool:
        moves = {move for run, _ in self._plays for move in run}
        seen = {id(step) for move in moves for step in occurring_steps(move)}
        return seen.issuperset(map(id, self._outline.occurring()[1]))

    @cached_property
    def _plays(self) -> Sequence[tuple[Sequence[Move], bool]]:
        """Runs that prefer the moves made least so far, and whether each succeeds."""
        game, random = self.game, Random(0)
        made: Counter[Move] = Counter()
        plays = []
        idle = 0
        while idle < _PATIENCE and len(made) < len(game.moves):
            state, run, known = game.start, [], len(made)
            while moves := game.enabled(state):
                run.append(min(moves, key=lambda move: (move in made, random.random())))
                state = fire(state, run[-1])
            made.update(run)
            plays.append((run, game.ending(state) is Ending.SUCCESS))
            idle = idle + 1 if len(made) == known else 0
        return plays
