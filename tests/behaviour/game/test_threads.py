"""Handlers that fire again, and rounds that overlap, against the words that BPMN allows them."""

import pytest

from ppl_rdf.behaviour.relations import Relation
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.scenario import ExternalInput, Scenario
from tests.behaviour.drawn import bpmn, process
from tests.behaviour.game.constructs import (
    MESSAGE,
    boundary,
    event,
    fitting,
    instances,
    paired,
    played,
    replayer,
    scope,
    timer,
    verdict,
    words,
)


def reminded(folder, definition, paths="on a b end2"):
    return bpmn(folder, process(f"start h end; {paths}", boundary("on", "h", definition)))


@pytest.mark.parametrize(
    ("definition", "most"),
    [
        (timer("timeDuration", "PT1H"), 1),
        (timer("timeDate", "2030-01-01T00:00:00Z"), 1),
        (timer("timeDuration", "${delay}"), 1),
        (timer("timeCycle", "R3/PT1H"), 3),
        (timer("timeCycle", "R/PT1H"), 9),
        (timer("timeCycle", "0 0 9 * * ?"), 9),
        (MESSAGE, 9),
    ],
)
def test_a_handler_fires_as_often_as_its_trigger_allows(tmp_path, definition, most):
    library = reminded(tmp_path, definition, "on a end2")
    allowed = {"h" + "a" * n for n in range(min(most, 5) + 1)}
    assert {word for word in played(library, 6) if word[0] == "h"} == allowed
    assert {word for word in fitting(library, "ha", 6) if word[0] == "h"} == allowed
    assert verdict(library) == "sound"


def test_each_firing_is_a_thread_of_its_own(tmp_path):
    library = reminded(tmp_path, MESSAGE)
    allowed = {word for word in words("hab", 6) if word.count("h") == 1 and paired(word)}
    assert fitting(library, "hab", 6) == allowed
    assert played(library, 5) == {word for word in allowed if len(word) <= 5 and word[0] == "h"}
    relations = library.analysis.relations()["p"]
    assert relations.holds("a", Relation.CONCURRENT, "b") and relations.repeats("a")


def test_a_replay_takes_as_many_threads_as_its_case_needs(tmp_path):
    replay = replayer(reminded(tmp_path, MESSAGE)).replay
    assert replay("a" * 9 + "h" + "b" * 9).fits
    assert replay("a" * 9 + "h" + "b" * 10).departure.event == 20


def test_threads_within_threads(tmp_path):
    inner = scope("inner", "start2 a b end2", instances())
    outer = scope("outer", "start1 c inner end1", inner + instances())
    replay = replayer(bpmn(tmp_path, process("start outer end", outer))).replay
    assert replay("ccaaaaaabbbbbb").fits and replay("ccaaaaabbbbbb").departure


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("on and1 a and2 end2; and1 b and2", "sound"),
        ("on and1 a xor c end2; and1 b xor", "unsound"),  # within one thread
        ("on a c; h c end2", "unsound"),  # with the main flow
        ("on a end", "sound"),
    ],
)
def test_only_tokens_of_different_threads_may_pass_each_other(tmp_path, paths, expected):
    assert verdict(reminded(tmp_path, MESSAGE, paths)) == expected


def test_a_terminate_end_stops_only_its_own_firing(tmp_path):
    events = event("startEvent", "on", MESSAGE, 'isInterrupting="false"')
    events += event("endEvent", "stop", "<terminateEventDefinition/>")
    handler = scope("sub", "on a b stop", events, attributes='triggeredByEvent="true"')
    library = bpmn(tmp_path, process("start h end", handler))
    allowed = {word for word in words("hab", 5) if word.count("h") == 1 and paired(word)}
    assert played(library, 5) == fitting(library, "hab", 5) == allowed


@pytest.mark.parametrize(("count", "expected"), [(3, "sound"), (5, "unknown")])
def test_a_partner_that_waits_for_all_rounds_is_no_deadlock(tmp_path, count, expected):
    rounds = scope("each", "start1 bid hear end1", instances(count))
    sellers = process("start each end", rounds)
    sub = scope("takes", "start3 take end3", instances(count, True))
    sub += scope("tells", "start4 tell end4", instances(count, True))
    buyer = process("start2 takes tells end2", sub, "q")
    flows = (
        '<collaboration id="c"><messageFlow id="m1" sourceRef="bid" targetRef="take"/>'
        '<messageFlow id="m2" sourceRef="tell" targetRef="hear"/></collaboration>'
    )
    found = verdict(bpmn(tmp_path, flows, sellers, buyer))
    assert found == expected


def test_a_run_fires_a_handler_for_each_message_up_to_its_count(tmp_path):
    waiting = '<receiveTask id="h" name="h"/>' + boundary("on", "h", timer("timeCycle", "R2/PT1H"))
    library = bpmn(tmp_path, process("start h end; on a end2", waiting))
    trace = play(library.catalog, Scenario(now=ExternalInput(events=("on", "on", "on"))))
    assert [each.step for each in trace.occurrences].count("a") == 2
