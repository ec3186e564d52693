"""How journal entries and snapshots are cut into Kafka records.

A record is an 8-byte checksum of the rest, a format byte, and a `Piece` in MessagePack.
"""

from collections.abc import Iterator

import msgspec
import xxhash
from msgspec import Struct

from tdtstream.errors import DamagedDataError, IncompatibleDataError

FORMAT_VERSION = 2

_CHECKSUM_BYTES = 8


class Layout(Struct, frozen=True, array_like=True):
    """What a deployment cannot change without losing its state."""

    #: Format 1 stored a second field after this one. Decoding ignores it.
    partitions: int

    def require(self, stored: "Layout") -> None:
        if stored.partitions != self.partitions:
            raise IncompatibleDataError(
                f"the detector's state was made with {stored.partitions} partition(s), and the "
                f"Kafka topics now have {self.partitions}, which parts streams from their state: "
                "run `tdtstream state export`, and start anew from it (see docs/operating.md)"
            )


class Checkpoint(Struct, frozen=True, array_like=True):
    """A point in one partition's history."""

    layout: Layout
    #: Journal entries count from 1, so a missing one cannot pass unnoticed.
    entry: int = 0
    #: The first analysed record that is not yet done. It is kept here since a group's offsets
    #: can expire.
    position: int = 0
    #: An offset in the journal at or before the next entry.
    journal_offset: int = 0
    #: Articles are taken in date order, so some past `position` may be done. For each input
    #: partition that has such, the offset just past the last of them.
    taken: dict[int, int] = {}
    #: The edition of ``NAME.topics`` that holds all the records of this state: see `editions`.
    edition: str = ""


class Piece(Struct, frozen=True, array_like=True):
    #: The point that is reached once the whole entry or snapshot is applied.
    checkpoint: Checkpoint
    index: int
    count: int
    data: memoryview


_decoder = msgspec.msgpack.Decoder(Piece)


def cut(checkpoint: Checkpoint, data: bytes, piece_bytes: int) -> Iterator[bytes]:
    """The values of one or more records, made one at a time so that no large state is doubled."""
    starts, view = range(0, max(len(data), 1), piece_bytes), memoryview(data)
    for index, start in enumerate(starts):
        piece = Piece(checkpoint, index, len(starts), view[start : start + piece_bytes])
        body = bytes([FORMAT_VERSION]) + msgspec.msgpack.encode(piece)
        yield xxhash.xxh3_64_digest(body) + body


def decode(value: bytes | None, where: str) -> Piece:
    record = memoryview(value or b"")
    body = record[_CHECKSUM_BYTES:]
    if not body or xxhash.xxh3_64_digest(body) != record[:_CHECKSUM_BYTES]:
        raise DamagedDataError(f"{where} does not match its checksum")
    if body[0] > FORMAT_VERSION:
        raise IncompatibleDataError(
            f"{where} has format {body[0]}, and this release reads up to {FORMAT_VERSION}: upgrade"
        )
    return _decoder.decode(body[1:])


def join(pieces: list[Piece]) -> bytes:
    return b"".join(piece.data for piece in pieces)


def are_whole(pieces: list[Piece]) -> bool:
    return [piece.index for piece in pieces] == list(range(pieces[0].count))
