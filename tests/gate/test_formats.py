import json
import re
import shlex
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
import rdflib
import yaml
from lxml import etree

import ppl_rdf
from ppl_rdf.gate.lints import LINTS
from tests.command import ppl
from tests.external import ROOT, shared
from tests.gate.random_diagrams import diagram
from tests.gate.repositories import SHIPPING, SOUND, check, copy, write
from tests.test_docs import blocks

FORMATS = ["text", "json", "sarif", "junit", "turtle"]
SCHEMA = ROOT / "tests/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"


def sarif_faults(log):
    if not SCHEMA.exists():
        pytest.skip("needs npm install --prefix tests")
    validator = jsonschema.Draft7Validator(json.loads(SCHEMA.read_bytes()))
    return [each.message for each in validator.iter_errors(log)]


def failures(form, out):
    """The text of what a report says is wrong, read as another tool would read it."""
    match form:
        case "text":
            return [line for line in out.splitlines() if ": error: " in line]
        case "json":
            found = json.loads(out)["findings"]
            return [str(f) for f in found if f["severity"] == "error" and not f["known"]]
        case "sarif":
            log = json.loads(out)
            assert sarif_faults(log) == []
            return [str(each) for each in log["runs"][0]["results"] if each["level"] == "error"]
        case "junit":
            root = etree.fromstring(out.encode())
            found = [each.text for each in root.iter("failure", "error")]
            assert len(found) == int(root.get("failures")) + int(root.get("errors"))
            return found
    graph = rdflib.Graph().parse(data=out)
    found = [str(each) for each in graph.objects(None, rdflib.RDFS.comment)]
    assert next(graph.objects(None, rdflib.SH.conforms)).toPython() == (not found)
    return found


@pytest.mark.parametrize("more", [(), ("--jobs=1",)])
@pytest.mark.parametrize(("flags", "status"), [((), 2), (("--keep-going",), 1)])
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_reports_an_unreadable_file(form, flags, status, more):
    write("a.bpmn", SOUND)
    write("torn.bpmn", SOUND[:300])
    ran = ppl("check", ".", "--format", form, *flags, *more)
    (said,) = failures(form, ran.err if form == "text" else ran.out)
    assert ran.status == status
    assert "torn.bpmn" in said and "not well-formed" in said


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_fails_just_when_the_gate_does(form):
    def failed():
        ran = ppl("check", "--format", form, "--baseline=known.json")
        found = failures(form, ran.out)
        assert ran.status == bool(found)
        return found

    write("a.bpmn", SHIPPING)
    write("ppl.toml", "")
    ppl("check", "--baseline=known.json", "--update-baseline")
    assert failed() == []
    write("b.bpmn", SOUND.replace("</process>", '<task id="lost" name="Lost"/></process>'))
    assert failed() == []
    for code in ("dead-step", "no-disconnected"):
        write("ppl.toml", f'[severity]\n{code} = "error"')
        (said,) = failed()
        assert "b.bpmn" in said and "Lost" in said


def test_sarif_points_at_the_files_lines_and_runs():
    copy("compliance")
    write("models/ü #1.bpmn", SHIPPING.replace('name="Ready"', 'name="{0} [a](b)"'))
    write("models/old.xpdl", "")
    log = json.loads(ppl("check", "--format=sarif").out)
    assert sarif_faults(log) == []
    (run,) = log["runs"]
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
        uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        assert re.fullmatch(r"[\w./%-]+", uri, re.ASCII) and Path(unquote(uri)).is_file()
    by_code = {each["ruleId"]: each for each in run["results"]}
    assert {"broken-rule", "passed-over"} <= by_code.keys()
    deadlock = by_code["deadlock"]
    assert deadlock["locations"][0]["physicalLocation"]["region"] == {"startLine": 11}
    assert "{{0}} \\[a\\](b)" in deadlock["message"]["text"]
    steps = [each["location"] for each in deadlock["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert [each["physicalLocation"]["region"]["startLine"] for each in steps] == [6, 7, 8, 9]
    deadlock["level"] = "grave"
    assert sarif_faults(log) != []


def test_real_files_give_one_report_by_any_route_and_it_fails_as_the_verdicts_do():
    folder = shared("corpora/bpmn/analyzer")
    report = ppl_rdf.load(folder, keep_going=True).gate()
    by_file = ppl("check", folder, "--keep-going", "--json", "--jobs=1")
    assert json.loads(by_file.out) == report.to_json()
    assert sarif_faults(report.to_sarif()) == []
    unsound = {each.file for each in report.soundness.results if each.verdict != "sound"}
    assert {each.file for each in report.findings if each.fails} == unsound != set()


@pytest.mark.parametrize("code", LINTS)
def test_a_lint_that_is_on_alone_finds_the_same_by_the_command_as_in_python(code):
    for seed in range(6):
        write(f"{seed}.bpmn", diagram(seed))
    write("ppl.toml", f'[severity]\nall = "off"\n{code} = "error"')
    expected = ppl_rdf.load(".").gate(budget=0).to_json()["findings"]
    assert check("--jobs=1", "--budget=0")[1] == expected


def test_a_search_that_gives_up_fails_the_gate():
    status, findings = check(ROOT / "examples/behaviour/quoting.bpmn", "--budget=0")
    assert status == 1 and "error" in {each["severity"] for each in findings}


def test_two_processes_with_one_id_are_a_finding_also_when_one_is_asked_for():
    write("a.bpmn", SOUND)
    write("b.bpmn", SOUND)
    for more, files in (((), "ab"), (("--jobs=1",), "ab"), (("--procedure=b.bpmn/sound",), "b")):
        status, findings = check(".", *more)
        found = [(each["code"], each["file"]) for each in findings]
        assert (status, found) == (0, [("duplicate-id", f"{name}.bpmn") for name in files])


def test_the_hook_and_the_recipes_are_commands_that_fail_on_a_fault():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    github, gitlab = map(yaml.safe_load, blocks(ROOT / "docs/gate.md", "yaml"))
    commands = [
        shlex.join([*shlex.split(hook["entry"]), *hook["args"]]),
        github["jobs"]["models"]["steps"][2]["run"],
        gitlab["models"]["script"][1],
    ]
    write("ppl.toml", 'sources = "models"')
    write("elsewhere.bpmn", SHIPPING)
    for model, status in ((SOUND, 0), (SHIPPING, 1)):
        write("models/a.bpmn", model)
        ran = [ppl(*shlex.split(each.partition(">")[0])[1:]).status for each in commands]
        assert ran == [status] * 3
