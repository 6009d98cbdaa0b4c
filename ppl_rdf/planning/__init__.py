"""Planning by model checking: a plan is the cheapest counter-example to "the goal never holds"."""

from ppl_rdf.planning.planner import DEFAULT_BUDGET, ENGINES, Planner, plan, read_instance
from ppl_rdf.planning.plans import Plan, PlanVerdict

__all__ = ["DEFAULT_BUDGET", "ENGINES", "Plan", "PlanVerdict", "Planner", "plan", "read_instance"]
