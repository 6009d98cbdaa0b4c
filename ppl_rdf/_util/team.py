"""Processes that all run one job in step, each on its own part of the data."""

from collections.abc import Hashable, Sequence
from typing import TypeVar

_T = TypeVar("_T")


class Team:
    """A team of one, which owns everything. A member of a larger one overrides both methods."""

    def owns(self, key: Hashable) -> bool:
        """Whether the work on something falls to this member."""
        return True

    def gather(self, part: _T) -> Sequence[_T]:
        """What each member gives here, in their order. All of them must come to this call."""
        return [part]


ALONE = Team()
