"""The sites of faults in a search: for each, its steps and the states that show it.

A search that is complete has every site, whatever the order of its moves. Partial-order reduction
keeps each state in which nothing can move, each set of states that a run never leaves with all
the moves made there, each step that can occur, and each meeting of tokens where paths merge.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ppl_rdf._util.digraph import components, cycles, reachable
from ppl_rdf.behaviour.game import Ending, Game
from ppl_rdf.behaviour.game.moves import Gap, Move, State
from ppl_rdf.behaviour.soundness.kinds import ProblemKind
from ppl_rdf.behaviour.statespace import PersistentSets, Preserve, StateSpace
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Step

StepKey = tuple[str, str]
"""A step of a game: the id of its procedure, and its own."""


class Site(NamedTuple):
    """Where a fault is. Its kind and its steps tell it from every other."""

    kind: ProblemKind
    steps: tuple[StepKey, ...]
    states: set[int]
    excused: bool = False  # a loop that is endless only because a variable is fixed


def steps_of(game: Game, keys: Iterable[StepKey]) -> list[tuple[Procedure, Step]]:
    """The steps that some keys stand for."""
    return [(game.pools[pool].procedure, game.pools[pool].chart[step]) for pool, step in keys]


def has_site(space: StateSpace) -> bool:
    """Whether a search shows any fault, which takes less work than telling where."""
    if space.crowded or Ending.STUCK in space.ends.values():
        return True
    if any(move.gap is Gap.FAULT for move in space.fired):
        return True
    return any(not site.excused for site in _livelocks(space, _traps(space)))


def sites(space: StateSpace, kinds: Container[ProblemKind] = frozenset(ProblemKind)) -> list[Site]:
    """Each fault that a search shows, but for mere consequences of another. Nearer ones first."""
    traps = _traps(space) if ProblemKind.DEADLOCK in kinds or ProblemKind.LIVELOCK in kinds else []
    found = {
        ProblemKind.DEADLOCK: _deadlocks(space, traps),
        ProblemKind.LIVELOCK: _livelocks(space, traps),
        ProblemKind.LACK_OF_SYNCHRONISATION: _meetings(space),
        ProblemKind.NO_WAY_OUT: _gaps(space),
    }
    wanted = (own for kind, own in found.items() if kind in kinds)
    return [site for own in wanted for site in sorted(own, key=lambda each: min(each.states))]


class _Trap(NamedTuple):
    """States that a run goes round for ever, with the moves that it makes there."""

    states: Sequence[int]
    moves: Sequence[Move]
    excused: bool  # a run could leave, if no variable were fixed


def _traps(space: StateSpace) -> list[_Trap]:
    found = []
    unfixed, reducer = space.game.unfixed, None
    for trap in space.traps():
        is_excused = False
        if unfixed:
            reducer = reducer or PersistentSets(unfixed(), Preserve.OCCURRENCE)
            first = tuple(space.states[trap[0]])
            freed = StateSpace(reducer.game, reducer, space.budget, starts=[first])
            is_excused = bool(freed.ends) or not freed.complete
        moves = dict.fromkeys(move for number in trap for move in space.moves[number])
        found.append(_Trap(trap, list(moves), is_excused))
    return found


def _deadlocks(space: StateSpace, traps: Sequence[_Trap]) -> Iterator[Site]:
    """Each step at which a token can wait for ever, be it beside a loop that goes on.

    The steps of several pools that are only ever stuck together are one site.
    """
    final = [_Trap([n], (), False) for n, ending in space.ends.items() if ending is Ending.STUCK]
    final += (trap for trap in traps if not trap.excused)
    if not final:
        return
    from ppl_rdf.behaviour.soundness.deadlocks import StuckSteps

    stuck, showing = StuckSteps(space.game), defaultdict[StepKey, set[int]](set)
    for states, moves, _ in final:
        for key in stuck.at(space.states[states[0]], moves):
            showing[key].update(states)
    is_joint = len(space.game.procedures) > 1
    together = defaultdict[object, list[StepKey]](list)
    for key, numbers in showing.items():
        together[frozenset(numbers) if is_joint else key].append(key)
    for keys in together.values():
        yield Site(ProblemKind.DEADLOCK, tuple(keys), showing[keys[0]])


def _livelocks(space: StateSpace, traps: Sequence[_Trap]) -> Iterator[Site]:
    """Each loop with no way out. Loops that pass no token to each other are told apart."""
    for excused in (False, True):
        found = [(trap.moves, trap.states) for trap in traps if trap.excused is excused]
        if not (excused or space.complete):
            found += _evident_loops(space)
        showing = defaultdict[Move, set[int]](set)
        for moves, states in found:
            for move in moves:
                showing[move].update(states)
        for loop in _connected(showing):
            keys = dict.fromkeys((move.procedure.id, move.step.id) for move in loop)
            numbers = set[int]().union(*map(showing.__getitem__, loop))
            yield Site(ProblemKind.LIVELOCK, tuple(keys), numbers, excused)


def _connected(moves: Iterable[Move]) -> list[list[Move]]:
    """Some moves, in groups that share no place and no step."""
    touched = {m: (*m.takes, *m.puts, (m.procedure.id, m.step.id)) for m in moves}
    touching = defaultdict[object, list[Move]](list)
    for move, parts in touched.items():
        for part in parts:
            touching[part].append(move)
    order = {move: number for number, move in enumerate(touched)}
    groups = components(touched, lambda move: (m for part in touched[move] for m in touching[part]))
    return [sorted(group, key=order.__getitem__) for group in groups]


def _evident_loops(space: StateSpace) -> Iterator[tuple[Sequence[Move], Sequence[int]]]:
    """The loops that a token can never leave, even if they make more tokens than are followed."""
    takers, trapped = space.game.takers, _trap_places(space.game)

    def onward(place: int) -> list[int]:
        return [put for move in takers[place] for put in move.puts if put in trapped]

    holding = defaultdict[int, list[int]](list)
    for number, state in enumerate(space.states if trapped else ()):
        for place in trapped.intersection(state):
            holding[place].append(number)
    is_shown = False
    for loop in cycles(sorted(holding), onward):
        inside, moves = set(loop), [move for place in loop for move in takers[place]]
        if not (any(inside.isdisjoint(move.puts) for move in moves) or inside.isdisjoint(holding)):
            is_shown = True
            yield moves, [number for place in loop for number in holding.get(place, ())]
    for place in () if is_shown else list(holding)[:1]:  # the search stopped on the way to one
        ahead = reachable([place], onward)
        yield [move for each in ahead for move in takers[each]], holding[place]


def _trap_places(game: Game) -> frozenset[int]:
    """Places on which a token can always move on, and always to another of them."""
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


def doubled(game: Game, state: State) -> Iterator[tuple[StepKey, int]]:
    """The places on which tokens have met, each after its step."""
    for place, following in pairwise(state):
        if place == following and place < game.first_idle:
            _, procedure, step = game.places[place]
            if step:
                yield (procedure.id, step.id), place


def _meetings(space: StateSpace) -> Iterator[Site]:
    """Each step at which two tokens come together, and not those that both then go through."""
    if not space.crowded:
        return
    from ppl_rdf.behaviour.soundness.meetings import first_meetings

    showing = defaultdict[StepKey, set[int]](set)
    for number in space.crowded:
        for key, _ in doubled(space.game, space.states[number]):
            showing[key].add(number)
    for pool in space.game.procedures:
        for step in first_meetings(pool.chart, [step for own, step in showing if own == pool.id]):
            key = pool.id, step
            yield Site(ProblemKind.LACK_OF_SYNCHRONISATION, (key,), showing[key])


def _gaps(space: StateSpace) -> Iterator[Site]:
    """Each split that can have no way out."""
    if not any(move.gap is Gap.FAULT for move in space.fired):
        return
    showing: Mapping[StepKey, set[int]] = defaultdict(set)
    for number, moves in enumerate(space.moves):
        for move in moves:
            if move.gap is Gap.FAULT:
                showing[move.procedure.id, move.step.id].add(number)
    yield from (Site(ProblemKind.NO_WAY_OUT, (key,), states) for key, states in showing.items())
