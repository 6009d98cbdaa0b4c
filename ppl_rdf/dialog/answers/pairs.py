"""Two steps in the nearest procedure that has both, and what its runs do with them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from ppl_rdf.behaviour.call_summaries import CallSummaries, Context
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.relations import Relation, Relations
from ppl_rdf.behaviour.relations.concurrency import side_by_side
from ppl_rdf.behaviour.statespace import PersistentSets, StateSpace
from ppl_rdf.dialog.answer import StepRef, UnanswerableError, listing
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.events import undone_by
from ppl_rdf.dialog.resolve.topics import Topic, steps_of
from ppl_rdf.model.steps import Task


class Side(NamedTuple):
    topic: Topic
    spots: Sequence[StepRef]  # its steps in the procedure, and the calls there that lead to others

    def __str__(self) -> str:
        return self.topic.name

    @property
    def is_direct(self) -> bool:
        return set(self.spots) <= set(self.topic.steps)

    def is_in(self, move: Move) -> bool:
        if all((s.id, s.ref) != (move.step.id, move.procedure.ref) for s in self.spots):
            return False
        if self.topic.branches and self.is_direct:
            taken = frozenset(arc for arc in move.arcs if arc.source == move.step.id)
            return taken in self.topic.branches
        return move.occurs


class Pair:
    """Watches every run, so it can speak of events and choices. Tasks have a quicker way."""

    def __init__(self, atlas: Atlas, one: Side, other: Side) -> None:
        self.atlas, self.one, self.other = atlas, one, other
        self.whole = one.spots[0].whole
        self._calls = CallSummaries(atlas.catalog)

    @property
    def place(self) -> str:
        return listing(side.spots[0].whole for side in (self.one, self.other))

    @property
    def is_plain(self) -> bool:
        """Whether both are the procedure's own steps."""
        is_shared = self.other.spots[0].whole == self.whole
        return is_shared and self.one.is_direct and self.other.is_direct

    @cached_property
    def _game(self) -> Game:
        return self._calls.game(Context(self.whole.ref))

    @property
    def notes(self) -> Sequence[str]:
        """Where the token rules only approximate the source."""
        return self._game.approximations

    @cached_property
    def _space(self) -> StateSpace:
        return StateSpace(self._game)

    def in_order(self, early: Side, late: Side) -> bool:
        """Whether some run has one side and then the other."""

        def advance(count: int, move: Move) -> int:
            return count + (late if count else early).is_in(move)

        return self._found(self._space.watch(0, advance, lambda _, count: count == 2))

    def side_by_side(self) -> bool:
        def marks(move: Move) -> int:
            return self.one.is_in(move) + 2 * self.other.is_in(move)

        return self._found(side_by_side(self._space, marks, 1, 2))

    def can_lead(self, early: Side, late: Side) -> bool:
        """Whether some run has both, and `early` before any `late`. They are not side by side."""
        return self._has_run(early, late, "el", succeeding=False)

    def succeeds_with(self, present: Side, other: Side, *, alone: bool) -> bool:
        """Whether some successful run has one side, and has the other unless it is `alone`."""
        orders = ("e",) if alone else ("el", "le")
        return self._has_run(present, other, *orders, succeeding=True)

    def can_adjoin(self) -> bool:
        """Whether some run has the first side and then the second, with no other task between."""
        own = {each.id for spot in self.one.spots for each in spot.inside}

        def advance(count: int, move: Move) -> int:
            if count and self.other.is_in(move):
                return 2
            is_work = move.occurs and isinstance(move.step, Task) and move.step.id not in own
            return int(self.one.is_in(move) or (count and not is_work))

        return self._found(self._space.watch(0, advance, lambda _, count: count == 2))

    def leaves_open(self) -> bool:
        """Whether some successful run has the first side, and not the second after it."""
        successes = set(self._space.successes)

        def advance(is_open: bool, move: Move) -> bool:
            return self.one.is_in(move) or (is_open and not self.other.is_in(move))

        return self._found(self._space.watch(False, advance, lambda n, o: o and n in successes))

    def _has_run(self, early: Side, late: Side, *orders: str, succeeding: bool) -> bool:
        """An order says which sides a run has, by their first occurrences."""
        successes = set(self._space.successes)

        def advance(seen: str, move: Move) -> str:
            marks = "e" * early.is_in(move) + "l" * late.is_in(move)
            return seen + "".join(mark for mark in marks if mark not in seen)

        def is_goal(state: int, seen: str) -> bool:
            return seen in orders and (state in successes or not succeeding)

        return self._found(self._space.watch("", advance, is_goal))

    def _found(self, run: Sequence[Move] | None) -> bool:
        return _settled([run is not None or (False if self._space.complete else None)])


class _TaskPair(Pair):
    """The relations between tasks are known without a search of every order."""

    @cached_property
    def _relations(self) -> Relations:
        return Relations(self._calls, Context(self.whole.ref))

    @property
    def notes(self) -> Sequence[str]:
        return self._relations.notes

    @cached_property
    def _space(self) -> StateSpace:
        return StateSpace(self._game, PersistentSets(self._game))

    def in_order(self, early: Side, late: Side) -> bool:
        return self._holds(early, Relation.MAY_PRECEDE, late)

    def side_by_side(self) -> bool:
        return self._holds(self.one, Relation.CONCURRENT, self.other)

    def succeeds_with(self, present: Side, other: Side, *, alone: bool) -> bool:
        if len(present.spots) > 1 or len(other.spots) > 1 or not alone:
            return super().succeeds_with(present, other, alone=alone)
        possible = _settled([self._relations.can_succeed_with(present.spots[0].id)])
        return possible and not self._holds(present, Relation.REQUIRES, other)

    def _holds(self, first: Side, relation: Relation, second: Side) -> bool:
        pairs = _distinct(first.spots, second.spots)
        return _settled(self._relations.holds(a.id, relation, b.id) for a, b in pairs)


class _PoolPair(Pair):
    """Steps of two pools, which are played together with the messages between them."""

    def __init__(self, atlas: Atlas, one: Side, other: Side, game: Game) -> None:
        super().__init__(atlas, one, other)
        self._game = game


def pair_of(atlas: Atlas, one: Topic, other: Topic) -> Pair:
    """A procedure that has both as its own steps goes before one that only calls them."""
    if undoing := [spot for spot in (*one.steps, *other.steps) if undone_by(spot)]:
        raise UnanswerableError(
            f"{undoing[0]} only undoes other work, and runs are searched without it."
        )
    ones, others = (atlas.stand_ins(steps_of(topic)) for topic in (one, other))
    shared = [(Side(one, ones[w]), Side(other, others[w])) for w in ones if w in others]
    shared.sort(key=lambda sides: any(set(s.spots).isdisjoint(s.topic.steps) for s in sides))
    for first, second in shared:
        branching = any(side.topic.branches and side.is_direct for side in (first, second))
        if branching or _distinct(first.spots, second.spots):
            tasks = all(isinstance(spot.step, Task) for spot in (*first.spots, *second.spots))
            return (_TaskPair if tasks and not branching else Pair)(atlas, first, second)
    for game in CallSummaries(atlas.catalog).joint_games([one.steps[0].ref]):
        pools = {pool.ref for pool in game.procedures}
        if all(spot.ref in pools for spot in (*one.steps, *other.steps)):
            return _PoolPair(atlas, Side(one, one.steps), Side(other, other.steps), game)
    raise UnanswerableError(f"No one procedure has both {one} and {other}.")


def _distinct(ones: Sequence[StepRef], others: Sequence[StepRef]) -> list[tuple[StepRef, StepRef]]:
    return [(one, other) for one, other in product(ones, others) if one != other]


def _settled(findings: Iterable[bool | None]) -> bool:
    """Whether any is true. Raises an error if that turns on a search that was cut short."""
    values = set(findings)
    if True not in values and None in values:
        raise UnanswerableError("The search for that ran out of budget.")
    return True in values
