"""The model file's container: a JSON header and named arrays, under a version and a checksum.

magic (8 bytes) | format (uint32) | header length (uint32) | XXH3-128 of the rest (16 bytes)
header | each array, little-endian, on a 64-byte boundary
"""

import os
import secrets
import struct
from collections.abc import Iterator, Mapping
from mmap import mmap
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from tdtstream.errors import DamagedDataError, IncompatibleDataError, TdtstreamError
from tdtstream.tagging.sharing import map_shared_copy

FORMAT_VERSION = 1

Arrays = Mapping[str, NDArray[Any]]

_MAGIC = b"TDTTAGS\n"
_PREAMBLE = struct.Struct("<8sII16s")
_ALIGNMENT = 64


class _Extent(msgspec.Struct):
    dtype: str
    shape: list[int]


class _Header(msgspec.Struct):
    description: msgspec.Raw
    arrays: dict[str, _Extent]


def checksum(description: bytes, arrays: Arrays) -> bytes:
    digest = xxhash.xxh3_128()
    for piece in _pieces(_encode_header(description, arrays), arrays):
        digest.update(piece)
    return digest.digest()


def write(path: Path, description: bytes, arrays: Arrays) -> None:
    """Replace `path` in one step, so that a reader sees the old file or the new one."""
    header = _encode_header(description, arrays)
    draft = path.parent / f".{path.name}.{secrets.token_hex(4)}"
    try:
        try:
            with draft.open("xb") as file:
                digest = checksum(description, arrays)
                file.write(_PREAMBLE.pack(_MAGIC, FORMAT_VERSION, len(header), digest))
                file.writelines(_pieces(header, arrays))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise TdtstreamError(f"cannot write the model {path}: {error.strerror}") from error


def read(path: Path) -> tuple[bytes, Arrays, bytes]:
    """The description, the arrays and the checksum. Later writes to `path` do not reach them."""
    try:
        with path.open("rb") as file:
            preamble = file.read(_PREAMBLE.size)
            header_length, digest = _parse_preamble(path, preamble)

            def verify(content: mmap) -> None:
                with memoryview(content)[_PREAMBLE.size :] as rest:
                    if xxhash.xxh3_128_digest(rest) != digest:
                        raise _damaged(path, "it does not match its checksum")

            content = map_shared_copy(file, digest.hex(), verify)
    except OSError as error:
        raise TdtstreamError(f"cannot load the model {path}: {error}") from error
    try:
        offset = _PREAMBLE.size + header_length
        header = msgspec.json.decode(content[_PREAMBLE.size : offset], type=_Header)
        arrays = {}
        for name, extent in header.arrays.items():
            offset += -offset % _ALIGNMENT
            flat = np.frombuffer(content, extent.dtype, int(np.prod(extent.shape)), offset)
            arrays[name] = flat.reshape(extent.shape)
            offset += flat.nbytes
    except (ValueError, TypeError) as error:
        raise _damaged(path, f"its header cannot be read ({error})") from error
    return bytes(header.description), arrays, digest


def _parse_preamble(path: Path, preamble: bytes) -> tuple[int, bytes]:
    if not preamble.startswith(_MAGIC):
        raise DamagedDataError(f"{path} is not a tagger model: make one with `tagger train`")
    if len(preamble) < _PREAMBLE.size:
        raise _damaged(path, "it is cut short")
    _, version, header_length, digest = _PREAMBLE.unpack(preamble)
    if version != FORMAT_VERSION:
        raise IncompatibleDataError(
            f"the model {path} has format {version}, and this release reads format {FORMAT_VERSION}"
        )
    return header_length, digest


def _damaged(path: Path, cause: str) -> DamagedDataError:
    return DamagedDataError(f"the model {path} is damaged: {cause}")


def _encode_header(description: bytes, arrays: Arrays) -> bytes:
    extents = {name: _Extent(array.dtype.str, list(array.shape)) for name, array in arrays.items()}
    return msgspec.json.encode(_Header(msgspec.Raw(description), extents))


def _pieces(header: bytes, arrays: Arrays) -> Iterator[bytes | memoryview]:
    yield header
    offset = _PREAMBLE.size + len(header)
    for array in arrays.values():
        padding = -offset % _ALIGNMENT
        yield bytes(padding)
        yield array.ravel().data
        offset += padding + array.nbytes
