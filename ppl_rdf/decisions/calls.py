"""What a call of a decision does to the variables of its process."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ppl_rdf._util.frozen import replace
from ppl_rdf.decisions.alternatives import Unfolding
from ppl_rdf.decisions.decide import as_called
from ppl_rdf.decisions.requirements import Requirements, result_names, shared_outputs
from ppl_rdf.decisions.syntax import SUBJECT, OpaqueError
from ppl_rdf.model.decisions import (
    Decision,
    DecisionCall,
    DecisionKind,
    DecisionTable,
    Expression,
    ResultForm,
)
from ppl_rdf.model.terms import term_variables


def completed(call: DecisionCall, decision: Decision, held: Sequence[Decision]) -> DecisionCall:
    """A call with what its decision reads, writes and can give. `held` are those of its file."""
    decision, requirements = as_called(decision, call), Requirements(held)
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
