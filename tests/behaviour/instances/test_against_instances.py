"""Random BPMN files get the answers of an interpreter, and every witness is a run of it.

Set PPL_SEEDS to a number to try more.
"""

import os
import random
from collections import Counter
from itertools import product

import pytest

import ppl_rdf
from ppl_rdf.behaviour.relations import Relation
from ppl_rdf.runs.logs import Case, Event, Log
from ppl_rdf.runs.replay import replay
from tests.behaviour.instances.diagrams import random_diagram, to_xml
from tests.behaviour.instances.semantics import TASKS, Semantics
from tests.behaviour.oracle import TooBigError, World
from tests.behaviour.rules.policies import verdicts
from tests.runs.mutation import mutated

SEEDS = int(os.environ.get("PPL_SEEDS", "0"))
LIMIT = 1500
CROWDED = "lack-of-synchronisation"


class InstanceWorld(World):
    """All the states of one process with its callees, short of those after two tokens meet."""

    def __init__(self, semantics, process):
        self.semantics, self.process, self.start = semantics, process, "new"
        self.edges, pending = {}, [self.start]
        while pending:
            if (state := pending.pop()) not in self.edges:
                if len(self.edges) > LIMIT:
                    raise TooBigError
                self.edges[state] = [((step, None), to) for step, to in self.moves(state)]
                pending += [target for _, target in self.edges[state]]

    def moves(self, state):
        if state == "new":
            yield from ((None, body) for body in self.semantics.bodies(self.process))
        elif not self.ending(state, False):
            for label, body, throw in self.semantics.moves(state):
                if not (throw and throw.by_work):
                    yield label, "failure" if throw and throw.kind == "error" else body
            if self.semantics.finished(state):
                yield None, "success"

    def ending(self, state, explored=True):
        if isinstance(state, str):
            return None if state == "new" else state
        if self.semantics.crowded(state):
            return CROWDED
        return "stuck" if explored and not self.edges[state] else None

    def shows(self, problem):
        if problem == CROWDED:
            return {state for state in self.edges if self.ending(state) == CROWDED}
        return super().shows(problem)

    def after(self, tasks, visible):
        """The states after the runs in which, of the visible tasks, just these occur."""
        states = self.reach([self.start], visible)
        for task in tasks:
            states = self.following(task, states, visible)
        return states


def load(diagram, folder):
    (folder / "random.bpmn").write_text(to_xml(diagram))
    return ppl_rdf.load(folder / "random.bpmn")


def tasks_of(run, visible):
    return [move.step.id for move in run.moves if move.occurs and move.step.id in visible]


def compare_check(result, world, visible):
    expected = world.problems()
    assert result.verdict in ("unknown", "unsound" if expected else "sound"), expected
    for problem in result.problems:
        if problem.kind in ("deadlock", "livelock", CROWDED) and not problem.doubts:
            if CROWDED in expected and problem.kind != CROWDED:
                continue  # its run may go on past the meeting of two tokens
            reached = world.after(tasks_of(problem.witness, visible), visible)
            assert reached & world.shows(problem.kind), problem
        elif problem.kind == "dead-step" and not problem.doubts and CROWDED not in expected:
            assert problem.steps[0].step.id not in world.occurring(world.edges), problem


def compare_relations(found, world, visible, seen):
    later = {task: world.later(task) for task in visible}
    occurs = {task: world.occurs(task) for task in visible}
    for task in found.tasks:
        assert found.occurs(task) in ("unknown", occurs[task.id]), task.id
    for first, second in product(found.tasks, found.tasks):
        a, b = first.id, second.id
        both_occur = a != b and "never" not in (occurs[a], occurs[b])
        expected = {
            Relation.MAY_PRECEDE: b in later[a],
            Relation.ALWAYS_PRECEDES: b in later[a] and a not in later[b],
            Relation.REQUIRES: world.requires(a, b),
            Relation.EXCLUDES: both_occur and b not in later[a] and a not in later[b],
        }
        for relation, value in expected.items():
            holds = found.holds(first, relation, second)
            assert holds in (None, value), (a, relation, b, value)
            seen["relation unknown" if holds is None else "relation"] += 1
    for first, second in zip(found.tasks[:3], reversed(found.tasks), strict=False):
        if found.holds(first, Relation.MAY_PRECEDE, second):
            run = found.evidence(first, Relation.MAY_PRECEDE, second)
            assert world.after(tasks_of(run, visible), visible), tasks_of(run, visible)
            seen["witness"] += 1


def compare_counts(folder, library, world, visible, seen):
    """A task occurs at most once just if it cannot follow itself."""
    tasks = sorted(task for task in visible if not task.startswith("call"))[:3]
    rules = [f'a "{task}" occurs at most once in "{world.process}"' for task in tasks]
    for task, verdict in zip(
        tasks, verdicts(folder, library, *rules) if rules else (), strict=True
    ):
        assert verdict in ("unknown", "broken" if task in world.later(task) else "holds"), task
        seen[f"rule {verdict}"] += 1


def compare_replay(library, diagram, world, chance, seen):
    """Each run fits. Where a log allows no more than the model does, nothing else fits."""
    tasks = {node.id for node in diagram.nodes.values() if node.tag in TASKS}
    runs = []
    for _ in range(4):
        state, run = world.start, []
        while world.edges[state] and len(run) < 12:
            (step, _), state = chance.choice(world.edges[state])
            run += [step] * (step in tasks)
        runs += [run] * (state in ("success", "failure"))
    if not any(map(allows_more, diagram.nodes.values())):
        runs += [mutated(run, sorted(tasks), chance) for run in runs if run]
    log = Log([Case(str(number), [*map(Event, run)]) for number, run in enumerate(runs)])
    cases = replay(library.catalog, log, library.catalog.find("p")).cases if runs else []
    for run, case in zip(runs, cases, strict=True):
        fits = bool(world.after(run, tasks) & {"success", "failure"})
        assert case.status == "unknown" or case.fits == fits, (run, fits)
        seen["case unknown" if case.status == "unknown" else f"case fits: {fits}"] += 1


def allows_more(node):
    """Whether a log may leave out an event of a node, or have more threads than the oracle."""
    unbounded = node.tag == "adHocSubProcess" or (node.loop == "parallel" and not node.count)
    handles = node.host or node.undo or "triggered" in node.flags
    return unbounded or handles or node.tag == "callActivity"


def compare(seed, folder, seen):
    diagram = random_diagram(seed)
    rules = Semantics(diagram, threads=3 if seed % 3 == 0 else 2)
    worlds = {each.id: InstanceWorld(rules, each.id) for each in diagram.processes()}
    library = load(diagram, folder)
    for result in reversed(library.analysis.check().results):
        name = result.procedure.id
        world, visible = worlds[name], {task.id for task in result.procedure.chart.tasks}
        compare_check(result, world, visible)
        seen[str(result.verdict)] += 1
        if not world.shows(CROWDED):
            compare_relations(library.analysis.relations()[name], world, visible, seen)
            compare_counts(folder, library, world, visible, seen)
        if world.problems():
            return  # its callers are not blamed for it
    compare_replay(library, diagram, worlds["p"], random.Random(seed), seen)


def sweep(folder, seeds):
    seen = Counter()
    for seed in seeds:
        try:
            compare(seed, folder, seen)
        except TooBigError:
            seen["too big"] += 1
        except AssertionError as difference:
            difference.add_note(f"seed {seed}")
            raise
    return seen


def test_a_flow_that_no_token_takes_does_not_make_threads_meet(tmp_path):
    assert sweep(tmp_path, [905])["sound"] == 1


@pytest.mark.parametrize(
    "seed",
    [10669, 9622, 6338, 31142],
    ids=[
        "compensation fails in a finished scope",
        "parallel calls fail",
        "a signal feeds itself",
        "a transaction holds a call",
    ],
)
def test_a_rare_kind_gets_no_wrong_answer(tmp_path, seed):
    compare(seed, tmp_path, Counter())


def test_equals_the_interpreter(tmp_path):
    count = SEEDS or 60
    seen = sweep(tmp_path, range(count))
    assert min(seen["sound"], seen["unsound"], seen["rule broken"]) > count / 10, seen
    assert seen["unknown"] < count / 7 and seen["too big"] < count / 2, seen
    assert seen["relation unknown"] < seen["relation"] / 10, seen


@pytest.mark.parametrize(
    ("seed", "target", "fault"),
    [
        (16, "repeats.stated_firings", lambda handler: 1),
        (4, "repeats.stated_rounds", lambda step: None),
        (58, "transitions.followers", lambda chart, scope: []),
        (433, "compensation.Compensation.goes_first", lambda *_: False),
        (489, "compensation.Compensation.open_scopes", lambda *_: []),
        (32, "events._escalate", lambda move, *_: [move]),
        (1431, "events._broadcast", lambda move, *_: [move]),
        (29, "places.PlaceTable.upstream", lambda *_: {}),
    ],
)
def test_a_planted_fault_is_found(tmp_path, monkeypatch, seed, target, fault):
    compare(seed, tmp_path, Counter())
    monkeypatch.setattr(f"ppl_rdf.behaviour.game.{target}", fault)
    with pytest.raises(AssertionError):
        compare(seed, tmp_path, Counter())
