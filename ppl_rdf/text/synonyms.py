"""Which terms of a vocabulary a user's word may stand for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from ppl_rdf.text.words import Word, root, stem, synonyms, words


class Likeness(float, Enum):
    """How a term is like a word, and how far that is trusted."""

    SAME = 1.0  # but for inflection
    DERIVED = 0.92  # "shipment" and "ship"
    MISTYPED = 0.88
    SYNONYM = 0.82
    BROADER = 0.7  # a class above the one that the word names


class Sense(NamedTuple):
    """A term that a word may stand for, and how it is like that word."""

    term: str
    likeness: Likeness


class TermVocabulary:
    """The words that some texts use. `broader` pairs the names of classes with those above."""

    def __init__(self, used: Iterable[Word], broader: Iterable[tuple[str, str]] = ()) -> None:
        self._terms: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        for word in used:
            self._terms.setdefault(word.term, word.text)
            self._spellings[word.text] = word.term
        self._spellings |= {term: term for term in self._terms}
        self._by_root: defaultdict[str, list[str]] = defaultdict(list)
        for term in self._terms:
            for key in dict.fromkeys((term, root(term))):
                self._by_root[key].append(term)
        self._broader: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for name, above in broader:
            if len(own := words(name)) == 1 and (wider := words(above)):
                self._broader[own[0].term][wider[-1].term] = None  # a compound's head comes last

    def spelling(self, term: str) -> str:
        """A word of the texts that has this term."""
        return self._terms[term]

    def compounds(self) -> Iterator[tuple[str, Sequence[str]]]:
        """The terms that are two or three of the others run together, with those."""
        for term, text in self._terms.items():
            if len(text) > 6 and term not in synonyms() and (parts := self._split(text, 3)):
                yield term, parts

    def _split(self, text: str, most: int) -> Sequence[str]:
        for cut in range(3, len(text) - 2):
            if head := self._spellings.get(text[:cut]):
                rest = self._split(text[cut:], most - 1) if most > 2 else ()
                if last := self._spellings.get(text[cut:]):
                    rest = rest or [last]
                if rest:
                    return [head, *rest]
        return ()

    def read(self, text: str) -> Sequence[Word]:
        """The words of a text, joined or split as the vocabulary has them: `buildwall`."""
        found: list[Word] = []
        for word in words(text):
            if found and (joined := self._joined(found[-1], word)):
                word = Word(f"{found.pop().text} {word.text}", joined)
            found += self._apart(word)
        return found

    def _apart(self, word: Word) -> Sequence[Word]:
        """A word that is nothing like any of the vocabulary, as two that are: "timesheet"."""
        is_known = word.term in self._terms or word.term in synonyms()
        parts = () if is_known else self._split(word.text, 2) or self._split(word.term, 2)
        if not parts or self.senses(word):
            return [word]
        return [Word(self._terms[term], term) for term in parts]

    def _joined(self, first: Word, second: Word) -> str | None:
        if first.term in self._terms and second.term in self._terms:
            return None
        heads = (first.text, first.term, f"{first.term}e", *synonyms().get(first.term, ()))
        return next((t for h in heads if (t := stem(h + second.text)) in self._terms), None)

    def senses(self, word: Word) -> Sequence[Sense]:
        """The terms of the vocabulary that a word may stand for, likeliest first."""
        found: dict[str, Sense] = {}
        for sense in self._senses(word):
            if sense.term in self._terms:
                found.setdefault(sense.term, sense)
        return list(found.values())

    def _senses(self, word: Word) -> Iterator[Sense]:
        term = word.term
        yield Sense(term, Likeness.SAME)
        for key in (term, root(term)):
            yield from (Sense(other, Likeness.DERIVED) for other in self._by_root.get(key, ()))
        if term not in self._terms:
            yield from (Sense(other, Likeness.MISTYPED) for other in self._corrections(word))
        others = (*synonyms().get(term, ()), term.partition(" ")[0])
        yield from (Sense(other, Likeness.SYNONYM) for other in others)
        yield from (Sense(other, Likeness.BROADER) for other in self._broader.get(term, ()))

    def _corrections(self, word: Word) -> Iterator[str]:
        """Either side may be the mistyped one, so one of the two must be no word that we know."""
        text = word.text
        if len(text) < 4 or not text.isalpha():
            return
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        slips = 1 if len(text) < 9 else 2
        for typed in dict.fromkeys((text, word.term if len(word.term) > 4 else text)):
            near = process.extract(
                typed, self._spellings.keys(), scorer=OSA.distance, score_cutoff=slips
            )
            for spelling, *_ in near:
                term = self._spellings[spelling]
                both_known = word.term in synonyms() and term in synonyms()
                if is_slip(typed, spelling, slips) and not both_known:
                    yield term


def is_slip(typed: str, spelling: str, slips: int) -> bool:
    """Whether one word may be the other mistyped. Its first letter is never the slip."""
    long_enough = len(typed) > 4 + 2 * slips
    rearranged = set(typed) == set(spelling)
    return typed[0] == spelling[0] and (long_enough or rearranged or set(typed) < set(spelling))
