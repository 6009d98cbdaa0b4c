"""What kind of question a sentence is, and which of its words name steps or conditions.

It goes by `forms`; `traits` and `cues` read it in other ways. Nothing here knows any model.
"""

import re
from collections.abc import Iterable, Iterator

from ppl_rdf.dialog.parse.forms import FORMS, LOOSE_FORMS, fit
from ppl_rdf.dialog.parse.normalize import (
    AUXILIARY,
    BEFORE,
    NEGATION,
    SUPPOSING,
    as_command,
    reworded,
)
from ppl_rdf.dialog.parse.quantities import MARKED_QUANTITY
from ppl_rdf.dialog.questions import Kind, Question
from ppl_rdf.text.words import stem, tokens, word_set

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

OBLIGED = r"\b(?:must|ha(?:s|ve) to|need(?:s|ed)?|required|necessary|mandatory|compulsory)\b"

_POSSIBLY = (
    r"^(?:can|could|may|might|(?:is|are) there (?:\w+ ){0,3}(?:step|task|way)s?)\b"
    r"|\b(?:possible|possibly|chance|ever|able to|sometimes)\b"
)
_INSISTING = rf"(?:{OBLIGED}|\balways\b)"
_MANNERS = {
    Kind.OPTIONAL: (
        r"\b(?:optional|(?:skip|omit|avoid|bypass|waiv)\w*|le(?:ft|ave) out|do without)\b"
    ),
    Kind.REPEATS: (
        r"\b(?:more than (?:once|one time)|twice|repeatedly|over and over"
        r"|(?:several|multiple|many) times|again|repeat\w*|recursive\w*|(?:in a )?loop"
        r"|a second (?:time|round))\b"
    ),
    Kind.ALWAYS: (
        r"\b(?:always|guaranteed|certain|(?:in |for )?(?:every|each|all) (?:time|case|run)s?"
        r"|(?:for|in|on|with) (?:every|each|all)(?= \w+$)|every"
        r"|no matter what|without exception|regardless|all the time|in any case)\b"
    ),
}
_ELLIPSIS = re.compile(
    rf"(?:(?:what|how) about |(?=for |if |with |when (?!{AUXILIARY} |to )))"
    r"(?!.*\b(?:what|which|whom?|how|why)\b)(.+)",  # with a question word, it is a whole question
    re.I,
)
UNDER_A_CONDITION = (Kind.MIGHT, Kind.MUST, Kind.ALWAYS, Kind.OPTIONAL, Kind.WHAT_IF)
_PAST = r"^(?:did|was|were|has|have|had) |\b(?:yet|already|so far)$"


def parse(text: str, previous: Question | None = None, *, paused: bool = False) -> Question:
    """Reads a sentence. After a `previous` question, "and for $900?" asks that one again.

    To a run that is `paused`, "could you…" is an instruction.
    """
    text = reworded(text)
    if previous and (rest := _ELLIPSIS.fullmatch(text)):
        return _varied(previous._replace(text=""), rest[1])
    if paused and (command := as_command(text)) != text:
        return Question(Kind.INSTRUCTION, command)
    question = next(_fitting(FORMS, text), Question(Kind.UNKNOWN))
    return question._replace(text="") if paused and question.kind is Kind.INSTRUCTION else question


def loosely(text: str) -> Iterator[Question]:
    """The less likely readings of a sentence that has been through `parse`."""
    return (each for each in _fitting(LOOSE_FORMS, text) if each.kind is not Kind.BEYOND)


def _fitting(forms: Iterable[tuple[Kind, str]], text: str) -> Iterator[Question]:
    for kind, pattern in forms:
        if found := fit(pattern, text):
            parts = found.groupdict("")
            subject, other, condition = (parts.get(name, "") for name in Question._fields[1:4])
            condition = supposing(parts.get("word", ""), condition)
            question = _refined(Question(kind, subject, other, condition, denies(text)), text)
            yield question._replace(text=text, verb=parts.get("verb", ""))


def supposing(word: str, clause: str) -> str:
    """What is supposed by a clause after a word such as "if" or "unless"."""
    return f"not {clause}" if word.lower() == "unless" else clause


def denies(text: str) -> bool:
    """Whether a sentence, or a name such as `not_ready`, has a negation."""
    return _has(NEGATION, " ".join(tokens(text)))


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.I))


def _varied(previous: Question, rest: str) -> Question:
    supposed = re.match(rf"(?:for|with|(?P<word>{SUPPOSING})) ", rest, re.I)
    said = supposing(supposed["word"] or "", rest[supposed.end() :]) if supposed else rest
    if previous.kind not in UNDER_A_CONDITION:  # asked again, it would ignore the condition
        if (supposed and supposed["word"]) or MARKED_QUANTITY.search(rest):
            return Question(Kind.WHAT_IF, condition=said)
        return previous._replace(subject=said)
    if supposed or MARKED_QUANTITY.search(rest) or previous.kind is Kind.WHAT_IF:
        subject = re.split(rf" {SUPPOSING} ", previous.subject, flags=re.I)[0]
        kept = previous._replace(subject=MARKED_QUANTITY.sub("", subject))
        return kept._replace(condition=said)
    return previous._replace(subject=rest)


def _refined(question: Question, text: str) -> Question:
    """Tells apart the questions that want a yes or a no."""
    if question.other and _has(r"^(?:did|was|were) ", text):  # the order in one run
        return Question(Kind.BEYOND)
    match question.kind:
        case Kind.PRECEDES if _has(" only after ", text):
            return question._replace(kind=Kind.MUST_PRECEDE)
        case Kind.PRECEDES | Kind.LEADS_TO if _has(_POSSIBLY, text):
            return question._replace(kind=Kind.CAN_PRECEDE)
        case Kind.PRECEDES if _has(rf"{_INSISTING}.* {BEFORE} ", text):
            return question._replace(kind=Kind.MUST_PRECEDE)
        case Kind.PRECEDES if _has(r"\balways (?!come|happen|occur|done|run).+ after ", text):
            return question._replace(kind=Kind.LEADS_TO)
        case Kind.REPEATS:
            subject = re.sub(r"\b(?:more than one|multiple|several) ", "", question.subject)
            return question._replace(subject=subject)
        case Kind.CONCURRENT if _has(_INSISTING, text):  # that they can does not say that they must
            return question._replace(facts_only=True)
        case Kind.IS_LAST if _has(_INSISTING, text):  # another branch may have its own last step
            return question._replace(facts_only=True)
        case Kind.FAILS if _has("^(?:why|when|how) ", text):
            return question._replace(facts_only=True)
        case Kind.WITHOUT:
            return question._replace(facts_only=denies(f"{question.subject} {question.other}"))
        case Kind.MUST:
            return _whether(question.subject, text)
    return question


def _whether(subject: str, text: str) -> Question:
    """A question of whether one step occurs, by the words that say in what manner."""
    asked, *supposed = re.split(rf"(?= {SUPPOSING} )", subject, maxsplit=1, flags=re.I)
    manner = next((kind for kind, pattern in _MANNERS.items() if _has(pattern, asked)), None)
    if _has(_PAST, text):
        kind = Kind.BEYOND if manner is Kind.REPEATS else Kind.DID
        return Question(kind, subject, facts_only=denies(asked))
    # That a step can be skipped or repeated does not say that it always is.
    insists = manner in (Kind.OPTIONAL, Kind.REPEATS) and (
        _has(_INSISTING, f"{text.partition(' ')[0]} {asked}") and not _has("optional", asked)
    )
    asked = re.sub(_MANNERS[manner], "", asked, flags=re.I) if manner else asked
    kind = manner or (Kind.MIGHT if _has(_POSSIBLY, text) else Kind.MUST)
    return Question(kind, asked + "".join(supposed), facts_only=insists or denies(asked))
