"""Finds the schema of each framed key and value, and rewrites them as JSON."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import cast
from uuid import UUID

import msgspec
from msgspec.structs import replace

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import FRAME_LENGTHS, InputRecord, RecordBatch
from tdtstream.records.limits import MAX_RECORD_BYTES
from tdtstream.settings.input import InputSettings
from tdtstream.sources.registry.client import RegistryClient, UnknownSchemaError

#: From a payload to its value.
Reader = Callable[[bytes], object]

#: Each is also the name of a module here, and of the extra that installs its library.
_FORMATS = ("avro", "protobuf")
_LONGEST_CAUSE = 200

_encoder = msgspec.json.Encoder(enc_hook=str)


class _UnreadableError(Exception):
    """The fault is the record's, or its schema's, and waiting would not mend it."""


class RegistryDecoder:
    """Leaves alone what has no frame, and everything if no registry is set."""

    def __init__(self, settings: InputSettings) -> None:
        self._client = RegistryClient(settings) if settings.schema_registry_url else None
        self._readers: dict[bytes, Reader] = {}

    def is_needed(self, records: Sequence[InputRecord]) -> bool:
        return self._client is not None and any(
            _frame(record.value) or _frame(record.key) for record in records
        )

    def decode(self, records: list[InputRecord]) -> list[InputRecord]:
        """May block. Raises `RegistryError`, after which the same records can be given again."""
        if not self.is_needed(records):
            return records
        # Kept only for this call, since a missing schema may yet be registered.
        faults: dict[bytes, str] = {}
        return [self._decode(record, faults) for record in records]

    def decode_batches(self, batches: Iterable[RecordBatch]) -> Iterator[RecordBatch]:
        return (replace(batch, records=self.decode(batch.records)) for batch in batches)

    def _decode(self, record: InputRecord, faults: dict[bytes, str]) -> InputRecord:
        try:
            key = self._as_json(record.key, faults)
        except _UnreadableError:
            key = record.key  # A binary number or UUID can look framed.
        try:
            return replace(record, key=key, value=self._as_json(record.value, faults))
        except _UnreadableError as error:
            return replace(record, defect=str(error))

    def _as_json(self, data: bytes | None, faults: dict[bytes, str]) -> bytes | None:
        frame = _frame(data)
        if not data or not frame or len(data) > MAX_RECORD_BYTES:
            return data
        if frame not in self._readers and frame not in faults:
            try:
                self._readers[frame] = self._make_reader(frame)
            except (UnknownSchemaError, _UnreadableError) as error:
                faults[frame] = str(error)
        if frame in faults:
            raise _UnreadableError(faults[frame])
        try:
            return _encoder.encode(self._readers[frame](data[len(frame) :]))
        except Exception as error:  # The libraries give assorted errors for damaged data.
            raise _unreadable(f"the record does not fit {_path(frame)}", error) from None

    def _make_reader(self, frame: bytes) -> Reader:
        assert self._client
        schemas = self._client.fetch(_path(frame))
        kind = (schemas[-1][1].schema_type or "avro").lower()
        if kind not in _FORMATS:
            return msgspec.Raw
        try:
            module = import_module(f"{__package__}.{kind}")
        except ImportError:
            raise TdtstreamError(
                f"the input has {kind.title()} records: install tdtstream with its `{kind}` extra"
            ) from None
        try:
            return cast(Reader, module.make_reader(schemas))
        except Exception as error:
            raise _unreadable(f"{_path(frame)} cannot be used", error) from None


def _frame(data: bytes | None) -> bytes | None:
    if not data or data[:1] not in FRAME_LENGTHS:
        return None
    length = FRAME_LENGTHS[data[:1]]
    # Ids are positive. A registry may answer oddly about others, which would look like an outage.
    is_possible = data[0] or int.from_bytes(data[1:length], signed=True) > 0
    return data[:length] if is_possible and len(data) >= length else None


def _path(frame: bytes) -> str:
    if frame[0]:
        return f"schemas/guids/{UUID(bytes=frame[1:])}"
    return f"schemas/ids/{int.from_bytes(frame[1:])}"


def _unreadable(what: str, error: Exception) -> _UnreadableError:
    return _UnreadableError(f"{what}: {repr(error)[:_LONGEST_CAUSE]}")
