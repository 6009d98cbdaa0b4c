"""Each lint flags the elements that bpmnlint's rule of its name does, or one of `REASONS` holds.

A reason is judged on the XML alone, and never by our reader.
"""

import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest
from lxml import etree

from ppl_rdf.gate import CODES
from ppl_rdf.gate.lints import LINTS, lint
from ppl_rdf.model import Catalog, Source
from tests.external import ROOT, program
from tests.gate.random_diagrams import diagram
from tests.languages.bpmn.diagrams import corpus, linked


class Difference(NamedTuple):
    rule: str
    is_ours: bool
    element: object  # None if no element has the id
    root: object
    dropped: list  # what bpmn-moddle said as it read the file

    def tag(self):
        return "" if self.element is None else etree.QName(self.element).localname

    def all(self, tag):
        return list(self.root.iter(f"{{*}}{tag}"))

    def by_id(self, name):
        return next(iter(self.root.xpath("//*[@id = $name]", name=name)), None)

    def siblings(self):
        """The flows that leave where this flow does."""
        source = self.element.get("sourceRef")
        return [flow for flow in self.all("sequenceFlow") if flow.get("sourceRef") == source]


def bpmn_moddle_loses_an_element_whose_id_is_used_twice(d):
    return d.is_ours and any("duplicate ID" in each for each in d.dropped)


def a_flow_with_no_source_leads_nowhere(d):
    if (d.rule, d.is_ours) != ("no-implicit-start", True):
        return False
    into = [f for f in d.all("sequenceFlow") if f.get("targetRef") == d.element.get("id")]
    return into and all(d.by_id(flow.get("sourceRef", "")) is None for flow in into)


def an_empty_or_powerless_condition_is_none(d):
    """It is empty, mere words where nothing executes, on a default, or after a parallel split."""

    def is_void(flow):
        text, source = flow.findtext("{*}conditionExpression"), d.by_id(flow.get("sourceRef"))
        is_words = text and text.replace(" ", "").isalpha()
        is_run = next(flow.iterancestors("{*}process")).get("isExecutable") == "true"
        is_ignored = source.get("default") == flow.get("id") or "parallel" in source.tag
        return text is not None and (not text.strip() or (is_words and not is_run) or is_ignored)

    if d.tag() == "sequenceFlow" and d.rule == "conditional-flows":
        return any(map(is_void, d.siblings()))
    return d.rule in ("label-required", "superfluous-label") and (
        d.tag() == "sequenceFlow" and is_void(d.element)
    )


def a_link_is_paired_by_its_label_or_target_and_whatever_its_spacing(d):
    if (d.rule, d.is_ours) != ("link-event", False):
        return False
    name = d.element.find("{*}linkEventDefinition").get("name", "")
    return not name or " ".join(name.split()) != name


def a_duplicate_flow_is_one_finding_and_not_also_one_at_each_end(d):
    return (d.rule, d.is_ours) == ("no-duplicate-sequence-flows", False) and (
        d.tag() != "sequenceFlow"
    )


def flows_with_other_labels_or_a_default_are_other_branches(d):
    if (d.rule, d.is_ours, d.tag()) != ("no-duplicate-sequence-flows", False, "sequenceFlow"):
        return False
    twins = [f for f in d.siblings() if f.get("targetRef") == d.element.get("targetRef")]
    source = d.by_id(d.element.get("sourceRef"))
    labels = {flow.get("name", "").strip() for flow in twins}
    has_default = source.get("default") in [flow.get("id") for flow in twins]
    return has_default or ("Gateway" in source.tag and len(labels) > 1)


def a_compensation_association_may_be_written_anywhere_and_either_way(d):
    if (d.rule, d.is_ours, d.tag()) != ("no-implicit-end", False, "boundaryEvent"):
        return False
    ends = {a.get(end) for a in d.all("association") for end in ("sourceRef", "targetRef")}
    return d.element.find("{*}compensateEventDefinition") is not None and (
        d.element.get("id") in ends
    )


def a_file_with_no_diagram_has_one_finding_for_each_process(d):
    is_expected = d.is_ours == (d.tag() == "process")
    return d.rule == "no-bpmndi" and not d.all("BPMNPlane") and is_expected


def a_pool_need_not_be_drawn_and_then_needs_no_label(d):
    drawn = {shape.get("bpmnElement", "").rpartition(":")[2] for shape in d.all("BPMNShape")}
    return (
        not d.is_ours
        and d.rule in ("no-bpmndi", "label-required")
        and d.tag() in ("participant", "lane")
        and d.element.get("id") not in drawn
    )


def bpmn_moddle_cannot_follow_a_reference_with_a_prefix(d):
    lost = [each for each in d.dropped if each.startswith("unresolved reference")]
    return (d.rule, d.is_ours) == ("no-bpmndi", False) and (
        any(each.endswith(f":{d.element.get('id')}>") for each in lost)
    )


def a_complex_gateway_chooses_so_its_flows_may_have_labels(d):
    if (d.rule, d.is_ours) != ("superfluous-label", False):
        return False
    return "complex" in d.by_id(d.element.get("sourceRef")).tag and len(d.siblings()) > 1


def data_is_not_placed(d):
    return not d.is_ours and d.rule == "no-overlapping-elements" and d.tag().startswith("data")


def a_call_activity_can_be_disconnected_too(d):
    return (d.rule, d.is_ours, d.tag()) == ("no-disconnected", True, "callActivity")


REASONS = [
    a_flow_with_no_source_leads_nowhere,
    an_empty_or_powerless_condition_is_none,
    a_link_is_paired_by_its_label_or_target_and_whatever_its_spacing,
    a_duplicate_flow_is_one_finding_and_not_also_one_at_each_end,
    flows_with_other_labels_or_a_default_are_other_branches,
    a_compensation_association_may_be_written_anywhere_and_either_way,
    a_file_with_no_diagram_has_one_finding_for_each_process,
    a_pool_need_not_be_drawn_and_then_needs_no_label,
    bpmn_moddle_cannot_follow_a_reference_with_a_prefix,
    a_complex_gateway_chooses_so_its_flows_may_have_labels,
    data_is_not_placed,
    a_call_activity_can_be_disconnected_too,
    bpmn_moddle_loses_an_element_whose_id_is_used_twice,
]


def bpmnlint(files):
    if not (ROOT / "tests/node_modules/bpmnlint").is_dir():
        pytest.skip("needs npm install --prefix tests")
    done = subprocess.run(
        [program("node"), Path(__file__).with_name("bpmnlint.cjs")],
        input=json.dumps([*map(str, files)]).encode(),
        capture_output=True,
        check=True,
    )
    return json.loads(done.stdout)


def compare(sources, theirs):
    """How often both flag an element, by rule; how often each reason holds; and all the rest."""
    agreed, explained, unexplained = Counter(), Counter(), []
    for file, source in sources.items():
        said = theirs["files"][str(file)]
        flagged = {(each["rule"], each["id"]) for each in said["flagged"] if each["rule"] in LINTS}
        ours = {(each.code, *each.elements) for each in lint(Catalog((source,)), source, CODES)}
        agreed.update(rule for rule, _ in ours & flagged)
        root = etree.parse(file, etree.XMLParser(recover=True)) if ours != flagged else None
        ids = {each.get("id"): each for each in root.iter("{*}*")} if root else {}
        for rule, name in ours ^ flagged:
            found = Difference(rule, (rule, name) in ours, ids.get(name), root, said["dropped"])
            if reason := next((each for each in REASONS if each(found)), None):
                explained[reason.__name__] += 1
            else:
                unexplained.append((str(file), rule, name, found.is_ours))
    return agreed, explained, unexplained


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder, sources = tmp_path_factory.mktemp("drawn"), {}
    for seed in range(250):
        (file := folder / f"{seed}.bpmn").write_text(text := diagram(seed), encoding="utf-8")
        (sources[file],) = linked({file.name: text})
    return sources, bpmnlint(sources)


def test_the_corpus():
    sources = {file: each for file, each in corpus().items() if isinstance(each, Source)}
    agreed, _, unexplained = compare(sources, bpmnlint(sources))
    assert unexplained == []
    assert agreed.total() > 1500


def test_random_diagrams_set_off_every_lint(drawn):
    agreed, _, unexplained = compare(*drawn)
    assert unexplained == []
    assert agreed.keys() == LINTS.keys()


@pytest.mark.parametrize("stand_in", ["no-implicit-start", "no-complex-gateway"])
def test_a_wrong_lint_is_noticed(drawn, monkeypatch, stand_in):
    monkeypatch.setitem(LINTS, "no-implicit-end", LINTS[stand_in])
    assert {rule for _, rule, *_ in compare(*drawn)[2]} == {"no-implicit-end"}


def test_each_recommended_rule_is_a_lint_or_the_manual_says_why_not(drawn):
    page = (ROOT / "docs/findings.md").read_text(encoding="utf-8")
    assert set(drawn[1]["rules"]) - LINTS.keys() == {"global"}
    assert "`global` is left out" in page
