"""From a record's bytes to the JSON object inside its framing and envelope."""

import base64
import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec

from tdtstream.errors import RejectedError
from tdtstream.records.articles import FRAME_LENGTHS, InputRecord
from tdtstream.records.escapes import mend_half_characters
from tdtstream.records.limits import MAX_NESTING, MAX_RECORD_BYTES

_CONTAINERS = {dict, list}
#: Python's `json` and pandas write a missing value as NaN, which JSON lacks.
_STRING_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity', re.DOTALL)

_usual = msgspec.json.Decoder()
_verbatim = msgspec.json.Decoder(float_hook=str)


def decode_record(record: InputRecord, *, fractions_as_text: bool = False) -> dict[str, Any]:
    """Return the article's own JSON object, or raise `RejectedError`."""
    if record.defect:
        raise RejectedError("bad_row", record.defect)
    value = record.value or b""
    if len(value) > MAX_RECORD_BYTES:
        raise RejectedError("too_large", f"the record is over {MAX_RECORD_BYTES:,} bytes")
    decoder = _verbatim if fractions_as_text else _usual
    prefix = FRAME_LENGTHS.get(value[:1], 0)
    if prefix and not value[prefix:].lstrip().startswith(b"{"):
        raise RejectedError(
            "bad_json",
            "the record is binary: if it is Avro or Protobuf, set input.schema_registry_url",
        )
    fields = _decode(value[prefix:], decoder)
    return _open_cloud_event(fields, decoder) if "specversion" in fields else fields


def decode_key(key: bytes) -> Any:
    """The value in a key that is framed, or is a JSON string or object. Otherwise ``None``."""
    prefix = FRAME_LENGTHS.get(key[:1], 0)
    if prefix or key.startswith((b'"', b"{")):
        with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            match _verbatim.decode(key[prefix:]):
                case {"schema": _, "payload": payload}:  # Kafka Connect's envelope.
                    return payload
                case str() | int() | dict() as value:
                    return value
    return None


def _decode(data: bytes, decoder: msgspec.json.Decoder[Any]) -> dict[str, Any]:
    try:
        fields = decoder.decode(data.removeprefix(BOM_UTF8))
    except RecursionError:
        raise _too_deep() from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        mended = _STRING_OR_NAN.sub(lambda found: found[1] or b"null", mend_half_characters(data))
        if mended != data:
            return _decode(mended, decoder)
        raise _unreadable(data, error) from None
    if not isinstance(fields, dict):
        raise RejectedError("bad_json", "the record is JSON, but not an object")
    _check_nesting(fields.values(), 1)
    return fields


def _unreadable(data: bytes, error: Exception) -> RejectedError:
    try:
        data.decode()
    except UnicodeDecodeError as fault:
        return RejectedError(
            "bad_encoding",
            f"bad encoding: the record is not UTF-8 (byte {fault.start}); "
            "for a file, check input.encoding",
        )
    detail = str(error).removeprefix("JSON is malformed: ")
    return RejectedError("bad_json", f"the record is not valid JSON: {detail}")


def _check_nesting(members: Iterable[Any], depth: int) -> None:
    for member in members:
        if type(member) in _CONTAINERS:
            if depth == MAX_NESTING:
                raise _too_deep()
            _check_nesting(member.values() if type(member) is dict else member, depth + 1)


def _too_deep() -> RejectedError:
    return RejectedError("too_deep", f"the record is nested more than {MAX_NESTING} levels deep")


def _open_cloud_event(event: dict[str, Any], decoder: msgspec.json.Decoder[Any]) -> dict[str, Any]:
    match event:
        case {"data": dict(data)}:
            return data
        case {"data": str(text)}:
            return _decode(text.encode(), decoder)
        case {"data_base64": str(encoded)}:
            try:
                payload = base64.b64decode(encoded)
            except ValueError:
                raise RejectedError("bad_json", "the CloudEvent's data is not base64") from None
            return _decode(payload, decoder)
    return event
