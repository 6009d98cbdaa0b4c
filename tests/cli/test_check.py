import json

from ppl_rdf.cli import main
from tests.external import ROOT

BROKEN = str(ROOT / "examples/behaviour/shipping.bpmn")


def test_exit_codes(capsys):
    assert main(["check", str(ROOT / "examples/models/purchase.spark")]) == 0
    assert main(["check", BROKEN]) == 1
    assert main(["check", BROKEN, "--procedure", "Shiping"]) == 2
    assert "did you mean 'Shipping'" in capsys.readouterr().err


def test_json(capsys):
    main(["check", BROKEN, "--json"])
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert (result["source"], result["label"]) == ("shipping.bpmn", "Shipping")
    assert result["verdict"] == "unsound" and result["iri"].endswith("/shipping")
    deadlock = result["problems"][0]
    assert deadlock["kind"] == "deadlock"
    assert deadlock["witness"] == ["Order paid", "Pack goods", "Urgent?", "Call courier"]
