"""Answers about order: what comes after or before a step, beside it, or again."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product

from ppl_rdf.behaviour import Neighbours, Occurs, Relation, Relations, Selection
from ppl_rdf.dialog.answer import (
    MOST_CITED,
    Answer,
    AnswerVerdict,
    Evidence,
    StepRef,
    UnanswerableError,
    listing,
)
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.events import (
    correspondents,
    prompts,
    recurring_prompts,
    sequels,
    told,
    undone_by,
)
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
from ppl_rdf.dialog.resolve.topics import Topic, steps_of
from ppl_rdf.model.steps import End, Outcome, Scope, Send, Start, Task, Wait

_MOST_BEFORE = 20
_LONGEST_STRETCH = 5


def _placed(sentences: Sequence[tuple[StepRef, str]]) -> str:
    """One sentence as it is; several, each with its procedure."""
    texts = dict.fromkeys(text for _, text in sentences)
    placed = dict.fromkeys(f"In {spot.whole}: {text}" for spot, text in sentences)
    return " ".join(texts if len(texts) == 1 else placed)


def after(atlas: Atlas, topic: Topic, doer: Topic | None = None) -> Answer:
    """What some run has next after a step, an event or a branch; with `doer`, of its tasks."""
    sentences, steps, evidence = [], [], []
    for spot in steps_of(topic):
        selection = Selection(spot.ref, (spot.id,), topic.branches)
        finding = atlas.runs(spot).next(selection, share(doer, spot))
        found = known(finding)
        name = topic.name if topic.branches else str(spot)
        links = [link for link in found.links if link.after or not doer]
        text = f"After {name}{f', for {doer}' if doer else ''}: "
        text += f"{outcomes_text(spot.whole, links) or 'nothing'}.{stuck_text(spot, found)}"
        text += stretch_text(atlas, spot, found) if topic.branches and not doer else ""
        sentences.append((spot, text if found.occurs else _never(spot, name)))
        steps += targets(spot, links)
        evidence += [Evidence(each.label, each) for each in (spot, *targets(spot, links))]
        evidence += [*stuck_evidence(spot, found), *noted(finding)]
        evidence += [] if doer else _on_the_way(atlas, spot, found)
    return Answer(_placed(sentences), None, steps or topic.steps, list(dict.fromkeys(evidence)))


def stretch_text(atlas: Atlas, origin: StepRef, found: Neighbours) -> str:
    """A sentence on how it goes on from the only next task, for as long as there is one way."""
    runs, passed, parts = atlas.runs(origin), {origin.id}, list[str]()
    links = found.links
    while len(links) == 1 and (task := links[0].after) and len(parts) < _LONGEST_STRETCH:
        passed.add(task)
        then = runs.next(task).value
        if not then or not then.adjacent or then.stuck or len(links := then.links) != 1:
            break
        if links[0].condition is not None:
            break
        if links[0].after in passed:
            parts.append(f"back to {origin.sibling(links[0].after)}")
            break
        ends = (each for each in map(origin.sibling, then.passed) if is_named_end(each))
        named = "" if links[0].after else listing(ends, "or")
        parts.append(outcomes_text(origin.whole, links) + (f" at {named}" if named else ""))
    return f" After that: {', then '.join(parts)}." if parts else ""


def is_named_end(spot: StepRef) -> bool:
    return isinstance(spot.step, End) and not spot.step.scope and bool(spot.step.label)


def remaining(atlas: Atlas, topic: Topic) -> Answer:
    """All the tasks that some run has after a step, an event or a branch."""
    sentences, steps = [], []
    for spot in steps_of(topic):
        runs, selection = atlas.runs(spot), Selection(spot.ref, (spot.id,), topic.branches)
        later = [
            task
            for task in atlas.tasks(spot.whole)
            if task != spot and spot.id not in spot.procedure.chart.enclosing(task.step)
            if known(runs.holds(selection, Relation.MAY_PRECEDE, task.id))
        ]
        found = known(runs.next(selection))
        name = topic.name if topic.branches else str(spot)
        text = f"After {name} may still come: {listing(later) or 'no task'}."
        sentences.append(
            (spot, text + stuck_text(spot, found) if found.occurs else _never(spot, name))
        )
        steps += later
    evidence = [Evidence(each.label, each) for each in steps[:MOST_CITED]]
    return Answer(_placed(sentences), None, steps or topic.steps, evidence)


def after_by(atlas: Atlas, topic: Topic, doer: Topic) -> Answer:
    """The next tasks of a role, which `doer` names and has as its steps."""
    if all(share(doer, spot) for spot in steps_of(topic)):
        return after(atlas, topic, doer)
    raise UnanswerableError(f"{doer} has no task in the procedure of {topic}.")


def share(doer: Topic | None, spot: StepRef) -> set[str] | None:
    """The ids of a role's tasks in the procedure of a step."""
    return None if doer is None else {task.id for task in doer.steps if task.ref == spot.ref}


def nearest(atlas: Atlas, coming: Sequence[StepRef], wanted: Collection[StepRef]) -> list[StepRef]:
    """Those of the `wanted` tasks that some run has first, from one of some steps on."""
    found = []
    for spot in coming:
        among = {each.id for each in wanted if each.ref == spot.ref}
        found += targets(spot, known(atlas.runs(spot).onward(spot.id, among=among)).links)
    return list(dict.fromkeys(found))


def _never(spot: StepRef, name: str) -> str:
    if undone := undone_by(spot):
        return f"{spot} is done only to undo {listing(undone, 'or')}."
    return f"No run of {spot.whole} gets to {name}."


def _on_the_way(atlas: Atlas, spot: StepRef, found: Neighbours) -> list[Evidence]:
    events = sequels(spot, found)
    evidence = [Evidence(f"on the way: {told(each)}", each) for each in events]
    evidence += (line for s in (spot, *events) for line in correspondents(s, sending=True))
    if any(link.outcome is Outcome.SUCCESS for link in found.links):
        for caller in atlas.callers(spot.whole)[:MOST_CITED]:
            then = then_text(caller.whole, atlas.runs(caller).next(caller.id))
            evidence.append(Evidence(f"once it ends, in {caller.whole}: {then}", caller))
    return evidence


def before(atlas: Atlas, topic: Topic, doer: Topic | None = None) -> Answer:
    """The tasks that some run has last before a step; with `doer`, of its tasks."""
    sentences, steps, evidence = [], [], []
    for spot in steps_of(topic):
        finding = atlas.runs(spot).previous(spot.id, share(doer, spot))
        found = known(finding)
        links = [link for link in found.links if link.before or not doer]
        previous = [spot.sibling(link.before) for link in links[:_MOST_BEFORE] if link.before]
        texts = [
            f"{spot.sibling(k.before) if k.before else f'the start of {spot.whole}'}{under(k)}"
            for k in links[:_MOST_BEFORE]
        ]
        if further := len(links[_MOST_BEFORE:]):
            texts.append(f"or {further} more")
        events = prompts(spot) if found.occurs else ()
        awaited = listing(each for each in events if isinstance(each.step, Wait))
        text = f"Before {spot}, for {doer}" if doer else f"Directly before {spot}"
        text += f": {'; '.join(texts) or 'nothing'}."
        text += f" On the way it may wait for {awaited}." if awaited else ""
        sentences.append((spot, text if found.occurs else _never(spot, str(spot))))
        evidence += [Evidence(f"on the way: {told(each)}", each) for each in events]
        evidence += (line for s in (spot, *events) for line in correspondents(s, sending=False))
        steps += previous
        evidence += [*(Evidence(each.label, each) for each in (*previous, spot)), *noted(finding)]
    return Answer(_placed(sentences), None, steps or topic.steps, list(dict.fromkeys(evidence)))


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
        relations = atlas.runs(spot).relations
        steps += [spot.sibling(t.id) for t in relations.related(spot.id, Relation.CONCURRENT)]
        notes += relations.notes
    inner = {each for spot in topic.steps for each in spot.inside}
    steps = [spot for spot in steps if spot not in inner]
    events = [each for each in _events_beside(atlas, topic, sure=not steps) if each not in inner]
    evidence = [
        *(Evidence(each.label, each) for each in steps or topic.steps),
        *(Evidence(told(each), each) for each in events),
        *map(Evidence, notes),
    ]
    text = (
        f"Side by side with {topic}, in its procedure: {listing([*steps, *events]) or 'nothing'}."
    )
    return Answer(text, None, steps or topic.steps, evidence)


def _events_beside(atlas: Atlas, topic: Topic, *, sure: bool) -> Iterator[StepRef]:
    """The waits and sendings that run beside a topic. With `sure`, none may be left in doubt."""
    for task in _tasks_of(topic):
        for event in task.whole.inside:
            if isinstance(event.step, Wait | Send):
                finding = atlas.runs(task).holds(task.id, Relation.CONCURRENT, event.id)
                if known(finding) if sure else finding.value:
                    yield event


def repeats(atlas: Atlas, topic: Topic) -> Answer:
    if any(isinstance(spot.step, Scope) for spot in steps_of(topic)):
        again = any(
            known(atlas.runs(each).holds(each.id, Relation.MAY_PRECEDE, each.id))
            for scope in topic.steps
            for each in (scope, *_round_starts(scope))
        )
        found = Evidence(f"{topic} can come round again", topic.steps[0]) if again else None
    else:
        found = recurrence(atlas, _tasks_of(topic), lambda spot: atlas.runs(spot).relations)
    if found:
        return Answer(f"Yes: {topic} can repeat.", AnswerVerdict.YES, topic.steps, [found])
    evidence = [Evidence(spot.label, spot) for spot in topic.steps]
    return Answer(
        f"No: {topic} occurs at most once in a run.", AnswerVerdict.NO, topic.steps, evidence
    )


def _round_starts(scope: StepRef) -> Sequence[StepRef]:
    """A loop or multi-instance sub-process is entered once, and starts anew in each round."""
    if not (isinstance(scope.step, Scope) and (scope.step.repeat or scope.step.triggered)):
        return ()
    own = [each for each in scope.inside if each.step.scope == scope.id]
    if starts := [each for each in own if isinstance(each.step, Start)]:
        return starts
    raise UnanswerableError(f"Whether {scope} repeats could not be settled.")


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
        raise UnanswerableError(f"Whether {tasks[0]} repeats could not be settled.")
    return None
