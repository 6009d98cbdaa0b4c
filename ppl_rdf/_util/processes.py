"""Work in other processes: an ordered map over a pool, and a job that can be killed."""

import faulthandler
import gc
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from enum import Enum, auto
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple, NoReturn, TypeVar

from ppl_rdf._util.gc import relax_gc

_T = TypeVar("_T")
_R = TypeVar("_R")

CAN_FORK = sys.platform == "linux"  # elsewhere the system's own libraries do not survive it

_CHUNK = 16  # items that go to a fork together
_LONGEST_WAIT = 3600.0  # seconds at a time, since the system cannot wait for just any number
_inherited: Callable[[Any], Any]


# An ordered map


def usable_cores() -> int:
    """How many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def process_pool(processes: int) -> Executor:
    """A pool whose workers leave Ctrl-C to their parent, and do not outlive it."""
    return ProcessPoolExecutor(processes, initializer=become_worker)


def ordered_map(
    function: Callable[[_T], _R],
    tasks: Iterable[_T | None],
    submit: Callable[[Callable[[_T], _R], _T], Future[_R]],
    ahead: Callable[[], int],
) -> Iterator[_R]:
    """The results of tasks in their order, with only `ahead()` under way, so memory stays level.

    None among the tasks says that the next cannot be made until another result is in. Raises
    `BrokenExecutor` if a worker is killed.
    """
    running: deque[Future[_R]] = deque()
    try:
        for task in tasks:
            if task is not None:
                running.append(submit(function, task))
            if task is None or len(running) > ahead():
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def forked_map(
    function: Callable[[_T], _R], items: Sequence[_T], cores: int = 0, chunk: int = _CHUNK
) -> Iterator[_R]:
    """An `ordered_map` in forks of this process, where that is safe. It pickles only items.

    By default it uses all `cores`. They take a `chunk` of items at a time.
    """
    cores = (cores or usable_cores()) if CAN_FORK else 1
    if cores == 1:
        yield from map(function, items)
        return
    chunks = (items[start : start + chunk] for start in range(0, len(items), chunk))
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(
        min(cores, len(items) // chunk + 1), context, _inherit, (function,)
    ) as forks:
        for results in ordered_map(_map_inherited, chunks, forks.submit, lambda: 4 * cores):
            yield from results


def forked_calls(calls: Sequence[Callable[[], _R]], cores: int) -> Iterator[_R]:
    """The result of each call, in order, made in forks. A single call is made here."""
    return forked_map(lambda n: calls[n](), range(len(calls)), min(cores, len(calls) or 1), 1)


def _inherit(function: Callable[[Any], Any]) -> None:
    global _inherited
    _inherited = function
    become_worker()


def _map_inherited(items: Sequence[Any]) -> list[Any]:
    return list(map(_inherited, items))


def become_worker() -> None:
    """Has this process leave Ctrl-C to its parent, and end with it."""

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()  # a collection would copy every page that a fork shares with its parent
    relax_gc()
    threading.Thread(target=follow_parent, daemon=True).start()


# A killable job


class Limits(NamedTuple):
    """What one job for a client may use, and how many may run at once."""

    seconds: float = 30
    memory_mb: int = 1024  # beyond the loaded library
    result_mb: float = 64
    workers: int = 8

    def excess(self, size: int) -> str:
        """A clause that says that a result of this many bytes is too large, or else nothing."""
        if size > self.result_mb * (1 << 20):
            return f"its result is over the limit of {self.result_mb:g} MB"
        return ""


class StopCause(Enum):
    """Why a job's process ended before the job did."""

    DEADLINE = auto()
    MEMORY = auto()
    NESTING = auto()  # its stack overflowed
    KILLED = auto()

    @classmethod
    def of_signal(cls, number: int) -> "StopCause":
        """The cause for a process that ran under `limit_time` and `limit_memory`."""
        match number:
            case signal.SIGALRM:
                return cls.DEADLINE
            case signal.SIGABRT:
                return cls.MEMORY
            case signal.SIGSEGV | signal.SIGBUS:
                return cls.NESTING
        return cls.KILLED

    def explain(self, seconds: float, memory_mb: int | None) -> str:
        """A clause that says what happened to a job with these limits."""
        match self:
            case StopCause.DEADLINE:
                return f"it ran past the deadline of {seconds:g} s"
            case StopCause.MEMORY if memory_mb:
                return f"it needed more than {memory_mb} MB of memory"
            case StopCause.MEMORY:
                return "it needed too much memory"
            case StopCause.NESTING:
                return "it is nested too deeply"
        return "its worker died"


class JobStoppedError(Exception):
    """A job that did not finish. Its text is a clause that says why."""

    def __init__(self, cause: StopCause, seconds: float, memory_mb: int | None) -> None:
        super().__init__(cause.explain(seconds, memory_mb))
        self.cause = cause


def run_killable(job: Callable[[], _R], seconds: float, memory_mb: int | None = None) -> _R:
    """The result of a job that cannot be interrupted, made in a fork. See `stream_killable`."""
    (result,) = stream_killable((job() for _ in range(1)), seconds, memory_mb)
    return result


def stream_killable(
    items: Iterable[_R], seconds: float, memory_mb: int | None = None
) -> Iterator[_R]:
    """The items of a lazy iterable, made in a fork that is killed once it passes a limit.

    Then `JobStoppedError` follows the items that came in time. Any exception of the job's own is
    raised here. Both must be picklable. `memory_mb` is on top of what this process holds.
    """
    end = time.monotonic() + seconds
    receiving, sending = Pipe(duplex=False)
    if (child := os.fork()) == 0:
        receiving.close()
        _send_all(items, sending, seconds, memory_mb)
    sending.close()
    cause, is_reaped = StopCause.DEADLINE, False
    try:
        while (left := end - time.monotonic()) > 0:
            if not receiving.poll(min(left, _LONGEST_WAIT)):
                continue
            try:
                message = receiving.recv()
            except (EOFError, OSError):
                status, is_reaped = os.waitpid(child, 0)[1], True
                cause = StopCause.of_signal(-os.waitstatus_to_exitcode(status))
                break
            match message:
                case [item]:
                    yield item
                case Exception():
                    raise message
                case _:
                    return
        raise JobStoppedError(cause, seconds, memory_mb)
    finally:
        receiving.close()
        if not is_reaped:
            os.kill(child, signal.SIGKILL)
            # Its memory takes a while to free, and the answer should not wait for that.
            threading.Thread(target=os.waitpid, args=(child, 0), daemon=True).start()


def _send_all(
    items: Iterable[object], sending: Connection, seconds: float, memory_mb: int | None
) -> NoReturn:
    try:
        faulthandler.disable()  # the parent says why it stopped
        limit_time(seconds + 1)  # in case the parent is itself killed first
        limit_memory(memory_mb)
        for item in items:
            sending.send([item])
        sending.send(None)
    except MemoryError:
        os.abort()
    except Exception as fault:
        sending.send(fault)
    finally:
        os._exit(0)


def limit_time(seconds: float) -> None:
    """Has the kernel end this process after so long, whatever it is doing. Infinity lifts that."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, 0 if math.isinf(seconds) else min(seconds, 1e8))


def limit_memory(more_mb: int | None) -> None:
    """Lets this process take only so much more memory, and leave no core file.

    Native code then aborts. Abort on a `MemoryError` too, so that the parent sees one cause.
    """
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if more_mb and sys.platform == "linux":  # macOS does not enforce the limit
        with open("/proc/self/statm") as sizes:
            cap = int(sizes.read().split()[0]) * resource.getpagesize() + (more_mb << 20)
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (cap if hard < 0 else min(cap, hard), hard))
