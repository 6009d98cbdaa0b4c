import os
import random
import signal
from dataclasses import replace
from functools import partial

import pytest

import ppl_rdf
from ppl_rdf.graph.sparql import updates
from ppl_rdf.languages.project import Project, resolve_project
from ppl_rdf.loader import library_of
from ppl_rdf.loading.parse import ReadOptions
from ppl_rdf.web import Presentation, model_files, recorder
from ppl_rdf.web.server import reloading
from ppl_rdf.web.site.pages import Site
from tests.web.edits import edit, mapped, mixed, with_graphs
from tests.web.models import chain
from tests.web.server.tab import eventually
from tests.web.serving import serving

TASKS = "SELECT ?name { [] a ppl:Task ; rdfs:label ?name } ORDER BY ?name"
ORDER = "SELECT (CONCAT(STR(?a), STR(?b)) AS ?pair) { ?a ppl:mayPrecede|ppl:precedes ?b }"


def reloader(folder):
    project = partial(resolve_project, Project([str(folder)]))
    return reloading.Reloader(project, ReadOptions(), library_of, lambda library: library)


def tasks(library):
    return library.query(TASKS).column("name")


def test_a_broken_file_is_named_while_other_edits_and_new_folders_show(tab, tmp_path):
    def served():
        return server.query(TASKS, Accept="text/csv").text.split()[1:]

    for folder in ("old", "new"):
        (tmp_path / folder).mkdir()
    (tmp_path / "ppl.toml").write_text('sources = ["old"]')
    for path, task in [("old/a", "Wash"), ("old/<b>", "Dry"), ("new/c", "Fold")]:
        (tmp_path / f"{path}.bpmn").write_text(chain(task, [task]))
    with serving(tmp_path) as server:
        tab = replace(tab, home=server.url)
        tab.edit(query=TASKS)
        assert (tab.status, tab.texts("#stale")) == ("2 rows", [])

        (tmp_path / "old/<b>.bpmn").write_text("<definitions>\n<oops")
        (tmp_path / "old/a.bpmn").write_text(chain("Wash", ["Soak"]))
        (tmp_path / "ppl.toml").write_text('sources = ["old", "new"]')
        eventually(lambda: served() == ["Dry", "Fold", "Soak"])
        assert server.query(TASKS).headers["PPL-Stale"].endswith("old/%3Cb%3E.bpmn:2")
        status = server.request("/status").json()
        assert (status["current"], status["faults"][0]["line"]) == (False, 2)
        tab.press("Run")
        assert "old/<b>.bpmn:2" in tab.find("//*[@id='stale']").text
        tab.open("old/a.bpmn/p")
        assert "old/<b>.bpmn:2" in tab.find("//*[@id='stale']").text

        (tmp_path / "ppl.toml").write_text('sources = ["old", "new"]\nontology = ["absent.ttl"]')
        eventually(lambda: "absent.ttl" in server.request("/status").text)
        assert served() == ["Dry", "Fold", "Soak"]

        (tmp_path / "old/<b>.bpmn").unlink()
        (tmp_path / "ppl.toml").write_text('sources = ["old", "new"]')
        eventually(lambda: served() == ["Fold", "Soak"])
        (tmp_path / "new/c.bpmn").write_text(chain("Fold", ["Iron"]))
        eventually(lambda: served() == ["Iron", "Soak"])
        tab.driver.refresh()
        assert (tab.texts("#stale"), server.query(TASKS).headers["PPL-Stale"]) == ([], None)
        assert server.request("/status").json() == {"current": True, "faults": []}


def stored(library):
    """All that is in a library's store, and the names of its graphs."""
    library.dataset.load(with_graphs=True)
    return set(library.dataset.store), set(library.dataset.store.named_graphs())


def pages(records):
    site = Site(records, Presentation(downloads=()), served=True)
    shown = (*site.contents.procedures[:3], *site.contents.lists.values())
    return [site.files(page, "/") for page in (*shown, site.contents.specials["health"])]


@pytest.mark.parametrize("library", [mixed, mapped, with_graphs])
def test_after_random_edits_all_is_as_a_fresh_server_has_it(tmp_path, library, seed=1, rounds=8):
    models, chance = library(tmp_path / "models"), random.Random(seed)
    (load := reloader(models))()
    for _ in range(rounds):
        undo = edit(models, chance)
        again, records = load()
        if load.faults:
            undo()
            again, records = load()
        fresh = ppl_rdf.load(models)
        assert again.serialize("trig") == fresh.serialize("trig")
        assert stored(again) == stored(fresh)
        assert sorted(again.query(ORDER).column("pair")) == sorted(
            fresh.query(ORDER).column("pair")
        )
    assert pages(records) == pages(recorder.record_library(fresh))


def test_only_what_an_edit_bears_on_is_parsed_described_and_stored(tmp_path, monkeypatch):
    def watch(owner, name, told):
        calls, real = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: calls.extend(told(*a)) or real(*a, **k))
        return calls

    (load := reloader(models := mixed(tmp_path / "models")))()
    parsed = watch(model_files, "parse_data", lambda file, *_: [file.path])
    described = watch(recorder.RecordWriter, "record", lambda _, source: [source.path])
    loaded = watch(updates, "quads", lambda facts: [each.graph for each in facts.sections])
    (models / "more.spark").write_text((models / "more.spark").read_text().replace("wet", "damp"))
    load()
    assert (parsed, described) == (["more.spark"], ["day.spark", "more.spark", "ways.spark"])
    assert {graph.rpartition("/")[2] for graph in loaded} == {"more.spark"}


@pytest.mark.parametrize(
    ("file", "text"), [("company.ttl", "<a> oops"), ("map.tsv", "oops"), ("map.tsv", None)]
)
def test_a_broken_ontology_or_map_stays_as_it_was(tmp_path, file, text):
    (load := reloader(project := mapped(tmp_path / "project")))()
    (project / "models/new.bpmn").write_text(chain("New", ["Soak"]))
    expected = stored(ppl_rdf.load(project))
    (project / file).write_text(text) if text else (project / file).unlink()
    for _ in range(2):
        assert stored(load()[0]) == expected
        assert load.faults and all(each.file.endswith(file) for each in load.faults)


def test_edits_still_show_after_the_loader_is_killed(tmp_path):
    (tmp_path / "a.bpmn").write_text(chain("A", ["Wash"]))
    with serving(tmp_path) as server:
        os.kill(*server.loaders(), signal.SIGKILL)
        assert "Wash" in server.query(TASKS).text
        (tmp_path / "a.bpmn").write_text(chain("A", ["Soak"]))
        eventually(lambda: "Soak" in server.query(TASKS).text)
        (tmp_path / "a.bpmn").write_text(chain("A", ["Dry"]))
        eventually(lambda: "Dry" in server.query(TASKS).text and len(server.parents()) == 1)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("b.bpmn", ""),
        ("new.spark", "{defprocedure"),
        ("ppl.toml", "sources = ["),
        ("c.ttl", "<urn:p> a <https://w3id.org/ppl-rdf/ontology#Procedure> ; oops"),
    ],
)
def test_whatever_is_broken_the_rest_is_current(tmp_path, file, text):
    (tmp_path / "a.bpmn").write_text(chain("A", ["Wash"]))
    (tmp_path / "b.bpmn").write_text(chain("B", ["Dry"]))
    (load := reloader(tmp_path))()
    (tmp_path / file).write_text(text)
    (tmp_path / "a.bpmn").write_text(chain("A", ["Soak"]))
    assert tasks(load()[0]) == ["Dry", "Soak"]
    assert [each.file.endswith(file) for each in load.faults] == [True]
