"""Which arcs a token can take out of a step, and whether it fails or repeats first."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from ppl_rdf.behaviour.game.moves import Decide
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import Answer, Condition
from ppl_rdf.model.steps import (
    Gateway,
    Mode,
    Operation,
    Step,
    Update,
    Wait,
)

MAX_OPEN_BRANCHES = 10
"""An inclusive split with more open tests than this takes them one by one."""


def ways_out(
    chart: Chart, step: Step, decide: Decide, smallest: bool = False
) -> Sequence[tuple[Arc, ...]]:
    """Each set of arcs that the step can take at once. If there is none, the step fails.

    With `smallest`, at most one of the tests that can go either way holds in each.
    """
    arcs = chart.exits(step)
    if not arcs or (len(arcs) == 1 and arcs[0].condition is None):
        return (tuple(arcs),)
    mode = chart.split(step)
    if mode is Mode.PARALLEL:
        return (tuple(arcs),)
    tests = [(arc, _holds(chart, step, arc, decide)) for arc in arcs]
    if mode is Mode.INCLUSIVE:
        return list(_inclusive(step, tests, smallest))
    answered = [arc for arc in arcs if arc.label and decide(Answer(step.label, arc.label))]
    return [(arc,) for arc in answered or _exclusive(tests)]


def update_succeeds(step: Update, decide: Decide) -> bool | None:
    """Whether an update passes its token on or fails; None if it can do either."""
    if step.operation is Operation.CONTEXT and step.condition is not None:
        return decide(step.condition)
    return None if step.operation in (Operation.SET, Operation.CONTEXT) else True


def too_wide(chart: Chart, step: Step) -> bool:
    """Whether `ways_out` may leave out some combinations of the step's arcs."""
    return len(chart.outgoing[step.id]) > MAX_OPEN_BRANCHES and chart.split(step) is Mode.INCLUSIVE


def open_arcs(chart: Chart, step: Step, decide: Decide) -> list[Arc]:
    """The arcs that an inclusive split can take or leave, whatever others it takes."""
    optional = (
        a for a in chart.exits(step) if a.condition is not None or isinstance(step, Gateway)
    )
    return [a for a in optional if not a.otherwise and _holds(chart, step, a, decide) is None]


def arc_tests(chart: Chart, step: Step, arc: Arc) -> Iterator[Condition]:
    """What can settle whether an arc is taken: its condition, its label, or what it waits for."""
    if arc.condition is not None:
        yield arc.condition
    if isinstance(step, Gateway):
        if arc.label and step.mode is not Mode.PARALLEL and len(chart.exits(step)) > 1:
            yield Answer(step.label, arc.label)
        target = chart[arc.target]
        if step.mode is Mode.DEFERRED and isinstance(target, Wait) and len(target.triggers) == 1:
            awaited = target.triggers[0].condition
            if awaited is not None:
                yield awaited


def _holds(chart: Chart, step: Step, arc: Arc, decide: Decide) -> bool | None:
    for test in arc_tests(chart, step, arc):
        if (value := decide(test)) is not None:
            return value
    return None


def _exclusive(tests: Sequence[tuple[Arc, bool | None]]) -> Iterator[Arc]:
    one_holds = any(value for _, value in tests)
    outranked = False
    for arc, value in tests:
        if arc.rank is not None and not arc.otherwise:
            possible = not outranked
            outranked = outranked or value is True
        else:
            possible = value or not one_holds or (arc.condition is not None and not arc.otherwise)
        if possible and value is not False:
            yield arc


def _inclusive(
    step: Step, tests: Sequence[tuple[Arc, bool | None]], smallest: bool
) -> Iterator[tuple[Arc, ...]]:
    """BPMN 2.0, sections 13.2.1 and 13.3.3. Only a gateway chooses among arcs with no test."""
    always: list[Arc] = []
    defaults: list[Arc] = []
    holding: list[Arc] = []
    undecided: list[Arc] = []
    for arc, value in tests:
        if value is False:
            continue
        if arc.otherwise:
            defaults.append(arc)
        elif arc.condition is None and not isinstance(step, Gateway):
            always.append(arc)
        else:
            (holding if value else undecided).append(arc)
    count = len(undecided)
    sizes = range(count + 1) if count <= MAX_OPEN_BRANCHES else (0, 1, 2, count)
    for size in sizes[:2] if smallest else sizes:
        for chosen in combinations(undecided, size):
            if taken := (*always, *((*holding, *chosen) or defaults)):
                yield taken
