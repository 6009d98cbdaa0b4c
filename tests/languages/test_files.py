"""What reading a folder passes over, and says so."""

import os
import shutil

import pytest

import ppl_rdf
from tests.command import MODELS, ppl


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "models").mkdir()
    for name in ("order.bpmn", "invoice.bpmn"):
        shutil.copy(MODELS / name, folder)
    return folder


@pytest.mark.parametrize(
    "command",
    [
        ("check",),
        ("check", "--jobs=1"),
        ("convert", "--strict"),
        ("query", "--store=store", "-q", "ASK {}"),
        ("find", "--topic=invoice"),
    ],
)
def test_other_notations_and_linked_folders_are_noted_and_fail_nothing(models, command):
    for name in ("a.XPDL", "b.cmmn", ".hidden.xpdl", "notes.txt"):
        (models / name).write_text("<a/>")
    (models.parent / "elsewhere").mkdir()
    (models / "linked").symlink_to("../elsewhere")
    (models / "here").symlink_to(".")
    ran = ppl(command[0], "models", *command[1:])
    noted = [line.partition(":")[0] for line in ran.err.splitlines() if "passed over" in line]
    assert (ran.status, noted) == (0, ["models/a.XPDL", "models/b.cmmn", "models/linked"])
    assert len(ppl_rdf.load("models", "models/linked").passed_over) == 2


@pytest.mark.parametrize("more", [(), ("--jobs=1",)])
def test_a_folder_of_other_notations_says_why_it_holds_no_model(tmp_path, more):
    (tmp_path / "a.epml").write_text("<epml/>")
    ran = ppl("check", tmp_path, *more)
    assert ran.status == 2 and "EPC models are not read" in ran.err


@pytest.mark.parametrize("export", ["all.ttl", "out/all.nq", "all.kif"])
@pytest.mark.parametrize("exported", ["models", "models/invoice.bpmn"])
def test_an_export_brings_back_a_deleted_model_only_if_it_is_named(models, export, exported):
    assert ppl("convert", exported, "-o", models / export).status == 0
    os.remove(models / "invoice.bpmn")
    library = ppl_rdf.load("models")
    assert "Handle invoice" not in library
    assert "invoice" not in library.serialize().lower()
    notes = [each for each in library.gate().findings if each.code == "passed-over"]
    assert [(each.file, "invoice.bpmn" in each.message) for each in notes] == [
        (f"models/{export}", True)
    ]
    assert "Handle invoice" in ppl_rdf.load("models", f"models/{export}")


def test_a_folder_of_exports_is_read_whole_beside_a_folder_of_models(models):
    assert ppl("convert", MODELS / "purchase.spark", "-o", "exports/purchase.ttl").status == 0
    assert "Purchase_Laptop" in ppl_rdf.load("exports")
    assert "Purchase_Laptop" in ppl_rdf.load("models", "exports")
