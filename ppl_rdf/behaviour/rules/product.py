"""The product of one game and a monitor, in which a call goes by its callee's summary."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ppl_rdf._util.gc import weak_cached_method
from ppl_rdf.behaviour.game import Ending, fire
from ppl_rdf.behaviour.game.moves import Move, Phase, State, escalation_code
from ppl_rdf.behaviour.rules.counterexample import CallStep, Counterexample
from ppl_rdf.behaviour.rules.exits import (
    SUCCESS,
    UNDER_WAY,
    CalleeSummary,
    CallExit,
    CaseSummary,
    Reached,
)
from ppl_rdf.behaviour.rules.monitors import BROKEN, CLEAN, SUBJECT, Monitor, Outcomes
from ppl_rdf.behaviour.rules.policy import TaskRef
from ppl_rdf.behaviour.rules.relaxation import Relaxation
from ppl_rdf.behaviour.rules.rule_game import Results, RuleGame
from ppl_rdf.behaviour.statespace.search import TOO_MANY_TOKENS, Search, overflows, stopped_after
from ppl_rdf.model.conditions import TRUE
from ppl_rdf.model.steps import Task

_BROAD = 200  # states to search breadth first, for a short witness; depth finds one sooner


_UNPAID = {(SUBJECT, SUCCESS)}  # all that breaks a rule by which one task follows another


class _Calling(NamedTuple):
    """A call that goes on, with the token that stays put meanwhile, and how it will come out."""

    place: int
    task: TaskRef
    exit: CallExit


class _Node(NamedTuple):
    state: State
    memory: int
    calling: tuple[_Calling, ...] = ()
    results: Results = ()


_Found = list[tuple[Reached, Counterexample]]


class Product:
    """The product of a game and a monitor. A search of it stops once the rule is broken."""

    def __init__(
        self,
        rule_game: RuleGame,
        monitor: Monitor,
        memory: int,
        marks: Mapping[TaskRef, int],
        outcomes: Outcomes,
        summaries: Mapping[TaskRef, Sequence[CaseSummary]],
        budget: int,
    ) -> None:
        """A call that has no `summaries` is one task as in the game."""
        self.rule_game, self.game, self.monitor = rule_game, rule_game.game, monitor
        self.limits: dict[str, None] = {}
        self._summaries = summaries
        self._budget = budget + len(self.game.moves)
        self._start = _Node(self.game.start, memory)
        self._search: Search[_Node, Move | CallStep] = Search([self._start], _BROAD, _tokens)
        self._marks = {move: marks[task] for task in marks for move in rule_game.moves_of[task]}
        self._late: dict[Move, int] = {}  # those of a move's marks that count as its task finishes
        for task, mark, test in outcomes:
            for move in rule_game.moves_of[task] if marks.get(task, 0) & mark else ():
                if move.completes and (
                    test == TRUE or (move.guard and test in move.guard.outcomes)
                ):
                    self._late[move] = self._late.get(move, 0) | mark
                else:
                    self._marks[move] &= ~mark
        self._completing = {move for move in self._marks if move.completes}
        self._returns = {  # the moves that come at the end of a call, or that make it whole
            move: task
            for task in summaries
            for move in rule_game.moves_of.get(task, ())
            if move.phase is not Phase.BEGIN and (move.occurs or task in rule_game.busy)
        }
        self._busy = {place: task for task in summaries for place in rule_game.busy.get(task, ())}
        self._barred = weak_cached_method(self._visible_moves)

    def violation(self) -> Counterexample | None:
        """A run that breaks the rule. No run is followed once it is past all that could."""
        counting = (m for m, marks in self._marks.items() if self.monitor.begun(CLEAN, marks))
        takes = (place for move in (*counting, *self._returns) for place in move.takes)
        risky = self.rule_game.leading_to([*takes, *self._busy])
        owes = self.monitor.owes

        def breaks(reached: Reached) -> bool:
            memory, exit = reached
            return memory == BROKEN or (exit.ending is Ending.SUCCESS and owes(memory))

        def is_risky(node: _Node) -> bool:
            return owes(node.memory) or not risky.isdisjoint(node.state)

        return next((run for _, run in self.reached(breaks, is_risky)), None)

    def reached(
        self,
        wanted: Callable[[Reached], bool] = lambda _: True,
        worthwhile: Callable[[_Node], bool] = lambda _: True,
    ) -> Iterator[tuple[Reached, Counterexample]]:
        """Each wanted memory and exit that a run can reach, with the first run found."""
        search, game = self._search, self.game
        found = search.numbers
        told: set[Reached] = set()
        sought: set[Reached] | None = None  # all that is left to find, once the search is long

        def tell(reached: Reached, number: int, *last: Move | CallStep) -> _Found:
            told.add(reached)
            if sought and not (reached[1].ending is Ending.SUCCESS and self.rule_game.has_results):
                sought.discard(reached)
            return [(reached, self._counterexample(number, *last))] if wanted(reached) else []

        yield from tell((self._start.memory, UNDER_WAY), 0)
        for number, node in search:
            if sought is None and len(found) > _BROAD:
                sought = self._sought(wanted, told)
            if sought is not None and not self._may_find(node, sought):
                if not sought:
                    break
                continue
            if len(found) > self._budget:
                self._limit(stopped_after(len(found)))
                return
            state = node.state
            if (not state or state[0] >= game.first_idle) and self._has_succeeded(state):
                success = (node.memory, SUCCESS._replace(results=node.results))
                yield from tell(success, number) if success not in told else ()
            for part, target in self._successors(node):
                if (reached := (target.memory, _exit_by(part))) not in told:
                    yield from tell(reached, number, part)
                if target.memory == BROKEN:
                    return
                kept = self._forgetting(target) if sought == _UNPAID else target
                if kept not in found and worthwhile(kept) and self._bounded(kept.state):
                    search.add(kept, number, part)
        if sought is not None and not sought:
            self.limits.clear()

    def _forgetting(self, node: _Node) -> _Node:
        """A node without a debt that every success from it pays. Only a later one can be left."""
        if node.memory == CLEAN or self._relaxation.may_leave_unpaid(node.state):
            return node
        return _Node(node.state, CLEAN, node.calling, node.results)

    def _has_succeeded(self, state: State) -> bool:
        return self.game.ending(state) is Ending.SUCCESS and not self.game.enabled(state)

    @cached_property
    def _relaxation(self) -> Relaxation:
        memory = self._start.memory
        return Relaxation(self.rule_game, self.monitor, memory, self._marks, self._summaries)

    def _sought(self, wanted: Callable[[Reached], bool], told: set[Reached]) -> set[Reached]:
        """What is wanted and might yet be found. A success may come again with other results."""
        again = self.rule_game.has_results
        conceivable = filter(wanted, self._relaxation.conceivable())
        return {each for each in conceivable if each not in told or (again and each[1] == SUCCESS)}

    def _may_find(self, node: _Node, sought: set[Reached]) -> bool:
        may_succeed, owes = self._relaxation.may_succeed, self.monitor.owes
        return any(
            exit != SUCCESS or may_succeed(node.state, node.memory, owes(memory))
            for memory, exit in sought
        )

    def _bounded(self, state: State) -> bool:
        if overflows(state):
            self._limit(TOO_MANY_TOKENS)
            return False
        return True

    def _limit(self, reason: str) -> None:
        self.limits[f"{self.game.procedures[0].name}: {reason}"] = None

    def _successors(self, node: _Node) -> Iterator[tuple[Move | CallStep, _Node]]:
        state, memory, calling, _ = node
        ample = self.rule_game.sufficient(state, self._barred(memory)) if len(state) > 1 else ()
        moves = self.rule_game.distinct(ample or self.game.enabled(state))
        free = list(state)
        for each in calling:
            free.remove(each.place)
        busy = {} if ample else self._busy
        entries = {(p, busy[p]): False for p in free if p in busy} if busy else {}
        for move in moves:
            task = self._returns.get(move)
            for each in calling:
                if (each.place, each.task) == (move.takes[0], task) and self._fits(move, each.exit):
                    yield from self._after(node, move, each)
            if calling and not all(p in free for p in move.takes if p in state):
                continue
            if task and move.occurs:
                entries[move.takes[0], task] = True
            if not task or self._fits(move, UNDER_WAY):
                yield from self._after(node, move)
        for (place, task), begins in entries.items():
            for case, informed in self.rule_game.open_cases(state, place, task):
                called = _Node(informed, memory, calling, node.results)
                yield from self._call_steps(
                    called, place, task, begins, self._summaries[task][case]
                )

    def _visible_moves(self, memory: int) -> set[Move]:
        """The moves that a run which breaks the rule may have to put off."""
        calling = {*self._busy, *(move.takes[0] for move in self._returns)}
        moves = self.game.moves if calling else ()
        return {
            *self._returns,
            *(move for move in moves if not calling.isdisjoint(move.clears)),
            *(m for m, marks in self._marks.items() if not self.monitor.may_advance(memory, marks)),
        }

    def _fits(self, move: Move, exit: CallExit) -> bool:
        """Whether a task can make this move once its call has come so far."""
        held = move.guard.outcomes if move.guard else ()
        is_done = move.completes or move.gap
        if is_done and any((test in held) != value for test, value in exit.results):
            return False
        succeeded = exit.ending is Ending.SUCCESS
        if move.phase is not Phase.FAIL:
            return succeeded
        if not move.fatal and escalation_code(move.failure) is None:
            return not succeeded  # a task can fail at any time where that is handled
        if succeeded:  # and then there is no arc that it can take
            return move.gap is not None
        return move.gap is None and exit == CallExit(Ending.FAILURE, move.failure)

    def _after(
        self, node: _Node, move: Move, ended: _Calling | None = None
    ) -> Sequence[tuple[Move, _Node]]:
        state, memory, calling, results = node
        if marks := self._marks.get(move, 0):
            counted = marks if move.occurs and not ended else self._late.get(move, 0)
            memory = self.monitor.begun(memory, counted)
            if memory != BROKEN and move in self._completing:
                if (later := self.monitor.finished(memory, marks)) is None:
                    return ()
                memory = later
        if calling:
            left = list(calling)
            if ended:
                left.remove(ended)
            calling = tuple(each for each in left if each.place not in move.clears)
        if move.guard:
            results = self.rule_game.results(move) or results
        return ((move, _Node(fire(state, move), memory, calling, results)),)

    def _call_steps(
        self,
        node: _Node,
        place: int,
        task: TaskRef,
        begins: bool,
        summaries: Mapping[int, CalleeSummary],
    ) -> Iterator[tuple[CallStep, _Node]]:
        first = self.rule_game.moves_of[task][0]
        assert isinstance(first.step, Task)
        early = self._marks.get(first, 0) & ~self._late.get(first, 0)
        memory = self.monitor.begun(node.memory, early if begins else 0)
        summary = {(BROKEN, UNDER_WAY): Counterexample()} if memory == BROKEN else summaries[memory]
        for (later, exit), counterexample in summary.items():
            if later != node.memory or exit != UNDER_WAY:
                own = exit._replace(results=self.rule_game.returned(task, exit.results))
                calling = tuple(sorted((*node.calling, _Calling(place, task, own)), key=repr))
                call_step = CallStep(
                    first.procedure, first.step, counterexample, begins, later != memory
                )
                yield call_step, node._replace(memory=later, calling=calling)

    def _counterexample(self, number: int, *last: Move | CallStep) -> Counterexample:
        parts = [*self._search.path(number)[1], *last]
        culprits = filter(None, map(self._culprit, reversed(parts)))
        return Counterexample(parts, next(culprits, None))

    def _culprit(self, part: Move | CallStep) -> TaskRef | None:
        if isinstance(part, CallStep):
            if part.counterexample.culprit or not part.begins:
                return part.counterexample.culprit
            part = self.rule_game.moves_of[TaskRef(part.procedure.ref, part.task.id)][0]
        elif not (part.occurs or part in self._late):
            return None
        counts = self.monitor.begun(CLEAN, self._marks.get(part, 0)) != CLEAN
        return TaskRef.of(part) if counts else None


def _tokens(node: _Node) -> int:
    return len(node.state)


def _exit_by(part: Move | CallStep) -> CallExit:
    if isinstance(part, Move) and part.fatal:
        return CallExit(Ending.FAILURE, part.failure)
    return UNDER_WAY
