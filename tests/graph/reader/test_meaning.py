"""RDF that is read by what it means, and labels in several languages."""

import pytest

import ppl_rdf
from tests.command import ppl
from tests.external import ROOT, module
from tests.round_trips import FORMATS, PREFIXES, assert_survives, read, through

TASKS = """:p a ppl:Procedure ; ppl:possibleTask :a, :b .
    :a ppl:eventType :boil . :b ppl:eventType :brew ."""
TEA = f"""{PREFIXES}
    :p rdfs:label "Make tea"@en, "Tee kochen"@de ; rdfs:comment "How to"@en, "Wie man"@de ;
        ppl:possibleTask :a, :b .
    :a rdfs:label "Boil"@en, "Kochen"@de, "Sieden"@de-CH ; ppl:eventType :boil ; ppl:followedBy :b .
    :b ppl:eventType :brew . :brew rdfs:label "Aufgiessen"@de, "Infuser"@fr ."""


def order(library):
    rows = library.named_query("after")
    return [(row.taskLabel, row.nextLabel) for row in rows if row.next]


@pytest.mark.parametrize(
    "facts",
    [
        ":then rdfs:subPropertyOf ppl:followedBy . :a :then :b .",
        ":x rdfs:subPropertyOf :y . :y rdfs:subPropertyOf ppl:followedBy, :x . :a :x :b .",
        "ppl:followedBy owl:equivalentProperty :then . :a :then :b .",
        ":after owl:inverseOf ppl:followedBy . :b :after :a .",
        "ppl:followedBy owl:inverseOf :after . :x rdfs:subPropertyOf :after . :b :x :a .",
        ":after rdfs:subPropertyOf [ owl:inverseOf ppl:followedBy ] . :b :after :a .",
        ":x owl:inverseOf :y . :y owl:inverseOf ppl:followedBy . :a :x :b .",
    ],
)
def test_a_property_defined_by_ours_gives_the_order(facts):
    library = read(f"{PREFIXES} {TASKS} {facts}")
    assert order(library) == [("boil", "brew")]
    assert order(through(library, "turtle")) == [("boil", "brew")]


def test_a_wider_property_gives_no_order():
    assert not order(read(f"{PREFIXES} {TASKS} ppl:followedBy rdfs:subPropertyOf :x . :a :x :b ."))


def test_a_procedure_may_use_only_terms_that_an_ontology_defines(tmp_path):
    (own := tmp_path / "own.ttl").write_text(f"""{PREFIXES}
        :SOP rdfs:subClassOf ppl:Procedure . :of owl:inverseOf ppl:possibleTask .
        :does rdfs:subPropertyOf ppl:eventType . :then rdfs:subPropertyOf ppl:followedBy .""")
    (model := tmp_path / "model.ttl").write_text(
        f"{PREFIXES} :p a :SOP . :a :of :p ; :does :boil ; :then :b . :b :of :p ; :does :brew ."
    )
    assert order(ppl_rdf.load(model, ontology=own)) == [("boil", "brew")]
    asked = ("query", model, "--name", "after", "--store", tmp_path / "store")
    assert "no procedure" in ppl(*asked[:4]).err
    assert "brew" not in ppl(*asked).out
    assert "brew" in ppl(*asked, "--ontology", own).out


def test_calls_names_the_alternatives():
    library = read(f"""{PREFIXES} :p ppl:possibleTask :a . :a ppl:calls :q, :r .
        :q ppl:possibleTask [ ppl:eventType :fill ] . :r ppl:possibleTask [ ppl:eventType :x ] .""")
    (task,) = library.catalog.find("p").chart.tasks
    assert [each.name for each in library.catalog.callees(task)] == ["q", "r"]


def test_what_is_said_of_a_blank_step_stays_with_it(tmp_path):
    (file := tmp_path / "a.ttl").write_text(f"""{PREFIXES} :x :about _:p .
        _:p rdfs:label "p" ; ppl:possibleTask [ ppl:eventType :boil ; :note "<urn:ppl-rdf:base:" ] .
    """)
    library = ppl_rdf.load(file, base="http://b.example/")
    (row,) = library.query("""PREFIX : <http://example.com/hand#>
        SELECT ?task ?note { :x :about/ppl:possibleTask ?task . ?task :note ?note }""")
    assert tuple(row) == ("http://b.example/a.ttl/p#boil", "<urn:ppl-rdf:base:")


@pytest.mark.parametrize("language", FORMATS)
def test_labels_keep_their_languages(language):
    library = through(read(TEA), language)
    rows = library.query("SELECT ?l (LANG(?l) AS ?t) { <http://example.com/hand#a> rdfs:label ?l }")
    assert sorted(map(tuple, rows)) == [("Boil", "en"), ("Kochen", "de"), ("Sieden", "de-ch")]
    assert_survives(library, language)


@pytest.mark.parametrize(
    ("lang", "shown"),
    [
        (None, ("Make tea", "Boil", "Aufgiessen")),
        ("de", ("Tee kochen", "Kochen", "Aufgiessen")),
        ("de_CH", ("Tee kochen", "Sieden", "Aufgiessen")),
        ("fr-CA", ("Make tea", "Boil", "Infuser")),
    ],
)
def test_one_language_is_shown_and_a_fact_is_one_row(tmp_path, lang, shown):
    (file := tmp_path / "tea.ttl").write_text(TEA)
    library = ppl_rdf.load(file, lang=lang)
    (row,) = library.named_query("after", task="Kochen", procedure="Make tea")
    assert (row.procedureLabel, row.taskLabel, row.nextLabel) == shown
    assert shown[2] in str(library.ask(f"What happens after {shown[1]}?"))
    assert shown[1] in library.draw(shown[0]).decode()


def test_a_name_fits_tagged_and_plain_labels_alike():
    library = read(f'{TEA} :q ppl:possibleTask [ rdfs:label "Boil" ; ppl:eventType :other ] .')
    assert len(library.named_query("after", task="Boil")) == 2


def test_a_language_is_a_tag():
    ran = ppl("query", ROOT / "examples/starter.ttl", "--name", "tasks", "--lang", "d e")
    assert (ran.status, "language tag" in ran.err) == (2, True)


def test_the_starter_passes_plain_pyshacl():
    files = (str(ROOT / name) for name in ("examples/starter.ttl", "shapes/core.ttl"))
    conforms, _, text = module("pyshacl").validate(next(files), shacl_graph=next(files))
    assert conforms, text


def test_a_file_that_only_classifies_steps_is_no_chart(tmp_path):
    (side := tmp_path / "side.ttl").write_text(f"""{PREFIXES} :Manual rdfs:subClassOf ppl:Task .
        <http://example.org/tea#boil1> a :Manual .""")
    assert ppl_rdf.load(ROOT / "examples/starter.ttl", side).diagnostics == ()


def test_a_store_follows_the_language_and_a_site_shows_it(tmp_path):
    (file := tmp_path / "tea.ttl").write_text(TEA)
    asked = ("query", file, "--name", "tasks", "--store", tmp_path / "store", "--format", "csv")
    for lang, shown in (("en", "Boil"), ("de", "Kochen")):
        rows = ppl(*asked, "--lang", lang).out.splitlines()
        assert (len(rows), f",{shown}," in rows[1]) == (3, True)
    ppl("publish", file, "--lang", "de", "--base", "https://a.example/", "-o", tmp_path / "site")
    assert "Tee kochen" in (tmp_path / "site/index.html").read_text(encoding="utf-8")
