"""From people's words to steps, branches and events, with no question around them."""

import pytest

from ppl_rdf.dialog.resolve.assumptions import AssumptionResolver
from ppl_rdf.dialog.resolve.nearest import nearest_steps
from ppl_rdf.dialog.resolve.topics import topics
from tests.command import load_text

STEPS = {
    "start": ("startEvent", "Receive loan request"),
    "check": ("userTask", "1. Check loan request"),
    "compare": ("userTask", "2a. Compare salary with loan"),
    "kind": ("exclusiveGateway", "Service type"),
    "one": ("userTask", "Review 1"),
    "two": ("userTask", "Review 2"),
    "choice": ("exclusiveGateway", "Loan approved?"),
    "pack": ("userTask", "Pack contract"),
    "sheet": ("userTask", "Sign term sheet"),
    "reject": ("sendTask", "Send rejection"),
    "expired": ("endEvent", "Offer expired"),
    "end": ("endEvent", ""),
}
FLOWS = (
    "start check | check compare | compare kind | kind one Premium | kind two Basic | one two"
    " | two choice | choice pack Yes | choice reject No | pack sheet | sheet expired | reject end"
)


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    steps = [f'<{tag} id="{id}" name="{name}"/>' for id, (tag, name) in STEPS.items()]
    flows = [
        f'<sequenceFlow id="{a}_{b}" sourceRef="{a}" targetRef="{b}" name="{"".join(name)}"/>'
        for a, b, *name in map(str.split, FLOWS.split("|"))
    ]
    text = (
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">'
        f'<process id="p" name="Lending">{"".join(steps + flows)}</process></definitions>'
    )
    return load_text(tmp_path_factory.mktemp("models"), text, "lending.bpmn").adviser.atlas


@pytest.mark.parametrize(
    ("phrase", "steps"),
    [
        ("check the loan request", ["check"]),
        ("the salary comparison", ["compare"]),
        ("the second review", ["two"]),
        ("the termsheet is signed", ["sheet"]),
        ("finished packing the contract", ["pack"]),
        ("pack the contract for my application", ["pack"]),
        ("the rejection letter is sent", ["reject"]),
        ("we got a loan request", ["start"]),
        # Each of these has a step's words, and means something else.
        ("the third review", []),
        ("the offer is sent", []),
        ("send the package", []),
        ("the loan receives the request", []),
        ("pack the contract for my neighbour", []),
        ("the rejection is sent by letter", []),
    ],
)
def test_a_phrase_names_these_steps(atlas, phrase, steps):
    found = [topic for topic in topics(atlas, phrase) if not topic.missed]
    assert [spot.id for topic in found for spot in topic.steps] == steps


@pytest.mark.parametrize(
    ("clause", "supposed"),
    [
        ("my application is turned down", ["“Loan approved?” is “No”"]),
        ("they say yes", ["“Loan approved?” is “Yes”"]),
        ("I opt for premium", ["“Service type” is “Premium”"]),
        ("the result is basic", ["“Service type” is “Basic”"]),
        ("a new application comes in", ["“Receive loan request” comes"]),
        ("no application comes in", ["“Receive loan request” does not come"]),
        ("the loan is out of premium", ["not (Service type = Premium)"]),
        ("the loan approver is chosen", []),
        ("there is no loan", []),
        ("a parcel comes in", []),
        ("the holiday is turned down", []),
    ],
)
def test_a_clause_supposes_this(atlas, clause, supposed):
    found = AssumptionResolver(atlas).suppose(clause)
    assert [str(each).removeprefix("the answer to ") for each in found] == supposed


def test_the_nearest_step_has_most_of_the_words(atlas):
    assert nearest_steps(atlas, "Who packs the signed paper contract?")[0].id == "pack"
    assert not nearest_steps(atlas, "Who feeds the cat?")


def test_the_nearest_clause_can_be_supposed(atlas):
    resolver, clause = AssumptionResolver(atlas), "the mortgage is not approved by the board"
    assert not resolver.suppose(clause)
    (found,) = resolver.suppose(resolver.nearest(clause)[0])
    assert str(found) == "the answer to “Loan approved?” is “No”"
