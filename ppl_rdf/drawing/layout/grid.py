"""Giving each step of a scope a column and a row, and each arc a row to run along.

Columns follow the longest path. Rows are filled depth first, a chain of steps at a time, each chain
just below all that is already beside it. So the longest way is a straight line, inner blocks lie
inside outer ones, and nothing shares a row with an arc. Positions along a row count in halves:
column c is at 2c, and the gap after it at 2c + 1.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from ppl_rdf._util.digraph import depth_first
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.steps import Gateway, Start, Step


@dataclass(eq=False, slots=True)
class GridEdge:
    """An arc as it is laid out: one that leaves a handler is taken to leave its host."""

    arc: Arc
    source: str
    target: str
    from_handler: bool


class GridRow(NamedTuple):
    """A row of a lane. Those of loops that pass above the steps have negative indexes."""

    lane: int
    place: int


class Track(NamedTuple):
    """The stretch of a row, in halves, that is kept for a chain or an edge."""

    row: GridRow
    start: int
    end: int


def arrange(steps: Sequence[Step], edges: Sequence[GridEdge], lanes: Mapping[str, int]) -> "Grid":
    """The grid of some steps, given the index of each one's lane."""
    grid = Grid(steps, edges, lanes, {})
    delays = grid.delays()
    return Grid(steps, edges, lanes, delays) if delays else grid


class Grid:
    """The column and row of each step of a scope, and the track of each edge."""

    def __init__(
        self,
        steps: Sequence[Step],
        edges: Sequence[GridEdge],
        lanes: Mapping[str, int],
        delays: Mapping[str, int],
    ) -> None:
        self.lanes = lanes
        self._delays = delays
        self.columns = dict.fromkeys((step.id for step in steps), 0)
        self.rows: dict[str, GridRow] = {}
        self.tracks: dict[GridEdge, Track] = {}
        self._exits: dict[str, list[GridEdge]] = {step.id: [] for step in steps}
        self._loops: defaultdict[str, list[GridEdge]] = defaultdict(
            list
        )  # by the step they return to
        self._skylines: dict[tuple[int, bool], list[int]] = {}  # by lane, and whether above it
        for edge in edges:
            self._exits[edge.source].append(edge)
        self._forks = {s.id for s in steps if isinstance(s, Gateway) and len(self._exits[s.id]) > 1}
        entered = {edge.target for edge in edges}
        roots = sorted(steps, key=lambda step: (not isinstance(step, Start), step.id in entered))
        self._rank(self._break_cycles([root.id for root in roots]), entered)
        for root in roots:
            if root.id not in self.rows:
                self._fill(root.id)

    def delays(self) -> dict[str, int]:
        """How far to move a step right, so that its edges pass a branch just after that ends."""
        endings: defaultdict[int, dict[str, Track]] = defaultdict(dict)
        for edge, track in self.tracks.items():
            if not self._exits[edge.target] and track.row == self.rows[edge.target]:
                endings[self.columns[edge.target]][edge.target] = track
        reach: dict[str, tuple[GridRow, GridRow]] = {}
        for edge, track in self.tracks.items():
            for step in (edge.target,) if edge.from_handler else (edge.source, edge.target):
                if track.row != self.rows[step]:
                    rows = (track.row, *reach.get(step, (self.rows[step],)))
                    reach[step] = (min(rows), max(rows))
        return {
            step: 1 + further
            for step, (low, high) in reach.items()
            for further in (0, 1)
            for ending, track in endings[self.columns[step] + further].items()
            if ending != step and low < track.row < high and track.start < 2 * self.columns[step]
        }

    def _break_cycles(self, roots: Sequence[str]) -> list[str]:
        """Sets aside the edges that lead back. Gives the steps, each after all it leads to."""
        order, back_edges = depth_first(roots, lambda step: [e.target for e in self._exits[step]])
        for source, target in back_edges:
            edge = next(edge for edge in self._exits[source] if edge.target == target)
            self._exits[source].remove(edge)
            self._loops[target].append(edge)
        return order

    def _rank(self, last_first: Sequence[str], entered: set[str]) -> None:
        for step in reversed(last_first):
            self.columns[step] += self._delays.get(step, 0)
            for edge in self._exits[step]:
                self.columns[edge.target] = max(self.columns[edge.target], self.columns[step] + 1)
        last = max(self.columns.values(), default=0)
        heights: dict[str, int] = {}
        for step in last_first:
            exits = self._exits[step]
            heights[step] = 1 + max([heights[edge.target] for edge in exits] or [0])
            if step not in entered:  # one with no arcs at all goes last, where it stretches nothing
                self.columns[step] = (
                    min((self.columns[e.target] for e in exits), default=last + 2) - 1
                )
            if len(exits) > 1:
                main = max(
                    exits,
                    key=lambda edge: (
                        not edge.from_handler,
                        self.lanes[edge.source] == self.lanes[edge.target],
                        heights[edge.target],
                    ),
                )
                exits.sort(key=lambda edge: (edge is not main, self.columns[edge.target]))

    def _fill(self, root: str) -> None:
        pending = self._lay_chain(root, None)
        while pending:
            edge = pending.pop()
            if self.columns[edge.target] <= self.columns[edge.source]:
                self._lay_loop(edge)
                continue
            changes_lane = self.lanes[edge.source] != self.lanes[edge.target]
            if edge.target in self.rows or (edge.from_handler and changes_lane):
                end = 2 * self.columns[edge.target] - (edge.target not in self.rows)
                start = 2 * self.columns[edge.source]
                self.tracks[edge] = self._reserve(self.lanes[edge.source], start, end)
            if edge.target not in self.rows:
                pending += self._lay_chain(edge.target, None if edge in self.tracks else edge)

    def _lay_chain(self, first: str, entry: GridEdge | None) -> list[GridEdge]:
        """Places the steps that follow `first` in a line. Gives their other edges, next last."""
        chain = [first]
        onward: dict[str, GridEdge] = {}
        while (exits := self._exits[chain[-1]]) and not exits[0].from_handler:
            onward[chain[-1]] = exits[0]
            if exits[0].target in self.rows:
                break
            chain.append(exits[0].target)
        for lane, group in groupby(chain, self.lanes.__getitem__):
            stretch = list(group)
            edges = [onward[step] for step, _ in pairwise(stretch)]
            start, end = 2 * self.columns[stretch[0]] - 1, 2 * self.columns[stretch[-1]] + 1
            if entry:
                edges.append(entry)
                drops = entry.source in self._forks or self.lanes[entry.source] == lane
                start = 2 * self.columns[entry.source] + (not drops)
            entry = onward.get(stretch[-1])
            # A fork's edge to another lane turns at once, so it runs along its target's row.
            if entry and (entry.target in self.rows or entry.source not in self._forks):
                edges.append(entry)
                end = 2 * self.columns[entry.target] - (entry.target not in self.rows)
                entry = None
            track = self._reserve(lane, start, end)
            self.rows.update(dict.fromkeys(stretch, track.row))
            self.tracks.update(dict.fromkeys(edges, track))
        return [
            edge
            for step in chain
            for edge in (*self._loops.get(step, ()), *reversed(self._exits[step]))
            if edge not in self.tracks
        ]

    def _lay_loop(self, edge: GridEdge) -> None:
        lane = self.lanes[edge.source]
        start, end = 2 * self.columns[edge.target] - 1, 2 * self.columns[edge.source] + 1
        on_top = self.rows.get(edge.source) == GridRow(lane, 0) >= self.rows[edge.target]
        self.tracks[edge] = self._reserve(lane, start, end, on_top and not edge.from_handler)

    def _reserve(self, lane: int, start: int, end: int, above: bool = False) -> Track:
        skyline = self._skylines.setdefault((lane, above), [])
        stretch = slice(start + 1, end + 2)  # the first gap is at -1
        skyline += [0] * (stretch.stop - len(skyline))
        depth = max(skyline[stretch])
        skyline[stretch] = [depth + 1] * (end + 1 - start)
        return Track(GridRow(lane, -1 - depth if above else depth), start, end)
