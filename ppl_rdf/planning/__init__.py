"""Planning by model checking: a plan is the cheapest counter-example to "the goal never holds".

| Module | For |
|---|---|
| `planner`, `service` | From files, or a JSON request, to a plan |
| `fragment`, `instances` | The PDDL that is accepted, and a problem with its domain |
| `grounding`, `instantiation`, `ground_task` | Replacing variables with objects, and the result |
| `search`, `successors`, `heuristics`, `invariants` | A*, and what speeds it up or spares it |
| `downward` | Fast Downward in its place |
| `plans`, `partial_order` | The plan found, and the orderings that it needs |
| `export` | CSP# and Promela |
"""

from ppl_rdf.planning.planner import DEFAULT_BUDGET, ENGINES, Planner, plan, read_instance
from ppl_rdf.planning.plans import Plan, PlanVerdict

__all__ = ["DEFAULT_BUDGET", "ENGINES", "Plan", "PlanVerdict", "Planner", "plan", "read_instance"]
