"""Deciding conditions: whether they can all hold, and for which values.

| Module | For |
|---|---|
| `solver` | Conditions as formulas over samples, and their solutions |
| `constraints` | What one atom asks of which variables |
| `linear` | The root of a linear equation |
| `samples` | A value from each class of values that the constraints tell apart |
| `search` | Finding samples that make formulas true |
| `claims` | What a condition speaks of, by which an assumption is matched to a test |
"""

from ppl_rdf.behaviour.satisfiability.claims import claims, leaves
from ppl_rdf.behaviour.satisfiability.solver import Caveat, Solution, Solver, decide, satisfiable

__all__ = ["Caveat", "Solution", "Solver", "claims", "decide", "leaves", "satisfiable"]
