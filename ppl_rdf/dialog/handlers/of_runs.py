"""Questions about a run, and instructions to one that is paused."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.answer import Answer, UnanswerableError
from ppl_rdf.dialog.answers import instructions, run_explanations
from ppl_rdf.dialog.answers.run_state import RunState
from ppl_rdf.dialog.handlers.inquiry import QuestionContext, understood
from ppl_rdf.dialog.parse.lexicon import NEGATION, denies
from ppl_rdf.dialog.questions import AboutRun, Kind
from ppl_rdf.dialog.resolve.topics import Topic, nothing_fits, prefer_tasks, readings, topics

_RECALLING: dict[Kind, tuple[Callable[[RunState, Topic, str], Answer], str]] = {
    Kind.DID: (run_explanations.did, "Did {} occur in this run?"),
    Kind.WHY: (run_explanations.why, "Why did {} occur as it did?"),
    Kind.WHY_NOT: (run_explanations.why_not, "Why has {} not occurred?"),
}

_DETAIL = lazy_pattern(r" (?=(?:to|from|by|with|for|at|as|when|while|during|in) )", re.I)
_DROPPING = lazy_pattern(rf"(?:\w+ )?{NEGATION}|(?:skip|stop|omit) ", re.I)


def answers(inquiry: QuestionContext, question: AboutRun, run: RunState) -> Iterator[Answer]:
    match question.kind:
        case Kind.PROGRESS:
            yield replace(run_explanations.progress(run), understood="How does the run stand?")
        case Kind.INSTRUCTION:
            yield _instructed(question.step, run)
        case _:
            yield from _recalled(inquiry, question, run)


def _recalled(inquiry: QuestionContext, question: AboutRun, run: RunState) -> Sequence[Answer]:
    recall, template = _RECALLING[question.kind]
    named, detail = _step_and_detail(inquiry, question, run)
    found = [understood(recall(run, t, detail), template.format(t), t) for t in named]
    if question.kind is Kind.DID and not denies(question.step):
        for supposed in inquiry.supposer().suppose(question.step, run.within)[:1]:
            was_so = run_explanations.was_so(run, supposed) if supposed.is_outcome else None
            # "Approve loan" is done even in a run where "Loan approved?" is answered no.
            if was_so and (not found or was_so.verdict is not found[0].verdict):
                found.insert(0, was_so)
    if not found:
        raise nothing_fits(run.atlas, question.step, run.within)
    return found


def _step_and_detail(
    inquiry: QuestionContext, question: AboutRun, run: RunState
) -> tuple[Sequence[Topic], str]:
    """What the longest beginning of the subject names, and the words that follow: "to Dallas"."""
    preferences = {Kind.WHY_NOT: run.prefer_future, Kind.WHY: run.prefer_past}
    look_up, subject = (
        inquiry.lookup(preferences.get(question.kind, prefer_tasks)),
        question.step,
    )
    cuts = [(subject[: cut.start()], subject[cut.end() :]) for cut in _DETAIL.finditer(subject)]
    best, detail = list[Topic](), ""
    for phrase, rest in ((subject, ""), *reversed(cuts)):
        found = [inquiry.placed(each) for each in readings(run.atlas, phrase, look_up, run.within)]
        # "To my office" is a value, even where the step has an $office.
        valued = rest.startswith(("to ", "from "))
        if found and (not best or (valued and found[0].score > best[0].score)):
            best, detail = found, rest
    return best, detail


def _instructed(text: str, run: RunState) -> Answer:
    if _DROPPING.match(text):
        raise UnanswerableError("An instruction can change an argument, but not drop a step.")
    for order in instructions.orders(text):
        found = topics(run.atlas, order.subject, run.within, run.prefer_future)
        if found and not found[0].missed:
            return instructions.instruct(run, found, order)
    raise nothing_fits(run.atlas, text, run.within)
