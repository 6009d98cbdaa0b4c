"""Random conditions mean what Python, feelin and libxml2's XPath say that they mean."""

import json
import random
import subprocess
from pathlib import Path

import pytest
from lxml import etree

from ppl_rdf.behaviour.satisfiability import Solver
from ppl_rdf.languages.expressions import Dialect, parse_expression
from ppl_rdf.model.comparisons import holds
from ppl_rdf.model.conditions import OpaqueCondition
from tests.external import ROOT, program

ORDERS = ["<", "<=", ">", ">="]


def formula(rng, forms, tests, depth=3):
    if not depth or rng.random() < 0.25:
        return rng.choice(tests).format(
            n=rng.choice("xy"),
            m=rng.choice("xy"),
            k=rng.choice([0, 1, 2, 2.5, -1]),
            j=rng.choice([3, 4]),
            s=rng.choice(["a", "b", "1"]),
            order=rng.choice(ORDERS),
        )
    return rng.choice(forms).format(*(formula(rng, forms, tests, depth - 1) for _ in range(3)))


def read(text, dialect):
    condition = parse_expression(text, dialect)
    assert not isinstance(condition, OpaqueCondition), text
    return condition


def world(rng, missing=()):
    numbers = [-2, -1, 0, 1, 2, 2.5, 3, 4, *missing]
    return {
        "x": rng.choice(numbers),
        "y": rng.choice(numbers),
        "s": rng.choice(["a", "b", "", "1", *missing]),
        "p": rng.choice([True, False, *missing]),
        "xs": rng.choice([[], ["a"], ["a", "b"], ["c"], *missing]),
    }


PYTHON_FORMS = ["{} and {}", "{} or {}", "not {}", "({})", "not ({})", "({} if ({}) else {})"]
PYTHON_TESTS = [
    *("{n} {order} {k}", "{n} == {k}", "{n} != {m}", "{k} {order} {n} {order} {j}", "{n}", "s"),
    *("p", "xs", "s == '{s}'", "s in ('a', '{s}')", "{n} not in [1, {k}]", "'{s}' in xs"),
    *("{n} is None", "s is not None", "p is True", "p == 1", "{n} == True", "{n} == '{s}'"),
    *("{n} * 2 - 1 {order} {k}", "{n} % {j} == 1", "{n} // 2 > {m}", "-{n} / 2 < {k}"),
    *("{n} + p > {k}", "{n} - {m}", "s + 'a' == 'aa'", "'a' in s", "xs == ['a']"),
]


def test_python_conditions_agree_with_python(count=500):
    rng, compared = random.Random(0), 0
    for _ in range(count):
        text = formula(rng, PYTHON_FORMS, PYTHON_TESTS)
        condition, code = read(text, Dialect.PYTHON), compile(text, "", "eval")
        for values in (world(rng, [None]) for _ in range(8)):
            try:
                expected = bool(eval(code, {}, values))
            except TypeError:
                continue
            compared += 1
            assert holds(condition, values) is expected, (text, values)
    assert compared > count * 6


def test_examples_for_python_conditions_satisfy_python(count=300):
    rng, compared = random.Random(1), 0
    for _ in range(count):
        text = formula(rng, PYTHON_FORMS, PYTHON_TESTS, depth=2)
        condition = read(text, Dialect.PYTHON)
        solution = Solver([condition]).solve([condition])
        for values in [solution.values] if solution.satisfiable else ():
            try:
                assert eval(text, {}, dict(values)), (text, values)
                compared += 1
            except (TypeError, NameError):  # the engine raises an error, which is no answer
                pass
        # What is compared only with True is taken to be a truth value, and here `x` is a number.
        if solution.satisfiable is False and "== True" not in text:
            assert not any(holds(condition, world(rng)) for _ in range(50)), text
    assert compared > count / 3


FEEL_FORMS = ["{} and {}", "{} or {}", "not({})", "({})", "(if {} then {} else {})"]
FEEL_TESTS = [
    *("{n} {order} {k}", "{n} = {k}", "{n} != {k}", "{n} {order} {m}", "{n} = {m}", "p"),
    *('s = "{s}"', 's != "{s}"', "p = false", "{n} = null", "s != null", "{n} + 1 {order} {k}"),
    *('list contains(xs, "{s}")', "{n} * {m} > {k}", "{n} / 2 = 1", 's in ("a", "{s}")'),
]
# feelin makes these false of null, where DMN's table 55 makes them null: only `not` shows that.
FEEL_RANGES = [
    *("({n} between {k} and {j})", "({n} in [{k}..{j}])", "({n} in ({k}..{j}])"),
    *("({n} in [{k}..{j}))", "({n} in ]{k}..{j}[)", "({n} in (< {k}, {j}))", "({n} in [1, {j}])"),
]


def test_feel_conditions_agree_with_feelin(count=120):
    if not (ROOT / "tests/node_modules/feelin").is_dir():
        pytest.skip("needs npm install --prefix tests")
    rng, cases = random.Random(0), []
    for tests, missing in [(FEEL_TESTS, [None]), (FEEL_TESTS + FEEL_RANGES * 2, [])]:
        for _ in range(count):
            text = formula(rng, FEEL_FORMS, tests, depth=2)
            cases.append((text, [world(rng, missing) for _ in range(4)]))
    done = subprocess.run(
        [program("node"), Path(__file__).with_name("feelin.mjs")],
        input=json.dumps(cases).encode(),
        capture_output=True,
        check=True,
    )
    for (text, worlds), results in zip(cases, json.loads(done.stdout), strict=True):
        for values, expected in zip(worlds, results, strict=True):
            assert holds(read(text, Dialect.FEEL), values) is expected, (text, values)


XPATH_FORMS = ["{} and {}", "{} or {}", "not({})", "({})", "boolean({})"]
XPATH_TESTS = [
    *("${n} {order} {k}", "${n} = {k}", "${n} != ${m}", "${n}", "$s", "$p", "$s = '{s}'"),
    *("${n} = '1'", "${n} {order} '2'", "$p = true()", "${n} != false()", "$s = true()"),
    *("${n} mod {j} = -1", "${n} div 2 > {k}", "$x-y > {k}", "$x - $y > {k}"),
]


def test_xpath_conditions_agree_with_libxml2(count=300):
    rng, root = random.Random(0), etree.Element("root")
    for _ in range(count):
        text = formula(rng, XPATH_FORMS, XPATH_TESTS)
        for _ in range(5):
            values = world(rng) | {"x-y": rng.randrange(4), "xs": ""}
            expected = root.xpath(f"boolean({text})", **values)
            assert holds(read(text, Dialect.XPATH), values) is expected, (text, values)
