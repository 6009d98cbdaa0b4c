import json

import pytest

import ppl_rdf
from ppl_rdf.cli import main
from ppl_rdf.model.diagnostics import UnknownNameError
from tests.external import ROOT

MODEL = str(ROOT / "examples/behaviour/shipping.bpmn")


def test_json(capsys):
    assert main(["relations", MODEL, "--json", "--assume", "Urgent? = yes"]) == 0
    (procedure,) = json.loads(capsys.readouterr().out)["procedures"]
    pack, courier, post = procedure["tasks"]
    assert procedure["exact"] and (courier["occurs"], post["occurs"]) == ("sometimes", "never")
    assert (pack["mayPrecede"], pack["requires"], pack["repeats"]) == ([courier["iri"]], [], False)


def test_a_pair_with_its_runs(capsys):
    assert main(["relations", MODEL, "--pair", "pack goods", "Call courier", "--json"]) == 0
    answers = json.loads(capsys.readouterr().out)["answers"]
    assert [each["answer"] for each in answers] == ["yes", "yes", "no", "no", "no", "no"]
    assert answers[0]["run"][-1] == "Call courier"


def test_a_number_in_quotes_is_refused_and_does_not_close_every_branch(capsys):
    orders = str(ROOT / "examples/models/order.bpmn")
    assert main(["relations", orders, "--assume", 'amount = "900"']) == 2
    assert "bears on no condition" in capsys.readouterr().err
    assert main(["relations", orders, "--assume", "amount = 900"]) == 0


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["--assume", "Urgent? = maybe"], "Urgent? = yes"),
        (["--task", "Pack good"], "did you mean 'Pack goods'"),
        (["--action", "ship"], "no action with procedures"),
    ],
)
def test_slips(capsys, arguments, hint):
    assert main(["relations", MODEL, *arguments]) == 2
    assert hint in capsys.readouterr().err


def test_a_misnamed_relation_gets_suggestions():
    shipping = ppl_rdf.load(MODEL).relations()["Shipping"]
    with pytest.raises(UnknownNameError) as caught:
        shipping.holds("Pack goods", "precedes", "Call courier")
    assert set(caught.value.suggestions) >= {"mayPrecede", "alwaysPrecedes"}
