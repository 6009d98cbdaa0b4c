import contextlib
import random

import pytest

from ppl_rdf.languages import spark
from ppl_rdf.model.conditions import FALSE, TRUE, And, Atom, Exists, Not
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import Input
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import DeclarationKind
from ppl_rdf.model.steps import CueKind, OpaqueStep, Repetition
from ppl_rdf.model.terms import Compound, Constant, Direction, Parameter, Symbol, Variable, Verbatim
from tests.languages.spark.programs import chart_of, read, with_body, write
from tests.random_spark import random_program

X = Variable("x")


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("$x", X),
        ("-12", Constant(-12)),
        ("1.5e3", Constant(1500.0)),
        ("1e999", Verbatim("1e999")),
        (".5", Symbol(".5")),
        ("a.b-c", Symbol("a.b-c")),
        (r"|a \| b:|", Symbol("a | b:")),
        ('"a\\n\\q # \\\nb"', Constant("a\n\\q # b")),
        ("(- $x 1)", Compound("-", (X, Constant(1)))),
        ("[$x []]", Compound("[]", (X, Compound("[]")))),
        ("`(a  ,$x)", Verbatim("`(a ,$x)")),
        ('{task [] # why\n [do:(f "a  b")]}', Verbatim('{task [] [do: (f "a  b")]}')),
    ],
)
def test_terms(text, term):
    assert spark.parse_term(text) == term


def test_conditions_are_trees_that_keep_their_text():
    condition = spark.parse_condition('(and (exists $x (not (P $x)))\n (once (Q "a  b")) (False))')
    missing = Exists((Parameter("x"),), Not(Atom("P", (X,))))
    assert condition == And((missing, And((Atom("Q", (Constant("a  b"),)),)), FALSE))
    assert condition.text == '(and (exists $x (not (P $x))) (once (Q "a  b")) (False))'
    assert spark.parse_condition("(True)") == TRUE


@pytest.mark.parametrize(
    ("body", "arcs"),
    [
        ("[]", "start>end"),
        ("[context: (P) do: (a) noop:]", "start>context-1 context-1>a-1 a-1>end"),
        (
            "[select: (P) [do: (a)]]",
            "start>select-1 select-1>a-1 select-1>select-2 a-1>select-1-end "
            "select-2>select-1-end select-1-end>end",
        ),
        ("[wait: (P) [achieve: (Q)]]", "start>wait-1 wait-1>Q-1 Q-1>end"),
        ("[while: (P) [do: (a)]]", "start>while-1 while-1>a-1 a-1>while-1 while-1>end"),
        (
            "[try: [do: (a)] [] [] [do: (b)]]",
            "start>try-1 try-1-start>a-1 a-1>try-1-end try-1>try-1-merge catch-1>b-1 "
            "b-1>try-1-merge try-1-merge>end",
        ),
    ],
)
def test_charts(body, arcs):
    assert {f"{arc.source}>{arc.target}" for arc in chart_of(body).arcs} == set(arcs.split())


def test_forin_repeats_for_each_member():
    scope = chart_of("[forin: $x [1] [] $x $all]")["forin-1"]
    assert scope.repeat.repetition is Repetition.EACH
    assert scope.repeat.condition == spark.parse_condition("(Member $x [1])")
    assert (scope.fresh, len(scope.arguments)) == (("x",), 2)


@pytest.mark.parametrize("kind", CueKind)
def test_cues(kind):
    [procedure] = read(f"{{defprocedure P body: [] cue: [{kind}: (A +$x 1)]}}").procedures
    assert (procedure.cue.kind, procedure.cue.event_type) == (kind, Name("A", "m"))
    assert [a.direction for a in procedure.cue.arguments] == [Direction.IN, None]


def test_declarations_give_roles_and_types():
    source = read(
        '{defaction (a +$who $what rest: $more) doc: "Do" roles: [(agent $who)]'
        " argtypes: [person _ _] imp: (pyAction 1)} {defadvice Fast prefer $g (P) $p (Q)}"
        + with_body("[do: (a $x 1 2 3) do: (b $y)]")
    )
    [procedure], (action, advice) = source.procedures, source.declarations
    roles = [argument.role for task in procedure.chart.tasks for argument in task.arguments]
    assert roles == ["agent", "what", "more", "more", "arg0"]
    assert procedure.parameters == (Parameter("x", Name("person")), Parameter("y"))
    assert (action.comment, action.annotations) == ("Do", (("imp", "(pyAction 1)"),))
    assert (advice.declares, advice.name.key) == (DeclarationKind.OTHER, "Fast")


def test_an_implementation_is_a_procedure():
    [procedure] = read("{defaction (a $x) imp: {task [$y] [do: (b $y)]}}").procedures
    assert (procedure.kind, procedure.name, len(procedure.chart.tasks)) == ("imp", "a", 1)


def test_a_tag_at_the_top_stops_at_a_fact():
    source = read("export: a b (Fact 1) # no line end")
    assert source.annotations == (("export", "a b"),)
    assert source.facts == (Atom("Fact", (Constant(1),)),)


def test_an_unknown_tag_is_kept_with_a_warning():
    source = read(with_body("[newtry: [] $x]"))
    step = source.procedures[0].chart["newtry-1"]
    assert step == OpaqueStep(id="newtry-1", kind="newtry", text="newtry: [] $x")
    assert [str(d)[:40] for d in source.diagnostics] == ["1:40: warning: 'newtry:' is not a task t"]


def test_line_ends_and_a_byte_order_mark_change_nothing():
    text = random_program(1, procedures=3)
    assert read("\ufeff" + text.replace("\n", "\r\n")) == read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(P 3rd)", "1:4: error: cannot read '3rd"),
        ("; note", "cannot read"),
        ("(P `)", "needs a term after it"),
        ("()", "expected a fact"),
        ("{defprocedure P body: []}", "has no 'cue:'"),
        ("{defprocedure P cue: (a) body: []}", "expected a cue"),
        ("{defaction (a) doc: 1 doc: 2}", "given twice"),
        ("{defaction (a b)}", "expected a variable"),
        ("package: a package: b", "already in package a"),
        (with_body("[do: a]"), r"expected \(action argument"),
        (with_body("[select: (P)]"), "'select:' is written"),
        (with_body("[(a)]"), "expected a tag"),
        (with_body("[context: $x]"), "expected a condition"),
        (with_body("[seq: " * 101 + "]" * 101), "nest more than 100"),
        (with_body(f"[try: {'[] [] ' * 101}]"), "nest more than 100"),
        (f"(P {'`' * 5000}x)", "nest more than 100"),
    ],
    ids=lambda value: value[:30],
)
def test_errors(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_each_bad_statement_is_reported():
    with pytest.raises(InputError) as raised:
        read("{defaction a}\n(P)\n{defconstant (c)}")
    assert [d.position.line for d in raised.value.diagnostics] == [1, 3]


def test_the_deepest_nesting_is_read_and_written():
    for opening in ("[try: ", "[forall: [] (P) ", "[select: (P) "):
        closing = " []]" if opening == "[try: " else "]"
        source = read(with_body(opening * 97 + "[do: (a)]" + closing * 97))
        assert read(write(source).files["m.spark"]) == source


def damaged(text, rng):
    words = text.replace("[", "[ ").replace("]", " ]").replace(")", " )").split(" ")
    for _ in range(rng.randint(1, 3)):
        extra = ["rest:", "+", "-$x", "||", '""', "[]", "{}", "()", "label:", "imp:", "`", "1"]
        place = rng.randrange(len(words))
        words[place : place + rng.randint(0, 1)] = [rng.choice(rng.choice([words, extra, [""]]))]
    return " ".join(words)


def test_damaged_programs_are_read_or_refused():
    readable = 0
    for seed in range(1000):
        text = damaged(random_program(seed, size=4), random.Random(seed))
        with contextlib.suppress(InputError):
            readable += len(spark.read(Input("m.spark", text.encode())))
    assert 100 < readable < 900
