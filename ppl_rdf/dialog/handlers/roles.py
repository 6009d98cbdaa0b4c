"""Questions that a role narrows: what it does first, last, after a step or before one."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ppl_rdf.dialog.answer import Answer, MisreadError
from ppl_rdf.dialog.answers import first_last, order
from ppl_rdf.dialog.answers.performers import agents_named
from ppl_rdf.dialog.handlers import handovers, one_step
from ppl_rdf.dialog.handlers.inquiry import QuestionContext, understood
from ppl_rdf.dialog.parse.lexicon import denies, has
from ppl_rdf.dialog.questions import AboutStep, Kind
from ppl_rdf.dialog.resolve.topics import (
    Topic,
    has_content,
    is_named,
    nothing_fits,
    procedures_named,
)


def answers(inquiry: QuestionContext, question: AboutStep) -> Iterator[Answer]:
    """With no `role`, the step of "the first step of HR" is taken as one, if it is no procedure."""
    atlas, kind = inquiry.atlas, question.kind
    is_end = kind in (Kind.FIRST, Kind.LAST)
    role = question.role or (question.step if is_end else "")
    doers = [Topic(str(a), atlas.duties[a], (), 1) for a in agents_named(atlas, role) if role]
    jobs = procedures_named(atlas, role) if doers else ()
    if not question.role and (not doers or any(is_named(atlas, job, role) for job in jobs)):
        return one_step.answers(inquiry, question)
    if not doers:
        if not has_content(role) or has("^{anyone}$", role):
            return one_step.answers(inquiry, replace(question, role=""))
        if is_end and not question.step and procedures_named(atlas, role):
            return one_step.answers(inquiry, AboutStep(kind, role))
        raise nothing_fits(atlas, role)
    if kind is Kind.AFTER:
        return handovers.next_of_role(inquiry, question)
    if kind is Kind.BEFORE:
        return _before(inquiry, question.step, doers)
    if question.role and question.step:
        doers = _within(inquiry, doers, question.step)
    tell = first_last.first_by if kind is Kind.FIRST else first_last.last_by
    asked = "What does {} do " + f"{kind.name.lower()}?"
    return (understood(tell(atlas, doer), asked.format(doer), doer) for doer in doers)


def _before(inquiry: QuestionContext, step: str, doers: list[Topic]) -> Iterator[Answer]:
    found = () if denies(step) else inquiry.stages(step, inquiry.lookup())
    if not found:
        raise nothing_fits(inquiry.atlas, step)
    for topic, doer in product(map(inquiry.placed, found), doers):
        answer = order.before(inquiry.atlas, topic, doer)
        yield understood(answer, f"What does {doer} do before {topic}?", topic)


def _within(inquiry: QuestionContext, doers: list[Topic], procedure: str) -> list[Topic]:
    jobs = procedures_named(inquiry.atlas, procedure)
    inside = inquiry.atlas.below(whole for job in jobs for whole in job.procedures)
    narrowed = (doer._replace(steps=[s for s in doer.steps if s.ref in inside]) for doer in doers)
    if not (found := [doer for doer in narrowed if doer.steps]):
        raise MisreadError(f"{doers[0]} has no task in a procedure that fits “{procedure}”.")
    return found
