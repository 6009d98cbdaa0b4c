"""Requests and replies as they travel to a worker and back, and content negotiation."""

from functools import lru_cache
from typing import NamedTuple

from ppl_rdf._util.processes import Limits
from ppl_rdf.model.diagnostics import PplError

STOPPED = "the request was stopped, and has no result"
STALE = "PPL-Stale"  # the header on every reply while some file cannot be read


class Request(NamedTuple):
    """What a job is told of an HTTP request. `path` and `query` are still percent-encoded."""

    method: str = "GET"
    origin: str = ""  # the scheme, host and port by which the client reached the server
    path: str = "/"
    query: bytes = b""
    accept: str = ""
    content_type: str = ""  # in lower case, without parameters
    body: bytes = b""
    received: float = 0  # when it reached the server, by `time.monotonic`
    prefix: str = ""  # the path that a proxy has taken off the address
    notice: tuple[str, ...] = ()  # why the library is older than its files, if it is

    @property
    def wants_page(self) -> bool:
        """Whether a browser is to show the reply. Java's client asks for HTML too, among others."""
        return "application/xhtml+xml" in self.accept or self.accept == "text/html"


class Reply(NamedTuple):
    """A whole HTTP response."""

    body: bytes
    media_type: str = "text/plain"
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()


def check_result_size(size: int, limits: Limits) -> None:
    """Refuses a result of this many bytes, if that is too many."""
    if why := limits.excess(size):
        raise RefusedError(503, f"{STOPPED}: {why}")


def refusal(status: int, reason: str, *headers: tuple[str, str]) -> Reply:
    """A reply with an error status, and its reason as text."""
    return Reply(f"{reason}\n".encode(errors="replace"), status=status, headers=headers)


class RefusedError(PplError):
    """Ends a job with an HTTP status. Any other `PplError` ends it with 400."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@lru_cache(maxsize=256)
def negotiate(accept: str, offered: tuple[str, ...]) -> str:
    """The media type that the client likes best (RFC 9110, 12.5.1), the earliest among equals."""
    qualities = _qualities(accept.strip() or "*/*")

    def liking(media_type: str) -> tuple[float, int]:
        ranges = (media_type, f"{media_type.partition('/')[0]}/*", "*/*")
        fitting = ((qualities[r], -n) for n, r in enumerate(ranges) if r in qualities)
        return next(fitting, (0, 0))

    best = max(offered, key=liking)
    if not liking(best)[0]:
        raise RefusedError(406, f"this is available as {', '.join(offered)}")
    return best


def _qualities(accept: str) -> dict[str, float]:
    qualities: dict[str, float] = {}
    for entry in accept.lower().split(","):
        media_range, *parameters = (part.strip() for part in entry.split(";"))
        weight = next((each[2:] for each in parameters if each.startswith("q=")), "1")
        quality = float(weight) if weight.replace(".", "", 1).isdecimal() else 0
        qualities[media_range] = max(quality, qualities.get(media_range, 0))
    return qualities
