"""English words as the matcher sees them: stems, phrasal verbs, and everyday synonyms."""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

import Stemmer

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.graph.vocabulary import resource_text


def word_set(text: str) -> frozenset[str]:
    """The words of a list that is written with spaces between them."""
    return frozenset(text.split())


_EMPTY = word_set(
    """a an the this that these those some any all each every i me my we us our you your
    he him his she her it its they them their someone somebody anyone something anything one ones
    anybody everyone everybody mine ours yours theirs within somehow somewhere anyway simply
    currently necessarily
    am is are was were be been being do does did done doing have has had having will would shall
    should can could may might must of to in on at by for with from into onto as about and or
    not no if then than so there here what which who whom whose when where why how s t up out off
    please just also ever really actually still yet already now exactly again always never first
    appropriate suitable proper relevant good step steps task tasks activity everything else
    anyway basically simply finally recently currently hopefully unfortunately kindly somehow"""
)
_IRREGULAR = dict(
    pair.split(":")
    for pair in word_set(
        """ate:eat eaten:eat began:begin begun:begin bought:buy brought:bring built:build came:come
        chose:choose chosen:choose dealt:deal drawn:draw drew:draw driven:drive drove:drive fed:feed
        found:find gave:give given:give gone:go goes:go went:go got:get gotten:get held:hold
        kept:keep laid:lay lent:lend lost:lose made:make met:meet paid:pay ran:run said:say
        shown:show sold:sell sought:seek spent:spend struck:strike taken:take took:take taught:teach
        thrown:throw told:tell withdrawn:withdraw withdrew:withdraw written:write wrote:write
        underwritten:underwrite underwrote:underwrite rewritten:rewrite bidden:bid heard:hear
        seen:see spoke:speak spoken:speak rang:ring rung:ring frozen:freeze understood:understand
        people:person children:child men:man women:woman mice:mouse sent:send
        broke:break broken:break caught:catch froze:freeze frozen:freeze heard:hear rang:ring
        saw:see seen:see spoke:speak spoken:speak won:win rewritten:rewrite rewrote:rewrite
        resent:resend repaid:repay redone:redo redid:redo forgot:forget forgotten:forget"""
    )
)
_OPPOSITES = (
    ("approve", "reject"),
    ("accept", "reject"),
    ("accept", "fail"),
    ("agree", "disagree"),
    ("succeed", "fail"),
    ("available", "absent"),
    ("available", "busy"),
    ("correct", "wrong"),
    ("online", "offline"),
    ("online", "down"),
    ("open", "closed"),
    ("empty", "full"),
    ("complete", "missing"),
    ("enough", "missing"),
    ("enough", "short"),
    ("found", "missing"),
)
_DENYING = ("un", "in", "im", "dis", "non")
_PARTICLES = word_set("back off out up down aside away over together")
_LONGEST_GAP = 3  # words between a verb and its particle
_CAMEL = lazy_pattern(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CLITIC = lazy_pattern(r"(?<=\w)['\u2019](?:ve|ll|re|d|m)\b")
_TOKEN = lazy_pattern(r"[^\W\d_]+|\d+")
_BRITISH = lazy_pattern(r"(?<=\w{3}[iy])s(?=(e[dsr]?|ing|ations?)$)")
_DERIVING = lazy_pattern(r"(?<=\w{3})(ment|ion|er|or|ic|al|anc|enc|at|i|e)$")
# The endings of nouns whose verbs end otherwise, both as stems: "comparison" and "compare".
_NOUN_ENDINGS = {
    "parison": "par",
    "miss": "mit",
    "script": "scrib",
    "vers": "vert",
    "pens": "pend",
    "tens": "tend",
    "olut": "olv",
    "provis": "provid",
    "closur": "close",
    "storag": "store",
    "sumpt": "sum",
    "clus": "clud",
    "quisit": "quir",
    "mainten": "maintain",
    "explan": "explain",
    "registr": "regist",
}
_NUMBERING = lazy_pattern(
    r"^(?:(?i:step|task) )?\(?[A-Z]?\d+(?:\.\d+)*[a-z]{0,5}(?:[.):] ?| [-–] )\s*(?=[^\W\d]{2})"
    r"|^\d+(?:\.\d+)+ (?=[A-Z][a-z])"
)


class Word(NamedTuple):
    """A word or phrasal verb that carries meaning. Inflections of it have the same `term`."""

    text: str
    term: str

    @property
    def may_be_doer(self) -> bool:
        """Whether it ends as "approver" does, which has the same term as "approved"."""
        return self.text.endswith(("er", "or", "ers", "ors"))


def tokens(text: str) -> list[str]:
    """The words of a sentence or of a name such as `sendE-Mail_2`, in lower case, unaccented."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(each for each in letters if not unicodedata.combining(each))
    if "'" in text or "\u2019" in text:
        text = _CLITIC.sub("", text)
    return _TOKEN.findall(re.sub(r"\be-(?=mail)", "e", _CAMEL.sub(" ", text).casefold()))


@lru_cache(maxsize=65536)
def stem(token: str) -> str:
    """What the inflections of a token share, in British and American spelling alike."""
    # A stemmer keeps state, so threads must not share one.
    plain = _BRITISH.sub("z", _IRREGULAR.get(token, token))
    return str(Stemmer.Stemmer("english", 0).stemWord(plain))


def root(term: str) -> str:
    """What a stem shares with those derived from it: `ship` for `shipment`."""
    for ending, of_verb in _NOUN_ENDINGS.items():
        if term.endswith(ending):
            return term.removesuffix(ending) + of_verb
    return _DERIVING.sub("", term)


GENERAL_VERBS = frozenset(
    map(stem, word_set("send make give get take put create issue perform execute process handle"))
)
"""The terms of verbs that leave it to their object to say what is done: "send a reminder"."""

IDLE_VERBS = frozenset(map(stem, word_set("perform execute conduct")))
"""The terms of verbs that a name can do without: "Perform audit" is "the audit"."""


@lru_cache(maxsize=65536)
def words(text: str) -> Sequence[Word]:
    """The words of a text that carry meaning, each once. A text of only empty ones has none."""
    return tuple({word.term: word for word in _words(deque(tokens(text)))}.values())


def unnumbered(name: str) -> str:
    """A name without the number that a modeller put before it, as in "2b. Save invoice"."""
    return _NUMBERING.sub("", name)


def name_words(name: str) -> Sequence[Word]:
    """The words of a step's name, of which the first is mostly its verb."""
    return words(unnumbered(name)) or words(name)


def terms(*texts: str) -> frozenset[str]:
    """The terms of all the words in some texts."""
    return frozenset(word.term for text in texts for word in words(text))


def _words(found: deque[str]) -> Iterator[Word]:
    while found:
        token = found.popleft()
        # The two parts of a phrasal verb may stand apart: "send the bill back".
        for gap, other in enumerate(islice(found, _LONGEST_GAP + 1)):
            if (not gap or other in _PARTICLES) and f"{stem(token)} {stem(other)}" in synonyms():
                del found[gap]
                yield Word(f"{token} {other}", f"{stem(token)} {stem(other)}")
                break
        else:
            if token not in _EMPTY:
                yield _word(token)


@lru_cache(maxsize=65536)
def _word(token: str) -> Word:
    return Word(token, stem(token))


@cache
def synonyms() -> Mapping[str, Sequence[str]]:
    """For each term in `synonyms.txt`, the others that can stand for it."""
    found: defaultdict[str, dict[str, None]] = defaultdict(dict)
    text = resource_text("text", "synonyms.txt")
    for line in text.splitlines():
        if line and not line.startswith("#"):
            alike = [" ".join(map(stem, entry.split())) for entry in line.split(",")]
            for term in alike:
                found[term].update(dict.fromkeys(other for other in alike if other != term))
    return {term: tuple(others) for term, others in found.items()}


def opposites(word: Word) -> Iterator[Word]:
    """Words that may deny this one, among them some that do not exist."""
    for pair in _OPPOSITES:
        for one, other in (pair, pair[::-1]):
            if word.term == stem(one) or word.term in synonyms().get(stem(one), ()):
                yield Word(other, stem(other))
    for prefix in _DENYING:
        if word.text.startswith(prefix) and len(plain := word.text.removeprefix(prefix)) > 3:
            yield Word(plain, stem(plain))
    yield from (Word("", stem(prefix + word.text)) for prefix in _DENYING)
