"""Reading a question that follows a situation: "I have sent the form. What now?"

The two are put together as one sentence, "what comes after I sent the form", by the forms in the
sections `situations` and `intentions` of the table.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ppl_rdf.dialog.parse.forms import FORMS
from ppl_rdf.dialog.parse.lexicon import PARAPHRASES, expand, has, paraphrased, reworded, tidied

_BREAK = r"(?:[.,;:!…]+| [-–—]+|[–—]) ?(?:(?:so|and|but|ok|okay),? )*(?={opening}\b)"
_CLAUSE_BREAK = r"[.;:!]+ |,? (?:and|but|so) (?=(?:now )?(?:i|we|it|they|he|she|the|my|there) )|, "
_TELLING = r"{negation}|\b{auxiliary}\b|ed\b|\d|^(?:\w+ ){4}"
_SPEAKER = r"\b(?:i|me|my|we|us|our)\b"


class Situation(NamedTuple):
    """A question, and what was said ahead of it."""

    question: str
    events: tuple[str, ...] = ()  # what has happened or is so, in the order told
    intention: str = ""  # what the speaker means to do
    speaker: str = ""  # the role that the speaker claims
    is_heading: bool = False  # it may only say what the question is for: "Segregation of duties:"


def situation(text: str) -> Situation | None:
    """The parts of a tidied sentence, or None if it does not open with a situation."""
    cut = re.search(expand(_BREAK), text, re.I)
    if not cut or has(r"^(?:{wh}|{auxiliary})\b", text):
        return None
    is_heading = has("^: ?{auxiliary} ", text[cut.start() :]) and not has(
        _TELLING, text[: cut.start()]
    )
    found = Situation(tidied(text[cut.end() :]), is_heading=is_heading)
    for clause in re.split(_CLAUSE_BREAK, text[: cut.start()], flags=re.I):
        if role := re.fullmatch(expand("{speaker}"), clause, re.I):
            found = found._replace(speaker=role["role"])
        elif aim := re.fullmatch(expand("{intending} (.+)"), clause, re.I):
            found = found._replace(intention=aim[1])
        elif event := paraphrased(clause, PARAPHRASES["events"]):
            found = found._replace(events=(*found.events, event))
    return found


def rephrasings(said: Situation) -> Iterator[str]:
    """The single sentences that a situation and its question may mean, likeliest first."""
    question = reworded(said.question)
    personal = []
    if said.speaker and has(_SPEAKER, question):
        personal.append(re.sub(_SPEAKER, lambda _: f"the {said.speaker}", question, flags=re.I))
    if said.events:
        # The last thing told is the one that settles what comes next.
        for told in dict.fromkeys((" and ".join(said.events), said.events[-1])):
            for each in (*personal, question):
                yield from _joined("situations", each, told)
    elif said.intention:
        yield from _joined("intentions", question, said.intention)
    elif said.speaker:
        joined = list(_joined("speakers", question, said.speaker))
        yield from personal + joined if has("^{auxiliary} ", question) else joined + personal


def _joined(section: str, question: str, told: str) -> Iterator[str]:
    for form in FORMS[section]:
        if found := form.fit(question):
            parts = {**found.groupdict(""), "told": told, "question": question}
            yield from (each.format_map(parts) for each in form.asks.split(" | "))
            return
