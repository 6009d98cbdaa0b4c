"""Answers about what comes first and last, in a procedure or a sub-process."""

from collections.abc import Iterator, Sequence
from itertools import product

from ppl_rdf.behaviour import Finding, Neighbours, Relation, Selection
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
from ppl_rdf.dialog.answers.findings import (
    known,
    noted,
    outcomes_text,
    stuck_evidence,
    stuck_text,
    targets,
    then_text,
    under,
)
from ppl_rdf.dialog.answers.order import share
from ppl_rdf.dialog.resolve.assumptions import Supposition
from ppl_rdf.dialog.resolve.topics import Topic, steps_of
from ppl_rdf.model.steps import End, Scope, Start, Task


def _holders(topic: Topic) -> Sequence[StepRef]:
    holders = topic.procedures or [spot for spot in topic.steps if isinstance(spot.step, Scope)]
    if not holders:
        raise UnanswerableError(f"{topic} is a step, and no procedure says how it is done.")
    return holders


def first(atlas: Atlas, topic: Topic, doer: Topic | None = None) -> Answer:
    """The tasks with which some run begins; with `doer`, with which its share of the work does."""
    sentences, steps, evidence, remarks = [], [], [], []
    for holder in _holders(topic):
        finding = atlas.runs(holder).first(holder.id, share(doer, holder))
        found = known(finding)
        links = [link for link in found.links if link.after or not doer]
        text = outcomes_text(holder, links) or "no task"
        sentences.append(f"First {_place(holder, doer)}: {text}.{stuck_text(holder, found)}")
        steps += targets(holder, links)
        others = map(holder.sibling, found.unlinked)
        remarks += [Evidence(f"after an event, {each} can come first", each) for each in others]
        remarks += [*stuck_evidence(holder, found), *noted(finding)]
    for spot in steps:
        starts = (each for each in prompts(spot) if isinstance(each.step, Start))
        evidence += [*(Evidence(told(each), each) for each in starts), Evidence(spot.label, spot)]
        for callee in atlas.callees(spot):
            inner = then_text(callee, atlas.runs(callee).first())
            evidence.append(Evidence(f"in it: {inner}", callee))
    return Answer(" ".join(sentences), None, steps, list(dict.fromkeys([*evidence, *remarks])))


def last(atlas: Atlas, topic: Topic, doer: Topic | None = None) -> Answer:
    """The tasks with which some successful run ends; with `doer`, its share of the work."""
    sentences, steps, evidence = [], [], list[Evidence]()
    for holder in _holders(topic):
        finding = atlas.runs(holder).last(holder.id, share(doer, holder))
        found = known(finding)
        sentences.append(f"Last {_place(holder, doer)}: {_closing_text(holder, found)}.")
        if not holder.id and atlas.runs(holder).relations.succeeds is False:
            sentences.append("No run of it succeeds.")
        steps += _closing(holder, found)
        evidence += [*(_ends(holder) if steps and not doer else ()), *noted(finding)]
    for spot in steps:
        for callee in atlas.callees(spot):
            if inner := atlas.runs(callee).last().value:
                evidence.append(Evidence(f"last in {spot}: {_closing_text(callee, inner)}", callee))
    evidence = [*(Evidence(spot.label, spot) for spot in steps), *evidence]
    return Answer(" ".join(sentences), None, steps, list(dict.fromkeys(evidence)))


def last_given(atlas: Atlas, supposed: Supposition) -> Answer:
    """The tasks that can end a successful run, of those that can follow a branch or an event."""
    spot = supposed.spots[0]
    if not spot.id or supposed.absent or supposed.spots[1:]:
        raise UnanswerableError(f"I cannot tell what comes last if {supposed}.")
    ways = set(map(frozenset, supposed.ways(spot))) if supposed.assumed else ()
    if supposed.assumed and not ways:
        raise UnanswerableError(f"Then {spot.whole} has no way on from {spot}.")
    runs, selection = atlas.runs(spot), Selection(spot.ref, (spot.id,), ways)
    steps = [
        task
        for task in _closing(spot, _exactly(runs.last()))
        if known(runs.holds(selection, Relation.MAY_PRECEDE, task.id))
    ]
    links = known(runs.onward(selection, supposed.assumed)).links
    text = f"Then the last task in {spot.whole} may be {listing(steps, 'or')}."
    if not steps:
        text = f"Then no later task ends a successful run of {spot.whole}."
    if ends := [link for link in links if not link.after]:
        text += f" With no further task, {outcomes_text(spot.whole, ends)}."
    return Answer(text, None, steps or [spot], [Evidence(each.label, each) for each in steps])


def first_by(atlas: Atlas, doer: Topic) -> Answer:
    """The first tasks of a role, which `doer` names and has as its steps, in each procedure."""
    return first(atlas, _workplaces(doer), doer)


def last_by(atlas: Atlas, doer: Topic) -> Answer:
    """The last tasks of a role, which `doer` names and has as its steps, in each procedure."""
    return last(atlas, _workplaces(doer), doer)


def _workplaces(doer: Topic) -> Topic:
    return Topic(doer.name, (), list(dict.fromkeys(task.whole for task in doer.steps)), doer.score)


def _place(holder: StepRef, doer: Topic | None) -> str:
    return f"for {doer} in {holder}" if doer else f"in {holder}"


def _closing(holder: StepRef, found: Neighbours) -> list[StepRef]:
    return [*map(holder.sibling, (*(link.before for link in found.links), *found.unlinked))]


def _closing_text(holder: StepRef, found: Neighbours) -> str:
    linked = (f"{holder.sibling(link.before)}{under(link)}" for link in found.links)
    others = (f"{holder.sibling(task)} in some runs" for task in found.unlinked)
    return "; ".join((*linked, *others)) or "no task"


def _ends(holder: StepRef) -> Iterator[Evidence]:
    for spot in holder.inside:
        if isinstance(spot.step, End) and spot.step.label and spot.step.scope == holder.id:
            yield Evidence(told(spot), spot)


def is_first(atlas: Atlas, topic: Topic) -> Answer:
    """Work that an outside event sets off can come at any time, and is no rival for first place."""
    whole, own = _tasks_of(topic)
    opening = _exactly(atlas.runs(whole).first())
    found = [*targets(whole, opening.links), *map(whole.sibling, opening.unlinked)]
    rivals = [spot for spot in found if spot not in own and not _is_triggered(spot)]
    shown = [spot for spot in found if spot in own or spot in rivals]
    text = f"first in {whole}: {listing(shown, 'or') or 'no task'}"
    return _judged(text, shown, ever=not own.isdisjoint(found), always=not rivals)


def is_last(atlas: Atlas, topic: Topic) -> Answer:
    """It is a yes if some successful run ends with the task, and no other can come after it."""
    whole, own = _tasks_of(topic)
    found = _closing(whole, _exactly(atlas.runs(whole).last()))
    relations = atlas.runs(whole).relations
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


def _exactly(finding: Finding[Neighbours]) -> Neighbours:
    found = known(finding)
    return found if found.adjacent else known(Finding[Neighbours](None, notes=finding.notes))


def _judged(text: str, steps: Sequence[StepRef], *, ever: bool, always: bool) -> Answer:
    verdict = (
        AnswerVerdict.NO if not ever else AnswerVerdict.YES if always else AnswerVerdict.SOMETIMES
    )
    evidence = [Evidence(spot.label, spot) for spot in steps]
    return Answer(f"{verdict.title()}: {text}.", verdict, steps, evidence)
