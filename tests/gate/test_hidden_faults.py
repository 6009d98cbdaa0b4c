"""No known finding hides a new fault, and no order of the elements brings an old one to light.

Set PPL_SEEDS to a number to try more charts.
"""

import json
import os
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from ppl_rdf.behaviour import Analysis
from ppl_rdf.gate.judge import Found, Gate
from ppl_rdf.languages.project import Project
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.steps import End, Gateway, Mode
from tests.behaviour.drawn import bpmn, branches, process
from tests.behaviour.generators import catalog_of
from tests.behaviour.oracle import TooBigError, World
from tests.behaviour.soundness.test_sites import shuffled, tangled_chart
from tests.behaviour.test_against_oracle import for_flat_rules
from tests.command import ppl
from tests.decisions import tables
from tests.gate.repositories import new, write
from tests.gate.test_baseline import KNOWN, accept

SEEDS = int(os.environ.get("PPL_SEEDS", "0"))

X, AND = Mode.EXCLUSIVE, Mode.PARALLEL
PLANTS = {  # the modes of the gateways `in` and `out`, and the arcs between them
    "deadlock": (X, AND, [("in", "out"), ("in", "out")]),
    "lack-of-synchronisation": (AND, X, [("in", "out"), ("in", "out")]),
    "livelock": (X, X, [("in", "out"), ("in", "loop"), ("loop", "loop")]),
}


def planted(catalog, kind, chance):
    """The catalog with a faulty block on one of its arcs."""
    (procedure,) = catalog.procedures.values()
    chart, (first, last, inner) = procedure.chart, PLANTS[kind]
    arc = chance.choice([arc for arc in chart.arcs if not isinstance(chart[arc.source], End)])
    modes = {"in": first, "out": last, "loop": X}
    scope = chart[arc.source].scope
    used = sorted({name for pair in inner for name in pair})
    steps = [Gateway(id=name, label=name, scope=scope, mode=modes[name]) for name in used]
    arcs = [replace(arc, target="in") if each is arc else each for each in chart.arcs]
    arcs += [Arc(*pair) for pair in (*inner, ("out", arc.target))]
    return catalog_of(replace(procedure, chart=Chart((*chart.steps, *steps), tuple(arcs))))


def gated(catalog, budget, update=False):
    soundness = Analysis(catalog, budget=budget).check(digests=True)
    found = Found(soundness, None, (), (), ["random"], "")
    return Gate(Project(), baseline="known.json", update=update).report(found)


def is_reached(catalog):
    """Whether a run comes to the planted block, by brute force. None if it cannot tell."""
    try:
        world = World(catalog.procedures.values(), limit=1500 if SEEDS else 100)
    except TooBigError:
        return None
    if any(
        step.scope or getattr(step, "outcome", "success") != "success" for step in steps(catalog)
    ):
        return None  # something may cancel the token that is stuck
    return ("p", "in") in world.occurring(world.edges)


def steps(catalog):
    return [step for each in catalog.procedures.values() for step in each.chart.steps]


@pytest.mark.parametrize("budget", [20_000, 5])
def test_a_planted_fault_fails_and_another_order_passes(budget):
    seen = Counter()
    write("random", "")
    for seed in range(SEEDS or 90):
        catalog, chance = for_flat_rules(tangled_chart(seed)), random.Random(seed)
        known = gated(catalog, budget, update=True)
        if all(each.verdict == "sound" for each in known.soundness.results):
            continue
        again = gated(shuffled(catalog, seed), budget)
        assert all(each.known for each in again.findings if each.severity != "note"), seed
        assert not again.mended, seed
        is_partial = any(each.partial for each in known.findings)
        worse = planted(catalog, kind := chance.choice(sorted(PLANTS)), chance)
        if is_partial or is_reached(worse):
            assert not gated(worse, budget).passed, seed
            seen["partial" if is_partial else kind] += 1
    assert seen["partial"] >= 3 and len(seen) == 4, seen


def save(paths, extra=""):
    bpmn(Path(), process(paths, extra))


STUCK = "start xor9 xor1 a and1 end; xor1 b and1; xor9 c"


def test_a_known_deadlock_hides_no_later_one_and_lets_other_edits_pass():
    save(f"{STUCK} end2")
    accept(".")
    save(f"{STUCK} d xor2 e xor3 end2; xor2 f xor3")
    assert new(".", *KNOWN) == (0, [])
    save(f"{STUCK} d xor2 e and3; xor2 f and3")
    assert new(".", *KNOWN) == (1, [("model.bpmn", "deadlock")])


def test_a_known_undecided_holds_for_new_labels_but_not_for_new_control_flow():
    wide, budget = f"{branches(8, 'or')}; or1 end9", ("--budget", "10")
    save(wide)
    accept(".", *budget)
    write("moved/b.bpmn", Path("model.bpmn").read_text().replace('name="a', 'name="other'))
    os.remove("model.bpmn")
    assert new(".", *KNOWN, *budget) == (0, [])
    os.remove("moved/b.bpmn")
    save(wide.replace("a7 b7", "a7 c b7"))
    ran = ppl("check", ".", *KNOWN, *budget)
    assert ran.status == 1 and "may hide other faults" in ran.out and "mended" not in ran.out


def test_a_baseline_with_several_steps_in_an_entry_and_no_digests_is_read():
    save("start and xor1 a and1; xor1 b and1; and xor2 c and2; xor2 d and2")
    entry = {"file": "model.bpmn", "code": "deadlock", "owner": "p", "elements": ["and1", "and2"]}
    write("known.json", json.dumps({"version": 1, "findings": [entry]}))
    assert new(".", *KNOWN) == (0, [])


@pytest.mark.parametrize(
    ("paths", "status"),
    [
        ("start xor check log xor2 pay end; xor note xor2", 0),  # tasks that the rule is not about
        ("start xor check xor2 pay end; xor xor2; xor xor3 xor2; xor3 end2", 1),  # a second way
        ("start xor check xor2 pay pay2 end; xor xor2", 1),  # a second task
    ],
)
def test_a_known_breach_of_a_rule_hides_no_other(paths, status):
    def save_payments(paths):
        save(paths)
        write("model.bpmn", Path("model.bpmn").read_text().replace('name="pay2"', 'name="pay"'))

    rules = ("--rules", "policy.rules")
    write("policy.rules", 'Checked: every "pay" must be preceded by a "check"\n')
    save_payments("start xor check xor2 pay end; xor xor2")
    assert len(accept("model.bpmn", *rules)) == 1
    save_payments(paths)
    assert new("model.bpmn", *rules, *KNOWN)[0] == status


def test_a_known_gap_or_the_twenty_known_overlaps_of_a_table_hide_no_other():
    def rows(*tests, output="1"):
        logic = tables.table(["x"], [[each, output] for each in tests])
        write("a.dmn", tables.definitions(tables.decision(logic)))
        return new(".", *KNOWN)[0] if os.path.exists("known.json") else accept(".")

    rows("< 1", "(1..5]", "> 5")
    assert rows("< 1", "(1..5]", "> 5", output="2") == 0
    assert rows("< 1", "(1..5)", "> 5") == 1
    os.remove("known.json")
    twice = [str(n // 2) for n in range(50)]
    rows(*twice, "< 0", "> 24")
    assert rows("> 24", "< 0", *reversed(twice)) == 0
    assert rows(*twice, "< 0", "> 24", "30") == 1
