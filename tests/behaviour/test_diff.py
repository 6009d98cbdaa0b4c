import json
import random
import re

import pytest

import ppl_rdf
from tests.command import MODELS, PURCHASE, load_text, ppl
from tests.random_spark import random_program

EMAIL = "[do: (email_quotes $address $quotes)]"
CHOOSE = "[do: (choose_quote $buyer $quotes $quote $price)]"


def changes(tmp_path, model, *replacements):
    text = edited = model.read_text()
    for old, new in replacements:
        assert old in edited
        edited = edited.replace(old, new)
    old, new = (load_text(tmp_path, t, f"{n}{model.suffix}") for n, t in enumerate((text, edited)))
    return [change.text for change in old.diff(new)]


@pytest.mark.parametrize(
    ("replacements", "expected"),
    [
        ([(EMAIL, f"{EMAIL} [do: (log)]")], 'added task "log", after "email_quotes"'),
        ([(EMAIL, "")], 'removed task "email_quotes", after "find_quotes"'),
        ([("do: (email_quotes", "do: (mail")], 'renamed "email_quotes" to "mail"'),
        (
            [(EMAIL, ""), (CHOOSE, CHOOSE + EMAIL)],
            '"choose_quote" now leads to "email_quotes", always',
        ),
        ([("parallel:", "seq:")], '"choose_quote" no longer leads to "reserve_budget"'),
        (
            [("2000", "3000")],
            'leads to "get_authorization" if (> $price 3000), not if (> $price 2000)',
        ),
        (
            [("(approver $deputy)", "(agent $deputy)")],
            "from approver=$deputy, object=$quote to agent=",
        ),
        (
            [("defprocedure Get_Authorization", "defprocedure Ask")],
            'renamed from "Get_Authorization"',
        ),
        ([('(Online "Web")', '(Online "LAN")')], 'precondition changed from (Online "Web")'),
        ([('(Region $buyer "south")', '(Region $buyer "west")')], 'if (Region $buyer "west")'),
        ([("{defpredicate (Delivered $order)}", '(Online "Web")')], 'added fact (Online "Web")'),
    ],
)
def test_a_change_is_told_in_a_modellers_words(tmp_path, replacements, expected):
    found = changes(tmp_path, PURCHASE, *replacements)
    assert any(expected in text for text in found), found


def test_inserting_a_task_is_one_change_though_it_renumbers_its_namesakes(tmp_path):
    first = "[do: (search_vendors $criteria $found)]"
    found = changes(
        tmp_path, PURCHASE, (first, f"[do: (search_vendors $criteria $quotes)] {first}")
    )
    assert found == ['added task "search_vendors", at the start']


def test_layout_comments_and_spacing_are_no_change(tmp_path):
    assert changes(tmp_path, PURCHASE, ("\n", " # so\n\n"), ("(> $price", "(>   $price")) == []
    assert changes(tmp_path, MODELS / "invoice.bpmn", (' x="', ' x="1'), ("\n", "\n\n")) == []


def test_a_join_that_no_longer_waits_is_a_change(tmp_path):
    text = (MODELS / "order.bpmn").read_text()
    join = re.findall(
        r"<[\w:]*parallelGateway[^>]*/>|<[\w:]*parallelGateway.*?</[\w:]*parallelGateway>",
        text,
        re.S,
    )[-1]
    found = changes(tmp_path, MODELS / "order.bpmn", (join, join.replace("parallel", "exclusive")))
    assert any("is now exclusive, not parallel" in text for text in found), found


SWAPS = {
    "seq:": "parallel:",
    "select:": "wait:",
    "forall:": "forallp:",
    "conclude:": "retract:",
    "do:": "achieve:",
}


@pytest.mark.parametrize("seed", range(10))
def test_any_edit_that_changes_the_model_is_seen(tmp_path, seed):
    rng = random.Random(seed)
    seen = 0
    for trial in range(40):
        text = random_program(seed * 100 + trial, size=8, actions=4)
        words = list(re.finditer(r"\w+:|\$\w+|\(\w+|\b\d+\b|\[do: \([^()]*\)\]", text))
        word, other = rng.choice(words), rng.choice(words)
        swap = SWAPS.get(word[0], other[0] if other[0][0] == word[0][0] else word[0] + "9")
        try:
            old = load_text(tmp_path, text)
            new = load_text(tmp_path, text[: word.start()] + swap + text[word.end() :])
        except ppl_rdf.InputError:
            continue
        differs = old.catalog.sources != new.catalog.sources
        assert bool(old.diff(new)) == differs, (text, word, swap)
        seen += differs
    assert seen > 5


def test_the_command_exits_1_on_a_difference_in_any_two_formats(tmp_path):
    assert ppl("convert", PURCHASE, "-o", tmp_path / "old.ttl").status == 0
    assert ppl("diff", tmp_path / "old.ttl", PURCHASE) == (0, "", "")
    (tmp_path / "new.spark").write_text(PURCHASE.read_text().replace(EMAIL, ""))
    ran = ppl("diff", tmp_path / "old.ttl", tmp_path / "new.spark", "--json")
    assert ran.status == 1
    assert "removed" in [change["kind"] for change in json.loads(ran.out)["changes"]]
