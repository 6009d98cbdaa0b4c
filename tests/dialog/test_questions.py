"""Typed questions: each kind is asked by its wording, and answered with no English."""

import pytest

import ppl_rdf
from ppl_rdf.dialog.parse.parser import loosely, parse
from ppl_rdf.dialog.questions import KINDS, AboutStep, Kind, TwoSteps, question, which_steps
from tests.command import MODELS


@pytest.fixture(scope="module")
def answerer():
    return ppl_rdf.load(MODELS / "invoice.bpmn").adviser


@pytest.mark.parametrize("kind", KINDS)
def test_the_wording_of_a_kind_can_be_read_as_that_kind(kind):
    first = parse(KINDS[kind].format(step="packing", other="billing", condition="it is late"))
    assert kind in [each.kind.name.lower() for each in (first, *loosely(first.text))]


def test_a_typed_question_is_answered(answerer):
    assert answerer.answer(TwoSteps(Kind.PRECEDES, "Pay invoice", "Review invoice")).verdict == "no"
    last = answerer.answer(AboutStep(Kind.LAST, role="Accountant"))
    assert [step.label for step in last.steps] == ["Archive invoice"]
    assert answerer.answer(question("must", "Pay invoice", condition="approved")).verdict == "yes"
    assert answerer.answer(which_steps("stuck")).verdict == "no"
    assert answerer.answer(question("who", "Shred invoice")).verdict == "unknown"


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"kind": "whence"}, "no kind of question"),
        ({"kind": "after", "step": "Pay", "condition": "late"}, "takes no condition"),
        ({"kind": "precedes", "step": "Pay"}, "needs its other"),
    ],
)
def test_a_part_that_would_be_ignored_or_is_missing_is_an_error(parts, message):
    with pytest.raises(ppl_rdf.InputError, match=message):
        question(**parts)
