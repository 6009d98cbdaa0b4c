"""Checking procedures for deadlocks, loops with no way out, and their kin.

`faults` and `coordination` find them in a search, and `checking` puts them in a `report`.
"""

from ppl_rdf.behaviour.soundness.check import check, check_with
from ppl_rdf.behaviour.soundness.faults import ProblemKind
from ppl_rdf.behaviour.soundness.report import CheckReport, CheckResult, Problem, tally

__all__ = ["CheckReport", "CheckResult", "Problem", "ProblemKind", "check", "check_with", "tally"]
