"""The variables, atoms and conditions that a step or a procedure mentions."""

from collections.abc import Iterator

from ppl_rdf.model.bindings import Binding, BindingKind, Usage
from ppl_rdf.model.conditions import Atom, Condition, condition_variables, operands
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Event, Scope, Send, Step, Task, TaskType, TriggerKind, Update
from ppl_rdf.model.terms import term_variables

_NAMED_TRIGGERS = {
    TriggerKind.MESSAGE: BindingKind.MESSAGE,
    TriggerKind.SIGNAL: BindingKind.SIGNAL,
    TriggerKind.FAILURE: BindingKind.ERROR,
}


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


def step_bindings(step: Step) -> tuple[Binding, ...]:
    """All that a step is bound to, with the messages, signals and errors that it names."""
    if isinstance(step, Event) and step.triggers:
        usage = Usage.SENDS if isinstance(step, Send | End) else Usage.RECEIVES
        named = [(_NAMED_TRIGGERS.get(each.kind), each.name) for each in step.triggers]
    elif step.annotations:
        usage = Usage.RECEIVES if step.task_type is TaskType.RECEIVE else Usage.SENDS
        named = [(BindingKind.MESSAGE, name) for name in step.message_names]
    else:
        return step.bindings
    passed = {Binding(kind, name, usage) for kind, name in named if kind and name}
    return (*step.bindings, *sorted(passed))
