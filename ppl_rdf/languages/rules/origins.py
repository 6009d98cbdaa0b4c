"""Where the value of a variable comes from, followed up through every call that can pass it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ppl_rdf.behaviour.call_graph import CallGraph
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef
from ppl_rdf.model.terms import Constant, Symbol, Term, Variable


class ProcedureVariable(NamedTuple):
    """A variable of a procedure."""

    procedure: ProcedureRef
    name: str


Origin = ProcedureVariable | str | None
"""A variable of an entry point, which a run binds once; a name; or None if it can vary."""


def given(procedure: Procedure, term: Term) -> Origin:
    """What an argument is in its own procedure: a variable, a name, or something to evaluate."""
    match term:
        case Variable(name):
            return ProcedureVariable(procedure.ref, name)
        case Symbol(name) | Constant(str(name)):
            return name or None
        case _:
            return None


def origins(
    catalog: Catalog, entries: Collection[ProcedureRef]
) -> Mapping[ProcedureVariable, Origin]:
    """The origin of each variable. One that callers give different things has None."""
    called = set(filter(CallGraph(catalog).callers, catalog.procedures))
    pending: list[tuple[Origin, ProcedureVariable]] = []
    for ref, procedure in catalog.procedures.items():
        formals = {each.value for each in procedure.cue.arguments} if procedure.cue else set()
        fresh = {name for step in procedure.chart.steps for name in step.fresh}
        for slot in (ProcedureVariable(ref, parameter.name) for parameter in procedure.parameters):
            if slot.name in fresh or (ref in called and Variable(slot.name) not in formals):
                pending.append((None, slot))
            elif ref in entries:
                pending.append((slot, slot))
    onward = defaultdict(list)
    for actual, formal in _passed(catalog):
        if isinstance(actual, ProcedureVariable):
            onward[actual].append(formal)
        else:
            pending.append((actual, formal))
    found: dict[ProcedureVariable, Origin] = {}
    for origin, slot in pending:
        if slot in found and found[slot] in (origin, None):
            continue
        found[slot] = None if slot in found else origin
        pending += ((found[slot], formal) for formal in onward[slot])
    return found


def _passed(catalog: Catalog) -> Iterator[tuple[Origin, ProcedureVariable]]:
    """What each call gives to each variable of its callees' cues."""
    for caller in catalog.procedures.values():
        for task in caller.chart.tasks:
            actuals = [given(caller, argument.value) for argument in task.arguments]
            for callee in catalog.callees(task):
                for index, formal in enumerate(callee.cue.arguments if callee.cue else ()):
                    if isinstance(formal.value, Variable):
                        actual = actuals[index] if index < len(actuals) else None
                        yield actual, ProcedureVariable(callee.ref, formal.value.name)
