"""Where tasks run: in this process, in a pool of them, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TypeVar

from ppl_rdf._util.processes import ordered_map, process_pool
from ppl_rdf.graph.shacl.engines import works_in_forks
from ppl_rdf.model.diagnostics import MissingExtraError, RemoteError, WorkerError

_T = TypeVar("_T")
_R = TypeVar("_R")


@contextmanager
def worker_faults() -> Iterator[None]:
    """Turns the end of a pool, one of whose processes was killed, into an error that says so."""
    try:
        yield
    except BrokenExecutor:
        raise WorkerError from None


class Workers(ExitStack):
    """`jobs` processes, or the Dask `scheduler` at an address. They start when first needed."""

    def __init__(self, jobs: int, scheduler: str | None = None) -> None:
        super().__init__()
        self.jobs = jobs
        self._scheduler = scheduler

    @property
    def is_local(self) -> bool:
        """Whether they are this process or its children."""
        return not self._scheduler

    def map(self, function: Callable[[_T], _R], tasks: Iterable[_T | None]) -> Iterator[_R]:
        """The results of an `ordered_map` on these workers."""
        if self.is_local and (self.jobs == 1 or not works_in_forks()):
            yield from (function(task) for task in tasks if task is not None)
            return
        with worker_faults():
            yield from ordered_map(function, tasks, self._submit, lambda: self.jobs * 3 // 2)

    def _submit(self, function: Callable[[_T], _R], task: _T) -> Future[_R]:
        return self._executor.submit(function, task)

    @cached_property
    def _executor(self) -> Executor:
        if not self._scheduler:
            return self.enter_context(process_pool(self.jobs))
        try:
            from distributed import Client
        except ImportError:
            raise MissingExtraError("A Dask scheduler", "cluster") from None
        try:
            client = self.enter_context(Client(self._scheduler, timeout=10, set_as_default=False))
        except (OSError, ValueError) as fault:
            raise RemoteError(f"no Dask scheduler answers: {fault}", self._scheduler) from None
        self.jobs = max(sum(client.nthreads().values()), 2)
        executor: Executor = client.get_executor(pure=False)
        return executor
