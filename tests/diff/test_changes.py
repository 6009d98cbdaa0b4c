import json
import random
import re

import pytest

import ppl_rdf
from ppl_rdf._util.frozen import replace
from ppl_rdf.diff.procedures import model_changes
from ppl_rdf.model.catalog import Catalog
from tests.command import MODELS, PURCHASE, load_text, ppl
from tests.random_spark import random_program
from tests.written import EVENTS, bpmn, spark, tasks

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
    assert any("from parallel gateway to exclusive gateway" in text for text in found), found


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


def between(tmp_path, old, new):
    name = "m.bpmn" if old.startswith("<") else "m.spark"
    before, after = (load_text(tmp_path, text, name) for text in (old, new))
    return [change.text for change in model_changes(before.catalog, after.catalog, values=False)]


WAIT = '<intermediateCatchEvent id="w" name="Hour"><timerEventDefinition/></intermediateCatchEvent>'
FORK = '<parallelGateway id="g"/>'


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            bpmn(EVENTS + WAIT + tasks("A"), "s>w w>A A>e"),
            bpmn(EVENTS + WAIT + tasks("A", "N"), "s>A A>w w>N N>e"),
            'wait "Hour" now comes after "A", not at the start',
        ),
        (
            spark("[seq: [conclude: (X)] [do: (a)] [do: (b)]]"),
            spark("[seq: [do: (a)] [conclude: (X)] [do: (b)] [do: (n)]]"),
            'conclude: (X) now comes after "a", not at the start',
        ),
        (
            spark("[select: (X) [seq: [do: (n)] [do: (a)]] (True) []]"),
            spark("[select: (Y) [do: (a)] (True) []]"),
            'the start leads to "a" if (Y), not if (X)',
        ),
        (
            bpmn(EVENTS + tasks("A", "B"), "s>A A>B B>e"),
            bpmn(EVENTS + tasks("A", "B", "N"), "s>A A>B B>e B>N N>A"),
            'added task "N", after "B", leading to "A"',
        ),
        (
            bpmn(FORK + '<parallelGateway id="j"/>' + tasks("A", "B", "C"), "g>A g>B A>j B>j j>C"),
            bpmn(FORK + tasks("A", "B", "C", "N"), "g>A g>B A>C B>C C>N"),
            'the join after "A" and "B" is now exclusive, not parallel',
        ),
        (
            bpmn(f'<subProcess id="S" name="S">{tasks("A")}</subProcess>{tasks("B")}'),
            bpmn(f'<subProcess id="S" name="S">{tasks("A", "B")}</subProcess>{tasks("N")}'),
            'added: "B" inside scope "S"',
        ),
    ],
)
def test_a_new_or_missing_task_hides_no_other_change(tmp_path, old, new, expected):
    assert expected in between(tmp_path, old, new)


@pytest.mark.parametrize("seed", range(20))
def test_a_task_put_after_another_is_the_only_change(tmp_path, seed):
    text = random_program(seed, size=10, actions=4)
    for task in list(re.finditer(r"\[do: \([^()]*\)\]", text))[1:3]:
        if not text[: task.start()].rstrip().endswith("cue:"):
            new = f"{text[: task.start()]}[seq: {task[0]} [do: (new)]]{text[task.end() :]}"
            [change] = between(tmp_path, text, new)
            assert change.startswith('added task "new"')


def test_a_new_id_is_no_change_to_a_message(tmp_path):
    def sending(step):
        pools = '<participant id="u" name="Us" processRef="P"/><participant id="t" name="Them"/>'
        flow = f'<messageFlow id="m" sourceRef="{step}" targetRef="t"/>'
        beside = f"<collaboration>{pools}{flow}</collaboration>"
        return bpmn(f'<task id="{step}" name="Ask"/>', beside=beside)

    assert between(tmp_path, sending("a1"), sending("a2")) == []


def test_a_pool_that_is_only_spelt_otherwise_has_changed():
    old = ppl_rdf.load(MODELS / "order.bpmn").catalog
    (source,) = old.sources
    first, *others = source.procedures
    respelt = replace(first, pool=replace(first.pool, label=first.pool.label.upper()))
    assert respelt == first
    new = Catalog((replace(source, procedures=(respelt, *others)),))
    assert [change.kind for change in model_changes(old, new, values=False)] == ["pool"]
