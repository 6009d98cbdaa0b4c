"""The dependency relation of partial-order reduction: when the order of two moves can matter.

Persistent sets and replay's stubborn sets both go by it. Each passes over those kinds of conflict
that cannot change what it looks for, and takes any other to matter.
"""

from collections.abc import Iterator
from collections.abc import Set as AbstractSet
from enum import Enum, auto

from ppl_rdf.behaviour.game.moves import Move


class Conflict(Enum):
    """How a move bears on some others."""

    COMPETES = auto()  # it takes a token that they take
    BLOCKS = auto()  # it puts a token where they forbid one, or where their join waits for any
    RELEASES = auto()  # it removes a token from where their join waits for any
    IS_BLOCKED = auto()  # they put a token where it forbids one
    WATCHES = auto()  # it is an inclusive join, and they change a place that it looks at
    CANCELS = auto()  # it clears a place that they take from or put on
    IS_CANCELLED = auto()  # they clear a place that it changes


class Footprint:
    """Some moves, with the places through which others can conflict with them.

    A second token on a place that they take from counts too, if its number is `guarded_below`.
    """

    def __init__(self, *moves: Move, guarded_below: int = 0) -> None:
        self.moves = moves
        self.cancelling = [move for move in moves if move.clears]
        self.takes = {place for move in moves for place in move.takes}
        self.puts = {place for move in moves for place in move.puts}
        self.watched: set[int] = set()  # the places on the way to their inclusive joins
        self.guarded = {place for place in self.takes if place < guarded_below}
        """The places on which a new token matters to them."""
        for move in moves:
            self.guarded.update(move.forbids)
            if move.upstream is not None:
                self.watched.update(move.upstream)
                self.guarded.update(move.upstream, move.takes)

    def conflicts(self, move: Move) -> Iterator[Conflict]:
        """Each way in which a move conflicts with these, in the order of `Conflict`."""
        if not self.takes.isdisjoint(move.takes):
            yield Conflict.COMPETES
        if not self.guarded.isdisjoint(move.puts):
            yield Conflict.BLOCKS
        if self.watched and not self.watched.isdisjoint((*move.takes, *move.clears)):
            yield Conflict.RELEASES
        if move.forbids and not move.forbids.isdisjoint(self.puts):
            yield Conflict.IS_BLOCKED
        if move.upstream is not None:
            watched = {*move.upstream, *move.takes}
            if any(changes(each, watched) for each in self.moves):
                yield Conflict.WATCHES
        if move.clears and not (
            move.clears.isdisjoint(self.takes) and move.clears.isdisjoint(self.puts)
        ):
            yield Conflict.CANCELS
        if self.cancelling and any(changes(move, each.clears) for each in self.cancelling):
            yield Conflict.IS_CANCELLED


def changes(move: Move, places: AbstractSet[int]) -> bool:
    """Whether a move takes from, puts on or clears any of some places."""
    return not (places.isdisjoint(move.takes + move.puts) and places.isdisjoint(move.clears))
