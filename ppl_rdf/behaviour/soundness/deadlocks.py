"""Why a join is stuck: the branch that it waits for, and the step at which a run skipped that."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.game.step_kinds import synchronises
from ppl_rdf.behaviour.witnesses import described
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Handler, Mode, Step, written


class Starved(NamedTuple):
    """An arc into a stuck join on which no token comes.

    The run left the way to it at `choice`, by the arcs that were `taken`; or a token on its way is
    `held` at a step; or neither, if the run never came near it.
    """

    join: Step
    branch: Step  # the last step before the join on that arc
    choice: Step | None = None
    taken: tuple[Arc, ...] = ()
    held: Step | None = None


def starved(
    procedure: Procedure, waiting: Sequence[Step], moves: Sequence[Move]
) -> Iterator[Starved]:
    """What each parallel join lacks, among the steps at which tokens are left after a run."""
    chart = procedure.chart
    own = [move for move in moves if move.procedure is procedure]
    for join in waiting:
        if synchronises(chart, join) and chart.split(join) is Mode.PARALLEL:
            arcs = chart.incoming[join.id]
            counts = [sum(each is arc for move in own for each in move.arcs) for arc in arcs]
            for arc, count in zip(arcs, counts, strict=True):
                if count == min(counts) < max(counts):
                    yield _cause(chart, arc, waiting, own)


def _cause(chart: Chart, empty: Arc, waiting: Sequence[Step], moves: Sequence[Move]) -> Starved:
    def earlier(step: str) -> list[str]:
        before = [arc.source for arc in chart.incoming[step]]
        before += [each.host] if isinstance(each := chart[step], Handler) else []
        return [each for each in before if each != empty.target]

    leading = reachable([empty.source], earlier)
    found = Starved(chart[empty.target], chart[empty.source])
    if held := next((s for s in waiting if s.id in leading and s is not found.join), None):
        return found._replace(held=held)

    def leads(arc: Arc) -> bool:
        return arc is empty or arc.target in leading

    for move in reversed(moves):
        step = move.step
        if isinstance(step, Handler) and step.interrupting and step.host in leading:
            return found._replace(choice=step)
        for source in dict.fromkeys(arc.source for arc in move.arcs if arc.source in leading):
            taken = tuple(arc for arc in move.arcs if arc.source == source)
            if not any(map(leads, taken)):
                return found._replace(choice=chart[source], taken=taken)
    return found


def explanation(chart: Chart, each: Starved) -> str:
    """A sentence on what a join waits for, and why that does not come."""
    join, branch = described(chart, each.join), described(chart, each.branch)
    waits = f"{join} waits for the branch from {branch}"
    if each.held:
        return f"{waits}, which is held up at {described(chart, each.held)}"
    if each.choice is None:
        return f"{waits}, which this run never enters"
    choice = described(chart, each.choice)
    if isinstance(each.choice, Handler) and not each.taken:
        return f"{waits}, which {choice} interrupted"
    if not each.taken or not written(each.choice):
        return f"{waits}, which was skipped"
    ways = " and ".join(_way(chart, arc) for arc in each.taken)
    return f"{waits}, which was skipped when {choice} went {ways}"


def _way(chart: Chart, arc: Arc) -> str:
    words = arc.label or (arc.condition and arc.condition.text)
    return f"by {words!r}" if words else f"to {described(chart, chart[arc.target])}"
