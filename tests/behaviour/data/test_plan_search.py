"""Runs through any methods, against trying every decomposition with every object."""

import random
from itertools import product
from pathlib import Path

import pytest

import ppl_rdf
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.relations.involvement import involvements
from tests.behaviour.data.test_atoms import EFFECTS, TESTS

MODELS = Path(__file__).parents[3] / "examples" / "models"
ACTIONS = ["a0", "a1", "a2", "a3"]
BELOW = {"top": ["t1", "t1", "t2", *ACTIONS[:1]], "t1": ["t2", *ACTIONS], "t2": ACTIONS}


class Model:
    """A random domain with no recursion, and the worlds that it may be in."""

    def __init__(self, seed, has_problem):
        pick = random.Random(seed).choice
        self.actions = {a: (pick([*TESTS, "()", "()"]), pick([*EFFECTS])) for a in ACTIONS}

        def method(task):
            steps = [(pick(BELOW[task]), pick("xy"), pick("xy")) for _ in range(pick([1, 2]))]
            return pick([*TESTS, "()", "()"]), steps

        self.methods = {t: [method(t) for _ in range(1 if t == "top" else 2)] for t in BELOW}
        firsts = [frozenset(each) for each in ("", "a", "b", "ab")]
        self.worlds = [("ab", each) for each in firsts] + [("a", each) for each in firsts[:2]]
        self.goal = "b" if has_problem else None
        if has_problem:
            self.worlds = [("ab", pick(firsts))]

    def load(self, folder):
        parts = [f"(:task {task} :parameters (?x ?y))" for task in BELOW]
        for task, methods in self.methods.items():
            for n, (test, steps) in enumerate(methods):
                tasks = " ".join(f"({name} ?{x} ?{y})" for name, x, y in steps)
                head = f"{task}-{n} :parameters (?x ?y) :task ({task} ?x ?y)"
                parts.append(f"(:method {head} :precondition {test} :ordered-tasks (and {tasks}))")
        for name, (test, effect) in self.actions.items():
            body = f":precondition {test} :effect {effect}"
            parts.append(f"(:action {name} :parameters (?x ?y) {body})")
        text = f"(define (domain d) (:predicates (p ?x)) {' '.join(parts)})"
        (folder / "d.hddl").write_text(text, encoding="utf-8")
        if self.goal:
            facts = " ".join(f"(p {each})" for each in self.worlds[0][1])
            network = "(:htn :parameters (?x ?y) :subtasks (top ?x ?y))"
            text = f"(:domain d) (:objects a b) {network} (:init {facts}) (:goal (p b))"
            (folder / "p.hddl").write_text(f"(define (problem root) {text})", encoding="utf-8")
        return ppl_rdf.load(sorted(folder.glob("*.hddl")))

    def runs(self):
        """The actions of each run as far as it has come, with whether it has succeeded."""
        for objects, first in self.worlds:
            for x, y in product(objects, repeat=2):
                yield from self._runs([("top", x, y)], first, set(objects), frozenset())

    def _runs(self, agenda, state, objects, done):
        yield done, not agenda and (not self.goal or self.goal in state)
        for name, x, y in agenda[:1]:
            for test, steps in self.methods.get(name, ()):
                if TESTS[test](state, x, y, objects):
                    bound = {"x": x, "y": y}
                    inner = [(each, bound[u], bound[v]) for each, u, v in steps]
                    yield from self._runs(inner + agenda[1:], state, objects, done)
            if name in self.actions and TESTS[self.actions[name][0]](state, x, y, objects):
                after = EFFECTS[self.actions[name][1]](state, x, y)
                yield from self._runs(agenda[1:], after, objects, done | {name})


def test_a_rule_is_broken_just_if_some_decomposition_breaks_it(tmp_path):
    for seed in range(80):
        library, runs = (model := Model(seed, True)).load(tmp_path), set(model.runs())
        used = {
            str(t.event_type) for p in library.catalog.procedures.values() for t in p.chart.tasks
        }
        expected = {}
        for name in sorted(used.intersection(ACTIONS)):
            expected[f'a "{name}" must not occur in "root"'] = any(name in r for r, _ in runs)
            expected[f'a "{name}" must occur in "root"'] = any(e and name not in r for r, e in runs)
        (tmp_path / "r.rules").write_text("\n".join(expected), encoding="utf-8")
        results = library.check_rules(tmp_path / "r.rules").results
        assert [each.verdict == "broken" for each in results] == [*expected.values()], seed


@pytest.mark.parametrize("has_problem", [True, False])
def test_an_action_is_sometimes_involved_just_if_runs_have_and_lack_it(tmp_path, has_problem):
    for seed in range(120):
        catalog, runs = (
            (model := Model(seed, has_problem)).load(tmp_path).catalog,
            set(model.runs()),
        )
        root = Context(catalog.find("root" if has_problem else "top-0").ref)
        found = involvements(CallSummaries(catalog), [root])[root].to_json()
        for name in ACTIONS:
            is_avoided = any(ends and name not in run for run, ends in runs)
            is_reached = any(name in run for run, _ in runs)
            assert (name in found["sometimes"]) == (is_avoided and is_reached), (seed, name)
            assert not (is_avoided and name in found["always"]), (seed, name)


def test_what_a_goal_needs_must_occur_and_a_witness_is_a_real_plan(tmp_path):
    library = ppl_rdf.load(sorted(MODELS.glob("delivery*.hddl")))
    rules = 'a "drive" must occur in "monday"\na "drive" must not occur in "monday"\n'
    (tmp_path / "r.rules").write_text(rules, encoding="utf-8")
    needed, forbidden = library.check_rules(tmp_path / "r.rules").results
    assert (needed.verdict, forbidden.verdict) == ("holds", "broken")
    steps = [each.step.step.label for each in forbidden.findings[0].witness]
    assert steps.index("load") < steps.index("drive")  # the van begins where the books are
