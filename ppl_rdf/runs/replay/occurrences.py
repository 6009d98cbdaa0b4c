"""The occurrences that a sequence of moves in an unfolded chart stands for."""

from collections.abc import Iterable
from typing import Any

from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import Move, Phase
from ppl_rdf.behaviour.game.step_kinds import is_triggered
from ppl_rdf.behaviour.unfolding import OriginKind, Unfolded, source_id
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.conditions import condition_text
from ppl_rdf.model.steps import End, Scope, Start, Step, Task
from ppl_rdf.runs.trace import ConditionResult, Occurrence, Status

UNRECORDED = "this branch was taken; a log does not record why"


def occurrences(
    unfolded: Unfolded, game: Game, moves: Iterable[tuple[Move, int | None]], status: Status
) -> list[Occurrence]:
    """Each move comes with the number of the event that it is, if it is one."""
    tracer = _Tracer(unfolded, game)
    for move, event in moves:
        tracer.follow(move, event)
    for step in list(tracer.open):  # a case that departs may stop just after a task's event
        if tracer.found[tracer.latest[step]].event:
            tracer.end(step, Status.SUCCEEDED)
    tracer.amend("", status=status)
    return tracer.found


class _Tracer:
    def __init__(self, unfolded: Unfolded, game: Game) -> None:
        self.actives = game.pools[unfolded.procedure.id].layout.active
        self.chart, self.origins = unfolded.procedure.chart, unfolded.origins
        self.found = [Occurrence(0, unfolded.procedure.ref)]
        self.latest = {"": 0}  # by the id of a step of the unfolded chart
        self.open: dict[str, list[int]] = {}  # one occurrence for each thread, oldest first

    def amend(self, step: str, **details: Any) -> None:
        number = self.latest[step]
        self.found[number] = self.found[number]._replace(**details)

    def begin(self, step: str, status: Status) -> None:
        _, procedure, original, owner = self.origins[step]
        number, name = len(self.found), original.id if original else ""
        self.found.append(Occurrence(number, procedure.ref, name, self.latest[owner], status))
        self.latest[step] = number
        if status is Status.ACTIVE:
            self.open.setdefault(step, []).append(number)

    def end(self, step: str, status: Status) -> None:
        if step in self.open:
            self.latest[step] = self.open[step].pop(0)
            self.amend(step, status=status)
            if not self.open[step]:
                del self.open[step]

    def follow(self, move: Move, event: int | None) -> None:
        step, origin = move.step, self.origins.get(move.step.id)
        for arc in move.arcs:
            if arc.source != step.id:  # a deferred choice has no move of its own
                self.begin(arc.source, Status.SUCCEEDED)
                self.took(arc.source, [arc])
        if origin and origin.part is OriginKind.EVENT:
            if event:
                self.amend(origin.owner, event=event)
        elif origin:
            self.advance(move, isinstance(origin.step, Task) and origin.step.repeat is not None)
            if event:
                self.amend(step.id, event=event)
        if move.phase is Phase.FAIL:
            spared = set(self.chart.enclosing(move.handler)) if move.handler else set()
            for scope in self.chart.enclosing(step):
                if scope not in spared:
                    self.end(scope, Status.FAILED)
        if move.clears:
            for scope in [each for each in self.open if self.actives[each] in move.clears]:
                while scope in self.open:
                    self.end(scope, Status.CANCELLED)

    def advance(self, move: Move, in_rounds: bool) -> None:
        """A repeating task has an occurrence for each round, or else a skipped one."""
        step = move.step
        match move.phase:
            case Phase.FAIL if isinstance(step, End) and not move.occurs:
                self.amend(step.id, status=Status.FAILED)  # its compensation is over
            case Phase.PASS | Phase.FAIL:
                self.open_triggered(step)
                self.begin(step.id, Status.FAILED if move.phase is Phase.FAIL else Status.SUCCEEDED)
            case Phase.BEGIN if in_rounds:
                self.latest.pop(step.id, None)
            case Phase.BEGIN:
                self.begin(step.id, Status.ACTIVE)
            case Phase.ROUND if in_rounds:
                self.begin(step.id, Status.ACTIVE if isinstance(step, Scope) else Status.SUCCEEDED)
            case Phase.ROUND_END if in_rounds:
                self.end(step.id, Status.SUCCEEDED)
            case Phase.FINISH if step.id not in self.latest:
                self.begin(step.id, Status.SKIPPED)
            case Phase.FINISH:
                self.end(step.id, Status.SUCCEEDED)
            case Phase.SKIP:
                self.begin(step.id, Status.SKIPPED)
            case Phase.COMMIT:
                self.begin(step.id, Status.SUCCEEDED)
        own = [arc for arc in move.arcs if arc.source == step.id]
        if own and self.origins[step.id].part is OriginKind.STEP:
            self.took(step.id, own, besides=move.phase is Phase.BRANCH)

    def open_triggered(self, step: Step) -> None:
        """A triggered scope has no move that begins it."""
        opens = isinstance(step, Start) and is_triggered(self.chart, step.scope)
        if opens:
            self.begin(step.scope, Status.ACTIVE)

    def took(self, step: str, arcs: Iterable[Arc], besides: bool = False) -> None:
        targets = [(arc, source_id(arc.target)) for arc in arcs]
        tests = [
            ConditionResult(condition_text(arc.condition), None, target=target, remark=UNRECORDED)
            for arc, target in targets
            if arc.condition is not None
        ]
        taken = {target for _, target in targets}
        if besides:
            earlier = self.found[self.latest[step]]
            taken, tests = taken.union(earlier.took), [*earlier.tests, *tests]
        self.amend(step, took=tuple(sorted(taken)), tests=tuple(tests))
