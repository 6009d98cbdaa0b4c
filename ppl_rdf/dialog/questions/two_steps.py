"""Questions about two steps: their order, and whether a run has both, or one without the other."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from ppl_rdf.dialog import comparing
from ppl_rdf.dialog.answers import Answer, UnanswerableError
from ppl_rdf.dialog.grammar import Kind, Question, denies
from ppl_rdf.dialog.pairs import Pair, pair_of
from ppl_rdf.dialog.questions.inquiry import Inquiry, understood
from ppl_rdf.dialog.topics import Topic, nothing_fits, prefer_tasks
from ppl_rdf.dialog.words import terms, words

KINDS: dict[Kind, tuple[Callable[[Pair], Answer], str]] = {
    Kind.PRECEDES: (comparing.precedes, "Does {} come before {}?"),
    Kind.CAN_PRECEDE: (comparing.can_precede, "Can {} come before {}?"),
    Kind.MUST_PRECEDE: (comparing.must_precede, "Must {} be done before {}?"),
    Kind.BOTH: (comparing.both, "Can one run have both {} and {}?"),
    Kind.WITHOUT: (comparing.without, "Can {} occur without {}?"),
    Kind.EARLIER: (comparing.earlier, "Which comes first, {} or {}?"),
    Kind.CONCURRENT: (comparing.concurrent, "Can {} run side by side with {}?"),
}


def answers(inquiry: Inquiry, question: Question) -> Iterator[Answer]:
    """Either half may name a step, or the way that a choice goes: "without being approved"."""
    compare, template = KINDS[question.kind]
    sides = [_side(inquiry, question, phrase) for phrase in (question.subject, question.other)]
    pairs = [(one, other) for one, other in product(*sides) if one != other]
    if not pairs:
        raise UnanswerableError(f"Both halves of that seem to name {sides[0][0]}.")
    together = [pair for pair in pairs if _meet(inquiry, *pair)] or pairs[:1]
    together.sort(key=lambda pair: sum(bool(topic.branches) for topic in pair))
    given: list[Answer] = []
    for one, other in together:
        found = compare(pair_of(inquiry.atlas, one, other))
        # "Approve loan" may come before paying, though "Approved?" can be answered no.
        if not (one.branches or other.branches) or all(a.verdict != found.verdict for a in given):
            given.append(found)
            yield understood(found, template.format(one, other), one)


def _side(inquiry: Inquiry, question: Question, phrase: str) -> Sequence[Topic]:
    look_up = inquiry.lookup()
    found = [inquiry.placed(each) for each in inquiry.readings(phrase, look_up)]
    if question.kind is Kind.CONCURRENT and (len(found) != 1 or prefer_tasks(found[0]) < 1):
        # In "the van and the lorry are loaded", both sides have the last word.
        shared = look_up(f"{phrase} {question.other.rpartition(' ')[2]}", None)
        found = list(shared) if len(shared) == 1 else found
    if denies(phrase):
        found = [topic for topic in found if denies(topic.name)]
    found += _choices(inquiry, phrase, beside_steps=bool(found))
    if not found:
        raise nothing_fits(inquiry.atlas, phrase)
    return found


def _choices(inquiry: Inquiry, phrase: str, *, beside_steps: bool) -> Iterator[Topic]:
    """Beside a step, "it is approved" is worth taking as a choice too, but "the deputy" is not."""
    outcome = {word.term for word in words(phrase)[-1:] if word.text.endswith("ed")}
    for supposed in inquiry.supposer().suppose(phrase) if outcome or not beside_steps else ():
        is_meant = not beside_steps or outcome <= terms(str(supposed))
        if is_meant and (branches := supposed.branches()):
            yield Topic(
                f"the branch where {supposed}", supposed.spots[:1], (), 1, branches=branches
            )


def _meet(inquiry: Inquiry, one: Topic, other: Topic) -> bool:
    ones, others = (inquiry.atlas.above(s.whole for s in each.spots) for each in (one, other))
    return not set(ones).isdisjoint(others)
