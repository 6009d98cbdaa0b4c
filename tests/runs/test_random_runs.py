"""Executions of random programs are runs by `ppl relations`, by brute force and by replay.

Set PPL_SEEDS to a number to try more.
"""

import os
from itertools import combinations

import pytest

from ppl_rdf.behaviour import Analysis
from ppl_rdf.behaviour.relations import Relation
from ppl_rdf.model.steps import Task
from ppl_rdf.runs.executor import Executor
from ppl_rdf.runs.logs import Case, Event, Log
from ppl_rdf.runs.reading import read_trace
from ppl_rdf.runs.replay import replay
from ppl_rdf.runs.trace import Status
from ppl_rdf.runs.writing import save_traces
from tests.behaviour.generators import random_chart, random_library
from tests.behaviour.oracle import TooBigError, World
from tests.command import load_text
from tests.random_spark import random_program
from tests.runs.driving import drive, equip, violations

SEEDS = range(int(os.environ.get("PPL_SEEDS", "90")))


def spark(seed, folder):
    text = random_program(seed, procedures=1 + seed % 3, size=3 + seed % 8, calls=True)
    return load_text(folder, text).catalog


KINDS = pytest.mark.parametrize(
    "make",
    [spark, lambda seed, _: random_chart(seed), lambda seed, _: random_library(seed)],
    ids=["spark", "chart", "library"],
)


def successes(trace, catalog):
    """Each instance of a procedure that succeeded, with its tasks in order."""
    for instance in trace.occurrences:
        if not instance.step and instance.status is Status.SUCCEEDED:
            procedure = catalog.procedures[instance.procedure]
            own = (o for o in trace.occurrences if o.parent == instance.number)
            steps = (procedure.chart[o.step] for o in own if o.status is not Status.SKIPPED)
            yield procedure, [step for step in steps if isinstance(step, Task)]


def check_relations(answers, tasks):
    for task in answers.tasks:
        assert answers.occurs(task) != ("never" if task in tasks else "always")
    for one, other in set(combinations(tasks, 2)):
        assert answers.holds(one, Relation.MAY_PRECEDE, other) is not False
        assert not answers.holds(one, Relation.EXCLUDES, other)
    for task in set(tasks):
        assert set(answers.related(task, Relation.REQUIRES)) <= set(tasks)


def check_brute_force(procedure, tasks):
    world = World([procedure], limit=300)
    visible = {(procedure.id, task.id) for task in procedure.chart.tasks}
    states = world.reach([world.start], visible)
    for task in tasks:
        states = world.following((procedure.id, task.id), states, visible)
    assert world.succeeds(states)


@KINDS
def test_a_successful_execution_is_a_run_and_every_trace_conforms(make, tmp_path):
    succeeded = 0
    for seed in SEEDS:
        catalog = make(seed, tmp_path)
        trace = drive(catalog, seed)
        assert violations([trace], catalog) == "", seed
        for procedure, tasks in successes(trace, catalog):
            try:
                check_relations(next(iter(Analysis(catalog).relations([procedure]))), tasks)
                check_brute_force(procedure, tasks)
            except TooBigError:
                pass
            except AssertionError as fault:
                raise AssertionError(f"seed {seed}") from fault
        succeeded += trace.status is Status.SUCCEEDED and bool(trace.occurrences)
    print(succeeded, "of", len(SEEDS), "succeeded")
    assert succeeded > len(SEEDS) / 5


@KINDS
def test_saving_and_going_on_changes_nothing(make, tmp_path):
    for seed in SEEDS[: len(SEEDS) // 4]:
        catalog = make(seed, tmp_path)

        def through_a_file(executor, catalog=catalog, seed=seed):
            if len(executor.occurrences) > 30:
                return executor
            save_traces([executor.trace], catalog, tmp_path / "run.ttl")
            saved = read_trace(tmp_path / "run.ttl", catalog)
            assert saved == executor.trace, seed
            resumed = equip(Executor(catalog, resume=saved), seed)
            for step, choice in executor._run.choices.items():
                resumed.choose(step, choice)
            return resumed

        assert drive(catalog, seed, through_a_file) == drive(catalog, seed), seed


@KINDS
def test_the_log_of_a_successful_execution_fits(make, tmp_path):
    for seed in SEEDS:
        catalog = make(seed, tmp_path)
        trace = drive(catalog, seed)
        for procedure, tasks in list(successes(trace, catalog))[:1]:
            log = Log([Case("1", [Event(task.label) for task in tasks])])
            (case,) = replay(catalog, log, procedure, budget=10_000).cases
            assert case.status in (Status.SUCCEEDED, Status.UNKNOWN), seed
            assert violations([case.trace], catalog) == "", seed
