"""What every conversion writes of a procedure's behaviour."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.call_summaries import CallSummaries, Context
from ppl_rdf.behaviour.engines import Engine, Need
from ppl_rdf.behaviour.game.moves import Endings
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef


class Summary(NamedTuple):
    """A procedure's verdict, with the tasks that must occur and the steps that cannot.

    If it is not `exact`, steps may be missing from both lists, or the rules approximate.
    """

    verdict: Verdict  # with the pools that it exchanges messages with
    mandatory: tuple[str, ...]  # the ids of its own tasks that occur in every successful run
    dead: tuple[str, ...]  # the ids of its steps that occur in no run
    exact: bool
    endings: Endings  # all that summarising a caller needs


def summarise(
    calls: CallSummaries, procedures: Iterable[Procedure]
) -> Mapping[ProcedureRef, Summary]:
    """A summary of each of some procedures."""
    wanted = dict.fromkeys(procedure.ref for procedure in procedures)
    found = {
        context.ref: _summary(engine, calls.endings(context))
        for context, engine in calls.engines(map(Context, wanted), Need.VERDICT)
    }
    for game in calls.joint_games(wanted):
        from ppl_rdf.behaviour.engines.search import quick_verdict

        together, certain = quick_verdict(game, calls.budget)
        for pool in (pool for pool in game.procedures if pool.ref in found):
            alone = found[pool.ref]
            found[pool.ref] = alone._replace(verdict=together, exact=alone.exact and certain)
    return {ref: found[ref] for ref in wanted}


def _summary(engine: Engine, endings: Endings) -> Summary:
    (procedure,) = engine.procedures
    tasks = procedure.chart.tasks
    bits = {id(task): 1 << position for position, task in enumerate(tasks)}
    mandatory, exact = engine.unavoidable(lambda begun, _: bits.get(id(begun), 0))
    return Summary(
        engine.verdict,
        tuple(tasks[position].id for position in members(mandatory)),
        tuple(step.id for step in engine.dead_steps(procedure)),
        exact and not engine.approximations,
        endings,
    )
