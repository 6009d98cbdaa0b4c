"""The 1,386 IBM process nets, whose verdicts Fahland and others published in 2009."""

from collections import Counter

import pytest

import ppl_rdf
from ppl_rdf.behaviour.game import fire


@pytest.mark.parametrize(
    ("library", "nets", "sound"),
    [("A", 282, 152), ("B1", 288, 107), ("B2", 363, 161), ("B3", 421, 207), ("C", 32, 15)],
)
def test_published_counts(checkout, library, nets, sound):
    folder = checkout("FastForward") / f"artifact/benchmark/IBM_SAP_bench/ibm/lib_{library}/pnml"
    results = ppl_rdf.load(folder).check().results
    assert Counter(result.verdict for result in results) == {
        "sound": sound,
        "unsound": nets - sound,
    }
    for problem in (problem for result in results for problem in result.problems):
        if problem.kind == "lack-of-synchronisation":
            state = problem.witness.moves[0].takes
            for move in problem.witness.moves:
                state = fire(state, move)
            assert len(set(state)) < len(state)
