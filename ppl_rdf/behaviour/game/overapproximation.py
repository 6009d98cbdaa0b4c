"""Which moves might be made, told with no search: as if tokens were never used up."""

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet

from ppl_rdf.behaviour.game.moves import NO_PLACES, Move, State
from ppl_rdf.behaviour.game.token_game import Game


class Overapproximation:
    """The moves that could fire if tokens were never used up, while the `frozen` ones stay put.

    To let a move fire, add the places that it fills to `pending`.
    """

    def __init__(self, game: Game, state: State, frozen: AbstractSet[int] = NO_PLACES) -> None:
        self.takers = game.takers
        self.frozen = frozen
        self.pending = list(state)

    def __iter__(self) -> Iterator[Move]:
        frozen, marked = self.frozen, set(self.pending)
        visited: set[int] = set()
        supplied: dict[Move, int] = {}
        for place in self.pending:
            if place in visited:
                continue
            visited.add(place)
            marked.add(place)
            for move in self.takers[place]:
                if (upstream := move.upstream) is not None:
                    if any(marked.isdisjoint(upstream[p]) for p in frozen if p in upstream):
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
