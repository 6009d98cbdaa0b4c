import json
import os
import random
from pathlib import Path

import pytest
from lxml import etree

import ppl_rdf
from ppl_rdf.gate import baseline
from tests.command import ppl
from tests.decisions import tables
from tests.external import shared
from tests.gate.repositories import SHIPPING, SOUND, check, copy, new, write

KNOWN = ("--baseline", "known.json")


def accept(*arguments):
    assert ppl("check", *arguments, *KNOWN, "--update-baseline").status == 0
    return [each["file"] for each in json.loads(Path("known.json").read_bytes())["findings"]]


def saved_again(data, rng):
    """The same model, with its nodes in another order, its shapes elsewhere and its lines moved."""
    root = etree.fromstring(data, etree.XMLParser(remove_blank_text=True))
    for holder in root.iter("{*}process", "{*}subProcess"):
        nodes = [e for e in holder if str(e.tag).endswith(("ask", "Event", "Gateway", "Activity"))]
        holder.extend(rng.sample(nodes, len(nodes)))
    for place in root.iter("{*}Bounds", "{*}waypoint"):
        for key in {"x", "y", "width", "height"}.intersection(place.keys()):
            place.set(key, str(2 * round(float(place.get(key))) + 70 * (len(key) == 1)))
    etree.indent(root, "\n")
    return etree.tostring(root)


def test_a_baseline_of_real_files_survives_moved_lines_and_a_new_layout():
    files = [
        *sorted(shared("corpora/bpmn/analyzer").rglob("*.bpmn")),
        *sorted(shared("corpora/bpmn/miwg/camunda-modeler").glob("*-roundtrip.bpmn")),
    ]
    write("ppl.toml", '[severity]\nall = "error"\nstyle = "error"')
    for n, file in enumerate(files):
        Path(f"{n}.bpmn").write_bytes(file.read_bytes())
    assert len(accept()) > 200
    for n, file in enumerate(files):
        Path(f"{n}.bpmn").write_bytes(saved_again(file.read_bytes(), random.Random(n)))
    assert new(*KNOWN) == (0, [])


def test_a_fault_at_another_step_is_new_but_a_new_label_or_folder_is_not():
    write("a.bpmn", SHIPPING)
    accept(".")
    os.remove("a.bpmn")
    write("moved/b.bpmn", SHIPPING.replace('name="Ready"', 'name="Set"'))
    assert new(".", *KNOWN) == (0, [])
    write("moved/b.bpmn", SHIPPING.replace('"ready"', '"other"'))
    assert new(".", *KNOWN) == (1, [("moved/b.bpmn", "deadlock")])


def test_a_copy_of_a_faulty_file_is_not_excused():
    write("b.bpmn", SHIPPING)
    accept(".")
    write("a.bpmn", SHIPPING)
    status, found = new(".", *KNOWN)
    assert status == 1
    assert [file for file, code in found if code == "deadlock"] == ["a.bpmn"]


def test_it_fits_however_the_command_is_called(monkeypatch):
    write("models/a.bpmn", SHIPPING)
    accept(".")
    for sources in (["models"], ["models/a.bpmn"], [os.getcwd()], [".", "--jobs=1"]):
        assert new(*sources, *KNOWN) == (0, [])
    assert ppl_rdf.load("models").gate(baseline=Path("known.json")).passed
    monkeypatch.chdir("models")
    assert new(".", "--baseline=../known.json") == (0, [])


def test_an_update_drops_what_is_mended_or_gone_and_keeps_what_it_did_not_check():
    for name in "abc":
        write(f"{name}.bpmn", SHIPPING.replace('"shipping"', f'"{name}"'))
    accept(".")
    write("a.bpmn", SOUND)
    os.remove("b.bpmn")
    assert "4 mended" in ppl("check", "a.bpmn", *KNOWN).out
    assert accept("a.bpmn") == ["c.bpmn", "c.bpmn"]


def test_a_known_breach_of_a_rule_excuses_no_other_rule():
    copy("compliance")
    broken = accept()
    assert broken and accept("--no-rules") == broken
    assert new(*KNOWN) == (0, [])
    rules = Path("policy.rules").read_text(encoding="utf-8")
    write("policy.rules", f"\n\n{rules}\nNo pay: a Payment must not occur\n")
    status, findings = check(*KNOWN)
    assert status == 1
    assert {each["elements"][0] for each in findings if not each["known"]} == {"No pay"}


def test_a_known_gap_in_a_table_survives_moved_rows_and_excuses_no_other():
    def rows(*tests):
        logic = tables.table(["x"], [[each, "1"] for each in tests])
        write("a.dmn", tables.definitions(tables.decision(logic)))

    rows("< 1", "(1..5]", "> 5")
    accept(".")
    rows("> 5", "< 1", "(1..5]")
    assert new(".", *KNOWN) == (0, [])
    rows("<= 1", "(1..5)", "> 5")
    assert new(".", *KNOWN) == (1, [("a.dmn", "table-gap")])


def test_a_missing_callee_is_known_by_its_ids_and_is_none_if_external_or_computed():
    def calling(callee, label):
        call = f'<callActivity id="pack" name="{label}" calledElement="{callee}"/>'
        write("a.bpmn", SOUND.replace('<task id="pack" name="Pack goods"/>', call))
        return new(*KNOWN)

    write("ppl.toml", 'external = "legacy-*"\n[severity]\nmissing-callee = "error"')
    write("known.json", '{"version": 1, "findings": []}')
    assert calling("legacy-pack", "Pack") == (0, [])
    assert calling("${which}", "Pack") == (0, [("a.bpmn", "reading")])
    assert calling("pack", "Pack") == (1, [("a.bpmn", "missing-callee")])
    accept()
    assert calling("pack", "Wrap") == (0, [])
    assert calling("wrap", "Wrap")[0] == 1


def test_a_baseline_may_be_saved_on_windows_or_a_mac():
    write("ü/a.bpmn", SHIPPING)
    accept(".")
    text = Path("known.json").read_text(encoding="utf-8").replace("ü/", "u\u0308\\\\")
    Path("known.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert new(".", *KNOWN) == (0, [])


ENTRY = '{"file": "a.bpmn", "code": "deadlock", "owner": "p", "elements": [%s]}'


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{\n,", "known.json:2:1: error: not JSON"),
        ('{"findings": [\n<<<<<<< HEAD', "known.json:2:1: error: a merge conflict"),
        ('{"findings": [{},\n]}', "comma"),
        ("// known\n{}", "no comments"),
        (f'{{"version": 1, "findings": [{ENTRY.replace("dead", "Dead") % ""}]}}', "'deadlock'"),
        ("[" * 100_000, "not a baseline"),
        ("9" * 100_000, "not a baseline"),
        ('{"version": 2}', "a later version"),
        (f'{{"version": 1, "findings": [{ENTRY % ""}, {ENTRY % 1}]}}', "finding 2 needs"),
        (" " * 200_001, "over the limit"),
    ],
    ids=lambda each: each[:20],
)
@pytest.mark.parametrize("more", [(), ("--update-baseline",)])
def test_a_bad_baseline_is_refused_and_left_as_it_is(text, said, more, monkeypatch):
    monkeypatch.setattr(baseline, "MAX_BYTES", 200_000)
    write("a.bpmn", SOUND)
    write("known.json", text)
    ran = ppl("check", ".", *KNOWN, *more)
    assert (ran.status, ran.out, Path("known.json").read_text()) == (2, "", text)
    assert said in ran.err


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (KNOWN, "make it with --update-baseline"),
        (("--update-baseline",), "name it with --baseline"),
        ((*KNOWN, "--update-baseline", "--procedure=Shipping"), "every procedure"),
    ],
)
def test_flags_that_cannot_work_say_why(flags, said):
    write("a.bpmn", SOUND)
    ran = ppl("check", ".", *flags)
    assert ran.status == 2 and said in ran.err
