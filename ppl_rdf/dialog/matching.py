"""Finding the procedures and steps that some words speak of.

    index = Index(catalog)
    index.match("sign off the invoices")     # best first; `Match.fits` says which to trust
    for word in index.vocabulary.read("lorry repairs"):
        for sense in index.vocabulary.senses(word):
            index.mentions(sense.term)       # each procedure that has the term anywhere

A match is judged on two sides: how many of the user's words the step accounts for, and how much
of the step's name those words cover.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from math import log
from typing import NamedTuple

from ppl_rdf.dialog.describing import Describer, Description
from ppl_rdf.dialog.senses import Sense, Vocabulary
from ppl_rdf.dialog.words import Word, words
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Step

# What a word counts for in each part of a `Description`.
_CREDITS = NAME, KIND, DOCUMENTATION, DETAIL, CONTEXT = 1.0, 0.85, 0.8, 0.7, 0.6
_FITTING = 0.55
_SHORTLIST = 100


class Match(NamedTuple):
    """A step, or with no `step` a procedure. A `score` of 1 is its name, word for word."""

    procedure: Procedure
    step: Step | None
    score: float = 1.0
    missed: tuple[str, ...] = ()  # the user's words that it does not account for

    @property
    def fits(self) -> bool:
        """Whether it is close enough to act on."""
        return self.score >= _FITTING


class _Entry(NamedTuple):
    procedure: Procedure
    step: Step | None
    names: Sequence[Sequence[Word]]


class _Sought(NamedTuple):
    word: Word
    senses: Sequence[Sense]
    weight: float


class Index:
    """Built once for a catalog. It is never changed afterwards, so threads can share it."""

    def __init__(self, catalog: Catalog) -> None:
        self._entries: list[_Entry] = []
        self._spans: dict[ProcedureRef, range] = {}
        self._postings: defaultdict[str, dict[int, float]] = defaultdict(dict)
        describer = Describer(catalog)
        texts: dict[str, Sequence[Word]] = {}
        for ref, procedure in catalog.procedures.items():
            first = len(self._entries)
            self._add(procedure, None, describer.procedure(procedure), texts)
            for step, description in describer.steps(procedure):
                self._add(procedure, step, description, texts)
            self._spans[ref] = range(first, len(self._entries))
        self._wholes = frozenset(span.start for span in self._spans.values())
        used = (part for found in texts.values() for word in found for part in _parts(word))
        self.vocabulary = Vocabulary(used, describer.broader())

    def _add(
        self,
        procedure: Procedure,
        step: Step | None,
        description: Description,
        texts: dict[str, Sequence[Word]],
    ) -> None:
        number = len(self._entries)
        for credit, part in zip(_CREDITS, description, strict=True):
            for text in part:
                if text not in texts:
                    texts[text] = words(text)
                for word in texts[text]:
                    self._postings[word.term].setdefault(number, credit)
                    if " " in word.term:
                        for each in _parts(word):
                            self._postings[each.term].setdefault(number, credit)
        names = dict.fromkeys((*description.names, *description.kinds))
        self._entries.append(_Entry(procedure, step, [texts[n] for n in names if texts[n]]))

    def mentions(self, term: str) -> Mapping[ProcedureRef, float]:
        """The procedures that have a term, in themselves or in a step, with its best credit.

        That is from `NAME` down to `CONTEXT`.
        """
        found: dict[ProcedureRef, float] = {}
        for number, credit in self._postings.get(term, {}).items():
            ref = self._entries[number].procedure.ref
            found[ref] = max(credit, found.get(ref, 0))
        return found

    def match(
        self, text: str, within: Collection[ProcedureRef] | None = None, *, steps: bool = True
    ) -> Sequence[Match]:
        """The likeliest steps and procedures, best first, and in source order where equal.

        Without `steps`, only procedures. `within` names the procedures to look in.
        """
        sought = [self._sought(word) for word in self.vocabulary.read(text)]
        if within is None:
            numbers = self._shortlist(
                sought, (lambda _: True) if steps else self._wholes.__contains__
            )
        else:
            spans = (self._spans[ref] for ref in within)
            numbers = [number for span in spans for number in (span if steps else span[:1])]
        judged = (self._judge(number, sought) for number in sorted(numbers))
        return sorted(filter(None, judged), key=lambda match: -match.score)

    def _sought(self, word: Word) -> _Sought:
        """A rare word weighs up to twice as much as one that is everywhere."""
        senses = self.vocabulary.senses(word)
        count = len(self._postings[senses[0].term]) if senses else 1
        return _Sought(word, senses, 2 - log(count) / log(len(self._entries) + 2))

    def _shortlist(self, sought: Sequence[_Sought], wanted: Callable[[int], bool]) -> list[int]:
        totals: defaultdict[int, float] = defaultdict(float)
        for each in sought:
            best: dict[int, float] = {}
            for term, likeness in reversed(each.senses):
                weight = each.weight * likeness.value
                best |= {n: credit * weight for n, credit in self._postings[term].items()}
            for number, gain in best.items():
                totals[number] += gain
        leading = heapq.nlargest(10 * _SHORTLIST, filter(wanted, totals), key=totals.__getitem__)
        # Among equals, the shorter name has more of itself covered.
        leading.sort(key=lambda n: (-totals[n], min(map(len, self._entries[n].names), default=0)))
        return leading[:_SHORTLIST]

    def _judge(self, number: int, sought: Sequence[_Sought]) -> Match | None:
        procedure, step, names = self._entries[number]
        gained, surest = 0.0, 0.0
        missed, hit, borrowed = [], set(), False
        for each in sought:
            offers = [
                (likeness.value * credit, credit, term)
                for term, likeness in each.senses
                if (credit := self._postings[term].get(number))
            ]
            if not offers:
                missed.append(each.word.text)
                continue
            gain, credit, term = max(offers)
            gained, surest = gained + gain * each.weight, max(surest, credit)
            borrowed = borrowed or credit < DOCUMENTATION
            hit.add(term)
        if surest <= CONTEXT:
            return None
        covered, headed = max((_coverage(name, hit) for name in names), default=(0, False))
        score = gained / sum(each.weight for each in sought) * (0.7 + 0.3 * covered)
        # "Send the rejection letter" is no looser way to say "Send approval letter".
        if (missed and covered < 1) or (borrowed and not headed):
            score *= 0.75
        return Match(procedure, step, round(score, 6), tuple(missed))


def _parts(word: Word) -> Iterable[Word]:
    """A word, and for a phrasal verb its verb too."""
    return dict.fromkeys((word, Word(word.text.split()[0], word.term.split()[0])))


def _coverage(name: Sequence[Word], hit: Collection[str]) -> tuple[float, bool]:
    """The share of a name that was hit, and whether its first word was, which counts double."""
    found = [word.term in hit or word.term.partition(" ")[0] in hit for word in name]
    return (sum(found) + found[0]) / (len(found) + 1), found[0]
