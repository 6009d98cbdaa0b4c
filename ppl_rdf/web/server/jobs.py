"""What the workers do: pages, queries, questions, and the services that were asked for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ppl_rdf._util.processes import Limits
from ppl_rdf.graph.sparql.named import NameResolver
from ppl_rdf.web import Presentation
from ppl_rdf.web.recorder import record_library
from ppl_rdf.web.server.answers import Answers
from ppl_rdf.web.server.completions import Completions
from ppl_rdf.web.server.frame import refusal_page
from ppl_rdf.web.server.messages import Reply, Request, check_result_size
from ppl_rdf.web.server.page_handler import PageHandler
from ppl_rdf.web.server.reloading import Reloader
from ppl_rdf.web.server.results import Results
from ppl_rdf.web.server.services import Service
from ppl_rdf.web.server.sparql_protocol import answer_query
from ppl_rdf.web.server.workers import Jobs
from ppl_rdf.web.site.contents import HTML
from ppl_rdf.web.site.pages import Site
from ppl_rdf.web.site.renderer import compile_templates

if TYPE_CHECKING:
    from ppl_rdf.library import Library

PAGES = ""
REFUSAL = "refusal"  # has no address
SPARQL = "sparql"
READING = ("GET", "HEAD")
METHODS = {
    SPARQL: (*READING, "POST"),
    "results": (*READING, "POST"),
    "ask": READING,
    "completions": READING,
}
"""The jobs at `/name` that every server has, beside its services."""


def prepare_jobs(
    load: Callable[[], Library] | Reloader,
    presentation: Presentation,
    services: Sequence[Service],
    limits: Limits,
) -> tuple[Jobs, Reloader | None]:
    """The jobs for a newly loaded library, and what a `Reloader` now knows of the files.

    This does once what each worker would otherwise do under a deadline.
    """
    if isinstance(load, Reloader):
        library, records = load()
    else:
        records = record_library(library := load())
        library.facts = records.facts
    library.query("ASK { GRAPH ?g {} }")  # fills the store, named graphs and all
    site = Site(records, presentation, served=True)
    names = NameResolver(library.query, library.project.label_language)
    pages, answers = PageHandler(site), Answers(library, site)
    results = Results(library, site, names, limits)
    compile_templates()
    for service in services:
        if service.prepare:
            service.prepare(library)

    def page(request: Request) -> Reply:
        return (answers.page if request.path == f"/ask/{HTML}" else pages.answer)(request)

    def endpoint(request: Request) -> Reply:
        if request.method != "POST" and not request.query:
            return pages.describe_service(request)
        if request.wants_page:
            return results.page(request)
        return answer_query(library, request, limits)

    jobs: Jobs = {
        PAGES: page,
        REFUSAL: partial(refusal_page, site),
        SPARQL: endpoint,
        "results": results.reply,
        "ask": answers.reply,
        "completions": Completions(library, names).reply,
        **{each.name: partial(_service, each, library, limits) for each in services},
    }
    return jobs, load.forgetful() if isinstance(load, Reloader) else None


def _service(service: Service, library: Library, limits: Limits, request: Request) -> Reply:
    reply = service.job(library, request)
    check_result_size(len(reply.body), limits)
    return reply
