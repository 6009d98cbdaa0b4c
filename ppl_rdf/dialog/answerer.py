"""Answering a question, by the first way to read it that makes sense."""

import re
from collections.abc import Iterator
from functools import cache, partial

from ppl_rdf.dialog.answer import (
    Answer,
    AnswerVerdict,
    Evidence,
    MisreadError,
    UnanswerableError,
    either,
    without_verdict,
)
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.data import DataIndex
from ppl_rdf.dialog.answers.run_state import RunState
from ppl_rdf.dialog.handlers import (
    handovers,
    of_data,
    of_runs,
    one_step,
    surveys,
    two_steps,
    what_if,
    whether,
)
from ppl_rdf.dialog.handlers.inquiry import QuestionContext
from ppl_rdf.dialog.parse import filters
from ppl_rdf.dialog.parse.grammar import UNDER_A_CONDITION, loosely, parse
from ppl_rdf.dialog.parse.keywords import by_cues, respelled
from ppl_rdf.dialog.parse.normalize import SUPPOSING
from ppl_rdf.dialog.parse.quantities import ambiguity, unclear_numbers
from ppl_rdf.dialog.questions import Kind, Question
from ppl_rdf.dialog.resolve.assumptions import AssumptionResolver
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.runs.trace import Trace
from ppl_rdf.text.words import synonyms, words

MAX_LENGTH = 500
"""The most characters in a question."""

_SUPPOSED = re.compile(rf",? {SUPPOSING} .+", re.I)
_HELP = (
    "That is not a kind of question that I can answer. Ask how something is done, what comes"
    " after or before it, whether it might or must occur, what happens if…, who does it or what"
    " it needs; which steps repeat, are optional or have timers; and of a run, whether, why"
    " or why not."
)


class QuestionAnswerer:
    """Answers questions about one library. What it looks things up in is built on first use."""

    def __init__(self, catalog: Catalog) -> None:
        self.atlas = Atlas(catalog)
        self.index = self.atlas.index
        self._supposer = cache(partial(AssumptionResolver, self.atlas))
        self._stock = cache(partial(DataIndex, self.atlas))

    def ask(self, text: str, run: Trace | None = None) -> Answer:
        """What cannot be understood or is not in the models gets the verdict `UNKNOWN`."""
        return self.answer(read(text, run), run)

    def answer(self, question: Question, run: Trace | None = None) -> Answer:
        said = "; ".join((question.subject, question.other, question.condition, question.text))
        for number in unclear_numbers(said):
            if not self._is_in_a_label(number):
                return Answer(ambiguity(number), AnswerVerdict.UNKNOWN)
        standing = RunState(self.atlas, run) if run else None
        inquiry = QuestionContext(self.atlas, self._supposer, self._stock, standing)
        try:
            return self._first_answer(question, inquiry)
        except MisreadError as refusal:
            return self._unconditional(question, inquiry) or refusal.answer

    def _is_in_a_label(self, text: str) -> bool:
        charts = (procedure.chart for procedure in self.atlas.catalog.procedures.values())
        labels = (
            part.label for chart in charts for parts in (chart.steps, chart.arcs) for part in parts
        )
        return any(text in unclear_numbers(label) for label in labels)

    def _unconditional(self, question: Question, inquiry: QuestionContext) -> Answer | None:
        """The refusal of a question that has an "if", and is of a kind that takes none."""
        clause = _SUPPOSED.search(question.text)
        if not clause or question.kind in (*UNDER_A_CONDITION, Kind.INSTRUCTION, Kind.UNKNOWN):
            return None
        text = (
            f"This kind of question cannot take a condition such as “{clause[0].lstrip(', ')}”."
            " Only “might”, “must”, “always”, “optional”, “who” and “what if” can."
        )
        bare = parse(question.text[: clause.start()])
        if bare.kind is not question.kind:
            return Answer(text, AnswerVerdict.UNKNOWN)
        try:
            found = self._first_answer(bare, inquiry)
        except MisreadError as refusal:
            return refusal.answer
        rest = [Evidence(f"without the condition: {e.sentence}") for e in found.readings or [found]]
        return Answer(text, AnswerVerdict.UNKNOWN, evidence=rest)

    def _first_answer(self, question: Question, inquiry: QuestionContext) -> Answer:
        """By the first reading that makes sense. Raises `MisreadError` if none does."""
        refusals: list[MisreadError] = []
        for reading in self._attempts(question, inquiry):
            try:
                found = _answers(inquiry, reading)
                return either(map(without_verdict, found) if reading.facts_only else found)
            except MisreadError as refusal:
                # The form of a sentence says best what is amiss, unless it has none.
                is_telling = reading is question and question.kind is not Kind.UNKNOWN
                refusals.insert(0 if is_telling else len(refusals), refusal)
            except UnanswerableError as refusal:
                return refusal.answer
        raise refusals[0]

    def _attempts(self, question: Question, inquiry: QuestionContext) -> Iterator[Question]:
        """The ways to read a sentence, likeliest first. Those by cues and with slips come last."""
        if not (inquiry.run and question.kind in of_runs.KINDS):
            yield from filters.surveys(question.text)
        if question.kind is Kind.INSTRUCTION:  # the form that fits anything
            yield from by_cues(question.text)
        yield question
        yield from loosely(question.text)
        if (text := respelled(question.text, self._is_known)) != question.text:
            yield from (*filters.surveys(text), parse(text), *loosely(text))
        yield from by_cues(text)

    def _is_known(self, token: str) -> bool:
        return all(
            word.term in synonyms() or self.index.mentions(word.term) for word in words(token)
        )


def _answers(inquiry: QuestionContext, question: Question) -> Iterator[Answer]:
    """One for each reading, best first. There is at least one."""
    match question.kind:
        case kind if inquiry.run and kind in of_runs.KINDS:
            return of_runs.answers(inquiry, question, inquiry.run)
        case Kind.DID | Kind.PROGRESS:
            raise UnanswerableError("That is a question about a run, and none was given.")
        case Kind.BEYOND:
            raise UnanswerableError(_HELP)
        case Kind.UNKNOWN:
            raise MisreadError(_HELP)
        case Kind.SURVEY if question.survey:
            return surveys.answers(inquiry, question.survey, question.subject)
        case kind if kind in of_data.KINDS:
            return of_data.answers(inquiry, question)
        case kind if kind in handovers.KINDS:
            return handovers.answers(inquiry, question)
        case Kind.WHAT_IF:
            return what_if.answers(inquiry, question)
        case kind if kind in two_steps.KINDS:
            return two_steps.answers(inquiry, question)
        case kind if kind in whether.KINDS:
            return whether.answers(inquiry, question)
    return one_step.answers(inquiry, question)


def read(text: str, run: Trace | None, previous: Question | None = None) -> Question:
    if not text.strip():
        raise InputError.at("the question is empty")
    if len(text) > MAX_LENGTH:
        raise InputError.at(f"a question can have at most {MAX_LENGTH} characters")
    return parse(text, previous, paused=bool(run and run.activations))
