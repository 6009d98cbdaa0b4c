"""Starts the real `ppl serve` on a free loopback port, for any test that needs it.

with serving("examples/models", "--plan") as server:
    assert server.request("/plan", body=b"{}").status == 400
"""

import http.client
import json
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from tests.external import ROOT, module


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        return json.loads(self.body)


@dataclass(frozen=True)
class Server:
    port: int
    process: subprocess.Popen
    log: Path  # its standard error

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    def request(self, path, body=None, method=None, **headers):
        """GET, or with a body POST. Redirects are not followed. Write `Content_Type=...`."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as link:
            link.request(method or ("GET" if body is None else "POST"), path, body, named)
            response = link.getresponse()
            return Response(response.status, response.headers, response.read())

    def query(self, sparql, **headers):
        return self.request(f"/sparql?{urlencode({'query': sparql})}", **headers)

    def loaders(self):
        """The id of the process that loads the library, if it is there (Linux)."""
        return _children(self.process.pid)

    def parents(self):
        """The ids of the processes that hold a loaded library."""
        return [parent for loader in self.loaders() for parent in _children(loader)]

    def workers(self):
        return [worker for parent in self.parents() for worker in _children(parent)]


def _children(process_id):
    listings = Path(f"/proc/{process_id}/task").glob("*/children")
    try:
        return [int(child) for listing in listings for child in listing.read_text().split()]
    except (FileNotFoundError, ProcessLookupError):
        return []


@contextmanager
def serving(*arguments):
    """Runs `ppl serve ARGUMENTS --port 0` from the repository's root."""
    for package in ("jinja2", "uvicorn"):
        module(package)
    command = [sys.executable, "-m", "ppl_rdf", "serve", "--port", "0", *map(str, arguments)]
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        try:
            address = re.search(rb":(\d+)/", process.stdout.readline())
            assert address, Path(log.name).read_text()
            yield Server(int(address[1]), process, Path(log.name))
        finally:
            process.send_signal(signal.SIGTERM)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, port):
    """Runs another server, which the command tells to listen on this loopback port."""
    with subprocess.Popen(command, start_new_session=True) as process:
        try:
            while not _is_listening(port):
                assert process.poll() is None
                time.sleep(0.05)
            yield process
        finally:
            process.terminate()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
