"""Searching the states of a game.

`states` is the search, `reduction` keeps parallel branches from multiplying it, and `marks` reads
off it what some or all runs have.
"""

from ppl_rdf.behaviour.space.reduction import Reducer
from ppl_rdf.behaviour.space.states import MAX_TOKENS, Space

__all__ = ["MAX_TOKENS", "Reducer", "Space"]
