"""Every distinct fault is found, whatever the order of the elements: against brute force.

Set PPL_SEEDS to a number to try more charts.
"""

import os
import random
from collections import Counter
from dataclasses import replace

import pytest

from ppl_rdf.behaviour import Analysis
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import Handler, Mode, Scope
from tests.behaviour.drawn import bpmn, process
from tests.behaviour.generators import catalog_of, random_collaboration, sketch
from tests.behaviour.oracle import TooBigError, World
from tests.behaviour.test_against_oracle import events, for_flat_rules

SEEDS = int(os.environ.get("PPL_SEEDS", "0"))
LIMIT = 1500 if SEEDS else 120
MEET = "lack-of-synchronisation"


def tangled_chart(seed):
    chance = random.Random(seed)
    drawn = sketch(chance, chance.randint(3, 8), chance.choice([0, 0, 0.3]), chance.randint(2, 5))
    return catalog_of(drawn.procedure("p"))


def shuffled(catalog, seed):
    chance = random.Random(seed)

    def mixed(items):
        return tuple(chance.sample(list(items), len(items)))

    def reordered(chart):
        """Of two handlers that catch one code the first wins, so handlers keep their order."""
        handlers = (step for step in chart.steps if isinstance(step, Handler))
        steps = (next(handlers) if isinstance(s, Handler) else s for s in mixed(chart.steps))
        return Chart(tuple(steps), mixed(chart.arcs))

    pools = [replace(each, chart=reordered(each.chart)) for each in catalog.procedures.values()]
    return catalog_of(*mixed(pools), messages=mixed(catalog.sources[0].messages))


def problems(catalog, budget=1_000_000):
    results = Analysis(catalog, budget=budget).check().results
    return {
        (problem.kind.value, frozenset((s.procedure.id, s.step.id) for s in problem.steps)): problem
        for result in results
        for problem in result.problems
    }


def steps_with(found, kind):
    return {step for own, steps in found if own == kind for step in steps}


# Brute force


def final_sets(world):
    """The sets of states that a run never leaves, but for the proper ends."""
    ahead = {state: frozenset(world.reach([state])) for state in world.edges}
    closed = {own for own in ahead.values() if all(ahead[each] == own for each in own)}
    return [own for own in closed if world.ending(min(own, key=len)) in (None, "stuck")]


def meetings(world):
    """Where tokens can meet; and where they can with no such step, nor OR-join, passed twice."""
    possible = set().union(*map(world.crowded_steps, world.edges))
    once = possible | {
        (pool.name, step.id)
        for pool in world.pools
        for step in pool.steps.values()
        if pool.is_join(step) and getattr(step, "mode", None) is Mode.INCLUSIVE
    }
    pending, first = [(world.start, frozenset())], set()
    seen = set(pending)
    for state, left in pending:
        first |= world.crowded_steps(state)
        for (_, taken), target in world.edges[state]:
            passed = once & {world.step_at(p) for p in taken if p[0] in ("arc", "at")}
            if left.isdisjoint(passed) and (node := (target, left | passed)) not in seen:
                seen.add(node)
                pending.append(node)
    return possible, first


def compare(catalog, seed):
    catalog = for_flat_rules(catalog)
    world = World(catalog.procedures.values(), catalog.sources[0].messages, limit=LIMIT)
    found, final = problems(catalog), final_sets(world)
    assert set(found) == set(problems(shuffled(catalog, seed)))
    stuck = {states: world.stuck_steps(states) for states in final}
    assert steps_with(found, "deadlock") == set().union(*stuck.values())
    for (kind, steps), problem in found.items():
        if kind == "deadlock":
            ahead = [world.reach([state]) for state in world.replay(events(problem.witness))]
            assert any(all(steps <= stuck[own] for own in final if own & each) for each in ahead)
    # A scope's rounds and a deferred choice are moves in a loop, but no occurrences.
    circling = set().union(*map(world.occurring, final))
    extra = [world.by_name[p].steps[s] for p, s in steps_with(found, "livelock") ^ circling]
    assert all(isinstance(each, Scope) or each.mode is Mode.DEFERRED for each in extra)
    possible, first = meetings(world)
    assert first <= steps_with(found, MEET) <= possible
    return Counter(kind for kind, _ in found), steps_with(found, MEET) - first, possible - first


@pytest.mark.parametrize(("generate", "count"), [(tangled_chart, 300), (random_collaboration, 60)])
def test_the_faults_are_those_of_brute_force(generate, count):
    several, told, consequences = Counter(), 0, 0
    for seed in range(SEEDS or count):
        try:
            kinds, extra, later = compare(generate(seed), seed)
        except TooBigError:
            continue
        except AssertionError as difference:
            difference.add_note(f"seed {seed}")
            raise
        several.update(kind for kind, number in kinds.items() if number > 1)
        told, consequences = told + len(extra), consequences + len(later)
    assert several["deadlock"] >= 3 and told <= consequences / 10, (several, told, consequences)


# What people read

BLOCK = "xor{0} a{0} and{0}; xor{0} b{0} and{0}"


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (  # each branch of a choice has a deadlock of its own
            f"start xor xor1; xor xor2; {BLOCK.format(1)} end; {BLOCK.format(2)} end2",
            ["deadlock and1", "deadlock and2"],
        ),
        (  # the outer join only waits for the inner one, in a loop too
            f"start xor8 and xor1; and c and9 xor9 end; xor9 xor8; {BLOCK.format(1)} and9",
            ["deadlock and1"],
        ),
        (  # a loop that never ends hides no deadlock beside it
            f"start and c d c; and xor1; {BLOCK.format(1)} end",
            ["deadlock and1", "livelock c d"],
        ),
        ("start and a b a; and c d c", ["livelock a b", "livelock c d"]),
        (  # the merge of a choice only passes on the two tokens
            "start and a xor c xor1 d xor2 end; and b xor; xor1 e xor2",
            [f"{MEET} xor"],
        ),
        (
            "start and a xor c and1 d xor2 end; and b xor; and1 e xor2",
            [f"{MEET} xor", f"{MEET} xor2"],
        ),
    ],
)
def test_each_cause_is_told_once(paths, expected, tmp_path):
    found = problems(bpmn(tmp_path, process(paths)).catalog, budget=20_000)
    said = (" ".join([kind, *sorted(step for _, step in steps)]) for kind, steps in found)
    assert sorted(each for each in said if not each.startswith("dead-step")) == expected
