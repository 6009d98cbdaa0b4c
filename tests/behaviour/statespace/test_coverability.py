"""A search that stops once tokens pile up says what the longer one does."""

import os

from ppl_rdf.behaviour.engines import Need
from ppl_rdf.behaviour.engines.search import SearchEngine
from ppl_rdf.behaviour.game import Game
from tests.behaviour.drawn import bpmn, process
from tests.behaviour.generators import random_chart, random_collaboration

SEEDS = int(os.environ.get("PPL_SEEDS", "0")) or 250


def engines(catalog):
    (source,) = catalog.sources
    game = Game(source.procedures, source.messages)
    return [SearchEngine(game, 4000, need) for need in (Need.VERDICT, Need.FAULTS)]


def answers(engine):
    dead = [engine.dead_steps(pool) for pool in engine.procedures]
    endings = engine.endings if len(engine.procedures) == 1 else None
    return engine.verdict, engine.space.complete, dead, endings


def test_the_answers_are_the_same():
    stopped = 0
    for seed in range(SEEDS):
        for catalog in (random_chart(seed), random_collaboration(seed)):
            brief, long = engines(catalog)
            assert answers(brief) == answers(long), seed
            stopped += len(brief.space.states) < len(long.space.states)
    assert stopped


def test_a_loop_that_feeds_a_join(tmp_path):
    paths = "start and1 xor1 a and2 xor2 b and3 end; xor2 xor1; and2 and3; and1 c end2"
    brief, long = engines(bpmn(tmp_path, process(paths)).catalog)
    assert brief.space.unbounded and answers(brief) == answers(long)


def test_a_second_token_is_not_a_pile(tmp_path):
    paths = "start and1 a xor1 and2 end; and1 b xor1; and1 xor2 c xor2; xor2 and2"
    brief, _ = engines(bpmn(tmp_path, process(paths)).catalog)
    assert brief.space.complete and brief.space.crowded and not brief.space.unbounded
