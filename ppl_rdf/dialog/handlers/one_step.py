"""Questions about one step, procedure or agent: how, who, when, with what, and what comes next."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.answer import (
    Answer,
    MisreadError,
    UnanswerableError,
    inverted,
    together,
)
from ppl_rdf.dialog.answers import data, first_last, how_when, order, performers, run_explanations
from ppl_rdf.dialog.answers.atlas import Atlas, job_name
from ppl_rdf.dialog.answers.conditions import guard
from ppl_rdf.dialog.answers.may_must import fails
from ppl_rdf.dialog.handlers import what_if
from ppl_rdf.dialog.handlers.inquiry import QuestionContext, understood
from ppl_rdf.dialog.parse.lexicon import AUXILIARY, denies, has
from ppl_rdf.dialog.questions import AboutStep, Kind, WhatIf
from ppl_rdf.dialog.resolve.topics import (
    Interpretation,
    Topic,
    are_akin,
    has_content,
    is_named,
    nothing_fits,
    prefer_procedures,
    prefer_tasks,
    procedures_named,
    shares_a_word,
)
from ppl_rdf.model.steps import End
from ppl_rdf.text.words import tokens, words


def _prerequisites(atlas: Atlas, topic: Topic) -> Answer:
    """What a step needs, what comes directly before it, and the test on the way to it."""
    found = [order.before(atlas, topic)] if topic.steps else []
    if any(guard(spot) is not None for spot in topic.steps):
        found.append(replace(how_when.when(atlas, topic), steps=()))
    found.append(data.needs(atlas, topic))
    return together([each for each in found if each.verdict is None] or found[-1:])


_KINDS: dict[Kind, tuple[Callable[[Atlas, Topic], Answer], str]] = {
    Kind.HOW: (how_when.how, "How is {} done?"),
    Kind.INVOLVED: (how_when.involved, "What is involved in {}?"),
    Kind.FIRST: (first_last.first, "What comes first in {}?"),
    Kind.LAST: (first_last.last, "What comes last in {}?"),
    Kind.IS_FIRST: (first_last.is_first, "Does {} come first?"),
    Kind.IS_LAST: (first_last.is_last, "Does {} come last?"),
    Kind.WHICH_STEP: (how_when.which, "Which step is {}?"),
    Kind.FAILS: (fails, "Can {} fail?"),
    Kind.AFTER: (order.after, "What comes directly after {}?"),
    Kind.BEFORE: (order.before, "What comes directly before {}?"),
    Kind.BESIDE: (order.beside, "What can run side by side with {}?"),
    Kind.REPEATS: (order.repeats, "Can {} occur more than once?"),
    Kind.ONCE: (lambda *asked: inverted(order.repeats(*asked)), "Does {} occur at most once?"),
    Kind.WHO: (performers.who, "Who does {}?"),
    Kind.NEEDS: (data.needs, "What does {} need?"),
    Kind.PREREQUISITES: (_prerequisites, "What are the prerequisites of {}?"),
    Kind.REMAINING: (order.remaining, "What can still come after {}?"),
    Kind.GIVES: (data.gives, "What does {} give?"),
    Kind.WHEN: (how_when.when, "Under what conditions does {} occur?"),
}
# With no run, or no such agent, these are the nearest that can be answered.
_FALLBACKS = {
    Kind.WHY: Kind.WHEN,
    Kind.WHY_NOT: Kind.WHEN,
    Kind.DUTIES: Kind.HOW,
    Kind.INSTRUCTION: Kind.HOW,
}
_OF_PROCEDURES = (Kind.HOW, Kind.INVOLVED, Kind.FIRST, Kind.LAST, Kind.FAILS)
_OF_STAGES = (
    Kind.AFTER,
    Kind.BEFORE,
    Kind.BESIDE,
    Kind.WHEN,
    Kind.NEEDS,
    Kind.PREREQUISITES,
    Kind.REMAINING,
)
_OF_TASKS = (Kind.NEEDS, Kind.GIVES, Kind.WHO, Kind.REPEATS, Kind.BESIDE, Kind.WHICH_STEP)
_SURE = 0.9  # the score of a phrase that has most of a name, in its own words
_LEAVING = lazy_pattern(r"\b(?:get|go|come|back|drop|opt|break)s? out\b", re.I)
_MOST_AKIN = 4
_MOST_JOBS = 100


def answers(inquiry: QuestionContext, question: AboutStep) -> Iterator[Answer]:
    atlas, run = inquiry.atlas, inquiry.run
    kind, phrase = _FALLBACKS.get(question.kind, question.kind), question.step
    theirs = performers.duties(atlas, phrase) if kind is Kind.HOW and not denies(phrase) else None
    if theirs and question.kind is Kind.DUTIES:
        yield theirs
        return
    if kind is Kind.WHO and _asks_to_whom(inquiry, phrase):
        raise UnanswerableError("The models say who does a step, and not to whom.")
    found = _readings(inquiry, kind, phrase)
    if theirs and not any(topic.procedures or shares_a_word(topic, phrase) for topic, _ in found):
        yield theirs  # "the tasks of the clerk" are not those whose notes speak of a clerk
        return
    if not found:
        raise nothing_fits(atlas, phrase)
    if kind is Kind.HOW and _LEAVING.search(phrase) and "out" not in tokens(found[0].topic.name):
        raise UnanswerableError(f"I can tell how {found[0].topic} is done, not how to leave it.")
    if kind in (Kind.HOW, Kind.AFTER) and _is_supposed(inquiry, kind, phrase, found[0].topic):
        yield from what_if.answers(inquiry, WhatIf(phrase))
        return
    if kind is Kind.REMAINING and _is_end(found[0].topic):
        raise MisreadError(f"{found[0].topic} is an end. Name the step that you mean.")
    if kind is Kind.HOW and all(_is_end(each.topic) for each in found):
        kind = Kind.BEFORE  # an end is not done, but reached
    if kind is Kind.LAST and all(prefer_procedures(each.topic) < 1 for each in found):
        raise MisreadError(f"{found[0].topic} is a step, and no procedure says how it is done.")
    if question.is_broad and all(_is_bare(atlas, kind, each.topic) for each in found):
        kind = Kind.PREREQUISITES
    tell, template = _KINDS[kind]

    def told(topic: Topic) -> Answer:
        recalled = run_explanations.who_did(run, topic) if run and kind is Kind.WHO else None
        return understood(recalled or tell(atlas, topic), template.format(topic), topic)

    topics = [*map(inquiry.placed, found)]
    # "The process" is all the pools of a model.
    is_whole = not has_content(phrase) and len({t.spots[0].ref.source for t in topics}) == 1
    is_alike = are_akin(topics) or (kind is Kind.WHO and performers.are_alike(topics))
    # A task and the end that is named for it are mostly reached under the same conditions.
    is_alike |= kind is Kind.WHEN and sorted(map(_is_end, topics)) == [False, True]
    if is_whole or (is_alike and len(topics) <= _MOST_AKIN):
        yield together([*map(told, topics)])
    else:
        yield from map(told, topics)


def _readings(inquiry: QuestionContext, kind: Kind, phrase: str) -> Sequence[Interpretation]:
    prefer = inquiry.run.prefer_future if inquiry.run else prefer_tasks
    look_up = inquiry.lookup(prefer_procedures if kind in _OF_PROCEDURES else prefer)
    found = (inquiry.stages if kind in _OF_STAGES else inquiry.readings)(phrase, look_up)
    if kind in _OF_TASKS:
        # That a procedure's notes speak of a check does not make the procedure that check.
        found = [r for r in found if r.topic.steps or is_named(inquiry.atlas, r.topic, phrase)]
        found = [each for each in found if prefer_tasks(each.topic) == 1] or found
    if kind in (Kind.FIRST, Kind.LAST) and all(prefer_procedures(each.topic) < 1 for each in found):
        found = [*map(Interpretation, procedures_named(inquiry.atlas, phrase))] or found
    if kind is Kind.WHEN and not denies(phrase) and (found[1:] or has("{a_process}", phrase)):
        # "What triggers invoice handling?", "what starts the invoice process?"
        found = [*map(Interpretation, procedures_named(inquiry.atlas, phrase))] or found
    if kind is Kind.WHEN and not found:
        found = [*map(Interpretation, inquiry.work_of(phrase))]
    if kind in (*_OF_PROCEDURES, Kind.WHEN) and not (has_content(phrase) or denies(phrase)):
        found = [each for each in found if each.topic.procedures] or _jobs(inquiry.atlas)
    if denies(phrase) and kind is Kind.WHEN:  # what starts a procedure is not when it does not
        found = [each for each in found if each.topic.steps]
        found = [each for each in found if denies(each.topic.name)] or found
    if denies(phrase) and kind not in (Kind.WHEN, Kind.REPEATS):
        # What follows when a bill is not paid is not what follows paying it.
        found = [each for each in found if denies(each.topic.name)]
    return found


def _asks_to_whom(inquiry: QuestionContext, phrase: str) -> bool:
    """As in "who does the clerk pay", but not "who does the clerk training"."""
    for _, action in inquiry.doers(phrase) if re.match(f"{AUXILIARY} ", phrase, re.I) else ():
        verbs = (words(topic.name)[:1] for topic in inquiry.lookup()(action, None))
        if words(action)[:1] in verbs:
            return True
    return False


def _jobs(atlas: Atlas) -> Sequence[Interpretation]:
    """What "the process" can mean: any job that nothing calls."""
    busy = (each for each in atlas.catalog.procedures.values() if each.chart.tasks)
    jobs = atlas.tops(map(atlas.spot, islice(busy, _MOST_JOBS)))
    return [Interpretation(Topic(job_name(job), (), job, 1)) for job in jobs]


def _is_supposed(inquiry: QuestionContext, kind: Kind, phrase: str, topic: Topic) -> bool:
    """Whether a phrase tells of a branch or an event, more than of the step that has its words.

    "After the invoice is rejected" is about that answer, and not the end that is named for it.
    """
    if _is_end(topic):
        return bool(inquiry.supposer().suppose(phrase))
    is_state = has("{stating}", phrase)  # "the data is complete" is not "Complete data"
    if kind is not Kind.AFTER or (topic.headed and topic.score >= _SURE and not is_state):
        return False
    supposed = inquiry.supposer().suppose(phrase)[:1]
    return any(each.assumed or (is_state and not topic.headed) for each in supposed)


def _is_bare(atlas: Atlas, kind: Kind, topic: Topic) -> bool:
    """Whether it is a step of which the model has no inputs to give, or no parts."""
    if kind is Kind.NEEDS:
        return bool(topic.steps) and data.needs(atlas, topic).verdict is not None
    return prefer_procedures(topic) < 1


def _is_end(topic: Topic) -> bool:
    return bool(topic.steps) and all(isinstance(spot.step, End) for spot in topic.steps)
