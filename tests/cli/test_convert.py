import shutil
import subprocess
import sys

import pytest

import ppl_rdf
from ppl_rdf.saving import save_file, save_folder
from tests.command import MODELS, PURCHASE, ppl
from tests.external import shared

COMMAND = [sys.executable, "-m", "ppl_rdf"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(MODELS, tmp_path / "models")


def test_files_of_other_kinds_are_passed_over(folder):
    expected = ppl("convert", folder)
    (folder / "notes.txt").write_text("{")
    (folder / "pom.xml").write_text("<project/>")
    (folder / "service.xml").write_text('<definitions xmlns="http://schemas.xmlsoap.org/wsdl/"/>')
    (folder / "company.ttl").write_text("<urn:a> a <http://www.w3.org/2002/07/owl#Class> .")
    (folder / ".draft.spark").write_text("{")
    assert ppl("convert", folder) == expected


def test_the_root_element_tells_the_language_of_an_xml_file(folder):
    (folder / "invoice.bpmn").rename(folder / "INVOICE.XML")
    assert "Handle invoice" in [procedure.name for procedure in ppl_rdf.load(folder)]


def test_all_unreadable_files_are_reported_and_nothing_is_written(folder, tmp_path):
    (folder / "a.spark").write_text("\n{defprocedure")
    (folder / "b.bpmn").write_text("<definitions")
    target = tmp_path / "out.nt"
    target.write_text("before")
    ran = ppl("convert", folder, "-o", target)
    assert (ran.status, target.read_text()) == (2, "before")
    assert "a.spark:2:1: error:" in ran.err
    assert "b.bpmn:1" in ran.err
    assert ppl("convert", folder, "-o", target, "--keep-going").status == 1
    assert target.read_text() == ppl_rdf.load(MODELS).serialize("nt")


def test_converting_into_the_same_folder_twice_gives_the_same(folder):
    for _ in range(2):
        assert ppl("convert", folder, "-o", folder / "all.ttl").status == 0
        assert (folder / "all.ttl").read_text() == ppl_rdf.load(MODELS).serialize()


def test_an_output_never_replaces_one_of_the_sources(folder):
    before = (folder / "invoice.bpmn").read_bytes()
    for target in (folder / "invoice.bpmn", folder):
        ran = ppl("convert", folder / "invoice.bpmn", "--to", "bpmn", "-o", target)
        assert (ran.status, (folder / "invoice.bpmn").read_bytes()) == (2, before)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.spark"], "no such file"),
        ([PURCHASE, "--to", "turtel"], "did you mean 'turtle'"),
        ([PURCHASE, "-o", "out.docx"], "--to"),
        ([PURCHASE, "--base", "not an IRI"], "absolute IRI"),
        ([PURCHASE, "--root", MODELS.parent / "planning"], "not below the root"),
        ([MODELS.parent.parent / "pyproject.toml"], "--from"),
        ([MODELS.parent.parent / "ppl_rdf" / "cli"], "no process model"),
    ],
)
def test_unusable_input_exits_2_with_its_cause(arguments, cause):
    ran = ppl("convert", *arguments)
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err


def test_standard_input():
    command = [*COMMAND, "query", "-", "--name", "procedures"]
    bpmn = subprocess.run(command, input=(MODELS / "order.bpmn").read_bytes(), capture_output=True)
    assert b"Fulfil order" in bpmn.stdout
    spark = subprocess.run(
        [*command, "--from=spark"], input=PURCHASE.read_bytes(), capture_output=True
    )
    assert b"Purchase_Laptop" in spark.stdout


def test_a_closed_pipe_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "convert", MODELS, "--to=nt"], **pipes) as child:
        child.stdout.readline()
        child.stdout.close()
        assert child.stderr.read() == b""


def test_a_failure_while_writing_leaves_the_old_file_and_no_other(tmp_path):
    def pieces():
        yield "half"
        raise OSError(28, "No space left on device")

    (tmp_path / "out").write_text("before")
    with pytest.raises(ppl_rdf.InputError, match="No space left"):
        save_file(tmp_path / "out", pieces())
    with pytest.raises(ppl_rdf.InputError, match="outside"):
        save_folder(tmp_path / "in", {"../out": "after"})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "before")]


def test_rdflib_graphs_go_in_and_out():
    library = ppl_rdf.load(MODELS)
    assert set(ppl_rdf.load(library.to_rdflib()).to_rdflib()) == set(library.to_rdflib())


def test_the_bpmn_corpus_conforms_but_for_the_files_with_invalid_bytes():
    library = ppl_rdf.load(shared("corpora/bpmn"), keep_going=True)
    assert len(library.catalog.sources) == 400
    assert ["UTF-8" in each.message for each in library.skipped] == [True] * 4
    assert library.validate().conforms


def test_a_library_is_a_collection_of_named_procedures():
    library = ppl_rdf.load(PURCHASE)
    assert ("purchase_laptop" in library, "Sell" in library, len(library)) == (True, False, 3)
    with pytest.raises(TypeError, match="not a bytes"):
        ppl_rdf.load(b"purchase.spark")


def test_a_line_is_told_with_the_file_that_it_counts_in(tmp_path):
    ppl_rdf.load(MODELS.parent / "behaviour" / "shipping.bpmn").save(tmp_path / "all.ttl")
    for command in ("check", "validate"):
        out = ppl(command, tmp_path / "all.ttl").out
        assert "shipping.bpmn:" in out
        assert "all.ttl" not in out
