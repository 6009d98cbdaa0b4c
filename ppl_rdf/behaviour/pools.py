"""One pool's runs, less those that wait for a message which the other pools never send."""

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.engines import Engine, Need
from ppl_rdf.behaviour.game import Game, collaborations, possibly_enabled
from ppl_rdf.behaviour.game.step_kinds import occurring_steps


def pool_engine(calls: CallSummaries, context: Context, need: Need) -> Engine:
    """The engine for a procedure, in which just those steps are dead that `check` finds dead."""
    game = narrowed_game(calls, context)
    return calls.search(game, need) if game else calls.engine(context, need)


def narrowed_game(calls: CallSummaries, context: Context) -> Game | None:
    """A pool's game without the steps that its partners never let it reach, if there are any."""
    if not (dead := _unreached(calls, context)):
        return None
    game = calls.game(context)
    if not any(move.step.id in dead for move in possibly_enabled(game)):
        return None
    return game.only(
        lambda move: dead.isdisjoint(s.id for s in (move.step, *occurring_steps(move)))
    )


def note_dead_steps(calls: CallSummaries, engine: Engine, like: Context) -> None:
    """Remembers the dead steps of pools that were searched together, in contexts like this one."""
    for pool in engine.procedures:
        dead = frozenset(step.id for step in engine.dead_steps(pool))
        calls.unreached[like._replace(ref=pool.ref)] = dead


def _unreached(calls: CallSummaries, context: Context) -> frozenset[str]:
    source = calls.catalog.by_path[context.ref.source]
    if source.messages and context not in calls.unreached:
        groups = ([pool.ref for pool in group] for group in collaborations(source))
        refs = next(group for group in groups if context.ref in group)
        if len(refs) > 1:
            game = calls.game(*(context._replace(ref=ref) for ref in refs))
            note_dead_steps(calls, calls.search(game, Need.VERDICT), context)
    return calls.unreached.get(context, frozenset())
