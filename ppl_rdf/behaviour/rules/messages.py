"""Messages that join processes by name, across files: what a rule may count on from the other side.

A message that some model sends is taken to come only from those models. So a step that receives it
stands for an earlier task if each of its senders has done one, and a step that sends it stands for
a later task if it starts a process that must do one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.rules.cases import Bounds, RuleCase
from ppl_rdf.behaviour.rules.policy import Pattern, Rule, TaskRef, Tasks
from ppl_rdf.behaviour.rules.rule_game import Pools
from ppl_rdf.behaviour.rules.scope import Partners, RuleScope
from ppl_rdf.behaviour.rules.search import SearchOutcome
from ppl_rdf.behaviour.rules.simplified import Simplified
from ppl_rdf.behaviour.rules.starts import EntryPoints
from ppl_rdf.model.bindings import BindingKind, Usage
from ppl_rdf.model.conditions import TRUE
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.mentions import step_bindings
from ppl_rdf.model.steps import ProcedureRef, Start, Task

UNSETTLED = "what is missing may be done by a process that a message joins to this one by name"


class Joined(NamedTuple):
    """Bounds in which steps that send or receive count too, and the premise of that."""

    bounds: Bounds
    note: str


class _Ends(NamedTuple):
    """For each step that sends messages, and each that only they can set off, their names."""

    senders: Mapping[TaskRef, frozenset[str]]
    receivers: Mapping[TaskRef, frozenset[str]]


class MessageJoin:
    """The messages of a catalog that are sent by name, and no message flow carries."""

    def __init__(
        self,
        calls: CallSummaries,
        entries: EntryPoints,
        partners: Partners,
        scope: Callable[[Pools], RuleScope],
        watch: Callable[[RuleCase, Pools], SearchOutcome],
        simplified: Callable[[Pools], Simplified],
    ) -> None:
        self._calls, self._procedures = calls, calls.catalog.procedures
        self._partners, self._scope, self._watch = partners, scope, watch
        self._entries, self._simplified = entries, simplified
        self._after, self._before = cache(self._receivers_after), cache(self._senders_before)

    @cached_property
    def _ends(self) -> _Ends:
        drawn = {
            TaskRef(ProcedureRef(source.path, flow.receiver.procedure), flow.receiver.step)
            for source in self._calls.catalog.sources
            for flow in source.messages
        }
        senders, receivers = {}, {}
        for ref, procedure in self._procedures.items():
            for step in procedure.chart.steps:
                bound = [each for each in step_bindings(step) if each.kind is BindingKind.MESSAGE]
                names, at = frozenset(each.name for each in bound), TaskRef(ref, step.id)
                if bound and bound[0].usage is Usage.SENDS:
                    senders[at] = names
                elif bound and at not in drawn and len(getattr(step, "triggers", ())) <= len(names):
                    receivers[at] = names
        sent = frozenset[str]().union(*senders.values())
        return _Ends(senders, {at: names for at, names in receivers.items() if names <= sent})

    @cached_property
    def _neighbours(self) -> Mapping[ProcedureRef, set[ProcedureRef]]:
        """For each procedure, those that it exchanges a message with by name."""
        by_name = defaultdict(list)
        for at, names in self._ends.senders.items():
            for name in names:
                by_name[name].append(at.procedure)
        found = defaultdict(set)
        for at, names in self._ends.receivers.items():
            for sender in (sender for name in names for sender in by_name[name]):
                found[sender].add(at.procedure)
                found[at.procedure].add(sender)
        return found

    def gaps(self, case: RuleCase, scope: RuleScope) -> list[str]:
        """Why a rule that counts tasks may be broken by a scope together with other processes."""
        counted = {Pattern.ONCE: case.subject, Pattern.APART: case.other}.get(case.pattern)
        if counted and not counted.isdisjoint(self._beyond(scope)):
            return ["a message joins it by name to a process with a task that the rule is about"]
        return []

    def _beyond(self, scope: RuleScope) -> Tasks:
        """The tasks outside a scope that its messages lead to or come from, at any remove."""
        if self._neighbours.keys().isdisjoint(scope.procedures):
            return frozenset()

        def onward(ref: ProcedureRef) -> Iterable[ProcedureRef]:
            return (*self._neighbours.get(ref, ()), *self._scope((Context(ref),)).procedures)

        others = set(reachable(scope.procedures, onward)) - scope.procedures.keys()
        return frozenset(
            TaskRef(ref, task.id) for ref in others for task in self._procedures[ref].chart.tasks
        )

    def joined(self, rule: Rule, bounds: Bounds, scope: RuleScope) -> Joined | None:
        """The bounds of a rule that awaits a task, if a message of the scope may stand for one."""
        if not bounds.best.awaited or self._neighbours.keys().isdisjoint(scope.procedures):
            return None
        # That a task was done elsewhere does not tell how it came out.
        is_plain = all(
            test == TRUE for task, _, test in bounds.worst.outcomes if task in bounds.worst.awaited
        )
        worst = self._widened(rule, bounds.worst, sure=True) if is_plain else bounds.worst
        best = self._widened(rule, bounds.best, sure=False)
        added = {
            at for at in best.awaited - bounds.best.awaited if at.procedure in scope.procedures
        }
        if not added:
            return None
        ends = {**self._ends.senders, **self._ends.receivers}
        names = ", ".join(map(repr, sorted({name for at in added for name in ends[at]})))
        note = f"taken to pass only between the models that name it: the message {names}"
        return Joined(Bounds(worst, best), note)

    def _widened(self, rule: Rule, case: RuleCase, *, sure: bool) -> RuleCase:
        """A case in which each step also counts that is `sure` to stand for a task, or else may."""
        steps = case.awaited
        if case.pattern is not Pattern.FOLLOWED:
            steps |= self._after(rule, case.awaited, sure=sure)
        if case.pattern is not Pattern.PRECEDED:
            steps |= self._before(rule, case.awaited, sure=sure)
        is_must = case.pattern is Pattern.MUST
        return case._replace(subject=steps) if is_must else case._replace(other=steps)

    def _receivers_after(self, rule: Rule, awaited: Tasks, *, sure: bool) -> Tasks:
        """The receivers whose messages are sent only after one of some tasks.

        A greatest fixpoint, which is right because nothing is received before it is sent.
        """
        senders, receivers = self._ends
        starts = self._pools(rule, self._entry_points)
        names = frozenset[str]().union(*receivers.values())
        while True:
            steps = frozenset(
                at for at, its in receivers.items() if its <= names and not self._is_entered(at)
            )
            early = set()
            for name in names:
                sending = frozenset(at for at, its in senders.items() if name in its) - awaited
                case = RuleCase(Pattern.PRECEDED, sending, awaited | steps)
                holders = {at.procedure for at in sending}
                among = (p for p in starts if not holders.isdisjoint(self._scope(p).procedures))
                if not all(self._holds(case, pools, sure=sure) for pools in among):
                    early.add(name)
            if not early:
                return steps
            names -= early

    def _senders_before(self, rule: Rule, awaited: Tasks, *, sure: bool) -> Tasks:
        """The senders whose message makes a process do one of some tasks. A least fixpoint."""
        senders, receivers = self._ends
        steps: Tasks = frozenset()
        while True:
            leading, others = set[str](), set[str]()
            for at, its in receivers.items():
                leads = self._leads_to(rule, at, awaited | steps, sure=sure)
                (leading if leads else others).update(its)
            names = leading - others if sure else leading  # any one receiver may take it
            more = frozenset(at for at, its in senders.items() if its & names)
            if more <= steps:
                return steps
            steps |= more

    def _leads_to(self, rule: Rule, receiver: TaskRef, awaited: Tasks, *, sure: bool) -> bool:
        chart = self._procedures[receiver.procedure].chart
        every = self._pools(rule, [receiver.procedure])
        holders = {at.procedure for at in awaited}
        if all(holders.isdisjoint(self._scope(pools).procedures) for pools in every):
            return False
        step = chart[receiver.id]
        if not isinstance(step, Start) or step.scope:
            return not sure  # whether an instance is waiting there is not known
        case = RuleCase(Pattern.MUST, awaited)
        if sure:
            ends = all(self._calls.endings(pools[0]).succeeds for pools in every)
            return ends and all(self._holds(case, pools, sure=True) for pools in every)
        return len(chart.entries()) > 1 or all(self._holds(case, p, sure=False) for p in every)

    def _holds(self, case: RuleCase, pools: Pools, *, sure: bool) -> bool:
        outcome = self._watch(case, pools)
        if outcome.counterexample is not None:
            return not sure and bool(self._simplified(pools).used_by(outcome.counterexample))
        return not (sure and (outcome.limits or self._simplified(pools).removing))

    def _is_entered(self, at: TaskRef) -> bool:
        """Whether a step is the start of a process that a call can start with no message."""
        step = self._procedures[at.procedure].chart[at.id]
        return isinstance(step, Start) and not step.scope and at.procedure in self._called

    @cached_property
    def _called(self) -> set[ProcedureRef]:
        tasks: Iterable[Task] = (t for each in self._procedures.values() for t in each.chart.tasks)
        return {callee.ref for task in tasks for callee in self._calls.catalog.callees(task)}

    @cached_property
    def _entry_points(self) -> list[ProcedureRef]:
        return self._entries.among(self._procedures)

    def _pools(self, rule: Rule, refs: Iterable[ProcedureRef]) -> list[Pools]:
        """Each of these procedures with its partners, under those assumptions that bear on them."""
        found = []
        for group in dict.fromkeys(tuple(self._partners[ref]) for ref in refs):
            procedures = [self._procedures[ref] for ref in group]
            try:
                first, *_ = self._calls.contexts(procedures, rule.assumptions)
            except InputError:
                first = Context(group[0])
            found.append(tuple(first._replace(ref=ref) for ref in group))
        return found
