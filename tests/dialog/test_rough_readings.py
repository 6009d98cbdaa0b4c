"""A question that no form fits is guessed at, by its cues or without spare words, for an offer."""

import pytest

import ppl_rdf
from tests.command import MODELS


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(MODELS / "invoice.bpmn")


@pytest.mark.parametrize(
    ("question", "plain"),
    [
        ("Last thing the accountant does?", "What does the accountant do last?"),
        ("Can it be paid with no review?", "Can it be paid without a review?"),
        ("What does it take to get it archived?", "What are the prerequisites for archiving?"),
        ("What has to be true for it to be paid?", "What are the prerequisites for paying?"),
        ("How can it end up being archived?", "What are the prerequisites for archiving?"),
        ("Can I keep reviewing?", "Can the review repeat?"),
        ("The boss says the invoice is rejected. What now?", "What if the invoice is rejected?"),
    ],
)
def test_it_gets_the_answer_of_the_plain_question(library, question, plain):
    answer = library.ask(question)
    assert answer.verdict != "unknown"
    assert answer.sentence == library.ask(plain).sentence


@pytest.mark.parametrize(
    ("question", "plain"),
    [
        ("Archive first or pay first?", "Which comes first, archive or pay?"),
        ("Does the clerk archive it personally?", "Does the clerk archive it?"),
        ("After archiving can we go back to the review?", "Can archiving come before the review?"),
        ("Is it re-recorded after the review?", "Is the review followed by recording?"),
        ("Who archives the dusty invoice?", "Who archives the invoice?"),
        ("What follows paying the tedious invoice?", "What follows paying?"),
        ("Do we pay before archiving the bumf?", "Do we pay before archiving?"),
        ("What if the tedious invoice is rejected?", "What if it is rejected?"),
    ],
)
def test_a_guess_is_the_first_offer_and_no_answer(library, question, plain):
    answer = library.ask(question)
    assert answer.verdict == "unknown"
    assert library.ask(answer.offers[0]).sentence == library.ask(plain).sentence


@pytest.mark.parametrize(
    "question",
    [
        "Who shreds the invoice?",  # another verb
        "What happens after the invoice is deleted?",
        "What comes after archiving the contract?",  # another object
        "Who archives the invoice in winter?",  # it narrows the question
        "Is the dusty invoice archived?",  # it may be what is asked
        "Who archives the second invoice?",  # quantity, time and denial
        "What comes after paying the invoice late?",
        "Who archives the unsigned invoice?",
        "What if the invoice approval is doubtful?",  # it may turn the clause round
        "What if the courier is delayed?",
        "Who gets told about the invoice?",  # it asks to whom
        "What is the fee if the invoice is rejected?",  # it is no role
        "Can it be archived twice after the review?",  # a cue that no row allows
    ],
)
def test_a_word_that_may_change_the_question_is_declined(library, question):
    answer = library.ask(question)
    assert answer.verdict == "unknown", str(answer)
