"""What every question needs: the library, the run if there is one, and looking up words in them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.answer import Answer, UnanswerableError
from ppl_rdf.dialog.answers import performers
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.data import DataIndex
from ppl_rdf.dialog.answers.run_state import RunState
from ppl_rdf.dialog.resolve.assumptions import AssumptionResolver
from ppl_rdf.dialog.resolve.topics import (
    Interpretation,
    Lookup,
    Preference,
    Topic,
    are_akin,
    prefer_tasks,
    readings,
    shares_a_word,
    topics,
    united,
)

_UNDERGOING = lazy_pattern(r"(?:\w+ly |always |ever )?(?:be|being|gets?|\w+ed)\b", re.I)
_SEVERAL = lazy_pattern(r" or\b| and(?: the| an?)?$", re.I)
_STAGE = lazy_pattern(
    r"\b(?:finish\w*|complet\w+|start\w*|beg[iau]n\w*|ends?|ended|over|ready|exists?|in place"
    r"|under ?way|in progress|ongoing|still open|pending|running|going on|trigger\w*|reach\w*"
    r"|initiated?|launch\w*|proceed\w*|continues?|go ahead|moves? on|comes?|runs?|been"
    r"|attempt\w*|try|tried|working)\b",
    re.I,
)
_TAKING_PART = lazy_pattern(
    r"\b(?:involve\w*|take part|participate|step in|need\w*|required)\b", re.I
)
_BY_AGENT = 0.7
_LONGEST_DOER = 4  # words


class QuestionContext(NamedTuple):
    atlas: Atlas
    supposer: Callable[
        [], AssumptionResolver
    ]  # which is built only for a question that supposes something
    stock: Callable[[], DataIndex]  # and this only for one about data
    run: RunState | None

    def lookup(self, prefer: Preference = prefer_tasks) -> Lookup:
        """An answer must account for every word of the question."""
        return lambda phrase, within: [
            topic for topic in topics(self.atlas, phrase, within, prefer) if not topic.missed
        ]

    def readings(self, phrase: str, look_up: Lookup) -> Sequence[Interpretation]:
        """The procedures of a run are looked in first."""
        near = readings(self.atlas, phrase, look_up, self.run.within) if self.run else ()
        return near or readings(self.atlas, phrase, look_up)

    def stages(self, phrase: str, look_up: Lookup) -> Sequence[Interpretation]:
        """As `readings`, where "it is finished" and "it exists" stand for the step itself."""
        found = self.readings(phrase, look_up)
        if found or (bare := _STAGE.sub("", phrase)) == phrase:
            return found
        found = self.readings(bare, look_up)
        return found if len(found) == 1 or are_akin([each.topic for each in found]) else ()

    def placed(self, reading: Interpretation) -> Topic:
        """The topic, unless the question sets it in a procedure that does not have it."""
        topic, scope = reading
        if scope and {s.ref for s in topic.spots}.isdisjoint(self.atlas.below(scope.procedures)):
            raise UnanswerableError(f"{topic} is no part of {scope}.")
        return topic

    def work_of(self, phrase: str) -> Sequence[Topic]:
        """The tasks of an agent, for a phrase such as "the manager is involved"."""
        agent, count = _TAKING_PART.subn("", phrase)
        names = performers.agents_named(self.atlas, agent) if count else ()
        return [Topic(f"work by {name}", self.atlas.duties[name], (), _BY_AGENT) for name in names]

    def doers(self, phrase: str) -> Iterator[tuple[str, str]]:
        """The ways to cut a phrase into an agent of the library and what it does."""
        rest, by, doer = phrase.rpartition(" by ")
        said = phrase.split()
        lengths = range(min(len(said) - 1, _LONGEST_DOER), 0, -1)
        cuts = [(doer, rest)] if by else [(" ".join(said[:n]), " ".join(said[n:])) for n in lengths]
        for agent, action in cuts:
            if performers.duties(self.atlas, agent) and (by or not _UNDERGOING.match(action)):
                yield agent, action

    def done_by(self, phrase: str) -> Answer | None:
        """The answer to "does the clerk archive it?", if the phrase has a doer and a task."""
        for agent, action in self.doers(phrase):
            if _SEVERAL.search(agent):
                return None
            found = united(self.lookup()(action, None))
            # In "does the customer form need signing?", the customer is part of the task's name.
            if len(found) == 1 and (" by " in phrase or not shares_a_word(found[0], agent)):
                done = performers.done_by(self.atlas, found[0], agent)
                return done and understood(done, f"Is {found[0]} done by {agent}?", found[0])
        return None


def understood(answer: Answer, question: str, subject: Topic) -> Answer:
    return replace(answer, understood=question, subject=subject.spots)
