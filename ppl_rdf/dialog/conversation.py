"""A series of questions, in which "it" is the last subject and instructions change the run."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.answer import Answer
from ppl_rdf.dialog.answerer import QuestionAnswerer, read
from ppl_rdf.dialog.parse.frames import by_traits
from ppl_rdf.dialog.parse.reading import Reading
from ppl_rdf.dialog.questions import Trait
from ppl_rdf.dialog.resolve.topics import has_content
from ppl_rdf.runs.instructions import instruct
from ppl_rdf.runs.trace import Trace
from ppl_rdf.runs.trace_linker import locate

_OF_A_STEP = (Trait.TIMERS, Trait.HUMAN, Trait.AUTOMATIC, Trait.TYPES, Trait.OF_TYPE, Trait.UNDOING)
_PRONOUN = lazy_pattern(r"\b(?:it|that|this)\b", re.I)


class Conversation:
    """`run` is the run as the instructions so far have left it. The one given is not changed."""

    def __init__(self, adviser: QuestionAnswerer, run: Trace | None = None) -> None:
        self._adviser = adviser
        self.run = run and locate(run, adviser.atlas.catalog)
        self._question: Reading | None = None
        self._answer: Answer | None = None
        self._picks: dict[str, Answer | str] = {}

    def say(self, text: str) -> Answer:
        """The answer. A number picks one of the readings or questions that the last one offered."""
        picked = self._picks.get(text.strip(" ."), text)
        answer = self._ask(picked) if isinstance(picked, str) else picked
        if answer.subject or answer.readings:
            self._answer = answer
        choices: Sequence[Answer | str] = answer.readings or answer.offers
        if choices or picked is text:  # after a pick, another number may be picked
            self._picks = {str(number): each for number, each in enumerate(choices, 1)}
        if self.run and answer.instruction:
            self.run = instruct(self.run, self._adviser.atlas.catalog, answer.instruction)
        return answer

    def _ask(self, text: str) -> Answer:
        question = read(text, self.run, self._question)
        if self._answer and self._answer.subject and _is_about_it(question):
            spot = self._answer.subject[0]
            text = _PRONOUN.sub(lambda _: spot.label, question.text, count=1)
            question = replace(
                question, subject=f"{spot.label} {question.subject}", text=text, said=text
            )
        self._question = question
        return self._adviser.reply(question, self.run)


def _is_about_it(question: Reading) -> bool:
    surveyed = (each.survey for each in by_traits(question.text) if not each.subject)
    if any(each and each.trait in _OF_A_STEP for each in surveyed):
        return "it" in question.text.lower().split()
    head = question.subject.partition(" if ")[0]
    return bool(_PRONOUN.search(head)) and not has_content(head)
