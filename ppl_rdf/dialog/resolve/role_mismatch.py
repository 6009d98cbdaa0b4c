"""Words that a step seems to account for, though the question gives them another part to play.

The matcher takes a phrase as a bag of words. To it, "returned by the supplier" is "Return to
supplier", and "is it approved?" is about "Remind approver".
"""

import re
from collections.abc import Iterator, Sequence

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.parse.lexicon import SUPPOSING
from ppl_rdf.text.index import Match
from ppl_rdf.text.words import GENERAL_VERBS, Word, name_words, stem, terms, tokens, words

_JOINING = lazy_pattern(rf"(?<= )(?:{SUPPOSING}|or|and)(?= )", re.I)
_PARTY = lazy_pattern(r"\b(to|from|by) ((?:the|an?|our|their) )?(\w+)")
_SUBJECT = lazy_pattern(r"\b([^\W\d]+) (?=(\w+) (?:the|an?) )")
_SPEAKERS = ("me", "us", "you")


def misfits(match: Match, phrase: str) -> Iterator[str]:
    """The words of a phrase that play another part there than in the name that it matches."""
    label = str(match.step or match.procedure.name)
    name = " ".join(tokens(label))
    said = " ".join(tokens(phrase))
    # A step does not account for "if…", "or…" or "and…" just by having the words that follow.
    joining = (found[0].lower() for found in _JOINING.finditer(phrase))
    yield from (word for word in joining if word not in name.split())
    # The "1" of "Task 1" is not that of "Pool 1", and does not leave it free to be "Task 2".
    if numbers := {token for token in name.split() if token.isdigit()}:
        yield from (token for token in said.split() if token.isdigit() and token not in numbers)
    yield from _parties(match, name, said)
    if own := name_words(label):
        yield from _subjects(own, said)
        if not match.headed and own[0].term not in GENERAL_VERBS:
            yield from _deeds(own[1:], said)


def _parties(match: Match, name: str, said: str) -> Iterator[str]:
    """Those to, from or by whom it is done, where the step has them on another side."""
    own = {stem(party): preposition for preposition, _, party in _PARTY.findall(name)}
    agents = terms(*map(str, match.procedure.agents(match.step))) if match.step else frozenset()
    for preposition, article, party in _PARTY.findall(said):
        # With no article, "to review" is a verb, whether or not there is a reviewer.
        is_doer = article and stem(party) in agents - terms(name)
        is_misplaced = own.get(stem(party), "by" if is_doer else preposition) != preposition
        if is_misplaced or (preposition == "by" and party in _SPEAKERS):
            yield party


def _subjects(own: Sequence[Word], said: str) -> Iterator[str]:
    """The supplier of "the supplier pays the bill" is not that of "Pay supplier"."""
    objects = {word.term for word in own[1:]}
    for subject, verb in _SUBJECT.findall(said):
        if stem(verb) == own[0].term and stem(subject) in objects and not verb.endswith("ed"):
            yield subject


def _deeds(objects: Sequence[Word], said: str) -> Iterator[str]:
    """Words for a deed, of which the name has only the doer: "approved" and "approver"."""
    doers = {word.term for word in objects if word.may_be_doer}
    for word in words(said):
        if word.term in doers and not word.may_be_doer:
            yield word.text
