"""Answers about order: what comes after or before a step, first, last, or beside it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from ppl_rdf.behaviour.calls import Calls, Context
from ppl_rdf.behaviour.relations import Relation, Relations
from ppl_rdf.dialog.answers import (
    Answer,
    Evidence,
    Spot,
    UnanswerableError,
    Verdict,
    listing,
)
from ppl_rdf.dialog.atlas import Atlas
from ppl_rdf.dialog.paths import backward, onward, reach, stopping_at, unwaiting, worded
from ppl_rdf.dialog.topics import Topic, steps_of
from ppl_rdf.model.links import Link, links
from ppl_rdf.model.steps import Outcome, Task
from ppl_rdf.model.ways import ARRIVING, BEGINNING, LEAVING, WORKING, Way, ways

_MOST_BEFORE = 20


def _under(link: Link) -> str:
    return "" if link.condition is None else f" if {worded(link.condition)}"


def outcomes_text(whole: Spot, found: Sequence[Link]) -> str:
    """Where some links lead, with those under one condition together."""
    under: defaultdict[str, list[object]] = defaultdict(list)
    for link in found:
        ending = f"{whole} {'fails' if link.outcome is Outcome.FAILURE else 'ends'}"
        under[_under(link)].append(whole.beside(link.after) if link.after else ending)
    return "; ".join(f"{listing(outcomes)}{condition}" for condition, outcomes in under.items())


def targets(whole: Spot, found: Iterable[Link]) -> list[Spot]:
    return [whole.beside(link.after) for link in found if link.after]


def _placed(sentences: Sequence[tuple[Spot, str]]) -> str:
    """One sentence as it is; several, each with its procedure."""
    texts = dict.fromkeys(text for _, text in sentences)
    placed = dict.fromkeys(f"In {spot.whole}: {text}" for spot, text in sentences)
    return " ".join(texts if len(texts) == 1 else placed)


def after(atlas: Atlas, topic: Topic) -> Answer:
    sentences, steps, evidence = [], [], []
    for spot in steps_of(topic):
        found = _following(spot)
        sentences.append((spot, f"After {spot}: {outcomes_text(spot.whole, found) or 'nothing'}."))
        steps += targets(spot, found)
        evidence += [Evidence(each.label, each) for each in (spot, *targets(spot, found))]
        if any(link.outcome is Outcome.SUCCESS for link in found):
            for caller in atlas.callers(spot.whole):
                then = outcomes_text(caller.whole, _following(caller))
                evidence.append(Evidence(f"once it ends, in {caller.whole}: {then}", caller))
    return Answer(_placed(sentences), None, steps or topic.steps, list(dict.fromkeys(evidence)))


def _following(spot: Spot) -> Sequence[Link]:
    chart = spot.procedure.chart
    graph = ways(chart)
    return onward(chart, graph, graph.get((WORKING, spot.id), [Way((LEAVING, spot.id))]))


def before(_: Atlas, topic: Topic) -> Answer:
    sentences, steps, evidence = [], [], []
    for spot in steps_of(topic):
        found, further = _preceding(spot)
        previous = [spot.beside(link.before) for link in found if link.before]
        texts = (
            f"{spot.beside(k.before) if k.before else f'the start of {spot.whole}'}{_under(k)}"
            for k in found
        )
        listed = "; ".join([*texts, *[f"or {further} more"] * bool(further)]) or "nothing"
        sentences.append((spot, f"Directly before {spot}: {listed}."))
        steps += previous
        evidence += [Evidence(each.label, each) for each in (*previous, spot)]
    return Answer(_placed(sentences), None, steps or topic.steps, list(dict.fromkeys(evidence)))


def _preceding(spot: Spot) -> tuple[Sequence[Link], int]:
    """The links into a step from the nearest tasks, and how many more there are."""
    chart = spot.procedure.chart
    graph = stopping_at(ways(chart), spot)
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


def _procedures_of(topic: Topic) -> Sequence[Spot]:
    if not topic.procedures:
        raise UnanswerableError(f"{topic} is a step, and no procedure says how it is done.")
    return topic.procedures


def first(_: Atlas, topic: Topic) -> Answer:
    sentences, steps = [], []
    for whole in _procedures_of(topic):
        chart = whole.procedure.chart
        found = [link for link in links(chart, unwaiting(chart)) if not link.before]
        sentences.append(f"First in {whole}: {outcomes_text(whole, found)}.")
        steps += targets(whole, found)
    return Answer(" ".join(sentences), None, steps, [Evidence(s.label, s) for s in steps])


def last(_: Atlas, topic: Topic) -> Answer:
    sentences, steps = [], []
    for whole in _procedures_of(topic):
        chart = whole.procedure.chart
        found = links(chart, unwaiting(chart))
        ending = [k for k in found if k.before and k.outcome not in (None, Outcome.FAILURE)]
        texts = "; ".join(f"{whole.beside(link.before)}{_under(link)}" for link in ending)
        sentences.append(f"Last in {whole}: {texts or 'no task'}.")
        steps += [whole.beside(link.before) for link in ending]
    return Answer(" ".join(sentences), None, steps, [Evidence(s.label, s) for s in steps])


def _relations(atlas: Atlas, spot: Spot) -> Relations:
    return Relations(Calls(atlas.catalog), Context(spot.ref))


def _tasks_of(topic: Topic) -> Sequence[Spot]:
    if tasks := [spot for spot in steps_of(topic) if isinstance(spot.step, Task)]:
        return tasks
    raise UnanswerableError(f"{topic} is not a task, and that is known only of tasks.")


def beside(atlas: Atlas, topic: Topic) -> Answer:
    steps: list[Spot] = []
    notes: list[str] = []
    for spot in _tasks_of(topic):
        relations = _relations(atlas, spot)
        steps += [spot.beside(t.id) for t in relations.related(spot.id, Relation.CONCURRENT)]
        notes += relations.notes
    evidence = [
        *(Evidence(each.label, each) for each in steps or topic.steps),
        *map(Evidence, notes),
    ]
    text = f"Side by side with {topic}, in its procedure: {listing(steps) or 'nothing'}."
    return Answer(text, None, steps or topic.steps, evidence)


def repeats(atlas: Atlas, topic: Topic) -> Answer:
    """Twice in one run of its procedure, or of any procedure that leads to it."""
    unsure = False
    for whole, standing in atlas.stand_ins(_tasks_of(topic)).items():
        relations = _relations(atlas, whole)
        for one, other in product(standing, repeat=2):
            holds = relations.holds(one.id, Relation.MAY_PRECEDE, other.id)
            unsure = unsure or holds is None
            if holds:
                how = f"{one} can come round again" if one == other else f"{one}, then {other}"
                evidence = [Evidence(f"in {whole}: {how}", other)]
                return Answer(f"Yes: {topic} can repeat.", Verdict.YES, topic.steps, evidence)
    if unsure:
        raise UnanswerableError(f"The search for a repeat of {topic} ran out of budget.")
    evidence = [Evidence(spot.label, spot) for spot in topic.steps]
    return Answer(f"No: {topic} occurs at most once in a run.", Verdict.NO, topic.steps, evidence)
