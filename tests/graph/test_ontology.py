import re

import pyoxigraph as ox
import pytest
import rdflib
from rdflib.namespace import DCTERMS, OWL, RDF, RDFS, SKOS

import ppl_rdf
from ppl_rdf.graph import rl_ontology
from ppl_rdf.graph.ontology import parse_fresh_bnodes
from ppl_rdf.graph.sparql.named import find_query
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
    assert used - TERMS <= {rdflib.URIRef(f"{PPL}TERM")}  # the blank that example queries leave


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


@pytest.mark.parametrize("file", ["ppl.ttl", "runs.ttl"])
def test_the_pitfalls_that_a_program_can_find_are_absent(file):
    graph = rdflib.Graph().parse(ROOT / "ontology" / file)
    (header,) = graph.subjects(RDF.type, OWL.Ontology)
    own = {term for term in graph.subjects(RDF.type) if term.startswith(f"{header}#")}
    assert [term for term in own if graph.value(term, RDFS.isDefinedBy) != header] == []
    assert str(graph.value(header, OWL.versionIRI)) == (
        f"{header}/{graph.value(header, OWL.versionInfo)}"
    )
    for name in ("title", "description", "license", "creator", "publisher", "created", "issued"):
        assert graph.value(header, DCTERMS[name]), name
    used = {each for triple in graph for each in triple if each.startswith(f"{header}#")}
    assert {each for each in used if isinstance(each, rdflib.URIRef)} == own  # P34, P35
    for term in own:
        is_class = (term, RDF.type, OWL.Class) in graph
        is_property = graph.value(term, RDFS.range, any=False) is not None  # P19
        name = term.partition("#")[2]
        assert name.isalnum() and not (is_class and name[0].islower())  # P22
        assert not (is_property and name[0].isupper())
        assert term not in graph.objects(term, RDFS.subClassOf * "+")  # P06
        assert not is_class or (None, None, term) in graph or graph.value(term, RDFS.subClassOf)
    for kind in (OWL.SymmetricProperty, OWL.TransitiveProperty):  # P28, P29
        for term in graph.subjects(RDF.type, kind):
            assert graph.value(term, RDFS.domain) == graph.value(term, RDFS.range)


def test_the_subset_is_in_owl_2_rl_and_the_whole_is_not():
    horned, profile = module("pyhornedowl"), module("pyhornedowl.profile")

    def is_rl(text):
        merged = rdf_xml(ox.parse(text, ox.RdfFormat.TURTLE))
        return profile.check_profile(horned.open_ontology_from_string(merged, "rdf"), "RL")

    assert is_rl(rl_ontology()).conformant, is_rl(rl_ontology())
    assert not is_rl((ROOT / "ontology/ppl.ttl").read_text(encoding="utf-8")).conformant
    subset = rdflib.Graph().parse(data=rl_ontology())
    named = {t for t in ONTOLOGY if not any(isinstance(each, rdflib.BNode) for each in t)}
    assert {predicate for _, predicate, value in named - set(subset) if value != OWL.Thing} == {
        OWL.versionIRI
    }


def test_the_diagram_shows_only_what_the_ontology_says():
    def is_below(name, wide):
        union = ONTOLOGY.value(wide, OWL.unionOf)
        above = set(ONTOLOGY.transitive_objects(ppl_rdf.PPL[name], RDFS.subClassOf))
        return not above.isdisjoint(ONTOLOGY.items(union) if union else [wide])

    source, picture = ((ROOT / f"ontology/diagram.{end}").read_text() for end in ("dot", "svg"))
    edges = re.findall(r"(\w+) -> (\w+)(?: \[label=(\w+))?", source)
    assert len(edges) == picture.count('class="edge"') > 0
    for start, end, name in edges:
        if name:
            assert is_below(start, ONTOLOGY.value(ppl_rdf.PPL[name], RDFS.domain)), name
            assert is_below(end, ONTOLOGY.value(ppl_rdf.PPL[name], RDFS.range)), name
        else:
            assert is_below(start, ppl_rdf.PPL[end])


def test_the_namespace_has_just_our_terms():
    assert set(dir(ppl_rdf.PPL)) == TERMS
    assert ppl_rdf.PPL.index == rdflib.URIRef(f"{PPL}index")
    with pytest.raises(AttributeError):
        _ = ppl_rdf.PPL.folowedBy


def test_each_competency_question_has_a_named_query_that_answers_it(library):
    page = (ROOT / "docs/ontology.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| [^|]+\? \| `([\w-]+)` \| (.+) \|$", page)
    assert len(rows) > 10
    for name, terms in rows:
        assert len(library.named_query(name)), name
        for term in re.findall(r"`(\w+)`", terms):
            assert f"ppl:{term}" in find_query(name).text, (name, term)
