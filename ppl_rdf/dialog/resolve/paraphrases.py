"""Plainer ways to say a phrase, which are tried when it fits nothing as it stands."""

import re
from collections.abc import Iterator, Sequence

from ppl_rdf.dialog.parse.lexicon import AUXILIARY, BE
from ppl_rdf.text.words import stem, words

_DETERMINER = r"(?:the|an?|my|our|your|their|his|her|this|that|every|each|all(?: the)?|any)"

# Each says that something is done, and leaves it to the next words to say what.
_ASPECT = re.compile(
    r"\b(?:(?:finish|complet)\w* (?=\w+ing\b)|(?:done|finished|through) with |managed? to "
    r"|(?:got|gets?|gotten) (?:a?round )?to |go(?:es|ne)? (?:on|through) to )",
    re.I,
)
_SUPPORT = re.compile(
    r"\b(?:plac(?:e[ds]?|ing)|ma(?:kes?|de|king)|put(?:s|ting)? in|fil(?:e[ds]?|ing)|lodg\w+"
    rf"|submit\w*|carr\w+ out|r[ua]n(?:s|ning)?) (?={_DETERMINER} )",
    re.I,
)
_NOUN_PHRASE = re.compile(
    rf"(?P<adjunct>\b(?:for|of|on) )?(?:\b{_DETERMINER} (?:new )?|^)"
    r"(?=(?P<first>[^\W\d]+)(?P<second> [^\W\d]+)?)",
    re.I,
)
_INVERTED = re.compile(rf" {AUXILIARY} {_DETERMINER} ", re.I)  # "in which cases is the check…"

# Everyday ways to tell an outcome, each with the words that a diagram would have for it.
_OUTCOMES = [
    (re.compile(rf"\b(?:{pattern})\b", re.I), plain)
    for pattern, plain in (
        (r"work(?:s|ed)?(?: out)?$|(?:go|goes|went|gone) (?:well|fine|ok)", ["successful"]),
        (r"(?:go|goes|went|gone) badly", ["failed"]),
        (r"(?:says?|said) no", ["rejects"]),
        (r"(?:says?|said) yes|gives? the (?:green light|go.?ahead)", ["approves", "accepts"]),
        (r"unhappy with|objects? to", ["rejects"]),
        (r"(?:happy|satisfied|fine) with|agree[ds]? (?:to|with)", ["accepts"]),
        (r"(?:r[ua]ns? )?out of", ["not", "not enough", "not available"]),
        (r"(?:try|tries|tried) (?:it )?again", ["retry"]),
        (r"(?:under|covered by|counts? as|classed as|rated)(?! \W?\d)", [""]),
        (r"(?:finds?|found|sees?|notices?|realis\w+|realiz\w+) (?:out )?that", [""]),
        (rf"{BE} (?:in order|all there)", ["is complete", "is correct"]),
    )
]
_MINUTES = {"minute": 1, "hour": 60, "day": 24 * 60, "week": 7 * 24 * 60}
_COUNTS = {"half an": 0.5, "a": 1, "an": 1}
_COUNTS |= {n: i for i, n in enumerate(("one", "two", "three", "four", "five", "six", "seven"), 1)}
_DURATION = re.compile(rf"\b(\d{{1,6}}|{'|'.join(_COUNTS)}) ({'|'.join(_MINUTES)})s?\b", re.I)


def of_step(phrase: str) -> Sequence[str]:
    """A phrase without the verbs that only frame it: "finished packing", "placed an order"."""
    bare = _ASPECT.sub("", phrase)
    return [each for each in dict.fromkeys((bare, _SUPPORT.sub("", bare))) if each != phrase]


def of_clause(clause: str) -> Iterator[str]:
    """A clause with its outcome in plain words, or its period in another unit."""
    for pattern, plain in _OUTCOMES:
        if pattern.search(clause):
            yield from (pattern.sub(each, clause) for each in plain)
    if found := _DURATION.search(clause):
        count = _COUNTS.get(found[1].lower()) or int(found[1])
        for unit, length in _MINUTES.items():
            number, rest = divmod(count * _MINUTES[found[2].lower()], length)
            if not rest:
                yield f"{clause[: found.start()]}{number:.0f} {unit}s{clause[found.end() :]}"


def without_nouns(phrase: str) -> Iterator[tuple[str, str, bool]]:
    """Each noun of one or two words, the phrase without it, and whether it follows "for" or so."""
    for found in _NOUN_PHRASE.finditer(phrase):
        for noun in dict.fromkeys((found["first"] + (found["second"] or ""), found["first"])):
            is_bare = not found[0].strip()  # only a plural needs no article
            after = phrase[found.end() + len(noun) :]
            is_plural = noun.endswith("s") and stem(noun) != noun
            is_noun = len(words(noun)) == len(noun.split())
            if is_noun and (not is_bare or (is_plural and not _INVERTED.match(after))):
                rest = phrase[: found.start()] + after
                yield noun, rest.strip(), bool(found["adjunct"])
