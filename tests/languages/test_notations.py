import pytest

from ppl_rdf.languages.notations import parse
from ppl_rdf.model.conditions import Atom, Coercion, Not, OpaqueCondition
from ppl_rdf.model.terms import Constant, Variable

OVER = Atom(">", (Variable("amount"), Variable("limit")))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("(Ready)", Atom("Ready")),
        ("(not (Ready))", Not(Atom("Ready"))),
        ("(Ready $x)", Atom("Ready", (Variable("x"),))),
        ("(> $amount $limit)", OVER),
        ("(amount > $limit)", Atom(">", OVER.arguments, coercion=Coercion.TEXT)),
        ("not (amount > limit)", Not(OVER)),
        ("(not ready)", Not(Atom("=", (Variable("ready"), Constant(True))))),
        ("it looks fine", OpaqueCondition("it looks fine")),
    ],
)
def test_the_two_notations_are_told_apart(text, meaning):
    assert parse(text) == meaning
