"""A shortcut for the commonest charts: those that one token walks through alone.

There the steps themselves are the states, so no game is needed.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf.behaviour.moves import FAILING, PRIMITIVE, Endings, Setting
from ppl_rdf.behaviour.splits import update_succeeds, ways_out
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Mode,
    Outcome,
    Send,
    Start,
    Step,
    Task,
    TriggerKind,
    Update,
    Wait,
)

_SUCCESS = "\0"  # a step after all successful ends
_ALWAYS_COME = (TriggerKind.MESSAGE, TriggerKind.TIMER, TriggerKind.LINK)
_BY_TEST = {True: PRIMITIVE, None: FAILING._replace(succeeds=True), False: FAILING}


class Walk(NamedTuple):
    endings: Endings
    flawless: bool  # sound, with no dead step, and nothing is approximated
    mandatory: Sequence[str]  # the ids of the steps of every successful run


def walk(chart: Chart, setting: Setting) -> Walk | None:
    """What one token can do in a chart, or None if it takes the token game to tell."""
    entries = [step.id for step in chart.entries()]
    if (
        chart.handlers
        or not entries
        or not (len(entries) == 1 or isinstance(chart[entries[0]], Start))
    ):
        return None
    successors: dict[str, Sequence[str]] = {"": entries, _SUCCESS: ()}
    failures: set[str | None] = set()
    stops = [_SUCCESS]
    exact, approximated = True, False
    pending = list(entries)
    for step_id in pending:
        if step_id in successors:
            continue
        step = chart.by_id[step_id]
        own = _endings(step, setting)
        ways = ways_out(chart, step, setting.decide) if own and own.succeeds else ()
        if own is None or any(len(way) > 1 for way in ways):
            return None
        if thrown := own.failures if ways or not own.succeeds else {"", *own.failures}:
            failures.update(thrown)
            stops.append(step_id)
        exact, approximated = exact and own.exact, approximated or bool(step.inexact)
        successors[step_id] = onward = [way[0].target if way else _SUCCESS for way in ways]
        pending += onward
    toward = _toward(successors, [_SUCCESS])
    can_stop = _toward(successors, stops) if len(stops) > 1 else toward
    flawless = len(can_stop) == len(chart.steps) + 2 and exact and not approximated
    endings = Endings("" in toward, frozenset(failures), exact)
    return Walk(endings, flawless, _unavoidable(successors, toward) if endings.succeeds else ())


def _endings(step: Step, setting: Setting) -> Endings | None:
    """How a step can end, or None if it does more than pass one token on or fail."""
    match step:
        case Task():
            return None if step.repeat else setting.endings(step)
        case Gateway():
            return PRIMITIVE if step.mode is Mode.EXCLUSIVE else None
        case End() if step.outcome is Outcome.FAILURE:
            return None if step.triggers else FAILING
        case Start() | End() | Send():
            plain = all(trigger.kind is not TriggerKind.COMPENSATION for trigger in step.triggers)
            return PRIMITIVE if plain else None
        case Update():
            return _BY_TEST[update_succeeds(step, setting.decide)]
        case Wait():
            comes = (
                t.kind in _ALWAYS_COME or (t.condition and setting.decide(t.condition) is not False)
                for t in step.triggers
            )
            return PRIMITIVE if any(comes) else None
        case _:
            return None


def _toward(successors: Mapping[str, Sequence[str]], goals: Iterable[str]) -> Mapping[str, str]:
    """For each step that leads to a goal, the next step on the way."""
    predecessors: dict[str, list[str]] = {step: [] for step in successors}
    for step, targets in successors.items():
        for target in targets:
            predecessors[target].append(step)
    toward = {goal: goal for goal in goals}
    pending = list(toward)
    for step in pending:
        for earlier in predecessors[step]:
            if earlier not in toward:
                toward[earlier] = step
                pending.append(earlier)
    return toward


def _unavoidable(successors: Mapping[str, Sequence[str]], toward: Mapping[str, str]) -> list[str]:
    """Those steps of one successful path that no detour jumps over."""
    path = [""]
    while path[-1] != _SUCCESS:
        path.append(toward[path[-1]])
    rank = {step: index for index, step in enumerate(path)}
    found, furthest = [], 0
    for index, step in enumerate(path[:-1]):
        if index and index >= furthest:
            found.append(step)
        detour = [step]
        for each in detour:
            for target in successors[each]:
                if target in rank:
                    furthest = max(furthest, rank[target])
                else:
                    rank[target] = 0
                    detour.append(target)
    return found
