"""Searching the states of a game.

`states` is the search, `reduction` keeps parallel branches from multiplying it, and `marks` reads
off it what some or all runs have.
"""

from ppl_rdf.behaviour.statespace.exploration import MAX_TOKENS, StateSpace
from ppl_rdf.behaviour.statespace.partial_order import PersistentSets, Preserve

__all__ = ["MAX_TOKENS", "PersistentSets", "Preserve", "StateSpace"]
