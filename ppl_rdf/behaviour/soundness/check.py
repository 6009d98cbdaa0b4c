"""The verdict on each procedure, alone or with the pools that it exchanges messages with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from ppl_rdf._util.frozen import replace
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.data.values import Example
from ppl_rdf.behaviour.engines import Engine, Need
from ppl_rdf.behaviour.premises import missing_callees, outdated
from ppl_rdf.behaviour.soundness.kinds import ProblemKind
from ppl_rdf.behaviour.soundness.report import CheckReport, CheckResult, Problem
from ppl_rdf.behaviour.soundness.uncaught import uncaught_codes
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.behaviour.witnesses import Run, mention
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, ProcedureRef, Step, written

if TYPE_CHECKING:
    from ppl_rdf.behaviour.soundness.faults import Fault

_MOST_CAUSES = 4


def check(
    calls: CallSummaries, procedures: Iterable[Procedure], digests: bool = False
) -> CheckReport:
    """The verdict on each of some procedures, with its problems. A baseline needs `digests`."""
    wanted = dict.fromkeys(procedure.ref for procedure in procedures)
    found: dict[ProcedureRef, CheckResult] = {}
    for joint in calls.joint_searches(wanted):
        found.update(_results(calls, joint, digests))
    alone = [Context(ref) for ref in wanted if ref not in found]
    for _, engine in calls.engines(alone, Need.FAULTS):
        found.update(_results(calls, engine, digests))
    return CheckReport(tuple(_advised(calls.catalog, found[ref]) for ref in wanted))


def _advised(catalog: Catalog, result: CheckResult) -> CheckResult:
    procedure = result.procedure
    source = catalog.by_path[procedure.source]
    missing = tuple(f"{each}; it is taken to end" for each in missing_callees(procedure))
    if missing or source.outdated:
        notes = (*result.notes, *outdated(catalog, procedure))
        result = replace(result, notes=notes, premises=(*result.premises, *missing))
    if not source.messages:
        return result
    from ppl_rdf.behaviour.soundness.coordination import untimed_waits

    waits = untimed_waits(source, procedure)
    return replace(result, untimed=tuple(mention(catalog, procedure, step) for step in waits))


def _results(
    calls: CallSummaries, engine: Engine, digests: bool
) -> Iterator[tuple[ProcedureRef, CheckResult]]:
    catalog, pools, verdict = calls.catalog, engine.procedures, engine.verdict
    faults = list(engine.faults())
    shared = _problems(calls, engine, [fault for fault in faults if not fault.excused])
    excused = _problems(calls, engine, [fault for fault in faults if fault.excused])
    endless = tuple(map(_endless, excused))
    notes = tuple(dict.fromkeys([*engine.limits, *engine.approximations]))
    digest = _digest(calls, pools) if digests and verdict is not Verdict.SOUND else ""
    for pool in pools:
        dead = _dead(catalog, pool, engine.dead_steps(pool))
        twice = _problems(calls, engine, list(engine.repeated_ends(pool)))
        others = tuple(other.ref for other in pools if other is not pool)
        place = catalog.file(pool), catalog.iri(pool)
        problems = (*shared, *twice, *_uncaught(calls, pool, dead), *dead)
        result = CheckResult(
            pool, *place, verdict, problems, notes, others, premises=endless, digest=digest
        )
        if calls.data(Context(pool.ref)):
            from ppl_rdf.behaviour.soundness.conditions import with_warnings

            result = with_warnings(calls, engine, result)
        yield pool.ref, result


def _digest(calls: CallSummaries, pools: Sequence[Procedure]) -> str:
    from ppl_rdf._util.digest import digest
    from ppl_rdf.behaviour.digests import flow_digest

    return digest(flow_digest(calls, pool) for pool in pools)


def _endless(problem: Problem) -> str:
    values = next(problem.example.lines(), "with some values")
    return f"{values} fixed, there is {problem.message}"


def _uncaught(calls: CallSummaries, pool: Procedure, dead: Sequence[Problem]) -> Iterator[Problem]:
    made, unreached = calls.of(Context(pool.ref)), {each.steps[0].step.id for each in dead}
    for step, cause in uncaught_codes(pool.chart, lambda task: calls.endings(made[task.id])):
        if step.id not in unreached:
            steps, run = (mention(calls.catalog, pool, step),), Run(calls.catalog, (), True)
            yield Problem(ProblemKind.UNCAUGHT_CODE, steps, run, causes=(cause,))


def _dead(catalog: Catalog, procedure: Procedure, steps: Iterable[Step]) -> tuple[Problem, ...]:
    # That a choice cannot run out of alternatives is just as it should be.
    meant = (step for step in steps if not (isinstance(step, End) and step.out_of_alternatives))
    mentions = (mention(catalog, procedure, step) for step in meant)
    return tuple(
        Problem(ProblemKind.DEAD_STEP, (each,), Run(catalog, (), True)) for each in mentions
    )


def _problems(calls: CallSummaries, engine: Engine, faults: Sequence[Fault]) -> list[Problem]:
    if not faults:
        return []
    valued: Iterable[tuple[Fault, Example]] = ((fault, Example()) for fault in faults)
    if any(calls.data(Context(pool.ref)) for pool in engine.procedures):
        from ppl_rdf.behaviour.soundness.conditions import with_values

        valued = with_values(calls, engine, faults)
    joint = len(engine.procedures) > 1
    return [
        _problem(calls.catalog, each, example, joint)
        for fault, example in valued
        for each in _calls_apart(calls, fault)
    ]


def _calls_apart(calls: CallSummaries, fault: Fault) -> Iterator[Fault]:
    """A fault, with each call that never ends taken out of a deadlock as a fault of its own."""
    others = []
    for procedure, step in fault.steps:
        context = Context(procedure.ref)
        call = fault.kind is ProblemKind.DEADLOCK and calls.of(context).get(step.id)
        cases = (each for _, each in calls.cases(context).get(step.id, ()))
        if call and not all(calls.endings(each).ends for each in (call, *cases)):
            recurs = calls.recurs(context, call)
            kind = ProblemKind.ENDLESS_RECURSION if recurs else ProblemKind.ENDLESS_CALL
            yield fault._replace(kind=kind, steps=[(procedure, step)])
        else:
            others.append((procedure, step))
    if others or not fault.steps:
        yield fault._replace(steps=others)


def _problem(catalog: Catalog, fault: Fault, example: Example, joint: bool) -> Problem:
    named = [mention(catalog, *each) for each in fault.steps]
    named = [each for each in named if written(each.step)] or named
    run = Run(catalog, fault.moves, fault.shortest)
    causes = tuple(_causes(fault)) if fault.kind is ProblemKind.DEADLOCK else ()
    doubts = tuple(map(str, fault.doubts))
    return Problem(fault.kind, tuple(named), run, joint, causes, doubts, example, fault.goes_on)


def _causes(fault: Fault) -> Iterator[str]:
    from ppl_rdf.behaviour.soundness.deadlocks import explanation, starved

    for pool, join in fault.steps:
        waiting = [step for own, step in fault.waiting if own is pool]
        found = (explanation(pool.chart, s) for s in starved(pool, join, waiting, fault.moves))
        yield from islice(dict.fromkeys(found), _MOST_CAUSES)
