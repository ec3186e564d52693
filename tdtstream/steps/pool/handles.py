"""The pool's ends of its processes. `program` is the other end."""

import contextlib
import logging
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Sequence
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from typing import Any

import msgspec

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import InputRecord
from tdtstream.settings import Settings
from tdtstream.steps.pool.messages import AnalysedBatch, Logged, Reply, WorkerError

#: What talking to a process raises if it has died or hangs.
DEATH = (EOFError, OSError)
#: A process that is silent for this long counts as dead. A first start has kernels to compile.
PATIENCE_SECONDS = 240

_replies = msgspec.msgpack.Decoder(Reply)


class Template:
    """The process that workers are forked from. Any thread may use it."""

    def __init__(self) -> None:
        self._talking = threading.Lock()
        #: A message that is to be logged once, and the line that was the first to say it.
        self._said: dict[str, Logged] = {}
        self._connection, theirs = _connect()
        # Workers already run side by side, so threads in their libraries would only compete.
        environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **os.environ}
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tdtstream.steps.pool.program", str(theirs.fileno())],
                env=environment | {"PYTHONPATH": os.pathsep.join(sys.path)},
                pass_fds=[theirs.fileno()],
                # Never written to: it closes when this process ends, however it ends.
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                # With its workers, a group that the terminal's Ctrl-C does not reach.
                process_group=0,
            )
        except OSError as error:
            raise WorkerError(f"cannot start an analyser process: {error.strerror}") from error
        finally:
            theirs.close()

    def configure(self, settings: Settings) -> None:
        with self._talking:
            self._connection.send(settings)
            if settings.encoder.model:
                # A download may take any time, and has time limits of its own for a stall.
                self._connection.poll(None)
            self.relay(self._answer())

    def relay(self, logs: list[Logged]) -> None:
        """Pass what it or a worker logged to this process's handlers."""
        for line in logs:
            if not line.once or self._said.setdefault(line.message, line) is line:
                logging.getLogger(line.logger).log(line.level, "%s", line.message)

    def fork(self) -> "Worker":
        ours, theirs = _connect()
        with self._talking, theirs:
            self._connection.send(None)
            send_handle(self._connection, theirs.fileno(), self._process.pid)
            worker = Worker(self, self._answer(), ours)
        try:
            _receive(ours)  # A worker that cannot start must not be blamed on a record.
        except BaseException:
            worker.stop()
            raise
        return worker

    def end_worker(self, pid: int) -> int | None:
        """Its exit status, unless the template has died too."""
        with self._talking:
            try:
                self._connection.send(pid)
                return int(self._answer())
            except DEATH:
                self._connection.close()  # A late answer must not be taken for the next one.
                return None

    def kill(self) -> None:
        """Kill it and all its workers, without waiting for them or for another thread."""
        with contextlib.suppress(ProcessLookupError, PermissionError):  # They are dead already.
            os.killpg(self._process.pid, signal.SIGKILL)

    def stop(self) -> int:
        """Its exit status. This frees its process id, so `kill` must not follow."""
        self.kill()
        with self._talking, self._process, self._connection:
            return self._process.wait()

    def _answer(self) -> Any:
        return _receive(self._connection)


class Worker:
    def __init__(self, template: Template, pid: int, connection: Connection) -> None:
        self._template = template
        self._pid = pid
        self._connection = connection

    def analyse(self, records: Sequence[InputRecord]) -> AnalysedBatch:
        self._connection.send_bytes(msgspec.msgpack.encode(records))
        reply = _replies.decode(self._connection.recv_bytes())
        self._template.relay(reply.logs)
        return reply.batch

    def stop(self) -> int | None:
        """Its exit status, if that is known."""
        with self._connection:
            return self._template.end_worker(self._pid)


def _receive(connection: Connection) -> Any:
    answer = connection.recv()
    if isinstance(answer, TdtstreamError):
        raise answer
    return answer


def _connect() -> tuple[Connection, Connection]:
    """The pool's end of a new connection, which waits only so long, and the process's end."""
    ours, theirs = socket.socketpair()
    # `Connection` needs blocking sockets. The kernel's limits keep them so, and cover writes too.
    ours.setblocking(True)
    theirs.setblocking(True)
    for limit in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        ours.setsockopt(socket.SOL_SOCKET, limit, struct.pack("ll", PATIENCE_SECONDS, 0))
    return Connection(ours.detach()), Connection(theirs.detach())
