"""What a result takes for granted about what its sources do not hold."""

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Task

_OUTDATED = "an older ppl-rdf made this export, and left out control flow; convert {} again"


def premises(catalog: Catalog, procedure: Procedure) -> list[str]:
    """A sentence for each missing callee of a procedure, and one if its source is outdated."""
    return [*missing_callees(procedure), *outdated(catalog, procedure)]


def missing_callees(procedure: Procedure) -> list[str]:
    return [missing_callee(task) for task in procedure.chart.tasks if task.misses_callee]


def missing_callee(task: Task) -> str:
    return f"{task}: calls {task.called_element!r}, which is not among the sources"


def outdated(catalog: Catalog, procedure: Procedure) -> list[str]:
    source = catalog.by_path[procedure.source]
    return [_OUTDATED.format(source.path)] if source.outdated else []
