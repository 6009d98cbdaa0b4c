import http.client
import http.server
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlencode

import pyoxigraph as ox
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore

import ppl_rdf
from ppl_rdf.graph.remote import Endpoint
from ppl_rdf.graph.sparql.named import named_queries
from ppl_rdf.graph.sparql.results import collect
from ppl_rdf.graph.vocabulary import PPL
from tests.command import MODELS, ppl
from tests.external import module, program
from tests.web.crawling import crawl, dead_iris, fetch, listening, triples
from tests.web.models import write_hard_models
from tests.web.serving import serving

BASE = "http://example.org/ppl/"
LAPTOP = "purchase.spark/Purchase_Laptop"
NAMES = "SELECT ?name { ?p a ppl:Procedure ; rdfs:label ?name } ORDER BY ?name"
FORM = "application/x-www-form-urlencoded"
BROWSER = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = write_hard_models(tmp_path_factory.mktemp("models"))
    shutil.copy(MODELS / "purchase.spark", folder)
    return folder


@pytest.fixture(scope="module")
def library(models):
    return ppl_rdf.load(models)


@pytest.fixture(scope="module")
def names(library):
    return library.query(NAMES).column("name")


@pytest.fixture(scope="module")
def server(models):
    allowed = ["--allow-origin", "https://Friend.example/", "--allow-host", "wiki.example"]
    with serving(models, *allowed) as server:
        yield server
        assert "Traceback" not in server.log.read_text()


def column(response):
    return [row["name"]["value"] for row in response.json()["results"]["bindings"]]


def test_no_link_or_iri_is_dead_and_the_pages_add_up_to_the_dump(server, library):
    found, dump = crawl(server.url), triples(server.request("/dump.ttl").body)
    assert found.dead == dead_iris(dump, BASE, server.url) == []
    assert found.beside == found.embedded == dump == triples(library.serialize())


@pytest.mark.parametrize(
    ("accept", "file"),
    [
        (BROWSER, "html"),
        ("*/*", "ttl"),
        ("", "ttl"),
        ("text/html;q=0.5, application/ld+json", "jsonld"),
        ("text/turtle;q=0, text/*", "html"),
        ("application/rdf+xml, */*", "rdf"),
        ("TEXT/Turtle;q=0.2, application/n-triples;charset=utf-8;q=0.3", "nt"),
    ],
)
def test_an_iri_leads_to_what_the_client_likes_best(server, accept, file):
    response = server.request(f"/{LAPTOP}", Accept=accept)
    assert (response.status, response.headers["Location"]) == (303, f"../{LAPTOP}/index.{file}")
    assert "Accept" in response.headers["Vary"]


def test_every_syntax_holds_the_same_triples(server):
    expected = triples(server.request(f"/{LAPTOP}/index.ttl").body)
    for asked in ("application/ld+json", "application/rdf+xml", "application/n-triples"):
        _, media_type, body = fetch(f"{server.url}ppl/{LAPTOP}", asked)  # with the base's path too
        assert media_type == asked
        assert triples(body, ox.RdfFormat.from_media_type(asked)) == expected


def test_a_query_may_come_in_each_of_the_three_ways(server, names):
    form = urlencode({"query": NAMES})
    direct = "application/sparql-query; charset=UTF-8"
    assert column(server.query(NAMES)) == names
    assert column(server.request("/sparql", form, Content_Type=FORM)) == names
    assert column(server.request("/sparql", NAMES, Content_Type=direct)) == names


@pytest.mark.parametrize(
    "media_type", ["application/sparql-results+xml", "text/tab-separated-values"]
)
def test_other_result_formats(server, names, media_type):
    body = server.query(NAMES, Accept=media_type).body
    rows = ox.parse_query_results(body, ox.QueryResultsFormat.from_media_type(media_type))
    assert [row["name"].value for row in rows] == names


def test_the_protocol_can_choose_the_dataset(server):
    graph = f"{BASE}stuck.bpmn"
    anywhere = "SELECT ?name { GRAPH ?g { ?p a ppl:Procedure ; rdfs:label ?name } }"
    for fields in (
        {"query": NAMES, "default-graph-uri": graph},
        {"query": anywhere, "named-graph-uri": graph},
    ):
        assert column(server.request(f"/sparql?{urlencode(fields)}")) == ["Stuck"]


def test_a_bare_request_gets_the_service_description(server):
    graph = rdflib.Graph().parse(f"{server.url}sparql")
    description = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")
    assert [*map(str, graph.objects(None, description.endpoint))] == [f"{server.url}sparql"]
    assert rdflib.URIRef(f"{BASE}stuck.bpmn") in graph.objects(None, description.name)


@pytest.mark.parametrize(
    ("path", "more", "status"),
    [
        ("/sparql?query=SELEKT", {}, 400),
        ("/sparql?query=ASK{}&query=ASK{}", {}, 400),
        ("/sparql?query=%FF", {}, 400),
        ("/sparql?query=ASK{}&default-graph-uri=no+iri", {}, 400),
        ("/sparql?query=ASK{}", {"Accept": "image/png"}, 406),
        ("/sparql", {"body": "ASK {}", "Content_Type": "text/plain"}, 415),
        ("/sparql", {"method": "PUT"}, 405),
        ("/plan", {"body": "{}"}, 405),
        ("/nothing", {}, 404),
        ("/assets/../site.py", {}, 404),
        ("/purchase.spark/index.txt", {}, 404),
        ("/named-query?name=after&task=nothing", {}, 400),
    ],
)
def test_a_bad_request_is_told_why(server, path, more, status):
    response = server.request(path, **more)
    assert (response.status, response.headers.get_content_type()) == (status, "text/plain")
    assert response.text.strip()


def test_updates_service_and_load_are_refused_and_fetch_nothing(server, names):
    calls = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def handle(self):
            calls.append(self.client_address)

    with listening(Recorder) as ours:
        for update in ("DROP ALL", f"LOAD <{ours}>"):
            form = urlencode({"update": update})
            direct = "application/sparql-update"
            assert server.request("/sparql", form, Content_Type=FORM).status == 403
            assert server.request("/sparql", update, Content_Type=direct).status == 403
            assert server.query(update).status == 400
        for keyword in ("SERVICE", "service silent"):
            assert server.query(f"SELECT * {{ {keyword} <{ours}> {{ ?s ?p ?o }} }}").status == 400
        assert server.query(f"ASK FROM <{ours}> {{ ?s ?p ?o }}").json()["boolean"] is False
    assert (calls, column(server.query(NAMES))) == ([], names)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://stranger.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Host": "stranger.example"}, 403),
        ({"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "script"}, 403),
        ({"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "wiki.example"}, 200),
    ],
)
def test_other_origins_cannot_read(server, headers, status):
    response = server.query("ASK {}", **headers)
    assert response.status == status
    assert "Access-Control-Allow-Origin" not in response.headers


def test_an_allowed_origin_can(server):
    friend = "https://friend.example"
    preflight = server.request("/sparql", method="OPTIONS", Origin=friend)
    for response in (preflight, server.query("ASK {}", Origin=friend)):
        assert response.status < 300
        assert response.headers["Access-Control-Allow-Origin"] == friend


def test_named_queries_give_the_rows_that_they_give_locally(server, library):
    endpoint = Endpoint(f"{server.url}sparql")
    for name in (name for name, query in named_queries().items() if not query.is_yes_or_no):
        assert str(endpoint.named_query(name)) == str(library.named_query(name))


def test_rdflib(server, names):
    graph = rdflib.Graph(SPARQLStore(f"{server.url}sparql"), rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    assert [str(row.name) for row in graph.query(NAMES, initNs={"ppl": PPL})] == names
    assert str(graph.value(rdflib.URIRef(BASE + LAPTOP), rdflib.RDFS.label)) == "Purchase_Laptop"
    assert (rdflib.URIRef(BASE + LAPTOP), None, None) in rdflib.Graph().parse(server.url + LAPTOP)


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_sparqlwrapper(server, names, method):
    client = module("SPARQLWrapper").SPARQLWrapper(f"{server.url}sparql")
    client.setMethod(method)
    client.setQuery(f"DESCRIBE <{BASE}{LAPTOP}>")
    assert (rdflib.URIRef(BASE + LAPTOP), None, None) in client.queryAndConvert()
    client.setQuery(NAMES)
    assert len(client.queryAndConvert().getElementsByTagName("result")) == len(names)
    client.setReturnFormat("json")
    assert [r["name"]["value"] for r in client.queryAndConvert()["results"]["bindings"]] == names


def test_curl(server):
    def curl(*arguments):
        return subprocess.check_output([program("curl"), "-sfL", *arguments], text=True)

    asked = ["-H", "Accept: text/csv", "--data-urlencode", f"query={NAMES}"]
    assert "Purchase_Laptop" in curl(*asked, f"{server.url}sparql").splitlines()
    assert triples(curl(server.url + LAPTOP))


def test_the_owl_api(server):
    jars = Path("/usr/share/java")
    if not (jars / "owlapi-api.jar").exists():
        pytest.skip("needs Debian's libowlapi-java")
    path = ":".join(str(jar) for pattern in OWL_API for jar in sorted(jars.glob(f"{pattern}.jar")))
    addresses = [server.url + each for each in ("ontology", LAPTOP, "with-ontology.ttl")]
    java = [program("java"), "-XX:TieredStopAtLevel=1", "-cp", path]
    printed = subprocess.check_output([*java, Path(__file__).with_name("Load.java"), *addresses])
    ontology, procedure, whole = ([*map(int, line.split())] for line in printed.splitlines())
    assert whole[0] > ontology[0] > 40
    assert procedure[0] > 5
    assert whole[1] > 500  # the properties are declared, so they do not become annotations


OWL_API = [
    *("owlapi-[aipt]*[a-z]", "owlapi-oboformat", "owlapi-rio", "slf4j-api", "slf4j-nop", "guava"),
    *("caffeine", "hppcrt", "commons-rdf-api", "commons-io", "xz", "atinject-jsr330-api"),
    "rdf4j-*[a-z]",
]


def test_unreadable_sources_and_a_taken_port_are_errors(server, tmp_path):
    (tmp_path / "a.spark").write_text("{")
    ran = ppl("serve", tmp_path, "--port", "0")
    assert (ran.status, ran.err.partition(":1:")[0]) == (2, str(tmp_path / "a.spark"))
    assert "cannot listen" in ppl("serve", MODELS, "--port", server.port).err


def test_behind_a_proxy_addresses_have_the_clients_scheme(server):
    described = server.request("/sparql", Host="wiki.example", X_Forwarded_Proto="https")
    assert "<https://wiki.example/sparql>" in described.text


def test_one_connection_gets_each_answer_whole_and_in_order(server, library):
    def size(result):
        return result if isinstance(result, bool) else len(result)

    link = http.client.HTTPConnection("127.0.0.1", server.port)
    queries = ["ASK {}", "SELECT * { ?s ?p ?o }", "#" * 5000 + "\nASK { ?s ?s ?s }"]
    for query in queries * 3:
        link.request("GET", f"/sparql?{urlencode({'query': query})}")
        answer = ox.parse_query_results(link.getresponse().read(), ox.QueryResultsFormat.JSON)
        assert size(collect(answer)) == size(library.query(query))
    link.close()
