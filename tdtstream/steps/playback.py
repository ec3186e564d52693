"""The whole way from records to events, without Kafka."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from tdtstream.errors import RejectedError
from tdtstream.records import wire
from tdtstream.records.articles import RecordBatch, Rejection
from tdtstream.records.events import Event
from tdtstream.steps.pool import AnalysedBatch, AnalyserPool, Encoded

if TYPE_CHECKING:
    from tdtstream.steps.pool.local import LocalPool

#: Enough to keep the workers busy while the detector starts, or has a slow moment.
_BATCHES_AHEAD_PER_WORKER = 16

Process = Callable[[wire.DetectorInput], list[Event]]
Pool: TypeAlias = "AnalyserPool | LocalPool"


class Played(Struct, frozen=True):
    """What became of one batch."""

    batch: RecordBatch
    events: list[Event]
    #: By the record's index in the batch.
    rejections: dict[int, Rejection]


class Playback:
    """Reads in a thread and analyses in the pool, a bounded way ahead of the detector.

    Reading starts at once, so make the detector afterwards, while the first batches are analysed.
    """

    def __init__(self, batches: Iterable[RecordBatch], pool: Pool) -> None:
        self._ahead: SimpleQueue[tuple[RecordBatch, Future[AnalysedBatch]] | Exception | None]
        self._ahead = SimpleQueue()
        self._room = threading.Semaphore(_BATCHES_AHEAD_PER_WORKER * pool.size)
        self._stopped = False
        # A daemon, because a pipe or a feed can keep it waiting for ever.
        threading.Thread(target=self._read, args=(batches, pool), daemon=True).start()

    def play(self, process: Process) -> Iterator[Played]:
        """Put each article through `process`, a detector's method, in the order of the input.

        The detector has seen exactly the batches yielded so far, also when the input fails.
        """
        try:
            while (item := self._ahead.get()) and not self._stopped:
                if isinstance(item, Exception):
                    raise item
                batch, analysis = item
                results = analysis.result().results
                self._room.release()
                yield _play_batch(batch, results, process)
        finally:
            self._stopped = True
            self._room.release()

    def stop(self) -> None:
        """End `play` after the present batch. Safe in a signal handler or another thread."""
        self._stopped = True
        self._ahead.put(None)

    def _read(self, batches: Iterable[RecordBatch], pool: Pool) -> None:
        try:
            for batch in batches:
                self._room.acquire()
                if self._stopped:
                    return
                self._ahead.put((batch, pool.submit(batch.records)))
        except Exception as error:
            self._ahead.put(error)
        else:
            self._ahead.put(None)


def _play_batch(batch: RecordBatch, results: list[Encoded | Rejection], process: Process) -> Played:
    # Decoding is quicker in a loop of its own than between the detector's turns.
    decoded = [wire.decode(each.payload) if isinstance(each, Encoded) else each for each in results]
    played = Played(batch, [], {})
    for index, article in enumerate(decoded):
        if isinstance(article, Rejection):
            played.rejections[index] = article
            continue
        try:
            played.events.extend(process(article))
        except RejectedError as error:
            played.rejections[index] = Rejection(error.cause, error.message)
    return played
