"""What may, must and cannot happen among tasks.

`tasks` answers for one procedure from `relation_sets`, which come `from_regions` or
`from_state_space`; `concurrency` serves the latter. `through_calls` goes on into what it calls, and
gives the `involvement` of actions. `report` and `explanations` put all that in words and in JSON.
"""

from ppl_rdf.behaviour.relations.tasks import Occurs, Relation, Relations

__all__ = ["Occurs", "Relation", "Relations"]
