"""The names by which a scenario or a log can speak of steps and events."""

from collections.abc import Sequence

from ppl_rdf.model.names import fold
from ppl_rdf.model.steps import Event, OpaqueStep, Step, Task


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
    names += step.message_names
    return [*step_names(step), *filter(None, map(key, names))]
