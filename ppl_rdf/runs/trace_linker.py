"""Bringing a saved trace together with a library again."""

from collections.abc import Callable
from functools import cache
from typing import Any

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.steps import ProcedureRef
from ppl_rdf.runs.trace import Instruction, Occurrence, Service, Trace, Waiting


def locate(trace: Trace, catalog: Catalog) -> Trace:
    """The trace with its procedures as this catalog names them, whatever root it was read from.

    Raises `InputError` if the catalog lacks one of its procedures or steps.
    """

    @cache
    def find(ref: ProcedureRef) -> ProcedureRef:
        if ref in catalog.procedures:
            return ref
        fitting = [
            other
            for other in catalog.procedures
            if other.id == ref.id and _one_ends_the_other(other.source, ref.source)
        ]
        if len(fitting) != 1:
            fault = "several of the files read could be" if fitting else "none of the files read is"
            raise InputError.at(f"the trace is of {ref.id} in {ref.source}, and {fault} that")
        return fitting[0]

    located: Trace = _renamed(trace, find)
    parts: list[Occurrence | Waiting | Instruction | Service]
    parts = [*located.occurrences, *located.waiting, *located.instructions, *located.services]
    steps = [(each.procedure, each.step) for each in parts if each.step]
    for active in located.activations:
        tokens = (*active.tokens, *(work.token for work in active.work))
        steps += ((located.occurrences[active.occurrence].procedure, t.step) for t in tokens)
    for ref, step in steps:
        if step not in catalog.procedures[ref].chart.by_id:
            raise outdated(ref, f"it no longer has the step {step or 'that holds a token'}")
    return located


def _one_ends_the_other(one: str, other: str) -> bool:
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")


def _renamed(part: Any, find: Callable[[ProcedureRef], ProcedureRef]) -> Any:
    if isinstance(part, ProcedureRef):
        return find(part)
    if not isinstance(part, tuple):
        return part
    parts = [_renamed(each, find) for each in part]
    return part._make(parts) if hasattr(part, "_make") else tuple(parts)


def outdated(ref: ProcedureRef, how: str) -> InputError:
    """The error for a trace whose procedure has changed since it was saved."""
    return InputError.at(f"{ref.id} in {ref.source} has changed since the trace was saved: {how}")
