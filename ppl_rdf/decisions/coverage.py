"""The search for a part of a box that none of some rows match."""

from collections.abc import Iterator, Sequence

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.verdicts import BudgetError
from ppl_rdf.decisions.regions import Regions


class Coverage:
    """Searches in one table. The problem is NP-hard, so all share a number of `steps`."""

    def __init__(self, regions: Regions, steps: int) -> None:
        self._regions, self._steps = regions, steps

    def uncovered(self, box: Sequence[int], rows: int) -> list[int] | None:
        """A part of a box that none of these rows meets, or None. May raise `BudgetError`.

        It cuts the box in two, again and again, until a part meets no row or lies within one.
        """
        if not all(box):
            return None
        rows &= self._regions.meeting(box)
        if (corner := self._corner(box, rows)) is not None:
            return corner
        pending = [(list(box), rows)]
        while pending:
            part, rows = pending.pop()
            if not rows:
                return part
            if not rows & self._regions.holding(part):
                pending += self._halves(part, rows)
        return None

    def _corner(self, box: Sequence[int], rows: int) -> list[int] | None:
        """The like, by taking the barer end of each axis in turn. That settles most searches."""
        corner = list(box)
        for axis, index in enumerate(self._regions.indexes if rows else ()):
            ends = (next(members(box[axis])), box[axis].bit_length() - 1)
            place = min(ends, key=lambda end: (rows & index.at[end]).bit_count())
            corner[axis], rows = 1 << place, rows & index.at[place]
            if not rows:
                break
        return None if rows else corner

    def _halves(self, box: list[int], rows: int) -> list[tuple[list[int], int]]:
        """The box, cut along that side of the first row which cuts the fewest others."""
        best: tuple[int, int, list[tuple[int, int]]] | None = None
        for axis, below in self._sides(box, next(members(rows))):
            self._steps -= 1
            if self._steps < 0:
                raise BudgetError
            meeting = self._regions.indexes[axis].meeting
            halves = [(mask, rows & meeting(mask)) for mask in (below, box[axis] ^ below)]
            size = sum(left.bit_count() for _, left in halves)
            if best is None or size < best[0]:
                best = size, axis, halves
            if size == rows.bit_count():
                break
        assert best, "a row that meets a box and does not hold it has a side within it"
        _, axis, halves = best
        halves.sort(key=lambda half: -half[1].bit_count())
        return [([*box[:axis], mask, *box[axis + 1 :]], left) for mask, left in halves]

    def _sides(self, box: Sequence[int], row: int) -> Iterator[tuple[int, int]]:
        """Each side of a row that lies within a box: its axis, and the classes below it."""
        for axis, (mask, own) in enumerate(zip(box, self._regions.boxes[row], strict=True)):
            for edge in members(own ^ own << 1) if mask & ~own else ():
                if (below := mask & ((1 << edge) - 1)) not in (0, mask):
                    yield axis, below
