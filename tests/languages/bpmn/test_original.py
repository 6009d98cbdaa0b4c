"""BPMN that was read with its extensions comes back as it came, but for the edits in the graph."""

import difflib
import random
import re

import pytest
from lxml import etree

import ppl_rdf
from ppl_rdf.languages import bpmn
from ppl_rdf.languages.excerpts import Excerpts
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagrams import MAX_STORED_BYTES
from ppl_rdf.saving import save_folder
from tests.command import ppl
from tests.drawing.test_authors_diagram import DRAWN, TEXT
from tests.external import ROOT, shared
from tests.languages.bpmn.diagrams import linked, moddle, schema
from tests.languages.bpmn.edits import EDITS, check_edit, delete


def assert_come_back(folder, tmp_path):
    """Holds each file of a folder, through RDF, to its source under bpmn-moddle and the schema."""
    library = ppl_rdf.load(folder, extensions=True, keep_going=True)
    library.save(tmp_path / "all.ttl")
    written = tmp_path / "written"
    diagnostics = ppl_rdf.load(tmp_path / "all.ttl").save(written, "bpmn")
    assert [each for each in diagnostics if "could not" in each.message] == []
    names = [each.path for each in library.catalog.sources if each.language == "bpmn"]
    read = moddle(root / name for name in names for root in (folder, written))
    for name in names:
        assert read[written / name]["digest"] == read[folder / name]["digest"], name
        valid = [schema().validate(etree.parse(root / name)) for root in (folder, written)]
        assert valid[0] == valid[1], name
    return len(names)


def test_the_reference_models_come_back_equal_under_bpmn_moddle(tmp_path):
    assert assert_come_back(shared("corpora/bpmn/miwg/reference"), tmp_path) == 21


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_the_text_comes_back_in_utf_8(encoding, tmp_path):
    text = TEXT.replace("Desk", "Büro")
    declared = text.replace("UTF-8", encoding.removesuffix("-sig")).replace("\n", "\r\n")
    (tmp_path / "a.bpmn").write_bytes(declared.encode(encoding))
    assert ppl("convert", tmp_path / "a.bpmn", "--extensions", "-o", tmp_path / "a.ttl").status == 0
    assert ppl("convert", tmp_path / "a.ttl", "--to", "bpmn")[1:] == (text, "")


def test_what_deploys_comes_back_valid():
    path = ROOT / "tests/cases/repository/deploy.bpmn"
    written = ppl("convert", path, "--extensions", "--to", "bpmn").out
    schema().assertValid(etree.fromstring(written.encode()))
    assert written == path.read_text()


def after(tmp_path, old, new):
    """The lines that an edit of the Turtle removes and adds, and the warnings."""
    lines = ppl("convert", DRAWN, "--extensions").out.splitlines()
    edited = [x if re.search("originalText|<zeebe", x) else x.replace(old, new) for x in lines]
    assert edited != lines
    (tmp_path / "a.ttl").write_text(re.sub(r'ppl:digest "\w+"', "a ppl:Step", "\n".join(edited)))
    ran = ppl("convert", tmp_path / "a.ttl", "--to", "bpmn")
    schema().assertValid(etree.fromstring(ran.out.encode()))
    changes = difflib.ndiff(*(re.findall(r"<[^!?].*", text) for text in (TEXT, ran.out)))
    return [each for each in changes if each[0] in "+-"], ran.err


@pytest.mark.parametrize(
    ("old", "new", "was", "now"),
    [
        ('"Large?"', '"Big?"', "Large?", "Big?"),
        ("Within a day; no later", "Soon", "Within a day; no later", "Soon"),
        ("record-claim", "file-claim", "record-claim", "file-claim"),
        ('"claim form"', '"letter"', "claim form", "letter"),
        ('"Experts"', '"Assessors"', "Experts", "Assessors"),
        ("502,102,36,36", "512,102,36,36", '"502" y="102"', '"512" y="102"'),
    ],
)
def test_an_edit_in_the_graph_changes_one_line(old, new, was, now, tmp_path):
    (removed, added), warnings = after(tmp_path, old, new)
    assert added[2:] == removed[2:].replace(was, now) != removed[2:]
    assert "could not" not in warnings


def test_another_message_is_correlated_as_the_old_one_was(tmp_path):
    changes, _ = after(tmp_path, 'ppl:text "Claim"', 'ppl:text "Report"')
    assert '+ <zeebe:subscription correlationKey="=claimId" />' in changes


def test_an_edit_that_has_no_place_is_reported(tmp_path):
    changes, warnings = after(tmp_path, "token", "password")
    assert changes == []
    assert "the edit to the bindings of 'Record' could not be written" in warnings


@pytest.fixture(scope="module")
def sources():
    names = ("A.2.1", "A.4.1", "B.1.0", "C.1.0", "C.9.0")
    paths = [DRAWN, *(shared("corpora/bpmn/miwg/reference") / f"{name}.bpmn" for name in names)]
    return [linked({"a.bpmn": path.read_bytes()}, extensions=True)[0] for path in paths]


@pytest.mark.parametrize("edit", EDITS)
def test_a_random_edit_changes_only_its_own_part(sources, edit):
    rng = random.Random(1)
    assert sum(check_edit(source, edit, rng) for source in sources) > 0


def test_a_file_past_the_limit_is_made_anew_with_a_warning(tmp_path):
    padding = f"<!--{'x' * (MAX_STORED_BYTES // 4)}-->" * 4
    (tmp_path / "a.bpmn").write_text(TEXT + padding)
    ran = ppl("convert", tmp_path / "a.bpmn", "--extensions", "--to", "bpmn")
    assert "is not kept whole" in ran.err and "SECRET1" in ran.out and "xxx" not in ran.out


def test_one_process_of_several_is_written_without_the_others():
    path = shared("corpora/bpmn/miwg/reference/C.1.0.bpmn")
    catalog = ppl_rdf.load(path, extensions=True).catalog
    for procedure in catalog.procedures.values():
        (text,) = bpmn.write(Excerpts(catalog).of(procedure)).files.values()
        root = etree.fromstring(text.encode())
        schema().assertValid(root)
        assert [each.get("id") for each in root.iter("{*}process")] == [procedure.id]
        assert set(root.xpath("//@bpmnElement")) <= set(root.xpath("//@id"))


def test_deleting_a_step_leaves_the_data_of_the_others_alone():
    path = shared("corpora/bpmn/miwg/reference/C.5.0.bpmn")
    (source,) = linked({"a.bpmn": path.read_bytes()}, extensions=True)
    assert sum(check_edit(source, delete, random.Random(seed)) for seed in range(4)) > 0


def test_each_file_keeps_its_own_spelling_of_a_shared_name(tmp_path):
    texts = {"a.bpmn": TEXT, "b.bpmn": re.sub("Insurer|Desk|File", lambda m: m[0].upper(), TEXT)}
    save_folder(tmp_path / "models", texts)
    ppl_rdf.load(tmp_path / "models", extensions=True).save(tmp_path / "all.ttl")
    assert bpmn.write(ppl_rdf.load(tmp_path / "all.ttl").catalog).files == texts


def test_a_data_object_with_two_labels_comes_back():
    second = '<b:dataObjectReference id="copy" name="Copy" dataObjectRef="data" /><b:textAnnotation'
    text = TEXT.replace("<b:textAnnotation", second)
    sources = linked({"a.bpmn": text}, extensions=True)
    assert bpmn.write(Catalog(tuple(sources))).files == {"a.bpmn": text}
