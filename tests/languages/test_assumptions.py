import pytest

import ppl_rdf
from ppl_rdf.languages.assumptions import parse_assumptions
from ppl_rdf.model.conditions import And, Not, Or
from ppl_rdf.model.diagnostics import InputError
from tests.command import MODELS, load_text

YES, LARGE, THERE = "Invoice approved? = yes", "amount > 5000", "(Available $manager)"


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(MODELS)


def test_terms_of_any_notation_combine(library):
    yes, large, there = parse_assumptions([YES, LARGE, THERE], library.catalog)
    meanings = {
        f"{YES} and {LARGE}": And((yes, large)),
        f"not {THERE}": Not(there),
        f"not ({YES})": Not(yes),
        f"{YES} and {LARGE} or amount > 5000": Or((And((yes, large)), large)),
        f"({YES} or {THERE}) and not ({LARGE})": And((Or((yes, there)), Not(large))),
        f"{LARGE} AND {YES}": And((large, yes)),
    }
    assert parse_assumptions(meanings, library.catalog) == list(meanings.values())


def test_a_label_that_reads_as_an_expression_still_settles_its_flow(library):
    assume = "amount > 5000 and Invoice approved = no"
    found = library.relations(assume=assume)["Handle invoice"]
    assert found.occurs("Archive invoice") == "never"


def test_a_label_keeps_its_own_connective(tmp_path):
    model = (MODELS / "invoice.bpmn").read_text().replace("Invoice approved?", "Seen and signed?")
    library = load_text(tmp_path, model, "invoice.bpmn")
    found = library.relations(assume="Seen and signed? = no and not Seen and signed? = yes")
    assert found["Handle invoice"].occurs("Archive invoice") == "never"


@pytest.mark.parametrize("text", [f"{YES} and", f"{YES} and size > 5", f"({YES}", "not (Away $x)"])
def test_a_slip_in_any_term_is_refused(library, text):
    with pytest.raises(InputError, match="bears on no condition"):
        library.relations(assume=text)


@pytest.mark.parametrize(
    "text", [f"{LARGE} and foo", f"foo or {LARGE}", f"not ({YES} and foo)", f"{THERE} or foo"]
)
def test_a_term_that_nothing_tests_is_named(library, text):
    with pytest.raises(InputError, match="the assumption 'foo' bears on no condition"):
        library.relations(assume=text)
