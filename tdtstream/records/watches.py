"""The record of a watch, which replaces the one before."""

import msgspec
from msgspec import Struct


class WatchRecord(Struct, frozen=True, omit_defaults=True, gc=False):
    name: str
    query: str
    #: If it was a keyword follow in release 0.1.0, the topic that gathered its articles.
    former_topic: str | None = None


#: By name. ``None`` stands for a watch that has been removed.
WatchRecords = dict[str, WatchRecord | None]

encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(WatchRecord).decode
