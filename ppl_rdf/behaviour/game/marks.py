"""`Mark`: a place where the runs of a game may differ from those of its source."""

from typing import NamedTuple

from ppl_rdf.model.simplifications import Simplification
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Step


class Mark(NamedTuple):
    """A simplification, with the step that it is made at."""

    procedure: Procedure
    step: Step
    simplification: Simplification

    def __str__(self) -> str:
        return f"{self.step}: {self.simplification.reason}"
