"""What conditions make of real Camunda and SpiffWorkflow models, each fault read from its XML."""

import pytest

import ppl_rdf

STRANDED = {
    # `remainingAmount > 0` and `remainingAmount = 0`, with no default
    "camunda-8-examples": [("Credit sufficient?", {"remainingAmount": -1})],
    "showroom-customer-onboarding": [],
    "sample-process-models": [],
}


@pytest.mark.parametrize("repository", STRANDED)
def test_just_the_real_gaps_are_faults(checkout, repository):
    files = [file for kind in ("bpmn", "dmn") for file in checkout(repository).rglob(f"*.{kind}")]
    results = ppl_rdf.load(sorted(files), keep_going=True).check().results
    problems = [each for result in results for each in result.problems if each.kind == "no-way-out"]
    found = [(each.steps[0].step.label, each.example.values) for each in problems]
    assert found == STRANDED[repository]
