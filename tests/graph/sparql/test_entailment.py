"""What a query sees beyond the stated facts, wherever it is asked."""

import random
from collections import Counter
from contextlib import ExitStack

import pytest

import ppl_rdf
from ppl_rdf.bulk import Store
from ppl_rdf.graph.sparql.dataset import Dataset, run_query
from ppl_rdf.graph.sparql.results import collect
from ppl_rdf.graph.vocabulary import PPL
from ppl_rdf.graph.writer.pairs import pairs_of
from ppl_rdf.languages.project import Project
from tests.command import MODELS, PURCHASE, load_text, ppl
from tests.web.serving import serving

BASE = "http://example.org/ppl/"
ONTOLOGY = f"""@prefix co: <urn:co:> . @prefix ppl: <{PPL}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
co:follows owl:inverseOf ppl:precedes ; rdfs:label "follows" .
co:later owl:inverseOf ppl:mayPrecede .
co:Junior rdfs:subClassOf co:Clerk . co:Clerk rdfs:subClassOf co:Staff . co:ann a co:Junior ."""
QUERIES = [
    "SELECT * { ?s ?p ?o FILTER (?p != ppl:line) }",
    "SELECT ?s ?class { ?s a ?class }",
    "SELECT ?s ?name { ?s rdfs:label ?name }",
    "SELECT * { GRAPH ?g {} }",
    "SELECT * { ?a ppl:precedes ?b }",
    "SELECT * { GRAPH ?g { ?a ppl:precedes ?b } }",
    'SELECT * { ?a rdfs:label "choose_quote" ; ppl:precedes ?b }',
    'SELECT * { ?a ppl:precedes [ rdfs:label "relax_criteria" ] }',
    "SELECT * { ?a a ppl:Block }",
    "SELECT * { ?a <urn:co:follows> ?b }",
    "SELECT * { ?a <urn:co:later> ?b }",
    "SELECT * { ?a a <urn:co:Staff> }",
    "SELECT * { <urn:co:Junior> rdfs:subClassOf ?above }",
    "SELECT * { GRAPH ?g { ppl:followedBy rdfs:label ?name } }",
    "SELECT * { <urn:co:follows> rdfs:label ?name }",
    'SELECT * { ?a rdfs:label "choose_quote" ; ppl:mayPrecede ?b }',
    "SELECT * { ?a ppl:concurrent ?b }",
]


def rows(table):
    return Counter(map(tuple, table))


@pytest.fixture(scope="module")
def ontology(tmp_path_factory):
    (path := tmp_path_factory.mktemp("ontology") / "co.ttl").write_text(ONTOLOGY)
    return path


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(MODELS)


@pytest.mark.parametrize("kept", [False, True])
def test_no_answer_depends_on_earlier_queries_or_on_a_store(tmp_path, ontology, kept):
    alone = {q: rows(ppl_rdf.load(PURCHASE, ontology=ontology).query(q)) for q in QUERIES}
    assert all(alone.values())
    with ExitStack() as stack:
        asked = ppl_rdf.load(PURCHASE, ontology=ontology)
        if kept:
            project = Project([str(PURCHASE)], ontology=[str(ontology)])
            asked = stack.enter_context(Store(tmp_path, project))
        for query in [*QUERIES[::-1], *random.Random(0).choices(QUERIES, k=30), *QUERIES]:
            assert rows(asked.query(query)) == alone[query], query
    assert not list(tmp_path.rglob("scratch"))


@pytest.mark.parametrize("query", QUERIES[:3])
def test_a_query_that_names_no_entailed_term_has_only_the_stated_rows(ontology, query):
    library = ppl_rdf.load(PURCHASE, ontology=ontology)
    assert rows(library.query(query)) == rows(collect(run_query(library.dataset.store, query)))


@pytest.mark.parametrize(
    "query",
    [
        f"PREFIX p: <{PPL}> ASK {{ [] p:precedes [] }}",
        f"ASK {{ ?a <{PPL}precedes> ?b }}",
        "BASE <https://w3id.org/ppl-rdf/ontology> ASK { ?a <#precedes> ?b }",
        "ASK { ?p ppl:possibleTask/(^ppl:precedes)+ ?b }",
        "ASK { ?a ?p ?b VALUES ?p { ppl:precedes } }",
        "ASK { ?a a ?class FILTER (?class IN (ppl:Block)) }",
        "ASK { ?p ppl:body [ rdf:type ppl:Series, ppl:Block ] }",
        "ASK { ?a ppl:line 75.?b ppl:precedes?c}",
        "ASK { ?a a ppl:Task FILTER EXISTS { { SELECT ?a { ?a ppl:involves ?x } } } }",
        'ASK { ?a rdfs:label ?l FILTER (?l != "#") ?a ppl:precedes ?b }',
        "ASK { ppl:Start rdfs:subClassOf ppl:Step }",
        "ASK { VALUES ?term { ppl:Task } ?term rdfs:label ?name }",
    ],
)
def test_a_term_counts_however_it_is_written(query):
    assert ppl_rdf.load(PURCHASE).query(query) is True


def test_an_unknown_term_is_an_error_but_not_in_a_string_or_comment(library):
    with pytest.raises(ppl_rdf.InputError, match="no term ppl:Tsak; did you mean ppl:Task"):
        library.query(f"PREFIX p: <{PPL}> ASK {{ ?a a p:Tsak }}")
    assert library.query('ASK { FILTER (STRSTARTS(STR(ppl:Task), STR(ppl:)) || "ppl:x") } # ppl:y')


def test_a_graph_named_twice_counts_once(library):
    graph = library.query("SELECT ?g { GRAPH ?g { ?s a ppl:Task } } LIMIT 1")[0].g
    for clause, pattern in (("FROM", "?s a ppl:Task"), ("FROM NAMED", "GRAPH ?g { ?s ?p ?o }")):
        once, twice = (
            library.query(f"SELECT (COUNT(*) AS ?n) {f'{clause} <{graph}> ' * n} {{ {pattern} }}")
            for n in (1, 2)
        )
        assert once[0].n == twice[0].n > 0
    given = [
        library.dataset.run("SELECT * { ?s ?p ?o }", default_graphs=[graph] * n) for n in (1, 2)
    ]
    assert rows(collect(given[0])) == rows(collect(given[1]))


NAMED = '?a rdfs:label "choose_quote"'


@pytest.mark.parametrize(
    ("where", "procedures"),
    [
        (f"{NAMED} ; ppl:mayPrecede ?b", 1),
        (f"?b ppl:mayPrecede ?a ; ppl:inProcedure [ ppl:pairsExact ?x ] . {NAMED}", 1),
        ('?p rdfs:label "Get_Authorization" ; ppl:possibleTask ?a . ?a ppl:excludes ?b', 1),
        (f"{NAMED} OPTIONAL {{ ?b ppl:mayPrecede ?c }}", None),
        (f"?a ppl:mayPrecede ?b OPTIONAL {{ {NAMED} }}", None),
        (f"?a ppl:mayPrecede ?b MINUS {{ {NAMED} }}", None),
        (f"?a ppl:mayPrecede ?b FILTER NOT EXISTS {{ {NAMED} }}", None),
        (f"{{ {NAMED} }} UNION {{ ?a ppl:mayPrecede ?b }}", None),
        (f"{NAMED} ; ppl:mayPrecede ?b . ?c ppl:concurrent ?d", None),
        (f"{NAMED} ; ppl:mayPrecede+ ?b", None),
        ("VALUES ?a { UNDEF <urn:a> } ?a ppl:mayPrecede ?b", None),
        ("?a a ppl:Task ; ppl:line 75 ; ppl:mayPrecede ?b", None),
    ],
)
def test_pairs_are_derived_only_where_a_query_can_reach(library, where, procedures):
    derived = set()

    def pairs(iris, names):
        derived.update(iris)
        return pairs_of(library.analysis, iris, names)

    query = f"SELECT * {{ {where} }}"
    found = rows(collect(Dataset(library.facts, pairs=pairs).run(query)))
    assert found == rows(library.with_pairs().query(query)) != {}
    assert len(derived) == (procedures or len(library))


def test_precedes_is_derived_only_where_a_query_can_reach():
    library, query = ppl_rdf.load(MODELS), f"SELECT * {{ ?b ppl:precedes ?a . {NAMED} }}"
    store = library.dataset.store
    assert rows(library.query(query)) == rows(library.with_entailments().query(query)) != {}
    ordered = "SELECT DISTINCT ?p { ?a ppl:precedes ?b ; ppl:inProcedure/rdfs:label ?p }"
    assert collect(run_query(store, ordered)).column("p") == ["Purchase_Laptop"]


def test_an_export_with_entailments_reads_back_and_is_always_the_same(tmp_path, ontology):
    first, second = (ppl("convert", PURCHASE, "--ontology", ontology, "--entail") for _ in "12")
    assert first == second
    back = load_text(tmp_path, first.out, "back.ttl")
    changes = back.diff(ppl_rdf.load(PURCHASE))  # the ontologies, and what they entail
    assert all(change.text.startswith("removed triple") for change in changes)
    assert back.diagnostics == ()
    assert ppl("convert", PURCHASE, "--entail", "--to", "bpmn").status == 2


def test_the_server_entails(ontology):
    with serving(PURCHASE, "--ontology", ontology) as server:
        assert server.query("ASK { ?a <urn:co:follows> ?b }").json()["boolean"] is True
        refused = server.query("ASK { ?a ppl:folowedBy ?b }")
    assert (refused.status, "ppl:followedBy" in refused.text) == (400, True)
