"""Saying how a rule is broken, and why we cannot tell whether it is."""

from collections.abc import Sequence

from ppl_rdf.behaviour.rules.agents import AgentOf
from ppl_rdf.behaviour.rules.cases import Bounds
from ppl_rdf.behaviour.rules.counterexample import WitnessLine
from ppl_rdf.behaviour.rules.policy import Pattern, Rule, TaskRef, Tasks
from ppl_rdf.behaviour.witnesses import Mention
from ppl_rdf.model.catalog import Catalog

_MOST_NAMED = 4


def violation(
    rule: Rule, culprit: Mention | None, witness: Sequence[WitnessLine], agent: AgentOf
) -> str:
    """What a witness shows."""
    if culprit is None:
        return f"a run succeeds with no {rule.subject.text}"

    def named(step: Mention) -> str:
        who = agent(TaskRef.of(step)).label if rule.agency else ""
        return f"{str(step.step)!r} by {who}" if who else repr(str(step.step))

    task = named(culprit)
    if rule.other is None:
        again = f"is a second {rule.subject.text}"
        return f"{task} {again if rule.pattern is Pattern.ONCE else 'can occur'}"
    steps = [line.step for line in witness]
    last = max((n for n, step in enumerate(steps) if step.iri == culprit.iri), default=0)
    near = steps[last + 1 :] if rule.pattern is Pattern.FOLLOWED else steps[:last]
    opposite = rule.other.possible
    if rule.pattern is Pattern.APART and TaskRef.of(culprit) in opposite:
        opposite = rule.subject.possible
    others = ", ".join(dict.fromkeys(named(step) for step in near if TaskRef.of(step) in opposite))
    if rule.pattern is Pattern.APART:
        both = f"is both {rule.subject.text} and {rule.other.text}"
        return f"{task} is in one run with {others}" if others else f"{task} {both}"
    wanted = f"{rule.other.text} by {rule.agency}" if rule.agency else rule.other.text
    only = f", only by {others}" if others and rule.agency else ""
    return f"{task} is {rule.pattern} by no {wanted}{only}"


def doubt(catalog: Catalog, rule: Rule, bounds: Bounds, among: Tasks, agent: AgentOf) -> str:
    """Which tasks' agents the verdict turns on."""
    worst, best = bounds
    turning = (worst.subject ^ best.subject) | (worst.other ^ best.other)
    if turning.isdisjoint(among):
        return "the budget ran out before that was settled"
    tasks = sorted(among & (turning | worst.subject if rule.agency else turning))
    said = (
        f"{str(catalog.procedures[task.procedure].chart[task.id])!r} "
        + (f"is by {agent(task).label}" if agent(task).label else "has no agent")
        for task in tasks
    )
    listing = ", ".join(list(dict.fromkeys(said))[:_MOST_NAMED])
    return f"the models do not settle who does what ({listing})"
