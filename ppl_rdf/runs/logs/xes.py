"""Logs as XES (IEEE 1849), read as a stream. Parsing opens no file and no connection.

This uses expat, since lxml's elements know no line past 65,535, and most logs are longer.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NoReturn
from xml.parsers import expat

from ppl_rdf.model.diagnostics import Diagnostic, InputError, OptionError, Position, Severity
from ppl_rdf.model.names import unused
from ppl_rdf.runs.logs.events import (
    FILE_ORDER,
    TIME,
    Case,
    Columns,
    Log,
    Row,
    Time,
    backwards,
    case_rows,
    cases_of,
    is_completion,
    lifecycle_notes,
)
from ppl_rdf.runs.logs.times import read_times

_NAME = "concept:name"
_STAGE = "lifecycle:transition"
_LOG, _TRACE, _EVENT, _ATTRIBUTE = range(1, 5)  # how deep each is


def read_xes(data: bytes, columns: Columns) -> Log:
    """The log in an XES file.

    A trace's events are in order, as the standard says, unless a time attribute is named.
    """
    reader = _Reader(columns)
    try:
        reader.parser.Parse(data, True)
    except expat.ExpatError as fault:
        message = f"not well-formed XML: {expat.ErrorString(fault.code)}"
        raise InputError.at(message, Position(fault.lineno, fault.offset + 1)) from None
    except (LookupError, ValueError):
        raise InputError.at("cannot read this encoding; save as UTF-8", Position(1)) from None
    cases = cases_of((name, done, (), (), False) for name, done in reader.cases.items())
    return Log(cases, (*lifecycle_notes(reader.left_out), *_backwards_warnings(cases)))


def _backwards_warnings(cases: Sequence[Case]) -> list[Diagnostic]:
    found = [(name, event) for name, done, *_ in case_rows(cases) if (event := backwards(done))]
    if not found:
        return []
    name, event = found[0]
    others = f" and {len(found) - 1:,} more" if len(found) > 1 else ""
    message = (
        f"times run backwards in trace {name!r}{others}; the order of the file is kept, "
        "unless time:timestamp is named as the time column"
    )
    return [Diagnostic(Severity.WARNING, message, position=Position(event.line))]


class _Reader:
    def __init__(self, columns: Columns) -> None:
        self.cases: dict[str, tuple[Row, ...]] = {}
        self.left_out = 0
        self.parser = parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.ExternalEntityRefHandler = parser.NotStandaloneHandler = self._refuse_external
        self._columns = columns
        self._depth = 0
        self._classifiers: dict[str, str] = {}  # the keys of each, by its name
        self._name = ""  # of the trace
        self._events: list[tuple[int, dict[str, str]]] = []  # each one's line and attributes
        self._attributes: dict[str, str] = {}

    def _refuse_external(self, *_: object) -> NoReturn:
        message = "an entity is not defined in this file, and no other is ever loaded"
        raise InputError.at(message, Position(self.parser.CurrentLineNumber))

    def _start(self, tag: str, given: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth == _ATTRIBUTE:
            self._attributes[given.get("key", "")] = given.get("value", "")
        elif self._depth == _EVENT:
            self._attributes = {}
            if _local(tag) == "event":
                self._events.append((self.parser.CurrentLineNumber, self._attributes))
            elif given.get("key") == (self._columns.case or _NAME):
                self._name = given.get("value", "")
        elif self._depth == _TRACE:
            if _local(tag) == "classifier" and given.get("scope", "event") == "event":
                self._classifiers[given.get("name", "")] = given.get("keys", "")
        elif self._depth == _LOG and _local(tag) != "log":
            message = f"this is XML with the root <{_local(tag)}>, and not an XES <log>"
            raise InputError.at(message, Position(1))

    def _end(self, tag: str) -> None:
        if self._depth == _TRACE:
            if _local(tag) == "trace":
                name, ordinal = self._name, str(len(self.cases) + 1)
                name = f"{name}-{ordinal}" if name in self.cases else name or ordinal
                self.cases[unused(name, self.cases)] = self._completed()
            self._name, self._events = "", []
        self._depth -= 1

    def _completed(self) -> tuple[Row, ...]:
        """The events of the trace that has just ended."""
        columns = self._columns
        kept = [each for each in self._events if is_completion(each[1].get(_STAGE, ""))]
        self.left_out += len(self._events) - len(kept)
        stamps = [found.get(columns.time or "time:timestamp", "") for _, found in kept]
        lines = [line for line, _ in kept]
        orders = columns.time not in (None, FILE_ORDER)
        times: Sequence[Time | None] = [None] * len(kept)
        if orders:
            times = read_times(stamps, lines, columns.dates)
        elif columns.time is None:
            times = self._stated_times(stamps, lines)
        events = [
            (self._activity(found, line), time, found.get("org:resource", ""), line)
            for (line, found), time in zip(kept, times, strict=True)
        ]
        return tuple(sorted(events, key=TIME) if orders else events)

    def _stated_times(self, stamps: Sequence[str], lines: Sequence[int]) -> Sequence[Time | None]:
        """Times that order nothing, so that any may be missing, or lack a zone that others have."""
        dates = self._columns.dates
        try:
            return read_times(stamps, lines, dates)
        except InputError:
            return [
                read_times([stamp], [line], dates)[0] if stamp.strip() else None
                for stamp, line in zip(stamps, lines, strict=True)
            ]

    def _activity(self, found: Mapping[str, str], line: int) -> str:
        wanted = self._columns.activity or self._usual_classifier(found)
        keys = self._classifiers.get(wanted, wanted)
        if keys in found:
            activity = found[keys].strip()
        else:  # several, apart by spaces, and in single quotes if they have spaces of their own
            each = [key.strip("'") for key in re.findall(r"'[^']*'|\S+", keys) if key != _STAGE]
            values = [found.get(key, "").strip() for key in ([_NAME] if _NAME in each else each)]
            activity = "+".join(values) if all(values) else ""
        if activity:
            return activity
        known = ", ".join(sorted(map(repr, {*found, *self._classifiers})))
        message = f"this event has no {wanted}; give `Columns.activity` one of: {known}"
        raise OptionError(message, "Columns.activity", position=Position(line))

    def _usual_classifier(self, found: Mapping[str, str]) -> str:
        """The classifier that is named for the activity, else `concept:name`, else the first."""
        for name in self._classifiers:
            if name.lower().startswith("activity"):
                return name
        return _NAME if _NAME in found else next(iter(self._classifiers), _NAME)


def _local(tag: str) -> str:
    return tag.rpartition(":")[2]
