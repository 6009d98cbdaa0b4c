"""The token game of a procedure, or of several pools that exchange messages.

    game = Game([procedure])
    state = game.start
    while moves := game.enabled(state):
        state = fire(state, choose(moves))
    game.ending(state)

A call is one task here. `Setting.endings` says how it can end, and `Calls` works that out.

`board` numbers the places, `stepping` makes each step's moves, and `throwing` adds what they
deliver to the steps that `mail` names. `reach` tells with no search which moves might be made.
"""

from ppl_rdf.behaviour.game.messages import collaborations
from ppl_rdf.behaviour.game.overapproximation import possibly_enabled
from ppl_rdf.behaviour.game.token_game import Ending, Game, allows, fire

__all__ = ["Ending", "Game", "allows", "collaborations", "fire", "possibly_enabled"]
