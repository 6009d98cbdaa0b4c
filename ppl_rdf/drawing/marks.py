"""What a caller can add to a picture."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ppl_rdf.drawing.captions import arc_caption
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.diagnostics import UnknownNameError
from ppl_rdf.model.steps import Gateway, Handler, Mode, Send, Start, Step, Task, Wait

_CHANGES = ("added", "removed", "changed")


@dataclass(frozen=True)
class Marks:
    """A run or witness to highlight, counts on arcs and links on steps, all by step id.

    `changes` calls steps, arcs and message flows `added`, `removed` or `changed`. An arc is named
    by its id or its ends. `marked` steps stand out as a run's do, but have no order.
    `faults` are the steps at which a run goes wrong.
    """

    highlight: Sequence[str] = ()
    counts: Mapping[tuple[str, str], int] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)
    changes: Mapping[str | tuple[str, str], str] = field(default_factory=dict)
    marked: Sequence[str] = ()
    faults: Sequence[str] = ()

    def caption(self, arc: Arc) -> str:
        return arc_caption(arc) + self.count(arc)

    def count(self, arc: Arc) -> str:
        """What follows an arc's label: how often it was taken, if that is known."""
        count = self.counts.get((arc.source, arc.target))
        return "" if count is None else f" ×{count:,}"

    def change(self, *names: str | tuple[str, str]) -> str:
        """The class, after a space, of a change to what has one of these names. Else ""."""
        found = (self.changes.get(name) for name in names) if self.changes else ()
        return next((f" {each}" for each in found if each in _CHANGES), "")

    def ordinals(self, chart: Chart) -> Mapping[str, Sequence[int]]:
        """When each highlighted task has its turns, counting from 1."""
        turns = defaultdict(list)
        tasks = (step for step in self.highlight if isinstance(chart[step], Task))
        for ordinal, task in enumerate(tasks, 1):
            turns[task].append(ordinal)
        return dict(turns)

    def trail(self, chart: Chart) -> tuple[set[str], set[Arc]]:
        """The highlighted steps, and the arcs by which each was reached.

        A run may list only its tasks. The gateways and events between are filled in, by the
        shortest way.
        """
        for step in self.highlight:
            if step not in chart.by_id:
                raise UnknownNameError("step", step, chart.by_id)
        turn: dict[str, int] = {}
        steps, arcs = {*self.highlight, *self.marked}, set[Arc]()
        for index, step in enumerate(self.highlight):
            for arc in _ways_in(chart, step, turn):
                arcs.add(arc)
                steps.add(arc.source)
            turn[step] = index
        return steps, arcs


def _ways_in(chart: Chart, step: str, turn: Mapping[str, int]) -> list[Arc]:
    """The arcs back from a step to the latest one before it, and to all of them at a join."""
    onward: dict[str, Arc] = {}
    found: list[Arc] = []
    frontier = [step]
    for current in frontier:
        for arc in chart.incoming[current]:
            source = chart[arc.source]
            if source.id in turn:
                found.append(arc)
            elif source.id not in onward and source.id != step and _is_silent(source):
                onward[source.id] = arc
                frontier.append(source.id)
                if not chart.incoming[source.id] and not isinstance(source, Handler):
                    found.append(arc)
    found.sort(key=lambda arc: -turn.get(arc.source, -1))
    arcs: list[Arc] = []
    for arc in found:
        way = [arc]
        while way[-1].target != step:
            way.append(onward[way[-1].target])
        meeting = next((a.target for a in way if any(a.target == b.target for b in arcs)), None)
        if meeting is None or (arc.source in turn and _joins(chart[meeting])):
            arcs += way
    return arcs


def _is_silent(step: Step) -> bool:
    return isinstance(step, Gateway | Start | Wait | Send)


def _joins(step: Step) -> bool:
    return isinstance(step, Gateway) and step.mode in (Mode.PARALLEL, Mode.INCLUSIVE)
