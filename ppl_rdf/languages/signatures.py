"""Giving arguments their roles, and variables their types, from what is declared."""

from collections.abc import Callable

from ppl_rdf._util.frozen import replace
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.mentions import procedure_variables
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Declaration, Procedure, formal_at
from ppl_rdf.model.steps import Task
from ppl_rdf.model.terms import Argument, Parameter, Variable


def apply_declarations(
    procedure: Procedure, declared: Callable[[Name], Declaration | None]
) -> Procedure:
    """The procedure with a role on each argument of its cue and tasks, and all its parameters.

    A role is the one given, else the declared one, else the declared parameter's name, else
    `arg0`, `arg1`. A variable with no type takes that of the first typed place that it fills.
    """
    types: dict[str, Name] = {}

    def bind(event_type: Name, arguments: tuple[Argument, ...]) -> tuple[Argument, ...]:
        declaration = declared(event_type)
        bound = []
        for index, argument in enumerate(arguments):
            formal = formal_at(declaration, index) or Parameter(f"arg{index}")
            if formal.object_type and isinstance(argument.value, Variable):
                types.setdefault(argument.value.name, formal.object_type)
            role = argument.role or formal.role or formal.name
            bound.append(Argument(argument.value, role, argument.direction or formal.direction))
        return tuple(bound)

    cue = procedure.cue
    if cue:
        cue = replace(cue, arguments=bind(cue.event_type, cue.arguments))
    steps = tuple(
        replace(step, arguments=bind(step.event_type, step.arguments))
        if isinstance(step, Task) and step.arguments
        else step
        for step in procedure.chart.steps
    )
    parameters = {parameter.name: parameter for parameter in procedure.parameters}
    for name in procedure_variables(procedure):
        if name not in parameters:
            parameters[name] = Parameter(name)
    typed = tuple(
        replace(parameter, object_type=types[name])
        if name in types and not parameter.object_type
        else parameter
        for name, parameter in parameters.items()
    )
    return replace(procedure, cue=cue, parameters=typed, chart=Chart(steps, procedure.chart.arcs))
