"""The agent that speaks for a library: one message in, and `reply`, `sorry` or `error` out."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf.agents.kqml import sentences
from ppl_rdf.agents.kqml.messages import (
    Expression,
    KqmlMessage,
    decoded,
    listed,
    read_expression,
    read_message,
    slotted,
)
from ppl_rdf.agents.kqml.names import KifNames, NoSuchThingError
from ppl_rdf.agents.kqml.task_language import hit_text, is_task, read_task, with_settings
from ppl_rdf.agents.kqml.timeout import collect_steadily, collect_until
from ppl_rdf.languages.kif.writer import quoted
from ppl_rdf.model.diagnostics import InputError, PplError
from ppl_rdf.model.names import shared_by_label
from ppl_rdf.search.deadlines import Deadline
from ppl_rdf.search.query import SETTINGS, Criterion, Detail, Field, Profile, Search
from ppl_rdf.search.relaxation import in_quotes

if TYPE_CHECKING:
    from ppl_rdf.library import Library

__all__ = ["Agent"]

NAME = "ppl"
PERFORMATIVES = ("ask-one", "ask-all", "ask-about", "recommend-one", "recommend-all")
_LANGUAGES = {"kif": "KIF", "ppl": "KIF", "sparql": "SPARQL", "tdl": "TDL", "sql": "TDL"}


class Code(IntEnum):
    """The `:code` of an error."""

    MESSAGE = 1
    PERFORMATIVE = 2
    CONTENT = 3


class _Outcome(NamedTuple):
    answers: Sequence[str] = ()
    remarks: Sequence[str] = ()
    partial: bool = False
    language: str = ""


class Agent:
    """The KQML agent that answers for a library.

    It keeps nothing from one message to the next. To `ask-about` it gives every fact that has a
    name, or for a task in TDL the hits with all their steps. To `recommend-one` and
    `recommend-all` it gives who does the matching steps, and the pool of a matching procedure.
    """

    def __init__(self, library: Library) -> None:
        """Does at once whatever would otherwise count against the first messages' deadlines."""
        self._library = library
        self._names = KifNames(library)
        library.finder.prepare()

    def answer(self, data: bytes, received: float) -> str:
        """`received` is when the message came, by `time.monotonic`. Deadlines count from then."""
        header, code = {"sender": NAME}, Code.MESSAGE
        try:
            expression = read_expression(decoded(data))
            header |= _addressing(expression)
            message = read_message(expression)
            code = Code.PERFORMATIVE
            if message.performative not in PERFORMATIVES:
                raise InputError.at(f"{message.performative} is none of {', '.join(PERFORMATIVES)}")
            code = Code.CONTENT
            return _response(message, self._outcome(message, received), header)
        except NoSuchThingError as absence:
            return slotted(header | {"comment": quoted(str(absence))}, "sorry")
        except PplError as fault:
            return slotted(header | {"code": str(code), "comment": quoted(_told(fault))}, "error")

    def _outcome(self, message: KqmlMessage, received: float) -> _Outcome:
        settings = {key: message.slots[key] for key in SETTINGS if key in message.slots}
        profile = with_settings(Profile(max_hits=sys.maxsize), settings)
        if message.performative.startswith("recommend"):
            return self._recommended(_wanted(message, profile), received)
        if (language := _language(message)) == "TDL":
            return self._searched(message, profile, received)
        if others := sorted(settings.keys() - {"max-delay", "max-hits"}):
            raise InputError.at(f":{others[0]} is only for content in TDL")
        most = 1 if message.performative == "ask-one" else profile.most
        # One more than is wanted tells whether there are more.
        sought = 1 if message.performative == "ask-one" else min(most + 1, sys.maxsize)
        deadline = Deadline(received, profile.max_delay)
        is_steady = language == "KIF" and sentences.is_look_up(_content(message), self._names)
        collect = collect_steadily if is_steady else collect_until
        answers, reason = collect(deadline, islice(self._produce(message, language), sought))
        remarks = [f"Partial result: {reason}."] if reason else []
        if len(answers) > most:
            remarks.append(f"Kept the first {most:,}. There are more.")
        answers = sorted(answers[:most]) if language == "KIF" else answers[:most]
        return _Outcome(answers, remarks, bool(reason), language)

    def _produce(self, message: KqmlMessage, language: str) -> Iterator[str]:
        dataset, aspect = self._library.dataset, message.slots.get("aspect")
        content = _content(message)
        try:
            if language == "SPARQL":
                yield from sentences.rows(dataset, content.text, aspect)
            elif message.performative == "ask-about":
                yield from sentences.about(dataset, self._names, content.opened())
            else:
                yield from sentences.matches(dataset, self._names, content.opened(), aspect)
        except (OSError, RuntimeError) as fault:
            raise InputError.at(f"the query failed: {fault}") from None

    def _searched(self, message: KqmlMessage, profile: Profile, received: float) -> _Outcome:
        if "aspect" in message.slots:
            raise InputError.at("in TDL the columns of SELECT take the place of :aspect")
        if message.performative == "ask-about":
            profile = profile if "detail" in message.slots else profile.but("detail", Detail.STEPS)
        (criteria, profile), columns = read_task(_content(message), profile)
        if message.performative == "ask-one":
            profile = profile._replace(min_hits=min(profile.min_hits, 1), max_hits=1)
        found = self._library.finder.run(Search(criteria, profile), received)
        hits = [hit_text(hit, columns) for hit in found]
        return _Outcome(hits, found.remarks, bool(found.partial), "TDL")

    def _recommended(self, search: Search, received: float) -> _Outcome:
        found = self._library.finder.run(search, received)
        agents = dict.fromkeys(shared_by_label(agent) for hit in found for agent in hit.agents)
        remarks = found.remarks
        if nameless := list(dict.fromkeys(hit.name for hit in found if not hit.agents)):
            remarks.append(f"It can be done by {in_quotes(nameless)}, where no agent is named.")
        return _Outcome([quoted(str(agent)) for agent in agents], remarks, bool(found.partial))


def _addressing(expression: Expression) -> dict[str, str]:
    """Whom to answer, as far as even a faulty message tells."""
    given = {key.word: value for key, value in pairwise(expression.items)}
    header = {}
    for theirs, ours in (
        (":receiver", "sender"),
        (":sender", "receiver"),
        (":reply-with", "in-reply-to"),
    ):
        if theirs in given and given[theirs].word != "nil":
            header[ours] = str(given[theirs])
    return header


def _content(message: KqmlMessage) -> Expression:
    if "content" not in message.slots:
        raise InputError.at(f"{message.performative} needs a :content")
    return message.slots["content"]


def _language(message: KqmlMessage) -> str:
    if not (named := message.word("language")):
        return "TDL" if is_task(_content(message).opened()) else "KIF"
    if named not in _LANGUAGES:
        raise InputError.at(f"the :language must be KIF, SPARQL or TDL, not {named}")
    return _LANGUAGES[named]


def _wanted(message: KqmlMessage, profile: Profile) -> Search:
    """The search for whatever can do the task in a request, or in the message that it embeds."""
    content = _content(message).opened()
    while content.head and any(item.word == ":content" for item in content.items):
        message = read_message(content)
        content = _content(message).opened()
    if message.word("language") != "kqml" and _language(message) == "TDL":
        return read_task(_content(message), profile).search
    if message.word("language") == "sparql":
        raise content.fault("a task is given by its name, as (approve-invoice ?x), or in TDL")
    if is_task(content):
        return read_task(content, profile).search
    name = content.items[0].text if content.items else content.text
    return Search([Criterion(Field.TASK, name)], profile)


def _response(message: KqmlMessage, outcome: _Outcome, header: dict[str, str]) -> str:
    answers, remarks, is_partial, language = outcome
    is_single = message.performative.endswith("-one")
    content = "".join(answers[:1]) if is_single else listed(answers)
    if not answers and not is_partial:
        language, content, remarks = "", "", [*remarks, "There is no answer."]
    slots = header | {
        "partial": "t" if is_partial else "",
        "comment": quoted(" ".join(remarks)) if remarks else "",
        "language": language,
        "content": content,
    }
    return slotted(slots, "reply" if answers and not is_partial else "sorry")


def _told(fault: PplError) -> str:
    if not isinstance(fault, InputError):
        return str(fault)
    first = fault.diagnostics[0]
    line, column = first.position
    return f"{first.message} (line {line}, column {column})" if line else first.message
