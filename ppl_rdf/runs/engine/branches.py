"""Leaving a step: testing its arcs, and taking the move of the game that follows them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.game.splits import too_wide, ways_out
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import Answer, Condition, condition_text
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.steps import Mode, Step
from ppl_rdf.model.terms import Constant
from ppl_rdf.runs.engine.frames import BlockedError, Frame
from ppl_rdf.runs.engine.state import Execution
from ppl_rdf.runs.logic.solver import Values
from ppl_rdf.runs.step_names import key
from ppl_rdf.runs.trace import ConditionResult, Status, WaitReason

_TOGETHER = " + "  # joins the branches in a choice of several


class ExitChoice(NamedTuple):
    """The arcs to take, or None if no condition holds, and what settled that."""

    arcs: tuple[Arc, ...] | None
    tests: tuple[ConditionResult, ...] = ()
    values: Values = MappingProxyType({})
    chosen: bool = False


def find_exit(run: Execution, frame: Frame, step: Step, number: int) -> ExitChoice:
    """The arcs by which to leave a step.

    Changes nothing. Raises `BlockedError` where neither tests nor a choice settle the way.
    """
    chart = frame.chart
    arcs, mode = chart.exits(step), chart.split(step)
    if mode is Mode.PARALLEL or (len(arcs) < 2 and not any(arc.condition for arc in arcs)):
        return ExitChoice(tuple(arcs))
    verdicts: dict[Condition, bool | None] = {}
    tests: list[ConditionResult] = []
    values: Values = {}
    for arc in arcs:
        if arc.condition is not None and not (arc.otherwise or isinstance(arc.condition, Answer)):
            test, found = frame.test(arc.condition, step.fresh)
            verdicts[arc.condition], values = test.holds, {**values, **found}
            tests.append(test._replace(target=arc.target))
            if test.holds and mode is Mode.EXCLUSIVE:
                if arc.rank is None or None not in verdicts.values():
                    return ExitChoice((arc,), tuple(tests), values)
                break
    ways = ways_out(chart, step, verdicts.get)
    if len(ways) < 2 and None not in verdicts.values():
        return ExitChoice(ways[0] if ways else None, tuple(tests), values)
    choice = run.choice(step, number)
    if choice is not None:
        taken = _named(run, frame, step, ways, choice)
        bound = any(arc.condition is not None and verdicts.get(arc.condition) for arc in taken)
        return ExitChoice(taken, tuple(tests), values if bound else {}, chosen=True)
    if arcs[0].rank is not None and not any(arc.condition for arc in arcs):
        return ExitChoice(ways[0])  # as SPARK runs `or:`
    raise BlockedError(WaitReason.CHOICE, str(step), tests, _Branches(chart, step, ways).options)


class _Branches:
    """The arcs that a choice can take, and what it can call them."""

    def __init__(self, chart: Chart, step: Step, ways: Sequence[Sequence[Arc]]) -> None:
        offered = {id(arc) for way in ways for arc in way}
        self.arcs = [arc for arc in chart.exits(step) if id(arc) in offered]
        self._names = [_names(chart, arc) for arc in self.arcs]
        labelled, named = defaultdict(list), defaultdict(list)
        for arc, names in zip(self.arcs, self._names, strict=True):
            if arc.label:
                labelled[key(arc.label)].append(arc)
            for name in set(map(key, names)):
                named[name].append(arc)
        self._meant = named | labelled

    def meant(self, name: str) -> list[Arc]:
        """The arcs that a name fits. An arc's own label goes before any other name."""
        return self._meant[key(name)]

    @property
    def options(self) -> list[str]:
        """For each arc, the plainest name that fits no other."""
        return [
            next((name for name in names if self.meant(name) == [arc]), arc.target)
            for arc, names in zip(self.arcs, self._names, strict=True)
        ]


def _names(chart: Chart, arc: Arc) -> list[str]:
    target = chart[arc.target]
    condition = condition_text(arc.condition) if arc.condition is not None else ""
    otherwise = "otherwise" if arc.otherwise else ""
    names = (arc.label, target.label, condition, otherwise, target.id, arc.id)
    return [name for name in names if name]


def _named(
    run: Execution, frame: Frame, step: Step, ways: Sequence[tuple[Arc, ...]], choice: str
) -> tuple[Arc, ...]:
    """The smallest way out that has the branches of a choice."""
    branches = _Branches(frame.chart, step, ways)
    names = [choice] if branches.meant(choice) else choice.split(_TOGETHER)
    meant = [branches.meant(name) for name in names]
    if all(len({arc.target for arc in each}) == 1 for each in meant):
        wanted = [each[0] for each in meant]
        if too_wide(frame.chart, step):
            return tuple(a for a in branches.arcs if a in wanted or all(a in way for way in ways))
        if fitting := [way for way in ways if all(arc in way for arc in wanted)]:
            return min(fitting, key=len)
    listing = ", ".join(map(repr, branches.options))
    message = f"{choice!r} is not a way on from {str(step)!r}; it can take {listing}"
    raise InputError.at(message, step.position, run.catalog.file(frame.procedure))


def leave(
    run: Execution, frame: Frame, moves: Sequence[Move], number: int, way: ExitChoice
) -> None:
    """Ends an occurrence by the exit that was found for it."""
    step = moves[0].step
    if way.tests:
        run.extend(number, tests=way.tests)
    if way.arcs is None:
        run.fail(frame, number, Constant("no condition on its outgoing flows holds"))
        return
    frame.work.pop(step.id, None)
    run.bind(frame, way.values, number)
    skipped = run.occurrences[number].status is Status.SKIPPED
    status = Status.SKIPPED if skipped else Status.SUCCEEDED
    run.amend(
        number,
        status=status,
        took=tuple(sorted({arc.target for arc in way.arcs})),
        chosen=way.chosen,
    )
    wanted = set(map(id, way.arcs))
    for move in moves:
        if {id(arc) for arc in move.arcs if arc.source == step.id} == wanted:
            run.fire(frame, move)
            return
    # The game lists only some of the ways through a wide inclusive split.
    done = (
        frame.program.builder.undoing.done.get(step.id, ())
        if step.id not in frame.program.layout.rounds
        else ()
    )
    puts = tuple(sorted((*map(frame.program.layout.after, way.arcs), *done)))
    run.fire(frame, replace(moves[0], puts=puts))
