"""Counted rounds, completion conditions, ad-hoc scopes and wide splits, by their words."""

import pytest

from ppl_rdf.behaviour.game.repeats import MAX_COUNT
from ppl_rdf.runs.trace import Status
from tests.behaviour.drawn import bpmn, process
from tests.behaviour.game.constructs import (
    fitting,
    instances,
    paired,
    played,
    replayer,
    scope,
    verdict,
    words,
)


def loop(before):
    return f'<standardLoopCharacteristics testBefore="{before}" loopMaximum="2"/>'


def around(folder, marker):
    return bpmn(folder, process("start sub end", scope("sub", "start1 a b end1", marker)))


@pytest.mark.parametrize(
    ("marker", "counts"),
    [
        (instances(0, True), [0]),
        (instances(1, True), [1]),
        (instances("${3}", True), [3]),
        (instances("${n}", True), [0, 1, 2, 3]),
        (instances(2, True, "${done}"), [1, 2]),
        (loop("true"), [0, 1, 2]),
        (loop("false"), [1, 2]),
    ],
)
def test_rounds_in_turn_are_counted(tmp_path, marker, counts):
    library = around(tmp_path, marker)
    assert played(library, 6) == fitting(library, "ab", 6) == {"ab" * n for n in counts}
    relations = library.analysis.relations()["p"]
    assert relations.repeats("a") is (max(counts) > 1)
    assert (relations.occurs("a") == "always") is (min(counts) > 0)
    task = bpmn(tmp_path, process("start a end", f'<task id="a" name="a">{marker}</task>'))
    assert played(task, 3) == fitting(task, "a", 3) == {"a" * n for n in counts}


def test_rounds_at_once_interleave(tmp_path):
    allowed = {word for word in words("ab", 8) if paired(word)}
    assert fitting(around(tmp_path, instances()), "ab", 8) == allowed
    assert fitting(around(tmp_path, instances(3)), "ab", 8) == {w for w in allowed if len(w) == 6}
    assert played(around(tmp_path, instances(2))) == {"abab", "aabb"}


def test_a_completion_condition_cancels_the_rounds_that_have_begun(tmp_path):
    library = around(tmp_path, instances(2, completion="${enough}"))
    assert played(library) == fitting(library, "ab", 5) == {"ab", "aab", "aba", "aabb", "abab"}


def test_a_count_past_the_limit_proves_no_fit_and_still_a_departure(tmp_path):
    library = around(tmp_path, instances(MAX_COUNT + 1, True))
    replay = replayer(library).replay
    assert (replay("ab").status, replay("b").status) == (Status.UNKNOWN, Status.DEPARTED)
    assert verdict(library) == "sound"


@pytest.mark.parametrize("ordering", ["Parallel", "Sequential"])
def test_ad_hoc_steps_come_in_any_order_and_number(tmp_path, ordering):
    free = scope("sub", "a b; c", tag="adHocSubProcess", attributes=f'ordering="{ordering}"')
    library = bpmn(tmp_path, process("start sub end", free))
    allowed = {word for word in words("abc", 4) if paired(word)}
    assert played(library, 4) == allowed
    if ordering == "Parallel":
        assert fitting(library, "abc", 4) == allowed
    else:  # they are taken to overlap, which proves no fit
        replay = replayer(library).replay
        assert (replay("acb").status, replay("ba").status) == (Status.UNKNOWN, Status.DEPARTED)


@pytest.mark.parametrize("attributes", ["", 'cancelRemainingInstances="false"'])
def test_an_ad_hoc_scope_can_complete_between_two_steps_of_a_flow(tmp_path, attributes):
    enough = "<completionCondition>${enough}</completionCondition>"
    free = scope("sub", "a b", enough, "adHocSubProcess", attributes)
    library = bpmn(tmp_path, process("start sub end", free))
    assert played(library, 2) == fitting(library, "ab", 2) == {"", "a", "aa", "ab"}


def test_a_wide_inclusive_split_takes_every_set_of_its_arcs(tmp_path):
    names = "abcdefghijkl"
    paths = "; ".join(["start or1", *(f"or1 {name} or2" for name in names), "or2 z end"])
    replay = replayer(bpmn(tmp_path, process(paths))).replay
    assert all(replay(names[size::-1] + "z").fits for size in range(len(names)))
    assert all(replay(case).departure for case in ("z", "azb", "abzz", "aaz"))
    library = bpmn(tmp_path, process(paths.replace("or2", "and2")))
    assert verdict(library) == "unsound"
