import shutil
import subprocess
import sys
from functools import partial
from os import close

import pytest

import ppl_rdf
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.runs.writing import save_traces
from tests.command import MODELS, ppl
from tests.languages.owls.services import turtle


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("runs/invoices.csv", "planning/breakfast-domain.pddl", "planning/breakfast.pddl"):
        shutil.copy(MODELS.parent / name, tmp_path)
    ppl("convert", MODELS / "invoice.bpmn", "-o", "models/invoice.ttl")
    assert ppl("run", "models", "--procedure", "Handle invoice", "-o", "run.ttl").status == 0
    for name in ("classes.ttl", "shapes.ttl"):
        (tmp_path / name).write_text("<urn:a> a <http://www.w3.org/2002/07/owl#Class> .")
    (tmp_path / "policy.txt").write_text("Archive invoice must occur")
    (tmp_path / "job.toml").write_text('procedure = "Handle invoice"')
    (tmp_path / "ppl.toml").write_text('shapes = "shapes.ttl"\nrules = "policy.txt"')
    assert ppl("map", "models", "--ontology", "classes.ttl", "-o", "map.tsv").status == 0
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
        "convert models --ontology classes.ttl -o classes.ttl",
        "convert models --ontology classes.ttl --map map.tsv --to bpmn -o map.tsv",
        "convert models --jobs 1 --to nt -o shapes.ttl",
        "convert models --to turtle -o ppl.toml",
        "draw models --to dot -o policy.txt",
        "run models --scenario job.toml -o job.toml",
        "learn models --run run.ttl --scenario job.toml --to spark -o job.toml",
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


def test_python_spares_the_inputs_under_any_name(folder):
    library = ppl_rdf.load("models", ontology="classes.ttl")
    (folder / "link.ttl").symlink_to("classes.ttl")
    with pytest.raises(InputError, match="one of the inputs"):
        library.save(folder / "link.ttl")
    with pytest.raises(InputError, match="one of the inputs"):
        save_traces([library.run("job.toml")], library.catalog, "models/invoice.ttl")


@pytest.mark.parametrize("more", [[], ["--jobs=1"]])
@pytest.mark.parametrize(
    ("language", "name", "text"),
    [
        ("turtle", "service.ttl", turtle(":A a p:AtomicProcess .")),
        ("spark", "model.txt", "{defaction (a)}"),
    ],
)
def test_rdf_never_replaces_a_model_whose_name_does_not_tell(tmp_path, language, name, text, more):
    (file := tmp_path / name).write_text(text, encoding="utf-8")
    ran = ppl("convert", file, "--from", language, "--to=turtle", "-o", file, *more)
    assert (ran.status, file.read_text(encoding="utf-8")) == (2, text)
    assert "one of the inputs" in ran.err


@pytest.mark.parametrize("target", ["all.nt", "shards/"])
def test_an_export_among_the_sources_does_not_bring_back_a_removed_model(tmp_path, target):
    models = shutil.copytree(MODELS, tmp_path / "models")
    command = ("convert", models, "--to=nt", "-o", f"{models}/{target}")
    assert [ppl(*command).status, ppl(*command).status] == [0, 0]
    (models / "order.bpmn").unlink()
    ran = ppl(*command)
    assert ran.status == 0
    assert "passed over the export of order.bpmn, which is gone" in ran.err
    assert "order.bpmn" not in ppl_rdf.load(models / target).catalog.by_path


@pytest.mark.parametrize("option", ["--name", "--show", "-f", "-q"])
def test_an_empty_question_is_an_error(option):
    ran = ppl("query", MODELS, option, "")
    assert (ran.status, ran.out) == (2, "")


@pytest.mark.parametrize("stream", range(3))
def test_a_closed_standard_stream_is_an_empty_one(stream):
    command = [sys.executable, "-m", "ppl_rdf", "validate", MODELS, "-", "--from=spark"]
    ran = subprocess.run(command, input=b"", capture_output=True, preexec_fn=partial(close, stream))
    assert ran.returncode == 0, ran.stderr
