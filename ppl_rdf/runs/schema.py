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


class SpecialKind(Enum):
    """The kinds of field that are stored neither as a plain literal nor as a record."""

    OCCURRENCE = auto()  # a number, stored as a link
    TERM = auto()
    TIME = auto()


class StoredField(NamedTuple):
    """How one field of a trace's record is stored.

    `kind` is a literal's type, an enumeration, a class in `SCHEMA`, or special.

    Many records keep their order by `run:index`. Many literals are a sorted set.
    """

    name: str
    predicate: str
    kind: Any = str
    many: bool = False


_PROCEDURE = StoredField("procedure", "run:procedure", ProcedureRef)
_STEP = StoredField("step", "run:stepId")
_STATUS = StoredField("status", "run:status", Status)
_TESTS = StoredField("tests", "run:test", ConditionResult, many=True)
_BINDINGS = StoredField("bindings", "run:bound", Binding, many=True)
_WITHIN = StoredField("parent", "run:within", SpecialKind.OCCURRENCE)
_STATE_OF = StoredField("occurrence", "run:stateOf", SpecialKind.OCCURRENCE)
_VALUE = StoredField("value", "run:value", SpecialKind.TERM)
_ROLE = StoredField("role", "run:role")
_EVENT = StoredField("event", "run:event", int)

SCHEMA: Mapping[type, tuple[str, Sequence[StoredField]]] = {
    trace.Trace: (
        "run:Trace, prov:Entity",
        [
            StoredField("name", "rdfs:label"),
            _STATUS,
            StoredField("logged", "run:logged", bool),
            StoredField("actor", "run:actorName"),
            StoredField("services", "run:service", trace.Service, many=True),
            StoredField("departure", "run:departure", trace.Departure),
            StoredField("waiting", "run:waiting", trace.Waiting, many=True),
            StoredField("instructions", "run:instruction", trace.Instruction, many=True),
            StoredField("occurrences", "run:occurrence", trace.Occurrence, many=True),
            StoredField("sent", "run:sent", Message, many=True),
            StoredField("inbox", "run:unread", Message, many=True),
            StoredField("beliefs", "run:belief", Atom, many=True),
            StoredField("activations", "run:activation", trace.Activation, many=True),
        ],
    ),
    trace.Occurrence: (
        "run:Occurrence, prov:Activity",
        [
            _PROCEDURE,
            _STEP,
            _WITHIN,
            _STATUS,
            StoredField("took", "run:took", many=True),
            StoredField("chosen", "run:chosen", bool),
            _TESTS,
            StoredField("arguments", "run:argument", Argument, many=True),
            _BINDINGS,
            StoredField("passed_over", "run:passedOver", trace.PassedOver, many=True),
            StoredField("reason", "run:failure", SpecialKind.TERM),
            StoredField("error", "run:errorName"),
            StoredField("cause", "prov:wasInformedBy", SpecialKind.OCCURRENCE),
            _EVENT,
            StoredField("time", "prov:endedAtTime", SpecialKind.TIME),
            StoredField("agent", "run:agentName"),
        ],
    ),
    ProcedureRef: (
        "run:ProcedureReference",
        [StoredField("source", "run:sourcePath"), StoredField("id", "run:procedureId")],
    ),
    Binding: (
        "run:Binding, prov:Entity",
        [
            StoredField("variable", "run:variable"),
            _VALUE,
            StoredField("by", "prov:wasGeneratedBy", SpecialKind.OCCURRENCE),
        ],
    ),
    Argument: (
        "run:Argument",
        [_ROLE, _VALUE, StoredField("direction", "run:direction", Direction)],
    ),
    ConditionResult: (
        "run:Test, prov:Activity",
        [
            StoredField("condition", "run:condition"),
            StoredField("holds", "run:holds", bool),
            StoredField("saw", "prov:used", Binding, many=True),
            StoredField("target", "run:target"),
            StoredField("remark", "run:reason"),
        ],
    ),
    trace.PassedOver: (
        "run:PassedOver",
        [
            _PROCEDURE,
            StoredField("reason", "run:reason"),
            StoredField("test", "run:test", ConditionResult),
        ],
    ),
    trace.Waiting: (
        "run:Waiting",
        [
            _PROCEDURE,
            _STEP,
            _WITHIN,
            StoredField("need", "run:need", WaitReason),
            StoredField("what", "run:waitsFor"),
            _TESTS,
            StoredField("options", "run:option", many=True),
        ],
    ),
    Message: (
        "run:Message, prov:Entity",
        [
            StoredField("name", "rdfs:label"),
            StoredField("kind", "run:messageKind", TriggerKind),
            StoredField("sender", "prov:wasGeneratedBy", SpecialKind.OCCURRENCE),
            _PROCEDURE,
            _STEP,
        ],
    ),
    trace.Instruction: ("run:Instruction", [_PROCEDURE, _STEP, _ROLE, _VALUE]),
    Atom: (
        "run:Belief",
        [
            StoredField("predicate", "run:predicate"),
            StoredField("arguments", "run:item", SpecialKind.TERM, True),
        ],
    ),
    trace.Departure: (
        "run:Departure",
        [
            _EVENT,
            StoredField("activity", "run:activity"),
            StoredField("expected", "run:expected", many=True),
            StoredField("could_end", "run:couldEnd", bool),
        ],
    ),
    trace.Service: (
        "run:Service",
        [
            StoredField("asker", "run:askerName"),
            StoredField("service", "run:value", SpecialKind.TERM),
            _PROCEDURE,
            _STEP,
            StoredField("occurrence", "run:servedBy", SpecialKind.OCCURRENCE),
            StoredField("during", "run:takenUpAt", SpecialKind.OCCURRENCE),
            StoredField("expected", "run:wasExpected", bool),
        ],
    ),
    trace.Activation: (
        "run:Activation",
        [
            _STATE_OF,
            StoredField("outline", "run:outline"),
            StoredField("tokens", "run:token", Token, many=True),
            StoredField("variables", "run:bound", Binding, many=True),
            StoredField("work", "run:work", trace.Work, many=True),
            StoredField("loops", "run:loop", trace.LoopState, many=True),
        ],
    ),
    Token: ("run:Token", [_STEP, StoredField("stage", "run:stage")]),
    trace.Work: ("run:Work", [_STATE_OF, StoredField("token", "run:token", Token)]),
    trace.LoopState: (
        "run:Loop",
        [
            _STATE_OF,
            StoredField("done", "run:roundsBegun", int),
            StoredField("rounds", "run:round", trace.Round, many=True),
            StoredField("collected", "run:item", SpecialKind.TERM, many=True),
        ],
    ),
    trace.Round: ("run:Round", [_BINDINGS]),
}
