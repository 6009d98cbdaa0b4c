import json
import subprocess
import sys

import pytest

from benchmarks.libraries import generate
from tests.command import MODELS, load_text, ppl


def test_json_and_exit_codes():
    status, out, _ = ppl("find", MODELS, "-q", "invoice", "--language", "bpmn", "--json")
    assert status == 0
    assert [hit["label"] for hit in json.loads(out)["hits"]] == ["Handle invoice", "Pay supplier"]
    assert ppl("find", MODELS, "-q", "zeppelin") == (1, "0 procedures\n", "")
    assert ppl("find", MODELS, "-q", "invoice", "--min-hits", "12").status == 1
    assert ppl("find", MODELS, "--max-delay", "soon").status == 2


def test_a_profile_gives_defaults_that_options_override(tmp_path, monkeypatch):
    profile = tmp_path / "profile.toml"
    profile.write_bytes(b'\xef\xbb\xbfFormat = "JSON"\r\ndetail = "every step"\r\nmax_hits = 1\r\n')
    monkeypatch.setenv("PPL_PROFILE", str(profile))
    (hit,) = json.loads(ppl("find", MODELS, "-q", "invoice").out)["hits"]
    assert any("Remind approver" in line for line in hit["outline"])
    out = ppl("find", MODELS, "-q", "invoice", "--format", "text", "--max-hits", "2").out
    assert out.endswith("\n2 procedures\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\ndetial = "steps"', ":2: error: no setting is named 'detial'; did you mean 'detail'"),
        ('\n\ndetail = "lots"', ":3: error: detail must be one of names, outline, steps"),
        ("max-hits = true", ":1: error: max-hits must be a whole number"),
        ("format = json", ":1:10: error: "),
    ],
)
def test_a_faulty_profile(tmp_path, text, message):
    (tmp_path / "p.toml").write_text(text)
    status, _, err = ppl("find", MODELS, "--profile", tmp_path / "p.toml")
    assert status == 2
    assert f"p.toml{message}" in err


def test_another_language_leaves_only_the_model_on_standard_output(tmp_path):
    _, out, err = ppl("find", MODELS, "--keyword", "remittance", "--format", "bpmn")
    assert [each.name for each in load_text(tmp_path, out, "hit.bpmn")] == ["Pay supplier"]
    assert err.endswith("1 procedure\n")


def test_the_deadline_covers_reading(tmp_path):
    generate(tmp_path, 30, languages=("bpmn",))
    status, out, err = ppl("find", tmp_path, "--max-delay", "0")
    assert (status, err) == (1, "")
    assert "Partial result: the deadline of 0 s came with 10 of 30 files read." in out
    assert ppl("find", tmp_path, "--max-delay", "1000") == ppl("find", tmp_path)


def test_converting_and_querying_import_none_of_this():
    script = f"""import sys
from ppl_rdf.cli import main
main(["convert", {str(MODELS)!r}]); main(["query", {str(MODELS)!r}, "-q", "ASK {{}}"])
sys.exit([m for m in sys.modules if m.startswith(("ppl_rdf.dialog", "ppl_rdf.agents"))] or 0)"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
