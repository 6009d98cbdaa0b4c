import json
import os
import shutil
import subprocess
import sys

import lxml.etree
import lxml.html
import pyoxigraph as ox
import pytest
import rdflib

import ppl_rdf
from ppl_rdf.drawing import procedure_dot
from tests.command import MODELS, ppl
from tests.external import module, shared
from tests.web.crawling import crawl, dead_iris, hosting, triples
from tests.web.models import MARKUP, chain, write_hard_models

BASE = "https://example.com/processes/"


def publish(sources, site, *more):
    module("jinja2")
    return ppl("publish", sources, "--base", BASE, "-o", site, *more)


def files(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def page(site, path):
    return lxml.html.parse(site / path / "index.html").getroot()


def words(element):
    return " ".join(element.text_content().split())


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = write_hard_models(tmp_path_factory.mktemp("models"))
    for name in ("purchase.spark", "delivery.hddl", "invoice.bpmn"):
        shutil.copy(MODELS / name, folder)
    return folder


@pytest.fixture(scope="module")
def site(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    ran = publish(models, folder)
    assert ran.status == 0, ran.err
    return folder


@pytest.fixture
def small(tmp_path):
    (folder := tmp_path / "models").mkdir()
    (folder / "a.bpmn").write_text(chain("A", ["Wash", "Dry"]))
    (folder / "b.bpmn").write_text(chain("B", ["Fold"]))
    return folder


def assert_whole(site):
    dump = triples((site / "dump.ttl").read_bytes())
    with hosting(site) as home:
        found = crawl(home)
        assert found.dead == []
        assert dead_iris(dump, BASE, home) == []
    assert found.beside == found.embedded == dump
    return dump


def test_no_link_or_iri_is_dead_and_the_pages_add_up_to_the_dump(site, models):
    assert assert_whole(site) == triples(ppl("convert", models, "--base", BASE).out)


def test_the_same_holds_for_the_largest_reference_model(tmp_path):
    publish(shared("corpora/bpmn/miwg/reference/B.2.0.bpmn"), tmp_path)
    assert_whole(tmp_path)


def test_the_same_holds_with_lists_of_several_pages(small, tmp_path, monkeypatch):
    monkeypatch.setattr(module("ppl_rdf.web.site.contents"), "ROWS_PER_PAGE", 1)
    publish(small, tmp_path / "site")
    assert "Wash" in words(page(tmp_path / "site", "event-type/page-3"))
    assert_whole(tmp_path / "site")


def test_a_list_gives_way_to_a_name_that_needs_its_address(small, tmp_path, monkeypatch):
    monkeypatch.setattr(module("ppl_rdf.web.site.contents"), "ROWS_PER_PAGE", 2)
    (small / "c.bpmn").write_text(chain("C", ["index.html", "page-2"]))
    assert "warning" not in publish(small, tmp_path / "site").err
    assert_whole(tmp_path / "site")


def test_documentation_in_html_is_shown_as_its_words(small, tmp_path):
    (small / "a.bpmn").write_text(chain("A", ["Wash"], "<p>Use <b>soap</b> &amp; water.</p>"))
    publish(small, tmp_path / "site")
    for path in ("", "a.bpmn/p"):
        assert "Use soap & water." in words(page(tmp_path / "site", path).find("body/main"))


@pytest.mark.parametrize("extension", ["ttl", "jsonld", "rdf"])
@pytest.mark.parametrize("path", ["purchase.spark/Purchase_Laptop", "invoice.bpmn/handle_invoice"])
def test_the_rdf_of_a_procedure_can_be_read_alone(site, models, path, extension):
    [procedure] = ppl_rdf.load(site / path / f"index.{extension}")
    original = ppl_rdf.load(models / path.partition("/")[0], base=BASE)[BASE + path]
    assert (procedure.iri, procedure.model.chart) == (original.iri, original.model.chart)


def test_a_fact_from_another_file_is_on_the_page_of_its_subject(small, tmp_path):
    fact = f"<{BASE}event-type/wash> <{rdflib.RDFS.subClassOf}> <urn:company:Cleaning> ."
    (tmp_path / "more.ttl").write_text(f"{fact} <urn:company:Cleaning> <urn:p> 1 .")
    site = tmp_path / "site"
    publish(small, site, tmp_path / "more.ttl")
    assert triples(fact) < triples((site / "event-type/wash/index.ttl").read_bytes())
    assert_whole(site)


def test_markup_in_a_label_stays_text(site, models):
    for path in ("", "markup.bpmn/p", "event-type"):
        shown = page(site, path)
        assert MARKUP in words(shown.find("body/main"))
        assert not shown.xpath("//*[@onerror] | //comment()")
    shown = page(site, "markup.bpmn/p")
    script, _ = shown.xpath("//script[not(@src)]")
    assert MARKUP in [node.get("rdfs:label") for node in json.loads(script.text)["@graph"]]
    picture = lxml.etree.parse(site / "markup.bpmn/p/index.svg")
    assert picture.findtext("{*}title") == MARKUP
    assert not picture.xpath("//*[@onerror]")
    assert "<" not in (site / "assets/entries.js").read_text()
    dot = procedure_dot(ppl_rdf.load(models / "markup.bpmn")[MARKUP].model)
    drawn = lxml.etree.fromstring(module("pygraphviz").AGraph(dot).draw(None, "svg", "dot"))
    assert MARKUP.replace(" ", "") in "".join(drawn.xpath("//*[name()='text']/text()")).replace(
        " ", ""
    )


def test_a_procedure_shows_what_happens_and_whom_it_calls(site):
    shown = page(site, "purchase.spark/Purchase_Laptop")
    assert [words(each) for each in shown.find_class("sometimes")[0]] == ["get_authorization"]
    assert "choose_quote" in map(words, shown.find_class("always")[0])
    assert "If $price > 2000:" in words(shown.get_element_by_id("page:outline"))
    assert "buyer as agent person" in words(shown.get_element_by_id("page:parameters"))
    assert "Get_Authorization" in words(shown.get_element_by_id("page:calls"))
    called = page(site, "purchase.spark/Get_Authorization")
    assert "Called by Purchase_Laptop" in words(called.get_element_by_id("page:calls"))


def test_a_problem_is_shown_with_its_witness(site):
    problems = page(site, "stuck.bpmn/p").get_element_by_id("page:problems")
    assert words(problems).startswith("Problems Deadlock")
    assert "1 Ask" in map(words, problems.find_class("run")[0])
    assert "highlight" in problems.get_element_by_id("run0:ask").classes
    assert words(problems).endswith("File")


@pytest.mark.parametrize("extension", ["bpmn", "spark", "owls", "pnml", "kif"])
def test_a_download_holds_the_procedure_alone(site, extension):
    [procedure] = ppl_rdf.load(site / f"invoice.bpmn/pay_supplier/index.{extension}")
    assert len(procedure.model.chart.tasks) == 3


def test_a_language_that_cannot_say_a_procedure_is_not_offered(site):
    assert not (site / "stuck.bpmn/p/index.spark").exists()
    assert "Why there is no SPARK-L" in words(page(site, "stuck.bpmn/p"))


def test_void_and_dcat_describe_the_dump(site):
    graph = rdflib.Graph().parse(site / ".well-known/void", format="turtle")
    [dataset] = graph.subjects(rdflib.RDF.type, rdflib.DCAT.Dataset)
    count = len(triples((site / "dump.ttl").read_bytes()))
    assert graph.value(dataset, rdflib.VOID.triples).value == count
    for address in graph.objects(None, rdflib.DCAT.downloadURL):
        assert (
            len(triples((site / address.removeprefix(BASE)).read_bytes(), ox.RdfFormat.TRIG))
            == count
        )


def test_sources_and_local_paths_stay_private_unless_asked_for(small, tmp_path):
    (small / "c.spark").write_text("# not for readers\n{defprocedure C cue: [do: (c)] body: []}")
    site = tmp_path / "site"
    publish(small, site, "--with-sources")
    assert (site / "c.spark/index.txt").read_bytes() == (small / "c.spark").read_bytes()
    publish(small, site)
    for content in files(site).values():
        assert b"not for readers" not in content
        assert bytes(tmp_path) not in content


def test_publishing_again_removes_stale_pages_and_nothing_else(small, tmp_path):
    site = tmp_path / "site"
    publish(small, site)
    own = {"CNAME": b"example.com", "b.bpmn/notes.txt": b"mine", "b.bpmn/p/index.svg": b"edited"}
    for path, content in own.items():
        (site / path).write_bytes(content)
    (small / "b.bpmn").unlink()
    before = (site / "a.bpmn/p/index.ttl").stat().st_ino
    assert publish(small, site).status == publish(small, tmp_path / "fresh").status == 0
    assert files(site) == files(tmp_path / "fresh") | own
    assert not (site / "event-type/fold").exists()
    assert (site / "a.bpmn/p/index.ttl").stat().st_ino == before


@pytest.mark.parametrize("path", ["index.html", "assets", "a.bpmn/p/index.ttl"])
def test_a_file_in_the_way_stops_everything(small, tmp_path, path):
    site = tmp_path / "site"
    (site / path).parent.mkdir(parents=True)
    (site / path).write_text("mine")
    ran = publish(small, site)
    assert (ran.status, files(site)) == (2, {path: b"mine"})
    assert "in the way" in ran.err


def test_the_users_own_htaccess_stays(small, tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / ".htaccess").write_text("Require valid-user")
    assert publish(small, site).status == publish(small, site).status == 0
    assert (site / ".htaccess").read_text() == "Require valid-user"


def test_nothing_is_written_outside_the_folder(small, tmp_path):
    (small / "c.bpmn").write_text(chain("C", ["..", "../../../out"]))
    ran = publish(small, tmp_path / "deep/site")
    assert "no file can be named for" in ran.err
    assert all(path.startswith(("models/", "deep/site/")) for path in files(tmp_path))
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/assets").symlink_to(small)
    assert publish(small, tmp_path / "linked").status == 2


def test_a_site_among_its_sources_is_not_read_back(small):
    publish(small, small / "site")
    assert publish(small, small / "site").out.endswith("0 files written, 0 removed\n")


def test_all_the_cores_write_what_one_does(small, tmp_path, monkeypatch):
    publish(small, tmp_path / "one")
    monkeypatch.setattr(module("ppl_rdf.web.recorder"), "_FEW", 0)
    publish(small, tmp_path / "all")
    assert files(tmp_path / "one") == files(tmp_path / "all")


def test_the_same_input_gives_the_same_bytes(site, models, tmp_path):
    command = [sys.executable, "-m", "ppl_rdf", "publish", models, "--base", BASE, "-o", tmp_path]
    subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "7"}, check=True)
    assert files(tmp_path) == files(site)


@pytest.mark.parametrize(
    "options", [[], ["--base", "urn:x:"], ["--base", BASE, "--license", "javascript:alert(1)"]]
)
def test_a_base_or_licence_that_is_no_web_address_is_refused(small, tmp_path, options):
    assert ppl("publish", small, "-o", tmp_path / "site", *options).status == 2
    assert not (tmp_path / "site").exists()


def test_an_export_is_not_offered_as_one_of_the_sources_that_it_holds(small, tmp_path):
    export = ppl("convert", small, "--base", BASE).out
    (tmp_path / "all.ttl").write_text(f"# not for readers\n{export}")
    assert publish(tmp_path / "all.ttl", tmp_path / "site", "--with-sources").status == 0
    assert not any(b"not for readers" in content for content in files(tmp_path / "site").values())
    assert "Source file" not in words(page(tmp_path / "site", "a.bpmn/p"))


def test_a_remark_on_another_file_does_not_give_away_its_path(small, tmp_path):
    (small / "all.ttl").write_text(ppl("convert", small, "--base", BASE).out)
    assert "passed over" in publish(small, tmp_path / "site").err
    assert not any(bytes(tmp_path) in content for content in files(tmp_path / "site").values())


def test_the_source_file_is_linked_whatever_its_name(small, tmp_path):
    (small / "a.bpmn").rename(small / "my-index.html.bpmn")
    publish(small, tmp_path / "site", "--with-sources")
    assert_whole(tmp_path / "site")


@pytest.mark.parametrize(("chosen", "kept"), [("none", set()), ("SPARK, bpmn", {"spark", "bpmn"})])
def test_only_the_chosen_languages_are_downloads(small, tmp_path, chosen, kept):
    publish(small, tmp_path / "site", "--downloads", chosen)
    written = {name.removeprefix("index.") for name in files(tmp_path / "site/a.bpmn/p")}
    assert written == {"html", "ttl", "jsonld", "rdf", "svg", *kept}
    assert "did you mean 'spark'" in publish(small, tmp_path / "site", "--downloads", "spak").err


def test_a_killed_process_is_an_error(small, tmp_path, monkeypatch):
    publishing = module("ppl_rdf.web.publishing")
    monkeypatch.setattr("ppl_rdf._util.processes.usable_cores", lambda: 2)
    monkeypatch.setattr(module("ppl_rdf.web.recorder"), "_FEW", 0)
    monkeypatch.setattr(publishing.Site, "files", lambda *_: os._exit(1))
    with pytest.raises(ppl_rdf.WorkerError, match="was killed"):
        publishing.publish(ppl_rdf.load(small), tmp_path / "site")


def test_each_problem_of_a_domain_uses_its_own_objects(tmp_path):
    (models := tmp_path / "models").mkdir()
    shutil.copy(MODELS / "delivery.hddl", models)
    for name in ("a.hddl", "b.hddl"):
        shutil.copy(MODELS / "delivery-monday.hddl", models / name)
    publish(models, tmp_path / "site", "--downloads", "none")
    for own, other in ("ab", "ba"):
        shown = (tmp_path / f"site/symbol/{own}.hddl/tea/index.html").read_text()
        assert f"{own}.hddl/monday" in shown and f"{other}.hddl/monday" not in shown
