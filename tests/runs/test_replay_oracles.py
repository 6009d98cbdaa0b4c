"""The cases that fit are those that pm4py's alignments find, and those that brute force does.

Set PPL_SEEDS to a number to try more.
"""

import os
import random
from collections import Counter

import pytest

import ppl_rdf
from ppl_rdf.behaviour.game import allows
from ppl_rdf.behaviour.statespace.replay import ReplaySearch
from ppl_rdf.runs.logs import Case, Event, Log, read_log
from ppl_rdf.runs.replay import replay
from ppl_rdf.runs.trace import Status
from tests.behaviour.generators import random_chart, random_library
from tests.behaviour.oracle import TooBigError, World
from tests.external import module, shared
from tests.runs.driving import violations
from tests.runs.mutation import mutated

SEEDS = range(int(os.environ.get("PPL_SEEDS", "120")))
MODEL, LOG = "corpora/logs/LoanApp_simplified.bpmn", "corpora/logs/LoanApp_simplified_train.csv.gz"


def log_of(sequences):
    return Log([Case(str(n), [*map(Event, each)]) for n, each in enumerate(sequences)])


def test_all_the_loan_cases_fit_and_the_counts_add_up():
    log = read_log(shared(LOG))
    result = replay(ppl_rdf.load(shared(MODEL)).catalog, log)
    assert sum(each.status is Status.SUCCEEDED for each in result.cases) == 1000
    events = Counter(event.activity for case in log.cases for event in case.events)
    assert events.total() == 7544
    counts = result.counts()
    for task in result.procedure.chart.tasks:
        assert sum(n for (_, to), n in counts.items() if to == task.id) == events[task.label]
        assert sum(n for (of, _), n in counts.items() if of == task.id) == events[task.label]


@pytest.mark.filterwarnings("ignore")
def test_tampered_cases_fit_just_where_alignments_cost_nothing():
    pm4py = module("pm4py")
    from pm4py.algo.conformance.alignments.petri_net import algorithm as alignments
    from pm4py.objects.log import obj

    chance = random.Random(1)
    cases = [[event.activity for event in case.events] for case in read_log(shared(LOG)).cases]
    alphabet = sorted({activity for case in cases for activity in case})
    sequences = [mutated(cases[seed % 1000], alphabet, chance) for seed in SEEDS]
    net = pm4py.convert_to_petri_net(pm4py.read_bpmn(str(shared(MODEL))))
    theirs = []
    for each in sequences:
        trace = obj.Trace([obj.Event({"concept:name": activity}) for activity in each])
        steps = alignments.apply_trace(trace, *net)["alignment"]
        theirs.append(all(one == other or other is None for one, other in steps))
    ours = replay(ppl_rdf.load(shared(MODEL)).catalog, log_of(sequences))
    assert [each.fits for each in ours.cases] == theirs
    print(sum(theirs), "of", len(theirs), "fit")
    assert 0 < sum(theirs) < len(theirs) / 2


def walks(world, visible, chance):
    for _ in range(6):
        state, labels = world.start, []
        for _ in range(40):
            if world.edges[state]:
                (step, _), state = chance.choice(world.edges[state])
                labels += [step[1]] if step in visible else []
        yield labels
        yield mutated(labels, sorted(label for _, label in visible), chance)


def test_verdicts_and_expectations_are_those_of_brute_force():
    compared = Counter()
    for seed in SEEDS:
        catalog = random_chart(seed)
        (procedure,) = catalog.procedures.values()
        chart = procedure.chart
        visible = {(procedure.id, task.id) for task in chart.tasks}
        # A log is allowed more than the model where a task can be interrupted or fail.
        catches = (t.kind for hs in chart.handlers.values() for h in hs for t in h.triggers)
        if not visible or "failure" in catches or any(t.id in chart.handlers for t in chart.tasks):
            continue
        if any(arc.condition for task in chart.tasks for arc in chart.outgoing[task.id]):
            continue
        try:
            world = World([procedure], limit=300)
        except TooBigError:
            continue
        sequences = list(walks(world, visible, random.Random(seed)))
        for labels, found in zip(sequences, replay(catalog, log_of(sequences)).cases, strict=True):
            states, place = world.reach([world.start], visible), 1
            for label in labels:
                if not (following := world.following((procedure.id, label), states, visible)):
                    break
                states, place = following, place + 1
            endings = {world.ending(state) for state in states} & {"success", "failure"}
            if place > len(labels) and endings:
                assert found.status == ("succeeded" if "success" in endings else "failed"), seed
            else:
                expected = tuple(sorted(label for _, label in world.occurring(states) & visible))
                activity = [*labels, ""][place - 1]
                assert found.departure == (place, activity, expected, bool(endings)), seed
            compared[found.fits] += 1
    print(compared)
    assert min(compared[True], compared[False]) > len(SEEDS)


@pytest.mark.parametrize("make", [random_chart, random_library])
def test_searching_only_what_an_event_needs_loses_nothing(make, monkeypatch):
    def everything(self, held, *_):
        return [move for move in self.silent if allows(held, move)], 10

    for seed in SEEDS[: len(SEEDS) // 3]:
        catalog, chance = make(seed), random.Random(seed)
        procedure = next(iter(catalog.procedures.values()))
        if make is random_library and any(
            catalog.callees(inner)
            for task in procedure.chart.tasks
            for callee in catalog.callees(task)
            for inner in callee.chart.tasks
        ):
            continue
        sequences = [[]]
        for _ in range(6):  # grows cases that fit so far, by what the model expects
            last = replay(catalog, log_of([[*sequences[-1], "?"]]), procedure, 5000).cases[0]
            if last.departure and last.departure.expected:
                sequences.append([*sequences[-1], chance.choice(last.departure.expected)])
        log = log_of(sequences)
        reduced = replay(catalog, log, procedure, 5000)
        assert violations(reduced.traces(), catalog) == ""
        with monkeypatch.context() as patch:
            patch.setattr(ReplaySearch, "_stubborn", everything)
            full = replay(catalog, log, procedure, 5000)
        for one, other in zip(reduced.cases, full.cases, strict=True):
            if Status.UNKNOWN not in (one.status, other.status):
                assert (one.status, one.departure) == (other.status, other.departure), seed
