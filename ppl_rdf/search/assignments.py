"""Who is named for each task: a matrix of agents against tasks, and the tasks left over."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from ppl_rdf._util.frozen import value
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.names import Name, fold
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Task, TaskType

_FOR_PEOPLE = (TaskType.USER, TaskType.MANUAL, None)


def named_agents(catalog: Catalog, procedure: Procedure, task: Task) -> tuple[Name, ...]:
    """A task's performers and lane; else its pool, unless that only names the process.

    It does so where an engine runs the process, or where it is a lone pool of the process's name.
    """
    pool = procedure.pool
    if pool and not (task.performers or task.lane):
        pools = {each.pool for each in catalog.by_path[procedure.source].procedures} - {None}
        if procedure.executable or (len(pools) == 1 and fold(str(pool)) == fold(procedure.name)):
            return ()
    return procedure.agents(task)


@value()
class Assignment:
    """A task, and the agents that are named for it."""

    procedure: Procedure
    task: Task
    file: str
    agents: tuple[Name, ...]  # with the expression that chooses one as the process runs, if any

    @property
    def is_missing(self) -> bool:
        """Whether nobody is named, though neither a program nor a callee does the task."""
        task = self.task
        is_delegated = task.called_element or task.callee or task.goal or task.collapsed
        return not (self.agents or is_delegated) and task.task_type in _FOR_PEOPLE

    def to_json(self) -> dict[str, Any]:
        return {
            "procedure": self.procedure.name,
            "step": str(self.task),
            "file": self.file,
            "line": self.task.position.line,
            "agents": list(map(str, self.agents)),
        }


@value()
class Assignments:
    """Each task that has an agent or needs one. As text, a matrix for each procedure."""

    tasks: Sequence[Assignment]

    @property
    def unassigned(self) -> list[Assignment]:
        return [each for each in self.tasks if each.is_missing]

    def __str__(self) -> str:
        assigned = (each for each in self.tasks if each.agents)
        groups = groupby(assigned, lambda each: each.procedure.ref)
        parts = ["\n".join(_matrix(list(rows))) for _, rows in groups]
        missing = [
            f"\n  {each.file}:{each.task.position.line}: {each.procedure.name}: “{each.task}”"
            for each in self.unassigned
        ]
        last = f"Nobody is named for:{''.join(missing)}" if missing else "No task lacks an agent."
        return "\n\n".join([*parts, last])

    def to_json(self) -> dict[str, Any]:
        return {
            "agents": sorted({str(agent) for each in self.tasks for agent in each.agents}),
            "tasks": [each.to_json() for each in self.tasks if each.agents],
            "unassigned": [each.to_json() for each in self.unassigned],
        }


def assignments(catalog: Catalog) -> Assignments:
    """The agents of all the tasks of a catalog."""
    every = []
    for procedure in catalog.procedures.values():
        for task in procedure.chart.tasks:
            agents = named_agents(catalog, procedure, task)
            agents += (Name(task.assignee),) if task.assignee else ()
            every.append(Assignment(procedure, task, catalog.file(procedure), agents))
    return Assignments([each for each in every if each.agents or each.is_missing])


def _matrix(rows: Sequence[Assignment]) -> Iterator[str]:
    agents = list(dict.fromkeys(agent for row in rows for agent in row.agents))
    table = [[rows[0].procedure.name, *map(str, agents)]]
    table += [[f"  {row.task}", *("x" if a in row.agents else "." for a in agents)] for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        yield "  ".join(map(str.ljust, cells, widths)).rstrip()
