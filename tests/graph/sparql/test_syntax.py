import random
from pathlib import Path

import pyoxigraph as ox
import pytest

from ppl_rdf.graph.sparql import named
from ppl_rdf.graph.sparql.dataset import run_query
from ppl_rdf.graph.sparql.outline import outline
from ppl_rdf.graph.sparql.syntax import first_mistake
from ppl_rdf.graph.sparql.tokens import tokens
from ppl_rdf.graph.vocabulary import PREFIXES
from ppl_rdf.model.diagnostics import InputError

SHIPPED = [each.read_text() for each in sorted(Path(named.__file__).parent.rglob("*.rq"))]
UNUSUAL = [
    "BASE <urn:x:> PREFIX : <urn:y:> DESCRIBE :a ?b FROM NAMED <g>",
    "CONSTRUCT { [] a ( 1 -2.5e3 'x'@en [ ?p true ] ) } { [ ?a ?b ;; ] . ?s !(a|^a)+/^a? _:o }",
    "CONSTRUCT WHERE { ?s ?p '''a\nb'''^^xsd:string , false } OFFSET 1 LIMIT 2",
    "SELECT (GROUP_CONCAT(DISTINCT ?o; SEPARATOR='\\n') AS ?g) (COUNT(*) AS ?n) { ?s ?p ?o }"
    " GROUP BY (STR(?s) AS ?t) (?p) HAVING (SUM(?o) -1 >= 2 * -?p) ORDER BY ASC(?n) STR(?g)",
    "ASK { FILTER (?a NOT IN (1, 2) || !BOUND(?b) && xsd:integer(?c) <= 1) . MINUS {}"
    " GRAPH ?g { SELECT * {} } FILTER NOT EXISTS {} } VALUES (?a ?b) { (1 UNDEF) }",
]


def is_valid(query):
    try:
        ox.Store().query(query, prefixes=PREFIXES, base_iri="http://example.org/")
    except SyntaxError:
        return False
    except RuntimeError:
        pass  # an unknown function
    return True


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("SELECT * {\n ?p a ppl:Task‸\n ?p rdfs:label ?l .\n ?a ?b ?c }", "a dot is missing"),
        ("SELECT * { ?p a ppl:Task‸\n rdfs:label ?l . }", "a ; is missing"),
        ("SELECT * { ?p a ppl:Task ‸;\n ?p rdfs:label ?l }", "write a dot for this ;"),
        ("SELECT * { ?p ?q ?l FILTER (?l ‸== 'a')\n ?a ?b ?c }", "write = in place of =="),
        ("SELECT * { ?p ?q ?l FILTER (?l ‸<> 1) }", "write != in place of <>"),
        ("SELECT * { FILTER (?a ‸AND ?b) }", "write && in place of AND"),
        ("SELECT * { FILTER (‸NOT BOUND(?b)) }", "write ! in place of NOT"),
        ("SELECT * { FILTER ‸?a > 1 }", "a condition in brackets"),
        ("SELECT * { FILTER (‸contians(?a, 'b')) }", "CONTAINS"),
        ("SELECT * { FILTER ‸(STR(?a) = 'b' }", "this ( is never closed"),
        ("SELECT * ‸{ ?a ?b ?c OPTIONAL { ?a ?b ?d }", "this { is never closed"),
        ("SELECT * { ?a ?b ‸'é😀 }\nLIMIT 3", "no closing '"),
        ("SELECT * { ?a ?b '😀' . ?a ?b ‸. }", "expected an object"),
        ("SELECT * { ?a ‸label ?c }", "expected a property"),
        ("SELECT * { ?a ‸ex:b ?c }", "undeclared prefix 'ex:'"),
        ("SELECT * { FILTER REGEX(?a, 'x‸\\d') }", "for a backslash"),
        ("SELECT * { ?a ?b ?c ‸OPTINAL { ?a ?b ?d } }", "OPTIONAL"),
        ("SELECT * { ?a ?b ?c ‸LIMIT 3 }", "after the closing }"),
        ("SELECT * {} LIMIT 3 ‸ORDER BY ?a", "the order is"),
        ("SELECT * {} ORDER BY ?a ‸DESC", "DESC(?x)"),
        ("SELECT * {} LIMIT‸", "ends where a whole number"),
        ("SELECT ?a‸, ?b {}", "no commas"),
        ("SELECT ‸COUNT(?a) {}", "(COUNT(…) AS ?name)"),
        ("SELECT * { ?a ?b ?c BIND (1 AS ‸?a) }", "needs a new variable"),
        ("SELECT * { VALUES (?a ?b) { ‸(1) } }", "one value for each"),
        ("‸SELEKT * {}", "SELECT"),
        ("SELECT * {\n ?a a ‸ppl:Tsak }", "ppl:Task"),
    ],
)
def test_a_mistake_gets_its_place_and_a_plain_reason(marked, reason):
    query, before = marked.replace("‸", ""), marked.partition("‸")[0].split("\n")
    with pytest.raises(InputError) as raised:
        outline(query)
        run_query(ox.Store(), query)
    [told] = raised.value.diagnostics
    assert reason in told.message
    assert told.position == (len(before), len(before[-1]) + 1)


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("SELECT ?a (COUNT(?b) AS ?n) { ?a ?b ?c }", "only what is grouped by"),
        ("SELECT * { ?a ?b ?c } GROUP BY ?a", "in place of *"),
        ("SELECT (1 AS ?a) { ?a ?b ?c }", "already has one"),
        ("SELECT ?a ?a { ?a ?b ?c }", "selected twice"),
        ("SELECT * { << ?a ?b ?c >> ?d }", "cannot be read up to here"),
    ],
)
def test_so_does_one_beyond_the_grammar(query, reason):
    with pytest.raises(InputError) as raised:
        run_query(ox.Store(), query)
    assert reason in str(raised.value)


def test_it_agrees_with_the_engine_on_queries_that_lack_a_token():
    chance, refused, explained = random.Random(1), 0, 0
    for query in SHIPPED + UNUSUAL:
        assert (is_valid(query), first_mistake(query)) == (True, None)
        every = list(tokens(query))
        for token in chance.sample(every, min(12, len(every))):
            mutant = f"{query[: token.start]} {query[token.end :]}"
            if is_valid(mutant):
                assert first_mistake(mutant) is None, mutant
            else:
                refused, explained = refused + 1, explained + bool(first_mistake(mutant))
    assert explained > 0.95 * refused > 400
