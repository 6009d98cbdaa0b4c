"""Logs as CSV, with commas, semicolons, tabs or bars."""

import csv
import io
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, compress, islice, repeat
from operator import attrgetter, lt
from typing import Any, NamedTuple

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
_BATCH = 512
_HEADER_BYTES = 1 << 16
_NAMES = ("case", "activity", "agent", "lifecycle")  # columns whose few values repeat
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


def read_table(data: bytes, columns: Columns) -> Log:
    header = _header(data, columns)
    places = {name: header.find(name, getattr(columns, name, None)) for name in _USUAL}
    if columns.time == FILE_ORDER:
        places["time"] = None
    elif columns.time and places["time"] is None:
        raise header.lacks("time", columns.time)
    used = {name: place for name, place in places.items() if place is not None}
    cells, lines = _columns(data, header, used)
    left_out = len(lines)
    if "lifecycle" in cells:
        kept = [stage.lower() in COMPLETE for stage in cells["lifecycle"]]
        cells = {name: list(compress(column, kept)) for name, column in cells.items()}
        lines = list(compress(lines, kept))
    notes = lifecycle_notes(left_out - len(lines))
    for name in ("case", "activity"):
        if "" in cells[name]:
            raise InputError.at(f"this row has no {name}", Position(lines[cells[name].index("")]))
    if "time" not in cells and columns.time != FILE_ORDER:
        _refuse_unnamed_times(data, header)
        notes += (Diagnostic(Severity.NOTE, "no column has times, so the file gives the order"),)
    if {"time", "clock"} <= cells.keys() and _plain(header.names[used["time"]]) == "date":
        cells["time"] = list(map(" ".join, zip(cells["time"], cells["clock"], strict=True)))
    return Log(_cases(cells, lines, columns), notes)


def _rows(
    data: bytes, separator: str, *, strict: bool
) -> Iterator[tuple[list[list[str]], Sequence[int]]]:
    """The rows, with the line that each begins on, many at a time."""
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")
    first = 1
    if b'"' not in data:  # with no quotes a row is a line, and splitting is thrice as fast
        while rows := [line.split(separator) for line in islice(text, _BATCH)]:
            yield rows, range(first, first := first + len(rows))
        return
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        while rows := list(islice(reader, _BATCH)):
            lines: Sequence[int] = range(first, reader.line_num + 1)
            if len(lines) != len(rows):
                heights = (1 + "".join(row).count("\n") for row in rows[:-1])
                lines = list(accumulate(heights, initial=first))
            first = reader.line_num + 1
            yield rows, lines
    except csv.Error as fault:
        message = f"not valid CSV: {fault}; look for a stray quote between line {first} and here"
        raise InputError.at(message, Position(reader.line_num)) from None


def _header(data: bytes, columns: Columns) -> _Header:
    """The first row that names a case and an activity, under any separator."""
    beginning = data[:_HEADER_BYTES].rpartition(b"\n")[0] or data
    candidates = []
    for separator in _SEPARATORS:
        with suppress(InputError):  # under the wrong separator a quote may never close
            rows, lines = next(_rows(beginning, separator, strict=False), ([], []))
            for row, line in zip(rows[:_HEADER_ROWS], lines, strict=False):
                candidates.append(_Header([name.strip() for name in row], separator, line))
    for header in sorted(candidates, key=attrgetter("line")):
        found = header.find("case", columns.case), header.find("activity", columns.activity)
        if None not in found:
            return header
    if not candidates:
        raise InputError.at("this file has no row that can be read")
    widest = max(candidates, key=lambda header: sum(map(bool, header.names)))
    missing = "case" if widest.find("case", columns.case) is None else "activity"
    raise widest.lacks(missing, getattr(columns, missing))


def _batches(data: bytes, header: _Header) -> Iterator[tuple[list[list[str]], Sequence[int]]]:
    """The rows of events, with their lines. Only a batch with something odd is gone through."""
    for rows, lines in _rows(data, header.separator, strict=True):
        regular = lines[0] > header.line and set(map(len, rows)) == {len(header.names)}
        if regular and {"", header.names[0]}.isdisjoint([row[0].strip() for row in rows]):
            yield rows, lines
        else:
            kept = [_is_event(row, line, header) for row, line in zip(rows, lines, strict=True)]
            yield list(compress(rows, kept)), list(compress(lines, kept))


def _is_event(row: list[str], line: int, header: _Header) -> bool:
    """Whether a row is below the header, and neither empty nor the header again."""
    cells, names = [cell.strip() for cell in row], header.names
    if line <= header.line or cells == names or not any(cells):
        return False
    if any(names[len(cells) :]) or any(cells[len(names) :]):
        message = f"this row has {len(cells)} cells, and the header has {len(names)}"
        raise InputError.at(message, Position(line))
    return True


def _columns(
    data: bytes, header: _Header, places: Mapping[str, int]
) -> tuple[dict[str, list[str]], list[int]]:
    cells: dict[str, list[str]] = {name: [] for name in places}
    lines: list[int] = []
    for rows, numbers in _batches(data, header):
        lines += numbers
        for name, place in places.items():
            column = [row[place].strip() for row in rows]
            cells[name] += map(sys.intern, column) if name in _NAMES else column
    return cells, lines


def _refuse_unnamed_times(data: bytes, header: _Header) -> None:
    for row in islice((row for rows, _ in _batches(data, header) for row in rows), 1):
        if dated := [name for name, cell in zip(header.names, row, strict=False) if is_dated(cell)]:
            message = (
                f"there are times in {' and '.join(map(repr, dated))}; give --time-column "
                f"the one that orders events, or {FILE_ORDER} to keep the order of the file"
            )
            raise InputError.at(message, Position(header.line))


def _cases(cells: dict[str, list[str]], lines: list[int], columns: Columns) -> list[Case]:
    """Events are in order of their ends, then of their starts, and then as the file has them."""
    times = read_times(cells["time"], lines, columns.dates) if "time" in cells else None
    agents = cells.get("agent") or repeat("")
    fields = zip(cells["activity"], times or repeat(None), agents, lines, strict=False)
    cases: defaultdict[str, list[Event]] = defaultdict(list)
    for name, event in zip(cells["case"], map(tuple.__new__, repeat(Event), fields), strict=True):
        cases[name].append(event)
    if times:
        time = attrgetter("time")
        unordered = [each for each in cases.values() if not _ascends(list(map(time, each)))]
        tied = [each for each in unordered if len(set(map(time, each))) < len(each)]
        if tied and "start" in cells:
            _order_by_start(tied, cells["start"], lines, columns)
        for events in unordered:
            events.sort(key=time)
    return [Case(name, events) for name, events in cases.items()]


def _ascends(times: Sequence[Any]) -> bool:
    return all(map(lt, times, times[1:]))


def _order_by_start(
    cases: Sequence[list[Event]], texts: Sequence[str], lines: Sequence[int], columns: Columns
) -> None:
    given = [bool(text) for text in texts]
    lines = list(compress(lines, given))
    times = read_times(list(compress(texts, given)), lines, columns.dates)
    starts = dict(zip(lines, times, strict=True))
    for events in cases:
        if all(event.line in starts for event in events):
            events.sort(key=lambda event: starts[event.line])
