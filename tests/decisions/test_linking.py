"""Business rule tasks of each engine: their links, alternatives and runs."""

import shutil

import pytest

import ppl_rdf
from ppl_rdf.model.comparisons import holds
from ppl_rdf.model.terms import NULL, Constant
from tests.command import ppl
from tests.decisions.tables import (
    FLOWABLE,
    SPIFF,
    ZEEBE,
    call_of,
    camunda,
    decision,
    definitions,
    literal,
    load,
    process,
    table,
)
from tests.external import ROOT

LIMIT = decision(table(["x"], [["> 5", '"boss"']], outputs=("who",)))
BOSS = Constant("boss")
ENGINES = [
    (ZEEBE, {"r": BOSS}, {"r": NULL}),
    (camunda("singleEntry"), {"r": BOSS}, {"r": NULL}),
    (camunda("singleResult"), {"r": None, "r.who": BOSS}, {"r": NULL, "r.who": NULL}),
    (camunda("resultList"), {"r": None}, {"r": None}),
    (FLOWABLE, {"who": BOSS}, {}),
    (SPIFF, {"who": BOSS}, {}),
]


def written(library, **values):
    (taken,) = [each for each in call_of(library).alternatives if holds(each.condition, values)]
    return dict(taken.writes)


@pytest.mark.parametrize(("task", "with_hit", "with_none"), ENGINES)
def test_what_a_task_writes_survives_the_graph_and_bpmn(tmp_path, task, with_hit, with_none):
    (folder := tmp_path / "models").mkdir()
    library = load(folder, LIMIT, task=task)
    library.save(tmp_path / "graph.ttl")
    ppl_rdf.load(folder / "p.bpmn").save(tmp_path / "p.bpmn")
    rewritten = ppl_rdf.load(tmp_path / "p.bpmn", folder / "d.dmn")
    for each in (library, ppl_rdf.load(tmp_path / "graph.ttl"), rewritten):
        assert (written(each, x=6), written(each, x=5)) == (with_hit, with_none)
        assert (call_of(each).reads, each.diagnostics) == (("x",), ())
    assert library.query("ASK { ?task ppl:decision [ a ppl:Decision ; rdfs:label 'd' ] }")


def test_required_decisions_are_folded_in(tmp_path):
    size = decision(table(["x"], [["< 5", '"S"'], [">= 5", '"L"']]), "size")
    late = decision(literal("days > 30"), "late")
    rows = [['"L"', "true", "1"], ["-", "-", "0"]]
    last = decision(table(["size", "late"], rows, "FIRST"), requires=["size", "late"])
    library = load(tmp_path, size, late, last, task=ZEEBE)
    results = [written(library, x=x, days=days)["r"].value for x in (4, 5) for days in (30, 31)]
    assert (results, call_of(library).reads) == ([0, 0, 0, 1], ("days", "x"))


def test_a_task_with_mappings_has_no_alternatives(tmp_path):
    mapping = '<zeebe:ioMapping><zeebe:input source="=1" target="x"/></zeebe:ioMapping></ext'
    call = call_of(load(tmp_path, LIMIT, task=ZEEBE.replace("</ext", mapping)))
    assert (call.ref.id, call.alternatives) == ("d", ())


def test_a_missing_or_ambiguous_decision_is_a_warning(tmp_path):
    (tmp_path / "p.bpmn").write_text(process(ZEEBE))
    ran = ppl("check", tmp_path)
    assert ran.status == 0
    assert "p.bpmn:2: warning: 'Decide' asks for the decision 'd', which is in none" in ran.err
    assert ppl("check", tmp_path, "--jobs", 1) == ran
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "d.dmn").write_text(definitions(LIMIT))
    assert "the id of 2 decisions (a/d.dmn, b/d.dmn)" in ppl("check", tmp_path).err
    assert call_of(load(tmp_path, LIMIT)).ref.source == "d.dmn"


def run(library, *settings):
    return ppl("run", library, "--procedure", "P", *(w for s in settings for w in ("--set", s)))


def test_a_run_evaluates_the_decision(tmp_path):
    load(tmp_path, LIMIT, task=camunda("singleResult"))
    assert '"boss"' in run(tmp_path, "x=6").out
    assert "needs a value for x" in run(tmp_path).out
    load(tmp_path, decision(table(["x"], [["-", "1"], ["6", "2"]])), task=ZEEBE)
    assert "rows 1 and 2 both match" in run(tmp_path, "x=6").out


@pytest.mark.parametrize(("folder", "verdict"), [("mended", "holds"), ("raised", "broken")])
def test_a_change_to_a_table_breaks_a_rule(tmp_path, folder, verdict):
    library = ppl_rdf.load(ROOT / "examples/compliance" / folder)
    library.save(tmp_path / "graph.ttl")
    for each in (library, ppl_rdf.load(tmp_path / "graph.ttl")):
        assert (
            each.check_rules(library.project.rules)["Large orders are approved"].verdict == verdict
        )


def test_rows_that_are_not_carried_break_no_rule(tmp_path):
    models = ROOT / "examples/compliance/models"
    rows = (models / "approver.dmn").read_text().replace('"nobody"', '"clerk"')
    (tmp_path / "r.rules").write_text('every "Place Order" is preceded by "Approve Order"')
    shutil.copy(models / "orders.bpmn", tmp_path)
    for text, verdict in ((rows, "holds"), (rows.replace('"clerk"', 'upper case("a")'), "unknown")):
        (tmp_path / "approver.dmn").write_text(text)
        (result,) = ppl_rdf.load(tmp_path).check_rules(tmp_path / "r.rules").results
        assert result.verdict == verdict
