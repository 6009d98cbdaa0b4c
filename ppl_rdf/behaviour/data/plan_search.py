"""A search for a decomposition that comes to some tasks, or does without them, by any methods."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import inf

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.data.binding_search import BindingSearch, Frame, Goal, Ways
from ppl_rdf.behaviour.rules.policy import TaskRef, Tasks
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Task

Plan = Sequence[tuple[int, Procedure, Task]]
"""Tasks as they begin, each with how many calls deep it is, and its method."""


class PlanSearch(BindingSearch):
    """The decompositions of one method or problem. Tasks that are unordered do not interleave."""

    def __init__(self, catalog: Catalog, root: Procedure) -> None:
        source = catalog.by_path[root.source]
        self.problem = source.problem if root.cue is None else None
        super().__init__(catalog, source, is_open=self.problem is None)
        self._root, self._frame = root, self.frame(root.parameters)
        self.methods = [root]
        """All that the root can come to."""
        self._callers = defaultdict[int, list[Procedure]](list, {id(root): []})
        self._owners: dict[int, Procedure] = {}
        self._callees: dict[int, Sequence[Procedure]] = {}
        for method in self.methods:
            for task in method.chart.tasks:
                self._owners[id(task)], self._callees[id(task)] = method, catalog.callees(task)
                for callee in self._callees[id(task)]:
                    if id(callee) not in self._callers:
                        self.methods.append(callee)
                    self._callers[id(callee)].append(method)
        self._sizes: Mapping[int, float] = {}
        self._sized: Tasks | None = None
        self._distances: Mapping[int, int] = {}
        self._wanted: set[int] = set()
        self._avoided: set[int] = set()

    def completing(self, avoided: Tasks) -> Plan | None:
        """A successful run that has none of some tasks."""
        self._avoid(avoided)
        if id(self._root) not in self._sizes:
            return None
        steps = [partial(self.do, each, self._frame) for each in self._in_order(self._root)]
        goal = self.problem.goal if self.problem else None
        return self._plan([*steps, partial(self.test, goal, {})])

    def reaching(self, wanted: Tasks, avoided: Tasks) -> Plan | None:
        """A run as far as one of some tasks, that has none of some others."""
        self._avoid(avoided)
        self._wanted = self._ids(wanted - avoided)
        nearest = [m for m in self.methods if not self._wanted.isdisjoint(map(id, m.chart.tasks))]
        self._distances = distances = dict.fromkeys(map(id, nearest), 1)
        for method in nearest:
            for caller in self._callers[id(method)]:
                if id(caller) not in distances:
                    distances[id(caller)] = distances[id(method)] + 1
                    nearest.append(caller)
        return self._plan([partial(self._reach_in, self._root, self._frame, ())])

    def _plan(self, goals: Sequence[Goal]) -> Plan | None:
        first = partial(self.test, self._root.precondition, self._frame)
        if not (self.is_modelled and self.meets([first, *goals])):
            return None
        plan = [(depth, self._owners[id(task)], task) for depth, task in self._begun.values()]
        self._undo(0)
        return plan

    def _ids(self, tasks: Tasks) -> set[int]:
        return {id(self._catalog.procedures[each.procedure].chart[each.id]) for each in tasks}

    def _avoid(self, avoided: Tasks) -> None:
        """Finds the fewest tasks with which each method can be done without these."""
        if avoided == self._sized:
            return
        sizes: dict[int, float] = {}
        self._sized, self._sizes, self._avoided = avoided, sizes, self._ids(avoided)
        waiting = {id(each): each for each in self.methods}
        while waiting:
            key, method = waiting.popitem()
            if (size := sum(map(self._size, method.chart.tasks))) < sizes.get(key, inf):
                sizes[key] = size
                waiting = {id(each): each for each in self._callers[key]} | waiting

    def _size(self, task: Task) -> float:
        if id(task) in self._avoided:
            return inf
        return 1 + min((self._sizes.get(id(m), inf) for m in self._callees[id(task)]), default=0)

    def _methods(self, task: Task, within: Sequence[Name]) -> Sequence[Procedure]:
        possible = (each for each in self._callees[id(task)] if id(each) in self._sizes)
        return sorted(possible, key=lambda each: self._sizes[id(each)])

    def _distance(self, task: Task) -> float:
        if id(task) in self._wanted:
            return 0
        callees = () if id(task) in self._avoided else self._callees[id(task)]
        return min((self._distances.get(id(each), inf) for each in callees), default=inf)

    def _reach_in(self, method: Procedure, frame: Frame, within: tuple[Name, ...]) -> Ways:
        """The goal that a method that has begun comes to a wanted task."""
        leading = (each for each in self._in_order(method) if self._distance(each) < inf)
        for task in sorted(leading, key=self._distance):
            for earlier in self._before(method, task):
                if all(self._size(each) < inf for each in earlier):
                    steps = (partial(self.do, each, frame, within) for each in earlier)
                    yield [*steps, partial(self._reach, task, frame, within)]

    def _before(self, method: Procedure, task: Task) -> Iterator[Sequence[Task]]:
        """The tasks that must be done before one, and then all that may be."""
        chart, tasks = method.chart, self._in_order(method)
        earlier = set(reachable([task.id], lambda each: (a.source for a in chart.incoming[each])))
        later = set(reachable([task.id], lambda each: (a.target for a in chart.outgoing[each])))
        yield (needed := [each for each in tasks if each.id in earlier and each is not task])
        if len(allowed := [each for each in tasks if each.id not in later]) > len(needed):
            yield allowed

    def _reach(self, task: Task, around: Frame, within: tuple[Name, ...]) -> Ways:
        """The goal that a task is a wanted one, or comes to one."""
        declared = self._catalog.signatures.get(task.event_type)
        if id(task) in self._wanted and declared and declared.primitive:
            yield [partial(self.do, task, around, within)]
        elif id(task) in self._wanted:
            self._begin(task, len(within))
            yield []
        elif self._may_open(task, within):
            leading = (each for each in self._callees[id(task)] if id(each) in self._distances)
            for method in sorted(leading, key=lambda each: self._distances[id(each)]):
                self._begin(task, len(within))
                frame = self.frame(method.parameters)
                yield [
                    partial(self.enter, method, frame, task, around),
                    partial(self._reach_in, method, frame, (*within, task.event_type)),
                ]


def tasks_of(plan: Plan) -> Tasks:
    return frozenset(TaskRef(method.ref, task.id) for _, method, task in plan)
