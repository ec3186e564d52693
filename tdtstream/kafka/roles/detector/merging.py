"""Puts the articles of several input partitions back in date order.

Analysers work off a backlog in batches, and a batch of a sparse feed spans weeks. Taken as they
come, the articles of one story would reach the detector weeks apart. So this is a merge of one
queue for each input partition. It never reorders a partition, and never waits for input that
has yet to be sent.
"""

import heapq
import math
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from itertools import islice

from aiokafka import ConsumerRecord
from msgspec import Struct

from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import Rejection
from tdtstream.records.wire import DetectorInput, Echo

#: Disorder up to this is harmless, so a live feed's articles seldom wait at all.
_SLACK_SECONDS = 3600
#: A queue's date is the oldest among its first few articles, so one wild date cannot block it.
_LOOKAHEAD = 5
#: A waiting record is let through once this many more bytes have been read.
_WINDOW_BYTES = 32 << 20


class Arrival(Struct, gc=False):
    record: ConsumerRecord
    content: DetectorInput | Rejection
    #: How many bytes had been read before it.
    bytes_before: int = 0
    date: float = -math.inf


class Merger:
    def __init__(self, partitions: int, position: int, taken: Mapping[int, int]) -> None:
        """`position` and `taken` are what `progress` returned for the last commit."""
        #: The offset of the analysed records up to which all have been added.
        self.read_to = position
        self._bytes_read = 0
        self._taken = dict(taken)
        #: A command or a damaged record, and all that follows it. Nothing passes one of these.
        self._unqueued: deque[Arrival] = deque()
        self._queues: defaultdict[int, deque[Arrival]] = defaultdict(deque)
        #: For each partition with an empty queue, the date of its last article.
        self._dry = dict.fromkeys(range(partitions), -math.inf)
        #: Records before this offset need not wait for the partition.
        self._cleared: defaultdict[int, int] = defaultdict(int)

    def __len__(self) -> int:
        return len(self._unqueued) + sum(map(len, self._queues.values()))

    @property
    def partitions(self) -> set[int]:
        """The input partitions that records may have to wait for."""
        return {*self._queues, *self._dry}

    def add(self, arrivals: Iterable[Arrival], position: int) -> None:
        for arrival in arrivals:
            arrival.bytes_before = self._bytes_read
            self._bytes_read += arrival.record.serialized_value_size
            self._unqueued.append(arrival)
        self.read_to = position

    def clear(self, offsets: Mapping[int, int]) -> None:
        """Stop waiting for these partitions, on behalf of the records before these offsets."""
        self._cleared.update(offsets)

    def take(self, limit: int) -> list[Arrival]:
        """The next records in order. Fewer than `limit` means that the rest have to wait."""
        taken: list[Arrival] = []
        while True:
            self._enqueue()
            taken += self._merge(limit - len(taken))
            if len(taken) == limit or not self._unqueued:
                return taken
            taken.append(self._unqueued.popleft())

    def progress(self) -> tuple[int, dict[int, int]]:
        """The first offset not yet taken, and how far past it each partition's records are."""
        firsts = [
            each[0].record.offset for each in (self._unqueued, *self._queues.values()) if each
        ]
        position = min(firsts, default=self.read_to)
        return position, {each: end for each, end in self._taken.items() if end > position}

    def _enqueue(self) -> None:
        while self._unqueued and (article := _article_in(self._unqueued[0])):
            arrival = self._unqueued.popleft()
            if arrival.record.offset < self._taken.get(article.partition, 0):
                continue  # Taken before a restart.
            # A removal's date says nothing of the articles around it.
            if article.published_at is not None and not article.deleted:
                arrival.date = article.published_at
            self._queues[article.partition].append(arrival)
            self._dry.pop(article.partition, None)

    def _merge(self, limit: int) -> list[Arrival]:
        heads = [self._head(partition) for partition, queue in self._queues.items() if queue]
        heapq.heapify(heads)
        merged: list[Arrival] = []
        while heads and len(merged) < limit:
            date, offset, partition = heads[0]
            if self._dry and self._must_wait(date, offset) and not self._is_pressed():
                break
            queue = self._queues[partition]
            merged.append(queue.popleft())
            self._taken[partition] = offset + 1
            if queue:
                heapq.heapreplace(heads, self._head(partition))
            else:
                heapq.heappop(heads)
                self._dry[partition] = date
        return merged

    def _head(self, partition: int) -> tuple[float, int, int]:
        queue = self._queues[partition]
        date = min([arrival.date for arrival in islice(queue, _LOOKAHEAD)])
        return date, queue[0].record.offset, partition

    def _must_wait(self, date: float, offset: int) -> bool:
        """Whether a partition with an empty queue may yet bring a much older article."""
        return any(
            offset >= self._cleared[partition] and date > last + _SLACK_SECONDS
            for partition, last in self._dry.items()
        )

    def _is_pressed(self) -> bool:
        """Whether a command is waiting behind the queues, or they have outgrown the window."""
        oldest = min(queue[0].bytes_before for queue in self._queues.values() if queue)
        return bool(self._unqueued) or self._bytes_read - oldest > _WINDOW_BYTES


def _article_in(arrival: Arrival) -> Analysed | None:
    """The echo of a tombstone queues with its input partition, like the tombstone itself."""
    content = arrival.content.record if isinstance(arrival.content, Echo) else arrival.content
    return content if isinstance(content, Analysed) else None
