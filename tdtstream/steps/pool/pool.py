"""Hands batches to workers, and makes up for those that die."""

import contextlib
import logging
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Self

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import InputRecord, Rejection
from tdtstream.settings import Settings
from tdtstream.steps.pool.handles import DEATH, Template, Worker
from tdtstream.steps.pool.messages import AnalysedBatch, WorkerError

logger = logging.getLogger(__name__)

#: A process can be killed for reasons of its own, so one death proves nothing about a record.
_ATTEMPTS = 3

_Job = tuple[Sequence[InputRecord], Future[AnalysedBatch]]


class AnalyserPool:
    """A context manager. Workers that die are replaced, and their work is done again.

    `concurrent.futures.ProcessPoolExecutor` would fail every pending batch when one worker dies,
    and leaves its workers behind when the parent is killed.
    """

    def __init__(self, settings: Settings) -> None:
        # Only what analysis needs, so that no secret reaches a worker's settings.
        self._settings = Settings.model_construct(
            input=settings.input,
            text=settings.text,
            encoder=settings.encoder,
            tagger=settings.tagger,
        )
        self._jobs: deque[_Job] = deque()
        self._idle_slots: set[int] = set()
        self._lock = threading.Condition(threading.Lock())
        self._closed = False
        #: Held while a worker starts, which is too long to hold `_lock`.
        self._starting = threading.Lock()
        self._template: Template | None = None
        #: By the slot of the thread that feeds each.
        self._workers: dict[int, Worker] = {}
        #: Done once a worker can take records. It holds the error if none can, as for a bad model.
        self.ready: Future[None] = Future()
        self.ready.set_running_or_notify_cancel()
        #: How many processes have died.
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
            self._jobs.append((records, future))
            self._lock.notify_all()
        return future

    def close(self) -> None:
        """Stop the workers at once. Unfinished batches fail with `WorkerError`."""
        with self._lock:
            self._closed = True
            if self._template:
                self._template.kill()
            self._lock.notify_all()
        for thread in self._threads:
            thread.join()
        self._stop_template()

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
        elif self.ready.exception() is None:
            with contextlib.suppress(TdtstreamError):  # The first job tries again, and reports.
                self._worker(slot)
        while job := self._next_job(slot):
            records, future = job
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self._analyse(slot, records))
                except Exception as error:
                    future.set_exception(error)
        if worker := self._workers.pop(slot, None):
            worker.stop()

    def _next_job(self, slot: int) -> _Job | None:
        """The lowest idle slot goes first, so work stays with the workers whose caches are warm."""
        with self._lock:
            self._idle_slots.add(slot)
            self._lock.wait_for(
                lambda: self._closed or (self._jobs and slot == min(self._idle_slots))
            )
            self._idle_slots.remove(slot)
            job = self._jobs.popleft() if self._jobs else None
            if self._jobs:
                self._lock.notify_all()
            return job

    def _analyse(self, slot: int, records: Sequence[InputRecord]) -> AnalysedBatch:
        """If a batch kills its worker, its records are tried one by one."""
        for _ in range(_ATTEMPTS if len(records) == 1 else 1):
            worker = self._worker(slot)
            try:
                return worker.analyse(records)
            except DEATH:
                self._note_death(self._workers.pop(slot).stop())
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

    def _worker(self, slot: int) -> Worker:
        """The slot's worker, started if need be."""
        if slot not in self._workers:
            with self._starting:
                self._workers[slot] = self._start_worker()
        return self._workers[slot]

    def _start_worker(self) -> Worker:
        for _ in range(_ATTEMPTS):
            try:
                return (self._template or self._start_template()).fork()
            except DEATH:
                self._note_death(self._stop_template())
        raise WorkerError(f"an analyser process died {_ATTEMPTS} times while starting")

    def _start_template(self) -> Template:
        with self._lock:
            self._check_open()
            template = self._template = Template()
        try:
            template.configure(self._settings)
        except TdtstreamError:
            self._stop_template()
            raise
        return template

    def _stop_template(self) -> int | None:
        with self._lock:
            template, self._template = self._template, None
        return template.stop() if template else None

    def _note_death(self, status: int | None) -> None:
        with self._lock:
            self._check_open()
            self.deaths += 1
        logger.warning("an analyser process died with status %s, and is replaced", status)
