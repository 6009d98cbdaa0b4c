"""A log as plain values."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from ppl_rdf._util.records import Records
from ppl_rdf.model.diagnostics import Diagnostic, Severity, UnknownNameError

FILE_ORDER = "none"
"""As the name of the time column: keep events in the order of the file."""

Time = datetime | float
"""A number only gives the order."""


class Event(NamedTuple):
    """One activity in a log, with the time at which it ended."""

    activity: str
    time: Time | None = None
    agent: str = ""
    line: int = 0


Row = tuple[str, Time | None, str, int]
"""The fields of an event."""

ACTIVITY, TIME, LINE = itemgetter(0), itemgetter(1), itemgetter(3)


class Case(NamedTuple):
    """The events of one instance of a process."""

    name: str
    events: Sequence[Event]  # the completed ones, in the order that they ended
    running: Sequence[Event] = ()  # begun, and not ended when the log was taken
    cancelled: Sequence[Event] = ()
    open: bool = False  # it had not ended: something was running, if only a wait


CaseRow = tuple[str, Sequence[Row], Sequence[Row], Sequence[Row], bool]
"""The fields of a case."""

_event = partial(tuple.__new__, Event)  # `Event._make` is slower


def _case(row: CaseRow) -> Case:
    name, done, running, cancelled, is_open = row
    return Case(name, _events(done), _events(running), _events(cancelled), is_open)


def _events(rows: Sequence[Row]) -> Sequence[Event]:
    return Records(_event, rows) if rows else ()


def cases_of(rows: Iterable[CaseRow]) -> Sequence[Case]:
    """The cases with these fields. Given as plain tuples, they cost the collector nothing."""
    return Records(_case, tuple(rows))


def case_rows(cases: Sequence[Case]) -> Sequence[CaseRow]:
    """The fields of each case, which are quicker to go through than the cases."""
    return cases.rows if isinstance(cases, Records) else cases


class Log(NamedTuple):
    """The cases of an event log, and what reading it had to say."""

    cases: Sequence[Case]
    diagnostics: tuple[Diagnostic, ...] = ()
    file: str = ""
    starts: Callable[[], Mapping[int, Time]] = dict  # reads the start time on each line with one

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


def backwards(events: Sequence[Row]) -> Event | None:
    """The first event whose time is before that of an earlier one, if there is one."""
    latest: dict[bool, Time] = {}  # times with a zone have no order with those that lack one
    for event in events:
        if (time := TIME(event)) is not None:
            zoned = getattr(time, "tzinfo", None) is not None
            if is_before(time, latest.get(zoned, time)):
                return Event(*event)
            latest[zoned] = time
    return None


def is_before(one: Time, other: Time) -> bool | None:
    """Whether one time is the earlier. None for times with no order, as when one lacks a zone."""
    try:
        return one < other  # type: ignore[operator]
    except TypeError:
        return None
