import re

import pyoxigraph as ox
import pytest

import ppl_rdf
from ppl_rdf.graph.alignments import ALIGNMENTS, aligned
from ppl_rdf.graph.sparql.dataset import Dataset
from ppl_rdf.graph.syntaxes import quads, to_rdflib
from ppl_rdf.graph.vocabulary import resource_text
from ppl_rdf.model.diagnostics import UnknownNameError
from tests.command import MODELS, PURCHASE, ppl
from tests.external import ROOT, module, shared
from tests.hermit import alignment, are_distinct, is_consistent, rdf_file, turtle
from tests.round_trips import read, through

PKO = "https://w3id.org/pko#"
# What the other vocabularies say that could merge steps or clash, restated.
PERILS = """
    @prefix owl: <http://www.w3.org/2002/07/owl#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    @prefix pplan: <http://purl.org/net/p-plan#> .
    @prefix prov: <http://www.w3.org/ns/prov#> .
    @prefix process: <http://www.daml.org/services/owl-s/1.1/Process.owl#> .
    pplan:hasOutputVar a owl:ObjectProperty, owl:InverseFunctionalProperty .
    pplan:isPrecededBy a owl:TransitiveProperty .
    pplan:Plan rdfs:subClassOf prov:Plan . prov:Plan rdfs:subClassOf prov:Entity .
    prov:Activity a owl:Class ; owl:disjointWith prov:Entity .
    process:process a owl:FunctionalProperty .
"""


def own_triples(library, name):
    return aligned(library.facts, [name]).sections[-1].text


def test_there_is_one_file_for_each_alignment():
    files = (ROOT / "ontology/alignments").glob("*.ttl")
    assert sorted(file.stem for file in files) == [*ALIGNMENTS]


def test_an_unknown_name_is_an_error():
    with pytest.raises(UnknownNameError, match="prov-o"):
        aligned(ppl_rdf.load(PURCHASE).facts, ["prov"])


def test_a_linear_procedure_passes_the_shapes_of_pko():
    pyshacl = module("pyshacl")
    shapes = shared("corpora/ontologies/pko/pko-shapes-procedure.ttl").read_text()
    text = own_triples(ppl_rdf.load(shared("cases/goto_work.spark")), "pko")

    def conforms(data):
        return pyshacl.validate(to_rdflib(turtle(data)), shacl_graph=to_rdflib(turtle(shapes)))[0]

    counts = [text.count(f"<{PKO}{name}>") for name in ("hasStep", "hasFirstStep", "nextStep")]
    assert counts == [2, 1, 1]
    assert conforms(text)
    assert not conforms(text.replace("/terms/title", "/terms/other"))


@pytest.mark.parametrize("name", ALIGNMENTS)
def test_the_written_triples_are_those_that_other_engines_infer(name):
    """owlrl applies the axioms, and pyshacl the rules."""
    owlrl, pyshacl = module("owlrl"), module("pyshacl")
    library = ppl_rdf.load(shared("cases/goto_work.spark"))
    ours = turtle(resource_text("ontology", "ppl.ttl"))
    hierarchy = [each for each in ours if "#sub" in each.predicate.value and "_:" not in str(each)]
    graph = to_rdflib([*quads(library.facts), *alignment(name), *hierarchy])
    pyshacl.shacl_rules(graph, shacl_graph=to_rdflib(alignment(name)), inplace=True)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)

    def is_foreign(term):
        return term.startswith("http") and not any(
            own in term for own in ("ppl-rdf", "example.org", "w3.org/19", "w3.org/20")
        )

    inferred = {
        (s, p, o)
        for s, p, o in graph
        if s.startswith("http://example.org/")
        and (is_foreign(p) or (p.endswith("#type") and is_foreign(o)))
    }
    assert inferred
    assert set(to_rdflib(turtle(own_triples(library, name)))) == inferred


def test_a_store_with_no_reasoner_answers_in_the_other_vocabulary():
    dataset = Dataset(aligned(ppl_rdf.load(PURCHASE).facts, ["schema-org"]))
    rows = dataset.run("""PREFIX schema: <https://schema.org/>
        SELECT ?next { ?howTo schema:name "Purchase_Laptop" ; schema:step ?step .
                       ?step schema:name "find_quotes" ; schema:nextItem/schema:name ?next }""")
    assert [row[0].value for row in rows] == ["email_quotes"]


@pytest.mark.parametrize("name", ALIGNMENTS)
def test_each_alignment_is_owl_2_dl(name):
    horned, profile = module("pyhornedowl"), module("pyhornedowl.profile")
    everything = [*turtle(resource_text("ontology", "ppl.ttl")), *alignment(name)]
    kept = [q for q in everything if "/alignments/" not in str(q.subject) or "#" in str(q.subject)]
    text = ox.serialize(kept, format=ox.RdfFormat.RDF_XML).decode()
    report = profile.check_profile(horned.open_ontology_from_string(text, "owl"), "DL")
    assert report.conformant


def test_hermit_finds_the_examples_consistent_with_all_steps_distinct():
    library = ppl_rdf.load(MODELS)
    pko = rdf_file(shared("corpora/ontologies/pko/pko-2.0.0.ttl"))
    world = [quads(library.facts), are_distinct(library), pko, turtle(PERILS)]
    assert is_consistent(*world, *map(alignment, ALIGNMENTS))


def test_that_check_catches_an_axiom_that_merges_steps():
    library = ppl_rdf.load(PURCHASE)
    untrue = "<https://w3id.org/ppl-rdf/ontology#produces> rdfs:subPropertyOf pplan:hasOutputVar ."
    world = [quads(library.facts), are_distinct(library), turtle(PERILS + untrue)]
    assert not is_consistent(*world, *map(alignment, ALIGNMENTS))


def pko_pairs(library, name):
    asked = f"SELECT ?x ?y {{ ?a <{PKO}{name}> ?b . ?a rdfs:label ?x . ?b rdfs:label ?y }}"
    return sorted(map(tuple, library.query(asked)))


@pytest.mark.parametrize(
    ("body", "alternatives"),
    [
        ("[select: (P) [do: (b)] (True) [do: (c)]]", ["b", "c"]),
        ("[select: (P) [do: (b)] (True) [do: (c)]] [parallel: [do: (d)] [do: (e)]]", ["b", "c"]),
        ("[select: (P) [do: (b)] (True) []]", []),
        ("[select: (P) [do: (b)] (True) []] [do: (c)]", []),
        ("[select: (P) [parallel: [do: (b)] [do: (c)]] (True) [do: (d)]]", []),
        ("[parallel: [select: (P) [do: (b)] (True) []] [select: (Q) [do: (c)] (True) []]]", []),
    ],
)
def test_pko_gets_alternatives_only_where_one_is_done_and_every_condition(body, alternatives):
    text = f"{{defprocedure p cue: [do: (p)] body: [seq: [do: (a)] {body}]}}"
    library = read(text, "spark", "p.spark").aligned("pko")
    assert pko_pairs(library, "nextAlternativeStep") == [("a", each) for each in alternatives]
    carried = library.query(f"""SELECT ?a ?b {{ ?t <{PKO}fromStep> ?a ; <{PKO}toStep> ?b ;
        <{PKO}hasRequirement>/<http://purl.org/dc/terms/description> ?text }}""")
    stated = library.query("SELECT ?a ?b { ?a ppl:conditionalFollowedBy ?b }")
    assert sorted(map(tuple, carried)) == sorted(map(tuple, stated)) != []


def test_an_alignment_is_made_afresh_after_an_edit():
    body = "[seq: [do: (a)] [select: (P) [do: (b)] (True) []] [do: (c)]]"
    library = read(f"{{defprocedure p cue: [do: (p)] body: {body}}}", "spark", "p.spark")
    old = library.aligned("pko", "p-plan", "schema-org").facts
    text = old.turtle()
    for step, other in (("b", "x"), ("c", "b"), ("x", "c")):
        text = re.sub(f"ppl:(from|to) :{step}-1", rf"ppl:\1 :{other}-1", text)
    edited = read(text.replace('label "a"', 'label "z"'))
    assert "align them again" in edited.diagnostics[0].message
    assert pko_pairs(edited, "nextStep") == []
    again = edited.aligned("pko")
    assert pko_pairs(again, "nextStep") == [("c", "b")]
    titles = again.query("SELECT ?t { [] a ppl:Task ; <http://purl.org/dc/terms/title> ?t }")
    assert sorted(titles.column("t")) == ["b", "c", "z"]


def test_an_aligned_export_keeps_its_alignment_and_is_not_aligned_twice():
    once = ppl_rdf.load(PURCHASE).aligned("pko")
    back = through(once, "nt")
    assert pko_pairs(back, "nextStep") == pko_pairs(once, "nextStep") != []
    statements = [each.serialize("nt").splitlines() for each in (once, back.aligned("pko"))]
    assert sorted(statements[0]) == sorted(statements[1])


def test_query_and_publish_align(tmp_path):
    asked = ("query", PURCHASE, "-q", f"ASK {{ ?a <{PKO}nextStep> ?b }}")
    assert (ppl(*asked).out, ppl(*asked, "--align", "pko").out) == ("false\n", "true\n")
    pages = []
    for name, align in (("plain", ()), ("aligned", ("--align", "pko"))):
        ppl("publish", PURCHASE, "--base", "https://a.example/", "-o", tmp_path / name, *align)
        pages.append({f.relative_to(tmp_path / name) for f in (tmp_path / name).rglob("*.html")})
    assert pages[0] == pages[1] != set()
    assert "nextStep" in (tmp_path / "aligned/purchase.spark/Purchase_Laptop/index.ttl").read_text()


def test_a_page_embeds_a_how_to_that_reads_back(tmp_path):
    html = module("lxml.html")
    source = ROOT / "examples/vocabularies/pancakes.jsonld"
    ppl_rdf.load(source, base="https://a.example/").publish(tmp_path)
    page = html.parse(tmp_path / "pancakes.jsonld/Pancakes/index.html")
    back = read(page.xpath("string(//script[@id='page:how-to'])"), "jsonld")
    labels = [task.label for task in back.catalog.find("Pancakes").chart.tasks]
    assert sorted(labels) == ["Fry on both sides", "Rest", "Whisk everything"]


def test_each_competency_question_of_pko_is_answered_or_has_a_reason():
    page = (ROOT / "ontology/alignments/README.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| ([\d, ]+) \| [^|]+ \| (.+) \|$", page)
    published = shared("corpora/ontologies/pko/pko-competency-questions.csv").read_text("utf-8")
    listed = [number for numbers, _ in rows for number in numbers.split(", ")]
    assert sorted(listed) == sorted(re.findall(r"(?m)^CQ-(\d+)", published))
    library = ppl_rdf.load(MODELS, shared("corpora/bpmn/miwg/reference/A.2.0.bpmn")).aligned(
        "pko", "prov-o"
    )
    prefixes = f"""PREFIX pko: <{PKO}> PREFIX pplan: <http://purl.org/net/p-plan#>
        PREFIX dcterms: <http://purl.org/dc/terms/> PREFIX prov: <http://www.w3.org/ns/prov#>"""
    paths = [path for _, how in rows if how[0] == "`" for path in re.findall("`(.+?)`", how)]
    assert paths
    assert [p for p in paths if not library.query(f"{prefixes} ASK {{ ?a {p} ?b }}")] == []
