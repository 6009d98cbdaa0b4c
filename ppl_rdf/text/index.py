"""Finding the procedures and steps that some words speak of.

    index = TextIndex(catalog)
    index.match("sign off the invoices")     # best first; `Match.fits` says which to trust
    for word in index.vocabulary.read("lorry repairs"):
        for sense in index.vocabulary.senses(word):
            index.mentions(sense.term)       # each procedure and step that has the term

A match is judged on two sides: how many of the user's words the step accounts for, and how much
of the step's name those words cover.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Container, Hashable, Iterable, Mapping, Sequence, Set
from math import log
from typing import NamedTuple

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Start, Step, Task
from ppl_rdf.text.case_nouns import CaseNouns, case_nouns
from ppl_rdf.text.descriptions import Describer, Description
from ppl_rdf.text.synonyms import Likeness, Sense, TermVocabulary
from ppl_rdf.text.words import GENERAL_VERBS, IDLE_VERBS, Word, name_words, terms, words

# What a word counts for in each part of a `Description`.
_CREDITS = NAME, KIND, DOCUMENTATION, DETAIL, CONTEXT = 1.0, 0.85, 0.8, 0.7, 0.6
_FITTING = 0.53
_SHORTLIST = 100
_REMEMBERED = 64
_BRIEF = 8  # words
_OUTCOMES = terms("reject refuse refusal decline deny denial fail failure cancel cancellation")


class Match(NamedTuple):
    """A step, or with no `step` a procedure. A `score` of 1 is its name, word for word."""

    procedure: Procedure
    step: Step | None
    score: float = 1.0
    missed: tuple[str, ...] = ()  # the user's words that it does not account for
    headed: bool = True  # whether they have the first word of its name, which is mostly its verb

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
    optional: bool


class TextIndex:
    """An inverted index of procedures and steps. Threads can share it once it is whole."""

    def __init__(self, catalog: Catalog, procedures: Iterable[Procedure] | None = None) -> None:
        """Indexes some of a catalog's procedures: by default, all."""
        self.describer = Describer(catalog)
        self.spans: dict[ProcedureRef, range] = {}  # the entry of each, then those of its steps
        self._entries: list[_Entry] = []
        self._stated: defaultdict[str, dict[int, float]] = defaultdict(dict)
        self._texts: dict[str, Sequence[Word]] = {}
        self._cases: dict[ProcedureRef, CaseNouns] = {}
        self._used: dict[Word, None] = {}
        self._broader = list(self.describer.broader())
        self.extend(catalog.procedures.values() if procedures is None else procedures)

    def extend(self, procedures: Iterable[Procedure]) -> None:
        """Indexes more procedures. The result is as if all had been given at once."""
        for procedure in procedures:
            first = len(self._entries)
            self._add(procedure, None, self.describer.procedure(procedure))
            for step, description in self.describer.steps(procedure):
                self._add(procedure, step, description)
            self.spans[procedure.ref] = range(first, len(self._entries))
        # The readings of one question ask for the same words again and again.
        self._recent: dict[Hashable, Sequence[Match]] = {}
        self._wholes = frozenset(span.start for span in self.spans.values())
        self.vocabulary = TermVocabulary(self._used, self._broader)
        self._compounds = dict(self.vocabulary.compounds())
        self._postings = self._stated.copy()
        for part in {part for parts in self._compounds.values() for part in parts}:
            self._postings[part] = self._stated[part].copy()
        for term, parts in self._compounds.items():
            for part in parts:
                for number, credit in self._postings[term].items():
                    self._postings[part][number] = max(credit, self._postings[part].get(number, 0))

    def _add(self, procedure: Procedure, step: Step | None, description: Description) -> None:
        number, texts = len(self._entries), self._texts
        for credit, part in zip(_CREDITS, description, strict=True):
            for text in part:
                if text not in texts:
                    texts[text] = words(text)
                    self._used |= {each: None for word in texts[text] for each in _parts(word)}
                for word in texts[text]:
                    self._stated[word.term].setdefault(number, credit)
                    if " " in word.term:
                        for each in _parts(word):
                            self._stated[each.term].setdefault(number, credit)
        # A line of documentation may be all that says what a name like `zq_7` stands for.
        brief = (text for text in description.documentation if len(texts[text]) <= _BRIEF)
        names = dict.fromkeys((*description.names, *description.kinds, *brief))
        named = tuple([name_words(name) for name in names if texts[name]])
        self._entries.append(_Entry(procedure, step, named))

    def mentions(self, term: str) -> Mapping[int, float]:
        """The entries that have a term, each with its credit, from `NAME` down to `CONTEXT`."""
        return self._postings.get(term, {})

    def parts(self, term: str) -> Sequence[str]:
        """A term and, if it is several run together as `buildwall` is, each of those."""
        return (term, *self._compounds.get(term, ()))

    def step(self, entry: int) -> Step | None:
        """The step of an entry, or None if it is that of a procedure."""
        return self._entries[entry].step

    def case_nouns(self, ref: ProcedureRef) -> CaseNouns:
        """The nouns for the case that a procedure works on."""
        if ref not in self._cases:
            self._cases[ref] = case_nouns(self._entries[self.spans[ref].start].procedure)
        return self._cases[ref]

    def match(
        self,
        text: str,
        within: Collection[ProcedureRef] | None = None,
        *,
        steps: bool = True,
        optional: frozenset[str] = frozenset(),
    ) -> Sequence[Match]:
        """The likeliest steps and procedures, best first, and in source order where equal.

        Without `steps`, only procedures. `within` names the procedures to look in. The terms
        that are `optional` count where a name has them, and are otherwise passed over.
        """
        refs = None if within is None else tuple(within)
        key = (tuple(self.vocabulary.read(text)), refs, steps, optional)
        if (found := self._recent.get(key)) is None:
            if len(self._recent) >= _REMEMBERED:
                self._recent = {}
            found = self._recent[key] = self._match(*key)
        return found

    def _match(
        self,
        said: Sequence[Word],
        within: Sequence[ProcedureRef] | None,
        steps: bool,
        optional: frozenset[str],
    ) -> Sequence[Match]:
        sought = [self._sought(word, optional) for word in said]
        sought = [_apart(each, sought) for each in sought]
        if within is None:
            numbers = self._shortlist(sought, None if steps else self._wholes)
        else:
            spans = (self.spans[ref] for ref in within)
            numbers = [number for span in spans for number in (span if steps else span[:1])]
        judged = (self._judge(number, sought) for number in sorted(numbers))
        return tuple(sorted(filter(None, judged), key=lambda match: -match.score))

    def places(self, word: Word, within: Iterable[ProcedureRef]) -> int:
        """In how many places some procedures speak of a word, or of one like it."""
        postings = [self._postings[sense.term] for sense in self.vocabulary.senses(word)]
        entries = (number for ref in within for number in self.spans[ref])
        return sum(any(number in each for each in postings) for number in entries)

    def _sought(self, word: Word, optional: Container[str]) -> _Sought:
        """A rare word weighs up to twice as much as one that is everywhere."""
        senses = self.vocabulary.senses(word)
        if word.term in optional:
            return _Sought(word, [each for each in senses if each.term == word.term], 1, True)
        count = len(self._postings[senses[0].term]) if senses else 1
        return _Sought(word, senses, 2 - log(count) / log(len(self._entries) + 2), False)

    def _shortlist(self, sought: Sequence[_Sought], among: Set[int] | None) -> list[int]:
        totals: defaultdict[int, float] = defaultdict(float)
        for each in sought:
            best: dict[int, float] = {}
            for term, likeness in reversed(each.senses):
                weight, credits = each.weight * likeness.value, self._postings[term]
                if among is None:
                    best |= {n: credit * weight for n, credit in credits.items()}
                else:
                    best |= {n: credits[n] * weight for n in filter(among.__contains__, credits)}
            for number, gain in best.items():
                totals[number] += gain
        leading = heapq.nlargest(10 * _SHORTLIST, totals, key=totals.__getitem__)
        # Among equals, the shorter name has more of itself covered.
        leading.sort(key=lambda n: (-totals[n], min(map(len, self._entries[n].names), default=0)))
        return leading[:_SHORTLIST]

    def _judge(self, number: int, sought: Sequence[_Sought]) -> Match | None:
        procedure, step, names = self._entries[number]
        gained = weighed = surest = 0.0
        missed, loaned, hit, borrowed = [], [], set(), False
        for each in sought:
            offers = (
                (likeness.value * credit, credit, term)
                for term, likeness in each.senses
                if (credit := self._postings[term].get(number))
            )
            gain, credit, term = max(offers, default=(0, 0, ""))
            if each.optional and credit < NAME:
                continue
            gained, weighed = gained + gain * each.weight, weighed + each.weight
            surest, borrowed = max(surest, credit), borrowed or 0 < credit < DOCUMENTATION
            missed += [] if term else [each]
            hit.add(term)
            loaned += [(each, term, credit)] if 0 < credit < KIND else []
        if surest <= CONTEXT:
            return None
        covered, headed = max((self._coverage(name, hit) for name in names), default=(0, False))
        # "The expired offer is booked" says more than "Offer expired", though that is in "Booking".
        deeds = [e for e, _, credit in loaned if credit == CONTEXT and e.word.text.endswith("ed")]
        if covered == 1 and len(hit - {""}) > 1:
            # Beside a whole name, one more word is a detail, or what the procedure works on.
            usual = [each for each in missed if self._recurs(each, procedure)]
            gained += sum(CONTEXT * each.weight for each in usual)
            missed = [each for each in missed if each not in usual]
            missed += [each for each, term, _ in loaned if self._is_variant(number, term)]
            weighed -= missed[0].weight / 2 if len(missed) == 1 else 0
        elif covered < 1 and step:
            own = hit - {"", *(term for _, term, _ in loaned)}
            # "The premium repair" is not "Standard repair", whatever the notes on that say.
            missed += [
                each for each, term, _ in loaned if self._is_rival(number, term, own, headed)
            ]
            # Nor is "check the supplier" any check in a procedure that is named for suppliers.
            if headed and len(own) == 1:
                around = (each for each, _, credit in loaned if credit == CONTEXT)
                missed += [each for each in around if not self._recurs(each, procedure)]
        missed += [each for each in deeds if step and each not in missed]
        score = gained / weighed * (0.7 + 0.3 * covered)
        # "Send the rejection letter" is no looser way to say "Send approval letter".
        if (missed and covered < 1) or (borrowed and not headed):
            score *= 0.75
        return Match(procedure, step, round(score, 6), tuple(m.word.text for m in missed), headed)

    def _is_rival(self, number: int, term: str, own: Collection[str], headed: bool) -> bool:
        """Whether another step nearby has a term in its name, and the entry's own terms too."""
        others = self.spans[self._entries[number].procedure.ref][1:]
        least = NAME if headed else CONTEXT
        named = (other for other in others if self._postings[term].get(other) == NAME)
        return bool(own) and any(
            all(self._postings[each].get(other, 0) >= least for each in own) for other in named
        )

    def _is_variant(self, number: int, term: str) -> bool:
        """Whether a step nearby has the entry's name but for one word, in whose place is a term."""
        entry = self._entries[number]
        own = {word.term for name in entry.names[:1] for word in name}
        others = (self._entries[n].names[:1] for n in self.spans[entry.procedure.ref][1:])
        names = ({word.term for word in name} for each in others for name in each)
        return any(name - own == {term} and len(own - name) == 1 < len(own) - 1 for name in names)

    def _recurs(self, sought: _Sought, procedure: Procedure) -> bool:
        """Whether a procedure starts with a thing or several tasks have it, and none as a verb."""
        term = sought.senses[0].term if sought.senses else sought.word.term
        credits = self._postings.get(term, {})
        having = [self._entries[n] for n in self.spans[procedure.ref] if credits.get(n) == NAME]
        tasks = [each.names for each in having if isinstance(each.step, Task)]
        is_case = any(isinstance(each.step, Start) and not each.step.scope for each in having)
        is_noun = not sought.word.text.endswith("ed")
        is_usual = len(tasks) > 1 or (is_case and is_noun)
        if sought.word.term in _OUTCOMES:  # "a refusal" is never a mere detail
            return False
        return is_usual and all(name[0].term != term for names in tasks for name in names)

    def _coverage(self, name: Sequence[Word], hit: Collection[str]) -> tuple[float, bool]:
        """The share of a name that was hit, and whether its first word was, which counts double."""
        found: list[bool] = []
        is_idle = len(name) > 1 and name[0].term in IDLE_VERBS and name[0].term not in hit
        for _, term in name[is_idle:]:
            whole = term in hit or term.partition(" ")[0] in hit
            found += [whole or part in hit for part in self._compounds.get(term, (term,))]
        return (sum(found) + found[0]) / (len(found) + 1), found[0]


def _apart(sought: _Sought, everything: Sequence[_Sought]) -> _Sought:
    """In "sent by email", the email says more than "sent" does, so it cannot stand for that."""
    if sought.word.term in GENERAL_VERBS:
        return sought
    said = {each.word.term for each in everything}
    senses = [s for s in sought.senses if s.likeness is not Likeness.SYNONYM or s.term not in said]
    return sought._replace(senses=senses)


def _parts(word: Word) -> Iterable[Word]:
    """A word, and for a phrasal verb its verb too."""
    return dict.fromkeys((word, Word(word.text.split()[0], word.term.split()[0])))
