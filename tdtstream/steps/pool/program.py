"""What the template process and its workers run. `handles` is the other end."""

import contextlib
import gc
import logging
import os
import signal
import sys
import threading
from logging.handlers import BufferingHandler
from multiprocessing.connection import Connection
from multiprocessing.context import ForkProcess
from multiprocessing.reduction import recv_handle

import msgspec

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import InputRecord
from tdtstream.steps.analyser import Analyser
from tdtstream.steps.pool.local import analyse_batch
from tdtstream.steps.pool.messages import Logged, Reply, WorkerError

#: Holds what is logged until the next reply.
_logs = BufferingHandler(capacity=sys.maxsize)


def _run_template(control: Connection) -> None:
    """Load an analyser with the settings that the pool sends, and then serve its requests."""
    logging.getLogger().addHandler(_logs)
    logging.getLogger("tdtstream").setLevel(logging.INFO)
    try:
        analyser = Analyser(control.recv())
        analyser.warm_up()  # Once for all the workers.
    except TdtstreamError as error:
        control.send(error)
        return
    control.send(_take_logs())
    gc.freeze()  # The collector would write to every object, and so undo the sharing of memory.
    _manage_workers(analyser, control)


def _manage_workers(analyser: Analyser, control: Connection) -> None:
    """A request is the process id of a worker to end, or ``None`` and a socket for a new one."""
    workers: dict[int | None, ForkProcess] = {}
    while True:
        if (pid := control.recv()) is not None:
            worker = workers.pop(pid)
            worker.kill()
            worker.join()
            control.send(worker.exitcode)
            continue
        with Connection(recv_handle(control)) as connection:
            worker = ForkProcess(target=_run_worker, args=(analyser, connection, control))
            try:
                worker.start()
            except OSError as error:
                control.send(WorkerError(f"cannot start an analyser process: {error.strerror}"))
                continue
        workers[worker.pid] = worker
        control.send(worker.pid)


def _run_worker(analyser: Analyser, connection: Connection, control: Connection) -> None:
    control.close()  # Otherwise the pool could not tell that the template had died.
    requests = msgspec.msgpack.Decoder(list[InputRecord])
    with contextlib.suppress(EOFError, ConnectionError):
        try:
            analyser.start()
        except TdtstreamError as error:
            connection.send(error)
            return
        connection.send(None)
        while True:
            batch = analyse_batch(analyser, requests.decode(connection.recv_bytes()))
            connection.send_bytes(msgspec.msgpack.encode(Reply(batch, _take_logs())))


def _take_logs() -> list[Logged]:
    logs = [
        Logged(entry.name, entry.levelno, entry.getMessage(), getattr(entry, "once", False))
        for entry in _logs.buffer
    ]
    _logs.flush()
    return logs


def _die_with_pool() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    # A service manager signals every process at once, but the pool still has batches to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_die_with_pool, daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        _run_template(Connection(int(sys.argv[1])))
