"""Answers about order: where a run gets stuck, for one role, and after a branch."""

from pathlib import Path

import pytest

import ppl_rdf
from ppl_rdf.dialog.answers import first_last, order
from ppl_rdf.dialog.resolve.assumptions import AssumptionResolver
from ppl_rdf.dialog.resolve.topics import Topic
from tests.command import MODELS


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("What comes after packing goods?", "After “Pack goods”: nothing. The run gets stuck at "),
        ("What comes before shipping goods?", "No run of “Orders” gets to “Ship goods”."),
        ("What comes last?", "Last in “Orders”: no task. No run of it succeeds."),
    ],
)
def test_nothing_comes_after_an_exclusive_split_into_a_parallel_join(question, sentence):
    answer = ppl_rdf.load(Path(__file__).with_name("xor-and.bpmn")).ask(question)
    assert answer.sentence.startswith(sentence)


@pytest.fixture(scope="module")
def atlas():
    return ppl_rdf.load(MODELS / "invoice.bpmn").adviser.atlas


def topic(atlas, *labels):
    tasks = (task for ref in atlas.catalog.procedures for task in atlas.tasks(atlas.spot(ref)))
    return Topic(labels[0], [task for task in tasks if task.label in labels], (), 1)


def labels(answer):
    return [step.label for step in answer.steps]


def test_other_tasks_are_passed_over_for_a_role(atlas):
    doer = topic(atlas, "Pay invoice", "Archive invoice")
    assert labels(first_last.first_by(atlas, doer)) == ["Pay invoice"]
    assert labels(first_last.last_by(atlas, doer)) == ["Archive invoice"]
    assert labels(order.after_by(atlas, topic(atlas, "Review invoice"), doer)) == ["Pay invoice"]


def test_what_remains_is_all_that_can_follow(atlas):
    answer = order.remaining(atlas, topic(atlas, "Pay invoice"))
    assert labels(answer) == ["Remind approver", "Archive invoice"]  # a reminder may be under way


@pytest.mark.parametrize(
    ("clause", "last"),
    [("approved", "Archive invoice"), ("rejected", "Return invoice to supplier")],
)
def test_the_last_task_depends_on_the_branch(atlas, clause, last):
    (supposed,) = AssumptionResolver(atlas).suppose(f"the invoice is {clause}")
    assert set(labels(first_last.last_given(atlas, supposed))) == {last, "Remind approver"}


def test_a_branch_is_told_as_far_as_it_has_one_way():
    answer = ppl_rdf.load(MODELS / "invoice.bpmn").ask("What if the invoice is approved?")
    assert labels(answer) == ["Pay invoice"]
    assert answer.sentence.endswith(
        "“Archive invoice”, then “Handle invoice” ends at “Invoice paid”."
    )
