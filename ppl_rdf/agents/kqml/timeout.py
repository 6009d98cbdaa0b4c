"""Collecting answers until a deadline, from a query that cannot itself be interrupted."""

import math
import os
import signal
import threading
from collections.abc import Iterator
from multiprocessing.connection import Connection, Pipe
from typing import NamedTuple, NoReturn

from ppl_rdf.model.diagnostics import PplError
from ppl_rdf.search.deadlines import Deadline

_UNFINISHED = "before the query had ended"
_LONGEST_WAIT = 3600.0  # seconds at a time, since the system cannot wait for just any number


class Collected(NamedTuple):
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
    receiving, sending = Pipe(duplex=False)
    if (child := os.fork()) == 0:
        _send_all(coming, sending)
    sending.close()
    answers: list[str] = []
    try:
        while deadline.left:
            if receiving.poll(min(deadline.left, _LONGEST_WAIT)):
                match receiving.recv():
                    case str(answer):
                        answers.append(answer)
                    case PplError() as fault:
                        raise fault
                    case _:
                        return Collected(answers)
        return Collected(answers, deadline.missed(_UNFINISHED))
    except EOFError:
        return Collected(answers, "the query needed too much memory, or is nested too deeply")
    finally:
        receiving.close()
        os.kill(child, signal.SIGKILL)
        # Its memory takes a while to free, and the answer should not wait for that.
        threading.Thread(target=os.waitpid, args=(child, 0), daemon=True).start()


def _send_all(coming: Iterator[str], sending: Connection) -> NoReturn:
    try:
        for answer in coming:
            sending.send(answer)
        sending.send(None)
    except PplError as fault:
        sending.send(fault)
    finally:
        os._exit(0)
