"""One analysis serves every question, and what it remembers changes no answer."""

import random

import ppl_rdf
from ppl_rdf.behaviour import Analysis
from ppl_rdf.behaviour.call_summaries import CallSummaries
from tests.behaviour.drawn import spark
from tests.behaviour.generators import random_library

QUESTIONS = (
    lambda analysis, procedure: analysis.check([procedure]).to_json(),
    lambda analysis, procedure: analysis.summaries([procedure]),
    lambda analysis, procedure: analysis.relations([procedure]).to_json(),
    lambda analysis, procedure: analysis.involvement(procedure),
    lambda analysis, procedure: analysis.endings(procedure),
)


def test_earlier_questions_change_no_answer():
    for seed in range(60):
        catalog = random_library(seed)
        asked = [(ask, each) for ask in QUESTIONS for each in catalog.procedures.values()]
        random.Random(seed).shuffle(asked)
        shared = Analysis(catalog)
        for ask, procedure in asked:
            assert ask(shared, procedure) == ask(Analysis(catalog), procedure), seed


def test_a_library_summarises_its_calls_once(tmp_path, monkeypatch):
    built, build = [], CallSummaries.__init__
    monkeypatch.setattr(CallSummaries, "__init__", lambda *given: built.append(build(*given)))
    spark(tmp_path, ("top", "[do: (low)]"), ("low", "[seq: [do: (a)] [do: (b)]]"))
    library = ppl_rdf.load(tmp_path / "model.spark")
    (tmp_path / "test.rules").write_text("every b is preceded by a")
    assert library.check().sound and str(library.relations())
    assert library.check_rules(tmp_path / "test.rules").results[0].verdict == "holds"
    assert "mayPrecede" in library.with_pairs().serialize()
    assert len(built) == 1


def test_callers_are_the_inverse_of_callees():
    calls = 0
    for seed in range(60):
        catalog = random_library(seed)
        graph, refs = Analysis(catalog).call_graph, catalog.procedures
        down = {(ref, callee) for ref in refs for callee in graph.callees(ref)}
        assert down == {(site.procedure, ref) for ref in refs for site in graph.callers(ref)}
        below = {(ref, callee) for ref in refs for callee in graph.below([ref])}
        assert below == {(caller, ref) for ref in refs for caller in graph.above([ref])}
        calls += len(down)
    assert calls > 60
