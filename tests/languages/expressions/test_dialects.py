"""What conditions mean by the specifications, and how their language is told."""

import pytest

from ppl_rdf.languages.expressions import Dialect, feel, parse_expression
from ppl_rdf.model.comparisons import holds
from ppl_rdf.model.conditions import OpaqueCondition, condition_variables
from ppl_rdf.model.terms import Variable


@pytest.mark.parametrize(
    ("text", "x", "value"),
    [
        # Jakarta EL 4.0, 1.7 to 1.12
        ("${x == '1'}", 1, True),
        ("${x == 1}", "1", True),
        ("${x == 'TRUE'}", True, True),
        ("${x}", "true", True),
        ("${x}", "yes", False),
        ("${x > 9}", "10", True),
        ("${x > '9'}", "10", False),
        ("${x > 9}", "many", None),
        ("${x >= 0}", None, False),
        ("${x != 0}", None, True),
        ("${x + 1 == 1}", None, True),
        ("${x + '1' == 3}", "2", True),
        ("${x mod 3 == -1}", -4, True),
        ("${x div 2 == 1.5}", 3, True),
        ("${empty x}", "", True),
        ("${empty x}", 0, False),
        ("${not empty x}", [], False),
        ("${!x == false}", True, None),
        ("${x > 1 ? x < 3 : x == 0}", 0, True),
        ("${x > 1 ? x < 3 : x == 0}", 3, False),
        ("${x.equals('1')}", 1, False),
        ("${x.contains('a')}", ["a"], True),
        ("${execution.getVariable('x') gt 1}", 2, True),
        # DMN 1.5, tables 50 to 55
        ("= not(x > 5)", None, False),
        ("= not(x)", None, False),
        ("= not(x in [1..5])", None, False),
        ("= not(x between 1 and 5)", None, False),
        ("= not(x > 5 and false)", None, True),
        ("= x != 5", None, True),
        ("= x != 5", "five", False),
        ("= x + 0.2 = 0.3", 0.1, True),
        ("= x / 0 = null", 1, True),
        ("= is defined(x)", None, False),
        ("= not(is defined(x))", False, False),
        ('= not(list contains(x, "a"))', None, False),
        ('= list contains(["a", "b"], x)', "b", True),
        ("= x > 1 // a comment", 2, True),
        # Java
        ("return x > 5;", 6, True),
        ("return x > 5", 5, False),
        ('return !"a".equals(x);', "b", True),
        ('return ((Integer) kcontext.getVariable("x")) >= 5L;', 5, True),
        ("return Boolean.TRUE.equals(x);", None, False),
        ('return KieFunctions.greaterThan(x, "9");', 10, True),
        ("return KieFunctions.isFalse(x);", False, True),
        ("return x / 2 == 1;", 3, None),
        # Told by syntax alone
        ("1 < x < 3", 2, True),
        ("x in [1..5)", 5, False),
        ("x == None", None, True),
        ("x is None", 1, False),
    ],
)
def test_meaning(text, x, value):
    condition = parse_expression(text)
    assert set(condition_variables(condition)) == {"x"}
    assert holds(condition, {"x": x}) is value


@pytest.mark.parametrize(
    ("text", "dialect", "names"),
    [
        ("$order-total > 5", Dialect.UNSAID, ["order-total"]),
        ("order-total > 5", Dialect.XPATH, ["order-total"]),
        ("order-total > 5", Dialect.PYTHON, ["order", "total"]),
        ("${order['total'] > items[0]}", Dialect.XPATH, ["order.total", "items"]),
        ("order['total'] > 5", Dialect.PYTHON, ["order.total"]),
        ("= line 2 total > order.net sum", Dialect.UNSAID, ["line 2 total", "order.net sum"]),
        ("return == true", Dialect.UNSAID, ["return"]),
        ("approved == true", Dialect.XPATH, ["approved"]),
    ],
)
def test_variables(text, dialect, names):
    assert list(condition_variables(parse_expression(text, dialect))) == names


@pytest.mark.parametrize(
    ("text", "dialect"),
    [
        *((text, Dialect.UNSAID) for text in ("yes/no", "not-ok", "item in stock", "> 1000")),
        ("x = 1; return x;", Dialect.MVEL),
        ("return x > 010;", Dialect.UNSAID),
        ('return x == "a";', Dialect.JAVA),
        ('return x + "1" == y;', Dialect.UNSAID),
        ("$order-total == 5", Dialect.UNSAID),
        ("$x > 'a'", Dialect.XPATH),
        ("$x[1] > 2", Dialect.XPATH),
        ("x is 5", Dialect.PYTHON),
        ("x == (1, 2)", Dialect.PYTHON),
        ("x == '\\ud800' is None", Dialect.PYTHON),
        ("any(each for each in xs)", Dialect.PYTHON),
        ("= x instance of number", Dialect.UNSAID),
        ("= not x", Dialect.UNSAID),
        ("= x /* open", Dialect.UNSAID),
        ("${x = 1}", Dialect.UNSAID),
    ],
)
def test_what_is_not_read_is_opaque(text, dialect):
    assert parse_expression(text, dialect) == OpaqueCondition(text)


@pytest.mark.parametrize("dialect", Dialect)
def test_a_condition_past_the_limits_is_opaque(dialect):
    deep = ["(" * 3000 + "x > 1" + ")" * 3000, "-" * 9000 + "x > 1", "x" + " + 1" * 4000 + " > 1"]
    doubling = ["${" + "(" * 30 + "a" + " ? b : c)" * 30 + "}"]
    doubling.append("= " + "(" * 19 + "a" + " in (1, 2, 3))" * 19)
    for text in [*deep, *doubling, "x > 1 or " * 3000 + "x > 1"]:
        assert parse_expression(text, dialect) == OpaqueCondition(text)


@pytest.mark.parametrize(
    ("tests", "passing"),
    [
        ("-", [1, 2, 3, None]),
        ("< 2, 3", [1, 3]),
        ("]1..3[", [2]),
        ("(1..3]", [2, 3]),
        ("not(1, 2)", [3, None]),
        ("not(> 1)", [1]),
        ("? > 1 and ? < 3", [2]),
        ("null", [None]),
        ("net-limit", [2]),
        ("<= net-limit - 1", [1]),
    ],
)
def test_unary_tests(tests, passing):
    condition = feel.condition(feel.parse_tests(tests, Variable("x"), ["net-limit"]))
    assert [x for x in (1, 2, 3, None) if holds(condition, {"x": x, "net-limit": 2})] == passing
