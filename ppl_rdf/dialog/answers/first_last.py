"""Answers about what comes first and last, in a procedure or a sub-process."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.call_summaries import CallSummaries, Context
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.relations import Relation
from ppl_rdf.behaviour.statespace import StateSpace
from ppl_rdf.dialog.answer import (
    Answer,
    AnswerVerdict,
    Evidence,
    StepRef,
    UnanswerableError,
    listing,
)
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.events import prompts, told
from ppl_rdf.dialog.answers.order import outcomes_text, relations_in, targets, under
from ppl_rdf.dialog.answers.paths import onward, unwaiting
from ppl_rdf.dialog.resolve.topics import Topic, steps_of
from ppl_rdf.flow.control_flow import ROUND_BEGINS, ROUND_ENDS, Edge, ending
from ppl_rdf.flow.links import Link, links
from ppl_rdf.model.steps import End, Outcome, Scope, Start, Task


def _holders(topic: Topic) -> Sequence[StepRef]:
    holders = topic.procedures or [spot for spot in topic.steps if isinstance(spot.step, Scope)]
    if not holders:
        raise UnanswerableError(f"{topic} is a step, and no procedure says how it is done.")
    return holders


def _opening(holder: StepRef) -> Sequence[Link]:
    chart = holder.procedure.chart
    graph = unwaiting(chart)
    graph[ROUND_ENDS, holder.id] = [Edge(ending(Outcome.SUCCESS))]
    return onward(chart, graph, graph[ROUND_BEGINS, holder.id])


def _closing(holder: StepRef) -> Sequence[Link]:
    chart = holder.procedure.chart
    graph = unwaiting(chart)
    graph[ROUND_ENDS, holder.id] = [Edge(ending(Outcome.SUCCESS))]
    inside = {spot.id for spot in holder.inside}
    found = (link for link in links(chart, graph) if link.before in inside)
    return [link for link in found if link.outcome not in (None, Outcome.FAILURE)]


def first(atlas: Atlas, topic: Topic) -> Answer:
    sentences, steps, evidence = [], [], []
    for holder in _holders(topic):
        found = _opening(holder)
        if len(found) > 1 and not holder.id and (real := _firsts(_space(atlas, holder), holder)):
            # What waits at a join is as near to the start as what it waits for.
            found = [k for k in found if not k.after or holder.beside(k.after) in real] or found
        sentences.append(f"First in {holder}: {outcomes_text(holder, found)}.")
        steps += targets(holder, found)
    for spot in steps:
        starts = (each for each in prompts(spot) if isinstance(each.step, Start))
        evidence += [*(Evidence(told(each), each) for each in starts), Evidence(spot.label, spot)]
        for callee in atlas.callees(spot):
            evidence.append(Evidence(f"in it: {outcomes_text(callee, _opening(callee))}", callee))
    return Answer(" ".join(sentences), None, steps, list(dict.fromkeys(evidence)))


def last(atlas: Atlas, topic: Topic) -> Answer:
    sentences, steps, evidence = [], [], list[Evidence]()
    for holder in _holders(topic):
        found = _closing(holder)
        if len(found) > 1 and not holder.id and (real := _lasts(_space(atlas, holder), holder)):
            found = [link for link in found if holder.beside(link.before) in real] or found
        sentences.append(f"Last in {holder}: {_closing_text(holder, found)}.")
        steps += [holder.beside(link.before) for link in found]
        evidence += _ends(holder)
    for spot in steps:
        for callee in atlas.callees(spot):
            text = f"last in {spot}: {_closing_text(callee, _closing(callee))}"
            evidence.append(Evidence(text, callee))
    evidence = [*(Evidence(spot.label, spot) for spot in steps), *evidence]
    return Answer(" ".join(sentences), None, steps, list(dict.fromkeys(evidence)))


def _closing_text(holder: StepRef, found: Sequence[Link]) -> str:
    return "; ".join(f"{holder.beside(link.before)}{under(link)}" for link in found) or "no task"


def _ends(holder: StepRef) -> Iterator[Evidence]:
    for spot in holder.inside:
        if isinstance(spot.step, End) and spot.step.label and spot.step.scope == holder.id:
            yield Evidence(told(spot), spot)


def is_first(atlas: Atlas, topic: Topic) -> Answer:
    """Work that an outside event sets off can come at any time, and is no rival for first place."""
    whole, own = _tasks_of(topic)
    found = _settled(whole, _firsts(_space(atlas, whole), whole))
    rivals = [spot for spot in found if spot not in own and not _is_triggered(spot)]
    shown = [spot for spot in found if spot in own or spot in rivals]
    text = f"first in {whole}: {listing(shown, 'or') or 'no task'}"
    return _judged(text, shown, ever=not own.isdisjoint(found), always=not rivals)


def is_last(atlas: Atlas, topic: Topic) -> Answer:
    """It is a yes if some successful run ends with the task, and no other can come after it."""
    whole, own = _tasks_of(topic)
    found = _settled(whole, _lasts(_space(atlas, whole), whole))
    relations = relations_in(atlas, whole)
    others = product(own, set(atlas.tasks(whole)) - own)
    goes_on = any(relations.holds(a.id, Relation.MAY_PRECEDE, b.id) is not False for a, b in others)
    if own.isdisjoint(found) and not (found and goes_on):
        raise UnanswerableError(f"No successful run of {whole} has {topic}.")
    text = f"last in {whole}: {listing(found, 'or')}"
    return _judged(text, found, ever=not own.isdisjoint(found), always=not goes_on)


def _tasks_of(topic: Topic) -> tuple[StepRef, set[StepRef]]:
    spots = steps_of(topic)
    if not isinstance(spots[0].step, Task):
        raise UnanswerableError(f"{topic} is not a task, and that is known only of tasks.")
    if others := {spot.whole for spot in spots} - {spots[0].whole}:
        raise UnanswerableError(f"{topic} is in {listing([spots[0].whole, *sorted(others)])}.")
    return spots[0].whole, set(spots)


def _is_triggered(spot: StepRef) -> bool:
    chart = spot.procedure.chart
    return any(getattr(chart[s], "triggered", False) for s in chart.enclosing(spot.step) if s)


def _space(atlas: Atlas, whole: StepRef) -> StateSpace:
    return StateSpace(CallSummaries(atlas.catalog).game(Context(whole.ref)))


def _firsts(space: StateSpace, whole: StepRef) -> list[StepRef] | None:
    """The tasks with which some run begins. None if the search was cut short."""
    return _nearest(whole, [0], space.edges) if space.complete else None


def _lasts(space: StateSpace, whole: StepRef) -> list[StepRef] | None:
    """The tasks with which some successful run ends. None if the search was cut short."""
    into: defaultdict[int, list[tuple[Move, int]]] = defaultdict(list)
    for state in range(len(space.moves)):
        for move, target in space.edges(state):
            into[target].append((move, state))
    return _nearest(whole, space.successes, into.__getitem__) if space.complete else None


def _nearest(
    whole: StepRef, states: Iterable[int], edges: Callable[[int], Iterable[tuple[Move, int]]]
) -> list[StepRef]:
    def is_task(move: Move) -> bool:
        return move.occurs and isinstance(move.step, Task)

    idle = reachable(states, lambda state: (n for move, n in edges(state) if not is_task(move)))
    met = {move.step.id for state in idle for move, _ in edges(state) if is_task(move)}
    return [spot for spot in whole.inside if spot.id in met]


def _settled(whole: StepRef, found: list[StepRef] | None) -> list[StepRef]:
    if found is None:
        raise UnanswerableError(f"The search of {whole} ran out of budget.")
    return found


def _judged(text: str, steps: Sequence[StepRef], *, ever: bool, always: bool) -> Answer:
    verdict = (
        AnswerVerdict.NO if not ever else AnswerVerdict.YES if always else AnswerVerdict.SOMETIMES
    )
    evidence = [Evidence(spot.label, spot) for spot in steps]
    return Answer(f"{verdict.title()}: {text}.", verdict, steps, evidence)
