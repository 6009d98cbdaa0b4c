"""What may, must and cannot happen among tasks.

The `answers` for one procedure rest on `findings`, which are either `walked` or `searched`.
`through_calls` goes on into what it calls, and gives the `involvement` of actions. `report` and
`explanations` put all that in words and in JSON.
"""

from ppl_rdf.behaviour.relations.tasks import Occurs, Relation, Relations

__all__ = ["Occurs", "Relation", "Relations"]
