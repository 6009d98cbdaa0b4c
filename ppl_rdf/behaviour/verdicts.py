"""What checking can conclude, and how long it may look."""

from enum import StrEnum

BUDGET = 20_000
"""How many states a search may visit, beyond one for each move of its game."""


class Verdict(StrEnum):
    SOUND = "sound"
    UNSOUND = "unsound"
    UNKNOWN = "unknown"
