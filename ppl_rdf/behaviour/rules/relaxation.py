"""What a product might still reach, told with no search: as if tokens were never used up.

A long search ends as soon as it has found all that, and leaves the states that cannot lead to
the rest. Every bound here errs towards more runs.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, reduce
from operator import or_

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.game import Ending
from ppl_rdf.behaviour.game.moves import EVERYTHING, Move, PlaceKind, State
from ppl_rdf.behaviour.game.overapproximation import Overapproximation
from ppl_rdf.behaviour.rules.exits import SUCCESS, UNDER_WAY, CallExit, CaseSummary, Reached
from ppl_rdf.behaviour.rules.monitors import BROKEN, CLEAN, OTHER, SUBJECT, Monitor
from ppl_rdf.behaviour.rules.policy import TaskRef
from ppl_rdf.behaviour.rules.rule_game import RuleGame


class Relaxation:
    """Bounds on the runs of a game that a monitor watches, from some first memory."""

    def __init__(
        self,
        rule_game: RuleGame,
        monitor: Monitor,
        memory: int,
        marks: Mapping[Move, int],
        summaries: Mapping[TaskRef, Sequence[CaseSummary]],
    ) -> None:
        self._rule_game, self._game = rule_game, rule_game.game
        self._monitor, self._memory, self._marks = monitor, memory, marks
        self._begun: list[Move] = []
        self._made: list[Move] = []  # those after which the rule can still be broken
        reach = Overapproximation(self._game, self._game.start)
        for move in reach:
            self._begun.append(move)
            if self._after(CLEAN, move) is not None:
                self._made.append(move)
                reach.pending += move.puts
        self._made.reverse()  # all that is worked out from them flows backwards
        self._calls = {
            task: {(old, new) for case in cases for old in case for new, _ in case[old]}
            for task, cases in summaries.items()
            if any(move.takes[0] in reach.reached for move in rule_game.moves_of.get(task, ()))
        }
        """For each call that may be made, the memories before and after it."""

    def conceivable(self) -> set[Reached]:
        """Each memory and exit that a run might reach. A success has no results here."""
        memories = set(reachable([self._memory], self._next_memories))
        exits = {CallExit(Ending.FAILURE, move.failure) for move in self._begun if move.fatal}
        found = {(memory, exit) for memory in memories for exit in (UNDER_WAY, *exits)}
        for memory in memories - {BROKEN}:
            if self.may_succeed(self._game.start, self._memory, self._monitor.owes(memory)):
                found.add((memory, SUCCESS))
        return found

    def may_succeed(self, state: State, memory: int, owing: bool) -> bool:
        """Whether a run might succeed from here: if `owing`, without what the rule awaits."""
        if _union(self._needs, state) & ~_union(self._ahead, state):
            return False
        if not (owing and self._before_debts.isdisjoint(state)):
            return True
        return self._monitor.owes(memory) and self.may_leave_unpaid(state)

    def may_leave_unpaid(self, state: State) -> bool:
        """Whether a run might succeed from here with no further task that the rule awaits."""
        return not _union(self._needs_owing, state) & ~_union(self._ahead, state)

    def _after(self, memory: int, move: Move) -> int | None:
        """What seeing a move through does to a memory."""
        marks = self._marks.get(move)
        return self._monitor.finished(memory, marks) if marks and move.completes else memory

    def _next_memories(self, memory: int) -> Iterator[int]:
        for marks in self._possible_marks if memory != BROKEN else ():
            yield self._monitor.begun(memory, marks)
            if (later := self._monitor.finished(memory, marks)) is not None:
                yield later
        yield from (new for pairs in self._calls.values() for old, new in pairs if old == memory)

    @cached_property
    def _possible_marks(self) -> set[int]:
        """Those of each move, and each alone, since one may count only as its task finishes."""
        calling = (move for task in self._calls for move in self._rule_game.moves_of[task])
        found = {self._marks.get(move, 0) for move in (*self._begun, *calling)}
        return {marks & part for marks in found for part in (SUBJECT, OTHER, SUBJECT | OTHER)}

    @cached_property
    def _bits(self) -> Mapping[int, int]:
        """A bit for each place on which a move waits for a token, together with others."""
        joined = {place: None for move in self._made if _joins(move) for place in move.takes}
        return {place: 1 << number for number, place in enumerate(joined)}

    @cached_property
    def _ahead(self) -> Sequence[int]:
        """For each place, the `_bits` of those that a token there can help to fill."""
        found = [self._bits.get(place, 0) for place in range(len(self._game.places))]
        changed = True
        while changed:
            changed = False
            for move in self._made:
                bits = _union(found, move.puts)
                for place in (place for place in move.takes if bits & ~found[place]):
                    found[place] |= bits
                    changed = True
        return found

    @cached_property
    def _needs(self) -> Sequence[int]:
        return self._needed(self._made)

    @cached_property
    def _needs_owing(self) -> Sequence[int]:
        return self._needed([move for move in self._made if self._after(SUBJECT, move) == SUBJECT])

    def _needed(self, moves: Sequence[Move]) -> Sequence[int]:
        """For each place, the `_bits` of those that must be filled to be rid of a token there.

        Just these moves may be made, and no run may fail. Where that cannot be, it is everything.
        """
        game = self._game
        found = [
            EVERYTHING if number < game.first_idle or place.kind is PlaceKind.FAILED else 0
            for number, place in enumerate(game.places)
        ]
        while True:
            earlier = list(found)
            regions: dict[frozenset[int], int] = {}
            for move in moves:
                bits = _union(found, move.puts)
                if _joins(move):
                    bits = reduce(or_, map(self._bits.__getitem__, move.takes), bits)
                for place in move.takes:
                    found[place] &= bits
                regions[move.clears] = regions.get(move.clears, EVERYTHING) & bits
            for region, bits in regions.items():
                for place in region:
                    found[place] &= bits
            if found == earlier:
                return found

    @cached_property
    def _before_debts(self) -> set[int]:
        """The places from which a token can come to begin a debt that might be left unpaid."""
        unpaid = {place for place, bits in enumerate(self._needs_owing) if bits != EVERYTHING}
        monitor = self._monitor
        places = [
            place
            for move in self._made
            if monitor.begun(CLEAN, self._marks.get(move, 0)) and unpaid.issuperset(move.puts)
            for place in move.takes
        ]
        for task, pairs in self._calls.items():
            moves = self._rule_game.moves_of[task]
            marked = any(monitor.begun(CLEAN, self._marks.get(move, 0)) for move in moves)
            if marked or any(new and not old for old, new in pairs):
                waiting = (*self._rule_game.busy.get(task, ()), *(move.takes[0] for move in moves))
                places += unpaid.intersection(waiting)
        return self._rule_game.leading_to(places)


def _joins(move: Move) -> bool:
    return len(move.takes) > 1 and move.upstream is None


def _union(bits: Sequence[int], places: State) -> int:
    found = 0
    for place in places:
        found |= bits[place]
    return found
