"""What a log may leave out or put in, and what a replayed case says."""

import pytest

import ppl_rdf
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.runs.logs import Case, Event, Log, read_log
from ppl_rdf.runs.replay import replay
from ppl_rdf.runs.replay.report import report, to_json
from ppl_rdf.runs.trace import Departure, Status
from tests.behaviour.drawn import bpmn, process, spark
from tests.command import MODELS

INVOICE = ppl_rdf.load(MODELS / "invoice.bpmn").catalog
PAYING = ["Check bank details", "Transfer money", "Send remittance advice"]


def replayed(catalog, activities, procedure=None, **options):
    log = Log([Case("1", [*map(Event, activities)])])
    return replay(catalog, log, procedure and catalog.find(procedure), **options).cases[0]


@pytest.mark.parametrize(
    "middle",
    [
        ["Review invoice", "Pay invoice"],
        ["Review invoice", *PAYING],
        ["Review invoice", *PAYING, "Pay invoice"],
        ["Remind approver", "Review invoice", "Pay invoice"],
        ["REVIEW  invoice", "After 3 days", "Invoice approved?", "pay", "Remind approver"],
    ],
)
def test_calls_events_and_handlers_as_logs_record_them(middle):
    activities = ["Record invoice", *middle, "Archive invoice"]
    trace = replayed(INVOICE, activities).trace
    assert trace.status is Status.SUCCEEDED
    assert {each.status for each in trace.occurrences} == {Status.SUCCEEDED}
    assert sorted(o.event for o in trace.occurrences if o.event) == [*range(1, len(activities) + 1)]


def test_the_base_case_of_a_recursion_is_no_stranger(tmp_path):
    library = spark(tmp_path, ("go", "[do: (step) do: (go)]"), ("go", "[do: (halt)]"))
    assert replayed(library.catalog, ["step", "step", "halt"], "P0").status is Status.SUCCEEDED
    assert replayed(library.catalog, ["step", "other"], "P0").status is Status.DEPARTED


def test_a_step_in_a_call_past_the_limit_is_unknown(tmp_path, monkeypatch):
    monkeypatch.setattr("ppl_rdf.behaviour.unfolding.MAX_DEPTH", 1)
    calls = [("a", "[do: (b)]"), ("b", "[do: (c)]"), ("c", "[do: (deep)]")]
    assert replayed(spark(tmp_path, *calls).catalog, ["deep"], "P0").status is Status.UNKNOWN


def test_a_callee_that_is_begun_must_be_finished():
    case = replayed(INVOICE, ["Record invoice", "Review invoice", PAYING[0], "Archive invoice"])
    assert case.departure == Departure(4, "Archive invoice", ("Remind approver", "Transfer money"))


def test_a_logged_task_is_over_even_if_its_case_goes_no_further():
    trace = replayed(INVOICE, ["Record invoice", "Review invoice"]).trace
    assert [each.status for each in trace.occurrences] == ["active", *["succeeded"] * 3]


def test_a_trace_names_the_condition_of_a_branch_and_claims_no_more():
    result = replay(INVOICE, read_log(MODELS.parent / "runs" / "invoices.csv"))
    trace = result.cases[0].trace
    (test,) = trace.of(result.procedure.ref, "approved")[0].tests
    assert (test.condition, test.holds, test.target) == ("Invoice approved? = yes", None, "pay")
    (transfer,) = trace.of(INVOICE.find("Pay supplier").ref, "transfer")
    assert [each.step for each in trace.above(transfer)] == ["", "pay", ""]
    assert (transfer.time, transfer.agent) == ("2026-03-03T08:31:00", "Payment system")
    for procedure in INVOICE.procedures.values():
        traces = [each.counts(procedure.ref) for each in result.traces()]
        counts = result.counts(procedure)
        assert counts == {arc: sum(each[arc] for each in traces) for arc in counts}
    assert result.counts()["approved", "pay"] == 2


@pytest.mark.parametrize("kind", ["error", "escalation", "timer"])
@pytest.mark.parametrize("activities", [["a", "b"], ["b"]])
def test_an_interrupted_task_may_be_logged_or_not(tmp_path, kind, activities):
    handler = f'<boundaryEvent id="h" attachedToRef="a"><{kind}EventDefinition/></boundaryEvent>'
    catalog = bpmn(tmp_path, process("start a c end; h b end", handler)).catalog
    assert replayed(catalog, activities).status is Status.SUCCEEDED


def test_many_optional_branches_side_by_side_stay_cheap(tmp_path):
    paths = [f"and1 xor{n} a{n} xor9{n}9 and2; xor{n} xor9{n}9" for n in range(40)]
    catalog = bpmn(tmp_path, process("; ".join(["start and1", *paths, "and2 z end"]))).catalog
    assert replayed(catalog, ["a7", "a3", "z"], budget=5000).fits
    assert len(replayed(catalog, ["a7", "a7"], budget=5000).departure.expected) == 40
    stopped = replayed(catalog, ["a7", "a3", "z"], budget=5)
    assert (stopped.status, stopped.variant.reason) == ("unknown", "the search reached a limit")


def test_recursion_past_the_limit_is_unknown_and_not_a_departure(tmp_path):
    catalog = spark(
        tmp_path, ("go", "[select: (P) [do: (a) do: (go) do: (b)] (Q) [do: (c)]]")
    ).catalog
    assert replayed(catalog, "aaacbbb").fits
    assert replayed(catalog, "aaacbb").departure == Departure(7, "", ("b",))
    assert replayed(catalog, "a" * 40 + "c" + "b" * 40).status is Status.UNKNOWN


def test_a_case_that_needs_a_run_which_a_simplification_adds_is_unknown(tmp_path):
    catalog = spark(tmp_path, ("go", "[or: [do: (a)] [do: (b)]]")).catalog
    statuses = [replayed(catalog, case).status for case in ("a", "b", "ab")]
    assert statuses == [Status.SUCCEEDED, Status.UNKNOWN, Status.DEPARTED]
    found = replay(catalog, Log([Case("1", [Event("b")])]))
    assert "the engine runs only the first" in next(report(found))
    assert "the engine runs only the first" in to_json(found)["cases"][0]["reason"]


def test_a_log_that_suits_no_procedure_or_several_needs_one_named(tmp_path):
    catalog = spark(tmp_path, ("p", "[do: (a)]"), ("q", "[do: (a)]")).catalog
    for activities, message in (("a", "several procedures"), ("b", "no procedure")):
        with pytest.raises(InputError, match=message):
            replayed(catalog, activities)
    assert replayed(catalog, "a", "P1").fits
