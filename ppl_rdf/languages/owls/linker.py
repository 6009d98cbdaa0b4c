"""Putting the arguments of each Perform, which OWL-S binds by name, in their declared places."""

from collections.abc import Callable, Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.signatures import apply_declarations
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.diagnostics import Diagnostic, Severity
from ppl_rdf.model.mentions import procedure_variables
from ppl_rdf.model.names import unused
from ppl_rdf.model.sources import Declaration, Procedure, Source
from ppl_rdf.model.steps import Task
from ppl_rdf.model.terms import Argument, Variable


def linker(outlines: Sequence[Source]) -> Callable[[Source], Source]:
    """A parameter with no binding gets a variable of its own. Linking twice is harmless."""
    declared = Catalog(tuple(outlines)).signatures.get

    def link_procedure(procedure: Procedure) -> Procedure:
        taken = set(procedure_variables(procedure))
        steps = tuple(
            _placed(step, declared(step.event_type), taken) if isinstance(step, Task) else step
            for step in procedure.chart.steps
        )
        chart = Chart(steps, procedure.chart.arcs)
        return apply_declarations(replace(procedure, chart=chart), declared)

    def link(source: Source) -> Source:
        tasks = (task for procedure in source.procedures for task in procedure.chart.tasks)
        missing = {task.event_type for task in tasks if declared(task.event_type) is None}
        notes = (
            Diagnostic(Severity.NOTE, f"no file here defines the process <{iri}>")
            for iri in sorted(name.iri or name.key for name in missing)
        )
        procedures = tuple(map(link_procedure, source.procedures))
        return replace(source, procedures=procedures, diagnostics=(*source.diagnostics, *notes))

    return link


def _placed(task: Task, declaration: Declaration | None, taken: set[str]) -> Task:
    if declaration is None or not all(argument.role for argument in task.arguments):
        return task
    left, arguments = list(task.arguments), []
    for formal in declaration.parameters:
        fitting = [each for each in left if each.role == formal.name]
        if fitting:
            bound = min(fitting, key=lambda each: each.direction is not formal.direction)
            left.remove(bound)
            arguments.append(replace(bound, direction=formal.direction))
        else:
            taken.add(name := unused(f"{task.id}_{formal.name}", taken))
            arguments.append(Argument(Variable(name), formal.name, formal.direction))
    return replace(task, arguments=(*arguments, *left))
