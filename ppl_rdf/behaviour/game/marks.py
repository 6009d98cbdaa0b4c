"""`Mark`: a place where the runs of a game may differ from those of its source."""

from typing import NamedTuple

from ppl_rdf.model.charts import Arc
from ppl_rdf.model.simplifications import Bias, Simplification
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Gateway, Step, Task

OPEN_ENDING = "how the call can end is not known exactly"

_FREE_CHOICE = Simplification(
    "any branch is taken to run, though the engine runs only the first", Bias.ADDS
)


class Mark(NamedTuple):
    """A simplification, with the step that it is made at."""

    procedure: Procedure
    step: Step
    simplification: Simplification
    arcs: tuple[Arc, ...] = ()  # if the runs that it adds are just those that take one of these

    def __str__(self) -> str:
        return f"{self.step}: {self.simplification.reason}"


def stated_marks(procedure: Procedure, step: Step) -> list[Mark]:
    """The marks of a step that come from its source, and not from the token rules."""
    marks = [Mark(procedure, step, each) for each in step.simplifications]
    if takes_first(step) and (later := procedure.chart.exits(step)[1:]):
        marks.append(Mark(procedure, step, _FREE_CHOICE, tuple(later)))
    return marks


def has_stated_marks(step: Step) -> bool:
    """Whether a step may have any `stated_marks`."""
    return bool(step.simplifications) or (isinstance(step, Gateway) and step.takes_first)


def takes_first(step: Step) -> bool:
    """Whether a step is a free choice of which the language's own engine runs the first branch."""
    return isinstance(step, Gateway) and step.takes_first


def adds_only_overlap(mark: Mark) -> bool:
    """Whether a mark is on plain tasks in any order, which as parallel have the same orders."""
    chart, fork = mark.procedure.chart, mark.step
    if fork.kind != "Any-Order":
        return False
    tasks = [chart[arc.target] for arc in chart.exits(fork)]
    joins = {arc.target for task in tasks for arc in chart.exits(task)}
    return len(joins) == 1 and all(isinstance(task, Task) and not task.callee for task in tasks)
