import pyoxigraph as ox
import pytest

import ppl_rdf
from ppl_rdf.graph.alignments import ALIGNMENTS, aligned
from ppl_rdf.graph.sparql.dataset import Dataset
from ppl_rdf.graph.syntaxes import quads, to_rdflib
from ppl_rdf.graph.vocabulary import resource_text
from ppl_rdf.model.diagnostics import UnknownNameError
from tests.command import MODELS, PURCHASE
from tests.external import ROOT, module, shared
from tests.hermit import alignment, are_distinct, is_consistent, rdf_file, turtle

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
    assert sorted(file.stem for file in (ROOT / "ontology/alignments").iterdir()) == [*ALIGNMENTS]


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
