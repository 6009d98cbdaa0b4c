"""What is said of the runs of random charts holds by brute force. To decline is allowed.

Set PPL_SEEDS to a number to try more charts.
"""

import os
import random
from collections import Counter
from itertools import permutations

from ppl_rdf.dialog.answer import UnanswerableError
from ppl_rdf.dialog.answerer import QuestionAnswerer
from ppl_rdf.dialog.answers import first_last, two_steps
from ppl_rdf.dialog.answers.sides import pair_of
from ppl_rdf.dialog.resolve.topics import Topic
from tests.behaviour.generators import nested_chart, random_chart
from tests.behaviour.oracle import TooBigError, World
from tests.behaviour.token_rules import is_triggered, kind

SEEDS = int(os.environ.get("PPL_SEEDS", "0")) or 120
MOST_PAIRS = 8


class Runs:
    """The oracle's facts about tasks, which are named by their ids."""

    def __init__(self, procedure):
        self.world = world = World([procedure], limit=150)
        self.tasks = {task.id for task in procedure.chart.tasks}
        scopes = (step.id for step in procedure.chart.steps if is_triggered(step))
        self.triggered = {step for scope in scopes for step in world.pools[0].within(scope)}
        steps = procedure.chart.steps
        self.is_flat = not any(step.scope or getattr(step, "repeat", None) for step in steps)
        self.live = self.named(world.occurring(world.edges))
        self.is_signalled = any(kind(step) == "signal" for step in steps)
        self.later = {task: self.named(world.later(("p", task))) for task in self.tasks}
        pairs = {(a[1], b[1]) for a, b in world.concurrent() if a and b}
        self.beside = {task: {b for a, b in pairs if a == task} & self.tasks for task in self.tasks}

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

    def leads(self, one, other):
        """Whether some run has both, and `one` before any `other`."""
        return other in self.next_in(self.after(one, self.before([other])))

    def lacks(self, one, other):
        return self.world.succeeds(self.after(one, self.before([other]), [other]))

    def is_left_open(self, one, other):
        """Whether some successful run has `one`, and no `other` after it."""
        return self.world.succeeds(self.after(one, without=[other]))


def surveys(adviser, runs):
    world = runs.world
    occurs = {task: world.occurs(("p", task)) for task in runs.tasks}
    for question, expected in {
        "Which steps are optional?": {t for t in runs.live if occurs[t] == "sometimes"},
        "Which steps are mandatory?": {t for t in runs.live if occurs[t] == "always"},
        "Which steps can repeat?": {t for t in runs.live if t in runs.later[t]},
        "Which steps run in parallel?": {t for t in runs.live if runs.beside[t]},
        "Which steps are dead?": runs.tasks - runs.live,
    }.items():
        answer = adviser.ask(question)
        # The oracle fires a handler once, and a signal may come again.
        if answer.verdict != "unknown" and not ("repeat" in question and runs.is_signalled):
            yield question, {spot.id for spot in answer.steps} == expected, answer
    answer = adviser.ask("Can it get stuck?")
    is_stuck = bool(world.problems() & {"deadlock", "livelock"})
    yield "stuck", answer.verdict in ("unknown", "yes" if is_stuck else "no"), answer


def verdict(ever, always=True):
    return "no" if not ever else "yes" if always else "sometimes"


def is_first(runs, task, answer):
    firsts = runs.next_in(runs.before(runs.tasks))
    return answer.verdict == verdict(task in firsts, firsts - runs.triggered <= {task})


def is_last(runs, task, answer):
    ever = runs.world.succeeds(runs.after(task, without=runs.tasks))
    return answer.verdict == verdict(ever, runs.later[task] <= {task})


def directly_precedes(runs, one, other, answer):
    """A task that runs beside either of them does not count as between them."""
    apart = runs.tasks - runs.beside[one] - runs.beside[other]
    if answer.verdict == "no":
        is_next = other in runs.next_in(runs.after(one, without=runs.tasks))
        return not is_next or other in runs.beside[one]
    ever = other in runs.next_in(runs.after(one, without=apart))
    return ever and not (answer.verdict == "yes" and runs.is_left_open(one, other))


def leads_to(runs, one, other, answer):
    always = not (runs.is_left_open(one, other) or other in runs.beside[one])
    return answer.verdict == verdict(other in runs.later[one], always)


def implies(runs, one, other, answer):
    both = other in runs.later[one] or one in runs.later[other]
    return answer.verdict == verdict(both, not runs.lacks(one, other))


def ordered(runs, one, other, answer):
    orders = runs.leads(one, other) + runs.leads(other, one)
    return answer.verdict == [None, "yes", "no"][2 if other in runs.beside[one] else orders]


def exclusive(runs, one, other, answer):
    return answer.verdict == verdict(other not in runs.later[one] and one not in runs.later[other])


def between(runs, one, other, answer):
    """It lists what some run has between them, and all of that which is not beside either.

    It follows arcs, so it may miss a way round a repeated task or out of a sub-process.
    """
    if not answer.sentence.startswith("On the way"):
        return other not in runs.later[one] or other in runs.beside[one] or not runs.is_flat
    states = runs.after(one, without=[one, other])
    passed = {
        task
        for task in runs.tasks - {one, other}
        if other in runs.next_in(runs.after(task, states, [one, other]))
    }
    listed = {spot.id for spot in answer.steps} & runs.tasks
    sure = passed - runs.beside[one] - runs.beside[other] if runs.is_flat else set()
    possible = {task for task in runs.later[one] if other in runs.later[task]}
    return other in runs.later[one] and sure <= listed <= possible


def comparisons(seed):
    catalog = random_chart(seed) if seed % 3 else nested_chart(seed)
    (procedure,) = catalog.procedures.values()
    try:
        runs = Runs(procedure)
    except TooBigError:
        return
    adviser = QuestionAnswerer(catalog)
    yield from surveys(adviser, runs)
    atlas = adviser.atlas
    topics = {t: Topic(t, [atlas.spot(procedure, t)], (), 1) for t in sorted(runs.tasks)}
    pairs = list(permutations(topics, 2))
    pairs = random.Random(seed).sample(pairs, min(len(pairs), MOST_PAIRS))
    cases = [(check, [task]) for check in (is_first, is_last) for task in topics]
    checks = (directly_precedes, leads_to, implies, ordered, exclusive, between)
    for check, tasks in [*cases, *((check, pair) for check in checks for pair in pairs)]:
        name, asked = check.__name__, [topics[task] for task in tasks]
        try:
            if len(asked) == 1:
                answer = getattr(first_last, name)(atlas, *asked)
            else:
                answer = getattr(two_steps, name)(pair_of(atlas, *asked))
        except UnanswerableError:
            continue
        yield name, check(runs, *tasks, answer), (tasks, answer)


def test_no_answer_is_wrong_and_each_kind_is_answered():
    answered = Counter()
    for seed in range(SEEDS):
        for name, is_right, answer in comparisons(seed):
            assert is_right, (seed, name, answer)
            answered[name] += 1
    assert len(answered) == 14 and min(answered.values()) > SEEDS / 2
