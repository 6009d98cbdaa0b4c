"""Proof that a search can never be complete: a loop that leaves one more token each time round.

This is Karp and Miller's test for an unbounded place. The loop is then played until that place
overflows, since a move can forbid a token, and a reduction can choose other moves beside one.
"""

from ppl_rdf.behaviour.game import fire
from ppl_rdf.behaviour.game.moves import Move, State
from ppl_rdf.behaviour.statespace.partial_order import PersistentSets
from ppl_rdf.behaviour.statespace.search import MAX_TOKENS, Search


def piles_up(search: Search[State, Move], reducer: PersistentSets, number: int, place: int) -> bool:
    """Whether a state is an earlier one of its run and a token at a place, again and again."""
    state = search.nodes[number]
    index = state.index(place)
    earlier = search.numbers.get(state[:index] + state[index + 1 :])
    if earlier is None or (loop := search.path_from(earlier, number)) is None:
        return False
    for move in loop * MAX_TOKENS:
        if move not in reducer.choose(state, None)[0]:
            return False
        state = fire(state, move)
    return state.count(place) > MAX_TOKENS
