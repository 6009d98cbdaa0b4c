"""How far a callee's run can come, and the summary that its callers get of that."""

from collections.abc import Mapping
from typing import NamedTuple

from ppl_rdf.behaviour.game import Ending
from ppl_rdf.behaviour.rules.counterexample import Counterexample
from ppl_rdf.behaviour.rules.rule_game import Results


class CallExit(NamedTuple):
    """How far a run has come. With no ending it is under way, and may be cut short there."""

    ending: Ending | None = None
    failure: str | None = None
    results: Results = ()


UNDER_WAY, SUCCESS = CallExit(), CallExit(Ending.SUCCESS)

Reached = tuple[int, CallExit]
CalleeSummary = dict[Reached, Counterexample]
"""Each memory and exit that a callee can reach, with a way to it."""

CaseSummary = Mapping[int, CalleeSummary]
"""The summary from each memory of a call that is made with one class of values."""
