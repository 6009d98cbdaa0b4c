import pytest

import ppl_rdf
from tests.command import MODELS, load_text


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(MODELS)


@pytest.mark.parametrize(
    ("question", "verdict", "steps"),
    [
        ("Can it be paid without being approved?", "no", "Pay invoice|Invoice approved?"),
        (
            "Can the invoice be returned without being approved?",
            "yes",
            "Return invoice to supplier|Invoice approved?",
        ),
        ("Must it be approved before it is archived?", "yes", "Invoice approved?|Archive invoice"),
        ("Can we ship before the payment is received?", "no", "Ship goods|Payment received"),
        ("Is the payment received before we pack?", "sometimes", "Payment received|Pack goods"),
        ("Can the payment be received alongside packing?", "yes", "Payment received|Pack goods"),
        ("Can the money be transferred without a review?", "no", "Pay invoice|Review invoice"),
        ("Can we archive without checking bank details?", "no", "Archive invoice|Pay invoice"),
    ],
)
def test_choices_events_and_called_steps_are_compared(library, question, verdict, steps):
    answer = library.ask(question)
    assert (answer.verdict, "|".join(s.label for s in answer.steps)) == (verdict, steps), (
        answer.text
    )


def test_doing_a_task_is_not_passing_the_choice_of_its_name(tmp_path):
    model = (MODELS / "invoice.bpmn").read_text().replace("Review invoice", "Approve invoice")
    library = load_text(tmp_path, model, "invoice.bpmn")
    answer = library.ask("Can the invoice be returned without being approved?")
    assert (answer.verdict, [each.verdict for each in answer.readings]) == (
        "unknown",
        ["no", "yes"],
    )
    assert library.ask("Can the invoice be returned without approving it?").verdict == "no"
