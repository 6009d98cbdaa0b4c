"""What queries see, against owlrl's closure of the models and the ontologies."""

import random

import owlrl
import pytest
import rdflib
from owlrl.OWLRL import OWLRL_Semantics
from rdflib import OWL, RDF, RDFS, URIRef

import ppl_rdf
from ppl_rdf.graph.entailment import closure
from ppl_rdf.graph.entailment.graphs import Graph
from ppl_rdf.graph.ontology import ontology, ontology_turtle
from ppl_rdf.graph.vocabulary import PPL
from tests.command import MODELS, load_text
from tests.random_spark import random_program

CO = "https://firm.example/ns#"
PREFIXES = f"@prefix co: <{CO}> . @prefix ppl: <{PPL}> . @prefix owl: <{OWL}> .\n"
PREFIXES += f"@prefix rdfs: <{RDFS}> .\n"
CLASSES = [f"co:C{n}" for n in range(4)]
PROPERTIES = [f"co:p{n}" for n in range(4)]
THINGS = [f"co:x{n}" for n in range(4)]
OUR_CLASSES = ["ppl:Task", "ppl:Block", "ppl:Step", "ppl:Gateway", "ppl:Series"]
OUR_PROPERTIES = ["ppl:precedes", "ppl:followedBy", "ppl:possibleTask", "ppl:mayPrecede"]
AXIOMS = [  # in capitals, a class or property of either ontology
    "{C} rdfs:subClassOf {c}",
    "{c} rdfs:subClassOf {C}",
    "{c} owl:equivalentClass {C}",
    "{P} rdfs:subPropertyOf {p}",
    "{p} rdfs:subPropertyOf {P}",
    "{p} owl:equivalentProperty {P}",
    "{p} owl:inverseOf {P}",
    "{p} a owl:SymmetricProperty",
    "{p} a owl:TransitiveProperty",
    "{p} owl:propertyChainAxiom ({P} {Q})",
    "{p} rdfs:domain {c}",
    "{p} rdfs:range {c}",
    "{c} owl:equivalentClass [ owl:intersectionOf ({C} {D}) ]",
    "{c} owl:equivalentClass [ owl:unionOf ({C} {D}) ]",
    "{c} owl:equivalentClass [ owl:oneOf ({x} {y}) ]",
    "{c} owl:equivalentClass [ owl:onProperty {P} ; owl:someValuesFrom {C} ]",
    "{c} owl:equivalentClass [ owl:onProperty {P} ; owl:someValuesFrom owl:Thing ]",
    "{c} owl:equivalentClass [ owl:onProperty {p} ; owl:hasValue {x} ]",
    "{C} rdfs:subClassOf [ owl:onProperty {P} ; owl:allValuesFrom {c} ]",
    "{x} a {C}",
    "{x} {P} {y}",
    "{x} {p} {y}",
]


def random_ontology(rng, seed):
    classes, properties = CLASSES + OUR_CLASSES, PROPERTIES + OUR_PROPERTIES
    pools = {"c": CLASSES, "C": classes, "D": classes, "x": THINGS, "y": THINGS}
    pools |= {"p": PROPERTIES, "P": properties, "Q": properties}
    forms = [*AXIOMS[seed % 2 :: 2], *rng.choices(AXIOMS, k=4)]
    axioms = (form.format(**{k: rng.choice(pool) for k, pool in pools.items()}) for form in forms)
    return PREFIXES + "".join(f"{axiom} .\n" for axiom in axioms)


class Semantics(OWLRL_Semantics):
    """OWL 2 RL less owl:sameAs, which the manual leaves out, and which takes most of the time."""

    def _equality(self, *_):
        pass


def owlrl_closure(library, theirs):
    """Our ontology's domains, ranges and cardinalities are left out, as the manual says."""
    graph = library.with_pairs().to_rdflib()
    for triple in rdflib.Graph().parse(data=ontology_turtle()):
        _, predicate, value = triple
        is_text = isinstance(value, rdflib.Literal) and predicate != OWL.hasValue
        is_typing = predicate == RDF.type and "Transitive" not in value and "Symm" not in value
        if not (
            is_text or is_typing or predicate in (RDFS.domain, RDFS.range, RDF.first, RDF.rest)
        ):
            graph.add(triple)
    graph.parse(data=theirs)
    owlrl.DeductiveClosure(Semantics).expand(graph)
    return graph


def iri(name):
    return URIRef(name.replace("co:", CO).replace("ppl:", PPL))


def check(folder, seed):
    rng = random.Random(seed)
    (folder / "own.ttl").write_text(theirs := random_ontology(rng, seed))
    program = random_program(seed, size=3, tags=("do", "seq", "parallel"))
    library = load_text(folder, program, ontology=folder / "own.ttl")
    expected, exported = owlrl_closure(library, theirs), library.with_pairs().with_entailments()
    exported = exported.to_rdflib()
    names = CLASSES + OUR_CLASSES + PROPERTIES + OUR_PROPERTIES
    for name in rng.sample(names, len(names)):
        is_class = name in CLASSES + OUR_CLASSES
        pattern = (None, RDF.type, iri(name)) if is_class else (None, iri(name), None)
        text = (
            f"?s a <{iri(name)}> BIND (<{iri(name)}> AS ?o)" if is_class else f"?s <{iri(name)}> ?o"
        )
        rows = sorted(map(tuple, library.query(f"SELECT ?s ?o {{ {text} }}")))
        for graph in (expected, exported):
            assert rows == sorted((str(s), str(o)) for s, _, o in graph.triples(pattern)), name


@pytest.mark.parametrize("seed", range(6))
def test_queries_and_exports_have_what_owlrl_entails(tmp_path, seed):
    check(tmp_path, seed)


def test_the_writer_states_all_that_follows_for_the_terms_that_are_not_derived(monkeypatch):
    written, terms = closure.WRITTEN, ontology().about
    monkeypatch.setattr(closure, "WRITTEN", frozenset())
    store = ppl_rdf.load(MODELS, MODELS.parent / "shop").with_pairs().dataset.store
    derived = closure.Reasoner(Graph(store), Graph()).derive(closure.goals_of(terms, terms))
    assert written <= {goal.node for goal, quads in derived.items() if not quads}
    assert any(derived.values())
