"""A detector's whole state as bytes, and back.

A snapshot is a list of sections, each with a version of its own. A signal whose section is missing
starts from nothing.
"""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
from msgspec import Raw, Struct

from tdtstream.detection.state import CommonState, StreamState
from tdtstream.detection.storage import envelope, ledger, meaning, packing, watches, words
from tdtstream.detection.storage.format1 import migration


class _Part:
    def __init__(self, freeze: Callable[[Any], object], *fills: Callable[[Any, Raw], None]) -> None:
        """`freeze` copies it, in the latest version. `fills` read version 1, 2 and so on."""
        self.freeze, self.fills, self.version = freeze, fills, len(fills)


_COMMON_PARTS = {
    "bans": _Part(ledger.freeze_bans, ledger.fill_bans),
    "watches": _Part(watches.freeze, watches.fill),
}
#: In the order in which they are read, since signals refer to the ledger.
_STREAM_PARTS = {
    "ledger": _Part(ledger.freeze, ledger.fill),
    "archive": _Part(ledger.freeze_archive, ledger.fill_archive),
    "words": _Part(words.freeze, words.fill_from_version_1, words.fill),
    "meaning": _Part(meaning.freeze, meaning.fill),
}


class _Section(Struct, array_like=True):
    #: ``None`` for what holds in all streams.
    stream: str | None
    part: str
    version: int
    data: Raw


class FrozenState:
    """A copy that later changes do not reach."""

    def __init__(self, common: CommonState, streams: Iterable[StreamState]) -> None:
        self._sections = deque(_freeze(None, common, _COMMON_PARTS))
        for state in streams:
            self._sections += _freeze(state.ledger.stream, state, _STREAM_PARTS)

    def encode(self) -> bytes:
        """The slow part, which may run in another thread. It uses the copy up, so call it once."""
        sections, self._sections = self._sections, deque()
        assert sections, "a frozen state can be encoded only once"
        return envelope.seal("snapshot", packing.pack(sections))


def _freeze(stream: str | None, state: object, parts: dict[str, _Part]) -> list[deque[object]]:
    """The fields of each `_Section`."""
    return [deque([stream, name, part.version, part.freeze(state)]) for name, part in parts.items()]


def read(data: bytes, common: CommonState, keep: Callable[[str], bool]) -> list[StreamState]:
    """Fill `common`, and return the streams that `keep` accepts."""
    version, compressed = envelope.unseal("snapshot", data)
    body = packing.unpack(compressed)
    if version == 1:
        return migration.read_snapshot(body, common, keep)
    streams: dict[str, StreamState] = {}
    for section in msgspec.msgpack.decode(body, type=list[_Section]):
        part = (_COMMON_PARTS | _STREAM_PARTS).get(section.part)
        what = f"the snapshot's section {section.part!r}"
        envelope.check_version(what, section.version, part.version if part else 0)
        assert part is not None
        fill = part.fills[section.version - 1]
        if section.stream is None:
            fill(common, section.data)
        elif keep(section.stream):
            if section.stream not in streams:
                streams[section.stream] = StreamState(section.stream)
            fill(streams[section.stream], section.data)
    return list(streams.values())
