"""Planning by model checking: a plan is the cheapest counter-example to "the goal never holds"."""

from ppl_rdf.planning.planner import DEFAULT_BUDGET, ENGINES, Planner, plan, read_instance
from ppl_rdf.planning.plans import Plan, Verdict

__all__ = ["DEFAULT_BUDGET", "ENGINES", "Plan", "Planner", "Verdict", "plan", "read_instance"]
