"""What a closure may run is never said not to happen."""

import pytest

from ppl_rdf.runs import Executor
from tests.command import load_text
from tests.round_trips import assert_survives, through

REST = """
{defprocedure Pay cue: [do: (pay)] body: [do: (transfer)]}
{defprocedure Twice cue: [do: (twice $t)] body: [seq: [do: (applyact $t)] [do: (applyact $t)]]}
{defprocedure Keep cue: [do: (keep $t)] body: [conclude: (Kept $t)]}
"""
CLOSURE = "{task [$own] [do: (pay) do: (note $own $$sum)]}"
RUNNING = [
    f"[do: (applyact {CLOSURE} 1)]",
    f"[set: $t {CLOSURE} do: (applyact $t 1)]",
    f"[set: $t [{CLOSURE}] do: (schedule $t)]",
    f"[do: (twice {CLOSURE})]",
    "[do: (applyact `pay)]",
]


def library_with(folder, body):
    return load_text(folder, f"{{defprocedure Main cue: [do: (main $sum)] body: {body}}}{REST}")


def verdict(library, folder, rule):
    (folder / "own.rules").write_text(rule)
    return library.check_rules(folder / "own.rules").results[0].verdict.value


@pytest.mark.parametrize("body", RUNNING)
def test_a_task_that_runs_a_closure_may_lead_to_any_other(tmp_path, body):
    library = library_with(tmp_path, body)
    assert_survives(library, "turtle")
    assert library.serialize("spark") == through(library, "spark").serialize("spark")
    assert verdict(library, tmp_path, "no transfer occurs in Main") == "unknown"
    assert library.named_query("might-occur", procedure="Main", task="transfer")
    assert library.ask("Might we transfer in Main?").verdict == "unknown"
    assert [use.procedure.name for use in library.uses("pay")] == ["Main"]


@pytest.mark.parametrize("body", [f"[do: (keep {CLOSURE})]", "[do: (sort {fun [$x] $x})]"])
def test_a_closure_that_nothing_runs_leaves_no_doubt(tmp_path, body):
    library = library_with(tmp_path, body)
    assert not library.named_query("might-occur", procedure="Main", task="transfer")
    assert library.ask("Might we transfer in Main?").verdict == "no"


@pytest.mark.parametrize(
    ("term", "reads"), [(CLOSURE, True), ("`[a ,$sum]", True), ("`[a $sum]", False)]
)
def test_the_variables_inside_are_used(tmp_path, term, reads):
    library = library_with(tmp_path, f"[do: (keep {term})]")
    assert bool(library.uses("sum")) == reads
    assert not library.uses("own")


def test_a_run_waits_for_a_closure(tmp_path):
    executor = Executor(library_with(tmp_path, RUNNING[0]).catalog)
    executor.do("(main 1)")
    assert [wait.what for wait in executor.run().waiting] == ["applyact"]


@pytest.mark.parametrize(("test", "wanted"), [("(P $x)", "broken"), ("(once (P $x))", "unknown")])
def test_rounds_over_one_solution_are_no_witness(tmp_path, test, wanted):
    library = library_with(tmp_path, f"[forall: [$x] {test} [do: (ship)]]")
    assert verdict(library, tmp_path, "a ship occurs at most once") == wanted
