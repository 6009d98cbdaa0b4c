import pytest

from ppl_rdf.builder import (
    action,
    assign,
    attempt,
    choice,
    conclude,
    either,
    fail,
    for_each,
    loop,
    otherwise,
    parallel,
    parameter,
    procedure,
    require,
    retract,
    source,
    wait,
    when,
)
from ppl_rdf.languages import spark
from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import Input
from ppl_rdf.model.terms import Variable
from tests.external import shared

person = parameter("person", "person", role="agent")
car = parameter("car", "car", role="object")
goto_work, enter, drive = (action(name, person, car) for name in ("goto_work", "enter", "drive"))
go, a, b = action("go"), action("a"), action("b", "value")
x = parameter("x")


def read(path, data):
    [unlinked] = spark.read(Input(path, data))
    return spark.linker([unlinked])(unlinked)


def test_goto_work_is_the_source_that_its_file_gives():
    by_car = procedure(
        "Goto_Work_by_Car",
        cue=goto_work(person, car),
        precondition="(True)",
        body=[enter(person, car), drive(person, car)],
    )
    expected = read("goto_work.spark", shared("cases/goto_work.spark").read_bytes())
    assert source("goto_work.spark", by_car) == expected


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ([], "[]"),
        ([a(), [b([1, "two", x]), a()]], '[do: (a) do: (b [1 "two" $x]) do: (a)]'),
        (choice(when("(P $x)", a()), otherwise()), "[select: (P $x) [do: (a)] (True) []]"),
        (choice(when(Atom("P", (Variable("x"),)), a())), "[select: (P $x) [do: (a)]]"),
        (either(a(), []), "[or: [do: (a)] []]"),
        (parallel(a(), [a(), b(2.5)]), "[parallel: [do: (a)] [do: (a) do: (b 2.5)]]"),
        (loop("(P)", a()), "[while: [] (P) [do: (a)]]"),
        (for_each(x, "(P $x)", b(x)), "[forall: [$x] (P $x) [do: (b $x)]]"),
        (for_each(x, "(P $x)", at_once=True), "[forallp: [$x] (P $x) []]"),
        (wait("(P)"), "[wait: (P) []]"),
        (wait(when("(P)", a()), when("(Q)")), "[wait: (P) [do: (a)] (Q) []]"),
        (attempt(a(), on_failure=fail("no")), '[try: [do: (a)] [] [] [fail: "no"]]'),
        ([assign(x, 1), require("(P)")], "[set: $x 1 context: (P)]"),
        ([conclude("(P)"), retract("(Q)")], "[conclude: (P) retract: (Q)]"),
    ],
)
def test_each_construct_is_its_counterpart_in_spark(body, text):
    file = "{defaction (go)} {defaction (a)} {defaction (b $value)}"
    file += f"{{defprocedure P cue: [do: (go)] body: {text}}}"
    built = source("m.spark", go, a, b, procedure("P", cue=go(), body=body))
    assert built == read("m.spark", file.encode())


def test_arguments_go_by_place_name_or_role():
    assert drive(person, car) == drive(car=car, person=person) == drive(person, object=car)


def test_a_given_type_goes_before_the_declared_one():
    bicycle = parameter("bike", "bicycle")
    built = source("m", procedure("P", cue=go(), body=drive(x, bicycle)))
    types = {p.name: str(p.object_type) for p in built.procedures[0].parameters}
    assert types == {"x": "person", "bike": "bicycle"}


def nested(depth):
    body = a()
    for _ in range(depth):
        body = loop("(P)", body)
    return body


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: drive(person), r"drive\(person, car\) needs a value for car"),
        (lambda: drive(person, car, car), "was given 3 arguments"),
        (lambda: drive(person, car, person=person), "no place left for person"),
        (lambda: b("$x"), "ambiguous"),
        (lambda: b(None), "an argument is"),
        (lambda: parallel(a), r"call the action to make a step: a\(...\)"),
        (lambda: parallel("a"), "expected a step"),
        (lambda: parallel(when("(P)")), "belong in choice"),
        (lambda: choice(a()), "one or more cases"),
        (lambda: loop("x > 1"), "in the condition 'x > 1'"),
        (lambda: loop(a()), "expected a condition"),
        (lambda: parameter("a b"), "only letters"),
        (lambda: parameter("a", direction="up"), "'in' or 'out'"),
        (lambda: action(""), "needs a name"),
        (lambda: action("a", x, x), "one name"),
        (lambda: procedure("P", cue=fail(1), body=[]), "must be one task"),
        (lambda: source("m", a, action("a", x)), "two different actions are named a"),
        (lambda: source("m", a()), "holds procedures and actions"),
        (
            lambda: source("m", procedure("P", cue=b(car), body=b(parameter("car", "boat")))),
            "two different parameters of P are named car",
        ),
        (lambda: nested(101), "nest more than 100 deep"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
