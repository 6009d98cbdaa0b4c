"""Following a sequence of events through a token game, in every way at once.

Between two events the game makes moves that no log records. Only those that the next event needs
are searched, by stubborn sets (Valmari, 1991); any other can as well be made later. What is found
is remembered, so a log costs one look-up an event once its ways are known.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import partial
from itertools import starmap

from ppl_rdf.behaviour.game import Ending, Game, allows, fire, permits
from ppl_rdf.behaviour.game.moves import Move, Phase, PlaceKind, State
from ppl_rdf.behaviour.game.threads import Threads, beginnings, homes, in_order
from ppl_rdf.behaviour.replay_states import Segment, StateSet
from ppl_rdf.behaviour.statespace.conflicts import Conflict, Footprint
from ppl_rdf.behaviour.statespace.search import Search
from ppl_rdf.behaviour.verdicts import REPLAY_BUDGET, BudgetError

_SPARE_TOKENS = 16
"""How many tokens unrecorded moves may add to a state, beyond one for each place."""

_Begun = frozenset[str]
"""The ids of the steps that have begun a thread since the last event."""

_Seeds = tuple[Sequence[Move], Iterable[Move]]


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
        self._state_sets: dict[frozenset[State], StateSet] = {}
        self._rivals: dict[Move, Sequence[Move]] = {}
        self._removers: dict[int, Sequence[Move]] = {}
        self._putting = _by_place(silent, lambda move: move.puts)
        self._taking = _by_place(silent, lambda move: move.takes)
        self._beginnings = beginnings(game.threads, game.moves)
        self._homes = homes(game.threads)
        self._arms = {n for n, place in enumerate(game.places) if place.kind is PlaceKind.ARMED}
        self._special = [m for m in silent if m.clears or m.forbids or m.upstream is not None]

    def after(
        self, state_set: StateSet, event: str
    ) -> tuple[StateSet | None, Mapping[State, Segment]]:
        """Where an event leads, if anywhere, and a way to each state there."""
        if event not in state_set.onward:
            state_set.onward[event] = None  # which stays if the search gives up
            segments = self.reach(state_set, self.recorded.get(event, ()))
            reached = self._state_sets.setdefault(frozenset(segments), StateSet(list(segments)))
            state_set.onward[event] = (reached if segments else None, segments)
        if (found := state_set.onward[event]) is None:
            raise BudgetError
        return found

    def ending(self, state_set: StateSet) -> tuple[Ending, Segment] | None:
        """A way to a proper end with no further event: to a success, if there is one."""
        if state_set.ending is None:
            best: list[tuple[Ending, Segment]] = []
            for state, segment in self._search(state_set, self._toward_end):
                ending = self.game.ending(state)
                if ending is Ending.SUCCESS or (ending is Ending.FAILURE and not best):
                    best = [(ending, segment())]
                if ending is Ending.SUCCESS:
                    break
            state_set.ending = best
        return state_set.ending[0] if state_set.ending else None

    def reach(self, state_set: StateSet, targets: Sequence[Move]) -> dict[State, Segment]:
        """A way to each state that one of these moves, as the next event, can lead to."""
        segments: dict[State, Segment] = {}
        for state, segment in self._search(state_set, partial(self._toward, targets)):
            held = set(state)
            for move in targets:
                enabled = allows(held, move) and permits(state, move)
                if enabled and (reached := self._fire(state, move)) not in segments:
                    origin, moves = segment()
                    segments[reached] = Segment(origin, (*moves, move))
        return segments

    def _toward(self, targets: Sequence[Move], held: set[int], begun: _Begun) -> _Seeds:
        """The targets worth pursuing. One event needs at most one new thread of each step."""

        def is_worthwhile(threads: Threads, index: int) -> bool:
            if not held.isdisjoint(threads.copies[index]):
                return True
            first_free = index == 0 or not held.isdisjoint(threads.copies[index - 1])
            return first_free and threads.step.id not in begun

        if found := self._homes:
            targets = [m for m in targets if all(starmap(is_worthwhile, found.get(m.takes[0], ())))]
        return targets, ()

    def _toward_end(self, held: set[int], _: _Begun) -> _Seeds:
        """Every token has to go, so any one has to: for choice, one that is no mere arming."""
        working = {place for place in held if place < self.game.first_idle}
        return (), self._removing_any(working - self._arms or working) if working else ()

    def _removing_any(self, places: AbstractSet[int]) -> Sequence[Move]:
        """The moves that remove one of some tokens: one that is in a thread, if there is any."""
        threaded = [place for place in places if place in self._homes and place not in self._arms]
        if not threaded:
            return self._removing(min(places))
        at_steps = [p for p in threaded if self.game.places[p].kind is PlaceKind.BEFORE]
        return min(map(self._removing, sorted(at_steps or threaded)), key=len)

    def _fire(self, state: State, move: Move) -> State:
        return in_order(self.game.threads, fire(state, move))

    def _search(
        self,
        state_set: StateSet,
        seeds: Callable[[set[int], _Begun], _Seeds],
    ) -> Iterator[tuple[State, Callable[[], Segment]]]:
        """The states that silent moves lead to, nearest first, each with a way to it."""
        search: Search[tuple[State, _Begun], Move]
        search = Search((state, frozenset()) for state in state_set.states)
        most = max(map(len, state_set.states)) + len(self.game.places) + _SPARE_TOKENS

        def segment() -> Segment:
            (origin, _), moves = search.path(number)
            return Segment(origin, moves)

        room = self.budget
        for number, (state, begun) in search:
            yield state, segment
            held = set(state)
            moves, considered = self._stubborn(held, begun, *seeds(held, begun))
            room -= considered
            for move in filter(partial(permits, state), moves):
                threads = self._beginnings.get(move)
                reached = self._fire(state, move), begun | {threads.step.id} if threads else begun
                if reached not in search.numbers:
                    search.add(reached, number, move)
            if room < 0 or len(state) > most:
                raise BudgetError

    def _stubborn(
        self, held: set[int], begun: _Begun, targets: Sequence[Move], seeds: Iterable[Move]
    ) -> tuple[list[Move], int]:
        """Enabled silent moves, of which one can come first on any way to a target or seed.

        With them comes the number of moves that were considered.
        """
        needed = (each for target in targets for each in self._before(held, begun, target))
        pending = list(dict.fromkeys((*needed, *seeds)))
        seen, considered = set(pending), len(targets)
        for move in pending:
            before = self._before(held, begun, move)
            fresh = [each for each in before if each not in seen]
            seen.update(fresh)
            pending += fresh
            considered += 1 + len(before) // 8  # passing over one that is seen costs far less
        return [move for move in pending if allows(held, move)], considered

    def _before(self, held: set[int], begun: _Begun, move: Move) -> Sequence[Move]:
        """The silent moves that could enable a move or, if it is enabled, might not wait for it."""
        if allows(held, move):
            if move not in self._rivals:
                self._rivals[move] = self._conflicting(move)
            return self._rivals[move]
        if move.upstream is None:
            for place in move.takes:
                if place not in held:
                    return self._putting[place]
            if move in self._beginnings and self._needs_no_room(held, begun, move):
                return ()
            return self._removing_any(move.forbids & held)
        arriving = [each for place in move.takes for each in self._putting[place]]
        if held.isdisjoint(move.takes):
            return arriving
        awaited = (
            p for p in sorted(held) if p in move.upstream and held.isdisjoint(move.upstream[p])
        )
        return [*self._removing(next(awaited)), *arriving]

    def _needs_no_room(self, held: set[int], begun: _Begun, beginning: Move) -> bool:
        """Whether a thread need not be ended for this one to begin in its copy.

        Another copy that is free does as well, and so does a like thread that has just begun.
        """
        step, copies, _ = self._beginnings[beginning]
        own = (copy for copy in copies if beginning.forbids.issuperset(copy))
        is_spare = step.id in begun and set(beginning.takes).issubset(beginning.puts)
        return (is_spare or any(map(held.isdisjoint, copies))) and not all(
            map(held.isdisjoint, own)
        )

    def _removing(self, place: int) -> Sequence[Move]:
        if place not in self._removers:
            clearing = [move for move in self._special if place in move.clears]
            self._removers[place] = self._taking[place] + clearing
        return self._removers[place]

    def _conflicting(self, move: Move) -> Sequence[Move]:
        """The silent moves whose order with this one can matter."""
        footprint = Footprint(move)
        near = [  # all that can conflict: a move that is not special only takes and puts
            *(m for place in (*move.takes, *sorted(move.clears)) for m in self._taking[place]),
            *(m for place in sorted(footprint.guarded | move.clears) for m in self._putting[place]),
            *self._special,
        ]
        return [
            other
            for other in dict.fromkeys(near)
            if other.phase is not Phase.LAPSE  # which comes before nothing
            and not all(_can_wait(other, move, each) for each in footprint.conflicts(other))
        ]


def _can_wait(other: Move, move: Move, conflict: Conflict) -> bool:
    """Whether, for all of one conflict, `other` can as well be made after an enabled move."""
    match conflict:
        case Conflict.COMPETES:  # both only look at the token, as two firings of a handler do
            shared = set(move.takes).intersection(other.takes)
            return shared.issubset(move.puts) and shared.issubset(other.puts)
        case Conflict.RELEASES:  # the join is enabled already
            return True
        case Conflict.IS_BLOCKED:  # no more than it is now, by the token that the move takes
            return not other.forbids.isdisjoint(move.takes)
        case Conflict.WATCHES:  # while a token stays on the way to the same inputs, it cannot tell
            same_way = _inputs(other, move.puts) <= _inputs(other, move.takes)
            return same_way and set(other.takes).isdisjoint(move.takes + move.puts)
        case Conflict.IS_CANCELLED:  # two moves may clear a place in either order
            return move.clears.isdisjoint(other.takes + other.puts)
    return False


def _inputs(join: Move, places: State) -> set[frozenset[int]]:
    upstream = join.upstream or {}
    return {upstream[place] for place in places if place in upstream}


def _by_place(moves: Iterable[Move], places: Callable[[Move], State]) -> Mapping[int, list[Move]]:
    found = defaultdict(list)
    for move in moves:
        for place in dict.fromkeys(places(move)):
            found[place].append(move)
    return found
