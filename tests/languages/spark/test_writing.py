import random
import re
from dataclasses import replace

import pytest

from ppl_rdf.flow.structure import recover
from ppl_rdf.model.blocks import Unstructured
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import Answer, Atom, ForAll, OpaqueCondition
from ppl_rdf.model.diagnostics import NOWHERE, InputError
from ppl_rdf.model.names import Name, shared_by_label
from ppl_rdf.model.sources import Declaration, DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import Gateway, Handler, Mode, ProcedureRef, Task
from ppl_rdf.model.terms import Parameter, Variable
from tests.external import shared
from tests.flow.test_structure import MESSAGE, chart, random_chart, shuffled
from tests.flow.traces import chart_traces
from tests.languages.spark.programs import read, read_all, with_body, write
from tests.random_spark import random_program


def with_chart(source, steps, arcs):
    [procedure] = source.procedures
    return replace(source, procedures=(replace(procedure, chart=Chart(tuple(steps), tuple(arcs))),))


def text_of(source):
    [text] = write(source).files.values()
    return text


def flat(source):
    return " ".join(text_of(source).split())


def foreign(flow):
    procedure = Procedure(source="m.bpmn", id="p", name="Take order", chart=flow)
    return Source(path="m.bpmn", language="bpmn", procedures=(procedure,))


def test_random_programs_survive_in_any_order_and_without_positions():
    for seed in range(300):
        source = read(random_program(seed, size=seed % 25, calls=True))
        flow = shuffled(source.procedures[0].chart, random.Random(seed))
        steps = (replace(step, position=NOWHERE) for step in flow.steps)
        assert read(text_of(with_chart(source, steps, flow.arcs))) == source, seed


@pytest.mark.parametrize(
    "text",
    [
        'package: p importall: q export: a main: a odd: [1] {odd a b: 1} (P 1.50 "a\nb")',
        '{defaction (a +$x rest: -$y) doc: "a\n\\"b" imp: {task [$x rest: $y] [do: (a -$x)]}}',
        "{defaction (a $x) roles: [(r $x) (s $x)] argtypes: [a b] doc: 1} {defconstant c imp: 1}",
        '{defprocedure "old style" cue: [newfact: (P +[$x] -$y 1 $y +c -"s")] body: []}',
        "{defprocedure || cue: [do: (a)] body: []} {defprocedure || cue: [do: (a)] body: []}",
        "{defaction (a $x $x) roles: [(r $x)]}",
        with_body('[label: "Say it" do: (|a  b|)]'),
        with_body("[comment: 1 properties: [] newtry: [] $x or: try: select: wait: parallel:]"),
        with_body("[tryexcept: [] [] " + " ".join(f"{n} [do: (a)]" for n in range(12)) + "]"),
    ],
)
def test_rare_forms_survive(text):
    assert read(text_of(read(text))) == read(text)


def test_the_layout_is_the_authors():
    text = shared("cases/goto_work.spark").read_text()
    assert text_of(read(text)).endswith(text[text.index("{defprocedure") :])


def test_a_chain_of_ten_thousand_steps():
    source = read(with_body(f"[{'do: (a) ' * 10_000}]"))
    assert text_of(source).count("[do: (a)]") == 10_000


DRIVE = "{defaction (drive $car)} {defaction (park) imp: 1}" + with_body(
    "[do: (drive $car) do: (park)]"
)


@pytest.mark.parametrize(
    ("step_id", "change", "expected"),
    [
        ("drive-1", {"label": "cycle"}, "[do: (cycle $car)]"),
        ("drive-1", {"label": "Drive on"}, '[do: (drive $car) label: "Drive on"]'),
        ("park-1", {"label": "stop"}, '[do: (park) label: "stop"]'),
        ("drive-1", {"event_type": Name("tow", "m")}, "[do: (tow $car)]"),
        ("drive-1", {"comment": "Slowly\n]"}, "# Slowly # ] [do: (drive $car)]"),
    ],
)
def test_an_edit_shows(step_id, change, expected):
    source = read(DRIVE)
    flow = source.procedures[0].chart
    steps = [replace(step, **change) if step.id == step_id else step for step in flow.steps]
    assert expected in flat(with_chart(source, steps, flow.arcs))


def test_a_step_inserted_with_no_kind():
    source = read(DRIVE)
    flow = source.procedures[0].chart
    step = Task(id="new", label="honk", event_type=Name("honk"))
    arcs = [replace(arc, target="new") if arc.target == "park-1" else arc for arc in flow.arcs]
    edited = with_chart(source, (*flow.steps, step), (*arcs, Arc("new", "park-1")))
    assert "[seq: [do: (drive $car)] [do: (honk)] [do: (park)]]" in flat(edited)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (Atom("P", (Variable("new"),), text="(P $old)"), "(P $new)"),
        (Atom("is at", (Variable("a-b"), Variable("a.b"))), "(|is at| $a_b $a_b2)"),
        (ForAll((Parameter("x"),), Atom("P")), "(not (exists [$x] (not (P))))"),
        (OpaqueCondition('a "b"'), r'(Holds "a \"b\"")'),
        (Answer("Paid?", "yes"), '(Answer "Paid?" "yes")'),
    ],
)
def test_conditions_of_any_language(condition, expected):
    source = foreign(Chart())
    source = replace(source, procedures=(replace(source.procedures[0], precondition=condition),))
    assert f"precondition: {expected}" in flat(source)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("S X a E, X b E", '[select: (Chosen "X" "1") [do: (a)] (True) [do: (b)]]'),
        ("S a X p?a, X ?b", "[seq: [do: (a)] [while: [] (p) [do: (a)]] [do: (b)]]"),
        ("S a b, Ha c", "[try: [do: (a)] [do: (b)] [] [do: (c)]]"),
        ("M a", '[wait: (Occurred "message" "m") [retract: (Occurred "message" "m")]]'),
        (
            "S O1 p?a O2, O1 ?b O2",
            "[select: (p) [set: $take 1] (True) [set: $take 0]] [select: (or (= $take 1))",
        ),
    ],
)
def test_charts_of_any_language(paths, expected):
    assert expected in flat(foreign(chart(paths)))


def test_a_body_that_is_written_twice_sets_no_variable_twice():
    output = write(foreign(chart("S X0 O1 p?a O2 X q?X0, O1 r?b O2, X ?E")))
    [text] = output.files.values()
    flags = re.findall(r"\[set: (\S+) 1\]", text)
    assert len(flags) == len(set(flags)) == 4
    assert sum("written twice" in each.message for each in output.diagnostics) == 1


def actions_done(flow):
    """A step may be written twice, so traces are compared by action."""
    names = {task.id: task.event_type.key for task in flow.tasks}
    return {tuple(names.get(step, step) for step in trace) for trace in chart_traces(flow, 4)}


def test_what_is_written_has_the_traces_of_the_chart():
    written = 0
    for seed in range(900):
        flow = random_chart(random.Random(seed))
        modes = {step.mode for step in flow.steps if isinstance(step, Gateway)}
        if flow.handlers or Mode.INCLUSIVE in modes or isinstance(recover(flow), Unstructured):
            continue
        try:
            text = text_of(foreign(flow))
        except InputError as fault:
            assert "early" in str(fault)
            continue
        written += 1
        # The enumeration takes both ways out of any loop, but this one has only one.
        if "while: [] (True)" not in text:
            assert actions_done(read(text).procedures[0].chart) == actions_done(flow), seed
    assert written > 100


def test_only_a_reference_makes_a_call():
    labelled = Task(id="a", label="Take order", event_type=shared_by_label("Take order"))
    calling = replace(labelled, id="b", callee=ProcedureRef("m.bpmn", "p"))
    caller = Procedure(
        source="n.bpmn", id="q", name="Q", chart=Chart((labelled, calling), (Arc("a", "b"),))
    )
    output = write(foreign(Chart()), Source(path="n.bpmn", language="bpmn", procedures=(caller,)))
    callee, caller = (source.procedures[0] for source in read_all(output.files))
    assert [task.event_type == callee.cue.event_type for task in caller.chart.tasks] == [
        False,
        True,
    ]


def test_what_cannot_be_said_is_refused_by_name():
    interrupted = chart("S a E, Ha b")
    steps = [
        replace(s, triggers=MESSAGE) if isinstance(s, Handler) else s for s in interrupted.steps
    ]
    for flow, message in [
        (chart("S X a P c, X b P"), "'Take order' in SPARK-L: .* pair up into blocks: 'X', 'P'"),
        (chart("S P a T, P b E"), "early and succeed: 'T'"),
        (replace(interrupted, steps=tuple(steps)), "only a failure can interrupt .*: 'Ha'"),
    ]:
        with pytest.raises(InputError, match=message):
            write(foreign(flow))


def test_a_source_with_no_language_is_passed_over():
    assert list(write(read(""), Source(path="~extra", language="")).files) == ["m.spark"]


def test_a_predicate_is_declared_as_conditions_spell_it():
    declaration = Declaration(declares=DeclarationKind.PREDICATE, name=Name("on", "d.hddl", "On"))
    source = Source(
        path="d.hddl", language="hddl", declarations=(declaration,), facts=(Atom("on"),)
    )
    assert flat(source) == "{defpredicate (on)} (on)"


@pytest.mark.parametrize("link", ["n{0} X{0} n{1}, X{0} E", "n{0} X{0} n{1}, X{0} a{0} X{0}"])
@pytest.mark.parametrize("length", [45, 99])
def test_deep_charts_are_written_or_refused(link, length):
    flow = chart(",".join(link.format(n, n + 1) for n in range(length)))
    if length > 50 and link.endswith("E"):
        with pytest.raises(InputError, match="nest more than 100"):
            write(foreign(flow))
    else:
        assert len(read(text_of(foreign(flow))).procedures[0].chart.tasks) == len(flow.tasks)


def test_what_is_left_out_is_reported():
    task = Task(id="a", event_type=Name("a"), lane=Name("clerk"))
    [diagnostic] = write(foreign(Chart((task,)))).diagnostics
    assert str(diagnostic) == "m.bpmn: warning: SPARK-L has no place for who does each step"
