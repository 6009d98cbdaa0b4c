"""What each procedure tests of the values with which it begins, at any depth of calls."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence

from ppl_rdf._util.digraph import components
from ppl_rdf.behaviour.data.calls import Passing
from ppl_rdf.behaviour.data.procedure import MAX_CASES, Cell
from ppl_rdf.behaviour.data.sites import Reach, Site, own_tests
from ppl_rdf.behaviour.data.variables import steady_variables, touches
from ppl_rdf.behaviour.data.writes import Writes
from ppl_rdf.behaviour.satisfiability import leaves
from ppl_rdf.model.bindings import Usage
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Condition, Not
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Task


class FirstTests:
    """Finds those tests, among them a rule's `outcomes`. `unseen` charts are not looked at."""

    def __init__(
        self,
        catalog: Catalog,
        fixed: Collection[str],
        unseen: Container[ProcedureRef],
        outcomes: Iterable[tuple[ProcedureRef, str, Condition]],
    ) -> None:
        self.outcomes: defaultdict[ProcedureRef, dict[str, list[Condition]]] = defaultdict(dict)
        for ref, task, test in sorted(outcomes, key=repr):
            self.outcomes[ref].setdefault(task, []).append(test)
        self._catalog, self._fixed, self._unseen = catalog, fixed, unseen
        self._opening: dict[ProcedureRef, Sequence[Condition]] = {}

    def passed(self, caller: Procedure) -> Mapping[str, Sequence[Condition]]:
        """For each call, what its callees test of the caller's variables."""
        self._solve(caller.ref)
        return self._passed(caller, ())

    def given(
        self, caller: Procedure, task: Task, cell: Cell, callee: Procedure
    ) -> frozenset[Condition]:
        """What a callee knows as it begins, if its caller's values are of one class."""
        passing = Passing(caller, task, callee)
        tests = ((test, passing.outward(test)) for test in self._opening.get(callee.ref, ()))
        return frozenset(
            test if outer in cell else Not(test)
            for test, outer in tests
            if outer is not None and (outer in cell or Not(outer) in cell)
        )

    def _solve(self, root: ProcedureRef) -> None:
        """Finds what a procedure and its callees test of the values with which they begin."""

        def callees(ref: ProcedureRef) -> Iterator[ProcedureRef]:
            tasks = self._catalog.procedures[ref].chart.tasks
            found = (each.ref for task in tasks for each in self._catalog.callees(task))
            return (each for each in found if each not in self._opening)

        for group in components(callees(root), callees):
            members = set(group)
            self._opening.update({ref: self._first_tests(ref, members) for ref in group})

    def _first_tests(
        self, ref: ProcedureRef, cycle: Container[ProcedureRef]
    ) -> Sequence[Condition]:
        if ref in self._unseen:
            return ()
        procedure = self._catalog.procedures[ref]
        passed = self._passed(procedure, cycle)
        tests = [*own_tests(procedure), *((Site(s, False), t) for s in passed for t in passed[s])]
        tests += ((Site(s, True), t) for s, own in self.outcomes[ref].items() for t in own)
        found = dict.fromkeys(leaves(procedure.precondition) if procedure.precondition else ())
        writes = Writes(procedure, self._fixed)
        reach = Reach(writes)
        listens = any(binding.usage is Usage.NOTIFIES for binding in procedure.bindings)
        reached: dict[str, set[Site]] = {}
        for site, test in tests:
            for leaf in leaves(test):
                names = steady_variables(leaf)
                for name in set(names).difference(reached):
                    firsts = () if listens and not writes.keeps(name) else reach.start
                    reached[name] = set(reach.unchanged(name, firsts))
                if all(site in reached[name] for name in names):
                    found[leaf] = None
        return list(filter(steady_variables, found))[:MAX_CASES]

    def _passed(
        self, caller: Procedure, cycle: Container[ProcedureRef]
    ) -> Mapping[str, Sequence[Condition]]:
        found = {}
        for task in caller.chart.tasks:
            tests: dict[Condition | None, None] = {}
            for callee in self._catalog.callees(task):
                if callee.ref not in cycle and (own := self._opening[callee.ref]):
                    tests.update(dict.fromkeys(map(Passing(caller, task, callee).outward, own)))
            if kept := [test for test in tests if test and self._lasts(caller, task, test)]:
                found[task.id] = kept
        return found

    def _lasts(self, caller: Procedure, task: Task, test: Condition) -> bool:
        """Whether a callee sees the values with which the caller's token came to the task."""
        writes = Writes(caller, self._fixed)
        names = steady_variables(test)
        if task.repeat or task.has_listener:
            return all(writes.keeps(name) and not writes.changes(task, name) for name in names)
        return not (caller.binds_once and any(touches(writes.declared(task), n) for n in names))
