"""Values of decisions, by the examples and tables of DMN 1.5."""

import json
from datetime import date, timedelta

import pytest

from ppl_rdf import AmbiguousNameError, InputError, UnknownNameError
from tests.command import ppl
from tests.decisions.tables import CAMUNDA, decision, literal, load, table, text

STEPS = [["> 1", "10"], ["> 2", "30"], ["> 3", "20"], ["> 3", "20"]]


@pytest.mark.parametrize(
    ("expression", "right"),
    [
        ("0.1 + 0.2 = 0.3", True),
        ("10 + 20 / -5 - 3", 3),
        ("2 ** -2", 0.25),
        ("1 / 0", None),
        ("1 + null", None),
        ("null < 1", None),
        ("false and null", False),
        ("true and null", None),
        ("true or null", True),
        ("not(null)", None),
        ('"Hello " + Full Name', "Hello Ann"),
        ("loan.rate * 12", 0.6),
        ("loan.fee", None),
        ('if loan.rate in (0..0.05] then "low" else "high"', "low"),
        ("if null then 1 else 2", 2),
        ('date("2024-03-01") - date("2024-02-28")', timedelta(2)),
        ('date("2024-02-28") + duration("P1D")', date(2024, 2, 29)),
        ('duration("P1Y") = duration("P12M")', True),
        ("[1, 2.5]", [1, 2.5]),
    ],
)
def test_literal_expressions(tmp_path, expression, right):
    library = load(tmp_path, decision(literal(expression)))
    ours = library.decide("d", {"Full Name": "Ann", "loan": {"rate": 0.05}})
    assert (ours, type(ours)) == (right, type(right))


@pytest.mark.parametrize(
    ("logic", "says"),
    [
        (literal("sum([1, 2])"), "`sum` is opaque: it is beyond DMN's level 2"),
        (literal("for i in [1] return i"), "is opaque"),
        (literal("9 ** 9999999"), "is no number"),
        (literal('1 = "1"'), "a number is compared with a string"),
        (literal("amount + 1"), "needs a value for amount"),
        ("<context/>", "its context is opaque"),
        ("", "no table or expression"),
        (text("literalExpression", "1", 'expressionLanguage="groovy"'), "never run"),
        (text("literalExpression", "exit(3)", 'expressionLanguage="python"'), "`exit` is opaque"),
        (table(["x"], [["-", "1"], ["5", "2"]]), "rows 1 and 2 both match"),
        (table(["x"], [["5", "1"]], allowed={"x": "[0..4]"}), "x is 5, and not among"),
        (table(["x"], [["5", "1"]], types={"x": "string"}), "x is 5, which is no string"),
    ],
)
def test_refusals_name_the_place_and_the_cause(tmp_path, logic, says):
    with pytest.raises(InputError, match=r"d\.dmn:\d: error: cannot evaluate 'd'") as refusal:
        load(tmp_path, decision(logic)).decide("d", {"x": 5})
    assert says in str(refusal.value)


@pytest.mark.parametrize(
    ("policy", "right", "with_no_hit"),
    [
        ("FIRST", 10, None),
        ("PRIORITY", 30, None),
        ("RULE ORDER", [10, 30, 20, 20], []),
        ("OUTPUT ORDER", [30, 20, 20, 10], []),
        ("COLLECT", [10, 30, 20, 20], []),
        ("COLLECT/SUM", 80, None),
        ("COLLECT/MIN", 10, None),
        ("COLLECT/MAX", 30, None),
        ("COLLECT/COUNT", 4, 0),
    ],
)
def test_hit_policies(tmp_path, policy, right, with_no_hit):
    library = load(tmp_path, decision(table(["x"], STEPS, policy, allowed={"out": "30, 20, 10"})))
    assert [library.decide("d", {"x": x}) for x in (4, 0)] == [right, with_no_hit]


def test_several_outputs_defaults_and_dates_as_text(tmp_path):
    rows = [['< date("2025-01-01")', "1", '"old"']]
    logic = table(["day"], rows, outputs=("a", "b"), default="0", types={"day": "date"})
    library = load(tmp_path, decision(logic))
    assert library.decide("d", {"day": "2024-12-31"}) == {"a": 1, "b": "old"}
    assert library.decide("d", {"day": date(2025, 1, 1)}) == {"a": 0, "b": 0}


def knowledge(body):
    needs = '<knowledgeRequirement><requiredKnowledge href="#f"/></knowledgeRequirement>'
    return (
        f'<businessKnowledgeModel id="f" name="f">{needs}<encapsulatedLogic>'
        f'<formalParameter name="n"/>{literal(body)}</encapsulatedLogic></businessKnowledgeModel>'
    ), decision(needs + literal("f(x) + 1"))


def test_business_knowledge_is_called_within_limits(tmp_path):
    library = load(tmp_path, *knowledge("if n < 2 then 1 else n * f(n - 1)"))
    assert library.decide("d", {"x": 4}) == 25
    with pytest.raises(InputError, match="calls nest over"):
        library.decide("d", {"x": 1000})


def test_camunda_7_sees_a_required_table_by_its_outputs(tmp_path):
    first = decision(table(["x"], [["-", "2"]], outputs=("factor",)), "first")
    elements = first, decision(literal("factor * x"), requires=["first"])
    assert load(tmp_path, *elements, namespace=CAMUNDA).decide("d", {"x": 4, "factor": 1}) == 8
    assert load(tmp_path, *elements).decide("d", {"x": 4, "factor": 1}) == 4


def test_a_long_chain_is_evaluated_and_a_cycle_is_refused(tmp_path):
    chain = [decision(literal(f"d{n} + 1"), f"d{n + 1}", [f"d{n}"]) for n in range(1500)]
    assert load(tmp_path, decision(literal("0"), "d0"), *chain).decide("d1500") == 1500
    library = load(tmp_path, decision(literal("0"), "d0", ["d1"]), chain[0])
    assert "requires itself" in library.diagnostics[0].message
    with pytest.raises(InputError, match="requires itself"):
        library.decide("d1")


@pytest.mark.parametrize(
    ("namespace", "cells"),
    [
        (CAMUNDA, ["== 1", "2 < ? < 4", "in [7, 8]", "None"]),
        (CAMUNDA, ["${cellInput == 1}", "#{cellInput gt 2 && x lt 4}", "7, 8", "null"]),
        ("http://www.flowable.org/dmn", ["1", "${x > 2 && x < 4}", ">= 7", "== null"]),
    ],
)
def test_python_and_juel(tmp_path, namespace, cells):
    rows = [[cell, str(number)] for number, cell in enumerate(cells)]
    library = load(tmp_path, decision(table(["x"], rows)), namespace=namespace)
    assert [library.decide("d", {"x": x}) for x in (1, 3, 8, 5)] == [0, 1, 2, None]


def test_names(tmp_path):
    library = load(tmp_path, decision(literal("1"), "Limit"), decision(literal("2"), "LIMIT"))
    assert (library.decide("Limit"), library.decide("d.dmn/LIMIT")) == (1, 2)
    with pytest.raises(AmbiguousNameError):
        library.decide("limit")
    with pytest.raises(UnknownNameError, match="Limit"):
        library.decide("Limmit")


def test_the_command(tmp_path):
    size = decision(table(["order.total"], [["< 5", '"S"'], [">= 5", '"L"']]), "size")
    load(tmp_path, size, decision(literal("size + kind"), requires=["size"]))
    words = ("decide", tmp_path, "--decision", "d", "--set", "order.total=7.5", "--set")
    assert ppl(*words, "kind=x") == (0, 'd = "Lx"\n  size = "L" (row 2)\n', "")
    printed = json.loads(ppl(*words, 'kind="1"', "--json").out)
    assert (printed["value"], printed["required"][0]["rows"]) == ("L1", [2])
    refused = ppl(*words, "kinds=x")
    assert refused.status == 2
    assert "needs a value for kind, and is given kinds" in refused.err
