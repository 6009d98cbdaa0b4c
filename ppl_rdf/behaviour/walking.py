"""A shortcut for the commonest charts: those that one token walks through alone.

There the steps themselves are the states, so no game is needed. That also serves for branches
that share no step and all meet at one join: if they are flawless in turn, they are side by side.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf.behaviour.moves import FAILING, PRIMITIVE, Endings, Setting
from ppl_rdf.behaviour.splits import update_succeeds, ways_out
from ppl_rdf.model.charts import Arc, Chart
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

_START = ""  # a step before all starts
_SUCCESS = "\0"  # a step after all successful ends
_ALWAYS_COME = (TriggerKind.MESSAGE, TriggerKind.TIMER, TriggerKind.LINK)
_BY_TEST = {True: PRIMITIVE, None: FAILING._replace(succeeds=True), False: FAILING}


class Walk(NamedTuple):
    endings: Endings
    flawless: bool  # sound, with no dead step, and nothing is approximated
    mandatory: Sequence[str]  # the ids of the steps of every successful run


def walk(chart: Chart, setting: Setting) -> Walk | None:
    """What one token can do in a chart, or None if it takes the token game to tell."""
    entries = chart.entries()
    if chart.handlers or not entries or not (len(entries) == 1 or isinstance(entries[0], Start)):
        return None
    walker = _Walker(chart, setting)
    try:
        walker.explore(entries)
    except _TangleError:
        return None
    successors = walker.successors
    toward = _toward(successors, [_SUCCESS])
    can_stop = _toward(successors, [_SUCCESS, *walker.failing]) if walker.failing else toward
    covered = len(walker.branch_of) == len(chart.steps) and len(can_stop) == len(successors)
    if walker.forked and not covered:
        return None
    exact = all(each.exact for each in walker.special)
    failures = frozenset().union(*(each.failures for each in walker.special))
    endings = Endings(_START in toward, failures, exact)
    flawless = covered and exact and not any(step.inexact for step in chart.steps)
    return Walk(endings, flawless, _unavoidable(successors, toward) if endings.succeeds else ())


class _TangleError(Exception):
    """The chart is not one that a single token can walk."""


class _Branch(NamedTuple):
    fork: str
    mode: Mode
    arcs: Sequence[Arc]  # all of the fork's
    number: int
    outer: "_Branch | None"


class _Walker:
    """Finds each step's successors, with the branches of each fork put one after another."""

    def __init__(self, chart: Chart, setting: Setting) -> None:
        self.chart = chart
        self.setting = setting
        self.successors: dict[str, Sequence[str]] = {_SUCCESS: ()}
        self.branch_of: dict[str, _Branch | None] = {}
        self.failing: list[str] = []
        self.special: list[Endings] = []
        self.forked: dict[str, str] = {}  # for each fork, its join once that is known
        self._closed: set[tuple[str, int]] = set()
        self._pending: list[Step] = []

    def explore(self, entries: Sequence[Step]) -> None:
        self.successors[_START] = [self._enter(step, None) for step in entries]
        chart, decide = self.chart, self.setting.decide
        for step in self._pending:
            own = _endings(step, self.setting)
            if own is None:
                raise _TangleError
            ways = ways_out(chart, step, decide) if own.succeeds else ()
            if own.succeeds and not ways:
                own = own._replace(failures=own.failures | FAILING.failures)
            if own is not PRIMITIVE:
                self.special.append(own)
                self.failing += [step.id] if own.failures else []
            branch = self.branch_of[step.id]
            self.successors[step.id] = self._leave(step, ways, branch)

    def _leave(
        self, step: Step, ways: Sequence[tuple[Arc, ...]], branch: _Branch | None
    ) -> Sequence[str]:
        if all(len(way) == 1 for way in ways):
            return [self._follow(way[0], branch) for way in ways]
        mode, arcs = self.chart.split(step), self.chart.exits(step)
        if not arcs and branch is None:
            return (_SUCCESS,)
        self.forked[step.id] = ""
        if arcs and mode is Mode.PARALLEL:
            return (self._follow(arcs[0], _Branch(step.id, mode, arcs, 0, branch)),)
        if not arcs or sum(len(way) == 1 for way in ways) < len(arcs):
            raise _TangleError
        # Each inclusive branch can be taken alone, and taking several shows nothing new.
        inner = (_Branch(step.id, mode, arcs, number, branch) for number in range(len(arcs)))
        return list(map(self._follow, arcs, inner))

    def _follow(self, arc: Arc, branch: _Branch | None) -> str:
        """Where an arc leads. One into a parallel join leads to the next branch, if any."""
        while True:
            target = self.chart.by_id[arc.target]
            inputs = len(self.chart.incoming[arc.target])
            if inputs < 2 or not isinstance(target, Gateway) or target.mode is Mode.EXCLUSIVE:
                return self._enter(target, branch)
            if branch is None or inputs != len(branch.arcs) or target.mode is not branch.mode:
                raise _TangleError
            fork, mode, arcs, number, outer = branch
            if (fork, number) in self._closed or self.forked[fork] not in ("", target.id):
                raise _TangleError
            self._closed.add((fork, number))
            self.forked[fork] = target.id
            if mode is Mode.INCLUSIVE or number + 1 == len(arcs):
                return self._enter(target, outer)
            arc, branch = arcs[number + 1], branch._replace(number=number + 1)

    def _enter(self, step: Step, branch: _Branch | None) -> str:
        if step.id not in self.branch_of:
            self.branch_of[step.id] = branch
            self._pending.append(step)
        elif self.branch_of[step.id] is not branch:
            raise _TangleError
        return step.id


def _endings(step: Step, setting: Setting) -> Endings | None:
    """How a step can end, or None if it does more than pass tokens on or fail."""
    match step:
        case Task():
            return None if step.repeat else setting.endings(step)
        case Gateway():
            return None if step.mode is Mode.DEFERRED else PRIMITIVE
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
    path = [_START]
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
