"""Changing what a run will do: a new value for an argument of a step that is still to begin."""

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError, UnknownNameError
from ppl_rdf.runs.trace import Instruction, Trace


def instruct(trace: Trace, catalog: Catalog, instruction: Instruction) -> Trace:
    """The paused run, with this instruction to follow once it goes on."""
    check_instruction(catalog, instruction)
    if not trace.activations:
        raise InputError.at("this run is over, so no step of it can be changed")
    return trace._replace(instructions=(*trace.instructions, instruction))


def check_instruction(catalog: Catalog, instruction: Instruction) -> None:
    """Raises `UnknownNameError` unless the instruction's step and role exist."""
    chart = catalog.procedures[instruction.procedure].chart
    if instruction.step not in chart.by_id:
        raise UnknownNameError("step", instruction.step, chart.by_id)
    step = chart[instruction.step]
    roles = [argument.role for argument in step.arguments]
    if instruction.role not in roles:
        raise UnknownNameError(f"role of {step}", instruction.role, roles)
