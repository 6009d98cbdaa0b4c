"""Proofs that there is no plan, against brute force and the rule for sliding boards."""

import random
from itertools import combinations

import pytest

from ppl_rdf.planning.grounding import Grounding
from ppl_rdf.planning.invariants import is_refuted
from tests.planning.oracle import World
from tests.planning.problems import board, instance, random_problem


def refuted(problem):
    task = Grounding(problem).task(problem)
    return task.plain and is_refuted(task)


@pytest.mark.parametrize(("rows", "columns"), [(2, 2), (2, 3), (3, 2), (3, 3)])
def test_just_the_odd_boards_are_refuted(rows, columns):
    for seed in range(8):
        tiles = random.Random(seed).sample(range(rows * columns), rows * columns)
        swaps = sum(first > second for first, second in combinations(tiles, 2))
        distance = sum(divmod(tiles.index(0), columns))
        assert refuted(board(rows, columns, tiles)) == bool((swaps + distance) % 2), tiles


def switches(seed):
    """Actions that each flip some switches that they have tested, and a goal for all switches."""
    chance = random.Random(seed)

    def literals(values):
        return " ".join(f"(on{n})" if on else f"(not (on{n}))" for n, on in values.items())

    def some(count):
        return {n: chance.random() < 0.5 for n in chance.sample(range(5), count)}

    actions = []
    for number in range(chance.randint(4, 24)):
        tested = some(chance.randint(2, 4))
        flipped = {n: not on for n, on in list(tested.items())[: chance.randint(1, 3)]}
        parts = f":precondition (and {literals(tested)}) :effect (and {literals(flipped)})"
        actions.append(f"(:action a{number} :parameters () {parts})")
    atoms = literals(dict.fromkeys(range(5), True))
    start = literals({n: True for n, on in some(5).items() if on})
    return (
        f"(define (domain d) (:predicates {atoms}) {' '.join(actions)})",
        f"(define (problem p) (:domain d) (:init {start}) (:goal (and {literals(some(5))})))",
    )


def test_no_problem_with_a_plan_is_refuted():
    problems = [*map(switches, range(200)), *(random_problem(n, "strips") for n in range(30))]
    proved = [texts for texts in problems if refuted(instance(*texts))]
    assert len(proved) > 15
    assert all(World(*texts).optimum() is None for texts in proved)
