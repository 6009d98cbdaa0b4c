"""How well the words of a clause fit one condition or event."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.parse.lexicon import LIGHT, NEGATION, denies
from ppl_rdf.dialog.parse.quantities import bounds
from ppl_rdf.dialog.resolve.condition_index import UNMET, IndexedCondition
from ppl_rdf.model.steps import TriggerKind
from ppl_rdf.text.case_nouns import PEOPLE, CaseNouns
from ppl_rdf.text.words import Word, stem, terms, tokens, word_set, words

FILLERS = LIGHT | frozenset(
    map(
        stem,
        word_set("takes turns becomes comes more longer after too case person never want seem"),
    )
)
"""Terms that count in a clause only where a condition has them."""

_UNTELLING = LIGHT | terms("case person")
_ASKING = terms("request")
_ASKERS = terms("customer client buyer user")
_PAPERS = terms("data information details documents form file paperwork")
_AWAITED = terms(
    """respond response reply answer react hear back decide finish complete resolve fix solve pass
    elapse wait nothing anything within exceed miss run arrive make sit sitting lie stuck pending
    idle stall linger drag untouched unanswered"""
)
_NOUN = lazy_pattern(r"(?:ing|al|ion|ment|[ae]nce)s?$")
_PERIOD = lazy_pattern(r"\b(?:with)?in (?:\d|time\b)", re.I)
_DONE = lazy_pattern(r"\b(?:done|finish|complet|resolv|solv|fix|answered|decided)", re.I)
_WORK = word_set("task step activity")
CORE, EXTRA, NEAR, CONTEXT = 1.0, 0.85, 0.7, 0.5


class ClauseWord(NamedTuple):
    """A word of a clause, with the terms that it may stand for."""

    word: Word
    like: Mapping[str, float]
    unlike: frozenset[str]  # the terms that say the opposite
    optional: bool  # whether it is passed over where it fits nothing


class Fit(NamedTuple):
    """How a clause fits a condition or an event."""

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
        """The words that it does not account for, other than fillers."""
        return [word for word in self.rest if word.term not in FILLERS]


def fit_of(indexed: IndexedCondition, said: Sequence[ClauseWord]) -> Fit:
    """Each word of a clause, set against the part of a condition that it fits best."""
    core = {word.term for word in indexed.core}
    parts = (
        (CORE, core),
        (EXTRA, {word.term for word in indexed.extra}),
        (NEAR, {word.term for word in indexed.near}),
    )
    hit: set[str] = set()
    stated = {word.term for word in indexed.core if word.may_be_doer}
    gained, rest, flipped, nearby = 0.0, [], False, False
    # In "the approver rejects it", the verb must get to "approved" first.
    for word, like, unlike, optional in sorted(said, key=lambda each: _is_noun(each.word)):
        offers = ((credit * like[t], credit, t) for credit, own in parts for t in own & like.keys())
        gain, credit, term = max(offers, default=(0, 0, ""))
        if credit < CORE and (opposed := core & unlike) and not opposed <= hit:
            gain, credit, term, flipped = CORE, CORE, min(opposed), not flipped
        gained, nearby = gained + gain, nearby or credit == NEAR
        hit.add(term)
        # "The approver" has the stem of "approved", and does not say that anything is.
        if not (word.may_be_doer and stem(word.text) != word.text.removesuffix("s")):
            stated.add(term)
        rest += [] if term or optional else [word]
    hit -= core - stated
    telling = core - _UNTELLING or core
    covered = len(telling & hit) / len(telling) if core else 0
    if is_timer(indexed):
        rest = [word for word in rest if word.term not in _AWAITED]
    if indexed.generic and nearby and not hit & parts[1][1]:
        covered = 0
    has_subject = bool(rest) and said[0].word in rest
    return Fit(indexed, gained, covered, flipped, nearby, rest, frozenset(hit), has_subject)


def unrivalled(fits: Sequence[Fit]) -> list[Fit]:
    """The fits but those that lean on what is around a test, for words that another test has.

    "A regular repair" is "Regular repair service" or nothing, and not "Standard" after a repair.
    """

    def own(fit: Fit) -> int:
        return len(fit.hit.intersection(word.term for word in fit.indexed.core))

    tests = [fit for fit in fits if fit.indexed.condition is not None]
    most = max(((own(fit), fit.gained) for fit in tests), default=(0, 0))
    return [f for f in fits if not (f.nearby and own(f) < most[0] and f.gained < most[1])]


def _is_noun(word: Word) -> bool:
    return word.may_be_doer or bool(_NOUN.search(word.text))


def says_more(text: str, fit: Fit) -> bool:
    """Whether a clause that has the words of a test says something else with them, or besides."""
    # In "a manager with no deputy is available", the "no" is about something else.
    governed = (words(after)[:1] for after in re.split(rf"{NEGATION}|\bby\b", text, flags=re.I)[1:])
    is_lack = _is_lapse(fit) and denies(text)  # "no review is requested within 7 days"
    return (
        (not is_lack and any(word in fit.rest for first in governed for word in first))
        or (not is_lack and any(word.text.endswith("ed") for word in fit.strangers))
        or not fit.indexed.bounds <= bounds(text)  # "amount is 2000" and "amount > 2000"
        or (fit.indexed.generic and bool(fit.hit & terms(*UNMET)) and not denies(text))
        or (is_timer(fit.indexed) and _is_of_the_work(text, fit))
        # What is done "in 3 days" may be the work, or the reminder.
        or (is_timer(fit.indexed) and bool(_PERIOD.search(text)) and not denies(text))
    )


def _is_of_the_work(text: str, fit: Fit) -> bool:
    """Whether a clause has only part of a timer's name, and speaks of the step that it is on."""
    said = fit.hit.intersection(word.term for word in fit.indexed.core)
    own = said - {word.term for word in fit.indexed.extra}
    is_waiting = denies(text) or bool(terms(text) & _AWAITED and not _DONE.search(text))
    return fit.covered < 1 and not is_waiting and all(term.isdigit() for term in own)


def is_outcome(text: str, fit: Fit) -> bool:
    """Whether a clause answers a choice, as "it is approved" does and "the approval" does not."""
    spelled = {word.term: word.text for word in fit.indexed.core}
    changed = (word.text for word in words(text) if spelled.get(word.term, word.text) != word.text)
    names_work = any(map(_NOUN.search, changed)) or _WORK & {*tokens(text)} - {*spelled.values()}
    says_it = fit.covered == 1 or words(text)[-1].text.endswith("ed")
    return says_it and not names_work and not fit.strangers


def is_timer(each: IndexedCondition) -> bool:
    """Whether it is an event that a timer triggers."""
    triggers = getattr(each.spot.step, "triggers", ()) if each.condition is None else ()
    return any(trigger.kind is TriggerKind.TIMER for trigger in triggers)


def _is_lapse(fit: Fit) -> bool:
    """Whether a timer is named by its length, so that other words may say what it waits for."""
    is_measured = any(term.isdigit() for term in fit.hit)
    return is_timer(fit.indexed) and fit.covered == 1 and is_measured


def is_plain(fit: Fit) -> bool:
    """Whether a clause says the condition, and does not only share a word with it."""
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
    named = {term for term in each.variables if len(term) > 2} - FILLERS
    if named and fit.strangers and fit.hit.isdisjoint(word.term for word in each.extra):
        return False
    # "There is no invoice" does not answer "Invoice approved?".
    asked = {w.term for w in each.core if w.term == each.predicate and w.text.endswith("ed")}
    if asked - fit.hit:
        return False
    return fit.covered == 1 or (fit.covered >= 0.5 and not fit.rest and not fit.nearby)


def loosened(fit: Fit, said: Sequence[ClauseWord], case: CaseNouns) -> Fit | None:
    """The fit of a clause that has a noun for the case, or names who decides. None if it has none.

    Such a clause may leave out what a question is asked of, if it leaves no doubt about that.
    """
    each, own = fit.indexed, {word.term for word in fit.indexed.core}
    deciders = {word.term for word in each.deciders}
    people = PEOPLE & {word.term for word in each.near} | deciders
    if each.condition is None and own >= _ASKING:
        people |= _ASKERS
    others = [word for word in said if own.isdisjoint((*word.like, *word.unlike))]
    doers = [o.word for o in others[:1] if o is said[0] and not people.isdisjoint(o.like)]
    rest = [word for word in fit.strangers if not (case.has(word) or word in doers)]
    if rest or each.amount is not None or not fit.covered:
        return None
    unsaid = own - fit.hit - _UNTELLING
    if each.condition is None and unsaid == _ASKING:  # "they cancel" and "Cancellation requested"
        return fit._replace(rest=[]) if not fit.nearby or doers else None
    is_clear = (
        len(own & fit.hit) > 1
        or unsaid <= case.own | case.generic | _PAPERS
        or all(other.word in doers or other.word.term in FILLERS for other in others)
    )
    if fit.covered == 1 or (each.predicate in fit.hit - {""} and is_clear):
        return fit._replace(rest=[])
    return None
