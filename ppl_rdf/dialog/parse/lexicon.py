"""The lexicon: the classes of words that frame a question, and paraphrases, from `lexicon.toml`."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.graph.vocabulary import resource_text
from ppl_rdf.model.names import collapse
from ppl_rdf.text.words import stem, tokens, word_set


class Paraphrase(NamedTuple):
    """A way to say something, and the plainer words that replace it."""

    pattern: str
    replacement: str
    example: str
    reworded: str


_LEXICON = tomllib.loads(resource_text("dialog.parse", "lexicon.toml"))
PARAPHRASES = {
    name: [Paraphrase(*row) for row in rows] for name, rows in _LEXICON["paraphrases"].items()
}
WORDS = {name: word_set(text) for name, text in _LEXICON["words"].items()}
OPENINGS, LINKS, CUES = (dict[str, str](_LEXICON[name]) for name in ("openings", "links", "cues"))


@cache
def expand(pattern: str) -> str:
    """The regular expression for a pattern, in which `{name}` stands for a class of words."""
    return re.sub(r"\{([A-Za-z_]+)\}", lambda name: expand(_LEXICON["classes"][name[1]]), pattern)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """A pattern of the tables, for any case. There are more than `re` itself remembers."""
    return re.compile(expand(pattern), re.I)


AUXILIARY, BE = expand("{auxiliary}"), expand("{be}")
NEGATION, SUPPOSING = expand("{negation}"), expand("{supposing}")

LIGHT = frozenset(
    map(
        stem,
        word_set(
            """happen occur need require necessary mandatory compulsory obligatory essential
            optional possible possibly able likely allowed get perform execute handle process
            procedure workflow method action thing stuff point sometimes usually normally
            typically eventually definitely guaranteed supposed going go
            successfully chance both very whole entire overall new nobody same subprocess conduct"""
        ),
    )
)
"""Terms that frame a question. They name a step only where its name has them."""

ACTING = word_set("agent actor performer")
"""The roles of those who do a step."""

ROLES = {
    "to": word_set("destination recipient receiver target addressee to goal"),
    "from": word_set("source origin from sender provider supplier approver giver donor"),
    "by": ACTING | word_set("approver by deadline"),
    "for": word_set("beneficiary recipient for"),
    "as": word_set("as"),
    **dict.fromkeys(("with", "using", "via"), word_set("instrument tool means with constraint")),
    **dict.fromkeys(("at", "in"), word_set("location place at time")),
}
"""The roles that each preposition can introduce."""

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_PERIOD = lazy_pattern(
    rf"\b(?:{'|'.join(_NUMBERS)})(?= (?:minute|hour|day|week|month)s?\b)", re.I | re.A
)


def has(pattern: str, text: str) -> bool:
    """Whether a pattern occurs in a text."""
    return bool(compiled(pattern).search(text))


def denies(text: str) -> bool:
    """Whether a sentence, or a name such as `not_ready`, has a negation."""
    return has(NEGATION, " ".join(tokens(text)))


def tidied(text: str) -> str:
    """A sentence in plain spelling, and without its courtesies."""
    text = _PERIOD.sub(lambda word: str(_NUMBERS.index(word[0].casefold()) + 1), text)
    return paraphrased(text, (*PARAPHRASES["spelling"], *PARAPHRASES["courtesies"]))


def reworded(text: str) -> str:
    """A tidied sentence without its idioms, and with its main clause first."""
    return paraphrased(text, (*PARAPHRASES["idioms"], *PARAPHRASES["clause_order"]))


def as_command(text: str) -> str:
    """A request or a wish as a bare instruction. Any other sentence stays as it is."""
    return paraphrased(text, PARAPHRASES["commands"])


def paraphrased(text: str, paraphrases: Iterable[Paraphrase]) -> str:
    """A text with some paraphrases applied, in order."""
    for each in paraphrases:
        text = compiled(each.pattern).sub(each.replacement, collapse(text))
    return collapse(text)
