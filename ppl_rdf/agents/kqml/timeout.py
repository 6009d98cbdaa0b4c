"""Collecting answers until a deadline, from a query that cannot itself be interrupted."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ppl_rdf._util.processes import JobStoppedError, StopCause, stream_killable
from ppl_rdf.search.deadlines import Deadline

_UNFINISHED = "before the query had ended"


class Collected(NamedTuple):
    """The answers that came in time."""

    answers: list[str]
    partial: str = ""  # why there may be more


def collect_steadily(deadline: Deadline, coming: Iterator[str]) -> Collected:
    """For answers that never take long, so that a look at the clock between them is enough."""
    answers = []
    for answer in coming:
        answers.append(answer)
        if not deadline.left:
            return Collected(answers, deadline.missed(_UNFINISHED))
    return Collected(answers)


def collect_until(deadline: Deadline, coming: Iterator[str]) -> Collected:
    """Under a deadline, the answers come from a process of their own, which is ended in time."""
    if math.isinf(deadline.seconds):
        return Collected(list(coming))
    answers: list[str] = []
    try:
        answers.extend(stream_killable(coming, deadline.left))
    except JobStoppedError as stop:
        if stop.cause is StopCause.DEADLINE:
            return Collected(answers, deadline.missed(_UNFINISHED))
        return Collected(answers, "the query needed too much memory, or is nested too deeply")
    return Collected(answers)
