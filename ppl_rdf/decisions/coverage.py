"""The search for a point of a box that none of some rows match."""

from collections.abc import Sequence

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.verdicts import BudgetError
from ppl_rdf.decisions.regions import Regions


class Coverage:
    """Searches in one table. The problem is NP-hard, so all share a number of `steps`."""

    def __init__(self, regions: Regions, steps: int) -> None:
        self._regions, self._steps = regions, steps

    def uncovered(self, box: Sequence[int], rows: int) -> list[int] | None:
        """A part of a box that none of these rows meets, or None. May raise `BudgetError`.

        It splits the axis that most of the rows test, until no row is left or one holds the rest.
        """
        if not all(box):
            return None
        indexes = self._regions.indexes
        holding = [index.holding(mask) for index, mask in zip(indexes, box, strict=True)]
        covered: set[tuple[int, tuple[int, ...]]] = set()
        found = list(box)

        def search(rows: int, axes: tuple[int, ...]) -> bool:
            if not rows:
                return True
            whole = rows
            for axis in axes:
                whole &= holding[axis]
            if whole or (rows, axes) in covered:
                return False
            self._spend(len(axes))
            axis = min(axes, key=lambda each: (rows & holding[each]).bit_count())
            rest, at = tuple(each for each in axes if each != axis), indexes[axis].at
            tried: set[int] = set()
            for place in members(box[axis]):
                self._spend(1)
                if (left := rows & at[place]) not in tried:
                    tried.add(left)
                    if search(left, rest):
                        found[axis] = 1 << place
                        return True
            covered.add((rows, axes))
            return False

        return found if search(rows & self._regions.meeting(box), (*range(len(box)),)) else None

    def _spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise BudgetError
