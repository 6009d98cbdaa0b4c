"""The agenda keeps up with the token game, at a cost that does not grow with the other tokens."""

import cProfile
import pstats
import random

import pytest

from ppl_rdf.behaviour.game import fire
from ppl_rdf.runs.engine.agenda import Agenda
from ppl_rdf.runs.engine.programs import Program
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.scenario import ExternalInput, Scenario
from ppl_rdf.runs.trace import Status
from tests.behaviour.drawn import spark
from tests.behaviour.generators import nested_chart, random_chart


@pytest.mark.parametrize("make", [random_chart, nested_chart])
def test_it_offers_just_the_moves_that_the_game_enables(make):
    for seed in range(40):
        chance = random.Random(seed)
        program = Program(next(iter(make(seed).procedures.values())), ())
        state = program.game.start
        agenda = Agenda(program, state)
        for _ in range(40):
            enabled = [move for move in program.game.enabled(state) if move in program.ranks]
            assert tuple(sorted(agenda.tokens)) == state, seed
            assert {move for moves in agenda.offers() for move in moves} == set(enabled), seed
            if not enabled:
                break
            move = chance.choice(program.game.enabled(state))
            state = fire(state, move)
            agenda.fire(move, yields=chance.random() < 0.3)


@pytest.mark.parametrize(
    "branch",
    [
        "[do: (a) do: (b)]",
        "[do: (a) wait: (Go) [do: (b)]]",
        "[do: (slow) do: (b)]",
        "[set: $x{n} {n} do: (b $x{n})]",
    ],
)
def test_the_work_of_a_split_is_in_proportion_to_its_width(tmp_path, branch):
    def calls(width):
        body = f"[parallel: {' '.join(branch.format(n=n) for n in range(width))}]"
        catalog = spark(tmp_path, ("main", body), ("slow", "[wait: (Go) []]")).catalog
        scenario = Scenario(goals=["(main)"], later=[ExternalInput(facts=["(Go)"])])
        profile = cProfile.Profile()
        assert profile.runcall(play, catalog, scenario).status is Status.SUCCEEDED
        return pstats.Stats(profile).total_calls

    assert calls(160) < 4.5 * calls(40)
