"""The processes behind the server: a parent that loads the library once, and forks of it.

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


def run_parent() -> None:
    """Prepares the jobs, then forks and ends workers as told, until the server goes away."""
    server = socket.socket(fileno=int(sys.argv[1]))
    workers: set[int] = set()
    with suppress(EOFError, ConnectionError), server.makefile("rb") as stream:
        prepare, limits = pickle.loads(_receive(stream))
        gc.disable()
        try:
            jobs, report = prepare()
        except PplError as fault:
            server.sendall(framed(pickle.dumps(fault)))
            return
        gc.freeze()  # or each worker's collector would copy the pages that all share
        gc.enable()
        server.sendall(framed(pickle.dumps(report)))
        while (order := socket.recv_fds(server, ORDER.size, 1))[0]:
            if channels := order[1]:
                if (answer := os.fork()) == 0:
                    server.close()
                    stream.close()
                    _work(channels[0], jobs, limits)
                os.setpgid(answer, answer)
                os.close(channels[0])
                workers.add(answer)
            else:
                (worker,) = ORDER.unpack(order[0])
                workers.remove(worker)
                answer = _end(worker)
            server.sendall(ORDER.pack(answer))
    for worker in workers:
        _end(worker)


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
