"""The tests that a game lets go either way, though their values may be settled."""

from collections.abc import Collection, Iterator, Sequence

from ppl_rdf.behaviour.data.sites import Reach, Site, own_tests, presets
from ppl_rdf.behaviour.data.variables import covers, tested_variables
from ppl_rdf.behaviour.data.writes import Writes
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.steps import Handler, Repetition, Scope, Start, Step, Task, Wait

Tests = Sequence[tuple[Site, Condition]]


def waiting_tests(step: Step) -> list[Condition]:
    """The conditions of a step's events, or of its loop."""
    if isinstance(step, Wait | Handler | Start):
        return [trigger.condition for trigger in step.triggers if trigger.condition]
    repeat = step.repeat if isinstance(step, Task | Scope) else None
    is_tested = repeat and repeat.repetition in (Repetition.WHILE, Repetition.DO_WHILE)
    return [repeat.condition] if is_tested and repeat and repeat.condition else []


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


def free_presets(writes: Writes, tests: Tests) -> Iterator[tuple[str, str]]:
    """Each step, with the reason, that can test a constant which the model does not hold."""
    reach, chart = Reach(writes), writes.chart
    loops = (s for s in chart.steps if isinstance(s, Task | Scope))
    every = [*tests, *((Site(s.id, False), test) for s in loops for test in waiting_tests(s))]
    for first, root in presets(chart):
        reason = f"the constant that {str(chart[first.step])!r} gives `{root}` is taken to be any"
        for name in sorted(tested_variables(test for _, test in every)):
            sites = set(reach.unchanged(name, [first])) if covers(root, name) else ()
            for site, test in every:
                if site in sites and name in tested_variables([test]):
                    yield site.step, reason


def unsure_sites(writes: Writes, unsure: Collection[str]) -> dict[Site, frozenset[str]]:
    """For each site, those of some variables that can still have their first value there."""
    reach = Reach(writes)
    found: dict[Site, frozenset[str]] = {}
    for name in unsure:
        for site in reach.unchanged(name, reach.start):
            found[site] = found.get(site, frozenset()) | {name}
    return found


def free_arguments(writes: Writes, unsure: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each step, with the reason, that tests a value which the call settles and does not tell."""
    reason = "the value that the call gives `{}` is taken to be any".format
    for name in sorted(tested_variables(filter(None, [writes.procedure.precondition]))):
        yield from ((step.id, reason(name)) for step in writes.chart.entries() if name in unsure)
    sites = unsure_sites(writes, unsure)
    for site, test in own_tests(writes.procedure) if sites else ():
        for name in sorted(tested_variables([test]).intersection(sites.get(site, ()))):
            yield site.step, reason(name)
