"""How often a step repeats, and how often a handler fires (BPMN 2.0.2, 13.3.5 to 13.3.7)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppl_rdf._util.digraph import reachable
from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.behaviour.game.moves import Environment, Use
from ppl_rdf.behaviour.game.step_kinds import next_in_scope, synchronises
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.simplifications import Bias, Simplification
from ppl_rdf.model.steps import End, Handler, Repetition, Scope, Start, Step, Task, TriggerKind

MAX_COUNT = 200
"""A stated number of rounds or firings above this is taken as any number."""

_TESTED = (Repetition.WHILE, Repetition.DO_WHILE)
_CYCLE = lazy_pattern(r"""=?\s*["']?R(\d{1,18})/""")


class Rounds(NamedTuple):
    """The rounds that a step can have."""

    least: int | None  # None if it cannot stop
    most: int | None  # None if there is no limit
    overlap: bool = False  # whether one can begin before another has ended
    cut_short: bool = False  # whether the end of one can cancel the others


def rounds(chart: Chart, step: Task | Scope, environment: Environment) -> Rounds | None:
    """The rounds of a step, or None if it does not repeat.

    Each round of an ad-hoc scope begins at one of its entries. A run with data counts rounds
    itself, takes them in turn, and does each ad-hoc step once.
    """
    if step.repeat is None and not step.ad_hoc:
        return None
    running = environment.use is Use.RUN
    if isinstance(step, Scope) and step.ad_hoc and not (running or joins_entries(chart, step)):
        flows = bool(followers(chart, step))  # another step can come between the two ends of one
        overlap, midway = flows or not step.one_at_a_time, flows and step.has_completion
        return Rounds(0, None, overlap, midway or (overlap and step.cancels_remaining))
    if step.repeat is None:
        return None
    repetition, condition = step.repeat.repetition, step.repeat.condition
    holds = None if condition is None else environment.decide(condition)
    first = int(bool(holds) or repetition is Repetition.DO_WHILE)
    if holds is False:
        return Rounds(first, first)
    stated = None if running else stated_rounds(step)
    most = int(stated) if stated is not None and stated <= MAX_COUNT else None
    if repetition in _TESTED:
        least = first if most is None else min(first, most)
        return Rounds((most if stated == most else least) if holds else least, most)
    if stated is not None:
        first = int(min(stated, 1) if step.completes_early or most is None else stated)
    at_once = repetition is Repetition.EACH_AT_ONCE and most not in (0, 1) and not running
    return Rounds(
        first, most, at_once and isinstance(step, Scope), at_once and step.completes_early
    )


def repeat_simplifications(chart: Chart, step: Step) -> Sequence[Simplification]:
    """Where the rounds or firings that a step is given differ from its source's."""
    if isinstance(step, (Task, Scope)):
        return list(_of_rounds(chart, step)) if step.repeat or isinstance(step, Scope) else ()
    if isinstance(step, (Handler, Start)) and (stated_firings(step) or 0) > MAX_COUNT:
        return [Simplification(f"over {MAX_COUNT} firings are taken as any number", Bias.ADDS)]
    return ()


def _of_rounds(chart: Chart, step: Task | Scope) -> Iterator[Simplification]:
    if (stated_rounds(step) or 0) > MAX_COUNT:
        yield Simplification(f"over {MAX_COUNT} rounds are taken as any number", Bias.ADDS)
    if isinstance(step, Scope):
        if step.ad_hoc and joins_entries(chart, step):
            yield Simplification("ad-hoc steps that meet at a join are taken to run once each")
        elif step.ad_hoc and step.one_at_a_time and followers(chart, step):
            yield Simplification("ad-hoc steps that go in turn are taken to overlap", Bias.ADDS)
    elif (
        step.callee
        and step.completes_early
        and step.repeat
        and step.repeat.repetition is Repetition.EACH_AT_ONCE
    ):
        reason = "a completion condition is taken to cancel no call that has begun"
        yield Simplification(reason, Bias.REMOVES)


def stated_rounds(step: Task | Scope) -> float | None:
    """The maximum of a loop or the cardinality of a multi-instance step, if it is a number."""
    if step.repeat is None:
        return None
    return step.max_rounds if step.repeat.repetition in _TESTED else step.cardinality


def followers(chart: Chart, scope: Scope) -> list[Arc]:
    """The arcs by which one activity in a scope leads to another, or to a gateway."""
    activities = (step for step in chart.children[scope.id] if isinstance(step, Task | Scope))
    arcs = (arc for step in activities for arc in chart.exits(step))
    return [arc for arc in arcs if not isinstance(chart[arc.target], End)]


def joins_entries(chart: Chart, scope: Scope) -> bool:
    """Whether a join in a scope waits for tokens from several of its entries."""
    met: set[str] = set()
    for entry in chart.entries(scope.id):
        ahead = reachable([entry.id], lambda step: next_in_scope(chart, step))
        joins = {step for step in ahead if synchronises(chart, chart[step])}
        if not met.isdisjoint(joins):
            return True
        met |= joins
    return False


def stated_firings(handler: Handler | Start) -> int | None:
    """How often a handler can fire each time that its host is active; None for any number.

    A timer fires once for a date or a duration, and a cycle up to its ISO 8601 count.
    """
    if handler.interrupting:
        return 1
    if len(handler.triggers) != 1 or handler.triggers[0].kind is not TriggerKind.TIMER:
        return None
    expression = handler.triggers[0].name
    if not expression:
        return None
    if not handler.is_cycle(expression):
        return 1
    count = _CYCLE.match(expression)
    return (int(count[1]) or None) if count else None


def firings(handler: Handler | Start) -> int | None:
    """The `stated_firings` of a handler, if they are few enough to count."""
    stated = stated_firings(handler)
    return stated if stated is not None and stated <= MAX_COUNT else None
