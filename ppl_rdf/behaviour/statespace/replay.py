"""Following a sequence of events through a token game, in every way at once.

Between two events the game makes moves that no log records. Only those that the next event needs
are searched, by stubborn sets (Valmari, 1991); any other can as well be made later. What is found
is remembered, so a log costs one look-up an event once its ways are known.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from ppl_rdf.behaviour.game import Ending, Game, allows, fire
from ppl_rdf.behaviour.game.moves import Move, State
from ppl_rdf.behaviour.replay_states import Segment, StateSet
from ppl_rdf.behaviour.verdicts import REPLAY_BUDGET, BudgetError

MAX_TOKENS = 16
"""How many tokens unrecorded moves may add to a state, beyond one for each place."""


class ReplaySearch:
    """`recorded` gives the moves that each event can be; a move can also be among the `silent`."""

    def __init__(
        self,
        game: Game,
        recorded: Mapping[str, Sequence[Move]],
        silent: Sequence[Move],
        budget: int = REPLAY_BUDGET,
    ) -> None:
        self.game, self.recorded, self.silent, self.budget = game, recorded, silent, budget
        self.start = StateSet([game.start])
        self._points: dict[frozenset[State], StateSet] = {}
        self._rivals: dict[Move, Sequence[Move]] = {}
        self._removers: dict[int, Sequence[Move]] = {}
        self._putting = _by_place(silent, lambda move: move.puts)
        self._taking = _by_place(silent, lambda move: move.takes)
        self._special = [m for m in silent if m.clears or m.forbids or m.upstream is not None]

    def after(self, point: StateSet, event: str) -> tuple[StateSet | None, Mapping[State, Segment]]:
        """Where an event leads, if anywhere, and a way to each state there."""
        if event not in point.onward:
            point.onward[event] = None  # which stays if the search gives up
            strides = self.reach(point, self.recorded.get(event, ()))
            reached = self._points.setdefault(frozenset(strides), StateSet(list(strides)))
            point.onward[event] = (reached if strides else None, strides)
        if (found := point.onward[event]) is None:
            raise BudgetError
        return found

    def ending(self, point: StateSet) -> tuple[Ending, Segment] | None:
        """A way to a proper end with no further event: to a success, if there is one."""
        if point.ending is None:
            best: list[tuple[Ending, Segment]] = []
            for state, stride in self._search(point, self._toward_end):
                ending = self.game.ending(state)
                if ending is Ending.SUCCESS or (ending is Ending.FAILURE and not best):
                    best = [(ending, stride())]
                if ending is Ending.SUCCESS:
                    break
            point.ending = best
        return point.ending[0] if point.ending else None

    def reach(self, point: StateSet, targets: Sequence[Move]) -> dict[State, Segment]:
        """A way to each state that one of these moves, as the next event, can lead to."""
        strides: dict[State, Segment] = {}
        for state, stride in self._search(point, lambda held: (targets, ())):
            held = set(state)
            for move in targets:
                if allows(held, move) and (reached := fire(state, move)) not in strides:
                    origin, moves = stride()
                    strides[reached] = Segment(origin, (*moves, move))
        return strides

    def _toward_end(self, held: set[int]) -> tuple[Sequence[Move], Iterable[Move]]:
        """Every token has to go, so the first one has to."""
        return (), self._removing(min(held)) if held else ()

    def _search(
        self, point: StateSet, seeds: Callable[[set[int]], tuple[Sequence[Move], Iterable[Move]]]
    ) -> Iterator[tuple[State, Callable[[], Segment]]]:
        """The states that silent moves lead to, nearest first, each with a way to it."""
        came: dict[State, tuple[State, Move] | None] = dict.fromkeys(point.states)
        pending = deque(point.states)
        most = max(map(len, point.states)) + len(self.game.places) + MAX_TOKENS

        def stride() -> Segment:
            moves, at = [], state
            while step := came[at]:
                at = step[0]
                moves.append(step[1])
            return Segment(at, tuple(reversed(moves)))

        room = self.budget
        while pending:
            state = pending.popleft()
            yield state, stride
            held = set(state)
            moves, considered = self._stubborn(held, *seeds(held))
            room -= considered
            for move in moves:
                if (reached := fire(state, move)) not in came:
                    came[reached] = (state, move)
                    pending.append(reached)
            if room < 0 or len(state) > most:
                raise BudgetError

    def _stubborn(
        self, held: set[int], targets: Sequence[Move], seeds: Iterable[Move]
    ) -> tuple[list[Move], int]:
        """Enabled silent moves, of which one can come first on any way to a target or seed.

        With them comes the number of moves that were considered.
        """
        needed = (each for target in targets for each in self._before(held, target))
        pending = list(dict.fromkeys((*needed, *seeds)))
        seen, considered = set(pending), len(targets)
        for move in pending:
            before = self._before(held, move)
            fresh = [each for each in before if each not in seen]
            seen.update(fresh)
            pending += fresh
            considered += 1 + len(before) // 8  # passing over one that is seen costs far less
        return [move for move in pending if allows(held, move)], considered

    def _before(self, held: set[int], move: Move) -> Sequence[Move]:
        """The silent moves that could enable a move or, if it is enabled, might not wait for it."""
        if allows(held, move):
            if move not in self._rivals:
                self._rivals[move] = list(dict.fromkeys(self._conflicting(move)))
            return self._rivals[move]
        if move.upstream is None:
            for place in move.takes:
                if place not in held:
                    return self._putting[place]
            return self._removing(min(move.forbids & held))
        arriving = [each for place in move.takes for each in self._putting[place]]
        if held.isdisjoint(move.takes):
            return arriving
        awaited = (
            p for p in sorted(held) if p in move.upstream and held.isdisjoint(move.upstream[p])
        )
        return [*self._removing(next(awaited)), *arriving]

    def _removing(self, place: int) -> Sequence[Move]:
        if place not in self._removers:
            clearing = [move for move in self._special if place in move.clears]
            self._removers[place] = self._taking[place] + clearing
        return self._removers[place]

    def _conflicting(self, move: Move) -> Iterator[Move]:
        """The silent moves whose order with this one can matter."""
        watched = {*move.forbids, *move.clears}
        if move.upstream is not None:
            watched |= {*move.upstream, *move.takes}
        for place in (*move.takes, *sorted(move.clears)):
            yield from self._taking[place]
        for place in sorted(watched):
            yield from self._putting[place]
        touched = {*move.takes, *move.puts}
        for other in self._special:
            if not other.clears.isdisjoint(touched):
                yield other
            elif other.upstream is not None:
                # While a token stays on the way to the same inputs, the join cannot tell.
                inputs = [_inputs(other, places) for places in (move.takes, move.puts)]
                if not inputs[1] <= inputs[0] or not touched.isdisjoint(other.takes):
                    yield other
            elif other.forbids.isdisjoint(move.takes) and not other.forbids.isdisjoint(move.puts):
                yield other


def _inputs(join: Move, places: State) -> set[frozenset[int]]:
    upstream = join.upstream or {}
    return {upstream[place] for place in places if place in upstream}


def _by_place(moves: Iterable[Move], places: Callable[[Move], State]) -> Mapping[int, list[Move]]:
    found = defaultdict(list)
    for move in moves:
        for place in dict.fromkeys(places(move)):
            found[place].append(move)
    return found
