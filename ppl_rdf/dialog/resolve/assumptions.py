"""From the words after "if" to the tests and events of a library that they speak of."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from ppl_rdf.behaviour.game.splits import ways_out
from ppl_rdf.behaviour.satisfiability import decide, satisfiable
from ppl_rdf.dialog.answer import StepRef
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.events import coming
from ppl_rdf.dialog.answers.paths import worded
from ppl_rdf.dialog.parse.lexicon import LIGHT, NEGATION, denies
from ppl_rdf.dialog.parse.quantities import QUANTITY, bounds, quantity, unclear_numbers
from ppl_rdf.dialog.resolve.condition_index import UNMET, IndexedCondition, indexed_conditions
from ppl_rdf.dialog.resolve.topics import CLOSE, Topic, Within
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.conditions import Answer, Atom, Condition, conjunction, negation
from ppl_rdf.model.steps import Task, TriggerKind
from ppl_rdf.model.terms import Constant, Symbol
from ppl_rdf.text.outline import wording
from ppl_rdf.text.synonyms import TermVocabulary
from ppl_rdf.text.words import Word, opposites, stem, terms, tokens, word_set, words

REQUIREMENT = 0.75
"""A condition scores less than a step with the words in its name, and more than any other."""

_FILLING = LIGHT | frozenset(
    map(stem, word_set("takes turns becomes comes more longer after too case person never"))
)
_AWAITED = terms(
    """respond response reply answer react hear back decide finish complete resolve fix solve pass
    elapse wait nothing anything within exceed miss run arrive make"""
)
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
_NOUN = re.compile(r"(?:ing|al|ion|ment|[ae]nce)s?$")
_ROUGHLY = re.compile(r"\b(?:about|from|to)(?<!up to) \W?\d", re.I)
_IN_TIME = re.compile(
    rf"{NEGATION} (?:\w+ )?(?:tak|exceed|late|overdue|delay|expir|time.?out)", re.I
)
_PERIOD = re.compile(r"\b(?:with)?in (?:\d|time\b)", re.I)
_WORK = word_set("task step activity")
_CORE, _EXTRA, _NEAR, _CONTEXT = 1.0, 0.85, 0.7, 0.5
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


class _Said(NamedTuple):
    word: Word
    like: Mapping[str, float]
    unlike: frozenset[str]  # the terms that say the opposite


class _Fit(NamedTuple):
    indexed: IndexedCondition
    gained: float
    covered: float  # the share of its core that was said
    flipped: bool
    nearby: bool  # whether a word fits only what is around it
    rest: Sequence[Word]  # the words that it does not account for
    hit: frozenset[str]  # its own terms that were said
    has_subject: bool  # whether the first word is among the rest, and may be who does it

    @property
    def strangers(self) -> Sequence[Word]:
        return [word for word in self.rest if word.term not in _FILLING]


class AssumptionResolver:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        wholes = map(atlas.spot, atlas.catalog.procedures)
        self._all = [each for whole in wholes for each in indexed_conditions(whole)]
        self._by_term: defaultdict[str, list[int]] = defaultdict(list)
        for number, each in enumerate(self._all):
            for word in each.core:
                self._by_term[word.term].append(number)
        self._amounts = [each for each in self._all if each.amount is not None]
        used = {word for each in self._all for word in (*each.core, *each.extra, *each.near)}
        self._vocabulary = TermVocabulary(sorted(used))

    def suppose(self, text: str, within: Within = None) -> Sequence[Supposition]:
        """The best readings of a clause. None if it speaks of nothing that is tested."""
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
        return self._stated(text, within, verbatim=True)  # as in "Terms and conditions accepted?"

    def _clause(self, text: str, within: Within) -> Sequence[Supposition]:
        if " or " in QUANTITY.sub("", text):
            return ()
        return self._stated(text, within) or self._measured(text, within)

    def requirements(self, phrase: str, within: Within) -> Sequence[Topic]:
        """The conditions that a phrase names, each with all that needs it to hold."""
        said = self._read(phrase, _FILLING | _ACCESS)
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

    def _read(self, text: str, filling: frozenset[str]) -> Sequence[_Said]:
        def like(word: Word) -> dict[str, float]:
            return {term: likeness.value for term, likeness in self._vocabulary.senses(word)}

        return [
            _Said(word, like(word), frozenset(t for other in opposites(word) for t in like(other)))
            for word in self._vocabulary.read(text)
            if word.term not in filling or word.term in self._by_term
        ]

    def _fits(self, said: Sequence[_Said], within: Within) -> list[_Fit]:
        meant = (term for each in said for term in (*each.like, *each.unlike))
        numbers = sorted({number for term in meant for number in self._by_term.get(term, ())})
        candidates = (self._all[number] for number in numbers)
        return [_fit(c, said) for c in candidates if within is None or c.spot.ref in within]

    def _accounted(self, fits: Iterable[_Fit]) -> Iterator[_Fit]:
        """The likeliest fits whose other words are at least those of their procedure or callers."""

        @cache
        def places(word: Word, whole: StepRef) -> int:
            around = (each.ref for each in self._atlas.above([whole]))
            return self._atlas.index.places(word, around)

        for fit in sorted(fits, key=lambda fit: -fit.gained - fit.covered)[:_CANDIDATES]:
            counts = [places(word, fit.indexed.spot.whole) for word in fit.strangers]
            # Whoever a timer waits for need be named only once: "Call customer".
            lenient = _is_timer(fit.indexed)
            if all(count > (not lenient) for count in counts):
                yield fit

    def _stated(self, text: str, within: Within, verbatim: bool = False) -> Sequence[Supposition]:
        """With `verbatim`, each word must be one of the test's own."""
        text = re.sub(r"\b(?:is|are) empty\b", "not", text, flags=re.I)
        said = self._read(text, _FILLING)
        denying = len(re.findall(NEGATION, text, re.I)) % 2 == 1
        scored = []
        for fit in self._accounted(filter(_is_plain, self._fits(said, within))):
            each = fit.indexed
            if _says_more(text, fit) or (verbatim and (fit.rest or fit.nearby)):
                continue
            # A timer is how a model says "no answer in a week", but "not late" denies it.
            denied = denying and not (_is_timer(each) and not _IN_TIME.search(text))
            absent = (denied != fit.flipped) != each.negative
            if each.condition is None:
                found = Supposition([each.spot], absent=absent)
            else:
                assumed = negation(each.condition) if absent else each.condition
                found = Supposition([each.spot], (assumed,), is_outcome=_is_outcome(text, fit))
            scored.append((_score(fit, absent) * (_EXTRA if _is_idle(found) else 1), found))
        best = _best(scored, self._sameness)
        return [each for each in best if not each.absent] or best

    def _sameness(self, found: Supposition) -> Hashable:
        (spot,) = found.spots
        if not spot.id:
            return self._atlas.alternatives(spot)[0]
        choosing = found.assumed and len(spot.procedure.chart.exits(spot.step)) > 1
        return spot, tuple(found.ways(spot)) if choosing else found.assumed

    def _measured(self, text: str, within: Within) -> Sequence[Supposition]:
        numbers = list(QUANTITY.finditer(text))
        if len(numbers) != 1 or unclear_numbers(text) or _ROUGHLY.search(text):
            return ()
        amount, others = quantity(numbers[0]), QUANTITY.sub(" ", text)
        named = terms(others)
        priced = amount.is_money or bool(named & _MONEY)
        said = [each for each in self._read(others, _FILLING) if each.word.term not in _MONEY]
        fits = []
        for each in self._amounts:
            if within is None or each.spot.ref in within:
                fit = _fit(each, said)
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


def _fit(indexed: IndexedCondition, said: Sequence[_Said]) -> _Fit:
    core = {word.term for word in indexed.core}
    parts = (
        (_CORE, core),
        (_EXTRA, {word.term for word in indexed.extra}),
        (_NEAR, {word.term for word in indexed.near}),
    )
    hit: set[str] = set()
    gained, rest, flipped, nearby = 0.0, [], False, False
    # In "the approver rejects it", the verb must get to "approved" first.
    for word, like, unlike in sorted(said, key=lambda each: _is_noun(each.word)):
        offers = ((credit * like[t], credit, t) for credit, own in parts for t in own & like.keys())
        gain, credit, term = max(offers, default=(0, 0, ""))
        if credit < _CORE and (opposed := core & unlike) and not opposed <= hit:
            gain, credit, term, flipped = _CORE, _CORE, min(opposed), not flipped
        gained, nearby = gained + gain, nearby or credit == _NEAR
        hit.add(term)
        rest += [] if term else [word]
    telling = core - LIGHT or core
    covered = len(telling & hit) / len(telling) if core else 0
    if _is_timer(indexed):
        rest = [word for word in rest if word.term not in _AWAITED]
    if indexed.generic and nearby and not hit & parts[1][1]:
        covered = 0
    has_subject = bool(rest) and said[0].word in rest
    return _Fit(indexed, gained, covered, flipped, nearby, rest, frozenset(hit), has_subject)


def _is_noun(word: Word) -> bool:
    return word.may_be_doer or bool(_NOUN.search(word.text))


def _says_more(text: str, fit: _Fit) -> bool:
    """Whether a clause that has the words of a test says something else with them, or besides."""
    # In "a manager with no deputy is available", the "no" is about something else.
    governed = (words(after)[:1] for after in re.split(rf"{NEGATION}|\bby\b", text, flags=re.I)[1:])
    is_lack = _is_lapse(fit) and denies(text)  # "no review is requested within 7 days"
    return (
        (not is_lack and any(word in fit.rest for first in governed for word in first))
        or (not is_lack and any(word.text.endswith("ed") for word in fit.strangers))
        or not fit.indexed.bounds <= bounds(text)  # "amount is 2000" and "amount > 2000"
        or (fit.indexed.generic and bool(fit.hit & terms(*UNMET)) and not denies(text))
        # What is done "in 3 days" may be the work, or the reminder.
        or (_is_timer(fit.indexed) and bool(_PERIOD.search(text)) and not denies(text))
    )


def _score(fit: _Fit, absent: bool) -> float:
    each = fit.indexed
    # Of two ways to say one thing, the one that needs no "not" reads better.
    score = (fit.gained + _CONTEXT * len(fit.rest)) * (0.7 + 0.3 * fit.covered) - absent / 100
    # That an action's precondition holds is seldom what anyone wonders about.
    if each.required and each.spot.id and isinstance(each.spot.step, Task) and not absent:
        return score * _EXTRA
    # Nor should an event named like a question hide that question's answers.
    return score * CLOSE if each.condition is None else score


def _is_idle(found: Supposition) -> bool:
    """Whether it is about a choice, and leaves every way out of that open."""
    (spot,) = found.spots
    if not (spot.id and found.assumed and len(spot.procedure.chart.exits(spot.step)) > 1):
        return False
    return found.ways(spot) == Supposition([spot]).ways(spot)


def _is_outcome(text: str, fit: _Fit) -> bool:
    """To "Loan approved?", "it is approved" is an answer. "The approval" and "the loan" are not."""
    spelled = {word.term: word.text for word in fit.indexed.core}
    changed = (word.text for word in words(text) if spelled.get(word.term, word.text) != word.text)
    names_work = any(map(_NOUN.search, changed)) or _WORK & {*tokens(text)} - {*spelled.values()}
    says_it = fit.covered == 1 or words(text)[-1].text.endswith("ed")
    return says_it and not names_work and not fit.strangers


def _is_timer(each: IndexedCondition) -> bool:
    triggers = getattr(each.spot.step, "triggers", ()) if each.condition is None else ()
    return any(trigger.kind is TriggerKind.TIMER for trigger in triggers)


def _is_lapse(fit: _Fit) -> bool:
    """Whether a timer is named by its length, so that other words may say what it waits for."""
    is_measured = any(term.isdigit() for term in fit.hit)
    return _is_timer(fit.indexed) and fit.covered == 1 and is_measured


def _is_plain(fit: _Fit) -> bool:
    """ "The invoice is archived" shares a word with "Invoice approved?", and says another thing."""
    each = fit.indexed
    if each.amount is not None:
        return False
    # "A large order" is more than the message "Order", but someone may well cancel a request.
    is_specific = len(each.core) > 1 or not fit.hit.isdisjoint(terms(*UNMET))
    if (
        each.condition is None
        and not _is_lapse(fit)
        and fit.strangers[is_specific and fit.has_subject :]
    ):
        return False
    # "The buyer is away" is not about (Available $manager).
    named = {term for term in each.variables if len(term) > 2} - _FILLING
    if named and fit.strangers and fit.hit.isdisjoint(word.term for word in each.extra):
        return False
    return fit.covered == 1 or (fit.covered >= 0.5 and not fit.rest and not fit.nearby)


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
