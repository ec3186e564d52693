"""The encoding of the records that travel from analysers and viewers to the detector."""

import msgspec

from tdtstream.errors import DamagedDataError, IncompatibleDataError
from tdtstream.records.analysed import Analysed
from tdtstream.records.commands import AnyCommand

FORMAT_VERSION = 1

DetectorInput = Analysed | AnyCommand

_PREFIX = bytes([FORMAT_VERSION])
_encoder = msgspec.msgpack.Encoder()
_decoder: msgspec.msgpack.Decoder[DetectorInput] = msgspec.msgpack.Decoder(DetectorInput)


def encode(record: DetectorInput) -> bytes:
    return _PREFIX + _encoder.encode(record)


def decode(data: bytes) -> DetectorInput:
    if data and data[0] > FORMAT_VERSION:
        raise IncompatibleDataError(
            f"an analysed record has format {data[0]}, and this release reads up to "
            f"{FORMAT_VERSION}: upgrade the detectors before the analysers"
        )
    try:
        return _decoder.decode(memoryview(data)[1:])
    except msgspec.DecodeError as error:
        raise DamagedDataError(f"an analysed record is damaged: {error}") from error
