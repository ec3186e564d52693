"""Analysis in worker processes, which leaves the caller's process to the detector."""

import contextlib
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from multiprocessing.connection import Pipe
from queue import SimpleQueue
from typing import Self

import msgspec
from msgspec import Struct

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import InputRecord, Rejection
from tdtstream.settings import Settings

logger = logging.getLogger(__name__)

#: A worker can be killed for reasons of its own, so one death proves nothing about a record.
_ATTEMPTS = 3
#: A worker that is silent for this long counts as dead. A first start has kernels to compile.
_PATIENCE_SECONDS = 240


class Encoded(Struct, frozen=True, array_like=True, tag=True, gc=False):
    """An analysed article, as `records.wire` encodes it."""

    stream: str
    payload: bytes


class AnalysedBatch(Struct, array_like=True):
    #: One for each record, in order.
    results: list[Encoded | Rejection] = []
    tagging_seconds: float = 0.0
    #: How many tags each article got. Empty without a tagger.
    tag_counts: list[int] = []


class Reply(Struct, array_like=True):
    """A worker's answer to a batch."""

    batch: AnalysedBatch
    #: What it logged meanwhile, as logger, level and message, for the parent's handlers.
    logs: list[tuple[str, int, str]]


class WorkerError(TdtstreamError):
    """No worker process can be had."""


_Job = tuple[Sequence[InputRecord], Future[AnalysedBatch]]
_DEATH = (EOFError, OSError)
_replies = msgspec.msgpack.Decoder(Reply)


class AnalyserPool:
    """A context manager. Workers that die are replaced, and their work is done again.

    `concurrent.futures.ProcessPoolExecutor` would fail every pending batch when one worker dies,
    and leaves its workers behind when the parent is killed.
    """

    def __init__(self, settings: Settings) -> None:
        # Only what analysis needs, so that no secret reaches a worker's settings.
        self._settings = Settings.model_construct(
            input=settings.input, text=settings.text, tagger=settings.tagger
        )
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._lock = threading.Lock()
        self._closed = False
        self._workers: dict[int, _Worker] = {}
        #: Done once a worker can take records. It holds the error if none can, as for a bad model.
        self.ready: Future[None] = Future()
        self.ready.set_running_or_notify_cancel()
        #: How many workers have died.
        self.deaths = 0
        self.size = settings.input.worker_count
        self._threads = [
            threading.Thread(target=self._serve, args=(slot,), name="analyser", daemon=True)
            for slot in range(self.size)
        ]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, records: Sequence[InputRecord]) -> Future[AnalysedBatch]:
        """Never blocks, so the caller must bound the batches that it has in flight."""
        future: Future[AnalysedBatch] = Future()
        with self._lock:
            self._check_open()
            self._jobs.put((records, future))
        return future

    def close(self) -> None:
        """Stop the workers at once. Unfinished batches fail with `WorkerError`."""
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.process.kill()
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def _check_open(self) -> None:
        if self._closed:
            raise WorkerError("the analyser pool is closed")

    def _serve(self, slot: int) -> None:
        """Feed one worker until the pool closes."""
        if slot == 0:
            try:
                self._worker(slot)
                self.ready.set_result(None)
            except Exception as error:
                self.ready.set_exception(error)
        # The others wait, since the first results come sooner if one worker starts alone.
        elif self.ready.exception() is None:
            with contextlib.suppress(TdtstreamError):  # The first job tries again, and reports.
                self._worker(slot)
        while job := self._jobs.get():
            records, future = job
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self._analyse(slot, records))
                except Exception as error:
                    future.set_exception(error)
        self._retire(slot)

    def _analyse(self, slot: int, records: Sequence[InputRecord]) -> AnalysedBatch:
        for _ in range(_ATTEMPTS if len(records) == 1 else 1):
            worker = self._worker(slot)
            try:
                return worker.analyse(records)
            except _DEATH:
                self._bury(slot)
        if len(records) == 1:
            message = f"analysing the record killed a worker process {_ATTEMPTS} times"
            return AnalysedBatch([Rejection("analysis_failed", message)])
        whole = AnalysedBatch()
        for record in records:
            part = self._analyse(slot, [record])
            whole.results += part.results
            whole.tagging_seconds += part.tagging_seconds
            whole.tag_counts += part.tag_counts
        return whole

    def _worker(self, slot: int) -> "_Worker":
        """The slot's worker, started if need be."""
        if slot in self._workers:
            return self._workers[slot]
        for _ in range(_ATTEMPTS):
            with self._lock:
                self._check_open()
                worker = self._workers[slot] = _Worker()
            try:
                worker.configure(self._settings)
            except _DEATH:
                self._bury(slot)
            except TdtstreamError:
                self._retire(slot)
                raise
            else:
                return worker
        raise WorkerError(f"an analyser process died {_ATTEMPTS} times while starting")

    def _bury(self, slot: int) -> None:
        status = self._retire(slot)
        with self._lock:
            self._check_open()
            self.deaths += 1
        logger.warning("an analyser process died with status %s, and is replaced", status)

    def _retire(self, slot: int) -> int | None:
        with self._lock:
            worker = self._workers.pop(slot, None)
        return worker.stop() if worker else None


class _Worker:
    """The parent's end of one process that runs `tdtstream.steps.worker`."""

    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        # Workers already run side by side, so threads in their libraries would only compete.
        environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **os.environ}
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tdtstream.steps.worker", str(theirs.fileno())],
                env=environment | {"PYTHONPATH": os.pathsep.join(sys.path)},
                pass_fds=[theirs.fileno()],
                # Never written to: it closes when this process ends, however it ends.
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                # Out of reach of the terminal's Ctrl-C from its first instant.
                process_group=0,
            )
        except OSError as error:
            raise WorkerError(f"cannot start an analyser process: {error.strerror}") from error
        finally:
            theirs.close()

    def configure(self, settings: Settings) -> None:
        self._connection.send(settings)
        self._await_answer()
        if error := self._connection.recv():
            raise error

    def analyse(self, records: Sequence[InputRecord]) -> AnalysedBatch:
        self._connection.send_bytes(msgspec.msgpack.encode(records))
        self._await_answer()
        reply = _replies.decode(self._connection.recv_bytes())
        for name, level, message in reply.logs:
            logging.getLogger(name).log(level, "%s", message)
        return reply.batch

    def stop(self) -> int:
        with self.process, self._connection:
            self.process.kill()
        return self.process.returncode

    def _await_answer(self) -> None:
        if not self._connection.poll(_PATIENCE_SECONDS):
            raise TimeoutError
