"""What every conversion writes of a procedure's behaviour.

Most charts are settled by a walk, so the search is imported only when one is not.
"""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.call_summaries import CallSummaries, Context
from ppl_rdf.behaviour.game.moves import Endings
from ppl_rdf.behaviour.structured.traversal import StructuralAnalysis, node_marks
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import ProcedureRef

if TYPE_CHECKING:
    from ppl_rdf.behaviour.game import Game
    from ppl_rdf.behaviour.statespace import StateSpace


class Summary(NamedTuple):
    """If it is not `exact`, steps may be missing from both lists, or the rules approximate."""

    verdict: Verdict  # with the pools that it exchanges messages with
    mandatory: tuple[str, ...]  # the ids of its own tasks that occur in every successful run
    dead: tuple[str, ...]  # the ids of its steps that occur in no run
    exact: bool
    endings: Endings  # all that summarising a caller needs


def summarise(
    catalog: Catalog,
    sources: Iterable[Source] | None = None,
    known: Mapping[ProcedureRef, Endings] | None = None,
) -> Mapping[ProcedureRef, Summary]:
    """A summary of each procedure in the catalog, or in some of its sources.

    The charts of the procedures in `known` are not looked at. So to work on one source at a
    time, give a catalog in which the others are outlines, and the endings of what it calls.
    """
    chosen = catalog.sources if sources is None else tuple(sources)
    wanted = dict.fromkeys(procedure.ref for source in chosen for procedure in source.procedures)
    calls = CallSummaries(
        catalog, known={r: e for r, e in (known or {}).items() if r not in wanted}
    )
    found = {
        context.ref: _summary(catalog.procedures[context.ref], search, calls.endings(context))
        for context, search in calls.examine(map(Context, wanted), verdicts_only=True)
    }
    for game in calls.joint_games(wanted):
        together, certain = _joint_verdict(calls, game)
        for pool in game.procedures:
            alone = found[pool.ref]
            found[pool.ref] = alone._replace(verdict=together, exact=alone.exact and certain)
    return {ref: found[ref] for ref in wanted}


def _joint_verdict(calls: CallSummaries, game: "Game") -> tuple[Verdict, bool]:
    """The verdict on some pools, and whether it is certain."""
    from ppl_rdf.behaviour.soundness.faults import first_run_fails, verdict

    if first_run_fails(game):
        return Verdict.UNSOUND, True
    space = calls.search(game, verdict_only=True)
    found = verdict(space)
    return found, space.complete or found is Verdict.UNSOUND


def _summary(
    procedure: Procedure, space: "StateSpace | StructuralAnalysis", endings: Endings
) -> Summary:
    tasks = procedure.chart.tasks
    if isinstance(space, StructuralAnalysis):
        always = (tasks[position].id for position in members(space.unavoidable(node_marks(tasks))))
        dead = tuple(step.id for step in space.dead)
        return Summary(Verdict.SOUND, tuple(always), dead, True, endings)
    from ppl_rdf.behaviour.soundness.faults import dead_steps, verdict
    from ppl_rdf.behaviour.statespace.dataflow import task_marks, unavoidable

    mandatory, exact = unavoidable(space, task_marks(tasks))
    return Summary(
        verdict(space),
        tuple(tasks[position].id for position in members(mandatory)),
        tuple(step.id for step in dead_steps(space, procedure)),
        exact and not space.game.approximations,
        endings,
    )
