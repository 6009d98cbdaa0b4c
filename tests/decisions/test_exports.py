"""Decisions that the tasks of an export ask for."""

import ppl_rdf
from tests.external import ROOT
from tests.round_trips import through


def test_a_missing_decision_is_told_at_the_line_of_the_original():
    library = ppl_rdf.load(ROOT / "examples/compliance/models", language="bpmn")
    (said,) = (each for each in library.diagnostics if "for the decision" in each.message)
    (again,) = through(library, "turtle").diagnostics
    assert said.file.endswith(again.file)
    assert (again.message, again.position.line) == (said.message, said.position.line)
