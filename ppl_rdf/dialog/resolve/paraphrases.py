"""Plainer ways to say a phrase, which are tried when it fits nothing as it stands."""

import re
from collections.abc import Iterator, Sequence

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.parse.lexicon import AUXILIARY, BE
from ppl_rdf.dialog.resolve.condition_index import OUT_OF
from ppl_rdf.text.words import stem, words

_DETERMINER = r"(?:the|an?|my|our|your|their|his|her|this|that|every|each|all(?: the)?|any)"

# Each says that something is done, and leaves it to the next words to say what.
_ASPECT = lazy_pattern(
    r"\b(?:(?:finish|complet)\w* (?=\w+ing\b)|(?:done|finished|through) with |managed? to "
    r"|(?:got|gets?|gotten) (?:a?round )?to |go(?:es|ne)? (?:on|through) to )",
    re.I,
)
_DEED = (
    r"\b(?:approval|authori[sz]ation|confirmation|notification|invitation|reminder|rejection"
    r"|refusal|acknowledge?ment|decision|payment|refund|assessment|estimate|offer|answer|reply)s?\b"
)
_SUPPORT = lazy_pattern(
    r"\b(?:plac(?:e[ds]?|ing)|ma(?:kes?|de|king)|put(?:s|ting)? in|fil(?:e[ds]?|ing)|lodg\w+"
    rf"|submit\w*|carr\w+ out|r[ua]n(?:s|ning)?) (?={_DETERMINER} )"
    # These go only with a noun for a deed: "give the approval", but not "give the package".
    r"|\b(?:g[ia]v(?:e[ns]?|ing)|grant\w*|provid\w+|issu\w+|sen[dt]\w*|t(?:ak(?:e[ns]?|ing)|ook))"
    rf" (?=(?:\w+ ){{0,4}}{_DEED})"
    rf"|(?P<deed>{_DEED} )(?:{AUXILIARY} |been |be |gets? )*"
    r"(?:made|given|granted|issued|sent|taken|go(?:es|ne) out)\b",
    re.I,
)
_NOUN_PHRASE = lazy_pattern(
    rf"(?:(?P<adjunct>\b(?:for|of|on) )(?:{_DETERMINER} )?|\b{_DETERMINER} |^)(?:new |same )?"
    r"(?=(?P<first>[^\W\d]+)(?P<second> [^\W\d]+)?)",
    re.I,
)
_GETTING = lazy_pattern(
    rf"^\s*(?:(?:we|i|you|they|have|has|just) )*(?:get|got|gotten|getting)(?= {_DETERMINER} )", re.I
)
# After another noun, each adds only the form that the thing takes: "the confirmation email".
_FORM = lazy_pattern(
    rf"\b(?!{_DETERMINER} |by |via )(\w+) (?:e-?mail|mail|letter|message|notice|notification|form"
    r"|data|details|info|information|record|stage|phase|part|bit|screen|page)s?\b",
    re.I,
)
_UNDERGOING = lazy_pattern(r" (?:get|be|need|require|receive)s? ", re.I)
_INVERTED = lazy_pattern(rf" {AUXILIARY} {_DETERMINER} ", re.I)  # "in which cases is the check…"

# Everyday ways to tell an outcome, each with the words that a diagram would have for it.
_OUTCOMES = [
    (lazy_pattern(rf"\b(?:{pattern})\b", re.I), plain)
    for pattern, plain in (
        (r"work(?:s|ed)?(?: out)?$|(?:go|goes|went|gone) (?:well|fine|ok)", ["successful"]),
        (
            r"(?:(?:fix|solv|resolv)\w* (?:it|the \w+)|help(?:s|ed)?|d\w+ the trick)$",
            ["successful"],
        ),
        (r"(?:go|goes|went|gone) badly", ["failed"]),
        (r"(?:says?|said) no", ["rejects"]),
        (
            r"(?:says?|said) yes|(?:g[ia]ven?|g[eo]t)s? the (?:green light|go.?ahead)",
            ["approves", "accepts"],
        ),
        (r"unhappy with|objects? to", ["rejects"]),
        (r"(?:happy|satisfied|fine) with|agree[ds]? (?:to|with)", ["accepts"]),
        (OUT_OF, ["not enough", "not available"]),
        (r"(?:try|tries|tried) (?:it )?again", ["retry"]),
        (r"(?:under|covered by|counts? as|classed as|rated)(?! \W?\d)", [""]),
        (r"(?:finds?|found|sees?|notices?|realis\w+|realiz\w+) (?:out )?that", [""]),
        (rf"{BE} (?:in order|all there)", ["is complete", "is correct"]),
        (r"(?:fine|good|all ?right|ok|okay)$", ["accepted"]),
        (
            r"(?:throw|threw|rais|hit|giv|return|r[ua]ns? into)\w* an? (?:error|exception)",
            ["fails"],
        ),
        (r"errors(?: out)?$", ["fails"]),
        # Each of these only introduces the answer to a choice.
        (r"(?:pick|cho+s|select)(?:e?[sd]|en?)?|(?:opt|go|went)\w* (?:for|with)", [""]),
        (r"set to|(?:comes?|came) (?:back|out)|(?:flagg|mark|label|classifi)\w*ed", [""]),
        (r"(?:result|outcome|answer|verdict|status|option|path|branch|route)", [""]),
    )
]
_CARDINALS = ("one", "two", "three", "four", "five", "six", "seven")
_ORDINALS = ("second", "third", "fourth", "fifth")
_MINUTES = {"minute": 1, "hour": 60, "day": 24 * 60, "week": 7 * 24 * 60}
_COUNTS = {"half an": 0.5, "a": 1, "an": 1}
_COUNTS |= {cardinal: number for number, cardinal in enumerate(_CARDINALS, 1)}
_DURATION = lazy_pattern(rf"\b(\d{{1,6}}|{'|'.join(_COUNTS)}) ({'|'.join(_MINUTES)})s?\b", re.I)


def of_step(phrase: str) -> Sequence[str]:
    """A phrase without the verbs that only frame it: "finished packing", "placed an order"."""
    bare = _ASPECT.sub("", phrase)
    plainer = (bare, _SUPPORT.sub(r"\g<deed>", bare), *_numbered(bare))
    return [each for each in dict.fromkeys(plainer) if each != phrase]


def as_arrival(phrase: str) -> str:
    """The phrase "we got a request" as "receive a request". Any other stays as it is."""
    return _GETTING.sub("receive", phrase)


def without_form(phrase: str) -> str:
    """A phrase without a noun such as "email" or "details" at the end of a compound."""
    return _FORM.sub(r"\1", phrase)


def _numbered(phrase: str) -> Iterator[str]:
    """The phrase "the second check" as "the check 2" and as "the check two"."""
    for number, (ordinal, cardinal) in enumerate(zip(_ORDINALS, _CARDINALS[1:], strict=False), 2):
        rest, count = re.subn(rf"\b{ordinal} (?!time)", "", phrase, flags=re.I)
        if count == 1:
            yield from (f"{rest} {number}", f"{rest} {cardinal}")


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
    phrase = phrase.strip()
    for found in _NOUN_PHRASE.finditer(phrase):
        for noun in dict.fromkeys((found["first"] + (found["second"] or ""), found["first"])):
            is_bare = not found[0].strip()
            after = phrase[found.end() + len(noun) :]
            is_plural = noun.endswith("s") and stem(noun) != noun
            is_noun = len(words(noun)) == len(noun.split())
            is_subject = _UNDERGOING.match(after) or (is_plural and not _INVERTED.match(after))
            if is_noun and (is_subject or not is_bare):
                rest = phrase[: found.start()] + re.sub(r"^ receives? ", " get ", after)
                yield noun, rest.strip(), bool(found["adjunct"])
