"""Talking to the terminal: results on standard output, and all else on standard error."""

import sys
import time
from collections.abc import Iterable
from typing import Protocol

from ppl_rdf.cli.terminal import unguarded
from ppl_rdf.model.diagnostics import Diagnostic
from ppl_rdf.model.io import Progress, no_progress

_CLEAR_LINE = "\r\x1b[K"
_FLAGS = {  # of the Python parameters whose flag is not just their name
    "language": "--from",
    "target": "-o",
    "update_baseline": "--update-baseline",
    "Scenario.goals": "--do",
    "Scenario.procedures": "a --procedure",
    "Columns.case": "--case-column",
    "Columns.activity": "--activity-column",
    "Columns.time": "--time-column",
    "Columns.dates": "--dates",
}


class Printable(Protocol):
    """A result with a text form and a JSON form."""

    def to_json(self) -> dict[str, object]: ...


def show(result: Printable, *, as_json: bool) -> None:
    """Prints a result in one of its forms."""
    print(json_text(result.to_json()) if as_json else result)


def json_text(data: object) -> str:
    """JSON as the commands lay it out."""
    import json

    return json.dumps(data, indent=2, ensure_ascii=False)


def emit(pieces: Iterable[str | bytes]) -> None:
    """Writes data, as text or UTF-8, to standard output. Only a terminal gets it escaped."""
    out = sys.stdout if sys.stdout.isatty() else unguarded(sys.stdout)
    takes_bytes = hasattr(out, "buffer") and not out.isatty()
    for piece in pieces:
        if isinstance(piece, str):
            out.write(piece)
        elif takes_bytes:
            out.buffer.write(piece)
        else:
            out.write(piece.decode(errors="replace"))


def report(remarks: Iterable[object]) -> None:
    """Prints on standard error, with flags in place of the parameters that a diagnostic names."""
    for remark in remarks:
        print(with_flags(remark) if isinstance(remark, Diagnostic) else remark, file=sys.stderr)


def with_flags(remark: Diagnostic) -> Diagnostic:
    """A diagnostic as the command words it."""
    return remark.with_flags(_FLAGS)


def progress() -> Progress:
    """On a terminal, a line that appears once a job has taken half a second."""
    if not sys.stderr.isatty():
        return no_progress
    due, terminal = time.monotonic() + 0.5, unguarded(sys.stderr)

    def show(stage: str, done: int, total: int) -> None:
        nonlocal due
        if done + 1 >= total:
            print(_CLEAR_LINE, end="", file=terminal, flush=True)
        elif time.monotonic() >= due:
            due = time.monotonic() + 0.1
            print(f"{_CLEAR_LINE}{stage} {done} of {total}", end="", file=terminal, flush=True)

    return show
