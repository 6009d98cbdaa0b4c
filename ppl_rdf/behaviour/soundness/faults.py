"""Finding in a search what makes a process unsound, each fault with a run that leads to it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.game import Ending, Game, allows, fire, permits
from ppl_rdf.behaviour.game.marks import Mark
from ppl_rdf.behaviour.game.moves import Gap, Move, PlaceKind
from ppl_rdf.behaviour.game.places import PlaceTable
from ppl_rdf.behaviour.game.step_kinds import is_deferred
from ppl_rdf.behaviour.statespace import PersistentSets, Preserve, StateSpace
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Gateway, Start, Step, Task, written

if TYPE_CHECKING:
    from ppl_rdf.behaviour.doubts import Doubts

_Finder = Callable[[StateSpace], Iterator[int]]

_PROOF = 200  # proving a witness shortest may take this fraction of the budget


class ProblemKind(StrEnum):
    """What can be wrong with the runs of a procedure, or between pools."""

    DEADLOCK = "deadlock"
    LIVELOCK = "livelock"
    LACK_OF_SYNCHRONISATION = "lack-of-synchronisation"
    NO_WAY_OUT = "no-way-out"
    ENDLESS_RECURSION = "endless-recursion"
    ENDLESS_CALL = "endless-call"
    UNANSWERED_WAIT = "unanswered-wait"
    MUTUAL_WAIT = "mutual-wait"
    UNTAKEN_MESSAGE = "untaken-message"  # this and the rest do not make a procedure unsound
    UNCAUGHT_CODE = "uncaught-code"
    DEAD_STEP = "dead-step"
    END_REACHED_TWICE = "end-reached-twice"


class Fault(NamedTuple):
    """A problem as a search finds it, with the moves that lead to it."""

    kind: ProblemKind
    steps: Sequence[tuple[Procedure, Step]]  # where tokens wait, circle or meet
    moves: tuple[Move, ...]
    shortest: bool
    doubts: tuple[Mark, ...] = ()  # the simplifications because of which it may be no fault
    excused: bool = False  # a loop that is endless only because a variable is fixed


def verdict(space: StateSpace) -> Verdict:
    """Sound if no two tokens ever meet and every run can still come to a proper end."""
    found = (next(find(space), None) is not None for _, find in _finders(space))
    if any(found) or never_begins(space.game):
        return Verdict.UNSOUND
    return Verdict.UNKNOWN if space.cut or not space.ends else Verdict.SOUND


def never_begins(game: Game) -> bool:
    """Whether each of several pools can be started only by a message from another."""
    return not game.start and all(
        any(map(pool.layout.summoned, pool.chart.entries())) for pool in game.pools.values()
    )


def faults(space: StateSpace) -> Iterator[Fault]:
    """The nearest fault of each kind. A call that never ends shows here as a deadlock."""
    for kind, find in _finders(space):
        if (fault := _nearest(space, kind, find)) is None:
            continue
        if not fault.shortest:
            states_after_unsafe = 0 if kind is ProblemKind.LACK_OF_SYNCHRONISATION else None
            whole = StateSpace(
                space.game, None, space.budget // _PROOF, states_after_unsafe=states_after_unsafe
            )
            proved = _nearest(whole, kind, find)
            fault = proved if proved and proved.shortest else fault
        yield fault
    if space.game.unfixed and (fault := _nearest(space, ProblemKind.LIVELOCK, _held_by_fixing)):
        yield fault._replace(excused=True)


def proved_faults(space: StateSpace, doubts: "Doubts") -> Iterator[Fault]:
    """The nearest fault of each kind that the source has too, whatever was simplified.

    Its run uses no added move, and leaves no token where the source might have a way on.
    """
    game = space.game
    open_ended = {id(mark.step) for mark in doubts.removing}
    hosts = {_host(mark) for mark in doubts.removing}

    def is_final(number: int) -> bool:
        places = (game.places[place] for place in space.states[number])
        return not any(
            id(step) in open_ended
            or any((pool.id, host) in hosts for host in (step.id, *pool.chart.enclosing(step)))
            or any(id(pool.chart[arc.target]) in open_ended for arc in _raced(pool, step))
            for _, pool, step in places
            if step
        )

    def meet_elsewhere(number: int) -> bool:
        """A step that is simplified may really be there to take several tokens."""
        crowded = (place for place, count in Counter(space.states[number]).items() if count > 1)
        return all(id(game.places[place].step) not in open_ended for place in crowded)

    for kind, find in _finders(space):
        goals = set(find(space))
        if kind is ProblemKind.DEADLOCK:
            goals = set(filter(is_final, goals))
        elif kind is ProblemKind.LACK_OF_SYNCHRONISATION:
            goals = set(filter(meet_elsewhere, goals))
        elif kind is ProblemKind.LIVELOCK and doubts.removing:
            goals &= {n for trap in space.traps() if all(map(is_final, trap)) for n in trap}
        if (moves := _sure_path(space, doubts, goals)) is not None:
            fault = _fault(space, kind, find, goals, moves)
            yield fault._replace(
                shortest=fault.shortest and moves == space.path(goals.__contains__)
            )


def _sure_path(space: StateSpace, doubts: "Doubts", goals: set[int]) -> tuple[Move, ...] | None:
    def advance(sure: bool, move: Move) -> bool:
        return sure and doubts.is_sure(move)

    return space.watch(True, advance, lambda n, sure: sure and n in goals) if goals else None


def _host(mark: Mark) -> tuple[str, str] | None:
    """The step or scope that a marked handler can free of its tokens."""
    chart = mark.procedure.chart
    hosts = (host for host, handlers in chart.handlers.items() if mark.step in handlers)
    return next(((mark.procedure.id, host) for host in hosts), None)


def _raced(procedure: Procedure, step: Step) -> Sequence[Arc]:
    return procedure.chart.exits(step) if is_deferred(step) else ()


def _stuck(space: StateSpace) -> Iterator[int]:
    return (number for number, ending in space.ends.items() if ending is Ending.STUCK)


def _circling(space: StateSpace) -> Iterator[int]:
    excused = set(_held_by_fixing(space))
    for trap in space.traps():
        yield from trap if excused.isdisjoint(trap) else ()
    if not space.complete and (trapped := _trap_places(space.game)):
        yield from (n for n, state in enumerate(space.states) if not trapped.isdisjoint(state))


def _held_by_fixing(space: StateSpace) -> Iterator[int]:
    """The states of the loops that a run could leave, if no variable were fixed."""
    unfixed = space.game.unfixed
    if unfixed and (traps := list(space.traps())):
        game, reducer = unfixed(), None
        for trap in traps:
            first = tuple(space.states[trap[0]])
            reducer = reducer or PersistentSets(game, Preserve.OCCURRENCE)
            freed = StateSpace(game, reducer, space.budget, starts=[first])
            yield from trap if freed.ends or not freed.complete else ()


@value()
class _Stranded:
    """Finds the states in which a split can have no way out."""

    step: Step

    def __call__(self, space: StateSpace) -> Iterator[int]:
        return (number for number in range(len(space.moves)) if self.move(space, number))

    def move(self, space: StateSpace, number: int) -> Move | None:
        own = (move for move in space.moves[number] if move.step is self.step)
        return next((move for move in own if move.gap is Gap.FAULT), None)


def _finders(space: StateSpace) -> Iterator[tuple[ProblemKind, _Finder]]:
    """What finds each kind of fault. Each split with no way out is a fault of its own."""
    yield from _FINDERS.items()
    steps = {id(move.step): move.step for move in space.fired if move.gap is Gap.FAULT}
    yield from ((ProblemKind.NO_WAY_OUT, _Stranded(step)) for step in steps.values())


_FINDERS: dict[ProblemKind, _Finder] = {
    ProblemKind.DEADLOCK: _stuck,
    ProblemKind.LIVELOCK: _circling,
    ProblemKind.LACK_OF_SYNCHRONISATION: lambda space: iter(space.crowded),
}


def _nearest(space: StateSpace, kind: ProblemKind, find: _Finder) -> Fault | None:
    goals = set(find(space))
    moves = space.path(goals.__contains__) if goals else None
    return None if moves is None else _fault(space, kind, find, goals, moves)


def _fault(
    space: StateSpace, kind: ProblemKind, find: _Finder, goals: set[int], moves: tuple[Move, ...]
) -> Fault:
    game = space.game
    state = game.start
    for move in moves:
        state = fire(state, move)
    if isinstance(find, _Stranded) and (last := find.move(space, space.states.index(state))):
        return Fault(kind, [(last.procedure, last.step)], (*moves, last), not space.reduced)
    if kind is ProblemKind.LACK_OF_SYNCHRONISATION:
        place = next(p for p, count in Counter(state).items() if count > 1)
        return Fault(kind, _steps(game, [place]), _causes(game, moves, place), not space.reduced)
    if kind is ProblemKind.LIVELOCK:
        loop = _loop(space, space.states.index(state))
        return Fault(kind, loop, moves, space.complete and not space.reduced)
    return Fault(kind, _steps(game, state), moves, is_shortest(space, goals))


def is_shortest(space: StateSpace, ends: set[int]) -> bool:
    """Whether the search holds a shortest run to one of these states, in which runs are over."""
    # Reordering does not change the length of a run that goes on until it is over.
    reordered = not (space.reduced and space.reducer and space.reducer.recoveries)
    # States are numbered breadth first, so no shorter run was cut if no earlier state was.
    return reordered and min(ends) < min(space.cut, default=len(space.states))


def _steps(game: Game, places: Sequence[int]) -> Sequence[tuple[Procedure, Step]]:
    """The steps at which these tokens wait."""
    found = {
        id(step): (procedure, step)
        for kind, procedure, step in map(game.places.__getitem__, places)
        if step
        and (kind is PlaceKind.BEFORE or (kind is PlaceKind.ACTIVE and isinstance(step, Task)))
    }
    scopes = (game.places[place] for place in places[:1])
    return list(found.values()) or [(each.procedure, each.step) for each in scopes if each.step]


def _loop(space: StateSpace, number: int) -> Sequence[tuple[Procedure, Step]]:
    trap = next((trap for trap in space.traps() if number in trap), None)
    if trap:
        moves = [move for member in trap for move in space.moves[member]]
    else:
        trapped = _trap_places(space.game)
        places = [next(place for place in space.states[number] if place in trapped)]
        moves = []
        for place in places:
            moves += space.game.takers[place]
            onward = {put for move in space.game.takers[place] for put in move.puts}
            places += sorted(onward.intersection(trapped).difference(places))
    return list({id(move.step): (move.procedure, move.step) for move in moves}.values())


def _trap_places(game: Game) -> frozenset[int]:
    """Places on which a token can always move on, and always to another of them.

    This finds a loop with no way out even where it makes tokens without end.
    """
    cancelled = frozenset().union(*{move.clears for move in game.moves})
    trapped = {
        place
        for place, moves in enumerate(game.takers)
        if place not in cancelled and any(len(m.takes) == 1 and not m.forbids for m in moves)
    }
    size = -1
    while size != len(trapped):
        size = len(trapped)
        for place in sorted(trapped, reverse=True):
            if any(trapped.isdisjoint(move.puts) for move in game.takers[place]):
                trapped.remove(place)
    return frozenset(trapped)


def _causes(game: Game, moves: tuple[Move, ...], place: int) -> tuple[Move, ...]:
    """Only those of the moves that bring two tokens to a place, if they make a run alone."""
    wanted = Counter({place: 2})
    kept: list[Move] = []
    for move in reversed(moves):
        if supplied := [put for put in move.puts if wanted[put] > 0]:
            wanted.subtract(supplied)
            wanted.update(move.takes)
            kept.append(move)
    kept.reverse()
    state = game.start
    for move in kept:
        if not (allows(set(state), move) and permits(state, move)):
            return moves
        state = fire(state, move)
    return tuple(kept) if state.count(place) > 1 else moves


def repeated_ends(space: StateSpace, procedure: Procedure) -> Iterator[Fault]:
    """The ends that two tokens can reach in one run of their scope: legal, but often a slip."""
    chart, layout = procedure.chart, space.game.pools[procedure.id].layout
    for end in chart.steps if space.reduced or max(map(len, space.states)) > 1 else ():
        if isinstance(end, End) and len(chart.incoming[end.id]) > 1:
            moves = space.watch(0, partial(_arrivals, layout, end), lambda _, count: count > 1)
            if moves is not None:
                yield Fault(
                    ProblemKind.END_REACHED_TWICE, [(procedure, end)], moves, not space.reduced
                )


def _arrivals(layout: PlaceTable, end: End, count: int, move: Move) -> int:
    """How often an end has been reached since its scope last began."""
    if move.step is end:  # a further thread has its own ends
        return count + (move.occurs and move.takes[0] < layout.first_copy)
    step = move.step
    begins = step.id == end.scope or (isinstance(step, Start) and step.scope == end.scope)
    begins = begins or end.id in layout.own_steps.get(step.id, ())
    return 0 if begins and move.procedure is layout.procedure else count


def dead_steps(space: StateSpace, procedure: Procedure) -> Sequence[Step]:
    """The steps that occur in no run.

    Where the search is not complete, these are only the steps that no arcs could supply.
    """
    game = space.game
    moves = space.possible
    live = {id(move.step) for move in moves if move.occurs}
    dead = [step for step in procedure.chart.steps if id(step) not in live and written(step)]
    if not dead:
        return dead
    # A deferred choice has no move of its own: it occurs when a token arrives. Nor has a
    # triggered scope, which occurs with what is inside it. A join with a token is reached.
    reached = (game.places[p].step for p in {*game.start, *(p for m in moves for p in m.puts)})
    live.update(id(step) for step in reached if isinstance(step, Gateway))
    live.update(id(m.procedure.chart.by_id.get(m.step.scope)) for m in moves if m.occurs)
    return [step for step in dead if id(step) not in live]
