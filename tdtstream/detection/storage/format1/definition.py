"""Format 1. It is released, so nothing here may change."""

import numpy as np
from msgspec import Raw, Struct

from tdtstream.detection.storage.arrays import Layouts, fields

ENTRY = fields("term:u4 weight:f4 articles:u4 count:u2 kind:u2")
LAYOUTS: Layouts = {
    "totals": fields(
        "articles:f8 tokens:f8 explained:f8 paired:f8 decisions:f8 join_rate:f8 joins:f8 "
        "usual_idle_days:f8"
    ),
    "counts": fields("term:u4 holders:f4 articles:f4 count:f4"),
    "passages": fields("key:i8 first:i8 last:i8 articles:i8"),
    "slots": np.dtype("<i4"),
    "articles": fields("time:f8 floor:f4 tokens:u2 self_contained:u2"),
    "topics": fields(
        "norm:f4 permanent:i4 latest:i8 tokens:f4 size:i4 earliest_time:f8 latest_time:f8 family:i8"
    ),
    "pinned": np.dtype("<i8"),
    "entries": ENTRY,
    "lengths": np.dtype("<i8"),
}


class Row(Struct, array_like=True, gc=False):
    pass


class Article(Row):
    id: str
    published_at: float | None
    fingerprint: int
    topic_id: str | None
    headline: str
    source: str | None
    url_hash: int
    key_terms: bytes
    key_words: bytes
    ordinal: int | None
    original: str | None
    reprints: list[str] | None
    placed_by_hand: bool
    tagged_by_hand: bool


class Topic(Row):
    id: str
    lang: str
    headline: str
    keywords: list[str]
    parent_id: str
    headline_from: str | None
    slot: int | None
    size: int
    articles: dict[str, None]
    sources: dict[str, int]
    active_at: float
    labelled_size: int
    tested_size: int
    heat: float
    heat_at: float
    confirmed: bool
    trending: bool
    permanent: bool
    known_as: str | None
    required_terms: tuple[int, ...]
    shaped_by_hand: bool


class Feed(Row):
    dates: list[float]
    doubted: list[tuple[float, str]]
    position: float
    heard: int


class Clock(Row):
    now: float
    quiet: float
    feeds: dict[int, Feed]
    checked: bool


# A snapshot is a list of `Stream`.


class Ledger(Struct):
    seq: int
    count: int
    clock: Clock
    usual_heat: tuple[int, float, float]
    topics: list[Topic]
    idle_lone: list[str]
    idle_grown: list[str]
    members: list[Article]
    forgotten_until: float | None
    banned: list[int]


class Image(Struct):
    oldest: int
    totals: memoryview
    counts: memoryview
    passages: memoryview
    slots: memoryview
    reports: memoryview
    topics: memoryview
    watched: memoryview
    entries: memoryview
    lengths: memoryview


class Stream(Struct):
    name: str
    ledger: Raw
    engines: dict[str, Image]


# A journal entry is a list of `Progress`.


class Words(Row):
    vector: bytes
    terms: bytes
    passages: bytes
    self_contained: bool
    time: float
    scored: bool


class Observe(Row, tag=1):
    date: float
    time: float
    partition: int
    article_id: str


class Wait(Row, tag=2):
    seconds: float


class Open(Row, tag=3):
    topic: Topic
    seeds: tuple[bytes, ...]


class Admit(Row, tag=4):
    article: Article
    words: Words | None


class Withdraw(Row, tag=5):
    article_id: str


class Relocate(Row, tag=6):
    article_id: str
    topic_id: str
    by_hand: bool


class Absorb(Row, tag=7):
    topic_id: str
    into: str
    by_hand: bool


class Label(Row, tag=8):
    topic_id: str
    headline: str
    headline_from: str | None
    keywords: list[str]
    parent_id: str


class Flag(Row, tag=9):
    topic_id: str
    confirmed: bool
    trending: bool


class Shut(Row, tag=10):
    topic_id: str


class Forget(Row, tag=11):
    pass


class Ban(Row, tag=12):
    hash: int


class HoldTags(Row, tag=13):
    article_id: str


class Tested(Row, tag=14):
    topic_id: str


AnyChange = (
    Observe
    | Wait
    | Open
    | Admit
    | Withdraw
    | Relocate
    | Absorb
    | Label
    | Flag
    | Shut
    | Forget
    | Ban
    | HoldTags
    | Tested
)


class Progress(Row):
    stream: str
    changes: list[AnyChange]
    seq: int
