"""Finding the header of a log in CSV, and the columns that it names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from ppl_rdf.model.diagnostics import InputError, OptionError, Position
from ppl_rdf.runs.logs.events import FILE_ORDER, Columns
from ppl_rdf.runs.logs.rows import Blocks

_SEPARATORS = ",;\t|"
_HEADER_BYTES = 1 << 16
_HEADER_ROWS = 50  # a title and notes may come before the header

_ELEMENT_IDS = "actid activityid elementid flownodeid taskdefkey taskdefinitionkey"
_END_TIMES = (
    "endtime endtimestamp completetimestamp completetime completiontime enddate end completed"
)

# For each column, its usual names. A name in an earlier group wins; two in one are ambiguous.
_USUAL = {
    "case": (
        "caseconceptname",
        "caseid caseidentifier casenumber caseno",
        "case traceid trace processinstanceid processinstance instanceid instance",
        "procinstid processinstancekey",
    ),
    "activity": (
        "conceptname",
        "activity activityname",
        "task taskname",
        "event eventname action",
        "actname elementname flownodename",
        _ELEMENT_IDS,
    ),
    "time": (
        "timetimestamp",
        _END_TIMES,
        "timestamp datetime eventtime",
        "date",
        "time",
        "starttime starttimestamp startdate start",
    ),
    "start": ("starttime starttimestamp startdate start",),
    "clock": ("time",),
    "agent": ("orgresource", "resource", "user", "performer", "agent", "assignee"),
    "lifecycle": ("lifecycletransition", "lifecycle", "transition"),
}

# The further columns of an engine's history, which count only beside the id of an element.
_HISTORY = {
    "element": (_ELEMENT_IDS,),
    "type": ("acttype activitytype bpmnelementtype elementtype flownodetype", "type"),
    "sequence": ("sequencecounter", "transactionorder"),
    "instance_state": ("actinststate",),
    "canceled": ("canceled cancelled",),
    "delete_reason": ("deletereason",),
    "state": ("state",),
}


class Header(NamedTuple):
    """The names of a CSV log's columns, with its separator and the line that they are on."""

    names: Sequence[str]
    separator: str
    line: int

    def find(self, column: str, given: str | None = None) -> int | None:
        """The place of a column, by the name that was given or else by a usual one."""
        if given in self.names and self.names.count(given) == 1:
            return self.names.index(given)
        for group in [_plain(given)] if given else _USUAL.get(column) or _HISTORY[column]:
            places = [n for n, name in enumerate(self.names) if _plain(name) in group.split()]
            if len(places) > 1 and column in Columns._fields:
                rivals = " and ".join(repr(self.names[place]) for place in places)
                message = f"{rivals} could each be the {column}; name one with `Columns.{column}`"
                raise OptionError(message, f"Columns.{column}", position=Position(self.line))
            if places:
                return places[0]
        return None

    def places(self, columns: Columns) -> dict[str, int]:
        """Where each column is that the log has. It has a "clock" only beside a bare date."""
        found = {name: self.find(name, getattr(columns, name, None)) for name in _USUAL}
        if self.find("element") is not None:
            found |= {name: self.find(name) for name in _HISTORY}
        if columns.time == FILE_ORDER:
            found["time"] = None
        elif columns.time and found["time"] is None:
            raise self.lacks("time", columns.time)
        if found["time"] is None or _plain(self.names[found["time"]]) != "date":
            found["clock"] = None
        return {name: place for name, place in found.items() if place is not None}

    def holds_ends(self, place: int) -> bool:
        """Whether a column is named for the end of an activity, which it may not have reached."""
        return _plain(self.names[place]) in _END_TIMES.split()

    def lacks(self, column: str, given: str | None) -> InputError:
        listing = ", ".join(repr(name[:40]) for name in self.names[:30])
        fault = f"is named {given!r}" if given else f"has a usual name for the {column}"
        message = f"no column {fault}; give `Columns.{column}` one of: {listing}"
        return OptionError(message, f"Columns.{column}", position=Position(self.line))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def find_header(data: bytes, columns: Columns) -> Header:
    """The first row that names a case and an activity, under any separator."""
    beginning = data[:_HEADER_BYTES].rpartition(b"\n")[0] or data
    candidates = []
    for separator in _SEPARATORS:
        with suppress(InputError):  # under the wrong separator a quote may never close
            blocks = Blocks(beginning, separator)
            blocks.advance()
            rows, lines = blocks.rows(strict=False)
            for row, line in zip(rows[:_HEADER_ROWS], lines, strict=False):
                candidates.append(Header([name.strip() for name in row], separator, line))
    for header in sorted(candidates, key=attrgetter("line")):
        found = header.find("case", columns.case), header.find("activity", columns.activity)
        if None not in found:
            return header
    if not candidates:
        raise InputError.at("this file has no row that can be read")
    widest = max(candidates, key=lambda header: sum(map(bool, header.names)))
    missing = "case" if widest.find("case", columns.case) is None else "activity"
    raise widest.lacks(missing, getattr(columns, missing))
