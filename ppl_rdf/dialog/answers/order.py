"""Answers about order: what comes after or before a step, beside it, or again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product

from ppl_rdf.behaviour.call_summaries import CallSummaries, Context
from ppl_rdf.behaviour.relations import Occurs, Relation, Relations
from ppl_rdf.dialog.answer import (
    Answer,
    AnswerVerdict,
    Evidence,
    StepRef,
    UnanswerableError,
    listing,
)
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.events import correspondents, prompts, recurring_prompts, sequels, told
from ppl_rdf.dialog.answers.pairs import Pair, Side
from ppl_rdf.dialog.answers.paths import backward, onward, reach, stopping_at, worded
from ppl_rdf.dialog.resolve.topics import Topic, steps_of
from ppl_rdf.flow.control_flow import ARRIVING, BEGINNING, LEAVING, WORKING, Edge, flow_graph
from ppl_rdf.flow.links import Link
from ppl_rdf.model.steps import Outcome, Scope, Task, Wait

_MOST_BEFORE = 20


def under(link: Link) -> str:
    return "" if link.condition is None else f" if {worded(link.condition)}"


def outcomes_text(whole: StepRef, found: Sequence[Link]) -> str:
    """Where some links lead, with those under one condition together."""
    by_condition: defaultdict[str, list[object]] = defaultdict(list)
    for link in found:
        ending = f"{whole} {'fails' if link.outcome is Outcome.FAILURE else 'ends'}"
        by_condition[under(link)].append(whole.beside(link.after) if link.after else ending)
    return "; ".join(
        f"{listing(outcomes)}{condition}" for condition, outcomes in by_condition.items()
    )


def targets(whole: StepRef, found: Iterable[Link]) -> list[StepRef]:
    return [whole.beside(link.after) for link in found if link.after]


def _placed(sentences: Sequence[tuple[StepRef, str]]) -> str:
    """One sentence as it is; several, each with its procedure."""
    texts = dict.fromkeys(text for _, text in sentences)
    placed = dict.fromkeys(f"In {spot.whole}: {text}" for spot, text in sentences)
    return " ".join(texts if len(texts) == 1 else placed)


def after(atlas: Atlas, topic: Topic) -> Answer:
    sentences, steps, evidence = [], [], []
    for spot in steps_of(topic):
        found = following(spot)
        sentences.append((spot, f"After {spot}: {outcomes_text(spot.whole, found) or 'nothing'}."))
        steps += targets(spot, found)
        evidence += [Evidence(each.label, each) for each in (spot, *targets(spot, found))]
        events = sequels(spot)
        evidence += [Evidence(f"on the way: {told(each)}", each) for each in events]
        evidence += (line for s in (spot, *events) for line in correspondents(s, sending=True))
        if any(link.outcome is Outcome.SUCCESS for link in found):
            for caller in atlas.callers(spot.whole):
                then = outcomes_text(caller.whole, following(caller))
                evidence.append(Evidence(f"once it ends, in {caller.whole}: {then}", caller))
    return Answer(_placed(sentences), None, steps or topic.steps, list(dict.fromkeys(evidence)))


def following(spot: StepRef) -> Sequence[Link]:
    chart = spot.procedure.chart
    graph = flow_graph(chart)
    return onward(chart, graph, graph.get((WORKING, spot.id), [Edge((LEAVING, spot.id))]))


def before(_: Atlas, topic: Topic) -> Answer:
    sentences, steps, evidence = [], [], []
    for spot in steps_of(topic):
        found, further = _preceding(spot)
        previous = [spot.beside(link.before) for link in found if link.before]
        texts = (
            f"{spot.beside(k.before) if k.before else f'the start of {spot.whole}'}{under(k)}"
            for k in found
        )
        listed = "; ".join([*texts, *[f"or {further} more"] * bool(further)]) or "nothing"
        events = prompts(spot)
        awaited = listing(each for each in events if isinstance(each.step, Wait))
        waiting = f" On the way it may wait for {awaited}." if awaited else ""
        sentences.append((spot, f"Directly before {spot}: {listed}.{waiting}"))
        evidence += [Evidence(f"on the way: {told(each)}", each) for each in events]
        evidence += (line for s in (spot, *events) for line in correspondents(s, sending=False))
        steps += previous
        evidence += [Evidence(each.label, each) for each in (*previous, spot)]
    return Answer(_placed(sentences), None, steps or topic.steps, list(dict.fromkeys(evidence)))


def _preceding(spot: StepRef) -> tuple[Sequence[Link], int]:
    """The links into a step from the nearest tasks, and how many more there are."""
    chart = spot.procedure.chart
    graph = stopping_at(flow_graph(chart), spot)
    goals = [(ARRIVING, spot.id), (LEAVING, spot.id)][: 1 if isinstance(spot.step, Task) else 2]
    points = reach(backward(graph), goals, through_tasks=False)
    origins = [point for point in points if point[0] == WORKING or point == BEGINNING]
    found = [
        link._replace(before=origin[1])
        for origin in origins[:_MOST_BEFORE]
        for link in onward(chart, graph, graph[origin])
        if link.after == spot.id
    ]
    return found, len(origins[_MOST_BEFORE:])


def relations_in(atlas: Atlas, spot: StepRef) -> Relations:
    return Relations(CallSummaries(atlas.catalog), Context(spot.ref))


def _tasks_of(topic: Topic) -> Sequence[StepRef]:
    """Those of a sub-process stand for it."""
    spots = (
        each for s in steps_of(topic) for each in (s.inside if isinstance(s.step, Scope) else [s])
    )
    if tasks := [spot for spot in spots if isinstance(spot.step, Task)]:
        return tasks
    raise UnanswerableError(f"{topic} is not a task, and that is known only of tasks.")


def beside(atlas: Atlas, topic: Topic) -> Answer:
    steps: list[StepRef] = []
    notes: list[str] = []
    for spot in _tasks_of(topic):
        relations = relations_in(atlas, spot)
        steps += [spot.beside(t.id) for t in relations.related(spot.id, Relation.CONCURRENT)]
        notes += relations.notes
    inner = {each for spot in topic.steps for each in spot.inside}
    steps = [spot for spot in steps if spot not in inner]
    evidence = [
        *(Evidence(each.label, each) for each in steps or topic.steps),
        *map(Evidence, notes),
    ]
    text = f"Side by side with {topic}, in its procedure: {listing(steps) or 'nothing'}."
    return Answer(text, None, steps or topic.steps, evidence)


def repeats(atlas: Atlas, topic: Topic) -> Answer:
    if any(isinstance(spot.step, Scope) for spot in steps_of(topic)):
        side = Side(topic, topic.steps[:1])
        again = Pair(atlas, side, side).in_order(side, side)
        found = Evidence(f"{topic} can come round again", topic.steps[0]) if again else None
    else:
        found = recurrence(atlas, _tasks_of(topic), partial(relations_in, atlas))
    if found:
        return Answer(f"Yes: {topic} can repeat.", AnswerVerdict.YES, topic.steps, [found])
    evidence = [Evidence(spot.label, spot) for spot in topic.steps]
    return Answer(
        f"No: {topic} occurs at most once in a run.", AnswerVerdict.NO, topic.steps, evidence
    )


def recurrence(
    atlas: Atlas, tasks: Sequence[StepRef], relations_of: Callable[[StepRef], Relations]
) -> Evidence | None:
    """How some tasks come twice in a run of their procedure, or of one that leads to them."""
    for task in tasks:
        if task.ref in atlas.below(atlas.callees(task)):
            return Evidence(f"{task} can lead to {task.whole} again", task)
    unsure = False
    for whole, standing in atlas.stand_ins(tasks).items():
        relations = relations_of(whole)
        live = (spot for spot in standing if relations.occurs(spot.id) is not Occurs.NEVER)
        if event := next((each for spot in live for each in recurring_prompts(spot)), None):
            return Evidence(f"each time: {told(event)}", event)
        for one, other in product(standing, repeat=2):
            holds = relations.holds(one.id, Relation.MAY_PRECEDE, other.id)
            unsure = unsure or holds is None
            if holds:
                how = f"{one} can come round again" if one == other else f"{one}, then {other}"
                return Evidence(f"in {whole}: {how}", other)
    if unsure:
        raise UnanswerableError(f"The search for a repeat of {tasks[0]} ran out of budget.")
    return None
