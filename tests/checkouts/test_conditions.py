"""The conditions of real Camunda and SpiffWorkflow models."""

import pytest

from ppl_rdf.behaviour.assumptions import tested as conditions_of
from ppl_rdf.behaviour.satisfiability import Caveat, Solver
from ppl_rdf.languages import bpmn
from ppl_rdf.model import Answer, Input, Not, OpaqueCondition


@pytest.mark.parametrize(
    "name", ["camunda-8-examples", "sample-process-models", "showroom-customer-onboarding"]
)
def test_conditions_are_transparent(checkout, name):
    written = []
    for path in checkout(name).rglob("*.bpmn"):
        if b"condition" not in (data := path.read_bytes()):  # some files are not XML at all
            continue
        for procedure in bpmn.read(Input(path.name, data))[0].procedures:
            written += [test for test in conditions_of(procedure) if test.text]
    decided = [
        each
        for each in written
        if not isinstance(each, OpaqueCondition | Answer)
        and all(Caveat.OPAQUE not in Solver().solve([c]).caveats for c in (each, Not(each)))
    ]
    assert len(decided) >= 0.95 * len(written) > 0
