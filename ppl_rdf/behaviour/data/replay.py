"""The game on which a log is replayed, with what its conditions allow."""

from collections.abc import Collection

from ppl_rdf.behaviour.data.procedure import Premises, ProcedureData
from ppl_rdf.behaviour.data.tracked_game import TrackedGame
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import Environment, Narrowed
from ppl_rdf.behaviour.unfolding import OriginKind, Unfolded
from ppl_rdf.model.steps import Step


def replay_game(unfolded: Unfolded, environment: Environment, fixed: Collection[str]) -> Game:
    """The game of an unfolded procedure. A case that stops at a gap is no run of it.

    Unfolding does not keep a callee's variables apart from its caller's, so where there is one,
    each split is taken by itself.
    """
    procedure = unfolded.procedure
    callees = [o.procedure for o in unfolded.origins.values() if o.part is OriginKind.CALLEE]
    if any((c.kind, c.executable) != (procedure.kind, procedure.executable) for c in callees):
        return Game([procedure], (), environment)
    data = ProcedureData(procedure, Premises(environment.decide, fixed=fixed), {}, {})

    def narrowed(step: Step) -> Narrowed | None:
        split = data.splits.get(step.id)
        return Narrowed(split.ways, None) if split else None

    informed = environment._replace(narrowed=narrowed)
    if callees or not data.needs_tracking:
        return Game([procedure], (), informed)
    return TrackedGame([(data, {})], (), informed)
