"""Reading a question by its cue words, where no form of the grammar makes sense of it.

A question is taken as a name with a frame around it: "[what has to be finished before we] pay the
bill", "bill paid[, now what]". The frame has only words that are listed here, and its cues tell the
kind of question. Any other word is part of the name, so a step must account for it.
"""

import re
from collections.abc import Callable, Container, Iterator
from itertools import takewhile

from ppl_rdf.dialog.parse.lexicon import AUXILIARY, denies
from ppl_rdf.dialog.parse.reading import Reading
from ppl_rdf.dialog.questions import Kind
from ppl_rdf.text.synonyms import is_slip
from ppl_rdf.text.words import word_set

_OPEN = word_set("what which anything something where list show")
PLAIN = _OPEN | word_set(
    """a an the this that it its there my our i me we us you they one he she someone of for to in on
    at by with from as and so up is are was were am be been being do does did done doing has have
    had having get gets got go goes going come comes coming happen happens happening occur occurs
    run runs step task activity action thing things everything else other all any just right left
    directly immediately straight exactly really actually usually normally typically kind sort tell
    give about exist exists apply applies applied applicable expect expects performed executed
    finished completed supposed would will should shall"""
)

# Cues that say the same before the name and behind it.
_ANYWHERE = {
    Kind.WHO: "who whom whose responsible responsibility owner owns performer assignee role lane",
    Kind.DUTIES: "duties responsibilities",
    Kind.AFTER: "next afterwards afterward thereafter subsequent subsequently successor successors",
    Kind.BEFORE: "previous previously beforehand predecessor predecessors",
    Kind.BESIDE: "parallel alongside simultaneously concurrently concurrent meanwhile meantime",
    Kind.NEEDS: """input inputs precondition preconditions prerequisite prerequisites requirements
        parameters arguments dependencies""",
    Kind.GIVES: "output outputs result results effect effects outcome produce produces produced",
    Kind.WHEN: "why trigger triggers triggered circumstances",
    Kind.FIRST: "first start starts begin begins beginning",
    Kind.LAST: "last final ends",
    Kind.OPTIONAL: "optional skippable",
    Kind.REPEATS: "repeatable twice",
    Kind.ALWAYS: "always",
}
# "After paying" asks what comes next, but "paying is after what" does not.
_LEADING = {
    Kind.AFTER: "after once following follows",
    Kind.BEFORE: "before prior preceding precedes",
    Kind.BESIDE: "while",
    Kind.WHAT_IF: "if",
}
# Cues that count only where there is no other. The first kind that has one is meant.
_WEAK = {
    Kind.AFTER: "then now here",
    Kind.WHEN: "when condition conditions cases",
    Kind.HOW: """how steps stages phases subtasks overview summary describe explain work works take
        takes break down breakdown procedure look like details methods ways decompose into""",
    Kind.INVOLVED: "involve involves involved include includes consist consists",
    Kind.DUTIES: "tasks activities",
    Kind.MUST: "must need needs needed require requires required necessary mandatory compulsory",
    Kind.MIGHT: "can could may might possible ever",
    Kind.NEEDS: "rely relies depend depends information data",
}
_CUES = tuple(
    {word: kind for kind, text in table.items() for word in text.split()}
    for table in (_ANYWHERE, _LEADING, _WEAK)
)
_FRAME = PLAIN.union(*_CUES)
_YES_OR_NO = (Kind.OPTIONAL, Kind.REPEATS, Kind.ALWAYS, Kind.MUST, Kind.MIGHT)
_MEASURING = re.compile(rf"\bhow (?!(?:{AUXILIARY}|to|the|an?|you|we|i|it)\b)\w", re.I)
_UNREAD = word_set("what which who whom whose where when why how or")


def by_cues(text: str) -> Iterator[Reading]:
    """The questions that a sentence may be, likeliest first. None if its cues conflict."""
    lead, named, tail = framed(text, _FRAME)
    if not named or _MEASURING.search(text) or _UNREAD.intersection(map(str.lower, named)):
        return
    name = " ".join(named)
    for kind in _kinds(lead, tail):
        if kind is Kind.WHAT_IF:
            yield Reading(kind, condition=name)
        else:
            yield Reading(kind, name, facts_only=denies(name))


def framed(text: str, frame: Container[str]) -> tuple[list[str], list[str], list[str]]:
    """The words of a frame that lead a sentence, the words within, and those of it that follow."""
    said = re.findall(r"[^\s,;:.?!]+(?:[.,]\d+)*", text.replace(" - ", " "))
    lowered = [word.lower() for word in said]
    lead = list(takewhile(frame.__contains__, lowered))
    tail = list(takewhile(frame.__contains__, reversed(lowered[len(lead) :])))[::-1]
    return lead, said[len(lead) : len(said) - len(tail)], tail


def _kinds(lead: list[str], tail: list[str]) -> tuple[Kind, ...]:
    frame = {*lead, *tail}
    is_open = not _OPEN.isdisjoint(frame)
    is_closed = not is_open and bool(lead and re.fullmatch(AUXILIARY, lead[0]))
    kind = _cue(lead, tail)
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


def _cue(lead: list[str], tail: list[str]) -> Kind | None:
    """The kind that a frame points to. `UNKNOWN` if it points to several."""
    anywhere, leading, weak = _CUES
    # In "it is paid, what comes after", the cue has its own question word before it.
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
    return next((kind for kind in _WEAK if kind in hinted), None)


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
