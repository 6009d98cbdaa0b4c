"""The token game, and all that follows from it: soundness, may and must, order, witnesses.

The questions that users ask:

    soundness/   `ppl check`: deadlocks and their kin, in a procedure or between pools
    relations/   `ppl relations`: which tasks occur, in what order, and through which calls
    rules/       `ppl check --rules`: a policy over classes of tasks
    diff/        `ppl diff`: what changed between two versions
    summary      what every conversion writes of a procedure
    waits        the three kinds of wait

Two ways of answering them. `calls` tries the first, and works out how each call can end:

    nested/      a walk through a chart whose forks are properly nested, in linear time
    space/       a search of the states of any chart's `game/`, within a budget

What both go by:

    moves        places, states and moves, and what is taken as given
    parts        the part that a step plays in its chart
    splits       which arcs a token can take
    triggers     what a step throws and catches
    assuming     assumptions, followed into calls; `deciding` settles conditions with them

`verdicts`, `witnesses` and `printing` are what all reports are made of.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ppl_rdf.behaviour.analysis import Analysis
    from ppl_rdf.behaviour.results import Finding
    from ppl_rdf.behaviour.runs import Runs

__all__ = ["Analysis", "Finding", "Runs"]
_HOMES = {"Analysis": "analysis", "Finding": "results", "Runs": "runs"}


def __getattr__(name: str) -> object:
    """Imports on first use, so that a command pays only for what it needs."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
