"""Calls that are not looked into, and what another language cannot say, make no verdict surer."""

import pytest

import ppl_rdf
from tests.behaviour.drawn import bpmn, process, spark
from tests.behaviour.game.constructs import boundary, event, timer
from tests.behaviour.rules.policies import verdicts


@pytest.mark.parametrize(
    ("tests", "verdict"),
    [
        (("isValid(order)", "isInvalid(order)"), "sound"),
        (("isValid(order) and n > 5", "n &lt; 5"), "unsound"),
    ],
)
def test_a_gap_that_needs_the_answer_of_a_call_is_no_fault(tmp_path, tests, verdict):
    flows = "".join(
        f'<sequenceFlow id="to{n}" sourceRef="xor" targetRef="end">'
        f"<conditionExpression>{test}</conditionExpression></sequenceFlow>"
        for n, test in enumerate(tests)
    )
    (result,) = bpmn(tmp_path, process("start a xor; end", flows)).check().results
    assert result.verdict == verdict


def test_a_missing_callee_could_lead_to_any_task(tmp_path):
    call = '<callActivity id="billing" name="billing" calledElement="gone"/>'
    returns = process("start2 refund end2", name="returns")
    for extra, verdict in ((call, "unknown"), ("", "no")):
        library = bpmn(tmp_path, process("start pack billing end", extra, "shipping"), returns)
        assert library.ask("Can refund happen in shipping?").verdict == verdict


def test_a_choice_of_which_only_the_first_branch_runs_stays_so_in_bpmn(tmp_path):
    original = spark(tmp_path, ("p", "[or: [do: (a)] [do: (b)]]"))
    original.save(tmp_path / "written.bpmn")
    for library in (original, ppl_rdf.load(tmp_path / "written.bpmn")):
        assert verdicts(tmp_path, library, 'no "a" occurs', 'no "b" occurs') == [
            "broken",
            "unknown",
        ]


def test_a_signal_to_several_threads_of_a_step_is_marked(tmp_path):
    signal = '<signalEventDefinition signalRef="s"/>'
    parts = event("intermediateCatchEvent", "hear", signal) + event("endEvent", "tell", signal)
    for cycle, marked in (("R/PT1H", True), ("R1/PT1H", False)):
        handler = boundary("again", "a", timer("timeCycle", cycle))
        drawn = process("start a tell; again hear b end", parts + handler)
        library = bpmn(tmp_path, '<signal id="s" name="s"/>', drawn)
        marks = library.analysis.of(library.catalog.find("p")).game.marks
        assert [mark.step.id for mark in marks] == ["tell"] * marked
