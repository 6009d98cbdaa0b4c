"""Conditions in words, and the one under which a step is reached."""

from typing import TypeGuard

from ppl_rdf.dialog.answer import StepRef
from ppl_rdf.flow.paths import path_condition
from ppl_rdf.model.conditions import Condition, condition_text, truth
from ppl_rdf.model.names import collapse


def worded(condition: Condition) -> str:
    return collapse(condition_text(condition)).removeprefix("= ")  # with which FEEL may begin


def is_open(condition: Condition | None) -> TypeGuard[Condition]:
    """Whether there is a condition, and it is not just `(True)`."""
    return condition is not None and truth(condition) is not True


def provided(condition: Condition | None) -> str:
    """The words to put after a step that is done only under a condition, if it is."""
    return f", if {worded(condition)}" if is_open(condition) else ""


def guard(spot: StepRef) -> Condition | None:
    """What must be so for control to get to a step from the start of its procedure."""
    test = path_condition(spot.procedure.chart, spot.step)
    return test if is_open(test) else None
