"""The tokens of one instance of a procedure, and which of its steps has the next turn.

A move costs only as much as the places that it changes, however many tokens there are elsewhere.
"""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from ppl_rdf.behaviour.game import allows
from ppl_rdf.behaviour.game.moves import Move, Phase
from ppl_rdf.runs.engine.programs import Program
from ppl_rdf.runs.trace import Waiting


class _Offer(NamedTuple):
    """A group that has enabled moves. Offers sort in the order in which they are to be tried."""

    is_ordinary: bool  # a handler that can fire goes first
    turn: int  # that of its first token
    rank: int  # among those that want the same token
    group: int


class Agenda:
    """The tokens of one procedure instance, and the moves on offer, in their turns.

    An offer is in line, or set aside: because it is blocked, or while its callee runs.
    """

    def __init__(self, program: Program, places: Sequence[int]) -> None:
        self._program = program
        self._turns: dict[int, deque[int]] = {}  # for each place with tokens, theirs, in order
        self._first = self._last = 0
        self._scores: defaultdict[Move, int] = defaultdict(int)  # see `Program.watchers`
        self._reserved: dict[int, str] = {}
        self._enabled: defaultdict[int, set[Move]] = defaultdict(set)
        self._offers: dict[int, _Offer] = {}
        self._line: list[_Offer] = []  # a heap, in which offers that are out of date may linger
        self._blocked: OrderedDict[int, tuple[int, Waiting]] = OrderedDict()  # oldest first
        self._put(places, last=True)
        self._review(places)

    # Tokens

    def __bool__(self) -> bool:
        return any(place < self._program.game.first_idle for place in self._turns)

    def __contains__(self, place: object) -> bool:
        return place in self._turns

    @property
    def tokens(self) -> list[int]:
        """The place of each token, in the order in which they get to move."""
        held = sorted((turn, place) for place, turns in self._turns.items() for turn in turns)
        return [place for _, place in held]

    def reserve(self, place: int, step: str) -> None:
        """Keeps a token for the task that has begun with it, if others compete for it."""
        holder = self._program.game.places[place].step
        if holder and holder.id != step:
            self._reserved[place] = step
            self._review([place])

    def fire(self, move: Move, *, yields: bool) -> None:
        """New tokens move first, so a branch runs on until it waits or `yields` its turn."""
        taken = [place for place in move.takes if place in self._turns]
        for place in taken:
            self._take(place)
        cleared = [place for place in move.clears if place in self._turns]
        for place in cleared:
            while place in self._turns:
                self._take(place)
        self._put(move.puts, last=yields)
        self._review({*taken, *cleared, *move.puts})

    def _take(self, place: int) -> None:
        self._reserved.pop(place, None)
        self._turns[place].popleft()
        if not self._turns[place]:
            del self._turns[place]
            for move, weight in self._program.watchers[place]:
                self._scores[move] -= weight

    def _put(self, places: Sequence[int], *, last: bool) -> None:
        for place in places if last else reversed(places):
            if place not in self._turns:
                self._turns[place] = deque()
                for move, weight in self._program.watchers[place]:
                    self._scores[move] += weight
            if last:
                self._last += 1
                self._turns[place].append(self._last)
            else:
                self._first -= 1
                self._turns[place].appendleft(self._first)

    # Offers

    def _review(self, places: Iterable[int]) -> None:
        """Renews the offers that a change in these places bears on."""
        program, groups = self._program, set()
        for move in {move for place in places for move, _ in program.watchers[place]}:
            enabled = self._enabled[group := program.groups[move]]
            if self._is_enabled(move):
                enabled.add(move)
                groups.add(group)
            elif move in enabled:
                enabled.remove(move)
                groups.add(group)
        for group in groups:
            self._renew(group)

    def _is_enabled(self, move: Move) -> bool:
        score, held = self._scores[move], self._turns.keys()
        if move.upstream is not None:
            return score > 0 and allows(held & {*move.takes, *move.upstream}, move)
        if score < len(move.takes):
            return False
        step = move.step.id
        return not self._reserved or all(self._reserved.get(p, step) == step for p in move.takes)

    def _renew(self, group: int) -> None:
        """Puts a group in line, if it has anything to offer."""
        self._offers.pop(group, None)
        self._blocked.pop(group, None)
        if moves := self._moves(group):
            first = moves[0]
            is_ordinary = first.phase is not Phase.TRIGGER
            turn = min(self._turns[place][0] for place in first.takes if place in self._turns)
            offer = _Offer(is_ordinary, turn * is_ordinary, self._program.ranks[first], group)
            self._offers[group] = offer
            heappush(self._line, offer)

    def _moves(self, group: int) -> list[Move]:
        return sorted(self._enabled[group], key=self._program.ranks.__getitem__)

    def offers(self) -> list[Sequence[Move]]:
        """The enabled moves, group by group, whether or not they are in line."""
        return [self._moves(offer.group) for offer in sorted(self._offers.values())]

    def first_in_line(self) -> Sequence[Move]:
        """The moves to try next: those of one step, or none."""
        while self._line:
            if self._offers.get((offer := self._line[0]).group) is offer:
                return self._moves(offer.group)
            heappop(self._line)
        return ()

    def set_aside(self) -> None:
        """Takes the first out of the line, until its tokens change or it is recalled."""
        heappop(self._line)

    def recall(self, step: str) -> None:
        self._renew(self._program.main_groups[step])

    def block(self, waiting: Waiting, now: int) -> None:
        """Takes the first out of the line, until its tokens change or it is to `retry`."""
        self._blocked[heappop(self._line).group] = now, waiting

    def retry(self, until: int) -> None:
        """Puts back in line all that was blocked at this time or before."""
        while self._blocked:
            group, (since, _) = next(iter(self._blocked.items()))
            if since > until:
                return
            self._renew(group)

    @property
    def is_blocked(self) -> bool:
        return bool(self._blocked)

    @property
    def waiting(self) -> list[Waiting]:
        """What each blocked step waits for."""
        groups = sorted(self._blocked, key=self._offers.__getitem__)
        waits = (self._blocked[group][1] for group in groups)
        return list({wait.step: wait for wait in waits}.values())
