"""The runs of a procedure in which its calls are made with just some classes of values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ppl_rdf.behaviour.data.procedure import Cell
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import Move, State
from ppl_rdf.model.conditions import And, Or


class _Within:
    """The `Guard` of a move that can be made only if a test held as its call was."""

    restricts = True

    def __init__(self, game: Game, move: Move, cells: Sequence[Cell]) -> None:
        assert move.guard
        self.outcomes, self._guard = move.guard.outcomes, move.guard
        self._game, self._place, self._test = game, move.takes[0], (Or(tuple(map(And, cells))),)

    def permits(self, state: State) -> bool:
        informed = self._game.knowing(state, self._place, self._test)
        return informed is not None and self._guard.permits(informed)

    def after(self, state: State, tokens: State) -> State:
        return self._guard.after(self._game.knowing(state, self._place, self._test) or (), tokens)


def restricted(
    game: Game, kept: Callable[[Move], bool], cells: Mapping[str, Sequence[Cell]]
) -> Game:
    """A game with just the `kept` moves, in which some calls succeed only for these `cells`."""
    other = game.only(kept)
    other.moves = [
        replace(move, guard=_Within(game, move, cells[move.step.id]))
        if move.guard and move.completes and move.step.id in cells
        else move
        for move in other.moves
    ]
    return other
