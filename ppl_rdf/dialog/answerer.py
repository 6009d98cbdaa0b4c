"""Answering a question, by the first way to read it that makes sense."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain, islice, pairwise

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.behaviour import Analysis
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
    roles,
    surveys,
    two_steps,
    uses,
    what_if,
    whether,
)
from ppl_rdf.dialog.handlers.inquiry import QuestionContext
from ppl_rdf.dialog.offers import Guess, offers
from ppl_rdf.dialog.parse.lexicon import SUPPOSING
from ppl_rdf.dialog.parse.parser import parse
from ppl_rdf.dialog.parse.quantities import ambiguity, unclear_numbers
from ppl_rdf.dialog.parse.reading import Reading
from ppl_rdf.dialog.parse.sentence import cued, readings
from ppl_rdf.dialog.questions import (
    TYPE_OF,
    UNDER_A_CONDITION,
    AboutRun,
    AboutStep,
    DataUse,
    Kind,
    Occurrence,
    Question,
    TwoSteps,
    WhatIf,
    WhichSteps,
    WhoNext,
)
from ppl_rdf.dialog.resolve.assumptions import AssumptionResolver
from ppl_rdf.dialog.rough_readings import roughly
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.runs.trace import Trace
from ppl_rdf.text.words import synonyms, words

MAX_LENGTH = 500
"""The most characters in a question."""

_SUPPOSED = lazy_pattern(rf",? {SUPPOSING} .+", re.I)
_HELP = (
    "That is not a kind of question that I can answer. Ask how something is done, what comes"
    " after or before it, whether it might or must occur, what happens if…, who does it or what"
    " it needs; which steps repeat, are optional or have timers; and of a run, whether, why"
    " or why not."
)


class QuestionAnswerer:
    """Answers questions about one library. What it looks things up in is built on first use."""

    def __init__(self, catalog: Catalog, analysis: Analysis | None = None) -> None:
        self.atlas = Atlas(catalog, analysis)
        self.index = self.atlas.index
        self._supposer = cache(partial(AssumptionResolver, self.atlas))
        self._stock = cache(partial(DataIndex, self.atlas))

    def ask(self, text: str, run: Trace | None = None) -> Answer:
        """What cannot be understood or is not in the models gets the verdict `UNKNOWN`."""
        return self.reply(read(text, run), run)

    def answer(self, question: Question, run: Trace | None = None) -> Answer:
        """The answer to a typed question. Its verdict is `UNKNOWN` if a name in it fits nothing."""
        try:
            return either(_answers(self._context(run), question))
        except UnanswerableError as refusal:
            return refusal.answer

    def _context(self, run: Trace | None) -> QuestionContext:
        state = RunState(self.atlas, run) if run else None
        return QuestionContext(self.atlas, self._supposer, self._stock, state)

    def reply(self, question: Reading, run: Trace | None = None) -> Answer:
        """The answer to a parsed sentence. If it is declined, it offers other questions."""
        inquiry = self._context(run)
        answer = self._reply(question, inquiry)
        if answer.verdict is not AnswerVerdict.UNKNOWN or answer.readings:
            return answer
        tried = [*islice(cued(question, self._is_named), 1), *self._readings(question, inquiry)]
        ask = partial(self._plain_answer, inquiry)
        near = offers(inquiry, question.said, self._guess(question, inquiry), tried, ask)
        return replace(answer, offers=near)

    def _plain_answer(self, inquiry: QuestionContext, text: str) -> Answer:
        try:
            return self._first_answer(parse(text), inquiry)
        except MisreadError as refusal:
            return refusal.answer

    def _reply(self, question: Reading, inquiry: QuestionContext) -> Answer:
        said = "; ".join((question.subject, question.other, question.condition, question.text))
        for number in unclear_numbers(said):
            if not self._is_in_a_label(number):
                return Answer(ambiguity(number), AnswerVerdict.UNKNOWN)
        try:
            return self._first_answer(question, inquiry)
        except MisreadError as refusal:
            return self._unconditional(question, inquiry) or refusal.answer

    def _guess(self, question: Reading, inquiry: QuestionContext) -> Guess | None:
        """By the cue words, or else without the words that a name can spare.

        It is too often wrong to be an answer, so it is only offered.
        """
        if TYPE_OF.get(question.kind) is AboutRun and inquiry.run:
            return None
        by_cues = list(dict.fromkeys(cued(question, self._is_named)))
        tried = dict.fromkeys(chain(self._readings(question, inquiry), by_cues))
        rough = (each for reading in tried for each in roughly(inquiry, reading))
        for reading in chain(by_cues, rough):
            with suppress(UnanswerableError):
                found = _reading_answer(inquiry, reading)
                if not (found.readings or found.verdict is AnswerVerdict.UNKNOWN):
                    return Guess(reading, found)
        return None

    def _is_in_a_label(self, text: str) -> bool:
        charts = (procedure.chart for procedure in self.atlas.catalog.procedures.values())
        labels = (
            part.label for chart in charts for parts in (chart.steps, chart.arcs) for part in parts
        )
        return any(text in unclear_numbers(label) for label in labels)

    def _unconditional(self, question: Reading, inquiry: QuestionContext) -> Answer | None:
        """The refusal of a question that has an "if", and is of a kind that takes none."""
        clause = _SUPPOSED.search(question.text)
        if not clause or question.kind in (
            *UNDER_A_CONDITION,
            Kind.LAST,
            Kind.INSTRUCTION,
            Kind.UNKNOWN,
        ):
            return None
        text = (
            f"This kind of question cannot take a condition such as “{clause[0].lstrip(', ')}”."
            " Only “might”, “must”, “always”, “optional”, “who”, “last” and “what if” can."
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

    def _first_answer(self, question: Reading, inquiry: QuestionContext) -> Answer:
        """By the first reading that makes sense. Raises `MisreadError` if none does."""
        refusals: list[MisreadError] = []
        for reading in self._readings(question, inquiry):
            try:
                return _reading_answer(inquiry, reading)
            except UnanswerableError as refusal:
                if reading.is_guess:
                    continue
                if not isinstance(refusal, MisreadError):
                    return refusal.answer
                # The form of a sentence says best what is amiss, unless it has none.
                is_telling = reading is question and question.kind is not Kind.UNKNOWN
                refusals.insert(0 if is_telling else len(refusals), refusal)
        raise refusals[0]

    def _readings(self, question: Reading, inquiry: QuestionContext) -> Iterator[Reading]:
        labels = (label for pair in _pairs(question.said) for label in self._labels.get(pair, ()))
        return readings(question, dict.fromkeys(labels), self._is_known, of_run=bool(inquiry.run))

    @cached_property
    def _labels(self) -> Mapping[tuple[str, str], Sequence[str]]:
        """The labels of steps, by their first two words."""
        charts = (procedure.chart for procedure in self.atlas.catalog.procedures.values())
        found = defaultdict(list)
        for label in dict.fromkeys(step.label for chart in charts for step in chart.steps):
            if opening := next(_pairs(label), None):
                found[opening].append(label)
        return found

    def _is_named(self, text: str) -> bool:
        said = words(text)
        return bool(said) and all(self.index.mentions(word.term) for word in said)

    def _is_known(self, token: str) -> bool:
        return all(
            word.term in synonyms() or self.index.mentions(word.term) for word in words(token)
        )


def _pairs(text: str) -> Iterator[tuple[str, str]]:
    return pairwise(re.findall(r"\w+", text.casefold()))


def _reading_answer(inquiry: QuestionContext, reading: Reading) -> Answer:
    if (question := reading.question) is None:
        raise (UnanswerableError if reading.kind is Kind.BEYOND else MisreadError)(_HELP)
    found = _answers(inquiry, question)
    return either(map(without_verdict, found) if reading.facts_only else found)


def _answers(inquiry: QuestionContext, question: Question) -> Iterator[Answer]:
    """An answer for each thing that the question's words may name, best first, and at least one."""
    match question:
        case AboutRun() if inquiry.run:
            return of_runs.answers(inquiry, question, inquiry.run)
        case AboutRun(kind=Kind.DID | Kind.PROGRESS):
            raise UnanswerableError("That is a question about a run, and none was given.")
        case AboutRun(kind, step):
            return one_step.answers(inquiry, AboutStep(kind, step))
        case AboutStep(kind=Kind.LAST) if question.condition:
            return what_if.last(inquiry, question)
        case AboutStep(kind=Kind.WHO_FIRST | Kind.WHO_LAST):
            return handovers.at_an_end(inquiry, question)
        case AboutStep(kind=Kind.CALLERS):
            return uses.answers(inquiry.atlas, question.step)
        case AboutStep():
            return roles.answers(inquiry, question)
        case Occurrence():
            return whether.answers(inquiry, question)
        case TwoSteps():
            return two_steps.answers(inquiry, question)
        case WhatIf():
            return what_if.answers(inquiry, question)
        case WhoNext():
            return handovers.answers(inquiry, question)
        case DataUse():
            return of_data.answers(inquiry, question)
        case WhichSteps(survey, within):
            return surveys.answers(inquiry, survey, within)


def read(text: str, run: Trace | None, previous: Reading | None = None) -> Reading:
    if not text.strip():
        raise InputError.at("the question is empty")
    if len(text) > MAX_LENGTH:
        raise InputError.at(f"a question can have at most {MAX_LENGTH} characters")
    return parse(text, previous, paused=bool(run and run.activations))
