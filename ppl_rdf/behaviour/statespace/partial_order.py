"""Partial-order reduction: which enabled moves to follow, so that branches do not multiply.

A set of enabled moves is enough (it is persistent) if nothing that can happen without them
interferes with them. Every run can then be reordered to begin with one of the set, so a search
that follows only such sets still meets every ending, and every collection of steps that a run
can have. Putting a second token before a move counts as interfering, so that no lack of
synchronisation is lost.

Cancelling interferes with all that it cancels. But a move whose every effect is cancelled
changes nothing that comes afterwards, so a search may add it to a run or drop it. That is always
done for a failure that ends the run, and for other cancelling as far as `Preserve` allows.
"""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate, islice

from ppl_rdf.behaviour.game import Game, permits
from ppl_rdf.behaviour.game.moves import Move, Phase, PlaceKind, State
from ppl_rdf.behaviour.game.overapproximation import Overapproximation
from ppl_rdf.behaviour.statespace.conflicts import Conflict, Footprint, changes

Permit = Callable[[State, Move], bool]

_MOST_SEEDS = 8  # after so many failed tries in one state, all its moves are followed
_REMEMBERED = 256  # sets of chosen moves, since the same ones are tried in state after state


class Preserve(Enum):
    """What a reduced search must keep of the runs. The less it keeps, the fewer states it has."""

    RUNS = auto()  # each of them, up to the order of independent moves
    ORDER = auto()  # what can happen together and in what order, but not what a run can do without
    OCCURRENCE = auto()  # which steps can happen, and how runs end


class _Meeting(Enum):
    """How a move bears on a set of chosen ones."""

    APART = auto()
    BELONGS = auto()
    COMPETES = auto()  # it takes no tokens but theirs
    CANCELS = auto()  # what follows is the same whether or not one of the set came first
    INTERFERES = auto()


_RIVALRY = (_Meeting.COMPETES, _Meeting.INTERFERES)


class PersistentSets:
    """Chooses the moves to follow in the states of one game."""

    def __init__(self, game: Game, preserve: Preserve = Preserve.RUNS, safe: bool = False) -> None:
        self.game = game
        self.preserve = preserve
        self.safe = safe  # whether it is known that no two tokens ever meet, which saves looking
        self._plain: list[Sequence[Move] | None] = [None] * len(game.places)
        self._chosen: dict[tuple[Move, ...], _Chosen] = {}

    def choose(self, state: State, permit: Permit | None) -> tuple[Sequence[Move], bool]:
        """Enough of the permitted moves, and whether those are known to be all of them."""
        for index, place in enumerate(state):
            if (plain := self._plain[place]) is None:
                plain = self.plain_moves(place)
            if not (plain and self._is_alone(state, index, plain[0].takes)):
                continue
            moves = [move for move in plain if permit(state, move)] if permit else plain
            if plain[0].guard:
                if len(moves) < len(plain) and _restrict(moves):
                    continue  # for some values the token stays, so others may have to move
                moves = [move for move in moves if permits(state, move)]
            # A failure is enough only beside the move by which its step goes on.
            if moves and (len(moves) == len(plain) or not any(move.clears for move in moves)):
                return moves, len(state) == len(moves[0].takes)
        enabled = self.game.enabled(state)
        permitted = [move for move in enabled if permit(state, move)] if permit else enabled
        seeds = {move.takes: None for move in permitted}
        if len(seeds) < 2:
            return permitted, True
        barred = set(self.game.refused(state))
        if permit:
            barred.update(set(enabled).difference(permitted))
        for takes in islice(seeds, _MOST_SEEDS):
            chosen = self.grow(takes, state, permitted, barred)
            if len(chosen) < len(permitted) and not (permit and _may_stay(chosen, enabled)):
                return chosen, False
        return permitted, True

    @cached_property
    def recoveries(self) -> frozenset[int]:
        """The places that can be cancelled in a run that goes on afterwards."""
        regions = {move.clears for move in self.game.moves if not self._ends_run(move)}
        return frozenset().union(*regions)

    def _ends_run(self, move: Move) -> bool:
        return move.fatal and len(self.game.procedures) == 1

    def _is_alone(self, state: State, index: int, takes: State) -> bool:
        """Whether a state has these tokens from an index on, and no other can first meet them."""
        return state[index : index + len(takes)] == takes and (
            self.safe
            or (index == 0 and not self._refilled[takes[-1]])
            or self._inlets.isdisjoint(takes)
        )

    def plain_moves(self, place: int) -> Sequence[Move]:
        """The moves that take from a place, if only a second token there could interfere."""
        if (moves := self._plain[place]) is None:
            moves = self._plain[place] = self._plain_moves(place)
        return moves

    def _plain_moves(self, place: int) -> Sequence[Move]:
        takers, sensitive = self.game.takers, self._sensitive
        moves = takers[place]
        takes = moves[0].takes if moves else ()
        if takes[:1] != (place,) or not sensitive.isdisjoint(takes):
            return ()
        for move in moves:
            if move.takes != takes or move.forbids:
                return ()
            if self._ends_run(move):
                if not any(other.step is move.step for other in _alternatives(moves)):
                    return ()
            elif move.clears or not sensitive.isdisjoint(move.puts):
                return ()
        return moves if all(len(takers[other]) == len(moves) for other in takes[1:]) else ()

    @cached_property
    def _inlets(self) -> set[int]:
        """The places where two tokens can first meet.

        Any other place is filled by one move, which does nothing else. Before two tokens meet
        there, two could have waited for that move.
        """
        inlets = set(self.game.start)
        filled: set[int] = set()
        for move in self.game.moves:
            if len(move.puts) > 1 or move.clears or not self._sensitive.isdisjoint(move.takes):
                inlets.update(move.puts)
            elif move.puts and move.puts[0] in filled:
                inlets.add(move.puts[0])
            filled.update(move.puts)
        return inlets

    @cached_property
    def _refilled(self) -> Sequence[int]:
        """For each place, how many moves lead from there or above to there or below."""
        deltas = [0] * (len(self.game.places) + 1)
        for move in self.game.moves:
            if not move.rises:
                deltas[move.puts[0]] += 1
                deltas[move.origin + 1] -= 1
        return list(accumulate(deltas))

    @cached_property
    def _sensitive(self) -> frozenset[int]:
        """The places whose tokens matter to moves that do not take them."""
        game = self.game
        plain = PlaceKind.BEFORE
        places = {n for n, place in enumerate(game.places) if place.kind is not plain}
        for move in game.moves:
            if move.upstream is not None:
                places.update(move.upstream, move.takes)
            elif move.forbids and move.occurs:
                places.update(move.forbids)
            elif move.forbids and move.phase is Phase.TRIGGER:
                places.update(move.clears)
        return frozenset(places).union(self.recoveries if self.preserve is Preserve.RUNS else ())

    def grow(
        self, seed: State, state: State, permitted: Sequence[Move], barred: set[Move]
    ) -> Sequence[Move]:
        """The moves that take the seed, and those that interfere; all, if a later move could."""
        seeds = {seed}
        while True:
            moves = [move for move in permitted if move.takes in seeds]
            size = len(seeds)
            if len(moves) == len(permitted):
                return moves
            chosen = self._footprint(tuple(moves))
            frozen = chosen.takes.intersection(state)
            if frozen != chosen.takes or not chosen.harmless.issuperset(state):
                for rival in self._rivals(chosen, state, frozen, barred):
                    if rival not in permitted:
                        return permitted
                    seeds.add(rival.takes)
            if len(seeds) == size:
                return moves

    def _footprint(self, moves: tuple[Move, ...]) -> "_Chosen":
        if (chosen := self._chosen.get(moves)) is None:
            if len(self._chosen) >= _REMEMBERED:
                self._chosen.clear()
            chosen = self._chosen[moves] = _Chosen(0 if self.safe else self.game.first_idle, moves)
        return chosen

    def _rivals(
        self, chosen: "_Chosen", state: State, frozen: set[int], barred: set[Move]
    ) -> Iterator[Move]:
        """The moves that interfere, among all that could fire if tokens were never used up."""
        meetings, apart, unrivalled = chosen.meetings, _Meeting.APART, frozen == chosen.takes
        reach = Overapproximation(self.game, state, frozen, chosen.near)
        for move in reach:
            if (meeting := meetings.get(move)) is None:
                meeting = meetings[move] = self._meet(chosen, move)
            if meeting is apart:
                reach.pending += move.puts
            elif meeting in _RIVALRY:
                unrivalled = False
                if move not in barred or meeting is _Meeting.INTERFERES:
                    yield move
        if unrivalled:
            chosen.harmless = reach.reached

    def _meet(self, chosen: "_Chosen", move: Move) -> _Meeting:
        """How a move bears on the set. Cancelling need not interfere, as the module's text says."""
        for conflict in chosen.conflicts(move):
            if conflict is Conflict.COMPETES and chosen.takes.issuperset(move.takes):
                return _Meeting.COMPETES
            if conflict is Conflict.CANCELS and self._cancels_without_trace(chosen, move):
                return _Meeting.CANCELS
            if conflict is not Conflict.IS_CANCELLED or not self._leaves_no_trace(chosen, move):
                return _Meeting.INTERFERES
        return _Meeting.APART

    def _cancels_without_trace(self, chosen: "_Chosen", move: Move) -> bool:
        """Whether a move undoes all that any of the set could have done before it."""
        return (
            (self.preserve is not Preserve.RUNS or self._ends_run(move))
            and bool(chosen.non_cancelling)
            and move.clears >= chosen.takes
            and all(_undoes(move, each) for each in chosen.non_cancelling)
        )

    def _leaves_no_trace(self, chosen: "_Chosen", move: Move) -> bool:
        """Whether each of the set that cancels a move undoes it wholly, and has an alternative."""
        return all(
            (self.preserve is Preserve.OCCURRENCE or self._ends_run(cancelling))
            and _undoes(cancelling, move)
            and any(each.step is cancelling.step for each in chosen.non_cancelling)
            for cancelling in chosen.cancelling
            if changes(move, cancelling.clears)
        )


class _Chosen(Footprint):
    """A set of moves that may be enough, with how the moves met so far bear on it."""

    def __init__(self, guarded_below: int, moves: Sequence[Move]) -> None:
        super().__init__(*moves, guarded_below=guarded_below)
        self.meetings = dict.fromkeys(moves, _Meeting.BELONGS)
        self.near = self.takes.union(self.guarded, *{move.clears for move in self.cancelling})
        """A plain move can conflict with the set only through these places."""
        self.harmless: set[int] = set()  # no tokens on just these places lead to a rival
        self.non_cancelling = _alternatives(moves)


def _restrict(moves: Sequence[Move]) -> bool:
    return any(move.guard and move.guard.restricts for move in moves)


def _may_stay(chosen: Sequence[Move], enabled: Sequence[Move]) -> bool:
    """Whether for some values a token's only moves may be among those that were not permitted."""
    if not _restrict(chosen):
        return False
    takes = {move.takes for move in chosen}
    return sum(move.takes in takes for move in enabled) > len(chosen)


def _alternatives(moves: Sequence[Move]) -> Sequence[Move]:
    """Those of some moves that cancel nothing, unless there may be values that allow none."""
    others = [move for move in moves if not move.clears]
    is_open = len(others) == len(moves) or not _restrict(moves)
    return others if is_open else ()


def _undoes(cancelling: Move, move: Move) -> bool:
    region = cancelling.clears
    return region.issuperset(move.takes + move.puts) and (
        move.clears is region or move.clears <= region
    )
