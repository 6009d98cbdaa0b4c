"""Whether a join waits for just the branches of its fork."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.game.step_kinds import next_in_scope
from ppl_rdf.behaviour.structured.regions import Fork, NotStructuredError
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import Mode, Step


def escapes_join(chart: Chart, fork: Fork, firsts: Sequence[Step]) -> bool:
    """Whether a join can go on without a token that has no way left to it.

    That changes the order of tasks. It changes nothing else if each branch can be taken alone,
    and no loop leads back to them. Any other join that does not fit raises `NotStructuredError`.
    """
    join = fork.join
    if join is None:
        return False
    if fork.loose or len(fork.arrivals) != len(chart.incoming[join.id]):
        raise NotStructuredError
    if chart.split(join) is Mode.PARALLEL:
        if fork.whole and len(fork.arrivals) == len(set(fork.arrivals)) == len(fork.branches):
            return False
        raise NotStructuredError
    if _all_lead_to(chart, firsts, join):
        return False
    later = reachable([join.id], partial(next_in_scope, chart))
    if any(len(way.awaits) > 1 for way in fork.ways) or any(
        step.id in later for step in firsts if step is not join
    ):
        raise NotStructuredError
    return True


def _all_lead_to(chart: Chart, firsts: Sequence[Step], join: Step) -> bool:
    """Whether arcs lead to a join from all that follows some steps."""
    inside = reachable(
        (step.id for step in firsts),
        lambda step: () if step == join.id else next_in_scope(chart, step),
    )
    earlier = defaultdict(list)
    for step in inside - {join.id}:
        for target in next_in_scope(chart, step):
            earlier[target].append(step)
    return inside == reachable([join.id], earlier.__getitem__)
