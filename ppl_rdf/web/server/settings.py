"""The settings of a server."""

from collections.abc import Sequence
from typing import NamedTuple

from ppl_rdf._util.processes import Limits
from ppl_rdf.web import Presentation
from ppl_rdf.web.server.origins import Access
from ppl_rdf.web.server.services import Service


class ServerSettings(NamedTuple):
    """Where a server listens, whom it lets in, and what it offers."""

    host: str
    port: int  # 0 takes any free one
    limits: Limits
    access: Access
    presentation: Presentation
    services: Sequence[Service]
