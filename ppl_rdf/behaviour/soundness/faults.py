"""Finding in a search what makes a process unsound, each fault with a run that leads to it.

The search goes on past each fault, and leaves out only orders of independent moves. That keeps
every stuck state, endless loop and meeting at a merge, so no fault hides another.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf.behaviour.game import Game, allows, fire, permits
from ppl_rdf.behaviour.game.marks import Mark
from ppl_rdf.behaviour.game.moves import Gap, Move, PlaceKind
from ppl_rdf.behaviour.game.places import PlaceTable
from ppl_rdf.behaviour.game.step_kinds import is_deferred
from ppl_rdf.behaviour.soundness.kinds import ProblemKind
from ppl_rdf.behaviour.soundness.sites import Site, doubled, has_site, sites, steps_of
from ppl_rdf.behaviour.statespace import StateSpace
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Gateway, Start, Step, written

if TYPE_CHECKING:
    from ppl_rdf.behaviour.doubts import Doubts

_PROOF = 200  # proving a witness shortest may take this fraction of the budget


class Fault(NamedTuple):
    """A problem as a search finds it, with the moves that lead to it."""

    kind: ProblemKind
    steps: Sequence[tuple[Procedure, Step]]  # where tokens wait, circle or meet
    moves: tuple[Move, ...]
    shortest: bool
    doubts: tuple[Mark, ...] = ()  # the simplifications because of which it may be no fault
    excused: bool = False  # a loop that is endless only because a variable is fixed
    waiting: Sequence[tuple[Procedure, Step]] = ()  # of a deadlock: wherever its run leaves a token
    goes_on: bool = False  # of a deadlock: other tokens circle meanwhile

    @property
    def identity(self) -> object:
        """What tells it from the other faults of its game, by whichever run it is shown."""
        return self.kind, frozenset((pool.id, step.id) for pool, step in self.steps), self.excused


def verdict(space: StateSpace) -> Verdict:
    """Sound if no two tokens ever meet and every run can still come to a proper end."""
    if has_site(space) or never_begins(space.game):
        return Verdict.UNSOUND
    return Verdict.UNKNOWN if space.cut or not space.ends else Verdict.SOUND


def never_begins(game: Game) -> bool:
    """Whether each of several pools can be started only by a message from another."""
    return not game.start and all(
        any(map(pool.layout.summoned, pool.chart.entries())) for pool in game.pools.values()
    )


def faults(space: StateSpace) -> Iterator[Fault]:
    """Each fault, by its nearest run. A call that never ends shows here as a deadlock."""
    found = [_nearest(space, site) for site in sites(space)]
    proved: dict[object, Fault] = {}
    if kinds := {fault.kind for fault in found if not (fault.shortest or fault.excused)}:
        more = 0 if kinds == {ProblemKind.LACK_OF_SYNCHRONISATION} else None
        whole = StateSpace(space.game, None, space.budget // _PROOF, states_after_unsafe=more)
        again = (_nearest(whole, site) for site in sites(whole, kinds))
        proved = {fault.identity: fault for fault in again if fault.shortest}
    return (fault if fault.shortest else proved.get(fault.identity, fault) for fault in found)


def proved_faults(space: StateSpace, doubts: "Doubts") -> Iterator[Fault]:
    """Each fault that the source has too, whatever was simplified.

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
        crowded = (place for _, place in doubled(game, space.states[number]))
        return all(id(game.places[place].step) not in open_ended for place in crowded)

    traps = space.traps() if doubts.removing else ()
    final = {number for trap in traps if all(map(is_final, trap)) for number in trap}
    for site in sites(space):
        goals = set() if site.excused else site.states
        if site.kind is ProblemKind.LACK_OF_SYNCHRONISATION:
            goals = set(filter(meet_elsewhere, goals))
        elif site.kind is not ProblemKind.NO_WAY_OUT and doubts.removing:
            goals = {n for n in goals if n in final or (n in space.ends and is_final(n))}
        if (moves := _sure_path(space, doubts, goals)) is not None:
            fault = _fault(space, site._replace(states=goals), moves)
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


def _nearest(space: StateSpace, site: Site) -> Fault:
    return _fault(space, site, space.path(site.states.__contains__) or ())


def _fault(space: StateSpace, site: Site, moves: tuple[Move, ...]) -> Fault:
    """The fault at a site, with a run to one of its states."""
    game, kind, steps = space.game, site.kind, steps_of(space.game, site.steps)
    state = reduce(fire, moves, game.start)
    number = next(each for each in sorted(site.states) if space.states[each] == state)
    if kind is ProblemKind.NO_WAY_OUT:
        own = (move for move in space.moves[number] if move.step is steps[0][1])
        last = next(move for move in own if move.gap is Gap.FAULT)
        return Fault(kind, steps, (*moves, last), not space.reduced)
    if kind is ProblemKind.LACK_OF_SYNCHRONISATION:
        place = next(place for key, place in doubled(game, state) if key in site.steps)
        is_least = not space.reduced and (space.complete or number == space.crowded[0])
        return Fault(kind, steps, _causes(game, moves, place), is_least)
    is_least = space.complete and not space.reduced
    if kind is ProblemKind.LIVELOCK:
        return Fault(kind, steps, moves, is_least, excused=site.excused)
    if site.states <= space.ends.keys():
        is_least = is_shortest(space, site.states)
    places = (game.places[place] for place in state if place < game.first_idle)
    waiting = [(pool, step) for held, pool, step in places if step and held is not PlaceKind.ARMED]
    return Fault(kind, steps, moves, is_least, waiting=waiting, goes_on=number not in space.ends)


def is_shortest(space: StateSpace, ends: Collection[int]) -> bool:
    """Whether the search holds a shortest run to one of these states, in which runs are over."""
    # Reordering does not change the length of a run that goes on until it is over.
    reordered = not (space.reduced and space.reducer and space.reducer.recoveries)
    # States are numbered breadth first, so no shorter run was cut if no earlier state was.
    return reordered and min(ends) < min(space.cut, default=len(space.states))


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
