"""Which simplifications bear on a rule, in a start's game and in all that it calls."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Call, Context
from ppl_rdf.behaviour.game.marks import OPEN_ENDING, Mark
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.rules.counterexample import Counterexample
from ppl_rdf.behaviour.rules.policy import TaskRef, Tasks
from ppl_rdf.behaviour.rules.rule_game import Pools, RuleGame
from ppl_rdf.behaviour.rules.scope import RuleScope


class Simplified:
    """The marks that the runs from some pools can come to, at any depth of calls."""

    def __init__(
        self, calls: CallSummaries, rule_game: Callable[[Pools], RuleGame], pools: Pools
    ) -> None:
        self._calls, self._rule_game, self._pools = calls, rule_game, pools

    @cached_property
    def _games(self) -> dict[Pools, RuleGame]:
        """The start's game and those of its callees, callees first."""
        calls = self._calls
        made = [call for pool in self._pools for call in calls.callees(pool)]
        below = [(n,) for group in calls.groups(made) for n in group if isinstance(n, Context)]
        return {pools: self._rule_game(pools) for pools in (*below, self._pools)}

    @cached_property
    def removing(self) -> Sequence[Mark]:
        """Those because of which the source may have runs that no search finds."""
        return [mark for game in self._games.values() for mark in game.doubts.removing]

    @cached_property
    def affected(self) -> Tasks:
        """The tasks that those runs may have in ways that no other run does."""
        if not self.removing:
            return frozenset()
        calls, games = self._calls, self._games
        marked = {pool for pools, game in games.items() if game.doubts.removing for pool in pools}
        found: set[TaskRef] = set()
        for pools, game in games.items():
            calling = (
                (task.procedure.id, task.id)
                for task, call in game.calls.items()
                if not marked.isdisjoint(reachable([call], calls.callees))
            )
            # Such a call begins as in any other run: only what follows it may differ.
            marks = [((m.procedure.id, m.step.id), m.simplification) for m in game.doubts.removing]
            own = (key for key, each in marks if each.reason != OPEN_ENDING)
            for pool, step in game.doubts.beyond([*dict(marks), *calling]).union(own):
                found.add(TaskRef(pools[0].ref._replace(id=pool), step))
        made: list[Call] = [c for g in games.values() for t, c in g.calls.items() if t in found]
        callees = tuple(option for call in made for option in call.options)
        return RuleScope(calls, callees).tasks | found

    def used_by(self, counterexample: Counterexample) -> list[Mark]:
        """Those because of which the source may not allow a run."""
        doubts = [game.doubts for game in self._games.values() if game.doubts.marks]
        moves = list(_moves(counterexample)) if doubts else []
        return [mark for each in doubts for mark in each.used_by(moves)]


def _moves(counterexample: Counterexample) -> Iterator[Move]:
    """The moves of a run at any depth. Calls share their runs, so each is opened once."""
    pending, seen = [counterexample], set()
    for each in pending:
        for part in each.parts:
            if isinstance(part, Move):
                yield part
            elif id(part.counterexample) not in seen:
                seen.add(id(part.counterexample))
                pending.append(part.counterexample)
