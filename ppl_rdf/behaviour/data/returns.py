"""What a caller can find true of the values that a call gives back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.data.calls import Passing
from ppl_rdf.behaviour.data.first_tests import FirstTests, Outcome
from ppl_rdf.behaviour.data.procedure import MAX_CASES, CallResults, Cell, Return, cells_of
from ppl_rdf.behaviour.data.sites import Reach, Site, last_steps
from ppl_rdf.behaviour.data.variables import renamed, steady_variables, tested_variables
from ppl_rdf.behaviour.data.writes import Writes
from ppl_rdf.behaviour.engines import Need
from ppl_rdf.behaviour.satisfiability import Solver, leaves
from ppl_rdf.model.conditions import TRUE, And, Condition, Not, Or
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Task

if TYPE_CHECKING:
    from ppl_rdf._util.team import Team
    from ppl_rdf.behaviour.call_summaries import CallSummaries
    from ppl_rdf.behaviour.contexts import Context


class Returns:
    """The calls of one procedure whose callees can settle a test that follows them.

    Each callee is searched for each class of what it is given, with those tests at its ends.
    """

    def __init__(
        self,
        calls: CallSummaries,
        first_tests: Callable[[frozenset[Outcome]], FirstTests],
        context: Context,
    ) -> None:
        self._calls, self._first_tests, self._context = calls, first_tests, context
        self._procedures = calls.catalog.procedures
        self._caller = self._procedures[context.ref]
        self._first = first_tests(context.outcomes)
        self.results: dict[str, CallResults] = {}
        self.doubts: dict[str, str] = {}
        """For each step whose test is left free though a callee may settle it, the reason."""
        for name, call in calls.of(context).items():
            task = self._caller.chart[name]
            assert isinstance(task, Task)
            if not call.needless and any(self._first.tells(each.ref) for each in call.options):
                self._follow(task, call.options)

    def _follow(self, task: Task, options: Sequence[Context]) -> None:
        asked = list(self._asked(task, [self._procedures[each.ref] for each in options]))
        tests = tuple(dict.fromkeys(test for _, test in asked))
        if tests and not (task.repeat or self._recurs(options)):
            declared = tuple(dict.fromkeys(self._declared(task, options, tests)))
            if (
                found := self._results(task, options, (*dict.fromkeys(tests + declared),))
            ) is not None:
                self.results[task.id] = found._replace(declared=declared)
                return
        for site, _ in asked:
            self.doubts[site.step] = f"what {str(task)!r} gives back is taken to be any value"

    def _asked(self, task: Task, callees: Sequence[Procedure]) -> Iterator[tuple[Site, Condition]]:
        """The comparisons that can see a value of which a callee has found something true."""
        writes = Writes(self._caller, self._calls.fixed)
        passings = {callee.ref: Passing(self._caller, task, callee) for callee in callees}
        reached: dict[str, set[Site]] = {}

        def sites(name: str) -> set[Site]:
            sources = ((ref, passing.returned(name)) for ref, passing in passings.items())
            is_told = any(source and self._first.settles(ref, source) for ref, source in sources)
            if not is_told or not (self._caller.binds_once or writes.changes(task, name)):
                return set()
            return set(Reach(writes).unchanged(name, [Site(task.id, True)]))

        for site, test in self._first.tests(self._caller):
            for leaf in leaves(test):
                names = steady_variables(leaf)
                reached.update({name: sites(name) for name in names if name not in reached})
                if any(site in reached[name] for name in names):
                    yield site, leaf

    def _declared(self, task: Task, options: Sequence[Context], tests: Cell) -> Iterator[Condition]:
        """That a tested variable has each value that a callee's decision or form lists for it."""
        for option in options:
            data = self._calls.data(option._replace(outcomes=frozenset()))
            passing = Passing(self._caller, task, self._procedures[option.ref])
            for name in sorted(tested_variables(tests)):
                source = passing.returned(name) or ""
                listed = data.values.get(source, ()) if data else ()
                yield from (renamed(leaf, {source: name}.__getitem__) for leaf in listed)

    def _results(self, task: Task, options: Sequence[Context], tests: Cell) -> CallResults | None:
        """How a call can come back, or None if that cannot be worked out."""
        if len(tests) > MAX_CASES:
            return None
        inner: dict[ProcedureRef, Mapping[Condition, Condition]] = {}
        outcomes: set[Outcome] = set()
        for callee in (self._procedures[each.ref] for each in options):
            passing, lasts = Passing(self._caller, task, callee), last_steps(callee.chart)
            names = {n: passing.returned(n) or "" for test in tests for n in steady_variables(test)}
            if not all(names.values()) or any(s.id in Writes(callee).concurrent for s in lasts):
                return None
            inner[callee.ref] = own = {test: renamed(test, names.__getitem__) for test in tests}
            outcomes.update((callee.ref, step.id, test) for step in lasts for test in own.values())
        ends = frozenset(outcomes)
        first = self._first_tests(ends)
        given = tuple(first.passed(self._caller).get(task.id, ()))
        cells, every = cells_of(given, Solver(given)), cells_of(tests, Solver(tests))
        if cells is None or every is None or len(cells) > MAX_CASES:
            return None
        by_result: defaultdict[Condition, list[Condition]] = defaultdict(list)
        for cell in cells:
            seen: set[Cell] = set()
            for option in options:
                callee_context = first.entered(self._caller, task, cell, option, frozenset())
                found = self._outcomes(callee_context._replace(outcomes=ends))
                if found is None:
                    return None
                pairs = inner[option.ref].items()
                seen.update(
                    tuple(t if own in held else Not(t) for t, own in pairs) for held in found
                )
            if not seen.issubset(every):  # such as a null, of which the caller's tests know nothing
                return None
            some = Or(tuple(And(each) for each in every if each in seen))
            by_result[some if 0 < len(seen) < len(every) else TRUE].append(And(cell))
        ways = [Return(Or(tuple(before)), after) for after, before in by_result.items()]
        common, *others = inner.values()
        return CallResults(
            () if list(by_result) == [TRUE] else ways,
            common if all(each == common for each in others) else {},
        )

    def _outcomes(self, callee: Context) -> set[frozenset[Condition]] | None:
        """For each way in which a callee can succeed, the tests at its ends that then hold."""
        calls = self._calls
        if not calls.applies(callee):
            return set()
        engine = calls.search(calls.game(callee), Need.OCCURRENCE)
        if engine.doubts or not engine.space.complete:
            return None
        lasts = {step.id for step in last_steps(self._procedures[callee.ref].chart)}
        moves = (move for moves in engine.space.moves for move in moves)
        return {m.guard.outcomes for m in moves if m.guard and m.step.id in lasts and m.completes}

    def _recurs(self, options: Sequence[Context]) -> bool:
        return self._caller.ref in reachable([each.ref for each in options], self._first.callees)


def asking_for_results(
    calls: CallSummaries, starts: Sequence[Context], team: Team
) -> Sequence[Context]:
    """Some starts, with an outcome on both sides of each call for each result that is tested.

    A search that goes into the call can then match its way through with what the caller finds.
    """
    while starts:
        asked = set(starts[0].outcomes)
        own = (start for start in starts if team.owns(start.ref))
        for context in reachable(own, partial(_callees, calls)):
            data = calls.data(context)
            for task, results in data.returns.items() if data else ():
                asked.update((context.ref, task, test) for test in results.tests)
                for callee in calls.of(context)[task].options:
                    lasts = last_steps(calls.catalog.procedures[callee.ref].chart)
                    asked.update(
                        (callee.ref, s.id, t) for s in lasts for t in results.tests.values()
                    )
        asked.update(*team.gather(asked))
        if asked == starts[0].outcomes:
            break
        starts = [start._replace(outcomes=frozenset(asked)) for start in starts]
    return starts


def _callees(calls: CallSummaries, caller: Context) -> Iterable[Context]:
    return (option for call in calls.of(caller).values() for option in call.options)
