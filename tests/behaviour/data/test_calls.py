"""Values that go into calls and come back, and tests that are left free."""

import pytest

import ppl_rdf
from tests.behaviour.data.random_models import Node
from tests.behaviour.data.test_findings import (  # noqa: F401
    CONDITIONAL,
    GATE,
    LOOP,
    TASK,
    chart,
    found,
    load,
    rule,
)

# ruff: noqa: F811


def call(then, **inputs):
    return Node("callActivity", [(then, "")], callee="callee", inputs=inputs)


def written(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return ppl_rdf.load(tmp_path / name)


UNTIL_APPROVED = chart(
    Review=Node(TASK, [("g", "")]), g=Node(GATE, [("end", "a"), ("Review", None)])
)
NOTIFYING = chart(Review=Node(TASK, [("g", "")]), g=Node(GATE, [("end", "a"), ("Notify", None)]))
PAYING = chart(call=call("h"), h=Node(GATE, [("Pay", "a"), ("Reject", None)]))


def test_what_a_callee_has_found_true_comes_back(load):
    assert found(load(chart(call=call("h"), h=Node(GATE, [("Pay", "a")])), UNTIL_APPROVED)) == []
    assert found(load(PAYING, UNTIL_APPROVED)) == ["dead-step"]
    assert found(load(PAYING, NOTIFYING)) == []


def test_a_result_follows_from_what_the_callee_was_given(load, rule):
    rows = (("> 1", True), ("-", False))
    callee = chart(decide=Node("businessRuleTask", [("end", "")], rows=rows))
    main = chart(
        g=Node(GATE, [("call", "x >= 3"), ("end", None)]), call=call("h", x="x"), h=PAYING["h"]
    )
    assert rule(load(main, callee), "no Reject occurs").verdict == "holds"


def test_a_witness_needs_the_result_of_its_own_way_through_the_callee(load, rule):
    library = load(PAYING, NOTIFYING)
    assert rule(library, "every Reject is preceded by a Notify").verdict == "holds"
    assert rule(library, "every Pay is preceded by a Notify").verdict == "broken"


def test_a_value_that_a_callees_decision_lists_can_have_no_way_out(load, tmp_path):
    rows = (("> 1", '"high"'), ("-", '"low"'))
    callee = chart(decide=Node("businessRuleTask", [("end", "")], rows=rows))
    main = chart(call=call("h"), h=Node(GATE, [("Board", "a == 'high'")]))
    load(main, callee)
    table = tmp_path / "decide.dmn"
    table.write_text(table.read_text().replace("boolean", "string"))
    assert found(ppl_rdf.load(tmp_path)) == ["no-way-out"]


SPARK = """
{defprocedure P cue: [do: (main $n)] body: [do: (buy %s)]}
{defprocedure Q cue: [do: (buy $price)] body: [do: (route $price)]}
{defprocedure R cue: [do: (route $p)] body: [select: (> $p 2000) [do: (ask)] (True) [do: (pay)]]}
"""


@pytest.mark.parametrize(
    ("argument", "actions"), [("5", {"pay"}), ("5000", {"ask"}), ("(+ $n 1)", {"ask", "pay"})]
)
def test_a_constant_argument_settles_tests_at_any_depth(tmp_path, rule, argument, actions):
    library = written(tmp_path, "m.spark", SPARK % argument)
    involved = library.analysis.action_involvement("main")
    assert set(map(str, involved.may)) == {"buy", "route", *actions} and involved.exact
    wanted = "broken" if "ask" in actions else "holds"
    assert rule(library, "no ask occurs in P").verdict == wanted


def test_a_computed_input_leaves_only_what_turns_on_it_unknown(load, rule):
    callee = chart(g=Node(GATE, [("Express", "a"), ("Standard", None)]))
    library = load(
        chart(call=call("Bill", a="b")),
        callee,
        change=lambda text: text.replace('source="b"', 'sourceExpression="${true}"'),
    )
    assert rule(library, "no Standard occurs in main").verdict == "unknown"
    assert rule(library, "no Bill occurs in main").verdict == "broken"
    assert library.check().sound


def test_a_call_with_too_many_classes_of_values_gives_no_witness(load, rule):
    test = " and ".join(f"flag{n}" for n in range(6))
    flags = {f"flag{n}": f"flag{n}" for n in range(6)}
    main = chart(g=Node(GATE, [("call", test), ("end", None)]), call=call("end", **flags))
    library = load(main, chart(g=Node(GATE, [("All", test), ("Some", None)])))
    assert rule(library, "no Some occurs in main").verdict == "unknown"


@pytest.mark.parametrize(
    ("kind", "inside", "test", "fixed"),
    [
        ("intermediateCatchEvent", CONDITIONAL, "x < 3", "x"),
        (TASK, LOOP.format(""), "x < 3", "x"),
        (TASK, LOOP.format('testBefore="true"'), "x > 9", ()),
    ],
)
def test_a_wait_or_a_round_that_known_values_rule_out_is_no_witness(
    load, rule, kind, inside, test, fixed
):
    nodes = chart(g=Node(GATE, [("Wait", test), ("end", None)]), Wait=Node(kind, [("Ship", "")]))
    library = load(
        nodes, fixed=fixed, change=lambda t: t.replace('name="Wait">', f'name="Wait">{inside}')
    )
    assert rule(library, f"no {'Ship' if fixed else 'Wait'} occurs").verdict != "broken"


DOMAIN = """(define (domain d) (:requirements :hierarchy) (:predicates (open ?d))
  (:task enter :parameters (?d)) (:task pass :parameters (?d))
  (:method in :parameters (?d) :task (enter ?d) :ordered-subtasks (and (%s ?d) (pass ?d)))
  (:method shut :parameters (?e) :task (pass ?e) :precondition (not (open ?e)) :subtasks (force ?e))
  (:action unlock :parameters (?x) :effect (open ?x))
  (:action knock :parameters (?x)) (:action force :parameters (?x)))"""


@pytest.mark.parametrize(("first", "verdict"), [("unlock", "unknown"), ("knock", "broken")])
def test_a_witness_needs_its_atoms_to_agree(tmp_path, rule, first, verdict):
    library = written(tmp_path, "d.hddl", DOMAIN % first)
    assert rule(library, 'no force occurs in "in"').verdict == verdict


@pytest.mark.parametrize(("first", "is_shown"), [("unlock", False), ("knock", True)])
def test_what_a_method_may_come_to_needs_its_atoms_to_agree(tmp_path, first, is_shown):
    other = "(:method walk :parameters (?e) :task (pass ?e) :subtasks (knock ?e)) (:action unlock"
    library = written(tmp_path, "d.hddl", (DOMAIN % first).replace("(:action unlock", other))
    involved = library.analysis.action_involvement("enter")
    assert "force" in involved.to_json()["sometimes" if is_shown else "unknown"]
    assert involved.exact is is_shown
    methods = {each.name: each for each in library.analysis.catalog.procedures.values()}
    goal = methods["shut"].ref, methods["shut"].chart.tasks[0].id
    prospect = library.analysis.prospect([methods["in"].ref], [goal])
    assert (prospect.may, prospect.complete) == (is_shown, is_shown)


def test_a_domain_too_large_for_its_atoms_to_be_checked_is_not_exact(tmp_path):
    method = "(:method m{} :parameters (?e) :task (pass ?e) :subtasks (knock ?e))".format
    more = "".join(map(method, range(100))) + "(:action unlock"
    library = written(tmp_path, "d.hddl", (DOMAIN % "unlock").replace("(:action unlock", more))
    assert not library.analysis.action_involvement("enter").exact


@pytest.mark.parametrize(("second", "always"), [("<=", True), ("<", False)])
def test_two_calls_can_ensure_an_action_together(tmp_path, second, always):
    text = f"""{{defprocedure P cue: [do: (main $n)] body: [seq: [do: (big $n)] [do: (small $n)]]}}
      {{defprocedure Q cue: [do: (big $n)] body: [select: (> $n 5) [do: (log)] (True) []]}}
      {{defprocedure R cue: [do: (small $n)] body: [select: ({second} $n 5) [do: (log)] (True) []]}}
      """
    involved = written(tmp_path, "m.spark", text).analysis.action_involvement("main")
    assert ("log" in map(str, involved.must)) is always and involved.exact


def extended(step, inside):
    """A change that gives a step some extension elements."""
    zeebe = 'xmlns:zeebe="http://camunda.org/schema/zeebe/1.0"'
    opening = f'name="{step}">'
    extension = f"<extensionElements {zeebe}>{inside}</extensionElements>"
    return lambda text: text.replace(opening, opening + extension)


OUTPUT = (
    '<camunda:inputOutput><camunda:outputParameter name="a">{}</camunda:outputParameter>'
    "</camunda:inputOutput>"
)
MAPPING = '<zeebe:ioMapping><zeebe:output source="{}" target="a"/></zeebe:ioMapping>'
SETTING = chart(Set=Node(TASK, [("h", "")]), h=PAYING["h"])


@pytest.mark.parametrize(
    ("inside", "verdict"),
    [
        (OUTPUT.format("${true}"), "unknown"),
        (OUTPUT.format("true"), "unknown"),
        (MAPPING.format("=true"), "unknown"),
        ('<zeebe:script expression="=1 &lt; 2" resultVariable="a"/>', "unknown"),
        (OUTPUT.format("${answer}"), "broken"),
        (MAPPING.format("=answer.ok"), "broken"),
    ],
)
@pytest.mark.parametrize("processes", [[SETTING], [PAYING, chart(Set=Node(TASK, [("end", "")]))]])
def test_a_test_of_a_constant_output_is_no_witness(load, rule, processes, inside, verdict):
    library = load(*processes, change=extended("Set", inside))
    assert rule(library, "no Reject occurs").verdict == verdict
    assert rule(library, "no Set occurs").verdict == "broken"
    assert library.check().sound


def test_a_constant_that_a_call_maps_out_is_no_witness_in_an_export_either(load, rule, tmp_path):
    constant = '<camunda:out sourceExpression="${true}" target="a"/>'
    library = load(
        PAYING, NOTIFYING, change=lambda t: t.replace('<camunda:out variables="all"/>', constant)
    )
    exports = [tmp_path / "out" / name for name in ("export.ttl", "export.kif")]
    for export in exports:
        library.save(export)
    for each in (library, *map(ppl_rdf.load, exports)):
        assert rule(each, "no Reject occurs").verdict == "unknown"


GUARDED = chart(g=Node(GATE, [("call", "a"), ("end", None)]), call=call("h", a="a"), h=PAYING["h"])


@pytest.mark.parametrize(("kind", "verdict"), [(GATE, "holds"), (TASK, "broken")])
def test_a_value_passes_through_a_callee_that_tests_nothing(load, rule, kind, verdict):
    library = load(GUARDED, chart(only=Node(kind, [("end", "")])))
    assert rule(library, "no Reject occurs").verdict == verdict


def statuses(library, tmp_path, *cases):
    rows = (f"{n},{activity}" for n, case in enumerate(cases) for activity in case.split())
    (tmp_path / "log.csv").write_text("\n".join(["case,activity", *rows]), encoding="utf-8")
    return [str(case.status) for case in library.replay(tmp_path / "log.csv").cases]


def test_a_case_does_not_fit_by_a_value_that_a_call_rules_out(load, tmp_path):
    callee = chart(g=Node(GATE, [("Express", "a"), ("Standard", None)]))
    assert statuses(load(GUARDED, callee), tmp_path, "Standard Pay") == ["unknown"]
    assert statuses(load(PAYING, UNTIL_APPROVED), tmp_path, "Review Reject") == ["unknown"]
    preset = load(SETTING, change=extended("Set", OUTPUT.format("${true}")))
    assert statuses(preset, tmp_path, "Set Reject") == ["unknown"]


def test_a_replay_into_calls_keeps_what_each_procedure_knows(load, tmp_path):
    main = chart(
        g=Node(GATE, [("h", "x > 5"), ("end", None)]),
        h=Node(GATE, [("call", "x > 1"), ("Never", None)]),
        call=call("end"),
    )
    found = statuses(load(main, NOTIFYING), tmp_path, "Review Notify", "Never")
    assert found == ["succeeded", "departed"]
