"""Whether the preconditions and effects along a run of a planning domain can all hold."""

from collections.abc import Iterable, Sequence
from functools import partial

from ppl_rdf.behaviour.data.binding_search import MAX_GOALS, BindingSearch, Frame, Goal
from ppl_rdf.behaviour.game.moves import Move, Phase
from ppl_rdf.behaviour.rules.counterexample import CallStep
from ppl_rdf.behaviour.rules.policy import Tasks
from ppl_rdf.behaviour.unfolding import OriginKind, Unfolded
from ppl_rdf.behaviour.verdicts import UNMET
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Task


def unmet_preconditions(
    catalog: Catalog, parts: Sequence[Move | CallStep], barred: Tasks = frozenset()
) -> list[str]:
    """Why the source may not allow a run.

    A task that it does not go into is done by any methods that have none of the `barred` tasks.
    """
    if not (parts and is_planned(catalog, parts[0].procedure)):
        return []
    run = _Run(catalog, parts[0].procedure)
    stack = [(iter(parts), run.frame, _opened(parts))]
    while stack and len(run.goals) < MAX_GOALS:
        remaining, frame, opened = stack[-1]
        part = next(remaining, None)
        if part is None:
            stack.pop()
        elif isinstance(part, CallStep):
            if inner := part.counterexample.parts:
                entered = run.enter(inner[0].procedure, part.task, frame)
                stack.append((iter(inner), entered, _opened(inner)))
        elif isinstance(part.step, Task) and part.step.id not in opened:
            run.do(part, part.step, frame)
        elif isinstance(part.step, End) and len(stack) == 1:
            run.end()
    return [] if run.is_allowed(barred) else [UNMET]


def allows_unfolded(catalog: Catalog, unfolded: Unfolded, moves: Iterable[Move]) -> bool:
    """The same question of a run of an unfolded procedure: whether its atoms can all hold."""
    run, origins = _Run(catalog, catalog.procedures[unfolded.procedure.ref]), unfolded.origins
    frames = {"": run.frame}
    for move in moves:
        if not (origin := origins.get(move.step.id)):
            continue
        if isinstance(origin.step, End) and not origin.owner:
            run.end()
        call = origin if origin.part is OriginKind.STEP else origins[origin.owner]
        if not isinstance(call.step, Task):
            continue
        if origin.part is OriginKind.CALLEE and move.occurs:
            frames[move.step.id] = run.enter(origin.procedure, call.step, frames[call.owner])
        elif isinstance(move.step, Task):
            run.do(move, call.step, frames[call.owner])
    return run.is_allowed()


def is_planned(catalog: Catalog, procedure: Procedure) -> bool:
    """Whether a procedure is of a planning domain, whose tasks are declared."""
    declared = (catalog.signatures.get(task.event_type) for task in procedure.chart.tasks)
    return any(each and (each.primitive or each.compound) for each in declared)


def _opened(parts: Sequence[Move | CallStep]) -> set[str]:
    """The tasks that a run goes into."""
    calls = (part for part in parts if isinstance(part, CallStep))
    return {call.task.id for call in calls if call.counterexample.parts}


class _Run:
    """What a run needs, as the goals of a search."""

    def __init__(self, catalog: Catalog, root: Procedure) -> None:
        source = catalog.by_path[root.source]
        self._signatures = catalog.signatures
        self._problem = source.problem if root.cue is None else None
        self._search = search = BindingSearch(catalog, source, is_open=self._problem is None)
        self.frame = search.frame(root.parameters)
        self.goals: list[Goal] = [partial(search.test, root.precondition, self.frame)]

    def enter(self, method: Procedure, task: Task, around: Frame) -> Frame:
        frame = self._search.frame(method.parameters)
        self.goals.append(partial(self._search.enter, method, frame, task, around))
        return frame

    def do(self, move: Move, task: Task, around: Frame) -> None:
        declared = self._signatures.get(task.event_type)
        is_over = move.phase in (Phase.PASS, Phase.FINISH)
        if move.occurs if declared and declared.primitive else is_over:
            self.goals.append(partial(self._search.do, task, around))

    def end(self) -> None:
        if self._problem:
            self.goals.append(partial(self._search.test, self._problem.goal, {}))

    def is_allowed(self, barred: Tasks = frozenset()) -> bool:
        self._search.barred = barred
        return self._search.is_modelled and self._search.meets(self.goals)
