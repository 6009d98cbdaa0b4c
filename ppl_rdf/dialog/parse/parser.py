"""What kind of question a sentence is, and which of its words name steps or conditions.

It goes by the table of `forms`. Nothing here knows any model.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.parse.forms import FORMS, Form
from ppl_rdf.dialog.parse.lexicon import (
    AUXILIARY,
    SUPPOSING,
    as_command,
    denies,
    expand,
    has,
    reworded,
    tidied,
)
from ppl_rdf.dialog.parse.quantities import MARKED_QUANTITY
from ppl_rdf.dialog.parse.reading import Reading
from ppl_rdf.dialog.questions import UNDER_A_CONDITION, Kind

_INSISTING = r"(?:{obliged}|\balways\b)"
_MANNERS = {Kind.OPTIONAL: "{skipping}", Kind.REPEATS: "{repeating}", Kind.ALWAYS: "{always}"}
_ELLIPSIS = lazy_pattern(
    rf"(?:(?:what|how) about |(?=for |if |with |when (?!{AUXILIARY} |to )))"
    r"(?!.*\b(?:what|which|whom?|how|why)\b)(.+)",  # with a question word, it is a whole question
    re.I,
)


def parse(text: str, previous: Reading | None = None, *, paused: bool = False) -> Reading:
    """Reads a sentence. After a `previous` question, "and for $900?" asks that one again.

    To a run that is `paused`, "could you…" is an instruction.
    """
    said, text = text, reworded(tidied(text))
    if previous and (rest := _ELLIPSIS.fullmatch(text)):
        return _varied(replace(previous, text="", said=""), rest[1])
    if paused and (command := as_command(text)) != text:
        return Reading(Kind.INSTRUCTION, command)
    question = next(_fitting(FORMS["sentences"], text), Reading(Kind.UNKNOWN))
    if paused and question.kind is Kind.INSTRUCTION:
        return replace(question, text="")
    return replace(question, said=said)


def loosely(text: str) -> Iterator[Reading]:
    """The less likely readings of a sentence that has been through `parse`."""
    return (each for each in _fitting(FORMS["fallbacks"], text) if each.kind is not Kind.BEYOND)


def _fitting(forms: Iterable[Form], text: str) -> Iterator[Reading]:
    for form in forms:
        if found := form.fit(text):
            kind = Kind[form.asks.upper()]
            parts = found.groupdict("")
            subject, other, condition = (
                parts.get(name, "") for name in ("subject", "other", "condition")
            )
            condition = supposing(parts.get("word", ""), condition)
            question = _refined(Reading(kind, subject, other, condition, denies(text)), text)
            yield replace(
                question, text=text, verb=parts.get("verb", ""), role=parts.get("role", "")
            )


def supposing(word: str, clause: str) -> str:
    """What is supposed by a clause after a word such as "if" or "unless"."""
    return f"not {clause}" if word.lower() == "unless" else clause


def _varied(previous: Reading, rest: str) -> Reading:
    supposed = re.match(rf"(?:for|with|(?P<word>{SUPPOSING})) ", rest, re.I)
    said = supposing(supposed["word"] or "", rest[supposed.end() :]) if supposed else rest
    if previous.kind not in UNDER_A_CONDITION:  # asked again, it would ignore the condition
        if (supposed and supposed["word"]) or MARKED_QUANTITY.search(rest):
            return Reading(Kind.WHAT_IF, condition=said)
        return replace(previous, subject=said)
    if supposed or MARKED_QUANTITY.search(rest) or previous.kind is Kind.WHAT_IF:
        subject = re.split(rf" {SUPPOSING} ", previous.subject, flags=re.I)[0]
        kept = replace(previous, subject=MARKED_QUANTITY.sub("", subject))
        return replace(kept, condition=said)
    return replace(previous, subject=rest)


def _refined(question: Reading, text: str) -> Reading:
    """Tells apart the questions that want a yes or a no."""
    if question.other and has(r"^(?:did|was|were) ", text):  # the order in one run
        return Reading(Kind.BEYOND)
    match question.kind:
        case Kind.PRECEDES if has(" only after ", text):
            return replace(question, kind=Kind.MUST_PRECEDE)
        case Kind.PRECEDES | Kind.LEADS_TO if has("{possibly}", text):
            return replace(question, kind=Kind.CAN_PRECEDE)
        case Kind.PRECEDES if has(rf"{_INSISTING}.* {{before}} ", text):
            return replace(question, kind=Kind.MUST_PRECEDE)
        case Kind.PRECEDES if has(r"\balways (?!come|happen|occur|done|run).+ after ", text):
            return replace(question, kind=Kind.LEADS_TO)
        case Kind.REPEATS:
            subject = re.sub(r"\b(?:more than one|multiple|several) ", "", question.subject)
            return replace(question, subject=subject)
        case Kind.CONCURRENT if has(_INSISTING, text):  # that they can does not say that they must
            return replace(question, facts_only=True)
        case Kind.IS_LAST if has(_INSISTING, text):  # another branch may have its own last step
            return replace(question, facts_only=True)
        case Kind.ONCE if has(
            " exactly ", text
        ):  # that it cannot repeat does not say that it occurs
            return replace(question, facts_only=True)
        case Kind.BOTH if has(r"\bnever\b", text):  # in a loop, "no" once is not "never yes"
            return Reading(Kind.BEYOND)
        case Kind.FAILS if has("^(?:why|when|how) ", text):
            return replace(question, facts_only=True)
        case Kind.WITHOUT:
            return replace(question, facts_only=denies(f"{question.subject} {question.other}"))
        case Kind.MUST:
            found = _whether(question.subject, text)
            is_either = has(" or ", text) and not has(" or ", question.subject)
            return replace(found, facts_only=found.facts_only or is_either)
    return question


def _whether(subject: str, text: str) -> Reading:
    """A question of whether one step occurs, by the words that say in what manner."""
    asked, *supposed = re.split(rf"(?= {SUPPOSING} )", subject, maxsplit=1, flags=re.I)
    manner = next((kind for kind, pattern in _MANNERS.items() if has(pattern, asked)), None)
    if has("{past}", text):
        kind = Kind.BEYOND if manner is Kind.REPEATS else Kind.DID
        return Reading(kind, subject, facts_only=denies(asked))
    # That a step can be skipped or repeated does not say that it always is.
    insists = manner in (Kind.OPTIONAL, Kind.REPEATS) and (
        has(_INSISTING, f"{text.partition(' ')[0]} {asked}")
        and not has("optional", asked)
        and not has("^{can} ", text)
    )
    asked = re.sub(expand(_MANNERS[manner]), "", asked, flags=re.I) if manner else asked
    kind = manner or (Kind.MIGHT if has("{possibly}", text) else Kind.MUST)
    return Reading(kind, asked + "".join(supposed), facts_only=insists or denies(asked))
