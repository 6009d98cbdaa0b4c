"""Questions that have the words of a step or a test, and ask something else."""

import pytest

import ppl_rdf
from benchmarks.questions import SETS, grade
from ppl_rdf.dialog.conversation import Conversation
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.scenario import Scenario, read_scenario
from tests.command import MODELS, load_text
from tests.dialog.test_kinds import process
from tests.external import ROOT


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(MODELS)


@pytest.mark.parametrize(
    "question",
    [
        # A word plays another part than it does in the step.
        "Who approves?",
        "Is the invoice returned by the supplier?",
        "Is the invoice returned from the supplier?",
        "Does the supplier pay the invoice?",
        "Are goods shipped to the shop?",
        "Is the invoice sent to the customer?",
        "Is the invoice checked for credit?",
        "Who is the supplier?",
        "Who do we remind?",
        "Who does the accountant pay?",
        "Does the deputy ask the manager?",
        "What if the buyer is unavailable?",
        # A word is left over.
        "Is the invoice paid by transfer?",
        "Is the invoice reviewed by me?",
        "Is the invoice reviewed by another approver?",
        "Does the clerk or the accountant archive the invoice?",
        "Which tasks does the clerk not do?",
        "Is the invoice paid before it is archived in order fulfilment?",
        "Is the credit checked if the amount is about 2000?",
        "What if the invoice is approved by the clerk?",
        "What if the invoice is reviewed in 3 days?",
        "What if it's a large order?",
        "Are the goods picked and refunded?",
        "Who checks the supplier?",
        "Which steps do not use the quote?",
        # The model does not say.
        "Is there a time limit on archiving the invoice?",
        "Can packing fail?",
    ],
)
def test_it_is_declined(library, question):
    answer = library.ask(question)
    assert (answer.verdict, answer.readings) == ("unknown", ()), answer.text


@pytest.mark.parametrize(
    ("question", "verdict", "fact"),
    [
        ("Is it always approved?", "no", "the choice “Invoice approved?”"),
        ("Are approved invoices archived?", "yes", "“Archive invoice” occurs in every"),
        ("Are rejected invoices paid?", "no", "“Pay invoice” occurs in no run"),
        ("Does the buyer choose the quote?", "yes", "choose_quote"),
        ("Does the van always have to drive?", "yes", "every successful run of “monday”"),
        ("Is the credit checked if the amount is 2000?", "no", "(= $amount 2000)"),
        ("Is the credit checked if amount < 2000?", "no", "(< $amount 2000)"),
        ("Is the credit checked if amount != 2000?", "sometimes", "(!= $amount 2000)"),
        ("Is the credit checked for orders of 2000+?", "sometimes", "(>= $amount 2000)"),
        ("Is the credit check always skipped?", None, "some runs"),
        ("Must vendors be searched twice?", None, "can repeat"),
        ("Do picking and billing have to happen at the same time?", None, "can run side by side"),
        ("Is the credit always checked before shipping?", "sometimes", "can do without"),
        ("Can goods be shipped only after the credit check?", "sometimes", "can do without"),
        ("What happens unless the invoice is approved?", None, "Then comes “Return invoice"),
        ("What if the approver rejects the invoice?", None, "Then comes “Return invoice"),
        ("What if the review is not late?", None, "does not fire"),
        ("What if the review doesn't take more than 3 days?", None, "does not fire"),
        ("What does the accountant do if it is rejected?", None, "not give that to the accountant"),
        ("What triggers the handle invoice process?", None, "begins with “Invoice received”"),
        ("What is the last step before shipping?", None, "“Pack goods”"),
    ],
)
def test_it_is_read_as_it_is_meant(library, question, verdict, fact):
    answer = library.ask(question)
    assert (answer.verdict, fact in answer.sentence) == (verdict, True), answer.text


def test_unless_denies_in_a_follow_up_too(library):
    talk = Conversation(library.adviser)
    talk.say("Is the invoice archived?")
    assert talk.say("And what about unless it is approved?").verdict == "no"


def test_a_label_with_a_bound_fits_only_that_bound(tmp_path):
    model = (MODELS / "invoice.bpmn").read_text().replace("Invoice approved?", "Total over 500?")
    library = load_text(tmp_path, model, "invoice.bpmn")
    assert library.ask("What if the total is over 500?").steps[0].label == "Pay invoice"
    assert library.ask("What if the total is 500?").verdict == "unknown"


def test_a_step_can_fail_where_a_handler_catches_that(tmp_path):
    model = (MODELS / "invoice.bpmn").read_text().replace("timerEventDef", "errorEventDef")
    library = load_text(tmp_path, model.replace(' cancelActivity="false"', ""), "invoice.bpmn")
    assert library.ask("Can the review fail?").verdict == "yes"
    assert library.ask("Can archiving fail?").verdict == "unknown"


@pytest.mark.parametrize(
    ("question", "verdict", "fact"),
    [
        ("Are all outcomes possible?", None, "Ends in"),
        ("Is there only one timer?", None, "(1)"),
        ("Must any steps be skipped?", None, "can do without"),
        ("Which steps are not always required?", None, "can do without"),
        ("Must it finish successfully?", "unknown", ""),
        ("Are there any signals?", "no", "signal"),
        ("Is there a deadline on reminding the approver?", "unknown", "says nothing"),
        ("Are there any errors on archiving the invoice?", "unknown", "says nothing"),
        ("Is returning the invoice always the last step?", "sometimes", "“Archive invoice”"),
    ],
)
def test_a_survey_claims_no_more_than_it_finds(question, verdict, fact):
    answer = ppl_rdf.load(MODELS / "invoice.bpmn").ask(question)
    assert (answer.verdict, fact in answer.sentence) == (verdict, True), answer.text


def test_a_what_if_names_the_step_that_fails_and_the_end(tmp_path):
    body = (
        '<task id="a" name="Fetch data"/><endEvent id="e" name="Given up"/>'
        '<boundaryEvent id="b" attachedToRef="a"><errorEventDefinition/></boundaryEvent>'
        '<sequenceFlow id="f" sourceRef="b" targetRef="e"/>'
    )
    answer = load_text(tmp_path, process(body), "p.bpmn").ask("What if there is an error?")
    assert answer.sentence.endswith("ends at “Given up”.")
    assert answer.understood.endswith("if “Fetch data” fails?")


def test_a_case_may_go_by_the_first_word_of_its_name(tmp_path):
    body = (
        '<startEvent id="s" name="Claim form received"/><task id="a" name="Check claim date"/>'
        '<task id="b" name="Check form"/><sequenceFlow id="f" sourceRef="s" targetRef="a"/>'
    )
    answer = load_text(tmp_path, process(body), "p.bpmn").ask("Is the claim always checked?")
    assert [each.subject[0].label for each in answer.readings] == ["Check claim date", "Check form"]


def test_nothing_is_optional_or_reached_in_a_model_that_gets_stuck():
    library = ppl_rdf.load(ROOT / "examples" / "behaviour" / "shipping.bpmn")
    assert library.ask("Can packing be skipped?").verdict == "unknown"
    assert "in no run" in library.ask("When is it shipped?").sentence


@pytest.mark.parametrize(
    "question",
    [
        "Did you send the purchase request to Dallas on Monday?",
        "Did you send the purchase request to Dallas and Austin?",
        "Did you send the purchase request from Dallas?",
        "Did you search the vendors again?",
    ],
)
def test_a_run_confirms_no_more_than_it_shows(library, question):
    run = play(library.catalog, read_scenario(ROOT / "examples" / "runs" / "laptop-bought.toml"))
    assert library.ask(question, run).verdict == "unknown"


def test_a_choice_in_a_run_does_not_answer_for_a_step(library):
    scenario = Scenario(procedures=["Handle invoice"], choices={"Invoice approved?": "no"})
    answer = library.ask("Was the rejected invoice paid?", play(library.catalog, scenario))
    assert answer.verdict == "unknown"


def test_the_questions_on_the_examples_keep_their_answers():
    cases = SETS["analyst"]()
    libraries = {model: ppl_rdf.load(ROOT / model) for model in {case.model for case in cases}}
    grades = [grade(case, libraries[case.model].ask(case.question)) for case in cases]
    assert (grades.count("wrong"), grades.count("right") >= 76) == (0, True)


def test_an_answer_at_one_choice_says_nothing_of_another_with_the_same_labels(tmp_path):
    flows = [("s", "g", ""), ("g", "e", "Refused"), ("g", "h", "Unclear")]
    flows += [("h", "t", "Refused"), ("h", "e", "Granted"), ("t", "e", "")]
    body = (
        '<startEvent id="s"/><exclusiveGateway id="g"/><exclusiveGateway id="h"/>'
        '<task id="t" name="Write letter"/><endEvent id="e"/>'
    ) + "".join(
        f'<sequenceFlow id="{a}{b}" sourceRef="{a}" targetRef="{b}" name="{name}"/>'
        for a, b, name in flows
    )
    answer = load_text(tmp_path, process(body), "p.bpmn").ask("Do we write a letter if refused?")
    assert [each.verdict for each in answer.readings] == ["no", "yes"]
