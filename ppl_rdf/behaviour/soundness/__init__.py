"""Checking procedures for deadlocks, loops with no way out, and their kin.

`faults` and `coordination` find them in a search, and `checking` puts them in a `report`.
"""

from ppl_rdf.behaviour.soundness.check import check, check_with
from ppl_rdf.behaviour.soundness.faults import Kind
from ppl_rdf.behaviour.soundness.report import CheckReport, Problem, Result, tally

__all__ = ["CheckReport", "Kind", "Problem", "Result", "check", "check_with", "tally"]
