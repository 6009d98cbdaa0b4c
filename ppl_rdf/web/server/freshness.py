"""Noticing that files have changed, and telling clients when the data is older than they are."""

import json
import os
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import quote

from ppl_rdf.languages.files import find_files
from ppl_rdf.model.diagnostics import Diagnostic, InputError, PplError, Severity, error
from ppl_rdf.web.server.messages import STALE, Reply
from ppl_rdf.web.server.reloading import Reloader

_MOST_IN_HEADER = 5
_MOST_IN_NOTICE = 20
_ALL_OLD = Diagnostic(Severity.NOTE, "no later change is loaded until this is mended")


def fingerprint(reloader: Reloader) -> object:
    """Something that differs once a file has been changed, added or removed."""
    watched, faults = reloader.watched()
    return faults, [_states(name) for name in watched]


def _states(name: str) -> object:
    try:
        names = [file.name for file in find_files([name])] if os.path.isdir(name) else [name]
        states = zip(names, map(os.stat, names), strict=True)
        return [(name, state.st_ctime_ns, state.st_size, state.st_ino) for name, state in states]
    except (OSError, InputError) as fault:
        return str(fault)


class Freshness:
    """Whether the library is what the files now say: it is, unless there are `faults`."""

    def __init__(self, faults: Sequence[Diagnostic] = ()) -> None:
        self.faults = [each.with_flags() for each in faults]

    @staticmethod
    def after(failure: PplError) -> "Freshness":
        """That of a library which stays because no newer one could be loaded."""
        causes = failure.diagnostics if isinstance(failure, InputError) else [error(str(failure))]
        return Freshness([*causes, _ALL_OLD])

    @cached_property
    def notice(self) -> tuple[str, ...]:
        """The lines that pages show."""
        lines, more = self.faults[:_MOST_IN_NOTICE], len(self.faults) - _MOST_IN_NOTICE
        return (*map(str, lines), *([f"and {more:,} more"] if more > 0 else []))

    @cached_property
    def headers(self) -> tuple[tuple[str, str], ...]:
        """The header that names the first places at fault, or none."""
        places = dict.fromkeys(_place(each) for each in self.faults)
        named = ", ".join([*filter(None, places)][:_MOST_IN_HEADER])
        return ((STALE, named or "?"),) if self.faults else ()

    def status(self) -> Reply:
        """The JSON of `/status`."""
        faults = [
            {"file": each.file, "line": each.position.line, "message": each.message}
            for each in self.faults
        ]
        text = json.dumps({"current": not faults, "faults": faults})
        return Reply(text.encode(), "application/json")


def _place(fault: Diagnostic) -> str:
    file = quote(fault.file, errors="replace")
    return f"{file}:{fault.position.line}" if file and fault.position.line else file
