"""The result of a decision of a library, for `library.decide`, `ppl decide` and runs."""

from collections.abc import Mapping
from typing import Any

from ppl_rdf._util.frozen import replace, value
from ppl_rdf._util.spelling import nearest
from ppl_rdf.decisions.evaluation import Evaluated, Evaluator, named_outputs
from ppl_rdf.decisions.expressions import MissingValueError
from ppl_rdf.decisions.hits import effective_policy
from ppl_rdf.decisions.requirements import Requirements
from ppl_rdf.decisions.syntax import OpaqueError, in_python
from ppl_rdf.decisions.values import Value, from_python, to_json, to_python, value_text
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.decisions import Decision, DecisionCall, DecisionKind, DecisionTable, ResultForm
from ppl_rdf.model.diagnostics import AmbiguousNameError, InputError, UnknownNameError
from ppl_rdf.model.names import fold


@value()
class DecisionResult:
    """The value of a decision, the rows that gave it, and the results that it rests on."""

    decision: str
    value: Any
    rows: tuple[int, ...] = ()  # from 1
    required: tuple["DecisionResult", ...] = ()

    def __str__(self) -> str:
        numbers = ", ".join(map(str, self.rows))
        rows = f" (row{'s' * (len(self.rows) > 1)} {numbers})" if numbers else ""
        own = f"{self.decision} = {value_text(self.value)}{rows}"
        return "\n  ".join([own, *map(str, self.required)])

    def to_json(self) -> dict[str, object]:
        own = {"decision": self.decision, "value": to_json(self.value), "rows": list(self.rows)}
        return own | ({"required": [r.to_json() for r in self.required]} if self.required else {})


def find_decision(catalog: Catalog, name: str) -> Decision:
    """The decision with this name, `path/id` or IRI; failing that, this id or name in any case."""
    decisions = [d for d in catalog.decisions.values() if d.kind is DecisionKind.DECISION]
    fitting = [
        d for d in decisions if name in (d.name, "/".join(d.ref), catalog.decision_iri(d.ref))
    ] or [d for d in decisions if fold(name) in (fold(d.name), fold(d.id))]
    if len(fitting) > 1:
        raise AmbiguousNameError("decision", name, ("/".join(each.ref) for each in fitting))
    if not fitting:
        raise UnknownNameError("decision", name, (each.name for each in decisions))
    return fitting[0]


def decide(catalog: Catalog, name: str, inputs: Mapping[str, object]) -> DecisionResult:
    """The result of a decision. Raises `InputError` where it has none, or we cannot tell it."""
    decision, source = (found := find_decision(catalog, name)), catalog.by_path[found.source]
    requirements, evaluator = Requirements(source.decisions), None
    try:
        evaluator = Evaluator(requirements, nested(inputs))
        evaluator.decide(decision)
    except OpaqueError as fault:
        at, position = (evaluator and evaluator.place) or (decision, decision.position)
        message = f"cannot evaluate {at.name!r}: {fault}"
        if isinstance(fault, MissingValueError) and (near := nearest(fault.name, inputs, most=1)):
            message += f", and is given {near[0]}"
        raise InputError.at(message, position, source.place) from None
    *required, last = (
        DecisionResult(requirements.by_id[each].name, to_python(result.value), result.rows)
        for each, result in evaluator.results.items()
    )
    return DecisionResult(last.decision, last.value, last.rows, tuple(required))


def nested(inputs: Mapping[str, object]) -> dict[str, Value]:
    """The values of some inputs, in which a name with dots also sets a part of a context."""
    values = {str(name): from_python(given) for name, given in inputs.items()}
    for path in sorted(name for name in values if "." in name):
        *owners, field = path.split(".")
        context = values
        for name in owners:
            if not isinstance(context := context.setdefault(name, {}), dict):
                break
        else:
            context[field] = values[path]
    return values


def as_called(decision: Decision, call: DecisionCall) -> Decision:
    """A decision as the engine of a task reads it. SpiffWorkflow follows no requirement."""
    if call.form is ResultForm.PYTHON_OUTPUTS and isinstance(decision.logic, DecisionTable):
        return replace(decision, logic=in_python(decision.logic), requires=(), imports=())
    return decision


def written_variables(
    decision: Decision, call: DecisionCall, result: Evaluated
) -> dict[str, Value]:
    """The variables that a task sets from the result of its decision. Raises `OpaqueError`."""
    table = decision.logic if isinstance(decision.logic, DecisionTable) else None
    is_python = call.form is ResultForm.PYTHON_OUTPUTS
    if table is None:
        rows = [{decision.variable.name: result.value}]
    elif table.aggregation and not is_python:
        rows = [{table.outputs[0].item.name: result.value}]
    else:
        rows = [named_outputs(table, outputs) for outputs in result.outputs]
        # All engines but Camunda 8 leave out an empty entry.
        for row, number in zip(rows, result.rows, strict=False):
            for column, cell in zip(table.outputs, table.rows[number - 1].outputs, strict=True):
                if not cell.text:
                    row.pop(column.item.name, None)
    is_single = table is None or effective_policy(table).single
    match call.form:
        case ResultForm.PYTHON_OUTPUTS if not is_single:
            names = dict.fromkeys(name for row in rows for name in row)
            return {name: [row[name] for row in rows if name in row] for name in names}
        case ResultForm.OUTPUTS if not (is_single or (table and table.aggregation)):
            return {decision.id: rows}
        case ResultForm.OUTPUTS | ResultForm.PYTHON_OUTPUTS:
            return {name: value for row in rows for name, value in row.items() if name}
        case _ if not call.variable:
            return {}
    return {call.variable: _mapped(call.form, result.value, rows)}


def _mapped(form: ResultForm, value: Value, rows: list[dict[str, Value]]) -> Value:
    if form in (ResultForm.VALUE, ResultForm.RESULT_LIST):
        return value if form is ResultForm.VALUE else rows
    if form is not ResultForm.COLLECT_ENTRIES and len(rows) > 1:
        raise OpaqueError(f"{len(rows)} rows match, and the task takes a {form}")
    if form is ResultForm.SINGLE_RESULT:
        return rows[0] if rows else None
    if any(len(row) > 1 for row in rows):
        raise OpaqueError(f"there are several outputs, and the task takes a {form}")
    entries = [entry for row in rows for entry in row.values()]
    return entries if form is ResultForm.COLLECT_ENTRIES else next(iter(entries), None)
