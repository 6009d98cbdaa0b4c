"""The server: an HTTP front, and workers that answer for it under limits."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from ppl_rdf._util.processes import Limits
from ppl_rdf.model.diagnostics import InputError, UnknownNameError
from ppl_rdf.web import Presentation, needs_extra
from ppl_rdf.web.server.origins import Access, web_origin
from ppl_rdf.web.server.services import SERVICES
from ppl_rdf.web.server.settings import ServerSettings

if TYPE_CHECKING:
    from ppl_rdf.library import Library
    from ppl_rdf.web.server.reloading import Reloader


def server_settings(
    port: int,
    host: str,
    presentation: Presentation,
    limits: Limits | None,
    allow_origins: Iterable[str],
    allow_hosts: Iterable[str],
    services: Iterable[str],
) -> ServerSettings:
    """The settings for the arguments of `Library.serve`."""
    origins, hosts, wanted = (
        [each] if isinstance(each, str) else list(each)
        for each in (allow_origins, allow_hosts, services)
    )
    known = [service.name for service in SERVICES]
    if unknown := [name for name in wanted if name not in known]:
        raise UnknownNameError("service", unknown[0], known)
    access = Access(tuple(map(web_origin, origins)), tuple(map(str.lower, (host, *hosts))))
    offered = [each for each in SERVICES if not each.option or each.name in wanted]
    return ServerSettings(host, port, limits or Limits(), access, presentation, offered)


def serve(load: Callable[[], Library] | Reloader, settings: ServerSettings) -> None:
    """Serves the library that `load` gives, until interrupted, and prints its address.

    `load` runs in another process, so it must be picklable, as `partial(ppl_rdf.load, "models")`
    is. If it fails at first, so does this; if it fails later, the last library stays. A
    `Reloader` is called again whenever its files change.
    """
    if not hasattr(os, "fork"):
        raise InputError.at("serving needs Linux, macOS or WSL; publishing a site works here")
    with needs_extra("Serving"):
        from ppl_rdf.web.server.app import run_server

    run_server(load, settings)
