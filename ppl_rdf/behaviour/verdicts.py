"""What checking can conclude, and how long it may look."""

from enum import StrEnum

BUDGET = 20_000
"""How many states a search may visit, beyond one for each move of its game."""

REPLAY_BUDGET = 200_000
"""How many moves replay may consider for one event, over all the states that it visits."""

UNMET = "no way was found to meet the preconditions on the run"


class BudgetError(Exception):
    """The search for an event of a log gave up."""


class Verdict(StrEnum):
    """Whether a procedure is sound: no two tokens meet, and every run can come to a proper end."""

    SOUND = "sound"
    UNSOUND = "unsound"
    UNKNOWN = "unknown"
