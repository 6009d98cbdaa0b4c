"""Keeping Python's garbage collector out of the way while the model is built and searched.

The model is a great many small objects without cycles, which the collector only visits in vain.
Only the command and the workers may change it: a Python caller's process is not ours.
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
    """Makes collections rare, for the rest of this process."""
    gc.set_threshold(*_SELDOM)


def is_relaxed() -> bool:
    """Whether `relax_gc` was called, and so this process is ours."""
    return gc.get_threshold() == _SELDOM


def weak_cached_method(method: Callable[..., _T]) -> Callable[..., _T]:
    """A cached method for its own object to keep. `cache` alone would tie the two in a cycle."""
    bound: Any = method
    return cache(partial(bound.__func__, weakref.proxy(bound.__self__)))


@contextmanager
def paused_gc() -> Iterator[None]:
    """Holds the collector off for a job with a deadline: one pass can take a second."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def resumed_gc() -> Iterator[None]:
    """Within `paused_gc`, collects what a long part of the job leaves, and visits nothing older."""
    if gc.isenabled():
        yield
        return
    gc.freeze()
    gc.enable()
    try:
        yield
    finally:
        gc.disable()
        gc.unfreeze()
