"""Following each business rule task to the decision that it asks for."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from ppl_rdf._util.frozen import replace
from ppl_rdf.decisions.alternatives import Unfolding
from ppl_rdf.decisions.decide import as_called
from ppl_rdf.decisions.requirements import Requirements, result_names, shared_outputs
from ppl_rdf.decisions.syntax import SUBJECT, OpaqueError
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.decisions import (
    Decision,
    DecisionCall,
    DecisionKind,
    DecisionTable,
    Expression,
    ResultForm,
)
from ppl_rdf.model.diagnostics import warning
from ppl_rdf.model.sources import Source
from ppl_rdf.model.steps import Step, Task
from ppl_rdf.model.terms import term_variables

_MOST_LISTED = 3


def linker(outlines: Sequence[Source]) -> Callable[[Source], Source]:
    """A function that links the tasks of a source, each to the decision with the id that it names.

    Of several it takes the one in the source's own folder.
    """
    by_id: defaultdict[str, list[Decision]] = defaultdict(list)
    held = {outline.path: outline.decisions for outline in outlines}
    for decision in (each for decisions in held.values() for each in decisions):
        if decision.kind in (DecisionKind.DECISION, DecisionKind.SERVICE):
            by_id[decision.id].append(decision)

    @cache
    def completed(call: DecisionCall, path: str) -> DecisionCall:
        requirements = Requirements(held[path])
        return _completed(call, as_called(requirements.by_id[call.name], call), requirements)

    def link(source: Source) -> Source:
        diagnostics, folder = list(source.diagnostics), posixpath.dirname(source.path)

        def linked(step: Step) -> Step:
            if not (isinstance(step, Task) and (call := step.decision)):
                return step
            call = DecisionCall(call.name, call.form, call.variable, call.mapped)
            found = by_id.get(call.name, [])
            found = [each for each in found if posixpath.dirname(each.source) == folder] or found
            if len(found) == 1:
                return replace(step, decision=completed(call, found[0].source))
            message = f"{str(step)!r} asks for the decision {call.name!r}, {_cause(call, found)}"
            if (remark := warning(message, step.position, source.file)) not in diagnostics:
                diagnostics.append(remark)
            return replace(step, decision=call)

        procedures = tuple(
            replace(each, chart=Chart(tuple(map(linked, each.chart.steps)), each.chart.arcs))
            if any(task.decision for task in each.chart.tasks)
            else each
            for each in source.procedures
        )
        return replace(source, procedures=procedures, diagnostics=tuple(diagnostics))

    return link


def _cause(call: DecisionCall, found: Sequence[Decision]) -> str:
    if found:
        files = ", ".join(each.source for each in found[:_MOST_LISTED])
        more = ", ..." if len(found) > _MOST_LISTED else ""
        return f"which is the id of {len(found)} decisions ({files}{more}); none is followed"
    if call.name.startswith(("${", "#{", "=")):
        return "which is known only when the process runs"
    return "which is in none of the files read"


def _completed(call: DecisionCall, decision: Decision, requirements: Requirements) -> DecisionCall:
    writes = [call.variable]
    if call.form in (ResultForm.OUTPUTS, ResultForm.PYTHON_OUTPUTS):
        table = decision.logic if isinstance(decision.logic, DecisionTable) else None
        writes = [c.item.name for c in table.outputs] if table else [decision.variable.name]
        if table and call.form is ResultForm.OUTPUTS and not table.hit_policy.single:
            writes.append(decision.id)
    call = replace(call, ref=decision.ref, writes=tuple(filter(None, writes)))
    with suppress(OpaqueError):
        needed = (*requirements.before(decision), decision)
        reads = {name for each in needed for name in _inputs(each, requirements)}
        call = replace(call, reads=tuple(sorted(reads)))
        if not call.mapped:
            call = replace(call, alternatives=Unfolding(requirements).alternatives(decision, call))
    return call


def _inputs(decision: Decision, requirements: Requirements) -> Iterator[str]:
    """The variables that a decision reads, other than the results of those that it requires."""
    own, logic = {SUBJECT.name}, decision.logic
    for each in requirements.of(decision, DecisionKind.DECISION):
        own.update(result_names(each), shared_outputs(each))
    tests: set[Expression] = set()
    values: set[Expression | None] = {logic} if isinstance(logic, Expression) else set()
    if isinstance(logic, DecisionTable):
        own.update(column.item.name for column in logic.inputs)
        values.update(column.expression for column in (*logic.inputs, *logic.outputs))
        values.update(cell for row in logic.rows for cell in row.outputs)
        tests.update(cell for row in logic.rows for cell in row.tests)
    for parse, expressions in (
        (requirements.syntax.test, tests),
        (requirements.syntax.value, values),
    ):
        for expression in filter(None, expressions):
            with suppress(OpaqueError):
                names = term_variables(parse(expression))
                yield from (name for name in names if name.partition(".")[0] not in own)
