"""`ppl run` and `ppl replay`, as a user meets them."""

import json

import pytest

from tests.behaviour.drawn import bpmn, process
from tests.command import MODELS, PURCHASE, ppl

RUNS, INVOICE = MODELS.parent / "runs", MODELS / "invoice.bpmn"


def test_a_run_in_two_sittings_saves_the_same_bytes_as_in_one(tmp_path):
    saved, whole = tmp_path / "run.ttl", tmp_path / "whole.ttl"
    first = ppl("run", PURCHASE, "--scenario", RUNS / "laptop-waiting.toml", "-o", saved)
    assert (first.status, first.out.splitlines()[-1]) == (0, "The run is waiting.")
    bought = ("run", PURCHASE, "--scenario", RUNS / "laptop-bought.toml")
    assert ppl(*bought, "--resume", saved, "-o", saved) == ppl(
        *bought, "-o", whole, "--name", "run"
    )
    assert saved.read_bytes() == whole.read_bytes()


def test_options_stand_in_for_a_scenario():
    status, out, _ = ppl("run", INVOICE, "--choose", "invoice approved=No", "--json")
    assert (status, json.loads(out)["sent"]) == (0, ["Return invoice to supplier"])
    status, out, _ = ppl("run", PURCHASE, "--do", '(find_quotes "light" $quotes)')
    assert status == 1
    assert 'not Find_Quotes_Online: (Online "Web") is false' in out
    assert ppl("run", INVOICE, "--max-steps", "2").status == 1


def test_a_choice_may_repeat_and_a_value_may_nest(tmp_path):
    test = "<conditionExpression>${order.amount > 1}</conditionExpression>"
    flow = f'<sequenceFlow id="f" sourceRef="xor2" targetRef="b">{test}</sequenceFlow>'
    bpmn(tmp_path, process("start a xor xor2; xor a; b end", flow))
    choices = ("--choose", "xor=a", "--choose", "XOR=xor2")
    out = ppl("run", tmp_path, *choices, "--set", 'order={"amount": 2}', "--json").out
    assert [task["label"] for task in json.loads(out)["tasks"]] == ["a", "a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ndo = ", "s.toml:2:6: error: not valid TOML"),
        ("\n\nfact = []", "s.toml:3: error: no key here is named 'fact'; did you mean 'facts'"),
        ("facts = [1]", "s.toml:1: error: 'facts' takes a string"),
        ("\nfacts = ['(Onlin 1)']", "s.toml:2: error: no predicate is named 'Onlin'"),
        ("[actions]\nchoose_quot = {}", "s.toml:2: error: no step is named 'choose_quot'"),
        ("do = '(buy)'", "s.toml:1: error: no action with a procedure is named 'buy'"),
        ("do = '(find_quotes 1 $q)'\nfacts = ['(Online $x)']", "s.toml:2: error: (Online $x) is"),
        ("do = '(find_quotes'", "s.toml:1: error: in (find_quotes: this '(' is never closed"),
        ('do = "(find_quotes 1 $q)"\nfacts = "(Online \\"a\\"]"', "s.toml:2: error: in (Online"),
        ("do = '(find_quotes 1 $q)'\nfacts = ['\t']", "expected one expression"),
        ("x = " + "[" * 5000, "nests too deep"),
        ("actions.a = {pending = true, facts = []}", "s.toml:1: error: an action that is 'pend"),
        ("", "say what to run"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_scenario_is_explained(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text + "\n")
    status, out, err = ppl("run", PURCHASE, "--scenario", tmp_path / "s.toml")
    assert (status, out) == (2, "")
    assert message in err


def test_replay_reports_departures_and_counts():
    status, out, _ = ppl("replay", MODELS, "--log", RUNS / "invoices.csv", "--json")
    found = json.loads(out)
    assert (status, found["procedure"], found["fitting"]) == (1, "Handle invoice", 3)
    assert [(c["case"], c["departure"]["line"]) for c in found["cases"] if not c["fits"]] == [
        ("INV-3", 10),
        ("INV-5", 20),
    ]
    assert ppl("replay", INVOICE, RUNS / "invoices.csv", "--case", "INV-2").status == 0
    assert ppl("replay", INVOICE).status == 2
