import json

import pytest

import ppl_rdf
from ppl_rdf.cli import main
from tests.external import ROOT
from tests.planning.orders import precedence
from tests.planning.problems import example

BRIDGE = [str(file) for file in example("bridge-seed-4")]
BREAKFAST = [str(ROOT / "examples/planning" / f"breakfast{end}.pddl") for end in ("-domain", "")]


def test_the_plan_file(capsys):
    assert main(["plan", *BRIDGE]) == 0
    *steps, last = capsys.readouterr().out.splitlines()
    assert (len(steps), last) == (5, "; cost = 60 (optimal)")


def test_no_plan_is_a_finding(capsys):
    assert main(["plan", *BRIDGE, "--bound", "59", "--json"]) == 1
    answer = json.loads(capsys.readouterr().out)
    assert (answer["verdict"], answer["cost"], answer["steps"]) == ("impossible", None, [])


def test_with_no_plan_nothing_is_written(tmp_path, capsys):
    assert main(["plan", *BRIDGE, "--bound", "59", "-o", str(tmp_path / "plan.ttl")]) == 1
    assert "no plan exists within the bound of 59" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_plan_is_a_procedure_with_only_the_order_that_it_needs(tmp_path):
    assert main(["plan", *BREAKFAST, "-o", str(tmp_path / "plan.ttl")]) == 0
    library = ppl_rdf.load(tmp_path / "plan.ttl")
    assert library.validate().conforms
    assert not library.validate().warnings
    before_serving = {(step, "serve-1") for step in ("boil-1", "brew-1", "toast-1", "butter-1")}
    chart = library.catalog.find("breakfast").chart
    assert precedence(chart) == {("boil-1", "brew-1"), ("toast-1", "butter-1"), *before_serving}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (BRIDGE[::-1], "bridge-seed-4.pddl: error: expected a PDDL domain"),
        ([BRIDGE[0], BRIDGE[0]], "expected a PDDL problem"),
        ([BRIDGE[0], str(ROOT / "examples")], "found a folder"),
        ([*BRIDGE, "--bound", "nan"], "finite"),
        ([*BRIDGE, "--budget", "0"], "at least 1"),
        ([*BRIDGE, "--to", "turtel"], "did you mean 'turtle'"),
    ],
)
def test_unusable_input(arguments, message, capsys):
    assert main(["plan", *arguments]) == 2
    assert message in capsys.readouterr().err
