"""Which orders of a method's own steps have a run whose preconditions can all hold."""

from collections.abc import Callable, Sequence
from functools import cache

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.data.atoms import unmet_preconditions
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.model.catalog import Catalog

Moves = Sequence[Move]


class MethodOrders:
    """Checks a run for each order in `following`. One that passes shows all the orders on it.

    `run` finds one that has a task, or two in turn, and `marks` gives the task of a move as a bit.
    """

    def __init__(
        self,
        catalog: Catalog,
        following: Sequence[int],
        run: Callable[[int, int | None], Moves | None],
        marks: Callable[[Move], int],
    ) -> None:
        self._marks = marks
        self._is_unmet = cache(lambda moves: bool(unmet_preconditions(catalog, moves)))
        self.live = 0
        """The tasks of the runs that passed."""
        self.shown = [0] * len(following)
        """For each task, those that follow it in such a run."""
        self.doubted = [0] * len(following)
        """For each task, those with which it has an order that no such run shows."""
        for first, later in enumerate(following):
            for second in reversed(list(members(later))):  # long runs show most
                if not self.shown[first] >> second & 1:
                    self._take(run(first, second))
        for first, later in enumerate(following):
            if not self.live >> first & 1:
                self._take(run(first, None))
            for second in members(later & ~self.shown[first]):
                self.doubted[first] |= 1 << second
                self.doubted[second] |= 1 << first

    def _take(self, moves: Moves | None) -> None:
        if moves is None or self._is_unmet(tuple(moves)):
            return
        later = 0
        for mark in filter(None, map(self._marks, reversed(moves))):
            self.shown[mark.bit_length() - 1] |= later
            later |= mark
        self.live |= later
