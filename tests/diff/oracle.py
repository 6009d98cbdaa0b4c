"""bpmn-js-differ as an independent judge, and random edits of one element."""

import json
import subprocess
from copy import deepcopy
from pathlib import Path

import pytest
from lxml import etree

from ppl_rdf.diff import compare
from ppl_rdf.languages.files import File
from ppl_rdf.loading.parse import ReadOptions, assemble, parse_data, with_data
from tests.external import ROOT, program

BPMN = "{http://www.omg.org/spec/BPMN/20100524/MODEL}"


def catalog(text):
    data, reading = text.encode(), ReadOptions()
    parsed = with_data(parse_data(File("m.bpmn", "m.bpmn"), data, reading), data)
    return assemble([parsed], None, reading).catalog


def changes(old, new, **options):
    return compare(catalog(old), catalog(new), **options)


def judged(pairs):
    """What `differ.mjs` says of each pair of texts."""
    if not (ROOT / "tests/node_modules/bpmn-js-differ").is_dir():
        pytest.skip("needs `npm install` in tests/")
    command = [program("node"), Path(__file__).with_name("differ.mjs")]
    ran = subprocess.run(command, input=json.dumps(pairs), capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def missed(judgement, found):
    """The judge's findings that none of our changes covers."""
    covered = {name for change in found for name in change.elements}
    return [each for each in judgement["findings"] if covered.isdisjoint(each["ids"])]


def edited(text, rng):
    """The name of a random edit and the text after it, or None where it does not apply."""
    root = etree.fromstring(text.encode(), etree.XMLParser(remove_comments=True, remove_pis=True))
    edit = rng.choice(EDITS)
    try:
        edit(root, rng)
    except IndexError:  # there was nothing of its kind to choose
        return None
    return edit.__name__, etree.tostring(root, encoding="unicode")


def _own(root, *endings):
    return [e for e in root.iter(f"{BPMN}*") if e.tag.endswith(endings)]


def _steps(root):
    return _own(root, "ask", "Event", "Gateway", "subProcess", "callActivity")


def _said(root):
    """The elements outside the diagram."""
    return [e for top in root if not top.tag.endswith("Diagram") for e in top.iter(etree.Element)]


def _drop(element):
    element.getparent().remove(element)


def _flow(beside, source, target):
    ends = {"sourceRef": source, "targetRef": target}
    beside.addnext(beside.makeelement(f"{BPMN}sequenceFlow", id="new_flow", **ends))


def rename(root, rng):
    rng.choice(_steps(root) + _own(root, "Flow", "}lane", "participant")).set("name", "Renamed")


def change_attribute(root, rng):
    found = [
        (element, name)
        for element in _said(root)
        for name in element.attrib
        if name not in ("id", "default", "gatewayDirection") and not name.endswith("Ref")
        if "XMLSchema-instance" not in name and not element.get("name", "").startswith("__target")
    ]
    element, name = rng.choice(found)
    value = element.get(name)
    element.set(name, {"true": "false", "false": "true"}.get(value, f"{value}x"))


def change_text(root, rng):
    references = ("Ref", "Refs", "incoming", "outgoing")
    texts = [e for e in _said(root) if (e.text or "").strip() and not e.tag.endswith(references)]
    rng.choice(texts).text += "x"


def add_attribute(root, rng):
    rng.choice(_steps(root)).set("{urn:vendor}flag", "on")


def drop_extension(root, rng):
    _drop(rng.choice([e for e in _said(root) if e.attrib and not e.tag.startswith(BPMN)]))


def copy_extension(root, rng):
    element = rng.choice([e for e in _said(root) if e.attrib and not e.tag.startswith(BPMN)])
    element.addnext(deepcopy(element))


def change_type(root, rng):
    task = rng.choice(_own(root, "ask"))
    task.tag = BPMN + ("task" if task.tag.endswith("manualTask") else "manualTask")


def change_id(root, rng):
    old = rng.choice(_steps(root) + _own(root, "sequenceFlow")).get("id")
    for element in root.iter(etree.Element):
        for name, value in element.items():
            if value == old and (name in ("id", "default", "bpmnElement") or name.endswith("Ref")):
                element.set(name, "new_id")
        if element.text == old and element.tag.endswith(("Ref", "incoming", "outgoing")):
            element.text = "new_id"


def insert_task(root, rng):
    flow = rng.choice(_own(root, "sequenceFlow"))
    flow.addnext(flow.makeelement(f"{BPMN}userTask", id="new_task", name="New"))
    _flow(flow, "new_task", flow.get("targetRef"))
    flow.set("targetRef", "new_task")


def delete(root, rng):
    """With what is in it, on it or joined to it."""
    gone = [rng.choice(_steps(root) + _own(root, "Flow", "Reference", "textAnnotation"))]
    while gone:
        ids = {each.get("id") for element in gone for each in element.iter()} - {None}
        for element in gone:
            _drop(element)
        ends = ("sourceRef", "targetRef", "attachedToRef")
        gone = [e for e in _said(root) if not ids.isdisjoint(map(e.get, ends))]
        for element in _said(root):
            if element.get("default") in ids:
                del element.attrib["default"]
            if element.text in ids and element.tag.endswith(("sourceRef", "targetRef")):
                gone += {element.getparent()} - set(gone)


def add_flow(root, rng):
    flow = rng.choice(_own(root, "sequenceFlow"))
    other = rng.choice(flow.getparent().findall(flow.tag))
    _flow(flow, flow.get("sourceRef"), other.get("targetRef"))


def reconnect(root, rng):
    flow, end = rng.choice(_own(root, "sequenceFlow")), rng.choice(("sourceRef", "targetRef"))
    others = [each.get(end) for each in flow.getparent().findall(flow.tag)]
    flow.set(end, rng.choice([each for each in others if each != flow.get(end)]))


def change_lane(root, rng):
    member = rng.choice(_own(root, "flowNodeRef"))
    lane = member.getparent()
    rng.choice([each for each in lane.getparent() if each is not lane]).append(member)


EDITS = (
    *(rename, change_attribute, change_text, add_attribute, drop_extension, copy_extension),
    *(change_type, change_id, insert_task, delete, add_flow, reconnect, change_lane),
)
