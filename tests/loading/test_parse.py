"""Exports and hand-written graphs among other files, and what may be written over."""

import pytest

import ppl_rdf
from tests.command import PURCHASE, load_text, ppl
from tests.written import bpmn, spark, tasks

TURTLE = "@prefix ppl: <https://w3id.org/ppl-rdf/ontology#> . @prefix : <http://a.example/> ."
TWO_TASKS = ":p ppl:possibleTask :a, :b . :a ppl:eventType :A . :b ppl:eventType :B ."


def test_a_call_is_followed_from_one_export_to_another(tmp_path):
    caller = bpmn('<callActivity id="c" name="Call" calledElement="Q"/>')
    for name, text in (("a", caller), ("b", bpmn(tasks("Inner"), name="Q"))):
        load_text(tmp_path, text, f"{name}.bpmn").save(tmp_path / f"{name}.ttl")
    for callee in ("b.ttl", "b.bpmn"):
        assert ppl_rdf.load(tmp_path / "a.ttl", tmp_path / callee)["P"].might_occur("Inner")


def test_a_base_that_an_export_does_not_take_is_reported(tmp_path):
    ppl_rdf.load(PURCHASE).save(tmp_path / "a.ttl")
    [note] = ppl_rdf.load(tmp_path / "a.ttl", base="http://new.example/").diagnostics
    assert "keeps its IRIs" in note.message
    assert ppl_rdf.load(tmp_path / "a.ttl", base="http://example.org/ppl").diagnostics == ()


@pytest.mark.parametrize(("name", "text"), [("m.spark", spark("[]")), ("m.xml", bpmn(tasks("A")))])
@pytest.mark.parametrize("options", [(), ("--jobs", "1")])
def test_rdf_never_replaces_a_model(tmp_path, name, text, options):
    (file := tmp_path / name).write_text(text)
    assert ppl("convert", file, "--to", "turtle", "-o", file, *options).status == 2
    assert file.read_text() == text


def test_a_format_may_be_given_by_its_extension():
    assert ppl("convert", PURCHASE, "--to", "ttl") == ppl("convert", PURCHASE)
    assert "hddl is read, but not written" in ppl("convert", PURCHASE, "--to", "hddl").err


def test_a_query_on_a_malformed_graph_says_that_rows_may_be_missing(tmp_path):
    load_text(tmp_path, f"{TURTLE} :p ppl:possibleTask :a, :b . :a ppl:followedBy :b .", "m.ttl")
    assert "rows may be missing" in ppl("query", tmp_path / "m.ttl", "--name", "after").err


def test_a_mistyped_namespace_is_reported(tmp_path):
    [remark] = load_text(tmp_path, TURTLE.replace("https", "http") + TWO_TASKS, "m.ttl").diagnostics
    assert "the prefix ppl: stands for <https://w3id.org/ppl-rdf/ontology#>" in remark.message


def test_an_order_given_only_by_precedes_is_refused(tmp_path):
    text = f"{TURTLE} {TWO_TASKS} :a ppl:precedes :b ."
    with pytest.raises(ppl_rdf.InputError, match="add ppl:followedBy"):
        load_text(tmp_path, text, "m.ttl")
    assert len(load_text(tmp_path, f"{text} :a ppl:followedBy :b .", "m.ttl")) == 1


def test_an_empty_list_does_not_stand_for_the_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ppl.toml").touch()
    (tmp_path / "a.spark").write_bytes(PURCHASE.read_bytes())
    assert "Purchase_Laptop" in ppl_rdf.load()
    with pytest.raises(ppl_rdf.InputError, match="empty"):
        ppl_rdf.load(tmp_path.glob("*.bpmn"))


def test_one_step_to_highlight_needs_no_list():
    library = ppl_rdf.load(PURCHASE)
    alone, listed = (
        library.draw("Purchase_Laptop", highlight=h) for h in ("choose_quote", ["choose_quote"])
    )
    assert alone == listed != library.draw("Purchase_Laptop")
