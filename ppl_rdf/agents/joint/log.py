"""What several actors did and said, round by round."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from ppl_rdf.behaviour.report_format import Json, counted
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.steps import WaitKind
from ppl_rdf.runs import trace_text
from ppl_rdf.runs.trace import Status, Trace


class Act(StrEnum):
    """The kinds of thing that an actor does or says."""

    DO = "do"
    WAIT = WaitKind.AGREED.value
    WAIT_FOR_REQUEST = WaitKind.FOR_REQUEST.value
    WAIT_IMPLICIT = WaitKind.IMPLICIT.value
    NOTICE = "notice"
    GIVE_UP = "give-up"
    LAPSE = "lapse"
    SEND = "send"
    REQUEST = "request"
    AGREE = "agree"
    DECLINE = "decline"
    INQUIRE = "inquire"
    CONFIRM = "confirm"
    OPT_OUT = "opt-out"


_SPOKEN = {
    Act.SEND: "sends {other} {subject}",
    Act.REQUEST: "asks {other} for {subject}",
    Act.AGREE: "agrees",
    Act.DECLINE: "declines",
    Act.INQUIRE: "inquires of {other} about {subject}",
    Act.CONFIRM: "says that it is still to come",
    Act.OPT_OUT: "says that it has opted out",
}
_SILENT = {
    Act.DO: "does {subject}",
    Act.WAIT: "waits for {subject} from {other} [WAIT]",
    Act.WAIT_FOR_REQUEST: "expects a request for {subject} from {other} [WAIT-FOR-REQUEST]",
    Act.WAIT_IMPLICIT: "expects {subject} from {other}, unasked [WAIT-IMPLICIT]",
    Act.NOTICE: "sees {other} waiting for {subject}",
    Act.GIVE_UP: "gives up {subject}, and does not tell {other}",
    Act.LAPSE: "no longer expects a request for {subject}",
}


class ActorEvent(NamedTuple):
    """One thing that an actor did or said, about a `subject`, to or for an `other`."""

    round: int
    actor: str
    act: Act
    subject: str
    other: str = ""
    remark: str = ""

    @property
    def is_message(self) -> bool:
        return self.act in _SPOKEN

    def __str__(self) -> str:
        said = (_SPOKEN | _SILENT)[self.act].format(subject=self.subject, other=self.other)
        return f"{self.actor} {said}" + (f": {self.remark}" if self.remark else "")


@dataclass(frozen=True)
class JointRun:
    """A run of several actors: what they did and said, and how it ended.

    `traces` has one for each actor, in the order of their turns.
    """

    catalog: Catalog = field(repr=False)
    status: Status
    deeds: Sequence[ActorEvent]
    traces: Sequence[Trace] = field(repr=False)

    @property
    def rounds(self) -> int:
        """The last round in which anything was done or said."""
        return self.deeds[-1].round if self.deeds else 0

    @property
    def messages(self) -> int:
        return sum(deed.is_message for deed in self.deeds)

    @property
    def summary(self) -> str:
        cost = f"{counted(self.rounds, 'round')} and {counted(self.messages, 'message')}"
        return f"{self.status} after {cost}"

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        for number, deeds in groupby(self.deeds, lambda deed: deed.round):
            yield f"Round {number}"
            yield from (f"  {deed}" for deed in deeds)
        for trace in self.traces:
            if trace.status is not Status.SUCCEEDED:
                yield f"{trace.actor}: {trace_text.status_text(trace, self.catalog)}"
                yield from (f"  {trace_text.wait_text(w, self.catalog)}" for w in trace.waiting)
            for message in trace.inbox:
                yield f"{trace.actor} has not taken {message.name!r}."
        yield f"The joint run: {self.summary}."

    def to_json(self) -> Json:
        return {
            "status": self.status,
            "rounds": self.rounds,
            "messages": self.messages,
            "deeds": [deed._asdict() | {"text": str(deed)} for deed in self.deeds],
            "actors": {
                trace.actor: trace_text.to_json(trace, self.catalog) for trace in self.traces
            },
        }
