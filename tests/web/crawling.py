"""Following every link and IRI of a site over HTTP, as a stranger would."""

import http.server
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple
from urllib.parse import quote, unquote, urldefrag, urljoin

import lxml.html
import pyoxigraph as ox


class _Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def listening(handler):
    """The address of a server of ours on a free loopback port."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def hosting(folder):
    """A web host that knows nothing but files."""
    return listening(partial(_Quiet, directory=folder))


def fetch(url, accept="text/html"):
    request = urllib.request.Request(quote(url, safe="%/:?=&+~"), headers={"Accept": accept})
    with urllib.request.urlopen(request) as response:
        return response.url, response.headers.get_content_type(), response.read()


def triples(data, syntax=ox.RdfFormat.TURTLE):
    return {quad.triple for quad in ox.parse(data, syntax)}


class Crawl(NamedTuple):
    pages: dict  # the ids in each
    dead: list
    beside: set  # the triples of the Turtle beside the pages
    embedded: set  # those of their JSON-LD


def crawl(home):
    """The home page's RDF describes the dataset and the ontology's is not data: neither counts."""
    found = Crawl({}, [], set(), set())
    links, pending = {f"{home}index.html"}, [f"{home}index.html"]
    seen = set(pending)
    while pending:
        try:
            url, media_type, body = fetch(url := pending.pop(), "text/html, */*;q=0.1")
        except urllib.error.HTTPError:
            found.dead.append(url)
            continue
        is_data = url.rpartition("/")[0] + "/" not in (
            home,
            f"{home}ontology/",
            f"{home}ontology/runs/",
        )
        if url.endswith("/index.ttl") and is_data:
            found.beside.update(triples(body))
        if media_type != "text/html":
            continue
        page = lxml.html.fromstring(body)
        found.pages[url] = set(page.xpath("//@id"))
        for script in page.xpath("//script[@type='application/ld+json'][not(@id)]") * is_data:
            found.embedded.update(triples(script.text, ox.RdfFormat.JSON_LD))
        for address in page.xpath("//@href | //@src | //@action"):
            links.add(link := urljoin(url, address))
            assert link.startswith(home), f"{url} refers to another host: {link}"
            if (document := urldefrag(link).url) not in seen:
                seen.add(document)
                pending.append(document)
    for document, fragment in map(urldefrag, links):
        if fragment and not {fragment, unquote(fragment)} & found.pages.get(document, set()):
            found.dead.append(f"{document}#{fragment}")
    return found


def minted(statements, base):
    """The documents of all the IRIs below the base."""
    terms = (term for triple in statements for term in triple if isinstance(term, ox.NamedNode))
    return {term.value.partition("#")[0] for term in terms if term.value.startswith(base)}


def dead_iris(statements, base, home):
    """The IRIs that lead nowhere, or to a page whose RDF is not about them."""
    dead = []
    for iri in minted(statements, base):
        try:
            url, _, _ = fetch(home + iri.removeprefix(base))
            about = triples(fetch(urljoin(url, "index.ttl"))[2])
        except urllib.error.HTTPError:
            about = ()
        dead += [iri] * (ox.NamedNode(iri) not in {triple.subject for triple in about})
    return dead
