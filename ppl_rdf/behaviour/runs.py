"""Runs as people read them: steps by name, with file and line."""

from collections.abc import Iterable, Sequence
from dataclasses import field
from functools import cached_property
from typing import NamedTuple

from ppl_rdf.behaviour.moves import Move, Phase
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Gateway, Start, Step
from ppl_rdf.model.values import value

Json = dict[str, object]


class Mention(NamedTuple):
    """A step, with what it takes to find it."""

    procedure: Procedure
    step: Step
    file: str
    iri: str
    remark: str = ""  # what it did, where that is not plain: "fails", "takes 'yes'"

    def __repr__(self) -> str:
        return f"<{self}>"

    def __str__(self) -> str:
        return f"{self.place}: {self.step} {self.remark}".rstrip()

    @property
    def place(self) -> str:
        line = self.step.position.line
        return f"{self.file}:{line}" if line else self.file

    def to_json(self) -> Json:
        place = {"file": self.file, "line": self.step.position.line}
        return {"iri": self.iri, "label": str(self.step), **place, "remark": self.remark}


def mention(catalog: Catalog, procedure: Procedure, step: Step, remark: str = "") -> Mention:
    return Mention(procedure, step, catalog.file(procedure), catalog.iri(procedure, step), remark)


def written(step: Step) -> bool:
    """Whether a step is in the source, and not just there to hold the chart together."""
    return bool(step.kind or step.label) or not isinstance(step, Gateway | Start | End)


@value()
class Run:
    """Moves that can be made one after another from the start of a game."""

    catalog: Catalog = field(repr=False)
    moves: tuple[Move, ...]
    shortest: bool = False  # whether it is proved that no fewer moves show the same

    @cached_property
    def steps(self) -> Sequence[Mention]:
        return [
            mention(self.catalog, move.procedure, move.step, _remark(move))
            for move in self.moves
            if (move.occurs or move.phase is Phase.FAIL) and written(move.step)
        ]

    @property
    def labels(self) -> list[str]:
        return [str(each.step) for each in self.steps]

    def __str__(self) -> str:
        return "\n".join(map(str, self.steps)) or "(at the start)"


def _remark(move: Move) -> str:
    if move.phase is Phase.FAIL and not isinstance(move.step, End):
        return "fails"
    taken = [arc for arc in move.arcs if arc.source == move.step.id]
    if len(taken) == len(move.procedure.chart.exits(move.step)):
        return ""
    words = (
        a.label or (a.condition and a.condition.text) or a.otherwise * "otherwise" for a in taken
    )
    return f"-> {said}" if (said := ", ".join(filter(None, words))) else ""


def indent(lines: Iterable[object], depth: int = 1) -> str:
    """The text of some things, one below another, indented."""
    return "\n".join("  " * depth + line for each in lines for line in str(each).splitlines())
