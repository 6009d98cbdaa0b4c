"""Sets of small numbers, held as the bits of an int."""

from collections.abc import Iterator


def members(bits: int) -> Iterator[int]:
    """The numbers in a set, least first."""
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
