"""Questions as people put them get the answer of the plain question that they mean."""

import pytest

import ppl_rdf
from tests.command import MODELS


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(MODELS / "invoice.bpmn")


@pytest.mark.parametrize(
    ("question", "labels"),
    [
        ("I have just recorded the invoice. What happens to it now?", ["Review invoice"]),
        ("We paid the invoice, so where does it go from here?", ["Archive invoice"]),
        ("Invoice recorded - then what", ["Review invoice"]),
        ("An invoice just came in. What do I do first?", ["Record invoice"]),
        ("I reviewed it and it was rejected. What now?", ["Return invoice to supplier"]),
        ("The review has been sitting there for 3 days. What now?", ["Remind approver"]),
        ("I recorded the invoice. Who do I hand it to?", ["Review invoice"]),
        ("We archived the invoice. What came before that?", ["Pay invoice"]),
        ("I want to archive the invoice. What has to happen first?", ["Pay invoice"]),
        ("The supplier is cross. Who pays the invoice?", ["Pay invoice"]),
        ("For the audit: who archives the invoice in this process?", ["Archive invoice"]),
        ("I'm the accountant. What am I supposed to do?", ["Pay invoice", "Archive invoice"]),
        ("I'm the accountant, what do I do first?", ["Pay invoice"]),
        ("What is the last thing the accountant does?", ["Archive invoice"]),
        ("What's the accountant's first task?", ["Pay invoice"]),
        ("What does the clerk do before the invoice is archived?", ["Record invoice"]),
        ("I recorded the invoice. What does the accountant do next?", ["Pay invoice"]),
        ("Who does the first step?", ["Record invoice"]),
        ("Which tasks are the accountant's?", ["Pay invoice", "Archive invoice"]),
        ("prerequisites for archiving the invoice", ["Pay invoice"]),
        ("first step?", ["Record invoice"]),
    ],
)
def test_it_is_answered_with(library, question, labels):
    answer = library.ask(question)
    assert answer.verdict is None, answer.text
    assert [step.label for step in answer.steps][: len(labels)] == labels


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ("The invoice was rejected. Can it still be paid?", "no"),
        ("Is archiving the invoice the clerk's job?", "no"),
        ("Is it the accountant that archives the invoice?", "yes"),
        ("Segregation of duties: does the clerk pay the invoice?", "no"),
        # What is not understood of a situation could change the answer.
        ("The invoice is a forgery. Is it paid?", "unknown"),
        ("I shredded the invoice. What now?", "unknown"),
        ("Can the invoice be archived and never be reviewed?", "unknown"),
        ("What comes two steps after recording the invoice?", "unknown"),
        ("I have not recorded the invoice. What now?", "unknown"),
        ("I'm the janitor. What are my tasks?", "unknown"),
        ("What is the last thing the janitor does?", "unknown"),
    ],
)
def test_its_verdict_is(library, question, verdict):
    assert library.ask(question).verdict == verdict


def test_what_the_speaker_means_to_do_is_not_taken_as_done(library):
    answer = library.ask("I'm about to pay the invoice. What now?")
    assert "Archive invoice" not in answer.sentence


def test_what_is_left_is_all_that_can_still_come(library):
    left = {step.label for step in library.ask("I recorded the invoice. What's left?").steps}
    assert {"Review invoice", "Archive invoice"} <= left
    assert "Record invoice" not in left


def test_a_branch_narrows_what_comes_last(library):
    last = {step.label for step in library.ask("What is the last step if it is rejected?").steps}
    assert "Return invoice to supplier" in last
    assert "Archive invoice" not in last


def test_a_name_with_the_words_of_a_form_is_taken_whole(tmp_path):
    text = (MODELS / "invoice.bpmn").read_text(encoding="utf-8")
    text = text.replace("Record invoice", "Check before filing").replace(
        "Pay invoice", "Pay or wait"
    )
    (tmp_path / "named.bpmn").write_text(text, encoding="utf-8")
    answer = ppl_rdf.load(tmp_path).ask("Does check before filing come before pay or wait?")
    assert answer.understood == "Does “Check before filing” come before “Pay or wait”?"
