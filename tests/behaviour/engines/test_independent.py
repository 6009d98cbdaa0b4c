"""The relations of tokens that never meet at a join equal those of a search."""

import random

from ppl_rdf.behaviour.engines.independent import IndependentRelations, has_independent_tokens
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.relations import Relation
from ppl_rdf.behaviour.relations.from_state_space import StateSpaceRelations
from ppl_rdf.model.steps import Gateway, Task
from tests.behaviour.drawn import bpmn, process
from tests.behaviour.generators import Sketch

_SETS = ("succeeds", "live", "preceding", "following", "required", "occurrence")


def tangle(seed):
    """Tasks, which fork, and choices, with arcs that mostly lead forward."""
    chance = random.Random(seed)
    drawn = Sketch(chance)
    steps = [drawn.add(chance.choice([Task, Task, Gateway]), "") for _ in range(6)]
    for _ in range(chance.randint(3, 7)):
        drawn.link(*sorted(chance.sample(steps, 2), key=steps.index, reverse=chance.random() < 0.1))
    return Game([drawn.procedure("p")])


def test_equals_a_search():
    compared = 0
    for game in map(tangle, range(300)):
        searched = StateSpaceRelations(game, 2000)
        if has_independent_tokens(game) and searched.complete:
            found = IndependentRelations(game)
            assert [getattr(found, name) for name in _SETS] == [getattr(searched, n) for n in _SETS]
            others = [tasks & ~(1 << n) for n, tasks in enumerate(searched.concurrent)]
            assert found.concurrent == others
            compared += 1
    assert compared > 150


def test_many_branches_that_merge_with_no_join_have_exact_relations(tmp_path):
    paths = "; ".join(["start and", *(f"and a{n} xor" for n in range(12)), "xor z end"])
    found = bpmn(tmp_path, process(paths)).analysis.relations()["p"]
    assert found.exact and found.occurs("z") == "always" and found.repeats("z")
    assert found.holds("z", Relation.MAY_PRECEDE, "a3") and found.repeats("a3") is False
