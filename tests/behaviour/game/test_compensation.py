"""Compensation and transactions (BPMN 2.0.2, 13.5.5), in the search, in replay and in a run."""

import pytest

from ppl_rdf.runs.outside import Result
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.scenario import Scenario
from ppl_rdf.runs.trace import Status
from tests.behaviour.drawn import bpmn, process
from tests.behaviour.game.constructs import (
    COMPENSATE,
    boundary,
    event,
    fitting,
    instances,
    played,
    scope,
    undone_by,
    verdict,
)

UNDO = undone_by("a", "x") + undone_by("b", "y")
CANCEL = "<cancelEventDefinition/>"
ERROR = "<errorEventDefinition/>"


def throw(attributes=""):
    return event("intermediateThrowEvent", "undo", f"<compensateEventDefinition {attributes}/>")


def transaction(paths):
    inner = scope("tx", paths, UNDO + event("endEvent", "cancel", CANCEL), "transaction")
    return inner + boundary("cancelled", "tx", CANCEL, True)


def handled_inside():
    events = event("startEvent", "asked", COMPENSATE) + event("endEvent", "pass", COMPENSATE)
    handler = scope("how", "asked y pass", events, attributes='triggeredByEvent="true"')
    return scope("sub", "start1 a end1", undone_by("a", "x") + handler)


TWICE = f'<task id="a" name="a">{instances(2, True)}</task>' + undone_by("a", "x")
MODELS = [
    ("start a b undo z end", UNDO + throw(), {"abyxz"}),
    ("start a b undo z end", UNDO + throw('activityRef="a"'), {"abxz"}),
    (
        "start a undo z end",
        undone_by("a", "x") + throw('waitForCompletion="false"'),
        {"axz", "azx"},
    ),
    ("start a undo b end", UNDO + throw(), {"axb"}),
    ("start a b undo", UNDO + event("endEvent", "undo", COMPENSATE), {"abyx"}),
    ("start and1 a and2 undo end; and1 b and2", UNDO + throw(), {"abxy", "abyx", "baxy", "bayx"}),
    ("start a undo z end", TWICE + throw(), {"aaxxz"}),
    ("start sub undo z end", scope("sub", "start1 a b end1", UNDO) + throw(), {"abyxz"}),
    ("start sub undo z end", handled_inside() + throw(), {"ayxz"}),
    ("start tx end; cancelled z end2", transaction("start1 a b cancel"), {"abyxz"}),
    ("start tx z end", transaction("start1 a b end1"), {"abz"}),
]


@pytest.mark.parametrize(("paths", "extra", "allowed"), MODELS, ids=range(len(MODELS)))
def test_what_is_done_is_undone_in_reverse_before_the_flow_goes_on(tmp_path, paths, extra, allowed):
    library = bpmn(tmp_path, process(paths, extra))
    assert played(library) == fitting(library, "abxyz", 5) == allowed
    assert verdict(library) == "sound"
    trace = play(library.catalog, Scenario())
    assert trace.status is Status.SUCCEEDED
    assert "".join(each.step for each in trace.occurrences if len(each.step) == 1) in allowed


def test_a_scope_that_is_still_active_is_not_compensated(tmp_path):
    extra = scope("sub", "start1 a b end1", undone_by("a", "x")) + throw()
    library = bpmn(tmp_path, process("start and sub end; and undo end2", extra))
    assert played(library) == {"ab", "abx"}


def test_a_cancellation_leaves_an_earlier_instance_of_its_transaction_done(tmp_path):
    extra = transaction("start1 a xor end1; xor cancel")
    library = bpmn(tmp_path, process("start tx tx; cancelled end2", extra))
    assert played(library, 4) == fitting(library, "ax", 4) == {"ax", "aax", "aaax"}
    assert verdict(library) == "sound"


def test_compensation_in_rounds_that_overlap_is_not_exact(tmp_path):
    extra = scope("sub", "start1 a undo end1", undone_by("a", "x") + throw() + instances())
    assert verdict(bpmn(tmp_path, process("start sub end", extra))) == "unknown"


def test_a_compensation_handler_that_does_not_interrupt_beside_a_reminder(tmp_path):
    extra = undone_by("a", "x").replace('cancelActivity="true"', 'cancelActivity="false"')
    extra += throw() + boundary("late", "a", "<timerEventDefinition/>")
    library = bpmn(tmp_path, process("start a undo end; late end2", extra))
    assert played(library) == fitting(library, "ax", 3) == {"ax"}


def test_a_scope_that_was_cancelled_is_not_compensated(tmp_path):
    extra = scope("sub", "start1 a b end1", undone_by("a", "x")) + throw()
    extra += boundary("late", "sub", "<timerEventDefinition/>", True)
    library = bpmn(tmp_path, process("start sub end; late undo end2", extra))
    assert played(library) == {"", "a", "ab"}


def on_error(paths, extra=""):
    start = event("startEvent", "failed", ERROR)
    return scope("rescue", f"failed {paths}", start + extra, attributes='triggeredByEvent="true"')


INSIDE = undone_by("a", "x")
FAILING = [
    ("start sub undo end", scope("sub", "start1 a end1", INSIDE + on_error("b end2")), "ab ax"),
    (
        "start sub undo end; late b end2",
        scope("sub", "start1 a end1", INSIDE) + boundary("late", "sub", ERROR, True),
        "ax ab",
    ),
    (
        "start outer end; late z end3",
        scope(
            "outer",
            "start2 sub undo end4",
            scope("sub", "start1 a end1", INSIDE + on_error("b end2")) + throw(),
        )
        + boundary("late", "outer", ERROR, True),
        "ab abz ax axz",
    ),
    ("start a b end", INSIDE + on_error("y undo end2", throw()), "ab ay abyx"),
]


@pytest.mark.parametrize(("paths", "extra", "allowed"), FAILING, ids=range(len(FAILING)))
def test_a_failure_of_compensation_passes_handlers_that_no_longer_listen(
    tmp_path, paths, extra, allowed
):
    extra += "" if 'id="undo"' in extra else throw()
    assert played(bpmn(tmp_path, process(paths, extra))) == set(allowed.split())


def test_a_run_whose_compensation_fails_does_not_enter_a_finished_scope(tmp_path):
    paths, extra, _ = FAILING[2]
    scenario = Scenario(actions={"x": Result(fails="no")})
    trace = play(bpmn(tmp_path, process(paths, extra)).catalog, scenario)
    assert [each.step for each in trace.occurrences if len(each.step) == 1] == ["a", "x", "z"]
