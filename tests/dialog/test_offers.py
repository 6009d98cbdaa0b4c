"""A declined question gets others in its place, each of which is answered."""

import json

import pytest

import ppl_rdf
from ppl_rdf.dialog import Conversation
from tests.command import MODELS

INVOICE = MODELS / "invoice.bpmn"


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(INVOICE)


@pytest.mark.parametrize(
    ("question", "offer"),
    [
        ("Who archives the invoice in winter?", "Who does “Archive invoice”?"),
        ("I paid the wretched thing, now what?", "What comes after “Pay invoice”?"),
        ("Can the tedious review be skipped?", "Can “Review invoice” be skipped?"),
        (
            "Does the tedious review come before the hasty archiving?",
            "Does “Review invoice” come before “Archive invoice”?",
        ),
        ("What is the last chore of the weary clerk?", "What does Clerk do last?"),
        ("What is the weather like?", "What comes first?"),
    ],
)
def test_the_question_that_was_meant_is_offered_and_all_offers_are_answered(
    library, question, offer
):
    answer = library.ask(question)
    assert answer.verdict == "unknown"
    assert offer in answer.offers
    assert len(answer.offers) <= 3
    for number, each in enumerate(answer.offers, 1):
        assert f"{number}. {each}" in answer.text
        assert library.ask(each).verdict != "unknown"
    assert json.loads(json.dumps(answer.to_json()))["offers"] == list(answer.offers)


def test_an_answered_question_has_no_offers(library):
    assert library.ask("Who archives the invoice?").to_json()["offers"] == []


def test_a_number_picks_an_offer_until_another_question_is_asked(library):
    talk = Conversation(library.adviser)
    offers = talk.say("Who shreds the invoice?").offers
    assert talk.say("2").text == library.ask(offers[1]).text
    assert talk.say("1.").text == library.ask(offers[0]).text
    talk.say("Who pays the invoice?")
    assert talk.say("2").verdict == "unknown"
