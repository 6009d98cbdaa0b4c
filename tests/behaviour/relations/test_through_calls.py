"""What runs may and must come to, as `ppl relations` and `ppl ask` both need it."""

import pytest

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.relations.through_calls import LabelSummaries, StepLabels
from tests.behaviour.drawn import bpmn, branches, process, spark

TANGLE = "; start2 and7 x and9 and8 end8; and7 y and8; and9 end7"


@pytest.mark.parametrize("tangle", ["", TANGLE])
def test_a_deferred_choice_occurs_whether_it_is_walked_or_searched(tmp_path, tangle):
    race = '<eventBasedGateway id="race"/>'
    catalog = bpmn(tmp_path, process("start race a end; race b end" + tangle, race)).catalog
    passages = LabelSummaries(
        CallSummaries(catalog), StepLabels(1, lambda _, step: int(step.id == "race"))
    )
    found = passages[Context(*catalog.procedures)]
    assert (found.shown, found.may, found.must, found.complete) == (1, 1, int(not tangle), True)


def test_a_procedure_with_marks_of_its_own_is_not_looked_into(tmp_path):
    catalog = spark(tmp_path, ("top", "[do: (inner)]"), ("inner", "[do: (work)]")).catalog
    top, inner = catalog.procedures
    marking = StepLabels(3, lambda _, step: 2 * (step.label == "work"), {inner: 1}.get)
    assert LabelSummaries(CallSummaries(catalog), marking)[Context(top)][:3] == (1, 1, 1)


def test_a_question_about_a_chart_too_wide_to_search(tmp_path):
    library = bpmn(tmp_path, process(branches(24, "or").replace("or2 end", "or2 archive end")))
    answer = library.ask("Does archive always happen?")
    assert answer.verdict == "yes" and "sampled" not in str(answer)


def test_what_is_involved_where_two_tokens_meet(tmp_path):
    chain = " ".join(f"t{number}" for number in range(30))
    paths = f"start and1 a xor1 {chain} end; and1 b xor1; and1 c xor1"
    report = bpmn(tmp_path, process(paths)).relations()
    involvement = report.involvement(report["p"])
    assert involvement.exact and len(involvement.must) == 33
