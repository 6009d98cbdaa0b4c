"""What every conversion writes of a procedure's behaviour."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.engines import Engine, Need
from ppl_rdf.behaviour.game.moves import PRIMITIVE, Endings
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef


class Summary(NamedTuple):
    """A procedure's verdict, with the tasks that must occur and the steps that cannot.

    If it is not `exact`, steps may be missing from both lists. Those that are there are proved.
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
    found = _whatever_the_values(calls, wanted)
    found |= _alone(calls, (ref for ref in wanted if ref not in found))
    for game in calls.joint_games(wanted):
        found.update(list(_together(calls, calls.search(game, Need.VERDICT), found)))
    for ref in (ref for ref in wanted if calls.catalog.by_path[ref.source].outdated):
        found[ref] = found[ref]._replace(exact=False)
    return {ref: found[ref] for ref in wanted}


def _alone(calls: CallSummaries, refs: Iterable[ProcedureRef]) -> dict[ProcedureRef, Summary]:
    return {
        context.ref: _summary(engine, calls.endings(context))
        for context, engine in calls.engines(map(Context, refs), Need.VERDICT)
    }


def _whatever_the_values(
    calls: CallSummaries, wanted: Collection[ProcedureRef]
) -> dict[ProcedureRef, Summary]:
    """The summaries of whole sources, where it is shown that preconditions change none of them."""
    found: dict[ProcedureRef, Summary] = {}
    blind = None
    for path in () if calls.fixed else dict.fromkeys(ref.source for ref in wanted):
        source = calls.catalog.by_path[path]
        refs = [own.ref for own in source.procedures]
        if any(own.precondition for own in source.procedures) and all(r in wanted for r in refs):
            from ppl_rdf.behaviour.data.indifference import sure_calls

            blind = blind or calls.without_data()
            if sure := sure_calls(blind, source):
                summaries = _alone(blind, refs)
                found |= summaries if all(blind.endings(n) == PRIMITIVE for n in sure) else {}
    return found


def _together(
    calls: CallSummaries, joint: Engine, alone: Mapping[ProcedureRef, Summary]
) -> Iterator[tuple[ProcedureRef, Summary]]:
    """The summaries of pools that exchange messages, given those of each by itself."""
    from ppl_rdf.behaviour.pools import narrowed_game, note_dead_steps

    note_dead_steps(calls, joint, Context(joint.procedures[0].ref))
    verdict, certain = joint.verdict, not (joint.limits or joint.approximations)
    for pool in (pool for pool in joint.procedures if pool.ref in alone):
        own, context = alone[pool.ref], Context(pool.ref)
        unreached = calls.unreached[context]
        if not unreached.issubset(own.dead) and (game := narrowed_game(calls, context)):
            own = _summary(calls.search(game, Need.VERDICT), own.endings)
        dead = tuple(step.id for step in pool.chart.steps if step.id in unreached)
        yield pool.ref, own._replace(verdict=verdict, dead=dead, exact=own.exact and certain)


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
