"""`GateFinding`: one thing that a check found, whichever part of the check found it."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Sequence
from dataclasses import field
from typing import TYPE_CHECKING

from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.report_format import Json, indent, place
from ppl_rdf.model.diagnostics import Severity

if TYPE_CHECKING:
    from ppl_rdf.behaviour.witnesses import Mention


@value(kw_only=True)
class GateFinding:
    """Something that `ppl check` found, with a stable `code`.

    Its identity is its code, file, owner and elements, so lines, labels and layout may change.
    """

    code: str
    message: str
    file: str
    line: int = 0
    owner: str = ""  # the id of its procedure or decision
    elements: tuple[str, ...] = ()  # the ids of its steps or flows, or what else tells it apart
    iri: str = ""  # of its procedure or decision; for a rule, of the one that the run starts in
    severity: Severity = Severity.WARNING
    known: bool = False  # the baseline has it
    details: tuple[str, ...] = ()  # its causes, and the values of its run
    digest: str = field(default="", repr=False)  # of the logic in which a search found it
    partial: bool = False  # it may hide others, so it is known only while its digest is the same
    run: Sequence[Mention] = field(default=(), compare=False, repr=False)
    results: tuple[object, ...] = field(default=(), compare=False, repr=False)
    """The results in the reports on soundness and on rules that it is a finding of."""

    @property
    def fails(self) -> bool:
        """Whether it keeps the gate shut."""
        return self.severity is Severity.ERROR and not self.known

    def __str__(self) -> str:
        where = place(self.file, self.line) or "ppl"
        run = ["a run to it:", indent(self.run)] if self.run else []
        below = indent([*self.details, *run])
        return f"{where}: {self.severity}: {self.message} [{self.code}]\n{below}".rstrip()

    def to_json(self) -> Json:
        return {
            "code": self.code,
            "severity": self.severity.value,
            "known": self.known,
            "message": self.message,
            "file": self.file,
            "line": self.line,
            "iri": self.iri,
            "owner": self.owner,
            "elements": list(self.elements),
        }


def path_from(folder: str, file: str) -> str:
    """A file's path from a folder, spelt alike on every system."""
    try:
        path = os.path.relpath(file or ".", folder or ".")
    except ValueError:  # they are on two drives
        path = os.path.abspath(file)
    printable = path.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", printable.replace(os.sep, "/"))
