"""Questions about two steps: their order, and whether a run has both, or one without the other."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.answer import (
    Answer,
    AnswerVerdict,
    MisreadError,
    inverted,
    listing,
    together,
    without_verdict,
)
from ppl_rdf.dialog.answers import how_when, performers, two_steps
from ppl_rdf.dialog.answers.sides import Pair, pair_of
from ppl_rdf.dialog.handlers.inquiry import QuestionContext, understood
from ppl_rdf.dialog.parse.lexicon import denies
from ppl_rdf.dialog.questions import Kind, TwoSteps
from ppl_rdf.dialog.resolve.topics import (
    Lookup,
    Topic,
    are_akin,
    nothing_fits,
    prefer_tasks,
    shares_a_word,
    united,
)
from ppl_rdf.model.steps import Task
from ppl_rdf.text.words import terms, words

_COMPARING: dict[Kind, tuple[Callable[[Pair], Answer], str]] = {
    Kind.PRECEDES: (two_steps.precedes, "Does {} come before {}?"),
    Kind.CAN_PRECEDE: (two_steps.can_precede, "Can {} come before {}?"),
    Kind.MUST_PRECEDE: (two_steps.must_precede, "Must {} be done before {}?"),
    Kind.BOTH: (two_steps.both, "Can one run have both {} and {}?"),
    Kind.WITHOUT: (two_steps.without, "Can {} occur without {}?"),
    Kind.EARLIER: (two_steps.earlier, "Which comes first, {} or {}?"),
    Kind.CONCURRENT: (two_steps.concurrent, "Can {} run side by side with {}?"),
    Kind.DIRECTLY_PRECEDES: (two_steps.directly_precedes, "Does {} come directly before {}?"),
    Kind.LEADS_TO: (two_steps.leads_to, "Is {} followed by {}?"),
    Kind.IMPLIES: (two_steps.implies, "Does a run with {} have {}?"),
    Kind.BETWEEN: (two_steps.between, "What comes between {} and {}?"),
    Kind.EXCLUSIVE: (two_steps.exclusive, "Do {} and {} exclude each other?"),
    Kind.ORDERED: (two_steps.ordered, "Do {} and {} come in a fixed order?"),
    Kind.UNORDERED: (two_steps.unordered, "Can {} and {} come in either order?"),
}
_STAFFING = {
    Kind.SAME_AGENT: "Does one role do both {} and {}?",
    Kind.OTHER_AGENT: "Do different roles do {} and {}?",
}

_EACH_OF = lazy_pattern(r"both (.+?) and (.+)", re.I)
_EACH = lazy_pattern(r"\b(?:both|all)\b", re.I)

_MOST_CHOSEN = 4

_Two = tuple[Topic, Topic]


def answers(inquiry: QuestionContext, question: TwoSteps) -> Iterator[Answer]:
    """Either half may name a step, or the way that a choice goes: "without being approved"."""
    sides = _sides(inquiry, question)
    if question.kind is Kind.BOTH:  # "both approved and refused" speaks of outcomes
        sides = [[topic for topic in side if topic.branches] or side for side in sides]
    pairs = [(one, other) for one, other in product(*sides) if _differ(one, other)]
    if not pairs:
        raise MisreadError(f"Both halves of that seem to name {sides[0][0]}.")
    if question.kind in _STAFFING:
        return _staffing(inquiry, question, pairs)
    if question.kind is Kind.CHOICE:
        return iter([_choice(inquiry, [topic for side in sides for topic in side])])
    return _compared(inquiry, question.kind, pairs)


def _choice(inquiry: QuestionContext, named: Sequence[Topic]) -> Answer:
    """The conditions under which each of some steps is reached."""
    steps = list({topic.name: topic for topic in named if not topic.branches}.values())
    if not 1 < len(steps) <= _MOST_CHOSEN:
        raise MisreadError("Name the two steps that you mean.")
    found = together([how_when.when(inquiry.atlas, topic) for topic in steps])
    return understood(found, f"Under what conditions do {listing(steps)} occur?", steps[0])


def _staffing(
    inquiry: QuestionContext, question: TwoSteps, pairs: Sequence[_Two]
) -> Iterator[Answer]:
    kind = question.kind
    for one, other in [p for p in pairs if not (p[0].branches or p[1].branches)] or pairs:
        found = performers.same_agent(inquiry.atlas, one, other)
        if found.verdict is AnswerVerdict.YES and question.of_persons:
            # Two people in one lane may share the work, as an audit of four eyes would require.
            found = replace(without_verdict(found), verdict=AnswerVerdict.UNKNOWN)
        found = found if kind is Kind.SAME_AGENT else inverted(found)
        yield understood(found, _STAFFING[kind].format(one, other), one)


def _compared(inquiry: QuestionContext, kind: Kind, pairs: Sequence[_Two]) -> Iterator[Answer]:
    compare, template = _COMPARING[kind]
    meeting = [pair for pair in pairs if _meet(inquiry, *pair)] or [pairs[0]]
    meeting.sort(key=lambda pair: sum(bool(topic.branches) for topic in pair))
    given: list[Answer] = []
    for one, other in meeting:
        found = compare(pair_of(inquiry.atlas, one, other))
        # "Approve loan" may come before paying, though "Approved?" can be answered no.
        if not (one.branches or other.branches) or all(a.verdict != found.verdict for a in given):
            given.append(found)
            yield understood(found, template.format(one, other), one)


def _differ(one: Topic, other: Topic) -> bool:
    return (one.spots, one.branches) != (other.spots, other.branches)


def _sides(inquiry: QuestionContext, question: TwoSteps) -> Sequence[Sequence[Topic]]:
    """A name may have an "and" of its own, so any "and" may be the one between the two."""
    if not question.other:  # "the two reviews"
        found = inquiry.lookup()(question.step, None)
        tasks = [t for t in found if t.steps and isinstance(t.steps[0].step, Task)]
        if len(tasks) != 2:
            raise MisreadError("Name the two steps that you mean.")
        return tasks[:1], tasks[1:]
    joined = f"{question.step} and {question.other}"
    cuts = [(question.step, question.other)]
    if question.joined_by_and:
        cuts = [(joined[: m.start()], joined[m.end() :]) for m in re.finditer(" and ", joined)]
    refusals = []
    for one, other in cuts:
        try:
            return [_side(inquiry, one, other), _side(inquiry, other, one)]
        except MisreadError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _side(inquiry: QuestionContext, phrase: str, other_half: str) -> Sequence[Topic]:
    if each_of := _EACH_OF.fullmatch(phrase):
        return [topic for part in each_of.groups() for topic in _side(inquiry, part, other_half)]
    look_up = inquiry.lookup()
    found = [inquiry.placed(each) for each in inquiry.stages(phrase, look_up)]
    are_rivals = are_akin(found) and not all(topic.headed for topic in found)
    if found and not are_rivals and (len(found) > 1 or prefer_tasks(found[0]) < 1):
        found = _completed(look_up, phrase, other_half) or found
    found = [topic for topic in found if prefer_tasks(topic) == 1] or found
    found = found if _EACH.search(phrase) else list(united(found))
    if denies(phrase):
        found = [topic for topic in found if denies(topic.name)]
    found += _choices(inquiry, phrase, beside_steps=bool(found))
    if not found:
        raise nothing_fits(inquiry.atlas, phrase)
    return found


def _completed(look_up: Lookup, phrase: str, other_half: str) -> list[Topic]:
    """In "is the van loaded before the lorry", one half lends the other its verb or its object."""
    theirs = {topic.name for topic in look_up(other_half, None)}
    fuller = {
        topic.name: topic
        for word in words(other_half)
        for topic in look_up(f"{phrase} {word.text}", None)
        if topic.headed and prefer_tasks(topic) == 1 and word.term in terms(topic.name)
        if shares_a_word(topic, phrase) and (topic.name not in theirs or len(theirs) > 1)
    }
    return list(fuller.values()) if len(fuller) == 1 else []


def _choices(inquiry: QuestionContext, phrase: str, *, beside_steps: bool) -> Iterator[Topic]:
    """Beside a step, "it is approved" is worth taking as a choice too, but "the deputy" is not."""
    outcome = {word.term for word in words(phrase)[-1:] if word.text.endswith("ed")}
    for supposed in inquiry.supposer().suppose(phrase) if outcome or not beside_steps else ():
        is_meant = not beside_steps or outcome <= terms(str(supposed))
        if is_meant and (branches := supposed.branches()):
            yield Topic(
                f"the branch where {supposed}", supposed.spots[:1], (), 1, branches=branches
            )
        elif not (beside_steps or supposed.assumed or supposed.absent):
            yield Topic(str(supposed.spots[0]), supposed.spots, (), 1)


def _meet(inquiry: QuestionContext, one: Topic, other: Topic) -> bool:
    ones, others = (inquiry.atlas.above(s.whole for s in each.spots) for each in (one, other))
    return not set(ones).isdisjoint(others)
