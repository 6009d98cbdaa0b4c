"""The states that a game can reach, searched within a budget."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from ppl_rdf._util.digraph import components
from ppl_rdf.behaviour.game import Ending, Game, fire, possibly_enabled
from ppl_rdf.behaviour.game.moves import Endings, Move, State
from ppl_rdf.behaviour.statespace.coverability import piles_up
from ppl_rdf.behaviour.statespace.partial_order import Permit, PersistentSets
from ppl_rdf.behaviour.statespace.search import TOO_MANY_TOKENS, Search, overflows, stopped_after
from ppl_rdf.behaviour.verdicts import BUDGET

_SWEEPS = 3  # most moves lead to a later state, so few passes backwards reach nearly all

_Memory = TypeVar("_Memory", bound=Hashable)


class StateSpace:
    """A graph of states, numbered from 0, with `moves[n][i]` leading to `targets[n][i]`.

    With a `reducer`, most orders of independent moves are left out. With a `permit`, only the
    moves that it accepts are made. Once two tokens have met, it visits `states_after_unsafe` more
    states. With `until_unbounded`, it stops once tokens are proved to pile up, so that it
    cannot be complete, and it has a run for each way in which a lone procedure might end.
    """

    def __init__(
        self,
        game: Game,
        reducer: PersistentSets | None = None,
        budget: int = BUDGET,
        *,
        starts: Iterable[State] | None = None,
        permit: Permit | None = None,
        states_after_unsafe: int | None = None,
        until_unbounded: bool = False,
    ) -> None:
        self.game = game
        self.reducer = reducer
        self.budget = budget
        self._search: Search[State, Move] = Search([game.start] if starts is None else starts)
        self.states = self._search.nodes
        self.moves: list[Sequence[Move]] = []
        self.targets: list[Sequence[int]] = []
        self.crowded: list[int] = []  # states in which a second token has just arrived somewhere
        self.cut: set[int] = set()  # states with a move that was not followed
        self.exhausted = False  # whether the budget ran out
        self.unbounded = False  # whether tokens are proved to pile up at a step
        self._until_unbounded = until_unbounded and not game.runs_out
        self._lacks_threads = False
        self._roots = len(self.states)
        self._partial: set[int] = set()
        self._numbers = self._search.numbers
        self._revisited = False  # until then, the first way found to a state is a shortest
        self._permit = permit
        self._limit = budget + len(game.moves)
        self._states_after_unsafe = (
            self._limit if states_after_unsafe is None else states_after_unsafe
        )
        self._explore()

    @property
    def complete(self) -> bool:
        return not self.cut

    @property
    def reduced(self) -> bool:
        return bool(self._partial)

    @cached_property
    def components(self) -> Sequence[Sequence[int]]:
        """Sets of states that lead to each other, each after all those that it leads to."""
        return _components(self.targets)

    @cached_property
    def fired(self) -> Sequence[Move]:
        return list(dict.fromkeys(move for moves in self.moves for move in moves))

    @cached_property
    def possible(self) -> Sequence[Move]:
        """The moves that can be made, and maybe more if the search is not complete."""
        return self.fired if self.complete else possibly_enabled(self.game)

    @cached_property
    def ends(self) -> dict[int, Ending]:
        """The states in which no move is enabled."""
        return {
            number: self.game.ending(self.states[number])
            for number, moves in enumerate(self.moves)
            if not moves and number not in self.cut
        }

    @cached_property
    def successes(self) -> Sequence[int]:
        return [number for number, ending in self.ends.items() if ending is Ending.SUCCESS]

    @property
    def endings(self) -> Endings:
        """How the game of one procedure can end."""
        failures = frozenset(move.failure for move in self.possible if move.fatal)
        called = map(self.game.environment.endings, self.game.procedures[0].chart.tasks)
        exact = self.complete and all(each.exact for each in called)
        return Endings(bool(self.successes) or not self.complete, failures, exact)

    @property
    def limits(self) -> Sequence[str]:
        """A sentence on why the search is not complete, if it is not."""
        if self.exhausted:
            return [stopped_after(len(self.states))]
        if self._lacks_threads:
            return ["runs with more threads in conversation at once were not followed"]
        return [TOO_MANY_TOKENS] if self.cut else []

    def again(self, permit: Permit, starts: Iterable[int] = (0,)) -> "StateSpace":
        """A search of the same kind, from some of these states, with only the permitted moves."""
        states = (self.states[number] for number in starts)
        return StateSpace(self.game, self._safe_reducer, self.budget, starts=states, permit=permit)

    def narrowed(self, kept: Callable[[Move], bool]) -> "StateSpace":
        """This search again, with only some of the moves that it permits."""
        permit = self._permit
        return self.again(lambda state, move: kept(move) and (not permit or permit(state, move)))

    @cached_property
    def _safe_reducer(self) -> PersistentSets | None:
        if not self.reducer or not self.complete or self.crowded:
            return self.reducer
        return PersistentSets(self.game, self.reducer.preserve, safe=True)

    def edges(self, number: int) -> Iterator[tuple[Move, int]]:
        return zip(self.moves[number], self.targets[number], strict=True)

    def traps(self) -> Iterator[Sequence[int]]:
        """The components that a run can go round for ever, and never leave."""
        if self.game.runs_out or self._all_escape(self.targets):
            return iter(())
        return self._closed(self.components, self.targets)

    def path(self, goal: Callable[[int], bool]) -> tuple[Move, ...] | None:
        """A shortest run in this graph to a state whose number meets the goal."""
        if self._revisited:
            return self.watch(None, lambda *_: None, lambda number, _: goal(number))
        nearest = next(filter(goal, range(len(self.states))), None)
        return None if nearest is None else self._search.path(nearest)[1]

    def watch(
        self,
        memory: _Memory,
        advance: Callable[[_Memory, Move], _Memory],
        goal: Callable[[int, _Memory], bool],
    ) -> tuple[Move, ...] | None:
        """A shortest run in this graph after which a state and an observer's memory meet a goal."""
        search: Search[tuple[int, _Memory], Move]
        search = Search((root, memory) for root in range(self._roots))
        for number, (state, seen) in search:
            if goal(state, seen):
                return search.path(number)[1]
            for move, target in self.edges(state):
                if (successor := (target, advance(seen, move))) not in search.numbers:
                    search.add(successor, number, move)
        return None

    def _explore(self) -> None:
        while True:
            for number, _ in self._search:
                self.moves.append(())
                self.targets.append(())
                self._expand(number, self.reducer)
                if self.unbounded and self._limit:
                    self._unshown.difference_update(self._endings_at(number))
                    self._limit = self._limit if self._unshown else 0
            if not self._partial or self.exhausted or self.game.runs_out:
                return
            ignoring = self._ignored_cycles()
            if not ignoring:
                return
            vars(self).pop("components", None)
            for number in ignoring:
                self._revisit(number)

    @cached_property
    def _unshown(self) -> set[object]:
        """Success, and each failure that might be as a tuple of its name, less those shown."""
        if len(self.game.procedures) > 1:
            return set()
        failures = ((move.failure,) for move in possibly_enabled(self.game) if move.fatal)
        shown = map(self._endings_at, range(len(self.moves)))
        return set[object]((Ending.SUCCESS, *failures)).difference(*shown)

    def _endings_at(self, number: int) -> Sequence[object]:
        if self.moves[number] or number in self.cut:
            return [(move.failure,) for move in self.moves[number] if move.fatal]
        return [self.game.ending(self.states[number])]

    def _ignored_cycles(self) -> Sequence[int]:
        """A state of each loop that the search could go round for ever, ignoring other tokens.

        Leaving the loop by cancelling does not count, since that may remove those tokens.
        """
        targets = list(self.targets)
        for number in self._partial:
            if any(move.clears for move in self.moves[number]):
                non_cancelling = [target for move, target in self.edges(number) if not move.clears]
                targets[number] = non_cancelling or targets[number]
        if self._all_escape(targets):
            return ()
        found = self.components if targets == self.targets else _components(targets)
        return [
            min(loop) for loop in self._closed(found, targets) if self._partial.issuperset(loop)
        ]

    def _all_escape(self, targets: Sequence[Sequence[int]]) -> bool:
        """Whether each state plainly leads to an end or a cut, which spares seeking components."""
        escaping = set(self.cut)
        others: Iterable[int] = reversed(range(len(targets)))
        for _ in range(_SWEEPS):
            left = []
            for number in others:
                if targets[number] and escaping.isdisjoint(targets[number]):
                    left.append(number)
                else:
                    escaping.add(number)
            others = left
        return escaping.issuperset(others)

    def _closed(
        self, found: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]
    ) -> Iterator[Sequence[int]]:
        for component in found:
            first = targets[component[0]]
            if first and (len(component) > 1 or first[0] == component[0]):
                members = set(component)
                closed = all(members.issuperset(targets[number]) for number in component)
                if closed and self.cut.isdisjoint(members):
                    yield component

    def _revisit(self, number: int) -> None:
        """Follows all the moves of a state in which some were left out."""
        self._revisited = True
        self._expand(number, None)

    def _expand(self, number: int, reducer: PersistentSets | None) -> None:
        state = self.states[number]
        if len(self.states) > self._limit:
            self.exhausted = True
            self.cut.add(number)
            return
        if reducer and len(state) > 1:
            moves, whole = reducer.choose(state, self._permit)
        else:
            moves, whole = self.game.enabled(state), True
            if self._permit:
                moves = [move for move in moves if self._permit(state, move)]
        if not moves and not self._permit and self.game.lacks_threads(state):
            self._lacks_threads = True
            self.cut.add(number)
            return
        numbers = self._numbers
        targets = []
        for move in moves:
            following = fire(state, move)
            known = numbers.get(following)
            targets.append(self._add(following, number, move) if known is None else known)
        if -1 in targets:
            self.cut.add(number)
            if not whole:
                self._revisit(number)
                return
            moves = [move for move, target in zip(moves, targets, strict=True) if target >= 0]
            targets = [target for target in targets if target >= 0]
        self.moves[number], self.targets[number] = moves, targets
        if whole:
            self._partial.discard(number)
        else:
            self._partial.add(number)

    def _add(self, state: State, source: int, move: Move) -> int:
        """The number of a new state that a move leads to, or -1 if it has too many tokens."""
        for place in move.puts if len(state) > 1 else ():
            first = bisect_left(state, place) + 1
            if first < len(state) and state[first] == place:
                if overflows(state):
                    return -1
                if place < self.game.first_idle:
                    self.crowded.append(len(self.states))
                    self._limit = min(self._limit, self._states_after_unsafe + len(self.states))
        number = self._search.add(state, source, move)
        if self._until_unbounded and self.reducer and len(state) > 1:
            working = (place for place in move.puts[:2] if place < self.game.first_idle)
            if any(piles_up(self._search, self.reducer, number, place) for place in working):
                self.unbounded, self._until_unbounded = True, False
        return number


def _components(targets: Sequence[Sequence[int]]) -> Sequence[Sequence[int]]:
    if all(source < target for source, row in enumerate(targets) for target in row):
        return [(number,) for number in reversed(range(len(targets)))]
    return list(components(range(len(targets)), targets.__getitem__))
