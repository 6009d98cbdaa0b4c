import http.server
import shutil
import urllib.request
from contextlib import contextmanager

import pytest

import ppl_rdf
from ppl_rdf.graph.remote import Endpoint
from ppl_rdf.graph.sparql.named import named_queries
from tests.command import MODELS, ppl
from tests.graph.stores import oxigraph_server
from tests.web.crawling import listening
from tests.web.models import chain

BASE = "http://example.org/ppl/"
VALUES = {"procedure": "Purchase_Laptop", "task": "choose_quote", "other": "register_asset"}


@pytest.fixture(scope="module")
def oxigraph():
    with oxigraph_server() as url:
        yield url


@pytest.fixture
def store(oxigraph):
    update(oxigraph, "DROP ALL")
    return oxigraph


def update(store, text):
    headers = {"Content-Type": "application/sparql-update"}
    urllib.request.urlopen(
        urllib.request.Request(f"{store}/update", text.encode(), headers)
    ).close()


def push(store, *arguments):
    return ppl("push", *arguments, "--store", f"{store}/store")


def select(store, query):
    return Endpoint(f"{store}/query").query(query).column("x")


def graphs(store):
    found = select(store, "SELECT DISTINCT ?x { GRAPH ?x { ?s ?p ?o } }")
    return {graph.removeprefix(BASE) for graph in found}


def test_every_named_query_gives_the_same_rows_there_even_after_two_pushes(store):
    assert push(store, MODELS).status == push(store, MODELS).status == 0
    library, endpoint = ppl_rdf.load(MODELS), Endpoint(f"{store}/query")
    for name, query in named_queries().items():
        bound = {variable: VALUES[variable] for variable in VALUES.keys() & set(query.variables)}
        for values in [bound] if query.is_yes_or_no else [{}, bound]:
            there, here = (each.named_query(name, **values) for each in (endpoint, library))
            assert there == here, name
    asked = ["--name", "after", "--set", "task=choose_quote"]
    assert ppl("query", "--endpoint", f"{store}/query", *asked) == ppl("query", MODELS, *asked)
    built = "CONSTRUCT WHERE { ?p a ppl:Procedure }"
    assert endpoint.query(built) == library.query(built)


def test_a_pair_query_is_never_silently_empty(store):
    push(store, MODELS, "--no-pairs")
    ran = ppl("query", "--endpoint", f"{store}/query", "--name", "may-precede")
    assert (ran.status, "lacks them" in ran.err) == (2, True)


def test_an_entailed_term_is_never_silently_empty(store):
    query = "SELECT ?a ?b { ?a ppl:precedes ?b ; a ppl:Step } ORDER BY ?a ?b"
    push(store, MODELS)
    ran = ppl("query", "--endpoint", f"{store}/query", "-q", query)
    assert (ran.status, "needs the entailments" in ran.err) == (2, True)
    push(store, MODELS, "--entail")
    assert Endpoint(f"{store}/query").query(query) == ppl_rdf.load(MODELS).query(query)


def test_pruning_removes_only_our_graphs_of_deleted_sources(store, tmp_path):
    for name, label in (("a", "Wash"), ("b", "Dry")):
        (tmp_path / f"{name}.bpmn").write_text(chain(name, [label]))
    push(store, tmp_path)
    push(store, tmp_path, "--base", "urn:other:")
    update(store, f"INSERT DATA {{ GRAPH <{BASE}theirs> {{ <urn:a> <urn:b> <urn:c> }} }}")
    before = graphs(store)
    types = (
        f"SELECT ?x {{ GRAPH <{BASE}types> {{ ?t a ppl:EventType ; rdfs:label ?x }} }} ORDER BY ?x"
    )
    (tmp_path / "b.bpmn").write_text("<")
    assert push(store, tmp_path, "--prune", "--keep-going").status == 2
    (tmp_path / "b.bpmn").unlink()
    push(store, tmp_path)
    assert (graphs(store), select(store, types)) == (before, ["Dry", "Wash"])
    assert f"removed {BASE}b.bpmn" in push(store, tmp_path, "--prune").out
    assert (graphs(store), select(store, types)) == (before - {"b.bpmn"}, ["Wash"])


def test_a_changed_source_replaces_its_graph(store, tmp_path):
    for label in ("Wash", "Rinse"):
        (tmp_path / "a.bpmn").write_text(chain("A", [label]))
        push(store, tmp_path)
    assert select(store, "SELECT ?x { [] a ppl:Task ; rdfs:label ?x }") == ["Rinse"]


def test_the_wrong_address_is_an_error(store):
    assert ppl("push", MODELS, "--store", f"{store}/query").status == 2
    assert ppl("query", "--endpoint", f"{store}/store", "-q", "ASK {}").status == 2


@contextmanager
def mock(answer):
    """A store that answers as told, and the Authorization headers that it has seen."""
    seen = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            seen.append(self.headers["Authorization"])
            status, headers, body = answer(seen[-1])
            self.send_response(status)
            for name, value in (
                {"Content-Type": "application/sparql-results+json"} | headers
            ).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_PUT = do_POST  # noqa: N815

        def log_message(self, *_):
            pass

    with listening(Handler) as url:
        yield url, seen


YES = (200, {}, b'{"head": {}, "boolean": true}')


def test_credentials_come_from_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("PPL_STORE_USER", "Aladdin")
    monkeypatch.setenv("PPL_STORE_PASSWORD", "open sesame")
    with mock(lambda given: YES if given else (401, {}, b"")) as (url, seen):
        assert Endpoint(url).query("ASK {}") is True
    assert seen == [None, "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="]  # the example of RFC 7617
    monkeypatch.setenv("PPL_STORE_TOKEN", "secret")
    with mock(lambda _: (204, {}, b"")) as (url, seen):
        assert push(url, shutil.copy(MODELS / "order.bpmn", tmp_path)).status == 0
    assert set(seen) == {"Bearer secret"}


def test_a_store_that_asks_for_a_digest_never_gets_the_password(monkeypatch, tmp_path):
    monkeypatch.setenv("PPL_STORE_USER", "Mufasa")
    monkeypatch.setenv("PPL_STORE_PASSWORD", "Circle of Life")
    challenge = {"WWW-Authenticate": 'Digest realm="r", nonce="n", qop="auth-int, auth"'}
    with mock(lambda given: (204, {}, b"") if given else (401, challenge, b"")) as (url, seen):
        assert push(url, shutil.copy(MODELS / "order.bpmn", tmp_path)).status == 0
    assert {given.split()[0] for given in seen[1:]} == {"Digest"}


def test_credentials_go_nowhere_else(monkeypatch):
    monkeypatch.setenv("PPL_STORE_TOKEN", "secret")
    with mock(lambda _: YES) as (other, reached):
        with mock(lambda _: (302, {"Location": other}, b"")) as (url, _):
            assert "has moved" in push(url, MODELS).err
        ran = push(other.replace("//", "//me:secret@"), MODELS)
        assert (ran.status, "secret" in ran.err) == (2, False)
        monkeypatch.setattr("ppl_rdf.graph.remote._is_loopback", lambda _: False)
        assert "unencrypted" in push(other, MODELS).err
    assert reached == []


@pytest.mark.parametrize(
    "answer",
    [
        (200, {}, b'{"head": {"vars": ["x"]}, "results": {"bindings": [{}, timed out'),
        (200, {}, b'{"head": {"vars": ["x"]}, "results": {"bindings": [{}'),
        (200, {"Content-Length": "999"}, YES[2]),
        (200, {"X-SQL-State": "S1TAT"}, YES[2]),
        (200, {"Content-Type": "text/html"}, b"<p>Sign in"),
        (500, {}, b"broken"),
    ],
)
def test_a_cut_off_answer_is_an_error(answer):
    with mock(lambda _: answer) as (url, _):
        ran = ppl("query", "--endpoint", url, "-q", "SELECT ?x {}")
    assert (ran.status, ran.out) == (2, "")


def test_a_store_whose_default_graph_is_empty_does_not_answer_with_no_rows(store):
    ran = ppl("query", "--endpoint", f"{store}/query", "--name", "dead-steps")
    assert (ran.status, "holds no procedure" in ran.err) == (2, True)
