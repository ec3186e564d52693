"""A detector's whole state as bytes, and back.

A snapshot is a list of sections, each with a version of its own. A signal whose section is missing
starts from nothing.
"""

import struct
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

import cramjam
import msgspec
from msgspec import Raw, Struct

from tdtstream.detection.state import CommonState, StreamState
from tdtstream.detection.storage import envelope, ledger, meaning, watches, words
from tdtstream.detection.storage.format1 import migration

D = TypeVar("D")

#: MessagePack's header for a list, and its first byte.
_LIST_HEADER, _LIST = struct.Struct(">BI"), 0xDD
_CHUNK_BYTES = 4 << 20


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


class _Section(Struct, Generic[D], array_like=True):
    #: ``None`` for what holds in all streams.
    stream: str | None
    part: str
    version: int
    data: D


class FrozenState:
    """A copy that later changes do not reach."""

    def __init__(self, common: CommonState, streams: Iterable[StreamState]) -> None:
        self._sections = deque(
            _Section(None, name, part.version, part.freeze(common))
            for name, part in _COMMON_PARTS.items()
        )
        self._sections.extend(
            _Section(state.ledger.stream, name, part.version, part.freeze(state))
            for state in streams
            for name, part in _STREAM_PARTS.items()
        )

    def encode(self) -> bytes:
        """The slow part, which may run in another thread while the detector goes on.

        Call it once. It lets go of each section as it goes, since they may be gigabytes.
        """
        sections, self._sections = self._sections, deque()
        assert sections, "a frozen state can be encoded only once"
        return envelope.seal("snapshot", _compress(_drain(sections)))


def _drain(sections: deque[_Section[object]]) -> Iterator[bytes]:
    """Their list as MessagePack, in pieces."""
    yield _LIST_HEADER.pack(_LIST, len(sections))
    while sections:
        yield msgspec.msgpack.encode(sections.popleft())


def _compress(pieces: Iterable[bytes]) -> Iterator[bytes]:
    compressor = cramjam.lz4.Compressor(level=1)
    for piece in pieces:
        for start in range(0, len(piece), _CHUNK_BYTES):
            compressor.compress(piece[start : start + _CHUNK_BYTES])
            yield bytes(compressor.flush())
    yield bytes(compressor.finish())


def read(data: bytes, common: CommonState, keep: Callable[[str], bool]) -> list[StreamState]:
    """Fill `common`, and return the streams that `keep` accepts."""
    version, compressed = envelope.unseal("snapshot", data)
    body = memoryview(cramjam.lz4.decompress(compressed))
    if version == 1:
        return migration.read_snapshot(body, common, keep)
    streams: dict[str, StreamState] = {}
    for section in msgspec.msgpack.decode(body, type=list[_Section[Raw]]):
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
