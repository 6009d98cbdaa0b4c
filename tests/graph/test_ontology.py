import re

import pyoxigraph as ox
import pytest
import rdflib
from rdflib.namespace import OWL, RDF, RDFS, SKOS

import ppl_rdf
from ppl_rdf.graph.ontology import parse_fresh_bnodes
from ppl_rdf.graph.syntaxes import rdf_xml
from ppl_rdf.graph.vocabulary import PPL
from tests.command import MODELS
from tests.external import ROOT, module, program, shared

ONTOLOGY = rdflib.Graph().parse(ROOT / "ontology" / "ppl.ttl")
TERMS = {term for term in ONTOLOGY.subjects(RDF.type) if term.startswith(PPL)}


@pytest.fixture(scope="module")
def library():
    references = shared("corpora/bpmn/miwg/reference")
    return ppl_rdf.load(MODELS, references / "B.2.0.bpmn", references / "C.1.1.bpmn").with_pairs()


def test_every_term_has_a_label_of_its_own_a_definition_and_an_example():
    for predicate in (RDFS.label, SKOS.definition, SKOS.example):
        assert [term for term in TERMS if (term, predicate, None) not in ONTOLOGY] == []
    labels = [ONTOLOGY.value(term, RDFS.label) for term in TERMS]
    assert [label for label in labels if labels.count(label) > 1] == []


def test_every_property_has_a_domain_and_a_range():
    for kind in (OWL.ObjectProperty, OWL.DatatypeProperty):
        for term in ONTOLOGY.subjects(RDF.type, kind):
            assert ONTOLOGY.value(term, RDFS.domain, any=False), term
            assert ONTOLOGY.value(term, RDFS.range, any=False), term


def test_exports_shapes_and_queries_use_only_defined_terms(library):
    texts = [library.serialize()]
    texts += [(ROOT / "shapes" / name).read_text() for name in ("core.ttl", "lint.ttl")]
    texts += [path.read_text() for path in (ROOT / "ppl_rdf" / "graph").rglob("*.rq")]
    used = {
        rdflib.URIRef(PPL + name) for text in texts for name in re.findall(r"\bppl:(\w+)", text)
    }
    assert used - TERMS == set()


def test_the_ontology_with_an_export_is_in_owl_2_dl(library):
    horned, profile = module("pyhornedowl"), module("pyhornedowl.profile")
    # In the files' own order: the checker misreads a version IRI that comes before its header.
    text = (ROOT / "ontology" / "ppl.ttl").read_text(encoding="utf-8") + library.serialize()
    merged = rdf_xml(ox.parse(text, ox.RdfFormat.TURTLE))
    report = profile.check_profile(horned.open_ontology_from_string(merged, "rdf"), "DL")
    assert report.conformant, report


def test_hermit_finds_it_consistent_and_knows_that_precedes_is_transitive(library):
    module("owlready2"), program("java")
    from ppl_rdf.graph.owl.hermit import classify
    from ppl_rdf.graph.owl.worlds import whole_graph, with_ontology

    assert classify(whole_graph(library.dataset, ()))
    purchase = ppl_rdf.load(MODELS / "purchase.spark")
    first, last = (
        f"<{purchase['Purchase_Laptop'].iri}#{n}-1>" for n in ("find_quotes", "register_asset")
    )
    denial = f"""[] a <{OWL}NegativePropertyAssertion> ; <{OWL}sourceIndividual> {first} ;
        <{OWL}assertionProperty> <{PPL}precedes> ; <{OWL}targetIndividual> {last} ."""
    for contradiction in (denial, f"{first} a <{PPL}Gateway> ."):
        graphs = map(parse_fresh_bnodes, (purchase.serialize(), contradiction))
        assert classify(with_ontology(*graphs)) is None
