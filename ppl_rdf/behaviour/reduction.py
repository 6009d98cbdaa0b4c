"""Choosing which of the enabled moves to follow, so that parallel branches do not multiply.

A set of enabled moves is enough (it is persistent) if nothing that can happen without them
interferes with them. Every run can then be reordered to begin with one of the set, so a search
that follows only such sets still meets every ending, and every collection of steps that a run
can have. Putting a second token before a move counts as interfering, so that no lack of
synchronisation is lost.

Cancelling interferes with all that it cancels. But a move whose every effect is cancelled
changes nothing that comes afterwards, so a search may add it to a run or drop it. That is always
allowed for a failure that ends the run. A `lenient` search allows it for any cancelling, and so
keeps what can happen and how runs end, but not which steps a run can do without.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate

from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.moves import Move, Role, State

Permit = Callable[[State, Move], bool]


class _Meeting(Enum):
    APART = auto()
    CANCELS = auto()  # what follows is the same whether or not one of the set came first
    INTERFERES = auto()


class Reducer:
    def __init__(self, game: Game, lenient: bool) -> None:
        self.game = game
        self.lenient = lenient
        self._leading: dict[int, Sequence[Move]] = {}

    def choose(self, state: State, permit: Permit | None) -> tuple[Sequence[Move], bool]:
        """Enough of the permitted moves, and whether those are known to be all of them."""
        if len(state) > 1 and (moves := self._first_in_line(state)):
            if permit:
                moves = [move for move in moves if permit(state, move)]
            if moves:
                return moves, len(state) == len(moves[0].takes)
        enabled = self.game.enabled(state)
        permitted = [move for move in enabled if permit(state, move)] if permit else enabled
        if len(state) < 2 or len(permitted) < 2:
            return permitted, True
        tried: set[Move] = set()
        for seed in permitted:
            if seed not in tried:
                chosen = self._grow(seed, state, enabled, permitted, tried)
                if chosen and len(chosen) < len(permitted):
                    return chosen, False
        return permitted, True

    @cached_property
    def recoveries(self) -> frozenset[int]:
        """The places that can be cancelled in a run that goes on afterwards."""
        regions = {move.clears for move in self.game.moves if not self._ends_run(move)}
        return frozenset().union(*regions)

    def _ends_run(self, move: Move) -> bool:
        return move.fatal and len(self.game.procedures) == 1

    def _relaxed(self, move: Move) -> bool:
        return self.lenient or self._ends_run(move)

    def _first_in_line(self, state: State) -> Sequence[Move]:
        """The moves of the lowest tokens, if it is plain without a search that they are enough."""
        moves = self._leading.get(state[0])
        if moves is None:
            moves = self._leading[state[0]] = self._plain_moves(state[0])
        return moves if moves and state[: len(moves[0].takes)] == moves[0].takes else ()

    def _plain_moves(self, place: int) -> Sequence[Move]:
        game = self.game
        moves = game.takers[place]
        if not moves or self._refilled[moves[0].takes[-1]]:
            return ()
        takes, sensitive = moves[0].takes, self._sensitive
        for move in moves:
            if move.takes != takes or move.clears or move.forbids:
                return ()
            if not (sensitive.isdisjoint(takes) and sensitive.isdisjoint(move.puts)):
                return ()
        alone = all(len(game.takers[other]) == len(moves) for other in takes)
        return moves if alone else ()

    @cached_property
    def _refilled(self) -> Sequence[int]:
        """For each place, how many moves lead from there or above to there or below."""
        changes = [0] * (len(self.game.places) + 1)
        for move in self.game.moves:
            source = move.takes[0] if move.upstream is None else move.takes[-1]
            if move.puts and move.puts[0] <= source:
                changes[move.puts[0]] += 1
                changes[source + 1] -= 1
        return list(accumulate(changes))

    @cached_property
    def _sensitive(self) -> frozenset[int]:
        """The places whose tokens matter to moves that do not take them."""
        game = self.game
        places = {n for n, place in enumerate(game.places) if place.role is not Role.BEFORE}
        for move in game.moves:
            if move.upstream is not None:
                places.update(move.upstream, move.takes)
            elif move.forbids and move.occurs:
                places.update(move.forbids)
        return frozenset(places) if self.lenient else self.recoveries.union(places)

    def _grow(
        self,
        seed: Move,
        state: State,
        enabled: Sequence[Move],
        permitted: Sequence[Move],
        tried: set[Move],
    ) -> Sequence[Move]:
        """The seed with the enabled moves that interfere; nothing if a later move could."""
        chosen = [move for move in permitted if move.takes == seed.takes]
        tried.update(chosen)
        barred = set(enabled).difference(permitted)
        while len(chosen) < len(permitted):
            rival = self._rival(_Chosen(chosen, self.game.first_idle), state, barred)
            if rival is None:
                break
            if rival not in permitted:
                return ()
            chosen += [m for m in permitted if m.takes == rival.takes and m not in chosen]
        return chosen

    def _rival(self, chosen: "_Chosen", state: State, barred: set[Move]) -> Move | None:
        """A move that interferes, among all that could fire if tokens were never used up."""
        takers = self.game.takers
        reached = set(state)
        frozen = chosen.takes & reached
        supplied: dict[Move, int] = {}
        pending = list(dict.fromkeys(state))
        for place in pending:
            for move in takers[place]:
                if move.upstream is not None:
                    upstream = move.upstream
                    if any(reached.isdisjoint(upstream[p]) for p in frozen if p in upstream):
                        continue
                elif len(move.takes) > 1:
                    supplied[move] = count = supplied.get(move, 0) + 1
                    if count < len(move.takes):
                        continue
                if move in chosen.moves or not frozen.isdisjoint(move.forbids):
                    continue
                if move in barred and chosen.takes.issuperset(move.takes):
                    continue
                meeting = self._meet(chosen, move)
                if meeting is _Meeting.INTERFERES:
                    return move
                if meeting is _Meeting.APART:
                    for put in move.puts:
                        if put not in reached:
                            reached.add(put)
                            pending.append(put)
        return None

    def _meet(self, chosen: "_Chosen", move: Move) -> _Meeting:
        if not (chosen.takes.isdisjoint(move.takes) and chosen.guarded.isdisjoint(move.puts)):
            return _Meeting.INTERFERES
        if chosen.watched and _touches(move, chosen.watched):
            return _Meeting.INTERFERES
        if move.forbids and not move.forbids.isdisjoint(chosen.puts):
            return _Meeting.INTERFERES
        if move.upstream is not None:
            watched = {*move.upstream, *move.takes}
            if any(_touches(each, watched) for each in chosen.moves):
                return _Meeting.INTERFERES
        if move.clears and not move.clears.isdisjoint(chosen.takes | chosen.puts):
            harmless = self._relaxed(move) and move.clears >= chosen.takes
            if harmless and any(_undoes(move, each) for each in chosen.gentle):
                return _Meeting.CANCELS
            return _Meeting.INTERFERES
        for cancelling in chosen.cancelling:
            if _touches(move, cancelling.clears) and not (
                self._relaxed(cancelling)
                and _undoes(cancelling, move)
                and any(each.step is cancelling.step for each in chosen.gentle)
            ):
                return _Meeting.INTERFERES
        return _Meeting.APART


class _Chosen:
    """A set of moves, with the places through which others can interfere with them."""

    def __init__(self, moves: Sequence[Move], first_idle: int) -> None:
        self.moves = set(moves)
        self.gentle = [move for move in moves if not move.clears]
        self.cancelling = [move for move in moves if move.clears]
        self.takes = {place for move in moves for place in move.takes}
        self.puts = {place for move in moves for place in move.puts}
        self.guarded = {place for place in self.takes if place < first_idle}
        self.watched: set[int] = set()
        for move in moves:
            self.guarded.update(move.forbids)
            self.watched.update(move.upstream or ())


def _touches(move: Move, places: set[int] | frozenset[int]) -> bool:
    return not all(map(places.isdisjoint, (move.takes, move.puts, move.clears)))


def _undoes(cancelling: Move, move: Move) -> bool:
    return all(map(cancelling.clears.issuperset, (move.takes, move.puts, move.clears)))


def conceivable(game: Game) -> Iterable[Move]:
    """The moves that could fire if tokens were never used up: all that can, and maybe more."""
    pending = list(dict.fromkeys(game.start))
    reached = set(pending)
    supplied: Counter[Move] = Counter()
    for place in pending:
        for move in game.takers[place]:
            supplied[move] += 1
            if supplied[move] == (len(move.takes) if move.upstream is None else 1):
                yield move
                fresh = [put for put in dict.fromkeys(move.puts) if put not in reached]
                reached.update(fresh)
                pending += fresh
