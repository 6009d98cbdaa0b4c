"""Logs as XES (IEEE 1849), read a trace at a time. Parsing opens no file and no connection."""

import io
from collections.abc import Iterator
from operator import attrgetter

from lxml import etree

from ppl_rdf.languages.xml import Element, local_name
from ppl_rdf.model.diagnostics import InputError, Position
from ppl_rdf.model.names import unused
from ppl_rdf.runs.logs.events import (
    COMPLETE,
    FILE_ORDER,
    Case,
    Columns,
    Event,
    Log,
    lifecycle_notes,
)
from ppl_rdf.runs.logs.times import read_times

_NAME = "concept:name"


def read_xes(data: bytes, columns: Columns) -> Log:
    """A trace's events are in order, as the standard says, unless a time attribute is named."""
    activity, time = columns.activity or _NAME, columns.time or "time:timestamp"
    cases: dict[str, list[Event]] = {}
    left_out = 0
    for trace in _traces(data):
        name, events, stamps = "", [], []
        for child in trace:
            if not child.tag.endswith("event"):
                name = (
                    child.get("value", "") if child.get("key") == (columns.case or _NAME) else name
                )
                continue
            found = {each.get("key"): each.get("value", "") for each in child}
            line: int = child.sourceline  # type: ignore[assignment]
            if found.get("lifecycle:transition", "").lower() not in COMPLETE:
                left_out += 1
            elif not found.get(activity, "").strip():
                keys = ", ".join(sorted(map(repr, found)))
                message = f"this event has no {activity}; give --activity-column one of: {keys}"
                raise InputError.at(message, Position(line))
            else:
                events.append(
                    Event(found[activity].strip(), None, found.get("org:resource", ""), line)
                )
                stamps.append(found.get(time, ""))
        named = columns.time not in (None, FILE_ORDER)
        if named or (columns.time is None and all(stamps)):
            times = read_times(stamps, [event.line for event in events], columns.dates)
            events = [
                Event(e.activity, t, e.agent, e.line) for e, t in zip(events, times, strict=True)
            ]
        if named:
            events.sort(key=attrgetter("time"))
        ordinal = str(len(cases) + 1)
        cases[unused(f"{name}-{ordinal}" if name in cases else name or ordinal, cases)] = events
    return Log([Case(*each) for each in cases.items()], lifecycle_notes(left_out))


def _traces(data: bytes) -> Iterator[Element]:
    parser = etree.iterparse(
        io.BytesIO(data),
        tag="{*}trace",
        resolve_entities="internal",
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=True,
    )
    try:
        for _, trace in parser:
            yield trace
            trace.clear()
    except etree.XMLSyntaxError as fault:
        position = Position(fault.lineno or 0)
        raise InputError.at(f"not well-formed XML: {fault.msg}", position) from None
    if (root := local_name(parser.root)) != "log":
        raise InputError.at(
            f"this is XML with the root <{root}>, and not an XES <log>", Position(1)
        )
