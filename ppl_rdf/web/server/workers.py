"""The processes behind the server: a loader, a parent for each loading, and the workers.

The loader keeps what it has read, so that it can load again at the cost of the changes. Each
time it forks a parent, which holds that version for as long as the server uses it.

A query cannot be cancelled, so each job runs in a worker that the kernel ends when it passes its
deadline or its memory. The parent then forks another, which shares the loaded library.
"""

import gc
import marshal
import math
import os
import pickle
import signal
import socket
import struct
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import BinaryIO, NoReturn

from ppl_rdf._util.processes import Limits, limit_memory, limit_time
from ppl_rdf.model.diagnostics import PplError
from ppl_rdf.web.server.messages import RefusedError, Reply, Request, refusal

Jobs = Mapping[str, Callable[[Request], Reply]]

LENGTH = struct.Struct("!Q")  # precedes each message
ORDER = struct.Struct("!i")  # to the parent: 0 and a socket to fork, or the id of a worker to end


def framed(message: bytes) -> bytes:
    return LENGTH.pack(len(message)) + message


def _receive(stream: BinaryIO) -> bytes:
    if not (header := stream.read(LENGTH.size)):
        raise EOFError
    return stream.read(*LENGTH.unpack(header))


def run_loader() -> None:
    """For each socket that the server sends, prepares the jobs and forks a parent to serve it."""
    server = socket.socket(fileno=int(sys.argv[1]))
    parents: set[int] = set()

    def reap(*_: object) -> None:
        for parent in [*parents]:
            with suppress(ChildProcessError):
                parents.discard(os.waitpid(parent, os.WNOHANG)[0])

    signal.signal(signal.SIGCHLD, reap)
    gc.disable()  # or the collector would copy the pages that all share
    with suppress(EOFError, ConnectionError):
        with server.makefile("rb") as stream:
            prepare, limits = pickle.loads(_receive(stream))
        server.sendall(framed(b""))
        while channels := socket.recv_fds(server, ORDER.size, 1)[1]:
            gc.collect()
            with socket.socket(fileno=channels[0]) as control:
                try:
                    jobs, report = prepare()
                except PplError as fault:
                    control.sendall(framed(pickle.dumps(fault)))
                    continue
                if (parent := os.fork()) == 0:
                    server.close()
                    _run_parent(control, jobs, report, limits)
                parents.add(parent)


def _run_parent(server: socket.socket, jobs: Jobs, report: object, limits: Limits) -> NoReturn:
    """Forks and ends workers as told, until the server goes away."""
    workers: set[int] = set()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    gc.freeze()
    gc.enable()
    try:
        server.sendall(framed(pickle.dumps(report)))
        while (order := socket.recv_fds(server, ORDER.size, 1))[0]:
            if channels := order[1]:
                if (answer := os.fork()) == 0:
                    server.close()
                    _work(channels[0], jobs, limits)
                os.setpgid(answer, answer)
                os.close(channels[0])
                workers.add(answer)
            else:
                (worker,) = ORDER.unpack(order[0])
                workers.remove(worker)
                answer = _end(worker)
            server.sendall(ORDER.pack(answer))
    except ConnectionError:
        pass
    except Exception:
        traceback.print_exc()
    finally:
        for worker in workers:
            _end(worker)
        os._exit(0)


def _end(worker: int) -> int:
    """Ends a worker and whatever it started. Gives the signal of which it died."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(worker, signal.SIGKILL)
    return -os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])


def _work(channel: int, jobs: Jobs, limits: Limits) -> NoReturn:
    try:
        limit_memory(limits.memory_mb)
        server, stream = socket.socket(fileno=channel), os.fdopen(channel, "rb")
        while True:
            name, *request = marshal.loads(_receive(stream))
            limit_time(limits.seconds)
            reply = _answer(jobs[name], Request(*request))
            limit_time(math.inf)
            server.sendall(framed(marshal.dumps(tuple(reply))))
    except MemoryError:
        os.abort()  # as the query engine does, so that the server sees one cause
    finally:
        os._exit(0)


def _answer(job: Callable[[Request], Reply], request: Request) -> Reply:
    try:
        return job(request)
    except PplError as fault:
        return refusal(fault.status if isinstance(fault, RefusedError) else 400, str(fault))
    except MemoryError:
        raise
    except Exception:
        traceback.print_exc()
        return refusal(500, "the server failed at this request; its log says why")
