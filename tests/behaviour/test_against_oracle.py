"""Every verdict and relation equals brute force, and every witness replays there.

Set PPL_SEEDS to a number to try more charts.
"""

import os
from collections import Counter
from dataclasses import replace
from itertools import product

import pytest

from ppl_rdf.behaviour import Analysis
from ppl_rdf.behaviour.relations import Relation
from ppl_rdf.model.steps import Gateway, Handler, Mode, Scope, Start, Trigger, TriggerKind
from tests.behaviour.generators import (
    catalog_of,
    nested_chart,
    random_chart,
    random_collaboration,
    random_library,
)
from tests.behaviour.oracle import TooBigError, World, overlaps
from tests.behaviour.token_rules import Pool, kind

SEEDS = int(os.environ.get("PPL_SEEDS", "0"))
LIMIT = 1500 if SEEDS else 150
AMPLE = 2_000_000
UNSOUND = {"deadlock", "livelock", "lack-of-synchronisation"}


def events(run):
    return [(move.procedure.id, move.step.id) if move.occurs else None for move in run.moves]


def showing(world, problem):
    """The states that show a deadlock or a meeting, at the very steps of a problem."""
    steps = {(each.procedure.id, each.step.id) for each in problem.steps}
    if problem.kind == "deadlock":
        return {state for state in world.shows("deadlock") if steps <= world.stuck_steps({state})}
    return {state for state in world.edges if steps <= world.crowded_steps(state)}


def compare_check(results, world):
    expected = world.problems()
    tokens = {token for state in world.edges for token, _ in state if token[0] == "arc"}
    arrived = {(t[1], world.by_name[t[1]].owner(t)) for t in tokens}
    joins = {(p, id) for p, id in arrived if isinstance(world.by_name[p].steps[id], Gateway)}
    live = world.occurring(world.edges) | joins  # a join that a token reaches is not dead
    for result in results:
        assert result.verdict == ("unsound" if expected else "sound")
        # Tokens that wait beside a loop are compared in soundness/test_sites.py.
        problems = [problem for problem in result.problems if not problem.goes_on]
        kinds = {"deadlock" if p.kind.startswith("endless") else p.kind for p in problems}
        # A step is reported once, so one that also waits in a dead state stands for that too.
        kinds |= {p.kind for p in result.problems if p.goes_on and showing(world, p)} & {"deadlock"}
        assert kinds & UNSOUND == expected
        for problem in problems:
            reached = world.replay(events(problem.witness))
            assert reached
            if problem.kind in UNSOUND:
                assert reached & world.shows(problem.kind)
            if problem.witness.shortest and problem.kind in UNSOUND - {"livelock"}:
                assert len(problem.witness.moves) == world.distance(showing(world, problem))
        dead = {p.steps[0].step.id for p in result.problems if p.kind == "dead-step"}
        for step in result.procedure.chart.steps:
            passive = isinstance(step, Gateway) and step.mode is Mode.DEFERRED
            if not passive and not (isinstance(step, Scope) and step.triggered):
                assert (step.id in dead) == ((result.procedure.id, step.id) not in live), step.id


def compare_relations(found, summary, world):
    keys = {task.id: (found.procedure.id, task.id) for task in found.tasks}
    occurs = {task: world.occurs(key) for task, key in keys.items()}
    assert {task.id: found.occurs(task) for task in found.tasks} == occurs
    if summary.exact:
        assert set(summary.mandatory) == {task for task in keys if occurs[task] == "always"}
        assert set(summary.dead) & set(keys) == {task for task in keys if occurs[task] == "never"}
    later = {key: world.later(key) for key in keys.values()}
    concurrent = world.concurrent()
    for first, second in product(found.tasks, found.tasks):
        a, b = keys[first.id], keys[second.id]
        both_occur = a != b and "never" not in (occurs[first.id], occurs[second.id])
        expected = {
            Relation.MAY_PRECEDE: b in later[a],
            Relation.ALWAYS_PRECEDES: b in later[a] and a not in later[b],
            Relation.REQUIRES: world.requires(a, b),
            Relation.EXCLUDES: both_occur and b not in later[a] and a not in later[b],
            Relation.CONCURRENT: (a, b) in concurrent,
        }
        assert {r: found.holds(first, r, second) for r in Relation} == expected, (a, b)
    if len(found.tasks) > 1:
        compare_evidence(found, world, found.tasks[0], found.tasks[-1], later, concurrent)


def compare_evidence(found, world, first, second, later, concurrent):
    a, b = (found.procedure.id, first.id), (found.procedure.id, second.id)
    runs = {relation: found.evidence(first, relation, second) for relation in Relation}
    assert all(world.replay(events(run)) for run in runs.values() if run)
    assert bool(runs[Relation.CONCURRENT]) == ((a, b) in concurrent)
    assert bool(runs[Relation.MAY_PRECEDE]) == (b in later[a])
    if run := runs[Relation.MAY_PRECEDE]:
        assert a in events(run) and events(run)[-1] == b
    if run := runs[Relation.REQUIRES]:
        assert a in events(run) and b not in events(run)
        assert world.succeeds(world.replay(events(run)))
    if run := found.run_without(first):
        assert a not in events(run) and world.succeeds(world.replay(events(run)))
    assert bool(run) == world.succeeds(world.reach([world.start], {a}))


def for_flat_rules(catalog, calls=False):
    """The catalog with a plainer handler for each that needs the interpreter of `instances/`."""

    def plainer(pool, step):
        if calls and isinstance(step, Handler | Start) and kind(step) == "escalation":
            step = replace(step, triggers=(Trigger(TriggerKind.TIMER, "PT1H"),))
        return replace(step, interrupting=True) if overlaps(pool, step) else step

    procedures = []
    for procedure in catalog.procedures.values():
        pool, chart = Pool(procedure, None, None), procedure.chart
        steps = tuple(plainer(pool, step) for step in chart.steps)
        procedures.append(replace(procedure, chart=replace(chart, steps=steps)))
    return catalog_of(*procedures, messages=catalog.sources[0].messages)


def compare_chart(seed):
    catalog = for_flat_rules(random_chart(seed) if seed % 4 else nested_chart(seed))
    world = World(catalog.procedures.values(), limit=LIMIT)
    compare_check(Analysis(catalog, budget=AMPLE).check().results, world)
    (summary,) = Analysis(catalog).summaries().values()
    assert summary.verdict == ("unsound" if world.problems() else "sound")
    compare_relations(Analysis(catalog).relations()["p"], summary, world)
    return world.problems()


def compare_collaboration(seed):
    catalog = for_flat_rules(random_collaboration(seed))
    world = World(catalog.procedures.values(), catalog.sources[0].messages, limit=LIMIT)
    compare_check(Analysis(catalog, budget=AMPLE).check().results, world)
    return world.problems()


def endings_by_iteration(catalog, banned=None):
    """Each procedure's world, once no call gains a new way to end. A banned action never ends."""
    endings = dict.fromkeys(catalog.procedures, (False, False))

    def calls(task):
        ways = [
            endings[p.ref]
            for p in catalog.procedures.values()
            if p.cue.event_type == task.event_type
        ]
        return (any(w[0] for w in ways), any(w[1] for w in ways)) if ways else (True, False)

    while True:
        worlds = {r: World([p], calls=calls, limit=LIMIT) for r, p in catalog.procedures.items()}
        improved = {}
        for ref, world in worlds.items():
            tasks = catalog.procedures[ref].chart.tasks
            avoided = {(ref.id, task.id) for task in tasks if task.event_type == banned}
            ends = {world.ending(state) for state in world.reach([world.start], avoided)}
            fails = "failure" in ends if banned is None else True
            improved[ref] = ("success" in ends, fails)
        if improved == endings:
            return worlds, endings
        endings = improved


def compare_library(seed):
    catalog = for_flat_rules(random_library(seed), calls=True)
    worlds, endings = endings_by_iteration(catalog)
    summaries, report = Analysis(catalog).summaries(), Analysis(catalog).relations()
    for result in Analysis(catalog, budget=AMPLE).check().results:
        compare_check([result], worlds[result.procedure.ref])
    direct = {
        ref: [t for t in p.chart.tasks if worlds[ref].occurs((p.id, t.id)) != "never"]
        for ref, p in catalog.procedures.items()
    }
    actions = {task.event_type for p in catalog.procedures.values() for task in p.chart.tasks}
    without = {action: endings_by_iteration(catalog, action)[1] for action in actions}
    for found in report:
        ref = found.procedure.ref
        compare_relations(found, summaries[ref], worlds[ref])
        may = list(direct[ref])
        for task in may:
            may += [t for p in catalog.callees(task) for t in direct[p.ref] if t not in may]
        involvement = report.involvement(found)
        assert set(involvement.may) == {task.event_type for task in may}
        must = {action for action in actions if endings[ref][0] and not without[action][ref][0]}
        assert set(involvement.must) == must
    return set().union(*(world.problems() for world in worlds.values()))


@pytest.mark.parametrize(
    ("compare", "count", "kinds"),
    [(compare_chart, 500, 4), (compare_collaboration, 120, 3), (compare_library, 50, 2)],
)
def test_equals_brute_force(compare, count, kinds):
    seen = Counter()
    for seed in range(SEEDS or count):
        try:
            seen.update(compare(seed) or ["sound"])
        except TooBigError:
            continue
        except AssertionError as difference:
            difference.add_note(f"seed {seed}")
            raise
    assert len(seen) >= kinds and seen["sound"] > count / 10, seen
