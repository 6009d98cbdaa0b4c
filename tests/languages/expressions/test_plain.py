import random

import pytest

from ppl_rdf.languages.expressions import expression_text, parse_expression
from ppl_rdf.model.conditions import And, Atom, Not, OpaqueCondition, Or, condition_text
from ppl_rdf.model.terms import Compound, Constant, Variable


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("${a > 1 && b}", "(and (> $a 1) (= $b true))"),
        ("#{!done || n ne -2.5}", "(or (not (= $done true)) (!= $n -2.5))"),
        ("a or b and c", "(or (= $a true) (and (= $b true) (= $c true)))"),
        ("(a or b) and c", "(and (or (= $a true) (= $b true)) (= $c true))"),
        ("= amount > 2000", "(> $amount 2000)"),
        ("(a + 1) * 2 <= b - c - 1", "(<= (* (+ $a 1) 2) (- (- $b $c) 1))"),
        ("Service Level == 'Premium'", '(= $Service Level "Premium")'),
        ("not(bpmn:getDataObject('paid'))", "(not (= $paid true))"),
        ("$price lt 5 and true()", "(and (< $price 5) (True))"),
        ("${order.isLate(3)}", "(order.isLate 3)"),
        ("${empty items}", "(empty $items)"),
        ("${x != null}", "(!= $x null)"),
        ("every x, y satisfies x < y", "(forall [$x $y] (< $x $y))"),
        ("false", "(False)"),
        (
            '= some r in risks satisfies r = "red"',
            '(exists [$r] (and (in $r $risks) (= $r "red")))',
        ),
    ],
)
def test_meaning(text, meaning):
    condition = parse_expression(text)
    assert condition.text == text
    assert condition_text(type(condition)(*_parts(condition))) == meaning


def _parts(condition):
    return [getattr(condition, name) for name in condition.__match_args__]


@pytest.mark.parametrize(
    "text",
    [
        *("", "the amount seems high", "a >", "5", "a + 1", "${a} and ${b}", "'open"),
        *("!a == b", "/order/total > 5", "a > 1e999", "a > ²"),
        "(" * 500 + "a" + ")" * 500,
        "a = " + "+".join("1" * 500),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_not_understood_is_opaque(text):
    assert parse_expression(text) == OpaqueCondition(text)


def random_condition(rng, depth):
    def term(depth):
        if depth and rng.random() < 0.3:
            return Compound(rng.choice(["+", "-", "*", "max"]), (term(depth - 1), term(depth - 1)))
        names = map(Variable, ["x", "two words", "a-b", "or", "eq"])
        return rng.choice([*names, *map(Constant, [1, -2.5, 'say "no"\n\\', True])])

    kind = rng.choice([And, Or, Not, Atom]) if depth else Atom
    if kind is Atom:
        return Atom(rng.choice(["=", "!=", "<", ">=", "Has-Part"]), (term(2), term(2)))
    parts = tuple(random_condition(rng, depth - 1) for _ in range(rng.randint(2, 3)))
    return Not(parts[0]) if kind is Not else kind(parts)


def test_what_is_printed_reads_back():
    rng = random.Random(1)
    for _ in range(300):
        condition = random_condition(rng, 3)
        assert parse_expression(expression_text(condition)) == condition


def test_source_text_is_printed_only_if_it_says_the_same():
    assert expression_text(parse_expression("${n gt 1}")) == "${n gt 1}"
    assert expression_text(Atom(">", (Variable("n"), Constant(2)), text="${n gt 1}")) == "n > 2"
