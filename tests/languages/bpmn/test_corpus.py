import re
from collections import Counter
from xml.etree import ElementTree

from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.names import collapse
from ppl_rdf.model.steps import Handler, Scope, Task
from tests.languages.bpmn.diagrams import corpus, moddle


def readable():
    return {path: read for path, read in corpus().items() if not isinstance(read, InputError)}


def by_element_tree(path):
    elements = [
        (e.tag.rpartition("}")[2], e) for e in ElementTree.parse(path).findall(".//{*}process//*")
    ]
    ids = {element.get("id") for _, element in elements}
    activity = re.compile(r"task|\w+Task|subProcess|callActivity")
    return {
        "activities": [
            (e.get("id"), e.get("name", "")) for tag, e in elements if activity.fullmatch(tag)
        ],
        "flows": [
            [e.get(end) if e.get(end) in ids else None for end in ("sourceRef", "targetRef")]
            for tag, e in elements
            if tag == "sequenceFlow"
        ],
    }


def test_only_the_files_with_invalid_bytes_are_refused():
    refused = {path: str(read) for path, read in corpus().items() if isinstance(read, InputError)}
    assert {(path.parent.name, path.stem) for path in refused} == {
        ("genmymodel", f"{model}-{way}")
        for model in ("C.1.0", "C.1.1")
        for way in ("export", "roundtrip")
    }
    assert all("invalid bytes" in message for message in refused.values())


def test_tasks_and_flows_match_bpmn_moddle_and_each_loose_flow_is_reported():
    for path, expected in moddle(readable()).items():
        if any("duplicate ID" in warning for warning in expected["warnings"]):
            expected = by_element_tree(path)  # bpmn-moddle drops an element whose id is taken
        read = corpus()[path]
        charts = [procedure.chart for procedure in read.procedures]
        steps = [step for chart in charts for step in chart.steps]
        activities = [(s.source_id, s.label) for s in steps if isinstance(s, Task | Scope)]
        assert sorted(activities) == sorted((i, collapse(n)) for i, n in expected["activities"]), (
            path
        )
        arcs = Counter(
            (chart[arc.source].source_id, chart[arc.target].source_id)
            for chart in charts
            for arc in chart.arcs
            if not arc.kind
        )
        flows = Counter(map(tuple, expected["flows"]))
        reported = sum(each.message.startswith("sequence flow") for each in read.diagnostics)
        assert not arcs - flows, path
        assert all(None in ends for ends in flows - arcs), path
        assert (flows - arcs).total() == reported, path


def test_every_chart_is_well_formed():
    for read in readable().values():
        for chart in (procedure.chart for procedure in read.procedures):
            assert len(chart.by_id) == len(chart.steps)
            assert all(chart[arc.source].scope == chart[arc.target].scope for arc in chart.arcs)
            handlers = [step for step in chart.steps if isinstance(step, Handler)]
            assert all(chart[handler.host].scope == handler.scope for handler in handlers)
