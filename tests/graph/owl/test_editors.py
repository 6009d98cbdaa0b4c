"""The folder for editors, opened, edited and saved by the library inside Protégé."""

import difflib
import shutil
import subprocess
from pathlib import Path

import pytest

import ppl_rdf
from ppl_rdf.graph.owl.editors import DATA_FILE, editor_files
from ppl_rdf.graph.vocabulary import PPL
from ppl_rdf.saving import save_folder
from tests.command import PURCHASE
from tests.external import ROOT, program
from tests.round_trips import read, sources

JARS = Path("/usr/share/java")
NEEDED = (
    *("owlapi-api*", "owlapi-impl*", "owlapi-parsers*", "owlapi-rio*", "owlapi-oboformat*"),
    *("owlapi-tools*", "rdf4j-*", "atinject-*", "caffeine*", "commons-codec*", "commons-io*"),
    *("commons-rdf*", "guava*", "hppcrt*", "httpc*", "jackson-*", "jsonld*", "jsr305*"),
    *("slf4j-api*", "slf4j-nop*", "xz*"),
)
BASE = "http://example.org/ppl/"
P = f"{BASE}purchase.spark/Purchase_Laptop#"
RDFS_ANNOTATIONS = {
    f"annotation http://www.w3.org/2000/01/rdf-schema#{n}" for n in ("label", "comment")
}
NOTES = f"""<{P}email_quotes-1> a <http://e.example/Chore> ; <http://e.example/minutes> 5 ;
    <http://e.example/owner> <http://e.example/ops> ."""


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    """Gives the lines that the editor printed, and the files that it saved."""
    if not (JARS / "owlapi-api.jar").exists():
        pytest.skip("needs Debian's libowlapi-java")
    classes = tmp_path_factory.mktemp("classes")
    jars = sorted({str(jar.resolve()) for pattern in NEEDED for jar in JARS.glob(pattern)})
    path = ":".join([str(classes), *jars])
    source = Path(__file__).with_name("Editor.java")
    quick = "-XX:TieredStopAtLevel=1"
    subprocess.run([program("javac"), f"-J{quick}", "-cp", path, "-d", classes, source], check=True)

    def edit(file, *edits):
        stem = file.with_name("saved")
        command = [program("java"), quick, "-cp", path, "Editor", file, stem, *edits]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        saved = [stem.with_suffix(suffix) for suffix in (".ttl", ".rdf", ".owl")]
        return set(done.stdout.splitlines()), saved

    return edit


@pytest.fixture
def folder(tmp_path):
    library = read(ppl_rdf.load(PURCHASE).serialize() + NOTES)
    save_folder(tmp_path / "editor", editor_files(library.dataset))
    return tmp_path / "editor"


def changed_lines(file):
    before, after = (ppl_rdf.load(each).serialize("spark") for each in (PURCHASE, file))
    lines = difflib.ndiff(before.splitlines(), after.splitlines())
    return [" ".join(line.split()) for line in lines if line[0] in "+-"]


def test_the_folder_reads_back_and_nothing_piles_up(folder):
    library = ppl_rdf.load(folder)
    assert library.catalog.procedures == ppl_rdf.load(PURCHASE).catalog.procedures
    assert sources(read(editor_files(library.dataset)[DATA_FILE])) == sources(library)


def test_a_step_inserted_and_a_label_changed_are_the_only_changes(editor, folder):
    arc = f"{P}arc:email_quotes-1:choose_quote-1"
    printed, saved = editor(
        folder / DATA_FILE,
        f"type {P}remind {PPL}Task",
        f"link {P}remind {PPL}eventType {BASE}event-type/purchase/remind_buyer",
        f"link {P}remind {BASE}role/agent {P}var:buyer",
        f"unlink {arc} {PPL}to {P}choose_quote-1",
        f"link {arc} {PPL}to {P}remind",
        f"type {P}onward {PPL}Arc",
        f"link {P}onward {PPL}from {P}remind",
        f"link {P}onward {PPL}to {P}choose_quote-1",
        f"label {BASE}purchase.spark/Get_Authorization Get_Approval",
    )
    assert printed == RDFS_ANNOTATIONS
    for file in saved:
        assert ppl_rdf.load(file).diagnostics == ()
        assert changed_lines(file) == [
            "+ [do: (remind_buyer $buyer)]",
            "- {defprocedure Get_Authorization",
            "+ {defprocedure Get_Approval",
        ]


def test_a_deleted_step_is_the_only_change(editor, folder):
    _, saved = editor(folder / DATA_FILE, f"delete {P}email_quotes-1")
    assert changed_lines(saved[0]) == ["- [do: (email_quotes $address $quotes)]"]


def test_the_starter_opens_beside_the_catalogue_and_reads_back(editor, folder):
    starter = Path(shutil.copy(ROOT / "examples/starter.ttl", folder))
    printed, saved = editor(starter)
    assert printed <= RDFS_ANNOTATIONS
    assert ppl_rdf.load(starter).diff(ppl_rdf.load(saved[1])) == []
