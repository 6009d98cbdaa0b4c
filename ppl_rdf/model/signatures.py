"""Giving arguments their roles, and variables their types, from what is declared."""

from collections.abc import Callable, Iterator

from ppl_rdf._util.frozen import changed
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import Atom, Condition, condition_variables, operands
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Declaration, Procedure
from ppl_rdf.model.steps import Event, Scope, Step, Task, Update
from ppl_rdf.model.terms import Argument, Parameter, Variable, term_variables


def formal_at(declaration: Declaration | None, index: int) -> Parameter | None:
    """The declared parameter that takes the argument at this place, if there is one."""
    formals = declaration.parameters if declaration else ()
    if index < len(formals):
        return formals[index]
    return formals[-1] if formals and formals[-1].rest else None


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
        cue = changed(cue, arguments=bind(cue.event_type, cue.arguments))
    steps = tuple(
        changed(step, arguments=bind(step.event_type, step.arguments))
        if isinstance(step, Task) and step.arguments
        else step
        for step in procedure.chart.steps
    )
    parameters = {parameter.name: parameter for parameter in procedure.parameters}
    for name in procedure_variables(procedure):
        if name not in parameters:
            parameters[name] = Parameter(name)
    typed = tuple(
        changed(parameter, object_type=types[name])
        if name in types and not parameter.object_type
        else parameter
        for name, parameter in parameters.items()
    )
    return changed(procedure, cue=cue, parameters=typed, chart=Chart(steps, procedure.chart.arcs))


def procedure_variables(procedure: Procedure) -> Iterator[str]:
    """Every variable that a procedure mentions, the cue's first, with repeats."""
    for argument in procedure.cue.arguments if procedure.cue else ():
        yield from term_variables(argument.value)
    if procedure.precondition is not None:
        yield from condition_variables(procedure.precondition)
    tested = any(arc.condition is not None for arc in procedure.chart.arcs)
    for step in procedure.chart.steps:
        yield from step_variables(step)
        for arc in procedure.chart.outgoing[step.id] if tested else ():
            if arc.condition is not None:
                yield from condition_variables(arc.condition)


def procedure_atoms(procedure: Procedure) -> Iterator[Atom]:
    """Every atom that a procedure tests or asserts."""
    chart = procedure.chart
    pending = [procedure.precondition, *(arc.condition for arc in chart.arcs)]
    pending += (condition for step in chart.steps for condition in step_conditions(step))
    for condition in filter(None, pending):
        pending += operands(condition)
        if isinstance(condition, Atom):
            yield condition


def step_variables(step: Step) -> Iterator[str]:
    """Every variable that a step mentions, with repeats."""
    yield from step.fresh
    for argument in step.arguments:
        yield from term_variables(argument.value)
    for condition in step_conditions(step):
        yield from condition_variables(condition)
    for trigger in step.triggers if isinstance(step, Event) else ():
        if trigger.pattern is not None:
            yield from term_variables(trigger.pattern)


def step_conditions(step: Step) -> list[Condition]:
    """The conditions that a step tests or asserts, apart from those on its arcs."""
    if isinstance(step, Update):
        return [step.condition] if step.condition else []
    if isinstance(step, Task | Scope):
        return [step.repeat.condition] if step.repeat and step.repeat.condition else []
    if isinstance(step, Event) and step.triggers:
        return [trigger.condition for trigger in step.triggers if trigger.condition]
    return []
