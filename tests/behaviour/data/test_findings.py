"""What conditions make of small models: faults, warnings, witnesses and rules about outcomes."""

import pickle

import pytest

import ppl_rdf
from ppl_rdf.behaviour import Occurs
from ppl_rdf.model.diagnostics import InputError
from tests.behaviour.data.random_models import Node, bpmn, dmn

GATE, TASK, END = "exclusiveGateway", "userTask", "endEvent"
LOOP = (
    "<standardLoopCharacteristics {}><loopCondition>${{x &lt; 5}}</loopCondition>"
    "</standardLoopCharacteristics>"
)
CONDITIONAL = (
    "<conditionalEventDefinition><condition>${x > 5}</condition></conditionalEventDefinition>"
)


@pytest.fixture
def load(tmp_path):
    def load(*processes, fixed=(), change=lambda text: text):
        for name, nodes in zip(("main", "callee"), processes, strict=False):
            (tmp_path / f"{name}.bpmn").write_text(change(bpmn(name, nodes)), encoding="utf-8")
            for key in (key for key in nodes if nodes[key].rows):
                (tmp_path / f"{key}.dmn").write_text(dmn(key, nodes[key].rows), encoding="utf-8")
        return ppl_rdf.load(tmp_path, fixed=fixed)

    return load


@pytest.fixture
def rule(tmp_path):
    def rule(library, text):
        (tmp_path / "r.rules").write_text(text, encoding="utf-8")
        return library.check_rules(tmp_path / "r.rules").results[0]

    return rule


def chart(**nodes):
    """A process that begins at the first node. A task with no flows goes to the end."""
    whole = {"start": Node("startEvent", [(next(iter(nodes)), "")]), **nodes, "end": Node(END)}
    targets = {target for node in nodes.values() for target, _ in node.flows}
    return whole | {name: Node(TASK, [("end", "")]) for name in sorted(targets - set(whole))}


def choice(*conditions, kind=GATE):
    return chart(g=Node(kind, [(f"T{n}", each) for n, each in enumerate(conditions)]))


def found(library):
    result = library.check("main").results[0]
    return [str(each.kind) for each in (*result.problems, *result.warnings)]


@pytest.mark.parametrize(
    ("conditions", "kinds"),
    [
        (("x > 5", "x <= 5"), []),
        (("x > 5", "x < 5"), ["no-way-out"]),
        (("x >= 6", "x <= 5"), ["possible-gap"]),
        (("s == 'a'", "s == 'b'"), ["possible-gap"]),
        (("s != 'a'",), ["no-way-out"]),
        (("a", "b.ready()"), ["possible-gap"]),
        (("a and b.ready()", "a and not b.ready()"), ["no-way-out"]),
        (("x > 5", "x > 1", None), ["overlap"]),
        (("x > 1", "x > 5", None), ["dead-step"]),
        (("x > 5 and x < 1", None), ["dead-step"]),
        (("x > 5", ""), ["bare-flow"]),
        (("", "x > 5"), ["dead-step", "bare-flow"]),
        (("approved", "not aproved", None), ["overlap", "misspelt-variable"]),
        (("level1 and not level2", None), []),
    ],
)
def test_a_split_has_its_findings(load, conditions, kinds):
    assert found(load(choice(*conditions))) == kinds


def test_a_shadowed_branch_names_the_flow_that_wins(load):
    (problem,) = load(choice("x > 1", "x > 5", None)).check().results[0].problems
    assert "the earlier `${x > 1}` always wins, as with x = 6" in str(problem)


def test_a_bare_flow_is_free_where_nothing_is_executed(load):
    library = load(choice("", "x > 5"), change=lambda text: text.replace('"true"', '"false"'))
    assert found(library) == ["bare-flow"]


def test_a_wide_split_whose_tests_exclude_each_other_takes_one_flow(load):
    flows = [(f"T{n}", f"x == {n}") for n in range(15)]
    tasks = {name: Node(TASK, [("last", "")]) for name, _ in flows}
    assert found(load(chart(t=Node(TASK, [*flows, ("last", None)]), **tasks))) == []


def test_a_witness_through_too_many_dependent_tests_is_not_proved(load, rule):
    tests = ["a", "not a", *(f"flag{number}" for number in range(11))]
    library = load(choice(*tests, kind="inclusiveGateway"))
    assert rule(library, "a T0 and a T1 never occur together").verdict == "unknown"


def test_independent_tests_keep_the_shortcut(load):
    nodes = chart(
        g=Node(GATE, [("A", "x > 1"), ("B", None)]),
        A=Node(TASK, [("h", "")]),
        B=Node(TASK, [("h", "")]),
        h=Node(GATE, [("C", "x > 1"), ("D", None)]),
    )
    for fixed, tracked in (((), False), (("x",), True)):
        library = load(nodes, fixed=fixed)
        moves = library.analysis.of(library.catalog.find("main")).game.moves
        assert any(move.guard for move in moves) == tracked


def test_an_earlier_test_closes_a_gap_unless_a_task_comes_between(load):
    first = Node(GATE, [("Equal", "x == 5"), ("next", None)])
    second = Node(GATE, [("Over", "x > 5"), ("Under", "x < 5")])
    assert found(load(chart(g=first, next=second))) == []
    library = load(chart(g=first, next=Node(TASK, [("h", "")]), h=second))
    (problem,) = library.check().results[0].problems
    assert [(w.step.id, w.variable, w.value) for w in problem.example.writes] == [("next", "x", 5)]
    assert pickle.loads(pickle.dumps(problem.example)) == problem.example


def test_a_witness_needs_no_write_if_another_run_does_without(load, rule):
    nodes = chart(
        g=Node(GATE, [("Short", "a"), ("Long", None)]),
        Short=Node(TASK, [("h", "")]),
        Long=Node(TASK, [("Longer", "")]),
        Longer=Node(TASK, [("h", "")]),
        h=Node(GATE, [("Pay", "not a"), ("end", None)]),
    )
    (finding,) = rule(load(nodes), "no Pay occurs").findings
    assert "Longer" in finding.labels and finding.example == ({"a": False}, (), ())


def test_a_loop_that_is_endless_only_for_a_fixed_value_draws_a_note(load):
    nodes = chart(Review=Node(TASK, [("g", "")]), g=Node(GATE, [("Pay", "a"), ("Review", None)]))
    (result,) = load(nodes, fixed="a").check().results
    assert result.verdict == "sound" and "with a = false fixed" in result.premises[0]


ROUTED = chart(
    Decide=Node("businessRuleTask", [("g", "")], rows=(("> 1", True), ("-", False))),
    g=Node(GATE, [("Approve", "a"), ("Pay", None)]),
    Approve=Node(TASK, [("Pay", "")]),
)


def test_a_rule_about_amounts_is_proved_through_a_decision(load, rule):
    library = load(ROUTED)
    assert rule(library, "every Pay is preceded by an Approve when x > 1").verdict == "holds"
    (finding,) = rule(library, "every Pay is preceded by an Approve when x > 0").findings
    assert list(finding.example.lines()) == ["with x = 1", "'Decide' sets `a` to false"]


def test_a_callee_knows_what_its_caller_has_tested(load, rule):
    call = Node("callActivity", [("end", "")], callee="callee", inputs={"y": "x"})
    main = chart(g=Node(GATE, [("call", "x > 5"), ("end", None)]), call=call)
    library = load(main, chart(g=Node(GATE, [("Large", "y > 1"), ("Small", None)])))
    assert rule(library, "no Small occurs").verdict == "holds"
    assert rule(library, "no Large occurs").findings[0].example.values == {"x": 6}
    involved = library.analysis.involvement(library.catalog.find("main"))
    assert {str(name) for name in involved.may} == {"call", "Large"}


@pytest.mark.parametrize(
    ("mark", "added"),
    [
        (
            'calledElement="callee"><extensionElements>',
            '<camunda:inputOutput><camunda:inputParameter name="x">0</camunda:inputParameter>'
            "</camunda:inputOutput>",
        ),
        (
            'name="callee" isExecutable="true">',
            '<extensionElements><camunda:executionListener event="start" class="a.B"/>'
            "</extensionElements>",
        ),
    ],
)
def test_an_input_parameter_or_a_listener_can_change_what_a_callee_gets(load, rule, mark, added):
    call = Node("callActivity", [("end", "")], callee="callee", inputs={"y": "x"})
    main = chart(g=Node(GATE, [("call", "x > 5"), ("end", None)]), call=call)
    callee = chart(g=Node(GATE, [("Large", "y > 1"), ("Small", None)]))
    library = load(main, callee, change=lambda text: text.replace(mark, mark + added))
    wanted = "broken" if "Listener" in added else "unknown"  # the model has no input's value
    assert rule(library, "no Small occurs").verdict == wanted


def test_a_bound_variable_keeps_its_value_across_tasks(tmp_path):
    (tmp_path / "m.spark").write_text(
        """{defprocedure P cue: [do: (buy $price)] body: [seq:
             [select: (> $price 2000) [do: (ask)] (True) []]
             [do: (order)]
             [select: (> $price 3000) [do: (insure)] (True) []]]}""",
        encoding="utf-8",
    )
    (relations,) = ppl_rdf.load(tmp_path).relations()
    assert relations.holds("insure-1", "requires", "ask-1")
    assert relations.occurs("ask-1") is Occurs.SOMETIMES


REVIEWED = chart(
    Approve=Node(TASK, [("g", "")]), g=Node(GATE, [("Pay", "a and x < 5"), ("Reject", None)])
)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("every Pay is preceded by an Approve with a", "holds"),
        ("every Pay is preceded by an Approve with a and x < 3 in main", "broken"),
        ("every Approve with a is followed by a Pay", "broken"),
        ("every Approve with a and x < 5 is followed by a Pay", "holds"),
        ("an Approve with not a and a Pay never occur together", "holds"),
        ("every Approve with x > 9 or a Reject that finishes is followed by a Pay", "broken"),
        ("an Approve with a must occur", "broken"),
    ],
)
def test_a_rule_can_ask_how_a_task_came_out(load, rule, text, verdict):
    assert rule(load(REVIEWED), text).verdict == verdict


def test_an_outcome_that_nothing_tests_is_an_error(load, rule):
    with pytest.raises(InputError, match="1:42: error: the outcome 'signed' bears on no condition"):
        rule(load(REVIEWED), "every Pay is preceded by an Approve with signed")


def test_a_name_can_still_have_the_word_with(load, rule):
    library = load(
        REVIEWED, change=lambda text: text.replace('name="Approve"', 'name="Agree with client"')
    )
    assert rule(library, "every Pay is preceded by an Agree with client").verdict == "holds"


def test_a_case_departs_if_no_values_explain_it(load, tmp_path_factory):
    nodes = chart(
        g=Node(GATE, [("Insure", "a"), ("Pack", None)]),
        Insure=Node(TASK, [("Pack", "")]),
        Pack=Node(TASK, [("h", "")]),
        h=Node(GATE, [("File", "a"), ("end", None)]),
    )
    log = tmp_path_factory.mktemp("logs") / "log.csv"
    rows = ["1,Insure", "1,Pack", "1,File", "2,Insure", "2,Pack", "3,Pack"]
    log.write_text("\n".join(["case,activity", *rows]), encoding="utf-8")
    for fixed, wanted in (((), [True, True, True]), ("a", [True, False, True])):
        cases = load(nodes, fixed=fixed).replay(log).cases
        assert [case.fits for case in cases] == wanted


def test_a_loop_through_a_sub_process_that_writes_nothing_is_endless(load):
    decide = Node("businessRuleTask", [("done", "")], rows=(("-", True),), inside="scope")
    nodes = chart(
        scope=Node("subProcess", [("g", "")]),
        begin=Node("startEvent", [("decide", "")], inside="scope"),
        decide=decide,
        done=Node(END, inside="scope"),
        g=Node(GATE, [("scope", "x > 1"), ("end", None)]),
    )
    assert found(load(nodes)) == ["livelock"]


@pytest.mark.parametrize(
    ("kind", "inside", "kinds"),
    [
        (TASK, "", ["no-way-out"]),
        (TASK, LOOP.format(""), []),
        (TASK, LOOP.format('loopMaximum="3"'), ["no-way-out"]),
        ("intermediateCatchEvent", CONDITIONAL, []),
    ],
)
def test_what_a_step_has_waited_for_is_true_after_it(load, kind, inside, kinds):
    nodes = chart(wait=Node(kind, [("g", "")]), g=Node(GATE, [("Ship", "x > 1")]))
    library = load(nodes, change=lambda text: text.replace('name="wait">', f'name="wait">{inside}'))
    assert found(library) == kinds
