"""The kinds of problem that a check finds in the runs of a procedure."""

from enum import StrEnum


class ProblemKind(StrEnum):
    """What can be wrong with the runs of a procedure, or between pools."""

    DEADLOCK = "deadlock"
    LIVELOCK = "livelock"
    LACK_OF_SYNCHRONISATION = "lack-of-synchronisation"
    NO_WAY_OUT = "no-way-out"
    ENDLESS_RECURSION = "endless-recursion"
    ENDLESS_CALL = "endless-call"
    UNANSWERED_WAIT = "unanswered-wait"
    MUTUAL_WAIT = "mutual-wait"
    UNTAKEN_MESSAGE = "untaken-message"  # this and the rest do not make a procedure unsound
    UNCAUGHT_CODE = "uncaught-code"
    DEAD_STEP = "dead-step"
    END_REACHED_TWICE = "end-reached-twice"
