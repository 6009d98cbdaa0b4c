"""Doing a batch of work in a fork, whose memory the system takes back all at once.

Python takes a third as long to collect what analysing a batch leaves behind as to analyse it.
"""

import gc
import os
import pickle
import select
import threading
from collections.abc import Callable
from functools import partial
from traceback import format_exc
from typing import BinaryIO, NoReturn, TypeVar

from ppl_rdf._util.gc import is_relaxed, relax_gc
from ppl_rdf._util.processes import CAN_FORK
from ppl_rdf.graph.shacl.engines import works_in_forks
from ppl_rdf.model.diagnostics import PplError, WorkerError

_R = TypeVar("_R")

_OBJECTS = 2_000_000  # more than an ordinary batch makes, so only a long search is collected
_warm: set[object] = set()


def warm_up(rehearsal: Callable[[], None], *tasks: object) -> None:
    """Has a rehearsal stand for the first batch of some tasks, here and in any later fork."""
    if CAN_FORK and is_relaxed():
        rehearsal()
        _warm.update(tasks)


def without_garbage(task: partial[_R], batch: object) -> _R:
    """What a task makes of a batch. In a process that is not ours it is an ordinary call.

    The first batch of each task is done here and never collected, so that the forks for the rest
    inherit all that it imported and compiled.
    """
    if not (CAN_FORK and is_relaxed() and works_in_forks()):
        return task(batch)
    gc.set_threshold(_OBJECTS)
    try:
        if task.func in _warm:
            return _in_fork(partial(task, batch))
        _warm.add(task.func)
        return task(batch)
    finally:
        gc.freeze()
        relax_gc()


def _in_fork(job: Callable[[], _R]) -> _R:
    reading, writing = os.pipe()
    with open(reading, "rb") as source:
        with open(writing, "wb") as sink:
            if (child := os.fork()) == 0:
                source.close()
                _answer(job, sink)
        data = source.read()
    if os.waitpid(child, 0)[1]:
        raise WorkerError
    outcome: _R | Exception = pickle.loads(data)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _answer(job: Callable[[], object], sink: BinaryIO) -> NoReturn:
    def follow_parent() -> None:
        (watch := select.poll()).register(sink, select.POLLERR)  # as when nobody reads any more
        if any(events & select.POLLERR for _, events in watch.poll()):
            os._exit(1)

    try:
        threading.Thread(target=follow_parent, daemon=True).start()
        try:
            outcome = job()
        except Exception as fault:
            outcome = fault
            if not isinstance(fault, PplError):
                fault.add_note(format_exc())
        pickle.dump(outcome, sink, pickle.HIGHEST_PROTOCOL)
        sink.flush()
        os._exit(0)
    finally:
        os._exit(1)
