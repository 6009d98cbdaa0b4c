"""Answers to "might", "must" and "is it required if", each with the conditions on the way."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ppl_rdf.behaviour import Prospect, Selection
from ppl_rdf.behaviour.satisfiability import decide
from ppl_rdf.dialog.answer import Answer, AnswerVerdict, Evidence, StepRef, choice_name, listing
from ppl_rdf.dialog.answers.atlas import Atlas, job_name
from ppl_rdf.dialog.answers.conditions import guard, is_open, provided, worded
from ppl_rdf.dialog.answers.events import undone_by
from ppl_rdf.dialog.questions import Kind
from ppl_rdf.dialog.resolve.assumptions import Supposition
from ppl_rdf.dialog.resolve.topics import Interpretation, Topic
from ppl_rdf.flow.handlers import catchers
from ppl_rdf.model import conditions
from ppl_rdf.model.conditions import And, Condition, conjunction
from ppl_rdf.model.steps import End, Outcome, TriggerKind
from ppl_rdf.text.outline import sentence

_YES, _NO = AnswerVerdict.YES, AnswerVerdict.NO
# The verdict where a step occurs always, sometimes, and never.
_VERDICTS = {
    Kind.MIGHT: (_YES, _YES, _NO),
    Kind.MUST: (_YES, AnswerVerdict.SOMETIMES, _NO),
    Kind.ALWAYS: (_YES, _NO, _NO),
    Kind.OPTIONAL: (_NO, _YES, _YES),
}
_GOING = {Kind.MIGHT: "Can it be", Kind.MUST: "Must it be", Kind.ALWAYS: "Is it always"}
_CUT_SHORT = "The search of {} could not tell: it ran out of budget, or a step is simplified."
_MOST_JOBS = 3


def jobs_for(
    atlas: Atlas, reading: Interpretation, supposed: Supposition | None
) -> Sequence[Sequence[StepRef]]:
    """The procedures whose runs a question speaks of, as the alternatives for each job."""
    if reading.scope:
        return [reading.scope.procedures]
    homes = list(dict.fromkeys(spot.whole for spot in reading.topic.spots))
    site = supposed.spots[0] if supposed and not supposed.of_data else None
    if site and site.id and site.whole in atlas.above(homes):
        return [[site.whole]]
    tops = atlas.tops(homes)
    own = dict.fromkeys(tuple(atlas.alternatives(whole)) for whole in homes)
    return tops if 0 < len(tops) <= _MOST_JOBS else list(own)


def prospect(
    atlas: Atlas,
    job: Sequence[StepRef],
    goals: Sequence[StepRef],
    supposed: Supposition | None = None,
) -> Prospect:
    """A supposition about a branch or an event of the job itself keeps the runs that meet it."""
    site, given = supposed.spots[0] if supposed and not supposed.of_data else None, None
    if supposed and site and site.id and [site.whole] == list(job):
        ways = set(map(frozenset, supposed.ways(site))) if supposed.assumed else ()
        # With no way out, the choice is made in no run.
        given = Selection(site.ref, (site.id,) if ways or not supposed.assumed else (), ways)
    wanted, assumed = ((goal.ref, goal.id) for goal in goals), supposed.assumed if supposed else ()
    if given and site and len(assumed) == 1 and _is_asked_twice(site, assumed[0]):
        assumed = ()  # `given` has the one choice that is meant, and the other may go either way
    return atlas.analysis.prospect((whole.ref for whole in job), wanted, assumed, given)


def _is_asked_twice(site: StepRef, test: conditions.Condition) -> bool:
    """Whether it is an answer that another choice has too, as unnamed choices often do."""
    chart = site.procedure.chart
    return isinstance(test, conditions.Answer) and any(
        arc.label == test.answer and chart[arc.source].label == site.step.label
        for arc in chart.arcs
        if arc.source != site.id
    )


def occurs(
    atlas: Atlas, kind: Kind, topic: Topic, job: Sequence[StepRef], supposed: Supposition | None
) -> Answer:
    goals = topic.spots
    found = prospect(atlas, job, goals, supposed)
    undone = [each for goal in goals for each in undone_by(goal)]
    if undone and found.complete and found.may and not found.must:
        return _undoing(kind, topic, undone)
    routes = list(_routes(atlas, job, goals))
    evidence = list(dict.fromkeys(each for route in routes for each in _cited(atlas, route)))
    evidence += (Evidence(f"note: {note}") for note in found.notes)
    steps = [s for route in routes for s in reversed(route) if s.id and topic.is_condition] or goals
    if not (found.complete or (found.may and kind is Kind.MIGHT)):
        return Answer(_CUT_SHORT.format(job_name(job)), AnswerVerdict.UNKNOWN, steps, evidence)
    if not found.may and not routes and (unseen := _missing_calls(atlas, job)):
        text = (
            f"{topic} is in no model that {job_name(job)} is known to call, but {listing(unseen)}"
        )
        return Answer(
            f"{text} calls one that is not among the sources.", AnswerVerdict.UNKNOWN, unseen
        )
    if kind is Kind.OPTIONAL and found.may and not found.succeeds:
        text = f"No such run of {job_name(job)} succeeds, with or without {topic}."
        return Answer(text, AnswerVerdict.UNKNOWN, steps, evidence)
    always = found.may and found.must and found.succeeds and found.complete
    verdict = _VERDICTS[kind][0 if always else 1 if found.may else 2]
    facts = _facts(topic, job_name(job), found, always)
    facts += _grounds(atlas, routes, found, always, supposed)
    if found.may and found.avoiding:
        passed = (each.step.label for each in found.avoiding.steps if each.step.label)
        evidence.append(
            Evidence(
                f"a successful run can do without it: {listing(passed, 'and then') or 'no step'}"
            )
        )
    if always and topic.is_condition and steps[0].id:
        facts += f", for {listing(dict.fromkeys(_needer(route) for route in routes))}"
    return Answer(f"{verdict.title()}: {facts}.", verdict, steps, evidence)


def _missing_calls(atlas: Atlas, job: Sequence[StepRef]) -> list[StepRef]:
    """The calls at any depth whose callee is missing, and so could lead to any procedure."""
    wholes = map(atlas.spot, atlas.below(job))
    return [w.sibling(t.id) for w in wholes for t in w.procedure.chart.tasks if t.misses_callee]


def _undoing(kind: Kind, topic: Topic, undone: Sequence[StepRef]) -> Answer:
    verdict = _VERDICTS[kind][1]
    text = f"{verdict.title()}: {topic} is done only to undo {listing(undone, 'or')}."
    return Answer(text, verdict, topic.spots, [Evidence(s.label, s) for s in topic.spots])


def goes_so(atlas: Atlas, kind: Kind, way: Supposition, given: Supposition | None) -> Answer | None:
    """Whether a choice may, or must, go one way. None if `way` picks no branch of a choice."""
    if kind not in _GOING or not (wanted := way.branches()):
        return None
    spot = way.spots[0]
    possible = set(map(frozenset, Supposition([spot], given.assumed if given else ()).ways(spot)))
    found = prospect(atlas, [spot.whole], [spot], given)
    choice = choice_name(spot)
    if not found.complete:
        answer = Answer(_CUT_SHORT.format(spot.whole), AnswerVerdict.UNKNOWN)
    else:
        if not (found.may and possible & wanted):
            verdict, facts = _VERDICTS[kind][2], f"goes that way in no run of {spot.whole}"
        elif not possible <= wanted:
            verdict, facts = _VERDICTS[kind][1], "can go that way or another"
        elif found.must and found.succeeds:
            verdict, facts = _YES, f"goes that way in every successful run of {spot.whole}"
        else:
            verdict, facts = _VERDICTS[kind][1], "goes that way, but not every run gets to it"
        answer = Answer(f"{verdict.title()}: {choice} {facts}.", verdict)
    asked = f"{_GOING[kind]} so that {way}, in {spot.whole}{f', if {given}' if given else ''}?"
    cited = [Evidence(choice, spot)]
    return replace(answer, steps=[spot], evidence=cited, understood=asked, subject=[spot])


def _needer(route: Sequence[StepRef]) -> StepRef:
    return next((spot for spot in reversed(route) if spot.id), route[-1])


def _facts(topic: Topic, job: str, found: Prospect, always: bool) -> str:
    verb, modal = ("is needed", "be needed") if topic.is_condition else ("occurs", "occur")
    if always:
        return f"{topic} {verb} in every successful run of {job}"
    if not found.may:
        return f"{topic} {verb} in no run of {job}"
    if not found.succeeds:
        return f"{topic} can {modal} in {job}, though no such run succeeds"
    return f"{topic} {verb} in some runs of {job}"


def _grounds(
    atlas: Atlas,
    routes: Sequence[Sequence[StepRef]],
    found: Prospect,
    always: bool,
    supposed: Supposition | None,
) -> str:
    """The condition that settles it, where there is just one way to get there."""
    below = atlas.below(atlas.alternatives(routes[0][0])) if len(routes) == 1 else {}
    called = [spot for spot in routes[0][1:] if not spot.id] if below else []
    only = below and all(sum(c.ref in below for c in atlas.callers(w)) == 1 for w in called)
    whole = (test for spot in (routes[0] if only else ()) if (test := _test(atlas, spot)))
    tests = [part for test in whole for part in _conjuncts(test)]
    assumed = supposed.assumed if supposed else ()
    given = f", given {supposed}" if supposed else ""
    if always:
        met = [test for test in tests if assumed and decide(assumed, test)]
        left = [test for test in tests if assumed and test not in met]
        given = "" if met == list(assumed) != [] else given
        given += f", because {worded(conjunction(met))}" if met else ""
        return given + (f"; it is reached only if {worded(conjunction(left))}" if left else "")
    if not found.may:
        tests = [test for test in tests if decide(assumed, test) is False]
        return f"{given}, because it needs {worded(conjunction(tests))}" if tests else given
    tests = [test for test in tests if not decide(assumed, test)]
    return f"{given}: only if {worded(conjunction(tests))}" if tests else given


def _conjuncts(test: Condition) -> Sequence[Condition]:
    return test.operands if isinstance(test, And) else [test]


def _test(atlas: Atlas, spot: StepRef) -> Condition | None:
    """What decides whether a step is reached, or a procedure picked from among several."""
    if spot.id:
        return guard(spot)
    test = spot.procedure.precondition
    return test if is_open(test) and len(atlas.alternatives(spot)) > 1 else None


def _routes(
    atlas: Atlas, job: Sequence[StepRef], goals: Sequence[StepRef]
) -> Iterator[Sequence[StepRef]]:
    """For each goal that the job leads to, the shortest chain of procedures and calls."""
    below = atlas.below(job)
    for goal in goals:
        if goal.ref in below:
            route = [goal, goal.whole] if goal.id else [goal]
            while call := below[route[-1].ref]:
                route += [call, call.whole]
            yield route[::-1]


def _cited(atlas: Atlas, route: Sequence[StepRef]) -> Iterator[Evidence]:
    for spot in route:
        if spot.id == "" and spot == route[0] and len(atlas.alternatives(spot)) == 1 < len(route):
            continue  # the question takes the job itself as under way
        if spot.id:
            yield Evidence(f"{spot.label}, in {spot.whole.label}{provided(guard(spot))}", spot)
        elif is_open(test := spot.procedure.precondition):
            only = spot.procedure.cue and len(atlas.alternatives(spot)) == 1 and spot != route[0]
            name = f"its only procedure, {spot.label}," if only else spot.label
            yield Evidence(f"{name} requires {worded(test)}", spot)


def fails(atlas: Atlas, topic: Topic) -> Answer:
    """Whether the model gives a job or a step a way to fail. Preconditions are apart."""
    handlers = [
        spot.sibling(handler.id)
        for spot in topic.steps
        for handler in catchers(spot.procedure.chart, spot.step, TriggerKind.FAILURE).handlers
        if handler in spot.procedure.chart.handlers.get(spot.id, ())
    ]
    ends = _failing_ends(atlas, topic.procedures)
    if ends is None and not handlers:
        text = f"The model shows no run in which {topic} fails, and does not say that none can."
        return Answer(text, AnswerVerdict.UNKNOWN, topic.procedures or topic.steps)
    evidence = [Evidence(sentence(end.step) + provided(guard(end)), end) for end in ends or ()]
    evidence += [Evidence(sentence(handler.step), handler) for handler in handlers]
    steps = ends or handlers or topic.procedures
    return Answer(f"Yes: {topic} can fail.", _YES, steps, evidence)


def _failing_ends(atlas: Atlas, job: Sequence[StepRef]) -> Sequence[StepRef] | None:
    """None unless the job is known to have a run that fails."""
    endings = atlas.analysis.endings(*(whole.ref for whole in job)) if job else None
    if not (endings and endings.failures and endings.exact):
        return None
    return [
        atlas.spot(ref, step.id)
        for ref in atlas.below(job)
        for step in atlas.catalog.procedures[ref].chart.steps
        if isinstance(step, End) and step.outcome is Outcome.FAILURE
    ]
