"""Who does what: for a procedure, a matrix of its agents against its tasks."""

from collections.abc import Sequence
from typing import NamedTuple

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure
from ppl_rdf.search.assignments import Assignment, assignments, named_agents


class Row(NamedTuple):
    task: str  # its id
    assignee: str
    agents: Sequence[Name]
    is_unassigned: bool  # it needs a person, and has at most the pool that names its process


class Matrix(NamedTuple):
    agents: Sequence[Name]
    rows: Sequence[Row]


def matrix(catalog: Catalog, procedure: Procedure) -> Matrix | None:
    """The agents of each task, as `ppl:agent` has them, or None if no task has any."""
    if not any(procedure.agents(task) or task.assignee for task in procedure.chart.tasks):
        return None
    rows = []
    for task in procedure.chart.tasks:
        named = Assignment(procedure, task, "", named_agents(catalog, procedure, task))
        is_unassigned = named.is_missing and not task.assignee
        rows.append(Row(task.id, task.assignee, procedure.agents(task), is_unassigned))
    return Matrix(list(dict.fromkeys(agent for row in rows for agent in row.agents)), rows)


def unassigned(catalog: Catalog) -> int:
    """How many tasks need a person and have none named, in procedures that name any."""
    tasks = assignments(catalog).tasks
    staffed = {each.procedure.ref for each in tasks if each.agents}
    return sum(each.is_missing for each in tasks if each.procedure.ref in staffed)
