"""Logs as CSV, with commas, semicolons, tabs or bars.

A block of rows is made into events before the next is read, which is far faster than whole columns.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from itertools import compress, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from ppl_rdf.model.diagnostics import Diagnostic, InputError, OptionError, Position, Severity
from ppl_rdf.runs.logs.events import (
    FILE_ORDER,
    Case,
    Columns,
    Event,
    Log,
    is_completion,
    lifecycle_notes,
)
from ppl_rdf.runs.logs.headers import Header, find_header
from ppl_rdf.runs.logs.rows import Blocks
from ppl_rdf.runs.logs.times import IsoTimes, NotIsoError, is_dated, read_times

_END = attrgetter("time")


class _Batch(NamedTuple):
    """Some rows, column by column."""

    cells: Mapping[str, Sequence[str]]
    lines: Sequence[int]

    def only(self, kept: Sequence[object]) -> "_Batch":
        cells = {name: list(compress(column, kept)) for name, column in self.cells.items()}
        return _Batch(cells, list(compress(self.lines, kept)))

    def completions(self) -> "_Batch":
        stages = self.cells.get("lifecycle")
        return self.only(list(map(cache(is_completion), stages))) if stages else self

    def times(self, column: str = "time") -> Sequence[str]:
        if column == "time" and "clock" in self.cells:
            return list(map(" ".join, zip(self.cells["time"], self.cells["clock"], strict=True)))
        return self.cells[column]


class _Stripped(dict[str, str]):
    """One copy of each name, without the space around it."""

    def __missing__(self, cell: str) -> str:
        return self.setdefault(cell, cell.strip())


def read_table(data: bytes, columns: Columns) -> Log:
    """The log in a CSV file.

    Events are in order of their ends, then of their starts, and then as the file has them.
    """
    table = _Table(data, columns)
    if "time" in table.places:
        try:
            iso = IsoTimes()
            return table.log(lambda batch: iso.read(batch.times()))
        except NotIsoError:  # only the whole column can tell how other times are meant
            times = table.times_by_line("time")
            return table.log(lambda batch: map(times.__getitem__, batch.lines))
    log = table.log(lambda _: repeat(None))
    if columns.time == FILE_ORDER:
        return log
    table.refuse_unnamed_times()
    note = Diagnostic(Severity.NOTE, "no column has times, so the file gives the order")
    return log._replace(diagnostics=(*log.diagnostics, note))


class _Table:
    def __init__(self, data: bytes, columns: Columns) -> None:
        self._data, self._dates = data, columns.dates
        self._header = find_header(data, columns)
        self.places = self._header.places(columns)

    def log(self, times: Callable[[_Batch], Iterable[datetime | float | None]]) -> Log:
        cases: defaultdict[str, list[Event]] = defaultdict(list)
        unordered: dict[str, list[Event]] = {}
        stripped, is_timed, left_out = _Stripped().__getitem__, "time" in self.places, 0
        for whole in self._batches({n: p for n, p in self.places.items() if n != "start"}):
            batch = whole.completions()
            if len(batch.lines) < len(whole.lines):
                left_out += len(whole.lines) - len(batch.lines)
                for name in filter(None, map(str.strip, whole.cells["case"])):
                    cases.setdefault(name, [])  # one that completes nothing is a case all the same
            names = _required(batch, "case", str.strip)
            agents = map(stripped, batch.cells["agent"]) if "agent" in batch.cells else repeat("")
            activities = _required(batch, "activity", stripped)
            fields = zip(activities, times(batch), agents, batch.lines, strict=False)
            events: Iterator[Any] = map(tuple.__new__, repeat(Event), fields)  # `Event` is slower
            for name, event in zip(names, events, strict=True):
                earlier = cases[name]
                if earlier and is_timed and not earlier[-1].time < event.time:
                    unordered[name] = earlier
                earlier.append(event)
        self._order(list(unordered.values()))
        return Log(list(map(Case._make, cases.items())), lifecycle_notes(left_out))

    def _order(self, cases: Sequence[list[Event]]) -> None:
        tied = [events for events in cases if len(set(map(_END, events))) < len(events)]
        if tied and "start" in self.places:
            starts = self.times_by_line("start")
            for events in tied:
                if all(event.line in starts for event in events):
                    events.sort(key=lambda event: starts[event.line])
        for events in cases:
            events.sort(key=_END)

    def times_by_line(self, column: str) -> dict[int, datetime | float]:
        """The times of all completions. Only a start may be empty."""
        texts: list[str] = []
        lines: list[int] = []
        for whole in self._batches(self.places):
            batch = whole.completions()
            if column == "start":
                batch = batch.only(list(map(str.strip, batch.cells[column])))
            texts += batch.times(column)
            lines += batch.lines
        return dict(zip(lines, read_times(texts, lines, self._dates), strict=True))

    def refuse_unnamed_times(self) -> None:
        header = self._header
        batches = self._batches({name: place for place, name in enumerate(header.names)})
        first = next((batch.cells for batch in batches if batch.lines), {})
        if dated := [name for name, column in first.items() if is_dated(column[0])]:
            message = (
                f"there are times in {' and '.join(map(repr, dated))}; give `Columns.time` "
                f"the one that orders events, or {FILE_ORDER} to keep the order of the file"
            )
            raise OptionError(message, "Columns.time", position=Position(header.line))

    def _batches(self, places: Mapping[str, int]) -> Iterator[_Batch]:
        """Some columns of the events. Only a block with something odd is looked at row by row."""
        header, telling = self._header, self.places["activity"]

        def are_events(activities: Iterable[str], line: int) -> bool:
            names = map(str.strip, set(activities))
            return line > header.line and {"", header.names[telling]}.isdisjoint(names)

        blocks, width = Blocks(self._data, header.separator), len(header.names)
        while blocks.advance():
            plain = blocks.plain_columns(width, [telling, *places.values()])
            if plain and are_events(plain[0], blocks.lines[0]):
                yield _Batch(dict(zip(places, plain[1:], strict=True)), blocks.lines)
                continue
            rows, lines = blocks.rows()
            is_even = set(map(len, rows)) == {width}
            if not (is_even and are_events([row[telling] for row in rows], lines[0])):
                kept = [_is_event(row, line, header) for row, line in zip(rows, lines, strict=True)]
                rows = [row + [""] * (width - len(row)) for row in compress(rows, kept)]
                lines = list(compress(lines, kept))
            yield _Batch({name: [row[at] for row in rows] for name, at in places.items()}, lines)


def _required(batch: _Batch, column: str, strip: Callable[[str], str]) -> list[str]:
    names = list(map(strip, batch.cells[column]))
    if not all(names):
        raise InputError.at(f"this row has no {column}", Position(batch.lines[names.index("")]))
    return names


def _is_event(row: list[str], line: int, header: Header) -> bool:
    """Whether a row is below the header, and neither empty nor the header again."""
    cells, names = [cell.strip() for cell in row], header.names
    if line <= header.line or cells == names or not any(cells):
        return False
    if any(names[len(cells) :]) or any(cells[len(names) :]):
        message = f"this row has {len(cells)} cells, and the header has {len(names)}"
        raise InputError.at(message, Position(line))
    return True
