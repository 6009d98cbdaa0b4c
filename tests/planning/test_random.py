"""Random small problems, against brute force."""

from itertools import islice

import pytest

from ppl_rdf.languages import hddl
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.planning import Planner, PlanVerdict, search
from ppl_rdf.planning.export import csp
from tests.external import module
from tests.planning.oracle import World
from tests.planning.orders import linearisations, precedence
from tests.planning.pat import Model
from tests.planning.problems import LEVELS, instance, random_problem, sources

SEEDS = range(25)


def check_cost(seed, level):
    texts = random_problem(seed, level)
    world, problem = World(*texts), instance(*texts)
    plan, optimum = Planner().solve(problem), world.optimum()
    assert plan.cost == optimum
    if optimum is None:
        assert plan.verdict is PlanVerdict.IMPOSSIBLE
        return plan
    assert plan.optimal
    assert world.cost(plan.steps) == optimum
    assert Planner().solve(problem, bound=plan.cost).cost == optimum
    tighter = plan.cost + (1 if problem.maximises else -1)
    assert Planner().solve(problem, bound=tighter).verdict is PlanVerdict.IMPOSSIBLE
    return plan


def check_order(seed, level):
    """Returns how many sequences the plan's procedure allows."""
    texts = random_problem(seed, level)
    plan, world = Planner().solve(instance(*texts)), World(*texts)
    if plan.verdict is not PlanVerdict.SOLVED:
        return 0
    chart = plan.to_source().procedures[0].chart
    steps = {
        task.id: f"({' '.join([task.label, *(each.value.name for each in task.arguments)])})"
        for task in chart.tasks
    }
    assert sorted(steps.values()) == sorted(plan.steps)

    def costs(pairs):
        orders = islice(linearisations(list(steps), pairs), 3000)
        return (world.cost([steps[each] for each in order]) for order in orders)

    pairs = precedence(chart)
    allowed = list(costs(pairs))
    assert set(allowed) == {plan.cost}
    for first, second in pairs:
        if len(steps) < 7 and not any({(first, x), (x, second)} <= pairs for x in steps):
            assert any(cost != plan.cost for cost in costs(pairs - {(first, second)}))
    return len(allowed)


def check_csp(seed, level):
    texts = random_problem(seed, level)
    read = sources(*texts)
    output = csp.write(Catalog(tuple(map(hddl.linker(read), read))))
    assert Model(output.files["problem.csp"]).optimum() == Planner().solve(instance(*texts)).cost


def check_downward(seed, level):
    """Returns whether Fast Downward could take the problem."""
    texts = random_problem(seed, level)
    problem = instance(*texts)
    try:
        plan = Planner().solve(problem, engine="fast-downward")
    except InputError as refusal:
        assert "Fast Downward does not support" in str(refusal)
        return False
    assert plan.cost == Planner().solve(problem).cost
    assert plan.cost is None or World(*texts).cost(plan.steps) == plan.cost
    return True


@pytest.mark.parametrize("level", LEVELS)
def test_the_cost_is_that_of_brute_force(level, monkeypatch):
    monkeypatch.setattr(search, "_BLIND_STATES", 1)  # so that estimates are tested too
    plans = [check_cost(seed, level) for seed in SEEDS]
    assert {plan.verdict for plan in plans} == {PlanVerdict.SOLVED, PlanVerdict.IMPOSSIBLE}
    assert max(len(plan.steps) for plan in plans) >= 3


@pytest.mark.parametrize("level", LEVELS)
def test_every_allowed_order_is_a_plan_and_every_ordering_is_needed(level):
    assert max(check_order(seed, level) for seed in SEEDS) > 1


@pytest.mark.parametrize("level", LEVELS)
def test_the_csp_model_has_the_same_optimum(level):
    for seed in SEEDS:
        check_csp(seed, level)


@pytest.mark.parametrize("level", ["strips", "adl"])
def test_fast_downward_finds_the_same_optimum(level):
    module("up_fast_downward.downward")
    assert sum(check_downward(seed, level) for seed in SEEDS) > 10
