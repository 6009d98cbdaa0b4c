import operator
import random
from itertools import product

import pytest

from ppl_rdf.behaviour.satisfiability import decide
from ppl_rdf.languages.expressions import parse_expression
from ppl_rdf.model.conditions import And, Atom, Not, Or
from ppl_rdf.model.terms import Constant, Variable

ORDERS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


@pytest.mark.parametrize(
    ("assumed", "tested", "value"),
    [
        ("2000 < a", "a >= 2000", True),
        ("a > b", "b >= a", False),
        ("a > b", "a != b", True),
        ("region == 'south'", "region == 'north'", False),
        ("region != 'south'", "region == 'north'", None),
        ("approved", "!approved", False),
        ("approved == false", "approved != true", True),
        ("a == 1", "a == 1.0", True),
        ("a > 1 || b > 1", "a > 0", None),
        ("a > 1e308", "a < 0", False),
        ("a > 9007199254740992", "a >= 9007199254740993", None),
        ("a == 1" + "0" * 400, "a > 5", True),
    ],
)
def test_examples(assumed, tested, value):
    assert decide([parse_expression(assumed)], parse_expression(tested)) is value


def condition(chance, depth):
    if depth == 0:
        terms = [Variable(chance.choice("xy")), Constant(chance.randrange(3))]
        chance.shuffle(terms)
        return Atom(chance.choice(list(ORDERS)), tuple(terms))
    parts = tuple(condition(chance, chance.randrange(depth)) for _ in range(2))
    return chance.choice([And(parts), Or(parts), Not(parts[0])])


def holds(tested, values):
    match tested:
        case Atom(order, terms):
            sides = (values[t.name] if isinstance(t, Variable) else t.value for t in terms)
            return getattr(operator, ORDERS[order])(*sides)
        case Not(operand):
            return not holds(operand, values)
    return (all if isinstance(tested, And) else any)(holds(p, values) for p in tested.operands)


def test_against_trying_all_values():
    chance = random.Random(0)
    worlds = [{"x": x / 2, "y": y / 2} for x, y in product(range(-1, 6), repeat=2)]
    for _ in range(400):
        assumed, tested = condition(chance, 2), condition(chance, 2)
        outcomes = {holds(tested, values) for values in worlds if holds(assumed, values)}
        if outcomes:
            assert decide([assumed], tested) is (outcomes.pop() if len(outcomes) == 1 else None)
