"""What is compensated, and caught, where scopes are cancelled or tokens meet."""

import pytest

from tests.behaviour.drawn import bpmn, process
from tests.behaviour.game.constructs import (
    COMPENSATE,
    MESSAGE,
    boundary,
    event,
    fitting,
    instances,
    played,
    scope,
    undone_by,
    verdict,
)

UNDO = event("intermediateThrowEvent", "undo", COMPENSATE)


def test_what_a_cancelled_scope_has_done_is_not_compensated(tmp_path):
    inner = scope("sub", "start1 a b end1", undone_by("a", "x"))
    alarm = event("startEvent", "alarm", MESSAGE) + UNDO
    handler = scope("how", "alarm undo z end2", alarm, attributes='triggeredByEvent="true"')
    library = bpmn(tmp_path, process("start sub end", inner + handler))
    assert played(library) == {"z", "az", "abz", "abxz", "ab"}


def test_rounds_are_compensated_only_once_all_are_done(tmp_path):
    twice = f'<task id="a" name="a">{instances(2, True)}</task>' + undone_by("a", "x")
    library = bpmn(tmp_path, process("start and1 a end; and1 undo end1", twice + UNDO))
    assert played(library) == {"aa", "aaxx"}


def test_a_throw_waits_only_for_what_it_has_set_off(tmp_path):
    throws = UNDO + event("endEvent", "again", COMPENSATE) + undone_by("a", "x")
    library = bpmn(tmp_path, process("start a and1 undo z end; and1 again", throws))
    assert played(library) == fitting(library, "axz", 3) == {"axz", "azx"}


def test_two_tokens_may_reach_an_end_that_compensates(tmp_path):
    last = event("endEvent", "undo", COMPENSATE) + undone_by("a", "x")
    assert verdict(bpmn(tmp_path, process("start and1 a undo; and1 b undo", last))) == "sound"


def test_a_replay_does_not_compensate_inside_a_callee(tmp_path):
    call = '<callActivity id="c" calledElement="q"/>' + UNDO
    callee = process("start1 a end1", undone_by("a", "x"), "q")
    library = bpmn(tmp_path, process("start c undo z end", call), callee)
    assert fitting(library, "axz", 3) == {"z", "az"}


@pytest.mark.parametrize(("outer", "reached"), [("one", False), ("two", True)])
def test_a_code_gets_no_further_than_its_nearest_handler(tmp_path, outer, reached):
    errors = '<error id="one" errorCode="1"/><error id="two" errorCode="2"/>'
    near = boundary("near", "a", '<errorEventDefinition errorRef="one"/>', True)
    far = boundary("far", "sub", f'<errorEventDefinition errorRef="{outer}"/>', True)
    inner = scope("sub", "start1 a end1; near end1", near)
    library = bpmn(tmp_path, errors, process("start sub end; far z end", inner + far))
    assert ("az" in played(library)) == reached
