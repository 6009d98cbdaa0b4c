"""Hit policies: which of the rows that match give a table's result (DMN 1.5, section 8.2.11)."""

from collections.abc import Sequence
from decimal import Decimal
from functools import reduce

from ppl_rdf.decisions.expressions import Scope, evaluate
from ppl_rdf.decisions.operators import calculate, compare
from ppl_rdf.decisions.syntax import SUBJECT, OpaqueError, Syntax, is_python
from ppl_rdf.decisions.values import Value, value_text
from ppl_rdf.model.decisions import Aggregation, DecisionTable, Dialect, Expression, HitPolicy
from ppl_rdf.model.terms import Compound

Outputs = tuple[Value, ...]


def effective_policy(table: DecisionTable) -> HitPolicy:
    """A table's hit policy. SpiffWorkflow takes the first row under all but COLLECT."""
    takes_first = is_python(table) and table.hit_policy is not HitPolicy.COLLECT
    return HitPolicy.FIRST if takes_first else table.hit_policy


def same_outputs(first: Outputs, second: Outputs) -> bool:
    """Whether two rows give the same values."""
    return bool(compare("=", list(first), list(second), Dialect.FEEL))


def rank(table: DecisionTable, outputs: Outputs, syntax: Syntax) -> tuple[int, ...]:
    """The place of each output among its column's values. The least rank has the priority."""
    places = []
    for column, value in zip(table.outputs, outputs, strict=True):
        if column.item.allowed:
            test = syntax.test(Expression(column.item.allowed))
            listed = (
                test.arguments if isinstance(test, Compound) and test.functor == "or" else [test]
            )
            scope = Scope({SUBJECT.name: value})
            passed = [evaluate(each, scope, Dialect.FEEL) is True for each in listed]
            if not any(passed):
                raise OpaqueError(f"{value_text(value)} is not among {column.item.allowed}")
            places.append(passed.index(True))
    return tuple(places)


def aggregate(aggregation: Aggregation, values: Sequence[Value]) -> Value:
    """The one value for the outputs that a table collects."""
    if aggregation is Aggregation.COUNT:
        return Decimal(len(values))
    if not values:
        return None
    if aggregation is Aggregation.SUM and all(isinstance(each, Decimal) for each in values):
        return reduce(lambda total, each: calculate("+", total, each, Dialect.FEEL), values)
    is_ordered = all(compare("<", values[0], each, Dialect.FEEL) is not None for each in values)
    if aggregation is Aggregation.SUM or not is_ordered:
        raise OpaqueError(f"{value_text(list(values))} have no {aggregation}")
    return min(values) if aggregation is Aggregation.MIN else max(values)
