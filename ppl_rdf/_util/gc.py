"""Keeping Python's garbage collector out of the way while the model is built and searched.

The model is a great many small objects without cycles, which the collector only visits in vain.
"""

import gc
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

_T = TypeVar("_T")
_SELDOM = (200_000, 20, 20)


def relax_gc() -> None:
    """For a process of our own."""
    gc.set_threshold(*_SELDOM)


def promote() -> None:
    """Counts all that exists as long-lived, so that the next young collection does not visit it."""
    if not gc.get_freeze_count():  # else the process has frozen objects of its own
        gc.freeze()
        gc.unfreeze()


def weak_cached_method(method: Callable[..., _T]) -> Callable[..., _T]:
    """A cached method for its own object to keep. `cache` alone would tie the two in a cycle."""
    bound: Any = method
    return cache(partial(bound.__func__, weakref.proxy(bound.__self__)))


@contextmanager
def relaxed_gc() -> Iterator[None]:
    """For a job in the caller's process, whose own setting comes back afterwards."""
    before = gc.get_threshold()
    relax_gc()
    try:
        yield
    finally:
        if before != _SELDOM:  # else another thread's job is under way, and will put it back
            gc.set_threshold(*before)
