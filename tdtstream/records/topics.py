"""How things stand: one record for each topic and storyline, which replaces the one before."""

from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct

STORYLINE_PREFIX = "storyline:"
MAX_LISTED_SOURCES = 100


class Record(Struct, frozen=True, kw_only=True, tag_field="type", gc=False):
    #: The stream that it belongs to.
    stream: str
    #: The last event that it reflects.
    seq: int
    #: A storyline is live while any of its topics is.
    state: Literal["live", "closed"]
    #: How many articles it holds, reprints included.
    size: int
    #: The `published_at` of its earliest article. Null if none has a date.
    first_at: datetime | None
    #: The `published_at` of its latest article.
    last_at: datetime | None
    #: From 0 to 1, on the same scale in every stream.
    importance: float


class TopicRecord(Record, frozen=True, kw_only=True, tag="topic"):
    """A topic. Its key is its `topic_id`."""

    #: As on events.
    topic_id: str
    #: The title of its most representative article, or the name that a person gave it.
    headline: str
    #: A headline in each of its languages, by language. A person's name for it stands for all.
    headlines: dict[str, str] = {}
    #: Up to five distinct words that say what it is about.
    keywords: list[str]
    #: The first 100 outlets that have an article in it, other than a reprint or a roundup.
    sources: list[str]
    #: How many such outlets there are.
    source_count: int
    #: The languages of its articles.
    languages: list[str]
    #: Its storyline. A topic that is in none has an id that no storyline has.
    parent_id: str
    #: Whether ``topic.confirmed`` has been sent.
    confirmed: bool
    #: Whether a person opened it from examples.
    followed: bool
    #: Whether a person chose its headline.
    named: bool
    #: The `known_topic` of the articles that define it, if any do.
    known_topic: str | None

    @property
    def key(self) -> str:
        return self.topic_id


class StorylineRecord(Record, frozen=True, kw_only=True, tag="storyline"):
    """A storyline. Its key is ``storyline:`` and its `parent_id`."""

    #: The storyline's id, which its topics have as their `parent_id`.
    parent_id: str
    #: What a person would call it.
    name: str
    #: How many topics it has had, closed ones included.
    topics: int

    @property
    def key(self) -> str:
        return STORYLINE_PREFIX + self.parent_id


class Tombstone(Struct, frozen=True, gc=False):
    """The record with this key is gone: merged away, emptied or long closed."""

    stream: str
    key: str


AnyRecord = TopicRecord | StorylineRecord

_encoder = msgspec.json.Encoder()
_decoder: msgspec.json.Decoder[AnyRecord] = msgspec.json.Decoder(AnyRecord)

encode = _encoder.encode
encode_lines = _encoder.encode_lines
decode = _decoder.decode
