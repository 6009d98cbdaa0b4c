"""Verdicts, relations and rules of random models, against every run over concrete values.

For a longer run, set `PPL_SEEDS=3000`.
"""

import os
from contextlib import suppress
from random import Random

import pytest

import ppl_rdf
from ppl_rdf.behaviour import Occurs, Relation
from tests.behaviour.data.concrete import TooBigError, World, is_true
from tests.behaviour.data.random_models import COMPARISONS, Generator

FIRST = int(os.environ.get("PPL_FIRST_SEED", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("PPL_SEEDS", "45")))
UNSOUND = {"deadlock", "livelock", "lack-of-synchronisation", "no-way-out"}


def tasks_of(nodes):
    return [name for name, node in nodes.items() if node.kind.endswith("Task")]


def small_model(random, fixes, copies=False):
    while True:
        model = Generator(random, copies)
        nodes = [node for nodes in model.processes.values() for node in nodes.values()]
        free = "bx" if any(node.rows for node in nodes) else "abx"  # a decision writes `a`
        fixed = [name for name in free if fixes and random.random() < 0.7]
        if len(nodes) < 32:
            with suppress(TooBigError):
                return model, fixed, World(model.processes, fixed)


def is_broken(world, pattern, first, second, condition):
    def counts(task, values):
        return task == second and is_true(condition, values)

    def preceded(memory, task, values):
        if memory != "start":
            return memory
        return "broken" if task == first else "met" if counts(task, values) else memory

    def followed(memory, task, values):
        return "owed" if counts(task, values) else "start" if task == first else memory

    if pattern == "preceded":
        return any(memory == "broken" for memory, _ in world.memories(preceded))
    return ("owed", True) in world.memories(followed)


@pytest.mark.parametrize("seed", sorted({*SEEDS, 62}))  # there a copy follows flows with tests
def test_a_random_model_has_just_the_runs_that_concrete_values_give(seed, tmp_path):
    random = Random(seed)
    model, fixed, world = small_model(random, fixes=seed % 2, copies=seed % 4 == 2)
    main = model.processes["main"]
    for name, text in model.files().items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    (tmp_path / "ppl.toml").write_text(f"fixed = {fixed}", encoding="utf-8")
    library = ppl_rdf.load(tmp_path)

    (result,) = library.check("main").results
    found, faults = {str(problem.kind) for problem in result.problems} & UNSOUND, world.faults()
    if world.crowded:  # which may be in a callee
        assert not library.check().sound
        return
    if fixed and "livelock" in faults:  # that is a fault only if the loop is endless anyway
        with suppress(TooBigError):
            assert "livelock" not in found or "livelock" in World(model.processes).faults()
        found, faults = found - {"livelock"}, faults - {"livelock"}
    elif "deadlock" not in faults:
        assert result.verdict == ("unsound" if faults else "sound")
    assert found == faults
    dead = {p.steps[0].step.id for p in result.problems if p.kind == "dead-step"}
    tasks = tasks_of(main)
    assert dead.intersection(tasks) == set(tasks) - world.visited

    relations = library.analysis.of(library.catalog.find("main")).relations
    for task in set(random.sample(tasks, min(3, len(tasks)))) & world.visited:
        seen = world.memories(lambda memory, done, _, task=task: "seen" if done == task else memory)
        if any(succeeded for _, succeeded in seen):
            wanted = Occurs.SOMETIMES if ("start", True) in seen else Occurs.ALWAYS
            assert relations.occurs(task) is wanted, task
    for first, second in (random.sample(tasks, 2) for _ in range(2 if tasks[1:] else 0)):
        order = {("start", first): "first", ("first", second): "both"}
        seen = world.memories(
            lambda memory, done, _, order=order: order.get((memory, done), memory)
        )
        wanted = any(memory == "both" for memory, _ in seen)
        assert relations.holds(first, Relation.MAY_PRECEDE, second) is wanted, (first, second)

    everywhere = [task for nodes in model.processes.values() for task in tasks_of(nodes)]
    tested = "|".join(
        test or "" for n in model.processes.values() for e in n.values() for _, test in e.flows
    )
    for pattern in ("preceded", "followed") * 2 if everywhere[1:] else ():
        first, second = random.sample(everywhere, 2)
        condition = random.choice(
            ["", random.choice([c for c in COMPARISONS if c in tested.split("|")] or [""])]
        )
        qualified = f'"{second}"' + (f" with {condition}" if condition else "")
        subject, other = f'"{first}"', qualified
        if pattern == "followed":
            subject, other = other, subject
        rule = f"every {subject} is {pattern} by a {other} in main"
        (tmp_path / "r.rules").write_text(rule, encoding="utf-8")
        (verdict,) = library.check_rules(tmp_path / "r.rules").results
        if verdict.verdict == "unknown" and "gives back is taken" in str(verdict):
            continue
        assert (verdict.verdict == "broken") == is_broken(
            world, pattern, first, second, condition
        ), rule
        idle = verdict.idle or "no run succeeds" in str(verdict)
        assert verdict.verdict != "unknown" or idle, rule
