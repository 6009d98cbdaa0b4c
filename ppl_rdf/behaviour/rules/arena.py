"""A game, with what searching it for any rule needs to know of its moves."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from ppl_rdf.behaviour.calls import Call, Calls, Context
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.moves import Move, Phase, Role
from ppl_rdf.behaviour.reduction import Reducer
from ppl_rdf.behaviour.rules.policy import TaskRef
from ppl_rdf.model.steps import Task

Pools = tuple[Context, ...]
"""A procedure, or several of one source that exchange messages."""


class Arena(Reducer):
    """The game of some pools, and their calls. The messages of a lone one always arrive."""

    def __init__(self, calls: Calls, pools: Pools) -> None:
        catalog = calls.catalog
        procedures = [catalog.procedures[pool.ref] for pool in pools]
        messages = catalog.by_path[pools[0].ref.source].messages if pools[1:] else ()
        super().__init__(Game(procedures, messages, calls.setting(*pools)), generous=True)
        self.calls: Mapping[TaskRef, Call] = {
            TaskRef(pool.ref, task): call for pool in pools for task, call in calls.of(pool).items()
        }

    @cached_property
    def moves_of(self) -> Mapping[TaskRef, Sequence[Move]]:
        found = defaultdict(list)
        for move in self.game.moves:
            if isinstance(move.step, Task):
                found[TaskRef(move.procedure.ref, move.step.id)].append(move)
        return dict(found)

    @cached_property
    def busy(self) -> Mapping[TaskRef, int]:
        """The place that holds a token while a task's one call goes on, if the task lasts."""
        return {
            TaskRef(move.procedure.ref, move.step.id): place
            for move in self.game.moves
            if move.phase is Phase.BEGIN and isinstance(move.step, Task) and not move.step.repeat
            for place in move.puts
            if self.game.places[place].role is Role.ACTIVE
        }

    def onward(self, place: int) -> Sequence[Move]:
        """All the moves from a place, if no other move can tell when they are made.

        They lead to higher places, so making them first cannot put other moves off for ever.
        """
        if place not in self._plain:
            moves = self._plain_moves(place)
            back = any(move.clears or (move.puts and move.puts[0] <= place) for move in moves)
            self._plain[place] = () if back else moves
        return self._plain[place]
