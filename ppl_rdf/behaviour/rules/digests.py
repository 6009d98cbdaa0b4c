"""The digest of all that decides in which ways a rule is broken from one start."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from ppl_rdf._util.digest import digest
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.digests import flow_digest
from ppl_rdf.behaviour.rules.agents import AgentOf
from ppl_rdf.behaviour.rules.policy import Rule, TaskRef
from ppl_rdf.model.conditions import condition_text
from ppl_rdf.model.steps import ProcedureRef


class RuleDigests:
    """Gives one rule's digest over some procedures: their control flow, and the rule's tasks."""

    def __init__(self, calls: CallSummaries, rule: Rule, agent: AgentOf) -> None:
        self._calls, self.rule, self._agent = calls, rule, agent
        self._roles: defaultdict[ProcedureRef, defaultdict[str, list[str]]]
        self._roles = defaultdict(lambda: defaultdict(list))
        self._of_procedure = cache(self._digest)
        for role, tasks in (("subject", rule.subject), ("other", rule.other)):
            for task in tasks.possible if tasks else ():
                is_certain = tasks and task in tasks.certain
                self._roles[task.procedure][task.id].append(role if is_certain else f"{role}?")
            for task, test in tasks.outcomes if tasks else ():
                self._roles[task.procedure][task.id].append(f"{role} {condition_text(test)}")
        for task in rule.unread:
            self._roles[task.procedure][task.id].append("unread")

    def over(self, starts: Iterable[str], procedures: Iterable[ProcedureRef]) -> str:
        """The digest for the starts with these ids, whose runs come to these procedures."""
        rule = self.rule
        assumed = sorted(map(condition_text, rule.assumptions))
        demand = rule.name, str(rule.pattern), str(rule.agency), assumed, sorted(starts)
        return digest([demand, *map(self._of_procedure, procedures)])

    def _digest(self, ref: ProcedureRef) -> str:
        roles = self._roles[ref]
        agents = (self._agent(TaskRef(ref, task)).label for task in roles if self.rule.agency)
        tasks = [(task, sorted(own)) for task, own in roles.items()]
        flow = flow_digest(self._calls, self._calls.catalog.procedures[ref], roles)
        return digest([flow, *tasks, *zip(roles, agents, strict=False)])
