"""Two BPMN files, compared element by element."""

import random
import re

import pytest

from tests.command import MODELS
from tests.diff.oracle import changes, edited, judged, missed
from tests.external import ROOT
from tests.written import EVENTS, bpmn, tasks

SECRETS = sorted((ROOT / "tests/languages/bpmn/secrets").glob("*.bpmn"))
MARKER = re.compile(r"secret\d+|9876\d+", re.IGNORECASE)
ZEEBE = 'xmlns:z="http://camunda.org/schema/zeebe/1.0"'
LINE = bpmn(EVENTS + tasks("A", "B"), "s>A A>B B>e")
CHOICE = EVENTS + '<exclusiveGateway id="g" name="Big?"/>' + tasks("A", "B")


def texts(old, new, **options):
    return [change.text for change in changes(old, new, **options)]


def service(inside, attributes=""):
    extensions = f"<extensionElements>{inside}</extensionElements>"
    return bpmn(f'<serviceTask id="a" name="A" {ZEEBE} {attributes}>{extensions}</serviceTask>')


def inputs(*pairs):
    listed = "".join(f'<z:input target="{name}" source="{value}"/>' for name, value in pairs)
    return service(f"<z:ioMapping>{listed}</z:ioMapping>")


def lanes(first, second):
    def lane(name, steps):
        members = "".join(f"<flowNodeRef>{step}</flowNodeRef>" for step in steps)
        return f'<lane id="{name}" name="{name}">{members}</lane>'

    return bpmn(f"<laneSet>{lane('X', first)}{lane('Y', second)}</laneSet>" + tasks(*"ABC"))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            LINE,
            bpmn(EVENTS + tasks(*"ABN"), "s>A A>N N>B B>e"),
            'added task "N", between "A" and "B"',
        ),
        (
            bpmn(EVENTS + tasks(*"ABN"), "s>A A>N N>B B>e"),
            LINE,
            'removed task "N", between "A" and "B"',
        ),
        (
            LINE,
            bpmn(EVENTS + tasks(*"ABN"), "s>A A>B A>N?${x} N>B B>e"),
            'added task "N", after "A" if ${x}, leading to "B"',
        ),
        (
            LINE,
            LINE.replace('Ref="B"', 'Ref="e"', 1),
            'flow from "A" to "B": now leads to end event e',
        ),
        (
            bpmn(CHOICE, "s>g g>A?${x} g>B?${y}"),
            bpmn(CHOICE, "s>g g>B?${y} g>A?${x}"),
            '"Big?": its flows are now tested in the order to "B", to "A"',
        ),
        (
            bpmn(CHOICE, "s>g g>A?${x} g>B?${y}"),
            bpmn(CHOICE, "s>g g>A?${z} g>B?${y}"),
            'flow from "Big?" to "A": condition changed from ${x} to ${z}',
        ),
        (lanes("ABC", ""), lanes("A", "BC"), 'moved "B" and "C" from lane "X" to lane "Y"'),
        (
            bpmn(f'<subProcess id="S" name="S">{tasks("A", "B")}</subProcess>{tasks("C")}'),
            bpmn(tasks("C")),
            'removed sub-process "S", holding "A" and "B"',
        ),
        (inputs(("k", "old")), inputs(("k", "new")), '"A": z:input "k" source changed'),
        (inputs(("k", "=a")), inputs(("k", "=b")), '"A": z:input "k" source changed from =a to =b'),
        (
            inputs(("k", "1"), ("m", "2")),
            inputs(("m", "2"), ("k", "1")),
            '"A": the order of z:input elements changed',
        ),
        (
            service('<z:ioMapping><z:input target="k"/></z:ioMapping><z:input target="m"/>'),
            service('<z:ioMapping><z:input target="k"/></z:ioMapping>'),
            '"A": z:input "m" removed',
        ),
        (service(""), service("<z:userTask/>"), '"A": z:userTask added'),
    ],
)
def test_an_edit_is_one_line(old, new, said):
    assert texts(old, new) == [said]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (service(""), service("<z:ioMapping/>", 'isForCompensation="false" startQuantity="1"')),
        (inputs(("k", "v")), inputs(("k", "v")).replace("z:", "y:").replace(":z", ":y")),
        (LINE, bpmn(tasks("B", "A") + EVENTS, "B>e s>A A>B")),
        (LINE, LINE.replace("<definitions", '<definitions id="d" exporterVersion="9"')),
        (bpmn(CHOICE, "s>g g>A g>B"), bpmn(CHOICE, "s>g g>B g>A")),
    ],
)
def test_what_saving_does_is_no_change(old, new):
    assert texts(old, new) == []


def test_an_extension_that_leaves_its_list_is_a_change():
    assert len(texts(inputs(("k", "v")), service('<z:input target="k" source="v"/>'))) == 2


@pytest.mark.parametrize("file", SECRETS, ids=lambda file: file.stem)
def test_values_are_printed_only_when_asked_for(file):
    text = file.read_text(encoding="utf-8")
    other = MARKER.sub(r"\g<0>7", text)
    bare = re.sub(r"(?s)<([\w:]*extensionElements)>.*?</\1>", "", text)
    for old, new in ((text, other), (bare, text), (text, bare), (bpmn(""), text)):
        assert not MARKER.findall("\n".join(texts(old, new)))
    assert MARKER.findall("\n".join(texts(text, other, values=True)))


def test_random_edits_beside_bpmn_js_differ():
    rng = random.Random(18)
    files = [*SECRETS, *sorted(MODELS.glob("*.bpmn"))]
    originals = [rng.choice(files).read_text(encoding="utf-8") for _ in range(200)]
    work = [(old, *made) for old in originals if (made := edited(old, rng))]
    judgements = judged([[old, new] for old, _, new in work])
    assert sum(len(each.get("findings", ())) for each in judgements) > 100
    saved = {}
    for (old, edit, new), judgement in zip(work, judgements, strict=True):
        found = changes(old, new)
        assert 1 <= len(found) <= 3, (edit, found)
        if "fault" not in judgement:
            assert missed(judgement, found) == [], edit
            assert missed(judgement, []) == judgement["findings"]
            saved[old] = judgement.get("saved")
    assert any(saved.values())
    assert [c for old, again in saved.items() if again for c in changes(old, again)] == []
