"""From the words after "if" to the tests and events of a library that they speak of."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.behaviour.game.splits import ways_out
from ppl_rdf.behaviour.satisfiability import decide, satisfiable
from ppl_rdf.dialog.answer import StepRef
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.conditions import worded
from ppl_rdf.dialog.answers.events import coming
from ppl_rdf.dialog.parse.lexicon import NEGATION, denies
from ppl_rdf.dialog.parse.quantities import QUANTITY, quantity, unclear_numbers
from ppl_rdf.dialog.resolve import paraphrases
from ppl_rdf.dialog.resolve.condition_index import OUT_OF, IndexedCondition, indexed_conditions
from ppl_rdf.dialog.resolve.condition_match import (
    CONTEXT,
    EXTRA,
    FILLERS,
    ClauseWord,
    Fit,
    fit_of,
    is_outcome,
    is_plain,
    is_timer,
    loosened,
    says_more,
    unrivalled,
)
from ppl_rdf.dialog.resolve.occasions import occasions
from ppl_rdf.dialog.resolve.spare_words import MOST_SPARE, is_telling
from ppl_rdf.dialog.resolve.topics import CLOSE, Topic, Within
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.conditions import Answer, Atom, Condition, conjunction, negation
from ppl_rdf.model.steps import Start, Task
from ppl_rdf.model.terms import Constant, Symbol
from ppl_rdf.text.outline import wording
from ppl_rdf.text.synonyms import TermVocabulary
from ppl_rdf.text.words import Word, opposites, stem, terms, tokens, word_set, words

REQUIREMENT = 0.75
"""A condition scores less than a step with the words in its name, and more than any other."""

_ACCESS = frozenset(map(stem, word_set("access connection use depend rely available working")))
_MONEY = frozenset(
    map(
        stem,
        word_set(
            """price cost amount total sum value worth money fee charge budget expense balance
            salary spend payment"""
        ),
    )
)
_ROUGHLY = lazy_pattern(r"\b(?:about|from|to)(?<!up to) \W?\d", re.I)
_IN_TIME = lazy_pattern(
    rf"{NEGATION} (?:\w+ )?(?:tak|exceed|late|overdue|delay|expir|time.?out)", re.I
)
_NEEDING = terms("need require necessary want")  # fillers, but a label may have their likes
_QUOTATION = lazy_pattern(r"^the answer (?:to|is) | (?:comes|fails)\b(?! in)", re.I)
_CANDIDATES = 40


class Supposition(NamedTuple):
    """That some conditions hold where they are tested or, with none, that an event comes."""

    spots: Sequence[StepRef]
    assumed: tuple[Condition, ...] = ()
    absent: bool = False  # the event does not come
    of_data: bool = False  # it is so of the data, whether or not a run gets to the test
    is_outcome: bool = False  # the words say how the test comes out: "approved", not "approving"

    def __str__(self) -> str:
        said = (wording(c) if isinstance(c, Answer) else worded(c) for c in self.assumed)
        return " and ".join(said) or coming(self.spots[0], absent=self.absent)

    def ways(self, spot: StepRef) -> Sequence[tuple[Arc, ...]]:
        """The sets of arcs that it leaves open at a step."""
        return ways_out(spot.procedure.chart, spot.step, partial(decide, self.assumed))

    def branches(self) -> frozenset[frozenset[Arc]]:
        """The ways out of a choice that are taken just when it is so. Only an outcome has any."""
        spot = self.spots[0]
        if not (spot.id and self.is_outcome):
            return frozenset()
        denial = Supposition([spot], (negation(conjunction(self.assumed)),))
        ways, others = (frozenset(map(frozenset, each.ways(spot))) for each in (self, denial))
        return ways if ways.isdisjoint(others) else frozenset()


class AssumptionResolver:
    """The conditions and events of a library, to be found by the words of a clause."""

    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        wholes = map(atlas.spot, atlas.catalog.procedures)
        self._all = [each for whole in wholes for each in indexed_conditions(whole)]
        self._by_term: defaultdict[str, list[int]] = defaultdict(list)
        for number, each in enumerate(self._all):
            for word in each.core:
                self._by_term[word.term].append(number)
        self._amounts = [each for each in self._all if each.amount is not None]
        used = {
            word
            for each in self._all
            for word in (*each.core, *each.extra, *each.near, *each.deciders)
        }
        self._vocabulary = TermVocabulary(sorted(used))

    def suppose(self, text: str, within: Within = None) -> Sequence[Supposition]:
        """The best readings of a clause. None if it speaks of nothing that is tested."""
        if quoted := self._quoted(text, within):
            return quoted
        clauses = re.split(r",? (?:and|but) ", text, flags=re.I)
        found = self._clause(clauses[0], within)
        for clause in clauses[1:]:
            found = [
                one._replace(assumed=(*one.assumed, *further[0].assumed))
                for one in found[:_CANDIDATES]
                if len(further := self._clause(clause, [spot.ref for spot in one.spots])) == 1
                and one.assumed
                and further[0].assumed
                and satisfiable([*one.assumed, *further[0].assumed])
            ]
        if found or not re.search(" (?:and|but|or) ", text):
            return found
        stated = partial(self._stated, within=within, verbatim=True)
        return stated(text) or stated(paraphrases.without_form(text))  # "Terms and conditions?"

    def _clause(self, text: str, within: Within) -> Sequence[Supposition]:
        if " or " in QUANTITY.sub("", text):
            return ()
        if found := self._stated(text, within) or self._measured(text, within):
            return found
        for plainer in (text, *paraphrases.of_clause(text)):
            found = self._stated(plainer, within) if plainer != text else ()
            if found := found or self._loosely(plainer, within):
                return found
        return self._occasions(text, within)

    def _occasions(self, text: str, within: Within) -> Sequence[Supposition]:
        atlas = self._atlas
        refs = atlas.catalog.procedures if within is None else within
        if len(refs) > _CANDIDATES:
            refs = dict.fromkeys(m.procedure.ref for m in atlas.index.match(text, within))
        return [Supposition([spot]) for spot in occasions(atlas.index, text, map(atlas.spot, refs))]

    def spare(self, text: str, within: Within = None) -> Sequence[str]:
        """The words of a clause that say no more than a test or event which it has in full.

        Its last word is never spare, since that may turn it round: "fraud is *excluded*".
        """
        fits = [fit for fit in self._fits(self._read(text, FILLERS), within) if fit.covered]
        best = max(fits, key=lambda fit: (fit.gained, fit.covered), default=None)
        if not best or len(best.strangers) > MOST_SPARE or " or " in text:
            return ()
        each, spare = best.indexed, best.strangers
        is_start = each.condition is None and isinstance(each.spot.step, Start)
        if each.generic or each.variables or best.covered < 1:
            return ()
        if not is_timer(each) and (
            says_more(text, best)
            or words(text)[-1] in spare
            or any(is_telling(word) or word.text.endswith("ing") for word in spare)
            or (is_start and len(each.core) < 2)
        ):
            return ()
        return [word.text for word in spare if not denies(word.text)]

    def nearest(self, text: str, within: Within = None, most: int = 3) -> Sequence[str]:
        """The clauses that `suppose` does take and that come nearest to a text, best first."""
        found: dict[str, None] = {}
        for supposed in self._candidates(text, within):
            clause = _quotation(supposed)
            if len(found) < most and clause not in found and self._quoted(clause, within):
                found[clause] = None
        return list(found)

    def _quoted(self, text: str, within: Within) -> Sequence[Supposition]:
        """The readings of a clause that is worded as `nearest` words it."""
        if not _QUOTATION.search(text):
            return ()
        said, found = tokens(text), self._candidates(text, within)
        return _best([(1, s) for s in found if tokens(_quotation(s)) == said], self._sameness)

    def _candidates(self, text: str, within: Within) -> Iterator[Supposition]:
        """The branches and events that share words with a text, likeliest first."""
        denying, scored = denies(text), []
        for fit in self._fits(self._read(text, FILLERS), within):
            each = fit.indexed
            agrees = (denying != fit.flipped) == each.negative
            if fit.covered and each.spot.id and isinstance(each.condition, Answer | None):
                assumed = (each.condition,) if each.condition else ()
                supposed = Supposition([each.spot], assumed, is_outcome=bool(assumed))
                scored.append((_score(fit._replace(rest=()), absent=not agrees), supposed))
        scored.sort(key=lambda pair: -pair[0])
        return (supposed for _, supposed in scored[:_CANDIDATES])

    def requirements(self, phrase: str, within: Within) -> Sequence[Topic]:
        """The conditions that a phrase names, each with all that needs it to hold."""
        said = self._read(phrase, FILLERS | _ACCESS)
        found: dict[Hashable, list[IndexedCondition]] = {}
        for fit in self._fits(said, within):
            each = fit.indexed
            plain = not (fit.rest or fit.flipped or fit.nearby or each.negative)
            if each.required and plain and isinstance(each.condition, Atom):
                fixed = (t for t in each.condition.arguments if isinstance(t, Constant | Symbol))
                found.setdefault((each.condition.predicate, *fixed), []).append(each)
        return [
            Topic(
                worded(group[0].condition or Atom("")),
                [each.spot for each in group if each.spot.id],
                [each.spot for each in group if not each.spot.id],
                REQUIREMENT,
                is_condition=True,
            )
            for group in found.values()
        ]

    def _read(self, text: str, filling: frozenset[str]) -> Sequence[ClauseWord]:
        def like(word: Word) -> dict[str, float]:
            return {term: likeness.value for term, likeness in self._vocabulary.senses(word)}

        said = []
        for word in self._vocabulary.read(text):
            optional = word.term in filling and word.term not in self._by_term
            if not optional or word.term in _NEEDING:
                unlike = frozenset(term for other in opposites(word) for term in like(other))
                said.append(ClauseWord(word, like(word), unlike, optional))
        return said

    def _fits(self, said: Sequence[ClauseWord], within: Within) -> list[Fit]:
        meant = (term for each in said for term in (*each.like, *each.unlike))
        numbers = sorted({number for term in meant for number in self._by_term.get(term, ())})
        candidates = (self._all[number] for number in numbers)
        inside = (each for each in candidates if within is None or each.spot.ref in within)
        return unrivalled([fit_of(each, said) for each in inside])

    def _accounted(self, fits: Iterable[Fit]) -> Iterator[Fit]:
        """The likeliest fits whose other words are at least those of their procedure or callers."""

        @cache
        def places(word: Word, whole: StepRef) -> int:
            around = (each.ref for each in self._atlas.above([whole]))
            return self._atlas.index.places(word, around)

        for fit in sorted(fits, key=lambda fit: -fit.gained - fit.covered)[:_CANDIDATES]:
            counts = [places(word, fit.indexed.spot.whole) for word in fit.strangers]
            # Whoever a timer waits for need be named only once: "Call customer".
            lenient = is_timer(fit.indexed)
            if all(count > (not lenient) for count in counts):
                yield fit

    def _stated(self, text: str, within: Within, verbatim: bool = False) -> Sequence[Supposition]:
        """With `verbatim`, each word must be one of the test's own."""
        text = re.sub(r"\b(?:is|are) empty\b", "not", text, flags=re.I)
        said = self._read(text, FILLERS)
        fits = self._accounted(filter(is_plain, self._fits(said, within)))
        return self._readings(text, [f for f in fits if not (verbatim and (f.rest or f.nearby))])

    def _loosely(self, text: str, within: Within) -> Sequence[Supposition]:
        said = self._read(text, FILLERS)
        likeliest = sorted(self._fits(said, within), key=lambda fit: -fit.gained)[:_CANDIDATES]
        fits = (
            loosened(fit, said, self._atlas.index.case_nouns(fit.indexed.spot.ref))
            for fit in likeliest
            if not says_more(text, fit)
        )
        return self._readings(text, list(filter(None, fits)))

    def _readings(self, text: str, fits: Sequence[Fit]) -> Sequence[Supposition]:
        denying = len(re.findall(f"{NEGATION}|{OUT_OF}", text, re.I)) % 2 == 1
        fits = [fit for fit in fits if not says_more(text, fit)]
        # Where "rejected" is one of three answers, it says more than "not approved".
        direct = {(f.indexed.spot, len(f.rest)) for f in fits if f.covered == 1 and not f.flipped}
        scored = []
        for fit in fits:
            each = fit.indexed
            is_start = each.condition is None and isinstance(each.spot.step, Start)
            if fit.flipped and (is_start or (each.spot, len(fit.rest)) in direct):
                continue
            # A timer is how a model says "no answer in a week", but "not late" denies it.
            denied = denying and not (is_timer(each) and not _IN_TIME.search(text))
            absent = (denied != fit.flipped) != each.negative
            if each.condition is None:
                found = Supposition([each.spot], absent=absent)
            else:
                assumed = negation(each.condition) if absent else each.condition
                found = Supposition([each.spot], (assumed,), is_outcome=is_outcome(text, fit))
            scored.append((_score(fit, absent) * (EXTRA if _is_idle(found) else 1), found))
        best = _best(scored, self._sameness)
        return [each for each in best if not each.absent] or best

    def _sameness(self, found: Supposition) -> Hashable:
        (spot,) = found.spots
        if not spot.id:
            return self._atlas.alternatives(spot)[0]
        choosing = found.assumed and len(spot.procedure.chart.exits(spot.step)) > 1
        return spot, tuple(found.ways(spot)) if choosing else found.assumed

    def _is_in_a_name(self, text: str) -> bool:
        """Whether a text ends with a number that tells a role or a task apart: "approver 2"."""
        ending = tuple(map(stem, tokens(text)[-2:]))
        return len(terms(*tokens(text)[-2:])) == 2 and ending in self._numbered

    @cached_property
    def _numbered(self) -> frozenset[tuple[str, str]]:
        """Each number in the name of a role or a task, after the word that it follows."""
        procedures = self._atlas.catalog.procedures.values()
        labels = {task.label for each in procedures for task in each.chart.tasks}
        names = (map(stem, tokens(str(name))) for name in (*labels, *self._atlas.duties))
        return frozenset(pair for name in names for pair in pairwise(name) if pair[1].isdigit())

    def _measured(self, text: str, within: Within) -> Sequence[Supposition]:
        numbers = list(QUANTITY.finditer(text))
        if len(numbers) != 1 or unclear_numbers(text) or _ROUGHLY.search(text):
            return ()
        if numbers[0][0].isdigit() and self._is_in_a_name(text[: numbers[0].end()]):
            return ()
        amount, others = quantity(numbers[0]), QUANTITY.sub(" ", text)
        named = terms(others)
        priced = amount.is_money or bool(named & _MONEY)
        said = [each for each in self._read(others, FILLERS) if each.word.term not in _MONEY]
        fits = []
        for each in self._amounts:
            if within is None or each.spot.ref in within:
                fit = fit_of(each, said)
                own = {word.term for word in (*each.core, *each.extra)}
                surety = 2 * (bool(fit.covered) or bool(own & named)) + (
                    priced and bool(own & _MONEY)
                )
                bare = not priced and not text[numbers[0].end() :].strip()
                fits += [fit._replace(gained=fit.gained + surety + 1)] if surety or bare else []
        spots: defaultdict[tuple[str, Condition], list[StepRef]] = defaultdict(list)
        scored = []
        for fit in self._accounted(fits):
            each = fit.indexed
            stated: Condition = Atom(
                amount.comparison, (each.amount or Symbol(""), Constant(amount.number))
            )
            stated = negation(stated) if re.search(NEGATION, others, re.I) else stated
            testing = spots[each.spot.ref.source, stated]
            testing += [] if each.spot in testing else [each.spot]
            scored.append((fit.gained, Supposition(testing, (stated,), of_data=True)))
        return _best(scored, lambda found: (found.spots[0], found.assumed))


def _quotation(supposed: Supposition) -> str:
    """A supposition as a clause, with no question mark that would end the sentence."""
    match supposed.assumed:
        case (Answer(question="", answer=answer),):
            return f"the answer is “{answer}”"
    return str(supposed).replace("?", "")


def _score(fit: Fit, absent: bool) -> float:
    each = fit.indexed
    # Of two ways to say one thing, the one that needs no "not" reads better.
    score = (fit.gained + CONTEXT * len(fit.rest)) * (0.7 + 0.3 * fit.covered) - absent / 100
    # That an action's precondition holds is seldom what anyone wonders about.
    if each.required and each.spot.id and isinstance(each.spot.step, Task) and not absent:
        return score * EXTRA
    # Nor should an event named like a question hide that question's answers.
    return score * CLOSE if each.condition is None else score


def _is_idle(found: Supposition) -> bool:
    """Whether it is about a choice, and leaves every way out of that open."""
    (spot,) = found.spots
    if not (spot.id and found.assumed and len(spot.procedure.chart.exits(spot.step)) > 1):
        return False
    return found.ways(spot) == Supposition([spot]).ways(spot)


def _best(
    scored: Sequence[tuple[float, Supposition]], sameness: Callable[[Supposition], Hashable]
) -> Sequence[Supposition]:
    ranked = sorted(scored, key=lambda pair: -pair[0])
    found: dict[Hashable, Supposition] = {}
    for score, each in ranked:
        if score >= CLOSE * ranked[0][0]:
            key = sameness(each)
            kept = found.setdefault(key, each)
            # The procedures for one action may each word a precondition in their own way.
            both = tuple(dict.fromkeys((*kept.assumed, *each.assumed)))
            if not each.spots[0].id and each.spots != kept.spots and satisfiable(both):
                found[key] = kept._replace(assumed=both)
    return list(found.values())
