"""What conditions add to a procedure's result: values for its faults, and warnings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.data.values import Example
from ppl_rdf.behaviour.data.warnings import WarningKind, oddities
from ppl_rdf.behaviour.engines import Engine, Need
from ppl_rdf.behaviour.game.moves import Gap
from ppl_rdf.behaviour.soundness.faults import Fault
from ppl_rdf.behaviour.soundness.kinds import ProblemKind
from ppl_rdf.behaviour.soundness.report import CheckResult, ConditionWarning, Problem
from ppl_rdf.behaviour.witnesses import mention
from ppl_rdf.model.steps import Step


def with_values(
    calls: CallSummaries, engine: Engine, faults: Sequence[Fault]
) -> Iterator[tuple[Fault, Example]]:
    """Each fault by a run with as few undeclared writes as can be found, and its values."""
    from ppl_rdf.behaviour.data.witnesses import plainest

    pools = [Context(pool.ref) for pool in engine.procedures]
    searched: dict[frozenset[str], dict[object, Fault]] = {}

    def search(fault: Fault, others: CallSummaries) -> Fault | None:
        if others.fixed not in searched:
            found = others.search(others.game(*pools), Need.FAULTS).faults()
            searched[others.fixed] = {each.identity: each for each in found if not each.excused}
        same = searched[others.fixed].get(fault._replace(excused=False).identity)
        return same._replace(shortest=False) if same and same.doubts == fault.doubts else None

    for fault in faults:
        found, example = plainest(calls, pools, fault, attrgetter("moves"), partial(search, fault))
        # A guard holds all that its game knows, which a report has no need to keep.
        moves = tuple(replace(move, guard=None) if move.guard else move for move in found.moves)
        yield found._replace(moves=moves), example


def with_warnings(calls: CallSummaries, engine: Engine, result: CheckResult) -> CheckResult:
    """A result with what is odd about its conditions. A dead step says which flow is dead."""
    procedure = result.procedure
    data = calls.data(Context(procedure.ref))
    if data is None:
        return result
    dead = {p.steps[0].step.id: p for p in result.problems if p.kind is ProblemKind.DEAD_STEP}
    explained: dict[Problem, Problem] = {}

    def strands(step: Step) -> bool:
        narrowed = data.narrowed(step)
        if narrowed and narrowed.gap:
            return engine.gaps(step) == {Gap.DOUBTFUL}
        return True

    def warnings() -> Iterator[ConditionWarning]:
        for odd in oddities(data, calls.catalog.by_path[procedure.source], strands):
            if odd.step.id in dead:
                continue
            if odd.kind is WarningKind.DEAD_BRANCH and odd.arc and odd.arc.target in dead:
                problem = dead[odd.arc.target]
                explained[problem] = replace(problem, causes=(odd.message,), example=odd.example)
            else:
                step = mention(calls.catalog, procedure, odd.step)
                yield ConditionWarning(odd.kind, step, odd.message, odd.example)

    found = tuple(warnings())
    problems = tuple(explained.get(problem, problem) for problem in result.problems)
    return replace(result, problems=problems, warnings=found)
