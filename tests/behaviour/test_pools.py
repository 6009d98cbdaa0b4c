"""Every command agrees on a task that waits in vain for another pool's message."""

from tests.behaviour.drawn import bpmn, process


def test_check_relations_and_the_graph_agree(tmp_path):
    flow = '<messageFlow id="m" sourceRef="tell" targetRef="hear"/>'
    flow = f"<collaboration>{flow}</collaboration>"
    race = (
        '<eventBasedGateway id="race"/><receiveTask id="hear" name="hear"/>'
        '<intermediateCatchEvent id="late"><timerEventDefinition/></intermediateCatchEvent>'
    )
    waiting = process("start race hear pay end; race late chase end2", race)
    library = bpmn(tmp_path, flow, waiting, process("start3 rest end3; tell end3", name="q"))
    checked = {each.steps[0].step.id for each in library.check("p").results[0].problems}
    assert {"hear", "pay"} <= checked
    assert set(library.named_query("dead-steps", procedure="p").column("stepLabel")) == checked
    relations = library.relations()["p"]
    assert [relations.occurs(t) for t in ("hear", "pay", "chase")] == ["never", "never", "always"]
    mandatory = library.named_query("mandatory-tasks", procedure="p").column("taskLabel")
    assert list(mandatory) == ["chase"]
    assert "pay" not in library.relations().involvement(relations).to_json()["sometimes"]
    assert library.ask('Can "pay" happen?').verdict == "no"
