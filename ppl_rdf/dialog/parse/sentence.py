"""All the ways to read a sentence, likeliest first."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ppl_rdf.dialog.parse.cues import by_cues, unprefixed
from ppl_rdf.dialog.parse.frames import by_keywords, by_traits, respelled
from ppl_rdf.dialog.parse.lexicon import PARAPHRASES, has, paraphrased, reworded, tidied
from ppl_rdf.dialog.parse.parser import loosely, parse
from ppl_rdf.dialog.parse.reading import Reading
from ppl_rdf.dialog.parse.situations import Situation, rephrasings, situation
from ppl_rdf.dialog.questions import TYPE_OF, AboutRun, Kind, Occurrence
from ppl_rdf.model.names import collapse
from ppl_rdf.text.words import terms

# A situation could change the answer to these, so it is not to be passed over.
_SITUATED = (
    Kind.WHAT_IF,
    Kind.REPEATS,
    Kind.ONCE,
    Kind.FAILS,
    Kind.FIRST,
    Kind.LAST,
    Kind.DUTIES,
    Kind.BOTH,
    Kind.WITHOUT,
    Kind.CAN_PRECEDE,
)
_QUOTES = "\"“”'‘’`"


def readings(
    first: Reading, labels: Iterable[str], is_known: Callable[[str], bool], *, of_run: bool
) -> Iterator[Reading]:
    """The reading that `parse` gave a sentence, among the others that it may have.

    `labels` are names that the sentence may spell out. A word that `is_known` is no typing error.
    """
    if of_run and TYPE_OF.get(first.kind) is AboutRun:
        yield from _plain(first, by_trait=False)
    else:
        spelled = [label for label in labels if _is_spelled_out(label, first.said)]
        if spelled:
            yield from _guesses([_with_whole_names(first.said, spelled)])
        yield from _whole(first)
    if (text := respelled(first.text, is_known)) != first.text:
        yield from (*by_traits(text), parse(text), *loosely(text))
    yield from by_keywords(text)


def cued(first: Reading, is_named: Callable[[str], bool]) -> Iterator[Reading]:
    """The readings of a sentence by its cue words, for when none of `readings` makes sense."""
    said = situation(tidied(first.said))
    dated = paraphrased(first.text, PARAPHRASES["participles"])
    for text in (*(rephrasings(said) if said else ()), first.text, dated):
        yield from by_cues(unprefixed(reworded(text), is_named), is_named)


def _whole(first: Reading) -> Iterator[Reading]:
    """With its situation first, unless that is a clause such as "if…", which forms can read."""
    text = tidied(first.said)
    said, is_clause = situation(text), has(r"^(?:{supposing}|{after}|{before}) ", text)
    if said and not is_clause:
        yield from _situated(said)
        yield from _alone(said)
    yield from _plain(first, by_trait=True)
    if said and is_clause and not has("^(?:unless|{before}) ", text):
        yield from _situated(said)


def _plain(first: Reading, *, by_trait: bool) -> Iterator[Reading]:
    if by_trait:
        yield from by_traits(first.text)
    if first.kind is Kind.INSTRUCTION:  # the form that fits anything
        yield from by_keywords(first.text)
    yield first
    yield from loosely(first.text)


def _guesses(texts: Iterable[str]) -> Iterator[Reading]:
    for text in texts:
        yield from (replace(each, is_guess=True) for each in _whole(parse(text)))


def _situated(said: Situation) -> Iterator[Reading]:
    for text in rephrasings(said):
        yield from (replace(each, is_guess=True) for each in _plain(parse(text), by_trait=False))


def _alone(said: Situation) -> Iterator[Reading]:
    """The question without its situation: who signs it is the same whatever has happened."""
    alone = parse(said.question)
    is_open = alone.kind in _SITUATED or TYPE_OF.get(alone.kind) in (Occurrence, AboutRun)
    is_own = said.speaker and has(r"\b(?:my|our|mine|do (?:i|we))\b", said.question)
    is_told = (said.events or said.intention) and not said.is_heading
    if not is_own and not (is_open and is_told):
        for each in _plain(alone, by_trait=True):
            if not is_told or (terms(each.subject) and (each is alone or each.survey)):
                yield replace(each, is_guess=True)


def _spelling(label: str) -> str:
    spaced = r"\s+".join(map(re.escape, label.rstrip("?.").split()))
    return rf"(?<!\w){spaced}(?!\w)"


def _is_spelled_out(label: str, text: str) -> bool:
    """Whether a text has a name whose words a form would mistake: "Check if it is paid"."""
    name, said = collapse(label).rstrip("?.").casefold(), collapse(text).casefold()
    is_quoted = any(quote + name in said for quote in _QUOTES)
    return is_quoted or (name in said and has(r"\b{structural}\b", label))


def _with_whole_names(text: str, labels: Iterable[str]) -> str:
    """With each label as one word, `Check_if_it_is_paid`, which no form can cut."""
    for label in sorted(labels, key=len, reverse=True):
        whole = "_".join(re.findall(r"\w+", label))
        text = re.sub(_spelling(label), whole, text, flags=re.I)
    return text
