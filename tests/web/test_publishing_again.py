"""Publishing over an earlier site gives what a fresh one has, whoever else publishes there."""

import os
import random
import subprocess
import sys
from functools import partial

import pytest

import ppl_rdf
from tests.command import ppl
from tests.external import module
from tests.web.edits import edit, mapped, mixed, with_graphs, without_rules
from tests.web.models import chain

BASE = "https://example.com/processes/"
OPTIONS = ("--base", BASE, "--downloads", "none")
CALLER = chain("Caller", ["Call"]).replace("<task", '<callActivity calledElement="callee"')


def files(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def published(models, site, *options):
    """What the command says on standard error, and the site if there is one."""
    module("jinja2")
    ran = ppl("publish", models, "-o", site, *OPTIONS, *options)
    return ran.err, files(site) if ran.status < 2 else {}


def from_python(models, site):
    """The site of the whole library, for which no record is kept and no file is passed over."""
    library = ppl_rdf.load(models, base=BASE, keep_going=True)
    library.publish(site, module("ppl_rdf.web").Presentation(downloads=()))
    return files(site)


@pytest.fixture
def models(tmp_path):
    (folder := tmp_path / "models").mkdir()
    for name in "abc":
        (folder / f"{name}.bpmn").write_text(chain(name, [f"Wash {name}"]))
    (folder / "caller.bpmn").write_text(CALLER)
    (folder / "callee.bpmn").write_text(chain("Callee", ["Rinse"]).replace('"p"', '"callee"'))
    return folder


@pytest.fixture
def work(monkeypatch):
    """The paths of the files that are parsed, and the folders of the pages that are made."""
    monkeypatch.setattr(module("ppl_rdf.web.recorder"), "_FEW", 1000)
    reader = module("ppl_rdf.web.model_files")
    publishing, parsed, made = module("ppl_rdf.web.publishing"), [], []
    parse, make = reader.parse_data, publishing.Site.files
    monkeypatch.setattr(reader, "parse_data", lambda *a: parsed.append(a[0].path) or parse(*a))
    monkeypatch.setattr(publishing.Site, "files", lambda *a: made.append(a[1].folder) or make(*a))
    return parsed, made


@pytest.mark.parametrize("library", [mixed, mapped, without_rules, with_graphs])
def test_after_random_edits_the_site_equals_a_fresh_one(
    tmp_path, library, seed=0, rounds=2, edits=4
):
    models, chance = library(tmp_path / "models"), random.Random(seed)
    publish = partial(published, models, tmp_path / "site", "--keep-going")
    publish()
    for number in range(rounds):
        for _ in range(edits):
            undo = edit(models, chance)
            if not (again := publish())[1]:  # the map is broken
                undo()
                again = publish()
        assert again == published(models, tmp_path / str(number), "--keep-going")
        assert again[1] == from_python(models, tmp_path / "python")


@pytest.mark.parametrize(
    ("edited", "read"), [("a", ["a"]), ("caller", ["callee", "caller"]), ("callee", None)]
)
def test_only_what_an_edit_bears_on_is_read_and_made_again(tmp_path, models, work, edited, read):
    published(models, tmp_path / "site")
    parsed, made = work
    del parsed[:], made[:]
    file = models / f"{edited}.bpmn"
    file.write_text(file.read_text().replace('id="t0"', 'id="first"'))
    published(models, tmp_path / "site")
    assert sorted(parsed) == [f"{name}.bpmn" for name in read or ("callee", "caller")]
    sources = {folder.partition(".bpmn")[0] for folder in made if ".bpmn" in folder}
    assert sources == ({edited} if read else {"callee", "caller"})
    assert "event-type/wash+b/" not in made


def test_a_map_bears_only_on_the_files_that_it_changes(tmp_path, work):
    project = without_rules(tmp_path / "project")
    published(project, tmp_path / "site")
    work[0].clear()
    (project / "models/new.bpmn").write_text(chain("New", ["Pay invoice"]))
    again = published(project, tmp_path / "site")
    assert work[0] == ["models/new.bpmn"]
    assert again[1] == from_python(project, tmp_path / "fresh")


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("map.tsv", "co:Paying", "co:Settling"),  # a callee's IRI
        ("map.tsv", "co:Refund\t", "co:Booking\t"),
        ("company.ttl", '"approval"', '"sign-off"'),
    ],
)
def test_an_edit_to_a_map_or_ontology_shows_everywhere(tmp_path, file, old, new):
    before = published(project := without_rules(tmp_path / "project"), tmp_path / "site")
    (project / file).write_text((project / file).read_text().replace(old, new))
    assert (
        before[1]
        != published(project, tmp_path / "site")[1]
        == from_python(project, tmp_path / "new")
    )


def test_a_page_follows_another_that_it_links_to_when_that_must_move(tmp_path, models):
    published(models, tmp_path / "site")
    (models / "CALLEE.bpmn").write_text(chain("Callee", ["Dry"]).replace('"p"', '"Callee"'))
    assert published(models, tmp_path / "site") == published(models, tmp_path / "fresh")
    assert b"named/" in (tmp_path / "site/caller.bpmn/p/index.html").read_bytes()


@pytest.mark.parametrize(
    "options", [("--title", "New"), ("--with-sources",), ("--extensions",), ("--base", f"{BASE}x/")]
)
def test_other_options_give_what_they_give_afresh(tmp_path, models, options):
    published(models, tmp_path / "site")
    fresh = published(models, tmp_path / "fresh", *options)
    assert published(models, tmp_path / "site", *options) == fresh


def test_a_file_of_the_site_is_restored_and_an_edit_to_one_is_seen(tmp_path, models):
    published(models, site := tmp_path / "site")
    first = published(models, site)
    for name in ("b.bpmn/p/index.svg", "event-type/rinse/index.ttl", "assets/site.css"):
        (site / name).unlink()
    assert published(models, site) == first
    state = (page := site / "a.bpmn/p/index.html").stat()
    page.write_bytes(page.read_bytes().swapcase())
    os.utime(page, ns=(state.st_atime_ns, state.st_mtime_ns))
    assert "is in the way" in published(models, site)[0]


@pytest.mark.parametrize("fault", ["cut", "changed", "open", "open folder", "program", "no place"])
def test_a_cache_that_cannot_be_trusted_is_not_used(tmp_path, models, work, monkeypatch, fault):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    first = published(models, tmp_path / "site")
    assert not any(bytes(tmp_path) in content for content in first[1].values())
    (cache,) = (tmp_path / "cache/ppl-rdf/sites").iterdir()
    match fault:
        case "cut":
            cache.write_bytes(cache.read_bytes()[:999])
        case "changed":
            cache.write_bytes(cache.read_bytes().replace(b"Wash", b"Wish"))
        case "open":
            cache.chmod(0o666)
        case "open folder":
            cache.parent.chmod(0o777)
        case "program":
            monkeypatch.setattr("ppl_rdf.web.site_cache._program", lambda: b"another")
        case _:
            monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    work[0].clear()
    assert published(models, tmp_path / "site") == first
    assert len(work[0]) == 5


def test_the_cache_of_a_site_goes_when_the_site_has_gone(tmp_path, models, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("old", "kept"):
        published(models, tmp_path / name)
    (tmp_path / "old").rename(tmp_path / "moved")
    published(models, tmp_path / "moved")
    assert len(list((tmp_path / "cache/ppl-rdf/sites").iterdir())) == 2


@pytest.mark.parametrize("is_new", [True, False])
def test_publishes_at_once_do_not_mix(tmp_path, is_new):
    versions = []
    for name in "abc":
        (models := tmp_path / name).mkdir()
        (models / "m.bpmn").write_text(chain("M", [f"{name} {n}" for n in range(20)]))
        versions.append(published(models, tmp_path / f"site-{name}")[1])
    if not is_new:
        published(tmp_path / "a", tmp_path / "site")
    command = [sys.executable, "-m", "ppl_rdf", "publish", *OPTIONS, "-o", tmp_path / "site"]
    children = [subprocess.Popen([*command, tmp_path / name]) for name in "abc"]
    assert [child.wait() for child in children] == [0, 0, 0]
    assert files(tmp_path / "site") in versions
