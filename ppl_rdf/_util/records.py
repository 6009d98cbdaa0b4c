"""A long sequence of records that is held as plain tuples.

The garbage collector soon forgets a plain tuple of strings and numbers, but visits a named one in
each full pass. For a million records those passes take far longer than making the records.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

_T = TypeVar("_T")


class Records(Sequence[_T]):
    """The record of each row, made whenever it is asked for."""

    __slots__ = ("_make", "rows")

    def __init__(self, make: Callable[[Any], _T], rows: Sequence[Any]) -> None:
        self._make, self.rows = make, rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        found = self.rows[index]
        return list(map(self._make, found)) if isinstance(index, slice) else self._make(found)

    def __iter__(self) -> Iterator[_T]:
        return map(self._make, self.rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))
