import shutil

import pytest

from tests.command import MODELS, ppl


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("runs/invoices.csv", "planning/breakfast-domain.pddl", "planning/breakfast.pddl"):
        shutil.copy(MODELS.parent / name, tmp_path)
    ppl("convert", MODELS / "invoice.bpmn", "-o", "models/invoice.ttl")
    assert ppl("run", "models", "--procedure", "Handle invoice", "-o", "run.ttl").status == 0
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "run models -o models/invoice.ttl",
        "draw models --to dot -o ./models/invoice.ttl",
        "ask models --run run.ttl -q status -o models/invoice.ttl",
        "replay models --log invoices.csv -o invoices.csv",
        "replay models invoices.csv -o invoices.csv",
        "plan breakfast-domain.pddl breakfast.pddl -o breakfast.pddl",
    ],
)
def test_an_input_is_never_replaced(folder, command):
    target = folder / command.split()[-1]
    before = target.read_bytes()
    ran = ppl(*command.split())
    assert (ran.status, target.read_bytes()) == (2, before)
    assert "one of the inputs" in ran.err


def test_a_trace_among_the_models_is_replaced(folder):
    command = ("run", "models", "--procedure", "Handle invoice", "-o", "models/run.ttl")
    assert [ppl(*command).status, ppl(*command).status] == [0, 0]
