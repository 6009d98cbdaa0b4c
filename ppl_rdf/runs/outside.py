"""What a run is told from outside: how actions turn out, and which way open choices go."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.names import fold
from ppl_rdf.model.steps import Event, OpaqueStep, Step, Task


class Call(NamedTuple):
    """What a primitive action is asked to do."""

    step: Step
    arguments: Mapping[str, Any]  # those with values, by role and by declared name
    variables: Mapping[str, Any]  # of the procedure that calls it
    turn: int  # how often a step of its name has begun before, in this run
    occurrence: int = 0  # its number in the trace


@dataclass(frozen=True)
class Result:
    """How a primitive action turned out. Facts are atoms, or text such as `(Paid 7)`."""

    gives: Mapping[str, object] = field(default_factory=dict)
    facts: Sequence[Atom | str] = ()
    retracts: Sequence[Atom | str] = ()
    fails: str | None = None  # the reason, which is also the name of the error
    pending: bool = False  # not over yet; it is asked again whenever something changes


Action = Callable[[Call], Result | Mapping[str, object] | None]
"""A mapping is short for `Result(gives=...)`, and None for `Result()`."""


def key(name: str) -> str:
    """A name without what does not count: case, spacing and a question mark."""
    return fold(name).rstrip("? ")


def step_names(step: Step) -> Sequence[str]:
    """The keys by which a scenario can name a step, the most exact first."""
    names = [step.id, step.label]
    if isinstance(step, Task):
        names.append(step.event_type.key)
    elif isinstance(step, OpaqueStep):
        names.append(step.kind)
    return list(dict.fromkeys(filter(None, map(key, names))))


def event_names(step: Step) -> Sequence[str]:
    """The keys of the events that fit a step: its own names, and those of what it waits for."""
    names = [trigger.name for trigger in step.triggers] if isinstance(step, Event) else []
    names += [note.text for note in step.annotations if note.key == "message"]
    return [*step_names(step), *filter(None, map(key, names))]
