"""The data of each procedure as it is called, and the games that rest on it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial, reduce
from typing import TYPE_CHECKING

from ppl_rdf.behaviour.data.assignments import Assignments, settled
from ppl_rdf.behaviour.data.first_tests import FirstTests
from ppl_rdf.behaviour.data.free_tests import (
    free_arguments,
    free_presets,
    free_waits,
    unsure_sites,
)
from ppl_rdf.behaviour.data.procedure import Cell, Premises, ProcedureData
from ppl_rdf.behaviour.data.returns import Returns
from ppl_rdf.behaviour.data.sites import Site, presets, waiting_tests
from ppl_rdf.behaviour.data.variables import tested_variables
from ppl_rdf.behaviour.data.writes import Writes, fewest_writes
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import Endings, Environment, Narrowed
from ppl_rdf.model.sources import MessageFlow
from ppl_rdf.model.steps import ProcedureRef, Step, Task

if TYPE_CHECKING:
    from ppl_rdf.behaviour.call_summaries import CallSummaries
    from ppl_rdf.behaviour.contexts import Call, Case, Context, Unsettled


class ContextData:
    """The part of `CallSummaries` that knows of variables."""

    def __init__(self, calls: CallSummaries) -> None:
        self._calls, self._catalog = calls, calls.catalog
        self._first_tests = cache(partial(FirstTests, calls.catalog, calls.fixed, calls.known))
        self._data: dict[Context, ProcedureData | None] = {}
        self._cases: dict[Context, Mapping[str, Sequence[Case]]] = {}

    def of(self, context: Context) -> ProcedureData | None:
        """A procedure's data, or None if neither it nor a callee tests anything."""
        if context not in self._data:
            procedure = self._catalog.procedures[context.ref]
            tests = bool(self._first_tests(context.outcomes).tests(procedure) or context.unsure)
            if not tests and any(map(waiting_tests, procedure.chart.steps)):
                tests = bool(self._calls.fixed) or any(settled(procedure))
            self._data[context] = self._make(context) if tests else None
        return self._data[context]

    def turns_on_values(self, ref: ProcedureRef) -> bool:
        """Whether a caller's runs can depend on more of a procedure than how it can end."""
        first = self._first_tests(frozenset())
        return first.turns_on_values(ref) or first.tells(ref)

    def is_tracked(self, pools: Iterable[Context]) -> bool:
        """Whether the states of a game must hold what is known of some variable."""
        return any(data and data.needs_tracking for data in map(self.of, pools))

    def restricts(self, context: Context, unsettled: Unsettled) -> bool:
        """Whether what is known may rule out a run of a procedure's own steps.

        It cannot if values are only passed on, and each call ends alike for all of them.
        """
        if not ((data := self.of(context)) and data.needs_tracking):
            return False
        calls = self._endings(context, unsettled).values()
        return not data.only_passes or any(len({end for _, end in cases}) > 1 for cases in calls)

    def cases(self, context: Context) -> Mapping[str, Sequence[Case]]:
        """For each call that turns on the values that it passes, one for each class of them."""
        if context not in self._cases:
            self._cases[context] = {
                task: cases
                for task, call in self._calls.of(context).items()
                if (cases := self._cases_of(context, task, call)) != [((), call)]
            }
        return self._cases[context]

    def inform(
        self, environment: Environment, pools: Sequence[Context], unsettled: Unsettled
    ) -> Environment:
        """An environment that also knows what the conditions of some pools allow."""
        found = {pool: data for pool in pools if (data := self.of(pool))}
        if not (found or any(map(self.cases, pools))):
            return environment
        owners = {
            id(data.procedure.chart[step]): data
            for data in found.values()
            for step in (*data.splits, *data.rows)
        }
        endings = {
            id(self._catalog.procedures[pool.ref].chart[task]): reduce(
                Endings.either, (each for _, each in cases)
            )
            for pool in pools
            for task, cases in self._endings(pool, unsettled).items()
        }

        def narrowed(step: Step) -> Narrowed | None:
            return owners[id(step)].narrowed(step) if id(step) in owners else None

        def ending(task: Task) -> Endings:
            return endings.get(id(task)) or environment.endings(task)

        informed = environment._replace(endings=ending) if endings else environment
        return informed._replace(narrowed=narrowed) if found else informed

    def game(
        self,
        pools: Sequence[Context],
        messages: Iterable[MessageFlow],
        environment: Environment,
        unsettled: Unsettled,
    ) -> Game:
        """The game of some pools that `is_tracked`."""
        from ppl_rdf.behaviour.data.tracked_game import TrackedGame

        calls = self._calls
        unfixed = partial(calls.fixing(frozenset()).game, *pools) if calls.fixed else None
        data = [(self.of(p) or self._make(p), self._endings(p, unsettled)) for p in pools]
        return TrackedGame(data, messages, environment, unfixed)

    def _make(self, context: Context) -> ProcedureData:
        procedure = self._catalog.procedures[context.ref]
        assumed, given = (sorted(each, key=repr) for each in (context.assumed, context.given))
        premises = Premises(self._calls.decider(context.assumed), assumed, given, self._calls.fixed)
        first = self._first_tests(context.outcomes)
        returns = Returns(self._calls, self._first_tests, context)
        writes = Writes(procedure, self._calls.fixed)
        known = tested_variables([*given, *filter(None, [procedure.precondition])])
        tests = first.tests(procedure)

        def is_told(call: Step, name: str) -> bool:
            assert isinstance(call, Task)
            return any(first.settles(each.ref, name) for each in self._catalog.callees(call))

        furthest = fewest_writes(procedure, self._calls.fixed)
        made = Assignments(furthest, tests, tested_variables(assumed))
        hidden = [*presets(procedure), *made.unsure(known | context.unsure, is_told)]
        doubts = {
            **returns.doubts,
            **dict(free_presets(furthest, tests, hidden) if hidden else ()),
            **dict(free_waits(writes, tests, known | context.unsure)),
            **dict(free_arguments(writes, tests, context.unsure)),
        }
        passed, outcomes = first.passed(procedure), first.outcomes[context.ref]
        return ProcedureData(procedure, premises, passed, outcomes, returns.results, doubts)

    def _cases_of(self, context: Context, name: str, call: Call) -> Sequence[Case]:
        caller, first = self._catalog.procedures[context.ref], self._first_tests(context.outcomes)
        if not any(first.turns_on_values(each.ref) for each in call.options):
            return [((), call)]
        data, task = self.of(context), caller.chart[name]
        assert isinstance(task, Task)
        sites = unsure_sites(data.writes, context.unsure) if data else {}
        unsure = sites.get(Site(task.id, False), frozenset())
        cells = data.cases(task.id) if data else None
        if data and cells is None:
            unsure |= tested_variables(data.passed[task.id]) & data.tracked

        def made(cell: Cell) -> Call:
            options = (first.entered(caller, task, cell, each, unsure) for each in call.options)
            return self._calls.choice(options, call.needless)

        return [(cell, made(cell)) for cell in cells or [()]]

    def _endings(
        self, context: Context, unsettled: Unsettled
    ) -> Mapping[str, Sequence[tuple[Cell, Endings]]]:
        calls = self._calls

        def endings(task: str, call: Call) -> Endings:
            found = unsettled.get(call) or calls.endings(call)
            if found.ends or not calls.fixed:
                return found
            whatever = calls.of(context)[task]  # to be endless for a fixed value is no fault
            return unsettled.get(whatever) or calls.endings(whatever)

        return {
            task: [(values, endings(task, call)) for values, call in cases]
            for task, cases in self.cases(context).items()
        }
