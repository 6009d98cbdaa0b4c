"""The game on which a log is replayed, with what its conditions allow."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.data.assignments import definitions
from ppl_rdf.behaviour.data.procedure import Premises, ProcedureData
from ppl_rdf.behaviour.data.sites import Reach, Site, own_tests
from ppl_rdf.behaviour.data.tracked_game import TrackedGame
from ppl_rdf.behaviour.data.variables import tested_variables
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import Environment, Narrowed
from ppl_rdf.behaviour.unfolding import OriginKind, Unfolded
from ppl_rdf.model.simplifications import Bias, Simplification
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Step

if TYPE_CHECKING:
    from ppl_rdf.behaviour.call_summaries import CallSummaries


def replay_game(unfolded: Unfolded, environment: Environment, calls: CallSummaries) -> Game:
    """The game of an unfolded procedure. A case that stops at a gap is no run of it.

    Unfolding neither passes values nor keeps a callee's variables apart from its caller's. So
    tests are taken together only if no names clash, and those that this leaves free are marked.
    """
    procedure = unfolded.procedure
    callees = [o.procedure for o in unfolded.origins.values() if o.part is OriginKind.CALLEE]
    alike = all((c.kind, c.executable) == (procedure.kind, procedure.executable) for c in callees)
    root = calls.catalog.procedures[procedure.ref]
    together = not callees or (alike and _are_apart([root, *callees]))
    doubts = _doubts(unfolded, calls, together)
    if not alike:
        return _MarkedGame(procedure, environment, doubts)
    premises = Premises(environment.decide, fixed=calls.fixed)
    data = ProcedureData(procedure, premises, {}, {}, doubts=doubts)

    def narrowed(step: Step) -> Narrowed | None:
        split = data.splits.get(step.id)
        return Narrowed(split.ways, None) if split else None

    informed = environment._replace(narrowed=narrowed)
    if together and data.needs_tracking:
        return TrackedGame([(data, {})], (), informed)
    return _MarkedGame(procedure, informed, doubts)


class _MarkedGame(Game):
    """A game in which each split goes its own way, though for some steps it may not."""

    def __init__(
        self, procedure: Procedure, environment: Environment, doubts: Mapping[str, str]
    ) -> None:
        super().__init__([procedure], (), environment)
        self._doubts = doubts

    def _simplifications(self, procedure: Procedure, step: Step) -> Iterator[Simplification]:
        yield from super()._simplifications(procedure, step)
        if reason := self._doubts.get(step.id):
            yield Simplification(reason, Bias.ADDS)


def _are_apart(procedures: Sequence[Procedure]) -> bool:
    """Whether no two procedures test one variable, and a call can write any of them."""
    tested = (
        tested_variables(test for _, test in own_tests(each)).union(
            *((made.target, *made.sources) for made in definitions(each))
        )
        for each in procedures
    )
    roots = [root for names in tested for root in {name.partition(".")[0] for name in names}]
    return not procedures[0].binds_once and len(roots) == len(set(roots))


def _doubts(unfolded: Unfolded, calls: CallSummaries, together: bool) -> Mapping[str, str]:
    """Why the source may not let a step of an unfolded chart go every way that it can there."""

    def callees(caller: Context) -> Iterator[Context]:
        for task, call in calls.of(caller).items():
            for _, case in calls.cases(caller).get(task, [((), call)]):
                yield from case.options

    found: dict[tuple[ProcedureRef, str], str] = {}
    for context in reachable([Context(unfolded.procedure.ref)], callees):
        if data := calls.data(context):
            free = {**data.doubts, **dict(_free_tests(data, context, calls, together))}
            found.update(((context.ref, step), reason) for step, reason in free.items())
    return {
        step: found[key]
        for step, origin in unfolded.origins.items()
        if origin.part is OriginKind.STEP
        and origin.step
        and (key := (origin.procedure.ref, origin.step.id)) in found
    }


def _free_tests(
    data: ProcedureData, context: Context, calls: CallSummaries, together: bool
) -> Iterator[tuple[str, str]]:
    """Each step, with the reason, that tests a value which a replay does not follow to it."""
    reach, writes = Reach(data.writes), data.writes
    reason = "the value of `{}` is not followed through calls".format
    tests = list(own_tests(data.procedure))
    tests += ((Site(step, True), test) for step, test in data.assignments.links.items())
    given = tested_variables(context.given)
    for name in sorted(given & tested_variables(filter(None, [data.procedure.precondition]))):
        yield from ((step.id, reason(name)) for step in writes.chart.entries())
    for name in sorted(data.tracked):
        sites = {site for site, test in tests if name in tested_variables([test])}
        firsts = list(reach.start) if name in given else []
        for task in calls.of(context):
            passed = name in tested_variables(data.passed.get(task, ()))
            kept = not writes.changes(writes.chart[task], name)
            returned = name in tested_variables(way.after for way in data.ways_back(task))
            if returned or (kept and (passed or not writes.keeps(name))):
                firsts.append(Site(task, True))
        free = sites.intersection(reach.unchanged(name, firsts)) if together else sites
        yield from ((site.step, reason(name)) for site in sorted(free))
