"""The words that a phrase can spare, since the rest of it singles out one step.

"Who files the *old* invoices" says all of "File invoice" and adds to it. "Send the *rejection*
letter" puts another word where "Send approval letter" has its own, and so is not that step.
"""

from collections.abc import Sequence
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.parse.lexicon import LIGHT, denies, has
from ppl_rdf.dialog.resolve.role_mismatch import misfits
from ppl_rdf.dialog.resolve.topics import Within
from ppl_rdf.model.steps import Gateway, Scope, Task
from ppl_rdf.text.case_nouns import is_person
from ppl_rdf.text.index import Match
from ppl_rdf.text.words import GENERAL_VERBS, Word, name_words, opposites, synonyms, terms, words

MOST_SPARE = 3
_MOST_COMPARED = 12
_VAGUE = GENERAL_VERBS | terms("see go")


class Rough(NamedTuple):
    """What is left of a phrase, and the words that were passed over."""

    phrase: str
    spare: Sequence[str] = ()


class Leeway(Enum):
    """How far a phrase may be from the name of its step."""

    DETAIL = 1  # it has the verb, and adds to the name
    VERB = 2  # it may have another verb: "take the safety course" for "Attend safety course"
    OBJECT = 3  # or another object, if no other task has its verb


def rough_step(atlas: Atlas, phrase: str, within: Within, leeway: Leeway) -> Rough:
    """The name of the one step that a phrase comes close to. Else the phrase, as it is."""
    vocabulary = atlas.index.vocabulary
    said = {word: {s.term for s in vocabulary.senses(word)} for word in vocabulary.read(phrase)}
    matches = atlas.index.match(phrase, within, optional=LIGHT)[:_MOST_COMPARED]
    steps = [m for m in matches if m.step and m.step.label and not isinstance(m.step, Gateway)]
    is_vague = any(word.term in GENERAL_VERBS for word in said)

    def weight(match: Match) -> tuple[int, bool]:
        """How many words it has, where to "send" an offer is as good as to "make" one."""
        own = name_words(_label(match))
        hits = sum(any(word.term in meant for word in own) for meant in said.values())
        is_alike = is_vague and not match.headed and any(w.term in GENERAL_VERBS for w in own[:1])
        return hits + (hits and is_alike), _is_work(match)

    best = max(steps, key=weight, default=None)
    if not best or denies(phrase) or any(misfits(best, phrase)):
        return Rough(phrase)
    own, hits = name_words(_label(best)), weight(best)[0]
    spare = [word for word in said if word.text in best.missed]
    is_whole = all(any(word.term in meant for meant in said.values()) for word in own)
    is_rivalled = any(weight(m) == weight(best) and _label(m) != _label(best) for m in steps)
    is_by_verb = leeway is Leeway.OBJECT and best.headed and not any(said[w] for w in spare)
    is_plain = is_whole or (not is_rivalled and (is_by_verb or hits > 1))
    if (
        not is_plain
        or not 0 < len(spare) <= min(MOST_SPARE, hits)
        or (leeway is Leeway.DETAIL and not best.headed and own[0].term not in GENERAL_VERBS)
        or any(is_telling(word) or _is_deed(best, said[word], word) for word in spare)
        or (
            _is_replaced(own, said, [w for w in spare if w.term not in _VAGUE])
            and not (is_by_verb and hits == 1)
        )
    ):
        return Rough(phrase)
    texts = [word.text for word in spare]
    return Rough(without(phrase, texts) if is_rivalled else _label(best), texts)


def is_telling(word: Word) -> bool:
    """Whether a word changes what is asked, as those of time, quantity and denial do."""
    return has("^{telling}$", word.text)


def _label(match: Match) -> str:
    return match.step.label if match.step else ""


def _is_work(match: Match) -> bool:
    return isinstance(match.step, Task | Scope)


def _is_deed(match: Match, meant: set[str], word: Word) -> bool:
    """Whether a word is another task's verb, an outcome, or the opposite of a word of the name."""
    verbs = {w.term for task in match.procedure.chart.tasks for w in name_words(task.label)[:1]}
    own = terms(_label(match))
    is_opposed = any(other.term in own for other in opposites(word))
    # With the name's verb unsaid, a word that we know and is not like it is some other deed.
    is_known = word.term in synonyms() and word.term not in _VAGUE and not is_person(word)
    is_other = word.text.endswith("ed") and _is_work(match) if match.headed else is_known
    return is_opposed or is_other or bool(verbs & meant)


def _is_replaced(own: Sequence[Word], said: dict[Word, set[str]], spare: Sequence[Word]) -> bool:
    """Whether a spare word stands where the name has another, which is not its verb."""
    meant = set().union(*said.values())
    for name, phrase in ((own, list(said)), (own[::-1], list(said)[::-1])):
        for kept, lost in pairwise(name):
            is_alike = lost == own[0] or (is_person(lost) and any(map(is_person, spare)))
            is_next = any(kept.term in said[a] and b in spare for a, b in pairwise(phrase))
            if is_next and lost.term not in meant and not is_alike:
                return True
    return False


def without(phrase: str, spare: Sequence[str]) -> str:
    """A phrase with some of its words left out."""
    gone = {part for each in spare for part in each.split()}
    kept = (each for each in phrase.split() if not {w.text for w in words(each)} & gone)
    return " ".join(kept)
