"""Filling a formula's variables with objects, and settling all that no action can change."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from ppl_rdf.languages.hddl.formulas import COMPARISONS, NUMERIC_EFFECTS
from ppl_rdf.model.conditions import TRUE, And, Atom, Condition, Exists, ForAll, Not, Or, When
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.sources import Declaration
from ppl_rdf.model.terms import Compound, Constant, Parameter, Term
from ppl_rdf.planning.ground_task import (
    ALWAYS,
    NEVER,
    Expression,
    GroundAction,
    GroundCondition,
    GroundEffect,
    Number,
    NumericEffect,
    NumericOperation,
    NumericVariable,
    combine,
    exact,
    fixed,
    operate,
)
from ppl_rdf.planning.instances import (
    ADDITIVE_EFFECTS,
    ARITHMETIC,
    NEGATED,
    Fact,
    Instance,
    fluents,
    ground,
)

MAX_BINDINGS = 3_000_000

Binding = Mapping[str, str]


class GroundingBudget:
    """Counts the bindings tried, so that a problem too large to ground is refused."""

    def __init__(self) -> None:
        self.bindings = 0

    def spend(self, bindings: int) -> None:
        self.bindings += bindings
        if self.bindings > MAX_BINDINGS:
            message = f"grounding this problem needs more than {MAX_BINDINGS:,} bindings"
            raise InputError.at(message)


def linear_counters(instance: Instance) -> frozenset[str]:
    """The counters in which the metric is linear. States need not hold their values."""
    terms = (term for _, term in _summands(instance, instance.metric))
    tangled = (t for t in terms if isinstance(t, Compound) and t.functor in ARITHMETIC)
    return instance.counters - {fluent.functor for term in tangled for fluent in fluents(term)}


def _summands(instance: Instance, term: Term) -> list[tuple[Term, Term]]:
    """An expression as a sum of terms, each with a factor that no action changes."""

    def steady(part: Term) -> bool:
        return not any(f.functor in instance.changing_functions for f in fluents(part))

    def scaled(part: Term, symbol: str, by: Term) -> list[tuple[Term, Term]]:
        return [(Compound(symbol, (factor, by)), t) for factor, t in _summands(instance, part)]

    match term:
        case Compound("+", parts):
            return [summand for part in parts for summand in _summands(instance, part)]
        case Compound("-", (part,)):
            return scaled(part, "*", Constant(-1))
        case Compound("-", (first, second)):
            return _summands(instance, first) + scaled(second, "*", Constant(-1))
        case Compound("*" | "/" as symbol, (part, factor)) if steady(factor):
            return scaled(part, symbol, factor)
        case Compound("*", (factor, part)) if steady(factor):
            return scaled(part, "*", factor)
        case _:
            return [(Constant(1), term)]


class Instantiator:
    """Gives each changing atom its bit and each changing number its slot, as they are met."""

    def __init__(self, instance: Instance, tallied: frozenset[str]) -> None:
        self.instance = instance
        self.tallied = tallied
        self.effort = GroundingBudget()
        self.bits: dict[Fact, int] = {}
        self.slots: dict[Fact, NumericVariable] = {}
        self.weights: dict[Fact, Number] = {}
        shares: list[Expression] = [0]
        for factor, term in _summands(instance, instance.metric):
            weight = operate("*", self.number(factor, {}), -1 if instance.maximises else 1)
            additive = isinstance(term, Compound) and instance.changing_functions.get(term.functor)
            if isinstance(term, Compound) and additive and (amount := fixed(weight)) is not None:
                fluent = ground(term.functor, term.arguments, {})
                self.weights[fluent] = self.weights.get(fluent, 0) + amount
            else:
                shares.append(operate("*", weight, self.number(term, {})))
        self.remainder = combine("+", shares)

    def bit(self, atom: Fact) -> int:
        return self.bits.get(atom) or self.bits.setdefault(atom, 1 << len(self.bits))

    def action(self, schema: Declaration, binding: Binding) -> GroundAction | None:
        """The action with these arguments, or None if it can never be taken."""
        precondition = self.test(schema.precondition or TRUE, binding)
        if precondition is NEVER:
            return None
        parts: dict[GroundCondition, list[GroundEffect]] = {ALWAYS: []}
        for part in self.effects(schema.effect or TRUE, binding, ALWAYS):
            parts.setdefault(part.test, []).append(part)
        effects = tuple(_merged(test, each) for test, each in parts.items())
        if effects[0].cost is None:
            return None
        name = Fact(schema.name.key, tuple(binding[p.name] for p in schema.parameters))
        return GroundAction(name, precondition, effects)

    def test(self, condition: Condition, binding: Binding, wanted: bool = True) -> GroundCondition:
        """The test that a condition has the `wanted` truth value."""
        match condition:
            case Atom():
                return self.literal(condition, binding, wanted)
            case Not(operand):
                return self.test(operand, binding, not wanted)
            case And(parts) | Or(parts):
                tests = (self.test(part, binding, wanted) for part in parts)
            case Exists(variables, operand) | ForAll(variables, operand):
                tests = (self.test(operand, b, wanted) for b in self.extensions(binding, variables))
            case _:
                raise AssertionError(condition)  # refused when the instance was checked
        return _all(tests) if isinstance(condition, And | ForAll) == wanted else _any(tests)

    def literal(self, atom: Atom, binding: Binding, wanted: bool) -> GroundCondition:
        instance, symbol = self.instance, atom.predicate
        if symbol in COMPARISONS and (symbol != "=" or instance.compares_numbers(atom)):
            left, right = (self.number(instance.numeric(side), binding) for side in atom.arguments)
            value = operate(symbol if wanted else NEGATED[symbol], left, right)
            if isinstance(value, NumericOperation):
                return GroundCondition(comparisons=(value,))
            return ALWAYS if value else NEVER
        fact = ground(symbol, atom.arguments, binding)
        if symbol in instance.changing_predicates:
            return GroundCondition(self.bit(fact)) if wanted else GroundCondition(0, self.bit(fact))
        true = len(set(fact.objects)) == 1 if symbol == "=" else fact in instance.facts
        return ALWAYS if true == wanted else NEVER

    def effects(
        self, effect: Condition, binding: Binding, test: GroundCondition
    ) -> Iterator[GroundEffect]:
        match effect:
            case Atom(operation) if operation in NUMERIC_EFFECTS:
                yield self.change(effect, binding)._replace(test=test)
            case Atom(predicate, arguments):
                yield GroundEffect(test, self.bit(ground(predicate, arguments, binding)))
            case Not(Atom(predicate, arguments)):
                yield GroundEffect(test, 0, self.bit(ground(predicate, arguments, binding)))
            case And(parts):
                for part in parts:
                    yield from self.effects(part, binding, test)
            case ForAll(variables, operand):
                for extended in self.extensions(binding, variables):
                    yield from self.effects(operand, extended, test)
            case When(condition, consequence):
                if (both := _all((test, self.test(condition, binding)))) is not NEVER:
                    yield from self.effects(consequence, binding, both)

    def change(self, effect: Atom, binding: Binding) -> GroundEffect:
        operation, function = effect.predicate, self.instance.target(effect)
        fluent = ground(function.functor, function.arguments, binding)
        amount = self.number(self.instance.numeric(effect.arguments[1]), binding)
        if operation not in ADDITIVE_EFFECTS:
            slot = self.slot(fluent)
            if operation != "assign":
                amount = operate("*" if operation == "scale-up" else "/", slot, amount)
            return GroundEffect(changes=(NumericEffect(slot.place, amount, additive=False),))
        amount = operate("*", ADDITIVE_EFFECTS[operation], amount)
        weight = self.weights.get(fluent, 0)
        if fluent.symbol in self.tallied:
            defined = fluent in self.instance.values
            return GroundEffect(cost=operate("*", weight, amount) if defined else None)
        change = NumericEffect(self.slot(fluent).place, amount, additive=True)
        return GroundEffect(changes=(change,), cost=weight and operate("*", weight, amount))

    def number(self, term: Term, binding: Binding) -> Expression:
        match term:
            case Constant(int(value) | float(value)):
                return exact(value)
            case Compound("-", (part,)):
                return operate("-", 0, self.number(part, binding))
            case Compound(symbol, parts) if symbol in ARITHMETIC:
                return combine(symbol, [self.number(part, binding) for part in parts])
            case Compound(function, arguments):
                fluent = ground(function, arguments, binding)
                if function in self.instance.changing_functions:
                    return self.slot(fluent)
                given = self.instance.values.get(fluent)
                return None if given is None else exact(given)
            case _:
                raise AssertionError(term)  # refused when the instance was checked

    def slot(self, fluent: Fact) -> NumericVariable:
        return self.slots.setdefault(fluent, NumericVariable(len(self.slots)))

    def extensions(self, binding: Binding, variables: Sequence[Parameter]) -> Iterator[Binding]:
        """The binding with each way of filling these further variables."""
        names = [variable.name for variable in variables]
        for objects in product(*map(self.instance.candidates, variables)):
            self.effort.spend(1)
            yield {**binding, **dict(zip(names, objects, strict=True))}


def _merged(test: GroundCondition, parts: Sequence[GroundEffect]) -> GroundEffect:
    add = delete = 0
    for part in parts:
        add, delete = add | part.add, delete | part.delete
    changes = tuple(change for part in parts for change in part.changes)
    cost = combine("+", [part.cost for part in parts if part.cost != 0] or [0])
    return GroundEffect(test, add, delete, changes, cost)


def _all(tests: Iterable[GroundCondition]) -> GroundCondition:
    true = false = 0
    comparisons: list[NumericOperation] = []
    choices: list[tuple[GroundCondition, ...]] = []
    for test in tests:
        true, false = true | test.true, false | test.false
        if test is NEVER or true & false:
            return NEVER
        comparisons += test.comparisons
        choices += test.choices
    joined = GroundCondition(true, false, tuple(comparisons), tuple(choices))
    return ALWAYS if joined == ALWAYS else joined


def _any(tests: Iterable[GroundCondition]) -> GroundCondition:
    options: dict[GroundCondition, None] = {}
    for test in tests:
        if test is ALWAYS:
            return ALWAYS
        if test is not NEVER:
            options[test] = None
    if len(options) > 1:
        return GroundCondition(choices=(tuple(options),))
    return next(iter(options), NEVER)
