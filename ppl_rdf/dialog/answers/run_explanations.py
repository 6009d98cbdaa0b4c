"""Answers about a run: did you, why, why not, why not yet, and how things stand."""

from collections.abc import Iterator, Sequence

from ppl_rdf.dialog.answer import Answer, AnswerVerdict, Evidence, StepRef, listing
from ppl_rdf.dialog.answers.conditions import worded
from ppl_rdf.dialog.answers.run_state import RunState
from ppl_rdf.dialog.parse.lexicon import ACTING, ROLES
from ppl_rdf.dialog.resolve.assumptions import Supposition
from ppl_rdf.dialog.resolve.topics import Topic
from ppl_rdf.flow.control_flow import ARRIVING, WORKING, Edge, FlowGraph, Node
from ppl_rdf.flow.paths import leading_to, onward
from ppl_rdf.model import conditions
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.steps import Handler, Task, Update
from ppl_rdf.model.terms import Argument, Direction, Variable, term_text
from ppl_rdf.runs.trace import Binding, ConditionResult, Occurrence, Status, Waiting
from ppl_rdf.runs.trace_text import reason_text, status_text, wait_text
from ppl_rdf.text.words import terms, tokens

_STATES = {
    Status.ACTIVE: "has begun, and is not over",
    Status.FAILED: "was tried, and failed",
    Status.CANCELLED: "began, and was cut short",
}
_OPPOSED = {"to": ROLES["from"], "from": ROLES["to"], "by": ROLES["to"]}
_MOST_CITED = 10


def _done(run: RunState, occurrence: Occurrence) -> Evidence:
    spot = run.spot(occurrence)
    details = [f"{each.role} = {term_text(each.value)}" for each in occurrence.arguments]
    details += [f"by {occurrence.agent}"] if occurrence.agent else []
    details += [f"at {occurrence.time}"] if occurrence.time else []
    details += [f"failed: {reason_text(occurrence.reason)}"] if occurrence.reason else []
    return Evidence(f"{spot.label}: {', '.join(details)}" if details else spot.label, spot)


def _is_said(argument: Argument, phrase: str) -> bool:
    value = " ".join(tokens(term_text(argument.value)))
    return bool(value) and f" {value} " in f" {' '.join(tokens(phrase))} "


def did(run: RunState, topic: Topic, detail: str = "") -> Answer:
    """`detail` holds the words that go beyond the step: "to Dallas"."""
    found = run.occurrences(topic.spots)
    if not found:
        cause = why_not(run, topic)
        if cause.verdict is AnswerVerdict.UNKNOWN:
            return cause
        return Answer(f"No: {cause.sentence}", AnswerVerdict.NO, cause.steps, cause.evidence)
    evidence = [_done(run, each) for each in found[:_MOST_CITED]]
    steps = list(dict.fromkeys(map(run.spot, found)))
    if detail and not any(_shows(each, detail) for each in found):
        # "To Austin" can be compared with a value. "To my boss" cannot.
        others = [term_text(a.value) for each in found for a in _in_role(each, detail)]
        others += [each.agent for each in found if each.agent and detail.startswith("by ")]
        value = detail.partition(" ")[2]
        if others and not value[:1].islower() and terms(value).isdisjoint(terms(*others)):
            text = f"No: {topic} was done, but {detail.split()[0]} {listing(others)}."
            return Answer(text, AnswerVerdict.NO, steps, evidence)
        text = f"{topic} occurred, but the run does not show “{detail}” for it."
        return Answer(text, AnswerVerdict.UNKNOWN, steps, evidence)
    if not any(each.status is Status.SUCCEEDED for each in found):
        return Answer(f"{topic} {_STATES[found[-1].status]}.", None, steps, evidence)
    times = f" {len(found)} times" if len(found) > 1 else ""
    return Answer(f"Yes: {topic} was done{times}.", AnswerVerdict.YES, steps, evidence)


def _shows(occurrence: Occurrence, detail: str) -> bool:
    """Whether the values and the agent of an occurrence account for every word of a detail."""
    preposition = detail.partition(" ")[0].lower()
    arguments = _in_role(occurrence, detail) or [
        each for each in occurrence.arguments if each.role not in _OPPOSED.get(preposition, ())
    ]
    shown = [term_text(each.value) for each in arguments if _is_said(each, detail)]
    if (
        occurrence.agent
        and preposition != "to"
        and {*tokens(occurrence.agent)} <= {*tokens(detail)}
    ):
        shown.append(occurrence.agent)
    roles = (each.role for each in arguments)
    return bool(shown) and terms(detail) <= terms(*shown, *roles)


def _in_role(occurrence: Occurrence, detail: str) -> list[Argument]:
    roles = ROLES.get(detail.partition(" ")[0].lower(), ())
    return [each for each in occurrence.arguments if each.role in roles]


def was_so(run: RunState, supposed: Supposition) -> Answer | None:
    """Whether a choice went as supposed, the last time. None if the run never made it."""
    spot = supposed.spots[0]
    choosing = spot.id and len(spot.procedure.chart.exits(spot.step)) > 1
    made = [each for each in run.occurrences([spot]) if each.took]
    if not (made and supposed.assumed and choosing) or supposed.of_data:
        return None
    ways = [{arc.target for arc in way} for way in supposed.ways(spot)]
    # Only a branch that the supposition alone leads to, or rules out, says anything about it.
    if set(made[-1].took) in ways and len(ways) > 1:
        return None
    verdict = AnswerVerdict.YES if set(made[-1].took) in ways else AnswerVerdict.NO
    evidence = [Evidence(_decision(run, each), spot) for each in made[-_MOST_CITED:]]
    text = f"{verdict.title()}: {'the last time, ' * (len(made) > 1)}{evidence[-1].text}."
    return Answer(text, verdict, [spot], evidence, f"Was it so that {supposed}?", [spot])


def outlook(run: RunState, topic: Topic) -> Evidence:
    """What a general answer leaves out: how it stands in this run."""
    if run.occurrences(topic.spots):
        return Evidence("In this run it has occurred.")
    coming = not set(run.future).isdisjoint(topic.spots)
    return Evidence(
        f"In this run it has not occurred, and {'still' if coming else 'no longer'} can."
    )


def who_did(run: RunState, topic: Topic) -> Answer | None:
    """None unless the run itself names someone."""
    found = run.occurrences(topic.spots)
    acting = (a.value for each in found for a in each.arguments if a.role in ACTING)
    agents = [*(each.agent for each in found if each.agent), *map(reason_text, acting)]
    evidence = [_done(run, each) for each in found[:_MOST_CITED]]
    text = f"{topic} was done by {listing(agents)}."
    return Answer(text, None, topic.spots, evidence) if agents else None


def why(run: RunState, topic: Topic, detail: str = "") -> Answer:
    """Why a step was done or, where the question speaks of an argument, why it had its value."""
    found = run.occurrences(topic.spots)
    if not found:
        return why_not(run, topic)
    occurrence = next((each for each in found if detail and _shows(each, detail)), found[-1])
    spot = run.spot(occurrence)
    given = [each for each in occurrence.arguments if each.direction is not Direction.OUT]
    meant = [each for each in given if _is_said(each, detail)] or _in_role(occurrence, detail)
    causes = [
        cause
        for each in meant or (given if detail else ())
        for cause in _origin(run, occurrence, each)
    ]
    if meant and causes:
        text = f"{causes[0].text[0].upper()}{causes[0].text[1:]}."
        steps = [spot, *(cause.spot for cause in causes if cause.spot)]
        return Answer(text, None, steps, [_done(run, occurrence), *causes])
    reasons = [*_reasons(run, occurrence)]
    if detail and not _shows(occurrence, detail):
        text = f"{spot} was done, but the run does not show “{detail}” for it."
    elif reasons:
        text = f"{spot} was done because {reasons[0].text}."
    else:
        text = f"{spot} was done as a step of {spot.whole}; no test decided it."
    return Answer(text, None, [spot], [_done(run, occurrence), *causes, *reasons])


def _origin(run: RunState, occurrence: Occurrence, argument: Argument) -> Iterator[Evidence]:
    """Where an argument's value came from, following it up through calls."""
    value, role = term_text(argument.value), argument.role
    occurrences = run.trace.occurrences
    if any(
        each[:3] == (occurrence.procedure, occurrence.step, role) for each in run.trace.instructions
    ):
        yield Evidence(f"an instruction set the {role} to {value}", run.spot(occurrence))
        return
    index = [each.role for each in occurrence.arguments].index(role)
    while occurrence.step and occurrence.parent is not None:
        spot, frame = run.spot(occurrence), occurrences[occurrence.parent]
        written = spot.step.arguments[index].value if index < len(spot.step.arguments) else None
        if not isinstance(written, Variable):
            yield Evidence(f"the model itself gives {value} as the {role}", spot)
            return
        earlier = [frame, *(o for o in run.siblings(frame.number) if o.number < occurrence.number)]
        for binder in reversed(earlier):
            if any(each.variable == written.name for each in binder.bindings):
                yield from _binding(run, binder, written.name, value)
                return
        cue = spot.procedure.cue
        formals = [each.value for each in cue.arguments] if cue else []
        if written not in formals or frame.parent is None:
            yield Evidence(f"the run was given {value} as ${written.name}", spot.whole)
            return
        occurrence, index = occurrences[frame.parent], formals.index(written)


def _binding(run: RunState, binder: Occurrence, name: str, value: str) -> Iterator[Evidence]:
    spot = run.spot(binder)
    held = [test for test in binder.tests if test.holds and name in test.condition]
    if spot.id and isinstance(spot.step, Task):
        yield Evidence(f"{spot} had bound ${name} to {value}", spot)
    elif held and not (spot.id and isinstance(spot.step, Update)):
        yield Evidence(f"${name} was bound to {value} by {held[0].condition}", spot)
    else:
        reasons = list(_reasons(run, binder))
        because = f", because {reasons[0].text}" if reasons else ""
        yield Evidence(f"${name} was set to {value}{because}", spot)
        yield from reasons


def _reasons(run: RunState, occurrence: Occurrence) -> Iterator[Evidence]:
    """The choices and events without which a step would not have occurred, nearest first."""
    for each in (occurrence, *run.trace.above(occurrence)):
        if not each.step or each.parent is None:
            if each.cause is not None:
                cause = run.spot(run.trace.occurrences[each.cause])
                yield Evidence(f"{cause} set off {run.spot(each)}", cause)
            continue
        graph, chart = run.graph(each.procedure), run.spot(each).procedure.chart
        earlier = {o.step: o for o in run.siblings(each.parent) if o.number < each.number}
        for choice in sorted(earlier.values(), key=lambda o: -o.number):
            step = chart[choice.step]
            untaken = [arc for arc in chart.exits(step) if arc.target not in choice.took]
            if (untaken and choice.took) or isinstance(step, Handler):
                leading = leading_to(graph, each.step, avoiding=choice.step)
                leads = any((ARRIVING, target) in leading for target in choice.took)
                if leads and isinstance(step, Handler):
                    yield Evidence(f"{run.spot(choice)} fired", run.spot(choice))
                elif leads and any((ARRIVING, arc.target) not in leading for arc in untaken):
                    yield Evidence(_decision(run, choice), run.spot(choice))


def _decision(run: RunState, choice: Occurrence) -> str:
    """What settled a choice. Of a log it claims only which branch was taken."""
    spot = run.spot(choice)
    tests = [test for test in choice.tests if test.holds is not None and test.condition != "(True)"]
    if tests and not choice.chosen and not run.trace.logged:
        return " and ".join(_tested(run, test) for test in tests)
    taken = [arc for arc in spot.procedure.chart.exits(spot.step) if arc.target in choice.took]
    branches = listing(_branch(spot, arc) for arc in taken)
    if run.trace.logged:
        return f"at {spot} the case took the branch {branches}; the log does not record why"
    return f"at {spot} the branch {branches} was {'chosen' if choice.chosen else 'taken'}"


def _branch(spot: StepRef, arc: Arc) -> str:
    name = f"“{arc.label}”" if arc.label else f"to {spot.sibling(arc.target)}"
    if arc.condition is None or isinstance(arc.condition, conditions.Answer):
        return name
    return f"{name}, whose condition is {worded(arc.condition)}"


def _tested(run: RunState, test: ConditionResult) -> str:
    sources = "; ".join(_source(run, each) for each in test.saw)
    verdict = f"{test.condition} {'held' if test.holds else 'was false'}"
    return f"{verdict} ({sources})" if sources else verdict


def _source(run: RunState, binding: Binding) -> str:
    value = term_text(binding.value)
    binder = None if binding.by is None else run.spot(run.trace.occurrences[binding.by])
    if binder and binder.id and isinstance(binder.step, Task):
        return f"{binder} had bound ${binding.variable} to {value}"
    return f"${binding.variable} was {value}"


def why_not(run: RunState, topic: Topic, detail: str = "") -> Answer:
    if run.occurrences(topic.spots):
        done = why(run, topic, detail)
        text = done.sentence if detail else f"It did occur. {done.sentence}"
        return Answer(text, None, done.steps, done.evidence)
    if coming := [spot for spot in run.future if spot in topic.spots]:
        return _not_yet(run, topic, coming)
    if run.trace.status is Status.UNKNOWN:
        text = f"{topic} is not in the trace. {status_text(run.trace, run.atlas.catalog)}"
        return Answer(text, AnswerVerdict.UNKNOWN, topic.spots)
    causes = list(dict.fromkeys(cause for spot in topic.spots for cause in _obstacles(run, spot)))
    if departure := run.trace.departure:
        from ppl_rdf.runs.replay.report import departure_text

        causes.append(Evidence(f"the case leaves the model: {departure_text(departure)}"))
        if departure.activity:  # the log goes on, and may have the step
            text = f"{topic} is not in the trace, which ends where {causes[-1].text}."
            return Answer(text, AnswerVerdict.UNKNOWN, topic.spots, causes)
    because = (
        f", because {causes[0].text}."
        if causes
        else f". {status_text(run.trace, run.atlas.catalog)}"
    )
    evidence = [*causes, *(Evidence(f"{spot.label}, not reached", spot) for spot in topic.spots)]
    return Answer(f"{topic} did not occur{because}", None, topic.spots, evidence)


def _obstacles(run: RunState, goal: StepRef) -> Iterator[Evidence]:
    """What turned the run away from a step, in the nearest procedure that did run."""
    pending, seen = [goal], {goal}
    for spot in pending:
        frames = run.occurrences([spot.whole]) if spot.id else ()
        passed = [
            (each, over)
            for each in run.trace.occurrences
            for over in each.passed_over
            if over.procedure == spot.ref
        ]
        if frames:
            yield from _turning(run, spot, frames[-1])
        elif passed:
            over = passed[-1][1]
            cause = _tested(run, over.test) if over.test else over.reason
            yield Evidence(f"{spot.whole} was passed over: {cause}", spot.whole)
        else:
            calls = [
                c for c in run.atlas.callers(spot.whole) if c.ref in run.within and c not in seen
            ]
            seen.update(calls)
            pending += calls


def _turning(run: RunState, goal: StepRef, frame: Occurrence) -> Iterator[Evidence]:
    steps = run.siblings(frame.number)
    leading = leading_to(run.graph(goal.ref), goal.id)
    latest = {each.step: each for each in steps if (ARRIVING, each.step) in leading}
    nearest = min(latest.values(), key=lambda o: leading[ARRIVING, o.step], default=None)
    failed = [each for each in steps if each.status is Status.FAILED]
    chart = goal.procedure.chart
    if nearest and nearest.status is Status.SUCCEEDED:
        spot = run.spot(nearest)
        missed = (arc for arc in chart.exits(spot.step) if arc.target not in nearest.took)
        if any((ARRIVING, arc.target) in leading for arc in missed):
            yield Evidence(_decision(run, nearest), spot)
            return
        around = (
            h
            for host in (spot.id, *chart.enclosing(spot.step))
            for h in chart.handlers.get(host, ())
        )
        for handler in around:
            if (ARRIVING, handler.id) in leading and not failed:
                yield Evidence(f"{goal.sibling(handler.id)} never fired", goal.sibling(handler.id))
                return
    for each in failed[-1:]:
        reason = f": {reason_text(each.reason)}" if each.reason else ""
        yield Evidence(f"{run.spot(each)} failed{reason}", run.spot(each))
    if nearest and nearest.status is Status.CANCELLED and not failed:
        yield Evidence(f"{run.spot(nearest)} was cut short", run.spot(nearest))


def _waiting(run: RunState, wait: Waiting) -> Evidence:
    spot = run.atlas.spot(wait.procedure, wait.step)
    text = wait_text(wait, run.atlas.catalog).removeprefix(f"{spot.place}: ")
    unmet = [test for test in wait.tests if test.holds is False]
    return Evidence(f"{text}, which it does not" if unmet else text, spot)


def _not_yet(run: RunState, topic: Topic, coming: Sequence[StepRef]) -> Answer:
    def holds_up(wait: Waiting) -> bool:
        frame = run.trace.occurrences[wait.parent]
        starts = [(run.atlas.spot(wait.procedure, wait.step), ARRIVING)]
        starts += [(run.spot(call), WORKING) for call in run.trace.above(frame) if call.step]
        return any(not set(coming).isdisjoint(run.ahead(s, [(stage, s.id)])) for s, stage in starts)

    waits = [_waiting(run, wait) for wait in run.trace.waiting if holds_up(wait)]
    waits.sort(key=lambda each: not each.text.startswith("waiting"))
    state = f"the run is {waits[0].text}." if waits else status_text(run.trace, run.atlas.catalog)
    evidence = [*waits, *(Evidence(f"{spot.label}, still to come", spot) for spot in coming)]
    steps = [*coming, *(each.spot for each in waits if each.spot)]
    return Answer(f"{topic} has not begun yet: {state}", None, steps, evidence)


def progress(run: RunState) -> Answer:
    """What has been done, what the run waits for, and what may come next."""
    trace = run.trace
    done = [o for o in trace.occurrences if o.step and isinstance(run.spot(o).step, Task)]
    waits = [_waiting(run, wait) for wait in trace.waiting]
    coming = []
    for activation in trace.activations:
        whole = run.spot(trace.occurrences[activation.occurrence])
        graph = run.graph(whole.ref)
        starts = [way for point in run.points(activation) for way in _from(graph, point)]
        coming += [
            whole.sibling(k.after) for k in onward(whole.procedure.chart, graph, starts) if k.after
        ]
    coming = list(filter(run.can_occur, coming))
    parts = [f"The run is {waits[0].text}." if waits else status_text(trace, run.atlas.catalog)]
    parts += [f"Done so far: {listing(map(run.spot, done))}."] if done else []
    parts += [f"Next may come {listing(coming, 'or')}."] if coming else []
    evidence = [*(_done(run, each) for each in done[-_MOST_CITED:]), *waits]
    return Answer(" ".join(parts), None, coming or [run.spot(each) for each in done], evidence)


def _from(graph: FlowGraph, point: Node) -> Sequence[Edge]:
    return graph[point] if point[0] == WORKING else [Edge(point)]
