"""A game, with what searching it for any rule needs to know of its moves."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property

from ppl_rdf._util.digraph import reachable
from ppl_rdf._util.gc import weak_cached_method
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Call, Case, Context
from ppl_rdf.behaviour.data.sites import last_steps
from ppl_rdf.behaviour.doubts import Doubts
from ppl_rdf.behaviour.game import permits
from ppl_rdf.behaviour.game.moves import Move, Phase, PlaceKind, State
from ppl_rdf.behaviour.game.threads import twins
from ppl_rdf.behaviour.rules.policy import TaskRef
from ppl_rdf.behaviour.statespace import PersistentSets, Preserve
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.steps import Event, Task

Pools = tuple[Context, ...]
"""A procedure, or several of one source that exchange messages."""

Results = tuple[tuple[Condition, bool], ...]
"""Some tests of what a call gives back, each with its value."""


class RuleGame:
    """The game of some pools, and their calls. The messages of a lone one always arrive."""

    def __init__(self, calls: CallSummaries, pools: Pools, sure: bool = False) -> None:
        """If `sure`, it has only the moves that the source is sure to allow."""
        self.doubts = Doubts(calls.game(*pools))
        self.game = self.doubts.sure if sure else self.doubts.game
        self._reducer = PersistentSets(self.game, Preserve.ORDER)
        self._plain = weak_cached_method(self._plain_and_onward)
        self.open_cases = weak_cached_method(self._open_cases)
        self._grown: dict[tuple[State, State], Sequence[Move]] = {}
        self.calls: Mapping[TaskRef, Call] = {
            TaskRef(pool.ref, task): call for pool in pools for task, call in calls.of(pool).items()
        }
        self._data = {pool.ref: data for pool in pools if (data := calls.data(pool))}
        self._asked = {
            TaskRef(ref, step): tests
            for ref, data in self._data.items()
            for step, tests in data.outcomes.items()
        }
        self._cases = {
            TaskRef(pool.ref, task): cases
            for pool in pools
            for task, cases in calls.cases(pool).items()
        }

    @property
    def has_results(self) -> bool:
        """Whether its runs may succeed with any `results`."""
        return bool(self._asked)

    def results(self, move: Move) -> Results | None:
        """What is true of a procedure's last values, if it ends with a move and that is asked."""
        asked = self._asked.get(TaskRef.of(move)) if move.guard and move.completes else None
        if not (asked and move.guard) or move.step not in last_steps(move.procedure.chart):
            return None
        return tuple((test, test in move.guard.outcomes) for test in asked)

    def returned(self, task: TaskRef, results: Results) -> Results:
        """The `results` of a task's callee in its own terms, as far as they are asked of it."""
        data, values = self._data.get(task.procedure), dict(results)
        tests = data.returns[task.id].tests if data and task.id in data.returns else {}
        asked = (test for test in self._asked.get(task, ()) if tests.get(test) in values)
        return tuple((test, values[tests[test]]) for test in asked)

    def cases(self, task: TaskRef) -> Sequence[Case]:
        """The calls that a task makes for each class of values, or its one call for them all."""
        return self._cases.get(task) or [((), self.calls[task])]

    def _open_cases(self, state: State, place: int, task: TaskRef) -> Sequence[tuple[int, State]]:
        """Those `cases` that the token at a place can make, by number, each with what it learns."""
        states = (self.game.knowing(state, place, values) for values, _ in self.cases(task))
        return [(number, each) for number, each in enumerate(states) if each is not None]

    @cached_property
    def moves_of(self) -> Mapping[TaskRef, Sequence[Move]]:
        found = defaultdict(list)
        for move in self.game.moves:
            if isinstance(move.step, Task | Event):  # an event can stand for a task elsewhere
                found[TaskRef.of(move)].append(move)
        return dict(found)

    @cached_property
    def busy(self) -> Mapping[TaskRef, AbstractSet[int]]:
        """For a task that lasts, where each thread has a token while its one call goes on."""
        found = defaultdict[TaskRef, set[int]](set)
        for move in self.game.moves:
            if move.phase is Phase.BEGIN and isinstance(move.step, Task) and not move.step.repeat:
                active = (p for p in move.puts if self.game.places[p].kind is PlaceKind.ACTIVE)
                found[TaskRef.of(move)].update(active)
        return dict(found)

    def leading_to(self, places: Iterable[int]) -> set[int]:
        """These places, and all from which a token can help to put one on them."""
        return set(reachable(places, self._feeders.__getitem__))

    @cached_property
    def _feeders(self) -> Sequence[set[int]]:
        feeders: list[set[int]] = [set() for _ in self.game.places]
        for move in self.game.moves:
            for place in move.puts:
                feeders[place].update(move.takes)
        return feeders

    def distinct(self, moves: Sequence[Move]) -> Sequence[Move]:
        """Some enabled moves, less those that differ only in which free copy a thread begins in."""
        if not self.game.threads or (same := self._twins).keys().isdisjoint(moves):
            return moves
        return [move for move in moves if same.get(move) not in moves]

    @cached_property
    def _twins(self) -> Mapping[Move, Move]:
        return twins(self.game.threads, self.game.moves)

    def sufficient(self, state: State, barred: AbstractSet[Move]) -> Sequence[Move]:
        """Some moves, none barred, such that any run can be reordered to begin with one of them.

        None ends the run or leads back, so making them first cannot put others off for ever.
        There may be no such set.
        """
        for index, place in enumerate(state):
            plain = self._plain(place)
            ready = plain and state[index : index + len(plain[0].takes)] == plain[0].takes
            if ready and barred.isdisjoint(plain):
                return [move for move in plain if permits(state, move)]
        enabled = self.game.enabled(state)
        backward = self._backward
        unfit = {move.takes[0] for move in enabled if move in barred or move in backward}
        seeds = {move.takes: None for move in enabled}
        for takes in seeds if len(seeds) > 1 else ():
            if takes[0] in unfit:
                continue
            if (moves := self._grown.get((state, takes))) is None:
                refused = set(self.game.refused(state))
                moves = self._reducer.grow(takes, state, enabled, refused)
                self._grown[state, takes] = moves
            if len(moves) < len(enabled) and unfit.isdisjoint(move.takes[0] for move in moves):
                return moves
        return ()

    def _plain_and_onward(self, place: int) -> Sequence[Move]:
        moves = self._reducer.plain_moves(place)
        return moves if self._backward.isdisjoint(moves) else ()

    @cached_property
    def _backward(self) -> set[Move]:
        return {move for move in self.game.moves if not self._onward(move)}

    def _onward(self, move: Move) -> bool:
        """Whether no cycle of states can consist of such moves. A count of firings runs out."""
        armed = self.game.places[move.origin].kind is PlaceKind.ARMED
        return not move.fatal and (move.rises or (armed and move.origin not in move.puts))
