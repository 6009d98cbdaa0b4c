"""Taking a rule apart into searches that need know nothing of agents, or of doubtful classes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ppl_rdf.behaviour.rules.agents import Agent, AgentOf, satisfies
from ppl_rdf.behaviour.rules.monitors import OTHER, SUBJECT, Outcomes
from ppl_rdf.behaviour.rules.policy import Pattern, Rule, TaskClass, TaskRef, Tasks

_NO_CLASS = TaskClass("", frozenset(), frozenset())


class RuleCase(NamedTuple):
    """A pattern over just these tasks."""

    pattern: Pattern
    subject: Tasks = frozenset()
    other: Tasks = frozenset()
    outcomes: Outcomes = frozenset()

    def marks(self, task: TaskRef) -> int:
        return (SUBJECT if task in self.subject else 0) | (OTHER if task in self.other else 0)

    @property
    def awaited(self) -> Tasks:
        """The tasks that count in the rule's favour."""
        if self.pattern is Pattern.MUST:
            return self.subject
        return frozenset() if self.pattern is Pattern.APART else self.other


class Bounds(NamedTuple):
    """What the models leave open, settled against the rule and for it.

    So the rule holds if the `worst` case does, and is broken if the `best` case is.
    """

    worst: RuleCase
    best: RuleCase


def outcomes_of(rule: Rule) -> Outcomes:
    """What a rule asks of the tasks of both its classes as they finish."""
    classes = ((SUBJECT, rule.subject), (OTHER, rule.other or _NO_CLASS))
    return frozenset((task, mark, test) for mark, each in classes for task, test in each.outcomes)


class RuleCases:
    """A rule that compares agents has bounds for each agent of its subject; any other, just one."""

    def __init__(self, rule: Rule, agent: AgentOf) -> None:
        self._outcomes = outcomes_of(rule)
        self._rule = rule
        self._agent = agent if rule.agency else lambda _: Agent()
        self._subjects = self._by_agent(rule.subject)
        self._others = self._by_agent(rule.other or _NO_CLASS)
        self._bounds: dict[Agent, Bounds] = {}

    def _by_agent(self, tasks: TaskClass) -> dict[Agent, list[TaskRef]]:
        found = defaultdict(list)
        for task in tasks.possible:
            found[self._agent(task)].append(task)
        return found

    def among(self, subjects: Tasks) -> Iterator[Bounds]:
        """The bounds that bear on these tasks of the rule's subject."""
        for agent in dict.fromkeys(map(self._agent, sorted(subjects))) or [Agent()]:
            if agent not in self._bounds:
                cases = (each._replace(outcomes=self._outcomes) for each in self._for(agent))
                self._bounds[agent] = Bounds(*cases)
            yield self._bounds[agent]

    def _for(self, agent: Agent) -> Bounds:
        rule, pattern = self._rule, self._rule.pattern
        possible = frozenset(self._subjects.get(agent, ()))
        certain = possible & rule.subject.certain
        if rule.other is None:
            cases = RuleCase(pattern, possible), RuleCase(pattern, certain)
            return Bounds(*(cases[::-1] if pattern is Pattern.MUST else cases))
        # The other class's tasks that count: in favour if their agent fits, else against.
        wanted = pattern is not Pattern.APART
        counts = {
            other: satisfies(rule.agency, agent, other) if rule.agency else wanted
            for other in self._others
        }
        surely, maybe = (
            frozenset(t for each in counts if counts[each] in answers for t in self._others[each])
            for answers in ((wanted,), (wanted, None))
        )
        surely &= rule.other.certain
        against, favouring = (surely, maybe) if wanted else (maybe, surely)
        return Bounds(RuleCase(pattern, possible, against), RuleCase(pattern, certain, favouring))
