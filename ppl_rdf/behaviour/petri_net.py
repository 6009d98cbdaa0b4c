"""A place/transition net with exactly the runs of a token game.

Such a net can neither test a place for emptiness nor clear it, as scopes, cancelling and
inclusive joins do. So the places that those moves look at are gathered into regions, and each
marking that a region can have becomes one place.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf.behaviour.game import Game, possibly_enabled
from ppl_rdf.behaviour.game.moves import Move, State
from ppl_rdf.behaviour.statespace import PersistentSets, Preserve, StateSpace

SINK = "end"
Marking = tuple[Hashable, ...]


class NetTransition(NamedTuple):
    """A transition of a Petri net: a move, and the tokens that it takes and puts."""

    move: Move
    inputs: Marking
    outputs: Marking


class PetriNet(NamedTuple):
    """A place/transition net, with its initial and final markings."""

    start: Marking
    transitions: Sequence[NetTransition]
    final: Marking = (SINK,)  # empty where branches come to their ends side by side
    interleaved: bool = False  # whether moves that were side by side now come in every order


def net_of(game: Game, budget: int) -> PetriNet | None:
    """The net, or None if it needs all the game's states and those are beyond the budget."""
    if not any(map(_looked_at, possibly_enabled(game))):
        return _plain(game, [move for move in game.moves if not _looked_at(move)], budget)
    space = StateSpace(game, budget=budget)
    if not space.complete:
        return None
    regions = _regions(space.fired)
    everything = dict.fromkeys(range(len(game.places)), 0)
    return _folded(space, regions) or _folded(space, everything)


def _looked_at(move: Move) -> set[int]:
    return {*move.clears, *move.forbids, *(move.upstream or ())}


def _plain(game: Game, moves: Sequence[Move], budget: int) -> PetriNet:
    space = StateSpace(game, PersistentSets(game, Preserve.OCCURRENCE), budget)
    ends_once = space.complete and all(
        move.puts or state == move.takes
        for state, made in zip(space.states, space.moves, strict=True)
        for move in made
    )
    last = (SINK,) if ends_once else ()
    return PetriNet(
        game.start, [NetTransition(move, move.takes, move.puts or last) for move in moves], last
    )


def _regions(moves: Iterable[Move]) -> Mapping[int, int]:
    """For each place that a move looks at, the lowest of those that must be seen with it."""
    region_of: dict[int, int] = {}
    for places in dict.fromkeys(
        frozenset((*_looked_at(m), *m.takes)) for m in moves if _looked_at(m)
    ):
        touched = {region_of[place] for place in places if place in region_of}
        members = places.union(p for p, region in region_of.items() if region in touched)
        region_of.update(dict.fromkeys(members, min(members)))
    return region_of


def _folded(space: StateSpace, region_of: Mapping[int, int]) -> PetriNet | None:
    """The net with these regions, or None if it would allow more than the game does."""
    idle = space.game.first_idle
    markings = [_marking(state, region_of, idle) for state in space.states]
    transitions: dict[NetTransition, None] = {}
    for number, marking in enumerate(markings):
        for move, target in space.edges(number):
            touched = {region_of[p] for p in (*move.takes, *move.puts) if p in region_of}
            own = (p for p in move.takes if p not in region_of)
            inputs = (
                *own,
                *(p for p in marking if isinstance(p, tuple) and region_of[p[0]] in touched),
            )
            outputs = Counter(markings[target]) - (Counter(marking) - Counter(inputs))
            transitions[NetTransition(move, inputs, tuple(outputs.elements()))] = None
    by_first = defaultdict(list)
    for transition in transitions:
        by_first[transition.inputs[0]].append(transition)
    for marking, moves in zip(markings, space.moves, strict=True):
        held = set(marking)
        if sum(held.issuperset(t.inputs) for place in held for t in by_first[place]) != len(moves):
            return None
    interleaved = any(
        len({place for move in moves for place in move.takes[:1] if place in region_of}) > 1
        for moves in space.moves
    )
    return PetriNet(markings[0], list(transitions), interleaved=interleaved)


def _marking(state: State, region_of: Mapping[int, int], first_idle: int) -> Marking:
    if not state or state[0] >= first_idle:
        return (SINK,)
    local = defaultdict(list)
    for place in state:
        if place in region_of:
            local[region_of[place]].append(place)
    return (*(place for place in state if place not in region_of), *map(tuple, local.values()))
