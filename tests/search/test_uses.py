import json

import pytest

import ppl_rdf
from tests.command import MODELS, load_text, ppl
from tests.external import ROOT
from tests.languages.bpmn.diagrams import definitions
from tests.written import bpmn, tasks

SHOP = ROOT / "examples" / "shop"


@pytest.fixture(scope="module")
def shop():
    return ppl_rdf.load(SHOP)


def places(found):
    return [(use.kind, use.procedure.id, use.step.id, len(use.through)) for use in found]


def test_a_use_is_followed_through_calls_and_messages():
    uses = json.loads(ppl("uses", SHOP, "--name", "charge-card", "--json").out)["uses"]
    assert [(use["kind"], use["procedure"], use["step"], use["line"]) for use in uses] == [
        ("topic", "Payment", "Charge card", 6),
        ("topic", "Fulfilment", "Take payment", 7),
        ("topic", "Order", "Order approved", 15),
    ]
    assert [[hop["name"] for hop in use["through"]] for use in uses] == [
        [],
        ["payment"],
        ["orderApproved", "payment"],
    ]


@pytest.mark.parametrize(
    ("name", "direct"),
    [
        ("payment", [("call", "fulfilment", "pay", 0)]),
        ("approval", [("form", "order", "approve", 0)]),
        ("amount", [("variable", "order", "approve", 0), ("variable", "payment", "charge", 0)]),
        ("courier", [("agent", "fulfilment", "ship", 0)]),
        ("token", [("input", "payment", "charge", 0)]),
        ("pay.example.org", [("input", "payment", "charge", 0)]),
        ("real", []),
        ("Charge-Card", []),
    ],
)
def test_each_kind_of_name_is_found(shop, name, direct):
    assert [each for each in places(shop.uses(name)) if not each[3]] == direct


def test_only_what_was_typed_of_a_value_is_printed(shop):
    found = shop.uses("pay.example.org")
    assert "/v2" not in f"{found}{found.to_json()}{found!r}"
    assert not shop.uses("pay.example.org", values=False)


def test_an_export_has_the_same_uses_of_names(shop, tmp_path):
    shop.save(tmp_path / "shop.ttl")
    again = ppl_rdf.load(tmp_path / "shop.ttl")
    for name in ("charge-card", "amount", "orderApproved", "payment", "url", "Sales"):
        assert places(again.uses(name)) == places(shop.uses(name)) != []


def test_a_slip_gets_a_suggestion_and_bad_input_an_error(shop):
    assert "Did you mean 'charge-card'?" in str(shop.uses("charge_card"))
    assert ppl("uses", SHOP, "--name", " ").status == 2
    with pytest.raises(ppl_rdf.InputError, match="no kind of use"):
        shop.uses("amount", "colour")


def test_calls_in_a_circle_end_and_other_languages_have_uses(tmp_path):
    calling = '<callActivity id="c" calledElement="{}"/>'.format
    other = f'<process id="Q">{calling("P")}</process>'
    library = load_text(tmp_path, bpmn(calling("Q"), beside=other), "m.bpmn")
    assert places(library.uses("Q")) == [("call", "P", "c", 0), ("call", "Q", "c", 1)]
    found = ppl_rdf.load(MODELS / "purchase.spark").uses("Get_Authorization")
    assert {use.kind for use in found} == {"call"}


@pytest.mark.parametrize(
    ("question", "start"),
    [
        ("Which processes call Payment?", "“Payment” is used by “Fulfilment”, and through"),
        ("What uses the topic charge-card?", "“charge-card” is used by “Payment”, and through"),
        ("Which processes use the 'approval' form?", "“approval” is used by “Order”."),
        ("Which processes use orderApproved?", "“orderApproved” is used by “Fulfilment” and"),
        ("Which processes call Order?", "No process calls “Order”."),
    ],
)
def test_questions(shop, question, start):
    assert shop.ask(question).sentence.startswith(start)


def test_the_named_queries(shop):
    (row,) = shop.named_query("uses", thing="charge-card")
    assert (row.kind, row.how, row.stepLabel) == ("topic", "invokes", "Charge card")
    rows = shop.named_query("variables", thing="amount")
    assert [(r.how, r.stepLabel) for r in rows] == [
        ("writes", "Approve order"),
        ("reads", "Charge card"),
    ]
    (row,) = shop.named_query("messages")
    assert (row.senderLabel, row.receiverLabel) == ("Order", "Fulfilment")


@pytest.mark.parametrize(
    ("pools", "executable", "unassigned"),
    [
        ([], False, ["Pack"]),
        (["P"], False, ["Pack"]),
        (["Warehouse"], False, []),
        (["P", "Customer"], False, []),
        (["Warehouse", "Customer"], True, ["Pack"]),
    ],
)
def test_a_pool_that_only_names_the_process_is_no_performer(
    tmp_path, pools, executable, unassigned
):
    named = (f'<participant name="{p}" processRef="{"PX"[n]}"/>' for n, p in enumerate(pools))
    steps = tasks("Pack") + '<serviceTask id="Mail"/><callActivity id="c" calledElement="P"/>'
    steps += '<userTask id="Sign" xmlns:c="urn:c" c:assignee="${boss}"/>'
    text = bpmn(steps, beside=f"<collaboration>{''.join(named)}</collaboration>")
    text = text.replace("<process ", f'<process isExecutable="{str(executable).lower()}" ')
    library = load_text(tmp_path, text, "m.bpmn")
    assert [str(each.task) for each in library.assignments().unassigned] == unassigned
    assert library.named_query("unassigned").column("taskLabel") == unassigned


def test_a_word_of_a_script_that_is_not_parsed_may_be_a_variable(tmp_path):
    script = "<script>total = amount-discount</script>"
    task = f'<scriptTask id="sum" scriptFormat="groovy">{script}</scriptTask>'
    library = load_text(tmp_path, definitions(f'<process id="p">{task}</process>'), "p.bpmn")
    assert [use.how for use in library.uses("amount")] == [("may use",)]
    assert not library.uses("count")
    assert not library.uses("amount", values=False)
