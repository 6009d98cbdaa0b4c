"""One way to read a sentence: the parts that a form found, and the typed question they make."""

import re
from dataclasses import replace

from ppl_rdf._util.frozen import value
from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.parse.lexicon import denies, has
from ppl_rdf.dialog.questions import (
    AboutStep,
    DataUse,
    Kind,
    Occurrence,
    Question,
    Survey,
    TwoSteps,
    WhichSteps,
    typed,
)

_EACH = lazy_pattern(
    r"\b(?:all|both|each|every)(?: of)?(?: the| single)? (?!(?:time|case|run)s?\b)(\w+)", re.I
)


@value()
class Reading:
    """The kind of question that a sentence may be, and its words for each part of that."""

    kind: Kind
    subject: str = ""
    other: str = ""  # the second step of a question about two
    condition: str = ""  # what is supposed, where that stands apart from the subject
    facts_only: bool = False  # a yes or a no would mislead, as it would to "is it not required?"
    text: str = ""  # the whole sentence, if it may be read in another way
    survey: Survey | None = None
    verb: str = ""  # what is done to the subject of a question about data
    role: str = ""
    said: str = ""  # the sentence as it was typed, if it may be read in another way
    is_guess: bool = False  # if it gets no answer, that says nothing about the question

    @property
    def question(self) -> Question | None:
        """The typed question, or None if the sentence is of no kind that is answered."""
        if self.survey:
            return WhichSteps(self.survey, self.subject)
        if self.kind in (Kind.BEYOND, Kind.UNKNOWN):
            return None
        found = typed(self.kind, self.subject, self.other, self.condition, self.role)
        if isinstance(found, Occurrence) and (each := _EACH.search(self.text)):
            found = replace(found, for_each=each[1])
        match found:
            case Occurrence(kind=Kind.MUST):
                return replace(found, is_plain=not has("{obliged}", self.text))
            case AboutStep(kind=Kind.HOW | Kind.NEEDS):
                return replace(found, is_broad=has("{broadly}", self.text))
            case TwoSteps():
                return replace(
                    found,
                    of_persons=has("{person}", self.text),
                    joined_by_and=f"{self.subject} and {self.other}" in self.text,
                )
            case DataUse() if denies(self.text):  # which do not use it is not answered
                return None
            case DataUse() if self.text.lower().startswith(("which", "what")):
                return replace(found, verb=self.verb)
        return found
