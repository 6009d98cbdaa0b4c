import operator
import random
from itertools import product

import pytest

from ppl_rdf.behaviour.satisfiability import Caveat, Solver, decide
from ppl_rdf.languages.expressions import parse_expression
from ppl_rdf.model.comparisons import holds
from ppl_rdf.model.conditions import And, Atom, Not, Or
from ppl_rdf.model.terms import Constant, Variable
from tests.external import module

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


def is_true(tested, values):
    match tested:
        case Atom(order, terms):
            sides = (values[t.name] if isinstance(t, Variable) else t.value for t in terms)
            return getattr(operator, ORDERS[order])(*sides)
        case Not(operand):
            return not is_true(operand, values)
    return (all if isinstance(tested, And) else any)(is_true(p, values) for p in tested.operands)


def test_against_trying_all_values():
    chance = random.Random(0)
    worlds = [{"x": x / 2, "y": y / 2} for x, y in product(range(-1, 6), repeat=2)]
    for _ in range(400):
        assumed, tested = condition(chance, 2), condition(chance, 2)
        outcomes = {is_true(tested, values) for values in worlds if is_true(assumed, values)}
        if outcomes:
            assert decide([assumed], tested) is (outcomes.pop() if len(outcomes) == 1 else None)


def gap(*texts, nullable=()):
    flows = [parse_expression(text) for text in texts]
    return Solver(flows, nullable).solve([Not(flow) for flow in flows])


@pytest.mark.parametrize(
    ("texts", "values", "caveat"),
    [
        (["x > 1000", "x < 1000"], {"x": 1000}, None),
        (["x <= 9.99", "x >= 10"], {"x": 9.995}, None),
        (["x <= 10", "x >= 11"], {"x": 10.5}, Caveat.FRACTION),
        (["x <= 10", "x >= 12"], {"x": 11}, None),
        (["x == 'a'", "x == 'b'"], {"x": "other"}, Caveat.UNLISTED_STRING),
        (["${x == '1'}", "${x != 1}"], {"x": "01"}, Caveat.UNLISTED_STRING),
        (["= x > 5", "= x <= 5 and is defined(x)"], {"x": None}, Caveat.NULL),
        (["${a && b}", "${!a}"], {"a": True, "b": False}, None),
        (["2 * x + 1 > 9", "x < 4"], {"x": 4}, None),
        (['= list contains(x, "a")', '= not(list contains(x, "b"))'], {"x": ["b"]}, None),
        (["x > 5", "it looks fine"], {"x": 4}, Caveat.OPAQUE),
        (["${x.isA()}", "${x.isB()}"], {}, Caveat.OPAQUE),
    ],
)
def test_what_a_gap_needs(texts, values, caveat):
    known = None if caveat is Caveat.OPAQUE else True
    assert gap(*texts) == (known, values, {caveat} - {None})


@pytest.mark.parametrize(
    "texts",
    [
        ["= x", "= not(x)"],
        ["${x == 'true'}", "${!x}"],
        ["${x.size() > 0}", "${x.isEmpty()}"],
        ["a * b > c", "c >= a * b"],
        ["a < b", "b < c", "c <= a"],
        ["${bean.check()}", "${!bean.check()}"],
    ],
)
def test_flows_with_no_gap(texts):
    assert gap(*texts).satisfiable is False


def test_there_is_room_for_ordered_variables_between_two_bounds():
    for text in ("0 < x < y < z < 1", "'a' < x < y < z < 'b'"):
        chain = parse_expression(text)
        assert holds(chain, Solver([chain]).solve([chain]).values)


def test_null_is_a_value_only_where_it_is_allowed():
    assert gap("= x", "= not(x)", nullable=["x"]) == (True, {"x": None}, {Caveat.NULL})
    solver = Solver([parse_expression("= x")])
    assert solver.satisfiable([parse_expression("= x = null")])
    assert not solver.satisfiable([Not(parse_expression(text)) for text in ("= x", "= not(x)")])


def test_a_string_that_only_another_test_names_is_unlisted():
    a, b, c = (parse_expression(f"x == '{text}'") for text in "abc")
    assert Solver([a, b, c]).solve([Not(a), Not(b)]).caveats == {Caveat.UNLISTED_STRING}
    assert Solver([a, b, c]).solve([Not(a), Not(b), Or((a, b, c))]) == (True, {"x": "c"}, set())


def test_a_search_past_the_limit_is_not_known(monkeypatch):
    monkeypatch.setattr("ppl_rdf.behaviour.satisfiability.search.MAX_STEPS", 3)
    assert gap("a and b", "a and not b", "not a and b", "not a and not b").satisfiable is None


def twins(z3, chance, depth):
    """A random condition in FEEL, and z3's formulas for its being true and its being false."""
    if depth:
        (a, a_true, a_false), (b, b_true, b_false) = (
            twins(z3, chance, chance.randrange(depth)) for _ in range(2)
        )
        return chance.choice(
            [
                (f"({a} and {b})", z3.And(a_true, b_true), z3.Or(a_false, b_false)),
                (f"({a} or {b})", z3.Or(a_true, b_true), z3.And(a_false, b_false)),
                (f"not({a})", a_false, a_true),
            ]
        )
    one, other = chance.sample("xyz", 2)
    order, bound = chance.choice(list(ORDERS)), chance.choice(["0", "1", "1.5", "4"])
    compare, word = getattr(operator, ORDERS[order]), chance.choice("ab")
    n, is_null = z3.Real("n"), z3.Bool("n is null")
    null_passes = z3.BoolVal(order == "!=")
    null_fails = z3.BoolVal(order == "=")
    passes = compare(n, z3.RealVal(bound))
    two_valued = [
        (f"{one} {order} {bound}", compare(z3.Real(one), z3.RealVal(bound))),
        (f"{one} {order} {other}", compare(z3.Real(one), z3.Real(other))),
        (f"3 - 2 * {one} {order} {bound}", compare(3 - 2 * z3.Real(one), z3.RealVal(bound))),
        (f's = "{word}"', z3.Int("s") == ord(word)),
        (f'list contains(xs, "{word}")', z3.Bool(f"has {word}")),
        (word, z3.Bool(word)),
        ("n = null", is_null),
    ]
    nullable = (
        f"n {order} {bound}",
        z3.If(is_null, null_passes, passes),
        z3.If(is_null, null_fails, z3.Not(passes)),
    )
    return chance.choice([*((text, f, z3.Not(f)) for text, f in two_valued), nullable])


def test_against_z3(count=150):
    z3, chance, seen = module("z3"), random.Random(0), []
    for _ in range(count):
        made = [twins(z3, chance, 2) for _ in range(chance.randint(2, 9))]
        conditions = [parse_expression(f"= {text}") for text, _, _ in made]
        oracle = z3.SimpleSolver()
        oracle.add(*(true for _, true, _ in made))
        seen.append(oracle.check() == z3.sat)
        solution = Solver(conditions, nullable=["n"]).solve(conditions)
        assert solution.satisfiable is seen[-1], [text for text, _, _ in made]
        assert not seen[-1] or all(holds(each, solution.values) for each in conditions)
    assert count / 5 < sum(seen) < count * 4 / 5


def test_a_coerced_string_may_spell_its_number_in_another_way():
    test = parse_expression("${x == 1 && x != '1'}")
    assert Solver([test]).solve([test]).satisfiable
