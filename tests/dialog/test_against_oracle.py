"""What is said of the runs of random charts, when asked in words, holds by brute force.

An answer may be declined only where the oracle agrees that there is nothing to say.
Set PPL_SEEDS to a number to try more charts.
"""

import os
import random
from collections import Counter
from dataclasses import replace
from itertools import permutations

import pytest

from ppl_rdf.behaviour import Finding, Runs
from ppl_rdf.dialog import QuestionAnswerer
from ppl_rdf.dialog.answer import AnswerVerdict, UnanswerableError
from ppl_rdf.dialog.answers import surveys as survey_answers
from ppl_rdf.dialog.answers import two_steps
from tests.behaviour.oracle import TooBigError, World
from tests.behaviour.token_rules import is_triggered, kind
from tests.dialog.named_charts import named_chart

SEEDS = int(os.environ.get("PPL_SEEDS", "0")) or 45
MOST_PAIRS = 4


class Oracle:
    """The oracle's facts about tasks, which are named by their ids."""

    def __init__(self, procedure):
        self.world = world = World([procedure], limit=150)
        self.chart = chart = procedure.chart
        self.tasks = {task.id for task in chart.tasks}
        scopes = (step.id for step in chart.steps if is_triggered(step))
        self.triggered = {step for scope in scopes for step in world.pools[0].within(scope)}
        self.is_crowded = bool(world.shows("lack-of-synchronisation"))
        self.live = self.next_in(world.edges)
        self.is_signalled = any(kind(step) == "signal" for step in chart.steps)
        # Events and empty rounds can bring together tasks that no path joins.
        repeats = any(getattr(step, "repeat", None) for step in chart.steps)
        self.is_plain = not (chart.handlers or repeats or self.is_signalled)
        self.later = {task: self.named(world.later(("p", task))) for task in self.tasks}
        pairs = {(a[1], b[1]) for a, b in world.concurrent() if a and b}
        self.beside = {task: {b for a, b in pairs if a == task} & self.tasks for task in self.tasks}
        self.firsts = self.next_in(self.before(self.tasks))
        self.lasts = {t for t in self.tasks if world.succeeds(self.after(t, without=self.tasks))}

    def named(self, keys):
        return {step for _, step in keys} & self.tasks

    def after(self, task, states=None, without=()):
        """The states after a task, by runs that then have none of some tasks."""
        states = self.world.edges if states is None else states
        return self.world.following(("p", task), states, {("p", each) for each in without})

    def before(self, tasks):
        return self.world.reach([self.world.start], {("p", each) for each in tasks})

    def next_in(self, states):
        return self.named(self.world.occurring(states))

    def adjacent(self, task):
        return self.next_in(self.after(task, without=self.tasks))

    def unordered(self, task):
        """Those beside a task. Where two tokens meet, it may be beside itself."""
        return self.beside[task] | ({task} if self.is_crowded else set())

    def leads(self, one, other):
        """Whether some run has both, and `one` before any `other`."""
        return other in self.next_in(self.after(one, self.before([other])))

    def succeeds_with(self, task):
        return self.world.succeeds(self.after(task))

    def lacks(self, one, other):
        return self.world.succeeds(self.after(one, self.before([other]), [other]))

    def is_left_open(self, one, other):
        """Whether some successful run has `one`, and no `other` after it."""
        return self.world.succeeds(self.after(one, without=[other]))

    def spoken_of(self, answer):
        """The tasks that an answer's sentence names after its colon."""
        said = answer.sentence.partition(":")[2].partition(" stuck at ")[0]
        said = ";".join(part.partition(" if ")[0] for part in said.split(";"))
        return {task for task in self.tasks if f"“{self.chart[task].label}”" in said}

    def lists(self, answer, real, sure):
        """Whether an answer names only what is real and, on a plain chart, all that is sure."""
        named = self.spoken_of(answer)
        return answer.verdict is None and (sure if self.is_plain else set()) <= named <= real


def verdict(ever, always=True):
    return "no" if not ever else "yes" if always else "sometimes"


def listed(answer):
    return None if answer.verdict == "unknown" else {spot.id for spot in answer.steps}


def occurring(oracle, how):
    if not oracle.world.succeeds(oracle.world.edges):
        return None
    return {task for task in oracle.live if oracle.world.occurs(("p", task)) == how}


def repeating(oracle, answer):
    """The oracle fires a handler once, and an event may come again."""
    found = {task for task in oracle.live if task in oracle.later[task]}
    is_once = all(h.interrupting for each in oracle.chart.handlers.values() for h in each)
    return found == listed(answer) if is_once else found <= listed(answer) <= oracle.live


def stuck(oracle, answer):
    return answer.verdict == verdict(oracle.world.problems() & {"deadlock", "livelock"})


def first(oracle, answer):
    return oracle.lists(answer, oracle.firsts, oracle.firsts)


def last(oracle, answer):
    return listed(answer) == oracle.spoken_of(answer) == oracle.lasts


def after(oracle, task, answer):
    real, states = oracle.adjacent(task), oracle.after(task, without=oracle.tasks)
    is_stuck = any(oracle.world.ending(state) == "stuck" for state in states)
    return (
        oracle.lists(answer, real, real - oracle.unordered(task))
        and ("stuck" in answer.sentence) == is_stuck
        and answer.sentence.startswith("No run") == (task not in oracle.live)
    )


def before(oracle, task, answer):
    real = {each for each in oracle.tasks if task in oracle.adjacent(each)}
    from_start = "the start of" in answer.sentence
    return (
        oracle.lists(answer, real, real - oracle.unordered(task))
        and (from_start == (task in oracle.firsts) or not (from_start or oracle.is_plain))
        and answer.sentence.startswith("No run") == (task not in oracle.live)
    )


def is_first(oracle, task, answer):
    firsts = oracle.firsts
    return answer.verdict == verdict(task in firsts, firsts - oracle.triggered <= {task})


def is_last(oracle, task, answer):
    ends_all = oracle.later[task] <= {task}
    if task not in oracle.lasts and (ends_all or not oracle.lasts):
        return answer.verdict == "unknown" and not oracle.succeeds_with(task)
    return answer.verdict == verdict(task in oracle.lasts, ends_all)


def directly_precedes(oracle, one, other, answer):
    is_next, is_beside = other in oracle.adjacent(one), other in oracle.beside[one]
    if not is_next or is_beside:
        return answer.verdict == "no" or (is_next and answer.verdict == "sometimes")
    if oracle.is_left_open(one, other) or not oracle.succeeds_with(one):
        return answer.verdict == "sometimes"
    # Where every path is untested and leads to it, nothing else is an answer.
    is_sure = oracle.is_plain and " if " not in answer.sentence and oracle.adjacent(one) == {other}
    return answer.verdict in (("yes",) if is_sure else ("yes", "sometimes"))


def leads_to(oracle, one, other, answer):
    if other in oracle.later[one] and not oracle.succeeds_with(one):
        return answer.verdict == "unknown"
    always = not (oracle.is_left_open(one, other) or other in oracle.beside[one])
    return answer.verdict == verdict(other in oracle.later[one], always)


def implies(oracle, one, other, answer):
    both = other in oracle.later[one] or one in oracle.later[other]
    if both and not oracle.succeeds_with(one):
        return answer.verdict == "unknown"
    return answer.verdict == verdict(both, not oracle.lacks(one, other))


def ordered(oracle, one, other, answer):
    orders = oracle.leads(one, other) + oracle.leads(other, one)
    return answer.verdict == [None, "yes", "no"][2 if other in oracle.beside[one] else orders]


def exclusive(oracle, one, other, answer):
    together = other in oracle.later[one] or one in oracle.later[other]
    return answer.verdict == verdict(not together)


def between(oracle, one, other, answer):
    """It lists only what some run has between them, and all of that which is beside neither."""
    if not answer.sentence.startswith("On the way"):
        is_pointless = other not in oracle.later[one] or other in oracle.beside[one]
        return is_pointless and answer.verdict is None
    states = oracle.after(one, without=[one, other])
    passed = {
        task
        for task in oracle.tasks - {one, other}
        if other in oracle.next_in(oracle.after(task, states, [one, other]))
    }
    sure = passed - oracle.beside[one] - oracle.beside[other]
    return other in oracle.later[one] and sure <= listed(answer) & oracle.tasks <= passed


QUESTIONS = {
    "Which steps are optional?": lambda o, a: listed(a) == occurring(o, "sometimes"),
    "Which steps are mandatory?": lambda o, a: listed(a) == occurring(o, "always"),
    "Which steps run in parallel?": lambda o, a: listed(a) == {t for t in o.live if o.beside[t]},
    "Which steps are dead?": lambda o, a: listed(a) == o.tasks - o.live,
    "Which steps can repeat?": repeating,
    "Can it get stuck?": stuck,
    "What comes first?": first,
    "What comes last?": last,
    "What comes after {}?": after,
    "What comes before {}?": before,
    "Is {} the first step?": is_first,
    "Is {} the last step?": is_last,
    "Does {} come directly before {}?": directly_precedes,
    "Is {} followed by {}?": leads_to,
    "Does {} imply {}?": implies,
    "Do {} and {} come in a fixed order?": ordered,
    "Do {} and {} exclude each other?": exclusive,
    "What comes between {} and {}?": between,
}


def comparisons(seed, questions=QUESTIONS):
    """Each question about a chart, whether its answer is right, and what was said."""
    catalog = named_chart(seed)
    (procedure,) = catalog.procedures.values()
    try:
        oracle = Oracle(procedure)
    except TooBigError:
        return
    answerer, tasks = QuestionAnswerer(catalog), sorted(oracle.tasks)
    pairs = list(permutations(tasks, 2))
    pairs = random.Random(seed).sample(pairs, min(len(pairs), MOST_PAIRS))
    for form in questions if tasks else ():
        for asked in ([()], [(task,) for task in tasks], pairs)[form.count("{}")]:
            answer = answerer.ask(form.format(*(procedure.chart[task].label for task in asked)))
            yield form, QUESTIONS[form](oracle, *asked, answer), (seed, asked, answer)


def test_every_answer_is_right():
    asked = Counter()
    for seed in range(SEEDS):
        for form, is_right, said in comparisons(seed):
            assert is_right, (form, said)
            asked[form] += 1
    assert len(asked) == len(QUESTIONS) and min(asked.values()) > SEEDS / 2


def stuck_is_unknown(patch):
    def decline(*_, **__):
        raise UnanswerableError("Who knows?")

    patch.setattr(survey_answers._Runs, "faults", decline)


def directly_is_never_yes(patch):
    about = two_steps._about

    def doubting(*arguments):
        answer = about(*arguments)
        return (
            replace(answer, verdict=AnswerVerdict.SOMETIMES) if answer.verdict == "yes" else answer
        )

    patch.setattr(two_steps, "_about", doubting)


def between_ignores_scopes(patch):
    real = Runs.between

    def careless(runs, one, other):
        has_scopes = any(step.scope for step in runs.procedures[0].chart.steps)
        return Finding([]) if has_scopes else real(runs, one, other)

    patch.setattr(Runs, "between", careless)


@pytest.mark.parametrize(
    ("plant", "form"),
    [
        (stuck_is_unknown, "Can it get stuck?"),
        (directly_is_never_yes, "Does {} come directly before {}?"),
        (between_ignores_scopes, "What comes between {} and {}?"),
    ],
)
def test_a_planted_fault_is_caught(monkeypatch, plant, form):
    plant(monkeypatch)
    assert not all(right for seed in range(SEEDS) for _, right, _ in comparisons(seed, [form]))
