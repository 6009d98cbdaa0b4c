from dataclasses import replace
from functools import partial

import pytest

import ppl_rdf
from ppl_rdf.languages.project import Project, resolve_project
from ppl_rdf.loader import library_of
from ppl_rdf.loading.parse import ReadOptions
from ppl_rdf.web.server import reloading
from tests.command import MODELS
from tests.web.models import chain
from tests.web.server.tab import eventually
from tests.web.serving import serving

TASKS = "SELECT ?name { [] a ppl:Task ; rdfs:label ?name } ORDER BY ?name"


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


def test_only_changed_files_are_parsed_and_the_result_is_that_of_a_fresh_load(
    tmp_path, monkeypatch
):
    for each in MODELS.glob("*.*"):
        (tmp_path / each.name).write_bytes(each.read_bytes())
    (load := reloader(tmp_path))()
    parsed, parse = [], reloading.parse_data
    monkeypatch.setattr(
        reloading, "parse_data", lambda file, *rest: parsed.append(file.path) or parse(file, *rest)
    )
    spark = tmp_path / "purchase.spark"
    spark.write_text(spark.read_text().replace("2000", "3000"))
    again, fresh = load(), ppl_rdf.load(tmp_path)
    assert parsed == ["purchase.spark"]
    assert again.serialize() == fresh.serialize()
    assert again.draw("Handle invoice") == fresh.draw("Handle invoice")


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
    assert tasks(load()) == ["Dry", "Soak"]
    assert [each.file.endswith(file) for each in load.faults] == [True]
