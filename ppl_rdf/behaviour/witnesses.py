"""Runs as people read them: steps by name, with file and line."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import field
from functools import cached_property
from typing import NamedTuple

from ppl_rdf._util.digraph import reachable
from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.game.moves import Gap, Move, Phase, escalation_code
from ppl_rdf.behaviour.report_format import Json, place
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Gateway, Step, Task, written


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
        return place(self.file, self.step.position.line)

    def to_json(self) -> Json:
        where = {"file": self.file, "line": self.step.position.line}
        return {"iri": self.iri, "label": str(self.step), **where, "remark": self.remark}


def mention(catalog: Catalog, procedure: Procedure, step: Step, remark: str = "") -> Mention:
    """A step as a report names it, with its file and IRI."""
    return Mention(procedure, step, catalog.file(procedure), catalog.iri(procedure, step), remark)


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
            if (move.occurs or (move.phase is Phase.FAIL and not isinstance(move.step, End)))
            and written(move.step)
        ]

    @property
    def labels(self) -> list[str]:
        return [str(each.step) for each in self.steps]

    def __str__(self) -> str:
        return "\n".join(map(str, self.steps)) or "(at the start)"


def _remark(move: Move) -> str:
    if escalation_code(move.failure) is not None:
        return "escalates" if isinstance(move.step, Task) else ""
    if move.gap is Gap.FAULT:
        return "has no way out"
    if move.phase is Phase.FAIL and not isinstance(move.step, End):
        return "fails"
    taken = [arc for arc in move.arcs if arc.source == move.step.id]
    if len(taken) == len(move.procedure.chart.exits(move.step)):
        return ""
    words = (
        a.label or (a.condition and a.condition.text) or ("otherwise" if a.otherwise else "")
        for a in taken
    )
    return f"-> {said}" if (said := ", ".join(filter(None, words))) else ""


def described(chart: Chart, step: Step) -> str:
    """A step's name in quotes. A gateway that has none is told by its nearest named neighbours."""
    if step.label or not isinstance(step, Gateway):
        return repr(str(step))
    joins = len(chart.incoming[step.id]) > 1 and len(chart.outgoing[step.id]) < 2
    sides = (
        ("after", _named(chart, step, lambda each: (a.source for a in chart.incoming[each]))),
        ("before", _named(chart, step, lambda each: (a.target for a in chart.outgoing[each]))),
    )
    near = [f"{word} {name!r}" for word, name in sides if name]
    what = f"the {step.mode} {'join' if joins else 'gateway'}"
    return f"{what} {' and '.join(near)}" if near else f"{what} {step.id!r}"


def _named(chart: Chart, step: Step, beside: Callable[[str], Iterable[str]]) -> str:
    """The label of the nearest step that has one. The walk goes no further than any label."""
    near = reachable([step.id], lambda each: () if chart[each].label else beside(each))
    return next(filter(None, (chart[each].label for each in near)), "")
