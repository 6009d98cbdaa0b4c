"""Questions about whole models, about data, and about two steps, in several wordings each."""

import pytest

import ppl_rdf
from ppl_rdf.dialog.conversation import Conversation
from ppl_rdf.text.timers import timing
from tests.behaviour import drawn
from tests.command import MODELS, load_text
from tests.external import ROOT

INVOICE = (MODELS / "invoice.bpmn").read_text()


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(MODELS)


@pytest.mark.parametrize(
    ("wordings", "verdict", "fact"),
    [
        (
            "Is there a time limit on the review? | Does the review have a deadline?",
            "yes",
            "then “Remind approver”",
        ),
        ("How long do we wait before reminding the approver?", None, "after 3 days"),
        (
            "Which steps in order fulfilment are optional? | What can be skipped in fulfil order?",
            None,
            "(1): “Check credit”",
        ),
        ("Does anything run in parallel in handle invoice?", "yes", "Remind approver, beside"),
        ("Who is involved in handle invoice? | What roles are there?", None, "Accountant"),
        ("Which tasks can repeat in Find_Quotes_Online?", None, "(1): “search_vendors”"),
        ("Are there any loops in order fulfilment?", "no", "no tasks that can repeat"),
        ("What decisions are there in handle invoice?", None, "“Invoice approved?”"),
        (
            "Which step produces the quotes? | Where do the quotes come from?",
            None,
            "is given by “find_quotes”",
        ),
        ("Which steps use the quotes?", None, "“email_quotes”"),
        (
            "Does shipping have to wait until the goods are packed?"
            " | Is packing a prerequisite for shipping? | Does shipping depend on packing?"
            " | Must packing be finished before shipping can start?",
            "yes",
            "“Pack goods” comes before “Ship goods”",
        ),
        (
            "Is there a fixed order between picking and billing?"
            " | Does the order of picking and billing matter?",
            "no",
            "either order",
        ),
        ("Can picking and billing be done in any order?", "yes", "either order"),
        (
            "Does the same role record the invoice and archive it?"
            " | Are recording and archiving done by the same person?",
            "no",
            "Clerk",
        ),
        ("Are recording and archiving done by different people?", "yes", "Accountant"),
        ("Does the same role pay the invoice and archive it?", "yes", "Accountant"),
        (
            "Does the same person pay the invoice and archive it?"
            " | Are paying the invoice and archiving done by different people?",
            "unknown",
            "names roles, and not who fills them",
        ),
        ("Could a single case involve both archiving and returning?", "no", "no run has both"),
        ("If the invoice is rejected, where does it go?", None, "“Return invoice to supplier”"),
        ("What does the clerk do in this process?", None, "“Record invoice”"),
        ("Which steps make up order fulfilment?", None, "Check order"),
        ("Can the invoice be returned and still be archived?", "no", "no run has both"),
        ("Are archiving and returning mutually exclusive?", "yes", "no run has both"),
        ("Is the invoice paid if it is archived?", "yes", "every successful run with"),
        ("Is the review always followed by archiving?", "sometimes", "can do without it"),
        ("Is the invoice recorded just before it is archived?", "no", "comes “Review invoice”"),
        ("Does shipping come right after packing?", "yes", "comes “Ship goods”"),
        ("What happens between recording and archiving?", None, "“Review invoice” and “Pay"),
        ("Is recording the invoice the first step?", "yes", "first in “Handle invoice”"),
        ("Is reviewing the invoice the last step?", "no", "last in “Handle invoice”"),
        ("Is the credit checked only once?", "yes", "at most once"),
        ("Who is next after packing the goods?", None, "“Ship goods” is done by Shop"),
        ("Who archives the invoice if it is approved?", None, "is done by Accountant"),
        (
            "What does the accountant do after the review?"
            " | What does the accountant do right after the review?",
            None,
            "accountant does “Pay invoice”",
        ),
        ("Does every invoice end up archived?", "no", "“Archive invoice” occurs in some"),
        ("What happens to a rejected invoice?", None, "“Return invoice to supplier”"),
        ("What comes first in handling an invoice?", None, "Invoice received"),
        ("What comes last in handling an invoice?", None, "“Archive invoice”"),
    ],
)
def test_each_wording_gets_the_answer(library, wordings, verdict, fact):
    for question in wordings.split(" | "):
        answer = library.ask(question)
        assert (answer.verdict, fact in answer.text) == (verdict, True), f"{question}\n{answer}"
        assert not answer.readings


@pytest.mark.parametrize(
    ("file", "stuck"), [("behaviour/shipping.bpmn", True), ("models/order.bpmn", False)]
)
def test_getting_stuck_agrees_with_the_check(file, stuck):
    library = ppl_rdf.load(ROOT / "examples" / file)
    assert library.check().sound is not stuck
    for question in ("Can this process get stuck?", "Any deadlocks?"):
        assert library.ask(question).verdict == ("yes" if stuck else "no"), question
    assert ("no run reaches “Shipped”" in library.ask("Are there dead tasks?").text) is stuck
    assert library.ask("Does it always finish?").verdict == ("no" if stuck else "yes")


def test_the_type_of_a_task_says_who_does_it(tmp_path):
    tasks = (
        '<userTask id="a" name="Sign"/><serviceTask id="b" name="Post"/><task id="c" name="File"/>'
    )
    library = load_text(tmp_path, process(tasks), "p.bpmn")
    assert [s.label for s in library.ask("Which tasks are done by a human?").steps] == ["Sign"]
    verdicts = [
        library.ask(f"Is {it} automated?").verdict for it in ("posting", "signing", "filing")
    ]
    assert verdicts == ["yes", "no", "unknown"]
    verdicts = [library.ask(f"Is {it} task automated?").verdict for it in ("a", "every")]
    assert verdicts == ["yes", "no"]


def test_a_pause_is_no_deadline(tmp_path):
    timer = "<timerEventDefinition><timeDuration>P2D</timeDuration></timerEventDefinition>"
    pause = f'<intermediateCatchEvent id="pause">{timer}</intermediateCatchEvent>'
    library = drawn.bpmn(tmp_path, drawn.process("start pause post end", pause))
    assert library.ask("Are there any timers?").verdict == "yes"
    assert library.ask("Are there any deadlines?").verdict != "yes"


def test_two_tokens_on_one_path_do_not_keep_a_run_from_finishing(tmp_path):
    library = drawn.bpmn(tmp_path, drawn.process("start and sign xor post end; and file xor"))
    assert library.ask("Is it sound?").verdict == "no"
    assert library.ask("Does it always finish?").verdict != "no"


def test_a_pool_with_no_steps_is_a_pool(tmp_path):
    pools = (
        '<collaboration id="c"><participant id="s" name="Shop" processRef="p"/>'
        '<participant id="b" name="Bank"/></collaboration>'
    )
    library = drawn.bpmn(tmp_path, pools, drawn.process("start post end"))
    assert "Bank" in library.ask("What pools are there?").sentence


def test_a_task_that_only_one_caller_requires_is_not_mandatory(tmp_path):
    library = drawn.spark(
        tmp_path,
        ("rush", "[seq: [do: (pack)] [do: (post)]]"),
        ("tarry", "[seq: [do: (pack)] [select: (Urgent) [do: (post)] (True) []]]"),
        ("post", "[do: (stamp)]"),
    )
    assert {step.label for step in library.ask("Which steps are mandatory?").steps} == {"pack"}


@pytest.mark.parametrize(
    ("holds", "fails"),
    [
        ("notEnoughStock == 'false'", "notEnoughStock == 'true'"),
        ("notEnoughStock != true", "notEnoughStock == true"),
        ("!notEnoughStock", "notEnoughStock"),
        ("enoughStock == 'yes'", "enoughStock == 'no'"),
        ("enough.stock()", "!enough.stock()"),
    ],
)
def test_denials_in_a_name_and_in_a_test_cancel_out(tmp_path, holds, fails):
    flows = "".join(
        f'<task id="{task}" name="{task}"/><sequenceFlow id="to{task}" sourceRef="g"'
        f' targetRef="{task}"><conditionExpression>${{{test}}}</conditionExpression></sequenceFlow>'
        for task, test in (("Ship", holds), ("Reorder", fails))
    )
    library = load_text(tmp_path, process(f'<exclusiveGateway id="g"/>{flows}'), "p.bpmn")
    assert library.ask("What if there is enough stock?").steps[0].label == "Ship"
    assert library.ask("What if there is not enough stock?").steps[0].label == "Reorder"


def test_denials_in_two_terms_of_an_unread_test_do_not_cancel_out(tmp_path):
    body = (
        '<exclusiveGateway id="g" default="d"/><task id="Ship" name="Ship"/>'
        '<task id="Wait" name="Wait"/><sequenceFlow id="d" sourceRef="g" targetRef="Ship"/>'
        '<sequenceFlow id="f" sourceRef="g" targetRef="Wait"><conditionExpression>'
        "${!@stock &amp;&amp; !#stock}</conditionExpression></sequenceFlow>"
    )
    library = load_text(tmp_path, process(body), "p.bpmn")
    assert library.ask("What if there is no stock?").steps[0].label == "Wait"


def test_a_word_that_parts_two_steps_is_not_taken_from_the_notes_of_the_other(tmp_path):
    tasks = (
        '<task id="a" name="Standard repair"><documentation>Slower than premium, and cheap.'
        '</documentation></task><task id="b" name="Premium repair"/>'
    )
    library = load_text(tmp_path, process(tasks), "p.bpmn")
    assert (
        library.ask("Is the cheap premium repair required?").subject[:1]
        != library.ask("Is the standard repair required?").subject[:1]
    )


def test_a_shared_verb_does_not_mean_the_task_with_the_shortest_name(tmp_path):
    tasks = (
        '<task id="a" name="Print leaflet"/><task id="b" name="Choose large posters"/>'
        '<task id="c" name="Print large posters"/>'
        '<sequenceFlow id="f" sourceRef="b" targetRef="c"/>'
    )
    library = load_text(tmp_path, process(tasks), "p.bpmn")
    answer = library.ask("Must the large posters be chosen before we print them?")
    assert (answer.verdict, answer.steps[1].label) == ("yes", "Print large posters")


@pytest.mark.parametrize(("timer", "verdict"), [("P3D", "no"), ("R5/P3D", "yes")])
def test_what_a_cycle_sets_off_can_repeat(tmp_path, timer, verdict):
    library = load_text(tmp_path, INVOICE.replace("P3D", timer), "invoice.bpmn")
    assert library.ask("Can the approver be reminded twice?").verdict == verdict


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("PT4H", "after 4 hours"),
        ("P1M", "after 1 month"),
        ("PT1M", "after 1 minute"),
        ("R6/P1DT2H", "every 1 day 2 hours, at most 6 times"),
        ("2027-01-01", ""),
    ],
)
def test_a_timer_is_told_in_words(expression, text):
    assert timing(expression) == text


def test_it_is_the_last_subject_in_a_survey_too(library):
    talk = Conversation(library.adviser)
    talk.say("Who archives the invoice?")
    assert talk.say("Is there a time limit on it?").verdict == "unknown"


def process(body):
    namespace = "http://www.omg.org/spec/BPMN/20100524/MODEL"
    return f'<definitions xmlns="{namespace}"><process id="p">{body}</process></definitions>'
