"""The server's pool of workers, which gives each job to one and replaces those that die."""

import asyncio
import marshal
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ppl_rdf._util.processes import Limits, StopCause
from ppl_rdf.model.diagnostics import PplError, WorkerError
from ppl_rdf.web.server.messages import STOPPED, Reply, Request, refusal
from ppl_rdf.web.server.workers import LENGTH, ORDER, Jobs, framed

_QUICK_SECONDS = 0.5
_LOADER = "from ppl_rdf.web.server.workers import run_loader; run_loader()"
_BUSY = refusal(503, "the server is busy with other long requests", ("Retry-After", "10"))

HangUp = Callable[[], Awaitable[object]]
"""Waits until the client of a request has gone."""


class _Channel(asyncio.Protocol):
    """The line to one process, which sends one message for each that it gets."""

    transport: asyncio.WriteTransport

    def __init__(self, end: socket.socket, process_id: int) -> None:
        self.process_id = process_id
        self._end = end.dup()
        self._message: bytes | None = None
        self._received = bytearray()
        self._waiting: asyncio.Future[None] | None = None

    async def open(self) -> "_Channel":
        loop = asyncio.get_running_loop()
        self.transport, _ = await loop.create_unix_connection(lambda: self, sock=self._end)
        return self

    def send(self, message: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(message)

    def data_received(self, data: bytes) -> None:
        self._received += data
        size = len(self._received) - LENGTH.size
        if size >= 0 and size == LENGTH.unpack_from(self._received)[0]:
            self._message, self._received = bytes(self._received[LENGTH.size :]), bytearray()
            self._wake()

    def connection_lost(self, _: Exception | None) -> None:
        self._wake()

    def _wake(self) -> None:
        if self._waiting and not self._waiting.done():
            self._waiting.set_result(None)

    async def receive(self, seconds: float | None = None) -> bytes | None:
        """The next message, or None once the time is up. Raises `EOFError` if none can come."""
        if self._message is None and not self.transport.is_closing():
            loop = asyncio.get_running_loop()
            self._waiting = loop.create_future()
            timer = loop.call_later(seconds, self._wake) if seconds else None
            await self._waiting
            if timer:
                timer.cancel()
        message, self._message = self._message, None
        if message is None and self.transport.is_closing():
            raise EOFError
        return message


class _NoRoomError(Exception):
    """A job has turned out to be long, and there is no room for another long one."""


class _AbandonedError(Exception):
    """Nobody waits for a long job any more."""


class Loader:
    """The process that loads the library, by calling `prepare` for the jobs and a report."""

    def __init__(self, prepare: Callable[[], tuple[Jobs, object]], limits: Limits) -> None:
        self._line, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _LOADER, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the server, which then ends the rest
            )
        self._orders = framed(pickle.dumps((prepare, limits)))

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    async def load(self, control: socket.socket) -> None:
        """Has it load the library, and then report on this socket."""
        if self._orders:
            await _exchange(self._line, self._orders)
            self._orders = b""
        socket.send_fds(self._line, [ORDER.pack(0)], [control.fileno()])

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._line.close()


async def _exchange(line: socket.socket, message: bytes = b"") -> bytes:
    """The next message on a line, after sending any. Raises `EOFError` if none can come."""
    channel = await _Channel(line, 0).open()
    try:
        channel.send(message)
        return await channel.receive() or b""
    finally:
        channel.transport.close()
        line.setblocking(True)


class WorkerPool:
    """Workers for one loading of the library, forked as they are needed.

    At most half of them run long jobs, so that quick ones are always answered. A job that turns
    out to be long when that half is full is stopped, and begins again when there is room.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._idle: list[_Channel] = []
        self._places = asyncio.Semaphore(limits.workers)
        self._long_places = asyncio.Semaphore(max(1, limits.workers // 2))
        self._running = 0
        self._ordering = threading.Lock()
        self._control, self._theirs = socket.socketpair()

    @property
    def alive(self) -> bool:
        """Whether the workers' parent is still there."""
        try:
            return bool(self._control.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT))
        except OSError as fault:
            return isinstance(fault, BlockingIOError)

    async def loaded(self, loader: Loader) -> object:
        """The report, once jobs can run. If they never will, raises a `PplError` that says why."""
        try:
            with self._theirs:
                await loader.load(self._theirs)
            report = pickle.loads(await _exchange(self._control))
        except (EOFError, OSError):
            loader.close()
            report = WorkerError("the process that loads the models has died")
        if isinstance(report, PplError):
            self._control.close()
            raise report
        with suppress(OSError, EOFError):  # a fork takes time that the first request may not have
            self._idle.append(await self._fork())
        return report

    async def drain(self) -> None:
        """Waits for the jobs under way."""
        while self._running:
            await asyncio.sleep(0.05)

    def close(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
            while self._control.recv(ORDER.size):  # until the parent has ended its workers
                pass
        self._control.close()
        while self._idle:
            self._idle.pop().transport.close()

    async def run(self, job: str, request: Request, hang_up: HangUp) -> Reply:
        """The whole reply of a job, or a refusal that says why it was stopped."""
        message = framed(marshal.dumps((job, *request)))
        self._running += 1
        try:
            try:
                return await self._run_with_retries(message, hang_up, has_room=False)
            except _NoRoomError:
                await asyncio.wait_for(self._long_places.acquire(), self._limits.seconds)
            try:
                return await self._run_with_retries(message, hang_up, has_room=True)
            finally:
                self._long_places.release()
        except TimeoutError:
            return _BUSY
        except _AbandonedError:
            return refusal(503, STOPPED)
        except (OSError, EOFError):
            return refusal(503, "the server is starting new workers", ("Retry-After", "2"))
        finally:
            self._running -= 1

    async def _run_with_retries(self, message: bytes, hang_up: HangUp, *, has_room: bool) -> Reply:
        """Runs a job, and again if its worker dies through no fault of the job's."""
        async with self._places:
            for _ in range(len(self._idle) + 2):  # every idle one may be dead
                # The last one used, since its caches are warm.
                worker = self._idle.pop() if self._idle else await self._fork()
                worker.send(message)
                try:
                    reply = await self._reply(worker, hang_up, has_room)
                except EOFError:
                    cause = await self._end(worker)
                    if cause not in (signal.SIGKILL, signal.SIGTERM):
                        break
                except (_NoRoomError, _AbandonedError, asyncio.CancelledError):
                    await self._end(worker)
                    raise
                else:
                    self._idle.append(worker)
                    return reply
        return self._stopped(StopCause.of_signal(cause))

    async def _reply(self, worker: _Channel, hang_up: HangUp, has_room: bool) -> Reply:
        if has_room:
            answer = await _while_wanted(worker, hang_up)
        elif (answer := await worker.receive(_QUICK_SECONDS)) is None:
            if self._long_places.locked():
                raise _NoRoomError
            async with self._long_places:
                answer = await _while_wanted(worker, hang_up)
        return Reply(*marshal.loads(answer or b""))

    def _stopped(self, cause: StopCause) -> Reply:
        why = cause.explain(self._limits.seconds, self._limits.memory_mb)
        if cause is StopCause.NESTING:
            return refusal(400, f"the request was stopped: {why}")
        return refusal(503, f"{STOPPED}: {why}")

    async def _fork(self) -> _Channel:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            process_id = await asyncio.to_thread(self._order, 0, theirs.fileno())
            return await _Channel(ours, process_id).open()

    async def _end(self, worker: _Channel) -> int:
        worker.transport.close()
        return await asyncio.to_thread(self._order, worker.process_id)

    def _order(self, number: int, *channels: int) -> int:
        with self._ordering:
            socket.send_fds(self._control, [ORDER.pack(number)], channels)
            if not (answer := self._control.recv(ORDER.size, socket.MSG_WAITALL)):
                raise EOFError
        return int(ORDER.unpack(answer)[0])


async def _while_wanted(worker: _Channel, hang_up: HangUp) -> bytes | None:
    """A worker's next message. Raises `_AbandonedError` if the client goes first."""
    message, gone = asyncio.ensure_future(worker.receive()), asyncio.ensure_future(hang_up())
    try:
        await asyncio.wait((message, gone), return_when=asyncio.FIRST_COMPLETED)
        if not message.done():
            raise _AbandonedError
        return message.result()
    finally:
        message.cancel()
        gone.cancel()
