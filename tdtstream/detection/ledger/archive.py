"""What is left of forgotten articles: 40 bytes each, enough to know a resend or an edit."""

import struct
from collections import OrderedDict
from math import isnan, nan, sqrt
from typing import NamedTuple

from xxhash import xxh3_64_digest, xxh3_64_intdigest

from tdtstream.detection.ledger.model import Article

#: Rows are spread over buckets by the hash of their id, and each bucket drops its own oldest.
BUCKETS = 1 << 16
#: The fates of at most one topic for this many ids are kept.
IDS_PER_FATE = 4

#: The hashes of id, text, title and address, then the date and the topic. Snapshots store these.
_ROW = struct.Struct("<8sIIId12s")
_HASH = 0xFFFFFFFF
#: Two flags take the place of the lowest bits of the address.
_TAGGED_BY_HAND, _FOUND_BY_KEY, _ADDRESS = 1, 2, _HASH - 3


class Trace(NamedTuple):
    #: These three are hashes of 32 bits or fewer. The address is 0 if it had none.
    fingerprint: int
    title: int
    address: int
    published_at: float | None
    #: Its topic as it is now, after any merges.
    topic_id: str
    tagged_by_hand: bool
    found_by_key: bool

    @classmethod
    def of(cls, article: Article) -> "Trace":
        return cls(
            article.fingerprint & _HASH,
            _hash_of_title(article.headline),
            article.addresses[0] & _ADDRESS if article.addresses else 0,
            article.published_at,
            article.topic_id,
            article.tagged_by_hand,
            article.found_by_key,
        )

    def has_text(self, fingerprint: int) -> bool:
        return self.fingerprint == fingerprint & _HASH

    def has_title(self, title: str) -> bool:
        return self.title == _hash_of_title(title)

    def may_be_at(self, addresses: list[int]) -> bool:
        """It may unless both have an address, and not the same one."""
        return not (self.address and addresses) or self.address in [a & _ADDRESS for a in addresses]


class Archive:
    def __init__(self) -> None:
        #: How many ids it holds, at least, before any is dropped.
        self.capacity = 0
        #: Rows end to end, oldest first.
        self.buckets: dict[int, bytes] = {}
        #: For a topic that has left the ledger: what it was merged into, or else its size. One
        #: that is not listed had a single article.
        self.fates: OrderedDict[str, str | int] = OrderedDict()

    def put(self, article_id: str, trace: Trace) -> None:
        """It replaces any row with this id."""
        key, number = _locate(article_id)
        flags = trace.tagged_by_hand * _TAGGED_BY_HAND | trace.found_by_key * _FOUND_BY_KEY
        date = nan if trace.published_at is None else trace.published_at
        topic = bytes.fromhex(trace.topic_id)
        row = _ROW.pack(key, trace.fingerprint, trace.title, trace.address | flags, date, topic)
        # Chance gives some buckets more than their share, so each has room for four deviations.
        share = self.capacity / BUCKETS
        room = _ROW.size * int(share + 4 * sqrt(share) + 2)
        self.buckets[number] = (_without(self.buckets.get(number, b""), key) + row)[-room:]

    def get(self, article_id: str) -> Trace | None:
        key, number = _locate(article_id)
        bucket = self.buckets.get(number, b"")
        if (start := bucket.find(key)) % _ROW.size:
            return None
        _, fingerprint, title, address, date, topic = _ROW.unpack_from(bucket, start)
        topic_id = topic.hex()
        while isinstance(fate := self.fates.get(topic_id), str):
            topic_id = fate
        flags = bool(address & _TAGGED_BY_HAND), bool(address & _FOUND_BY_KEY)
        published_at = None if isnan(date) else date
        return Trace(fingerprint, title, address & _ADDRESS, published_at, topic_id, *flags)

    def erase(self, article_id: str) -> None:
        key, number = _locate(article_id)
        self.buckets[number] = _without(self.buckets[number], key)

    def note_fate(self, topic_id: str, fate: str | int) -> None:
        self.fates[topic_id] = fate
        if len(self.fates) > self.capacity / IDS_PER_FATE:
            self.fates.popitem(last=False)

    def size_of(self, topic_id: str) -> int:
        """Of a topic that has left the ledger."""
        return int(self.fates.get(topic_id, 1))


def _hash_of_title(title: str) -> int:
    return xxh3_64_intdigest(title.casefold().encode()) & _HASH


def _locate(article_id: str) -> tuple[bytes, int]:
    key = xxh3_64_digest(article_id.encode())
    return key, int.from_bytes(key) % BUCKETS


def _without(bucket: bytes, key: bytes) -> bytes:
    start = bucket.find(key)
    return bucket if start % _ROW.size else bucket[:start] + bucket[start + _ROW.size :]
