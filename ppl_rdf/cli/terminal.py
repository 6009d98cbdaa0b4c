"""Keeping what a model says from acting on the terminal that shows it."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from ppl_rdf._util.patterns import lazy_pattern

# C0 and C1 controls but for tabs and line ends, and the overrides that turn text round.
_CONTROLS = lazy_pattern("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]|\r(?!\n)")


def printable(text: str) -> str:
    """Text with each control character spelt as in JSON and Turtle, which so keep their meaning."""
    if text.replace("\n", "").isprintable():
        return text
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class _Printable:
    """A text stream that writes only what is `printable`."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        self.stream.write(printable(text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Makes all that is printed `printable`. A pipe counts too, since CI shows its log."""
    streams = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = map(_Printable, streams)
    try:
        yield
    finally:
        sys.stdout, sys.stderr = streams


def unguarded(stream: TextIO) -> TextIO:
    """The stream itself, for our own control characters and for data that must stay as it is."""
    return stream.stream if isinstance(stream, _Printable) else stream
