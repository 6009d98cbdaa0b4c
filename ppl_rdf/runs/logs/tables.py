"""Logs as CSV, with commas, semicolons, tabs or bars.

A block of rows is made into events before the next is read, which is far faster than whole columns.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import compress, repeat
from typing import Any, NamedTuple

from ppl_rdf.model.diagnostics import Diagnostic, InputError, OptionError, Position, Severity
from ppl_rdf.runs.logs.events import (
    FILE_ORDER,
    LINE,
    TIME,
    Columns,
    Log,
    Row,
    Time,
    backwards,
    cases_of,
    is_completion,
    lifecycle_notes,
)
from ppl_rdf.runs.logs.headers import Header, find_header
from ppl_rdf.runs.logs.history import CANCELLED, is_task, without_null
from ppl_rdf.runs.logs.rows import Blocks
from ppl_rdf.runs.logs.times import IsoTimes, NotIsoError, is_dated, read_times

_FEW = 32


class _Batch(NamedTuple):
    """Some rows, column by column."""

    cells: Mapping[str, Sequence[str]]
    lines: Sequence[int]

    def only(self, kept: Sequence[object]) -> "_Batch":
        cells = {name: list(compress(column, kept)) for name, column in self.cells.items()}
        return _Batch(cells, list(compress(self.lines, kept)))

    def parted(self, first: Sequence[object]) -> tuple["_Batch", "_Batch"]:
        """The rows that are marked, and the others."""
        return self.only(first), self.only([not each for each in first])

    def completions(self) -> "_Batch":
        stages = self.cells.get("lifecycle")
        return self.only(list(map(cache(is_completion), stages))) if stages else self

    def as_history(self) -> "_Batch":
        """These rows with no nulls, and with each unnamed element called by its id."""
        cells = {name: list(map(without_null, column)) for name, column in self.cells.items()}
        if "activity" in cells:
            named = zip(cells["activity"], cells["element"], strict=True)
            cells["activity"] = [name or element for name, element in named]
        return _Batch(cells, self.lines)

    def tasks(self) -> "_Batch":
        types = self.cells.get("type")
        return self.only(list(map(is_task, types))) if types else self

    def cancellations(self) -> list[bool]:
        """For each row, whether it was cut short. Empty if no column can say so."""
        columns = (
            [says(cell.lower()) for cell in self.cells[name]]
            for name, says in CANCELLED.items()
            if name in self.cells
        )
        return list(map(any, zip(*columns, strict=True)))

    def times(self, column: str = "time") -> Sequence[str]:
        if column == "time" and "clock" in self.cells:
            return list(map(" ".join, zip(self.cells["time"], self.cells["clock"], strict=True)))
        return self.cells[column]


_ReadTimes = Callable[[_Batch], Iterable[Time | None]]


class _Stripped(dict[str, str]):
    """One copy of each name, without the space around it."""

    def __missing__(self, cell: str) -> str:
        return self.setdefault(cell, cell.strip())


class _ByCase(dict[str, Any]):
    """The events of each case. They are in a tuple while they are few, to spare the collector."""

    def __init__(self) -> None:
        self.unordered: dict[str, None] = {}  # the cases whose times are not known to rise

    def meet(self, names: Iterable[str]) -> None:
        for name in names:
            self.setdefault(name, ())

    def add(self, names: Iterable[str], events: Iterable[Row]) -> None:
        for name, event in zip(names, events, strict=True):
            if earlier := self.get(name, ()):
                last, time = earlier[-1][1], event[1]
                if last is None or time is None or not last < time:
                    self.unordered[name] = None
                if len(earlier) == _FEW:
                    earlier = list(earlier)
            earlier += (event,)
            self[name] = earlier


def read_table(data: bytes, columns: Columns) -> Log:
    """The log in a CSV file.

    Events are in order of their ends, then of their starts, then of an engine's own count, and
    then as the file has them.
    """
    table = _Table(data, columns)
    if "time" in table.places:
        try:
            iso = IsoTimes()
            return table.log(lambda batch: iso.read(batch.times()))
        except NotIsoError:  # only the whole column can tell how other times are meant
            times = table.times_by_line("time")
            return table.log(lambda batch: map(times.get, batch.lines))
    log = table.log(_no_times)
    if columns.time == FILE_ORDER:
        return log
    table.refuse_unnamed_times()
    note = Diagnostic(Severity.NOTE, "no column has times, so the file gives the order")
    return log._replace(diagnostics=(*log.diagnostics, note))


class _Table:
    def __init__(self, data: bytes, columns: Columns) -> None:
        self._data, self._dates = data, columns.dates
        self._header = header = find_header(data, columns)
        self.places = places = header.places(columns)
        self._has_ends = "time" in places and (
            header.holds_ends(places["time"])
            or places.get("start", places["time"]) != places["time"]
        )

    def log(self, times: _ReadTimes) -> Log:
        done, running, cancelled = _ByCase(), _ByCase(), _ByCase()
        events_of = partial(_events, stripped=_Stripped().__getitem__)
        left_out = 0
        for whole in self._batches({n: p for n, p in self.places.items() if n != "start"}):
            batch = whole.completions()
            left_out += len(whole.lines) - len(batch.lines)
            if any(cut_short := batch.cancellations()):
                stopped, batch = batch.parted(cut_short)
                cancelled.add(*events_of(stopped.tasks(), times))
            if self._has_ends and not all(ended := list(map(str.strip, batch.cells["time"]))):
                batch, begun = batch.parted(ended)
                running.meet(_required(begun, "case", str.strip))  # if only a wait
                running.add(*events_of(begun.tasks(), _no_times))
            batch = batch.tasks()
            if len(batch.lines) < len(whole.lines):  # one that completes nothing is a case too
                done.meet(filter(None, map(str.strip, whole.cells["case"])))
            done.add(*events_of(batch, times))
        notes = (*lifecycle_notes(left_out), *(self._order(done) if "time" in self.places else ()))
        found = cases_of(
            (name, events, running.get(name, ()), cancelled.get(name, ()), name in running)
            for name, events in done.items()
        )
        return Log(found, notes, starts=partial(self.times_by_line, "start"))

    def _order(self, cases: _ByCase) -> list[Diagnostic]:
        """Sorts each case's events, and says where an event with no time stays in its place."""
        timed, untimed = [], []
        for name in cases.unordered:
            events = cases[name]
            if not (lacking := [line for _, time, _, line in events if time is None]):
                timed.append(name)
            elif backwards(events):
                message = f"this event has no time, and the rows of case {name!r} are not in order"
                raise InputError.at(message, Position(lacking[0]))
            else:
                untimed += lacking
        tied = [name for name in timed if len(set(map(TIME, cases[name]))) < len(cases[name])]
        for column in ("sequence", "start") if tied else ():
            ranks = self.times_by_line(column)
            for name in tied:
                if all(LINE(event) in ranks for event in cases[name]):
                    cases[name] = tuple(sorted(cases[name], key=lambda event: ranks[LINE(event)]))
        for name in timed:
            cases[name] = tuple(sorted(cases[name], key=TIME))
        if not untimed:
            return []
        message = f"{len(untimed):,} of the events have no time, so the file gives their order"
        return [Diagnostic(Severity.WARNING, message, position=Position(min(untimed)))]

    def times_by_line(self, column: str) -> dict[int, Time]:
        """The times in a column, for each completion that has one."""
        texts: list[str] = []
        lines: list[int] = []
        for whole in self._batches(self.places) if column in self.places else ():
            batch = whole.completions()
            batch = batch.only(list(map(str.strip, batch.cells[column])))
            texts += batch.times(column)
            lines += batch.lines
        order = None if column == "sequence" else self._dates
        return dict(zip(lines, read_times(texts, lines, order), strict=True))

    def refuse_unnamed_times(self) -> None:
        header = self._header
        batches = self._blocks({name: place for place, name in enumerate(header.names)})
        first = next((batch.cells for batch in batches if batch.lines), {})
        if dated := [name for name, column in first.items() if is_dated(column[0])]:
            message = (
                f"there are times in {' and '.join(map(repr, dated))}; give `Columns.time` "
                f"the one that orders events, or {FILE_ORDER} to keep the order of the file"
            )
            raise OptionError(message, "Columns.time", position=Position(header.line))

    def _batches(self, places: Mapping[str, int]) -> Iterator[_Batch]:
        batches = self._blocks(places)
        return map(_Batch.as_history, batches) if "element" in places else batches

    def _blocks(self, places: Mapping[str, int]) -> Iterator[_Batch]:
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


def _no_times(_: _Batch) -> Iterable[None]:
    return repeat(None)


def _events(
    batch: _Batch, times: _ReadTimes, stripped: Callable[[str], str]
) -> tuple[list[str], Iterator[Row]]:
    """The case and the event of each row."""
    names = _required(batch, "case", str.strip)
    agents = map(stripped, batch.cells["agent"]) if "agent" in batch.cells else repeat("")
    activities = _required(batch, "activity", stripped)
    return names, zip(activities, times(batch), agents, batch.lines, strict=False)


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
