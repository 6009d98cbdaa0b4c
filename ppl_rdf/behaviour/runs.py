"""`Runs`: what may and must happen in one procedure, or in some pools together."""

from collections.abc import Sequence
from functools import cached_property

from ppl_rdf.behaviour.call_summaries import CallSummaries, Context
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.relations import Relations


class Runs:
    """The runs of a procedure, or of pools that exchange messages. Get one from `Analysis.of`."""

    def __init__(self, calls: CallSummaries, contexts: Sequence[Context]) -> None:
        self._calls = calls
        self._contexts = contexts
        self.procedures = tuple(calls.catalog.procedures[each.ref] for each in contexts)

    @cached_property
    def game(self) -> Game:
        """The token game whose plays are these runs."""
        return self._calls.game(*self._contexts)

    @cached_property
    def relations(self) -> Relations:
        """The relations between all the tasks of the first procedure, taken alone."""
        return Relations(self._calls, self._contexts[0])
