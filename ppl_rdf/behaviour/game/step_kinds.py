"""The part that a step plays in its chart, where its class alone does not tell."""

from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.game.triggers import undoes
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import Gateway, Mode, Scope, Start, Step, Task

SYNCHRONISING = (Mode.PARALLEL, Mode.INCLUSIVE)
CALLEE = "callee"
"""The kind of a scope that holds an unfolded callee, which its caller cannot compensate."""


def synchronises(chart: Chart, step: Step) -> bool:
    """Whether a step is a join that makes the token on one arc wait for those on others."""
    return (
        isinstance(step, Gateway)
        and step.mode in SYNCHRONISING
        and len(chart.incoming[step.id]) > 1
    )


def is_deferred(step: Step | None) -> bool:
    """Whether a step is a choice that the steps after it make, by taking its token."""
    return isinstance(step, Gateway) and step.mode is Mode.DEFERRED


def is_triggered(chart: Chart, scope: str) -> bool:
    """Whether an event starts the scope with this id, as for an event sub-process."""
    step = chart.by_id.get(scope)
    return isinstance(step, Scope) and step.triggered


def event_starts(chart: Chart) -> list[Step]:
    """The starts of a procedure that a call passes by: those for events, if it has a plain one."""
    entries = chart.entries()
    plain = [step for step in entries if isinstance(step, Start) and not step.triggers]
    return [step for step in entries if step not in plain] if plain else []


def compensates(step: Step) -> bool:
    """Whether a step catches compensation, or is the work that it asks for."""
    return step.compensates if isinstance(step, (Task, Scope)) else undoes(step)


def next_in_scope(chart: Chart, step: str) -> list[str]:
    """The steps of its own scope that a step leads to: by its arcs, then by its handlers."""
    found = [arc.target for arc in chart.exits(chart.by_id[step])]
    if step in chart.handlers:
        found += [handler.id for handler in chart.attached(step)]
    return found


def occurring_steps(move: Move) -> list[Step]:
    """The steps that occur with a move: its own, and any deferred choice that it settles."""
    by_id = move.procedure.chart.by_id
    found = [by_id[arc.source] for arc in move.arcs if is_deferred(by_id[arc.source])]
    return [*found, move.step] if move.occurs else found
