"""Evaluating a decision, after the decisions that it requires."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ppl_rdf.decisions.expressions import Scope, evaluate, is_true
from ppl_rdf.decisions.hits import Outputs, aggregate, effective_policy, rank, same_outputs
from ppl_rdf.decisions.operators import temporal
from ppl_rdf.decisions.requirements import Requirements, result_names, shared_outputs
from ppl_rdf.decisions.syntax import ANYTHING, SUBJECT, OpaqueError, is_python
from ppl_rdf.decisions.values import Value, declared_type, type_of, value_text
from ppl_rdf.model.decisions import (
    Column,
    DataItem,
    Decision,
    DecisionKind,
    DecisionTable,
    Dialect,
    Expression,
    HitPolicy,
    Row,
)
from ppl_rdf.model.diagnostics import Position

MAX_CALL_DEPTH = 8  # of business knowledge
MAX_CALLS = 10_000

_TEMPORAL = ("date", "time", "date and time")


class HitPolicyError(OpaqueError):
    """Rows that match together, where the hit policy forbids it."""


class Evaluated(NamedTuple):
    """The result of a decision. For a table, the rows that gave it, from 1, and their outputs.

    A default has outputs and no row.
    """

    value: Value
    rows: tuple[int, ...] = ()
    outputs: tuple[Outputs, ...] = ()


class Evaluator:
    """Evaluates the decisions of one source on some inputs. Raises `OpaqueError`.

    `place` is the decision that it was last at, with the position there.
    """

    def __init__(self, requirements: Requirements, inputs: Mapping[str, Value]) -> None:
        self._requirements, self._syntax, self._inputs = requirements, requirements.syntax, inputs
        self.results: dict[str, Evaluated] = {}
        self.place: tuple[Decision, Position] | None = None
        self._depth = self._calls = 0

    def decide(self, decision: Decision) -> Evaluated:
        """The result of a decision. Those of all that it rests on are then in `results`."""
        for each in (*self._requirements.before(decision), decision):
            self.place = each, each.position
            self.results[each.id] = self._run(each, self._values(each))
        return self.results[decision.id]

    def _values(self, decision: Decision) -> Mapping[str, Value]:
        values: dict[str, Value] = {}
        for given in self._requirements.of(decision, DecisionKind.INPUT):
            if (name := given.variable.name) in self._inputs:
                values[name] = self._admitted(self._inputs[name], given.variable, name)
        for required in self._requirements.of(decision, DecisionKind.DECISION):
            result = self.results[required.id]
            values |= dict.fromkeys(result_names(required), result.value)
            for name, place in shared_outputs(required).items() if result.outputs else ():
                column = [each[place] for each in result.outputs]
                if len(required.logic.outputs) == 1:  # type: ignore[union-attr]
                    values[name] = result.value
                else:
                    values[name] = column if isinstance(result.value, list) else column[0]
        return {**self._inputs, **values}

    def _run(self, decision: Decision, values: Mapping[str, Value]) -> Evaluated:
        if decision.imports:
            raise OpaqueError(f"it requires {decision.imports[0]!r}, which is not in its file")
        if decision.logic is None:
            raise OpaqueError("it has no table or expression")
        known = self._requirements.functions(decision).items()
        scope = Scope(values, {name: partial(self._call, each) for name, each in known})
        if isinstance(decision.logic, DecisionTable):
            result = self._table(decision, decision.logic, scope)
        else:
            result = Evaluated(self._value(decision.logic, scope))
        self.place = decision, decision.position
        item = decision.variable
        if isinstance(result.value, list) and result.outputs and item.type != "list":
            item = DataItem(type="list", parts=(item,))  # tools give a table the type of one row
        self._admitted(result.value, item, "the result", converts=False)
        return result

    def _call(self, knowledge: Decision, arguments: Sequence[Value]) -> Value:
        if knowledge.kind is DecisionKind.SERVICE:
            raise OpaqueError("a decision service is opaque: it is beyond DMN's level 2")
        if len(arguments) != len(knowledge.parameters):
            raise OpaqueError(f"{knowledge.name!r} takes {len(knowledge.parameters)} arguments")
        self._calls += 1
        if self._depth >= MAX_CALL_DEPTH or self._calls > MAX_CALLS:
            raise OpaqueError(f"calls nest over {MAX_CALL_DEPTH} deep, or exceed {MAX_CALLS:,}")
        values = {
            item.name: self._admitted(argument, item, item.name, converts=False)
            for item, argument in zip(knowledge.parameters, arguments, strict=True)
        }
        caller, self.place = self.place, (knowledge, knowledge.position)
        self._depth += 1
        result = self._run(knowledge, values)
        self._depth -= 1
        self.place = caller
        return result.value

    def _value(self, expression: Expression, scope: Scope) -> Value:
        return evaluate(self._syntax.value(expression), scope, expression.dialect)

    def _admitted(self, value: Value, item: DataItem, what: str, *, converts: bool = True) -> Value:
        """A value, if it is of its type. Engines differ on one that is not, so we refuse it.

        An input may give a date or a duration as text.
        """
        wanted = declared_type(item.type)
        if converts and isinstance(value, str) and wanted.endswith((*_TEMPORAL, "duration")):
            value = temporal(wanted if wanted in _TEMPORAL else "duration", value)
        if value is None:
            return None
        if wanted not in ("", type_of(value)):
            raise OpaqueError(f"{what} is {value_text(value)}, which is no {wanted}")
        if item.allowed:
            test = self._syntax.test(Expression(item.allowed))
            if evaluate(test, Scope({SUBJECT.name: value}), Dialect.FEEL) is not True:
                raise OpaqueError(f"{what} is {value_text(value)}, and not among {item.allowed}")
        admitted = partial(self._admitted, converts=converts)
        if isinstance(value, list) and item.parts:
            return [admitted(each, item.parts[0], f"an item of {what}") for each in value]
        for part in item.parts:
            if part.name not in value:
                raise OpaqueError(f"{what} has no {part.name}")
            value = value | {part.name: admitted(value[part.name], part, f"{what}.{part.name}")}
        return value

    def _table(self, decision: Decision, table: DecisionTable, scope: Scope) -> Evaluated:
        is_typed = not is_python(table)
        scopes: dict[int, Scope] = {}

        def passes(place: int, cell: Expression) -> bool:
            if (test := self._syntax.test(cell)) is ANYTHING:
                return True
            if place not in scopes:
                scopes[place] = self._column_scope(table.inputs[place], scope, is_typed=is_typed)
            return is_true(evaluate(test, scopes[place], cell.dialect), cell.dialect)

        policy, hits = effective_policy(table), dict[int, Outputs]()
        for number, row in enumerate(table.rows, 1):
            self.place = decision, row.position
            if all(passes(place, cell) for place, cell in enumerate(row.tests)):
                hits[number] = self._outputs(table, row, scope, is_typed=is_typed)
                if policy is HitPolicy.FIRST:
                    break
        self.place = decision, decision.position
        numbers = self._winners(table, policy, hits)
        outputs = tuple(hits[number] for number in numbers)
        if not hits and any(column.expression for column in table.outputs):
            if not policy.single:
                raise OpaqueError("engines differ on a default under a policy with many hits")
            defaults = (column.expression or Expression("") for column in table.outputs)
            outputs = (tuple(self._value(each, scope) for each in defaults),)
        return Evaluated(table_value(table, policy, outputs), numbers, outputs)

    def _column_scope(self, column: Column, scope: Scope, *, is_typed: bool) -> Scope:
        expression = column.expression or Expression("")
        value = self._value(expression, scope)
        value = self._admitted(value, column.item, expression.text) if is_typed else value
        own = dict.fromkeys((SUBJECT.name, column.item.name), value)
        return scope._replace(values=ChainMap(own, scope.values))  # type: ignore[arg-type]

    def _outputs(self, table: DecisionTable, row: Row, scope: Scope, *, is_typed: bool) -> Outputs:
        values = tuple(self._value(cell, scope) for cell in row.outputs)
        for column, value in zip(table.outputs, values, strict=True) if is_typed else ():
            item = column.item
            if item.type == "list" and item.parts and not isinstance(value, list):
                item = item.parts[0]  # tools give an output the type of the whole result
            self._admitted(value, item._replace(allowed=""), "an output", converts=False)
        return values

    def _winners(
        self, table: DecisionTable, policy: HitPolicy, hits: Mapping[int, Outputs]
    ) -> tuple[int, ...]:
        numbers = list(hits)
        for other in numbers[1:] if policy in (HitPolicy.UNIQUE, HitPolicy.ANY) else ():
            if policy is HitPolicy.UNIQUE or not same_outputs(hits[numbers[0]], hits[other]):
                both = f"rows {numbers[0]} and {other} both match"
                raise HitPolicyError(f"{both}, which the hit policy {policy} forbids")
        if policy in (HitPolicy.PRIORITY, HitPolicy.OUTPUT_ORDER) and len(numbers) > 1:
            numbers.sort(key=lambda number: rank(table, hits[number], self._syntax))
        return tuple(numbers[:1] if policy.single else numbers)


def named_outputs(table: DecisionTable, outputs: Outputs) -> dict[str, Value]:
    """The outputs of a row, by the names of their columns."""
    return {c.item.name: value for c, value in zip(table.outputs, outputs, strict=True)}


def table_value(table: DecisionTable, policy: HitPolicy, outputs: Sequence[Outputs]) -> Value:
    """DMN's result of a table, from the outputs of the rows that win (section 10.3.2.10)."""
    values = [each[0] if len(each) == 1 else named_outputs(table, each) for each in outputs]
    if table.aggregation and not is_python(table):
        return aggregate(table.aggregation, values)
    return (values[0] if values else None) if policy.single else values
