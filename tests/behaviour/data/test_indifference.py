"""Summaries made with no notice of values, against those that work out each case of each call."""

from random import Random

import ppl_rdf
from ppl_rdf.behaviour import summary
from ppl_rdf.behaviour.call_summaries import CallSummaries
from tests.behaviour.data.test_against_concrete_values import SEEDS

TASKS = 4
TESTS = ("(= ?a ?b)", "(not (= ?a ?b))", "(= ?a one)", "(not (= ?b one))", "(not (= ?a ?own))")
ARGUMENTS = ("?a", "?b", "?own", "one", "two")


def domain(random):
    def subtask(caller):
        callee = random.randrange(0 if random.random() < 0.3 else caller + 1, TASKS + 1)
        name = f"t{callee}" if callee < TASKS else "act"
        return f"({name} {' '.join(random.choices(ARGUMENTS, k=2))})"

    def method(task, number):
        test = random.choice(TESTS) if random.random() < 0.4 else "(ready ?a)"
        order = random.choice((":subtasks", ":ordered-subtasks"))
        body = " ".join(subtask(task) for _ in range(random.randint(1, 2)))
        return f"""(:method m{task}-{number} :parameters (?a ?b ?own) :task (t{task} ?a ?b)
            :precondition {test} {order} (and {body}))"""

    tasks = "".join(f"(:task t{task} :parameters (?a ?b))" for task in range(TASKS))
    methods = (method(task, n) for task in range(TASKS) for n in range(random.randint(1, 3)))
    return f"""(define (domain d) (:constants one two) (:predicates (ready ?a))
        {tasks} {"".join(methods)} (:action act :parameters (?a ?b)))"""


def test_values_are_left_out_only_where_they_change_no_summary(tmp_path):
    spared = changed = 0
    for seed in range(4 * len(SEEDS)):
        (file := tmp_path / "d.hddl").write_text(domain(Random(seed)), encoding="utf-8")
        catalog = ppl_rdf.load(file).catalog
        calls, refs = CallSummaries(catalog), catalog.procedures
        by_cases = summary._alone(calls, refs)
        assert summary.summarise(CallSummaries(catalog), refs.values()) == by_cases, seed
        spared += bool(summary._whatever_the_values(calls, refs))
        changed += summary._alone(calls.without_data(), refs) != by_cases
    assert spared and changed
