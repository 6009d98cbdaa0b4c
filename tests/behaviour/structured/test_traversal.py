"""A walk gives the answers of a search, and gives them for charts too wide to search."""

import os
import random

import pytest

from ppl_rdf.behaviour import Analysis
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.engines import Need
from ppl_rdf.behaviour.relations import Relation, Relations
from ppl_rdf.behaviour.relations.from_regions import StructuralRelations
from ppl_rdf.behaviour.relations.from_state_space import StateSpaceRelations
from ppl_rdf.behaviour.soundness.faults import dead_steps, verdict
from tests.behaviour.drawn import bpmn, branches, process, spark
from tests.behaviour.generators import nested_chart, random_library
from tests.behaviour.test_against_oracle import compare_library

SEEDS = int(os.environ.get("PPL_SEEDS", "250"))
WIDTH = 24


def of_others(masks):
    return [mask & ~(1 << position) for position, mask in enumerate(masks)]


def compare_findings(walked, searched):
    for name in ("succeeds", "live", "preceding", "following", "required", "causes"):
        assert getattr(walked, name) == getattr(searched, name), name
    assert of_others(walked.concurrent) == of_others(searched.concurrent)


def compare_runs(found, first, second):
    """Each answer has a run just where it should."""
    assert bool(found.run_with(first)) == (found.occurs(first) != "never")
    assert bool(found.run_without(first)) == (found.succeeds and found.occurs(first) != "always")
    for relation in (Relation.MAY_PRECEDE, Relation.CONCURRENT):
        assert bool(found.evidence(first, relation, second)) == found.holds(first, relation, second)
    counter_example = found.evidence(first, Relation.REQUIRES, second)
    refuted = found.can_succeed_with(first) and not found.holds(first, Relation.REQUIRES, second)
    assert bool(counter_example) == refuted


def shortcut(calls, context):
    """The structural analysis of a procedure, if that is what gives its verdict."""
    return getattr(calls.engine(context, Need.VERDICT), "structure", None)


def test_equals_a_search():
    compared = 0
    for seed in range(SEEDS):
        catalog = nested_chart(seed) if seed % 4 else random_library(seed)
        calls = CallSummaries(catalog)
        for procedure in catalog.procedures.values():
            context = Context(procedure.ref)
            walk = shortcut(calls, context)
            if not walk or not (searched := StateSpaceRelations(calls.game(context), 500)).complete:
                continue
            compared += 1
            assert verdict(searched.space) == "sound", seed
            assert list(walk.dead) == dead_steps(searched.space, procedure), seed
            assert StructuralRelations(walk).occurrence == searched.occurrence, seed
            if walk.tree.escapes_join:
                continue
            compare_findings(StructuralRelations(walk), searched)
            if len(tasks := procedure.chart.tasks) > 1:
                compare_runs(Relations(calls, context), *random.Random(seed).sample(tasks, 2))
    assert compared > SEEDS / 2


def test_a_wide_chart_with_a_dead_step(tmp_path):
    library = bpmn(tmp_path, process(f"{branches(WIDTH, 'or')}; lost end"))
    (result,) = library.check().results
    assert result.verdict == "sound" and result.exact
    assert [str(problem.steps[0].step) for problem in result.problems] == ["lost"]


def wide_spark(folder, branch, around="{}"):
    body = " ".join(branch.replace("N", str(number)) for number in range(WIDTH))
    return spark(folder, ("go $x", around.format(f"[parallel: {body}]")))


@pytest.mark.parametrize(
    ("branch", "around", "occurs"),
    [
        ("[seq: [do: (aN)] [context: (P $x)] [do: (bN)]]", "{}", "always"),
        ("[seq: [do: (aN)] [set: $yN 1] [do: (bN)]]", "{}", "always"),
        ('[select: (P N) [do: (aN) do: (bN)] (Q) [do: (cN) fail: "x"]]', "{}", "always"),
        ('[seq: [do: (aN)] [do: (bN)] [fail: "x"]]', "{}", "sometimes"),
        ("[try: [do: (aN)] [do: (bN)] [] [do: (cN)]]", "{}", "sometimes"),
        ("[seq: [do: (aN)] [do: (bN)]]", "[try: {} [] [] [do: (recover)]]", "sometimes"),
    ],
)
def test_wide_branches_that_can_fail(tmp_path, branch, around, occurs):
    library = wide_spark(tmp_path, branch, around)
    (result,), (summary,) = library.check().results, Analysis(library.catalog).summaries().values()
    assert result.verdict == summary.verdict == "sound" and result.exact and summary.exact
    found = library.relations()["P0"]
    assert found.exact and found.occurs("b7") == occurs
    assert found.holds("a7", Relation.ALWAYS_PRECEDES, "b7") and found.unordered("a7", "b20")
    compare_runs(found, "b20", "a7")


def test_wide_branches_with_error_ends_in_a_guarded_scope(tmp_path):
    paths = (f"and1 a{n} xor{n} b{n} and2; xor{n} c{n} oops" for n in range(WIDTH))
    error = '<endEvent id="oops"><errorEventDefinition/></endEvent>'
    inner = process("; ".join(["start and1", *paths, "and2 z end"]), error, name="sub")
    catch = '<boundaryEvent id="caught" attachedToRef="sub"><errorEventDefinition/></boundaryEvent>'
    outer = process(
        "start9 sub end9; caught mend end8", inner.replace("process", "subProcess") + catch
    )
    library = bpmn(tmp_path, outer)
    assert library.check().sound
    found = library.relations()["p"]
    assert found.exact and found.holds("c3", Relation.EXCLUDES, "z")
    assert found.holds("b9", Relation.ALWAYS_PRECEDES, "mend")
    assert found.holds("z", Relation.REQUIRES, "b9")
    assert not found.holds("b9", Relation.REQUIRES, "z")
    compare_runs(found, "c3", "b20")


def test_wide_inclusive_branches_with_error_ends(tmp_path):
    paths = (f"or1 a{n} xor{n} or2; xor{n} c{n} oops" for n in range(WIDTH))
    error = '<endEvent id="oops"><errorEventDefinition/></endEvent>'
    library = bpmn(tmp_path, process("; ".join(["start or1", *paths, "or2 z end"]), error))
    (summary,) = Analysis(library.catalog).summaries().values()
    assert library.check().sound and summary.exact and summary.mandatory == ("z",)


def test_a_wide_inclusive_block(tmp_path):
    found = bpmn(tmp_path, process(branches(WIDTH, "or"))).relations()["p"]
    assert found.exact and len(found.related("a1", Relation.CONCURRENT)) == 2 * WIDTH - 2
    assert [task.id for task in found.related("a1", Relation.REQUIRES)] == ["b1"]
    compare_runs(found, "a1", "b20")


@pytest.mark.parametrize("tangle", ["", "; start2 and7 x and9 and8 end8; and7 y and8; and9 end7"])
@pytest.mark.parametrize(
    ("paths", "unordered"),
    [
        ("start and1 a and2 end; and1 b and2", True),
        ("start xor1 a end; xor1 b end", True),  # no run has both
        ("start xor1 and1 a and2 xor2 end; and1 b and2; xor2 xor1", False),  # the next round
        ("start and1 xor1 a xor2 and2 end; xor2 xor1; and1 b and2", True),
        ("start xor1 a b end; xor1 b", False),
    ],
)
def test_total_concurrency(tmp_path, paths, unordered, tangle):
    library = bpmn(tmp_path, process(paths + tangle))
    calls = CallSummaries(library.catalog)
    assert bool(shortcut(calls, Context(*library.catalog.procedures))) != bool(tangle)
    assert library.relations()["p"].unordered("a", "b") is unordered


def test_a_wide_callee_is_still_walked_once_its_endings_are_known(tmp_path):
    call = '<callActivity id="call" calledElement="p"/>'
    wide = process(branches(WIDTH, "or"))
    catalog = bpmn(tmp_path, process("start9 call end9", call, "top"), wide).catalog
    analysis = Analysis(catalog, budget=100)
    for name in ("top", "p"):
        (result,) = analysis.check([catalog.find(name)]).results
        assert result.verdict == "sound" and result.exact


def test_a_join_that_one_branch_reaches_is_not_dead():
    assert compare_library(215) is not None  # the call in its other branch always fails
