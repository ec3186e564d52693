"""Turns a value that may be gigabytes into compressed MessagePack, without a second copy of it."""

import struct
from collections import OrderedDict, deque
from collections.abc import Iterator

import cramjam
import msgspec

#: MessagePack's header for a long list, map or string of bytes: the kind, and then the length.
_HEADER = struct.Struct(">BI")
_LIST, _MAP, _BYTES = 0xDD, 0xDF, 0xC6
_CHUNK_BYTES = 4 << 20


def pack(value: object) -> Iterator[bytes]:
    """A `deque` or an `OrderedDict` is emptied an item at a time, which frees memory on the way."""
    compressor = cramjam.lz4.Compressor(level=1)
    for piece in _pieces(value):
        for start in range(0, len(piece), _CHUNK_BYTES):
            compressor.compress(bytes(piece[start : start + _CHUNK_BYTES]))
            yield bytes(compressor.flush())
    yield bytes(compressor.finish())


def unpack(body: memoryview) -> memoryview:
    """The MessagePack."""
    return memoryview(cramjam.lz4.decompress(body))


def _pieces(value: object) -> Iterator[bytes | memoryview]:
    match value:
        case deque():
            yield _HEADER.pack(_LIST, len(value))
            while value:
                yield from _pieces(value.popleft())
        case OrderedDict():
            yield _HEADER.pack(_MAP, len(value))
            while value:
                for key_or_item in value.popitem(last=False):
                    yield from _pieces(key_or_item)
        case memoryview():
            yield _HEADER.pack(_BYTES, len(value))
            yield value
        case msgspec.Raw():
            yield memoryview(value)
        case _:
            yield msgspec.msgpack.encode(value)
