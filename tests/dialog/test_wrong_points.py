"""Questions that lie close to another one, whose answer would mislead."""

from itertools import pairwise

import pytest

import ppl_rdf
from ppl_rdf.dialog import Conversation
from tests.command import MODELS, load_text
from tests.dialog.test_kinds import process

_TIMER = "<timerEventDefinition><{0}>{1}</{0}></timerEventDefinition>"


def flows(*paths):
    pairs = (pair for path in paths for pair in pairwise(path))
    return "".join(f'<sequenceFlow id="{a}{b}" sourceRef="{a}" targetRef="{b}"/>' for a, b in pairs)


def tasks(**names):
    return "".join(f'<task id="{key}" name="{name}"/>' for key, name in names.items())


@pytest.fixture
def load(tmp_path):
    def loaded(body):
        ends = '<startEvent id="s"/><endEvent id="e"/>'
        return load_text(tmp_path, process(ends + body), "p.bpmn")

    return loaded


@pytest.fixture
def signing(load):
    """One of two signers signs, and then the number of signatures is tested."""
    return load(
        tasks(a="Do Signer-1 Signing", b="Do Signer-2 Signing", c="Stamp deed", d="Chase notary")
        + '<exclusiveGateway id="g"/><exclusiveGateway id="h" default="hd"/>'
        + '<sequenceFlow id="hc" sourceRef="h" targetRef="c">'
        "<conditionExpression>${signer_count > 1}</conditionExpression></sequenceFlow>"
        + flows("sgahde", "gbh", "ce")
    )


@pytest.mark.parametrize("who", ["all two signers", "all signers", "both signers", "each signer"])
def test_all_of_some_steps_is_not_any_one_of_them(signing, who):
    assert signing.ask("Does a signer have to sign?").verdict == "yes"
    assert signing.ask(f"Do {who} have to sign?").verdict == "unknown"


@pytest.mark.parametrize(
    "question", ["What if signer 1 signs?", "Can the deed be stamped when signer 2 has not signed?"]
)
def test_a_number_in_a_name_is_no_value(signing, question):
    assert "signer_count" not in signing.ask(question).understood
    assert signing.ask("What if the signer count is 2?").steps[0].label == "Stamp deed"


def reminded(load, work, timer=""):
    return load(
        tasks(a=work, b="Print receipt", c="Nudge owner")
        + f'<boundaryEvent id="t" name="{timer}" attachedToRef="a" cancelActivity="false">'
        + _TIMER.format("timeCycle", "R/PT1H")
        + '</boundaryEvent><endEvent id="f"/>'
        + flows("sabe", "tcf")
    )


@pytest.mark.parametrize(("work", "timer"), [("Signer-1", ""), ("Audit", "Audit overdue")])
def test_that_a_task_is_finished_is_not_its_timer(load, work, timer):
    library = reminded(load, work, timer)
    assert library.ask(f"When {work} is finished, what runs?").steps[0].label == "Print receipt"
    assert library.ask(f"What if {work} is late?").steps[0].label == "Nudge owner"


def test_a_step_on_a_side_path_is_not_needed_to_get_to_another(load):
    library = reminded(load, "Audit")
    assert library.ask("Is Nudge owner needed in order to get to Print receipt?").verdict == "no"
    assert library.ask("Is Audit needed in order to get to Print receipt?").verdict == "yes"


def test_a_wait_runs_beside_a_task(load):
    library = load(
        tasks(a="Lay table", b="Serve tea")
        + '<parallelGateway id="g"/><parallelGateway id="h"/>'
        + '<intermediateCatchEvent id="w" name="Let it brew">'
        + _TIMER.format("timeDuration", "PT5M")
        + "</intermediateCatchEvent>"
        + flows("sgahbe", "gwh")
    )
    assert library.ask("What runs alongside Lay table?").sentence.endswith(": “Let it brew”.")
    assert library.ask("What runs alongside Serve tea?").sentence.endswith(": nothing.")


def packing(load, loop=""):
    return load(
        f'<subProcess id="x" name="Crate packing">{loop}<startEvent id="i"/><endEvent id="o"/>'
        + tasks(a="Fold lid", b="Glue label")
        + flows("iabo")
        + "</subProcess>"
        + flows("sxe")
    )


def test_inside_a_sub_process_are_its_steps(load):
    library = packing(load)
    answer = library.ask("What goes on inside the Crate packing subprocess?")
    assert [step.label for step in answer.steps] == ["Fold lid", "Glue label"]
    assert library.ask("Is Crate packing a subprocess?").verdict == "yes"


@pytest.mark.parametrize("place", ["this process", "Crate packing"])
def test_to_get_out_of_something_is_not_to_do_it(load, place):
    assert packing(load).ask(f"How do I get out of {place}?").verdict == "unknown"


@pytest.mark.parametrize(
    ("loop", "verdict"),
    [
        ("", "no"),
        ("<multiInstanceLoopCharacteristics/>", "yes"),
        ('<multiInstanceLoopCharacteristics isSequential="true"/>', "yes"),
        ("<standardLoopCharacteristics/>", "yes"),
    ],
)
def test_a_sub_process_with_rounds_repeats(load, loop, verdict):
    assert packing(load, loop).ask("Can Crate packing occur more than once?").verdict == verdict


def test_skipping_a_step_of_a_callee_has_two_readings():
    answer = ppl_rdf.load(MODELS / "invoice.bpmn").ask("Can we skip the bank details check?")
    assert [(each.verdict, each.understood) for each in answer.readings] == [
        ("yes", "Can “Check bank details” be left out of “Handle invoice”?"),
        ("no", "Can “Check bank details” be left out of “Pay supplier”?"),
    ]


def test_it_is_the_step_that_was_supposed_to_fail(load):
    handler = '<boundaryEvent id="h" attachedToRef="b"><errorEventDefinition/></boundaryEvent>'
    steps = tasks(a="Take order", b="Charge card", c="Ship goods", d="Warn buyer")
    talk = Conversation(load(steps + handler + flows("sabce", "hde")).adviser)
    talk.say("What comes after Ship goods?")
    assert "Warn buyer" in talk.say("What happens if charging the card fails?").sentence
    assert "Take order" in talk.say("What comes before it?").sentence
