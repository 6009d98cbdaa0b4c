"""Collecting answers until a deadline, from a query that cannot itself be interrupted."""

import math
import os
import signal
from collections.abc import Iterator
from multiprocessing.connection import Connection, Pipe
from typing import NamedTuple, NoReturn

from ppl_rdf.dialog.search.deadlines import Deadline
from ppl_rdf.model.diagnostics import PplError

_LONGEST_WAIT = 3600.0  # seconds at a time, since the system cannot wait for just any number


class Collected(NamedTuple):
    answers: list[str]
    partial: str = ""  # why there may be more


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
        return Collected(answers, deadline.missed("before the query had ended"))
    except EOFError:
        return Collected(answers, "the query needed too much memory, or is nested too deeply")
    finally:
        receiving.close()
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _send_all(coming: Iterator[str], sending: Connection) -> NoReturn:
    try:
        for answer in coming:
            sending.send(answer)
        sending.send(None)
    except PplError as fault:
        sending.send(fault)
    finally:
        os._exit(0)
