"""What the server can offer beside its pages and queries. Adding a service is one row here."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import parse_qsl

from ppl_rdf._util.gc import paused_gc
from ppl_rdf.web.server.messages import Reply, Request

if TYPE_CHECKING:
    from ppl_rdf.agents.kqml.answering import Agent
    from ppl_rdf.library import Library


class Service(NamedTuple):
    """A job at `/name`. It runs in a worker, under the deadline and the caps.

    What it keeps in memory lasts as long as that worker does, and it may be run twice for one
    request. A `PplError` becomes a 400 with its message.
    """

    name: str
    job: Callable[[Library, Request], Reply]
    methods: tuple[str, ...] = ("POST",)
    option: str = ""  # if set, it is off without `--name`, and this is that option's help
    prepare: Callable[[Library], object] | None = None  # runs once, before there are workers


def _plan(_: Library, request: Request) -> Reply:
    from ppl_rdf.planning.service import answer

    return Reply(answer(request.body), "application/json")


def _bind(library: Library, request: Request) -> Reply:
    """The text of the query in `name`, with the other parameters bound as `--set` binds them."""
    from ppl_rdf.graph.sparql.named import NameResolver, bind, find_query

    values = dict(parse_qsl(request.query.decode(errors="replace")))
    query = find_query(values.pop("name", ""))
    return Reply(bind(query, values, NameResolver(library.query)).encode())


@paused_gc()
def _find(library: Library, request: Request) -> Reply:
    from ppl_rdf.search.query import search_in_form

    search = search_in_form(parse_qsl(request.query.decode(errors="replace")))
    found = library.finder.run(search, request.received)
    return Reply(json.dumps(found.to_json()).encode(), "application/json")


def _prepare_finding(library: Library) -> None:
    library.finder.prepare()


@lru_cache(maxsize=1)
def _agent(library: Library) -> Agent:
    from ppl_rdf.agents.kqml.answering import Agent

    return Agent(library)


@paused_gc()
def _kqml(library: Library, request: Request) -> Reply:
    answer = _agent(library).answer(request.body, request.received)
    return Reply(f"{answer}\n".encode(errors="replace"))


SERVICES = (
    Service("find", _find, ("GET",), prepare=_prepare_finding),
    Service("kqml", _kqml, prepare=_agent),
    Service("named-query", _bind, ("GET",)),
    Service("plan", _plan, option="also find plans for PDDL problems, at POST /plan"),
)
