"""Searching the states of a game.

    search          the one search loop, with its paths and the bound on tokens
    conflicts       the one relation that says when the order of two moves can matter
    exploration     `StateSpace`: the graph of states, reduced by `partial_order`'s persistent sets
    coverability    the proof that such a graph has no end
    dataflow        what some or all runs in such a graph have
    replay          following a log's events, by stubborn sets

The third strategy over the same loop and relation is `rules.product`.
"""

from ppl_rdf.behaviour.statespace.exploration import StateSpace
from ppl_rdf.behaviour.statespace.partial_order import PersistentSets, Preserve
from ppl_rdf.behaviour.statespace.search import MAX_TOKENS

__all__ = ["MAX_TOKENS", "PersistentSets", "Preserve", "StateSpace"]
