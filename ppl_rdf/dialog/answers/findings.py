"""What `behaviour` finds, in words: where links lead, and where a run gets stuck."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from ppl_rdf.behaviour import Finding, Neighbours
from ppl_rdf.dialog.answer import Evidence, StepRef, UnanswerableError, listing
from ppl_rdf.dialog.answers.conditions import worded
from ppl_rdf.flow.links import Link
from ppl_rdf.model.steps import Outcome

_Value = TypeVar("_Value")


def known(finding: Finding[_Value]) -> _Value:
    """The value of a finding. Where that is unknown, so is the answer."""
    if finding.value is None:
        raise UnanswerableError("That could not be settled.", noted(finding))
    return finding.value


def noted(finding: Finding[object]) -> list[Evidence]:
    return [Evidence(f"note: {note}") for note in finding.notes]


def under(link: Link) -> str:
    return "" if link.condition is None else f" if {worded(link.condition)}"


def outcomes_text(whole: StepRef, found: Sequence[Link]) -> str:
    """Where some links lead, with those under one condition together."""
    by_condition: defaultdict[str, list[object]] = defaultdict(list)
    for link in found:
        ending = f"{whole} {'fails' if link.outcome is Outcome.FAILURE else 'ends'}"
        by_condition[under(link)].append(whole.sibling(link.after) if link.after else ending)
    return "; ".join(
        f"{listing(outcomes)}{condition}" for condition, outcomes in by_condition.items()
    )


def targets(whole: StepRef, found: Iterable[Link]) -> list[StepRef]:
    return [whole.sibling(link.after) for link in found if link.after]


def then_text(whole: StepRef, finding: Finding[Neighbours]) -> str:
    """What comes next, for a line of evidence."""
    if finding.value is None:
        return "what is not known"
    return outcomes_text(whole, finding.value.links) or "nothing"


def stuck_text(whole: StepRef, found: Neighbours) -> str:
    """A sentence on where a run gets stuck instead of going on, if one does."""
    if not found.stuck:
        return ""
    places = listing((whole.sibling(step) for step in found.stuck), "or")
    return f" {'A run can also get' if found.links else 'The run gets'} stuck at {places}."


def stuck_evidence(whole: StepRef, found: Neighbours) -> list[Evidence]:
    spots = map(whole.sibling, found.stuck)
    return [Evidence(f"a token can wait for ever at {spot}", spot) for spot in spots]
