"""Which moves might be made, told with no search: as if tokens were never used up."""

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet

from ppl_rdf.behaviour.game.moves import NO_PLACES, Move, State
from ppl_rdf.behaviour.game.token_game import Game


class Overapproximation:
    """The moves that could fire if tokens were never used up, while the `frozen` ones stay put.

    To let a move fire, add the places that it fills to `pending`. With `near`, a plain move that
    touches none of those places fires by itself, and is not listed.
    """

    __slots__ = ("_frozen", "_game", "_near", "pending", "reached")

    def __init__(
        self,
        game: Game,
        state: State,
        frozen: AbstractSet[int] = NO_PLACES,
        near: AbstractSet[int] | None = None,
    ) -> None:
        self._game, self._frozen, self._near = game, frozen, near
        self.pending = list(state)
        self.reached: set[int] = set()

    def __iter__(self) -> Iterator[Move]:
        frozen, near, pending, reached = self._frozen, self._near, self.pending, self.reached
        takers, outlets = self._game.takers, self._game.outlets
        supplied: dict[Move, int] = {}
        for place in pending:
            if place in reached:
                continue
            reached.add(place)
            moves = takers[place]
            if near is not None and place not in near:
                onward, others = outlets[place]
                if near.isdisjoint(onward):
                    pending += onward
                    moves = others
            for move in moves:
                if (upstream := move.upstream) is not None:
                    if any(reached.isdisjoint(upstream[p]) for p in frozen if p in upstream):
                        continue
                elif len(move.takes) > 1:
                    supplied[move] = count = supplied.get(move, 0) + 1
                    if count < len(move.takes):
                        continue
                if not move.forbids or move.forbids.isdisjoint(frozen):
                    yield move


def possibly_enabled(game: Game) -> Sequence[Move]:
    """All the moves that can fire, and maybe more."""
    reach = Overapproximation(game, game.start)
    found: dict[Move, None] = {}
    for move in reach:
        found[move] = None
        reach.pending += move.puts
    return list(found)
