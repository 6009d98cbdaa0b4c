"""No missing file, copy, renamed task or computed assignee makes a broken rule hold."""

import shutil

import pytest

import ppl_rdf
from tests.behaviour.drawn import process
from tests.external import ROOT

SPACES = (
    'xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"'
    ' xmlns:c="http://camunda.org/schema/1.0/bpmn" xmlns:z="http://camunda.org/schema/zeebe/1.0"'
)
CALL = '<callActivity id="call" name="call" calledElement="sub"/>'


def load(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        is_model = name.endswith(".bpmn")
        (folder / name).write_text(
            f"<definitions {SPACES}>{text}</definitions>" if is_model else text
        )
    return ppl_rdf.load(folder)


def judged(library, folder, *rules):
    (folder / "r.rules").write_text("\n".join(rules))
    return [each.verdict for each in library.check_rules(folder / "r.rules").results]


@pytest.mark.parametrize(
    ("paths", "rule", "verdict"),
    [
        ("start call approve pay", "every pay is preceded by approve", "unknown"),
        ("start approve call pay", "every pay is preceded by approve", "holds"),
        ("start pay book call", "every pay is followed by book", "unknown"),
        ("start pay call book", "every pay is followed by book", "holds"),
        ("start pay call", "pay occurs at most once", "unknown"),
        ("start pay; call", "pay occurs at most once", "holds"),
        ("start call; pay", "no pay occurs", "unknown"),
        ("start call pay", "no pay occurs", "broken"),
        ("start call pay", "pay must occur", "holds"),
    ],
)
def test_a_missing_callee(paths, rule, verdict, tmp_path):
    library = load(tmp_path, {"a.bpmn": process(paths, CALL)})
    assert judged(library, tmp_path, rule) == [verdict]
    (result,) = library.check().results
    assert result.verdict == "sound" and "not among the sources" in str(result)


@pytest.mark.parametrize(
    ("listed", "verdict"), [("sub", "holds"), ("s*", "holds"), ("x", "unknown")]
)
def test_an_external_callee(listed, verdict, tmp_path):
    files = {"a.bpmn": process("start pay call", CALL), "ppl.toml": f'external = ["{listed}"]'}
    assert judged(load(tmp_path, files), tmp_path, "pay occurs at most once") == [verdict]


@pytest.mark.parametrize(
    ("others", "verdict", "warned"),
    [
        ({"x/1.bpmn": "start rest", "y/2.bpmn": "start pay"}, "broken", True),
        ({"1.bpmn": "start rest", "y/2.bpmn": "start pay"}, "holds", False),
        ({"1.bpmn": "start pay", "1 - Copy.bpmn": "start pay"}, "broken", False),
    ],
)
def test_processes_with_one_id(others, verdict, warned, tmp_path):
    files = {name: process(paths, name="sub") for name, paths in others.items()}
    library = load(tmp_path, {"a.bpmn": process("start pay call", CALL), **files})
    assert any("is the id of 2 processes" in each.message for each in library.diagnostics) is warned
    library.save(tmp_path / "out" / "export.ttl")
    for each in (library, ppl_rdf.load(tmp_path / "out" / "export.ttl")):
        assert judged(each, tmp_path, "pay occurs at most once") == [verdict]


def zeebe(assignee):
    return f'><extensionElements><z:assignmentDefinition assignee="{assignee}"/></extensionElements'


@pytest.mark.parametrize(
    ("one", "other", "verdict"),
    [
        ('c:assignee="${who}" c:candidateGroups="x"', 'c:assignee="#{ who }"', "broken"),
        (zeebe("=who"), zeebe("= who"), "broken"),
        ('c:assignee="${who}" c:candidateGroups="x"', 'c:candidateGroups="y"', "unknown"),
        ('c:assignee="${who}"', 'c:assignee="${whom}"', "unknown"),
        ("c:assignee=\"${find('a')}\"", "c:assignee=\"${find('b')}\"", "unknown"),
        ('c:candidateGroups="x, ${more}"', 'c:candidateGroups="y"', "unknown"),
        ('c:assignee="kim" c:candidateGroups="${g}"', 'c:assignee="lee"', "holds"),
    ],
)
def test_agents_that_are_expressions(one, other, verdict, tmp_path):
    tasks = (
        f'<userTask id="a" name="a" {one}></userTask><userTask id="b" name="b" {other}></userTask>'
    )
    library = load(tmp_path, {"a.bpmn": process("start a b", tasks)})
    library.save(tmp_path / "out" / "export.ttl")
    library.save(tmp_path / "out" / "again.bpmn")
    exports = (ppl_rdf.load(tmp_path / "out" / name) for name in ("export.ttl", "again.bpmn"))
    for each in (library, *exports):
        assert judged(each, tmp_path, '"a" and "b" are done by different agents') == [verdict]
    assert judged(library, tmp_path, '"a" and "b" are done by the same agent') != ["holds"]


def test_a_fixed_assignee_is_one_agent(tmp_path):
    tasks = "".join(f'<userTask id="{id}" name="{id}" c:assignee="${{who}}"/>' for id in "ab")
    library = load(tmp_path, {"a.bpmn": process("start a b", tasks), "ppl.toml": 'fixed = ["who"]'})
    assert judged(library, tmp_path, '"a" and "b" are done by the same agent') == ["holds"]


def test_a_renamed_task_does_not_leave_its_rule(tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "compliance", tmp_path / "project")
    before = ppl_rdf.load(folder).check_rules()
    assert before["Approval first"].verdict == "broken"
    assert "Verify Bank Details" in before["Approval first"].unmapped
    model = folder / "models" / "payments.bpmn"
    model.write_text(model.read_text().replace("Prepare Bank Transfer", "Wire the money"))
    library = ppl_rdf.load(folder)
    after = library.check_rules()
    assert after["Approval first"].verdict == "unknown"
    assert "Prepare Bank Transfer" in after["Approval first"].idle
    assert "Wire the money" in after["Approval first"].unmapped
    assert after["Four eyes"].verdict == "broken"  # by tasks that are still in their classes
    assert after["Managers grant refunds"].verdict == "holds"
    library.save(tmp_path / "export.ttl")
    rule = "every Payment is preceded by an Approval"
    assert judged(ppl_rdf.load(tmp_path / "export.ttl"), tmp_path, rule) == ["unknown"]


def test_each_thread_makes_its_call(tmp_path):
    timer = "<timerEventDefinition><timeCycle>R2/PT1H</timeCycle></timerEventDefinition>"
    handlers = (
        f'<boundaryEvent id="twice" attachedToRef="work" cancelActivity="false">{timer}'
        '</boundaryEvent><boundaryEvent id="error" attachedToRef="call">'
        "<errorEventDefinition/></boundaryEvent>"
    )
    main = process("start work end1; twice call end2; error end3", CALL + handlers)
    library = load(tmp_path, {"a.bpmn": main, "b.bpmn": process("start pay", name="sub")})
    assert judged(library, tmp_path, "pay occurs at most once") == ["broken"]
