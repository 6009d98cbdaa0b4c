"""The tests that a game lets go either way, though their values may be settled."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.data.sites import (
    Reach,
    Site,
    Tests,
    constants,
    own_tests,
    results,
    waiting_tests,
)
from ppl_rdf.behaviour.data.variables import tested_variables, touches
from ppl_rdf.behaviour.data.writes import Writes, alternatives
from ppl_rdf.behaviour.game.step_kinds import next_in_scope
from ppl_rdf.model.steps import Handler, Repetition, Scope, Start, Step, Task


def free_waits(writes: Writes, tests: Tests, known: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each step, with the reason, at which a loop or an event takes no notice of what is known.

    A variable that anything may write can be changed by the wait or the round itself. So it is
    known only to the test before the first round of a loop.
    """
    reach = Reach(writes)
    for step in filter(waiting_tests, writes.chart.steps):
        repeat = step.repeat if isinstance(step, Task | Scope) else None
        for name in sorted(tested_variables(waiting_tests(step))):
            others = [site for site, test in tests if name in tested_variables([test])]
            reason = f"a loop or event on `{name}` is taken to go either way, whatever its value"
            if writes.keeps(name) and not (writes.procedure.binds_once and not repeat):
                yield step.id, reason
                if isinstance(step, Handler | Start):  # a run may also do without its firing
                    yield from ((site.step, reason) for site in others)
            elif writes.keeps(name):
                yield from [(step.id, reason)] if others or name in known else ()
            elif repeat and repeat.repetition is Repetition.WHILE:
                firsts = [*others, *(reach.start if name in known else ())]
                if Site(step.id, False) in reach.unchanged(name, firsts):
                    yield step.id, reason


def free_presets(
    writes: Writes, tests: Tests, presets: Iterable[tuple[Site, str]]
) -> Iterator[tuple[str, str]]:
    """Each step, with the reason, that can test a value which is settled at one of some sites."""
    reach, chart = Reach(writes), writes.chart
    loops = (s for s in chart.steps if isinstance(s, Task | Scope))
    every = [*tests, *((Site(s.id, False), test) for s in loops for test in waiting_tests(s))]
    given = {results(row) for task in chart.tasks for row in alternatives(task)}
    tested = [(site, tested_variables([test])) for site, test in every if test not in given]
    names = sorted(frozenset[str]().union(*(own for _, own in tested)))
    for first, root in presets:
        step = chart[first.step]
        giver = step if first.leaving else chart.by_id.get(step.scope, writes.procedure.name)
        reason = f"the value that {str(giver)!r} gives `{root}` is taken to be any"
        for name in (name for name in names if touches([root], name)):
            sites = set(reach.unchanged(name, [first]))
            yield from (
                (site.step, reason) for site, own in tested if site in sites and name in own
            )


def constant_loop(writes: Writes, step: Step) -> str | None:
    """A variable that a split in a loop only ever sees as one constant, and so may never leave."""
    chart, reach, test = writes.chart, Reach(writes), Site(step.id, True)
    tests = filter(None, (arc.condition for arc in chart.exits(step)))
    onward = partial(next_in_scope, chart)
    if step.id not in reachable(onward(step.id), onward):
        return None
    for name in sorted(tested_variables(tests)):
        sites = [Site(each.id, True) for each in chart.steps if writes.changes(each, name)]
        seen = [s for s in (*sites, *reach.start) if test in reach.unchanged(name, [s])]
        if len(seen) == 1 and touches(constants(chart[seen[0].step]), name):
            return name
    return None


def unsure_sites(writes: Writes, unsure: Collection[str]) -> dict[Site, frozenset[str]]:
    """For each site, those of some variables that can still have their first value there."""
    reach = Reach(writes)
    found: dict[Site, frozenset[str]] = {}
    for name in unsure:
        for site in reach.unchanged(name, reach.start):
            found[site] = found.get(site, frozenset()) | {name}
    return found


def free_arguments(
    writes: Writes, tests: Tests, unsure: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Each step, with the reason, that tests a value which the call settles and does not tell."""
    reason = "the value that the call gives `{}` is taken to be any".format
    for name in sorted(tested_variables(filter(None, [writes.procedure.precondition]))):
        yield from ((step.id, reason(name)) for step in writes.chart.entries() if name in unsure)
    sites = unsure_sites(writes, unsure)
    own = {site for site, _ in own_tests(writes.procedure)} if sites else ()
    for site, test in (each for each in tests if each[0] in own or each[0].leaving):
        for name in sorted(tested_variables([test]).intersection(sites.get(site, ()))):
            yield site.step, reason(name)
