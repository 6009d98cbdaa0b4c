"""The places and moves of a game, and how a move changes a state."""

from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from enum import StrEnum
from functools import cached_property

from ppl_rdf.behaviour.game.events import begins_another, with_effects
from ppl_rdf.behaviour.game.marks import OPEN_ENDING, Mark, has_stated_marks, stated_marks
from ppl_rdf.behaviour.game.messages import MAX_LISTENERS, messaging_by_pool
from ppl_rdf.behaviour.game.moves import Environment, Move, Place, PlaceKind, State
from ppl_rdf.behaviour.game.places import PlaceTable
from ppl_rdf.behaviour.game.repeats import repeat_simplifications
from ppl_rdf.behaviour.game.threads import beginnings, with_copies
from ppl_rdf.behaviour.game.transitions import MoveBuilder
from ppl_rdf.behaviour.game.triggers import call_simplifications, signals_awaited, thrown
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.simplifications import Bias, Simplification
from ppl_rdf.model.sources import MessageFlow, Procedure
from ppl_rdf.model.steps import (
    OpaqueStep,
    Step,
    Task,
    TriggerKind,
)

_NOTHING_GIVEN = Environment()


class Ending(StrEnum):
    """How a run has come out, once no move is enabled."""

    SUCCESS = "success"
    FAILURE = "failure"
    STUCK = "stuck"


class Game:
    """The places and moves of some procedures of one source, and the state that they start in.

    A message from a procedure that is not in the game, or from a pool as a whole, arrives
    whenever it is wanted. So does a signal, which another instance may throw.
    """

    unfixed: "Callable[[], Game] | None" = None
    """Makes the game in which variables can change that the user has fixed in this one, if any."""

    def __init__(
        self,
        procedures: Sequence[Procedure],
        messages: Iterable[MessageFlow] = (),
        environment: Environment = _NOTHING_GIVEN,
    ) -> None:
        self.procedures = procedures
        self.environment = environment
        self.places: list[Place] = []
        self.moves: list[Move] = []
        messaging = messaging_by_pool(procedures, messages)
        layouts = [
            PlaceTable(procedure, messaging[procedure.id], self.places, environment)
            for procedure in procedures
        ]
        self.first_idle = len(self.places)
        """The places from this number on hold messages, failures and what is done: no work."""
        self.pools = pools = {
            layout.procedure.id: MoveBuilder(layout, environment) for layout in layouts
        }
        """The builder of moves for each procedure, by its id."""
        for pool in pools.values():
            sends = pool.layout.messaging.sends
            for step in pool.chart.steps:
                moves = pool.moves(step)
                if step.id in sends or thrown(step):
                    moves = [each for move in moves for each in with_effects(move, pool, pools)]
                self.moves += moves
        self.threads = [threads for layout in layouts for threads in layout.all_threads]
        for threads in (threads for layout in layouts for threads in layout.threads):
            self.moves = list(with_copies(self.moves, threads))
        self.start: State = tuple(sorted(p for layout in layouts for p in _first_tokens(layout)))

    def only(self, kept: Callable[[Move], bool]) -> "Game":
        """This game with just some of its moves, so that its runs are runs of this one."""
        other = copy(self)
        other.moves = list(filter(kept, self.moves))
        for cached in ("_by_first", "takers", "outlets"):
            vars(other).pop(cached, None)
        return other

    def enabled(self, state: State) -> list[Move]:
        """The moves that can be made in a state, always in the same order."""
        if len(state) == 1:
            return [
                m for m in self._by_first[state[0]] if m.takes == state or m.upstream is not None
            ]
        held = set(state)
        by_first = self._by_first
        offered = {move: None for place in state for move in by_first[place]}
        return [m for m in offered if (len(m.takes) == 1 and not m.forbids) or allows(held, m)]

    def refused(self, state: State) -> list[Move]:
        """The moves that have their tokens in a state, but that its variables rule out."""
        return []

    def knowing(self, state: State, place: int, tests: tuple[Condition, ...]) -> State | None:
        """The state once the token at a place has found some tests true. None if it cannot."""
        return state

    def ending(self, state: State) -> Ending:
        """How a run comes out that can go no further than this state."""
        if state and state[0] < self.first_idle:
            return Ending.STUCK
        failed = any(self.places[place].kind is PlaceKind.FAILED for place in state)
        return Ending.FAILURE if failed else Ending.SUCCESS

    def lacks_threads(self, state: State) -> bool:
        """Whether a thread that might answer a partner waits to begin, for want of a copy."""
        conversing = [threads for threads in self.threads if threads.converses]
        begun = beginnings(conversing, self.moves) if conversing else ()
        return any(set(state).issuperset(move.takes) for move in begun)

    @cached_property
    def _in_threads(self) -> set[str]:
        """The signals for which several threads can wait at one step."""
        return {
            name
            for each in self.threads
            for _, _, step in map(self.places.__getitem__, each.copies[-1])
            # What begins the threads waits outside them.
            if step and step is not each.step
            for name in signals_awaited(step)
        }

    @cached_property
    def _by_first(self) -> Sequence[Sequence[Move]]:
        offered: list[list[Move]] = [[] for _ in self.places]
        for move in self.moves:
            for place in move.takes[: 1 if move.upstream is None else None]:
                offered[place].append(move)
        return offered

    @cached_property
    def takers(self) -> Sequence[Sequence[Move]]:
        """For each place, the moves that take a token from it."""
        takers: list[list[Move]] = [[] for _ in self.places]
        for move in self.moves:
            for place in move.takes:
                takers[place].append(move)
        return takers

    @cached_property
    def outlets(self) -> Sequence[tuple[State, tuple[Move, ...]]]:
        """For each place, where its plain moves lead, and its other moves.

        A move is plain if it takes one token, and looks at no other.
        """
        found: list[tuple[State, tuple[Move, ...]]] = []
        for moves in self.takers:
            onward: list[int] = []
            others = []
            for move in moves:
                if len(move.takes) > 1 or move.clears or move.forbids:
                    others.append(move)
                else:
                    onward += move.puts
            found.append((tuple(onward), tuple(others)))
        return found

    @cached_property
    def runs_out(self) -> bool:
        """Whether tokens only ever move to higher places, so that no state can come again."""
        return all(move.rises for move in self.moves)

    @cached_property
    def marks(self) -> Sequence[Mark]:
        """Each simplification of a step: its reader's, and those that the token rules make."""
        found: list[Mark] = []
        for procedure in self.procedures:
            for step in procedure.chart.steps:
                if has_stated_marks(step):
                    found += stated_marks(procedure, step)
                for each in self._simplifications(procedure, step):
                    found.append(Mark(procedure, step, each))
        return found

    @property
    def approximations(self) -> Sequence[str]:
        """A sentence for each of the `marks`."""
        return [str(mark) for mark in self.marks]

    def _simplifications(self, procedure: Procedure, step: Step) -> Iterator[Simplification]:
        yield from repeat_simplifications(procedure.chart, step)
        if isinstance(step, Task) and (step.repeat or step.callee):
            yield from call_simplifications(procedure.chart, step, self.environment)
        if id(step) in self._short_of_threads:
            yield Simplification("its threads are too many to overlap", Bias.REMOVES)
        if isinstance(step, Task):
            if not (endings := self.environment.endings(step)).exact:
                yield Simplification(OPEN_ENDING, Bias.BOTH if endings.may_hang else Bias.ADDS)
        elif isinstance(step, OpaqueStep):
            yield Simplification("an unknown construct is taken as one plain step")
        elif thrown(step):
            yield from self._of_throw(self.pools[procedure.id], step)

    @cached_property
    def _short_of_threads(self) -> set[int]:
        return {id(t.step) for t in self.threads if len(t.copies) < self.environment.threads}

    def _of_throw(self, pool: MoveBuilder, step: Step) -> Iterator[Simplification]:
        signals = [each for each in thrown(step) if each.kind is TriggerKind.SIGNAL]
        if any(each.name not in pool.layout.messaging.signals for each in signals):
            reason = f"a signal with over {MAX_LISTENERS} listeners may reach them at any time"
            yield Simplification(reason)
        if any(each.name in self._in_threads for each in signals):
            yield Simplification("a signal is taken to reach one thread of a step", Bias.ADDS)
        if any(begins_another(pool.layout, step, each) for each in signals):
            yield Simplification("a signal that sets off its own handler begins no further thread")
        yield from pool.undoing.simplifications(step)


def allows(held: set[int] | frozenset[int], move: Move) -> bool:
    """Whether a move is enabled when just these places hold tokens."""
    if move.upstream is None:
        return held.issuperset(move.takes) and move.forbids.isdisjoint(held)
    upstream = move.upstream
    return not held.isdisjoint(move.takes) and not any(
        held.isdisjoint(upstream[place]) for place in held if place in upstream
    )


def permits(state: State, move: Move) -> bool:
    """Whether what a state knows of its variables lets a move be made."""
    return move.guard is None or move.guard.permits(state)


def fire(state: State, move: Move) -> State:
    """The state after an enabled move."""
    if move.guard is None and state == move.takes:
        return move.puts
    tokens = list(state)
    for place in move.takes:
        if move.upstream is None or place in tokens:
            tokens.remove(place)
    if move.clears:
        tokens = [place for place in tokens if place not in move.clears]
    for place in move.puts:
        insort(tokens, place)
    return move.guard.after(state, tuple(tokens)) if move.guard else tuple(tokens)


def _first_tokens(layout: PlaceTable) -> Iterator[int]:
    if opening := layout.opening(""):
        yield from (*opening, *layout.arms(""))
