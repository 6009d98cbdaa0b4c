"""What `Runs` says of any step, event or gateway holds by brute force."""

import os
import random
from collections import Counter
from itertools import product

import pytest

from ppl_rdf.behaviour import Analysis, Relation, Selection
from ppl_rdf.behaviour.statespace import StateSpace
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.diagnostics import UnknownNameError
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Gateway, Mode, Task
from tests.behaviour.generators import catalog_of, nested_chart, random_chart, random_collaboration
from tests.behaviour.oracle import TooBigError, World

SEEDS = int(os.environ.get("PPL_SEEDS", "0")) or 90
RARE = (232, 1288, 1345)  # a fork, an inclusive join, and a signal to a task beside its thrower


def comparisons(seed):
    catalog = (nested_chart, random_chart, random_collaboration)[seed % 3](seed)
    procedures = list(catalog.procedures.values())
    try:
        world = World(procedures, catalog.sources[0].messages, limit=150)
    except TooBigError:
        return
    runs, chance = Analysis(catalog).of(*procedures), random.Random(seed)
    # The oracle has no occurrence of a deferred choice.
    steps = {
        (p.id, step.id): Selection(p.ref, (step.id,))
        for p in procedures
        for step in p.chart.steps
        if getattr(step, "mode", None) is not Mode.DEFERRED
    }
    some = chance.sample(sorted(steps), min(len(steps), 5))
    live, beside = world.occurring(world.edges), world.concurrent()
    for step in some:
        found = runs.occurs(steps[step])
        yield "occurs", step, found.value, world.occurs(step)
        shown = found.witness and [(m.procedure.id, m.step.id) for m in found.witness.moves]
        yield "witness", step, step in (shown or ()), step in live
    for one, other in product(some, some):
        forward, back = other in world.later(one), one in world.later(other)
        expected = {
            Relation.MAY_PRECEDE: forward,
            Relation.ALWAYS_PRECEDES: forward and not back,
            Relation.EXCLUDES: {one, other} <= live and not (forward or back),
            Relation.REQUIRES: world.requires(one, other),
            Relation.CONCURRENT: (one, other) in beside,
        }
        for relation, holds in expected.items() if one != other else ():
            found = runs.holds(steps[one], relation, steps[other])
            yield relation, (one, other), found.value, holds
    if len(procedures) == 1:
        yield from neighbours(runs, world, [step for _, step in some], chance)


def neighbours(runs, world, steps, chance):
    """Among some of the tasks only, as for one role."""
    chart = runs.procedures[0].chart
    among = {task.id for task in chart.tasks if chance.random() < 0.6}
    stops = {("p", task) for task in among}

    def met(states):
        return {step for _, step in world.occurring(states)} & among

    def named(found):
        return {link.after for link in found.links if link.after} | set(found.unlinked)

    firsts = met(world.reach([world.start], stops))
    yield "first", among, named(runs.first(among=among).value), firsts
    last = runs.last(among=among).value
    lasts = {t for t in among if world.succeeds(world.following(("p", t), world.edges, stops))}
    yield "last", among, {link.before for link in last.links} | set(last.unlinked), lasts
    for step in (step for step in steps if step not in chart.children):
        real = met(world.following(("p", step), world.edges, stops))
        yield "next", (step, among), named(runs.next(step, among).value) - real, set()


def test_findings_are_those_of_brute_force():
    seen = Counter()
    for seed in (*range(SEEDS), *RARE):
        for name, subject, found, expected in comparisons(seed):
            assert found == expected, (seed, name, subject)
            seen[name, expected is True] += 1
    assert all(seen[relation, True] and seen[relation, False] for relation in Relation)


def fork(width, split=Mode.PARALLEL):
    """A task, then so many side by side or to choose from, then a parallel join and a task."""
    branches = [f"b{number}" for number in range(width)]
    tasks = [Task(id=name, event_type=Name(name)) for name in ("open", *branches, "close")]
    gateways = [Gateway(id="split", mode=split), Gateway(id="join", mode=Mode.PARALLEL)]
    arcs = [Arc("open", "split"), Arc("join", "close")]
    arcs += [arc for name in branches for arc in (Arc("split", name), Arc(name, "join"))]
    chart = Chart((*tasks, *gateways), tuple(arcs))
    return Procedure(source="fork", id="p", name="p", chart=chart)


def test_a_wide_fork_needs_no_search(monkeypatch):
    monkeypatch.setattr(StateSpace, "_explore", lambda _: pytest.fail("it searched"))
    procedure = fork(200)
    runs = Analysis(catalog_of(procedure)).of(procedure)
    assert len(runs.next("open").value.links) == len(runs.previous("close").value.links) == 200
    assert [link.after for link in runs.next("b7").value.links] == ["close"]
    assert [link.before for link in runs.last().value.links] == ["close"]
    assert len(runs.between("open", "close").value) == 202


def test_a_branch_into_a_parallel_join_gets_stuck():
    procedure = fork(2, Mode.EXCLUSIVE)
    runs = Analysis(catalog_of(procedure)).of(procedure)
    found = runs.next("b0").value
    assert (found.links, found.stuck) == ([], ("join",))
    branch = Selection(procedure.ref, ("split",), [frozenset({Arc("split", "b1")})])
    assert [link.after for link in runs.next(branch).value.links] == ["b1"]
    assert runs.holds(branch, Relation.EXCLUDES, "b0").value is True
    with pytest.raises(UnknownNameError):
        runs.next("nothing")
