"""The header on stored detector state: what it is, its versions, and a checksum."""

import struct
from collections.abc import Iterable
from io import BytesIO

from xxhash import xxh3_64_intdigest

from tdtstream.errors import DamagedDataError, IncompatibleDataError
from tdtstream.text import ANALYSIS_VERSION

FORMAT_VERSION = 2

_MAGIC = {"snapshot": b"TDTS", "journal entry": b"TDTJ"}
#: The magic, format version and analysis version, then a checksum of those and of the body.
_LABEL, _CHECKSUM = struct.Struct("<4sHH"), struct.Struct("<Q")


def seal(kind: str, body: Iterable[bytes]) -> bytes:
    """The body comes in pieces, so that a large one is never held twice."""
    label = _LABEL.pack(_MAGIC[kind], FORMAT_VERSION, ANALYSIS_VERSION)
    sealed, start = BytesIO(), _LABEL.size + _CHECKSUM.size
    sealed.seek(start)
    sealed.writelines(body)
    with sealed.getbuffer() as data:
        data[:start] = label + _checksum(label, data[start:])
    return sealed.getvalue()


def unseal(kind: str, data: bytes) -> tuple[int, memoryview]:
    """The format version, and the body."""
    start = _LABEL.size + _CHECKSUM.size
    label, body = data[: _LABEL.size], memoryview(data)[start:]
    if not label.startswith(_MAGIC[kind]):
        raise DamagedDataError(f"this is not a tdtstream {kind}")
    if data[_LABEL.size : start] != _checksum(label, body):
        raise DamagedDataError(f"the {kind} does not match its checksum")
    _, version, _ = _LABEL.unpack(label)
    check_version(f"the {kind}", version, FORMAT_VERSION)
    return version, body


def check_version(what: str, version: int, newest: int) -> None:
    if version > newest:
        raise IncompatibleDataError(
            f"{what} has format {version}, and this release reads up to {newest}: "
            "run the newer release that wrote it"
        )


def _checksum(label: bytes, body: bytes | memoryview) -> bytes:
    return _CHECKSUM.pack(xxh3_64_intdigest(body, seed=int.from_bytes(label, "little")))
