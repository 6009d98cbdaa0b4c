import json
import re

import pytest

from ppl_rdf.cli import check, main
from tests.command import PURCHASE, ppl

NAME = "pay\x1b[2J\x9b1m\x07\u202e"
RAW = re.compile("[\x1b\x9b\x07\u202e]")


@pytest.fixture
def model(tmp_path):
    file = tmp_path / "model\x1b[31m.nt"
    facts = ppl("convert", PURCHASE, "--to", "nt").out
    for name in ("Purchase_Laptop", "find_quotes"):
        facts = facts.replace(f'#label> "{name}"', f"#label> {json.dumps(NAME)}")
    file.write_text(facts)
    return file


@pytest.mark.parametrize("command", ["relations", "query --name tasks", "check --procedure pay"])
def test_control_characters_are_spelt_out(command, model):
    ran = ppl(*command.split(), model)
    assert not RAW.search(ran.out + ran.err) and "[2J" in ran.out + ran.err


def test_data_keeps_its_meaning(model):
    ran = ppl("check", model, "--json")
    assert not RAW.search(ran.out) and NAME in [r["label"] for r in json.loads(ran.out)["results"]]
    assert NAME in ppl("query", model, "--name", "tasks", "--format", "raw-csv").out


def test_a_crash_has_its_own_exit_code_and_no_traceback(monkeypatch, capsys):
    monkeypatch.setattr(check, "run", lambda _: {}["oops"])
    monkeypatch.delenv("PPL_DEBUG", raising=False)
    assert main(["check", str(PURCHASE)]) == 70
    said = capsys.readouterr().err
    assert "internal error: KeyError" in said and "Traceback" not in said
    monkeypatch.setenv("PPL_DEBUG", "1")
    with pytest.raises(KeyError):
        main(["check", str(PURCHASE)])
