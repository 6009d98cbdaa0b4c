"""What the workers do: pages, queries, and the services that were asked for."""

from collections.abc import Callable, Sequence
from functools import partial

from ppl_rdf.library import Library
from ppl_rdf.web import Presentation
from ppl_rdf.web.messages import Limits, Reply, Request
from ppl_rdf.web.protocol import answer_query, oversized
from ppl_rdf.web.services import Service
from ppl_rdf.web.workers import Jobs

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
    return {
        PAGES: lambda _: Reply(b"no such page\n", status=404),
        SPARQL: partial(answer_query, library, result_mb=limits.result_mb),
        **{each.name: partial(_service, each, library, limits) for each in services},
    }


def _service(service: Service, library: Library, limits: Limits, request: Request) -> Reply:
    reply = service.job(library, request)
    if len(reply.body) > limits.result_mb * (1 << 20):
        raise oversized(limits.result_mb)
    return reply
