"""What a step is bound to outside its chart: workers, code, forms, decisions and variables."""

from enum import StrEnum
from typing import NamedTuple

from ppl_rdf._util.frozen import value
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.names import Name
from ppl_rdf.model.terms import Term


class BindingKind(StrEnum):
    """What sort of thing a step is bound to."""

    TOPIC = "topic"  # a job type, a connector or a work item too
    CLASS = "class"  # a bean, or a bean's method, too
    FORM = "form"
    DECISION = "decision"
    MESSAGE = "message"
    SIGNAL = "signal"
    ERROR = "error"
    VARIABLE = "variable"
    INPUT = "input"  # a parameter, header or field that the step's code is given


class Usage(StrEnum):
    """What a step does with a thing that it is bound to."""

    INVOKES = "invokes"  # a topic, class, form or decision
    NOTIFIES = "notifies"  # a topic or class, as a listener on the step or on a flow out of it
    SENDS = "sends"
    RECEIVES = "receives"
    READS = "reads"
    WRITES = "writes"
    PRESETS = "presets"  # a variable that it writes, to a constant which the model does not hold
    SUPPLIES = "supplies"  # an input


class Binding(NamedTuple):
    """A name that a step or a procedure uses. Files share it by kind and exact spelling."""

    kind: BindingKind
    name: str
    usage: Usage = Usage.INVOKES

    @property
    def shared(self) -> Name:
        """The name that stands for the thing in a graph."""
        return Name(self.name, self.kind.value, self.name)


class VariableMapping(NamedTuple):
    """A variable that a call sets, and the one that it copies: "" if the value is computed."""

    target: str
    source: str = ""


@value()
class CallMappings:
    """How variables reach a callee and come back. The targets of `inputs` are the callee's."""

    inputs: tuple[VariableMapping, ...] = ()
    outputs: tuple[VariableMapping, ...] = ()
    passes_all: bool = False  # the callee also gets each other variable, by name
    returns_all: bool = False  # and the caller each of the callee's


class Assignment(NamedTuple):
    """A variable whose value a script or a mapping makes from another, and how.

    A `copy` has the value that the source has as the step is left. A `formula` can give any value
    if its sources can have any, and with no source only some. A `size` is never negative.
    """

    target: str
    source: str  # "" if it is no variable of the process, or its name is withheld
    kind: str


ASSIGNMENT_KINDS = COPY, FORMULA, SIZE = "copy", "formula", "size"


class Alternative(NamedTuple):
    """One way for a decision to go: when, and what it writes. None is a value that is not known.

    One that `fails` breaks the hit policy, which stops the task.
    """

    condition: Condition
    writes: tuple[tuple[str, Term | None], ...] = ()
    fails: bool = False
    label: str = ""


class Withheld(NamedTuple):
    """A value in the source, which may be a credential. No writer puts it out.

    `kind` is `input`, `output` or `script`, with `name` saying which; a script in a language that
    is not parsed is also `unparsed`. Else it is a name that the model lacks, and `text` says how it
    is used: a variable that a script reads, an error that the chart knows by its code, or a topic,
    form or call with the literals that it has in the source.
    """

    kind: str
    name: str
    text: str = ""
