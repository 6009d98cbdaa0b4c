"""Searching the runs of a game, and of all that it calls, for one that breaks a rule.

Calls are never inlined. A callee's summary says, for each memory that the monitor can bring in,
with which memories it can succeed, fail, or be still under way; recursion makes that a least
fixpoint. The caller keeps a token at the task while the call goes on, so other branches can run,
and cancel it. All that the callee does is put at one moment of that time. That loses nothing:
no monitor needs more than one of a callee's tasks to fall between two of another branch's.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Call, Context
from ppl_rdf.behaviour.game import Ending
from ppl_rdf.behaviour.game.moves import FAILING, PRIMITIVE
from ppl_rdf.behaviour.rules.counterexample import Counterexample
from ppl_rdf.behaviour.rules.exits import SUCCESS, UNDER_WAY, CalleeSummary, CallExit, Reached
from ppl_rdf.behaviour.rules.monitors import CLEAN, Monitor, Outcomes
from ppl_rdf.behaviour.rules.policy import TaskRef
from ppl_rdf.behaviour.rules.product import Product
from ppl_rdf.behaviour.rules.rule_game import Pools, RuleGame
from ppl_rdf.model.steps import ProcedureRef


class SearchOutcome(NamedTuple):
    """A run that breaks the rule, if one was found, and why any runs were not followed."""

    counterexample: Counterexample | None
    limits: Sequence[str]


class RuleSearch:
    """Searches for one monitor, given the marks of tasks, and remembers what callees do."""

    def __init__(
        self,
        calls: CallSummaries,
        rule_game: Callable[[Pools], RuleGame],
        monitor: Monitor,
        marks: Callable[[TaskRef], int],
        outcomes: Outcomes,
    ) -> None:
        self._outcomes = outcomes
        self.calls, self.rule_game, self.monitor, self.marks = calls, rule_game, monitor, marks
        self._summaries: dict[Context | Call, Mapping[int, CalleeSummary]] = {}
        """For what leads to a marked task, its summary from each memory."""
        self._unmarked: dict[Call, Mapping[int, CalleeSummary]] = {}
        self._marked_procedures: dict[ProcedureRef, bool] = {}
        self._limits: dict[Context | Call, dict[str, None]] = {}

    def watch(self, pools: Pools) -> SearchOutcome:
        callees = [call for pool in pools for call in self.calls.callees(pool)]
        for group in self.calls.groups(callees, skipped=self._limits):
            self._solve(group)
        search = self._product(pools, CLEAN)
        if counterexample := search.violation():
            return SearchOutcome(counterexample, ())
        deeper = (limit for call in callees for limit in self._limits[call])
        return SearchOutcome(None, list(dict.fromkeys([*search.limits, *deeper])))

    def _product(self, pools: Pools, memory: int) -> Product:
        rule_game = self.rule_game(pools)
        marks = {task: marks for task in rule_game.moves_of if (marks := self.marks(task))}
        summaries = {
            task: [self._summary(each) for _, each in rule_game.cases(task)]
            for task, call in rule_game.calls.items()
            if call in self._summaries or task in marks
        }
        return Product(
            rule_game, self.monitor, memory, marks, self._outcomes, summaries, self.calls.budget
        )

    def _summary(self, call: Call) -> Mapping[int, CalleeSummary]:
        if (found := self._summaries.get(call) or self._unmarked.get(call)) is None:
            memories = self.monitor.memories
            found = self._unmarked[call] = {m: dict(self._alternatives(call, m)) for m in memories}
        return found

    def _solve(self, group: Sequence[Context | Call]) -> None:
        below = [callee for node in group for callee in self.calls.callees(node)]
        limits = {limit: None for callee in below for limit in self._limits.get(callee, ())}
        self._limits.update(dict.fromkeys(group, limits))
        if any(callee in self._summaries for callee in below) or any(map(self._marked, group)):
            self._summaries.update({node: {m: {} for m in self.monitor.memories} for node in group})
            self.calls.settle(group, partial(self._improve, limits))

    def _marked(self, node: Context | Call) -> bool:
        if isinstance(node, Call):
            return False
        if (found := self._marked_procedures.get(ref := node.ref)) is None:
            steps = self.calls.catalog.procedures[ref].chart.steps
            found = self._marked_procedures[ref] = any(
                self.marks(TaskRef(ref, s.id)) for s in steps
            )
        return found

    def _improve(self, limits: dict[str, None], node: Context | Call) -> bool:
        grown = False
        for memory, summary in self._summaries[node].items():
            size = len(summary)
            if isinstance(node, Call):
                found = list(self._alternatives(node, memory))
            else:
                search = self._product((node,), memory)
                found = list(search.reached())
                limits.update(dict.fromkeys(search.limits))
            for reached, counterexample in found:
                summary.setdefault(reached, counterexample)
            grown = grown or len(summary) > size
        return grown

    def _alternatives(self, call: Call, memory: int) -> Iterator[tuple[Reached, Counterexample]]:
        unmarked = [] if call.options else [FAILING]
        if call.needless:
            unmarked.append(PRIMITIVE)
        for option in call.options:
            if option in self._summaries:
                yield from self._summaries[option][memory].items()
            else:
                unmarked.append(self.calls.endings(option))
        exits = [UNDER_WAY, SUCCESS] if any(each.succeeds for each in unmarked) else [UNDER_WAY]
        names = sorted({name for endings in unmarked for name in endings.failures}, key=repr)
        exits += [CallExit(Ending.FAILURE, name) for name in names]
        yield from (((memory, exit), Counterexample()) for exit in exits)
