"""A reading without the words that its names can spare, for a question that fits nothing whole."""

from collections.abc import Iterator
from dataclasses import replace

from ppl_rdf.dialog.handlers.inquiry import QuestionContext
from ppl_rdf.dialog.parse.lexicon import compiled
from ppl_rdf.dialog.parse.reading import Reading
from ppl_rdf.dialog.questions import TYPE_OF, Kind, TwoSteps
from ppl_rdf.dialog.resolve.spare_words import Leeway, Rough, rough_step, without
from ppl_rdf.text.words import terms

# These ask where a step stands, which no word about the step can change. In "is it paid by
# transfer?", the word that is left over is the very thing that is asked.
_OF_ORDER = (
    Kind.AFTER,
    Kind.BEFORE,
    Kind.BESIDE,
    Kind.REMAINING,
    Kind.PREREQUISITES,
    Kind.WHO_NEXT,
)
_OF_A_DEED = (Kind.WHO, Kind.WHEN, Kind.REPEATS, Kind.IS_FIRST, Kind.IS_LAST)


def roughly(inquiry: QuestionContext, reading: Reading) -> Iterator[Reading]:
    """The reading without its spare words. Nothing if it has none."""
    within = inquiry.run.within if inquiry.run else None
    leeway = _leeway(reading.kind)
    subject, other = (_step(inquiry, each, leeway) for each in (reading.subject, reading.other))
    supposed = inquiry.supposer().spare(reading.condition, within) if reading.condition else ()
    # One of two steps must be plain, since that is what makes a rough match for the other likely.
    if (subject.spare or other.spare or supposed) and not (subject.spare and other.spare):
        condition = without(reading.condition, supposed)
        yield replace(reading, subject=subject.phrase, other=other.phrase, condition=condition)


def _leeway(kind: Kind) -> Leeway | None:
    if TYPE_OF.get(kind) is TwoSteps:
        return Leeway.OBJECT
    return Leeway.VERB if kind in _OF_ORDER else Leeway.DETAIL if kind in _OF_A_DEED else None


def _step(inquiry: QuestionContext, phrase: str, leeway: Leeway | None) -> Rough:
    if not (phrase and leeway) or inquiry.stages(phrase, inquiry.lookup()):
        return Rough(phrase)
    found = rough_step(inquiry.atlas, phrase, inquiry.run.within if inquiry.run else None, leeway)
    narrowing = terms(*compiled("{narrowing}").findall(phrase))
    return Rough(phrase) if leeway is Leeway.DETAIL and narrowing & terms(*found.spare) else found
