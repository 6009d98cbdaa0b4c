"""Whether a join waits for just the branches of its fork."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from collections.abc import Set as AbstractSet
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
    inside = reachable(
        (step.id for step in firsts),
        lambda step: () if step == join.id else next_in_scope(chart, step),
    )
    leading = _leading_to(join, inside, lambda step: (a.target for a in chart.exits(chart[step])))
    if leading == inside:
        return False
    if leading != _leading_to(join, inside, partial(next_in_scope, chart)):
        raise NotStructuredError  # it does not wait for a token that a handler may yet bring
    later = reachable([join.id], partial(next_in_scope, chart))
    if any(len(way.awaits) > 1 for way in fork.ways) or any(
        step.id in later for step in firsts if step is not join
    ):
        raise NotStructuredError
    return True


def _leading_to(
    join: Step, steps: Iterable[str], onward: Callable[[str], Iterable[str]]
) -> AbstractSet[str]:
    """Those of some steps that lead to a join."""
    earlier = defaultdict(list)
    for step in steps:
        for target in () if step == join.id else onward(step):
            earlier[target].append(step)
    return reachable([join.id], earlier.__getitem__)
