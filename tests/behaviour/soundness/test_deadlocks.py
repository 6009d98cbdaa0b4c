"""A deadlock says which join is stuck, for which branch, and why that does not come."""

import pytest

from tests.behaviour.drawn import bpmn, process

TIMER = (
    '<boundaryEvent id="late" name="late" attachedToRef="a"><timerEventDefinition/></boundaryEvent>'
)


def problems(folder, paths, extra=""):
    return bpmn(folder, process(paths, extra)).check().results[0].problems


@pytest.mark.parametrize(
    ("paths", "extra", "cause"),
    [
        (
            "start and1 a and2 end; and1 xor b and2; xor c end2",
            "",
            "'and2' waits for the branch from 'b', which was skipped when 'xor' went to 'c'",
        ),
        (
            "start and1 a and2 end; and1 b and2; late end2",
            TIMER,
            "'and2' waits for the branch from 'a', which 'late' interrupted",
        ),
        (
            "start a and end; b and",
            "",
            "'and' waits for the branch from 'b', which this run never enters",
        ),
        (
            "start and1 a and3 end; and1 b and2 c and3; d and2; e and3",
            "",
            "'and3' waits for the branch from 'c', which is held up at 'and2'",
        ),
    ],
)
def test_the_cause(paths, extra, cause, tmp_path):
    deadlock = [each for each in problems(tmp_path, paths, extra) if each.kind == "deadlock"][-1]
    assert cause in deadlock.causes and cause in str(deadlock)
    assert deadlock.to_json()["causes"] == list(deadlock.causes)


def test_unnamed_gateways_are_told_by_their_neighbours(tmp_path):
    unnamed = '<exclusiveGateway id="G1"/><parallelGateway id="G2"/>'
    deadlock, *others = problems(tmp_path, "start pack G1 a G2 ship; G1 b G2", unnamed)
    assert deadlock.message.endswith("at the parallel join after 'a' and before 'ship'")
    assert "when the exclusive gateway after 'pack' and before 'a' went" in deadlock.causes[0]
    assert [each.steps[0].step.id for each in others] == ["ship"]  # a token does reach the join
