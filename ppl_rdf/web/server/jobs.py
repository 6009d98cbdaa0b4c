"""What the workers do: pages, queries, and the services that were asked for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ppl_rdf._util.processes import Limits
from ppl_rdf.web import Presentation
from ppl_rdf.web.server.messages import Reply, Request, check_result_size
from ppl_rdf.web.server.page_handler import PageHandler
from ppl_rdf.web.server.services import Service
from ppl_rdf.web.server.sparql_protocol import answer_query
from ppl_rdf.web.server.workers import Jobs
from ppl_rdf.web.site.pages import Site
from ppl_rdf.web.site.renderer import compile_templates

if TYPE_CHECKING:
    from ppl_rdf.library import Library

PAGES = ""
SPARQL = "sparql"


def prepare_jobs(
    load: Callable[[], Library],
    presentation: Presentation,
    services: Sequence[Service],
    limits: Limits,
) -> Jobs:
    """Loads the library, and does once what each worker would otherwise do under a deadline."""
    library = load()
    library.query("ASK { GRAPH ?g {} }")  # fills the store, named graphs and all
    pages = PageHandler(Site(library, presentation, served=True))
    compile_templates()
    for service in services:
        if service.prepare:
            service.prepare(library)

    def endpoint(request: Request) -> Reply:
        if request.method != "POST" and not request.query:
            return pages.describe_service(request)
        return answer_query(library, request, limits)

    return {
        PAGES: pages.answer,
        SPARQL: endpoint,
        **{each.name: partial(_service, each, library, limits) for each in services},
    }


def _service(service: Service, library: Library, limits: Limits, request: Request) -> Reply:
    reply = service.job(library, request)
    check_result_size(len(reply.body), limits)
    return reply
