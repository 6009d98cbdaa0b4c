"""What each procedure tests of its first values and settles of its last, at any depth of calls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf._util.digraph import components
from ppl_rdf.behaviour.data.assignments import Assignments, settled
from ppl_rdf.behaviour.data.calls import Passing
from ppl_rdf.behaviour.data.procedure import MAX_LEAVES, Cell
from ppl_rdf.behaviour.data.sites import Reach, Site, Tests, last_steps, own_tests, waiting_tests
from ppl_rdf.behaviour.data.variables import steady_variables, tested_variables, touches
from ppl_rdf.behaviour.data.writes import Writes, fewest_writes
from ppl_rdf.behaviour.satisfiability import decide, leaves
from ppl_rdf.model.bindings import Usage
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import TRUE, Condition, Not
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Task
from ppl_rdf.model.terms import Direction, term_variables

if TYPE_CHECKING:
    from ppl_rdf.behaviour.contexts import Context

Outcome = tuple[ProcedureRef, str, Condition]
"""A condition of which it is asked whether it holds as a step finishes."""

_UNNAMED = "\0"  # stands for any variable that a procedure just passes through


class _Seen(NamedTuple):
    """A first test of a callee, and the same in a caller's terms. Each with its variables."""

    test: Condition
    names: Sequence[str]
    outer: Condition | None
    outer_names: Sequence[str]


class FirstTests:
    """Finds those tests, among them a rule's `outcomes`. `unseen` charts are not looked at."""

    def __init__(
        self,
        catalog: Catalog,
        fixed: Collection[str],
        unseen: Container[ProcedureRef],
        outcomes: Iterable[Outcome],
    ) -> None:
        self.outcomes: defaultdict[ProcedureRef, dict[str, list[Condition]]] = defaultdict(dict)
        for ref, task, test in sorted(outcomes, key=repr):
            self.outcomes[ref].setdefault(task, []).append(test)
        self._catalog, self._fixed, self._unseen = catalog, fixed, unseen
        self._opening: dict[ProcedureRef, Sequence[Condition]] = {}
        self._unlisted: dict[ProcedureRef, frozenset[str]] = {}  # the variables of tests past that
        self._telling: dict[ProcedureRef, bool] = {}
        self._inputs: dict[ProcedureRef, frozenset[str]] = {}
        self._assignments: dict[ProcedureRef, Assignments] = {}
        self._all: dict[ProcedureRef, Tests] = {}
        self._all_passed: dict[ProcedureRef, Mapping[str, Sequence[Condition]]] = {}
        self._seen: dict[tuple[ProcedureRef, str, ProcedureRef], tuple[Passing, list[_Seen]]] = {}

    def callees(self, ref: ProcedureRef) -> Iterator[ProcedureRef]:
        tasks = _calling(self._catalog.procedures[ref])
        return (each.ref for task in tasks for each in self._catalog.callees(task))

    def of(self, ref: ProcedureRef) -> Sequence[Condition]:
        """What a procedure tests of the values with which it begins."""
        if ref not in self._opening:
            self._solve([ref])
        return self._opening[ref]

    def inputs(self, ref: ProcedureRef) -> frozenset[str]:
        """The variables from whose first values a procedure computes something that is tested."""
        if ref not in self._inputs:
            self._solve([ref])
        return self._inputs[ref]

    def turns_on_values(self, ref: ProcedureRef) -> bool:
        """Whether the values with which a procedure begins can bear on its tests."""
        return bool(self.of(ref) or self.inputs(ref))

    def tells(self, ref: ProcedureRef) -> bool:
        """Whether a procedure may know something of a variable as it ends."""
        if ref not in self._telling:
            self._solve([ref])
        return self._telling[ref]

    def passed(self, caller: Procedure) -> Mapping[str, Sequence[Condition]]:
        """For each call, what its callees test of the caller's variables."""
        if not _calling(caller):
            return {}
        if (ref := caller.ref) not in self._all_passed:
            self._solve(self.callees(ref))
            self._all_passed[ref] = self._passed(caller, ())
        return self._all_passed[ref]

    def tests(self, procedure: Procedure) -> Tests:
        """All that a procedure and its callees test of its variables, and where."""
        if procedure.ref not in self._all:
            self._all[procedure.ref] = self._tests(procedure, self.passed(procedure))
        return self._all[procedure.ref]

    def entered(
        self, caller: Procedure, task: Task, cell: Cell, callee: Context, unsure: frozenset[str]
    ) -> Context:
        """A callee with what it knows as it begins, if its caller's values are of one class.

        The caller's `unsure` variables may have just some values, but it is not known which.
        """
        if not self.turns_on_values(callee.ref):
            return callee
        passing, seen = self._seen_by(caller, task, callee.ref)
        given, doubted = set[Condition](), set(self._unlisted[callee.ref])
        for name in self._inputs[callee.ref]:
            if source := passing.source(name):
                is_bound = touches(unsure, source) or self._knows(caller, task, source)
            else:
                is_bound = passing.is_computed(name) or passing.term(name) is not None
            doubted.update([name] if is_bound else [])
        known = set(cell)
        for test, names, outer, outer_names in seen:
            if outer is None:
                doubted.update(filter(passing.is_computed, names))
                doubted.update(name for name in names if passing.source(name) in unsure)
            elif not unsure.isdisjoint(outer_names):
                doubted.update(names)
            elif outer_names:
                if outer in known:
                    given.add(test)
                elif known and Not(outer) in known:
                    given.add(Not(test))
            elif (value := decide((TRUE,), outer)) is None:
                doubted.update(names)
            else:
                given.add(test if value else Not(test))
        return callee._replace(given=frozenset(given), unsure=frozenset(doubted))

    def _seen_by(
        self, caller: Procedure, task: Task, callee: ProcedureRef
    ) -> tuple[Passing, Sequence[_Seen]]:
        """How a call passes values to a solved callee, and what that makes of its first tests."""
        if (key := (caller.ref, task.id, callee)) not in self._seen:
            passing, seen = Passing(caller, task, self._catalog.procedures[callee]), []
            for test in self._opening[callee]:
                outer = passing.outward(test)
                outer_names = steady_variables(outer) if outer else ()
                seen.append(_Seen(test, steady_variables(test), outer, outer_names))
            self._seen[key] = passing, seen
        return self._seen[key]

    def settles(self, ref: ProcedureRef, variable: str) -> bool:
        """Whether a procedure may know something of this variable as it ends."""
        procedure = self._catalog.procedures[ref]
        if not self.tells(ref):
            return False
        calls = (
            Site(task.id, True)
            for task in procedure.chart.tasks
            for callee in self._catalog.callees(task)
            if self.tells(callee.ref) and Passing(procedure, task, callee).returned(variable)
        )
        return self._ends_knowing(procedure, variable, calls)

    def _knows(self, caller: Procedure, task: Task, variable: str) -> bool:
        """Whether a caller's own steps may tell something of the value that a call is given."""
        writes = Writes(caller, self._fixed)
        reach, call = Reach(writes), Site(task.id, False)
        uses = [(s, name) for s, test in self.tests(caller) for name in tested_variables([test])]
        opening = tested_variables(filter(None, [caller.precondition]))
        uses += (*settled(caller), *((site, name) for site in reach.start for name in opening))
        sites = [site for site, name in uses if touches([name], variable)]
        later = reach.unchanged(variable, [call])
        return call in reach.unchanged(variable, sites) or not set(sites).isdisjoint(later)

    def _ends_knowing(self, procedure: Procedure, variable: str, calls: Iterable[Site]) -> bool:
        writes = Writes(procedure, self._fixed)
        if _listens(procedure) and not writes.keeps(variable):
            return False
        reach = Reach(writes)
        sites = [s for s, test in own_tests(procedure) if variable in tested_variables([test])]
        sites += (site for site, root in settled(procedure) if touches([root], variable))
        sites += (*calls, *(() if procedure.binds_once else reach.start))
        ends = {Site(step.id, True) for step in last_steps(procedure.chart)}
        return not ends.isdisjoint(reach.unchanged(variable, sites))

    def _solve(self, roots: Iterable[ProcedureRef]) -> None:
        def unsolved(refs: Iterable[ProcedureRef]) -> Iterator[ProcedureRef]:
            return (each for each in refs if each not in self._opening)

        for group in components(unsolved(roots), lambda ref: unsolved(self.callees(ref))):
            members = set(group)
            found = {ref: self._first_tests(ref, members) for ref in group}
            self._telling.update(dict.fromkeys(group, any(map(self._tells, group))))
            self._unlisted.update({r: tested_variables(found[r][MAX_LEAVES:]) for r in group})
            self._inputs.update({ref: self._computed_from(ref, members) for ref in group})
            self._opening.update({ref: found[ref][:MAX_LEAVES] for ref in group})

    def _tells(self, ref: ProcedureRef) -> bool:
        procedure = self._catalog.procedures[ref]
        formals = procedure.cue.arguments if procedure.cue else ()
        results = [each.value for each in formals if each.direction is Direction.OUT]
        if ref in self._unseen or (procedure.cue and not results):
            return False
        names = tested_variables(test for _, test in own_tests(procedure))
        names = names.union(root for _, root in settled(procedure))
        if results:
            names = names.intersection(name for each in results for name in term_variables(each))
        else:
            names = names.union(self._fixed, [_UNNAMED])
        return any(self._ends_knowing(procedure, name, ()) for name in names) or any(
            self._telling.get(callee.ref) and Passing(procedure, task, callee).returns
            for task in procedure.chart.tasks
            for callee in self._catalog.callees(task)
        )

    def _tests(self, procedure: Procedure, passed: Mapping[str, Sequence[Condition]]) -> Tests:
        tests = [*own_tests(procedure), *((Site(s, False), t) for s in passed for t in passed[s])]
        asked = self.outcomes[procedure.ref]
        tests += ((Site(s, True), t) for s, own in asked.items() for t in own)
        made = self._assignments[procedure.ref] = Assignments(
            fewest_writes(procedure, self._fixed), tests
        )
        return [*tests, *((Site(step, True), test) for step, test in made.links.items())]

    def _computed_from(self, ref: ProcedureRef, cycle: Container[ProcedureRef]) -> frozenset[str]:
        if ref in self._unseen:
            return frozenset()
        caller, found = self._catalog.procedures[ref], set(self._assignments[ref].inputs())
        reach = Reach(Writes(caller, self._fixed))
        for task in _calling(caller):
            for callee in self._catalog.callees(task):
                for name in () if callee.ref in cycle else self._inputs[callee.ref]:
                    source = Passing(caller, task, callee).source(name)
                    if source and Site(task.id, False) in reach.unchanged(source, reach.start):
                        found.add(source)
        return frozenset(found)

    def _first_tests(
        self, ref: ProcedureRef, cycle: Container[ProcedureRef]
    ) -> Sequence[Condition]:
        if ref in self._unseen:
            return ()
        procedure = self._catalog.procedures[ref]
        tests = [*self._tests(procedure, self._passed(procedure, cycle))]
        tests += ((Site(s.id, False), t) for s in procedure.chart.steps for t in waiting_tests(s))
        found = dict.fromkeys(leaves(procedure.precondition) if procedure.precondition else ())
        writes = Writes(procedure, self._fixed)
        reach = Reach(writes)
        listens = _listens(procedure)
        reached: dict[str, set[Site]] = {}
        for site, test in tests:
            for leaf in leaves(test):
                names = steady_variables(leaf)
                for name in set(names).difference(reached):
                    firsts = () if listens and not writes.keeps(name) else reach.start
                    reached[name] = set(reach.unchanged(name, firsts))
                if all(site in reached[name] for name in names):
                    found[leaf] = None
        return list(filter(steady_variables, found))

    def _passed(
        self, caller: Procedure, cycle: Container[ProcedureRef]
    ) -> Mapping[str, Sequence[Condition]]:
        found = {}
        for task in _calling(caller):
            tests: dict[Condition, None] = {}
            for callee in self._catalog.callees(task):
                if (ref := callee.ref) not in cycle and self._opening[ref]:
                    _, seen = self._seen_by(caller, task, ref)
                    tests |= {each.outer: None for each in seen if each.outer and each.outer_names}
            if kept := [test for test in tests if self._lasts(caller, task, test)]:
                found[task.id] = kept
        return found

    def _lasts(self, caller: Procedure, task: Task, test: Condition) -> bool:
        """Whether a callee sees the values with which the caller's token came to the task."""
        writes = Writes(caller, self._fixed)
        names = steady_variables(test)
        if task.repeat or task.has_listener:
            return all(writes.keeps(name) and not writes.changes(task, name) for name in names)
        return not (caller.binds_once and any(touches(writes.declared(task), n) for n in names))


def _calling(procedure: Procedure) -> list[Task]:
    return [task for task in procedure.chart.tasks if task.goal or task.callee]


def _listens(procedure: Procedure) -> bool:
    """Whether a listener runs as a procedure begins or ends, and may write anything."""
    return any(binding.usage is Usage.NOTIFIES for binding in procedure.bindings)
