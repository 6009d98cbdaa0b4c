"""Which tasks some state enables side by side, without visiting every state.

If some run has two independent moves, a reduced search makes one of them first. Holding that one
back from there, a second reduced search makes the other.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.game import allows, fire, permits
from ppl_rdf.behaviour.game.moves import Move, Phase, State
from ppl_rdf.behaviour.statespace import StateSpace
from ppl_rdf.behaviour.statespace.dataflow import Marks


def concurrency(space: StateSpace, marks: Marks, count: int) -> tuple[list[int], bool]:
    """For each of `count` marks the others that it is concurrent with, and whether that is all."""
    leaders = _leaders(space, marks, count)
    sequences = [0] * count
    for position, leader in enumerate(leaders):
        sequences[leader] |= 1 << position
    found = [0] * count
    complete = space.complete
    for held, starts in _first_chances(space, marks).items():
        position = marks(held).bit_length() - 1
        if leaders[position] != position:
            continue
        if complete and space.reduced:
            search = _holding(space, held, starts)
            complete = search.complete
            others = _beside(search, range(len(search.states)), held, marks)
        else:
            others = _beside(space, starts, held, marks)
        for other in {leaders[each] for each in members(others)}:
            found[position] |= sequences[other]
            found[other] |= sequences[position]
    return [found[leader] for leader in leaders], complete


def side_by_side(
    space: StateSpace, marks: Marks, first: int, second: int
) -> tuple[Move, ...] | None:
    """A run that ends with a move marked `first` and one marked `second`, in either order alike."""
    for held, starts in _first_chances(space, marks).items():
        if marks(held) not in (first, second):
            continue
        wanted = first if marks(held) == second else second
        for start in starts:
            search = _holding(space, held, [start])
            for number, state in enumerate(search.states):
                for move in search.moves[number]:
                    if marks(move) == wanted and _commute(state, held, move):
                        lead = (
                            *(space.path(start.__eq__) or ()),
                            *(search.path(number.__eq__) or ()),
                        )
                        return (*lead, held, move) if wanted == second else (*lead, move, held)
    return None


def _first_chances(space: StateSpace, marks: Marks) -> dict[Move, list[int]]:
    """For each marked move, the states in which the search made it beside another token."""
    chances = defaultdict(list)
    for number, state in enumerate(space.states):
        for move in space.moves[number] if len(state) > 1 else ():
            if marks(move):
                chances[move].append(number)
    return chances


def _holding(space: StateSpace, held: Move, starts: Sequence[int]) -> StateSpace:
    return space.again(partial(_spares, held, frozenset(held.takes)), starts)


def _spares(held: Move, needed: frozenset[int], state: State, move: Move) -> bool:
    """Whether a move leaves another one enabled."""
    if held.guard and held.guard.restricts and not permits(fire(state, move), held):
        return False
    if needed.isdisjoint(move.takes) and not (move.clears or held.forbids or held.upstream):
        return True
    return allows(set(fire(state, move)), held)


def _commute(state: State, held: Move, move: Move) -> bool:
    if not _spares(held, frozenset(held.takes), state, move):
        return False
    return _spares(move, frozenset(move.takes), state, held)


def _beside(search: StateSpace, numbers: Sequence[int], held: Move, marks: Marks) -> int:
    found = 0
    for number in numbers:
        for move in search.moves[number]:
            if marks(move) & ~found and _commute(search.states[number], held, move):
                found |= marks(move)
    return found


def _leaders(space: StateSpace, marks: Marks, count: int) -> list[int]:
    """For each mark, the first of the plain sequence that it is part of.

    Where no two tokens meet, all the tasks of a sequence are concurrent with the same others.
    """
    leaders = list(range(count))
    supplies = Counter(place for move in space.fired for place in move.puts)
    supplies.update(space.game.start)
    variants = Counter(map(marks, space.fired))
    plain = {
        move.takes[0]: (marks(move).bit_length() - 1, move.puts[0])
        for move in (_plain(space) if space.complete and not space.crowded else ())
        if marks(move) and variants[marks(move)] == 1
    }
    for position, onward in plain.values():
        if onward in plain and supplies[onward] == 1:
            leaders[plain[onward][0]] = leaders[position]
    return leaders


def _plain(space: StateSpace) -> Iterator[Move]:
    takers = space.game.takers
    for move in space.fired:
        alone = len(move.takes) == len(move.puts) == len(takers[move.takes[0]]) == 1
        if alone and move.phase is Phase.PASS:
            yield move
