"""The start events that a clause names as the occasion: "a new loan application comes in"."""

from collections.abc import Iterable, Sequence

from ppl_rdf.dialog.answer import StepRef
from ppl_rdf.dialog.parse.lexicon import denies
from ppl_rdf.model.steps import Start
from ppl_rdf.text.case_nouns import ARRIVING, GENERIC, is_person, starts
from ppl_rdf.text.index import TextIndex
from ppl_rdf.text.timers import timers
from ppl_rdf.text.words import Word, terms, words

_ASKING = terms("apply ask request order want")
_ASKED = terms("request order")
_BEGINNING = ARRIVING | _ASKING
_UNTELLING = terms("start event begin process")


def occasions(index: TextIndex, clause: str, procedures: Iterable[StepRef]) -> Sequence[StepRef]:
    """The start events for a clause that says only that a case comes in, and perhaps from whom."""
    said = words(clause)
    if denies(clause) or not any(word.term in ARRIVING or _asks(word) for word in said):
        return ()
    nouns = [w for w in said if not (w.term in ARRIVING or is_person(w) or _asks(w))]
    named: list[StepRef] = []
    generic: list[StepRef] = []
    for whole in procedures if nouns else ():
        case = index.case_nouns(whole.ref)
        for start in filter(_is_arrival, starts(whole.procedure)):
            own = terms(start.label) - _UNTELLING or case.own
            hits = [w for w in nouns if any(s.term in own for s in index.vocabulary.senses(w))]
            if all(word in hits or word.term in case.generic for word in nouns):
                (named if hits else generic).append(whole.sibling(start.id))
    return named or generic


def _asks(word: Word) -> bool:
    """Whether it is a verb such as "applies" or "ordered". "An order" is the case itself."""
    return word.term in _ASKING and (word.term not in _ASKED or word.text.endswith("ed"))


def _is_arrival(start: Start) -> bool:
    """Whether a case comes in by it, as none does by "Every Monday" or "Invoice overdue"."""
    own = terms(start.label) - _UNTELLING
    is_noun = own and own <= GENERIC
    return not (timers(start) or denies(start.label)) and bool(
        is_noun or not own or own & _BEGINNING
    )
