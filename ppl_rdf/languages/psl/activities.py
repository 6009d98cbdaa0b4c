"""The PSL activities that procedures and tasks stand for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from ppl_rdf._util.digraph import components
from ppl_rdf.behaviour.call_graph import CallGraph
from ppl_rdf.flow.control_flow import flow_graph, loops
from ppl_rdf.flow.data_flow import data_flow
from ppl_rdf.languages.psl.clif import ClifNames, Form, applied, quoted
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import CueKind, ProcedureRef, Task
from ppl_rdf.model.terms import Constant, Direction, Symbol, Term, Variable, term_variables


class StableVariables(NamedTuple):
    """The variables of a procedure that have one value in a run."""

    steady: tuple[str, ...]  # it is given them, and no step sets them
    settled: set[str]  # one step sets them, once, before any uses them


class Activities:
    """An activity is a function of the values that stay the same throughout its occurrences."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.names = ClifNames()
        self.values = cache(lambda ref: _values(catalog.procedures[ref]))
        self._cycles = _call_cycles(catalog)

    def is_recursive(self, ref: ProcedureRef) -> bool:
        return ref in self._cycles

    def procedure(self, procedure: Procedure, arguments: Sequence[Form]) -> Form:
        return applied(self.names.of(procedure.ref, procedure.name), arguments)

    def action(self, kind: CueKind | None, event_type: Name, arguments: Sequence[Form]) -> Form:
        spelling = f"achieve_{event_type}" if kind is CueKind.ACHIEVE else str(event_type)
        return applied(self.names.of((kind, event_type), spelling), arguments)

    def task(self, task: Task, value: Callable[[Term | None], Form]) -> Form:
        """`value` gives the form of an argument, or for None of some unknown value."""
        callee = self.catalog.procedures.get(task.callee) if task.callee else None
        if callee and not self.is_recursive(callee.ref):
            return self.procedure(callee, [value(None) for _ in self.values(callee.ref).steady])
        return self.action(task.goal, task.event_type, [value(a.value) for a in task.arguments])

    def constant(self, term: Term | None) -> Form | None:
        """The name of a term that always has the same value."""
        match term:
            case Constant(str(text)):
                return quoted(text)
            case Constant(bool(truth)):
                return self.names.of(("truth", truth), str(truth).lower())
            case Constant(number):
                return str(number) if str(number).isdigit() else f'"{number}"'
            case Symbol(name):
                return self.names.of(term, name)
            case _:
                return None


def cue_place(procedure: Procedure, variable: str) -> int | None:
    """The first argument of the cue that is just this variable."""
    values = [argument.value for argument in procedure.cue.arguments] if procedure.cue else []
    return values.index(Variable(variable)) if Variable(variable) in values else None


def _values(procedure: Procedure) -> StableVariables:
    arguments = procedure.cue.arguments if procedure.cue else ()
    inputs = (argument for argument in arguments if argument.direction is not Direction.OUT)
    given = [name for argument in inputs for name in term_variables(argument.value)]
    given += [each.name for each in procedure.parameters if each.direction is Direction.IN]
    flow = data_flow(procedure, flow_graph(procedure.chart)) if procedure.parameters else {}
    producers: defaultdict[str, list[str]] = defaultdict(list)
    for step, data in flow.items():
        for name in data.produces:
            producers[name].append(step)
    repeating = loops(procedure.chart) if producers else {}
    settled = {
        name
        for name, (step, *others) in producers.items()
        if not others and step not in repeating and name not in given
    }
    for data in flow.values():
        settled -= {n for n in data.uses if n in settled and producers[n][0] not in data.fed_by}
    return StableVariables(
        tuple(name for name in dict.fromkeys(given) if name not in producers), settled
    )


def _call_cycles(catalog: Catalog) -> set[ProcedureRef]:
    callees = CallGraph(catalog).callees
    groups = components(catalog.procedures, callees)
    return {ref for group in groups for ref in group if len(group) > 1 or ref in callees(ref)}
