"""Every named query, with each variable set and unset, here and in three other engines."""

from collections import Counter
from itertools import combinations

import pytest

import ppl_rdf
from ppl_rdf.graph.remote import Endpoint
from ppl_rdf.graph.sparql.named import NameResolver, bind, named_queries
from tests.command import MODELS, PURCHASE, ppl
from tests.graph.stores import VIRTUOSO_LOGIN, oxigraph_server, virtuoso_server
from tests.written import EVENTS, bpmn, tasks

# What the examples lack: a loop, a dead step, a typed constant and a nested scope.
EXTRA = {
    "nested.bpmn": bpmn(
        f'{EVENTS}<subProcess id="r" name="Review"><subProcess id="q">{tasks("Read")}</subProcess>'
        "</subProcess>",
        "s>r r>e",
    ),
    "loop.spark": "{defprocedure L cue: [do: (l)] body: [seq: [while: [] (P) [do: (x)]]"
    ' [fail: "no"] [do: (y)]]}',
    "d.hddl": "(define (domain d) (:types van - vehicle) (:action go :parameters (?v - vehicle)))",
    "p.hddl": "(define (problem p) (:domain d) (:objects V1 - van) (:htn :subtasks (go v1)))",
}
KINDS = """@prefix : <urn:kind:> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:c2 skos:broader :c1 . :c1 skos:prefLabel "Geld"@de, "Money"@en .
:Wire <http://www.w3.org/2000/01/rdf-schema#subClassOf> :Payment ."""
MAP = "subject_label,subject_category,object_id\nx,task,c2\ny,task,Wire\nL,procedure,c2\n"
# Beside the values that each query's own rows give. They must be enough for a query that has none.
CHOSEN = {
    "might-occur": [
        {"procedure": "Purchase_Laptop", "task": "ask_deputy"},
        {"procedure": "Purchase_Laptop", "task": "choose_quote"},
        {"procedure": "Find_Quotes_Online", "task": "ask_deputy"},
        {"procedure": "L", "task": "choose_quote"},
        {"procedure": "L", "task": "y"},
    ],
    "tasks-of-kind": [{"kind": "Money"}, {"kind": "Payment"}],
    "before": [{"task": "Review"}],
    "object-uses": [{"type": "vehicle"}, {"type": "van"}, {"type": "money"}],
    "all-tasks": [{"procedure": "Purchase_Laptop"}, {"procedure": "L"}],
    "primitive-actions": [{"procedure": "Purchase_Laptop"}],
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name, text in EXTRA.items():
        (folder / name).write_text(text)
    own = tmp_path_factory.mktemp("own")
    (ontology := own / "kinds.ttl").write_text(KINDS)
    (table := own / "map.csv").write_text(MAP)
    return ppl_rdf.load(MODELS, MODELS.parent / "shop", folder, ontology=ontology, map=table)


@pytest.fixture(scope="module")
def oxigraph(library):
    with oxigraph_server() as url:
        library.push(f"{url}/store")
        yield Endpoint(f"{url}/query")


@pytest.fixture(scope="module")
def virtuoso_url(tmp_path_factory):
    with virtuoso_server(tmp_path_factory.mktemp("virtuoso")) as url:
        yield url


@pytest.fixture(scope="module")
def virtuoso(library, virtuoso_url):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in VIRTUOSO_LOGIN.items():
            patch.setenv(name, value)
        library.push(f"{virtuoso_url}/sparql-graph-crud-auth")
    return Endpoint(f"{virtuoso_url}/sparql")


@pytest.fixture(scope="module")
def graph(library):
    return library.with_pairs().to_rdflib()


def settings(library, query):
    """Each subset of the variables, with the names of things in a row so that some row fits."""
    yield from CHOSEN.get(query.name, ())
    if query.is_yes_or_no:
        assert query.name in CHOSEN
        return
    yield {}
    rows = library.named_query(query.name)
    shown = [each for each in query.variables if each in rows.variables]
    assert query.name in CHOSEN or len(shown) == len(query.variables)
    for row in [row for row in rows if all(row[each] for each in shown)][-1:]:
        values = {each: row[each] for each in shown}
        values |= {each: row[f"{each}Label"] for each in shown if each in ("task", "agent")}
        for size in range(len(shown)):
            yield from map(dict, combinations(values.items(), size + 1))


def cells(result):
    return result if isinstance(result, bool) else Counter(tuple(map(str, row)) for row in result)


@pytest.mark.parametrize("name", named_queries())
@pytest.mark.parametrize("store", ["oxigraph", "virtuoso"])
def test_a_store_gives_the_same_rows(request, library, store, name):
    endpoint = request.getfixturevalue(store)
    for values in settings(library, named_queries()[name]):
        there, here = (each.named_query(name, **values) for each in (endpoint, library))
        assert cells(there) == cells(here), values


@pytest.mark.parametrize("name", named_queries())
def test_rdflib_gives_the_same_rows(library, graph, name):
    query, answers = named_queries()[name], []
    for values in settings(library, query):
        result = graph.query(bind(query, values, NameResolver(library.query)))
        rows = ([None if term is None else term.toPython() for term in row] for row in result)
        answers.append(cells(result.askAnswer if query.is_yes_or_no else rows))
        assert answers[-1] == cells(library.named_query(name, **values)), values
    assert any(answers), "the models give this query no row; add to EXTRA"


def test_virtuoso_finds_the_uses_of_a_type_in_a_small_graph_too(tmp_path, monkeypatch):
    """There it plans the query in another way."""
    for name, value in VIRTUOSO_LOGIN.items():
        monkeypatch.setenv(name, value)
    with virtuoso_server(tmp_path) as url:
        for source in (MODELS / "invoice.bpmn", PURCHASE):
            ppl_rdf.load(source).push(f"{url}/sparql-graph-crud-auth", prune=True)
        found = Endpoint(f"{url}/sparql").named_query("object-uses", type="money")
    assert found.column("taskLabel") == ["choose_quote", "reserve_budget"]


def test_virtuoso_refuses_a_wrong_password(virtuoso_url, monkeypatch):
    monkeypatch.setenv("PPL_STORE_USER", "dba")
    monkeypatch.setenv("PPL_STORE_PASSWORD", "wrong")
    ran = ppl("push", MODELS, "--store", f"{virtuoso_url}/sparql-graph-crud-auth")
    assert (ran.status, "PPL_STORE_PASSWORD" in ran.err) == (2, True)
