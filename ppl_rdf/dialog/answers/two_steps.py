"""Answers about two steps: which comes first, and whether a run has both, or just one."""

from ppl_rdf.dialog.answer import (
    Answer,
    AnswerVerdict,
    Evidence,
    StepRef,
    UnanswerableError,
    inverted,
    listing,
    without_verdict,
)
from ppl_rdf.dialog.answers.events import sequels
from ppl_rdf.dialog.answers.order import following, outcomes_text
from ppl_rdf.dialog.answers.pairs import Pair, Side
from ppl_rdf.dialog.answers.paths import leading_to, reach, steps_at
from ppl_rdf.dialog.answers.prospects import prospect
from ppl_rdf.dialog.resolve.topics import Topic
from ppl_rdf.flow.control_flow import ARRIVING, LEAVING, WORKING, flow_graph
from ppl_rdf.model.steps import Task, Wait


def _about(pair: Pair, verdict: AnswerVerdict, text: str) -> Answer:
    steps = list(dict.fromkeys([*pair.one.spots, *pair.other.spots]))
    evidence = [*(Evidence(spot.label, spot) for spot in steps), *map(Evidence, pair.notes)]
    return Answer(f"{verdict.title()}: in {pair.place}, {text}.", verdict, steps, evidence)


def concurrent(pair: Pair) -> Answer:
    if pair.side_by_side():
        return _about(pair, AnswerVerdict.YES, f"{pair.one} and {pair.other} can run side by side")
    return _about(pair, AnswerVerdict.NO, f"{pair.one} and {pair.other} never run side by side")


def both(pair: Pair) -> Answer:
    one, other = pair.one, pair.other
    if pair.in_order(one, other) or pair.in_order(other, one):
        return _about(pair, AnswerVerdict.YES, f"a run can have both {one} and {other}")
    return _about(pair, AnswerVerdict.NO, f"no run has both {one} and {other}")


def _in_one_order(pair: Pair) -> Answer | None:
    """None if either can come before the other."""
    one, other = pair.one, pair.other
    match pair.in_order(one, other), pair.in_order(other, one):
        case False, False:
            return both(pair)
        case False, True:
            return _about(pair, AnswerVerdict.NO, f"{other} comes before {one}")
        case True, False:
            return _about(
                pair, AnswerVerdict.YES, f"{one} comes before {other} whenever both occur"
            )
    return None


def can_precede(pair: Pair) -> Answer:
    text = f"{pair.one} can come before {pair.other}, and also after it"
    return _in_one_order(pair) or _about(pair, AnswerVerdict.YES, text)


def precedes(pair: Pair) -> Answer:
    """Loops do not count against a yes: it is enough that the first of one is before the other."""
    if found := _in_one_order(pair):
        return found
    one, other = pair.one, pair.other
    if not pair.side_by_side():
        for verdict, early, late in (
            (AnswerVerdict.YES, one, other),
            (AnswerVerdict.NO, other, one),
        ):
            if not pair.can_lead(late, early):
                text = f"{early} comes first, though it can recur after {late}"
                return _about(pair, verdict, text)
    return _about(pair, AnswerVerdict.SOMETIMES, f"{one} and {other} can come in either order")


def earlier(pair: Pair) -> Answer:
    order = precedes(pair)
    if order.verdict is AnswerVerdict.SOMETIMES:
        how = "side by side, in either order" if pair.side_by_side() else "in either order"
        order = _about(pair, AnswerVerdict.YES, f"{pair.one} and {pair.other} can run {how}")
    return without_verdict(order)


def must_precede(pair: Pair) -> Answer:
    """A yes also takes that no successful run has the second without the first."""
    one, other, order = pair.one, pair.other, precedes(pair)
    if order.verdict is not AnswerVerdict.YES or not _does_without(pair, other, one):
        return order
    text = f"{one} comes before {other} where it occurs, but {other} can do without it"
    return _about(pair, AnswerVerdict.SOMETIMES, text)


def without(pair: Pair) -> Answer:
    one, other = pair.one, pair.other
    if _does_without(pair, one, other):
        return _about(pair, AnswerVerdict.YES, f"a successful run can have {one} without {other}")
    return _about(pair, AnswerVerdict.NO, f"every successful run with {one} has {other}")


def _does_without(pair: Pair, present: Side, absent: Side) -> bool:
    """That a call occurs says little of what is in it, so that is asked apart."""
    sure = absent.is_direct or (
        not absent.topic.branches
        and set(absent.spots).isdisjoint((*present.spots, *absent.topic.steps))
        and all(
            prospect(pair.atlas, pair.atlas.callees(call), absent.topic.steps).must
            for call in absent.spots
        )
    )
    if not sure:
        raise UnanswerableError(f"I cannot tell whether every run with {present} has {absent}.")
    possible = present.is_direct or prospect(pair.atlas, [pair.whole], present.topic.steps).may
    if possible and pair.succeeds_with(present, absent, alone=True):
        return True
    if possible and pair.succeeds_with(present, absent, alone=False):
        return False
    raise UnanswerableError(f"No successful run has {present}, with or without {absent}.")


def exclusive(pair: Pair) -> Answer:
    return inverted(both(pair))


def ordered(pair: Pair) -> Answer:
    order = precedes(pair)
    if order.verdict is AnswerVerdict.SOMETIMES:
        return _about(
            pair, AnswerVerdict.NO, f"{pair.one} and {pair.other} can come in either order"
        )
    if both(pair).verdict is AnswerVerdict.NO:
        return without_verdict(order)
    return order if order.verdict is AnswerVerdict.YES else inverted(order)


def unordered(pair: Pair) -> Answer:
    return inverted(ordered(pair))


def implies(pair: Pair) -> Answer:
    """Whether the runs that have the first have the second."""
    one, other = pair.one, pair.other
    if (found := both(pair)).verdict is AnswerVerdict.NO:
        return found
    if _does_without(pair, one, other):
        return _about(
            pair, AnswerVerdict.SOMETIMES, f"a run with {one} may or may not have {other}"
        )
    return _about(pair, AnswerVerdict.YES, f"every successful run with {one} has {other}")


def leads_to(pair: Pair) -> Answer:
    order = can_precede(pair)
    if order.verdict is AnswerVerdict.NO:
        return order
    if _does_without(pair, pair.one, pair.other):
        text = f"{pair.other} can follow {pair.one}, but a successful run can do without it"
        return _about(pair, AnswerVerdict.SOMETIMES, text)
    if not _is_always_followed(pair):
        text = f"{pair.other} can follow {pair.one}, but need not"
        return _about(pair, AnswerVerdict.SOMETIMES, text)
    return _about(
        pair, AnswerVerdict.YES, f"every successful run with {pair.one} has {pair.other} later"
    )


def _is_always_followed(pair: Pair) -> bool:
    """A search that leaves out orders is sound only for steps that are not side by side."""
    return not (pair.side_by_side() or pair.leaves_open())


def directly_precedes(pair: Pair) -> Answer:
    """With no task between. Where paths run side by side, it goes by the path of the first."""
    if not pair.is_plain or pair.one.topic.branches:
        raise UnanswerableError(f"I cannot tell whether {pair.other} comes directly after that.")
    found = [link for spot in pair.one.spots for link in following(spot)]
    wanted = {each.id for spot in pair.other.spots for each in (spot, *spot.inside)}
    wanted_events = any(s.id in wanted for spot in pair.one.spots for s in sequels(spot))
    hits = [link for link in found if link.after in wanted]
    text = f"after {pair.one} comes {outcomes_text(pair.whole, found) or 'nothing'}"
    is_linked = bool(hits or wanted_events)
    if not is_linked and (pair.side_by_side() or not pair.in_order(pair.one, pair.other)):
        return _about(pair, AnswerVerdict.NO, text)
    if not Pair(pair.atlas, pair.one, pair.other).can_adjoin():  # which takes every order
        denial = f"no run has {pair.other} right after {pair.one}"
        return _about(pair, AnswerVerdict.NO, denial if is_linked else text)
    text = text if is_linked else f"{pair.other} can come right after {pair.one}"
    is_sure = any(link.condition is None for link in hits) and _is_always_followed(pair)
    return _about(pair, AnswerVerdict.YES if is_sure else AnswerVerdict.SOMETIMES, text)


def between(pair: Pair) -> Answer:
    if not pair.is_plain:
        raise UnanswerableError(f"{pair.one} and {pair.other} are not steps of one procedure.")
    if len(pair.one.spots) + len(pair.other.spots) > 2:
        raise UnanswerableError(f"{pair.one} or {pair.other} is in several places.")
    (start,), (goal,) = pair.one.spots, pair.other.spots
    graph = flow_graph(start.procedure.chart)
    leading = leading_to(graph, goal.id, avoiding=start.id)
    ahead = reach({**graph, (ARRIVING, goal.id): []}, [(WORKING, start.id), (LEAVING, start.id)])
    if goal.id not in steps_at(ahead) or not pair.in_order(pair.one, pair.other):
        return earlier(pair)
    passed = (start.beside(step) for step in steps_at(p for p in ahead if p in leading) if step)
    steps = [s for s in passed if s not in (start, goal) and isinstance(s.step, Task | Wait)]
    steps = [step for step in steps if _fits_between(pair, step)]
    text = f"On the way from {pair.one} to {pair.other} may come {listing(steps) or 'no task'}."
    return Answer(text, None, steps, [Evidence(spot.label, spot) for spot in steps])


def _fits_between(pair: Pair, step: StepRef) -> bool:
    """A path through a chart need not be one that a run takes."""
    if not isinstance(step.step, Task):
        return True
    side = Side(Topic(str(step), [step], (), 1), [step])
    return pair.in_order(pair.one, side) and pair.in_order(side, pair.other)
