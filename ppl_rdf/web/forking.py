"""Spreading work over the cores, with nothing to copy to them but the items."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar

from ppl_rdf.bulk.workers import become_worker, usable_cores
from ppl_rdf.model.diagnostics import InputError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_MOST_PROCESSES = 8
_job: Callable[[Any], Any]


def forked_map(job: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
    """Like `map`, in forks of this process where that is safe. `job` need not be picklable."""
    cores = usable_cores() if sys.platform == "linux" else 1
    if cores == 1:
        yield from map(job, items)
        return
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(min(cores, _MOST_PROCESSES), context, _adopt, (job,)) as forks:
        try:
            yield from forks.map(_run, items, chunksize=16)
        except BrokenExecutor:
            raise InputError.at("a worker process was killed, perhaps for lack of memory") from None


def _adopt(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    become_worker()


def _run(item: object) -> Any:
    return _job(item)
