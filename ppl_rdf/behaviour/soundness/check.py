"""The verdict on each procedure, alone or with the pools that it exchanges messages with."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ppl_rdf.behaviour.call_summaries import CallSummaries, Context
from ppl_rdf.behaviour.soundness.coordination import coordination_faults, untimed_waits
from ppl_rdf.behaviour.soundness.faults import (
    Fault,
    ProblemKind,
    dead_steps,
    faults,
    repeated_ends,
    verdict,
)
from ppl_rdf.behaviour.soundness.report import CheckReport, CheckResult, Problem
from ppl_rdf.behaviour.statespace import StateSpace
from ppl_rdf.behaviour.structured.traversal import StructuralAnalysis
from ppl_rdf.behaviour.verdicts import BUDGET, Verdict
from ppl_rdf.behaviour.witnesses import Mention, Run, mention
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Step, written


def check(
    catalog: Catalog, procedures: Iterable[Procedure] | None = None, budget: int = BUDGET
) -> CheckReport:
    """The verdict on each procedure of the catalog, or on those given.

    `budget` is how many states each search may visit beyond one for each move.
    """
    chosen = catalog.procedures.values() if procedures is None else procedures
    return check_with(CallSummaries(catalog, budget), chosen)


def check_with(calls: CallSummaries, procedures: Iterable[Procedure]) -> CheckReport:
    """The verdict on some procedures, using whatever `calls` already knows of their callees."""
    catalog = calls.catalog
    wanted = dict.fromkeys(procedure.ref for procedure in procedures)
    found: dict[ProcedureRef, CheckResult] = {}
    for game in calls.joint_games(wanted):
        found.update(_results(calls, calls.search(game)))
    for context, space in calls.examine([Context(ref) for ref in wanted if ref not in found]):
        if isinstance(space, StructuralAnalysis):
            procedure = catalog.procedures[context.ref]
            place = catalog.file(procedure), catalog.iri(procedure)
            dead = _dead(catalog, procedure, space.dead)
            found[context.ref] = CheckResult(procedure, *place, Verdict.SOUND, dead, ())
        else:
            found.update(_results(calls, space))
    return CheckReport(tuple(_advised(catalog, found[ref]) for ref in wanted))


def _advised(catalog: Catalog, result: CheckResult) -> CheckResult:
    procedure = result.procedure
    source = catalog.by_path[procedure.source]
    if not source.messages:
        return result
    waits = untimed_waits(source, procedure)
    return replace(result, untimed=tuple(mention(catalog, procedure, step) for step in waits))


def _results(calls: CallSummaries, space: StateSpace) -> Iterator[tuple[ProcedureRef, CheckResult]]:
    catalog, pools = calls.catalog, space.game.procedures
    joint = len(pools) > 1
    found = list(faults(space))
    judged = Verdict.UNSOUND if found else verdict(space)
    found += coordination_faults(space) if joint else ()
    shared = [_problem(calls, fault, joint) for fault in found]
    notes = tuple(dict.fromkeys([*space.limits, *space.game.approximations]))
    for pool in pools:
        dead = _dead(catalog, pool, dead_steps(space, pool))
        twice = [_problem(calls, fault, joint) for fault in repeated_ends(space, pool)]
        others = tuple(other.ref for other in pools if other is not pool)
        place = catalog.file(pool), catalog.iri(pool)
        yield pool.ref, CheckResult(pool, *place, judged, (*shared, *twice, *dead), notes, others)


def _dead(catalog: Catalog, procedure: Procedure, steps: Iterable[Step]) -> tuple[Problem, ...]:
    mentions = (mention(catalog, procedure, step) for step in steps)
    return tuple(
        Problem(ProblemKind.DEAD_STEP, (each,), Run(catalog, (), True)) for each in mentions
    )


def _problem(calls: CallSummaries, fault: Fault, joint: bool) -> Problem:
    kind, steps = fault.kind, fault.steps
    for procedure, step in steps if kind is ProblemKind.DEADLOCK else ():
        call = calls.of(Context(procedure.ref)).get(step.id)
        if call and not calls.endings(call).ends:
            recurs = calls.recurs(Context(procedure.ref), call)
            kind = ProblemKind.ENDLESS_RECURSION if recurs else ProblemKind.ENDLESS_CALL
            steps = [(procedure, step)]
            break
    named: Sequence[Mention] = [mention(calls.catalog, *each) for each in steps]
    named = [each for each in named if written(each.step)] or named
    return Problem(kind, tuple(named), Run(calls.catalog, fault.moves, fault.shortest), joint)
