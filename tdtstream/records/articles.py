"""What comes in: raw records, and the articles that they are parsed into."""

from typing import Any

from msgspec import Struct

DEFAULT_STREAM = "default"
#: The length of the Schema Registry's frame before a key or value, by its first byte: 0 is followed
#: by a four-byte id, and 1 by a sixteen-byte GUID.
FRAME_LENGTHS = {b"\x00": 5, b"\x01": 17}


class InputRecord(Struct, frozen=True, array_like=True, gc=False):
    """One Kafka record, or one line or row of a file, before anything is known about it."""

    #: ``None`` is a Kafka tombstone.
    value: bytes | None
    key: bytes | None = None
    #: The record's ``stream`` header.
    stream: bytes | None = None
    #: The Kafka record's timestamp, in epoch seconds. Files have none.
    timestamp: float | None = None
    partition: int = 0
    #: Why the reader already knows that this is no article, such as a CSV row that is too wide.
    defect: str | None = None


class RecordBatch(Struct, frozen=True):
    """Records that were read together from one place."""

    #: A file's name, a feed's address or a Kafka topic.
    origin: str
    records: list[InputRecord]
    #: Where each record lies in the origin: its line, entry number or offset.
    positions: list[int]

    def where(self, index: int) -> str:
        return f"{self.origin}:{self.positions[index]}"


class Rejection(Struct, frozen=True, array_like=True, tag=True):
    """Why a record became a dead letter."""

    cause: str
    message: str
    #: The keys that the record does have, as dotted paths, if its title and text are unmapped.
    keys: tuple[str, ...] = ()


class Article(Struct, frozen=True, kw_only=True, gc=False):
    """One news item, with its fields under their standard names and its markup removed."""

    id: str
    title: str = ""
    text: str = ""
    #: Epoch seconds. ``None`` leaves the date to the stream's clock.
    published_at: float | None = None
    lang: str | None = None
    source: str | None = None
    url: str | None = None
    stream: str = DEFAULT_STREAM
    deleted: bool = False
    known_topic: str | None = None
    #: Input fields that the settings pass through to events.
    extra: dict[str, Any] | None = None
    #: The id was taken from the record's key or URL, or has lost digits, so others may share it.
    id_is_borrowed: bool = False
    #: It has no date of its own, and `published_at` is when its record arrived.
    date_is_arrival: bool = False
    #: Whether the record came without a ``stream`` header. A tombstone without that header cannot
    #: name a stream, so it removes the article with its key from every stream where this is true.
    found_by_key: bool = True
    #: The record's own embedding: finite numbers, not all zero.
    vector: list[float] | None = None
