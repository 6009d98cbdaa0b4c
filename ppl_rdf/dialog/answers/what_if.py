"""Answers to "what if": where a supposition leads, as far as the next tasks."""

from collections.abc import Iterator, Sequence

from ppl_rdf.behaviour.satisfiability import decide
from ppl_rdf.dialog.answer import Answer, Evidence, StepRef, choice_name, listing
from ppl_rdf.dialog.answers.atlas import Atlas, job_name
from ppl_rdf.dialog.answers.events import told
from ppl_rdf.dialog.answers.order import outcomes_text, targets
from ppl_rdf.dialog.answers.paths import is_open, onward, reach, steps_at, unwaiting, worded
from ppl_rdf.dialog.resolve.assumptions import Supposition
from ppl_rdf.flow.control_flow import ARRIVING, LEAVING, Edge, FlowGraph
from ppl_rdf.flow.handlers import catchers
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.mentions import step_conditions
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Handler,
    Mode,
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


def what_if(atlas: Atlas, supposed: Supposition) -> Answer:
    parts = [_at(atlas, spot, supposed) for spot in supposed.spots[:_MOST_TESTS]]
    steps = [step for part in parts for step in part.steps]
    evidence = [each for part in parts for each in part.evidence]
    if len(parts) == 1:
        return Answer(parts[0].sentence, None, steps, evidence)
    pairs = zip(supposed.spots, parts, strict=False)
    texts = [f"At {spot.place}: {part.sentence}" for spot, part in pairs]
    texts += ["It is tested in other places too."] * (len(supposed.spots) > _MOST_TESTS)
    return Answer(" ".join(texts), None, steps, evidence)


def _at(atlas: Atlas, spot: StepRef, supposed: Supposition) -> Answer:
    if not spot.id:
        return _applying(atlas, spot, supposed.assumed)
    step, chart = spot.step, spot.procedure.chart
    graph = _pruned(unwaiting(chart), supposed.assumed)
    needed = [test] if is_open(test := spot.declared_precondition) else []
    tests = step_conditions(step) if isinstance(step, Wait) else needed
    if supposed.absent or any(decide(supposed.assumed, test) is False for test in tests):
        return _held_up(atlas, spot, graph)
    if len(chart.exits(step)) > 1 and supposed.assumed:
        ways = supposed.ways(spot)
        if not ways:
            text = f"Then {spot.whole} has no way on from {spot}."
            return Answer(text, None, [spot], [Evidence(spot.label, spot)])
        only = [Edge((ARRIVING, arc.target)) for arc in ways[0]]
        starts = only if len(ways) == 1 else [Edge((LEAVING, spot.id))]
    else:
        starts = [Edge((LEAVING if isinstance(step, Handler) else ARRIVING, spot.id))]
    return _leading(atlas, spot, graph, starts)


def _pruned(graph: FlowGraph, assumed: Sequence[Condition]) -> FlowGraph:
    def settled(ways: Sequence[Edge]) -> Iterator[Edge]:
        for way in ways:
            holds = None if way.test is None else decide(assumed, way.test)
            if holds is not False:
                yield Edge(way.target) if holds else way

    return {point: list(settled(ways)) for point, ways in graph.items()} if assumed else graph


def _leading(atlas: Atlas, spot: StepRef, graph: FlowGraph, starts: Sequence[Edge]) -> Answer:
    found = onward(spot.procedure.chart, graph, starts)
    points = reach(graph, (way.target for way in starts), through_tasks=False)
    passed = [spot.beside(step) for step in steps_at(points) if step]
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
    if isinstance(spot.step, Handler | Start) and not spot.step.interrupting:
        text += " The work in hand goes on as well."
    cited = choice_name(spot) if isinstance(spot.step, Gateway) else told(spot)
    evidence = [Evidence(cited, spot)]
    evidence += [Evidence(sentence(each.step), each) for each in notable if each != spot]
    if any(link.outcome is Outcome.FAILURE for link in found):
        evidence += _spreading(atlas, spot.whole)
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


def _held_up(atlas: Atlas, spot: StepRef, graph: FlowGraph) -> Answer:
    """An event that does not come, or a step whose condition does not hold."""
    step, chart = spot.step, spot.procedure.chart
    cited = [Evidence(sentence(step), spot)]
    if not isinstance(step, Wait):
        text = f"Then {spot} {'cannot be done' if isinstance(step, Task) else 'does not fire'}."
        return Answer(text, None, [spot], cited)
    others = [way for way in graph[ARRIVING, spot.id] if way.target != (LEAVING, spot.id)]
    for arc in chart.incoming[spot.id]:
        choice = chart[arc.source]
        if isinstance(choice, Gateway) and choice.mode is Mode.DEFERRED:
            others += [way for way in graph[LEAVING, choice.id] if way.target[1] != spot.id]
    if others:
        return _leading(atlas, spot, graph, others)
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
        evidence.append(Evidence(f"{'not ' * (holds is False)}{each.label}{needs}", each))
    if left:
        return Answer(
            f"Then {job_name(job)} may be done by {listing(left, 'or')}.", None, left, evidence
        )
    calls = atlas.callers(whole)
    outcome = f"{listing(calls)} fails" if calls else "it cannot be done"
    text = f"Then {listing(job)} cannot be used, and with no other procedure {outcome}."
    return Answer(text, None, calls or job, [*evidence, *_spreading(atlas, whole)])
