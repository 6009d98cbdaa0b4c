"""On random charts with threads, counts and compensation, every way of playing them agrees.

Set PPL_SEEDS to a number to try more charts.
"""

import os
import random
from dataclasses import replace

import pytest

from ppl_rdf.behaviour import Analysis
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.game import Ending, fire
from ppl_rdf.behaviour.relations.from_regions import StructuralRelations
from ppl_rdf.behaviour.relations.from_state_space import StateSpaceRelations
from ppl_rdf.behaviour.soundness.faults import verdict
from ppl_rdf.behaviour.statespace import PersistentSets, Preserve, StateSpace
from ppl_rdf.model.steps import (
    Annotation,
    Handler,
    Repeat,
    Repetition,
    Scope,
    Send,
    Start,
    Task,
    Trigger,
    TriggerKind,
)
from ppl_rdf.runs.replay.variants import Replayer
from tests.behaviour.generators import catalog_of, sketch
from tests.behaviour.structured.test_traversal import of_others, shortcut

SEEDS = int(os.environ.get("PPL_SEEDS", "60"))
_UNDO = (Trigger(TriggerKind.COMPENSATION),)


def varied(chance, step):
    if isinstance(step, Handler | Start) and step.triggers[:1] == (
        Trigger(TriggerKind.TIMER, "PT1H"),
    ):
        timer = Trigger(TriggerKind.TIMER, chance.choice(["PT1H", "R2/PT1H", "R/PT1H"]))
        return replace(step, triggers=(timer,), interrupting=chance.random() < 0.2)
    if isinstance(step, Scope) and not step.triggered and chance.random() < 0.6:
        notes = [Annotation("loopCardinality", chance.choice("0123n"))]
        notes += [Annotation("loopCompletion", "enough")] * (chance.random() < 0.2)
        repeat = Repeat(chance.choice([Repetition.EACH, *[Repetition.EACH_AT_ONCE] * 2]))
        return replace(step, repeat=repeat, annotations=tuple(notes))
    if isinstance(step, Send) and chance.random() < 0.5:
        return replace(step, triggers=_UNDO)
    return step


def chart(seed):
    chance = random.Random(seed)
    drawn = sketch(chance, chance.randint(2, 4), 0.6, chance.choice([0, 0, 1]))
    drawn.steps = [varied(chance, step) for step in drawn.steps]
    for task in [step for step in drawn.steps if isinstance(step, Task) and chance.random() < 0.3]:
        handler = drawn.add(Handler, task.scope, host=task.id, triggers=_UNDO)
        drawn.link(handler, drawn.add(Task, task.scope, compensates=True))
    catalog = catalog_of(drawn.procedure("p"))
    return CallSummaries(catalog), Context(*catalog.procedures)


def shortcut_equals_search(calls, context):
    walk = shortcut(calls, context)
    if not walk or not (searched := StateSpaceRelations(calls.game(context), 600)).complete:
        return False
    walked = StructuralRelations(walk)
    assert verdict(searched.space) == "sound" and walked.occurrence == searched.occurrence
    if not walk.tree.escapes_join:
        for name in ("preceding", "following", "required"):
            assert getattr(walked, name) == getattr(searched, name), name
        assert of_others(walked.concurrent) == of_others(searched.concurrent)
    return True


def reduction_loses_nothing(calls, context):
    game = calls.game(context)
    if not (full := StateSpace(game, None, 600)).complete:
        return False
    reduced = StateSpace(game, PersistentSets(game, Preserve.OCCURRENCE))
    assert verdict(reduced) == verdict(full)
    assert set(reduced.ends.values()) == set(full.ends.values())
    occurring = ({move.step.id for move in each.fired if move.occurs} for each in (reduced, full))
    assert next(occurring) == next(occurring)
    return True


def runs_fit_in_replay(calls, context):
    game, chance = calls.game(context), random.Random(0)
    replayer = Replayer(Analysis(calls.catalog), game.procedures[0], 20_000)
    fitted = False
    for _ in range(0 if game.marks else 3):
        state, events = game.start, []
        for _ in range(40):
            if moves := game.enabled(state):
                state = fire(state, move := chance.choice(moves))
                events += [move.step.id] if move.occurs and isinstance(move.step, Task) else []
        if not game.enabled(state) and game.ending(state) is not Ending.STUCK:
            variant = replayer.replay(events)
            assert not variant.departure, events
            fitted = fitted or variant.fits
    return fitted


@pytest.mark.parametrize(
    "agrees", [shortcut_equals_search, reduction_loses_nothing, runs_fit_in_replay]
)
def test_ways_of_playing_agree(agrees):
    compared = 0
    for seed in range(SEEDS):
        try:
            compared += agrees(*chart(seed))
        except AssertionError as difference:
            difference.add_note(f"seed {seed}")
            raise
    assert compared > SEEDS / 5
