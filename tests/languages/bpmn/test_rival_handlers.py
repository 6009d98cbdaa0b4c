"""Two handlers on one host for one code."""

import pytest

from tests.command import load_text
from tests.languages.bpmn.diagrams import definitions, flows

CAMUNDA_7 = 'xmlns:c="http://camunda.org/schema/1.0/bpmn" c:asyncBefore="true"'
CODES = '<error id="a" errorCode="A"/><error id="same" errorCode="A"/><error id="b" errorCode="B"/>'


def verdict(folder, first, second, vendor="", stuck="second"):
    """The handler `stuck` leads to a join that waits for ever."""
    handlers = "".join(
        f'<boundaryEvent id="{name}" attachedToRef="work"><errorEventDefinition {error}/>'
        "</boundaryEvent>"
        for name, error in (("first", first), ("second", second))
    )
    other = "first" if stuck == "second" else "second"
    process = f"""<process id="p"><startEvent id="start"/><serviceTask id="work" {vendor}/>
        {handlers}<exclusiveGateway id="or"/><task id="x"/><task id="y"/><parallelGateway id="and"/>
        <endEvent id="end"/>{flows("start", "work", "end")}{flows(other, "end")}
        {flows(stuck, "or", "x", "and", "end")}{flows("or", "y", "and")}</process>"""
    library = load_text(folder, definitions(CODES + process), "model.bpmn")
    return library.check().results[0].verdict.value


@pytest.mark.parametrize("errors", [('errorRef="a"', 'errorRef="same"'), ("", "")])
def test_the_later_may_win_unless_the_engine_says(tmp_path, errors):
    assert verdict(tmp_path, *errors) == "unknown"
    assert verdict(tmp_path, *errors, stuck="first") == "unsound"
    assert verdict(tmp_path, *errors, CAMUNDA_7) == "sound"


def test_other_codes_are_no_rivals(tmp_path):
    assert verdict(tmp_path, 'errorRef="a"', 'errorRef="b"') == "unsound"
