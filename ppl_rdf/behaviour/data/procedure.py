"""All that one procedure tests, under what is assumed and given, and what its game is told."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ppl_rdf.behaviour.data.assignments import Assignments
from ppl_rdf.behaviour.data.branches import Split, bearing_on, testing_steps
from ppl_rdf.behaviour.data.sites import Reach, Site, awaited_test, own_tests, results
from ppl_rdf.behaviour.data.variables import connected, steady_variables, tested_variables
from ppl_rdf.behaviour.data.writes import Writes, alternatives, decided, fewest_writes
from ppl_rdf.behaviour.game.moves import Decide, Gap, Narrowed
from ppl_rdf.behaviour.game.splits import ways_out
from ppl_rdf.behaviour.satisfiability import Solution, Solver, leaves
from ppl_rdf.behaviour.satisfiability.equalities import consistent, is_equation
from ppl_rdf.model.bindings import Alternative
from ppl_rdf.model.conditions import TRUE, And, Answer, Condition, Not, Or
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Step
from ppl_rdf.model.terms import Constant

MAX_LEAVES = 200
"""The most comparisons that are followed from test to test in one procedure, or in one table."""

MAX_CELLS = 512
"""The most classes of values into which comparisons can divide the variables that they link."""

MAX_CASES = 32
"""The most classes of values for which one call is worked out."""

Cell = tuple[Condition, ...]
"""Some conditions, each as it stands or negated."""


class Return(NamedTuple):
    """What is true as a call comes back, if something was as it was made."""

    before: Condition
    after: Condition


class CallResults(NamedTuple):
    """What a callee can settle of the tests that follow its call."""

    ways: Sequence[Return] = ()  # none if it can come back in every way
    tests: Mapping[Condition, Condition] = {}  # each with the same in the terms of every callee
    declared: Sequence[Condition] = ()  # that a variable has a value which the callee lists


class Premises(NamedTuple):
    """What a procedure's runs take as given."""

    decide: Decide
    assumed: Sequence[Condition] = ()  # at every test
    given: Sequence[Condition] = ()  # as it begins
    fixed: Collection[str] = ()


class ProcedureData:
    """The splits of a procedure, and the variables that its states must track.

    `passed` has, for each call, what its callees test of the values that they get. `outcomes`
    are conditions of which a rule must know whether they hold as a task finishes. `returns`
    has how calls can come back, and `doubts` why a step's tests may not be as free as they seem.
    """

    def __init__(
        self,
        procedure: Procedure,
        premises: Premises,
        passed: Mapping[str, Sequence[Condition]],
        outcomes: Mapping[str, Sequence[Condition]],
        returns: Mapping[str, CallResults] = {},
        doubts: Mapping[str, str] = {},
    ) -> None:
        self.procedure, self.premises = procedure, premises
        self.returns, self.doubts = returns, doubts
        self.passed, self.outcomes = passed, outcomes
        self.writes = Writes(procedure, premises.fixed, self._takes_one)
        self.opening = [*premises.given, *filter(None, [procedure.precondition])]
        """What is true as the procedure begins."""
        testing = testing_steps(procedure.chart)
        self.splits = {
            step.id: Split(procedure, step, lambda: self.solver, premises.assumed, premises.decide)
            for step in procedure.chart.steps
            if step.id in testing and not self._is_answered(step)
        }
        self._cells: dict[Cell, Sequence[Cell] | None] = {}
        self._narrowed: dict[str, Narrowed] = {}
        self._gaps: dict[str, tuple[Gap, Solution] | None] = {}

    @cached_property
    def rows(self) -> Mapping[str, Sequence[Alternative]]:
        """For each decision, the ways that it can go. Those of a large one lose their tests."""
        found = {
            step.id: rows for step in self.procedure.chart.tasks if (rows := alternatives(step))
        }
        return {
            step: self._outline(rows) if _is_large(rows) else rows for step, rows in found.items()
        }

    @cached_property
    def awaited(self) -> Mapping[str, Condition]:
        """What is true as a step is left, because it has set variables or waited for them."""
        found = {
            step.id: test
            for step in self.procedure.chart.steps
            if (test := awaited_test(step))
            and (names := tested_variables([test]))
            and not any(map(self.writes.keeps, names))
        }
        for step, test in self.assignments.links.items():
            found[step] = And((found[step], test)) if step in found else test
        return found

    @cached_property
    def assignments(self) -> Assignments:
        """What the steps make of other variables, where a test can see it."""
        tests = list(own_tests(self.procedure))
        for others, leaving in ((self.passed, False), (self.outcomes, True)):
            tests += ((Site(step, leaving), test) for step in others for test in others[step])
        writes = fewest_writes(self.procedure, self.premises.fixed)  # its own need the solver
        return Assignments(writes, tests, tested_variables(self.premises.assumed))

    @cached_property
    def tests(self) -> Mapping[Site, Sequence[Condition]]:
        """The conditions at each site, with the assumptions that bear on them."""
        found: defaultdict[Site, list[Condition]] = defaultdict(list)
        for site, test in own_tests(self.procedure):
            found[site] += [] if site.step in self.rows else [test]
        for step, split in self.splits.items():
            found[Site(step, True)] = [*found[Site(step, True)], *split.tests]
        for step, rows in self.rows.items():
            found[Site(step, False)] += (row.condition for row in rows)
            found[Site(step, True)] += map(results, rows)
        for step, split in self.splits.items():
            found[Site(step, True)] += self.declared(split)
        for step, test in self.awaited.items():
            found[Site(step, True)].append(test)
        for step, returned in self.returns.items():
            for way in returned.ways:
                found[Site(step, False)].append(way.before)
                found[Site(step, True)].append(way.after)
        for tests, leaving in ((self.passed, False), (self.outcomes, True)):
            for step in tests:
                found[Site(step, leaving)] += tests[step]
        assumed = self.premises.assumed
        return {site: [*tests, *bearing_on(tests, assumed)] for site, tests in found.items()}

    @cached_property
    def solver(self) -> Solver:
        tests = (test for tests in self.tests.values() for test in tests)
        return Solver([*tests, *self.opening, *self.premises.assumed])

    @cached_property
    def groups(self) -> Sequence[Cell]:
        """The comparisons that states follow, in groups that share no variable."""
        found: list[Cell] = []
        room = MAX_LEAVES
        for group in sorted(self._correlated, key=len):
            if len(group) <= room and self.cells(group) is not None:
                found.append(group)
                room -= len(group)
        return found

    @cached_property
    def tracked(self) -> frozenset[str]:
        """The variables of which a state holds what is known."""
        return tested_variables(leaf for group in self.groups for leaf in group)

    @property
    def needs_tracking(self) -> bool:
        """Whether a game in which each split goes its own way would have other runs."""
        is_wide = any(map(_is_wide, self.splits.values()))
        return bool(self._correlated or self.outcomes or self.doubts) or is_wide

    @cached_property
    def only_passes(self) -> bool:
        """Whether its values matter to its callees alone, and all of them are followed there."""
        own = (self.splits, self.rows, self.outcomes, self.doubts, self.returns, self.awaited)
        if any(own) or self.premises.fixed or any(own_tests(self.procedure)):
            return False
        return len(self.groups) == len(self._correlated)

    def narrowed(self, step: Step) -> Narrowed | None:
        """What conditions leave of a step's ways out, if it has any conditions."""
        split = self.splits.get(step.id)
        fails = self.tracked and any(row.fails for row in self.rows.get(step.id, ()))
        if split is None:
            return Narrowed(None, None, Gap.DOUBTFUL) if fails else None
        if step.id not in self._narrowed:
            gap, _ = self.gap(split) or (None, None)
            # A doubtful gap is no run, unless what is known may leave no other.
            if gap is Gap.DOUBTFUL and self.tracked.isdisjoint(tested_variables(split.tests)):
                gap = None
            ways = split.ways
            if ways and not (split.inclusive or self.procedure.orders_flows):
                unranked = ways_out(self.procedure.chart, step, self.premises.decide)
                ways = [way for way in ways if way in unranked]
            smallest = split.smallest if split.inclusive else ways
            gap = gap or (Gap.DOUBTFUL if fails else None)
            self._narrowed[step.id] = Narrowed(ways, smallest, gap)
        return self._narrowed[step.id]

    def gap(self, split: Split) -> tuple[Gap, Solution] | None:
        """Values for which a split has no way out, whatever came before it."""
        if split.step.id not in self._gaps:
            self._gaps[split.step.id] = split.gap(self.declared(split))
        return self._gaps[split.step.id]

    def declared(self, split: Split) -> Sequence[Condition]:
        """Conditions that rule out nothing, and name the declared values of a split."""
        tested = tested_variables(split.tests) if self.values else frozenset()
        named = [test for name in sorted(tested) for test in self.values.get(name, ())]
        return [Or((*named, TRUE))] if named else []

    def offered(self, split: Split) -> Sequence[Condition]:
        """That each variable of a split which a form chooses has one of the form's values."""
        chosen = (each.name for each in self.procedure.parameters if each.choices)
        tested = tested_variables(split.tests)
        return [Or(tuple(self.values[name])) for name in chosen if name in tested]

    @cached_property
    def values(self) -> Mapping[str, Collection[Condition]]:
        """For each variable, that it has each value that a form, decision or callee lists."""
        offered = (
            Alternative(TRUE, ((each.name, Constant(choice)),))
            for each in self.procedure.parameters
            for choice in each.choices
        )
        found: defaultdict[str, dict[Condition, None]] = defaultdict(dict)
        for row in (*offered, *(row for rows in self.rows.values() for row in rows)):
            for leaf in leaves(results(row)):
                found[steady_variables(leaf)[0]][leaf] = None
        for leaf in (leaf for each in self.returns.values() for leaf in each.declared):
            found[steady_variables(leaf)[0]][leaf] = None
        return dict(found)

    def ways_back(self, task: str) -> Sequence[Return]:
        """How a call can come back, if not in every way."""
        return self.returns[task].ways if task in self.returns else ()

    def cases(self, task: str) -> Sequence[Cell] | None:
        """The classes of known values that a call's callees tell apart. None if too many."""
        asked = tuple(t for t in self.passed.get(task, ()) if tested_variables([t]) <= self.tracked)
        found = self.cells(asked) if len(asked) <= MAX_CASES else None
        return found if found and len(found) <= MAX_CASES else None

    def cells(self, tests: Cell) -> Sequence[Cell] | None:
        """Each way in which some conditions can come out together. None if there are too many."""
        if tests not in self._cells:
            self._cells[tests] = cells_of(tests, self.solver)
        return self._cells[tests]

    def untracked(self, step: Step) -> Iterator[str]:
        """What a step tests that is correlated with other tests, and too large to follow."""
        split = self.splits.get(step.id)
        if split and _is_wide(split):
            yield "the conditions of its flows"
        if step.id in self.rows and _is_large(rows := alternatives(step)):
            inputs = tested_variables(row.condition for row in rows)
            others = (test for tests in self.tests.values() for test in tests)
            if self.tracked and not inputs.isdisjoint(tested_variables([*others, *self.opening])):
                yield "the rows of its decision"
        if len(self.groups) < len(self._correlated):
            lost = tested_variables(leaf for group in self._correlated for leaf in group)
            own = (
                t for leaving in (False, True) for t in self.tests.get(Site(step.id, leaving), ())
            )
            yield from (
                f"the tests of `{v}`" for v in sorted(tested_variables(own) & lost - self.tracked)
            )

    @cached_property
    def _correlated(self) -> Sequence[Cell]:
        tested = {site: tested_variables(tests) for site, tests in self.tests.items()}
        shared = Reach(self.writes).shared(tested, tested_variables(self.opening))
        shared.update(*map(tested_variables, self.outcomes.values()))
        for step, rows in self.rows.items():
            if step in self.splits:
                shared.update(decided(rows) & tested_variables(self.splits[step].tests))
        for step in self.awaited.keys() & self.splits.keys():
            shared.update(tested_variables([self.awaited[step]]))
        for returned in self.returns.values():
            shared.update(tested_variables(way.after for way in returned.ways))
        if not shared:
            return ()
        tests = (*(test for tests in self.tests.values() for test in tests), *self.opening)
        steady = filter(steady_variables, dict.fromkeys(leaf for t in tests for leaf in leaves(t)))
        groups = map(tuple, connected(steady, steady_variables))
        return [group for group in groups if not shared.isdisjoint(tested_variables(group))]

    def _outline(self, rows: Sequence[Alternative]) -> Sequence[Alternative]:
        """What a decision can give under the assumptions, with no word on when."""
        if assumed := bearing_on([row.condition for row in rows], self.premises.assumed):
            solver = Solver([*assumed, *(row.condition for row in rows)])
            rows = [row for row in rows if solver.satisfiable([*assumed, row.condition])]
        return list(dict.fromkeys(Alternative(TRUE, row.writes, row.fails) for row in rows))

    def _takes_one(self, step: Step) -> bool:
        ways = self.splits[step.id].ways if step.id in self.splits else None
        return ways is not None and all(len(way) == 1 for way in ways)

    def _is_answered(self, step: Step) -> bool:
        """Whether an assumption about a label says which way a step goes."""
        labels = (arc.label for arc in self.procedure.chart.exits(step) if arc.label)
        decide = self.premises.decide
        return bool(self.premises.assumed) and any(decide(Answer(step.label, a)) for a in labels)


def cells_of(tests: Cell, solver: Solver) -> Sequence[Cell] | None:
    """Each way in which some conditions can come out together. None if there are too many."""
    found: list[tuple[Cell, Cell]] = [((), ())]  # each with those outcomes that imply the rest
    satisfiable = consistent if all(map(is_equation, tests)) else solver.satisfiable
    for test in tests:
        earlier, found = found, []
        for cell, telling in earlier:
            outcomes = [each for each in (test, Not(test)) if satisfiable([*telling, each])]
            found += [((*cell, o), (*telling, o) if outcomes[1:] else telling) for o in outcomes]
        if len(found) > MAX_CELLS:
            return None
    return [cell for cell, _ in found]


def _is_wide(split: Split) -> bool:
    """Whether a split has too many ways to list, and yet its arcs are not each free."""
    return split.ways is None and (TRUE in split.tests or not split.independent)


def _is_large(rows: Sequence[Alternative]) -> bool:
    return len({leaf for row in rows for leaf in leaves(row.condition)}) > MAX_LEAVES // 2
