"""Errors and escalations by their codes, within a procedure and across calls."""

import pytest

from tests.behaviour.drawn import bpmn, process
from tests.behaviour.game.constructs import boundary, event, played, scope
from tests.command import ppl

CODES = (
    '<escalation id="late" escalationCode="late"/><escalation id="odd" escalationCode="odd"/>'
    '<error id="x" errorCode="X"/><error id="y" errorCode="Y"/><error id="any" name="Any"/>'
    '<error id="other" name="Other"/><error id="worked" errorCode="= reason"/>'
)


def escalation(code):
    return f'<escalationEventDefinition escalationRef="{code}"/>'


def error(code):
    return f'<errorEventDefinition errorRef="{code}"/>'


def call(name, callee):
    return f'<callActivity id="{name}" name="{name}" calledElement="{callee}"/>'


def chain(folder, caught, interrupts=True):
    handler = boundary("on", "c", escalation(caught), interrupts)
    throws = event("intermediateThrowEvent", "up", escalation("late"))
    return bpmn(
        folder,
        CODES,
        process("start c n end; on h end2", call("c", "q") + handler),
        process("start3 d end3", call("d", "r"), "q"),
        process("start4 a up b end4", throws, "r"),
    )


def rules(folder, library, *sentences):
    (folder / "r.rules").write_text("\n".join(sentences))
    return [each.verdict for each in library.check_rules(folder / "r.rules").results]


@pytest.mark.parametrize(
    ("caught", "interrupts", "expected"),
    [
        ("late", True, ["holds", "holds", "holds"]),
        ("odd", True, ["broken", "broken", "broken"]),
        ("late", False, ["unknown", "unknown", "unknown"]),
    ],
)
def test_an_escalation_reaches_a_handler_two_calls_up(tmp_path, caught, interrupts, expected):
    library = chain(tmp_path, caught, interrupts)
    sentences = "an h must occur in p", "no b occurs in p", "no n occurs in p"
    assert rules(tmp_path, library, *sentences) == expected


@pytest.mark.parametrize("interrupts", [True, False])
def test_callees_in_other_files_give_the_same_verdicts_file_by_file(tmp_path, interrupts):
    handler = boundary("on", "c", escalation("late"), interrupts)
    throws = event("intermediateThrowEvent", "up", escalation("late"))
    throws += event("startEvent", "asked", "<messageEventDefinition/>")
    parts = (
        process("start c n end; on h end2", call("c", "q") + handler),
        process("start3 d end3", call("d", "r"), "q"),
        process("start4 a up end4; asked end4", throws, "r"),
    )
    for number, part in enumerate(parts):
        bpmn(tmp_path, CODES, part)
        (tmp_path / "model.bpmn").rename(tmp_path / f"{number}.bpmn")
    whole = ppl("check", tmp_path)
    assert ppl("check", tmp_path, "--jobs=1") == whole
    assert ("dead step" in str(whole)) is interrupts


def failing(folder, thrown, first, second):
    inner = scope("sub", "start1 boom", event("endEvent", "boom", error(thrown)))
    handlers = boundary("on1", "sub", error(first)) + boundary("on2", "sub", error(second))
    return bpmn(folder, CODES, process("start sub end; on1 a end2; on2 b end3", inner + handlers))


@pytest.mark.parametrize(
    ("thrown", "first", "second", "handled"),
    [
        ("x", "any", "x", {"b"}),
        ("y", "x", "any", {"b"}),
        ("other", "any", "other", {"b"}),
        ("worked", "x", "y", {"a", "b"}),
        ("y", "x", "x", set()),
    ],
)
def test_the_handler_that_fits_a_code_best_catches_it(tmp_path, thrown, first, second, handled):
    library = failing(tmp_path, thrown, first, second)
    assert played(library) == handled
    (result,) = library.analysis.check().results
    assert any(each.kind == "uncaught-code" for each in result.problems) is not bool(handled)
