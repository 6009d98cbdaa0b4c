"""What each rule means, on models small enough to judge by eye."""

import pytest

import ppl_rdf
from benchmarks.rules import branches, chain
from tests.behaviour.rules.policies import diagram, judge, process, spark, verdicts
from tests.command import PURCHASE
from tests.external import shared

PRECEDED = "every pay is preceded by approve"
FOLLOWED = "every pay is followed by book"
APPROVE, PAY, BOOK = "[do: (approve)]", "[do: (pay)]", "[do: (book)]"


def test_a_purchase_needs_authorization_only_over_2000(tmp_path):
    rule = "every send_purchase_request is preceded by ask_manager or ask_deputy"
    report = judge(tmp_path, PURCHASE, f"{rule} when (> $price 2000)", rule)
    assert [each.verdict for each in report.results] == ["holds", "broken"]
    (finding,) = report[rule].findings
    assert finding.labels[-1] == "send_purchase_request"
    assert "get_authorization" not in finding.labels


def test_potential_owners_are_agents(tmp_path):
    text = shared("corpora/bpmn/miwg/reference/C.1.1.bpmn").read_bytes()
    model = tmp_path / "invoice.bpmn"
    model.write_bytes(text.replace(b'camunda:assignee="${approver}"', b""))  # that would win
    transfer = 'every "Prepare Bank Transfer" is preceded by "Approve Invoice" by'
    archive = 'every "Archive Invoice" is preceded by "Approve Invoice" by a different agent'
    found = verdicts(
        tmp_path, model, f"{transfer} a different agent", f"{transfer} the same agent", archive
    )
    assert found == ["holds", "broken", "unknown"]


@pytest.mark.parametrize(
    ("rule", "bodies", "expected"),
    [
        (PRECEDED, [f"[seq: {PAY} [fail: 1] {APPROVE}]"], "broken"),
        (PRECEDED, [f"[seq: {APPROVE} [do: (p1)]]", PAY], "holds"),
        (PRECEDED, [f"[seq: [do: (p1)] {PAY}]", APPROVE], "holds"),
        (PRECEDED, ["[parallel: [do: (p1)] [do: (p2)]]", APPROVE, PAY], "broken"),
        # An approval that fails is none.
        (PRECEDED, [f"[seq: [try: {APPROVE} [] [] []] {PAY}]"], "broken"),
        (PRECEDED, [f"[try: {APPROVE} {PAY} [] []]"], "holds"),
        # A call that nothing reaches does not excuse its callee.
        (
            PRECEDED,
            [f"[seq: {APPROVE} {PAY} [select: (False) [do: (p1)] (True) []]]", PAY],
            "broken",
        ),
        (PRECEDED, [f"[seq: {APPROVE} [select: (False) {PAY} (True) []]]"], "unknown"),
        (
            FOLLOWED,
            [f"[seq: [do: (p1)] {BOOK}]", f"[select: (a) {PAY} (True) [do: (p1)]]"],
            "holds",
        ),
        (FOLLOWED, [f"[seq: {PAY} [fail: 1] {BOOK}]"], "unknown"),
        # One branch can fail between the two tasks of the other.
        (
            FOLLOWED,
            [f"[try: [parallel: [do: (p1)] [seq: {PAY} {BOOK}]] [] [] []]", "[fail: 1]"],
            "broken",
        ),
        (
            "pay occurs at most once",
            ["[do: (p1)]", f"[select: (a) [seq: [do: (p1)] [do: (p1)]] (True) {PAY}]"],
            "broken",
        ),
        (
            "pay occurs at most once",
            ["[do: (p1)]", f"[select: (a) [do: (p1)] (True) {PAY}]"],
            "holds",
        ),
        ("pay and book never occur together", [f"[select: (a) {PAY} (True) {BOOK}]"], "holds"),
        ("no pay occurs except in P1", ["[do: (p1)]", PAY], "holds"),
        ("pay must occur", [f"[select: (a) {PAY} (True) [fail: 1]]"], "holds"),
        ("pay must occur", [f"[seq: {PAY} [fail: 1]]"], "unknown"),
        ("no pay occurs when (a)", [f"[select: (a) [] (True) {PAY}]"], "holds"),
        (f"{PRECEDED} in P1", [f"[seq: {APPROVE} [do: (p1)]]", PAY], "broken"),
        (f"{PRECEDED} except in P1", [f"[seq: {APPROVE} {PAY}]", PAY], "holds"),
        (f"{PRECEDED} except in P0", [f"[seq: {APPROVE} {PAY}]"], "unknown"),
    ],
)
def test_rules_through_calls_and_failures(rule, bodies, expected, tmp_path):
    assert verdicts(tmp_path, spark(tmp_path, *bodies), rule) == [expected]


def test_procedures_that_only_call_each_other_are_all_entry_points(tmp_path):
    model = spark(tmp_path, f"[seq: {APPROVE} [do: (p1)]]", f"[seq: {PAY} [do: (p0)]]")
    findings = judge(tmp_path, model, PRECEDED).results[0].findings
    assert {each.label: each.verdict for each in findings} == {"P0": "holds", "P1": "broken"}


def test_parallel_subjects_do_not_multiply(tmp_path):
    model = tmp_path / "wide.spark"
    early = branches(30).replace("[parallel: ", f"[parallel: {BOOK} ").replace(f"] {BOOK}]", "]]")
    for text, expected in ((branches(30), "holds"), (early, "broken")):
        model.write_text(text)
        assert judge(tmp_path, model, FOLLOWED, budget=500).results[0].verdict == expected


def test_a_budget_that_runs_out_is_never_a_pass(tmp_path):
    model = spark(tmp_path, f"[seq: [parallel: {'[do: (p1)] ' * 4}] {BOOK}]", PAY)
    assert verdicts(tmp_path, model, FOLLOWED) == ["holds"]
    report = judge(tmp_path, model, FOLLOWED, budget=5)
    assert not report.holds
    assert "the search stopped" in str(report)


def test_calls_may_be_deeper_than_the_stack(tmp_path):
    (tmp_path / "deep.spark").write_text(chain(1100))
    report = judge(tmp_path, tmp_path / "deep.spark", PRECEDED, "no pay occurs")
    assert [each.verdict for each in report.results] == ["holds", "broken"]
    assert report.results[1].findings[0].witness[-1].depth == 1100


@pytest.mark.parametrize(
    ("approver", "payer", "different", "same"),
    [
        ("A", "A", "broken", "holds"),
        ("A", "B", "holds", "broken"),
        ("A", "", "unknown", "unknown"),  # in no lane: somewhere in the pool that holds A
        ("A/kim", "A/lee", "holds", "broken"),
        ("A/kim", "B/kim", "broken", "holds"),
        ("A/kim", "A", "unknown", "unknown"),
        ("A/kim,lee", "B/lee", "unknown", "unknown"),
        ("A/kim,lee", "A/lee,kim", "broken", "unknown"),
    ],
)
def test_lanes_pools_and_performers(approver, payer, different, same, tmp_path):
    model = diagram(tmp_path, process("p", f"approve@{approver} pay@{payer}"))
    rules = (f"{PRECEDED} by a different agent", f"{PRECEDED} by the same agent")
    assert verdicts(tmp_path, model, *rules) == [different, same]


@pytest.mark.parametrize(
    ("approver", "payer", "expected"),
    [('"kim"', '"lee"', "holds"), ("$a", "$a", "broken"), ("$a", "$b", "unknown")],
)
def test_the_role_agent(approver, payer, expected, tmp_path):
    declared = "".join(f"{{defaction ({a} $x) roles: [(agent $x)]}}" for a in ("approve", "pay"))
    body = f"[seq: [do: (approve {approver})] [do: (pay {payer})]]"
    model = spark(tmp_path, body, declared=declared)
    assert verdicts(tmp_path, model, f"{PRECEDED} by a different agent") == [expected]


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ("[do: (settle $p $p)]", "broken"),
        ('[do: (settle "kim" "lee")]', "holds"),
        ("[do: (settle $p $q)]", "unknown"),
        ('[do: (settle "kim" "lee")] [do: (settle "lee" "lee")]', "unknown"),
    ],
)
def test_an_agent_is_followed_into_calls(calls, expected, tmp_path):
    declared = "".join(f"{{defaction ({a} $x) roles: [(agent $x)]}}" for a in ("approve", "pay"))
    declared += """{defprocedure Settle cue: [do: (settle $a $b)] body: [select:
        (late) [do: (settle $a $b)] (True) [seq: [do: (approve $a)] [do: (pay $b)]]]}"""
    model = spark(tmp_path, f"[seq: {calls}]", declared=declared)
    assert verdicts(tmp_path, model, f"{PRECEDED} by a different agent") == [expected]


@pytest.mark.parametrize(
    ("rows", "ontology", "expected"),
    [
        ("A\tex:one\nB\tex:one", "ex:one a ex:Role .", "broken"),
        ("A\tex:one\nB\tex:two", "ex:one a ex:Role ; owl:sameAs ex:two .", "broken"),
        ("A\tex:one\nB\tex:two", "ex:one a ex:Role . ex:two a ex:Role .", "holds"),
        ("A\tex:Role\nB\tex:Role", "ex:Role a owl:Class .", "unknown"),
        ("", "<agent/a> owl:sameAs <agent/b> .", "broken"),
    ],
)
def test_agents_that_a_map_ties(rows, ontology, expected, tmp_path):
    prefixes = "@prefix ex: <urn:x:> . @prefix owl: <http://www.w3.org/2002/07/owl#> ."
    (tmp_path / "o.ttl").write_text(f"@base <http://example.org/ppl/> . {prefixes} {ontology}")
    (tmp_path / "map.tsv").write_text(f"subject_label\tobject_id\n{rows}\n")
    model = diagram(tmp_path, process("p", "approve@A pay@B"))
    library = ppl_rdf.load(model, ontology=tmp_path / "o.ttl", map=tmp_path / "map.tsv")
    rule = "approve and pay are done by different agents"
    assert verdicts(tmp_path, library, rule) == [expected]


def test_a_task_with_no_agent_may_be_anyones(tmp_path):
    model = diagram(tmp_path, process("p", "approve@Intern pay@"))
    rules = ("no pay by Intern occurs", "every pay is preceded by approve by Intern")
    assert verdicts(tmp_path, model, *rules) == ["unknown", "holds"]


@pytest.mark.parametrize(
    ("asking", "expected"), [("approve order", "holds"), ("order approve", "broken")]
)
def test_messages_order_the_tasks_of_pools(asking, expected, tmp_path):
    pools = process("a", asking), process("b", "take pay")
    assert verdicts(tmp_path, diagram(tmp_path, *pools, flows=["a_order b_take"]), PRECEDED) == [
        expected
    ]


def test_a_called_process_that_an_event_starts_is_an_entry_point(tmp_path):
    caller = process("a", "approve >b")
    for start, expected in (("", "holds"), ("<timerEventDefinition/>", "broken")):
        model = diagram(tmp_path, caller, process("b", "pay", start=start))
        assert verdicts(tmp_path, model, PRECEDED) == [expected]


@pytest.mark.parametrize(
    ("caller", "callee", "partner", "rule"),
    [
        (">b", "ask hear pay", "take approve reply", PRECEDED),
        ("approve >b", "ask hear", "take pay reply", PRECEDED),
        ("pay >b", "ask hear", "take pay reply", "pay occurs at most once"),
    ],
)
def test_what_a_callees_partner_does_is_not_guessed(caller, callee, partner, rule, tmp_path):
    pools = process("a", caller), process("b", callee), process("c", partner)
    model = diagram(tmp_path, *pools, flows=["b_ask c_take", "c_reply b_hear"])
    assert verdicts(tmp_path, model, rule) == ["unknown"]


def test_an_approval_that_times_out_is_none(tmp_path):
    late = '<boundaryEvent id="t" attachedToRef="p_approve"><timerEventDefinition/></boundaryEvent>'
    late += '<sequenceFlow id="f" sourceRef="t" targetRef="p_pay"/>'
    model = diagram(tmp_path, process("p", "approve pay", more=late))
    assert "approve (does not finish)" in str(judge(tmp_path, model, PRECEDED))


@pytest.mark.parametrize(
    "more",
    [
        '<complexGateway id="any"/><task id="again" name="pay"/>'
        '<sequenceFlow id="f" sourceRef="p_approve" targetRef="any"/>'
        '<sequenceFlow id="g" sourceRef="any" targetRef="again"/>',
    ],
)
def test_what_the_token_rules_only_approximate_is_no_pass(more, tmp_path):
    model = diagram(tmp_path, process("p", "approve pay", more=more))
    assert verdicts(tmp_path, model, "pay occurs at most once") == ["unknown"]


def test_a_compensation_handler_that_nothing_sets_off_never_runs(tmp_path):
    undoing = (
        '<boundaryEvent id="undo" attachedToRef="p_book"><compensateEventDefinition/>'
        '</boundaryEvent><task id="cancel" name="cancel" isForCompensation="true"/>'
        '<association id="a" sourceRef="undo" targetRef="cancel"/><task id="refund" name="refund"/>'
        '<sequenceFlow id="f" sourceRef="cancel" targetRef="refund"/>'
    )
    model = diagram(tmp_path, process("p", "book", more=undoing))
    assert verdicts(tmp_path, model, "no cancel occurs", "no refund occurs") == ["holds"] * 2
