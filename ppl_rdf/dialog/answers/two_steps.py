"""Answers about two steps: which comes first, and whether a run has both, or just one."""

from dataclasses import replace

from ppl_rdf.behaviour import Relation
from ppl_rdf.dialog.answer import (
    Answer,
    AnswerVerdict,
    Evidence,
    UnanswerableError,
    inverted,
    listing,
    without_verdict,
)
from ppl_rdf.dialog.answers.findings import known, noted, outcomes_text, stuck_text
from ppl_rdf.dialog.answers.may_must import prospect
from ppl_rdf.dialog.answers.sides import Pair, Side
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
            if not pair.value(pair.runs.can_lead(late.selection, early.selection)):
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
    is_free = order.verdict is AnswerVerdict.SOMETIMES and pair.side_by_side()
    if is_free and pair.value(pair.runs.can_lead(other.selection, one.selection)):
        text = f"{other} need not wait for {one}: they can come in either order"
        return _about(pair, AnswerVerdict.NO, text)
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
    if possible and pair.value(pair.runs.succeeds_with(present.selection)):
        return not pair.holds(present, Relation.REQUIRES, absent)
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
    if pair.side_by_side():
        return False
    return pair.value(pair.runs.must_follow(pair.one.selection, pair.other.selection))


def directly_precedes(pair: Pair) -> Answer:
    """With no task between. Where paths run side by side, it goes by the path of the first."""
    if not pair.is_plain or pair.one.topic.branches:
        raise UnanswerableError(f"I cannot tell whether {pair.other} comes directly after that.")
    findings = [pair.runs.next(spot.id) for spot in pair.one.spots]
    following = [known(finding) for finding in findings]
    pair.notes.update((note, None) for finding in findings for note in finding.notes)
    links = [link for each in following for link in each.links]
    wanted = {each.id for spot in pair.other.spots for each in (spot, *spot.inside)}
    hits = [link for link in links if link.after in wanted]
    text = f"after {pair.one} comes {outcomes_text(pair.whole, links) or 'nothing'}"
    is_linked = bool(hits) or any(not wanted.isdisjoint(each.passed) for each in following)
    is_reached = any(step in each.reached for each in following for step in wanted)
    if not pair.in_order(pair.one, pair.other) or (not is_linked and pair.side_by_side()):
        no = _about(pair, AnswerVerdict.NO, text)
        return replace(no, sentence=no.sentence + stuck_text(pair.whole, following[0]))
    if not all(each.adjacent for each in following):
        raise UnanswerableError("That could not be settled.", noted(findings[0]))
    if not is_reached:
        return _about(pair, AnswerVerdict.NO, text)
    text = text if is_linked else f"{pair.other} can come right after {pair.one}"
    is_sure = any(link.condition is None for link in hits) and _is_always_followed(pair)
    return _about(pair, AnswerVerdict.YES if is_sure else AnswerVerdict.SOMETIMES, text)


def between(pair: Pair) -> Answer:
    if not pair.is_plain:
        raise UnanswerableError(f"{pair.one} and {pair.other} are not steps of one procedure.")
    if len(pair.one.spots) + len(pair.other.spots) > 2:
        raise UnanswerableError(f"{pair.one} or {pair.other} is in several places.")
    if not pair.in_order(pair.one, pair.other):
        return earlier(pair)
    finding = pair.runs.between(pair.one.selection, pair.other.selection)
    passed = map(pair.whole.sibling, known(finding))
    steps = [spot for spot in passed if isinstance(spot.step, Task | Wait)]
    if not steps and pair.side_by_side():
        return earlier(pair)
    text = f"On the way from {pair.one} to {pair.other} may come {listing(steps) or 'no task'}."
    return Answer(text, None, steps, [*(Evidence(s.label, s) for s in steps), *noted(finding)])
