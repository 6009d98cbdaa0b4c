"""The corners of PDDL, and what is refused."""

import re

import pytest

from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.planning import Planner, PlanVerdict, instantiation
from tests.planning.problems import example, instance


def solve(actions, goal, start="", more="", **options):
    domain = f"""(define (domain d) (:types cat dog fish) (:predicates (p) (q) (fed ?x))
        (:functions (x) (y) (total-cost))\n{actions})"""
    problem = f"""(define (problem p) (:domain d) (:objects tom - cat rex - dog nemo - fish)
        (:init {start}) (:goal {goal}) {more})"""
    return Planner().solve(instance(domain, problem), **options)


def test_effects_are_simultaneous():
    swap = "(:action swap :effect (and (assign (x) (y)) (assign (y) (x))))"
    assert solve(swap, "(and (= (x) 2) (= (y) 1))", "(= (x) 1) (= (y) 2)").steps == ["(swap)"]


def test_decimals_are_exact():
    action = "(:action add :precondition (< x 1) :effect (increase x 0.1))"
    assert solve(action, "(= (x) 0.3)", "(= x 0)", "(:metric minimize (/ (x) 2))").cost == 0.15


def test_a_fractional_cost_beyond_any_float():
    action = f"(:action up :effect (scale-up (x) {10**200 + 1}))"
    goal, metric = f"(> (x) {10**300})", "(:metric minimize (x))"
    assert solve(action, goal, "(= (x) 0.5)", metric).cost == (10**200 + 1) ** 2 // 2


@pytest.mark.parametrize(
    "effect",
    [
        "(scale-up (x) 10)",
        "(assign (x) (* (x) (x)))",
        "(scale-down (x) 3)",
        "(and (increase (x) 1) (increase (total-cost) (/ 1 (x))))",
    ],
)
def test_numbers_that_grow_without_end_stop_the_search_and_prove_nothing(effect):
    start, metric = "(= (x) 2) (= (total-cost) 0)", "(:metric minimize (total-cost))"
    plan = solve(f"(:action grow :effect {effect})", "(= (x) -1)", start, metric)
    assert plan.verdict is PlanVerdict.UNKNOWN
    assert "numbers grew" in plan.summary


@pytest.mark.parametrize(("price", "optimal"), [(1, True), (50, False)])
def test_a_plan_is_optimal_only_if_no_cheaper_state_overflowed(price, optimal):
    actions = f"""(:action grow :effect (and (assign (x) (* (x) (x))) (increase (total-cost) 1)))
        (:action end :precondition (> (x) 1) :effect (and (p) (increase (total-cost) {price})))"""
    start, metric = "(= (x) 2) (= (total-cost) 0)", "(:metric minimize (total-cost))"
    plan = solve(actions, "(p)", start, metric)
    assert (plan.cost, plan.optimal) == (price, optimal)


def test_scaling():
    actions = """(:action up :precondition (< (x) 99) :effect (scale-up (x) 3))
        (:action down :precondition (> (x) 1) :effect (scale-down (x) 2))"""
    assert sorted(solve(actions, "(= (x) 4.5)", "(= (x) 1)").steps) == ["(down)", "(up)", "(up)"]


def test_either_takes_the_objects_of_both_types():
    feed = "(:action feed :parameters (?a - (either cat dog)) :effect (fed ?a))"
    assert solve(feed, "(forall (?a - (either dog cat)) (fed ?a))").cost == 2
    assert solve(feed, "(fed nemo)").verdict is PlanVerdict.IMPOSSIBLE


def test_a_refund_after_a_dear_step_is_found():
    actions = """(:action cheap :effect (and (q) (increase (total-cost) 1)))
        (:action dear :effect (and (p) (increase (total-cost) 5)))
        (:action refund :precondition (and (p) (not (fed tom)))
            :effect (and (fed tom) (q) (decrease (total-cost) 7)))"""
    actions = actions.replace("(:action cheap", "(:constants tom - cat) (:action cheap")
    plan = solve(actions, "(q)", more="(:metric minimize (total-cost))")
    assert (plan.steps, plan.cost, plan.optimal) == (["(dear)", "(refund)"], -2, True)


def test_a_metric_with_no_best_value_is_not_called_optimal():
    action = "(:action earn :effect (increase (x) 1))"
    plan = solve(action, "(and)", "(= (x) 0)", "(:metric maximize (x))", budget=50)
    assert (plan.verdict, plan.optimal) == (PlanVerdict.SOLVED, False)
    assert plan.cost == len(plan.steps) > 0


def test_a_metric_may_be_any_expression():
    action = "(:action add :precondition (< (x) 9) :effect (increase (x) 1))"
    metric = "(:metric minimize (+ (total-time) (* (- (x) 5) (- (x) 5) 2)))"
    assert solve(action, "(and)", "(= (x) 0)", metric).cost == 5


@pytest.mark.parametrize(("minutes", "verdict"), [(60, "solved"), (59, "impossible")])
def test_a_limit_in_the_goal_makes_the_search_finite(minutes, verdict):
    domain, problem = (file.read_text() for file in example("bridge-seed-4"))
    problem = problem.replace("(:metric minimize (time-cost))", "")
    problem = problem.replace("(:goal (and", f"(:goal (and (<= (time-cost) {minutes})")
    assert Planner().solve(instance(domain, problem)).verdict == verdict


def test_grounding_has_a_limit(monkeypatch):
    monkeypatch.setattr(instantiation, "MAX_BINDINGS", 20)
    with pytest.raises(InputError, match="more than 20 bindings"):
        solve("(:action a :parameters (?a ?b ?c) :effect (fed ?a))", "(p)")


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"actions": "(:durative-action a :duration (= ?duration 1))"}, "durative actions"),
        ({"actions": "(:derived (p) (q))"}, "domain.pddl:3:1: error: planning does not support"),
        ({"actions": "(:functions (owner ?x) - cat)"}, "functions whose values are objects"),
        ({"actions": "(:action a :effect (oneof (p) (q)))"}, "non-deterministic effects"),
        ({"actions": "(:action a :effect (probabilistic 0.5 (p)))"}, "probabilistic effects"),
        ({"actions": "(:action a :observe (p))"}, ":observe in an action"),
        ({"goal": "(preference nice (p))"}, "does not support preferences"),
        ({"more": "(:metric minimize (is-violated nice))"}, "does not support preferences"),
        ({"more": "(:constraints (always (p)))"}, "trajectory constraints"),
        ({"more": "(:htn :subtasks ())"}, "task networks"),
        ({"start": "(at 5 (p))"}, "timed initial literals"),
        ({"actions": "(:action a :effect (fed ?who))"}, "in a: ?who is not a parameter"),
        ({"actions": "(:action a :effect (or (p) (q)))"}, "(or (p) (q)) cannot be an effect"),
        ({"actions": "(:action a) (:action A)"}, "another action has this name"),
        ({"actions": "(:action a :parameters (?x - caat))"}, "the type caat is not declared"),
        (
            {"goal": "(fed felix)"},
            "problem.pddl:2:18: error: in :goal: the object felix is not declared",
        ),
        ({"goal": "(fed)"}, "fed takes 1 argument, not 0"),
        ({"start": "(feed tom)"}, "the predicate feed is not declared"),
        ({"start": "(= (x) 1) (= (x) 2)"}, "(x) has two values"),
        ({"more": "(:metric minimize (x))"}, "the metric has no value"),
    ],
)
def test_what_cannot_be_planned_is_refused_by_name(parts, message):
    with pytest.raises(InputError, match=re.escape(message)):
        solve(**{"actions": "", "goal": "(p)"} | parts)


def test_costs_computed_from_numbers_that_are_never_negative_need_no_full_search():
    actions = """(:action load :effect (and (increase (x) 1) (increase (total-cost) (* 2 (x)))))"""
    plan = solve(actions, "(>= (x) 3)", "(= (x) 1)", "(:metric minimize (total-cost))", budget=50)
    assert (plan.cost, plan.optimal) == (6, True)
    plan = solve(actions, "(>= (x) -5)", "(= (x) -2)", "(:metric minimize (total-cost))", budget=50)
    assert (plan.cost, plan.optimal) == (-6, False)


def test_a_long_sum_needs_no_deep_recursion():
    action = f"(:action a :effect (and (increase (x) 1) {'(increase (total-cost) (x))' * 2000}))"
    goal = f"(> (+ {'(x)' * 2000}) 2000)"
    assert solve(action, goal, "(= (x) 1)", "(:metric minimize (total-cost))").cost == 2000


def test_free_steps_without_end_do_not_hide_a_plan():
    actions = """(:action first :effect (p)) (:action wait :effect (increase (x) 1))
        (:action second :precondition (and (p) (< (x) 1)) :effect (q))"""
    plan = solve(actions, "(q)", "(= (x) 0)", "(:metric minimize (total-cost))", budget=50)
    assert (plan.steps, plan.optimal) == (["(first)", "(second)"], True)


def test_a_goal_that_nothing_makes_true_is_impossible_among_endless_states():
    actions = """(:action wait :effect (increase (x) 1))
        (:action finish :precondition (and (p) (> (x) 1)) :effect (q))"""
    assert solve(actions, "(q)", "(= (x) 0)", budget=50).verdict is PlanVerdict.IMPOSSIBLE


def test_a_cost_that_can_fall_does_not_multiply_the_states():
    domain, problem = (file.read_text() for file in example("bridge-cost-7"))
    refund = """(:predicates (used)) (:action refund :precondition (not (used))
        :effect (and (used) (decrease (total-cost) 1))) (:action"""
    plan = Planner().solve(instance(domain.replace("(:action", refund, 1), problem), budget=3000)
    assert (plan.cost, plan.optimal) == (174, True)
