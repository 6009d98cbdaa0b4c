"""A client's query, run under limits of time, memory, rows and size, with its result as JSON."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ppl_rdf._util.processes import JobStoppedError, Limits, run_killable
from ppl_rdf.graph.sparql.results import Constructed, Result, Table, json_text
from ppl_rdf.model.diagnostics import InputError

MAX_ROWS = 10_000


@dataclass(frozen=True)
class Window:
    """Which rows or triples of a result are wanted."""

    offset: int
    limit: int

    def __post_init__(self) -> None:
        if not 0 <= self.offset < 1 << 31:
            raise InputError.at(f"the offset must be from 0 to {(1 << 31) - 1:,}")
        if not 1 <= self.limit <= MAX_ROWS:
            raise InputError.at(f"the limit must be from 1 to {MAX_ROWS:,} rows")

    @property
    def stop(self) -> int:
        return self.offset + self.limit


def run_limited(query: Callable[[], Result], window: Window, limits: Limits) -> dict[str, Any]:
    """The window's part of a query's `result`, and whether `more` follows it.

    The query runs in a fork, since it cannot be interrupted. What it loads there is lost, so call
    `Dataset.load` first. Past a limit there is an `InputError`, and no part of the result.
    """
    if not hasattr(os, "fork"):
        raise InputError.at("a query under limits needs Linux, macOS or WSL")

    def job() -> tuple[str, bool]:
        part, more = _cut(query(), window)
        text = json_text(part)
        if why := limits.excess(len(text.encode())):
            raise _stopped(why)
        return text, more

    try:
        text, more = run_killable(job, limits.seconds, limits.memory_mb)
    except JobStoppedError as stop:
        raise _stopped(str(stop)) from None
    return {"result": json.loads(text), "more": more}


def _cut(result: Result, window: Window) -> tuple[Result, bool]:
    wanted = slice(window.offset, window.stop)
    match result:
        case Table():
            return replace(result, rows=result.rows[wanted]), len(result) > window.stop
        case Constructed():
            return Constructed(result.triples[wanted]), len(result) > window.stop
    return result, False


def _stopped(why: str) -> InputError:
    return InputError.at(f"the query was stopped: {why}")
