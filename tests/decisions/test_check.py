"""What `check` says of tables, in each format."""

import json

import pytest
import rdflib
from lxml import etree

from tests.command import ppl
from tests.decisions.tables import SPIFF, decision, literal, load, table


def checked(folder, *elements, **options):
    *_, result = load(folder, *elements, **options).check().tables
    return result


def column(*cells, policy="UNIQUE", name="x", **options):
    return decision(table([name], [[c, str(n)] for n, c in enumerate(cells)], policy, **options))


@pytest.mark.parametrize(
    ("element", "verdict", "says"),
    [
        (column("< 5", "> 5"), "unsound", "gap: no row matches x = 5"),
        (column("< 5", "> 5", default="0"), "sound", ""),
        (column("< 5", "> 5", policy="COLLECT"), "sound", ""),
        (column("<= 4", ">= 5"), "sound", "x = 4.5, if a number can be a fraction"),
        (column("<= 4", ">= 5", types={"x": "integer"}), "sound", ""),
        (column("[0..5]", allowed={"x": "[0..5]"}), "sound", ""),
        (column('"a"'), "sound", 'x = "other", if a string can be one that no row lists'),
        (column('"a"', allowed={"x": '"a", "b"'}), "unsound", 'no row matches x = "b"'),
        (column("true"), "unsound", "no row matches x = false"),
        (column('<= date("2024-02-28")', '> date("2024-02-29")'), "unsound", '"2024-02-29"'),
        (column('<= date("2024-02-28")', '>= date("2024-02-29")'), "sound", ""),
        (column("<= 5", ">= 5"), "unsound", "rows 1 and 2 both match x = 5"),
        (column("< 5", ">= 5", "-", policy="FIRST"), "sound", ""),  # the last is for null
        (column("-", "> 5", policy="FIRST"), "unsound", "row 2 never wins: row 1 always goes"),
        (column("[5..1]", policy="COLLECT"), "unsound", "row 1 never wins: no values match it"),
        (column("< limit", ">= limit"), "sound", ""),
        (column("<= limit", ">= limit"), "unsound", "rows 1 and 2 both match"),
        (column("odd(?)", "even(?)"), "unknown", "row 1: `odd` is opaque"),
        (column("< 0", "<= 0", "> 0", name="abs(x)"), "unknown", "rows 1 and 2 may both match"),
        (column("< 0", "> 0", name="x * y"), "sound", "if what is opaque allows it"),
    ],
)
def test_findings(tmp_path, element, verdict, says):
    result = checked(tmp_path, element)
    assert result.verdict == verdict
    assert says in str(result) if says else not (result.warnings or result.notes)


def test_an_input_has_only_the_values_that_its_decision_gives(tmp_path):
    level = decision(table(["x"], [["< 5", "1"], [">= 5", "3"]]), "level")

    def after(first, *cells):
        last = decision(table(["level"], [[cell, "0"] for cell in cells]), requires=["level"])
        return checked(tmp_path, first, last)

    assert not after(level, "<= 2", ">= 2").problems
    assert after(level, "1").problems[0].example["x"] >= 5
    assert after(decision("<context/>", "level"), "<= 2", ">= 2").verdict == "unknown"
    assert after(decision(literal("x"), "level"), "<= 2", ">= 2").problems[0].example == {"x": 2}


def test_a_table_that_only_spiffworkflow_asks_for_lets_the_first_row_win(tmp_path):
    assert checked(tmp_path, column('"a"', "")).verdict == "unsound"
    result = checked(tmp_path, column('"a"', ""), task=SPIFF)
    assert (result.verdict, [each.kind for each in result.warnings]) == ("sound", ["overlap"])
    assert ppl("check", tmp_path, "--jobs", 1) == ppl("check", tmp_path)


def test_a_budget_that_runs_out_gives_unknown(tmp_path):
    (result,) = load(tmp_path, column("< 5", ">= 5")).check(budget=0).tables
    assert (result.verdict, "budget" in result.notes[0]) == ("unknown", True)


def test_every_format_tells_a_problem(tmp_path):
    load(tmp_path, column("<= 5", ">= 5"))
    ran = ppl("check", tmp_path)
    assert ran == ppl("check", tmp_path, "--jobs", 1)
    assert (ran.status, ran.out.splitlines()[-1]) == (1, "1 decision table: 1 unsound")
    (problem,) = json.loads(ppl("check", tmp_path, "--json").out)["tables"][0]["problems"]
    assert [problem[key] for key in ("kind", "rows", "line")] == ["overlap", [1, 2], 3]
    junit = etree.fromstring(ppl("check", tmp_path, "--format", "junit").out.encode())
    assert junit.xpath("//failure/@message") == [problem["message"]]
    report = rdflib.Graph().parse(data=ppl("check", tmp_path, "--format", "turtle").out)
    assert [*map(str, report.objects(None, rdflib.SH.resultMessage))] == [problem["message"]]
