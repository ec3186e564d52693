"""The encoding of the records that travel from analysers and viewers to the detector."""

import msgspec

from tdtstream.errors import DamagedDataError, IncompatibleDataError
from tdtstream.records.analysed import Analysed
from tdtstream.records.commands import AnyCommand, ChangeWatches, TakeDown, Undo

FORMAT_VERSION = 2


class Echo(msgspec.Struct, frozen=True, array_like=True, tag="echo"):
    """A record that concerns every stream, as sent to the detectors that lack its own stream."""

    record: Analysed | AnyCommand

    @property
    def stream(self) -> str:
        return self.record.stream


DetectorInput = Analysed | AnyCommand | Echo

_PREFIX = bytes([FORMAT_VERSION])
_encoder = msgspec.msgpack.Encoder()
_decoder: msgspec.msgpack.Decoder[DetectorInput] = msgspec.msgpack.Decoder(DetectorInput)


def needs_echo(record: Analysed | AnyCommand) -> bool:
    if isinstance(record, Analysed):
        return record.deleted and record.found_by_key
    if isinstance(record, TakeDown):
        return record.everywhere
    return isinstance(record, Undo | ChangeWatches)


def encode(record: DetectorInput) -> bytes:
    return _PREFIX + _encoder.encode(record)


def decode(data: bytes) -> DetectorInput:
    if data and data[0] > FORMAT_VERSION:
        raise IncompatibleDataError(
            f"an analysed record has format {data[0]}, and this release reads up to "
            f"{FORMAT_VERSION}: upgrade the detectors before the analysers"
        )
    try:
        body = memoryview(data)[1:]
        return _decoder.decode(_from_format_1(body) if data[:1] == b"\1" else body)
    except msgspec.DecodeError as error:
        raise DamagedDataError(f"an analysed record is damaged: {error}") from error


def _from_format_1(body: memoryview) -> bytes:
    """Its commands had no `sent_at`, which follows the tag, id, stream and actor."""
    fields = msgspec.msgpack.decode(body, type=list[object])
    if fields[:1] != ["article"]:
        fields.insert(4, 0.0)
    return _encoder.encode(fields)
