"""Answers about two steps: which comes first, and whether a run has both, or just one."""

from ppl_rdf.dialog.answers import Answer, Evidence, UnanswerableError, Verdict, without_verdict
from ppl_rdf.dialog.pairs import Pair, Side
from ppl_rdf.dialog.prospects import prospect


def _about(pair: Pair, verdict: Verdict, text: str) -> Answer:
    steps = list(dict.fromkeys([*pair.one.spots, *pair.other.spots]))
    evidence = [*(Evidence(spot.label, spot) for spot in steps), *map(Evidence, pair.notes)]
    return Answer(f"{verdict.title()}: in {pair.whole}, {text}.", verdict, steps, evidence)


def concurrent(pair: Pair) -> Answer:
    if pair.side_by_side():
        return _about(pair, Verdict.YES, f"{pair.one} and {pair.other} can run side by side")
    return _about(pair, Verdict.NO, f"{pair.one} and {pair.other} never run side by side")


def both(pair: Pair) -> Answer:
    one, other = pair.one, pair.other
    if pair.in_order(one, other) or pair.in_order(other, one):
        return _about(pair, Verdict.YES, f"a run can have both {one} and {other}")
    return _about(pair, Verdict.NO, f"no run has both {one} and {other}")


def _in_one_order(pair: Pair) -> Answer | None:
    """None if either can come before the other."""
    one, other = pair.one, pair.other
    match pair.in_order(one, other), pair.in_order(other, one):
        case False, False:
            return both(pair)
        case False, True:
            return _about(pair, Verdict.NO, f"{other} comes before {one}")
        case True, False:
            return _about(pair, Verdict.YES, f"{one} comes before {other} whenever both occur")
    return None


def can_precede(pair: Pair) -> Answer:
    text = f"{pair.one} can come before {pair.other}, and also after it"
    return _in_one_order(pair) or _about(pair, Verdict.YES, text)


def precedes(pair: Pair) -> Answer:
    """Loops do not count against a yes: it is enough that the first of one is before the other."""
    if found := _in_one_order(pair):
        return found
    one, other = pair.one, pair.other
    if not pair.side_by_side():
        for verdict, early, late in ((Verdict.YES, one, other), (Verdict.NO, other, one)):
            if not pair.can_lead(late, early):
                text = f"{early} comes first, though it can recur after {late}"
                return _about(pair, verdict, text)
    return _about(pair, Verdict.SOMETIMES, f"{one} and {other} can come in either order")


def earlier(pair: Pair) -> Answer:
    return without_verdict(precedes(pair))


def must_precede(pair: Pair) -> Answer:
    """A yes also takes that no successful run has the second without the first."""
    one, other, order = pair.one, pair.other, precedes(pair)
    if order.verdict is not Verdict.YES or not _does_without(pair, other, one):
        return order
    text = f"{one} comes before {other} where it occurs, but {other} can do without it"
    return _about(pair, Verdict.SOMETIMES, text)


def without(pair: Pair) -> Answer:
    one, other = pair.one, pair.other
    if _does_without(pair, one, other):
        return _about(pair, Verdict.YES, f"a successful run can have {one} without {other}")
    return _about(pair, Verdict.NO, f"every successful run with {one} has {other}")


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
