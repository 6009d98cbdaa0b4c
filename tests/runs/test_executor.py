"""What each construct does when it runs."""

import pytest

import ppl_rdf
from ppl_rdf.model.conditions import condition_text
from ppl_rdf.model.diagnostics import InputError, UnknownNameError
from ppl_rdf.model.terms import Constant, term_text
from ppl_rdf.runs.executor import Executor
from ppl_rdf.runs.outside import Result
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.scenario import ExternalInput, Scenario, read_scenario
from ppl_rdf.runs.trace import Binding, Status, WaitReason
from tests.behaviour.drawn import bpmn, branches, process
from tests.command import MODELS, PURCHASE, load_text
from tests.languages.owls.services import composite

RUNS = MODELS.parent / "runs"


def done(trace, catalog):
    """The primitive tasks that succeeded, with their arguments."""
    found = []
    for each in trace.occurrences:
        step = catalog.procedures[each.procedure].chart.by_id.get(each.step)
        if hasattr(step, "event_type") and not catalog.callees(step) and each.status == "succeeded":
            values = [term_text(a.value) for a in each.arguments if step.goal]
            found.append(" ".join([step.label, *values]))
    return found


@pytest.fixture
def spark(tmp_path):
    def start(body, rest="", **options):
        text = f"{{defprocedure Main cue: [do: (main)] body: {body}}}\n{rest}"
        executor = Executor(load_text(tmp_path, text).catalog, **options)
        executor.do("(main)")
        return executor

    return start


FACTS = "(Item 1) (Item 2) (Item 3) (Pair 1 a) (Pair 2 b)"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("[set: [(f $a) $b] `[(f (+ 1 2)) ,(+ 1 2)] do: (say $a $b)]", ["say (+ 1 2) 3"]),
        ("[set: [$a [$b]] [1 [(+ 1 2)]] do: (say $a $b)]", ["say 1 3"]),
        ("[context: (and (Item $x) (not (Pair $x $_))) do: (say $x)]", ["say 3"]),
        ("[select: (> 1 2) [do: (no)] (Pair $x b) [do: (say $x)] (True) [do: (no)]]", ["say 2"]),
        ("[forall: [$x] (Item $x) [set: $y (* $x $x) do: (say $y)]]", ["say 1", "say 4", "say 9"]),
        ("[forall: [$x] (once (Item $x)) [do: (say $x)]]", ["say 1"]),
        ("[forall: [$x] (exists [$y] (and (Item $y) (Pair $x $_))) []]", []),
        ("[forin: $x [1 2] [set: $y (- $x)] $y $all do: (say $all)]", ["say [-1 -2]"]),
        ("[set: $x 7 forin: $x [1] [do: (say $x)] do: (say $x)]", ["say 1", "say 7"]),
        ("[while: [$x] (Pair $x $y) [retract: (Pair $x $y) do: (say $y)]]", ["say a", "say b"]),
        ("[retractall: [$x] (Item $x) select: (Item $y) [] (True) [do: (none)]]", ["none"]),
        ("[try: [set: $x 1 fail: oops] [do: (no)] [set: $x 2] [do: (say $x)]]", ["say 2"]),
        ("[tryexcept: [fail: (late 3)] [] (lost $n) [] (late $n) [do: (say $n)]]", ["say 3"]),
        ("[or: [do: (first)] [do: (second)]]", ["first"]),
        ("[achieve: (Pair 2 $y) do: (say $y)]", ["Pair 2 b", "say b"]),
        ("[parallel: [wait: (Go $x) [do: (say $x)]] [conclude: (Go 5)]]", ["say 5"]),
        ("[parallel: [while: (not (Go)) []] [conclude: (Go)] do: (over)]", ["over"]),
        ("[wait: (Gone) [do: (no)] (Item 2) [do: (yes)] (Item 1) [do: (no)]]", ["yes"]),
        ("[do: (say (solutionspat [$x] (Item $x) (if (> $x 1) $x `low)))]", ["say [low 2 3]"]),
        (
            '[do: (say (concat "a" "b") (length [1]) (// 7 2) (sub "abc" 0 2))]',
            ['say "ab" 1 3 "ab"'],
        ),
        ("[context: (and (IntBetween 1 $x 9) (Member $x [4 5])) do: (say $x)]", ["say 4"]),
        ("[context: (and (IntBetween 0 5000000 9000000) (not (IntBetween 0 9 9)))]", []),
        ('[set: $x (@@ "+" 1 2) context: (= $x $x) set: [$y] [$x] do: (say $y)]', ["say (+ 1 2)"]),
        ('[do: (say (formatString "%r %03d %d%%" ["a" 7 2.5]))]', [r'say "\"a\" 007 2%"']),
        ('[do: (say (join [1 "a"] "-"))]', ['say "1-a"']),
    ],
)
def test_constructs(spark, body, expected):
    executor = spark(body, FACTS)
    trace = executor.run()
    assert (trace.status, done(trace, executor.catalog)) == (Status.SUCCEEDED, expected)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('[set: $n 9 context: (Item $n) "no item %s" $n]', "no item 9"),
        ("[set: [$x] [1 2]]", "[1 2] does not match [$x]"),
        ("[select: (Item 9) []]", "no alternative is left"),
        ("[achieve: (Item 9)]", "no procedure for Item applies"),
        ('[tryexcept: [fail: "a"] [] "b" []]', "a"),
    ],
)
def test_failures_say_why(spark, body, reason):
    trace = spark(body, FACTS).run()
    assert (trace.status, trace.occurrences[0].reason) == (Status.FAILED, Constant(reason))


def test_a_result_that_cannot_be_worked_out_fails_its_procedure(spark):
    trace = spark("[do: (next $n)]", "{defprocedure N cue: [do: (next (+ $m 1))] body: []}").run()
    assert trace.occurrences[0].reason == Constant("in its cue, $m has no value")


def test_a_failure_cancels_the_other_branches_and_their_callees(spark):
    rest = "{defprocedure Slow cue: [do: (slow)] body: [wait: (Never) []]}"
    trace = spark('[parallel: [do: (slow)] [fail: "stop"]]', rest).run()
    assert [o.step for o in trace.occurrences if o.status is Status.CANCELLED] == ["slow-1", ""]
    assert trace.activations == trace.waiting == ()


def test_procedures_are_chosen_by_cue_and_precondition(spark):
    rest = """{defprocedure Zero cue: [do: (fact 0 1)] body: []}
    {defprocedure Odd cue: [do: (fact +$n $f)] precondition: (< $n 0) body: [fail: "negative"]}
    {defprocedure More cue: [do: (fact +$n $f)] body: [do: (fact (- $n 1) $g) set: $f (* $n $g)]}"""
    executor = spark("[do: (fact 5 $f) do: (say $f)]", rest)
    trace = executor.run()
    assert done(trace, executor.catalog) == ["say 120"]
    zero, odd = trace.of(executor.catalog.find("Main").ref, "fact-1")[0].passed_over
    assert zero.reason == "0 in its cue does not match 5"
    assert (odd.test.condition, odd.test.holds, odd.test.saw[0].value) == (
        "(< $n 0)",
        0,
        Constant(5),
    )


def test_new_facts_start_intentions_and_synchronous_ones_go_first(spark):
    rest = f"""{FACTS}
    {{defprocedure Later cue: [newfact: (Rang $x)] precondition: (Pair $n $_) body: [do: (l $n)]}}
    {{defprocedure Now cue: [synchronous: (Rang $x)] body: [do: (now $x)]}}"""
    executor = spark("[conclude: (Rang 7) conclude: (Rang 7) do: (on)]", rest)
    trace = executor.run()
    assert done(trace, executor.catalog) == ["now 7", "on", "l 1", "l 2"]
    assert {trace.occurrences[o.cause].step for o in trace.occurrences if o.cause} == {"conclude-1"}


def test_a_determined_predicate_keeps_one_fact_for_a_key(spark):
    rest = '{defpredicate (Age $who $n) imp: (determined "+-")} (Age a 1) (Age b 1)'
    beliefs = spark("[conclude: (Age a 2)]", rest).run().beliefs
    assert sorted(map(condition_text, beliefs)) == ["(Age a 2)", "(Age b 1)"]


def test_imp_is_never_evaluated_and_python_can_stand_in(spark, tmp_path):
    marker = tmp_path / "ran"
    rest = f"""{{deffunction (twice $x) imp: (pyEval "open('{marker}', 'w')")}}"""
    (wait,) = spark("[do: (say (twice 2))]", rest).run().waiting
    assert (wait.need, wait.what) == (WaitReason.VALUE, "(twice 2) has no value")
    executor = spark("[do: (say (twice 2))]", rest, functions={"twice": lambda x: 2 * x})
    assert done(executor.run(), executor.catalog) == ["say 4"]
    assert not marker.exists()


def test_actions_are_called_once_and_can_give_fail_and_tell(spark):
    calls = []

    def fetch(call):
        calls.append(dict(call.arguments))
        return Result({"y": [call.turn]}, facts=["(Seen)"]) if call.turn else Result(fails="busy")

    body = "[try: [do: (fetch 1 $y)] [] [do: (fetch 2 $y)] [wait: (Seen) [do: (say $y)]]]"
    executor = spark(body, actions={"fetch": fetch})
    assert done(executor.run(), executor.catalog) == ["fetch 2 [1]", "say [1]"]
    assert calls == [{"arg0": 1}, {"arg0": 2}]


def test_the_facts_of_an_action_that_fails_still_hold(spark):
    body = "[try: [do: (ring)] [] [context: (Busy) do: (later)] []]"
    executor = spark(body, actions={"ring": lambda _: Result(facts=["(Busy)"], fails="no")})
    assert done(executor.run(), executor.catalog) == ["later"]


@pytest.mark.parametrize(("value", "status"), [(1, Status.SUCCEEDED), (2, Status.FAILED)])
def test_an_output_that_is_bound_has_to_match(spark, value, status):
    actions = {"fetch": lambda _: {"y": value}}
    executor = spark("[set: $y 1 do: (fetch $y)]", "{defaction (fetch -$y)}", actions=actions)
    assert executor.run().status is status


def test_a_pending_action_is_asked_again_before_the_run_rests(spark):
    over = []
    actions = {"slow": lambda _: Result(pending=not over), "quick": over.append}
    trace = spark("[parallel: [do: (slow)] [do: (quick)]]", actions=actions).run()
    assert trace.status is Status.SUCCEEDED


def test_true_is_not_one_even_in_a_list(spark):
    executor = spark("[context: (= [(yes)] [1])]", functions={"yes": lambda: True})
    assert executor.run().status is Status.FAILED


@pytest.mark.parametrize(
    ("answer", "message"),
    [({}, "no value for y"), ({"y": 1, "z": 2}, "gave z"), (7, "must return"), ({"y": {}}, "dict")],
)
def test_a_wrong_result_is_an_error(spark, answer, message):
    with pytest.raises(InputError, match=message):
        spark("[do: (fetch $y)]", actions={"fetch": lambda _: answer}).run()


@pytest.mark.parametrize(
    "body",
    ["[while: (True) []]", "[do: (main)]"],
)
def test_endless_runs_stop_at_the_limit(spark, body):
    assert spark(body).run(limit=6000).status is Status.ACTIVE


@pytest.mark.parametrize("grown", ["[$x $x]", "[$x]", "(concat $x $x)", "[(* (first $x) 99999)]"])
def test_values_cannot_grow_for_ever(spark, grown, monkeypatch):
    monkeypatch.setattr("ppl_rdf.runs.logic.values.MAX_VALUE_SIZE", 2000)
    rest = f"{{defprocedure Grow cue: [do: (grow $x)] body: [do: (grow {grown})]}}"
    assert [wait.need for wait in spark("[do: (grow [2])]", rest).run().waiting] == [
        WaitReason.VALUE
    ]


def test_a_test_knows_what_bound_the_values_that_it_saw():
    catalog = ppl_rdf.load(PURCHASE).catalog
    trace = play(catalog, read_scenario(RUNS / "laptop-bought.toml"))
    ref = catalog.find("Purchase_Laptop").ref
    (choosing,), (select,) = trace.of(ref, "choose_quote-1"), trace.of(ref, "select-1")
    saw = (Binding("price", Constant(1500), choosing.number),)
    assert select.tests[0] == ("(> $price 2000)", False, saw, "get_authorization-1", "")
    assert 'send_purchase_request "Q2" "Dallas" "PO-7"' in done(trace, catalog)


# BPMN


def flow(source, target, test):
    condition = f"<conditionExpression>{test}</conditionExpression>"
    return f'<sequenceFlow id="{source}{target}" sourceRef="{source}" targetRef="{target}">{condition}</sequenceFlow>'  # noqa: E501


def outcome(library, **scenario):
    trace = play(library.catalog, Scenario(**scenario))
    return trace.status, done(trace, library.catalog)


def test_data_decides_and_a_missing_value_is_waited_for(tmp_path):
    tests = flow("xor", "b", "${n == 1}") + flow("xor", "c", "some x in xs satisfies x > n")
    library = bpmn(tmp_path, process("start a xor; b end; c end", tests))
    assert outcome(library) == (Status.WAITING, ["a"])
    assert outcome(library, now=ExternalInput(variables={"n": 1})) == (Status.SUCCEEDED, ["a", "b"])
    overwritten = {
        "actions": {"a": Result({"n": 2, "xs": [3]})},
        "now": ExternalInput(variables={"n": 1}),
    }
    assert outcome(library, **overwritten) == (Status.SUCCEEDED, ["a", "c"])
    assert outcome(library, now=ExternalInput(variables={"n": 2, "xs": []})) == (
        Status.FAILED,
        ["a"],
    )
    assert outcome(library, choices={"xor": "c"}) == (Status.SUCCEEDED, ["a", "c"])


def test_a_call_that_nothing_defines_is_not_taken_as_false(tmp_path):
    library = bpmn(tmp_path, process("start xor c end; b end", flow("xor", "b", "bean.ok(1)")))
    assert outcome(library) == (Status.WAITING, [])


def test_choices_in_turn_and_a_choice_that_fits_nothing(tmp_path):
    library = bpmn(tmp_path, process("start a xor end; xor a"))
    assert outcome(library, choices={"xor": ["a", "a", "end"]}) == (Status.SUCCEEDED, ["a"] * 3)
    assert outcome(library, choices={"xor": ["a"]}) == (Status.WAITING, ["a"] * 2)
    with pytest.raises(InputError, match="it can take 'end', 'a'"):
        outcome(library, choices={"xor": "b"})
    with pytest.raises(UnknownNameError, match="did you mean 'xor'"):
        outcome(library, choices={"xorr": "a"})


@pytest.mark.parametrize("width", [4, 12])
def test_an_inclusive_split_takes_the_branches_that_are_named(tmp_path, width):
    library = bpmn(tmp_path, process(branches(width, "or")))
    expected = ["a0", "b0", "a2", "b2", "a3", "b3"]
    assert outcome(library, choices={"or1": "a0 + a2 + a3"}) == (Status.SUCCEEDED, expected)


def test_a_deadlock_is_stuck(tmp_path):
    library = bpmn(tmp_path, process("start xor a and end; xor b and"))
    assert outcome(library, choices={"xor": "a"}) == (Status.STUCK, ["a"])


def test_a_timer_interrupts_a_pending_task_and_an_error_reaches_its_handler(tmp_path):
    handlers = """<boundaryEvent id="late" attachedToRef="a"><timerEventDefinition/></boundaryEvent>
    <boundaryEvent id="bad" attachedToRef="a"><errorEventDefinition/></boundaryEvent>"""
    library = bpmn(tmp_path, process("start a end; late b end; bad c end", handlers))
    slow = {"actions": {"a": Result(pending=True)}}
    assert outcome(library, **slow) == (Status.WAITING, [])
    assert outcome(library, **slow, later=[ExternalInput(events=["late"])]) == (
        Status.SUCCEEDED,
        ["b"],
    )
    assert outcome(library, actions={"a": Result(fails="no")}) == (Status.SUCCEEDED, ["c"])


def test_a_repeating_task_has_the_rounds_that_it_is_given(tmp_path):
    task = '<task id="a" name="a"><multiInstanceLoopCharacteristics/></task>'
    library = bpmn(tmp_path, process("start a end", task))
    assert outcome(library) == (Status.WAITING, [])
    for rounds in (0, 3):
        assert outcome(library, rounds={"a": rounds}) == (Status.SUCCEEDED, ["a"] * rounds)


def test_a_count_does_not_settle_rounds_that_a_condition_may_cut_short(tmp_path):
    for completion, expected in [
        ("", (Status.SUCCEEDED, ["a"] * 3)),
        ("<completionCondition>${agreed}</completionCondition>", (Status.WAITING, [])),
    ]:
        task = f"""<task id="a" name="a"><multiInstanceLoopCharacteristics>
        <loopCardinality>3</loopCardinality>{completion}</multiInstanceLoopCharacteristics></task>"""
        library = bpmn(tmp_path, process("start a end", task))
        assert outcome(library) == expected
        assert outcome(library, rounds={"a": 2}) == (Status.SUCCEEDED, ["a"] * 2)


def test_each_round_of_a_task_has_its_own_item(tmp_path):
    task = """<task id="a" name="a"><multiInstanceLoopCharacteristics><loopCardinality
    >count(solutions(Member(x, xs)))</loopCardinality></multiInstanceLoopCharacteristics></task>"""
    catalog = bpmn(tmp_path, process("start a end", task)).catalog
    executor = Executor(catalog)
    executor.assign({"xs": [7, 8]})
    executor.start("p")
    rounds = executor.run().of(catalog.find("p").ref, "a")
    assert [[b.value for b in each.bindings] for each in rounds] == [[Constant(7)], [Constant(8)]]


def test_the_data_of_a_task_that_fails_reaches_its_handler(tmp_path):
    handler = '<boundaryEvent id="bad" attachedToRef="a"><errorEventDefinition/></boundaryEvent>'
    library = bpmn(
        tmp_path, process("start a end; bad xor; b end", handler + flow("xor", "b", "n = 1"))
    )
    status, tasks = outcome(library, actions={"a": Result({"n": 1}, fails="no")})
    assert (status, tasks) == (Status.SUCCEEDED, ["b"])


def test_a_signal_from_outside_reaches_a_process_that_also_throws_it(tmp_path):
    signal = '<signalEventDefinition signalRef="s"/>'
    events = f"""<intermediateCatchEvent id="hear">{signal}</intermediateCatchEvent>
    <endEvent id="tell">{signal}</endEvent>"""
    library = bpmn(tmp_path, '<signal id="s" name="S"/>', process("start hear a tell", events))
    assert outcome(library) == (Status.WAITING, [])
    assert outcome(library, later=[ExternalInput(events=["S"])]) == (Status.SUCCEEDED, ["a"])


def test_escalations_reach_callers_and_signals_other_pools(tmp_path):
    caller = """<callActivity id="call" calledElement="q"/>
    <boundaryEvent id="up" attachedToRef="call">
    <escalationEventDefinition/></boundaryEvent>
    <endEvent id="tell"><signalEventDefinition signalRef="s"/></endEvent>"""
    callee = (
        '<intermediateThrowEvent id="esc"><escalationEventDefinition/></intermediateThrowEvent>'
    )
    other = '<intermediateCatchEvent id="hear"><signalEventDefinition signalRef="s"/></intermediateCatchEvent>'  # noqa: E501
    library = bpmn(
        tmp_path,
        '<signal id="s" name="S"/>',
        process("start3 hear heard end3", other, "r"),
        process("start call end; up helped tell", caller),
        process("start2 esc never end2", callee, "q"),
    )
    assert outcome(library) == (Status.SUCCEEDED, ["helped", "heard"])


def test_pools_exchange_messages_in_one_executor_or_in_two():
    catalog = ppl_rdf.load(MODELS / "order.bpmn").catalog
    together = play(catalog, Scenario(now=ExternalInput(variables={"amount": 10})))
    buyer, seller = Executor(catalog), Executor(catalog)
    buyer.start("Buy goods")
    seller.assign({"amount": 10})
    seller.expect(catalog.find("Buy goods"))
    seller.start("Fulfil order")
    assert [wait.what for wait in seller.run().waiting] == ["Order received"]
    buyer.run()
    delivered = {buyer: 0, seller: 0}
    for one, other in [(buyer, seller), (seller, buyer)] * 3:
        for message in one.sent[delivered[one] :]:
            other.deliver(message)
        delivered[one] = len(one.sent)
        other.run()
    assert together.status is buyer.status is seller.status is Status.SUCCEEDED
    apart = done(buyer.trace, catalog) + done(seller.trace, catalog)
    assert sorted(apart) == sorted(done(together, catalog))


# OWL-S


def test_a_loop_has_new_outputs_and_assignments_in_each_round():
    loop = """[ a p:Repeat-Until ;
        p:untilCondition [ a expr:KIF-Condition ; expr:expressionBody "(> ?best 1)" ] ;
        p:untilProcess [ a p:Sequence ; p:components ( :a [ a p:Set ; p:setBinding
            [ p:toParam :best ; p:valueSource [ p:theVar :bid ; p:fromProcess :a ] ] ] ) ] ]"""
    library = composite(loop, ":A p:hasOutput :bid . :Main p:hasLocal :best .")
    bids = {"a": [Result({"bid": 1}), Result({"bid": 2})]}
    assert outcome(library, procedures=["Main"], actions=bids) == (Status.SUCCEEDED, ["A 1", "A 2"])


# HDDL


def test_a_planning_problem_runs_to_its_goal_and_a_choice_steers_it():
    library = ppl_rdf.load(MODELS / "delivery.hddl", MODELS / "delivery-monday.hddl")
    trace = play(library.catalog, Scenario(choices={"drive": ["market", "harbour", "market"]}))
    assert trace.status is Status.SUCCEEDED
    drives = [each for each in done(trace, library.catalog) if each.startswith("drive")]
    assert [each.split()[-1] for each in drives] == ["market", "harbour", "market"]
    places = {condition_text(fact) for fact in trace.beliefs if fact.predicate == "at"}
    assert places == {"(at books harbour)", "(at tea market)", "(at blue-van market)"}
    assert outcome(library)[0] is Status.SUCCEEDED
    status, tasks = outcome(library, now=ExternalInput(retracts=["(ROAD depot Market)"]))
    assert status is Status.FAILED
    assert not any(each.startswith("drive") for each in tasks)


def test_effects_are_judged_beforehand_and_unordered_tasks_wait_for_each_other(tmp_path):
    (tmp_path / "d.hddl").write_text("""(define (domain d) (:types lamp)
      (:predicates (on ?l - lamp) (power)) (:functions (cost))
      (:action flip :precondition (power) :effect (and (increase (cost) 2) (increase (cost) 1)
         (forall (?l - lamp) (and (when (on ?l) (not (on ?l))) (when (not (on ?l)) (on ?l))))))
      (:action plug :effect (and (power) (not (power)))))""")
    (tmp_path / "p.hddl").write_text("""(define (problem p) (:domain d) (:objects a b - lamp)
      (:htn :subtasks (and (flip) (plug))) (:init (on a) (= (cost) 1)))""")
    trace = play(ppl_rdf.load(tmp_path).catalog, Scenario())
    assert list(map(condition_text, trace.beliefs)) == ["(= (cost) 4)", "(on b)", "(power)"]
