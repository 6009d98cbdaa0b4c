"""Other people's stores: pushing graphs to one, and running queries there."""

import base64
import http.client
import ipaddress
import os
import re
import urllib.error
import urllib.request
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import pyoxigraph as ox

from ppl_rdf.graph.entailment.closure import goals_of, is_unwritten
from ppl_rdf.graph.sparql.dataset import declared_prefixes
from ppl_rdf.graph.sparql.named import NameResolver, run_named
from ppl_rdf.graph.sparql.outline import outline
from ppl_rdf.graph.sparql.reach import LINK_TERMS, PAIRS
from ppl_rdf.graph.sparql.results import Constructed, Result, Table, collect
from ppl_rdf.graph.syntaxes import lines, quads
from ppl_rdf.graph.vocabulary import PREFIXES
from ppl_rdf.graph.writer.export import TurtleGraph, shared_graph
from ppl_rdf.graph.writer.turtle import Section
from ppl_rdf.model.diagnostics import InputError, RemoteError
from ppl_rdf.model.io import Progress, no_progress
from ppl_rdf.model.names import collapse

TIMEOUT_SECONDS = 300
_HAS_PART = ox.NamedNode("http://purl.org/dc/terms/hasPart")
_TRIPLES = "application/n-triples, text/turtle;q=0.9"
_HAS_ONTOLOGY = "ASK { ppl:precedes a owl:TransitiveProperty }"
_LACKS_LINKS = "ASK { ?p ppl:linksDeferred true FILTER NOT EXISTS { ?p ppl:pairsExact ?exact } }"
_LACKS_PAIRS = "ASK { ?p a ppl:Procedure FILTER NOT EXISTS { ?p ppl:pairsExact ?exact } }"


class Pushed(NamedTuple):
    """The names of the graphs that were written and removed, and of those left from before."""

    written: Sequence[str]
    pruned: Sequence[str]
    left: Sequence[str]


class _Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class _StayHere(urllib.request.HTTPRedirectHandler):
    """A redirect would take the credentials along, and turn a PUT into a GET."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class _Login(urllib.request.HTTPPasswordMgr):
    """The environment's user and password, in any realm."""

    def find_user_password(self, realm: str, authuri: str) -> tuple[str, str]:
        return os.environ.get("PPL_STORE_USER", ""), os.environ.get("PPL_STORE_PASSWORD", "")


def _has_password(headers: Mapping[str, str]) -> bool:
    return headers.get("Authorization", "").startswith("Basic ")


def _digest_challenge(answer: _Answer) -> dict[str, str]:
    """The parameters of a refusal that asks for Digest authentication (RFC 7616), if it does."""
    for header in answer.headers.get_all("WWW-Authenticate", ()) if answer.status == 401 else ():
        scheme, _, rest = header.partition(" ")
        pairs = (each.partition("=") for each in urllib.request.parse_http_list(rest))
        found = {name.strip().lower(): value.strip('"') for name, _, value in pairs}
        if scheme.lower() == "digest" and found.get("algorithm", "MD5").upper() == "MD5":
            return found | {"algorithm": "MD5", **({"qop": "auth"} if "qop" in found else {})}
    return {}


class _Connection:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if "@" in url.partition("?")[0].partition("//")[2].partition("/")[0]:
            raise InputError.at("give credentials in PPL_STORE_USER and PPL_STORE_PASSWORD")
        if not usable or not re.fullmatch("[!-~]+", url):
            raise InputError.at(
                f"{url!r} is not a web address, such as http://localhost:7878/store"
            )
        self.url = url.partition("#")[0]
        self.name = self.url.partition("?")[0]  # the rest may hold a key
        is_here = _is_loopback(parts.hostname or "")
        self._is_safe = parts.scheme == "https" or is_here
        direct = [urllib.request.ProxyHandler({})] if is_here else []
        self._opener = urllib.request.build_opener(_StayHere, *direct)
        self._challenge: dict[str, str] = {}  # the store's last one, if it wants Digest
        self._digests = urllib.request.HTTPDigestAuthHandler(_Login())

    def credentials(self) -> dict[str, str]:
        token, user = os.environ.get("PPL_STORE_TOKEN"), os.environ.get("PPL_STORE_USER")
        if not token and not user:
            return {}
        if not self._is_safe and os.environ.get("PPL_STORE_ALLOW_HTTP") != "1":
            advice = "use https, or on a network that you trust set PPL_STORE_ALLOW_HTTP=1"
            raise self.error(f"credentials would travel unencrypted; {advice}")
        if token and not re.fullmatch("[!-~]+", token.strip()):
            raise InputError.at("PPL_STORE_TOKEN holds characters that no token has")
        pair = os.fsencode(f"{user}:{os.environ.get('PPL_STORE_PASSWORD', '')}")
        basic = base64.b64encode(pair).decode()
        return {"Authorization": f"Bearer {token.strip()}" if token else f"Basic {basic}"}

    def send(
        self, method: str, headers: Mapping[str, str], body: bytes | None = None, graph: str = ""
    ) -> _Answer:
        url = self.url
        if graph:
            url += ("&" if "?" in url else "?") + urlencode({"graph": graph})
        answer = self._answer(method, url, headers, body)
        if answer.status == 401 and _has_password(headers):
            if not _digest_challenge(answer):  # Virtuoso challenges only one who gives nothing
                bare = {name: text for name, text in headers.items() if name != "Authorization"}
                answer = self._answer(method, url, bare, body)
            if _digest_challenge(answer):  # the first, or one with a fresh nonce
                answer = self._answer(method, url, headers, body)
        return answer

    def _answer(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> _Answer:
        request = urllib.request.Request(url, body, dict(headers), method=method)
        if self._challenge and _has_password(headers):
            digest = self._digests.get_authorization(request, self._challenge)
            request.add_header("Authorization", f"Digest {digest}")
        try:
            try:
                response = self._opener.open(request, timeout=TIMEOUT_SECONDS)
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                answer = _Answer(response.status, response.headers, response.read())
        except (OSError, http.client.HTTPException) as fault:
            raise self.error(f"no whole answer came: {getattr(fault, 'reason', fault)}") from None
        self._challenge = _digest_challenge(answer) or self._challenge
        return answer

    def accepted(self, answer: _Answer) -> _Answer:
        if answer.status < 300:
            return answer
        if answer.status < 400:
            said = f"it has moved to {answer.headers.get('Location')}; give that address"
        elif answer.status == 401:
            said = "check PPL_STORE_TOKEN, or PPL_STORE_USER and PPL_STORE_PASSWORD"
        else:
            said = answer.body[:400].decode(errors="replace")
        printable = "".join(filter(str.isprintable, collapse(said)))
        raise self.error(
            f"the store answered {answer.status}: {printable}".rstrip(": "), answer.status
        )

    def parsed(self, answer: _Answer) -> Result:
        """Reads all of a result, so that one that breaks off is an error."""
        media_type = self.accepted(answer).headers.get_content_type()
        if "X-SQL-State" in answer.headers or "X-SPARQL-MaxRows" in answer.headers:
            raise self.error("the store cut the result short")  # as Virtuoso says so
        try:
            if "sparql-results" in media_type or media_type == "application/json":
                syntax = ox.QueryResultsFormat.from_media_type(media_type)
                return _as_asked(collect(ox.parse_query_results(answer.body, syntax)))
            if rdf := ox.RdfFormat.from_media_type(media_type):
                triples = {quad.triple for quad in ox.parse(answer.body, rdf)}
                return Constructed(sorted(triples, key=str))
        except (SyntaxError, ValueError) as fault:
            raise self.error(f"the answer breaks off or is malformed: {fault}") from None
        raise self.error(f"the answer is {media_type}; is this the address of the protocol?")

    def error(self, message: str, status: int | None = None) -> RemoteError:
        return RemoteError(message, self.name, status)


def _as_asked(result: Result) -> Result:
    """Virtuoso answers ASK with a table, which has a row of 1 for true."""
    if isinstance(result, Table) and list(result.variables) == ["__ASK_RETVAL"]:
        return any(row[0] for row in result)
    return result


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Endpoint:
    """A SPARQL endpoint, with the query methods of a `Library`.

    It gets the environment's credentials only once it has asked for some.
    """

    def __init__(self, url: str, *, lang: str = "") -> None:
        self._connection = _Connection(url)
        self._credentials: dict[str, str] = {}
        self._namer = NameResolver(self.query, lang)

    def query(self, sparql: str) -> Result:
        asked = outline(sparql)
        goals = goals_of(asked.classes, asked.properties)
        if any(map(is_unwritten, goals)) and not self._run(_HAS_ONTOLOGY):
            message = "this query needs the entailments, and the store lacks them; push them"
            raise self._connection.error(message)
        lacks_links = asked.iris & LINK_TERMS and self._run(_LACKS_LINKS)
        if lacks_links or (asked.properties & PAIRS and self._run(_LACKS_PAIRS)):
            message = "this query needs the pair relations, and the store lacks them; push them"
            raise self._connection.error(message)
        return self._run(sparql)

    def named_query(self, name: str, /, **values: str) -> Result:
        if not self._run("ASK { ?p a ppl:Procedure }"):  # else "no rows" would pass for the answer
            advice = "push the models, and make that graph the union of the store's graphs"
            raise self._connection.error(f"the default graph holds no procedure; {advice}")
        return run_named(name, values, self.query, self._namer)

    def _run(self, sparql: str) -> Result:
        # On the first line, so that the store's line numbers are the user's.
        declared = declared_prefixes(sparql)
        prologue = "".join(f"PREFIX {p}: <{i}> " for p, i in PREFIXES.items() if p not in declared)
        body = urlencode({"query": prologue + sparql}).encode()
        headers = {
            "Accept": f"application/sparql-results+json, {_TRIPLES}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        answer = self._connection.send("POST", headers | self._credentials, body)
        if answer.status in (401, 403) and not self._credentials:
            self._credentials = self._connection.credentials()
            if self._credentials:
                return self._run(sparql)
        return self._connection.parsed(answer)


class _GraphStore:
    """The SPARQL 1.1 Graph Store HTTP Protocol, with graphs named indirectly (section 4.2)."""

    def __init__(self, url: str, base: str) -> None:
        self._connection = _Connection(url)
        self._credentials = self._connection.credentials()
        if _has_password(self._credentials):  # a store that asks for a digest never gets it plain
            self._connection.send("GET", {"Accept": _TRIPLES}, None, base)

    def get(self, graph: str) -> Sequence[ox.Triple]:
        answer = self._connection.send("GET", {"Accept": _TRIPLES} | self._credentials, None, graph)
        if answer.status in (204, 404):
            return ()
        found = self._connection.parsed(answer)
        if not isinstance(found, Constructed):
            raise self._connection.error("this is a query endpoint, not a graph store")
        return found.triples

    def put(self, graph: str, turtle: str) -> None:
        headers = {"Content-Type": "text/turtle; charset=utf-8"} | self._credentials
        self._connection.accepted(self._connection.send("PUT", headers, turtle.encode(), graph))

    def delete(self, graph: str) -> None:
        answer = self._connection.send("DELETE", self._credentials, None, graph)
        if answer.status != 404:
            self._connection.accepted(answer)


def push(
    facts: TurtleGraph, url: str, *, prune: bool = False, progress: Progress = no_progress
) -> Pushed:
    """Replaces the graph of each source in the store at `url`, and that of the shared types.

    The graph named by the base lists all that were pushed under that base. With `prune`, those
    on that list that are no longer among the facts are removed; no other graph ever is.
    """
    store, base, shared = _GraphStore(url, facts.base), facts.base, shared_graph(facts.base)
    graphs: defaultdict[str, list[Section]] = defaultdict(list)
    for section in facts.sections:
        graphs[section.graph].append(section)
    listed, others = set[str](), []
    for triple in store.get(base):
        if triple.predicate == _HAS_PART and triple.subject == ox.NamedNode(f"{base}#pushed"):
            listed.add(str(triple.object)[1:-1])
        else:
            others.append(triple)
    gone = sorted(listed - graphs.keys())
    if gone and not prune:  # the sources that stay still need their types
        described = {quad.subject for quad in quads(TurtleGraph(base, graphs[shared]))}
        kept = lines(triple for triple in store.get(shared) if triple.subject not in described)
        graphs[shared].append(Section(shared, "Types of earlier sources", "", kept))

    def record(names: set[str]) -> None:
        parts = (f"<{base}#pushed> {_HAS_PART} <{name}> .\n" for name in sorted(names))
        store.put(base, lines(others) + "".join(parts))

    record(listed | graphs.keys())  # first, so that a push that is cut short can still be pruned
    for done, (graph, sections) in enumerate(graphs.items()):
        progress("pushing", done, len(graphs))
        store.put(graph, TurtleGraph(base, sections).turtle())
    if not prune:
        return Pushed(list(graphs), (), gone)
    for graph in gone:
        store.delete(graph)
    record(set(graphs))
    return Pushed(list(graphs), gone, ())
