"""The verdicts on decision tables and their problems, as values, as text and as JSON."""

from collections.abc import Mapping
from dataclasses import field
from enum import StrEnum

from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.report_format import Json, indent, place
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.model.decisions import DecisionRef


class TableProblemKind(StrEnum):
    """What can be wrong with the rows of a table."""

    GAP = "gap"
    OVERLAP = "overlap"
    DEAD_ROW = "dead-row"


@value()
class TableProblem:
    """Something wrong with some `rows`, from 1. The `example` has a JSON value for each input."""

    kind: TableProblemKind
    message: str
    line: int
    rows: tuple[int, ...] = ()
    example: Mapping[str, object] = field(default_factory=dict, hash=False)

    def to_json(self) -> Json:
        return {
            "kind": self.kind.value,
            "message": self.message,
            "line": self.line,
            "rows": list(self.rows),
            "example": dict(self.example),
        }


@value()
class TableResult:
    """One table's verdict. Its `warnings` do not bear on that; its `notes` say what is opaque."""

    decision: DecisionRef
    name: str
    file: str
    line: int
    iri: str
    verdict: Verdict
    problems: tuple[TableProblem, ...] = ()
    warnings: tuple[TableProblem, ...] = ()
    notes: tuple[str, ...] = ()
    digest: str = field(default="", repr=False)  # unless it is sound: of all that bears on that

    def __str__(self) -> str:
        lines = [f"{place(self.file, each.line)}: {each.message}" for each in self.problems]
        lines += [f"{place(self.file, w.line)}: warning: {w.message}" for w in self.warnings]
        lines += [f"note: {note}" for note in self.notes]
        return f"{self.file}: {self.name}: {self.verdict}\n{indent(lines)}".rstrip()

    def to_json(self) -> Json:
        return {
            "source": self.decision.source,
            "iri": self.iri,
            "label": self.name,
            "verdict": self.verdict.value,
            "notes": list(self.notes),
            "problems": [each.to_json() for each in self.problems],
            "warnings": [each.to_json() for each in self.warnings],
        }
