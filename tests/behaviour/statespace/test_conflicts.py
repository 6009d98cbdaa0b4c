"""The conflict relation against the definition of independence, in every state of random games."""

from itertools import permutations

import pytest

from ppl_rdf.behaviour import Analysis
from ppl_rdf.behaviour.game import fire
from ppl_rdf.behaviour.statespace import StateSpace
from ppl_rdf.behaviour.statespace.conflicts import Conflict, Footprint
from tests.behaviour.drawn import bpmn, process
from tests.behaviour.generators import random_chart, random_collaboration


def commute(game, state, one, other):
    after_one, after_other = fire(state, one), fire(state, other)
    return (
        other in game.enabled(after_one)
        and one in game.enabled(after_other)
        and fire(after_one, other) == fire(after_other, one)
    )


@pytest.fixture(scope="module")
def dependent(tmp_path_factory):
    """The kinds of conflict of each pair of enabled moves whose order matters."""
    found = set()
    signal = '<signalEventDefinition signalRef="s"/>'
    events = (
        f'<intermediateCatchEvent id="hear">{signal}</intermediateCatchEvent>'
        f'<intermediateThrowEvent id="tell">{signal}</intermediateThrowEvent>'
    )
    race = bpmn(tmp_path_factory.mktemp("race"), process("start tell; start a hear", events))
    drawn = (random_chart(seed) if seed % 3 else random_collaboration(seed) for seed in range(300))
    for catalog in (race.catalog, *drawn):
        game = Analysis(catalog).of(*catalog.procedures).game
        for state in StateSpace(game, budget=60).states:
            for one, other in permutations(game.enabled(state), 2):
                if not commute(game, state, one, other):
                    found.add(frozenset(Footprint(one).conflicts(other)))
    return found


def test_moves_whose_order_matters_conflict(dependent):
    assert dependent and frozenset() not in dependent


@pytest.mark.parametrize("kind", ["COMPETES", "BLOCKS", "WATCHES", "CANCELS", "IS_CANCELLED"])
def test_leaving_out_a_kind_would_be_noticed(dependent, kind):
    """Not so for the other two: between moves that are both enabled here, they never come alone."""
    assert {Conflict[kind]} in dependent
