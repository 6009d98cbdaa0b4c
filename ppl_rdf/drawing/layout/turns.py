"""Where each edge of a grid turns between its track and its ends."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from ppl_rdf.drawing.layout.grid import Grid, GridEdge, GridRow


class VerticalSide(StrEnum):
    """The side of a step by which an edge can leave or enter it vertically."""

    TOP = "top"
    BOTTOM = "bottom"


class Turn(NamedTuple):
    """An upright piece of an edge: straight from a `side` of its step, or else in the gap by it.

    The edges that leave one step share their upright piece, and so do those that enter one.
    """

    step: str
    leaves: bool
    side: VerticalSide | None = None


class Turns:
    """The choice of where each edge of a grid bends.

    `allowed(edge, turn)` says whether a step's shape lets an edge use that side.
    """

    def __init__(
        self, grid: Grid, edges: Sequence[GridEdge], allowed: Callable[[GridEdge, Turn], bool]
    ) -> None:
        self.out: dict[GridEdge, Turn] = {}
        self.into: dict[GridEdge, Turn] = {}
        self.sides: defaultdict[str, set[VerticalSide]] = defaultdict(set)
        self._grid = grid
        self._allowed = allowed
        self._steps: defaultdict[int, list[GridRow]] = defaultdict(list)
        self._uprights: defaultdict[int, dict[Turn, tuple[GridRow, GridRow]]] = defaultdict(dict)
        for step, row in sorted(grid.rows.items(), key=lambda item: item[1]):
            self._steps[grid.columns[step]].append(row)
        for edge in sorted(edges, key=lambda e: grid.columns[e.target] <= grid.columns[e.source]):
            if turn := self._turn(edge, edge.source, leaves=True):
                self.out[edge] = turn
            if turn := self._turn(edge, edge.target, leaves=False):
                self.into[edge] = turn

    def _turn(self, edge: GridEdge, step: str, leaves: bool) -> Turn | None:
        grid = self._grid
        track, row, column = grid.tracks[edge], grid.rows[step], grid.columns[step]
        if track.row == row:
            return None
        side = VerticalSide.TOP if track.row < row else VerticalSide.BOTTOM
        turn = Turn(step, leaves, side)
        low, high = sorted((row, track.row))
        steps, uprights = self._steps[column], self._uprights[column]
        if not (
            track.start <= 2 * column <= track.end
            and bisect_right(steps, high) - bisect_left(steps, low) == 1
            and self._allowed(edge, turn)
            and not any(t != turn and a < high and low < b for t, (a, b) in uprights.items())
        ):
            return Turn(step, leaves)
        known = uprights.get(turn, (low, high))
        uprights[turn] = (min(low, known[0]), max(high, known[1]))
        self.sides[step].add(side)
        return turn
