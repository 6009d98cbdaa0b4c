"""Answers about order: what comes after or before a step, first, last, or beside it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from ppl_rdf.behaviour.calls import Calls, Context
from ppl_rdf.behaviour.moves import Move
from ppl_rdf.behaviour.reduction import Reducer
from ppl_rdf.behaviour.relations import Relation, Relations
from ppl_rdf.behaviour.space import Space
from ppl_rdf.dialog.answers import (
    Answer,
    Evidence,
    Spot,
    UnanswerableError,
    Verdict,
    listing,
    without_verdict,
)
from ppl_rdf.dialog.atlas import Atlas
from ppl_rdf.dialog.paths import backward, onward, reach, stopping_at, unwaiting, worded
from ppl_rdf.dialog.topics import Topic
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


def _steps_of(topic: Topic) -> Sequence[Spot]:
    if not topic.steps:
        raise UnanswerableError(f"{topic} is a whole procedure, and no other has it as a step.")
    return topic.steps


def _placed(sentences: Sequence[tuple[Spot, str]]) -> str:
    """One sentence as it is; several, each with its procedure."""
    texts = dict.fromkeys(text for _, text in sentences)
    placed = dict.fromkeys(f"In {spot.whole}: {text}" for spot, text in sentences)
    return " ".join(texts if len(texts) == 1 else placed)


def after(atlas: Atlas, topic: Topic) -> Answer:
    sentences, steps, evidence = [], [], []
    for spot in _steps_of(topic):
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
    for spot in _steps_of(topic):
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
    if tasks := [spot for spot in _steps_of(topic) if isinstance(spot.step, Task)]:
        return tasks
    raise UnanswerableError(f"{topic} is not a task, and only tasks can be compared in that way.")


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
    for whole, standing in _stand_ins(atlas, _tasks_of(topic)).items():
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


def _stand_ins(atlas: Atlas, tasks: Sequence[Spot]) -> dict[Spot, list[Spot]]:
    """For each procedure that leads to some tasks, nearest first: them, or the calls that do."""
    above = atlas.above(task.whole for task in tasks)
    found: dict[Spot, list[Spot]] = {whole: [] for whole in above}
    for spot in dict.fromkeys((*tasks, *(c for whole in above for c in atlas.callers(whole)))):
        found[spot.whole].append(spot)
    return found


def _pairs(atlas: Atlas, one: Topic, other: Topic) -> Iterator[tuple[Relations, Spot, Spot]]:
    """The pairs that stand for two topics in the nearest procedure that has both."""
    ones, others = (_stand_ins(atlas, _tasks_of(topic)) for topic in (one, other))
    shared = [whole for whole in ones if whole in others]
    direct = [w for w in shared if {*ones[w]} & {*one.steps} and {*others[w]} & {*other.steps}]
    for whole in (*direct, *shared):
        if pairs := [(a, b) for a, b in product(ones[whole], others[whole]) if a != b]:
            relations = _relations(atlas, whole)
            return ((relations, a, b) for a, b in pairs)
    raise UnanswerableError(f"No one procedure has both {one} and {other}.")


def _any(found: Iterable[bool | None]) -> bool:
    values = set(found)
    if True not in values and None in values:
        raise UnanswerableError("The search for that order ran out of budget.")
    return True in values


def _about(pairs: Sequence[tuple[Relations, Spot, Spot]], verdict: Verdict, text: str) -> Answer:
    steps = list(dict.fromkeys([*(a for _, a, _ in pairs), *(b for _, _, b in pairs)]))
    notes = map(Evidence, pairs[0][0].notes)
    evidence = [*(Evidence(spot.label, spot) for spot in steps), *notes]
    return Answer(f"{verdict.title()}: in {steps[0].whole}, {text}.", verdict, steps, evidence)


def concurrent(atlas: Atlas, one: Topic, other: Topic) -> Answer:
    pairs = list(_pairs(atlas, one, other))
    if _any(r.holds(a.id, Relation.CONCURRENT, b.id) for r, a, b in pairs):
        return _about(pairs, Verdict.YES, f"{one} and {other} can run side by side")
    return _about(pairs, Verdict.NO, f"{one} and {other} never run side by side")


def precedes(atlas: Atlas, one: Topic, other: Topic, *, possibly: bool = False) -> Answer:
    """Loops do not count against a yes: it is enough that the first of one is before the other."""
    pairs = list(_pairs(atlas, one, other))
    forward = _any(r.holds(a.id, Relation.MAY_PRECEDE, b.id) for r, a, b in pairs)
    backward = _any(r.holds(b.id, Relation.MAY_PRECEDE, a.id) for r, a, b in pairs)
    if not forward:
        text = f"{other} comes before {one}" if backward else f"no run has both {one} and {other}"
        return _about(pairs, Verdict.NO, text)
    if not backward:
        return _about(pairs, Verdict.YES, f"{one} comes before {other} whenever both occur")
    if possibly:
        return _about(pairs, Verdict.YES, f"{one} can come before {other}, and also after it")
    if not _any(r.holds(a.id, Relation.CONCURRENT, b.id) for r, a, b in pairs):
        ones, others = {a.id for _, a, _ in pairs}, {b.id for _, _, b in pairs}
        for verdict, early, late, ids in (
            (Verdict.YES, one, other, (others, ones)),
            (Verdict.NO, other, one, (ones, others)),
        ):
            if not _can_lead(pairs[0][0], *ids):
                return _about(
                    pairs, verdict, f"{early} comes first, though it can recur after {late}"
                )
    return _about(pairs, Verdict.SOMETIMES, f"{one} and {other} can come in either order")


def must_precede(atlas: Atlas, one: Topic, other: Topic) -> Answer:
    """A yes also takes that no successful run has the second without the first."""
    order = precedes(atlas, one, other)
    if order.verdict is not Verdict.YES or without(atlas, other, one).verdict is Verdict.NO:
        return order
    text = f"{one} comes before {other} where it occurs, but {other} can do without it"
    return _about(list(_pairs(atlas, one, other)), Verdict.SOMETIMES, text)


def both(atlas: Atlas, one: Topic, other: Topic) -> Answer:
    pairs = list(_pairs(atlas, one, other))
    orders = [*pairs, *((r, b, a) for r, a, b in pairs)]
    if not _any(r.holds(a.id, Relation.MAY_PRECEDE, b.id) for r, a, b in orders):
        return _about(pairs, Verdict.NO, f"no run has both {one} and {other}")
    return _about(pairs, Verdict.YES, f"a run can have both {one} and {other}")


def without(atlas: Atlas, one: Topic, other: Topic) -> Answer:
    """Only for two steps of one procedure: that a call occurs says little of what is in it."""
    pairs = list(_pairs(atlas, one, other))
    (relations, a, b), *further = pairs
    if further or a not in one.steps or b not in other.steps:
        raise UnanswerableError(f"I cannot tell whether every run with {one} has {other}.")
    if _any([relations.holds(a.id, Relation.REQUIRES, b.id)]):
        return _about(pairs, Verdict.NO, f"every successful run with {one} has {other}")
    if relations.evidence(a.id, Relation.REQUIRES, b.id) is None:
        raise UnanswerableError(f"No successful run has {one}, with or without {other}.")
    return _about(pairs, Verdict.YES, f"a successful run can have {one} without {other}")


def earlier(atlas: Atlas, one: Topic, other: Topic) -> Answer:
    return without_verdict(precedes(atlas, one, other))


def _can_lead(relations: Relations, early: set[str], late: set[str]) -> bool:
    """Whether some run may have both, and begin with one of the first. They are not concurrent."""
    game = relations.calls.game(relations.context)
    space = Space(game, Reducer(game, lenient=False))

    def advance(seen: str, move: Move) -> str:
        mark = "e" if move.step.id in early else "l" if move.step.id in late else ""
        return seen + mark if move.occurs and mark not in seen else seen

    return not space.complete or space.watch("", advance, lambda _, seen: seen == "el") is not None
