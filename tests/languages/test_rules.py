"""Rule files: what they may say, what their names find, and the reports on them."""

import codecs
import json
import shutil
from xml.etree import ElementTree

import pytest
import rdflib

import ppl_rdf
from ppl_rdf.languages.rules.parser import read_rules
from ppl_rdf.model.diagnostics import InputError, UnknownNameError
from tests.behaviour.rules.policies import diagram, judge, process, verdicts
from tests.command import ppl
from tests.external import ROOT

PROJECT = ROOT / "examples" / "compliance"


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(PROJECT)


def test_one_command_finds_both_faults_with_their_witnesses():
    status, out, _ = ppl("check", PROJECT, "--json")
    found = {
        rule["name"]: finding["witness"]
        for rule in json.loads(out)["rules"]
        for finding in rule["findings"]
        if finding["verdict"] != "holds"
    }
    assert status == 1
    assert found == {
        "Approval first": [
            *("Invoice received", "Record Invoice", "Overdue?", "Pay Supplier"),
            *("Payment due", "Verify Bank Details", "Prepare Bank Transfer"),
        ],
        "Four eyes": [
            *("Claim submitted", "Check Receipts", "Claim in order?"),
            *("Sign Off Claim", "Reimburse Employee"),
        ],
    }


def test_it_passes_once_the_diagrams_are_mended(tmp_path):
    assert ppl("check", PROJECT / "mended").status == 0
    project = shutil.copytree(PROJECT, tmp_path / "project")
    for mended in (project / "mended").glob("*.bpmn"):
        shutil.copy(mended, project / "models")
    assert ppl("check", project)[::2] == (0, "")


def test_rules_can_be_left_out_or_limited_to_a_procedure():
    assert ppl("check", PROJECT, "--no-rules")[:2] == (
        0,
        "6 procedures: 6 sound\n1 decision table: 1 sound\n",
    )
    status, out, _ = ppl("check", PROJECT, "--procedure", "Pay refund")
    assert (status, out.splitlines()[-1]) == (0, "7 rules: 2 skipped, 5 hold")


def test_an_export_is_judged_as_its_sources_are(library, tmp_path):
    library.save(tmp_path / "all.ttl")
    report = ppl_rdf.load(tmp_path / "all.ttl").check_rules(PROJECT / "policy.rules")
    assert [r.verdict for r in report.results] == [r.verdict for r in library.check_rules().results]


@pytest.mark.parametrize(
    ("tasks", "count"),
    [
        ("Payment", 3),
        ("co:Payment", 3),
        ("<https://company.example/ns#BankTransfer>", 2),
        ("bank transfer", 2),
        ("post_to_ledger", 3),
        ('"PREPARE  bank transfer"', 1),
        ("“*refund”", 2),
        ("'Record Invoice' or Refund", 2),
        ("task of kind service task", 1),
        ("task by Manager", 2),
        ("task by accountant", 5),
        ('Approval by "Finance"', 2),
    ],
)
def test_classes_of_tasks(tasks, count, library, tmp_path):
    (result,) = judge(tmp_path, library, f"no {tasks} occurs").results
    assert list(result.matched.values()) == [count]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("no Paymnt occurs", "2:4: error: no class or task is named 'Paymnt'; did you mean 'Pay"),
        ("no Payment or Refnud occurs", "2:15: error: no class or task is named 'Refnud'"),
        ("no Employee occurs", "no task is a kind of Employee"),
        ("no Refund by Manager occurs", "the library has no Refund by Manager"),
        ("no task by Acountant occurs", "no agent is named 'Acountant'; did you mean"),
        ("no task of kind usertasks occurs", "did you mean 'userTask'"),
        ("no Refund occurs in Handel invoice", "did you mean 'Handle invoice'"),
        ("no Refund occurs except in nowhere/", "no procedure or file is named"),
        ("no Refund occurs when weight > 5", "2:1: error: the assumption 'weight > 5' bears on no"),
        ("every Payment is preceeded by Approval", "2:15: error: expected 'is preceded by', not"),
        ("every Payment is preceded by", "not the end of the rule"),
        ("every Payment must occur", "leave out 'every'"),
        ('no "Payment occurs', "never closed"),
        ("no Payment occurs when", "a condition must follow"),
        ("no Payment occurs,", "expected 'in' or"),
        ("Payment and Approval", "expected 'never occur together' or 'are done by'"),
        ("A: no Payment occurs\nA: no Refund occurs", "line 2 already has the rule 'A'"),
        ("", "there is no rule"),
    ],
)
def test_a_rule_that_cannot_be_used_is_an_error(rule, message, library, tmp_path):
    with pytest.raises(InputError) as raised:
        judge(tmp_path, library, "# a policy", rule)
    assert message in str(raised.value)
    assert str(raised.value).startswith(str(tmp_path / "test.rules"))


def test_a_file_as_people_save_it_reads_the_same(library, tmp_path):
    text = (PROJECT / "policy.rules").read_text().replace('"', "'").replace("    ", "\t")
    untidy = "".join(f"  {line.upper()} \r\n\r\n" for line in text.splitlines())
    untidy = untidy.replace("AMOUNT", "amount")  # to an engine, that is another variable
    (tmp_path / "saved.rules").write_bytes(codecs.BOM_UTF8 + untidy.encode())
    results = library.check_rules(tmp_path / "saved.rules").results
    assert [r.verdict for r in results] == [r.verdict for r in library.check_rules().results]


def test_a_comment_is_not_an_iri_a_label_or_an_expression():
    (rule,) = read_rules('no <urn:a#b> or "# 1" occurs # why\n when #{x > 1} # and why')
    assert [each.name.text for each in rule.subject] == ["<urn:a#b>", "# 1"]
    assert [each.text for each in rule.assumptions] == ["#{x > 1}"]


def test_a_folder_stands_for_its_entry_points(library, tmp_path):
    rule = "every BankTransfer is preceded by an Approval in"
    scopes = ("models/ except in Handle invoice", '"pay*.bpmn"', "expenses.bpmn, refunds.bpmn")
    found = verdicts(tmp_path, library, *(f"{rule} {scope}" for scope in scopes))
    assert found == ["holds", "broken", "holds"]


def test_junit_counts_what_failed_and_keeps_text_as_text(tmp_path):
    model = diagram(tmp_path, process("p", "a&lt;b&amp;c@ d@Lane"))
    rules = (
        '<&">: no "a<b&c" occurs\n'.replace('"', "", 1) + "d and task are done by the same agent"
    )
    (tmp_path / "r").write_text(rules)
    status, out, _ = ppl("check", model, "--rules", tmp_path / "r", "--format", "junit")
    root = ElementTree.fromstring(out)
    assert (status, *map(root.get, ("tests", "failures", "errors"))) == (1, "3", "1", "1")
    assert root.find("testsuite[@name='<&>']//failure").get("message") == "'a<b&c' can occur"


def test_the_shacl_report_points_into_the_graph(library):
    report = rdflib.Graph().parse(data=ppl("check", PROJECT, "--format", "turtle").out)
    graph = library.to_rdflib()
    focus = report.objects(None, rdflib.SH.focusNode)
    labels = {str(graph.value(node, rdflib.RDFS.label)) for node in focus}
    assert labels == {"Prepare Bank Transfer", "Reimburse Employee"}
    assert [each.value for each in report.objects(None, rdflib.SH.conforms)] == [False]
    assert "sh:conforms true" in ppl("check", PROJECT / "mended", "--format", "turtle").out


def test_a_file_of_another_kind_gets_few_errors():
    with pytest.raises(InputError, match="is this a file of rules") as caught:
        read_rules("7,Record invoice,2024-01-01\n" * 5000)
    assert len(caught.value.diagnostics) == 11


@pytest.mark.parametrize("quotes", ["''", "‘’", "„”", '""'])
def test_a_colon_in_quotes_ends_no_name(quotes):
    labels = " or ".join(f"Step {number}: pay".join(quotes) for number in range(60))
    (bare,), (named,) = read_rules(f"no {labels} occurs"), read_rules(f"Don't: no {labels} occurs")
    assert named.name == "Don't" and bare.name == bare.text == named.text
    assert [each.name.text for each in bare.subject[:2]] == ["Step 0: pay", "Step 1: pay"]


def test_a_report_suggests_the_names_of_its_rules(library):
    with pytest.raises(UnknownNameError, match="did you mean 'Four eyes'"):
        library.check_rules()["four-eyes"]


def test_two_formats_at_once_are_refused():
    status, out, err = ppl("check", PROJECT, "--json", "--format", "junit")
    assert (status, out) == (2, "") and "either --json or --format junit" in err
