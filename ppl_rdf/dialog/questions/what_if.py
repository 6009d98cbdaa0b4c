"""Questions of what follows if something is so."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ppl_rdf.dialog import telling
from ppl_rdf.dialog.answers import Answer, MisreadError
from ppl_rdf.dialog.foreseeing import what_if
from ppl_rdf.dialog.grammar import Question
from ppl_rdf.dialog.questions.inquiry import Inquiry
from ppl_rdf.dialog.supposing import Supposition
from ppl_rdf.dialog.topics import procedures_named

_SETTING = re.compile(r" (?:in|during|when|while) ", re.I)


def answers(inquiry: Inquiry, question: Question) -> Iterator[Answer]:
    """The subject, if there is one, is the clerk of "what does the clerk do if"."""
    found = _suppositions(inquiry, question.condition)
    if not found:
        raise untested(question.condition)
    theirs = telling.duties(inquiry.atlas, question.subject)
    for supposed in found:
        answer = what_if(inquiry.atlas, supposed)
        if theirs and set(theirs.steps).isdisjoint(answer.steps):
            remark = f"The model does not give that to {question.subject}."
            answer = replace(answer, sentence=f"{answer.sentence} {remark}")
        yield replace(
            answer, understood=f"What follows in {supposed.spots[0].whole} if {supposed}?"
        )


def _suppositions(inquiry: Inquiry, clause: str) -> Sequence[Supposition]:
    """In the run's procedures, else anywhere, else as "it is overdue in the refund process"."""
    atlas, suppose = inquiry.atlas, inquiry.supposer().suppose
    if found := (suppose(clause, inquiry.run.within) if inquiry.run else ()) or suppose(clause):
        return found
    for cut in _SETTING.finditer(clause):
        for scope in procedures_named(atlas, clause[cut.end() :]):
            if found := suppose(clause[: cut.start()], atlas.below(scope.procedures)):
                return found
    return ()


def untested(clause: str) -> MisreadError:
    return MisreadError(f"No test or event in the models fits “{clause.strip()}”.")
