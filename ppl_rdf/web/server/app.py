"""The HTTP server. It holds no library: it checks each request, and hands it to a worker."""

from __future__ import annotations

import asyncio
import socket
import sys
import time
from collections.abc import Awaitable, Callable, Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import uvicorn

from ppl_rdf.model.diagnostics import ListenError, PplError
from ppl_rdf.web.server.freshness import Freshness, fingerprint
from ppl_rdf.web.server.jobs import METHODS, PAGES, READING, REFUSAL, SPARQL, prepare_jobs
from ppl_rdf.web.server.messages import Reply, Request, refusal
from ppl_rdf.web.server.origins import Access
from ppl_rdf.web.server.reloading import Reloader
from ppl_rdf.web.server.settings import ServerSettings
from ppl_rdf.web.server.worker_pool import Loader, WorkerPool

if TYPE_CHECKING:
    from ppl_rdf.library import Library

MAX_REQUEST_BYTES = 8 << 20
_POLL_SECONDS = 0.5
_STATUS = "status"

# The three arguments of an ASGI application.
_Scope = Mapping[str, Any]
_Receive = Callable[[], Awaitable[Mapping[str, Any]]]
_Send = Callable[[Mapping[str, Any]], Awaitable[None]]


def run_server(load: Callable[[], Library] | Reloader, settings: ServerSettings) -> None:
    """Runs the application on uvicorn, until interrupted."""
    application = _Application(load, settings)
    config = uvicorn.Config(
        application,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    with (
        _listen(settings.host, settings.port) as listener,
        asyncio.Runner(loop_factory=config.get_loop_factory()) as runner,
    ):
        runner.run(application.run(uvicorn.Server(config), listener))


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as fault:
        cause = str(fault).partition("] ")[2].partition(" (")[0] or str(fault)
        raise ListenError(host, port, cause, getattr(fault, "errno", None)) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


class _Application:
    _loader: Loader
    _pool: WorkerPool

    def __init__(self, load: Callable[[], Library] | Reloader, settings: ServerSettings) -> None:
        self._settings, self._source = settings, load
        self._freshness = Freshness()
        self._methods = {service.name: service.methods for service in settings.services}
        self._methods |= {**METHODS, _STATUS: READING}

    async def run(self, server: uvicorn.Server, listener: socket.socket) -> None:
        self._loader = self._new_loader()
        try:
            await self._serve(server, listener)
        finally:
            self._loader.close()

    async def _serve(self, server: uvicorn.Server, listener: socket.socket) -> None:
        seen = self._fingerprint()
        self._pool = await self._load()
        host, port = listener.getsockname()[:2]
        address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
        print(f"Serving {address} and {address}{SPARQL}", flush=True)
        watching = asyncio.create_task(self._watch(seen))
        try:
            await server.serve([listener])
        finally:
            watching.cancel()
            self._pool.close()

    def _fingerprint(self) -> object:
        return fingerprint(self._source) if isinstance(self._source, Reloader) else None

    def _new_loader(self) -> Loader:
        settings = self._settings
        what = self._source, settings.presentation, settings.services, settings.limits
        return Loader(partial(prepare_jobs, *what), settings.limits)

    async def _load(self) -> WorkerPool:
        if not self._loader.alive:
            self._loader.close()
            self._loader = self._new_loader()
        pool = WorkerPool(self._settings.limits)
        if isinstance(reloader := await pool.loaded(self._loader), Reloader):
            self._source, self._freshness = reloader, Freshness(reloader.faults)
        return pool

    async def _watch(self, seen: object) -> None:
        """Loads again after a change. Until that is done, the old workers go on answering."""
        loop = asyncio.get_running_loop()
        async with asyncio.TaskGroup() as retiring:
            while True:
                started = loop.time()
                now = await asyncio.to_thread(self._fingerprint)
                pause = max(_POLL_SECONDS, 10 * (loop.time() - started))
                if now != seen or not self._pool.alive:
                    seen = now
                    try:
                        fresh = await self._load()
                    except PplError as fault:
                        self._freshness = Freshness.after(fault)
                        print(f"{fault}\nStill serving the models as they were", file=sys.stderr)
                    else:
                        retiring.create_task(_retire(self._pool))
                        self._pool = fresh
                        lines = *self._freshness.notice, "Loaded the models again"
                        print("\n".join(lines), file=sys.stderr)
                await asyncio.sleep(pause)

    async def __call__(self, scope: _Scope, receive: _Receive, send: _Send) -> None:
        headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        access = self._settings.access
        reply = access.refuse(headers) or await self._answer(scope, headers, receive)
        told = _headers(access, headers.get("origin"), reply.media_type, reply.headers)
        if reply.status != 204:
            told = (*told, (b"content-length", b"%d" % len(reply.body)))
        await send({"type": "http.response.start", "status": reply.status, "headers": told})
        await send({"type": "http.response.body", "body": reply.body})

    async def _answer(self, scope: _Scope, headers: dict[str, str], receive: _Receive) -> Reply:
        method, received = scope["method"], time.monotonic()
        name = scope["path"].strip("/")
        job = name if name in self._methods else PAGES
        methods = self._methods.get(job, READING)
        if method not in methods:
            allowed = ("Allow", ", ".join(methods))
            if method == "OPTIONS":
                return Reply(b"", status=204, headers=(allowed,))
            return refusal(405, f"this takes only {allowed[1]}", allowed)
        body = b"" if method in READING else await _body(receive)
        if isinstance(body, Reply):
            return body
        scheme = "https" if headers.get("x-forwarded-proto") == "https" else "http"
        asked = Request(
            method,
            f"{scheme}://{headers.get('host', 'localhost')}",
            scope["raw_path"].decode(errors="replace"),
            scope["query_string"],
            headers.get("accept", ""),
            headers.get("content-type", "").partition(";")[0].strip().lower(),
            body,
            received,
            headers.get("x-forwarded-prefix", "").rstrip("/"),
            (freshness := self._freshness).notice,
        )
        reply = freshness.status() if job == _STATUS else await self._run(job, asked, receive)
        if freshness.faults:
            return reply._replace(headers=(*reply.headers, *freshness.headers))
        return reply

    async def _run(self, job: str, request: Request, receive: _Receive) -> Reply:
        """A job's reply. For a browser, a refusal becomes a page of the site."""
        hang_up = partial(_hang_up, receive)
        reply = await self._pool.run(job, request, hang_up)
        if reply.status >= 400 and reply.media_type == "text/plain" and request.wants_page:
            refused = request._replace(body=b"%d %s" % (reply.status, reply.body))
            page = await self._pool.run(REFUSAL, refused, hang_up)
            if page.media_type == "text/html":
                return page._replace(headers=reply.headers)
        return reply


async def _hang_up(receive: _Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def _body(receive: _Receive) -> bytes | Reply:
    """The whole body of a request, or its refusal."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message["body"]
        if len(body) > MAX_REQUEST_BYTES:
            return refusal(413, f"a request may be at most {MAX_REQUEST_BYTES >> 20} MB")
        if not message["more_body"]:
            return bytes(body)
    return refusal(400, "the request breaks off")


@lru_cache(maxsize=64)
def _headers(
    access: Access, origin: str | None, media_type: str, further: tuple[tuple[str, str], ...]
) -> tuple[tuple[bytes, bytes], ...]:
    charset = "; charset=utf-8" if media_type.startswith("text/") else ""
    told = access.headers(origin, media_type) | {"Content-Type": media_type + charset}
    return tuple(
        (name.encode(), text.encode("latin-1")) for name, text in (*told.items(), *further)
    )


async def _retire(pool: WorkerPool) -> None:
    try:
        await pool.drain()
    finally:
        pool.close()
