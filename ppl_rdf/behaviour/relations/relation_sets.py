"""What is known of the tasks of one procedure, as sets of bits: one for each task's position."""

from collections.abc import Sequence
from typing import Protocol


class RelationSets(Protocol):
    """A sequence has a set for each task. Each holds only what has been shown."""

    @property
    def complete(self) -> bool:
        """Whether a pair that is not in one of the sets is known not to be so related."""
        return True

    @property
    def notes(self) -> Sequence[str]:
        """A sentence for each budget that ran out, and each rule that only approximates."""
        return ()

    @property
    def succeeds(self) -> bool | None:
        """Whether any run succeeds."""

    @property
    def live(self) -> int:
        """The tasks that can occur."""

    @property
    def occurrence(self) -> tuple[int, int, int]:
        """The tasks that occur always, sometimes and never."""

    @property
    def concurrent(self) -> Sequence[int]:
        """Those that some state enables beside it, where neither disables the other."""

    @property
    def preceding(self) -> Sequence[int]:
        """Those that some run has before it."""

    @property
    def following(self) -> Sequence[int]:
        """Those that some run has after it."""

    @property
    def required(self) -> Sequence[int]:
        """Those in every successful run that has it, itself too, if there is one."""

    @property
    def causes(self) -> Sequence[int] | None:
        """Those that it can come after for a reason, and not just by chance. None if unknown."""
