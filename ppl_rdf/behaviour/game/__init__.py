"""The token game of a procedure, or of several pools that exchange messages.

    game = Game([procedure])
    state = game.start
    while moves := game.enabled(state):
        state = fire(state, choose(moves))
    game.ending(state)

A call is one task here. `Environment.endings` says how it can end, and `CallSummaries` works that
out.

    token_game          `Game`, when a move is enabled (so when a join fires), and what it changes
    moves               places, states, moves and endings, as values
    places              the numbering of a chart's places
    transitions         each step's moves
    splits              which arcs a token can take
    repeats             how many rounds a step has, and how often a handler fires
    threads             a copy of the places and moves for each thread that can overlap another
    compensation        what a throw compensates, and in which order; `undoing` has its moves
    catching            which handlers can catch what compensation throws
    step_kinds          the part that a step plays in its chart
    triggers, events    what a step throws and catches, and what its moves deliver
    messages            which steps send to which, and which pools belong together
    overapproximation   which moves might be made, with no search

The shortcut for nested charts does not play the game, so a new rule must be taught to it too
(`structured/region_tree.py`), or its charts left to the search (`engines/structural.py`). A move
that looks at places in a new way must be known to `overapproximation`, and in `statespace/` to
`conflicts`, `partial_order` and `replay`.
"""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.behaviour.game.messages import collaborations
    from ppl_rdf.behaviour.game.moves import Environment, Move, State
    from ppl_rdf.behaviour.game.overapproximation import possibly_enabled
    from ppl_rdf.behaviour.game.token_game import Ending, Game, allows, fire, permits
else:  # a properly nested chart needs some of these modules, but no game
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = [
    "Ending",
    "Environment",
    "Game",
    "Move",
    "State",
    "allows",
    "collaborations",
    "fire",
    "permits",
    "possibly_enabled",
]
