"""The stored form of a trace: the property for each field. `ontology/runs.ttl` defines them.

Saved traces must open in every later release. So a row may be added, for a field with a default,
and any other change needs a new `VERSION` and a way to read the old one.
"""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.steps import ProcedureRef, TriggerKind
from ppl_rdf.model.terms import Argument, Direction
from ppl_rdf.runs import trace
from ppl_rdf.runs.trace import Binding, ConditionResult, Message, Status, Token, WaitReason

VERSION = 1
RUN = "https://w3id.org/ppl-rdf/ontology/runs#"
PROV = "http://www.w3.org/ns/prov#"


class Special(Enum):
    OCCURRENCE = auto()  # a number, stored as a link
    TERM = auto()
    TIME = auto()


class Field(NamedTuple):
    """`kind` is a literal's type, an enumeration, a class in `SCHEMA`, or special.

    Many records keep their order by `run:index`. Many literals are a sorted set.
    """

    name: str
    predicate: str
    kind: Any = str
    many: bool = False


_PROCEDURE = Field("procedure", "run:procedure", ProcedureRef)
_STEP = Field("step", "run:stepId")
_STATUS = Field("status", "run:status", Status)
_TESTS = Field("tests", "run:test", ConditionResult, many=True)
_BINDINGS = Field("bindings", "run:bound", Binding, many=True)
_WITHIN = Field("parent", "run:within", Special.OCCURRENCE)
_STATE_OF = Field("occurrence", "run:stateOf", Special.OCCURRENCE)
_VALUE = Field("value", "run:value", Special.TERM)
_ROLE = Field("role", "run:role")
_EVENT = Field("event", "run:event", int)

SCHEMA: Mapping[type, tuple[str, Sequence[Field]]] = {
    trace.Trace: (
        "run:Trace, prov:Entity",
        [
            Field("name", "rdfs:label"),
            _STATUS,
            Field("logged", "run:logged", bool),
            Field("actor", "run:actorName"),
            Field("services", "run:service", trace.Service, many=True),
            Field("departure", "run:departure", trace.Departure),
            Field("waiting", "run:waiting", trace.Waiting, many=True),
            Field("instructions", "run:instruction", trace.Instruction, many=True),
            Field("occurrences", "run:occurrence", trace.Occurrence, many=True),
            Field("sent", "run:sent", Message, many=True),
            Field("inbox", "run:unread", Message, many=True),
            Field("beliefs", "run:belief", Atom, many=True),
            Field("activations", "run:activation", trace.Activation, many=True),
        ],
    ),
    trace.Occurrence: (
        "run:Occurrence, prov:Activity",
        [
            _PROCEDURE,
            _STEP,
            _WITHIN,
            _STATUS,
            Field("took", "run:took", many=True),
            Field("chosen", "run:chosen", bool),
            _TESTS,
            Field("arguments", "run:argument", Argument, many=True),
            _BINDINGS,
            Field("passed_over", "run:passedOver", trace.PassedOver, many=True),
            Field("reason", "run:failure", Special.TERM),
            Field("error", "run:errorName"),
            Field("cause", "prov:wasInformedBy", Special.OCCURRENCE),
            _EVENT,
            Field("time", "prov:endedAtTime", Special.TIME),
            Field("agent", "run:agentName"),
        ],
    ),
    ProcedureRef: (
        "run:ProcedureReference",
        [Field("source", "run:sourcePath"), Field("id", "run:procedureId")],
    ),
    Binding: (
        "run:Binding, prov:Entity",
        [
            Field("variable", "run:variable"),
            _VALUE,
            Field("by", "prov:wasGeneratedBy", Special.OCCURRENCE),
        ],
    ),
    Argument: ("run:Argument", [_ROLE, _VALUE, Field("direction", "run:direction", Direction)]),
    ConditionResult: (
        "run:Test, prov:Activity",
        [
            Field("condition", "run:condition"),
            Field("holds", "run:holds", bool),
            Field("saw", "prov:used", Binding, many=True),
            Field("target", "run:target"),
            Field("remark", "run:reason"),
        ],
    ),
    trace.PassedOver: (
        "run:PassedOver",
        [_PROCEDURE, Field("reason", "run:reason"), Field("test", "run:test", ConditionResult)],
    ),
    trace.Waiting: (
        "run:Waiting",
        [
            _PROCEDURE,
            _STEP,
            _WITHIN,
            Field("need", "run:need", WaitReason),
            Field("what", "run:waitsFor"),
            _TESTS,
            Field("options", "run:option", many=True),
        ],
    ),
    Message: (
        "run:Message, prov:Entity",
        [
            Field("name", "rdfs:label"),
            Field("kind", "run:messageKind", TriggerKind),
            Field("sender", "prov:wasGeneratedBy", Special.OCCURRENCE),
            _PROCEDURE,
            _STEP,
        ],
    ),
    trace.Instruction: ("run:Instruction", [_PROCEDURE, _STEP, _ROLE, _VALUE]),
    Atom: (
        "run:Belief",
        [Field("predicate", "run:predicate"), Field("arguments", "run:item", Special.TERM, True)],
    ),
    trace.Departure: (
        "run:Departure",
        [
            _EVENT,
            Field("activity", "run:activity"),
            Field("expected", "run:expected", many=True),
            Field("could_end", "run:couldEnd", bool),
        ],
    ),
    trace.Service: (
        "run:Service",
        [
            Field("asker", "run:askerName"),
            Field("service", "run:value", Special.TERM),
            _PROCEDURE,
            _STEP,
            Field("occurrence", "run:servedBy", Special.OCCURRENCE),
            Field("during", "run:takenUpAt", Special.OCCURRENCE),
            Field("expected", "run:wasExpected", bool),
        ],
    ),
    trace.Activation: (
        "run:Activation",
        [
            _STATE_OF,
            Field("outline", "run:outline"),
            Field("tokens", "run:token", Token, many=True),
            Field("variables", "run:bound", Binding, many=True),
            Field("work", "run:work", trace.Work, many=True),
            Field("loops", "run:loop", trace.Loop, many=True),
        ],
    ),
    Token: ("run:Token", [_STEP, Field("stage", "run:stage")]),
    trace.Work: ("run:Work", [_STATE_OF, Field("token", "run:token", Token)]),
    trace.Loop: (
        "run:Loop",
        [
            _STATE_OF,
            Field("done", "run:roundsBegun", int),
            Field("rounds", "run:round", trace.Round, many=True),
            Field("collected", "run:item", Special.TERM, many=True),
        ],
    ),
    trace.Round: ("run:Round", [_BINDINGS]),
}
