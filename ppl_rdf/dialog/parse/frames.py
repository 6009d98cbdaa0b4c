"""Reading a sentence by the forms that are keywords: as a name, with a frame of words around it.

"[What has to be finished before we] pay the bill", "bill paid[, now what]", "[is there a time limit
on the] review". The frame has only words of the lexicon, and its keywords tell what is asked. Any
other word is part of the name, so a step must account for it.
"""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import takewhile

from ppl_rdf.dialog.parse.forms import FORMS
from ppl_rdf.dialog.parse.lexicon import AUXILIARY, WORDS, denies, has
from ppl_rdf.dialog.parse.reading import Reading
from ppl_rdf.dialog.questions import Kind, Survey, Trait, Wanted
from ppl_rdf.text.synonyms import is_slip

_KEYWORDS = tuple(
    {word: Kind[form.asks.upper()] for form in FORMS[section] for word in form.pattern.split("|")}
    for section in ("keywords", "leading_keywords", "weak_keywords")
)
_FRAME = WORDS["plain"].union(*_KEYWORDS)
_TRAIT_FRAME = WORDS["plain"] | WORDS["around_a_trait"]
_YES_OR_NO = (Kind.OPTIONAL, Kind.REPEATS, Kind.ALWAYS, Kind.MUST, Kind.MIGHT)
# That these can be so does not say that they must.
_POSSIBLE = (Trait.OPTIONAL, Trait.REPEATING, Trait.PARALLEL, Trait.STUCK, Trait.ENDLESS)
# "Inside the billing subprocess" names one, and does not ask which there are.
_APPOSED = r"\b(?:inside|within|in|of|during) the (?:(?!an? )\S+ )*(?:subprocess|call activity)$"
_OF_TASKS = (
    *(Trait.OPTIONAL, Trait.MANDATORY, Trait.REPEATING, Trait.PARALLEL, Trait.DEAD),
    *(Trait.REACHABLE, Trait.HUMAN, Trait.AUTOMATIC, Trait.OF_TYPE, Trait.COMPOUND),
    Trait.PRIMITIVE,
)


def by_keywords(text: str) -> Iterator[Reading]:
    """The questions that a sentence may be, likeliest first. None if its keywords conflict."""
    lead, named, tail = _framed(text, _FRAME)
    if not named or has("{measuring}", text) or WORDS["unread"].intersection(map(str.lower, named)):
        return
    name = " ".join(named)
    for kind in _kinds(lead, tail):
        if kind is Kind.WHAT_IF:
            yield Reading(kind, condition=name)
        else:
            yield Reading(kind, name, facts_only=denies(name), text=text)


def _framed(text: str, frame: Container[str]) -> tuple[list[str], list[str], list[str]]:
    """The words of a frame that lead a sentence, the words within, and those of it that follow."""
    said = re.findall(r"[^\s,;:.?!]+(?:[.,]\d+)*", text.replace(" - ", " "))
    lowered = [word.lower() for word in said]
    lead = list(takewhile(frame.__contains__, lowered))
    tail = list(takewhile(frame.__contains__, reversed(lowered[len(lead) :])))[::-1]
    return lead, said[len(lead) : len(said) - len(tail)], tail


def _kinds(lead: list[str], tail: list[str]) -> tuple[Kind, ...]:
    frame = {*lead, *tail}
    is_open = not WORDS["open"].isdisjoint(frame)
    is_closed = not is_open and bool(lead and re.fullmatch(AUXILIARY, lead[0]))
    kind = _keyword(lead, tail)
    if kind is None:  # "it is rejected, what happens"
        return (Kind.WHAT_IF, Kind.AFTER) if tail and "what" in tail[:-1] else ()
    if "where" in frame and kind not in (Kind.AFTER, Kind.FIRST, Kind.LAST):
        return ()
    if kind in _YES_OR_NO:
        wanting = kind is Kind.MUST and "what" in frame
        return (Kind.NEEDS,) if wanting else () if is_open else (kind,)
    if is_closed:
        return ()
    match kind:
        case Kind.AFTER:
            return Kind.AFTER, Kind.WHAT_IF
        case Kind.WHEN if "when" in lead[1:] and is_open:  # "what happens when it is paid"
            return Kind.WHAT_IF, Kind.AFTER
        case Kind.WHO if "responsible" in frame and "what" in frame:
            return (Kind.DUTIES,)
    return (kind,)


def _keyword(lead: list[str], tail: list[str]) -> Kind | None:
    """The kind that a frame points to. `UNKNOWN` if it points to several."""
    anywhere, leading, weak = _KEYWORDS
    # In "it is paid, what comes after", the keyword has its own question word before it.
    own = tail[tail.index("what") :] if "what" in tail else []
    if any(word in leading for word in tail[: len(tail) - len(own)]):
        return Kind.UNKNOWN
    strong = {anywhere[word] for word in (*lead, *tail) if word in anywhere}
    strong |= {leading[word] for word in (*lead, *own) if word in leading}
    if Kind.WHAT_IF in strong:
        strong.discard(Kind.AFTER)
    if Kind.BEFORE in strong:
        strong.discard(Kind.FIRST)
    if strong:
        return strong.pop() if len(strong) == 1 else Kind.UNKNOWN
    hinted = {weak[word] for word in (*lead, *tail) if word in weak}
    return next((kind for kind in weak.values() if kind in hinted), None)


def respelled(text: str, is_known: Callable[[str], bool]) -> str:
    """With typing errors in the words of the frame put right. A known word is left as it is."""
    from rapidfuzz.distance import OSA

    def corrected(found: re.Match[str]) -> str:
        typed = found[0].lower()
        if typed in _FRAME or is_known(typed):
            return found[0]
        near = [w for w in _FRAME if OSA.distance(typed, w) == 1 and is_slip(typed, w, 1)]
        return min(near, key=len) if len({word.rstrip("s") for word in near}) == 1 else found[0]

    return re.sub(r"(?<![\w-])[a-zA-Z]{3,}(?![\w-])", corrected, text)


def by_traits(text: str) -> Iterator[Reading]:
    """The surveys that a sentence may be. Their subject says where to look, if anything does."""
    for form in (*FORMS["traits"], *FORMS["traits_of_many"]):
        found, trait = form.find(text), Trait[form.asks.upper()]
        if found and not _is_in_a_name(found, trait):
            rest = f"{text[: found.start()]} {text[found.end() :]}"
            beside = WORDS.get(f"beside_{form.asks}", frozenset())
            lead, named, tail = _framed(rest, _TRAIT_FRAME | beside)
            is_ordinal = len(named) > 1 and named[0].lower() == "first"  # "first line support"
            if WORDS["asking_else"].intersection(
                map(str.lower, named[1:] if is_ordinal else named)
            ):
                continue
            is_sort = len(named) == 1 and named[0].endswith("s") and lead in (["which"], ["what"])
            of_many = form in FORMS["traits_of_many"]
            if of_many and not (is_sort or _is_general(text, lead, named)):
                continue
            wanted = _wanted(text, trait, found[0], {*lead, *tail})
            trait = _direction(lead, named, tail) if trait is Trait.MESSAGES else trait
            is_lead_up = trait is Trait.CYCLES or has("{lead_up}", text)
            survey = Survey(trait, found[0], wanted, not of_many, is_sort, is_lead_up)
            yield Reading(Kind.SURVEY, " ".join(named), survey=survey)


def _is_in_a_name(found: re.Match[str], trait: Trait) -> bool:
    """Whether a trait's words are those of "Dead Task", or of "is the manual approval needed"."""
    following = re.match(r" ([a-z]+)", found.string[found.end() :].lower())
    is_adjective = trait in (Trait.HUMAN, Trait.AUTOMATIC) and has("(?:al|ic|ed)$", found[0])
    is_modifier = is_adjective and following and following[1] not in _TRAIT_FRAME
    is_apposed = trait is Trait.COMPOUND and has(_APPOSED, found.string[: found.end()])
    return bool(is_modifier or is_apposed or (found.start() and found[0].istitle()))


def _is_general(text: str, lead: Sequence[str], named: Sequence[str]) -> bool:
    """Whether it asks about the steps in something, and not about one step."""
    if not named:
        return has("{general}", text) or not re.search(r"\b(?:it|that|this)\b", text, re.I)
    joining = [word for word in lead if word not in ("the", "a", "an", "this")][-1:]
    return has("{general}", text) and not WORDS["holding"].isdisjoint(joining)


def _wanted(text: str, trait: Trait, cue: str, frame: set[str]) -> Wanted:
    """Where a yes or a no would answer another question, it gets the list alone."""
    if trait is Trait.TYPES or not re.match(rf"(?:{AUXILIARY}|any)\b", text, re.I):
        return Wanted.WHICH
    if (
        has("^{inexact}", cue)
        or "one" in frame
        or (trait in _POSSIBLE and frame & WORDS["insisting"])
    ):
        return Wanted.WHICH
    if trait is Trait.SUCCESS and not re.search(
        r"\b(?:can|could|m(?:ay|ight)|possible|ever)\b", text, re.I
    ):
        return Wanted.WHICH
    if not WORDS["universal"].isdisjoint(frame):
        return Wanted.ALL if trait in _OF_TASKS else Wanted.WHICH
    of_all = trait in (Trait.HUMAN, Trait.AUTOMATIC) and WORDS["existential"].isdisjoint(frame)
    of_all = of_all and not has(r"^\w+ an? {work} ", text)
    return Wanted.ALL if of_all else Wanted.ANY


def _direction(lead: Sequence[str], named: Sequence[str], tail: Sequence[str]) -> Trait:
    """What is "sent to the bank" is what the bank receives."""
    frame, joining = {*lead, *tail}, set(lead[-2:] if named else ())
    if "to" in joining or "from" in joining:
        return Trait.RECEIVED if "to" in joining else Trait.SENT
    sending = not frame.isdisjoint(WORDS["sending"])
    if sending == (not frame.isdisjoint(WORDS["receiving"])):
        return Trait.MESSAGES
    return Trait.SENT if sending else Trait.RECEIVED
