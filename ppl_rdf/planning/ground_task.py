"""Ground planning tasks, and what an action does to a state.

A set of atoms is a number with one bit for each. Arithmetic is exact. A function with no value,
like a division by zero, is None: no comparison holds of it, and an action that would use it in
an effect cannot be taken.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ppl_rdf.planning.instances import Fact

if TYPE_CHECKING:
    from fractions import Fraction

Number: TypeAlias = "int | Fraction"
Expression: TypeAlias = "Number | NumericVariable | NumericOperation | None"


class NumericVariable(NamedTuple):
    """One of the numbers that a state holds."""

    place: int


class NumericOperation(NamedTuple):
    """An arithmetic operation or a comparison."""

    symbol: str
    left: Expression
    right: Expression


class GroundCondition(NamedTuple):
    """A condition with no variables.

    Atoms that must be true and false, comparisons, and choices with one option to hold.
    """

    true: int = 0
    false: int = 0
    comparisons: tuple[NumericOperation, ...] = ()
    choices: tuple[tuple["GroundCondition", ...], ...] = ()


class NumericEffect(NamedTuple):
    """A change to a number: `amount` is added if `additive`, and else is its new value."""

    place: int
    amount: Expression
    additive: bool


class GroundEffect(NamedTuple):
    """What an action adds, deletes, changes and costs if `test` holds. Atoms are bits."""

    test: GroundCondition = GroundCondition()
    add: int = 0
    delete: int = 0
    changes: tuple[NumericEffect, ...] = ()
    cost: Expression = 0


class GroundAction(NamedTuple):
    """An action with an object for each parameter. Its first effect has no test."""

    name: Fact
    precondition: GroundCondition
    effects: tuple[GroundEffect, ...]


class State(NamedTuple):
    """The atoms that are true, as bits, and the value of each numeric variable."""

    atoms: int
    values: tuple["Number | None", ...] = ()


class GroundTask(NamedTuple):
    """A planning problem with no variables: atoms, actions, a start and a goal.

    The cost of a plan, to be minimised, is that of its steps plus `remainder` at its end.

    A task is `plain` if it is STRIPS with negation and fixed costs, and `rising` if nothing can
    lower the cost of a plan as it grows.
    """

    atoms: Sequence[Fact]
    actions: Sequence[GroundAction]
    start: State
    goal: GroundCondition
    remainder: Expression
    plain: bool
    rising: bool


ALWAYS = GroundCondition()
NEVER = GroundCondition(choices=((),))


def exact(value: float) -> Number:
    """The number that a decimal stands for."""
    if isinstance(value, int):
        return value
    from fractions import Fraction

    fraction = Fraction(repr(value))
    return fraction.numerator if fraction.denominator == 1 else fraction


def _divide(dividend: Number, divisor: Number) -> "Number | None":
    from fractions import Fraction

    return Fraction(dividend, divisor) if divisor else None


_OPERATORS: Mapping[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def operate(symbol: str, left: Expression, right: Expression) -> Expression:
    """The value of an operation if its operands have values, else the operation."""
    if left is None or right is None:
        return None
    if isinstance(left, tuple) or isinstance(right, tuple):
        return NumericOperation(symbol, left, right)
    value: Expression = _OPERATORS[symbol](left, right)
    return value


def combine(symbol: str, operands: Sequence[Expression]) -> Expression:
    """An operation on any number of operands, as a balanced tree, which is never deep."""
    if len(operands) == 1:
        return operands[0]
    half = len(operands) // 2
    return operate(symbol, combine(symbol, operands[:half]), combine(symbol, operands[half:]))


def evaluate(expression: Expression, state: State) -> "Number | None":
    """The value of an expression in a state, or None if it has none."""
    if isinstance(expression, NumericVariable):
        return state.values[expression.place]
    if isinstance(expression, NumericOperation):
        left, right = evaluate(expression.left, state), evaluate(expression.right, state)
        return None if left is None or right is None else _OPERATORS[expression.symbol](left, right)
    return expression


def holds(test: GroundCondition, state: State) -> bool:
    """Whether a condition is true in a state."""
    true, false, comparisons, choices = test
    if state.atoms & true != true or state.atoms & false:
        return False
    for comparison in comparisons:
        if not evaluate(comparison, state):
            return False
    return not choices or all(any(holds(option, state) for option in each) for each in choices)


def apply(action: GroundAction, state: State) -> "tuple[State, Number] | None":
    """The next state and the step's cost, or None if the action cannot be taken.

    Effects are simultaneous. An atom both added and deleted is added. Several changes to one
    number must all be additive.
    """
    if not holds(action.precondition, state):
        return None
    add = delete = 0
    cost: Number = 0
    changes: list[NumericEffect] = []
    for effect in action.effects:
        if effect.test is ALWAYS or holds(effect.test, state):
            if (price := evaluate(effect.cost, state)) is None:
                return None
            add, delete, cost = add | effect.add, delete | effect.delete, cost + price
            changes += effect.changes
    values = _changed(state, changes) if changes else state.values
    return None if values is None else (State(state.atoms & ~delete | add, values), cost)


def _changed(state: State, changes: Sequence[NumericEffect]) -> "tuple[Number | None, ...] | None":
    values = list(state.values)
    added_to: dict[int, bool] = {}
    for place, expression, additive in changes:
        amount, before = evaluate(expression, state), values[place] if additive else 0
        if amount is None or before is None:
            return None
        if place in added_to and not (additive and added_to[place]):
            return None
        values[place], added_to[place] = before + amount, additive
    return tuple(values)


def is_simple(test: GroundCondition) -> bool:
    """Whether a test is only about single atoms."""
    return not test.comparisons and not test.choices


def fixed(expression: Expression) -> "Number | None":
    """The value of an expression that is the same in every state."""
    return None if isinstance(expression, tuple) else expression
