"""Questions of whether a step might or must occur, perhaps supposing something."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.answer import Answer, AnswerVerdict, StepRef, UnanswerableError, listing
from ppl_rdf.dialog.answers import performers, run_explanations
from ppl_rdf.dialog.answers.atlas import job_name
from ppl_rdf.dialog.answers.may_must import goes_so, jobs_for, occurs
from ppl_rdf.dialog.handlers.inquiry import QuestionContext, understood
from ppl_rdf.dialog.handlers.what_if import untested
from ppl_rdf.dialog.parse.lexicon import SUPPOSING, denies, has
from ppl_rdf.dialog.parse.parser import supposing
from ppl_rdf.dialog.parse.quantities import MARKED_QUANTITY
from ppl_rdf.dialog.questions import Kind, Occurrence
from ppl_rdf.dialog.resolve.assumptions import REQUIREMENT, Supposition
from ppl_rdf.dialog.resolve.topics import (
    CLOSE,
    Interpretation,
    Lookup,
    Topic,
    Within,
    are_akin,
    has_content,
    nothing_fits,
    united,
)
from ppl_rdf.model import conditions
from ppl_rdf.text.case_nouns import is_person
from ppl_rdf.text.words import root, terms, tokens, words

KINDS = {
    Kind.MIGHT: "Might {} occur in {}",
    Kind.MUST: "Is {} required in {}",
    Kind.ALWAYS: "Does {} always occur in {}",
    Kind.OPTIONAL: "Can {} be left out of {}",
}
_CLAUSE = lazy_pattern(rf" (?P<word>{SUPPOSING}|for|with|on|under) ", re.I)
_WANTING = lazy_pattern(r" (?:needs?|requires?|gets?) ", re.I)
_QUALIFIED = lazy_pattern(r"(?:(?:the|an?|all|any) )?\w+ed (?P<thing>\w+)(?= )", re.I)
_NEEDING = lazy_pattern(r"\b(?:need|requir|necessar|depend|rely|us(?:e|ing)\b|have to)", re.I)

_LONGEST_OUTCOME = 6  # words

_Case = tuple[Interpretation, Supposition | None]


def answers(inquiry: QuestionContext, question: Occurrence) -> Iterator[Answer]:
    # That the agent is the right one does not settle whether it must, or always does.
    done = inquiry.done_by(question.step)
    if done and (
        (question.is_plain and not question.condition) or done.verdict is AnswerVerdict.NO
    ):
        return iter([done])
    refusal, asked, look_up = None, "", _lookup(inquiry, question)
    best: Sequence[_Case] = ()
    for phrase, clause in _cuts(question):
        found = inquiry.readings(phrase, look_up)
        cases = [(each, supposed) for each in found for supposed in _given(inquiry, each, clause)]
        if cases and (not best or cases[0][0].score > best[0][0].score):
            best, asked = cases, phrase
        refusal = untested(clause) if found and clause else refusal
    if not (best or question.condition):
        asked, best = _by_outcome(inquiry, question.step, look_up)
    if best:
        return _occurrences(inquiry, question, asked, best)
    is_placed = question.condition or has("{lead_up}", question.step)
    ways = () if is_placed else inquiry.supposer().suppose(question.step)
    if choices := [a for way in ways if (a := goes_so(inquiry.atlas, question.kind, way, None))]:
        return iter(choices)
    raise refusal or nothing_fits(inquiry.atlas, question.step)


def _lookup(inquiry: QuestionContext, question: Occurrence) -> Lookup:
    """What is "needed" may be a condition, such as access to the Web, and no step."""

    def look_up(phrase: str, within: Within) -> Sequence[Topic]:
        named = [t for t in inquiry.lookup()(phrase, within) if _may_occur(t, phrase)]
        steps = united(named) or inquiry.work_of(phrase)
        if question.for_each and are_akin(named) and _counts_steps(inquiry, question, named):
            raise UnanswerableError(f"Ask of {listing(named)} one at a time, or of two together.")
        if _NEEDING.search(question.step) and not (steps and steps[0].score >= REQUIREMENT):
            return inquiry.supposer().requirements(phrase, within) or steps
        return steps

    return look_up


def _counts_steps(inquiry: QuestionContext, question: Occurrence, named: Sequence[Topic]) -> bool:
    """As "all approvers" may, so that one of the steps will not do. "All orders" counts runs."""
    case = inquiry.atlas.index.case_nouns(named[0].steps[0].ref)
    said = words(question.for_each)
    return not (said and case.has(said[0]))


def _may_occur(topic: Topic, phrase: str) -> bool:
    """Whether it is a step at all, and the question is not whether it comes first."""
    return bool(topic.steps or topic.procedures[0].procedure.cue) and (
        "first" not in tokens(phrase) or "first" in tokens(topic.name)
    )


def _cuts(question: Occurrence) -> Iterator[tuple[str, str]]:
    """The ways to cut a question into what it asks about and what it supposes."""
    subject = question.step
    yield subject, question.condition
    if question.condition:
        return
    for cut in _CLAUSE.finditer(subject):
        yield subject[: cut.start()], supposing(cut["word"], subject[cut.end() :])
    for cut in _WANTING.finditer(subject):  # "Do large orders need a check?"
        yield subject[cut.end() :], subject[: cut.start()]
    if found := _QUALIFIED.match(subject):  # "Are rejected claims archived?"
        yield subject[found.start("thing") :], found[0]
    if amount := MARKED_QUANTITY.search(subject):
        yield MARKED_QUANTITY.sub("", subject, count=1), amount[0]


def _by_outcome(
    inquiry: QuestionContext, subject: str, look_up: Lookup
) -> tuple[str, Sequence[_Case]]:
    """As in "do red applications get rejected?", where the first words say how a choice went."""
    for cut in reversed(list(re.finditer(" ", subject))[:_LONGEST_OUTCOME]):
        clause, phrase = subject[: cut.start()], subject[cut.end() :]
        found = inquiry.readings(phrase, look_up) if has_content(phrase) else ()
        cases = [
            (each, supposed)
            for each in found
            for supposed in _given(inquiry, each, clause)
            if supposed and _is_answer(supposed) and each.topic.headed and not denies(phrase)
        ]
        if cases:
            return phrase, cases
    return "", ()


def _is_answer(supposed: Supposition) -> bool:
    """A predicate such as (Deputy $x) may be named for who does the step, so it does not count."""
    return supposed.is_outcome and all(isinstance(c, conditions.Answer) for c in supposed.assumed)


def _given(
    inquiry: QuestionContext, reading: Interpretation, clause: str
) -> Sequence[Supposition | None]:
    if not clause:
        return [None]
    if performers.is_agent(inquiry.atlas, clause):  # "for the approver" is not "if it is approved"
        return []
    jobs = jobs_for(inquiry.atlas, reading, None)
    within = inquiry.atlas.below(whole for job in jobs for whole in job)
    return [each for each in inquiry.supposer().suppose(clause, within) if not each.absent]


def _occurrences(
    inquiry: QuestionContext, question: Occurrence, phrase: str, cases: Iterable[_Case]
) -> Iterator[Answer]:
    atlas, kind = inquiry.atlas, question.kind
    choices: dict[str, Answer] = {}
    for reading, supposed in cases:
        topic, condition = reading.topic, f", if {supposed}" if supposed else ""
        for job in jobs_for(atlas, reading, supposed):
            found = occurs(atlas, kind, topic, job, supposed)
            if inquiry.run and not topic.is_condition:
                now = run_explanations.outlook(inquiry.run, topic)
                found = replace(found, evidence=[*found.evidence, now])
            kin = []
            if supposed and found.verdict is AnswerVerdict.NO and topic.score < CLOSE:
                kin = list(_of_kin(inquiry, kind, topic, job, supposed))
            # "Is the customer told?" has only a verb and a person, so any such notice will do.
            if not (kin and sum(not is_person(word) for word in words(phrase)) == 1):
                asked = f"{KINDS[kind].format(topic, job_name(job))}{condition}?"
                yield understood(found, asked, topic)
            yield from kin
            if kind is Kind.OPTIONAL and not (reading.scope or supposed):
                yield from _at_home(inquiry, topic, job, found)
            # "Approve loan" may always occur, though "Approved?" can be answered no.
            for way in inquiry.supposer().suppose(phrase, atlas.below(job))[:1]:
                choice = goes_so(atlas, kind, way, supposed)
                # "Compare amounts" is not "match?", though the two words can stand for each other.
                is_other = terms(topic.name) <= terms(phrase) and not any(
                    root(term) == root(own) for term in terms(phrase) for own in terms(str(way))
                )
                is_rival = choice and choice.verdict is not found.verdict and not is_other
                if choice and (denies(phrase) or is_rival):
                    choices[choice.understood] = choice
    yield from choices.values()


def _at_home(
    inquiry: QuestionContext, topic: Topic, job: Sequence[StepRef], found: Answer
) -> Iterator[Answer]:
    """A step is not "skipped" by its own procedure just because that is not always called."""
    homes = list(dict.fromkeys(spot.whole for spot in topic.spots if spot.id))
    if found.verdict is AnswerVerdict.YES and len(homes) == 1 and homes[0] not in job:
        own = inquiry.atlas.alternatives(homes[0])
        there = occurs(inquiry.atlas, Kind.OPTIONAL, topic, own, None)
        if there.verdict is AnswerVerdict.NO:
            yield understood(there, f"{KINDS[Kind.OPTIONAL].format(topic, job_name(own))}?", topic)


def _of_kin(
    inquiry: QuestionContext,
    kind: Kind,
    topic: Topic,
    job: Sequence[StepRef],
    supposed: Supposition,
) -> Iterator[Answer]:
    """Of "the customer is notified", one notice may be ruled out and another be what was meant."""
    for task in inquiry.atlas.tasks(topic.spots[0].whole):
        kin = Topic(str(task), [task], (), 1)
        if task not in topic.steps and are_akin([topic, kin]):
            found = occurs(inquiry.atlas, kind, kin, job, supposed)
            if found.verdict is AnswerVerdict.YES:
                asked = f"{KINDS[kind].format(kin, job_name(job))}, if {supposed}?"
                yield understood(found, asked, kin)
