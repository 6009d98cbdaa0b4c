"""The ways for a decision to go, as conditions on its inputs, for the analysis of its callers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf._util.frozen import replace
from ppl_rdf.decisions.decide import written_variables
from ppl_rdf.decisions.evaluation import Evaluated, table_value
from ppl_rdf.decisions.expressions import constant
from ppl_rdf.decisions.hits import Outputs, effective_policy, rank, same_outputs
from ppl_rdf.decisions.regions import Regions
from ppl_rdf.decisions.requirements import Requirements, result_names, shared_outputs
from ppl_rdf.decisions.syntax import (
    ANYTHING,
    SUBJECT,
    OpaqueError,
    condition,
    is_python,
    substituted,
)
from ppl_rdf.decisions.values import Value, declared_type, to_python, type_of
from ppl_rdf.model.bindings import Alternative
from ppl_rdf.model.conditions import (
    COMPARISONS,
    FALSE,
    TRUE,
    Condition,
    OpaqueCondition,
    conjunction,
    disjunction,
    negation,
    truth,
)
from ppl_rdf.model.decisions import (
    Column,
    DataItem,
    Decision,
    DecisionCall,
    DecisionTable,
    Dialect,
    Expression,
    HitPolicy,
)
from ppl_rdf.model.terms import NULL, Compound, Constant, Term, Variable, Verbatim, term_variables

MAX_ALTERNATIVES = 2_500
MAX_OVERLAPS = 20_000

UNKNOWN = Verbatim("a computed value")

_TESTS = (*COMPARISONS, "not")


class Way(NamedTuple):
    """When a decision has some result, parts of which may be `UNKNOWN`. With none, it fails."""

    conditions: tuple[Condition, ...]
    result: Evaluated | None
    label: str


class Premise(NamedTuple):
    """When the decisions that one requires have some results, and the terms for their names."""

    conditions: tuple[Condition, ...] = ()
    terms: Mapping[str, Term] = {}
    failure: str = ""


class Unfolding:
    """The decisions of a source as conditions. Raises `OpaqueError` where that cannot be done."""

    def __init__(self, requirements: Requirements) -> None:
        self._requirements, self._syntax = requirements, requirements.syntax

    def alternatives(self, decision: Decision, call: DecisionCall) -> tuple[Alternative, ...]:
        """The ways for a task's decision to go, with what the task then writes."""
        ways: list[tuple[Way, dict[str, Term | None] | None]] = []
        for way in self._ways(decision, self.premises(decision)):
            writes = None
            with suppress(OpaqueError):  # the task cannot take this result, and fails
                writes = way.result and dict(_flat(written_variables(decision, call, way.result)))
            ways.append((way, writes))
        parts = sorted({name for _, writes in ways for name in writes or () if "." in name})
        alternatives = []
        for way, writes in ways:
            known = writes or {}
            absent = {p: NULL for p in parts if p not in known and p.partition(".")[0] in known}
            written = tuple((known | absent).items())
            when = conjunction(way.conditions)
            alternatives.append(Alternative(when, written, writes is None, way.label))
        return tuple(alternatives)

    def premises(self, decision: Decision) -> list[Premise]:
        """Each combination of results of the decisions that one rests on."""
        if decision.imports:
            raise OpaqueError("it requires what is not in its file")
        premises, needed = [Premise()], [*self._requirements.before(decision), decision]
        results: list[dict[str, Mapping[str, Term]]] = [{}]  # of each premise, by decision
        for each in needed:
            premises = [
                premise._replace(
                    terms={n: t for r in each.requires for n, t in own.get(r, {}).items()}
                )
                for premise, own in zip(premises, results, strict=True)
            ]
            if each is decision:
                break
            grown = [
                (Premise(conditions, {}, failure), own | {each.id: terms})
                for premise, own in zip(premises, results, strict=True)
                for conditions, terms, failure in self._outcomes(each, premise)
            ]
            if len(grown) > MAX_ALTERNATIVES:
                raise OpaqueError("the decisions that it requires can go too many ways")
            premises, results = [p for p, _ in grown], [own for _, own in grown]
        return premises

    def _outcomes(self, decision: Decision, premise: Premise) -> Iterator[Premise]:
        """What a required decision adds to a premise. A literal expression is put in its place."""
        logic, names = decision.logic, result_names(decision)
        if decision.imports:
            raise OpaqueError("it requires what is not in its file")
        if isinstance(logic, Expression) and logic.dialect == Dialect.FEEL and not premise.failure:
            term = substituted(self._syntax.value(logic), dict(premise.terms))
            yield premise._replace(terms=dict.fromkeys(names, term))
            return
        for conditions, result, label in self._ways(decision, [premise]):
            if result is None:
                yield Premise(conditions, {}, label)
                continue
            values = dict.fromkeys(names, result.value)
            for name, place in shared_outputs(decision).items():
                values[name] = result.outputs[0][place] if result.outputs else UNKNOWN
            yield Premise(conditions, {name: term or UNKNOWN for name, term in _flat(values)})

    def _ways(self, decision: Decision, premises: Sequence[Premise]) -> Iterator[Way]:
        logic = decision.logic
        if logic is None or (
            isinstance(logic, DecisionTable) and not effective_policy(logic).single
        ):
            raise OpaqueError("its result is not that of one row")
        yield from (Way(p.conditions, None, p.failure) for p in premises if p.failure)
        premises = [each for each in premises if not each.failure]
        ways: Iterator[Way]
        if isinstance(logic, Expression):
            ways = (way for each in premises for way in self._literal(decision, logic, each))
        elif len(premises) * len(logic.rows) > MAX_ALTERNATIVES:
            raise OpaqueError("it can go too many ways")
        else:
            ways = self._rows(decision, logic, premises)
        for way in ways:
            if all(truth(each) is not False for each in way.conditions):
                yield way._replace(conditions=tuple(c for c in way.conditions if not truth(c)))

    def _literal(self, decision: Decision, logic: Expression, premise: Premise) -> Iterator[Way]:
        label, terms = repr(decision.name), dict(premise.terms)
        pending = [(premise.conditions, substituted(self._syntax.value(logic), terms))]
        while pending:
            given, term = pending.pop()
            functor = term.functor if isinstance(term, Compound) else ""
            if isinstance(term, Compound) and functor == "if" and len(term.arguments) == 3:
                test = _holds(term.arguments[0], logic.dialect)
                pending.append(((*given, negation(test)), term.arguments[2]))
                pending.append(((*given, test), term.arguments[1]))
            elif functor in _TESTS or (functor in ("and", "or") and _is_feel(logic)):
                true, false = (_holds(t, logic.dialect) for t in (term, Compound("not", (term,))))
                yield Way((*given, true), Evaluated(True), label)
                yield Way((*given, false), Evaluated(False), label)
                yield Way((*given, negation(true), negation(false)), Evaluated(None), label)
            else:
                yield Way(given, Evaluated(_fixed(term, logic.dialect, decision.variable)), label)

    def row_conditions(self, table: DecisionTable, premise: Premise) -> list[Condition]:
        """When each row of a table matches."""
        known: dict[tuple[int, Expression], Condition] = {}
        for row in table.rows:
            for key in enumerate(row.tests):
                if key not in known:
                    known[key] = self.passes(table.inputs[key[0]], key[1], premise)
        cells = ([known[key] for key in enumerate(row.tests)] for row in table.rows)
        return [conjunction([cell for cell in each if cell is not TRUE]) for each in cells]

    def passes(self, column: Column, cell: Expression, premise: Premise) -> Condition:
        """When the input of a column passes a cell."""
        heading = column.expression or Expression("")
        joint = " " if cell.text.startswith(("<", ">", "=", "!=")) else " is "
        text, terms = f"{heading.text}{joint}{cell.text}", dict(premise.terms)
        try:
            if (test := self._syntax.test(cell)) is ANYTHING:
                return TRUE
            subject = substituted(self._syntax.value(heading), terms)
            if heading.dialect != cell.dialect and not isinstance(subject, Variable | Constant):
                return OpaqueCondition(text)
            test = substituted(
                test, terms | dict.fromkeys((SUBJECT.name, column.item.name), subject)
            )
            passed = _holds(test, cell.dialect)
        except OpaqueError:
            return OpaqueCondition(text)
        return passed if passed in (TRUE, FALSE) else replace(passed, text=text)

    def outputs(self, table: DecisionTable, cells: Sequence[Expression | None]) -> Outputs:
        """The values of some output entries. Each that is no constant is `UNKNOWN`."""
        values = []
        for column, cell in zip(table.outputs, cells, strict=True):
            item = DataItem() if is_python(table) else column.item
            try:
                values.append(cell and _fixed(self._syntax.value(cell), cell.dialect, item))
            except OpaqueError:
                values.append(UNKNOWN)
        return tuple(values)

    def _rows(
        self, decision: Decision, table: DecisionTable, premises: Sequence[Premise]
    ) -> Iterator[Way]:
        policy, name = effective_policy(table), repr(decision.name)
        outputs = [self.outputs(table, row.outputs) for row in table.rows]
        defaults = [column.expression for column in table.outputs]
        fallback = (self.outputs(table, defaults),) if any(defaults) else ()
        rivals = self._rivals(table, outputs)
        for premise, (number, own) in product(premises, enumerate([*outputs, None])):
            if not number:
                matches = self.row_conditions(table, premise)
            if own is None:
                result = Evaluated(table_value(table, policy, fallback), (), fallback)
                yield Way(
                    (*premise.conditions, *map(negation, matches)), result, f"no row of {name}"
                )
                continue
            label, given = f"row {number + 1} of {name}", (*premise.conditions, matches[number])
            earlier, clashing = ([matches[n] for n in each] for each in rivals[number])
            given += tuple(map(negation, earlier))
            result = Evaluated(table_value(table, policy, [own]), (number + 1,), (own,))
            yield Way((*given, *map(negation, clashing)), result, label)
            if clashing:
                yield Way((*given, disjunction(clashing)), None, f"{label}, and another")

    def _rivals(
        self, table: DecisionTable, outputs: Sequence[Outputs]
    ) -> list[tuple[list[int], list[int]]]:
        """For each row, the others that go before it, and those that must not match with it."""
        policy = effective_policy(table)
        regions = Regions(table, self._syntax, [DataItem()] * len(table.inputs))
        meeting = [regions.meeting(box) & ~(1 << n) for n, box in enumerate(regions.boxes)]
        if sum(each.bit_count() for each in meeting) > 2 * MAX_OVERLAPS:
            raise OpaqueError("too many of its rows overlap")
        is_by_output = policy in (HitPolicy.ANY, HitPolicy.PRIORITY)
        if is_by_output and any(UNKNOWN in outputs[n] for n, each in enumerate(meeting) if each):
            raise OpaqueError("which row wins depends on computed outputs")
        is_ranked = policy is HitPolicy.PRIORITY
        order = [
            (rank(table, each, self._syntax) if is_ranked and meeting[n] else (), n)
            for n, each in enumerate(outputs)
        ]

        def clashes(one: int, other: int) -> bool:
            differ = policy is HitPolicy.ANY and not same_outputs(outputs[one], outputs[other])
            return other > one and (differ or policy is HitPolicy.UNIQUE)

        return [
            (
                [other for other in members(others) if order[other] < order[number]],
                [other for other in members(others) if clashes(number, other)],
            )
            for number, others in enumerate(meeting)
        ]


def _is_feel(expression: Expression) -> bool:
    return expression.dialect == Dialect.FEEL


def _holds(term: Term, dialect: str) -> Condition:
    if _has_unknown(term):
        raise OpaqueError("it tests a computed value")
    match term:  # a column whose input is a test itself
        case Compound("=", (Compound(sign) as test, Constant(bool(wanted)))) if sign in _TESTS:
            return _holds(test if wanted else Compound("not", (test,)), dialect)
    with suppress(OpaqueError):
        if not any(term_variables(term)) and isinstance(
            value := constant(term, dialect), bool | None
        ):
            return TRUE if value else FALSE
    return condition(term, dialect)


def _has_unknown(term: Term) -> bool:
    return term == UNKNOWN or (
        isinstance(term, Compound) and any(map(_has_unknown, term.arguments))
    )


def _fixed(term: Term, dialect: str, item: DataItem) -> Value:
    """The value of a term that has one whatever the inputs, and that no engine would convert."""
    try:
        value = constant(term, dialect)
    except OpaqueError:
        return UNKNOWN
    return value if value is None or declared_type(item.type) in ("", type_of(value)) else UNKNOWN


def _flat(values: Mapping[str, Value], prefix: str = "") -> Iterator[tuple[str, Term | None]]:
    """Each variable, and each part of one by its path, with its term if it has one."""
    for name, value in values.items():
        plain = to_python(value) if isinstance(value, Decimal) else value
        is_exact = not isinstance(plain, float) or Decimal(repr(plain)) == value
        is_plain = isinstance(plain, str | int | float) and is_exact
        yield prefix + name, NULL if value is None else Constant(plain) if is_plain else None
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
