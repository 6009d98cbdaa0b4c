"""Keeping other web sites away from a server that the user's browser can reach."""

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.web.server.messages import STALE, Reply, refusal

_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
_ALWAYS = {
    "X-Content-Type-Options": "nosniff",
    "Vary": "Accept, Origin",
    "Cache-Control": "no-cache",
}


@dataclass(frozen=True)
class Access:
    """The other web origins that may read the server, and the names that it may be called by."""

    origins: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()

    def refuse(self, headers: Mapping[str, str]) -> Reply | None:
        """Why a request is not let in, if it is not."""
        host = headers.get("host", "").lower()
        if not _is_known(host, self.hosts):  # another's name for our address: DNS rebinding
            return refusal(
                403, f"this server is not known as {host}; its owner can allow that host"
            )
        origin = headers.get("origin")
        if origin is None:
            # A browser names no origin for a script or an image. Following a link is fine.
            elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
            foreign = elsewhere and headers.get("sec-fetch-dest") != "document"
        else:
            foreign = origin.lower().partition("://")[2] != host and not self._allows(origin)
        if foreign and "*" not in self.origins:
            return refusal(
                403, "other web origins may not read this server, unless its owner allows them"
            )
        return None

    def headers(self, origin: str | None, media_type: str) -> dict[str, str]:
        """The headers that tell a browser who may read a reply, and what a page may load."""
        headers = dict(_ALWAYS)
        if media_type == "text/html":
            headers["Content-Security-Policy"] = _POLICY
        if origin and self._allows(origin):
            headers["Access-Control-Allow-Origin"] = origin
            headers["Access-Control-Allow-Headers"] = "Accept, Content-Type"
            headers["Access-Control-Expose-Headers"] = STALE
        else:
            headers["Cross-Origin-Resource-Policy"] = "same-origin"
        return headers

    def _allows(self, origin: str) -> bool:
        return "*" in self.origins or origin.lower() in self.origins


def web_origin(text: str) -> str:
    """An origin as browsers write it, from one as people do."""
    scheme, _, rest = text.lower().rstrip("/").partition("://")
    if text != "*" and (scheme not in ("http", "https") or not rest or "/" in rest):
        raise InputError.at(f"{text!r} is not a web origin, such as https://example.org")
    default_port = ":80" if scheme == "http" else ":443"
    return text if text == "*" else f"{scheme}://{rest.removesuffix(default_port)}"


@lru_cache(maxsize=64)
def _is_known(host: str, allowed: tuple[str, ...]) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or "localhost"
        if name != "localhost" and not {"*", name, host} & set(allowed):
            ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
