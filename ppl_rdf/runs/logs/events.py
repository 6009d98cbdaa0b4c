"""A log as plain values."""

import os
from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from ppl_rdf.model.diagnostics import Diagnostic, Severity, UnknownNameError

FILE_ORDER = "none"
"""As the name of the time column: keep events in the order of the file."""


class Event(NamedTuple):
    """One completed activity in a log."""

    activity: str
    time: datetime | float | None = None  # a number only gives the order
    agent: str = ""
    line: int = 0


class Case(NamedTuple):
    """The events of one instance of a process."""

    name: str
    events: Sequence[Event]  # in the order that they ended


class Log(NamedTuple):
    """The cases of an event log, and what reading it had to say."""

    cases: Sequence[Case]
    diagnostics: tuple[Diagnostic, ...] = ()
    file: str = ""

    @property
    def name(self) -> str:
        return os.path.basename(self.file).partition(".")[0]

    def only(self, names: Sequence[str]) -> "Log":
        """The log with just these cases, or whole if none is named."""
        cases = {case.name: case for case in self.cases} if names else {}
        for name in names:
            if name not in cases:
                raise UnknownNameError("case", name, islice(cases, 1000))
        return self._replace(cases=[cases[name] for name in dict.fromkeys(names)] or self.cases)


class Columns(NamedTuple):
    """The columns, or XES attributes, to use where their names do not tell."""

    case: str | None = None
    activity: str | None = None
    time: str | None = None
    dates: str | None = None  # "dmy", "mdy" or "ymd", where the dates themselves do not tell


def is_completion(stage: str) -> bool:
    """Whether an activity is done at this stage of its lifecycle."""
    return stage.strip().lower() in ("", "complete", "completed", "end", "ended")


def lifecycle_notes(left_out: int) -> tuple[Diagnostic, ...]:
    """The note that so many events are not completions, if any are not."""
    message = f"{left_out:,} of the events mark another stage than completion, and are left out"
    return (Diagnostic(Severity.NOTE, message),) if left_out else ()
