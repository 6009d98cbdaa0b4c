"""Doing as much as there is time for."""

import math
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Deadline(NamedTuple):
    """A time that is `seconds` after `started`, a reading of `time.monotonic`."""

    started: float
    seconds: float = math.inf

    @property
    def left(self) -> float:
        """The seconds that remain, or 0."""
        return max(self.started + self.seconds - time.monotonic(), 0)

    def share(self, fraction: float) -> "Deadline":
        """An earlier deadline, which leaves time for the stages that follow."""
        return Deadline(time.monotonic(), self.left * fraction)

    def cut(self, items: Iterable[T], at_least: int) -> Iterator[T]:
        """The items until the time is up. The first few come regardless, to give some result."""
        end = self.started + self.seconds
        for given, item in enumerate(items):
            if given >= at_least and time.monotonic() >= end:
                return
            yield item

    def missed(self, progress: str) -> str:
        """The reason why a result is partial."""
        return f"the deadline of {self.seconds:g} s came {progress}"
