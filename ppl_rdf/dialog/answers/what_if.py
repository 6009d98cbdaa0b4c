"""Answers to "what if": where a supposition leads, as far as the next tasks."""

from collections.abc import Iterator, Sequence

from ppl_rdf.behaviour import Finding, Neighbours, Selection
from ppl_rdf.behaviour.satisfiability import decide
from ppl_rdf.dialog.answer import Answer, Evidence, StepRef, choice_name, listing
from ppl_rdf.dialog.answers.atlas import Atlas, job_name
from ppl_rdf.dialog.answers.conditions import is_open, worded
from ppl_rdf.dialog.answers.events import told
from ppl_rdf.dialog.answers.findings import (
    known,
    noted,
    outcomes_text,
    stuck_evidence,
    stuck_text,
    targets,
)
from ppl_rdf.dialog.answers.order import share, stretch_text
from ppl_rdf.dialog.resolve.assumptions import Supposition
from ppl_rdf.dialog.resolve.topics import Topic
from ppl_rdf.flow.handlers import catchers
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.mentions import step_conditions
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Handler,
    Outcome,
    Send,
    Start,
    Task,
    TriggerKind,
    Update,
    Wait,
)
from ppl_rdf.runs.trace_text import reason_text
from ppl_rdf.text.outline import sentence

_MOST_TESTS = 5


def what_if(atlas: Atlas, supposed: Supposition, doer: Topic | None = None) -> Answer:
    """The next tasks that some run has where something is so; with `doer`, of its tasks."""
    parts = [_at(atlas, spot, supposed, doer) for spot in supposed.spots[:_MOST_TESTS]]
    steps = [step for part in parts for step in part.steps]
    evidence = [each for part in parts for each in part.evidence]
    if len(parts) == 1:
        return Answer(parts[0].sentence, None, steps, evidence)
    pairs = zip(supposed.spots, parts, strict=False)
    texts = [f"At {spot.place}: {part.sentence}" for spot, part in pairs]
    if len(supposed.spots) > _MOST_TESTS:
        texts.append("It is tested in other places too.")
    return Answer(" ".join(texts), None, steps, evidence)


def _at(atlas: Atlas, spot: StepRef, supposed: Supposition, doer: Topic | None) -> Answer:
    if not spot.id:
        return _applying(atlas, spot, supposed.assumed)
    step, chart = spot.step, spot.procedure.chart
    needed = [test] if is_open(test := spot.declared_precondition) else []
    tests = step_conditions(step) if isinstance(step, Wait) else needed
    if supposed.absent or any(decide(supposed.assumed, test) is False for test in tests):
        return _held_up(atlas, spot, supposed.assumed, doer)
    ways: set[frozenset[Arc]] = set()
    if len(chart.exits(step)) > 1 and supposed.assumed:
        ways.update(map(frozenset, supposed.ways(spot)))
        if not ways:
            text = f"Then {spot.whole} has no way on from {spot}."
            return Answer(text, None, [spot], [Evidence(spot.label, spot)])
    selection = Selection(spot.ref, (spot.id,), ways)
    finding = atlas.runs(spot).onward(selection, supposed.assumed, share(doer, spot))
    return _leading(atlas, spot, finding, doer)


def _leading(
    atlas: Atlas, spot: StepRef, finding: Finding[Neighbours], doer: Topic | None
) -> Answer:
    following = known(finding)
    cited = Evidence(choice_name(spot) if isinstance(spot.step, Gateway) else told(spot), spot)
    if not following.occurs:
        return Answer(f"That comes about in no run of {spot.whole}.", None, [spot], [cited])
    found, passed = following.links, [*map(spot.sibling, following.passed)]
    notable = [each for each in passed if _is_told(each)]
    failures = [each for each in passed if _is_failure(each)]
    reasons = listing(
        (f"“{reason_text(a.value)}”" for f in failures for a in f.step.arguments), "or"
    )
    text = f"Then comes {outcomes_text(spot.whole, found)}" if found else "Then nothing follows"
    text = text.replace("Then comes", "Then", 1) if found and not found[0].after else text
    ends = [each for each in passed if isinstance(each.step, End) and not each.step.scope]
    named = listing((each for each in ends if each.step.label), "or")
    is_sure = len(found) == 1 and not found[0].after and all(each.step.label for each in ends)
    text += f" at {named}" if named and is_sure else ""
    text += f", with the reason {reasons}." if reasons else "."
    text += f" It may end at {named}." if named and not is_sure else ""
    text += "" if doer else stretch_text(atlas, spot, following)
    if isinstance(spot.step, Handler | Start) and not spot.step.interrupting:
        text += " The work in hand goes on as well."
    text += stuck_text(spot, following)
    evidence = [cited]
    evidence += [Evidence(sentence(each.step), each) for each in notable if each != spot]
    if any(link.outcome is Outcome.FAILURE for link in found):
        evidence += _spreading(atlas, spot.whole)
    evidence += [*stuck_evidence(spot, following), *noted(finding)]
    return Answer(text, None, targets(spot, found) or notable or [spot], evidence)


def _is_told(spot: StepRef) -> bool:
    is_work = isinstance(spot.step, Task | Update | Wait | Send)
    return is_work or bool(spot.step.label) or _is_failure(spot)


def _is_failure(spot: StepRef) -> bool:
    return isinstance(spot.step, End) and spot.step.outcome is Outcome.FAILURE


def _spreading(atlas: Atlas, whole: StepRef) -> Iterator[Evidence]:
    """What a procedure's failure does to those that call it."""
    for call in atlas.callers(whole):
        handlers = catchers(call.procedure.chart, call.step, TriggerKind.FAILURE).handlers
        effect = f"{call.whole} may handle that" if handlers else f"so does {call.whole}"
        yield Evidence(f"if it fails, {call} fails, and {effect}", call)


def _held_up(
    atlas: Atlas, spot: StepRef, assumed: Sequence[Condition], doer: Topic | None
) -> Answer:
    """An event that does not come, or a step whose condition does not hold."""
    step = spot.step
    cited = [Evidence(sentence(step), spot)]
    if not isinstance(step, Wait):
        text = f"Then {spot} {'cannot be done' if isinstance(step, Task) else 'does not fire'}."
        return Answer(text, None, [spot], cited)
    finding = atlas.runs(spot).instead_of(spot.id, assumed, share(doer, spot))
    if known(finding).links or known(finding).stuck != (spot.id,):
        return _leading(atlas, spot, finding, doer)
    return Answer(f"Then {spot.whole} goes on waiting, with no time limit.", None, [spot], cited)


def _applying(atlas: Atlas, whole: StepRef, assumed: Sequence[Condition]) -> Answer:
    """Which of the procedures for an action are left."""
    job = atlas.alternatives(whole)
    left, evidence = [], []
    for each in job:
        test = each.procedure.precondition
        holds = decide(assumed, test) if test is not None else True
        left += [each] if holds is not False else []
        needs = f", which needs {worded(test)}" if is_open(test) else ""
        evidence.append(Evidence(f"{'not ' if holds is False else ''}{each.label}{needs}", each))
    if left:
        return Answer(
            f"Then {job_name(job)} may be done by {listing(left, 'or')}.", None, left, evidence
        )
    calls = atlas.callers(whole)
    outcome = f"{listing(calls)} fails" if calls else "it cannot be done"
    text = f"Then {listing(job)} cannot be used, and with no other procedure {outcome}."
    return Answer(text, None, calls or job, [*evidence, *_spreading(atlas, whole)])
