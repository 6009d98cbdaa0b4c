"""No value that a BPMN file holds is exported, published, served or stored unless asked for."""

import re
import subprocess
import sys

import pytest

import ppl_rdf
from ppl_rdf.languages.bpmn.reader.privacy import public_name, visible_text
from ppl_rdf.languages.registry import WRITABLE
from tests.command import load_text, ppl
from tests.external import ROOT, module
from tests.languages.bpmn.diagrams import definitions
from tests.web.crawling import crawl, fetch
from tests.web.serving import serving

MODELS = ROOT / "tests" / "languages" / "bpmn" / "secrets"
MARKER = re.compile(rb"secret\d+|9876\d+", re.IGNORECASE)


def markers(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    return {
        m for path in files for m in MARKER.findall(path.read_bytes() + bytes(path.name, "utf8"))
    }


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(MODELS, base="https://example.org/models/")


def test_the_models_hold_many_markers_and_the_flag_lets_them_out():
    assert len(markers(MODELS)) > 80
    text = ppl_rdf.load(MODELS, extensions=True).serialize()
    assert len(set(MARKER.findall(text.encode()))) > 60


@pytest.mark.parametrize("to", [name for name in WRITABLE if name not in ("csp", "promela")])
def test_no_format_holds_a_value(to, tmp_path):
    ran = ppl("convert", MODELS, "--to", to, "-o", tmp_path / "out")
    assert not MARKER.findall(ran.err.encode())
    assert markers(tmp_path) == set()


def test_the_names_are_exported(library):
    text = library.with_pairs().aligned().serialize()
    assert not MARKER.findall(text.encode())
    for name in ("charge-card", "com.example.Audit", "mailer.send", "http/Get", "Seen by all"):
        assert name in text


def test_no_site_holds_a_value(library, tmp_path):
    module("jinja2")
    library.publish(tmp_path / "site")
    assert markers(tmp_path) == set()


def test_no_server_holds_a_value():
    with serving(MODELS) as server:
        found = crawl(server.url)
        bodies = [server.request("/dump.ttl").body, *(fetch(url)[2] for url in found.pages)]
    assert found.dead == []
    assert b"charge-card" in bodies[0]
    assert not MARKER.findall(b" ".join(bodies))


def test_no_store_holds_a_value(tmp_path):
    # In a process of its own, since an open store goes on moving its files.
    command = [sys.executable, "-m", "ppl_rdf", "query", MODELS, "--store", tmp_path / "store"]
    rows = subprocess.check_output([*command, "-q", "SELECT * { GRAPH ?g { ?s ?p ?o } }"])
    assert b"charge-card" in rows
    assert not MARKER.findall(rows)
    assert markers(tmp_path) == set()


def test_no_picture_or_answer_holds_a_value(library):
    for procedure in library.catalog.procedures.values():
        assert not MARKER.findall(library.draw(procedure.name))
        assert not MARKER.findall(str(library.ask(f"How is {procedure.name} done?")).encode())
    assert library.uses("SECRET102")
    assert library.ask("Which processes use SECRET102?").verdict == "unknown"


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("embedded:app:forms/a.html", "embedded:app:forms/a.html"),
        ("embedded:app:forms/a.html?key=1", "embedded:app:forms/a.html"),
        ("https://kim:p@ss@host/a;jsessionid=1?b#c", "https://host/a"),
        ('="pay"', "pay"),
        ('="ship-" + region', '="…" + region'),
        ("${pick('a}', 12, x1)}", '${pick("…", "…", x1)}'),
        ('${pick("never closed}', '${pick("…"'),
        ("${a ? b : c}", "${a ? b : c}"),
        ("Approved?", "Approved?"),
    ],
)
def test_a_name_keeps_all_but_its_values(text, public):
    assert public_name(text) == public


@pytest.mark.parametrize(
    "text", ["a <b and c> d", "Dear <name>,\n\n  x < 3 & y > 2", "List<String>"]
)
def test_prose_with_angle_brackets_is_left_alone(text):
    assert visible_text(text) == text


def test_html_keeps_its_lines_and_its_letters():
    assert visible_text("<p>Caf&eacute; <b>ü</b></p><ul><li>a<li>b</ul>") == "Café ü\na\nb"


def test_diff_says_that_a_script_changed_and_not_to_what(tmp_path):
    text = (MODELS / "spiff.bpmn").read_text(encoding="utf-8")
    old = load_text(tmp_path / "old", text, "m.bpmn")
    new = load_text(tmp_path / "new", text.replace('token = "', 'token = "x'), "m.bpmn")
    (change,) = old.diff(new)
    assert "script" in str(change)
    assert not MARKER.findall(str(change).encode())


def test_an_old_export_opens_whole_and_is_published_without_its_values(tmp_path):
    task = """<scriptTask id="t"><documentation>&lt;a href="http://x/?hush"&gt;Sum&lt;/a&gt;
        </documentation><script>key = "hush"</script></scriptTask>"""
    (model := tmp_path / "p.bpmn").write_text(definitions(f'<process id="p">{task}</process>'))
    facts = ppl("convert", model, "--extensions", "--to", "nt").out.splitlines()
    newer = ("#marksControlFlow>", "#originalText>")
    (old := tmp_path / "old.nt").write_text(
        "\n".join(each for each in facts if not any(term in each for term in newer))
    )
    assert ppl("convert", old).out.count("hush") == 2
    module("jinja2")
    for flags, shown in (([], False), (["--extensions"], True)):
        site = tmp_path / f"site-{shown}"
        result = ppl("publish", old, "--base", "http://example.org/ppl/", "-o", site, *flags)
        files = [each for each in site.rglob("*") if each.is_file()]
        assert any(b"hush" in each.read_bytes() for each in files) == shown
        assert ("--extensions keeps them" in result.err) != shown
