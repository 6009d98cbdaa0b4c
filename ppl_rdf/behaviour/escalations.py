"""Which escalations come out of each procedure, and what their callers make of them."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from ppl_rdf.behaviour.game.triggers import thrown
from ppl_rdf.flow.handlers import catchers, is_expression
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import ProcedureRef, Step, Task, TriggerKind

_KIND = TriggerKind.ESCALATION


class Escalations:
    """The escalations of a catalog, by their codes. None is a code that is not known.

    `known` has those that come out of procedures whose charts are not at hand.
    """

    def __init__(
        self, catalog: Catalog, known: Mapping[ProcedureRef, frozenset[str | None]]
    ) -> None:
        self._catalog, self._known = catalog, known

    def out_of(self, procedure: ProcedureRef) -> frozenset[str | None]:
        """Those that may come out of a procedure."""
        return frozenset(self._escaping[procedure])

    def of(self, task: Task) -> frozenset[str | None]:
        """Those that may come out of a call."""
        return frozenset().union(*(self._escaping[c.ref] for c in self._catalog.callees(task)))

    def stopping(self, chart: Chart, task: Task, inherited: frozenset[str]) -> frozenset[str]:
        """Those that cancel a call: by a handler of its chart, or as one of the `inherited`."""
        if not (inherited or catches_escalations(chart)):
            return frozenset()

        def stops(code: str) -> bool:
            handlers, escapes = catchers(chart, task, _KIND, code)
            return all(each.interrupting for each in handlers) and (
                not escapes or code in inherited
            )

        return frozenset(code for code in self.of(task) if code is not None and stops(code))

    @cached_property
    def _escaping(self) -> Mapping[ProcedureRef, set[str | None]]:
        procedures = self._catalog.procedures
        callers: defaultdict[ProcedureRef, list[tuple[ProcedureRef, Step]]] = defaultdict(list)
        pending: list[tuple[ProcedureRef, Step | None, str | None]] = []
        for ref, procedure in procedures.items():
            pending += [(ref, None, code) for code in self._known.get(ref, ())]
            for step in procedure.chart.steps:
                codes = (trigger.name for trigger in thrown(step) if trigger.kind is _KIND)
                pending += [(ref, step, None if is_expression(c) else c) for c in codes]
            for task in procedure.chart.tasks:
                pending += [(ref, task, None)] if task.called_element and not task.callee else []
                for callee in self._catalog.callees(task):
                    callers[callee.ref].append((ref, task))
        found: dict[ProcedureRef, set[str | None]] = {ref: set() for ref in procedures}
        for ref, thrower, code in pending:
            escapes = not thrower or catchers(procedures[ref].chart, thrower, _KIND, code).escapes
            if escapes and code not in found[ref]:
                found[ref].add(code)
                pending += [(*site, code) for site in callers[ref]]
        return found


def catches_escalations(chart: Chart) -> bool:
    """Whether a chart has a handler for any escalation."""
    handlers = (handler for each in chart.handlers.values() for handler in each)
    return any(trigger.kind is _KIND for handler in handlers for trigger in handler.triggers)
