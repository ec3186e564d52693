"""Puts the articles of several input partitions back in date order.

Analysers work off a backlog in batches, and a batch of a sparse feed spans weeks. Taken as they
come, the articles of one story would reach the detector weeks apart. So this is a merge of one
queue for each input partition. It never reorders a partition, and never waits for input that
has yet to be sent.

When a second archive of the same years follows the first, the dates of each partition turn back.
The partition that turns first then has the oldest articles, and by date alone it would run through
the second archive before the others had finished the first. So it waits for them to turn too.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from aiokafka import ConsumerRecord
from msgspec import Struct

from tdtstream.kafka.roles.archives import turns_back
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import Rejection
from tdtstream.records.wire import DetectorInput, Echo

#: Disorder up to this is harmless, so a live feed's articles seldom wait at all.
_SLACK_SECONDS = 3600
#: A queue's date is the oldest among its first few articles, so one wild date cannot block it.
_LOOKAHEAD = 5
#: A waiting record is let through once this many more bytes have been read.
_WINDOW_BYTES = 32 << 20
#: A partition that has turned back lets at most this many records of each partition pass, on
#: average. If the others have not turned by then, it has a backfill of its own.
_PATIENCE_RECORDS = 20


class Arrival(Struct, gc=False):
    record: ConsumerRecord
    content: DetectorInput | Rejection
    #: How many bytes had been read before it.
    bytes_before: int = 0
    date: float = -math.inf


class _Head(NamedTuple):
    """The front of one queue. The least goes first."""

    has_turned: bool
    date: float
    offset: int
    partition: int


class Merger:
    def __init__(self, partitions: int, position: int, taken: Mapping[int, int]) -> None:
        """`position` and `taken` are what `progress` returned for the last commit."""
        #: The offset of the analysed records up to which all have been added.
        self.read_to = position
        self._bytes_read = 0
        self._taken = dict(taken)
        #: Starts with a command or a damaged record, which the records behind it must not pass.
        self._unqueued: deque[Arrival] = deque()
        self._queues: defaultdict[int, deque[Arrival]] = defaultdict(deque)
        #: For each partition with an empty queue, the date of its last article.
        self._dry = dict.fromkeys(range(partitions), -math.inf)
        #: Records before this offset need not wait for the partition.
        self._cleared: defaultdict[int, int] = defaultdict(int)
        #: For each partition, the latest date that it has reached in the present archive.
        self._reached: dict[int, float] = {}
        #: How many records in a row have passed a partition that has turned back.
        self._passed = 0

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
        """For each partition given, the records before its offset need no longer wait for it."""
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
        """The first offset not yet taken, and `Checkpoint.taken` for the records after it."""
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
        heads = self._heads()
        merged: list[Arrival] = []
        while heads and len(merged) < limit:
            head = min(heads.values())
            if self._dry and self._must_wait(head) and not self._is_pressed():
                break
            if head.has_turned or self._passed > _PATIENCE_RECORDS * len(self._queues):
                self._begin_archive()
                heads = self._heads()
                continue
            self._passed = self._passed + 1 if max(heads.values()).has_turned else 0
            _, date, offset, partition = head
            merged.append(self._queues[partition].popleft())
            self._taken[partition] = offset + 1
            self._reached[partition] = max(date, self._reached.get(partition, date))
            if self._queues[partition]:
                heads[partition] = self._head(partition)
            else:
                del heads[partition]
                self._dry[partition] = date
        return merged

    def _begin_archive(self) -> None:
        """Forget how far the partitions have got, so that none counts as turned back."""
        self._reached, self._passed = {}, 0
        self._dry = dict.fromkeys(self._dry, -math.inf)

    def _heads(self) -> dict[int, _Head]:
        return {each: self._head(each) for each, queue in self._queues.items() if queue}

    def _head(self, partition: int) -> _Head:
        queue = self._queues[partition]
        dates = sorted([arrival.date for arrival in islice(queue, _LOOKAHEAD)])
        reached = self._reached.get(partition, -math.inf)
        has_turned = len(dates) == _LOOKAHEAD and turns_back(reached, dates[-1])
        return _Head(has_turned, dates[0], queue[0].record.offset, partition)

    def _must_wait(self, head: _Head) -> bool:
        """Whether a partition with an empty queue may yet bring an article that belongs first."""
        return any(
            head.offset >= self._cleared[partition]
            and (head.has_turned or head.date > last + _SLACK_SECONDS)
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
