"""The published optima, each plan checked by two independent validators."""

import pytest

from ppl_rdf.planning import Planner, PlanVerdict, invariants, plan
from tests.external import module, shared
from tests.planning.oracle import World
from tests.planning.problems import TALK_OPTIMA, example, instance

CORPUS_OPTIMA = {
    "blocks/problem1": 8,
    "depot/pfile1": 10,
    "depot/pfile2": 15,
    "depot/pfile3": 27,
    "gripper/prob01": 11,
    "gripper/prob03": 23,
    "hanoi/problem0": 7,
    "hanoi/problem1": 15,
    "movie/problem1": 7,
}


def files(name):
    if name in TALK_OPTIMA:
        return example(name)
    problem = shared(f"corpora/pddl/{name}.pddl")
    return problem.with_name("domain.pddl"), problem


@pytest.mark.parametrize(("name", "optimum"), (TALK_OPTIMA | CORPUS_OPTIMA).items())
def test_the_optimum_is_met_and_nothing_cheaper_exists(name, optimum):
    domain, problem = files(name)
    found = plan(domain, problem)
    assert (found.cost, found.optimal) == (optimum, True)
    assert World(domain.read_text(), problem.read_text()).cost(found.steps) == optimum
    assert plan(domain, problem, bound=optimum - 1).verdict is PlanVerdict.IMPOSSIBLE


@pytest.mark.parametrize("name", ["bridge-seed-9", "bridge-cost-9", "puzzle-hard1", "depot/pfile2"])
def test_unified_planning_accepts_the_plan(name):
    reader = module("unified_planning.io").PDDLReader()
    validator = module("unified_planning.engines.plan_validator").SequentialPlanValidator()
    found, problem = plan(*files(name)), reader.parse_problem(*map(str, files(name)))
    result = validator.validate(problem, reader.parse_plan_string(problem, str(found)))
    assert result.status.name == "VALID"
    assert all(value == found.cost for value in (result.metric_evaluations or {}).values())


def test_a_board_with_two_tiles_swapped_is_impossible(monkeypatch):
    domain, problem = (file.read_text() for file in example("puzzle-hard1"))
    swapped = problem.replace("(at t8 c0)", "(at t6 c0)").replace("(at t6 c2)", "(at t8 c2)")
    assert (
        Planner().solve(instance(domain, swapped), budget=20_000).verdict is PlanVerdict.IMPOSSIBLE
    )
    monkeypatch.setattr(invariants, "MAX_ATOMS", 0)
    found = Planner().solve(instance(domain, swapped))
    assert found.verdict is PlanVerdict.IMPOSSIBLE
    assert found.states >= 181_440  # half of 9!


def test_a_spent_budget_proves_nothing():
    found = plan(*example("puzzle-hard1"), budget=3000)
    assert (found.verdict, found.cost, found.optimal) == (PlanVerdict.UNKNOWN, None, False)
    assert "the budget ran out" in str(found)


@pytest.mark.parametrize("name", ["bridge-seed-9", "puzzle-rand2", "depot/pfile2"])
def test_fast_downward_meets_the_optimum(name):
    module("up_fast_downward.downward")
    optimum = (TALK_OPTIMA | CORPUS_OPTIMA)[name]
    assert plan(*files(name), engine="fast-downward", bound=optimum).cost == optimum
    below = plan(*files(name), engine="fast-downward", bound=optimum - 1)
    assert below.verdict is PlanVerdict.IMPOSSIBLE
