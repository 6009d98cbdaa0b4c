"""Tracked variables in charts of every construct, against the game that tracks none.

With its variables fixed, a chart has the runs that it has under some assumption of their values.
"""

import os
from dataclasses import replace
from itertools import permutations, product
from random import Random

import pytest

from ppl_rdf.behaviour import Analysis, Occurs, Relation
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Atom, Not
from ppl_rdf.model.steps import Mode
from ppl_rdf.model.terms import Constant, Variable
from tests.behaviour.generators import nested_chart, random_chart

SEEDS = [*range(1000, 1000 + int(os.environ.get("PPL_SEEDS", "30"))), 156, 170, 228, 379]
FLAGS = [Atom("=", (Variable(name), Constant(True))) for name in "ab"]
RELATIONS = (Relation.MAY_PRECEDE, Relation.CONCURRENT)


def flagged_chart(seed):
    """A random chart with a test of a flag on each arc out of its choices, which are several."""
    random, tests = Random(seed), [*FLAGS, *map(Not, FLAGS)]
    choosing = set()
    while len(choosing) < 2:
        (source,) = random.choice([random_chart, nested_chart])(random.getrandbits(30)).sources
        (procedure,) = source.procedures
        chart = procedure.chart
        splits = (step for step in chart.steps if len(chart.exits(step)) > 1)
        choosing = {s.id for s in splits if chart.split(s) in (Mode.EXCLUSIVE, Mode.INCLUSIVE)}
    arcs = tuple(
        replace(arc, condition=random.choice(tests))
        if arc.source in choosing and not arc.otherwise
        else arc
        for arc in chart.arcs
    )
    procedure = replace(procedure, kind="process", chart=replace(chart, arcs=arcs))
    return Catalog((replace(source, procedures=(procedure,)),)), procedure


def facts(analysis, procedure, assumed=()):
    """What some run has, or None if that is not known exactly."""
    found = analysis.of(procedure, assume=assumed).relations
    tasks = [task.id for task in procedure.chart.tasks]
    occurring = {task for task in tasks if found.occurs(task) is not Occurs.NEVER}
    pairs = product(permutations(occurring, 2), RELATIONS)
    related = {(a, relation, b) for (a, b), relation in pairs if found.holds(a, relation, b)}
    skipped = {("without", task) for task in tasks if found.run_without(task)}
    return occurring | related | skipped if found.exact else None


@pytest.mark.parametrize("seed", SEEDS)
def test_fixed_variables_give_the_runs_of_all_their_values(seed):
    catalog, procedure = flagged_chart(seed)
    free = Analysis(catalog, budget=3000)
    apart = [facts(free, procedure, values) for values in product(*((f, Not(f)) for f in FLAGS))]
    fixed = facts(Analysis(catalog, budget=3000, fixed="ab"), procedure)
    if None not in (fixed, *apart):
        assert fixed == set().union(*apart)
        assert fixed <= (facts(free, procedure) or fixed)
