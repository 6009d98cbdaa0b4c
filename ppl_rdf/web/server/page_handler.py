"""The server's answers to GET: the files of the site, and a redirect from each IRI to one."""

import os.path
import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from ppl_rdf.web.server.frame import way_to_top, with_notice
from ppl_rdf.web.server.messages import RefusedError, Reply, Request, negotiate
from ppl_rdf.web.site.contents import HTML, Page
from ppl_rdf.web.site.documents import RDF_FILES, Document
from ppl_rdf.web.site.pages import EDITOR, Site
from ppl_rdf.web.site.renderer import render

# Turtle is first, for `*/*`: a program that states no preference cannot parse a page.
_VARIANTS = {**RDF_FILES, "application/n-triples": "index.nt", "text/html": HTML}
_MEDIA_TYPES = {os.path.splitext(file)[1]: kind for kind, file in _VARIANTS.items()} | {
    "": "text/turtle",  # .well-known/void
    ".trig": "application/trig",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


class PageHandler:
    def __init__(self, site: Site) -> None:
        self._site = site
        base = site.contents.base
        self._base_path = unquote(urlsplit(base).path).lstrip("/")
        self._by_path = {
            unquote(iri.removeprefix(base)): page
            for iri, page in site.contents.by_iri.items()
            if iri.startswith(base)
        }
        self._files = lru_cache(maxsize=16)(site.files)

    def answer(self, request: Request) -> Reply:
        path, home = unquote(request.path).removeprefix("/"), _home(request)
        folder, slash, name = path.rpartition("/")
        body = None
        if page := self._site.contents.by_folder.get(folder + slash):
            body = self._file(page, name, home) if name.startswith("index.") else None
        if body is None and (make := self._site.loose_files(home).get(path)):
            body = make()
        if body is not None:
            body = with_notice(body, request) if name == HTML else body
            return Reply(body, _MEDIA_TYPES.get(os.path.splitext(name)[1], "text/plain"))
        for named in (path, path.removeprefix(self._base_path)):
            if page := self._by_path.get(named.rstrip("/")):
                has_facts = self._site.document(page, home).turtle
                offered = _VARIANTS if has_facts else {"text/html": HTML}
                file = offered[negotiate(request.accept, tuple(offered))]
                return _see_other(request, page.href.removesuffix(HTML) + file)
        raise RefusedError(404, "there is nothing at this address")

    def describe_service(self, request: Request) -> Reply:
        """The service description of the endpoint, or for a browser the way to the editor."""
        name = _VARIANTS[media_type := negotiate(request.accept, tuple(_VARIANTS))]
        if name == HTML:
            return _see_other(request, f"{EDITOR}/{HTML}")
        facts = self._site.facts
        graphs = dict.fromkeys(section.graph for section in facts.sections)
        turtle = render("service.ttl", home=_home(request), base=facts.base, graphs=graphs)
        return Reply(Document(turtle.decode()).file(name), media_type)

    def _file(self, page: Page, name: str, home: str) -> bytes | None:
        if name != HTML and name in _VARIANTS.values():  # without the cost of the page
            document = self._site.document(page, home)
            return document.file(name) if document.turtle else None
        return self._files(page, home).get(name)


def _home(request: Request) -> str:
    if not re.fullmatch(r"https?://[\w.:\[\]-]+", request.origin):
        raise RefusedError(400, "the Host header is not a host")
    if not re.fullmatch(r"(/[\w.~%+-]+)*", request.prefix):
        raise RefusedError(400, "the X-Forwarded-Prefix header is not a path")
    return f"{request.origin}{request.prefix}/"


def _see_other(request: Request, address: str) -> Reply:
    query = f"?{request.query.decode('latin-1')}" if request.query else ""
    return Reply(b"", status=303, headers=(("Location", way_to_top(request) + address + query),))
