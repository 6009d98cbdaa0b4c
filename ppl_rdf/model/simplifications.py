"""Marks on the steps where the model is simpler than its source, each with its direction."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Bias(StrEnum):
    """How the runs of a simplified step differ from those that its source allows."""

    ADDS = "adds-runs"  # each run of the source is kept, one that gets stuck too
    REMOVES = "removes-runs"  # each run that is kept is one of the source
    BOTH = "changes-runs"


class Simplification(NamedTuple):
    """Something about a step that bears on control flow and is not modelled.

    One that adds runs spoils a witness that uses the step. One that removes runs spoils the claims
    about all runs that it can reach.
    """

    reason: str
    bias: Bias = Bias.BOTH

    @property
    def adds(self) -> bool:
        return self.bias is not Bias.REMOVES

    @property
    def removes(self) -> bool:
        return self.bias is not Bias.ADDS


def in_order(marks: Iterable[Simplification]) -> tuple[Simplification, ...]:
    """Marks as a step holds them: each once, sorted, since a graph keeps no order."""
    return tuple(sorted(set(marks)))
