"""`CallGraph`: which tasks may run which procedures, whatever their conditions say."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ppl_rdf._util.digraph import reachable
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import ProcedureRef, Task


class CallSite(NamedTuple):
    """A task that names a procedure, or asks for an action to be done or achieved."""

    procedure: ProcedureRef
    task: Task


class CallGraph:
    """The calls between a catalog's procedures. A library's is `Analysis.call_graph`."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def callees(self, procedure: ProcedureRef) -> Sequence[ProcedureRef]:
        """The procedures that one may run itself, in the order of its tasks."""
        tasks = self._catalog.procedures[procedure].chart.tasks
        return list(dict.fromkeys(c.ref for task in tasks for c in self._catalog.callees(task)))

    def callers(self, procedure: ProcedureRef) -> Sequence[CallSite]:
        """The tasks that may run a procedure: those that name it, then those that fit its cue."""
        named = self._sites.get(procedure, ())
        if (cue := self._catalog.procedures[procedure].cue) is None:
            return named
        return [*named, *(use for use in self.uses(cue.event_type) if use.task.goal is cue.kind)]

    def uses(self, action: Name) -> Sequence[CallSite]:
        """The tasks that ask for an action to be done or achieved."""
        return self._sites.get(action, ())

    def alternatives(self, procedure: ProcedureRef) -> Sequence[ProcedureRef]:
        """A procedure and the others that have its cue, in source order."""
        if (cue := self._catalog.procedures[procedure].cue) is None:
            return [procedure]
        return [each.ref for each in self._catalog.cued[cue.kind, cue.event_type]]

    def below(self, procedures: Iterable[ProcedureRef]) -> Mapping[ProcedureRef, CallSite | None]:
        """These procedures, then all that they call, nearest first, each with a task calling it."""
        found: dict[ProcedureRef, CallSite | None] = dict.fromkeys(procedures)
        for ref in reachable(found, self.callees):
            for task in self._catalog.procedures[ref].chart.tasks:
                for callee in self._catalog.callees(task):
                    found.setdefault(callee.ref, CallSite(ref, task))
        return found

    def above(self, procedures: Iterable[ProcedureRef]) -> Sequence[ProcedureRef]:
        """These procedures, then all that call them, nearest first."""
        return list(reachable(procedures, lambda ref: (c.procedure for c in self.callers(ref))))

    @cached_property
    def _sites(self) -> Mapping[Name | ProcedureRef, Sequence[CallSite]]:
        sites: defaultdict[Name | ProcedureRef, list[CallSite]] = defaultdict(list)
        for ref, procedure in self._catalog.procedures.items():
            for task in procedure.chart.tasks:
                for called in task.candidates or ([task.event_type] if task.goal else []):
                    sites[called].append(CallSite(ref, task))
        return sites
