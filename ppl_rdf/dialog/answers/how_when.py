"""Answers that tell what a model says: how a thing is done, and when."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from ppl_rdf.dialog.answer import MOST_CITED, Answer, Evidence, StepRef, choice_name, listing
from ppl_rdf.dialog.answers.atlas import Atlas, job_name
from ppl_rdf.dialog.answers.conditions import guard, is_open, provided, worded
from ppl_rdf.dialog.answers.events import correspondents, prompts, told, undone_by
from ppl_rdf.dialog.answers.may_must import prospect
from ppl_rdf.dialog.resolve.topics import Topic
from ppl_rdf.model.names import collapse
from ppl_rdf.model.steps import Scope, Start, Task
from ppl_rdf.text.html_text import prose
from ppl_rdf.text.outline import Line, outline, sentence


def how(atlas: Atlas, topic: Topic) -> Answer:
    if not topic.procedures:
        return _one_step(atlas, topic)
    steps, evidence = [], []
    for whole in topic.procedures:
        test, lines = provided(whole.procedure.precondition), outline(whole.procedure)
        evidence.append(Evidence(f"{whole.label}{test}:{'' if lines else ' do nothing'}", whole))
        evidence += _cited(whole, lines, 0)
        steps += _tasks_in(whole, lines)
    ways = len(topic.procedures)
    text = f"{topic} can be done in {ways} ways." if ways > 1 else f"{topic} is done like this."
    return Answer(text, None, steps or topic.procedures, evidence)


def _cited(spot: StepRef, lines: Sequence[Line], depth: int) -> Iterator[Evidence]:
    for line in lines:
        known = line.step in spot.procedure.chart.by_id
        text = str(line._replace(depth=line.depth - depth))
        yield Evidence(text, spot.sibling(line.step) if known else None)


def _tasks_in(spot: StepRef, lines: Sequence[Line]) -> list[StepRef]:
    by_id = spot.procedure.chart.by_id
    return [spot.sibling(line.step) for line in lines if isinstance(by_id.get(line.step), Task)]


def _one_step(atlas: Atlas, topic: Topic) -> Answer:
    spot = topic.steps[0]
    if isinstance(spot.step, Scope):
        lines = outline(spot.procedure)
        start = next((n for n, line in enumerate(lines) if line.step == spot.id), len(lines))
        if inner := list(takewhile(lambda k: k.depth > lines[start].depth, lines[start + 1 :])):
            evidence = list(_cited(spot, inner, inner[0].depth))
            text = f"{spot}, in {spot.whole}, is done like this."
            return Answer(text, None, _tasks_in(spot, inner), evidence)
    declared = spot.declaration
    comment = collapse(prose(spot.step.comment or (declared.comment if declared else "")))
    text = f"{topic} is a single step of {listing(each.whole for each in topic.steps)}"
    agents = listing(spot.procedure.agents(spot.step))
    text += f", done by {agents}." if agents else "."
    evidence = [Evidence(sentence(each.step), each) for each in topic.steps]
    evidence += (line for way in (False, True) for line in correspondents(spot, sending=way))
    return Answer(f"{text} {comment}".strip(), None, topic.steps, evidence)


def which(_: Atlas, topic: Topic) -> Answer:
    evidence = [Evidence(f"{each.label}, in {each.whole}", each) for each in topic.spots]
    return Answer(
        f"That is {topic}, in {listing(s.whole for s in topic.spots)}.",
        None,
        topic.spots,
        evidence[:MOST_CITED],
    )


def involved(atlas: Atlas, topic: Topic) -> Answer:
    """All the tasks, through calls."""
    if not topic.procedures:
        return _one_step(atlas, topic)
    found = atlas.analysis.involvement(*(whole.ref for whole in topic.procedures))
    spots: dict[object, StepRef] = {}
    for ref in atlas.below(topic.procedures):
        for task in atlas.catalog.procedures[ref].chart.tasks:
            spots.setdefault(task.event_type, atlas.spot(ref, task.id))
    always = [spots[name] for name in spots if name in found.must]
    sometimes = [spots[name] for name in spots if name in found.may and name not in found.must]
    parts = [f"involves {listing(always)} in every successful run"] if always else []
    parts += [f"may involve {listing(sometimes)}"] if sometimes else []
    evidence = [Evidence(f"{each.label}, always", each) for each in always]
    evidence += [Evidence(f"{each.label}, sometimes", each) for each in sometimes]
    evidence += [] if found.exact else [Evidence("Some of this is only approximate.")]
    text = f"{job_name(topic.procedures)} {', and '.join(parts) or 'involves no task'}."
    return Answer(text, None, [*always, *sometimes], evidence)


def when(atlas: Atlas, topic: Topic) -> Answer:
    """The conditions in its own procedure, with those on the calls to that as evidence."""
    sentences, evidence = [], []
    for spot in topic.spots:
        sentences.append(f"{spot} {_occasion(atlas, spot)}.")
        evidence.append(Evidence(spot.label, spot))
        evidence += (Evidence(told(each), each) for each in (prompts(spot) if spot.id else ()))
        evidence += _answers_before(spot) if spot.id else ()
        for caller in atlas.callers(spot.whole) if spot.id else ():
            evidence.append(Evidence(f"under {caller}, which {_occasion(atlas, caller)}", caller))
    for whole in topic.procedures:
        evidence += (Evidence(f"{whole} begins with {each}", each) for each in _starts(whole))
    text = " ".join(dict.fromkeys(sentences))
    return Answer(text, None, topic.spots, list(dict.fromkeys(evidence))[:MOST_CITED])


def _answers_before(spot: StepRef) -> Iterator[Evidence]:
    """The labels of the flows from a choice straight to a step, which its tests may not show."""
    for arc in spot.procedure.chart.incoming[spot.id]:
        if arc.label:
            choice = spot.sibling(arc.source)
            yield Evidence(f"by the way “{arc.label}” from {choice_name(choice)}", choice)


def _starts(whole: StepRef) -> Sequence[StepRef]:
    """The start events that say what sets a procedure off."""
    entries = whole.procedure.chart.entries()
    return [
        whole.sibling(s.id) for s in entries if isinstance(s, Start) and (s.label or s.triggers)
    ]


def _occasion(atlas: Atlas, spot: StepRef) -> str:
    test = guard(spot) if spot.id else spot.procedure.precondition
    if not spot.id and not is_open(test) and (starts := _starts(spot)):
        return f"begins with {listing(starts, 'or')}"
    if not spot.id:
        return f"applies if {worded(test)}" if is_open(test) else "has no precondition"
    if undone := undone_by(spot):
        return f"is done only to undo {listing(undone, 'or')}"
    found = prospect(atlas, [spot.whole], [spot])
    if found.complete and not found.may:
        return f"is reached in no run of {spot.whole}"
    if test is not None:
        return f"is reached in {spot.whole} if {worded(test)}"
    chart = spot.procedure.chart
    earlier = [spot.sibling(a.source) for a in chart.incoming[spot.id] if chart[a.source].label]
    after = f", after {listing(earlier, 'or')}" if earlier else ""
    return f"depends on no test in {spot.whole}{after}"
