"""Effects on behaviour, the formats of a review, and the git driver."""

import json
import os
import subprocess
import sys

import pytest
from lxml import etree

from tests.command import MODELS, PURCHASE, load_text, ppl
from tests.external import module, program
from tests.written import EVENTS, bpmn, tasks

NODES = EVENTS + tasks("A", "B") + '<exclusiveGateway id="g"/><exclusiveGateway id="j"/>'
LINE = bpmn(NODES, "s>g g>A A>j j>B B>e")
BYPASS = bpmn(NODES, "s>g g>A g>j A>j j>B B>e")
STUCK = BYPASS.replace('exclusiveGateway id="j"', 'parallelGateway id="j"')


def review(folder, old, new, name="m.bpmn"):
    return load_text(folder / "old", old, name).review(load_text(folder / "new", new, name))


def effects(*arguments):
    return [each.text for each in review(*arguments).effects]


def test_a_task_that_became_optional(tmp_path):
    assert effects(tmp_path, LINE, BYPASS) == ['"A" was mandatory, and is now optional']


def test_a_verdict_that_changed(tmp_path):
    verdict, dead = effects(tmp_path, BYPASS, STUCK)
    assert verdict.startswith("was sound, and is now unsound: deadlock")
    assert dead == '"B" was mandatory, and is now dead'


def test_a_caller_feels_its_callee(tmp_path):
    call = EVENTS + '<callActivity id="c" calledElement="P"/>'
    for side in ("old", "new"):
        load_text(tmp_path / side, bpmn(call, "s>c c>e", name="Caller"), "caller.bpmn")
    review(tmp_path, BYPASS, STUCK)
    found = json.loads(ppl("diff", tmp_path / "old", tmp_path / "new", "--json").out)["effects"]
    assert {each["procedure"] for each in found if each["kind"] == "verdict"} == {"P", "Caller"}


def test_no_effect_is_claimed_only_where_every_run_was_covered(tmp_path):
    unread = BYPASS.replace('exclusiveGateway id="j"', 'complexGateway id="j"')
    found = review(tmp_path, unread, unread.replace('<task id="B"', '<userTask id="B"'))
    assert [each.kind for each in found.effects] == ["unknown"]
    assert "No verdict changed" not in found.to_markdown()
    assert "No verdict changed" in review(tmp_path, LINE, LINE.replace('"P"', '"Q"')).to_markdown()


@pytest.mark.parametrize(
    ("new", "said"),
    [
        (BYPASS, 'rule "Order" held, and is now broken'),
        (LINE.replace('name="A"', 'name="Z"'), 'rule "Order" held, and now cannot be checked'),
    ],
)
def test_a_rule_that_changed(tmp_path, new, said):
    review(tmp_path, LINE, new)
    (tmp_path / "r.rules").write_text('Order: every "B" is preceded by "A"\n')
    ran = ppl("diff", tmp_path / "old", tmp_path / "new", "--rules", tmp_path / "r.rules")
    assert said in ran.out


def test_a_users_text_stays_text_in_markdown(tmp_path):
    label = "`` *a* [b](c) &lt;img src=d> @e | `"
    text = review(tmp_path, LINE, LINE.replace('name="B"', f'name="{label}"')).to_markdown()
    tokens = module("markdown_it").MarkdownIt().parse(text)
    inline = [child for token in tokens for child in token.children or ()]
    assert {each.type for each in inline} == {"text", "code_inline"}
    spans = [each.content for each in inline if each.type == "code_inline"]
    assert f'renamed "B" to "{label.replace("&lt;", "<")}"' in spans


def marked(svg, kind):
    return etree.fromstring(svg).xpath(f"//*[@id][contains(@class, '{kind}')]/@id")


def test_the_picture_marks_each_version(tmp_path):
    new = bpmn(EVENTS + tasks("N") + '<task id="B" name="C"/>', "s>N N>B B>e")
    svg = review(tmp_path, bpmn(EVENTS + tasks("A", "B"), "s>A A>B B>e"), new).draw()
    ends = {k: [e[1] + e[-1] for e in marked(svg, k)] for k in ("removed", "added", "changed")}
    assert ends == {"removed": ["0A"], "added": ["1N"], "changed": ["0B", "1B"]}


def test_the_command_draws_other_languages_and_spares_its_inputs(tmp_path):
    new = tmp_path / "new.spark"
    new.write_text(PURCHASE.read_text().replace("[do: (email_quotes $address $quotes)]", ""))
    assert ppl("diff", PURCHASE, new, "-o", tmp_path / "d.svg").status == 1
    (name,) = marked((tmp_path / "d.svg").read_bytes(), "removed")
    assert "email_quotes" in name
    assert ppl("diff", PURCHASE, new, "-o", new).status == 2


def test_foreign_triples(tmp_path):
    export = ppl("convert", MODELS / "order.bpmn").out
    old = export + '<urn:a> <urn:p> [ <urn:q> "x" ], [ <urn:q> "y" ] . <urn:a> <urn:r> "1" .'
    same = export + '<urn:a> <urn:r> "1" ; <urn:p> [ <urn:q> "y" ], [ <urn:q> "x" ] .'
    assert not review(tmp_path, old, same, "m.ttl").differs
    assert [
        each.text
        for each in review(tmp_path, old, same.replace('r> "1"', 'r> "2"'), "m.ttl").changes
    ] == [
        'removed triple <urn:a> <urn:r> "1"',
        'added triple <urn:a> <urn:r> "2"',
    ]
    assert len(review(tmp_path, old, same.replace('q> "y"', 'q> "z"'), "m.ttl").changes) == 2


def test_as_gits_diff_driver(tmp_path):
    def git(*arguments):
        alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = [program("git"), "-c", "user.name=T", "-c", "user.email=t@example.org"]
        options = {"cwd": tmp_path, "env": os.environ | alone, "text": True, "check": True}
        return subprocess.run([*command, *arguments], capture_output=True, **options).stdout

    git("init")
    git("config", "diff.ppl.command", f"'{sys.executable}' -m ppl_rdf diff --git --")
    (tmp_path / ".gitattributes").write_text("*.bpmn diff=ppl\n")
    for name, text in {"-a b": LINE, "bad": bpmn(tasks("X")), "moved": STUCK}.items():
        (tmp_path / f"{name}.bpmn").write_text(text)
    git("add", ".")
    git("commit", "-m", "Add models")
    git("mv", "moved.bpmn", "there.bpmn")
    for name, text in {"-a b": BYPASS, "bad": "<<<<<<<", "new": bpmn("", name="N")}.items():
        (tmp_path / f"{name}.bpmn").write_text(text)
    git("add", ".")
    assert git("diff", "--cached").splitlines() == [
        "-a b.bpmn:1: P: added flow from exclusive gateway g to exclusive gateway j",
        "Effects on behaviour:",
        '  -a b.bpmn:1: P: "A" was mandatory, and is now optional',
        "bad.bpmn: not compared; `git diff --no-ext-diff` shows its text",
        'new.bpmn:1: added procedure "N"',
        "there.bpmn: renamed from moved.bpmn",
        "there.bpmn: no change but layout",
    ]


def test_a_call_within_a_file_of_another_name_is_no_edit(tmp_path):
    def version(name, callee, label):
        vague = f'<task id="t" name="{label}"/><complexGateway id="x"/>'
        nodes = f'{EVENTS}{tasks("A", "B")}{vague}<callActivity id="c" calledElement="{callee}"/>'
        callees = '<process id="Q"><task id="q"/></process><process id="R"><task id="r"/></process>'
        text = bpmn(nodes, "s>t t>x x>A x>B A>c c>e", callees)
        return load_text(tmp_path, text, name)

    old = version("old.bpmn", "Q", "Pack")
    assert old.review(version("new.bpmn", "Q", "Wrap")).effects == []
    assert [each.kind for each in old.review(version("new.bpmn", "R", "Pack")).effects] == [
        "unknown"
    ]
