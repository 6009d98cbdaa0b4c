"""All that the runs from a start may come to."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.premises import premises
from ppl_rdf.behaviour.rules.policy import TaskRef, Tasks
from ppl_rdf.behaviour.rules.rule_game import Pools
from ppl_rdf.model.steps import ProcedureRef

Partners = Mapping[ProcedureRef, Sequence[ProcedureRef]]
"""For each procedure, the pools that it is checked together with, itself among them."""


class RuleScope:
    """Some pools, and the procedures that they call at any depth."""

    def __init__(self, calls: CallSummaries, pools: Pools) -> None:
        self.calls, self.pools = calls, pools
        reached = (n.ref for group in calls.groups(pools) for n in group if isinstance(n, Context))
        self.procedures = {ref: calls.catalog.procedures[ref] for ref in reached}

    @cached_property
    def tasks(self) -> Tasks:
        procedures = self.procedures.items()
        return frozenset(TaskRef(ref, t.id) for ref, each in procedures for t in each.chart.tasks)

    def beyond(self, partners: Partners) -> "RuleScope":
        """The pools that only a callee exchanges messages with. A call does not run those."""
        unseen = (p for ref in self.procedures for p in partners[ref] if p not in self.procedures)
        return RuleScope(self.calls, tuple(map(Context, dict.fromkeys(unseen))))

    @cached_property
    def premises(self) -> Sequence[str]:
        """A sentence for each missing callee, and for each source that is an outdated export."""
        catalog = self.calls.catalog
        found = (each for p in self.procedures.values() for each in premises(catalog, p))
        return list(dict.fromkeys(found))
