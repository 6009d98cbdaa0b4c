import pytest

import ppl_rdf
from ppl_rdf.behaviour import Analysis
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from tests.behaviour.drawn import bpmn, branches, process, spark
from tests.external import shared

TWICE, MEET = "end-reached-twice", "lack-of-synchronisation"


def kinds(result):
    return {problem.kind for problem in result.problems}


@pytest.mark.parametrize(
    ("file", "verdict", "expected"),
    [
        ("properties/no_dead_activities/dead-activities", "unsound", {"dead-step", "deadlock"}),
        ("properties/no_dead_activities/no-dead-activities", "sound", set()),
        (
            "properties/option_to_complete/no-option-to-complete-1",
            "unsound",
            {"deadlock", "dead-step"},
        ),
        (
            "properties/option_to_complete/no-option-to-complete-2",
            "unsound",
            {"deadlock", "dead-step"},
        ),
        # In these two, each token comes to the end by a flow of its own. BPMN 2.0 (10.4.3) lets
        # an end event consume any number, so the problem is shown but the verdict stays sound.
        ("properties/proper_completion/no-proper-completion-1", "sound", {TWICE}),
        ("properties/proper_completion/no-proper-completion-2", "sound", {TWICE}),
        ("properties/proper_completion/no-proper-completion-3-unsafe", "unsound", {MEET}),
        ("properties/proper_completion/proper-completion-1", "sound", set()),
        ("properties/proper_completion/proper-completion-2", "sound", set()),
        ("properties/safeness/unsafe", "unsound", {MEET}),
        ("integration/livelock", "unsound", {"livelock", MEET}),
    ],
)
def test_named_properties(file, verdict, expected):
    (result,) = ppl_rdf.load(shared(f"corpora/bpmn/analyzer/{file}.bpmn")).check().results
    assert (result.verdict, kinds(result)) == (verdict, expected)


def test_the_corpus_gets_verdicts_and_summaries_agree():
    library = ppl_rdf.load(shared("corpora/bpmn"), keep_going=True)
    verdicts = {result.procedure.ref: result.verdict for result in library.check().results}
    assert len(verdicts) > 600 and [*verdicts.values()].count("unknown") <= len(verdicts) / 100
    assert {
        ref: each.verdict for ref, each in Analysis(library.catalog).summaries().items()
    } == verdicts


def test_a_loop_with_no_way_out_with_one_token(tmp_path):
    (result,) = bpmn(tmp_path, process("start xor a end; xor b c b")).check().results
    (problem,) = result.problems
    assert problem.kind == "livelock" and {str(each.step) for each in problem.steps} == {"b", "c"}
    assert problem.witness.labels == ["start", "xor"] and problem.witness.shortest


def test_a_witness_names_file_and_line(tmp_path):
    (result,) = bpmn(tmp_path, process("start xor a and end; xor b c and")).check().results
    deadlock = result.problems[0]
    assert deadlock.witness.labels == ["start", "xor", "a"] and deadlock.witness.shortest
    assert str(deadlock.witness.steps[-1]).endswith("model.bpmn:4: a")


def test_a_dead_step_is_only_reported(tmp_path):
    (result,) = bpmn(tmp_path, process("start a end; b end")).check().results
    assert result.verdict == "sound" and [str(p.steps[0].step) for p in result.problems] == ["b"]


def test_an_inclusive_join_waits_only_for_what_can_come(tmp_path):
    library = bpmn(tmp_path, process("start and a or c end; and xor b or; xor end2"))
    assert library.check().sound and not library.relations()["p"].repeats("c")


def test_recursion_that_never_ends_and_its_caller(tmp_path):
    library = spark(
        tmp_path,
        ("top", "[do: (ping)]"),
        ("ping", "[seq: [do: (hit)] [do: (pong)]]"),
        ("pong", "[do: (ping)]"),
    )
    found = [(r.verdict, *kinds(r)) for r in library.check().results]
    assert found == [("unsound", "endless-call"), *[("unsound", "endless-recursion")] * 2]


def test_a_call_of_what_never_ends(tmp_path):
    library = spark(tmp_path, ("top", "[do: (spin)]"), ("spin", "[while: [] (True) [do: (a)]]"))
    assert [kinds(result) for result in library.check().results] == [{"endless-call"}, {"livelock"}]


def test_checking_in_batches_with_what_is_known(tmp_path):
    library = spark(tmp_path, ("top", "[do: (spin)]"), ("spin", "[while: [] (True) [do: (a)]]"))
    analysis = Analysis(library.catalog)
    batches = [analysis.check([each]) for each in library.catalog.procedures.values()]
    assert [line for batch in batches for line in batch.details()] == library.check().details()


def test_recursion_with_a_way_out(tmp_path):
    assert spark(tmp_path, ("go", "[seq: [do: (go)] [do: (step)]]"), ("go", "[]")).check().sound


def test_pools_that_wait_for_each_other(tmp_path):
    flows = (
        '<collaboration id="c"><messageFlow id="m" sourceRef="tell" targetRef="hear"/>'
        '<messageFlow id="n" sourceRef="reply" targetRef="listen"/></collaboration>'
    )
    first, second = process("start listen tell end"), process("start2 hear reply end2", name="q")
    library = bpmn(tmp_path, flows, first, second)
    for result in library.check().results:
        assert {str(each.step) for each in result.problems[0].steps} == {"listen", "hear"}
    assert library.relations()["p"].occurs("tell") == "never"


def test_a_full_queue_is_said(tmp_path):
    flow = '<collaboration id="c"><messageFlow id="m" sourceRef="a" targetRef="b"/></collaboration>'
    pools = process("start a xor end; xor a"), process("start2 b end2", name="q")
    result = bpmn(tmp_path, flow, *pools).check().results[0]
    assert result.verdict == "unknown" and "over 4 tokens or messages" in result.notes[0]


def test_a_spent_budget_gives_unknown(tmp_path):
    library = bpmn(tmp_path, process(f"{branches(8, 'or')}; or1 end9"))
    (result,) = library.check(budget=10).results
    assert (result.verdict, result.problems, result.exact) == ("unknown", (), False)
    assert library.check().sound


@pytest.mark.parametrize("event", ["timer", "error"])
def test_branches_that_can_be_cancelled_do_not_multiply(tmp_path, event):
    inner = process(branches(30), name="sub").replace("process", "subProcess")
    boundary = (
        f'<boundaryEvent id="late" attachedToRef="sub"><{event}EventDefinition/></boundaryEvent>'
    )
    catalog = bpmn(tmp_path, process("start9 sub end9; late end8", inner + boundary)).catalog
    calls = CallSummaries(catalog)
    space = calls.search(calls.game(Context(*catalog.procedures))).space
    assert space.complete and len(space.states) < 100
    assert all(
        each.mandatory == () and each.exact for each in Analysis(catalog).summaries().values()
    )


def test_a_wide_inclusive_block_is_decided_exactly(tmp_path):
    (result,) = bpmn(tmp_path, process(branches(40, "or"))).check().results
    assert result.verdict == "sound" and result.exact


def test_long_charts_need_no_recursion(tmp_path):
    chain = " ".join(f"t{number}" for number in range(3000))
    (summary,) = (
        bpmn(tmp_path, process(f"start {chain} end; dead end")).analysis.summaries().values()
    )
    assert len(summary.mandatory) == 3000


def test_one_source_at_a_time(tmp_path):
    (tmp_path / "low.spark").write_text(
        'export: stop\n{defaction (stop)}\n{defprocedure L cue: [do: (stop)] body: [fail: "no"]}'
    )
    (tmp_path / "top.spark").write_text(
        "importall: low\n{defprocedure T cue: [do: (go)] body: [do: (stop) do: (after)]}"
    )
    whole = ppl_rdf.load(tmp_path).catalog
    low, top = whole.sources
    known = {each.ref: Analysis(whole).interface(each) for each in low.procedures}
    (summary,) = (
        Analysis(type(whole)((low.outline(), top)), known=known).summaries(top.procedures).values()
    )
    assert (
        summary.dead == ("after-1",)
        and summary == Analysis(whole).summaries()[top.procedures[0].ref]
    )
