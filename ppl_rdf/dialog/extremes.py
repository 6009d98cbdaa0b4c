"""Answers about what comes first and last, in a procedure or a sub-process."""

from collections.abc import Iterator, Sequence

from ppl_rdf.dialog.answers import Answer, Evidence, Spot, UnanswerableError, Verdict
from ppl_rdf.dialog.atlas import Atlas
from ppl_rdf.dialog.happenings import prompts, told
from ppl_rdf.dialog.ordering import beside, following, outcomes_text, targets, under
from ppl_rdf.dialog.paths import onward, unwaiting
from ppl_rdf.dialog.topics import Topic, steps_of
from ppl_rdf.model.links import Link, links
from ppl_rdf.model.steps import End, Outcome, Scope, Start, Task
from ppl_rdf.model.ways import ROUND_BEGINS, ROUND_ENDS, Way, ending


def _holders(topic: Topic) -> Sequence[Spot]:
    holders = topic.procedures or [spot for spot in topic.steps if isinstance(spot.step, Scope)]
    if not holders:
        raise UnanswerableError(f"{topic} is a step, and no procedure says how it is done.")
    return holders


def _opening(holder: Spot) -> Sequence[Link]:
    chart = holder.procedure.chart
    graph = unwaiting(chart)
    graph[ROUND_ENDS, holder.id] = [Way(ending(Outcome.SUCCESS))]
    return onward(chart, graph, graph[ROUND_BEGINS, holder.id])


def _closing(holder: Spot) -> Sequence[Link]:
    chart = holder.procedure.chart
    graph = unwaiting(chart)
    graph[ROUND_ENDS, holder.id] = [Way(ending(Outcome.SUCCESS))]
    inside = {spot.id for spot in holder.inside}
    found = (link for link in links(chart, graph) if link.before in inside)
    return [link for link in found if link.outcome not in (None, Outcome.FAILURE)]


def first(atlas: Atlas, topic: Topic) -> Answer:
    sentences, steps, evidence = [], [], []
    for holder in _holders(topic):
        found = _opening(holder)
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
        sentences.append(f"Last in {holder}: {_closing_text(holder, found)}.")
        steps += [holder.beside(link.before) for link in found]
        evidence += _ends(holder)
    for spot in steps:
        for callee in atlas.callees(spot):
            text = f"last in {spot}: {_closing_text(callee, _closing(callee))}"
            evidence.append(Evidence(text, callee))
    evidence = [*(Evidence(spot.label, spot) for spot in steps), *evidence]
    return Answer(" ".join(sentences), None, steps, list(dict.fromkeys(evidence)))


def _closing_text(holder: Spot, found: Sequence[Link]) -> str:
    return "; ".join(f"{holder.beside(link.before)}{under(link)}" for link in found) or "no task"


def _ends(holder: Spot) -> Iterator[Evidence]:
    for spot in holder.inside:
        if isinstance(spot.step, End) and spot.step.label and spot.step.scope == holder.id:
            yield Evidence(told(spot), spot)


def is_first(atlas: Atlas, topic: Topic) -> Answer:
    spot = _task_of(topic)
    found = first(atlas, Topic(str(spot.whole), (), [spot.whole], 1))
    return _judged(found, spot in found.steps, set(found.steps) <= set(topic.steps))


def is_last(atlas: Atlas, topic: Topic) -> Answer:
    spot = _task_of(topic)
    found = last(atlas, Topic(str(spot.whole), (), [spot.whole], 1))
    goes_on = any(link.after for each in topic.steps for link in following(each))
    is_alone = beside(atlas, topic).steps == topic.steps
    return _judged(found, not set(found.steps).isdisjoint(topic.steps), is_alone and not goes_on)


def _task_of(topic: Topic) -> Spot:
    if not isinstance((spot := steps_of(topic)[0]).step, Task):
        raise UnanswerableError(f"{topic} is not a task, and that is known only of tasks.")
    return spot


def _judged(found: Answer, ever: bool, always: bool) -> Answer:
    verdict = Verdict.NO if not ever else Verdict.YES if always else Verdict.SOMETIMES
    text = f"{verdict.title()}: {found.sentence[0].lower()}{found.sentence[1:]}"
    return Answer(text, verdict, found.steps, found.evidence)
