"""The questions to offer in place of one that is declined: its kind, about the nearest names."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, product, zip_longest
from typing import NamedTuple

from ppl_rdf.dialog.answer import Answer, AnswerVerdict
from ppl_rdf.dialog.answers.performers import agents_named
from ppl_rdf.dialog.handlers.inquiry import QuestionContext
from ppl_rdf.dialog.parse.forms import FORMS
from ppl_rdf.dialog.parse.lexicon import tidied
from ppl_rdf.dialog.parse.parser import parse
from ppl_rdf.dialog.parse.reading import Reading
from ppl_rdf.dialog.parse.situations import situation
from ppl_rdf.dialog.questions import (
    TYPE_OF,
    WORDINGS,
    AboutRun,
    AboutStep,
    DataUse,
    Kind,
    Occurrence,
    TwoSteps,
)
from ppl_rdf.dialog.resolve.nearest import nearest_steps
from ppl_rdf.text.words import words

MOST_OFFERS = 3
_MOST_TRIED = 8
_MOST_WORDS = 12  # in which to look for a role
_GENERAL = ("What comes first?", "What are the steps?", "Which roles are involved?")
_WITH_A_ROLE = {
    Kind.AFTER: "What does {role} do after {step}?",
    Kind.BEFORE: "What does {role} do before {step}?",
    Kind.WHAT_IF: "What does {role} do if {condition}?",
}


class Guess(NamedTuple):
    """What a declined question most likely means, and the answer that it would then have."""

    reading: Reading
    answer: Answer


def offers(
    inquiry: QuestionContext,
    text: str,
    guess: Guess | None,
    tried: Sequence[Reading],
    ask: Callable[[str], Answer],
) -> Sequence[str]:
    """Up to three questions near to a text, each of which `ask` has been seen to answer."""
    guessed = (q for q in _wordings(guess) if ask(q).text == guess.answer.text) if guess else ()
    candidates = chain(islice(guessed, 1), _candidates(inquiry, text, tried), _GENERAL)
    found: dict[str, str] = {}
    for question in islice(dict.fromkeys(candidates), _MOST_TRIED):
        answer = ask(question)
        if not (answer.readings or answer.verdict is AnswerVerdict.UNKNOWN):
            found.setdefault(answer.understood, question)
        if len(found) == MOST_OFFERS:
            break
    return list(found.values())


def _wordings(guess: Guess) -> Iterator[str]:
    """The plain questions that may say what a guess does, with names in full if that will do."""
    reading, answer = guess
    yield answer.understood
    wording = WORDINGS[TYPE_OF[reading.kind]][reading.kind] if reading.kind in TYPE_OF else ""
    if reading.role and reading.kind in _WITH_A_ROLE:
        wording = _WITH_A_ROLE[reading.kind]
    if wording:
        parts = {"other": reading.other, "condition": reading.condition, "role": reading.role}
        for step in (*map(str, answer.subject[:1]), reading.subject):
            yield " ".join(wording.format(step=step, **parts).split())


def _candidates(inquiry: QuestionContext, text: str, tried: Sequence[Reading]) -> Iterator[str]:
    """The best of each reading in turn, and then the second best."""
    said = situation(tidied(text))
    asked = said.question if said else tidied(text)
    hinted = [Kind[form.asks.upper()] for form in FORMS["hints"] if form.find(asked)]
    unlikely = (Kind.INSTRUCTION, Kind.HOW) if said and said.events else (Kind.INSTRUCTION,)
    readings = [each for each in tried if each.kind not in unlikely]
    readings = [*readings[:2], *([parse(asked)] if said else []), *readings[2:]]
    readings += (Reading(kind, text, condition=text) for kind in hinted)
    lists: dict[Kind, list[str]] = {}
    for each in readings:
        if not lists.get(each.kind) and sum(map(bool, lists.values())) < MOST_OFFERS:
            lists[each.kind] = list(_like(inquiry, each, text))
    traits = (*FORMS["traits"], *FORMS["traits_of_many"])
    surveys = [
        f"{f.example.capitalize()}?" for f in traits if "[" not in f.example and f.find(asked)
    ]
    rounds = zip_longest(*lists.values(), surveys, fillvalue="")
    yield from filter(None, chain.from_iterable(rounds))
    for kind in (Kind.WHEN, Kind.AFTER):
        yield from islice(_like(inquiry, Reading(kind), text), 2)


def _like(inquiry: QuestionContext, reading: Reading, text: str) -> Iterator[str]:
    """Questions of a reading's kind, about the names that come nearest to its words."""
    kind, asks = reading.kind, TYPE_OF.get(reading.kind)
    if asks is AboutRun and not inquiry.run:
        kind, asks = (Kind.MIGHT, Occurrence) if kind is Kind.DID else (Kind.WHEN, AboutStep)
    if asks is None or asks is DataUse or reading.kind is Kind.PROGRESS:
        return
    wording = WORDINGS[asks][kind]
    if kind is Kind.WHAT_IF:
        clauses = inquiry.supposer().nearest(reading.condition)
        yield from (wording.format(condition=clause) for clause in clauses)
    elif asks is TwoSteps:
        pairs = product(*(enumerate(_near(inquiry, p)) for p in (reading.subject, reading.other)))
        ranked = sorted((i + j, i, a, b) for (i, a), (j, b) in pairs if a != b)
        yield from (wording.format(step=a, other=b) for *_, a, b in ranked[:MOST_OFFERS])
    elif kind in (Kind.DUTIES, Kind.FIRST, Kind.LAST):
        end = "" if kind is Kind.DUTIES else f" {kind.name.lower()}"
        yield from (f"What does {role} do{end}?" for role in _roles(inquiry, text))
        if end:
            yield f"What comes{end}?"
    else:
        steps = _near(inquiry, reading.subject) or _near(inquiry, text)
        yield from (wording.format(step=step) for step in steps)


def _near(inquiry: QuestionContext, phrase: str) -> list[str]:
    within = inquiry.run.within if inquiry.run else None
    return [" ".join(str(spot).split()) for spot in nearest_steps(inquiry.atlas, phrase, within)]


def _roles(inquiry: QuestionContext, text: str) -> list[str]:
    named = (agents_named(inquiry.atlas, word.text) for word in words(text)[:_MOST_WORDS])
    return list(dict.fromkeys(str(agent) for agents in named for agent in agents))[:MOST_OFFERS]
