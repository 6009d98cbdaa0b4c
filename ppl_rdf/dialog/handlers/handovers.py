"""Questions of who goes on after a step or an event, and of what one agent does next."""

from collections.abc import Iterator
from dataclasses import replace

from ppl_rdf.dialog.answer import Answer, AnswerVerdict, MisreadError, StepRef, listing
from ppl_rdf.dialog.answers import performers
from ppl_rdf.dialog.answers.order import nearest
from ppl_rdf.dialog.handlers import one_step, what_if
from ppl_rdf.dialog.handlers.inquiry import QuestionContext
from ppl_rdf.dialog.parse.lexicon import denies
from ppl_rdf.dialog.questions import AboutStep, Kind, WhatIf, WhoNext
from ppl_rdf.dialog.resolve.topics import Topic, nothing_fits
from ppl_rdf.model.steps import Task


def answers(inquiry: QuestionContext, question: WhoNext) -> Iterator[Answer]:
    for sequel in _sequels(inquiry, question.step, question.condition):
        yield _doers(inquiry, question.other, sequel, _coming(sequel))


def at_an_end(inquiry: QuestionContext, question: AboutStep) -> Iterator[Answer]:
    """Who does what comes first, or last."""
    end = Kind.FIRST if question.kind is Kind.WHO_FIRST else Kind.LAST
    for found in one_step.answers(inquiry, AboutStep(end, question.step)):
        yield _doers(inquiry, "", found, _coming(found))


def next_of_role(inquiry: QuestionContext, question: AboutStep) -> Iterator[Answer]:
    """What one role does after a step."""
    for sequel in _sequels(inquiry, question.step, ""):
        yield _theirs(inquiry, question.role, sequel, _coming(sequel))


def _coming(sequel: Answer) -> list[StepRef]:
    return [spot for spot in sequel.steps if spot.id and spot not in sequel.subject]


def _sequels(inquiry: QuestionContext, step: str, condition: str) -> list[Answer]:
    if step and performers.is_agent(inquiry.atlas, step):  # the picker is not "Pick items"
        raise MisreadError("Name the step after which you mean, and not the role.")
    try:
        if step:
            return list(one_step.answers(inquiry, AboutStep(Kind.AFTER, step)))
    except MisreadError:
        pass  # "after a week" names no step
    # A step that has failed may be done again, so it counts among those to come.
    return [replace(a, subject=()) for a in what_if.answers(inquiry, WhatIf(step or condition))]


def _doers(inquiry: QuestionContext, phrase: str, sequel: Answer, coming: list[StepRef]) -> Answer:
    steps = [spot for spot in coming if isinstance(spot.step, Task)]
    if phrase:
        found = () if denies(phrase) else inquiry.readings(phrase, inquiry.lookup())
        named = {spot for reading in found for spot in reading.topic.steps}
        steps = nearest(inquiry.atlas, coming, named)[:1]
    if not steps:
        raise nothing_fits(inquiry.atlas, phrase) if phrase else MisreadError(sequel.sentence)
    each = [performers.who(inquiry.atlas, Topic(str(s), [s], (), 1)) for s in dict.fromkeys(steps)]
    return Answer(
        " ".join([sequel.sentence, *(one.sentence for one in each)]),
        AnswerVerdict.UNKNOWN if all(one.verdict for one in each) else None,
        steps,
        [line for one in each for line in one.evidence],
        f"{sequel.understood} Who does {listing(steps) if phrase else 'that'}?",
        steps if phrase else sequel.subject,
    )


def _theirs(inquiry: QuestionContext, agent: str, sequel: Answer, coming: list[StepRef]) -> Answer:
    duties = performers.duties(inquiry.atlas, agent)
    if not duties:
        raise nothing_fits(inquiry.atlas, agent)
    steps = [spot for spot in coming if spot in duties.steps]
    later = nearest(inquiry.atlas, coming, duties.steps)[:1]
    if steps:
        remark = f"Of that, {agent} does {listing(steps)}."
    elif later:
        remark = f"The model does not give that to {agent}, whose nearest later task is {later[0]}."
    else:
        remark = f"The model gives {agent} no later task in that procedure."
    return replace(sequel, sentence=f"{sequel.sentence} {remark}", steps=steps or later)
