"""The cells of CSV text, read a block of lines at a time."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, islice

from ppl_rdf.model.diagnostics import InputError, Position

_BLOCK = 1 << 16  # characters, so few that their cells stay in the processor's cache


class Blocks:
    """CSV text, read a block of lines at a time.

    `advance` takes a block, which can then be read as `plain_columns`, or else as `rows`.
    """

    def __init__(self, data: bytes, separator: str) -> None:
        self._text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")
        self._separator = separator
        self._block = ""
        self.lines = range(1, 1)

    def advance(self) -> bool:
        """Returns False at the end of the text."""
        self._block = self._text.read(_BLOCK) + self._text.readline()
        if self._block and not self._block.endswith("\n"):
            self._block += "\n"
        self.lines = range(self.lines.stop, self.lines.stop + self._block.count("\n"))
        return bool(self.lines)

    def plain_columns(self, width: int, places: Iterable[int]) -> list[list[str]]:
        """These columns, if the block has no quote and each line has `width` cells; else none.

        One split of the whole block is several times as fast as a list for each row.
        """
        if '"' in self._block:
            return []
        cells = self._block.replace("\n", "\n".center(3, self._separator)).split(self._separator)
        cells.pop()
        ends = cells[width :: width + 1]
        is_even = ends.count("\n") == len(ends) == len(self.lines)
        return [cells[place :: width + 1] for place in places] if is_even else []

    def rows(self, *, strict: bool = True) -> tuple[list[list[str]], Sequence[int]]:
        """The rows, and the line that each begins on. Quoted line ends make the block longer."""
        first, source = self.lines.start, chain(io.StringIO(self._block), self._text)
        reader = csv.reader(source, delimiter=self._separator, skipinitialspace=True, strict=strict)
        try:
            rows = list(islice(reader, len(self.lines)))
        except csv.Error as fault:
            advice = f"look for a stray quote between line {first} and here"
            position = Position(first - 1 + reader.line_num)
            raise InputError.at(f"not valid CSV: {fault}; {advice}", position) from None
        self.lines = range(first, first + reader.line_num)
        if len(self.lines) == len(rows):
            return rows, self.lines
        heights = (1 + "".join(row).count("\n") for row in rows[:-1])
        return rows, list(accumulate(heights, initial=first))
