"""Where tasks run: in this process, in a pool of them, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from typing import TypeVar

from ppl_rdf._util.gc import relax_gc
from ppl_rdf.model.diagnostics import InputError, MissingExtraError

_T = TypeVar("_T")
_R = TypeVar("_R")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(ExitStack):
    """`jobs` processes, or the Dask `scheduler` at an address. They start when first needed."""

    def __init__(self, jobs: int, scheduler: str | None = None) -> None:
        super().__init__()
        self.jobs = jobs
        self._scheduler = scheduler

    def map(self, function: Callable[[_T], _R], tasks: Iterable[_T | None]) -> Iterator[_R]:
        """The results in order. Only a few tasks are under way at once, so memory stays level.

        None among the tasks says that the next cannot be made until another result is in.
        """
        if self.jobs == 1 and not self._scheduler:
            yield from (function(task) for task in tasks if task is not None)
            return
        running: deque[Future[_R]] = deque()
        try:
            for task in tasks:
                if task is not None:
                    running.append(self._executor.submit(function, task))
                if task is None or len(running) > 4 * self.jobs:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenExecutor:
            raise InputError.at("a worker process was killed, perhaps for lack of memory") from None
        finally:
            for future in running:
                future.cancel()

    @cached_property
    def _executor(self) -> Executor:
        if not self._scheduler:
            return self.enter_context(ProcessPoolExecutor(self.jobs, initializer=become_worker))
        try:
            from distributed import Client
        except ImportError:
            raise MissingExtraError("--scheduler", "cluster") from None
        try:
            client = self.enter_context(Client(self._scheduler, timeout=10, set_as_default=False))
        except (OSError, ValueError) as fault:
            raise InputError.at(
                f"no Dask scheduler answers at {self._scheduler}: {fault}"
            ) from None
        self.jobs = max(sum(client.nthreads().values()), 2)
        executor: Executor = client.get_executor(pure=False)
        return executor


def become_worker() -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    relax_gc()
    threading.Thread(target=follow_parent, daemon=True).start()
