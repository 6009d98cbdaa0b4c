"""A long row of optional tasks stores no links, and queries get the same answers all the same."""

import pytest

import ppl_rdf
from ppl_rdf.graph.writer import derived
from tests.command import load_text, ppl

CONDITIONS = "SELECT (COUNT(*) AS ?n) { ?c a ppl:Condition }"


def optional(folder, count):
    steps = " ".join(f"[select: (Need{n}) [do: (t{n})] (True) []]" for n in range(count))
    return load_text(folder, f"{{defprocedure P cue: [do: (p)] body: [seq: {steps}]}}")


def rows(library, name):
    return [tuple(map(str, row)) for row in library.named_query(name)]


@pytest.mark.parametrize(("count", "stored"), [(50, True), (56, False)])
def test_links_are_stored_up_to_a_row_of_fifty(tmp_path, count, stored):
    assert ("ppl:Link" in optional(tmp_path, count).serialize()) is stored


def test_queries_exports_and_stores_give_what_stored_links_do(tmp_path, monkeypatch):
    stored = optional(tmp_path, 8)
    expected = {name: rows(stored, name) for name in ("after", "before")}
    printed = ppl("query", tmp_path / "model.spark", "--name", "after").out
    monkeypatch.setattr(derived, "_LONGEST_ROW", 2)
    library = optional(tmp_path, 8)
    assert "ppl:Link" not in library.serialize()
    before = list(library.query(CONDITIONS))
    assert {name: rows(library, name) for name in expected} == expected
    assert list(library.query(CONDITIONS)) == before
    store = ("--store", tmp_path / "store")
    assert ppl("query", tmp_path / "model.spark", "--name", "after", *store).out == printed
    library.with_pairs().save(tmp_path / "pairs.ttl")
    assert "ppl:Link" in (tmp_path / "pairs.ttl").read_text()
    back = ppl_rdf.load(tmp_path / "pairs.ttl")
    assert (back.diagnostics, back.serialize()) == ((), library.serialize())
