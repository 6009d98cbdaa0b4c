"""`Selection`: the occurrences that a question is about."""

from collections.abc import Collection
from typing import NamedTuple

from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.game.step_kinds import occurring_steps
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.steps import ProcedureRef


class Selection(NamedTuple):
    """Any occurrence of some steps of a procedure, by id. With `ways`, a branch of a choice."""

    procedure: ProcedureRef
    steps: tuple[str, ...]
    ways: Collection[frozenset[Arc]] = ()  # it counts only when it takes one of these sets of arcs

    def has(self, move: Move) -> bool:
        """Whether a move is such an occurrence."""
        if move.step.id not in self.steps and all(a.source not in self.steps for a in move.arcs):
            return False
        if move.procedure.ref != self.procedure:
            return False
        if not self.ways:
            return any(step.id in self.steps for step in occurring_steps(move))
        return frozenset(arc for arc in move.arcs if arc.source in self.steps) in self.ways
