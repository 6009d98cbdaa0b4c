"""Spreading work over the cores, with nothing to copy to them but the items."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_MOST_PROCESSES = 8
_job: Callable[[Any], Any]


def forked_map(job: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
    """Like `map`, in forks of this process where that is safe. `job` need not be picklable."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    if cores == 1:
        yield from map(job, items)
        return
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(min(cores, _MOST_PROCESSES), context, _adopt, (job,)) as forks:
        yield from forks.map(_run, items, chunksize=16)


def _adopt(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us, without a traceback each


def _run(item: object) -> Any:
    return _job(item)
