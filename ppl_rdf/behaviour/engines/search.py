"""The engine for any game: a search of its states, within a budget."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial, reduce
from operator import or_
from typing import TYPE_CHECKING

from ppl_rdf.behaviour.engines import Need, Outlook, StepMarks
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import Endings, Gap, Move
from ppl_rdf.behaviour.game.step_kinds import occurring_steps
from ppl_rdf.behaviour.soundness.faults import (
    Fault,
    dead_steps,
    faults,
    repeated_ends,
    verdict,
)
from ppl_rdf.behaviour.statespace import PersistentSets, Preserve, StateSpace
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Step

if TYPE_CHECKING:
    from ppl_rdf.behaviour.doubts import Doubts
    from ppl_rdf.behaviour.engines.independent import IndependentRelations
    from ppl_rdf.behaviour.order.adjacency import SearchAdjacency
    from ppl_rdf.behaviour.relations.from_state_space import StateSpaceRelations
    from ppl_rdf.behaviour.relations.relation_sets import RelationSets
    from ppl_rdf.behaviour.statespace.dataflow import Marks

_AFTER_UNSAFE = 40  # once two tokens have met, a check goes on for this fraction of its budget
_BRIEF = (Need.ENDINGS, Need.VERDICT)
_CHECKING = (*_BRIEF, Need.FAULTS)


class SearchEngine:
    """An `Engine` that searches when it is first asked, as far as its `need` requires."""

    doubts: "Doubts | None" = None

    def __init__(self, game: Game, budget: int, need: Need) -> None:
        self.game, self.procedures = game, game.procedures
        self._budget = budget
        self._checking = need in _CHECKING
        self._brief = need in _BRIEF and not game.marks

    def meets(self, need: Need) -> bool:
        if self._brief:
            return need in _BRIEF
        return need in _CHECKING or not self._checking

    @cached_property
    def space(self) -> StateSpace:
        """A search that shows what can happen and how runs end, and nothing of their order."""
        game, budget = self.game, self._budget
        more = budget // _AFTER_UNSAFE + len(game.moves) if self._checking else None
        reducer = PersistentSets(game, Preserve.OCCURRENCE)
        return StateSpace(
            game, reducer, budget, states_after_unsafe=more, until_unbounded=self._brief
        )

    @property
    def endings(self) -> Endings:
        if found := self._independent():
            return Endings(found.succeeds)
        return shown_in(self.space, self.space.endings)

    @property
    def verdict(self) -> Verdict:
        return Verdict.UNSOUND if self.space.unbounded else verdict(self.space)

    @property
    def limits(self) -> Sequence[str]:
        return self.space.limits

    @property
    def outlook(self) -> Outlook:
        return bool(self.space.successes), self.space.limits

    @property
    def approximations(self) -> Sequence[str]:
        return ()

    def faults(self) -> Iterator[Fault]:
        yield from faults(self.space)
        if len(self.procedures) > 1:
            from ppl_rdf.behaviour.soundness.coordination import coordination_faults

            yield from coordination_faults(self.space)

    def gaps(self, step: Step) -> set[Gap]:
        return {move.gap for move in self.space.possible if move.gap and move.step is step}

    def repeated_ends(self, procedure: Procedure) -> Iterator[Fault]:
        return repeated_ends(self.space, procedure)

    def dead_steps(self, procedure: Procedure) -> Sequence[Step]:
        return dead_steps(self.space, procedure)

    def occurring(self) -> tuple[Sequence[Step], Sequence[Step]]:
        seen, possible = (
            [step for move in moves for step in occurring_steps(move)]
            for moves in (self.space.fired, self.space.possible)
        )
        return possible if self._independent() else seen, possible

    def unavoidable(self, marks: StepMarks) -> tuple[int, bool]:
        from ppl_rdf.behaviour.statespace.dataflow import unavoidable

        of_move = cache(partial(move_marks, marks))
        if found := self._independent(of_move):
            return found.occurrence[0], True
        return unavoidable(self.space, of_move)

    def _independent(self, marks: "Marks | None" = None) -> "IndependentRelations | None":
        """What tokens that never meet at a join can do, if they are too many for the search."""
        if self.space.complete or self.game.marks:
            return None
        from ppl_rdf.behaviour.engines.independent import (
            IndependentRelations,
            has_independent_tokens,
        )

        return IndependentRelations(self.game, marks) if has_independent_tokens(self.game) else None

    @cached_property
    def relation_sets(self) -> "RelationSets":
        searched = self._searched
        return searched if searched.space.complete else self._independent() or searched

    @cached_property
    def _searched(self) -> "StateSpaceRelations":
        from ppl_rdf.behaviour.relations.from_state_space import StateSpaceRelations

        return StateSpaceRelations(self.game, self._budget)

    @cached_property
    def adjacency(self) -> "SearchAdjacency":
        """It searches every order, since a reduction does not keep moves next to each other."""
        from ppl_rdf.behaviour.order.adjacency import SearchAdjacency

        return SearchAdjacency(StateSpace(self.game, None, self._budget))

    def examples(self, tasks: frozenset[str]) -> "StateSpaceRelations":
        return self._searched


def shown_in(space: StateSpace, endings: Endings) -> Endings:
    """Some possible endings, which are exact if a search has a run for each."""
    failures = {move.failure for move in space.fired if move.fatal}
    exact = failures == endings.failures and bool(space.successes) == endings.succeeds
    may_hang = not (exact or failures or space.successes)
    return endings._replace(exact=exact, may_hang=may_hang)


def move_marks(marks: StepMarks, move: Move) -> int:
    """The bits that a run gains with a move."""
    finished = marks(None, move.step) if move.completes else 0
    return reduce(or_, (marks(step, None) for step in occurring_steps(move)), finished)
