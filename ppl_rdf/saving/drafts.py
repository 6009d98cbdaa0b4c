"""Making a result aside, and moving it in so that no stop leaves a mixture that looks whole."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from ppl_rdf._util.patterns import lazy_pattern

UNFINISHED = "PPL-UNFINISHED.txt"
WHY_UNFINISHED = "ppl was stopped while it replaced these files, so they are of two versions"

_DRAFT = lazy_pattern(r"\.ppl-[0-9a-f]{12}\.part")


@contextmanager
def draft_folder(parent: str) -> Iterator[str]:
    """A hidden folder that goes afterwards. So do those that killed processes left beside it."""
    from shutil import rmtree  # it imports three compressors, which only writing should pay for

    os.makedirs(parent, exist_ok=True)
    draft = os.path.join(parent, f".ppl-{os.urandom(6).hex()}.part")
    with ExitStack() as stack:
        stack.callback(rmtree, draft, ignore_errors=True)
        os.mkdir(draft)
        with suppress(OSError):  # a system without locks, or a folder that we may not list
            stack.enter_context(_locked(draft))
            for name in filter(_DRAFT.fullmatch, os.listdir(parent)):
                with suppress(OSError):
                    if os.listdir(other := os.path.join(parent, name)):  # else it may be brand new
                        with _locked(other):
                            rmtree(other)
        yield draft


@contextmanager
def draft_for(folder: str | os.PathLike[str]) -> Iterator[str]:
    """An empty folder to draft another in: below that one or, if it is new, beside it."""
    real = os.path.realpath(folder)
    with draft_folder(real if os.path.exists(real) else os.path.dirname(real)) as draft:
        os.mkdir(made := os.path.join(draft, "folder"))
        yield made


@contextmanager
def in_turn(folder: str) -> Iterator[None]:
    """Waits until no other process is in this block for the folder, where the system has locks."""
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(_locked(folder, wait=True))
        yield


@contextmanager
def _locked(folder: str, wait: bool = False) -> Iterator[None]:
    """Raises `OSError` if a living process has the lock, unless told to wait."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        if sys.platform != "win32":  # where opening a folder has failed already
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(handle)


def swap_in(draft: str, target: str) -> None:
    """Puts one folder in the place of another, which ends up beside the draft's old place.

    Linux does that in one step. Elsewhere there is an instant with no target.
    """
    if not os.path.exists(target):
        os.rename(draft, target)
        return
    os.chmod(draft, os.stat(target).st_mode & 0o7777)
    if not _exchanged(draft, target):
        with _undisturbed():
            os.rename(target, f"{draft}.old")
            os.rename(draft, target)


def _exchanged(one: str, other: str) -> bool:
    import ctypes

    at_cwd, exchange = -100, 2  # AT_FDCWD and RENAME_EXCHANGE, of rename(2)
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    names = (at_cwd, os.fsencode(one), at_cwd, os.fsencode(other))
    return rename is not None and rename(*names, exchange) == 0


@contextmanager
def unfinished(folder: str, draft: str) -> Iterator[None]:
    """For replacing files one by one, in a folder that others use too.

    Ctrl-C and `kill` wait until that is done. After any harder stop, a file says that it is not.
    """
    with open(note := os.path.join(draft, UNFINISHED), "w", encoding="utf-8") as file:
        file.write(f"{WHY_UNFINISHED}. Run the command again.\n")
    with _undisturbed():
        os.replace(note, os.path.join(folder, UNFINISHED))
        yield
        os.unlink(os.path.join(folder, UNFINISHED))


@contextmanager
def _undisturbed() -> Iterator[None]:
    import signal

    def resend() -> None:
        for number in held:
            signal.raise_signal(number)

    held: list[int] = []
    with ExitStack() as stack:
        stack.callback(resend)
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if (number := getattr(signal, name, None)) and signal.getsignal(number) is not None:
                with suppress(ValueError):  # only the main thread gets signals
                    before = signal.signal(number, lambda caught, _: held.append(caught))
                    stack.callback(signal.signal, number, before)
        yield
