"""Logs as CSV, with commas, semicolons, tabs or bars."""

import _csv
import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, islice, repeat
from operator import attrgetter, itemgetter
from typing import NamedTuple

from ppl_rdf.model.diagnostics import Diagnostic, InputError, Position, Severity
from ppl_rdf.runs.logs.events import (
    COMPLETE,
    FILE_ORDER,
    Case,
    Columns,
    Event,
    Log,
    lifecycle_notes,
)
from ppl_rdf.runs.logs.times import is_dated, read_times

_SEPARATORS = ",;\t|"
_HEADER_ROWS = 50  # a title and notes may come before the header

# For each column, its usual names. A name in an earlier group wins; two in one are ambiguous.
_USUAL = {
    "case": (
        "caseconceptname",
        "caseid caseidentifier casenumber caseno",
        "case traceid trace processinstanceid processinstance instanceid instance",
    ),
    "activity": ("conceptname", "activity activityname", "task taskname", "event eventname action"),
    "time": (
        "timetimestamp",
        "endtime endtimestamp completetimestamp completetime completiontime enddate end completed",
        "timestamp datetime eventtime",
        "date",
        "time",
        "starttime starttimestamp startdate start",
    ),
    "start": ("starttime starttimestamp startdate start",),
    "clock": ("time",),
    "agent": ("orgresource", "resource", "user", "performer", "agent"),
    "lifecycle": ("lifecycletransition", "lifecycle", "transition"),
}


class _Header(NamedTuple):
    names: Sequence[str]
    separator: str
    line: int

    def find(self, column: str, given: str | None = None) -> int | None:
        """The place of a column, by the name that was given or else by a usual one."""
        if given in self.names and self.names.count(given) == 1:
            return self.names.index(given)
        for group in [_plain(given)] if given else _USUAL[column]:
            places = [n for n, name in enumerate(self.names) if _plain(name) in group.split()]
            if len(places) > 1 and column in Columns._fields:
                rivals = " and ".join(repr(self.names[place]) for place in places)
                message = f"{rivals} could each be the {column}; name one with --{column}-column"
                raise InputError.at(message, Position(self.line))
            if places:
                return places[0]
        return None

    def lacks(self, column: str, given: str | None) -> InputError:
        listing = ", ".join(repr(name[:40]) for name in self.names[:30])
        fault = f"is named {given!r}" if given else f"has a usual name for the {column}"
        message = f"no column {fault}; give --{column}-column one of: {listing}"
        return InputError.at(message, Position(self.line))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def read_table(text: str, columns: Columns) -> Log:
    header = _header(text, columns)
    places = {name: header.find(name, getattr(columns, name, None)) for name in _USUAL}
    if columns.time == FILE_ORDER:
        places["time"] = None
    elif columns.time and places["time"] is None:
        raise header.lacks("time", columns.time)
    used = {name: place for name, place in places.items() if place is not None}
    cells, lines = _columns(text, header, used)
    left_out = len(lines)
    if "lifecycle" in cells:
        kept = [stage.strip().lower() in COMPLETE for stage in cells["lifecycle"]]
        cells = {name: list(compress(column, kept)) for name, column in cells.items()}
        lines = list(compress(lines, kept))
    notes = lifecycle_notes(left_out - len(lines))
    for name in ("case", "activity"):
        cells[name] = list(map(str.strip, cells[name]))
        if "" in cells[name]:
            raise InputError.at(f"this row has no {name}", Position(lines[cells[name].index("")]))
    if "time" not in cells and columns.time != FILE_ORDER:
        _refuse_unnamed_times(text, header)
        notes += (Diagnostic(Severity.NOTE, "no column has times, so the file gives the order"),)
    if {"time", "clock"} <= cells.keys() and _plain(header.names[used["time"]]) == "date":
        cells["time"] = list(map(" ".join, zip(cells["time"], cells["clock"], strict=True)))
    return Log(_cases(cells, lines, columns), notes)


def _rows(text: str, separator: str) -> _csv.Reader:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _header(text: str, columns: Columns) -> _Header:
    """The first row that names a case and an activity, under any separator."""
    beginning = text[: 1 << 17]
    candidates = []
    for separator in _SEPARATORS:
        reader = _rows(beginning, separator)
        for row in islice(reader, _HEADER_ROWS):
            candidates.append(_Header([name.strip() for name in row], separator, reader.line_num))
    for header in sorted(candidates, key=attrgetter("line")):
        found = header.find("case", columns.case), header.find("activity", columns.activity)
        if None not in found:
            return header
    if not candidates:
        raise InputError.at("this file is empty")
    widest = max(candidates, key=lambda header: sum(map(bool, header.names)))
    missing = "case" if widest.find("case", columns.case) is None else "activity"
    raise widest.lacks(missing, getattr(columns, missing))


def _body(text: str, header: _Header) -> Iterator[tuple[list[str], int]]:
    """The rows below the header that are neither empty nor the header again, with their lines."""
    reader = _rows(text, header.separator)
    width = len(header.names)
    needed = max(place for place, name in enumerate(header.names, 1) if name)
    try:
        written = next(row for row in reader if reader.line_num == header.line)
        for row in reader:
            if len(row) != width or not row[0].strip() or row == written:
                if row == written or not "".join(row).strip():
                    continue
                if len(row) < needed or "".join(row[width:]).strip():
                    message = f"this row has {len(row)} cells, and the header has {width}"
                    raise InputError.at(message, Position(reader.line_num))
            yield row, reader.line_num
    except csv.Error as fault:
        raise InputError.at(f"not valid CSV: {fault}", Position(reader.line_num)) from None


def _columns(
    text: str, header: _Header, places: dict[str, int]
) -> tuple[dict[str, list[str]], list[int]]:
    pick = itemgetter(*places.values())
    cells: list[str] = []
    lines = []
    for row, line in _body(text, header):
        cells += pick(row)
        lines.append(line)
    return {name: cells[n :: len(places)] for n, name in enumerate(places)}, lines


def _refuse_unnamed_times(text: str, header: _Header) -> None:
    for row, _ in islice(_body(text, header), 1):
        if dated := [name for name, cell in zip(header.names, row, strict=False) if is_dated(cell)]:
            message = (
                f"there are times in {' and '.join(map(repr, dated))}; give --time-column "
                f"the one that orders events, or {FILE_ORDER} to keep the order of the file"
            )
            raise InputError.at(message, Position(header.line))


def _cases(cells: dict[str, list[str]], lines: list[int], columns: Columns) -> list[Case]:
    """Events are in order of their ends, then of their starts, and then as the file has them."""
    times = read_times(cells["time"], lines, columns.dates) if "time" in cells else None
    agents = map(str.strip, cells["agent"]) if "agent" in cells else repeat("")
    fields = zip(cells["activity"], times or repeat(None), agents, lines, strict=False)
    cases: defaultdict[str, list[Event]] = defaultdict(list)
    for name, event in zip(cells["case"], map(tuple.__new__, repeat(Event), fields), strict=True):
        cases[name].append(event)
    if times:
        time = attrgetter("time")
        tied = [each for each in cases.values() if len(set(map(time, each))) < len(each)]
        if tied and "start" in cells:
            _order_by_start(tied, cells["start"], lines, columns)
        for events in cases.values():
            events.sort(key=time)
    return [Case(name, events) for name, events in cases.items()]


def _order_by_start(
    cases: Sequence[list[Event]], texts: Sequence[str], lines: Sequence[int], columns: Columns
) -> None:
    given = [bool(text.strip()) for text in texts]
    lines = list(compress(lines, given))
    times = read_times(list(compress(texts, given)), lines, columns.dates)
    starts = dict(zip(lines, times, strict=True))
    for events in cases:
        if all(event.line in starts for event in events):
            events.sort(key=lambda event: starts[event.line])
