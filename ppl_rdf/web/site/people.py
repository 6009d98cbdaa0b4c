"""Who does what: for a procedure, a matrix of its agents against its tasks."""

from collections.abc import Sequence
from typing import NamedTuple

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Task
from ppl_rdf.search.assignments import Assignment, assignments, named_agents


class Row(NamedTuple):
    task: Task
    agents: Sequence[Name]
    is_unassigned: bool  # it needs a person, and has at most the pool that names its process


class Matrix(NamedTuple):
    agents: Sequence[Name]
    rows: Sequence[Row]


def matrix(catalog: Catalog, procedure: Procedure) -> Matrix:
    """The agents of each task, as `ppl:agent` has them."""
    rows = []
    for task in procedure.chart.tasks:
        named = Assignment(procedure, task, "", named_agents(catalog, procedure, task))
        rows.append(Row(task, procedure.agents(task), named.is_missing and not task.assignee))
    return Matrix(list(dict.fromkeys(agent for row in rows for agent in row.agents)), rows)


def unassigned(catalog: Catalog) -> int:
    """How many tasks need a person and have none named, in procedures that name any."""
    tasks = assignments(catalog).tasks
    staffed = {each.procedure.ref for each in tasks if each.agents}
    return sum(each.is_missing for each in tasks if each.procedure.ref in staffed)
